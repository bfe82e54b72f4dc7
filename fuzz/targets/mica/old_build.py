"""Finds the old build of Mica that `--against` names: another checkout, or a revision of this one."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fuzz.checkout.build import fingerprint, mica_sources
from fuzz.checkout.revisions import commit_of, git
from fuzz.errors import SetupError
from fuzz.processes.cleaner import scratch_folder


def pinned(old: str) -> str:
    """An absolute path or a commit's hash, which stay the same while a campaign runs. Raises `SetupError`."""
    if os.path.isfile(os.path.join(old, "mica", "driver.py")):
        return os.path.abspath(old)
    try:
        return commit_of(old, "--against")
    except SetupError as error:
        raise SetupError(f"{error}, and '{old}' is no folder that holds Mica's source in mica/") from None


@contextmanager
def checked_out(old: str) -> Iterator[tuple[Path, str]]:
    """The folder that holds the `mica/` of a pinned build, and its version."""
    if os.path.isabs(old):
        yield Path(old), f"mica in {old} ({fingerprint(mica_sources(Path(old)))})"
        return
    archive = git("archive", "--format=zip", "-0", old, "--", "mica")
    if archive is None:
        raise SetupError(f"--against: commit {old[:12]} has no folder mica/")
    with scratch_folder() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        yield folder, f"mica at commit {old[:12]}"
