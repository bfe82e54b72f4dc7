"""Writes the shell script beside a report, which tells a reducer or `git bisect` whether the bug shows."""

import shlex
from collections.abc import Sequence
from hashlib import sha256
from typing import TypeAlias

from fuzz.targets.base import Attachment

Command: TypeAlias = Sequence[str]

_LONGEST_OUTPUT = 60
_TIMED_OUT = 124
"""The status of `timeout` when the time is up."""

_OPENING = """\
#!/bin/sh
# Exits with 0 while the bug shows, with 1 if it does not, and with 125 if it cannot tell.
# It tests the file that it is given, or else the one of its own name in this folder or beside it.
#   cvise NAME.sh NAME{suffix}
#   shrinkray NAME.sh NAME{suffix}
#   git bisect run sh -c 'make || exit 125; COMPILER=/new/compiler sh /path/NAME.sh
#     case $? in 0) exit 1 ;; 1) exit 0 ;; *) exit 125 ;; esac'
compiler=${{COMPILER:-{compiler}}}
here=$(cd -- "$(dirname -- "$0")" && pwd)
name=$(basename -- "$0" .sh){suffix}
file=${{1:-$name}}
[ $# -gt 0 ] || [ -f "$file" ] || file=$here/$name
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cp -- "$file" "$work"/{source} && cd "$work" || exit 125
export LC_ALL=C
ulimit -c 0
"""


class Script:
    """Call `runs_wrong`, `fails` or `leaves` once, and then `guard` for each check on a changed file."""

    def __init__(
        self,
        source_name: str,
        compiler: str,
        expected: str = "",
        build_seconds: int = 60,
        run_seconds: int = 60,
    ) -> None:
        """`expected` is the right output. It is empty for a test that checks itself."""
        self._source_name, self._compiler, self._expected = source_name, compiler, expected
        self._build_seconds, self._run_seconds = build_seconds, run_seconds
        self._steps = [f"printf %s {shlex.quote(expected)} > expected"] if expected else []
        self._guards: list[str] = []

    def runs_wrong(self, builds: Sequence[Command], run: Command, *, hangs: bool) -> None:
        self._steps += [f"{self._line(each, self._build_seconds)} || exit 125" for each in builds]
        self._steps.append(f"{self._right_run(run)} && exit 1")
        if not hangs:
            self._steps.append(f"[ $? = {_TIMED_OUT} ] && exit 125")

    def fails(self, commands: Sequence[Command], telltale: str, *, hangs: bool) -> None:
        """One of the commands must fail and print the telltale words, or not end."""
        lines = " &&\n  ".join(self._line(each, self._build_seconds) for each in commands)
        self._steps.append(f"{{ {lines}; }} > log 2>&1 && exit 1")
        self._steps.append(f"[ $? {'=' if hangs else '!='} {_TIMED_OUT} ] || exit 125")
        if telltale and not hangs:
            self._steps.append(f"grep -qF -e {shlex.quote(telltale)} log || exit 125")

    def leaves(self, build: Command, search: str, better: Command) -> None:
        """The shell command `search` must find something in what `build` writes, and not after `better`."""
        self._steps += f"{self._line(build, self._build_seconds)} || exit 125", f"{search} || exit 1"
        self._guards += f"{self._line(better, self._build_seconds)} || exit 1", f"{search} && exit 1"

    def guard(self, builds: Sequence[Command], run: Command | None) -> None:
        self._guards += [f"{self._line(each, self._build_seconds)} || exit 1" for each in builds]
        self._guards += [f"{self._right_run(run)} || exit 1"] if run else []

    def attachment(self, source: str) -> Attachment:
        suffix = self._source_name.removeprefix("case")
        opening = _OPENING.format(
            suffix=suffix, compiler=shlex.quote(self._compiler), source=self._source_name
        )
        lines = [opening, *self._steps]
        if self._guards:
            digest = sha256(source.encode(errors="replace")).hexdigest()
            lines += [
                "",
                "# A file that a reducer has changed must still be right in other builds.",
                f"sha256sum {self._source_name} | grep -q {digest[:16]} && exit 0",
                *self._guards,
            ]
        title = "A script that exits with 0 while the bug shows, for C-Vise, Shrink Ray and git bisect"
        return Attachment(title, "\n".join([*lines, "exit 0", ""]), "sh", ".sh")

    def _line(self, command: Command, seconds: int) -> str:
        words = ('"$compiler"' if word == self._compiler else shlex.quote(word) for word in command)
        return f"timeout {seconds} {' '.join(words)}"

    def _right_run(self, command: Command) -> str:
        run = f"{self._line(command, self._run_seconds)} < /dev/null > output"
        return f"{run} && cmp -s expected output" if self._expected else run


def excerpt(text: str) -> str:
    """The start of a command's output, for a report."""
    lines = [line[:1000] for line in text.splitlines()]
    if len(lines) > _LONGEST_OUTPUT:
        lines[_LONGEST_OUTPUT:] = [f"... and {len(lines) - _LONGEST_OUTPUT} more lines"]
    return "".join(f"{line}\n" for line in lines)
