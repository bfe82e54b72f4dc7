"""What a variation costs to make, and the shares that are valid, that are new and whose runs trap."""

import time
from pathlib import Path

import click

from fuzz.cli.options import Whole
from fuzz.corpus.files import read_case
from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from fuzz.mutate import vary
from fuzz.subject import Source

_SMALL_TOKENS = 150
_PER_PARENT = 10


def measure(name: str, parents: list[Source], seed: int) -> None:
    profile, tries = Profile(), _PER_PARENT * len(parents)
    valid = new = runs = traps = 0
    start = time.process_time()
    for number, parent in enumerate(parents):
        texts = {parent.text}
        for each in range(_PER_PARENT):
            if sample := vary(parent, seed + number * _PER_PARENT + each, profile, parents, observe=False):
                valid, new = valid + 1, new + (sample.text not in texts)
                texts.add(sample.text)
                runs += len(sample.outcomes)
                traps += sum(outcome.trap is not None for outcome in sample.outcomes)
    click.echo(
        f"{name}: {tries} tries, {1000 * (time.process_time() - start) / tries:.1f} ms each, "
        f"{valid / tries:.0%} valid, {new / valid:.0%} new, "
        f"{runs / valid:.1f} runs each, {traps / runs:.0%} trap"
    )


@click.command(help=__doc__)
@click.option("--seed", type=Whole(0), default=1, show_default=True)
def main(seed: int) -> None:
    corpus = Path(__file__).parents[2] / "corpus"
    for folder in ("planted", "found"):
        cases = [read_case(path) for path in sorted((corpus / folder).glob("*.mica"))]
        sources = [case.source() for case in cases if case.valid]
        measure(f"corpus/{folder}", [each for each in sources if each.tokens <= _SMALL_TOKENS], seed)
    nests = [generate(seed + each, Profile(always=("nests",))).source for each in range(6)]
    measure("generated nests", nests, seed)


if __name__ == "__main__":
    main()
