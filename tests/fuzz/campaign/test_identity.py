"""A campaign resumes only in the build that began it, and says what changed."""

import json
import shutil

import pytest

from fuzz.checkout.build import ROOT
from fuzz.errors import SetupError
from fuzz.generate.core.profile import Profile

RUN = ("run", "--seed=1", "--size=3", "-j1", "--out=night", "--json")


@pytest.fixture
def checkout(tmp_path):
    """A copy of the two packages, which `python -m fuzz` finds in its working folder."""
    for package in ("fuzz", "mica"):
        shutil.copytree(ROOT / package, tmp_path / package)
    return tmp_path


def test_edited_source_is_another_build(checkout, mica_fuzz):
    first = json.loads(mica_fuzz(*RUN, "--count=1").stdout)
    assert f"mica-fuzz {first['generator']}" in (checkout / "night/summary.md").read_text()
    for file, part in (
        ("mica/opt/gvn.py", "Mica"),
        ("fuzz/generate/grammar/productions/loops.py", "the generator"),
    ):
        original = (checkout / file).read_bytes()
        (checkout / file).write_bytes(original + b"EDITED = True\n")
        refused = mica_fuzz(*RUN, "--count=2")
        assert refused.returncode == 2
        assert f"another build of {part}, which differs in {file}." in refused.stderr
        (checkout / file).write_bytes(original.replace(b"\n", b"\r\n"))
    resumed = json.loads(mica_fuzz(*RUN, "--count=2").stdout)
    assert (resumed["resumed"], resumed["targets"]) == (1, first["targets"])


def test_the_changed_setting_of_a_profile_is_named(campaign):
    overview = campaign(count=1, profile=Profile(size=3, weights=(("branch", 5),)))
    assert overview.identity.profile["weights"] == {"branch": 5}
    with pytest.raises(SetupError, match=r"with weights\.branch 5, not 9"):
        campaign(count=2, profile=Profile(size=3, weights=(("branch", 9),)))
