"""What is decided about a whole program: its types, the widths of its variables, and where they lie."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import replace

from fuzz.edit.build import scalar_type
from fuzz.emit import usage
from fuzz.emit.aliasing import Aliasing
from fuzz.emit.choices import ChosenSpellings
from fuzz.emit.facts import Facts
from fuzz.emit.flat import Count, FlatProgram
from fuzz.emit.llvm.flags import bits_needed
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.types import has_any_width, is_value, value_type, width
from fuzz.emit.long_loops import parts_of_long_loops
from fuzz.emit.names import name_parts
from mica import library
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Name, Ordering, Routine, Storage, Variable
from mica.tree.types import BOOLEAN, Array, Field, Record, Scalar, Type, Vector

_ODD_WIDTHS = (3, 7, 9, 12, 17, 24, 31, 33, 48, 63)
_LARGEST_ALLOCA = 4096
_ORDERINGS = {Ordering.VOLATILE: "volatile", Ordering.ATOMIC: "seq_cst"}


def is_passed_by_address(parameter: Variable) -> bool:
    return parameter.storage is Storage.VAR_PARAMETER or not is_value(parameter.type)


def _reads_or_writes_vector(routine: Routine) -> bool:
    type = routine.parameters[0].type if routine.parameters else None
    return isinstance(type, Vector) and routine in (library.reader(type), library.writer(type))


class Plan:
    def __init__(self, program: FlatProgram, allowed: Set[str], prefix: str, *, is_big_endian: bool) -> None:
        """Each global name begins with the prefix."""
        self.program, self._prefix, self.is_big_endian = program, prefix, is_big_endian
        self.names = name_parts(program, {"entry"}, prefix)
        self.choices = choices = ChosenSpellings(program.spelling, allowed)
        if program.spelling and Spelling.IN_LOOPS not in choices:
            choices.spared = parts_of_long_loops(program)
        for_vectors = [each for each in program.routines if _reads_or_writes_vector(each.heading)]
        self.support = program.support.union(
            *((each.heading, *each.heading.parameters, *each.variables) for each in for_vectors)
        )
        """The routines that get no spellings and that passes leave alone, with their variables."""
        self.readers = {
            each.heading: each.heading.parameters[0]
            for each in for_vectors
            if is_passed_by_address(each.heading.parameters[0])
        }
        """The routines that read a vector. Each returns its parameter, so the vector needs no address."""
        self._own = [each for each in program.routines if each.heading not in program.support]
        self.main = self._own[-1].heading
        own = replace(program, routines=self._own)
        self.facts = Facts(own, {}, stores=False)
        self.aliasing = Aliasing(own, is_passed_by_address)
        self.calls: defaultdict[Routine, list[nodes.Call]] = defaultdict(list)
        self._reads: defaultdict[Variable, list[Name]] = defaultdict(list)
        self._loops: dict[Variable, Count] = {}
        self._passed: set[Variable] = set()
        """The variables of which some address is passed."""
        for statement in (each for routine in self._own for each in walk.statements(routine.body)):
            self._note(statement)
        shared = set[Variable]().union(*(self.aliasing.named[each.heading] for each in self._own[:-1]))
        self.localized = [each for each in program.globals if each not in shared and self._is_local(each)]
        """The globals that become variables of the main program, since no routine names them."""
        self.field_numbers: dict[Field, int] = {}
        self.records = [self._record(each) for each in usage.records(program)]
        self.texts: dict[bytes, str] = {}
        self.intrinsics: dict[str, str] = {}
        """The declaration of each intrinsic that the printed routines call."""
        self._bits: dict[Variable, int] = {}

    def _note(self, statement: nodes.Statement) -> None:
        if isinstance(statement, Count):
            self._loops[statement.target.variable] = statement
        sets_name = isinstance(statement, nodes.Assign) and isinstance(statement.target, Name)
        for part in walk.expressions(walk.own_expressions(statement)[sets_name:]):
            if isinstance(part, Name):
                self._reads[part.variable].append(part)
            elif isinstance(part, nodes.Call):
                self.calls[part.routine].append(part)
                for parameter, argument in zip(part.routine.parameters, part.arguments, strict=True):
                    if is_passed_by_address(parameter) and part.routine not in self.readers:
                        assert isinstance(argument, nodes.Place)
                        self._passed.add(walk.root_variable(argument))

    def text(self, content: str) -> str:
        """The name of a constant string."""
        return self.texts.setdefault(content.encode() + b"\0", f"@{self._prefix}Text{len(self.texts)}")

    def memory_type(self, type: Type) -> str:
        """A vector is an array here, since the alignment of LLVM's vectors would move a record's fields."""
        if isinstance(type, Array):
            return f"[{type.length} x {self.memory_type(type.element)}]"
        if isinstance(type, Record):
            return f"%{self.names[type]}"
        return "i8" if type is BOOLEAN else value_type(type)

    def _record(self, record: Record) -> str:
        """The padding is spelled out, so that every data layout gives the same offsets."""
        members: list[str] = []
        end = 0
        for field in record.fields:
            members += [f"[{field.offset - end} x i8]"] * (field.offset > end)
            self.field_numbers[field] = len(members)
            members.append(self.memory_type(field.type))
            end = field.offset + field.type.size
        members += [f"[{record.size - end} x i8]"] * (record.size > end)
        return f"{self.memory_type(record)} = type {{ {', '.join(members)} }}"

    def is_unaliased(self, variable: Variable) -> bool:
        """Whether it is a scalar or a vector of the program's own that is reached only by its name."""
        return not (
            is_passed_by_address(variable)
            or variable in self._passed
            or variable in self.support
            or self.ordering(variable)
        )

    def fits_register(self, variable: Variable) -> bool:
        if variable in self.support or variable in self._loops:
            return True
        return self.is_unaliased(variable) and not self.choices.picks(
            Spelling.MEMORY, variable.name, site=variable
        )

    def _is_local(self, variable: Variable) -> bool:
        if variable in self.support or self.ordering(variable):
            return False
        is_small = variable.type.size <= _LARGEST_ALLOCA
        return self.fits_register(variable) or (
            is_small and self.choices.picks(Spelling.ALLOCAS, variable.name)
        )

    def ordering(self, variable: Variable) -> str:
        """How its accesses are ordered: `volatile`, one of LLVM's atomic orderings, or nothing."""
        if variable.ordering:
            return _ORDERINGS[variable.ordering]
        if variable in self.program.tables:
            return "volatile"
        if (
            Spelling.ORDERED in self.choices
            and variable.storage is Storage.GLOBAL
            and isinstance(variable.type, Scalar)
            and self.choices.picks(Spelling.ORDERED, variable.name, site=variable)
        ):
            return ("volatile", "unordered", "seq_cst")[
                self.choices.style(Spelling.ORDERED, 3, variable.name)
            ]
        return ""

    def odd_width(self, needed: int, type: Scalar) -> int:
        """A width of at least the needed bits. Most come from a short list, so that neighbours share one."""
        style = self.choices.style(Spelling.ODD_WIDTHS, 4, type)
        least = max(needed, type.bits // 2 * (style == 1))
        return next((each for each in _ODD_WIDTHS if style and each >= least), needed)

    def bits(self, variable: Variable) -> int:
        """The width in which a scalar variable is kept."""
        if variable not in self._bits:
            type = scalar_type(variable)
            is_register = variable.storage is not Storage.GLOBAL or variable in self.localized
            self._bits[variable] = width(type) if is_register and self.fits_register(variable) else type.bits
            wanted = self.choices.picks(Spelling.ODD_WIDTHS, variable.name, site=variable)
            if (
                wanted
                and type.is_integer
                and variable not in self.support
                and (used := self._used_values(variable))
            ):
                needed = max(2, bits_needed(used, type.signed))
                self._bits[variable] = self.odd_width(needed, type)
        return self._bits[variable]

    def _used_values(self, variable: Variable) -> Set[int] | None:
        """A narrow variable must keep the values that are read from it. It may lose bits of any other."""
        if variable in self._loops:
            return self.counted(self._loops[variable])
        return self.values(self._reads[variable]) if self.is_unaliased(variable) else None

    def values(self, sources: Iterable[Expression]) -> Set[int] | None:
        """The values of all these expressions, if they are all known."""
        known = [self.facts.values(each) for each in sources]
        return None if None in known else {number for each in known for number in each or ()}

    def counted(self, loop: Count) -> Set[int] | None:
        """Numbers between which the loop's bounds and counter lie, even after a step past the last value."""
        first, last = self.facts.values(loop.first), self.facts.values(loop.last)
        if first is None or last is None:
            return None
        step = 0 if loop.may_end_at_type_limit else -1 if loop.downward else 1
        return {*first, *last, *(number + step for number in last)}

    def variable_type(self, variable: Variable) -> str:
        if has_any_width(variable.type):
            return f"i{self.bits(variable)}"
        return value_type(variable.type) if is_value(variable.type) else self.memory_type(variable.type)
