"""Builds a report's C program under the sanitizers, to confirm that it is defined and what it prints."""

from fuzz.errors import SetupError
from fuzz.targets.external.description import built_in_descriptions, read_description
from fuzz.targets.external.messages import compiler_abort, run_abort
from fuzz.targets.external.toolchain import Toolchain

SANITIZERS = ("gcc-sanitized", "clang-sanitized")


def sanitizer_verdicts(source: str, expected: str) -> str:
    return "\n".join(_verdict(name, source, expected) for name in SANITIZERS)


def _verdict(name: str, source: str, expected: str) -> str:
    try:
        toolchain = Toolchain(read_description(built_in_descriptions()[name]))
        level = next(iter(toolchain.description.levels))
        attempt = toolchain.attempt(source, level)
    except SetupError as error:
        return f"# Not checked: {error}\n"
    if attempt.run is None:
        verdict = f"Not checked: {compiler_abort(attempt.build).message}"
    elif abort := run_abort(attempt.run):
        verdict = f"NOT CONFIRMED, so do not file this yet: {abort.message}"
    elif attempt.run.output != expected:
        verdict = "No undefined behaviour was seen, but this build does not print the expected output either."
    else:
        verdict = "Confirmed: no undefined behaviour, and the expected output."
    return f"{toolchain.script(level)}# {verdict}\n"
