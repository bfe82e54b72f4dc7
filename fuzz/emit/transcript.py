"""The text that an emitted program prints, in any language.

It is the Mica program's output, with each `<` doubled, and these marks in their places:

    <float 3FF8000000000000>           the bits of a float; every NaN is 7FF8000000000000
    <read port 3>  <write port 4>      an access to a volatile or atomic variable
    <end>  <trap overflow 12>          the end of a run, followed by a line end; 12 is the Mica line
"""

import math
import re
import struct
from functools import lru_cache

from fuzz.subject import Subject
from mica.outcome import Access, Outcome, Trap, TrapKind
from mica.reference.arithmetic import show
from mica.reference.hooks import HookedRun, Proceed
from mica.tree import nodes
from mica.tree.types import FLOAT64, Scalar, Vector

END = "<end>"
NAN_BITS = "7FF8000000000000"

_MARK = re.compile(
    r"<<|<float (?P<bits>[0-9A-F]{16})>"
    r"|<(?P<verb>read|write) (?P<name>\w+) (?:<float (?P<value_bits>[0-9A-F]{16})>|(?P<value>[-\w]+))>"
    rf"|(?P<end><end>|<trap (?P<kind>{'|'.join(TrapKind)}) (?P<line>[0-9]{{1,9}})>)\r?\n"
)


def escape(text: str) -> str:
    return text.replace("<", "<<")


def trap_mark(kind: TrapKind, line: int) -> str:
    return f"<trap {kind} {line}>"


def parse(text: str) -> tuple[list[Outcome], str]:
    """The runs that came to an end, and the text after the last of them."""
    outcomes, rest = _parse(text)
    return list(outcomes), rest


@lru_cache(maxsize=1)
def _parse(text: str) -> tuple[list[Outcome], str]:
    """It is cached, since a program that is right prints the same at every level."""
    outcomes = []
    pieces: list[str] = []
    accesses: list[Access] = []
    length = done = run_start = 0
    for mark in _MARK.finditer(text):
        piece = text[done : mark.start()]
        if mark["bits"]:
            piece += _float_text(mark["bits"])
        elif mark[0] == "<<":
            piece += "<"
        pieces.append(piece)
        length += len(piece)
        done = mark.end()
        if mark["verb"]:
            value = mark["value"] or _float_text(mark["value_bits"])
            accesses.append(Access(length, mark["verb"] == "write", mark["name"], value))
        elif mark["end"]:
            trap = Trap(TrapKind(mark["kind"]), int(mark["line"])) if mark["kind"] else None
            outcomes.append(Outcome("".join(pieces), tuple(accesses), trap))
            pieces, accesses, length, run_start = [], [], 0, done
    return outcomes, text[run_start:]


def expected(subject: Subject) -> str:
    """What the subject's emitted program must print, according to the reference."""
    return "".join(map(_expected_of_program, subject.programs))


def _expected_of_program(subject: Subject) -> str:
    assert subject.program is not None
    runs = []
    for index in subject.conclusive:
        outcome = _transcribed(subject.program, subject.inputs[index])
        end = trap_mark(outcome.trap.kind, outcome.trap.line) if outcome.trap else END
        accesses = tuple(map(_with_float_mark, outcome.accesses))
        runs.append(f"{Outcome(outcome.output, accesses).transcript()}{end}\n")
    return "".join(runs)


def _float_text(bits: str) -> str:
    return repr(struct.unpack(">d", bytes.fromhex(bits))[0])


def _float_mark(value: float) -> str:
    return f"<float {NAN_BITS if math.isnan(value) else struct.pack('>d', value).hex().upper()}>"


def _with_float_mark(access: Access) -> Access:
    if re.fullmatch("-?[0-9]+|TRUE|FALSE", access.value):
        return access
    return Access(access.position, access.is_write, access.variable, _float_mark(float(access.value)))


def _transcribed(program: nodes.Program, input_text: str) -> Outcome:
    """The outcome of a run of the reference that writes floats and strings as an emitted program does."""
    run = HookedRun(program, input_text)

    def shown(value: nodes.Number, type: Scalar) -> str:
        return _float_mark(value) if type is FLOAT64 else show(value, type)

    def write(node: nodes.Write, _: Proceed) -> None:
        for item in node.items:
            if isinstance(item, str):
                run.emit(escape(item))
            elif isinstance(item.type, Vector):
                run.emit(" ".join(shown(lane, item.type.element) for lane in run.evaluate(item)))
            else:
                assert isinstance(item.type, Scalar)
                run.emit(shown(run.evaluate(item), item.type))
        if node.newline:
            run.emit("\n")

    run.around({nodes.Write: write})
    return run.run().outcome
