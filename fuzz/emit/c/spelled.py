"""Prints statements with the spellings that were drawn for the program."""

from collections.abc import Iterable

from fuzz.edit import build
from fuzz.emit.c.arithmetic import Value, conditional, scalar_name
from fuzz.emit.c.places import address
from fuzz.emit.c.plan import Cursor
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.statements import StatementPrinter
from fuzz.emit.c.walks import Walk
from fuzz.emit.code import Code
from fuzz.emit.flat import Count, Define, Guard
from mica.reference.arithmetic import WRAPPING
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Name, Place, Statement, Storage
from mica.tree.types import Scalar

_BUILT_INS = {"+": "add", "-": "sub", "*": "mul"}
"""By the first character of an operator, wrapping or not."""


class SpelledPrinter(StatementPrinter):
    def _statement(self, node: Statement) -> None:
        for name in self.plan.hints.get(node, ()):
            self._hint(node, name)
        match node:
            case nodes.If() if text := self._as_chosen_pointer(node) or self._as_conditional(node):
                self.page.add(text)
            case nodes.Assign() if text := self._as_built_in(node) or self._through_cursor(node):
                self.page.add(text)
            case _:
                super()._statement(node)

    def _hint(self, node: Statement, name: Name) -> None:
        if found := self.plan.facts.before(node, name.variable):
            low, high = found
            never = build.binary(name, "<>", low) if low == high else build.outside(name, low, high)
            if not isinstance(never, Literal):
                self.page.add(f"if ({self.code(never).text}) __builtin_unreachable();")

    def _branch(self, statements: list[Statement]) -> None:
        # Few branches are marked, since the compiler then deletes the code in them.
        if (
            statements
            and self.choices.picks(
                Spelling.UNREACHABLE, kind := type(statements[0]).__name__, site=statements[0]
            )
            and self.choices.style(Spelling.UNREACHABLE, 2, kind)
            and self.plan.facts.never_runs(statements[0])
        ):
            self.page.add("  __builtin_unreachable();")
        self.body(statements)

    def _assignment(self, node: nodes.Assign) -> str:
        expressions = self.expressions
        target = expressions.place(node.target, writes=True).text
        if not isinstance(node.target.type, Scalar):
            return f"{target} = {self.code(node.value).text};"
        # A wider slot would not wrap the value as the place's own type does.
        slot = expressions.slot(node.target)
        is_exact = slot is not None and slot.type.bits > 64
        value = expressions.value(node.value) if is_exact else expressions.assignable(node.value)
        if value.operation and self.choices.picks(Spelling.COMPOUND, value.operation[1], node.target.type):
            left, sign, right = value.operation
            if left.text == target and sign in "+-" and right.text == "1" and not target.startswith("*"):
                return f"{target}{sign}{sign};"
            if left.text == target:
                return f"{target} {sign}= {right.text};"
        return f"{target} = {value.code.text};"

    def _as_chosen_pointer(self, node: nodes.If) -> str | None:
        """Loads from one of two places, as C++'s `std::max` does, or stores one value to either."""
        match node.then, node.otherwise:
            case [nodes.Assign(target=Name()) as then], []:
                otherwise = nodes.Assign(then.target, then.target)
            case [nodes.Assign() as then], [nodes.Assign() as otherwise]:
                pass
            case _:
                return None
        if not self.choices.picks(Spelling.CHOSEN_POINTERS, then.target.type.size):
            return None
        if isinstance(then, Define) or isinstance(otherwise, Define):
            return None
        if self.code(then.target) == self.code(otherwise.target):
            start = self._start_of_assignment(node, then.target)
            source = start and self._either_place(node.condition, then.value, otherwise.value, writes=False)
            return f"{start} {source};" if source else None
        value, other = (self.expressions.converted(each.value) for each in (then, otherwise))
        if value != other or _has_call([node.condition, then.target, otherwise.target, then.value]):
            return None
        target = self._either_place(node.condition, then.target, otherwise.target, writes=True)
        return f"{target} = {value.text};" if target else None

    def _either_place(self, test: Expression, one: Expression, other: Expression, *, writes: bool) -> str:
        """Empty unless the two are places that one pointer can point at."""
        if not (isinstance(one, Place) and isinstance(other, Place) and one.type is other.type):
            return ""
        if self.types.is_bare_array(one.type) or not all(map(self.plan.can_point_at, (one, other))):
            return ""
        first, second = (Code(address(self.expressions.place(each, writes=writes))) for each in (one, other))
        return f"*({conditional(self.code(test), first, second).text})"

    def _as_conditional(self, node: nodes.If) -> str | None:
        match node.then, node.otherwise:
            case [nodes.Exit(value=then)], [nodes.Exit(value=otherwise)] if then and otherwise:
                start = "return"
            case [nodes.Assign(target=Name() as target, value=then)], []:
                start, otherwise = self._start_of_assignment(node, target), target
            case [nodes.Assign(target=target, value=then)], [nodes.Assign(value=otherwise) as other] if (
                self.code(target) == self.code(other.target)
            ):
                start = self._start_of_assignment(node, target)
            case _:
                return None
        if not (
            start and isinstance(then.type, Scalar) and self.choices.picks(Spelling.CONDITIONAL, then.type)
        ):
            return None
        values = self.expressions.value(then), self.expressions.value(otherwise)
        return f"{start} {self.plan.arithmetic.either(self.code(node.condition), *values, then.type).text};"

    def _start_of_assignment(self, node: nodes.If, target: Place) -> str:
        """Empty if the target cannot be found before the condition is evaluated."""
        if isinstance(node.then[0], Define) or walk.root_variable(target).ordering:
            return ""
        if not isinstance(target, Name) and _has_call([target, node.condition]):
            return ""
        return f"{self.expressions.place(target, writes=True).text} ="

    def _as_built_in(self, node: nodes.Assign) -> str | None:
        operation = node.value
        if not (isinstance(operation, nodes.Binary) and self._wants_built_in(operation)):
            return None
        if not self.plan.can_point_at(node.target):
            return None
        call = self._built_in(operation, address(self.expressions.place(node.target, writes=True)))
        may_wrap = operation.operator in WRAPPING and not self.plan.facts.is_exact(operation)
        text = f"{call};" if may_wrap else f"if ({call}) __builtin_trap();"
        return f"{self._declaration(node)}; {text}" if isinstance(node, Define) else text

    def _condition(self, node: nodes.If) -> str:
        match node:
            case Guard(operation=nodes.Binary() as operation) if self._wants_built_in(operation):
                return self._built_in(operation, f"&({scalar_name(operation.type)}){{0}}")
        return super()._condition(node)

    def _wants_built_in(self, node: nodes.Binary) -> bool:
        sign = node.operator[0]
        return (
            node.type.is_integer
            and sign in _BUILT_INS
            and self.choices.picks(Spelling.OVERFLOW, sign, node.type, site=node)
        )

    def _built_in(self, node: nodes.Binary, result: str) -> str:
        """The operands keep their own types, unless clang would then call a routine that libgcc lacks."""

        def operand(value: Value) -> str:
            is_widest = value.type.bits > 64 or (node.operator[0] == "*" and node.type.bits == 64)
            differs = is_widest and value.type is not node.type
            return (self.plan.arithmetic.cast(value, node.type) if differs else value).code.text

        left, right = (operand(self.expressions.value(each)) for each in (node.left, node.right))
        return f"__builtin_{_BUILT_INS[node.operator[0]]}_overflow({left}, {right}, {result})"

    def _through_cursor(self, node: nodes.Assign) -> str | None:
        variable, type = walk.root_variable(node.target), node.target.type
        if variable.storage is not Storage.GLOBAL or variable in self.plan.aliasing.counters:
            return None
        if not (
            isinstance(type, Scalar)
            and self.choices.picks(Spelling.MOVING_POINTERS, variable.name, site=node)
        ):
            return None
        if not self.plan.can_point_at(node.target) or _has_call([node.value]):
            return None
        self.plan.used.add(Cursor(type))
        cursor, target = self.names[Cursor(type)], self.expressions.place(node.target, writes=True)
        return f"{cursor} = {address(target)}; *{cursor} = {self.expressions.converted(node.value).text};"

    def _may_declare(self, node: Statement) -> bool:
        return super()._may_declare(node) or (isinstance(node, Count) and bool(self.plan.walks(node)))

    def _count(self, node: Count) -> None:
        """With walking pointers, the loop tests the first pointer, and steps the counter along with it."""
        walks = self.plan.walks(node)
        if not walks:
            super()._count(node)
            return
        self.page.add(f"{self._counter(node)};")
        pointers = [self._walking_pointer(node, each) for each in walks]
        step, sign, test = (-1, "--", ">") if node.downward else (1, "++", "<")
        always_arrives = all((last - first) * step >= -1 for first, last in self.plan.facts.bounds(node))
        if always_arrives and self.choices.style(Spelling.WALKING_POINTERS, 2, node.target.type):
            test = "!="
        end = self._address_of_element(walks[0], node.last, step)
        steps = ", ".join(f"{each}{sign}" for each in (self.code(node.target).text, *pointers))
        outer = dict(self.expressions.walked)
        for found, pointer in zip(walks, pointers, strict=True):
            self.expressions.walked |= {part: (pointer, offset) for part, offset in found.offsets.items()}
        self._loop_around(f"for (; {pointers[0]} {test} {end}; {steps}) {{", node.body, "}")
        self.expressions.walked = outer

    def _walking_pointer(self, node: Count, found: Walk) -> str:
        variable, access = walk.root_variable(found.array), next(iter(found.offsets))
        name = self.names.declare((node, access), f"{variable.name}_at")
        declaration = "const " * (variable in self.plan.constants) + self.types.declare(
            access.type, f"*{name}"
        )
        self.page.add(f"{declaration} = {self._address_of_element(found, node.target, 0)};")
        return name

    def _address_of_element(self, found: Walk, index: Expression, more: int) -> str:
        return address(self.expressions.element(found.array, index, found.shift + more))


def _has_call(roots: Iterable[Expression]) -> bool:
    return any(isinstance(part, nodes.Call) for part in walk.expressions(roots))
