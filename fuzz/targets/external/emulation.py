"""Runs a program that was built for another machine, and tells its failures from those of the emulator."""

import re
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import msgspec

from fuzz.files.toml_file import Strings, Text
from fuzz.targets.external.process import CommandLimits, Finished
from fuzz.targets.external.releases import Release, numbers, releases
from fuzz.targets.processor import has_features

_SLOWDOWN = 3
"""An emulated program gets this many times the target's limit on CPU time."""
_SLOWDOWN_OF_A_REPEAT = 10
_REPORTED_SIGNAL = "uncaught target signal"
"""qemu prints this when the program dies of a signal. It does not when qemu itself does."""
_OWN_MESSAGE = re.compile(rf"^(?:\S*qemu[\w.-]*: (?!{_REPORTED_SIGNAL})|Bail out!)", re.MULTILINE)

Launch: TypeAlias = Callable[[Sequence[str], CommandLimits], Finished]
"""Runs the program, with these words before it."""


class Machine(msgspec.Struct, frozen=True):
    """A machine that a compile-only level builds for, and what can run its code."""

    qemu: Text = ""
    """The emulator's name after `qemu-`. If it is empty, only this processor can run the code."""
    cpus: Strings = ()
    """Values for qemu's -cpu. Programs run on the first, and a failure may be repeated on the last."""
    since: Text = ""
    """The first version of qemu that is trusted with this machine."""
    needs: Strings = ()
    """The features with which this processor runs the code itself."""


class CannotRun(Exception):
    """The program has no run that says anything about the compiler. The message gives the reason."""


@dataclass(frozen=True, slots=True)
class Runner:
    emulator: Release | None = None
    """None for this processor."""
    options: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return (self.emulator.command, *self.options) if self.emulator else ()

    def __str__(self) -> str:
        return " ".join([str(self.emulator or "this processor"), *self.options])

    def run(self, launch: Launch, limits: CommandLimits) -> Finished:
        """Raises `CannotRun` if the runner itself is at fault, or may be."""
        if not self.emulator:
            return launch(self.words, limits)
        # qemu reserves all the address space of a 32-bit machine.
        limits = replace(limits, cpu_seconds=limits.cpu_seconds * _SLOWDOWN, memory_bytes=0)
        finished = launch(self.words, limits)
        if finished.succeeded or finished.timed_out or finished.overflowed:
            return finished
        has_died = not 0 < finished.status < 126 and _REPORTED_SIGNAL not in finished.errors
        if has_died or _OWN_MESSAGE.search(finished.errors):
            raise CannotRun(f"{self.emulator} itself crashes on them")
        return finished


def runners_for(machine: Machine) -> list[Runner]:
    """What may be able to run the machine's code, best first. Raises `CannotRun` if there is nothing."""
    if has_features(machine.needs) and (machine.needs or not machine.qemu):
        return [Runner()]
    if not machine.qemu:
        raise CannotRun("this processor lacks instructions that they may use")
    # These are the names of Debian's two packages, and of conda-forge's.
    installed = releases(rf"qemu-(?:execve-)?{re.escape(machine.qemu)}(?:-static)?")
    if not installed:
        raise CannotRun("no emulator for them is on PATH; install qemu-user")
    trusted = [each for each in installed if numbers(each.version) >= numbers(machine.since)]
    if not trusted:
        raise CannotRun(f"qemu {installed[0].version} is too old for them; they need {machine.since}")
    return [Runner(each, _cpu(machine.cpus[:1])) for each in trusted]


def confirmed_run(
    machine: Machine,
    runners: Sequence[Runner],
    launch: Launch,
    limits: CommandLimits,
    is_right: Callable[[Finished], bool],
) -> tuple[Finished, str]:
    """Runs the program on the first runner. Under an emulator, a wrong run must be wrong in a second way too.

    Also returns, for a report, the sentences that say what those ways were. Raises `CannotRun`.
    """
    first, *others = runners
    finished = first.run(launch, limits)
    if not first.emulator or is_right(finished):
        return finished, ""
    # Translating one instruction at a time keeps qemu's own optimizer from seeing several together.
    stepping = "-one-insn-per-tb" if numbers(first.emulator.version) >= [8, 1] else "-singlestep"
    stepped = Runner(first.emulator, (*_cpu(machine.cpus[-1:]), stepping))
    if not finished.timed_out:
        limits = replace(limits, cpu_seconds=limits.cpu_seconds * _SLOWDOWN_OF_A_REPEAT)
    # Go's runtime catches the signal, and prints its name.
    is_illegal = finished.status == -signal.SIGILL or finished.errors.startswith("SIGILL")
    for second in (*others, stepped):
        if is_illegal and second is stepped:
            raise CannotRun(f"{first.emulator} takes an instruction for illegal, and may just lack it")
        try:
            repeated = second.run(launch, limits)
        except CannotRun:
            continue
        if is_right(repeated):
            raise CannotRun(f"they go wrong under {first} but not under {second}, so qemu may be at fault")
        doubt = (
            " No other version of qemu could repeat it, so qemu may still have one instruction wrong."
            " Try another version or a real processor before filing."
        )
        return finished, f"It fails under {first}, and also under {second}.{doubt * (second is stepped)}"
    raise CannotRun(f"they go wrong under {first}, and nothing could confirm that")


def _cpu(models: Strings) -> tuple[str, ...]:
    return ("-cpu", *models) if models else ()
