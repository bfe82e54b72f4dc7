"""Liveness of the source's variables.

A store kills a variable only if it covers all of it. A call uses the variables whose addresses it is given,
and the globals that the callee or anything it calls may load. Nothing is live after a return.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeAlias

from mica.explain.flow import Given, Kind, Node, Operand, Routine, Step, Variable, locate
from mica.explain.report import Report
from mica.graph.dominators import reverse_postorder
from mica.graph.liveness import solve_liveness

_Globals: TypeAlias = dict[str, set[Variable]]


@dataclass(frozen=True, slots=True)
class BlockLiveness:
    block: str
    line: int | None
    successors: list[str]
    UEVar: list[str]
    VarKill: list[str]
    LiveIn: list[str]
    LiveOut: list[str]


def liveness(routines: Sequence[Routine], *, values: bool = False) -> Report:
    """With `values`, the SSA values that pass from one block to another count as variables too."""
    loaded = _loaded_globals(routines)
    return Report(
        "liveness", "blocks", [(each.name, _Solver(each, loaded, values).rows()) for each in routines]
    )


def _used(step: Step) -> Iterator[Variable]:
    if step.kind is Kind.ADDRESS:
        return
    for operand in step.operands[1:] if step.kind in (Kind.STORE, Kind.COPY) else step.operands:
        if variable := locate(operand)[0]:
            yield variable


def _killed(step: Step) -> Variable | None:
    if step.kind not in (Kind.STORE, Kind.COPY):
        return None
    variable, offset = locate(step.operands[0])
    covered = variable and offset == 0 and step.size and variable.size and step.size >= variable.size
    return variable if covered else None


def _loaded_globals(routines: Sequence[Routine]) -> _Globals:
    loaded: _Globals = {routine.name: set() for routine in routines}
    callers: dict[str, set[str]] = {routine.name: set() for routine in routines}
    for routine in routines:
        for node in routine.nodes:
            for step in node.steps:
                loaded[routine.name].update(variable for variable in _used(step) if variable.is_global)
                if step.callee in callers:
                    callers[step.callee].add(routine.name)
    pending = list(reversed(loaded))
    while pending:
        callee = pending.pop()
        for caller in callers[callee]:
            if not loaded[callee] <= loaded[caller]:
                loaded[caller] |= loaded[callee]
                pending.append(caller)
    return loaded


class _Solver:
    def __init__(self, routine: Routine, loaded: _Globals, values: bool) -> None:
        self._routine = routine
        self._loaded = loaded
        self._bits: dict[Operand, int] = {}
        self._leaving: dict[Node, list[Operand]] = {node: [] for node in routine.nodes}
        """The phi inputs that each block supplies: they are used at its end."""
        self._crossing: set[Operand] = set()
        if values:
            self._find_crossing_values()

    def _find_crossing_values(self) -> None:
        homes = {step: node for node in self._routine.nodes for step in node.steps}
        for step, node in homes.items():
            for position, operand in enumerate(step.operands):
                if isinstance(operand, Step):
                    crosses = operand in homes and (step.kind is Kind.PHI or homes[operand] is not node)
                else:
                    crosses = isinstance(operand, Given) and operand.name is not None
                if crosses:
                    self._crossing.add(operand)
                    if step.kind is Kind.PHI:
                        self._leaving[step.sources[position]].append(operand)

    def _bit(self, item: Operand | None) -> int:
        tracked = not item.temporary if isinstance(item, Variable) else item in self._crossing
        return 1 << self._bits.setdefault(item, len(self._bits)) if item and tracked else 0

    def _local_sets(self, node: Node) -> tuple[int, int]:
        exposed = killed = 0
        for step in node.steps:
            uses: list[Operand] = [*_used(step), *self._loaded.get(step.callee or "", ())]
            if step.kind is not Kind.PHI:
                uses += [operand for operand in step.operands if operand in self._crossing]
            # Uses come first, so in `a := a + 1` the variable is both exposed and killed.
            for item in uses:
                exposed |= self._bit(item) & ~killed
            killed |= self._bit(_killed(step)) | self._bit(step)
        for operand in self._leaving[node]:
            exposed |= self._bit(operand) & ~killed
        return exposed, killed

    def rows(self) -> list[BlockLiveness]:
        nodes = self._routine.nodes
        order = dict.fromkeys(reverse_postorder(nodes[0], attrgetter("successors")) + nodes)
        index = {node: position for position, node in enumerate(order)}
        exposed, killed = zip(*map(self._local_sets, order), strict=True)
        successors = [[index[target] for target in node.successors] for node in order]
        live_in, live_out = solve_liveness(successors, exposed, killed)
        for node, position in index.items():
            for operand in self._leaving[node]:
                live_out[position] |= self._bit(operand)
        names = self._names()
        return [
            BlockLiveness(
                node.name,
                next((step.line for step in node.steps if step.line), None),
                [target.name for target in node.successors],
                *(_members(sets[index[node]], names) for sets in (exposed, killed, live_in, live_out)),
            )
            for node in nodes
        ]

    def _names(self) -> list[str]:
        """A global that a local hides is marked with @."""
        global_items = {item for item in self._bits if isinstance(item, Variable) and item.is_global}
        hiding = {item.name for item in self._bits if item not in global_items}
        return [
            f"@{item.name}" if item in global_items and item.name in hiding else str(item.name)
            for item in self._bits
        ]


def _members(bits: int, names: list[str]) -> list[str]:
    members = []
    while bits:
        position = bits.bit_length() - 1
        members.append(names[position])
        bits ^= 1 << position
    return sorted(members)
