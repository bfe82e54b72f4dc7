"""Local value numbering as a report: each instruction's number, and whether its block already had it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from mica.explain.flow import Kind, Node, Operand, Routine, Step, Variable, locate
from mica.explain.report import Report

# A wider load or store is not remembered, so a write looks only this far back for what it overlaps.
_WIDEST_CELL = 16


@dataclass(frozen=True, slots=True)
class NumberedInstruction:
    block: str
    line: int | None
    instruction: str
    number: int | None
    """For a store, that of the value stored."""
    operands: list[int]
    redundant: bool
    same_as: str | None
    """The first value in the block that had this number."""


def local_value_numbering(routines: Sequence[Routine]) -> Report:
    tables = [
        (each.name, [row for node in each.nodes for row in _Numbering(node).rows()]) for each in routines
    ]
    return Report("lvn", "instructions", tables)


@dataclass(frozen=True, slots=True)
class _Place:
    variable: Variable | None
    """None if the pointer may lead to anything shared."""
    base: int
    """The number of an address. Places with one base are told apart by their offsets."""
    offset: int


@dataclass(frozen=True, slots=True)
class _Cell:
    type: Hashable
    size: int
    number: int


_Contents: TypeAlias = dict[Variable | None, dict[int, dict[int, _Cell]]]


class _Memory:
    """The values that places are known to hold, by variable, base and offset."""

    def __init__(self) -> None:
        self._shared: _Contents = {}
        self._private: _Contents = {}
        self._writes: Counter[Variable | None] = Counter()
        self._shared_writes = 0

    def version(self, variables: Sequence[Variable | None]) -> Hashable:
        """It changes whenever one of the variables may have."""
        return self._shared_writes, *(self._writes[variable] for variable in variables)

    def _contents(self, variable: Variable | None) -> _Contents:
        return self._shared if variable is None or variable.shared else self._private

    def _cells(self, place: _Place) -> dict[int, _Cell]:
        return self._contents(place.variable).setdefault(place.variable, {}).setdefault(place.base, {})

    def recall(self, place: _Place, access: Step) -> int | None:
        cell = self._cells(place).get(place.offset)
        return cell.number if cell and cell.type == access.operation and not access.ordered else None

    def remember(self, place: _Place, access: Step, number: int) -> None:
        if access.size and access.size <= _WIDEST_CELL and not access.ordered:
            self._cells(place)[place.offset] = _Cell(access.operation, access.size, number)

    def overwrite(self, place: _Place, size: int | None) -> None:
        cells = self._cells(place)
        self.forget(place.variable)
        if size is not None:
            window = range(place.offset - _WIDEST_CELL + 1, place.offset + size)
            for offset in window if size < len(cells) else list(cells):
                if offset in cells and offset in window and offset + cells[offset].size > place.offset:
                    del cells[offset]
            self._contents(place.variable)[place.variable] = {place.base: cells}

    def forget(self, variable: Variable | None) -> None:
        if variable is None:
            self._shared_writes += 1
            self._shared.clear()
            return
        for each in (variable, *variable.aliases, *([None] if variable.shared else [])):
            self._contents(each).pop(each, None)
            self._writes[each] += 1


class _Numbering:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._numbers: dict[Operand, int] = {}
        self._expressions: dict[Hashable, int] = {}
        self._holders: dict[int, str | None] = {}
        self._places: dict[int, _Place] = {}
        self._memory = _Memory()

    def rows(self) -> list[NumberedInstruction]:
        rows = []
        for step in self._node.steps:
            # A phi's inputs belong to the end of other blocks, or to an earlier round of this one.
            operands = [] if step.kind is Kind.PHI else [self._number(operand) for operand in step.operands]
            number, redundant = self._visit(step, operands)
            if number is not None:
                self._numbers[step] = number
            same_as = self._holders[number] if number and redundant and step.name else None
            rows.append(
                NumberedInstruction(
                    self._node.name, step.line, step.text, number, operands, redundant, same_as
                )
            )
            if number and not self._holders[number]:
                self._holders[number] = step.name
            if step.barrier:
                self._memory.forget(None)
        return rows

    def _fresh(self, holder: str | None) -> int:
        number = len(self._holders) + 1
        self._holders[number] = holder
        return number

    def _number(self, operand: Operand) -> int:
        if operand not in self._numbers:
            variable, offset = locate(operand)
            holder = f"&{operand.name}" if operand is variable else operand.name
            self._numbers[operand] = number = self._fresh(holder)
            if variable:
                base = number if offset is None else self._number(variable)
                self._places[number] = _Place(variable, base, offset or 0)
        return self._numbers[operand]

    def _place(self, address: int) -> _Place:
        return self._places.get(address) or _Place(None, address, 0)

    def _visit(self, step: Step, operands: list[int]) -> tuple[int | None, bool]:
        """The step's number, and whether it is redundant."""
        memory = self._memory
        match step.kind:
            case Kind.COMPUTE | Kind.ADDRESS | Kind.READING_CALL:
                return self._expression(step, operands)
            case Kind.LOAD:
                place = self._place(operands[0])
                if known := memory.recall(place, step):
                    return known, True
                number = self._fresh(step.name)
                memory.remember(place, step, number)
                return number, False
            case Kind.STORE:
                place, number = self._place(operands[0]), operands[1]
                if memory.recall(place, step) == number:
                    return number, True
                memory.overwrite(place, step.size)
                memory.remember(place, step, number)
                return number, False
            case Kind.COPY:
                memory.overwrite(self._place(operands[0]), step.size)
            case Kind.WRITING_CALL:
                for variable in step.touches:
                    memory.forget(variable)
        return (self._fresh(step.name) if step.name else None), False

    def _expression(self, step: Step, operands: list[int]) -> tuple[int, bool]:
        version = self._memory.version(step.touches) if step.kind is Kind.READING_CALL else None
        key = (step.operation, version, *(sorted(operands) if step.commutative else operands))
        if key in self._expressions:
            return self._expressions[key], True
        self._expressions[key] = number = self._fresh(step.name)
        if step.kind is Kind.ADDRESS:
            whole = self._place(operands[0])
            if step.offset is None:
                self._places[number] = _Place(whole.variable, number, 0)
            else:
                self._places[number] = _Place(whole.variable, whole.base, whole.offset + step.offset)
        return number, False
