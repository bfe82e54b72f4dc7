"""Starts or resumes a campaign, runs it, and writes its reports."""

import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from fuzz.campaign.coordinator import Coordinator, StartOptions
from fuzz.campaign.plan import DEFAULT_SECONDS, DEFAULT_SHRINK_SECONDS, Bounds, WorkerConfig
from fuzz.campaign.progress import progress_display
from fuzz.campaign.schedule import Schedule
from fuzz.campaign.state import Contents, Step, Totals
from fuzz.campaign.store.folder import hold, new_dated_folder
from fuzz.campaign.store.journal import Journal
from fuzz.campaign.store.pages import lasting_baseline, overview_of, read_baseline, write_pages
from fuzz.campaign.store.recorder import Recorder
from fuzz.campaign.tasks import Workers
from fuzz.campaign.time_limits import Deadline, TimeUp, time_limit
from fuzz.campaign.triage.grouping import collect_findings
from fuzz.campaign.workers.local import LocalWorkers
from fuzz.campaign.workers.process import WorkerLimits
from fuzz.corpus.files import find_cases, require_writable_corpus
from fuzz.errors import SetupError, machine_errors
from fuzz.generate.core.profile import Profile
from fuzz.guide.changes import changed_lines
from fuzz.guide.explored import read_explored
from fuzz.guide.parents import Parent, chosen_parents, corpus_parents
from fuzz.results.finding import CheckedCase
from fuzz.results.identity import Identity
from fuzz.results.overview import Overview
from fuzz.results.shard import Shard, programs_in
from fuzz.text.quantities import counted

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
    deadline: Deadline | None = None
    chosen: tuple[Path, ...] = ()
    """The cases and folders of `--from`."""
    focus: str | None = None
    """The git revision of `--focus`."""
    against: str | None = None
    waived: tuple[str, ...] = ()
    limits: WorkerLimits = field(default_factory=WorkerLimits)
    open_workers: Callable[[WorkerConfig], Workers] | None = None
    """Replaces the usual workers. The benchmark of planted faults uses this to watch a campaign."""


def run_campaign(request: Request) -> Overview:
    """Runs a campaign to its end, or until SIGINT or SIGTERM stops it in good order. Raises `SetupError`.

    Call it from the main thread, since it sets signal handlers.
    """
    with _stop_on_signals() as stop, ExitStack() as opened:
        with machine_errors():
            _check(request)
            baseline = read_baseline(request.baseline)
            before = _children_cpu_seconds()
            chosen = chosen_parents(request.chosen)
            config, workers = _start_up(request, chosen)
            opened.callback(workers.close)
            self_check_seconds = _children_cpu_seconds() - before
            folder = request.out.absolute() if request.out else new_dated_folder()
            journal = opened.enter_context(hold(folder))
        with machine_errors(_DISK_ADVICE):
            corpus = _corpus_folder(request, folder)
            contents = _resume(journal, request, config) or _begin(
                journal, request, config.identity, corpus, chosen
            )
            baseline = lasting_baseline(folder, baseline)
            totals, resumed = contents.totals, contents.totals.tally.programs
            totals.usage.cpu_seconds += self_check_seconds
            recorder = Recorder(journal, contents, corpus)
            options = StartOptions(request.keep, request.shrink_seconds, request.deadline)
            # A compiler that hangs on every program could outlast a deadline in its first full batch.
            schedule = Schedule(totals, config.batch_size, start_small=request.deadline is not None)
            coordinator = Coordinator(recorder, schedule, workers, options)
            with progress_display() as progress:
                after = f", resuming after {counted(resumed, 'program')}" if resumed else ""
                progress.say(f"campaign with {totals.shards[0]} in {folder}{after}")
                recorder.publish()
                finished = coordinator.run(stop, progress)
            recorder.publish()
            coordinator.account()
            recorder.save_totals()
            overview = replace(overview_of(contents, folder, baseline), resumed=resumed, finished=finished)
            write_pages(overview)
            # The campaign is marked as finished last, so that it can be resumed if it is killed before its
            # pages are written.
            totals.finished = finished
            coordinator.account()
            recorder.save_totals()
            return overview


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _check(request: Request) -> None:
    count = request.bounds.count
    if count is not None and not programs_in(Shard(0, *request.shard), count):
        number, total = request.shard
        raise SetupError(f"nothing to do: shard {number}/{total} gets none of {counted(count, 'program')}")
    if request.focus is not None and "mica" not in request.targets:
        raise SetupError("--focus aims at the source of the target mica, which is not among those chosen")
    if corpus := request.corpus or (None if request.faults else _DEFAULT_CORPUS):
        require_writable_corpus(corpus)


def _start_up(request: Request, chosen: list[Parent]) -> tuple[WorkerConfig, Workers]:
    """Checks the targets and reaches the cluster, either of which can hang."""
    focus = () if request.focus is None else changed_lines(request.focus)
    try:
        with time_limit(request.deadline.work_seconds_left if request.deadline else None):
            config = WorkerConfig.of(
                request.targets,
                request.faults,
                request.profile,
                focus,
                request.against,
                request.waived,
                chosen,
            )
            return config, _open_workers(request, config)
    except TimeUp:
        raise SetupError(
            "nothing was tested: the deadline came before the targets and workers were ready"
        ) from None


def _open_workers(request: Request, config: WorkerConfig) -> Workers:
    if request.open_workers:
        return request.open_workers(config)
    if request.scheduler is None:
        return LocalWorkers(config, request.jobs, request.limits)
    try:
        from fuzz.campaign.workers.cluster import ClusterWorkers
    except ModuleNotFoundError as error:
        raise SetupError(f"--scheduler needs the 'dask' extra of mica-fuzz ({error})") from error
    return ClusterWorkers(request.scheduler, config, request.limits)


def _corpus_folder(request: Request, folder: Path) -> Path:
    if request.corpus:
        return request.corpus.absolute()
    return folder / "corpus" if request.faults else _DEFAULT_CORPUS.absolute()


def _bounds(request: Request) -> Bounds:
    bounds = request.bounds
    unbounded = bounds.seconds is None and bounds.count is None
    return replace(bounds, seconds=DEFAULT_SECONDS) if unbounded else bounds


def _begin(
    journal: Journal, request: Request, identity: Identity, corpus: Path, chosen: list[Parent]
) -> Contents:
    """Starts a new journal. It fixes the list of cases, so a resumed campaign skips its own findings."""
    shard = Shard(secrets.randbits(48) if request.seed is None else request.seed, *request.shard)
    started = datetime.now().astimezone().isoformat(" ", "seconds")
    stored = sorted(find_cases([corpus]) if corpus.is_dir() else [], key=os.fspath)
    # A case that `--from` names is checked too, but only once if the corpus holds it.
    seen = set(map(os.path.realpath, stored))
    given = [path.absolute() for path in find_cases(request.chosen) if os.path.realpath(path) not in seen]
    cases = [CheckedCase(path) for path in sorted(map(os.fspath, [*stored, *given]))]
    parents = chosen or corpus_parents(stored if request.profile.variations else [], identity.target_versions)
    totals = Totals(identity, (shard,), started, _bounds(request))
    contents = Contents(totals, [], cases, [], parents, read_explored(corpus))
    journal.create(contents)
    return contents


def _resume(journal: Journal, request: Request, config: WorkerConfig) -> Contents | None:
    if (contents := journal.load()) is None:
        return None
    totals, folder = contents.totals, journal.path.parent
    if totals.merged:
        raise SetupError(f"{folder} holds merged campaigns, which cannot be resumed")
    shard = totals.shards[0]
    wanted = Shard(shard.seed if request.seed is None else request.seed, *request.shard)
    difference = totals.identity.difference(config.identity) or shard.difference(wanted)
    if difference:
        raise SetupError(
            f"cannot resume {folder}: it has {difference}. Give another --out for a new campaign"
        )
    was_cut_short = not totals.finished and totals.bounds == _bounds(request)
    totals.bounds, totals.finished, totals.deadline_reached = _bounds(request), False, False
    if not was_cut_short and not _has_work(contents, folder):
        done = counted(totals.tally.programs, "program")
        raise SetupError(
            f"nothing left to do in {folder}: its campaign has ended, after {done}."
            " Raise the bounds to go on, or give another --out"
        )
    journal.save(totals)
    return contents


def _has_work(contents: Contents, folder: Path) -> bool:
    if contents.unchecked or any(hit.step is not Step.FINAL for hit in contents.hits):
        return True
    failed = any(finding.is_new for finding in collect_findings(contents, folder))
    return not (contents.totals.bounds.fail_fast and failed) and not Schedule(contents.totals, 1).exhausted


@contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    stop = threading.Event()
    before = {
        number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
