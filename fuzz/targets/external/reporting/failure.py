"""The report on a build that fails, or on a program that runs wrong."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace

from fuzz.emit import transcript, usage
from fuzz.emit.flat import FlatProgram
from fuzz.emit.flatten import flatten
from fuzz.emit.selfcheck.search import simplest_test
from fuzz.failure import Kind
from fuzz.search import fewest
from fuzz.targets.base import Attachment
from fuzz.targets.external import bugs
from fuzz.targets.external.diagnosis import Blame, Diagnoser, Trial, listed_bugs
from fuzz.targets.external.messages import compiler_abort, run_abort
from fuzz.targets.external.reporting.presentation import Presentation
from fuzz.targets.external.reporting.table import filled
from fuzz.targets.external.reporting.versions import compiler_of, other_versions
from fuzz.targets.external.reporting.witness import Verdict, verdict_on
from fuzz.targets.external.tables import Arguments
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.script import Script, excerpt
from mica.limits import deep_recursion
from mica.tree import walk
from mica.tree.nodes import Function, Operation, Unary

SIMPLIFYING_SECONDS = 60
"""Half of the default --shrink-time. Simplifying usually ends by itself within a few seconds."""

_NEEDLESS = ("-w", "-pipe", "-fno-crash-diagnostics", "-nostdlibinc", "-lm", "-D_Atomic=volatile")
"""Arguments that a campaign needs for its programs at large, and one small test seldom does."""
_AGAINST_FUSING = ("-std=c11", "-ffp-contract=off")
_STRICT = ("-Werror=uninitialized", "-Werror=return-type", "-Werror=implicit", "-Werror=int-conversion")
"""They refuse the undefined behaviour that a reducer brings in and no sanitizer sees."""
_OF_THIS_MACHINE = re.compile(
    r"^InstalledDir: .*\n|^\S+: note: diagnostic msg:(?s:.*)|(?<![\w.:/])/(?:[^\s/]+/)+(?=\w)", re.MULTILINE
)
"""The folders in a compiler's output, and clang's list of crash files that are gone by now."""
_PROBLEMS = {
    Kind.COMPILER_CRASH: "crash on valid code",
    Kind.WRONG_DIAGNOSTIC: "valid code rejected",
    Kind.HANG: "compiler hangs",
}


def failure_report(emitted: Trial, diagnoser: Diagnoser) -> list[Attachment]:
    """`emitted` is the failure as a campaign builds it. Its source is the test if no smaller one is found."""
    found, emitted = emitted, _at_plainest_level(emitted)
    # A pass that cures it at one level is not guilty if another level fails whatever is turned off.
    has_guilty_pass = found is emitted or diagnoser.blame(found) is not None
    cures = [tuple(shlex.split(each)) for each in diagnoser.cures(emitted)]
    trial = _simplified(emitted, cures)
    verdict = verdict_on(trial)
    if verdict.objects and trial.checks_itself:
        trial, verdict = emitted, verdict_on(emitted)
    blame = diagnoser.blame(trial) if has_guilty_pass else None
    return list(_Report(trial, blame, verdict, list(filter(trial.works, cures))).attachments())


def script_for(toolchain: Toolchain, expected: str = "") -> Script:
    """The script's limits are on the clock, so they are several times the target's limits on CPU time."""
    limits = toolchain.description.limits
    seconds = 5 * limits.compile_seconds, 5 * max(limits.run_seconds, limits.sleep_seconds)
    compiler = compiler_of(toolchain).replace("{here}", str(toolchain.description.path.parent))
    return Script(toolchain.source_name, compiler, expected, *seconds)


def _at_plainest_level(trial: Trial) -> Trial:
    """A campaign names the cheapest level that fails, but a report prefers one that has no flags."""
    description = trial.toolchain.description
    for level, arguments in description.levels.items():
        is_plainer = not arguments and description.levels[trial.mismatch.cell.level]
        if is_plainer and trial.can_be_cured and trial.shows_it((plain := _at_level(trial, level)).attempt()):
            return plain
    return trial


def _simplified(emitted: Trial, cures: list[Arguments]) -> Trial:
    subject, mismatch, description = emitted.subject, emitted.mismatch, emitted.toolchain.description
    if subject.source.neighbours or emitted.runs_right:
        return emitted
    controls, statuses = _controls(emitted, cures), list[int]()

    def shows(test: Trial) -> bool:
        """Each run must end as the first did, and be right where the program is. Else it is another bug."""
        attempt = test.attempt()
        if not test.shows_it(attempt) or (attempt.last.timed_out and mismatch.kind is not Kind.HANG):
            return False
        if attempt.run and statuses[:1] not in ([], [attempt.last.status]):
            return False
        if controls and not any(_at_level(test, level).works(extra) for level, extra in controls):
            return False
        statuses.append(attempt.last.status)
        return True

    def with_source(source: str) -> Trial:
        return replace(emitted, source=source, checks_itself=True)

    with deep_recursion():
        program = flatten(subject)
    number = 0 if mismatch.run is None else subject.conclusive.index(mismatch.run)
    source = simplest_test(
        program, number, description.emitter, lambda each: shows(with_source(each)), SIMPLIFYING_SECONDS
    )
    test = emitted if source is None else with_source(source)
    if source and description.report.formatter:
        formatted = with_source(test.toolchain.with_source(description.report.formatter, source)[1])
        test = formatted if shows(formatted) else test
    toolchain = with_fewer_flags(test.toolchain, program, lambda each: shows(replace(test, toolchain=each)))
    return replace(test, toolchain=toolchain)


def with_fewer_flags(
    toolchain: Toolchain, program: FlatProgram, shows: Callable[[Toolchain], bool]
) -> Toolchain:
    """Leaves out of a C compiler's command whatever the program and its bug do not need."""
    description = toolchain.description
    first, *rest = description.compile
    optional = set(_NEEDLESS if description.emitter.name == "c" else ())
    optional |= set(() if usage.multiplies_floats(program) else _AGAINST_FUSING)
    # A build that stops before linking cannot tell whether the program needs the library.
    parts = (part for each in program.routines for part in walk.expressions_in(each.body))
    if any(
        isinstance(part, Unary) and part.function in (Function.SQRT, Function.ROUND) for part in parts
    ) or any(each.operation is Operation.SQRT for each in usage.intrinsics(program)):
        optional.discard("-lm")

    def keeping(kept: Arguments) -> Toolchain:
        command = tuple(each for each in first if each in kept or each not in optional)
        return toolchain.described_by(replace(description, compile=(command, *rest)))

    return keeping(fewest([each for each in first if each in optional], lambda kept: shows(keeping(kept))))


def _controls(trial: Trial, cures: list[Arguments]) -> list[tuple[str, Arguments]]:
    """Levels and further arguments with which the same compiler gets the program right, narrowest first."""
    description = trial.toolchain.description
    if cures:
        return [(trial.mismatch.cell.level, each) for each in reversed(cures)]
    levels = filter(trial.toolchain.runs, description.levels)
    return next(([(level, ())] for level in levels if _at_level(trial, level).works()), [])


def _at_level(trial: Trial, level: str) -> Trial:
    return replace(trial, mismatch=replace(trial.mismatch, cell=replace(trial.mismatch.cell, level=level)))


class _Report:
    def __init__(self, trial: Trial, blame: Blame | None, verdict: Verdict, cures: list[Arguments]) -> None:
        self._blame, self._verdict, self._cures = blame, verdict, cures
        self._level, self._table = trial.mismatch.cell.level, trial.toolchain.description.report
        self._runs = trial.mismatch.run is not None
        self._page = Presentation(trial.toolchain, self._level)
        # Under -flto the optimizer runs in the linker, which a test that only compiles never reaches.
        links = self._runs or "-flto" in self._page.facts["flags"]
        directives = self._table.run_test if links else self._table.compile_test
        if trial.checks_itself or not self._runs:
            directed = replace(trial, source=self._page.with_directives(trial.source, directives))
            trial = directed if directives and directed.shows_it(directed.attempt()) else trial
        self._trial, self._attempt = trial, trial.attempt()
        self._expected = "" if trial.checks_itself else transcript.expected(trial.subject)
        self._others = {
            version: (other := replace(trial, toolchain=toolchain), other.attempt())
            for version, toolchain in other_versions(trial.toolchain).items()
        }

    def attachments(self) -> Iterator[Attachment]:
        trial, page = self._trial, self._page
        blame, abort = (
            self._blame,
            None if self._runs else compiler_abort(self._attempt.build),
        )
        guilty = abort.culprit if abort and abort.culprit else blame
        page.facts |= {
            "problem": _PROBLEMS[abort.kind] if abort else "wrong code",
            "message": re.sub(r"^.*?(?:: |$)(?:\S+: error: case\.\w+: )?", "", abort.message, count=1)
            if abort
            else "",
            "pass": guilty.name if guilty else "",
        }
        yield from page.opening(trial.source, self._command())
        yield from self._outcomes()
        yield from page.version()
        yield Attachment("Versions", "".join(sorted(self._versions())))
        if blame:
            yield Attachment("The guilty pass", blame.evidence)
        elif trial.can_be_cured and trial.toolchain.description.diagnosis.gcc_passes:
            yield Attachment("The guilty pass", "None. The test fails with every optional pass off.", "")
        if self._cures:
            yield Attachment(
                "Flags that each cure it", "".join(f"{shlex.join(each)}\n" for each in self._cures)
            )
        if change := bugs.show_workaround(trial.source, listed_bugs(trial)):
            yield Attachment("A change that cures it", change, "diff")
        if self._attempt.confirmation:
            yield Attachment("The emulator", self._attempt.confirmation, "")
        yield Attachment("Verdict", self._verdict.text, "")
        yield from page.link(trial.source, runs=self._runs and not self._attempt.confirmation)
        yield self._script()

    def _command(self) -> str:
        toolchain, description = self._trial.toolchain, self._trial.toolchain.description
        builds, run = toolchain.commands(self._level)
        own = " && ".join(map(shlex.join, [*builds, run] if self._runs else builds))
        if not self._table.command or not self._trial.checks_itself:
            return own
        facts = self._page.facts | {"source": toolchain.source_name, "here": str(description.path.parent)}
        runner = toolchain.runner(self._level)
        facts["emulator"] = " ".join(runner.words) if runner else ""
        settings = [f"{name}={facts[name]}" for name in description.environment if name in facts]
        command = ["env"] * bool(settings) + settings
        command += filter(None, (filled(each, facts) for each in self._table.command))
        finished = toolchain.with_source(tuple(command), self._trial.source)[0]
        is_alike = not finished.succeeded and self._telltale() in finished.output + finished.errors
        return shlex.join(command) if is_alike else own

    def _telltale(self) -> str:
        """Words that the failing command prints, and that would survive a change of the program."""
        finished = self._attempt.last
        printed = finished.errors + finished.output
        if self._runs:
            return printed.partition("\n")[0]
        # A message's detail has `_` in place of whatever varies.
        pieces = re.split(r"(?<![A-Za-z0-9])_(?![A-Za-z0-9])|; ", compiler_abort(finished).detail)
        return max((each.strip() for each in pieces if each in printed), key=len, default="")

    def _outcomes(self) -> Iterator[Attachment]:
        finished = self._attempt.last
        if self._runs and not self._trial.checks_itself:
            yield Attachment("Expected output", excerpt(self._expected))
        else:
            yield Attachment("Expected", "It exits with status 0." if self._runs else "It compiles.", "")
        abort = run_abort(finished) if self._runs else compiler_abort(finished)
        ending = "[stopped at the time limit]\n" if finished.timed_out else f"[{finished.cause}]\n"
        errors, output = (_OF_THIS_MACHINE.sub("", each) for each in (finished.errors, finished.output))
        if finished.timed_out and not self._runs:
            # A driver takes the end of its child for a crash, and what it then prints would mislead.
            yield Attachment("Actual", "The compiler does not end.", "")
        elif printed := excerpt(finished.output if self._runs else output) + excerpt(errors):
            yield Attachment("Actual output", printed + ending * bool(abort))
        else:
            how = "does not end" if finished.timed_out else f"ends with {finished.cause}"
            yield Attachment("Actual", f"It {how}, and prints nothing.", "")

    def _versions(self) -> Iterator[str]:
        yield f"fails: {self._trial.toolchain.version()}\n"
        for version, (other, attempt) in self._others.items():
            result = (
                "works"
                if other.is_right(attempt)
                else "fails"
                if other.shows_it(attempt)
                else "cannot build it"
            )
            yield f"{result}: {version}\n"

    def _script(self) -> Attachment:
        trial, toolchain = self._trial, self._trial.toolchain
        script = script_for(toolchain, self._expected)
        builds, run = toolchain.commands(self._level)
        if self._runs:
            script.runs_wrong(builds, run, hangs=self._attempt.last.timed_out)
        else:
            script.fails(builds, self._telltale(), hangs=self._attempt.last.timed_out)
        for guard in self._guards():
            script.guard(*guard)
        return script.attachment(trial.source)

    def _guards(self) -> Iterator[tuple[list[list[str]], list[str] | None]]:
        """The commands that must succeed on a file that a reducer has changed."""
        trial = self._trial
        working = (other for other, attempt in self._others.values() if other.is_right(attempt))
        if controls := trial.can_be_cured and _controls(trial, self._cures):
            builds, run = trial.toolchain.commands(*controls[0])
            yield builds, run if self._runs else None
        elif not self._verdict.witness and (other := next(working, None)):
            builds, run = other.toolchain.commands(self._level)
            yield builds, run if self._runs else None
        if witness := self._verdict.witness:
            builds, run = witness.toolchain.commands(witness.mismatch.cell.level, _STRICT)
            yield [[word for word in each if word != "-w"] for each in builds], run
