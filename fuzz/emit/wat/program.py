"""Prints whole modules. A scalar or a local vector stays out of memory, unless its address is taken."""

from collections.abc import Hashable, Mapping, Sequence, Set

from fuzz.emit import usage
from fuzz.emit.emitter import Ability, Emitter
from fuzz.emit.flat import FlatProgram, FlatRoutine
from fuzz.emit.names import name_parts
from fuzz.emit.page import indented
from fuzz.emit.wat.expressions import TRUNCATIONS
from fuzz.emit.wat.intrinsics import is_printed
from fuzz.emit.wat.memory import PAGE, Region, Statics
from fuzz.emit.wat.statements import StatementPrinter
from fuzz.emit.wat.values import VECTOR_BYTES, constant, is_value, value_type
from mica.limits import STACK_BYTES
from mica.outcome import TrapKind
from mica.tree import nodes
from mica.tree.nodes import Expression, Storage, Variable
from mica.tree.operators import DIVISIONS
from mica.tree.types import Vector, align

_RESERVED = frozenset(
    """break case continue end exit frame mark otherwise repeat stack write_byte write_text
    zero_mark""".split()  # noqa: SIM905
)
_MAIN = """\
(func (export "main") (param $trap i32)
    (if (i32.eq (local.get $trap) (i32.const 2)) (then (global.set $mark (global.get $zero_mark))))
    (if (local.get $trap) (then
      (call $write_text (i32.add (global.get $mark) (i32.const 1)) (i32.load8_u (global.get $mark)))))"""
_OUTPUT = """\
(func $write_byte (param $byte i32)
    (i32.store8 (global.get $end) (local.get $byte))
    (global.set $end (i32.add (global.get $end) (i32.const 1))))
  (func $write_text (param $text i32) (param $length i32)
    (memory.copy (global.get $end) (local.get $text) (local.get $length))
    (global.set $end (i32.add (global.get $end) (local.get $length))))"""


class WatEmitter(Emitter):
    name, suffix, comment = "wat", ".wat", ";;"
    abilities = frozenset(
        {
            Ability.REPEAT,
            Ability.CASE,
            Ability.LABELED_BREAKS,
            Ability.EXCEPTIONS,
            Ability.REFERENCES,
            Ability.AGGREGATE_COPIES,
        }
    )

    def checks_itself(self, operation: Expression, kind: TrapKind) -> bool:
        if isinstance(operation, nodes.Binary) and operation.operator in DIVISIONS:
            return kind is TrapKind.DIVIDE or operation.type.bits >= 32
        return isinstance(operation, nodes.Unary) and operation.function in TRUNCATIONS

    def has_vector(self, type: Vector) -> bool:
        return type.size <= VECTOR_BYTES

    def has_intrinsic(self, node: nodes.Intrinsic, spelling: tuple[str, ...]) -> bool:
        return is_printed(node)

    def batch(self, programs: Sequence[FlatProgram]) -> str:
        statics = Statics()
        units = [
            _Unit(program, statics, f"p{number}_" if len(programs) > 1 else "")
            for number, program in enumerate(programs)
        ]
        # The stack may take gigabytes. It comes last, since hosts read an address above 2 GB as negative.
        start = statics.size
        output_bytes = sum(map(_output_bytes, programs))
        top = align(start + output_bytes + max(unit.stack_bytes for unit in units), 16)
        pages = top // PAGE + 1
        lines = [
            f'(memory (export "memory") {pages})',
            f'(global (export "start") i32 {constant(start)})',
            f'(global $end (export "end") (mut i32) {constant(start)})',
            "(global $mark (mut i32) (i32.const 0))",
            "(global $zero_mark (mut i32) (i32.const 0))",
            "(global $stack (mut i32) (i32.const 0))",
            *(line for unit in units for line in unit.lines),
            _MAIN,
            *indented(
                [f"(global.set $stack {constant(top)})", *(line for unit in units for line in unit.runs)]
            ),
            ")",
            _OUTPUT,
            *statics.segments,
        ]
        return "\n".join(["(module", *indented(lines), ")", ""])


def _output_bytes(program: FlatProgram) -> int:
    """Returns an upper bound on what the runs print. At worst, a float of 3 characters has a mark of 24."""
    outcomes = [execution.outcome for execution in program.executions]
    accesses = sum(40 + len(access.variable) for outcome in outcomes for access in outcome.accesses)
    return accesses + sum(40 + 8 * len(outcome.output) for outcome in outcomes)


class _Unit:
    """One program's part of a module."""

    def __init__(self, program: FlatProgram, statics: Statics, prefix: str) -> None:
        names = name_parts(program, _RESERVED, prefix)
        addressed = {
            each.variable for each in usage.referenced_places(program) if isinstance(each, nodes.Name)
        }
        self.lines: list[str] = []
        for table, numbers in program.tables.items():
            statics.add_table(table, numbers)
        for variable in program.globals:
            if _is_in_memory(variable, addressed):
                statics.add(variable)
            else:
                kind = value_type(variable.type)
                self.lines.append(f"(global ${names[variable]} (mut {kind}) ({kind}.const 0))")
        frame_sizes = []
        for routine in program.routines:
            frame = Region()
            for variable in (*routine.heading.parameters, *routine.variables):
                if _is_in_memory(variable, addressed):
                    frame.add(variable)
            frame.reserve(0, 8)
            frame_sizes.append(frame.size)
            self.lines += _function(routine, names, statics, frame)
        # The lowerings add routines that the reference does not call, but none of those is recursive.
        depth = max((execution.depth for execution in program.executions), default=0)
        self.stack_bytes = min(sum(frame_sizes) + max(frame_sizes) * depth, 2 * STACK_BYTES)
        next_run = f"(global.get ${prefix}next.run)"
        self.lines.append(f"(global ${prefix}next.run (mut i32) (i32.const 0))")
        self.runs = [
            f"(loop $again (if (i32.lt_u {next_run} {constant(program.runs)}) (then",
            f"  (global.set ${prefix}next.run (i32.add {next_run} (i32.const 1)))",
            f"  (call ${names[program.entry]} (i32.sub {next_run} (i32.const 1)))",
            "  (br $again))))",
        ]


def _is_in_memory(variable: Variable, addressed: Set[Variable]) -> bool:
    """A global vector is, since `v[0] := f()` in a register would undo what `f` stores in other lanes."""
    if isinstance(variable.type, Vector) and variable.storage is Storage.GLOBAL:
        return True
    is_reference = variable.storage is Storage.VAR_PARAMETER
    return not is_reference and (variable in addressed or not is_value(variable.type))


def _function(
    routine: FlatRoutine, names: Mapping[Hashable, str], statics: Statics, frame: Region
) -> list[str]:
    heading, printer = routine.heading, StatementPrinter(names, statics, frame)
    result = f" (result {value_type(heading.result.type)})" if heading.result else ""
    parameters = "".join(
        f" (param ${names[each]} {'i32' if each.storage is Storage.VAR_PARAMETER else value_type(each.type)})"
        for each in heading.parameters
    )
    locals = [(names[each], value_type(each.type)) for each in routine.variables if each not in frame.offsets]
    if frame.offsets:
        locals.append(("frame", "i32"))
        with printer.page.indented():
            _body_in_a_frame(routine, printer, result)
    else:
        printer.body(routine.body)
    locals += sorted(printer.scratch.items())
    declarations = ["  " + " ".join(f"(local ${name} {kind})" for name, kind in locals)] * bool(locals)
    return [f"(func ${names[heading]}{parameters}{result}", *declarations, *printer.page.lines, ")"]


def _body_in_a_frame(routine: FlatRoutine, printer: StatementPrinter, result: str) -> None:
    add, size = printer.page.add, constant(printer.frame.size)
    add(f"(global.set $stack (local.tee $frame (i32.sub (global.get $stack) {size})))")
    add(f"(memory.fill (local.get $frame) (i32.const 0) {size})")
    for parameter in routine.heading.parameters:
        if parameter in printer.frame.offsets:
            printer.store(nodes.Name(parameter.type, parameter), f"(local.get ${printer.names[parameter]})")
    add(f"(block $exit{result}")
    printer.body(routine.body)
    add(")")
    add(f"(global.set $stack (i32.add (local.get $frame) {size}))")
