"""A module with its expected outcomes as a `.wast` script, the form in which engines keep their tests."""

from fuzz.emit import lowered, transcript
from fuzz.emit.flat import Probe, Trap
from fuzz.emit.wat.memory import PAGE, quoted
from fuzz.emit.wat.program import WatEmitter
from fuzz.subject import Subject
from mica import outcome
from mica.outcome import TrapKind
from mica.tree import walk

_MESSAGES = {
    TrapKind.DIVIDE: "integer divide by zero",
    TrapKind.OVERFLOW: "integer overflow",
    TrapKind.RANGE: "integer",
}
"""The message of each trap that the engine raises itself. Both messages of a truncation have "integer"."""
_CHECKER = """\
;; Gives the position of the first byte that the program printed wrong, or -1.
(module
  (import "program" "memory" (memory $actual 0))
  (import "program" "start" (global $start i32))
  (import "program" "end" (global $end (mut i32)))
  (memory $expected {pages})
  (data (memory $expected) (i32.const 0)
    {text})
  (func (export "first_difference") (result i32) (local $at i32)
    (loop $next (if (i32.lt_u (local.get $at) (i32.const {length})) (then
      (if (i32.ne (i32.load8_u $expected (local.get $at))
                  (i32.load8_u $actual (i32.add (global.get $start) (local.get $at))))
        (then (return (local.get $at))))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br $next))))
    (select (i32.const -1) (local.get $at)
      (i32.eq (i32.sub (global.get $end) (global.get $start)) (local.get $at)))))
(assert_return (invoke "first_difference") (i32.const -1))
"""


def wast_script(subject: Subject, module: str) -> str:
    """`module` is the text of the subject, which has no neighbours."""
    program = lowered(subject, WatEmitter())
    statements = [each for routine in program.routines for each in walk.statements(routine.body)]
    guarded = {outcome.Trap(each.kind, each.line) for each in statements if isinstance(each, Trap)}
    probed = {each.line for each in statements if isinstance(each, Probe)}
    lines, before = [module.rstrip(), '(register "program")'], 0
    for trap in filter(None, (subject.outcomes[index].trap for index in subject.conclusive)):
        # If both a guard and the engine may trap on this line, the empty message matches either.
        message = (
            _MESSAGES[trap.kind] if trap not in guarded else "" if trap.line in probed else "unreachable"
        )
        lines.append(f'(assert_trap (invoke "main" (i32.const {before})) "{message}")')
        before = 2 if trap.kind is TrapKind.DIVIDE else 1
    data = transcript.expected(subject).encode()
    checker = _CHECKER.format(pages=len(data) // PAGE + 1, text=quoted(data), length=len(data))
    return "\n".join([*lines, f'(assert_return (invoke "main" (i32.const {before})))', "", checker])
