"""Reads what LLVM prints, and cuts it down to what a bug report needs."""

import difflib
import re

_ASSERTION = re.compile(r"([\w.]+):\d+: .*(Assertion .*)")
_FATAL = re.compile(r"LLVM ERROR: .*|UNREACHABLE executed.*")
_PARTICULARS = re.compile(r"0x[0-9a-f]+|[%@][\w.]+|\S*/|\b\d+\b")
_REMARK = re.compile(r"^(?:;|source_filename).*\n| +; preds = .*", re.MULTILINE)
_DECLARATION = re.compile(r"^declare .*?(@[\w.]+\().*\n", re.MULTILINE)
_ATTRIBUTES = re.compile(r"^attributes (#\d+) .*\n", re.MULTILINE)
_OWN_OPERAND = re.compile(r"^ +(%[\w.]+) = phi .*\[ \1,", re.MULTILINE)


def dying_words(line: str) -> str | None:
    """The part that every program with this crash shares, if LLVM gave a reason."""
    if assertion := _ASSERTION.search(line):
        return f"{assertion[1]}: {assertion[2]}"
    fatal = _FATAL.search(line)
    return _PARTICULARS.sub("_", fatal[0]) if fatal else None


def is_reason(words: str) -> bool:
    """Whether they came from `dying_words`."""
    return ": Assertion " in words or bool(_FATAL.match(words))


def trimmed(module: str) -> str:
    """Without comments, and the declarations and attributes that nothing uses."""
    text = _REMARK.sub("", module)
    text = _DECLARATION.sub(lambda found: found[0] if found.string.count(found[1]) > 1 else "", text)
    text = _ATTRIBUTES.sub(
        lambda found: found[0] if re.search(rf"\) {found[1]}\b", found.string) else "", text
    )
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), "before", "after")
    return "".join(lines)


def self_referring_phis(module: str) -> int:
    return len(_OWN_OPERAND.findall(module))
