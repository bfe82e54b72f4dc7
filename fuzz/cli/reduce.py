"""`mica-fuzz reduce`."""

import json
import sys
from pathlib import Path

import click

from fuzz.cli import languages, options
from fuzz.shrink.reduce import Reduction, Stop
from fuzz.subject import Subject


@click.command("reduce")
@click.argument("file", type=click.Path(path_type=Path))
@options.inputs_option
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where the best case is kept. A file that is there is first copied to NAME.~1~."
    "  [default: NAME.reduced.mica, beside FILE]",
)
@options.faults_option
@options.targets_option
@click.option("--test", metavar="COMMAND", help="Your own predicate, in place of the targets: see above.")
@click.option(
    "--test-time",
    type=options.DURATION,
    help="The limit on one call of --test.  [default: ten times the first call, and at least 5s]",
)
@click.option(
    "--repeat",
    type=options.Whole(1),
    default=1,
    metavar="N",
    help="For a failure that shows only now and then: keep a candidate if one of N calls of --test succeeds.",
)
@click.option(
    "--lang",
    "language",
    metavar="LANGUAGE",
    default="mica",
    help=f"Hand --test each candidate in this language, with its inputs built in: {languages.CHOICES}.",
)
@click.option("--keep-names", is_flag=True, help="Do not rename variables, routines or anything else.")
@click.option("--time", "time_limit", type=options.DURATION, help="Stop shrinking after, say, 90s or 10m.")
@options.jobs_option
@options.json_option
def command(
    file: Path,
    inputs: tuple[str, ...],
    output: Path | None,
    faults: tuple[str, ...],
    targets: tuple[str, ...],
    test: str | None,
    test_time: float | None,
    repeat: int,
    language: str,
    keep_names: bool,
    time_limit: float | None,
    jobs: int,
    as_json: bool,
) -> None:
    """Shrink a Mica program or case, while it fails in the same way.

    FILE stays as it is. The best case so far is always in the output file, so Ctrl-C loses nothing.

    With --test, a candidate is kept if COMMAND exits with 0. The shell runs it in a scratch folder that holds
    the candidate under FILE's name, which is also $1 and $MICA_FILE. The candidate's input is on standard
    input and in the file $MICA_INPUT. A simple command that does not name the file gets it as an argument.

    Exit status: 0, or 2 if the program does not fail.

    \b
    Examples:
      mica-fuzz reduce big.mica --input "3 -1" --target gcc
      mica-fuzz reduce big.mica --lang c --test ./crashes.sh
    """
    if test is None and (test_time or repeat > 1 or language != "mica"):
        raise click.UsageError("--lang, --repeat and --test-time need --test")
    if test is not None and (faults or targets != ("mica",)):
        raise click.UsageError("--test takes the place of --fault and --target")
    reduction = Reduction(
        file, inputs, output, jobs=jobs, time_limit=time_limit, keep_names=keep_names, on_improve=_show_size
    )
    if test is None:
        reduction.under_targets(targets, faults)
    else:
        reduction.under_test(test, languages.chosen_emitter(language), test_time, repeat)
    _show(reduction, as_json)


def _show_size(best: Subject) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{best.source.tokens} tokens\x1b[K\r", err=True, nl=False)


def _show(reduction: Reduction, as_json: bool) -> None:
    best, failure = reduction.best, reduction.failure
    assert best is not None
    tokens_before, tokens = reduction.original.source().tokens, best.source.tokens
    if sys.stderr.isatty():
        click.echo("\x1b[K", err=True, nl=False)
    if as_json:
        document = {
            "output": str(reduction.output),
            "backup": reduction.backup and str(reduction.backup),
            "tokens_before": tokens_before,
            "tokens": tokens,
            "predicate_calls": reduction.predicate_calls,
            "stopped": reduction.stopped,
            "signature": failure and str(failure.signature),
            "text": best.text,
            "inputs": best.inputs,
            "neighbours": [{"text": each.text, "inputs": each.inputs} for each in best.source.neighbours],
        }
        click.echo(json.dumps(document, indent=2))
        return
    for number, program in enumerate(best.programs, 1):
        if best.source.neighbours:
            click.echo(f"Program {number} of {len(best.programs)} in one build:")
        click.echo(program.text.rstrip() + "\n")
        for text in filter(None, program.inputs):
            click.echo(f"Input: {text}")
    if failure:
        witness = "" if reduction.stopped is Stop.INTERRUPTED else f": {failure.witness.message}"
        click.echo(f"Failure: {failure.signature}, at {failure.witness.cell}{witness}")
    calls = "" if reduction.predicate_calls is None else f" in {reduction.predicate_calls} tests"
    stopped = f" (stopped: {reduction.stopped})" if reduction.stopped else ""
    click.echo(f"From {tokens_before} tokens to {tokens}{calls}{stopped}. Saved as {reduction.output}")
    if reduction.backup:
        click.echo(f"The file that had this name is now {reduction.backup}")
