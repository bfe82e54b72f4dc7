"""Reads what LLVM prints, and cuts it down to what a bug report needs."""

import difflib
import re
import shlex
from collections.abc import Sequence

_ASSERTION = re.compile(r"([\w.]+):\d+: .*(Assertion .*)")
_FATAL = re.compile(r"LLVM ERROR: .*|UNREACHABLE executed.*")
_BAD_CODE = re.compile(r"^\*\*\* Bad machine code: (.*) \*\*\*", re.MULTILINE)
_AFTER_PASS = re.compile(r"^# ((?:After|Before) .*)", re.MULTILINE)
_VARYING = re.compile(r"0x[0-9a-f]+|[%@][\w.]+|\S*/|\b\d+\b|\bt\d+(?=[:,]|$)")
_REMARK = re.compile(r"^(?:;|source_filename).*\n| +; preds = .*", re.MULTILINE)
_DECLARATION = re.compile(r"^declare .*?(@[\w.]+\().*\n", re.MULTILINE)
_ATTRIBUTES = re.compile(r"^attributes (#\d+) .*\n", re.MULTILINE)
_OWN_OPERAND = re.compile(r"^ +(%[\w.]+) = phi .*\[ \1,", re.MULTILINE)


def crash_reason(line: str) -> str | None:
    """The reason that LLVM gave on dying, without the parts that differ between programs."""
    if assertion := _ASSERTION.search(line):
        return f"{assertion[1]}: {assertion[2]}"
    fatal = _FATAL.search(line)
    return _VARYING.sub("_", fatal[0]) if fatal else None


def verifier_complaint(log: str) -> str | None:
    """The machine verifier's first complaint, with the pass after which it made it."""
    complaint, after = _BAD_CODE.search(log), _AFTER_PASS.search(log)
    return complaint and f"LLVM ERROR: {_VARYING.sub('_', complaint[1])}" + (f". {after[1]}" if after else "")


def trimmed(module: str) -> str:
    """Removes comments, and the declarations and attributes that nothing uses."""
    text = _REMARK.sub("", module)
    text = _DECLARATION.sub(lambda found: found[0] if found.string.count(found[1]) > 1 else "", text)
    text = _ATTRIBUTES.sub(
        lambda found: found[0] if re.search(rf"(?<!attributes) {found[1]}\b", found.string) else "", text
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def opt_command(passes: Sequence[str]) -> str:
    """The command with which LLVM's `opt` runs these passes on case.ll as llvmlite does."""
    # Unless it is told otherwise, `opt` aborts whenever a second round of instcombine would change more.
    names = ["instcombine<no-verify-fixpoint>" if name == "instcombine" else name for name in passes]
    # `opt` takes a whole list to be of its first pass's sort, so a list starts with a module pass.
    listed = ["no-op-module", *names] if len(names) > 1 else names
    return shlex.join(["opt", "-S", f"-passes={','.join(listed)}", "case.ll"])


def commented(command: str, version: str, detail: str) -> str:
    """The command, under a comment that says which build of LLVM shows a failure with this detail."""
    build = ", built with assertions" if ": Assertion " in detail or "UNREACHABLE" in detail else ""
    return f"# With the {command.split()[0]} of {version.partition(' (')[0]}{build}\n{command}\n"


def difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), "before", "after")
    return "".join(lines)


def self_referring_phis(module: str) -> int:
    return len(_OWN_OPERAND.findall(module))
