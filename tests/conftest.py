import gc
import os
import subprocess
import sys

import pytest
import tomli_w
from hypothesis import HealthCheck, settings

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=20, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=2000, derandomize=False, print_blob=True, **_COMMON)


# The tests start Python hundreds of times. Without cached bytecode each start compiles the project again, and
# each of Mica's sandboxes also inserts its probes again, which triples the cost of starting one.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# As in a campaign's workers: by default the collector would scan the programs' trees again and again.
gc.set_threshold(30_000)


def pytest_collection_finish():
    """The collected tests last for the whole session, so the collector need not scan them."""
    gc.freeze()


def pytest_configure(config):
    if not config.getoption("--hypothesis-profile"):
        settings.load_profile("quick")


@pytest.fixture(scope="session")
def clean_judge():
    """A judge of Mica with no fault in it."""
    from fuzz.judge.judge import Judge

    with Judge() as judge:
        yield judge


@pytest.fixture(scope="session")
def unprivileged():
    """The start of a command line under which file permissions hold, even if the tests run as root."""
    dropped = "-dac_override,-dac_read_search"
    return ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"] if os.geteuid() == 0 else []


@pytest.fixture
def mica_fuzz(tmp_path):
    """Runs the real command in the test's own folder."""

    def run(*arguments, **environment):
        command = [sys.executable, "-m", "fuzz", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def aimed(tmp_path):
    """Gives the option for a campaign of small programs, which all have these features.

    They are from the grammar unless the features say otherwise. Nothing is screened or varied beside them.
    """

    def aimed(*features, size=12, **weights):
        never = sorted({"kernels", "nests", "vectors", "damage", "layout", "pass_orders"} - set(features))
        profile = {"size": size, "inputs": 2, "screened": 0, "variations": 0, "never": never}
        path = tmp_path / "aimed.toml"
        path.write_text(tomli_w.dumps(profile | {"always": list(features), "weights": weights}))
        return f"--profile={path}"

    return aimed
