"""Carries out a target file's commands: one source text, built at one level and run, in a scratch folder."""

import copy
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzz.emit import emit, transcript
from fuzz.errors import SetupError
from fuzz.processes.cleaner import scratch_folder
from fuzz.subject import FUZZING_STEPS, Subject
from fuzz.targets.base import Unrun
from fuzz.targets.external.counters import read_counters
from fuzz.targets.external.description import Description
from fuzz.targets.external.emulation import CannotRun, Runner, confirmed_run, runners_for
from fuzz.targets.external.installation import Installation
from fuzz.targets.external.linking import Linker
from fuzz.targets.external.machine import require_sound_machine
from fuzz.targets.external.messages import was_killed
from fuzz.targets.external.process import CommandLimits, Finished, run_limited
from fuzz.targets.external.tables import PLACEHOLDER, Arguments
from fuzz.targets.proof import known_program

_MEGABYTE = 1 << 20
_LARGEST_BUILD = 1 << 30
_PROGRAM = "./case"
_THOROUGH_FACTOR = 5
_FIRST_SLEEP_SECONDS = 10
"""How long a command may sleep until one attempt has shown how long these commands usually do."""
_SLEEP_FACTOR = 10
"""A command that waits for a container or another machine may sleep this many times its longest so far."""
_VERSION_TRIES = 3
_ORDINARY_CHARACTERS = 20_000
"""The time limits are for a Mica text of up to this many characters, and grow beyond it."""
_DISCOUNT_IN_A_BATCH = 4
"""Further programs add less, or a batch would wait minutes for a hang. A thorough attempt makes up for it."""
_ORDINARY_STEPS = 50 * FUZZING_STEPS
"""They also grow if the reference takes more than this many steps in one run."""


@dataclass(frozen=True, slots=True)
class Attempt:
    build: Finished
    """The compile command that failed, or else the last one."""
    run: Finished | None = None
    """None if the build failed, or the program was only compiled."""
    counters: dict[str, int] | None = None
    log: str = ""
    """What all the compile commands printed on standard error."""
    unrun: Unrun | None = None
    is_spoilt: bool = False
    """Whether it is unrun for something in the source, on a machine where other programs run."""
    confirmation: str = ""
    """For a wrong run under an emulator, the sentences that say which it was and what confirmed it."""

    @property
    def last(self) -> Finished:
        return self.run or self.build


@dataclass(slots=True)
class _Habits:
    """What the commands have shown so far. All copies of a toolchain share it."""

    longest_sleep: float = 0.0
    """That of any command that succeeded."""
    sleep_is_known: bool = False
    compiler_hangs: bool = False
    """Whether one program has met the compiler's limit, and no thorough build has ended since."""
    confirmed_hangs: dict[tuple[str, str], Attempt] = field(default_factory=dict)
    """The thorough attempts that met a limit, by source and commands, so that none is waited for twice."""


class Toolchain:
    """Commands run in the scratch folder and name its files by relative paths, as a bug report does.

    Each method raises `SetupError` on trouble with the machine.
    """

    def __init__(self, description: Description) -> None:
        """Raises `SetupError` if a command is not installed."""
        self.description = description
        self.source_name = f"case{description.emitter.suffix}"
        self._habits = _Habits()
        self._unflagged = self
        self._proven: dict[str, list[Runner] | str] = {}
        """For each machine, by its flag or else its level, the runners that work or why none does."""
        self._linker = Linker(description.link)
        commands = [
            self._expand(command, level)
            for command in (*description.compile, description.run, description.version)
            for level in description.levels.values()
            if command and "{program}" not in command[0]
        ]
        self.installation = Installation(description, commands)

    def with_flags(self, flags: Sequence[str]) -> "Toolchain":
        """The same commands, with these flags from the pools."""
        return self.described_by(self.description.with_flags(flags))

    def described_by(self, description: Description) -> "Toolchain":
        """The same programs, with other arguments."""
        changed = copy.copy(self)
        changed.description = description
        return changed

    def runs(self, level: str) -> bool:
        return level not in self.description.compile_only or self.runner(level) is not None

    def runner(self, level: str) -> Runner | None:
        """What runs the programs of the level's machine, if it has one and anything can."""
        try:
            return self._runners(level)[0] if level in self.description.machines else None
        except CannotRun:
            return None

    def version(self) -> str:
        """The first line that the version command prints."""
        if not self.description.version:
            return "unknown"
        for _ in range(_VERSION_TRIES):
            finished = self.ask(self.description.version)
            lines = f"{finished.output}\n{finished.errors}".strip().splitlines()
            if finished.status == 0 and lines:
                # LLVM's own builds print a heading first.
                return lines[len(lines) > 1 and lines[0].startswith("LLVM (")].strip()[:200]
            if finished.timed_out:
                raise SetupError(f"target file {self.description.path}: 'version' does not finish")
        said = f": {lines[0][:200]}" if lines else " and prints nothing"
        raise SetupError(f"target file {self.description.path}: 'version' ends with {finished.cause}{said}")

    def ask(self, command: Arguments, level: Arguments = ()) -> Finished:
        """Runs a command that needs no source file."""
        with scratch_folder() as folder:
            return self._run_plainly(command, folder, level)

    def attempt(
        self,
        source: str,
        level: str,
        extra: Arguments = (),
        *,
        scale: int = 1,
        programs: int = 1,
        thorough: bool = False,
        count: bool = False,
        expected: Sequence[Subject] = (),
        runners: Sequence[Runner] = (),
    ) -> Attempt:
        """Builds and runs the source. `extra` follows the level's arguments, and `count` reads the counters.

        `scale` multiplies the limits on CPU time, for a large program. `thorough` raises every time limit.
        The limit on output holds for each of the `programs` in the source.

        On another machine a run that fails is confirmed, as is one that does not print what the `expected`
        programs should. `runners` take the place of those that have been proven for the machine.
        """
        counters = self.description.counters if count else None
        counters = counters if counters and counters.are_read_at(level) else None
        builds = self._build_commands(level, extra + (counters.arguments if counters else ()))
        key = source, str([builds, self._run_command(level, extra), runners])
        if thorough and key in self._habits.confirmed_hangs:
            return self._habits.confirmed_hangs[key]

        def noted(attempt: Attempt) -> Attempt:
            if not attempt.last.timed_out:
                self._habits.confirmed_hangs.pop(key, None)
            elif thorough:
                self._habits.confirmed_hangs[key] = attempt
            return attempt

        with scratch_folder() as folder:
            (folder / self.source_name).write_text(source, encoding="utf-8")
            printed, log = [], ""
            for command in builds:
                build = self._run(command, folder, self._limits(scale, programs, thorough=thorough))
                if thorough or (build.timed_out and programs == 1):
                    self._habits.compiler_hangs = build.timed_out
                log += build.errors
                if not build.succeeded:
                    return noted(Attempt(build, log=log))
                printed += [build.output, build.errors]
            if counters and counters.files:
                printed = _read_files(folder, counters.files)
            found = (
                read_counters(counters, self.description.levels[level], source, printed) if counters else None
            )
            if count and self.description.dead_calls:
                found = found or {}
            limits = self._limits(scale, programs, thorough=thorough, running=True)
            if level in self.description.compile_only:
                self._habits.sleep_is_known |= self.description.compile_only.issuperset(
                    self.description.levels
                )
                built = Attempt(build, None, found, log)
                return noted(self._on_machine(built, level, folder, limits, expected, runners))
            run = self._run(self._run_command(level, extra), folder, limits)
        self._habits.sleep_is_known |= run.succeeded
        return noted(Attempt(build, run, found, log))

    def _on_machine(
        self,
        built: Attempt,
        level: str,
        folder: Path,
        limits: CommandLimits,
        expected: Sequence[Subject],
        runners: Sequence[Runner],
    ) -> Attempt:
        """Links and runs what a compile-only level has built, if it has a machine."""
        if level not in self.description.machines:
            return built
        flag, machine = self.description.machines[level]
        outcomes = [each.executions[index].outcome for each in expected for index in each.conclusive]

        def launch(words: Sequence[str], limits: CommandLimits) -> Finished:
            return self._run([*words, _PROGRAM], folder, limits)

        def is_right(run: Finished) -> bool:
            return run.succeeded and (not expected or transcript.parse(run.output) == (outcomes, ""))

        try:
            runners = runners or self._runners(level)
            self._linker.link(flag, folder, self._run_plainly)
            run, confirmation = confirmed_run(machine, runners, launch, limits, is_right)
        except CannotRun as reason:
            return replace(built, unrun=Unrun(flag, str(reason)), is_spoilt=bool(runners))
        return replace(built, run=run, confirmation=confirmation)

    def _runners(self, level: str) -> list[Runner]:
        """The runners under which the known program is right on the level's machine. Raises `CannotRun`."""
        flag, _ = self.description.machines[level]
        if (flag or level) not in self._proven:
            try:
                self._proven[flag or level] = self._unflagged.with_flags([flag])._prove_runners(level)
            except CannotRun as reason:
                self._proven[flag or level] = str(reason)
        if isinstance(proven := self._proven[flag or level], str):
            raise CannotRun(proven)
        return proven

    def _prove_runners(self, level: str) -> list[Runner]:
        known = known_program(self.description.omit, strict=True)
        source, problems = emit(known, self.description.emitter), {}
        runners = runners_for(self.description.machines[level][1])
        for runner in runners:
            attempt = self.attempt(source, level, thorough=True, runners=[runner])
            if not attempt.run or transcript.parse(attempt.run.output) != (list(known.outcomes), ""):
                wrong = f"a known program goes wrong under {runner.emulator or runner}"
                problems[runner] = attempt.unrun.reason if attempt.unrun else wrong
        if len(problems) == len(runners):
            raise CannotRun(problems[runners[0]])
        return [each for each in runners if each not in problems]

    def assemble(self, source: str, level: str, scale: int) -> tuple[Finished, str]:
        """Compiles with the arguments of [dead_calls]. Also returns what the compiler wrote."""
        assert self.description.dead_calls
        with scratch_folder() as folder:
            (folder / self.source_name).write_text(source, encoding="utf-8")
            build = self._run(self.assembly_command(level), folder, self._limits(scale, 1, thorough=True))
            # The glob may match the source, which names every marker.
            (folder / self.source_name).unlink(missing_ok=True)
            return build, "\n".join(_read_files(folder, self.description.dead_calls.files))

    def assembly_command(self, level: str) -> list[str]:
        assert self.description.dead_calls
        return self._build_commands(level, self.description.dead_calls.arguments)[0]

    def with_source(self, command: Arguments, source: str) -> tuple[Finished, str]:
        """Runs any command beside the source file. Also returns the file as the command leaves it."""
        with scratch_folder() as folder:
            (folder / self.source_name).write_text(source, encoding="utf-8")
            finished = self._run_plainly(command, folder)
            return finished, "".join(_read_files(folder, self.source_name))

    def commands(self, level: str, extra: Arguments = ()) -> tuple[list[list[str]], list[str]]:
        """The commands that build the program, and the one that runs it."""
        builds = self._build_commands(level, extra)
        if runner := self.runner(level):
            links = map(self._expand, self._linker.commands(self.description.machines[level][0]))
            return [*builds, *links], [*runner.words, _PROGRAM]
        return builds, self._run_command(level, extra)

    def script(self, level: str) -> str:
        """The commands of an attempt, as one would type them."""
        builds, run = self.commands(level)
        commands = [*builds, run] if self.runs(level) else builds
        return "".join(f"{shlex.join(command)}\n" for command in commands)

    def _run_plainly(self, command: Sequence[str], folder: Path, level: Arguments = ()) -> Finished:
        return self._run(self._expand(command, level), folder, self._limits(1, 1, thorough=True))

    def _run(self, command: list[str], folder: Path, limits: CommandLimits) -> Finished:
        finished = run_limited(command, folder, limits)
        if was_killed(finished):
            # Most likely a person or the kernel's out-of-memory killer did it, so it must happen twice.
            finished = run_limited(command, folder, limits)
        if finished.succeeded:
            self._habits.longest_sleep = max(self._habits.longest_sleep, finished.longest_sleep)
        else:
            require_sound_machine(finished, folder, limits)
        return finished

    def _build_commands(self, level: str, extra: Arguments) -> list[list[str]]:
        commands = self.description.compile
        if not any("{level}" in command for command in (*commands, self.description.run)):
            commands = ((*commands[0], "{level}"), *commands[1:])
        if level in self.description.filters:
            commands = (commands[0], self.description.filters[level], *commands[1:])
        return [self._at_level(command, level, extra) for command in commands]

    def _run_command(self, level: str, extra: Arguments) -> list[str]:
        return self._at_level(self.description.run, level, extra)

    def _at_level(self, command: Arguments, level: str, extra: Arguments) -> list[str]:
        """An argument that sets one of the target's variables goes to `env`. The last value holds."""
        given, names = self.description.levels[level] + extra, self.description.environment
        settings = {name: each for each in given if (name := each.partition("=")[0]) in names}
        arguments = tuple(each for each in given if each.partition("=")[0] not in names)
        return self._expand(("env", *settings.values(), *command) if settings else command, arguments)

    def _limits(self, scale: int, programs: int, *, thorough: bool, running: bool = False) -> CommandLimits:
        given, factor = self.description.limits, _THOROUGH_FACTOR if thorough else 1
        sleep_seconds = factor * max(given.sleep_seconds, _SLEEP_FACTOR * self._habits.longest_sleep)
        output = given.output_mb * _MEGABYTE * programs
        seconds = given.run_seconds if running else given.compile_seconds
        if self._habits.compiler_hangs and not (running or thorough):
            # Shrinking a hang waits for the limit dozens of times, and a thorough build has the last word.
            seconds = max(1, seconds // _THOROUGH_FACTOR)
        return CommandLimits(
            cpu_seconds=seconds * scale * factor,
            sleep_seconds=sleep_seconds
            if self._habits.sleep_is_known
            else max(sleep_seconds, _FIRST_SLEEP_SECONDS),
            memory_bytes=given.memory_mb * _MEGABYTE,
            output_bytes=output,
            file_bytes=output if running else _LARGEST_BUILD,
            deep_stack=running,
        )

    def _expand(self, command: Sequence[str], level: Arguments = ()) -> list[str]:
        values = {"source": self.source_name, "program": _PROGRAM, "here": str(self.description.path.parent)}
        arguments = [
            each for argument in command for each in (level if argument == "{level}" else [argument])
        ]
        return [PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in arguments]


def time_scale(subjects: Sequence[Subject]) -> int:
    steps = max(subject.executions[index].steps for subject in subjects for index in subject.conclusive)
    *others, longest = sorted(len(subject.text) for subject in subjects)
    length = longest + sum(others) // _DISCOUNT_IN_A_BATCH
    return 1 + length // _ORDINARY_CHARACTERS + steps // _ORDINARY_STEPS


def _read_files(folder: Path, glob: str) -> list[str]:
    files = sorted(path for path in folder.glob(glob) if path.is_file())
    return [path.read_text(encoding="utf-8", errors="replace") for path in files]
