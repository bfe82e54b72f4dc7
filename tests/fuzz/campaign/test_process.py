from fuzz.campaign.plan import Bench
from fuzz.campaign.pool import LocalPool
from fuzz.campaign.process import Caps
from fuzz.campaign.tasks import Done, JudgeBatch
from fuzz.generate.profile import Profile
from fuzz.report.overview import Share


def test_a_spawned_worker_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit(7)\n")
    monkeypatch.chdir(tmp_path)
    pool = LocalPool(Bench.of(["mica"], [], Profile(size=3)), 1, Caps(), fork=False)
    try:
        pool.submit(JudgeBatch(Share(1), range(1)))
        (event,) = pool.wait(120)
    finally:
        pool.close()
    assert isinstance(event, Done) and event.result.tally.programs == 1
