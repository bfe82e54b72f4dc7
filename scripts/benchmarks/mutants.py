"""How many random one-token mutants of Mica a campaign, `--against` and the corpus each kill.

Each mutant first compiles the corpus and some generated programs, which sorts it by what it changes. It is
then given to each detector, if it is of a sort that is asked for. A mutant's name works with `--fault`.
"""

import random
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import median

import click

from fuzz.campaign.state import Hit
from fuzz.checkout.build import ROOT
from fuzz.corpus.files import find_cases, read_case
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.faults.mutants import Mutant, mutants_of
from fuzz.faults.patching import patched_sources, source_of
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.generate.seeds import with_few
from fuzz.judge.judge import Judge
from scripts.benchmarks.mutants_parts import detectors, pinning
from scripts.benchmarks.mutants_parts.probing import PACKAGES, Effect, Probes, Sort

DETECTORS = ("campaign", "against", "corpus")
_PROBE_SIZE = 25
_UNCHANGED_SHOWN = 10


@dataclass(slots=True)
class Trial:
    mutant: Mutant
    effect: Effect
    killed: dict[str, bool] = field(default_factory=dict)
    """By the detectors that were tried."""
    seconds: dict[str, float] = field(default_factory=dict)
    hit: Hit | None = None


def sample(packages: Sequence[str], seed: int) -> Iterator[Mutant]:
    """All the mutants that are valid Python, in a random order."""
    files = sorted(file for each in packages for file in ROOT.joinpath(*each.split(".")).rglob("[!_]*.py"))
    modules = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    mutants = [mutant for module in modules for mutant in mutants_of(module, source_of(module))]
    click.echo(f"{len(mutants):,} mutants to choose from, with seed {seed}")
    random.Random(seed).shuffle(mutants)
    for mutant in mutants:
        try:
            patched_sources([str(mutant)])
        except SetupError:
            continue
        yield mutant


def load_probes(corpus: Path, programs: int, seed: int) -> Probes:
    probes, profile = Probes(), Profile(size=_PROBE_SIZE)
    for path in find_cases([corpus]):
        if (case := read_case(path)).valid:
            probes.add(case.source(), case, str(path))
    for index in range(programs):
        probes.add(generate(with_few(seed + index, profile), profile).source)
    return probes


def detect(trial: Trial, name: str, seed: int, limit: float) -> None:
    """Raises `SetupError` if the mutant cannot be imported."""
    mutant, effect = trial.mutant, trial.effect
    if name == "corpus":
        # A case whose code and counters are the same gives the same outcomes, and so is not checked.
        trial.killed[name] = effect.fails_a_record or detectors.fails_a_case(mutant, effect.changed_cases)
        return
    own_seed = seed + zlib.crc32(str(mutant).encode())
    found = detectors.campaign(mutant, own_seed, limit, against=name == "against")
    trial.killed[name] = found is not None
    if found:
        hit, trial.seconds[name] = found
        # Wrong code is easy to catch, and would flatter the figures for lost optimizations.
        if (
            hit.signature.kind not in (Kind.BELOW_MINIMUM, Kind.WORSE_CODE)
            and effect.sort is not Sort.CRASHES
        ):
            effect.sort, trial.hit = Sort.BREAKS, hit


def pin(trial: Trial, probes: Probes, corpus: Path, sound: Judge) -> Path | None:
    case = None
    if trial.hit:
        case = pinning.case_for_failure(trial.mutant, trial.hit)
    elif trial.effect.sort in (Sort.LOSES, Sort.LENGTHENS):
        case = pinning.case_for_loss(trial.mutant, trial.effect, probes.real)
    path = pinning.record(trial.mutant, case, corpus / "mutants", sound) if case else None
    if path:
        recorded = read_case(path)
        probes.add(recorded.source(), recorded, str(path))
    return path


def described(trial: Trial) -> str:
    source = source_of(trial.mutant.module)
    line = trial.mutant.applied_to(source).split("\n")[trial.mutant.line - 1].strip()
    survived = ", ".join(name for name, killed in trial.killed.items() if not killed)
    was = f"was `{trial.mutant.token_in(source)}`"
    verdict = f"{trial.effect.sort}, survives {survived}" if survived else trial.effect.sort
    return f"{verdict}: '{trial.mutant}' {was}\n    {line}"


def report(trials: Sequence[Trial], names: Sequence[str]) -> None:
    click.echo(f"\n{'sort':<10}{'mutants':>8}" + "".join(f"{name:>16}" for name in names))
    for sort, total in sorted(
        Counter(each.effect.sort for each in trials).items(), key=lambda item: list(Sort).index(item[0])
    ):
        cells = []
        for name in names:
            tried = [each.killed[name] for each in trials if each.effect.sort is sort and name in each.killed]
            cells.append(f"{sum(tried)} ({sum(tried) / len(tried):.0%})" if tried else "not tried")
        click.echo(f"{sort:<10}{total:>8}" + "".join(f"{cell:>16}" for cell in cells))
    for name in names:
        if times := [
            each.seconds[name] for each in trials if name in each.seconds and each.effect.sort is Sort.LOSES
        ]:
            click.echo(
                f"{name} kills a loss in {median(times):.1f} CPU seconds (median), at most {max(times):.1f}"
            )
    click.echo("\nSome of the mutants that changed nothing:")
    for trial in islice((each for each in trials if each.effect.sort is Sort.UNCHANGED), _UNCHANGED_SHOWN):
        click.echo(described(trial))


@click.command(help=__doc__)
@click.option("--count", type=click.IntRange(1), default=400, show_default=True, help="Mutants to make.")
@click.option("--seed", type=click.IntRange(0), help="By default a fresh one.")
@click.option("--package", "packages", multiple=True, type=click.Choice(PACKAGES), help="By default all.")
@click.option("--detector", "names", multiple=True, type=click.Choice(DETECTORS), help="By default all.")
@click.option(
    "--sort",
    "sorts",
    multiple=True,
    type=click.Choice([sort.value for sort in Sort]),
    help="Give only these to the detectors. By default all but the unchanged.",
)
@click.option("--limit", default=60.0, show_default=True, help="CPU seconds for a campaign on one mutant.")
@click.option("--campaign-limit", type=float, help="Another limit for the campaigns without --against.")
@click.option(
    "--probes", "programs", default=300, show_default=True, help="Generated programs to sort mutants by."
)
@click.option("--probe-limit", default=2.0, show_default=True, help="CPU seconds on those for one mutant.")
@click.option(
    "--corpus",
    is_flag=False,
    flag_value=str(ROOT / "corpus"),
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Add a case under mutants/ in this corpus, or in the project's, for each mutant that survives it.",
)
def main(
    count: int,
    seed: int | None,
    packages: tuple[str, ...],
    names: tuple[str, ...],
    sorts: tuple[str, ...],
    limit: float,
    campaign_limit: float | None,
    programs: int,
    probe_limit: float,
    corpus: Path | None,
) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    names = tuple(name for name in DETECTORS if name in (names or DETECTORS) or (corpus and name == "corpus"))
    wanted = set(map(Sort, sorts)) or set(Sort) - {Sort.UNCHANGED}
    limits = {"campaign": campaign_limit or limit}
    probes = load_probes(corpus or ROOT / "corpus", programs, seed)
    trials = []
    with Judge() as sound:
        for mutant in islice(sample(packages or PACKAGES, seed), count):
            trials.append(trial := Trial(mutant, probes.effect_of(mutant, probe_limit)))
            for name in names if trial.effect.sort in wanted else ():
                try:
                    detect(trial, name, seed, limits.get(name, limit))
                except SetupError:
                    trial.killed[name] = True
            if not all(trial.killed.values()):
                click.echo(described(trial))
            if corpus and not trial.killed.get("corpus", True):
                path = pin(trial, probes, corpus, sound)
                click.echo(f"    pinned by {path}" if path else "    no case was found for it")
    report(trials, names)


if __name__ == "__main__":
    main()
