"""Collects the blocks of one function, and puts its variables into SSA form.

Reading a register that the block has not assigned gives the name of a phi. The phis get their operands once
every jump is known, and those that then have only one value are replaced by it.
"""

import re
from dataclasses import dataclass, field

_LOCAL = re.compile(r"%[\w.]+")


@dataclass(frozen=True, slots=True, eq=False)
class Register:
    """A variable that is not in memory."""

    name: str
    type: str


@dataclass(slots=True, eq=False)
class Block:
    name: str
    lines: list[str] = field(default_factory=list)
    predecessors: list["Block"] = field(default_factory=list)
    """One for each edge, since a phi needs an operand for each case of a `switch` that leads to it."""
    successors: tuple["Block", ...] = ()
    is_sealed: bool = True
    """Whether every jump to it was known when it began."""
    values: dict[Register, str] = field(default_factory=dict)
    phis: dict[Register, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"label %{self.name}"


class Function:
    def __init__(self) -> None:
        self._blocks = [Block("entry")]
        self._is_open = True
        self._count = 0
        self._unfilled: list[tuple[Block, Register]] = []

    @property
    def current(self) -> Block:
        """After a jump, this is a new block that nothing reaches."""
        if not self._is_open:
            self.enter(self.block("dead"))
        return self._blocks[-1]

    def _name(self, stem: str) -> str:
        self._count += 1
        return f"{stem}.{self._count}"

    def block(self, stem: str) -> Block:
        return Block(self._name(stem))

    def add(self, instruction: str) -> None:
        self.current.lines.append(instruction)

    def define(self, instruction: str, stem: str = "") -> str:
        """Adds an instruction that has a result, and returns the result's name."""
        name = f"%{self._name(stem or instruction.partition(' ')[0])}"
        self.add(f"{name} = {instruction}")
        return name

    def end(self, terminator: str, *successors: Block) -> None:
        if self._is_open:
            self.add(terminator)
            self.current.successors = successors
            for each in successors:
                each.predecessors.append(self.current)
            self._is_open = False

    def jump(self, target: Block) -> None:
        self.end(f"br {target}", target)

    def branch(self, condition: str, yes: Block, no: Block) -> None:
        self.end(f"br i1 {condition}, {yes}, {no}", yes, no)

    def enter(self, block: Block, *, is_sealed: bool = True) -> None:
        """Goes on in this block, to which the current one falls through."""
        self.jump(block)
        block.is_sealed, self._is_open = is_sealed, True
        self._blocks.append(block)

    def assign(self, register: Register, value: str) -> None:
        self.current.values[register] = value

    def read(self, register: Register) -> str:
        return self._read(register, self.current)

    def _read(self, register: Register, start: Block) -> str:
        block = start
        while register not in block.values and block.is_sealed and len(block.predecessors) == 1:
            block = block.predecessors[0]
        if register not in block.values:
            block.values[register] = block.phis[register] = f"%{self._name(register.name)}"
            self._unfilled.append((block, register))
        return start.values.setdefault(register, block.values[register])

    def lines(self) -> list[str]:
        """The text of the blocks that the entry reaches. Each register must have a value in the entry."""
        reached = self._reached()
        blocks = [each for each in self._blocks if each in reached]
        incoming: dict[str, list[tuple[str, Block]]] = {}
        while self._unfilled:
            block, register = self._unfilled.pop()
            sources = (each for each in block.predecessors if each in reached)
            incoming[block.phis[register]] = [(self._read(register, each), each) for each in sources]
        same = _trivial_phis({name: incoming[name] for block in blocks for name in block.phis.values()})
        lines = []
        for block in blocks:
            lines.append(f"{block.name}:")
            for register, name in block.phis.items():
                if name not in same:
                    operands = ", ".join(f"[ {value}, %{source.name} ]" for value, source in incoming[name])
                    lines.append(f"  {name} = phi {register.type} {operands}")
            lines += [f"  {line}" for line in block.lines]
        return _LOCAL.sub(lambda found: same.get(found[0], found[0]), "\n".join(lines)).split("\n")

    def _reached(self) -> set[Block]:
        reached, pending = set(), [self._blocks[0]]
        while pending:
            if (block := pending.pop()) not in reached:
                reached.add(block)
                pending += block.successors
        return reached


def _trivial_phis(incoming: dict[str, list[tuple[str, Block]]]) -> dict[str, str]:
    """Maps each phi that merges only itself and one other value to that value."""
    same: dict[str, str] = {}

    def final(value: str) -> str:
        while value in same:
            value = same[value]
        return value

    known = -1
    while known < len(same):
        known = len(same)
        for name, operands in incoming.items():
            if name not in same and len(others := {final(value) for value, _ in operands} - {name}) == 1:
                same[name] = others.pop()
    return {name: final(name) for name in same}
