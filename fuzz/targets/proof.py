"""The start-up proof: a target shows on a known program that it works, and that a wrong result is seen."""

from collections.abc import Set
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from fuzz.errors import SetupError
from fuzz.failure import Cell, Kind
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, CellResult, Target
from mica.outcome import Outcome

TRIES = 3
"""A compiler that fails only now and then passes the proof. The campaign reports it as flaky."""


class _Line(NamedTuple):
    feature: str
    """The line is left out for a target that omits this feature."""
    text: str
    advice: str = ""
    """What to tell the user if the line prints something else."""
    is_strict: bool = False
    """Whether only drawn flags are held to it. Without such a flag, getting it wrong is a bug to report."""


_NO_FLOATS = 'Or leave floats out with omit = ["floats"].'
_LINES = (
    _Line("", "read(a, b); writeln('sum ', a + b + 2 * 20);"),
    _Line("floats", "writeln(sqrt(a + 2));"),
    _Line(
        "floats",
        "read(u, v, w); writeln(u + v + w);",
        "A sum of doubles is not rounded at each step, as happens in x87 registers or under -ffast-math. "
        f"On x86, compile with -msse2 -mfpmath=sse, and without -ffast-math. {_NO_FLOATS}",
    ),
    _Line(
        "floats",
        "read(u, v, w); writeln(u * v + w);",
        f"A product and a sum are fused into one multiply-add. Compile with -ffp-contract=off. {_NO_FLOATS}",
    ),
    _Line(
        "floats",
        "read(u, v); writeln(u + u, ' ', v = v);",
        "Subnormal numbers or NaNs do not follow IEEE 754. Compile without -ffast-math, -Ofast and "
        f"-ffinite-math-only. {_NO_FLOATS}",
    ),
    _Line(
        "floats",
        "read(u, v); writeln(u / 10.0, ' ', u * 0.1, ' ', v + 0.0, ' ', v * 0.0, ' ', (u + 1e17) - 1e17);",
        "Operations on doubles are rewritten in ways that change their values. Leave out the parts of "
        f"-ffast-math, such as -freciprocal-math and -fno-signed-zeros. {_NO_FLOATS}",
        is_strict=True,
    ),
    _Line("atomic", "t := a; t := t + 1; writeln(t);", is_strict=True),
    _Line("traps", "b := b - 1; writeln(b as uint8);"),
)
"""The body of the known program. Each of its lines prints one line."""
_FLOAT_INPUTS = f"{2**53} 1 {-(2**53)}  {1 + 2**-30} {1 - 2**-30} -1  5e-324 nan  3 -0.0"
_INTEGER_INPUTS = ("7 3", "5 0")


class ProofFailed(SetupError):
    def __init__(self, message: str, subject: Subject, cell: Cell, kind: Kind) -> None:
        super().__init__(message)
        self.subject, self.cell, self.kind = subject, cell, kind

    def __reduce__(self) -> tuple[type[SetupError], tuple[str]]:
        """A worker sends only the message to the coordinator."""
        return SetupError, (str(self),)


@cache
def known_program(omitted: frozenset[str], term: int = 20, *, strict: bool = False) -> Subject:
    """Programs with different terms print different sums."""
    floats = "floats" not in omitted
    atomic = strict and "atomic" not in omitted
    heading = (
        f"program known; var a, b: int32;{' u, v, w: float64;' * floats}{' t: atomic int32;' * atomic} begin"
    )
    body = "".join(f"{line.text}\n" for line in _lines(omitted, strict)).replace("20", str(term))
    inputs = tuple(f"{integers} {_FLOAT_INPUTS * floats}".strip() for integers in _INTEGER_INPUTS)
    return Subject.parse(Source(f"{heading}\n{body}end.\n", inputs))


def _lines(omitted: Set[str], strict: bool) -> list[_Line]:
    return [line for line in _LINES if line.feature not in omitted and (strict or not line.is_strict)]


def prove(target: Target, compile_only: Set[str] = frozenset()) -> None:
    """Raises `SetupError`, which is a `ProofFailed` if a known program shows what is wrong.

    The levels in `compile_only` need only build it.
    """
    omitted = frozenset(target.omitted_features)
    known = known_program(omitted)
    cells = target.cells(known)
    if not cells:
        raise SetupError(f"target {target.name} has no cell for a simple known program")
    for cell in cells:
        require_right(target, known, cell, "fails on a known program", runs=cell.level not in compile_only)
    # A stale build, or results that do not come from the compiler, would give the first program's again.
    if cell_that_runs := next((cell for cell in cells if cell.level not in compile_only), None):
        changed = known_program(omitted, 21)
        require_right(target, changed, cell_that_runs, "does not show that a known program was changed")


def require_right(target: Target, subject: Subject, cell: Cell, failing: str, *, runs: bool = True) -> None:
    """The subject is a known program. `failing` says what the target does if that goes wrong."""
    for attempt in range(TRIES):
        # The first failure may have been a limit, met on a busy machine.
        problem = _problem(target, subject, cell, runs, thorough=attempt > 0)
        if problem is None:
            return
        if problem.kind is Kind.HANG and attempt > 0:
            break
    assert problem is not None
    message = f"target {target.name} {failing}. At {cell.level}, {problem.message}"
    raise ProofFailed(message, subject, cell, problem.kind)


def _problem(target: Target, subject: Subject, cell: Cell, runs: bool, thorough: bool) -> Abort | None:
    results = target.run(subject, [cell], thorough=thorough)
    if [result.cell for result in results] != [cell]:
        raise SetupError(f"target {target.name} does not give one result for each cell")
    return first_problem(subject, results[0], target.omitted_features) if runs else results[0].abort


def first_problem(
    known: Subject, result: CellResult, omitted: Set[str], strict: bool = False
) -> Abort | None:
    """What is wrong with the result of a known program, with advice if a line of the program has any."""
    if result.abort:
        return result.abort
    for index, expected in enumerate(known.outcomes):
        actual = result.runs.get(index)
        if isinstance(actual, Abort):
            return actual
        if actual != expected:
            return Abort(Kind.WRONG_OUTPUT, _difference(expected, actual, _lines(omitted, strict)))
    return None


def _difference(expected: Outcome, actual: Outcome | None, lines: list[_Line]) -> str:
    if actual is None:
        return "it makes no run."
    pairs = zip_longest(expected.output.splitlines(), actual.output.splitlines())
    for line, (wanted, found) in zip(lines, pairs, strict=False):
        if wanted != found:
            if found is not None and line.advice:
                return f"`{line.text}` prints {found!r}, not {wanted!r}.\n{line.advice}"
            break
    return (
        f"it gives {actual.output!r} and {actual.ending()}, not {expected.output!r} and {expected.ending()}."
    )
