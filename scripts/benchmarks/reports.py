"""The size of the found bugs' tests, and how much of each C-Vise leaves."""

import re
import shutil
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

_FOUND = Path(__file__).parents[2] / "corpus" / "found"
_COMMENT = re.compile(r"/\*.*?\*/|//.*")
_TOKEN = re.compile(r'"[^"]*"|\d[\w.]*|\w+|<<=?|>>=?|&&|\|\||\+\+|--|->|[-+*/%&|^<>=!]=|\S')


def _tokens(test: Path) -> int:
    return len(_TOKEN.findall(_COMMENT.sub("", test.read_text())))


def _left_by_cvise(test: Path) -> int:
    """C-Vise gets the report's own script, whose sanitizer build guards against undefined behaviour."""
    with TemporaryDirectory() as folder:
        copy, script = (Path(shutil.copy(each, folder)) for each in (test, test.with_suffix(".sh")))
        if subprocess.run([script], capture_output=True).returncode:
            raise click.ClickException(f"{test.name} does not show its bug; put its compiler first on PATH")
        command = ["cvise", "--n", "1", "--tidy", "--skip-key-off", str(script), copy.name]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        click.echo(copy.read_text(), err=True)
        return _tokens(copy)


@click.command(help=__doc__)
@click.option("--cvise", "names", multiple=True, metavar="NAME", help="A found bug to reduce further.")
def main(names: tuple[str, ...]) -> None:
    if names and not shutil.which("cvise"):
        raise click.ClickException("cvise is not installed: apt install cvise")
    tests = [each for each in sorted(_FOUND.iterdir()) if re.search(r"(gcc|clang|go)-.*\.(c|go)$", each.name)]
    lines = {test: test.read_text().count("\n") for test in tests}
    for test in tests:
        click.echo(f"{test.name:48} {lines[test]:3} lines {_tokens(test):4} tokens")
    click.echo(f"The median of {len(tests)} tests is {median(lines.values()):g} lines, with the directives.")
    ratios = []
    for name in names:
        if not (test := _FOUND / f"{name}.c").exists():
            raise click.ClickException(f"there is no {test}")
        ratios.append(_tokens(test) / (left := _left_by_cvise(test)))
        click.echo(f"{name}: {_tokens(test)} tokens, of which C-Vise leaves {left}: {ratios[-1]:.2f} times")
    if ratios:
        click.echo(f"The median is {median(ratios):.2f} times what C-Vise leaves.")


if __name__ == "__main__":
    main()
