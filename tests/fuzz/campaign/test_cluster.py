"""Against a real scheduler and real workers, all on the loopback address."""

import json
import shutil
import socket
import subprocess
import sys
import time

import pytest

from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.checkout.build import ROOT
from fuzz.errors import SetupError
from fuzz.generate.core.profile import Profile
from fuzz.processes.tree import ProcessTree
from fuzz.results.identity import Identity

distributed = pytest.importorskip("distributed")

from fuzz.campaign.workers import cluster  # noqa: E402

CONFIG = WorkerConfig(Identity("0", ("mica",), {}, (), {}), Profile(), 1)


@pytest.fixture
def dask(tmp_path, environment):
    started = []

    def dask(role, *arguments, prelude="pass"):
        code = f"{prelude}; from dask.__main__ import main; main()"
        command = [sys.executable, "-c", code, role, "--host=127.0.0.1", "--no-dashboard", *arguments]
        command.append("--dashboard-address=127.0.0.1:0")
        variables = environment | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        started.append(subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL))
        return started[-1]

    yield dask
    for process in started:
        process.kill()
        process.wait()


def start_scheduler(dask, file):
    scheduler = dask("scheduler", "--port=0", f"--scheduler-file={file}")
    while not (file.exists() and file.read_text().rstrip().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.05)
    return json.loads(file.read_text())["address"]


def test_a_cluster_gives_a_local_runs_results(
    dask, start, faulty_run, undisturbed, essence, all_end, tmp_path
):
    address = start_scheduler(dask, tmp_path / "scheduler.json")
    doomed, survivor = (dask("worker", address, "--nthreads=1", "--no-nanny") for _ in range(2))
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        campaign = start(*faulty_run(tmp_path / "out"), "--scheduler", address)
        campaign.wait_for(
            tmp_path / "out",
            lambda contents: contents.totals.tally.programs and ProcessTree.of(doomed.pid).pids[1:],
        )
        family = ProcessTree.of(doomed.pid).pids
        doomed.kill()
        assert campaign.process.poll() is None
        assert essence(campaign.summary(1)) == essence(undisturbed)
        assert all_end([*family, *ProcessTree.of(survivor.pid).pids[1:]])

        # This worker has the same version, generator and compilers, but another judge.
        shutil.copytree(ROOT / "fuzz", tmp_path / "edited/fuzz")
        with (tmp_path / "edited/fuzz/judge/compare.py").open("a") as source:
            source.write("EDITED = True\n")
        other = f"import sys; sys.path.insert(0, {str(tmp_path / 'edited')!r})"
        dask("worker", address, "--nthreads=1", "--no-nanny", prelude=other)
        client.wait_for_workers(2, timeout=120)
        with pytest.raises(SetupError, match=r"has build .*; it needs build"):
            cluster.ClusterWorkers(address, CONFIG, WorkerLimits())

        # A worker that joins later is checked by its first task.
        with pytest.raises(SetupError, match="not 99"):
            client.submit(cluster.remote.perform, "99", "campaign", b"").result()


@pytest.mark.parametrize("scheme", ["tcp", "tls", "tpc"])
def test_an_unreachable_scheduler_is_a_clear_error(scheme, start, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        command = start("run", "--scheduler", address, "--out", tmp_path / "out")
        assert command.finish() == 2
    assert f"cannot reach the Dask scheduler at {address}" in command.errors
    assert not (tmp_path / "out").exists()
