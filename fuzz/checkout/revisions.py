"""Reads revisions of the checkout that mica-fuzz runs from. Nothing in it is written, not even the index."""

import subprocess

from fuzz.checkout.build import ROOT
from fuzz.errors import SetupError


def git(*arguments: str) -> bytes | None:
    """What the command prints, or None if it fails. Raises `SetupError` without git."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments], cwd=ROOT, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise SetupError("a revision can only be read with git, which is not on PATH") from None
    return None if done.returncode else done.stdout


def commit_of(revision: str, option: str) -> str:
    """The full hash. Raises `SetupError`, which names the option that gave the revision."""
    if not (ROOT / ".git").exists():
        raise SetupError(
            f"{option} {revision} needs mica-fuzz to run from a git checkout, and {ROOT} is none"
        )
    commit = git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        raise SetupError(f"{option}: git knows no revision '{revision}' in {ROOT}")
    return commit.decode().strip()
