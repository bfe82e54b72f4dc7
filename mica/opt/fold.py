"""Folding: evaluate operations on literals, apply safe identities, and drop phis that choose nothing.

Requires nothing. Keeps the graph. Breaks ranges and liveness, and sharpens aliases where an index becomes
constant. An operation that would trap is left to trap when it runs.

    %a = mul checked int32 6, 7
    %b = add checked int32 %a, 0   ->   write 42:int32
    write %b
"""

from mica.analysis.literals import bare, value_key
from mica.analysis.owner import Change, FunctionAnalyses
from mica.ir.model import Function, Instruction, Literal, Value
from mica.ir.opcodes import CONSTANT
from mica.opt.arithmetic import FOLDABLE, evaluate
from mica.opt.counters import Counter, Log
from mica.opt.edits import replace
from mica.opt.identities import undone, with_itself, with_literal


def run(function: Function, analyses: FunctionAnalyses, log: Log) -> Change:
    folded: dict[Instruction, Value] = {}
    # Also the literal behind each `constant`, which is no change and is not counted.
    known: dict[Value, Value] = {}
    for block in analyses.flow.order:
        for phi in block.phis:
            if not phi.retired and (result := _sole_input(phi, known)):
                folded[phi] = known[phi] = result
                log.count(Counter.CONSTANTS_FOLDED, phi, "has the same input on every edge")
        for instruction in block.instructions:
            if instruction.opcode in FOLDABLE:
                if not instruction.retired and (result := _simplified(instruction, known)):
                    folded[instruction] = known[instruction] = result = known.get(result, result)
                    action = "is a constant" if type(result) is Literal else "changes nothing"
                    log.count(Counter.CONSTANTS_FOLDED, instruction, action)
            elif instruction.opcode is CONSTANT and not instruction.retired:
                known[instruction] = instruction.operands[0]
    return replace(function, folded)


def _sole_input(phi: Instruction, known: dict[Value, Value]) -> Value | None:
    sole = None
    for operand in phi.operands:
        value = known.get(operand, operand)
        if value is not phi and value is not sole:
            if sole is None:
                sole = value
            elif value_key(value) != value_key(sole):
                return None
    return sole and bare(sole)


def _simplified(instruction: Instruction, known: dict[Value, Value]) -> Value | None:
    operands = instruction.operands
    left = known.get(operands[0], operands[0])
    if len(operands) == 1:
        return _evaluated(instruction, [left]) if type(left) is Literal else undone(instruction, left)
    right = known.get(operands[1], operands[1])
    if type(right) is Literal:
        if type(left) is Literal:
            return _evaluated(instruction, [left, right])
        return with_literal(instruction, left, right)
    if type(left) is Literal:
        return with_literal(instruction, right, left) if instruction.opcode.commutative else None
    return with_itself(instruction, left) if left is right else None


def _evaluated(instruction: Instruction, operands: list[Literal]) -> Literal | None:
    number = evaluate(instruction, [operand.value for operand in operands])
    return None if number is None else Literal(instruction.type, number)
