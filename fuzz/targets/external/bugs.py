"""Tells the bugs that a target file lists from new ones: by their messages, and by their workarounds."""

import difflib
import shlex
from collections.abc import Callable, Sequence

from fuzz.failure import Kind, Mismatch
from fuzz.search import fewest
from fuzz.targets.external.tables import Arguments, Bug


def suspects(bugs: Sequence[Bug], mismatch: Mismatch) -> list[Bug]:
    """The listed bugs that could explain the mismatch. One without a message can explain any wrong run."""
    if mismatch.kind is Kind.BELOW_MINIMUM:
        return []
    return [
        bug
        for bug in bugs
        if (bug.message.search(mismatch.message) if bug.message else mismatch.run is not None)
    ]


def find_guilty(source: str, bugs: Sequence[Bug], cured: Callable[[str, Arguments], bool]) -> list[Bug]:
    """The suspects whose workarounds a failing program needs. Empty if it still fails with them all."""
    if by_message := [bug for bug in bugs if not bug.replace and not bug.arguments]:
        return by_message[:1]
    needed = [bug for bug in bugs if _worked_around(source, [bug]) != (source, ())]
    for bug in needed:
        if cured(*_worked_around(source, [bug])):
            return [bug]
    # No one workaround cures it, but the program may meet several bugs.
    if len(needed) < 2 or not cured(*_worked_around(source, needed)):
        return []
    return list(fewest(needed, lambda fewer: cured(*_worked_around(source, fewer)), at_least=2))


def show_workaround(source: str, bugs: Sequence[Bug]) -> str:
    changed, arguments = _worked_around(source, bugs)
    difference = difflib.unified_diff(source.splitlines(), changed.splitlines(), n=0, lineterm="")
    lines = [line for line in list(difference)[2:] if not line.startswith("@@")]
    if arguments:
        lines.append(f"Compile with {shlex.join(arguments)}")
    return "".join(f"{line}\n" for line in lines)


def _worked_around(source: str, bugs: Sequence[Bug]) -> tuple[str, Arguments]:
    """Returns the source with the bugs' workarounds applied, and the arguments that they add."""
    for bug in bugs:
        for pattern, replacement in bug.replace:
            source = pattern.sub(replacement, source)
    return source, tuple(argument for bug in bugs for argument in bug.arguments)
