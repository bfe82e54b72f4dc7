"""A module's IR to the text of an LLVM module."""

from mica.backend.llvm.rules import RULES
from mica.backend.llvm.support import DECLARATIONS
from mica.backend.llvm.writer import TYPES, ModuleContext, Writer, float_text, symbol
from mica.graph.dominators import reverse_postorder
from mica.ir.model import ADDRESS, Block, Function, Instruction, Module
from mica.ir.opcodes import BRANCH, CALL, JUMP
from mica.limits import STACK_BYTES
from mica.runtime.contract import OUT_OF_STACK
from mica.tree.types import FLOAT64, Scalar

MAIN = "mica.main"
_LARGEST_INLINED_FRAME = 4096
"""Inlining merges frames, and the stack has room for only so much beyond its limit."""


def translate(module: Module, context: ModuleContext, *, for_pipeline: bool = False) -> str:
    """Globals are external, because the runtime owns their memory."""
    main = module.functions[-1]
    exposed = _unsafe_to_promote(module) if for_pipeline else set()
    functions = [
        _function(function, context, function is main, "hidden" if function in exposed else "internal")
        for function in module.functions
    ]
    variables = [
        f"@{name} = external global [{slot.shape.size} x i8], align {slot.shape.alignment}"
        for slot, name in context.globals.items()
    ]
    return "\n".join([*variables, "", *functions, DECLARATIONS, *context.declarations, ""])


def _unsafe_to_promote(module: Module) -> set[Function]:
    """The routines that take an address and reach a recursion, which inlining may turn into a call of itself.

    LLVM 22's argpromotion hands such a call the value that was loaded on entry, whatever was stored since.
    It leaves a function alone that is not internal.
    """
    finite: set[Function] = set()
    for function in module.functions:
        instructions = (each for block in function.blocks for each in block.instructions)
        if all(each.detail in finite for each in instructions if each.opcode is CALL):
            finite.add(function)
    return {
        function
        for function in module.functions
        if function not in finite and any(parameter.type is ADDRESS for parameter in function.parameters)
    }


def _function(function: Function, context: ModuleContext, is_main: bool, linkage: str) -> str:
    """Its first parameter is the number of calls that are active, this one included."""
    writer = Writer(context)
    parameters = "i32 %depth"
    for index, parameter in enumerate(function.parameters):
        name = writer.names[parameter] = symbol(f"%p{index}.", parameter.name)
        parameters += f", {TYPES[parameter.type]} {name}"
    _body(writer, function)
    frame = sum(slot.shape.size + slot.shape.alignment for slot in writer.slots)
    if frame > STACK_BYTES:
        lines = [f"  call void @mica.stop(i32 {OUT_OF_STACK})", "  unreachable"]
    else:
        lines = _prologue(writer) + writer.lines
    result = TYPES[function.result]
    head = f"{result} @{MAIN}" if is_main else f"{linkage} {result} {symbol('@routine.', function.name)}"
    attributes = "nounwind noinline" if frame > _LARGEST_INLINED_FRAME else "nounwind"
    if function in context.parts:
        # A part has no slots, and is no call of the program's, so it does not count towards the depth.
        attributes, lines = "nounwind noinline", ["  %deeper = add i32 %depth, 0", *writer.lines]
    return "\n".join([f"define {head}({parameters}) {attributes} {{", "entry:", *lines, "}", ""])


def _prologue(writer: Writer) -> list[str]:
    allocations, zeroing = [], []
    for slot, name in writer.slots.items():
        shape = slot.shape
        if isinstance(shape, Scalar):
            type, zero = ("double", float_text(0)) if shape is FLOAT64 else (f"i{shape.bits}", "0")
            allocations.append(f"  {name} = alloca {type}")
            zeroing.append(f"  store {type} {zero}, ptr {name}")
        else:
            writer.context.declarations["declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"] = None
            allocations.append(f"  {name} = alloca [{shape.size} x i8], align {shape.alignment}")
            zeroing.append(f"  call void @llvm.memset.p0.i64(ptr {name}, i8 0, i64 {shape.size}, i1 false)")
    return [*allocations, "  %deeper = call i32 @mica.check_stack(i32 %depth)", *zeroing]


def _body(writer: Writer, function: Function) -> None:
    order = reverse_postorder(function.blocks[0], lambda block: block.successors)
    labels = {block: symbol("b.", block.name) for block in order}
    last_labels: dict[Block, str] = {}
    """Checks split a block, and a phi names the last piece."""
    phis: list[tuple[int, Block, Instruction]] = []
    names, lines = writer.names, writer.lines
    writer.label = "entry"
    for block in order:
        if block.predecessors:
            writer.start_block(labels[block])
        for phi in block.phis:
            if not phi.retired:
                phis.append((len(lines), block, phi))
                names[phi] = writer.compute(f"phi {TYPES[phi.type]} ")
        for instruction in block.instructions[:-1]:
            if not instruction.retired:
                result = RULES[instruction.opcode](writer, instruction)
                if result is not None:
                    names[instruction] = result
        writer.do(_terminator(writer, block, labels))
        last_labels[block] = writer.label
    for line, block, phi in phis:
        sources = zip(phi.operands, block.predecessors, strict=True)
        lines[line] += ", ".join([f"[{writer.name(value)}, %{last_labels[edge]}]" for value, edge in sources])
    for ending in writer.traps:
        lines += (f"trap{ending}:", f"  call void @mica.stop(i32 {ending})", "  unreachable")


def _terminator(writer: Writer, block: Block, labels: dict[Block, str]) -> str:
    terminator = block.instructions[-1]
    if terminator.opcode is JUMP:
        return f"br label %{labels[block.successors[0]]}"
    if not terminator.operands:
        return "ret void"
    value = terminator.operands[0]
    if terminator.opcode is BRANCH:
        yes, no = block.successors
        return f"br i1 {writer.name(value)}, label %{labels[yes]}, label %{labels[no]}"
    return f"ret {TYPES[value.type]} {writer.name(value)}"
