"""Asks git which lines of `mica/` differ from a revision, and keeps those that a program can reach."""

import ast
import difflib
from pathlib import Path

from fuzz.checkout.build import ROOT
from fuzz.checkout.revisions import commit_of, git
from fuzz.errors import SetupError
from fuzz.targets.mica.probing import runnable_lines

MOST_LINES = 5000


def changed_lines(revision: str) -> tuple[str, ...]:
    """Returns places such as `mica/opt/gvn.py:12`. Uncommitted edits count too. Raises `SetupError`."""
    commit = commit_of(revision, "--focus")
    edited = _text_from_git("diff", "--name-only", "--no-renames", "-z", commit, "--", "mica")
    new = _text_from_git("ls-files", "--others", "--exclude-standard", "-z", "--", "mica")
    paths = sorted(
        path for path in (edited + new).split("\0") if path.endswith(".py") and (ROOT / path).is_file()
    )
    lines = tuple(
        f"{path}:{number}"
        for path in paths
        for number in _changes_in(ROOT / path, _text_from_git("show", f"{commit}:{path}"))
    )
    if not lines:
        raise SetupError(f"--focus: no code in mica/ differs from {revision}, so there is nothing to aim at")
    if len(lines) > MOST_LINES:
        raise SetupError(
            f"--focus: {len(lines):,} lines differ from {revision}, and the limit is {MOST_LINES:,}"
        )
    return lines


def _changes_in(file: Path, old: str) -> list[int]:
    """A deleted line counts as the next one, and a changed table or constant as the lines that name it."""
    text = file.read_text(encoding="utf-8")
    try:
        tree = ast.parse(text, file)
    except SyntaxError as error:
        raise SetupError(f"{file}:{error.lineno}: {error.msg}") from None
    changed: set[int] = set()
    for tag, _, _, start, stop in difflib.SequenceMatcher(
        None, old.splitlines(), text.splitlines(), False
    ).get_opcodes():
        if tag != "equal":
            changed.update(range(start + 1, max(stop, start + 1) + 1))
    names = {
        node.id
        for statement in tree.body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        and not changed.isdisjoint(range(statement.lineno, (statement.end_lineno or 0) + 1))
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    changed |= {node.lineno for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names}
    return sorted(changed & runnable_lines(text))


def _text_from_git(*arguments: str) -> str:
    return (git(*arguments) or b"").decode(errors="replace")
