"""The verifier. A retired instruction never runs, so only its place is checked, and that nothing uses it."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TypeAlias

from mica.graph.dominators import Dominators
from mica.ir.model import ADDRESS, Block, Function, Instruction, Literal, Module, Slot, Value
from mica.ir.opcodes import BRANCH, CALL, JUMP, PHI, RETURN
from mica.ir.printer import Printer
from mica.ir.signatures import ALWAYS_CHECKED
from mica.ir.typecheck import ORDERINGS, RULES
from mica.tree.types import FLOAT64, SCALARS, VOID

_Culprit: TypeAlias = Function | Block | Instruction | Slot

_SUCCESSORS = {JUMP: 1, BRANCH: 2, RETURN: 0}
_CONTEXT_LINES = 15
_UNCHECKED = {opcode: row for opcode, row in RULES.items() if opcode not in ALWAYS_CHECKED}
_CHECKED = {opcode: row for opcode, row in RULES.items() if opcode.can_trap}


class InvalidIR(Exception):
    """Its text is the complaint, followed by the IR around the fault with the place marked."""

    def __init__(self, complaint: str, listing: str = "") -> None:
        super().__init__(complaint, listing)
        self.complaint = complaint
        self.listing = listing

    def __str__(self) -> str:
        return f"{self.complaint}\n{self.listing}".rstrip()


class _Fault(Exception):
    def __init__(self, culprit: _Culprit, complaint: str) -> None:
        self.culprit = culprit
        self.complaint = complaint


def verify(module: Module) -> None:
    _verify_declarations(module)
    callees = set(module.functions[:-1])
    globals: set[Value] = {slot for slot in module.globals if not slot.ordering}
    ordered = {slot for slot in module.globals if slot.ordering}
    for function in module.functions:
        try:
            _verify_variables(function)
            dominators = _verify_graph(function)
            _Walk(function, globals, ordered, callees).run(dominators)
        except _Fault as fault:
            raise InvalidIR(
                f"in {function.name}: {fault.complaint}", _show(module, function, fault)
            ) from None


def _show(module: Module, function: Function, fault: _Fault) -> str:
    listing = list(Printer(module).listing(function))
    place = next(index for index, (shown, _) in enumerate(listing) if shown is fault.culprit)
    lines = [text for _, text in listing]
    before, after = lines[: place + 1], lines[place + 1 :]
    if len(before) > _CONTEXT_LINES + 2:
        before[1:-_CONTEXT_LINES] = ["  ..."]
    if len(after) > _CONTEXT_LINES + 1:
        after[_CONTEXT_LINES:] = ["  ..."]
    return "\n".join([*before, f"; ^^^ {fault.complaint}", *after])


def _repeated(names: Iterable[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def _verify_declarations(module: Module) -> None:
    if not module.functions or module.functions[-1].parameters or module.functions[-1].result is not VOID:
        raise InvalidIR("the last function is the main program, which has no parameters and no result")
    if name := _repeated(function.name for function in module.functions):
        raise InvalidIR(f"two functions are named '{name}'")
    if name := _repeated(slot.name for slot in module.globals):
        raise InvalidIR(f"two globals are named '{name}'")
    for slot in module.globals:
        if not slot.is_global:
            raise InvalidIR(f"the local '{slot.name}' is among the globals")
        if slot.ordering and slot.shape not in SCALARS:
            raise InvalidIR(f"'{slot.name}' is {slot.ordering}, so it must be a scalar")


def _verify_variables(function: Function) -> None:
    if function.result is ADDRESS:
        raise _Fault(function, "a function cannot return an address")
    for parameter in function.parameters:
        if parameter.type not in (SCALARS if parameter.shape is None else (ADDRESS,)):
            raise _Fault(
                function, f"the parameter '{parameter.name}' must be a scalar or the address of a shape"
            )
    if name := _repeated(slot.name for slot in function.slots):
        raise _Fault(function, f"two slots are named '{name}'")
    for slot in function.slots:
        if slot.is_global or slot.ordering:
            raise _Fault(slot, "a function's slot cannot be global, volatile or atomic")


def _verify_graph(function: Function) -> Dominators[Block]:
    blocks = function.blocks
    if not blocks:
        raise _Fault(function, "a function needs an entry block")
    if name := _repeated(map(attrgetter("name"), blocks)):
        raise _Fault(function, f"two blocks are named '{name}'")
    sources: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        _verify_terminator(function, block)
        for target in block.successors:
            if target not in sources:
                raise _Fault(block.instructions[-1], f"the block '{target.name}' is not in this function")
            sources[target].append(block)
    for block, found in sources.items():
        listed = block.predecessors
        if listed != found and (len(listed) != len(found) or set(listed) != set(found)):
            raise _Fault(block, f"its predecessors are listed as {_names(listed)}, but are {_names(found)}")
    if blocks[0].predecessors:
        raise _Fault(blocks[0], "the entry cannot have a predecessor")
    dominators: Dominators[Block] = Dominators(blocks[0], attrgetter("successors"))
    if len(dominators.order) < len(blocks):
        lost = next(block for block in blocks if block not in dominators.position)
        raise _Fault(lost, f"the block '{lost.name}' is unreachable")
    return dominators


def _names(blocks: list[Block]) -> str:
    return f"[{', '.join(block.name for block in blocks)}]"


def _verify_terminator(function: Function, block: Block) -> None:
    last = block.instructions[-1] if block.instructions else None
    if last is None or last.retired or not last.opcode.terminator:
        raise _Fault(last or block, "a block must end in a jump, a branch or a return")
    targets = block.successors
    if len(targets) != _SUCCESSORS[last.opcode]:
        raise _Fault(last, f"the number of successors of a {last.opcode} is {_SUCCESSORS[last.opcode]}")
    if last.opcode is BRANCH and targets[0] is targets[1]:
        raise _Fault(last, "the successors of a branch must differ")
    if last.opcode is RETURN:
        wanted = [] if function.result is VOID else [function.result]
        if [operand.type for operand in last.operands] != wanted:
            raise _Fault(last, f"the function returns {function.result}")


class _Walk:
    """Visits the dominator tree and keeps the set of values in scope, so that a use costs one lookup."""

    def __init__(
        self, function: Function, globals: set[Value], ordered: set[Slot], callees: set[Function]
    ) -> None:
        self._function = function
        self._globals = globals
        self._ordered = ordered
        self._callees = callees
        self._visible: set[Value] = {*function.slots, *function.parameters}

    def run(self, dominators: Dominators[Block]) -> None:
        positions = {
            block: {source: position for position, source in enumerate(block.predecessors)}
            for block in dominators.order
            if block.phis
        }
        for block in positions:
            self._phis(block)
        visible = self._visible
        pending = [(dominators.order[0], False)]
        while pending:
            block, leaving = pending.pop()
            if leaving:
                visible.difference_update(block.phis, block.instructions)
                continue
            for phi in block.phis:
                if not phi.retired:
                    visible.add(phi)
            self._instructions(block)
            # A phi uses each input at the end of the predecessor that it comes from.
            for target in block.successors:
                for phi in target.phis:
                    if not phi.retired and (operand := phi.operands[positions[target][block]]) not in visible:
                        self._other_operand(phi, operand)
            pending.append((block, True))
            for child in dominators.children[block]:
                pending.append((child, False))

    def _phis(self, block: Block) -> None:
        _, results, rule = RULES[PHI]
        if len(set(block.phis)) < len(block.phis):
            raise _Fault(block, "a phi stands in it twice")
        for phi in block.phis:
            if phi.block is not block:
                raise _Fault(phi, f"it stands in '{block.name}', but names '{phi.block.name}' as its block")
            if phi.retired:
                continue
            if phi.opcode is not PHI:
                raise _Fault(phi, "only a phi may stand among the phis")
            if len(phi.operands) != len(block.predecessors) or not phi.operands:
                raise _Fault(phi, f"it needs one input for each of {_names(block.predecessors)}")
            if phi.checked:
                raise _Fault(phi, "'phi' cannot be checked")
            if phi.type not in results:
                raise _Fault(phi, f"'phi' cannot give {phi.type}")
            if complaint := rule(phi):
                raise _Fault(phi, complaint)

    def _instructions(self, block: Block) -> None:
        visible = self._visible
        last = block.instructions[-1]
        for instruction in block.instructions:
            if instruction.block is not block:
                named = instruction.block.name
                raise _Fault(instruction, f"it stands in '{block.name}', but names '{named}' as its block")
            if instruction.retired:
                continue
            opcode, operands = instruction.opcode, instruction.operands
            row = (_CHECKED if instruction.checked else _UNCHECKED).get(opcode)
            if row is None:
                raise _Fault(
                    instruction, f"'{opcode}' {'cannot' if instruction.checked else 'must'} be checked"
                )
            arity, results, rule = row
            if len(operands) != arity:
                self._variadic(instruction, arity)
            for operand in operands:
                if operand not in visible:
                    self._other_operand(instruction, operand)
            if instruction.type not in results:
                raise _Fault(instruction, f"'{opcode}' cannot give {instruction.type}")
            if complaint := rule(instruction):
                raise _Fault(instruction, complaint)
            if opcode.terminator and instruction is not last:
                raise _Fault(instruction, "a terminator must be last in its block")
            if instruction in visible:
                raise _Fault(instruction, "it stands in its block twice")
            visible.add(instruction)

    def _variadic(self, instruction: Instruction, arity: int | None) -> None:
        if arity is not None:
            raise _Fault(instruction, f"the number of operands of '{instruction.opcode}' is {arity}")
        if instruction.opcode is PHI:
            raise _Fault(instruction, "a phi must stand before the block's other instructions")
        if instruction.opcode is CALL and instruction.detail not in self._callees:
            raise _Fault(instruction, "its callee is the main program, or is not in this module")

    def _other_operand(self, user: Instruction, operand: Value) -> None:
        """An operand that is not in scope must be a literal or a global."""
        if isinstance(operand, Literal):
            type, value = operand.type, operand.value
            if type is FLOAT64:
                fits = isinstance(value, float)
            else:
                fits = isinstance(value, int) and type.low <= value <= type.high and type is not ADDRESS
            if not fits:
                raise _Fault(user, f"the literal {value} is no {type}")
        elif operand in self._globals:
            self._visible.add(operand)
        elif isinstance(operand, Instruction):
            raise _Fault(user, f"operand {user.operands.index(operand) + 1} {self._why_hidden(operand)}")
        elif operand not in self._ordered:
            raise _Fault(user, f"'{operand.name}' does not belong to this function or module")
        elif user.opcode not in ORDERINGS:
            raise _Fault(user, f"'{operand.name}' is volatile or atomic, and this is an ordinary use")

    def _why_hidden(self, operand: Instruction) -> str:
        if not any(operand in block.phis or operand in block.instructions for block in self._function.blocks):
            return "is not in this function"
        return "is retired" if operand.retired else "does not dominate this use"
