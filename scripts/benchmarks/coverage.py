"""Which of Mica's branches the corpus reaches, and which only generated programs do.

A branch that the generator reaches and no case does draws a campaign's time, as the code of a new pass would.
With --cases, this writes small cases that reach such branches.
"""

import random
from collections import Counter
from hashlib import blake2b
from pathlib import Path

import click

from fuzz.corpus.case import Case
from fuzz.corpus.files import SUFFIX, find_cases, write_case
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.guide.explored import write_explored
from fuzz.guide.parents import corpus_parents
from fuzz.guide.trimming import trimmed
from fuzz.judge.judge import Judge
from fuzz.mutate import vary
from fuzz.subject import Subject
from fuzz.targets.base import Target
from fuzz.targets.branch import Branch

CORPUS = Path(__file__).parents[2] / "corpus"
ENOUGH_CASES = 2
"""A branch that only one case reaches looks rare, and would still draw much time."""
VARIATIONS = 20


def small_example(subject: Subject, branch: int, target: Target, seed: int) -> Subject | None:
    """A trimmed program has no inputs, so this returns the smallest of some variations of it."""
    parent = trimmed(subject, lambda source: branch in target.reach(source))
    variations = filter(
        None, (vary(parent, seed * VARIATIONS + each, Profile()) for each in range(VARIATIONS))
    )
    by_size = sorted(variations, key=lambda each: each.source.tokens)
    return next((each for each in by_size if branch in target.reach(each.source)), None)


def save(example: Subject, branch: Branch, folder: Path) -> None:
    digest = blake2b(example.text.encode(), digest_size=3).hexdigest()
    name = "-".join(Path(branch.path).with_suffix("").parts[-2:])
    folder.mkdir(parents=True, exist_ok=True)
    write_case(folder / f"{name}-{digest}{SUFFIX}", Case.of(example, f"reaches `{branch.text}`"))


@click.command(help=__doc__)
@click.option("--count", type=click.IntRange(1), default=500, show_default=True, help="Programs to generate.")
@click.option("--seed", type=click.IntRange(0), help="That of the first program. By default a fresh one.")
@click.option("--cases", type=click.Path(file_okay=False, path_type=Path), help="Write cases to this folder.")
@click.option("--explored", is_flag=True, help="Only record in the corpus that no branch or case is new now.")
def main(count: int, seed: int | None, cases: Path | None, explored: bool) -> None:
    seed = random.getrandbits(32) if seed is None else seed
    with Judge() as judge:
        target = judge.targets["mica"]
        branches, parents = target.branches(), corpus_parents(find_cases([CORPUS]), {})
        if explored:
            write_explored(CORPUS, {*branches, *(parent.number for parent in parents)})
            return
        stored = Counter(branch for parent in parents for branch in target.reach(parent.source))
        by_corpus, generated = set(stored), set[int]()
        for each in range(seed, seed + count):
            sample = generate(each, Profile(size=20))
            generated |= (reached := target.reach(sample.source))
            for branch in sorted(reached - by_corpus) if cases else ():
                example = stored[branch] < ENOUGH_CASES and small_example(sample, branch, target, each)
                if cases and example and not judge.check(example):
                    save(example, branches[branch], cases)
                    stored.update(target.reach(example.source))
    for missed in sorted(branches[number] for number in branches.keys() - by_corpus - generated):
        click.echo(str(missed))
    click.echo(f"\nOf {len(branches):,} branches, the corpus reaches {len(by_corpus):,}.")
    click.echo(f"{count:,} programs from the seed {seed} reach {len(generated - by_corpus):,} more.")


if __name__ == "__main__":
    main()
