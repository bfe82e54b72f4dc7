"""Chooses how variables and records are kept: as bit-fields, in unions, in other types, packed or aligned."""

from collections.abc import Sequence

from fuzz.emit import usage
from fuzz.emit.aliasing import Aliasing, Holder
from fuzz.emit.c.arithmetic import FLOAT32, INT128, UINT128, integer
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.types import Slot, Types, innermost
from fuzz.emit.choices import ChosenSpellings
from fuzz.emit.facts import Facts, is_single
from fuzz.emit.flat import FlatProgram
from mica.tree import nodes
from mica.tree.nodes import Routine, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, Field, Record, Scalar

NEED_STORES = (Spelling.BIT_FIELDS, Spelling.WIDE_BIT_FIELDS, Spelling.FLOAT)
"""The spellings that depend on what variables hold."""


class Layout:
    """Fills in the slots and attributes of `types`.

    Only a member can be a bit-field, so the variables that become ones are gathered in a record: one for the
    globals, and one for each routine's locals.
    """

    def __init__(
        self,
        program: FlatProgram,
        dialect: Dialect,
        choices: ChosenSpellings,
        types: Types,
        aliasing: Aliasing,
        facts: Facts,
    ) -> None:
        self._dialect, self._choices, self._types = dialect, choices, types
        self._aliasing, self._facts, self._support = aliasing, facts, program.support
        self.members: dict[Variable, nodes.Member] = {}
        """Where each gathered variable is."""
        self._declared: dict[Routine | None, list[Variable]] = {}
        self._place(None, program.globals)
        for routine in program.routines:
            self._place(routine.heading, routine.locals)
        variables = [each for scope in self._declared.values() for each in scope]
        variables += [each for routine in program.routines for each in routine.heading.parameters]
        for type in {part for each in variables for part in usage.nested_types(each.type)}:
            if isinstance(type, Record):
                self._lay_out(type)

    def declared(self, routine: Routine | None) -> list[Variable]:
        """The variables to declare in a routine, or globally."""
        return self._declared[routine]

    def may_respell(self, variable: Variable) -> bool:
        """Volatile and atomic variables, the variables of `for` loops and those of the support stay plain."""
        return not (variable.ordering or variable in self._aliasing.counters or variable in self._support)

    def is_packed(self, type: object) -> bool:
        return isinstance(type, Record) and "packed" in self._types.attributes.get(type, ())

    def _place(self, routine: Routine | None, variables: Sequence[Variable]) -> None:
        fields: dict[Variable, Field] = {}
        for variable in variables:
            if not self.may_respell(variable):
                continue
            if (slot := self._slot(variable)) and slot.width:
                fields[variable] = Field(variable.name, variable.type)
                self._types.slots[fields[variable]] = slot
            elif slot:
                self._types.slots[variable] = slot
        self._declared[routine] = [each for each in variables if each not in fields]
        if fields:
            record = Record(list(fields.values()), f"{routine.name if routine else 'global'}_bits")
            whole = Variable("l" if routine else "g", record, Storage.LOCAL if routine else Storage.GLOBAL)
            self._declared[routine].append(whole)
            for variable, field in fields.items():
                self.members[variable] = nodes.Member(field.type, nodes.Name(record, whole), field)

    def _lay_out(self, record: Record) -> None:
        for field in record.fields:
            if field not in self._types.slots and (slot := self._slot(field)):
                self._types.slots[field] = slot
        attributes = self._types.attributes[record] = []
        # A pointer to a member of a packed struct may be misaligned.
        if self._choices.picks(Spelling.PACKED, record.name) and not self._aliasing.is_pointed_into(record):
            attributes.append("packed")
        if self._choices.picks(Spelling.ALIGNED, record.name):
            attributes.append(f"aligned({16 << self._choices.style(Spelling.ALIGNED, 3, record.name)})")

    def _slot(self, holder: Holder) -> Slot | None:
        type, picks = innermost(holder.type), self._choices.picks
        if not isinstance(type, Scalar) or holder in self._aliasing.pinned:
            return None
        if not all(
            each is type or self._types.is_bare_array(each) for each in usage.nested_types(holder.type)
        ):
            return None
        if type is FLOAT64:
            held = picks(Spelling.FLOAT, holder.name) and self._facts.held(holder)
            return Slot(FLOAT32) if held and all(map(is_single, held)) else None
        if holder.type is type and (slot := self._bit_field(holder, type)):
            return slot
        if type.is_integer and picks(Spelling.UNIONS, holder.name, site=holder):
            return Slot(type, in_union=True)
        if type.bits == 64 and picks(Spelling.INT128, holder.name, site=holder):
            return Slot(INT128 if type.signed else UINT128)
        return None

    def _bit_field(self, holder: Holder, type: Scalar) -> Slot | None:
        standard = self._choices.picks(Spelling.BIT_FIELDS, holder.name, site=holder)
        wide = self._choices.picks(Spelling.WIDE_BIT_FIELDS, holder.name, site=holder)
        if not (standard or wide) or not (held := self._facts.held(holder)):
            return None
        if type is BOOLEAN:
            return Slot(type, 1)
        low, high = min(held), max(held)
        signed = low < 0 or (wide and type.signed)
        width = max(high, ~low).bit_length() + signed or 1
        if wide:
            return Slot(integer(type.bits, signed=signed), width)
        if width > self._dialect.int_bits:
            return None
        return Slot(
            integer(self._dialect.int_bits, signed=signed), width, "signed int" if signed else "unsigned"
        )
