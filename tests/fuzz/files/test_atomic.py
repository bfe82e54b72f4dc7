import os
import subprocess
import sys

import pytest

from fuzz.files.atomic import remove_leftovers, write_atomically


def test_a_link_is_followed_and_permissions_and_line_ends_are_kept(tmp_path):
    (file := tmp_path / "file").write_text("old")
    file.chmod(0o640)
    (link := tmp_path / "link").symlink_to(file)
    write_atomically(link, "é\r\n")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == ("é\r\n".encode(), 0o640)


def test_a_failed_write_leaves_the_old_text_and_nothing_else(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("no space")

    (file := tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="no space"):
        write_atomically(file, "new")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


def test_only_the_scratch_files_of_ended_writers_are_removed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    kept = {f".{os.getpid()}-0123abcd.part", ".download.part"}
    for name in *kept, f".{ended.pid}-0123abcd.part":
        (tmp_path / name).touch()
    remove_leftovers(tmp_path)
    assert set(os.listdir(tmp_path)) == kept
