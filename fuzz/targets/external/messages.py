"""What a compiler's dying words say: the kind of failure, and the part that other programs would share."""

import re

from fuzz.failure import Culprit, Kind, Signature
from fuzz.targets.base import Abort
from fuzz.targets.external.process import Finished

_LONGEST = 200
_CRASH = re.compile(
    r"internal compiler error|internal error|assertion .*failed|unreachable executed|error in backend"
    r"|llvm error|panicked at|raised exception|segmentation fault|out of memory|memory exhausted",
    re.IGNORECASE,
)
_UNEXPLAINED_CRASH = re.compile(
    r"failed due to signal|failed with exit code 1[3-9]\d|error code: -\d|please submit a", re.IGNORECASE
)
_BARE_DEATH = re.compile(
    rf"^(?:SIG\w+|signal \d+|exit status \d+)$|segmentation fault|memory|{_UNEXPLAINED_CRASH.pattern}",
    re.IGNORECASE,
)
_ERROR = re.compile(r"\b(?:error|fatal)\b|undefined reference", re.IGNORECASE)
_PASS = re.compile(r"during \w+ pass: (\S+)|Running pass ['\"]([^'\"]+)['\"] on")

_PLACE = re.compile(r"^.*: (?=undefined reference)|^\S*case\.\w+[:(][\d:,]*\)?:? *")
_PARTICULARS = re.compile(r"""0x[0-9a-f]+|\$[0-9A-F]+|\bp\d+_\w+|\S*case\.(?:c|pas)\S*""")
_QUOTED = re.compile(r"""[`'"][^'"]*['"]|-?\b\d+\b""")


def compiler_abort(finished: Finished) -> Abort:
    if finished.timed_out:
        return Abort.hung_compiler()
    text = f"{finished.errors}\n{finished.output}"
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    crash = _first(lines, _CRASH) or _first(lines, _UNEXPLAINED_CRASH)
    if crash or finished.status < 0 or finished.status > 128:
        passes = _PASS.findall(text)
        culprit = Culprit("".join(passes[-1]), is_pass=True) if passes else None
        words = crash or f"{finished.cause}{': ' + _without_place(lines[-1]) if lines else ''}"
        detail = _PARTICULARS.sub("_", crash) if crash else finished.cause
        return Abort(Kind.COMPILER_CRASH, f"the compiler crashes: {words}", detail, culprit)
    words = _first(lines, _ERROR) or (_without_place(lines[-1]) if lines else finished.cause)
    detail = _QUOTED.sub("_", _PARTICULARS.sub("_", words))
    return Abort(Kind.WRONG_DIAGNOSTIC, f"the compiler refuses a valid program: {words}", detail)


def crash_identity(signature: Signature) -> str | None:
    """Crashes with one message are one bug, unless the message says no more than that the compiler died."""
    telling = signature.kind is Kind.COMPILER_CRASH and not _BARE_DEATH.search(signature.detail)
    return signature.detail if telling else None


def run_abort(finished: Finished) -> Abort | None:
    """None if the program ended as programs do."""
    if finished.overflowed:
        return Abort(Kind.WRONG_OUTPUT, "the program prints more than the limit on output")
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
