"""From Mica's IR to the routines that liveness and value numbering read.

What may overlap and what a call may do come from the optimizer's own analyses.
"""

from mica.analysis.effects import Effects, Purity, arguments_of, at_call
from mica.analysis.places import Aliases, is_shared
from mica.explain.effects import module_effects
from mica.explain.flow import Given, Kind, Node, Operand, Routine, Step, Variable, share
from mica.ir import opcodes
from mica.ir.model import Function, Instruction, Literal, Module, Parameter, Slot, Value
from mica.ir.printer import Printer, ValueNames
from mica.ir.signatures import STORES
from mica.tree.types import VOID

_LOADS = (opcodes.LOAD, opcodes.VOLATILE_LOAD, opcodes.ATOMIC_LOAD)


def read_module(module: Module, names: ValueNames | None = None) -> list[Routine]:
    reader = _Reader(module, names)
    return [reader.routine(function) for function in module.functions]


def _variable(root: Slot | Parameter) -> Variable:
    assert root.shape
    is_global = isinstance(root, Slot) and root.is_global
    return Variable(root.name, root.shape.size, is_global, is_shared(root), temporary="." in root.name)


class _Reader:
    def __init__(self, module: Module, names: ValueNames | None) -> None:
        self._printer = Printer(module, names, lines=False)
        self._effects = module_effects(module)
        self._globals = {_variable(slot): slot for slot in module.globals}
        self._variables: dict[Value, Variable] = {slot: variable for variable, slot in self._globals.items()}
        self._steps: dict[Instruction, Step] = {}

    def routine(self, function: Function) -> Routine:
        for root in function.slots + function.parameters:
            if root.shape:
                self._variables[root] = _variable(root)
        nodes = {block: Node(block.name) for block in function.blocks}
        live = []
        for block, node in nodes.items():
            node.successors = [nodes[target] for target in block.successors]
            for instruction in block.phis + block.instructions:
                if not instruction.retired:
                    text = self._printer.instruction(function, block, instruction)
                    name = None if instruction.type is VOID else self._printer.value(instruction)
                    self._steps[instruction] = step = Step(text, name, instruction.line or None)
                    node.steps.append(step)
                    live.append((instruction, step))
        for instruction, step in live:
            step.operands = [self._operand(operand) for operand in instruction.operands]
            self._describe(instruction, step)
        for instruction, step in live:
            if step.kind is Kind.PHI:
                step.sources = [nodes[source] for source in instruction.block.predecessors]
                share(step.operands)
        self._link_aliases(function, [step for _, step in live])
        return Routine(function.name, list(nodes.values()))

    def _link_aliases(self, function: Function, steps: list[Step]) -> None:
        references = [each for each in function.parameters if each.shape and not each.private]
        if not references:
            return
        named = dict.fromkeys(each for step in steps for each in (*step.operands, *step.touches))
        roots = references + [self._globals[each] for each in named if each in self._globals]
        aliases = Aliases([(root,) for root in roots], function.parameters)
        for reference in references:
            bits = aliases.overlapping((reference,))
            variable = self._variables[reference]
            for index, root in enumerate(roots):
                if bits >> index & 1 and root is not reference:
                    variable.aliases.append(self._variables[root])
                    if isinstance(root, Slot):
                        self._variables[root].aliases.append(variable)

    def _operand(self, value: Value) -> Operand:
        if isinstance(value, Instruction):
            return self._steps[value]
        if isinstance(value, Literal):
            # As text, so that 0.0 and -0.0 differ and a NaN equals itself.
            return Given((value.type, self._printer.value(value)))
        return self._variables.get(value) or Given(value, self._printer.value(value))

    def _describe(self, instruction: Instruction, step: Step) -> None:
        opcode, detail = instruction.opcode, instruction.detail
        step.operation = (opcode, instruction.type, instruction.checked, detail)
        step.commutative, step.ordered, step.barrier = opcode.commutative, opcode.observable, opcode.barrier
        if opcode in _LOADS or opcode in STORES:
            type = instruction.type if opcode in _LOADS else instruction.operands[1].type
            step.kind = Kind.LOAD if opcode in _LOADS else Kind.STORE
            step.operation, step.size = type, type.size
        elif opcode is opcodes.COPY:
            step.kind, step.size = Kind.COPY, detail.size
        elif opcode is opcodes.FIELD:
            step.kind, step.offset = Kind.ADDRESS, detail.offset
        elif opcode is opcodes.ELEMENT:
            step.kind = Kind.ADDRESS
            if isinstance(index := instruction.operands[1], Literal):
                step.offset = (index.value - detail.low) * detail.element.size
        elif opcode is opcodes.CALL:
            self._call(instruction, step, self._effects[detail])
        elif opcode is opcodes.PHI:
            step.kind = Kind.PHI
        elif not opcode.observable and not opcode.terminator:
            step.kind = Kind.COMPUTE

    def _call(self, call: Instruction, step: Step, effects: Effects) -> None:
        arguments = arguments_of(call)
        impure = effects.purity is Purity.IMPURE
        places = [place for parameter, place in arguments.items() if parameter.private]
        places += at_call(effects.writes if impure else effects.reads, arguments)
        step.kind = Kind.WRITING_CALL if impure else Kind.READING_CALL if places else Kind.COMPUTE
        # Sorted, since two calls compare their versions of these in order.
        touched = {self._variables.get(place[0]) for place in places}
        step.touches = sorted(touched, key=lambda each: (each.name, each.is_global) if each else ("", False))
        step.callee, step.barrier = call.detail.name, effects.barrier
