"""What taking an edge says about the values that its branch tested.

A relation between two values is the set of outcomes that comparing them may have, as bits.
"""

from mica.ir.model import Block, Instruction, Value
from mica.ir.opcodes import AND, EQ, GE, GT, LE, LT, NE, NOT, OR

LESS, EQUAL, GREATER, UNORDERED = 1, 2, 4, 8
ORDERED = LESS | EQUAL | GREATER
ANY_OUTCOME = ORDERED | UNORDERED

TRUE_FOR = {
    EQ: EQUAL,
    NE: ANY_OUTCOME ^ EQUAL,
    LT: LESS,
    LE: LESS | EQUAL,
    GT: GREATER,
    GE: GREATER | EQUAL,
}
"""The outcomes for which each comparison is true."""

_MOST_TESTS = 16


def mirrored(relation: int) -> int:
    """The same relation with its two sides exchanged."""
    return relation & (EQUAL | UNORDERED) | (relation & LESS) << 2 | (relation & GREATER) >> 2


def tests(source: Block, target: Block) -> list[tuple[Value, bool]]:
    """The booleans whose value is known on the edge, each with that value."""
    if len(source.successors) < 2:
        return []
    known = [(source.instructions[-1].operands[0], target is source.successors[0])]
    for value, truth in known:
        if type(value) is Instruction and len(known) < _MOST_TESTS:
            if value.opcode is NOT:
                known.append((value.operands[0], not truth))
            elif value.opcode is (AND if truth else OR):
                known += [(operand, truth) for operand in value.operands]
    return known


def comparisons(source: Block, target: Block) -> list[tuple[Value, int, Value]]:
    """The relations known on the edge, each between its left and its right side."""
    known = []
    for value, truth in tests(source, target):
        if type(value) is Instruction and value.opcode in TRUE_FOR:
            left, right = value.operands
            relation = TRUE_FOR[value.opcode]
            known.append((left, relation if truth else ANY_OUTCOME ^ relation, right))
    return known
