from fuzz.campaign.plan import WorkerConfig
from fuzz.campaign.tasks import Done, JudgeBatch
from fuzz.campaign.workers.local import LocalWorkers
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.generate.core.profile import Profile
from fuzz.results.shard import Shard


def test_a_spawned_worker_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit(7)\n")
    monkeypatch.chdir(tmp_path)
    workers = LocalWorkers(WorkerConfig.of(["mica"], [], Profile(size=3)), 1, WorkerLimits(), fork=False)
    try:
        workers.submit(JudgeBatch(Shard(1), range(1)))
        (event,) = workers.wait(120)
    finally:
        workers.close()
    assert isinstance(event, Done) and event.result.tally.programs == 1
