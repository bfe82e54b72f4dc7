"""Starts or resumes a campaign, and sees it to its reports."""

import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from threading import Event as Flag

from fuzz.campaign.coordinator import Coordinator, Manner
from fuzz.campaign.folder import disk_errors, hold, new_dated_folder
from fuzz.campaign.journal import Contents, Journal
from fuzz.campaign.pages import overview_of, read_baseline, write_pages
from fuzz.campaign.plan import DEFAULT_SECONDS, DEFAULT_SHRINK_SECONDS, Bench, Bounds, programs_in
from fuzz.campaign.pool import LocalPool
from fuzz.campaign.process import Caps
from fuzz.campaign.progress import progress_display
from fuzz.campaign.recorder import Recorder
from fuzz.campaign.records import Ledger, Step
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.tasks import Pool
from fuzz.campaign.triage import collect_findings
from fuzz.corpus.files import find_cases
from fuzz.errors import SetupError
from fuzz.generate.profile import Profile
from fuzz.report.overview import CheckedCase, Overview, Setting, Share
from fuzz.report.quantities import counted

_DEFAULT_CORPUS = Path("corpus")
_DISK_ADVICE = ". Nothing recorded so far is lost: once that is mended, the same --out resumes the campaign"


@dataclass(frozen=True, slots=True)
class Request:
    """The options of `mica-fuzz run`."""

    profile: Profile
    bounds: Bounds = field(default_factory=Bounds)
    seed: int | None = None
    shard: tuple[int, int] = (1, 1)
    targets: tuple[str, ...] = ("mica",)
    faults: tuple[str, ...] = ()
    jobs: int = 1
    scheduler: str | None = None
    out: Path | None = None
    corpus: Path | None = None
    baseline: Path | None = None
    keep: bool = False
    shrink_seconds: float = DEFAULT_SHRINK_SECONDS
    caps: Caps = field(default_factory=Caps)


def run_campaign(request: Request) -> Overview:
    """Raises `SetupError`. SIGINT and SIGTERM end it early but in order, so call it from the main thread."""
    with _stop_on_signals() as stop, ExitStack() as opened:
        with disk_errors():
            _check(request)
            baseline = read_baseline(request.baseline)
            before = _children_cpu_seconds()
            bench = Bench.of(request.targets, request.faults, request.profile)
            self_check_seconds = _children_cpu_seconds() - before
            pool = _open_pool(request, bench)
            opened.callback(pool.close)
            folder = request.out.absolute() if request.out else new_dated_folder()
            journal = opened.enter_context(hold(folder))
        with disk_errors(_DISK_ADVICE):
            corpus = _corpus_folder(request, folder)
            contents = _resume(journal, request, bench) or _begin(journal, request, bench.setting, corpus)
            ledger, resumed = contents.ledger, contents.ledger.tally.programs
            ledger.usage.cpu_seconds += self_check_seconds
            recorder = Recorder(journal, contents, corpus)
            manner = Manner(request.keep, request.shrink_seconds)
            coordinator = Coordinator(recorder, Schedule(ledger, bench.batch_size), pool, manner)
            with progress_display() as progress:
                after = f", resuming after {counted(resumed, 'program')}" if resumed else ""
                progress.say(f"campaign with {ledger.shares[0]} in {folder}{after}")
                recorder.publish()
                finished = coordinator.run(stop, progress)
            recorder.publish()
            coordinator.account()
            recorder.save_totals()
            overview = replace(overview_of(contents, folder, baseline), resumed=resumed, finished=finished)
            write_pages(overview)
            # Last, so that a campaign that is killed before its pages are written can still be resumed.
            ledger.finished = finished
            coordinator.account()
            recorder.save_totals()
            return overview


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _check(request: Request) -> None:
    count = request.bounds.count
    if count is not None and not programs_in(Share(0, *request.shard), count):
        shard, shards = request.shard
        raise SetupError(f"nothing to do: shard {shard}/{shards} gets none of {counted(count, 'program')}")
    corpus = request.corpus or (None if request.faults else _DEFAULT_CORPUS)
    if corpus and corpus.exists() and not corpus.is_dir():
        raise SetupError(f"the corpus {corpus} is not a folder")


def _open_pool(request: Request, bench: Bench) -> Pool:
    if request.scheduler is None:
        return LocalPool(bench, request.jobs, request.caps)
    try:
        from fuzz.campaign.cluster import ClusterPool
    except ModuleNotFoundError as error:
        raise SetupError(f"--scheduler needs the 'dask' extra of mica-fuzz ({error})") from error
    return ClusterPool(request.scheduler, bench, request.caps)


def _corpus_folder(request: Request, folder: Path) -> Path:
    if request.corpus:
        return request.corpus.absolute()
    return folder / "corpus" if request.faults else _DEFAULT_CORPUS.absolute()


def _bounds(request: Request) -> Bounds:
    bounds = request.bounds
    unbounded = bounds.seconds is None and bounds.count is None
    return replace(bounds, seconds=DEFAULT_SECONDS) if unbounded else bounds


def _begin(journal: Journal, request: Request, setting: Setting, corpus: Path) -> Contents:
    """The list of cases is fixed here, so that a resumed campaign does not find its own findings again."""
    share = Share(secrets.randbits(48) if request.seed is None else request.seed, *request.shard)
    started = datetime.now().astimezone().isoformat(" ", "seconds")
    paths = find_cases([corpus]) if corpus.is_dir() else []
    cases = [CheckedCase(path) for path in sorted(map(os.fspath, paths))]
    contents = Contents(Ledger(setting, (share,), started, _bounds(request)), [], cases, [])
    journal.create(contents)
    return contents


def _resume(journal: Journal, request: Request, bench: Bench) -> Contents | None:
    if (contents := journal.load()) is None:
        return None
    ledger, folder = contents.ledger, journal.path.parent
    if ledger.merged:
        raise SetupError(f"{folder} holds merged campaigns, which cannot be resumed")
    share = ledger.shares[0]
    wanted = Share(share.seed if request.seed is None else request.seed, *request.shard)
    difference = ledger.setting.difference(bench.setting) or share.difference(wanted)
    if difference:
        raise SetupError(
            f"cannot resume {folder}: it has {difference}. Give another --out for a new campaign"
        )
    was_cut_short = not ledger.finished and ledger.bounds == _bounds(request)
    ledger.bounds, ledger.finished = _bounds(request), False
    if not was_cut_short and not _has_work(contents, folder):
        done = counted(ledger.tally.programs, "program")
        raise SetupError(
            f"nothing left to do in {folder}: its campaign has ended, after {done}."
            " Raise the bounds to go on, or give another --out"
        )
    journal.save(ledger)
    return contents


def _has_work(contents: Contents, folder: Path) -> bool:
    if contents.unchecked or any(hit.step is not Step.FINAL for hit in contents.hits):
        return True
    failed = any(finding.known is None for finding in collect_findings(contents, folder))
    return not (contents.ledger.bounds.fail_fast and failed) and not Schedule(contents.ledger, 1).exhausted


@contextmanager
def _stop_on_signals() -> Iterator[Flag]:
    stop = Flag()
    before = {
        number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
