"""Has a C program judged by a compiler other than the one under test, with its sanitizers on."""

from dataclasses import dataclass, replace

from fuzz.emit.c.program import CEmitter
from fuzz.errors import SetupError
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.diagnosis import Trial
from fuzz.targets.external.messages import compiler_abort, run_abort
from fuzz.targets.external.toolchain import Toolchain

_MAIN = "int main(void) { return 0; }\n"
_ONLY_CLANG_REFUSES = f"#ifdef __clang__\n#error\n#endif\n{_MAIN}"
_ONLY_GCC_REFUSES = f"#if __GNUC__ > 4\n#error\n#endif\n{_MAIN}"
"""clang and pcc pass for gcc 4."""
_REFERENCE = "The expected result is that of the fuzzer's reference interpreter."


@dataclass(frozen=True, slots=True)
class Verdict:
    text: str
    witness: Trial | None = None
    """The build that confirmed the program."""
    objects: bool = False
    """Whether the other compiler found fault with the program."""


def verdict_on(trial: Trial) -> Verdict:
    emitter = trial.toolchain.description.emitter
    # The sanitizers build for the host, whose `int` has 32 bits.
    if emitter.name != "c" or (isinstance(emitter, CEmitter) and emitter.dialect.int_bits != 32):
        return Verdict(_REFERENCE)
    toolchain = _witness_for(trial)
    if toolchain is None:
        return Verdict(f"{_REFERENCE} No other C compiler with sanitizers is installed to confirm it.")
    cell = replace(trial.mismatch.cell, level=next(iter(toolchain.description.levels)))
    # The witness must run the program, even if the compiler under test does not get that far.
    witness = replace(trial, toolchain=toolchain, mismatch=replace(trial.mismatch, cell=cell, run=0))
    attempt, judge = (
        witness.attempt(),
        f"{toolchain.version()}, under its address and undefined behavior sanitizers,",
    )
    if witness.is_right(attempt):
        return Verdict(f"Confirmed. {judge} runs the program right and reports nothing.", witness)
    if attempt.run is None:
        return Verdict(
            f"{_REFERENCE} {judge} cannot build the program: {compiler_abort(attempt.build).message}"
        )
    abort = run_abort(attempt.run)
    reason = abort.message if abort else "its output is not the expected one"
    return Verdict(f"Not confirmed, so look again before filing. {judge} disagrees: {reason}", objects=True)


def _witness_for(trial: Trial) -> Toolchain | None:
    """A compiler's own sanitizer build may have the very bug, so no version of gcc judges gcc."""
    for name, probe in ("clang-sanitized", _ONLY_CLANG_REFUSES), ("gcc-sanitized", _ONLY_GCC_REFUSES):
        if not trial.attempt(source=probe).build.succeeded:
            continue
        try:
            toolchain = Toolchain(read_description(built_in_descriptions()[name]))
        except SetupError:
            continue
        # Debian installs clang without the libraries of its sanitizers.
        if toolchain.attempt(_MAIN, next(iter(toolchain.description.levels))).last.succeeded:
            return toolchain
    return None
