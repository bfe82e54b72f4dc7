"""A place in a compiler's source that a build can reach. This module must not import any part of Mica."""

from typing import NamedTuple

TRUE, FALSE, ENTERED, CHANGED = "true", "false", "entered", "run"


class Branch(NamedTuple):
    path: str
    line: int
    text: str
    """The condition, or the first line of the function, loop, case or statement."""
    outcome: str
    """A condition is `TRUE` or `FALSE`, a body is `ENTERED`, and a line of `--focus` is `CHANGED`."""
    in_optimizer: bool
    is_changed: bool
    """Whether it stands on a changed line of `--focus`."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def __str__(self) -> str:
        return f"{self.place}: never {self.outcome}: {self.text}"
