"""The start-up proof of a compiler that is a command, which also tests what the emitted code assumes.

Every worker repeats it, so it tests many things in one build, and tests them one by one only if that fails.
"""

import shlex
from dataclasses import replace

from fuzz.emit import emit_batch
from fuzz.emit.c.program import CEmitter
from fuzz.emit.choices import SpellingEmitter
from fuzz.errors import SetupError
from fuzz.failure import Cell, Kind, Mismatch, Signature
from fuzz.subject import Source, Subject
from fuzz.targets.external.messages import compiler_abort
from fuzz.targets.external.refusal import refuse
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.proof import TRIES, ProofFailed, known_program, prove, require_right

_NO_PROGRAM = ") this is no program (\n"
_PLAIN = "var a: int64; begin read(a); write(a) end."
FEATURE_PROGRAMS = {
    "floats": "var x: float64; begin read(x); write(sqrt(x), abs(x), round(x), trunc(x)) end.",
    "arrays": "var a: array[1..3] of int32; i: int32; begin read(i); a[i] := i; write(a[2]) end.",
    "records": "var r, s: record a: int32 end; begin read(r.a); s := r; write(s.a) end.",
    "routines": "function f(a: int32): int32; begin exit(a) end; begin write(f(1)) end.",
    "recursion": "procedure p(a: boolean); begin if a then p(false) end; begin p(true) end.",
    "var_parameters": "var a: int32; procedure p(var b: int32); begin b := 1 end; begin p(a); write(a) end.",
    "volatile": "var a: volatile int32; begin a := 1; write(a) end.",
    "atomic": "var a: atomic int8; b: atomic int64; begin a := 1; b := 2; write(a, b) end.",
    "loops": "var a: int32; begin for a := 1 to 2 do write(a); while a > 0 do dec(a); repeat until true end.",
    "case": "var a: int32; begin read(a); case a of 1: write(1); 2: write(2) end end.",
    "goto": "label skip; begin goto skip; write(1); skip: write(2) end.",
    "division": "var a: int64; begin read(a); write(7 div a) end.",
    "shifts": "var a: int64; begin read(a); write(a shl a, a shr a) end.",
    "traps": "var a: int32; begin read(a); write((0 - a) as uint8) end.",
}
"""For each feature that needs something of the compiler or its library, a small program that uses it."""
_SIZES = """\
#include <stdio.h>
int main(void) {
  printf("%d %d\\n", (int)sizeof(int), (int)sizeof(long long));
  return 0;
}
"""


def prove_external(target: ExternalTarget) -> None:
    """Raises `SetupError`, with advice, the commands, the compiler's message and the program's path."""
    try:
        prove(target, target.toolchain.description.compile_only)
        _require_flags(target)
    except ProofFailed as failed:
        if failed.kind is not Kind.HANG:
            _require_sizes(target.toolchain)
        if failed.kind is Kind.WRONG_DIAGNOSTIC:
            _require_features(target)
        source, hangs = target.source(failed.subject), failed.kind is Kind.HANG
        refuse(str(failed), target.toolchain_for(failed.subject), source, failed.cell.level, repeat=not hangs)
    _require_sizes(target.toolchain)
    _require_features(target)
    _drop_refused_spellings(target.toolchain)
    _require_refusal(target.toolchain)
    _require_markers(target)
    target.toolchain.installation.ignore_changed()
    target.health.is_proven = True


def _require_flags(target: ExternalTarget) -> None:
    """`FlagCheck` tests an optional flag when it is first drawn, since a built-in file has dozens of them."""
    description = target.toolchain.description
    known = known_program(description.omit)
    for pool in (pool for pool in description.pools if not pool.optional):
        cell = Cell(target.name, target.name, pool.levels[-1])
        for flag in pool.flags:
            subject = Subject(replace(known.source, flags=((description.family, flag),)), known.program)
            runs = cell.level not in target.toolchain_for(subject).description.compile_only
            require_right(target, subject, cell, f"fails on a known program with '{flag}'", runs=runs)


def _require_refusal(toolchain: Toolchain) -> None:
    """Where nothing is run, only a refusal shows that the commands read the source and can fail."""
    description = toolchain.description
    level = next((level for level in description.levels if level in description.compile_only), None)
    if level and toolchain.attempt(_NO_PROGRAM, level).build.succeeded:
        message = (
            f"target {description.name} accepts a text that is no program, so {level} would test nothing."
        )
        refuse(message, toolchain, _NO_PROGRAM, level)


def _require_sizes(toolchain: Toolchain) -> None:
    """The emitted C relies on promotions to `int`, and on the formats `%d` and `%lld`."""
    description = toolchain.description
    # Freestanding C asserts its own sizes.
    if not isinstance(description.emitter, CEmitter) or description.emitter.dialect.is_freestanding:
        return
    level = next(iter(description.levels))
    run = toolchain.attempt(_SIZES, level).run
    sizes = run.output.split() if run and run.succeeded else []
    if len(sizes) == 2 and all(map(str.isdecimal, sizes)) and sizes != ["4", "8"]:
        message = (
            f"target {description.name} has an int of {sizes[0]} bytes and a long long of {sizes[1]}, but "
            "the emitted C needs 4 and 8. Give the flag that makes int 32 bits wide, such as -mint32 or "
            "-mno-short, or add an [emitter] table with freestanding = true and int_bits = 16."
        )
        refuse(message, toolchain, _SIZES, level)


def _require_features(target: ExternalTarget) -> None:
    """Only a refusal means that a feature is missing. A crash or wrong code is for the campaign to report."""
    toolchain = target.toolchain
    plain = _subject(_PLAIN)
    cell = target.cells(plain)[0]
    programs = {feature: _subject(text) for feature, text in FEATURE_PROGRAMS.items()}
    programs = {feature: subject for feature, subject in programs.items() if target.cells(subject)}
    together = toolchain.attempt(
        emit_batch([plain, *programs.values()], toolchain.description.emitter), cell.level
    )
    if together.build.succeeded or compiler_abort(together.build).kind is not Kind.WRONG_DIAGNOSTIC:
        return
    if _is_refused(target, plain, cell):
        return
    if missing := [feature for feature, subject in programs.items() if _is_refused(target, subject, cell)]:
        omit = ", ".join(f'"{feature}"' for feature in sorted({*missing, *target.omitted_features}))
        message = (
            f"target {target.name} refuses even a small program that uses: {', '.join(missing)}.\n"
            f"Add the flag or library that it needs, or put omit = [{omit}] near the top of "
            f"{toolchain.description.path}"
        )
        refuse(message, toolchain, target.source(programs[missing[0]]), cell.level)
    if target.batch_size > 1 and _is_refused(target, pair := Subject.together([plain, plain]), cell):
        message = (
            f"target {target.name} accepts a small program, but refuses two of them in one file.\n"
            f"Put batch = 1 near the top of {toolchain.description.path}"
        )
        refuse(message, toolchain, target.source(pair), cell.level)


def _drop_refused_spellings(toolchain: Toolchain) -> None:
    """Leaves out the spellings that the compiler refuses, so that one target file serves many compilers."""
    emitter, level = toolchain.description.emitter, next(iter(toolchain.description.levels))
    if not isinstance(emitter, SpellingEmitter):
        return

    def refuses(*spellings: str) -> bool:
        build = toolchain.attempt(emitter.probe(spellings), level).build
        return not build.succeeded and compiler_abort(build).kind is Kind.WRONG_DIAGNOSTIC

    wanted = [each for each in emitter.doubtful if each in emitter.spellings]
    if refuses(*wanted) and not refuses():
        emitter.leave_out({each for each in wanted if refuses(each)})


def _require_markers(target: ExternalTarget) -> None:
    """A program's first marker is always called, so output without it is not the assembly."""
    description = target.toolchain.description
    if description.dead_calls:
        level = description.dead_calls.levels[0]
        removed = target.dead_calls.alone(_subject(_PLAIN), level)
        if not removed.is_sound:
            command = shlex.join(target.toolchain.assembly_command(level))
            problem = f"writes no call into '{description.dead_calls.files}'"
            problem = f"fails: {removed.abort.message}" if removed.abort else problem
            raise SetupError(f"target file {description.path}: for [dead_calls], `{command}` {problem}")


def _subject(text: str) -> Subject:
    return Subject.parse(Source(text, ("1", "2")))


def _is_refused(target: ExternalTarget, subject: Subject, cell: Cell) -> bool:
    """A refusal that a [[bug]] of the target file explains does not count."""
    for _ in range(TRIES):
        abort = target.run(subject, [cell])[0].abort
        if abort is None or abort.kind is not Kind.WRONG_DIAGNOSTIC:
            return False
    assert abort is not None
    culprit = target.blame(subject, Mismatch(abort.kind, cell, abort.message, abort.detail))
    return target.identify(Signature(abort.kind, target.name, culprit, abort.detail)) is None
