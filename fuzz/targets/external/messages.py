"""Classifies what a failed command printed, and keeps the part that other programs would share."""

import re
import signal
from itertools import takewhile

from fuzz.failure import Culprit, Kind
from fuzz.targets.base import Abort
from fuzz.targets.external.process import Finished

_LONGEST = 200
_CRASH = re.compile(
    r"internal compiler error|internal error|assertion .*failed|unreachable executed|error in backend"
    r"|llvm error|panicked at|raised exception|segmentation fault|out of memory|memory exhausted"
    r"|-fcompare-debug.? failure",
    re.IGNORECASE,
)
_SIGNAL_REPORT = re.compile(
    r"failed due to signal|failed with exit code 1[3-9]\d|error code: -\d|please submit a"
    r"|signal terminated program|(?:terminated with|caught) signal \d"
    r"|unable to execute command: (?:Killed|Aborted)",
    re.IGNORECASE,
)
"""A driver says in one of these ways that a program which it ran has died."""
_PLEA = re.compile("^please submit a", re.IGNORECASE)
"""LLVM asks for a bug report after any fatal signal, which says nothing of this crash."""
_KILLED = re.compile(
    r"Killed signal terminated program|terminated with signal 9\b|execute command: Killed|error code: -9\b"
)
_MASKED_CRASH = "confused by earlier errors"
"""A release build of gcc prints this in place of an internal error that follows another error."""
_TOO_MUCH_OUTPUT = "prints more than the limit on output"
_UNSPECIFIC = re.compile(r"machine code errors|Broken (?:function|module)|verify_\w+ failed|extract_\w*insn")
"""A checker ends with these words whatever it found, and says what that was on an earlier line."""
_COMPLAINT = re.compile(r"Bad machine code: |error: ")
_INSTRUCTION = re.compile(r"\((?!insn|set|reg|parallel|mem|nil|const_int|expr_list|clobber)([a-z_]+):")
_ERROR = re.compile(r"\b(?:error|fatal)\b|undefined reference", re.IGNORECASE)
_PASS = re.compile(
    r"during \w+ pass: (\S+)|Running pass ['\"]([^'\"]+)['\"] on|panic during (.+) while compiling"
)

_GO_PANIC = re.compile(r"(panic during .+ while compiling \S+:)\s+")
"""The reason follows on a later line, and is what tells two panics in one pass apart."""

_PLACE = re.compile(r"^.*: (?=undefined reference)|^/\S+:\d+: (?=Error: )|^\S*case\.\w+[:(][\d:,]*\)?:? *")
_VARYING = re.compile(
    r"""0x[0-9a-f]+|\$[0-9A-F]+|\bp\d+_\w+|\S*case\.(?:c|pas|go|wat)\S*"""
    # LLVM counts its verifier's errors, and numbers registers and the nodes that it cannot select.
    r"""|\d+(?= machine code errors)|(?<=MCOperand Reg:)\d+|\bt\d+(?=[:,]|$)"""
    # Go names the function, and numbers its values and blocks.
    r"""|(?<=error: )'[^']*'(?=:)|\b[vb]\d+\b|(?<=while compiling )[^\s:]+"""
)
_QUOTED = re.compile(r"""[`'"][^'"]*['"]|-?\b\d+\b""")


def compiler_abort(finished: Finished) -> Abort:
    if finished.timed_out:
        return Abort.hung_compiler()
    if finished.overflowed:
        return Abort(Kind.COMPILER_CRASH, f"the compiler {_TOO_MUCH_OUTPUT}", _TOO_MUCH_OUTPUT)
    text = _GO_PANIC.sub(r"\1 ", f"{finished.errors}\n{finished.output}")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    crash = _first(lines, _CRASH) or _first(lines, _SIGNAL_REPORT) or _masked_crash(lines)
    if crash or finished.status < 0 or finished.status > 128:
        passes = _PASS.findall(text)
        culprit = Culprit("".join(passes[-1]), is_pass=True) if passes else None
        words = crash or f"{finished.cause}{': ' + _without_place(lines[-1]) if lines else ''}"
        detail = _VARYING.sub("_", crash) if crash else finished.cause
        if _PLEA.search(words):
            words, detail = finished.cause, "no message"
        if complaint := _UNSPECIFIC.search(words) and _complaint(lines):
            words, detail = f"{words}; {complaint}", f"{detail}; {complaint}"
        return Abort(Kind.COMPILER_CRASH, f"the compiler crashes: {words}", detail, culprit)
    words = _first(lines, _ERROR) or (_without_place(lines[-1]) if lines else finished.cause)
    detail = _QUOTED.sub("_", _VARYING.sub("_", words))
    return Abort(Kind.WRONG_DIAGNOSTIC, f"the compiler refuses a valid program: {words}", detail)


def _complaint(lines: list[str]) -> str | None:
    """Returns what a checker found. For an instruction that gcc has no pattern for, that is its operation."""
    before = list(takewhile(lambda line: not _UNSPECIFIC.search(line), lines))
    complaint = _first(before, _COMPLAINT) or (before and _without_place(before[0]))
    if not complaint:
        return None
    operation = _INSTRUCTION.search(" ".join(before)) if "insn" in complaint else None
    return _QUOTED.sub("_", _VARYING.sub("_", complaint)).strip("* ") + (
        f" {operation[1]}" if operation else ""
    )


def _masked_crash(lines: list[str]) -> str | None:
    """The program is valid, so the earlier error is the compiler's own, and says which bug this is."""
    if not any(_MASKED_CRASH in line for line in lines):
        return None
    error = _first(lines, _ERROR)
    return f"{_QUOTED.sub('_', error)}; {_MASKED_CRASH}" if error else _MASKED_CRASH


def was_killed(finished: Finished) -> bool:
    """Whether the command or a child of it got SIGKILL, and not for passing one of its limits."""
    if finished.status == 0 or finished.timed_out or finished.overflowed:
        return False
    return finished.status in (-signal.SIGKILL, 128 + signal.SIGKILL) or bool(_KILLED.search(finished.errors))


def run_abort(finished: Finished) -> Abort | None:
    """None if the program exited with status 0 within its limits."""
    if finished.overflowed or finished.status == -signal.SIGXFSZ:
        return Abort(Kind.WRONG_OUTPUT, f"the program {_TOO_MUCH_OUTPUT}")
    if finished.timed_out:
        return Abort(Kind.HANG, "the reference ends, and this does not")
    if finished.status == 0:
        return None
    lines = finished.errors.splitlines()
    words = _first(lines, re.compile("error", re.IGNORECASE)) or _first(lines, re.compile(r"\w"))
    return Abort(Kind.RUN_CRASH, f"the program dies of {finished.cause}" + (f": {words}" if words else ""))


def _first(lines: list[str], pattern: re.Pattern[str]) -> str | None:
    return next((_without_place(line) for line in lines if pattern.search(line[: 10 * _LONGEST])), None)


def _without_place(line: str) -> str:
    return _PLACE.sub("", line[: 10 * _LONGEST])[:_LONGEST]
