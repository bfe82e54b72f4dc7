"""Finds the attributes and metadata that a pass adds. A false one shows only if a later pass believes it."""

import re
from collections import Counter

_PROMISE = re.compile(
    r", (?P<metadata>![\w.]+) !\d+"
    r"|(?<=[ (])(?P<attribute>no(?:alias|nnull|undef|capture|return|free|sync|unwind|recurse)"
    r"|read(?:only|none)|writ(?:eonly|able)|returned|willreturn|mustprogress|speculatable|dead_on_\w+"
    r"|(?:memory|captures|range|initializes|nofpclass|dereferenceable\w*)\((?:[^()]|\([^()]*\))*\))"
    r"(?=[ ,)]|$)",
    re.MULTILINE,
)
_MEANINGLESS = '"none"'
"""It takes an attribute's place, since a group of attributes may not be empty."""


def without_new_promises(before: str, after: str) -> str:
    """Returns the module `after` without the attributes and metadata that it has more often than `before`."""

    def name(found: re.Match[str]) -> str:
        return found["metadata"] or found["attribute"]

    old, new = (Counter(map(name, _PROMISE.finditer(module))) for module in (before, after))
    added = new - old

    def replaced(found: re.Match[str]) -> str:
        if name(found) not in added:
            return found[0]
        return _MEANINGLESS if found["attribute"] else ""

    return _PROMISE.sub(replaced, after)
