"""The file in a corpus that lists the compiler's branches and the cases which long campaigns have searched.

A new optimization may fire in many old cases, and then none of its branches is rare. This file is what tells
a campaign that those branches are new, and which test came with them. It holds a number for each branch and
each case. The number comes from its text, so moving a line or renaming a file keeps it.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import fill

from fuzz.errors import SetupError
from fuzz.files.atomic import write_atomically

FILE_NAME = "explored.txt"
_HEADING = "# The branches and cases that campaigns have searched. Any other is new; see docs/guidance.md.\n"


def read_explored(corpus: Path) -> frozenset[int]:
    """Returns no numbers if the corpus has no such file. Raises `SetupError` if it is damaged."""
    path = corpus / FILE_NAME
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    words = re.sub("#.*", "", text).split()
    if wrong := next((word for word in words if not re.fullmatch("[0-9a-f]{8}", word)), None):
        raise SetupError(
            f"{path} is damaged: {wrong[:20]!r} is no number of a branch or a case. Restore or delete it"
        )
    return frozenset(int(word, 16) for word in words)


def write_explored(corpus: Path, explored: Iterable[int]) -> None:
    numbers = " ".join(f"{number:08x}" for number in sorted(explored))
    write_atomically(corpus / FILE_NAME, _HEADING + fill(numbers, 110) + "\n")
