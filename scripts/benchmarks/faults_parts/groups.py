"""Divides faults into groups that can be planted together."""

import ast
from collections.abc import Sequence
from functools import cache

from fuzz.errors import SetupError
from fuzz.faults.catalog import Fault
from fuzz.faults.patching import patched_sources, source_of


def groups_of(faults: Sequence[Fault]) -> list[list[Fault]]:
    """Faults that only lose an optimization stay apart, since the search for the others ignores counters."""
    groups: list[list[Fault]] = []
    for fault in faults:
        alike = (group for group in groups if group[0].counters_only == fault.counters_only)
        if home := next((group for group in alike if _fits(fault, group)), None):
            home.append(fault)
        else:
            groups.append([fault])
    return groups


def _fits(fault: Fault, group: Sequence[Fault]) -> bool:
    """Two patches clash if they replace the same text, or if one's new function would replace the other's."""
    own = _new_definitions(fault)
    if any(own.get(key, code) != code for other in group for key, code in _new_definitions(other).items()):
        return False
    try:
        # Both orders must apply, so that any fault can later be taken out of the group.
        patched_sources([each.name for each in (*group, fault)])
        patched_sources([each.name for each in (fault, *group)])
    except SetupError:
        return False
    return True


@cache
def _new_definitions(fault: Fault) -> dict[tuple[str, str], str]:
    return {
        (module, name): code
        for module, source in patched_sources([fault.name]).items()
        for name, code in _defined_in(source).items()
        if name not in _defined_in(source_of(module))
    }


@cache
def _defined_in(source: str) -> dict[str, str]:
    body = ast.parse(source).body
    return {node.name: ast.dump(node) for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
