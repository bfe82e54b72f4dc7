"""A worker's main task: generate a batch of programs, judge them, and measure what was tested."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from fuzz.campaign.state import Hit
from fuzz.campaign.tasks import Batch, Describe, JudgeBatch
from fuzz.campaign.workers.causes import named_cause
from fuzz.campaign.workers.evidence import (
    IN_A_WORKER,
    bare_evidence,
    exception_evidence,
    quick_evidence,
)
from fuzz.corpus.case import Case
from fuzz.errors import SetupError, machine_errors
from fuzz.failure import Failure, Kind, Signature
from fuzz.generate import Sample, generate
from fuzz.generate.core.profile import Profile
from fuzz.generate.sample import screened_samples
from fuzz.generate.seeds import screening_seeds, with_few
from fuzz.guide.reach import count_branches
from fuzz.guide.walks import Walker, whole_variation
from fuzz.judge.judge import Judge, Verdict
from fuzz.results.finding import Evidence, Stage
from fuzz.results.shard import Shard, program_index, program_seed
from fuzz.results.tally import Tally, cell_key
from fuzz.subject import Source, Subject
from mica.syntax.lexer import count_tokens
from mica.tree import walk

_COUNTED_LEVEL = "O3"


def judge_batch(task: JudgeBatch, judge: Judge, profile: Profile) -> Batch:
    """An exception in the generator, the reference or the judge is a harness error for that program."""
    batch = Batch(task.positions)
    size = max(target.batch_size for target in judge.targets.values())
    pending = [task.positions[start : start + size] for start in range(0, len(task.positions), size)]
    while pending:
        positions = pending.pop(0)
        samples: list[Sample] = []
        ancestors: dict[Subject, str] = {}
        tried = Tally()
        try:
            with machine_errors(IN_A_WORKER):
                for position in positions:
                    seed = program_seed(task.shard, position)
                    if variation := whole_variation(task.guide, seed, judge, profile, tried):
                        ancestors[variation.sample] = variation.ancestor
                    samples.append(variation.sample if variation else _generated(seed, judge, profile))
                judge.draw(samples)
                verdicts = judge.judge_batch(samples)
                extras = [
                    _extras(program_seed(task.shard, position), judge, profile)
                    if _has_passed(verdict) and sample not in ancestors
                    else []
                    for position, sample, verdict in zip(positions, samples, verdicts, strict=True)
                ]
                judged = zip(positions, samples, verdicts, _screen(extras, judge), strict=True)
                parts = [_conclude(task, judge, profile, *each, ancestors) for each in judged]
                batch.tally.add(tried)
        except SetupError:
            raise
        except Exception as error:
            if len(positions) > 1:
                pending[:0] = [range(position, position + 1) for position in positions]
                continue
            source = samples[0].source if samples else Source("", seed=program_seed(task.shard, positions[0]))
            evidence = exception_evidence(source, error, Stage.WHOLE, judge.faults)
            parts = [_unjudged(task.shard, positions[0], source, evidence)]
        for part in parts:
            batch.tally.add(part.tally)
            batch.hits += part.hits
            batch.kept += part.kept
    return batch


def program_of(task: Describe, judge: Judge, profile: Profile) -> Source:
    seed = program_seed(task.shard, task.position)
    variation = whole_variation(task.guide, seed, judge, profile, Tally())
    return (variation.sample if variation else _generated(seed, judge, profile)).source


def describe(task: Describe, faults: tuple[str, ...], source: Source | None) -> Batch:
    """Without a source the hit has only a seed. That is for a program whose generation ends a worker."""
    source = source or Source("", seed=program_seed(task.shard, task.position))
    return _unjudged(
        task.shard, task.position, source, bare_evidence(source, task.failure, Stage.WHOLE, faults)
    )


def _generated(seed: int, judge: Judge, profile: Profile, *also_unwanted: str) -> Sample:
    unwanted = frozenset.intersection(*(target.gains_little_from for target in judge.targets.values()))
    return generate(with_few(seed, profile, unwanted.union(also_unwanted)), profile)


def _extras(seed: int, judge: Judge, profile: Profile) -> list[Sample]:
    """The programs to screen with this seed's. They are of the kinds that find most bugs for their cost."""
    screening = [target for target in judge.targets.values() if target.can_screen]
    if any("nests" not in target.gains_little_from for target in screening):
        return [
            _generated(each, judge, profile, "grammar")
            for each in screening_seeds(seed, profile, only_kernels=False)
        ]
    return screened_samples(seed, profile) if screening else []


def _screen(extras: list[list[Sample]], judge: Judge) -> list[list[tuple[Sample, Verdict]]]:
    """Screens the extras of several programs together, so that they can share builds."""
    samples = [sample for own in extras for sample in own]
    judge.draw(samples)
    verdicts = iter(judge.screen_batch(samples))
    return [[(sample, next(verdicts)) for sample in own] for own in extras]


def _unjudged(shard: Shard, position: int, source: Source, evidence: Evidence) -> Batch:
    index, seed = program_index(shard, position), program_seed(shard, position)
    hit = Hit(index, position, seed, 0, source, evidence, harness=True)
    return Batch(range(position, position + 1), Tally(programs=1, failing=1), [hit])


def _conclude(
    task: JudgeBatch,
    judge: Judge,
    profile: Profile,
    position: int,
    sample: Sample,
    verdict: Verdict,
    screened: list[tuple[Sample, Verdict]],
    ancestors: dict[Subject, str],
) -> Batch:
    """Tests what goes with one program, and makes hits of the failures. It adds to `ancestors`."""
    if verdict.cut_short and not verdict.results:
        return Batch(range(position, position + 1), Tally(cut_short=1))
    batch = Batch(range(position, position + 1), measure(sample, verdict))
    batch.tally.silent_counters.update(judge.comparison.silent_counters if judge.comparison else ())
    batch.tally.idle_targets.update(name for name, target in judge.targets.items() if target.is_idle)
    index, seed = program_index(task.shard, position), program_seed(task.shard, position)
    judged: list[tuple[Subject, Verdict]] = [(sample, verdict), *verdict.shared]
    for source in sample.damaged:
        subject = Subject.of_any_text(source)
        judged.append((subject, judge.judge(subject)))
    passed = _has_passed(verdict)
    tested: list[tuple[Subject, Verdict]] = [(sample, verdict), *screened]
    for extra, found in screened:
        batch.tally.add(_measure_screened(extra, found))
        judged += found.shared
        kinds = _kinds(found)
        # A change may gain in most programs, and one example is enough to pay the whole matrix for.
        if any(Kind.BETTER_CODE in _kinds(outcome) for _, outcome in judged):
            kinds.discard(Kind.BETTER_CODE)
        if kinds:
            subject = Subject(extra.source, extra.program)
            judged.append((subject, judge.judge_screened(subject, found)))
    walker = Walker(task.guide, seed, judge, profile, batch.tally)
    if passed and (variation := walker.first_failure(tested)):
        subject = Subject(variation.sample.source, variation.sample.program)
        judged.append((subject, judge.judge_screened(subject, walker.latest)))
        ancestors[subject] = variation.ancestor
    count_branches(task.guide, judge, [*(each.reached for _, each in tested), *walker.reached], batch.tally)
    for subject, outcome in judged:
        own_seed = seed if subject.source.seed is None else subject.source.seed
        # A program has one hit for each family, so that a finding's count is a number of programs.
        families: dict[Signature, Failure] = {}
        for failure in outcome.failures:
            families.setdefault(failure.signature.family, failure)
        for failure in families.values():
            evidence = quick_evidence(subject, failure, Stage.UNSHRUNK, judge.faults, outcome)
            evidence = replace(evidence, cause=named_cause(judge, failure))
            hit = Hit(index, position, own_seed, len(batch.hits), subject.source, evidence)
            batch.hits.append(replace(hit, ancestor=ancestors.get(subject)))
    batch.tally.failing = int(any(not hit.is_gain for hit in batch.hits))
    if task.keep and passed and not verdict.cut_short:
        batch.kept.append(Case.of(sample, "campaign: passed"))
    return batch


def _kinds(verdict: Verdict) -> set[Kind]:
    return {mismatch.kind for mismatch in verdict.mismatches}


def _has_passed(verdict: Verdict) -> bool:
    return _kinds(verdict) <= {Kind.BETTER_CODE}


def _measure_screened(sample: Sample, verdict: Verdict) -> Tally:
    if not verdict.results:
        return Tally()
    return Tally(
        screened_programs=1,
        screened_kernels=sample.kernels,
        screened_runs=sum(len(result.runs) for result in verdict.results),
        invalid_texts=sample.invalid_texts,
        screened_shapes=_as_bits(sample.shapes),
        claims=verdict.further_checks["claims"],
    )


def _as_bits(numbers: Iterable[int]) -> str:
    return f"{sum(1 << number for number in set(numbers)):x}"


def measure(sample: Sample, verdict: Verdict) -> Tally:
    """The tally of one program."""
    assert sample.program is not None
    statements = sum(1 for _ in walk.program_statements(sample.program))
    tally = Tally(
        programs=1,
        statements=statements,
        executed_statements=len(set().union(*(run.executed for run in sample.executions))),
        tokens=count_tokens(sample.text),
        cells=len(verdict.results),
        runs=sum(len(result.runs) for result in verdict.results),
        inconclusive=int(len(sample.conclusive) < len(sample.inputs)),
        cut_short=int(verdict.cut_short),
        with_pass_order=int(bool(sample.source.passes)),
        damaged_texts=len(sample.damaged),
        invalid_texts=sample.invalid_texts,
        kernels=sample.kernels,
        shapes=_as_bits(sample.shapes),
        claims=verdict.further_checks["claims"],
        uncompared=verdict.further_checks["uncompared"],
        cell_runs=Counter({cell_key(result.cell): len(result.runs) for result in verdict.results}),
        cell_compilations=Counter(
            cell_key(result.cell)
            for result in verdict.results
            if sample.conclusive and result.was_only_compiled
        ),
    )
    for result in verdict.results:
        if result.unrun:
            tally.count_unrun(result.cell, *result.unrun)
    for run in sample.executions:
        if run.outcome.trap:
            tally.trapped = 1
            tally.trap_kinds[run.outcome.trap.kind.value] += 1
            tally.trap_lateness += 1000 * (len(run.executed) - 1) // statements
    tally.productions.update(name for name, count in sample.productions.items() if count)
    tally.with_minimums = int("minimums" in verdict.further_checks)
    optimized = (result.counters for result in verdict.results if result.cell.level == _COUNTED_LEVEL)
    if counters := next(filter(None, optimized), None):
        tally.counted_programs = 1
        for name, count in counters.items():
            tally.counter_programs[str(name)] = int(count > 0)
            tally.counter_sums[str(name)] = count
            tally.counter_squares[str(name)] = count * count
    return tally
