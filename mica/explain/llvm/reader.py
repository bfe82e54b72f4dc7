"""From LLVM IR to the routines that liveness and value numbering read.

A variable is an `alloca`, a `byval` parameter or a global that is not constant. An `alloca` whose address
is used for anything but finding, loading or storing a place is shared with calls and with unknown pointers.
"""

import re
from collections import Counter
from itertools import takewhile
from typing import Any

import llvmlite.binding as llvm

from mica.explain.flow import Given, Kind, Node, Operand, Routine, Step, Variable, share
from mica.explain.llvm.layout import Layout
from mica.explain.llvm.listing import NAME, Definition, Text, definitions, readable, split_list
from mica.syntax.errors import CompileError

_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "fadd", "fmul"})
_SYMMETRIC_PREDICATES = frozenset({"eq", "ne", "oeq", "one", "ueq", "une", "ord", "uno"})
_WITH_IMMEDIATES = {"extractvalue": 1, "insertvalue": 2, "shufflevector": 2}
"""After so many operands comes what is part of the operation."""
_COMPUTATIONS = frozenset(
    {*_COMMUTATIVE, *_WITH_IMMEDIATES, "sub", "fsub", "fneg", "shl", "lshr", "ashr", "icmp", "fcmp", "select"}
    | {"udiv", "sdiv", "fdiv", "urem", "srem", "frem", "extractelement", "insertelement"}
    | {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
    | {"ptrtoint", "inttoptr", "bitcast", "addrspacecast"}
)
_CALLS = frozenset({"call", "invoke", "callbr"})
_WRITERS = frozenset({"atomicrmw", "cmpxchg", "fence", "va_arg"})
_COPIES = ("llvm.memcpy.", "llvm.memmove.", "llvm.memset.")
_MARKERS = ("llvm.lifetime.", "llvm.dbg.")
_ADDRESS_OPERANDS = {Kind.ADDRESS: 1, Kind.LOAD: 1, Kind.STORE: 1, Kind.COPY: 2}
"""So many operands come first that only find a place. An address among the others escapes."""

_PARSE_ERROR = re.compile(r"<string>:(\d+):(\d+): error: (.*)")
_GLOBAL = re.compile(rf'^(@{NAME}) = [^"\n]*?\b(global|constant|alias|ifunc) ', re.MULTILINE)
_GLOBAL_NAME = re.compile(f"@{NAME}")


def read_llvm(text: str) -> list[Routine]:
    """Raises `CompileError`."""
    # Left to the garbage collector, a context may be freed before its module, which then crashes.
    with llvm.create_context() as context, _parse(text, context) as module:
        _verify(module, text)
        return _Reader(module, context).routines()


def _parse(text: str, context: Any) -> Any:
    if "\0" in text:
        raise CompileError.after(text[: text.index("\0")], "LLVM IR cannot hold a NUL character")
    # Else the parser itself verifies a module that has debug information, and ends the process if it fails.
    llvm.set_option("mica", "-disable-auto-upgrade-debug-info")
    try:
        return llvm.parse_assembly(text, context)
    except RuntimeError as error:
        if found := _PARSE_ERROR.search(str(error)):
            line, column = int(found[1]), int(found[2])
            before = text.split("\n", line)[line - 1].encode()[: column - 1].decode(errors="replace")
            raise CompileError(found[3], line, len(before) + 1) from None
        raise CompileError(" ".join(str(error).split()), 1, 1) from None


def _verify(module: Any, text: str) -> None:
    try:
        module.verify()
    except RuntimeError as error:
        complaint, *culprits = [line.strip() for line in str(error).split("\n")]
        place = max(0, text.find(culprits[0].partition(", !")[0])) if culprits else 0
        raise CompileError.after(text[:place], f"the IR is not valid: {complaint}") from None


class _Reader:
    def __init__(self, module: Any, context: Any) -> None:
        self._module = module
        self._printed = str(module)
        self._layout = Layout(context, module.data_layout, self._printed)
        self._operands: dict[Any, Operand] = {}
        self._globals: dict[str, Variable] = {}
        # The variables are printed first, and in the module's order.
        for value, (name, kind) in zip(module.global_variables, _GLOBAL.findall(self._printed), strict=False):
            size = self._layout.size(str(value.global_value_type))
            variable = Variable(_plain(name), size, is_global=True, shared=True, temporary=kind == "constant")
            self._operands[value] = self._globals[name] = variable

    def routines(self) -> list[Routine]:
        functions = [function for function in self._module.functions if not function.is_declaration]
        return [self._routine(*pair) for pair in zip(functions, definitions(self._printed), strict=True)]

    def _routine(self, function: Any, definition: Definition) -> Routine:
        nodes = {block: Node(label) for block, label in zip(function.blocks, definition.labels, strict=True)}
        placed = [(node, instruction) for block, node in nodes.items() for instruction in block.instructions]
        variables = self._parameters(function, definition)
        for (node, instruction), text in zip(placed, definition.instructions, strict=True):
            node.steps.append(Step(text.whole, text.result, text.line))
            self._operands[instruction] = node.steps[-1]
            if instruction.opcode == "alloca":
                variables.append(Variable(str(text.result), self._layout.allocation(text.operation)))
                self._operands[instruction] = variables[-1]
                node.steps[-1].name = None
        steps = [step for node in nodes.values() for step in node.steps]
        for (node, instruction), text, step in zip(placed, definition.instructions, steps, strict=True):
            operands = []
            for operand in instruction.operands:
                if operand not in nodes:
                    operands.append(operand)
                elif nodes[operand] not in node.successors:
                    node.successors.append(nodes[operand])
            if instruction.opcode == "br":
                # LLVM keeps the target for false before that for true.
                node.successors.reverse()
            elif instruction.opcode == "phi":
                step.kind, step.sources = Kind.PHI, [nodes[block] for block in instruction.incoming_blocks]
            self._describe(step, instruction, text, operands)
        for step in steps:
            share(step.operands[_ADDRESS_OPERANDS.get(step.kind, 0) :])
        _give_source_names(variables, definition)
        return Routine(_plain(definition.name), list(nodes.values()))

    def _parameters(self, function: Any, definition: Definition) -> list[Variable]:
        """Returns those that are variables."""
        variables = []
        for value, text in zip(function.arguments, definition.parameters, strict=False):
            name = re.findall(f"%{NAME}", text)[-1]
            self._operands[value] = Given(len(self._operands), name)
            if copied := text.partition(" byval(")[2]:
                variables.append(Variable(name, self._layout.size(split_list(copied)[0])))
                self._operands[value] = variables[-1]
        return variables

    def _operand(self, value: Any) -> Operand:
        if value not in self._operands:
            self._operands[value] = Given(len(self._operands))
            if value.value_kind is llvm.ValueKind.constant_expr:
                text = str(value)
                names = _GLOBAL_NAME.findall(text)
                if text.startswith("ptr getelementptr") and len(names) == 1 and names[0] in self._globals:
                    nested = text.count("getelementptr") > 1
                    offset = None if nested else self._layout.element_pointer(text)[1]
                    base = self._globals[names[0]]
                    self._operands[value] = Step(text, kind=Kind.ADDRESS, operands=[base], offset=offset)
        return self._operands[value]

    def _describe(self, step: Step, instruction: Any, text: Text, operands: list[Any]) -> None:
        opcode = instruction.opcode
        # The opcode and its flags. Should the name of a type be among these, it does no harm.
        words = tuple(takewhile(str.isalpha, text.operation.split()))
        if opcode in _CALLS:
            self._call(step, instruction, operands)
            return
        if opcode == "alloca":
            operands = [count for count in operands if not count.is_constant]
        elif opcode == "store":
            operands.reverse()
        step.operands = [self._operand(operand) for operand in operands]
        if opcode in ("load", "store"):
            step.kind = Kind.LOAD if opcode == "load" else Kind.STORE
            step.operation = type = str((instruction if opcode == "load" else operands[1]).type)
            step.size = self._layout.size(type)
            step.barrier = "atomic" in words
            step.ordered = step.barrier or "volatile" in words
        elif opcode == "getelementptr":
            indexed, step.offset = self._layout.element_pointer(text.operation)
            step.kind, step.operation = Kind.ADDRESS, (words, indexed)
        elif opcode == "bitcast" and instruction.type.is_pointer:
            step.kind, step.operation, step.offset = Kind.ADDRESS, opcode, 0
        elif opcode in _COMPUTATIONS:
            immediates = split_list(text.operation)[_WITH_IMMEDIATES.get(opcode, len(operands)) :]
            step.kind, step.operation = Kind.COMPUTE, (words, str(instruction.type), *immediates)
            step.commutative = opcode in _COMMUTATIVE or not _SYMMETRIC_PREDICATES.isdisjoint(words)
        elif opcode in _WRITERS:
            step.kind = Kind.WRITING_CALL

    def _call(self, step: Step, instruction: Any, operands: list[Any]) -> None:
        *arguments, callee = operands
        direct = callee.value_kind is llvm.ValueKind.function
        name = callee.name if direct else ""
        step.callee = name
        if name.startswith(_MARKERS):
            return
        step.operands = [self._operand(operand) for operand in (arguments if direct else operands)]
        step.operation = (self._operand(callee) if direct else None, str(instruction.type))
        if name.startswith(_COPIES):
            step.kind = Kind.COPY
            if arguments[2].value_kind is llvm.ValueKind.constant_int:
                step.size = arguments[2].get_constant_value()
            return
        attributes = [*instruction.attributes, *(self._module.get_function(name).attributes if name else ())]
        memory = b" ".join(re.findall(rb"\bmemory\((.*?)\)", b" ".join(attributes)))
        if not memory or b"write" in memory:
            step.kind = Kind.WRITING_CALL
        elif step.name:
            step.kind = Kind.READING_CALL if b"read" in memory else Kind.COMPUTE


def _plain(name: str) -> str:
    """Only a number keeps its sigil."""
    return name if name[1:].isdecimal() else readable(name[1:])


def _give_source_names(variables: list[Variable], definition: Definition) -> None:
    """Without debug information, clang's names for values serve, and failing those LLVM's numbers."""
    uses: Counter[str] = Counter()
    for variable in variables:
        declared = definition.source_names.get(variable.name)
        variable.temporary = bool(definition.source_names) and not declared
        name = declared or _plain(variable.name).removesuffix(".addr")
        uses[name] += 1
        variable.name = name if uses[name] == 1 else f"{name}#{uses[name]}"
