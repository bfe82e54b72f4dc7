"""`mica run`."""

import math
import sys
import time

import click

from mica import driver
from mica.cli import options
from mica.cli.endings import Status, fail, show
from mica.cli.inputs import Input
from mica.ir.model import Module
from mica.ir.opcodes import READ
from mica.opt.pipeline import LEVELS, Optimizer
from mica.outcome import Outcome


def _seconds(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("it must be a positive number of seconds")
    return value


@click.command(short_help="Compile a program and run it.")
@options.file
@options.level
@click.option(
    "--backend",
    type=click.Choice([*driver.BACKENDS, "ref"]),
    default="x86",
    show_default=True,
    help="The code generator. ref is the reference interpreter, which ignores -O.",
)
@click.option(
    "--timeout", type=float, metavar="SECONDS", callback=_seconds, help="Stop the run after this long."
)
def run(file: str, level: str, backend: str, timeout: float | None) -> None:
    """Compile FILE, which holds Mica source or IR text, and run it.

    A program with a `read` takes all of standard input before it starts. The output appears when the run
    ends, also if it ends in a trap (status 3) or at a limit (status 4).

    \b
    Example:
      echo 10 | mica run sieve.mica -O3 --backend llvm
    """
    source = Input.read(file)
    outcome = _interpret(source, timeout) if backend == "ref" else _execute(source, backend, level, timeout)
    show(outcome.output)
    if outcome.limit:
        fail(Status.LIMIT, f"{file}: limit: out of {outcome.limit}")
    if outcome.trap:
        fail(Status.TRAP, f"{file}:{outcome.trap.line}: trap: {outcome.trap.kind}")


def _interpret(source: Input, timeout: float | None) -> Outcome:
    from mica.reference.interpreter import interpret
    from mica.tree import nodes, walk

    program = source.program()
    reads = any(isinstance(statement, nodes.Read) for statement in walk.program_statements(program))
    input_text = _standard_input() if reads else ""
    return interpret(program, input_text, deadline=timeout and time.monotonic() + timeout).outcome


def _execute(source: Input, backend: str, level: str, timeout: float | None) -> Outcome:
    from mica.runtime.contract import CodeCrashed
    from mica.runtime.supervise import run_supervised

    optimizer = Optimizer(source.module())
    optimizer.run(LEVELS[level])
    executable = driver.build(optimizer.module, backend, level)
    try:
        return run_supervised(executable, _standard_input() if _reads(optimizer.module) else "", timeout)
    except CodeCrashed as crash:
        fail(Status.INTERNAL, f"{source.path}: internal error: {crash}")


def _reads(module: Module) -> bool:
    blocks = (block for function in module.functions for block in function.blocks)
    return any(instruction.opcode is READ for block in blocks for instruction in block.instructions)


def _standard_input() -> str:
    """Bytes that are not UTF-8 make a token that is no number, so reading it traps."""
    if sys.stdin and sys.stdin.isatty():
        show("mica: type all of the program's input, then Ctrl-D\n", aside=True)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig", "replace") if sys.stdin else ""
    except OSError as error:
        fail(Status.USAGE, f"mica: error: cannot read standard input: {error.strerror}")
