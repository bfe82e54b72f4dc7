"""What Mica, LLVM and wasmtime share: each is a library, which compiles and runs programs in a sandbox."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit, Kind
from fuzz.processes.sandbox.client import Sandbox
from fuzz.processes.sandbox.watchdog import Death, Watchdog
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, CellResult, Target

Reply = TypeVar("Reply")


class SandboxedTarget(Target):
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox

    def load(self, library: str, job: Callable[[Watchdog], Iterator[Reply]]) -> Reply:
        """Returns the reply of a job that loads the library. Raises `SetupError` if the job dies."""
        replies, death = self.sandbox.call(job)
        if death:
            self.close()
            reason = death.last_error_line or death.cause
            raise SetupError(f"target {self.name} cannot load {library}: {reason}")
        return replies[0]

    def flags(self, source: Source) -> tuple[str, ...]:
        """The flags that the source holds for this target."""
        return tuple(flag for target, flag in source.flags if target == self.name)

    def run(self, subject: Subject, cells: Sequence[Cell], *, thorough: bool = False) -> list[CellResult]:
        if thorough:
            self.sandbox.refresh()
        return self.run_in_sandbox(subject, cells, thorough) if cells else []

    @abstractmethod
    def run_in_sandbox(self, subject: Subject, cells: Sequence[Cell], thorough: bool) -> list[CellResult]:
        """Does the work of `run`. For a thorough run, the sandbox has just been given a fresh process."""

    def result_of_death(self, cell: Cell, death: Death) -> CellResult:
        """The result of a cell whose job died, either while it compiled or while it ran an input."""
        if death.input is None:
            abort = Abort.hung_compiler(self.culprit_of(death)) if death.timed_out else self.crash_of(death)
            return CellResult(cell, abort=abort)
        if death.timed_out:
            return CellResult(cell, {death.input: Abort(Kind.HANG, "the reference ends, and this does not")})
        crash = Abort(Kind.RUN_CRASH, f"the machine code dies of {death.cause}")
        return CellResult(cell, {death.input: crash})

    def culprit_of(self, death: Death) -> Culprit | None:
        """The stage in which the compiler died or hung, or None if `blame` can tell more."""
        return Culprit(death.stage or "sandbox")

    def crash_of(self, death: Death) -> Abort:
        """Describes a compiler's death. A target that can read its library's last words overrides this."""
        message = ": ".join(filter(None, (f"the compiler dies of {death.cause}", death.last_error_line)))
        return Abort(Kind.COMPILER_CRASH, message, death.cause, self.culprit_of(death))

    @property
    def live_cpu_seconds(self) -> float:
        return self.sandbox.live_cpu_seconds

    def close(self) -> None:
        self.sandbox.close()
