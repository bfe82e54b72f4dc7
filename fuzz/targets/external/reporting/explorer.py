"""Makes a link to Compiler Explorer that holds the whole test, so that nothing has to be uploaded."""

import base64
import json
from collections.abc import Sequence

_LONGEST = 8000
"""Servers commonly refuse a longer address."""


def explorer_link(source: str, language: str, compilers: Sequence[str], options: str, *, runs: bool) -> str:
    """Returns an empty string if there is no compiler to open, or the source is too long for a link."""
    session = {
        "id": 1,
        "language": language,
        "source": source,
        "compilers": [{"id": each, "options": options} for each in compilers],
        "executors": [
            {"compiler": {"id": each, "libs": [], "options": options}} for each in compilers if runs
        ],
    }
    state = json.dumps({"sessions": [session]}, separators=(",", ":"))
    link = f"https://godbolt.org/clientstate/{base64.urlsafe_b64encode(state.encode()).decode()}"
    return link if compilers and len(link) <= _LONGEST else ""
