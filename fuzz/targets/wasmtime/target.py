"""Wasmtime as a target: one cell for each of Cranelift's levels, with its verifier on."""

import importlib.metadata
import platform
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from fuzz.checkout.build import EMITTERS, Digests, emitter_sources
from fuzz.emit import lowered, transcript
from fuzz.emit.wat.program import WatEmitter
from fuzz.emit.wat.script import wast_script
from fuzz.emit.wat.values import VECTOR_BYTES
from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit, Kind, Mismatch
from fuzz.generate.core.choices import SeededChoices
from fuzz.processes.sandbox.client import Sandbox
from fuzz.processes.sandbox.watchdog import Death
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, Attachment, CellResult
from fuzz.targets.difference import wrong_behaviour
from fuzz.targets.external.results import result_of_output
from fuzz.targets.forms import failing_forms, forms_of, merged, source_of, sources_to_store
from fuzz.targets.sandboxed import SandboxedTarget
from fuzz.targets.script import Script, excerpt
from fuzz.targets.wasmtime import jobs
from mica.outcome import Limit, Outcome
from mica.tree import walk
from mica.tree.types import Vector

_LEVELS = {"none": "0", "speed": "2", "speed_and_size": "s"}
"""Cranelift's levels, and their names on wasmtime's command line."""
_LEAST_VERSION = 51
_INSTALL = f"try: pip install 'wasmtime>={_LEAST_VERSION}'"
_PERCENTS = {"regalloc_checker=true": 30, "regalloc_algorithm=single_pass": 15, "target=pulley64": 15}
"""The settings that a program may draw. Pulley is wasmtime's interpreter, and a backend of Cranelift."""
_X86_VECTORS = tuple(f"has_{each}=false" for each in ("avx512vl", "avx2", "avx", "sse42", "sse41", "ssse3"))
"""The vector extensions, newest first. An older processor lacks the first few. Cranelift needs only SSE2."""
_X86_SCALARS = tuple(f"has_{each}=false" for each in ("bmi1", "bmi2", "lzcnt", "popcnt"))
"""Without one of these extensions, Cranelift selects other instructions for shifts or for counting bits."""
_NO_ALIAS_ANALYSIS = "enable_alias_analysis=false"
_THOROUGH_FACTOR = 5
_FRAME_OVERHEAD = 256
"""The most bytes that a call needs for its return address and the registers that it saves."""
_PANIC = re.compile(r"panicked at (?:\S*/)?((?:cranelift|crates|regalloc)\S+?):?\n(.*)")
_VARYING = re.compile(r"0x[0-9a-f]+|\b(?:v|p|inst|block|func|function\[)\d+|::\w+$")


class WasmtimeTarget(SandboxedTarget):
    name = "wasmtime"
    gains_little_from = frozenset({"nests"})
    omitted_features = frozenset({"wide_vectors"})
    """WebAssembly has none. A case with one still runs, on arrays."""

    def __init__(self) -> None:
        try:
            version = importlib.metadata.version("wasmtime")
        except importlib.metadata.PackageNotFoundError:
            raise SetupError(f"target wasmtime needs the Python package of that name; {_INSTALL}") from None
        if int(version.partition(".")[0]) < _LEAST_VERSION:
            raise SetupError(f"target wasmtime cannot use wasmtime {version}, which is too old; {_INSTALL}")
        super().__init__(Sandbox())
        self.version, self._emitter = f"wasmtime {version}", WatEmitter()
        self._x86_flags = (*_X86_VECTORS, *_X86_SCALARS) if platform.machine() == "x86_64" else ()
        self.load("its library", jobs.load)

    def sources(self) -> dict[str, Digests]:
        return {EMITTERS: emitter_sources()}

    def draw(self, batch: Sequence[Source]) -> list[Source]:
        return [each if self.flags(each) else self._with_drawn_flags(each) for each in batch]

    def _with_drawn_flags(self, source: Source) -> Source:
        choices = SeededChoices(f"{source.seed} wasmtime")
        flags = [flag for flag, percent in _PERCENTS.items() if choices.chance(percent)]
        if self._x86_flags and "target=pulley64" not in flags:
            if choices.chance(50):
                flags += _X86_VECTORS[: 1 + choices.below(len(_X86_VECTORS))]
            if choices.chance(25):
                flags.append(choices.pick(_X86_SCALARS))
        return replace(source, flags=(*source.flags, *((self.name, flag) for flag in flags)))

    def why_no_cells(self, subject: Subject) -> str | None:
        unknown = [flag for flag in self.flags(subject.source) if flag not in (*_PERCENTS, *self._x86_flags)]
        return f"has no setting {unknown[0]!r} on this machine" if unknown else None

    def cells(self, subject: Subject) -> list[Cell]:
        if not subject.conclusive or self.why_no_cells(subject):
            return []
        return [Cell(self.name, self.name, level) for level in _LEVELS]

    def run_in_sandbox(self, subject: Subject, cells: Sequence[Cell], thorough: bool) -> list[CellResult]:
        (subject, *_), factor = subject.programs, _THOROUGH_FACTOR if thorough else 1
        requests = {form: self._request(form, factor) for form in forms_of(subject)}
        return [merged(subject, [self._run(*each, cell)[0] for each in requests.items()]) for cell in cells]

    def _failing_form(self, subject: Subject, mismatch: Mismatch) -> Subject:
        def run(form: Subject) -> CellResult:
            return self._run(form, self._request(form), mismatch.cell)[0]

        return failing_forms(subject.programs[0], mismatch, run)[0][0]

    def sources_to_store(self, subject: Subject, mismatches: Sequence[Mismatch]) -> dict[str, str]:
        return {} if subject.source.neighbours else sources_to_store(subject, self.name, self._emitter)

    def _request(self, subject: Subject, factor: int = 1) -> jobs.Request:
        text, runs = self._module(subject), [subject.executions[index] for index in subject.conclusive]
        work = sum(run.steps + len(run.outcome.output) + 32 * len(run.outcome.accesses) for run in runs)
        run_seconds = 0.5 + 1e-3 * len(runs) + 1e-5 * work
        return jobs.Request(text, subject.conclusive, factor * (2 + 2e-5 * len(text)), factor * run_seconds)

    def _module(self, subject: Subject) -> str:
        return source_of(subject, self.name, self._emitter)

    def _run(
        self, subject: Subject, request: jobs.Request, cell: Cell, *extra: str
    ) -> tuple[CellResult, str]:
        """Builds and runs one cell. Returns its result, and what the module or the compiler printed."""
        flags = (*self.flags(subject.source), *extra)
        replies, death = self.sandbox.call(jobs.run_module, request, cell.level, flags)
        if death and not replies:
            return self.result_of_death(cell, death), death.errors
        (reply,) = replies
        assert isinstance(reply, jobs.Reply)
        if reply.timed_out:
            return CellResult(cell, abort=Abort.hung_compiler()), ""
        if reply.refusal:
            return CellResult(cell, abort=_refusal(reply.refusal)), reply.refusal
        if reply.stack_is_full and (rest := self._without_deep_run(subject, reply.output)):
            if not rest.conclusive:
                return CellResult(cell), reply.crash
            return self._run(rest, self._request(rest, _THOROUGH_FACTOR), cell, *extra)
        crash = Abort(Kind.RUN_CRASH, f"the module stops with {reply.crash}") if reply.crash else None
        return result_of_output(subject, cell, reply.output, crash), reply.output + reply.crash

    def _without_deep_run(self, subject: Subject, output: str) -> Subject | None:
        """Marks the run that filled the stack as inconclusive, if right code could have filled it too.

        Returns None if the reference's calls on that input are too shallow for that, even if each of them
        kept every value of the largest routine in its frame. The recursion has then run away.
        """
        finished = len(transcript.parse(output)[0])
        if finished >= len(subject.conclusive):
            return None
        frame_bytes = max(
            sum(
                VECTOR_BYTES if isinstance(value.type, Vector) else 8
                for value in chain(each.variables, walk.expressions_in(each.body))
            )
            for each in lowered(subject, self._emitter).routines
        )
        runs = list(subject.executions)
        run = runs[index := subject.conclusive[finished]]
        if run.depth * (_FRAME_OVERHEAD + frame_bytes) < jobs.STACK_BYTES:
            return None
        runs[index] = replace(run, outcome=Outcome("", limit=Limit.STACK))
        rest = Subject(replace(subject.source, emitted=()), subject.program, subject.max_steps)
        rest.executions = tuple(runs)
        return rest

    def _works(self, subject: Subject, cell: Cell, *extra: str) -> bool:
        result = self._run(subject, self._request(subject), cell, *extra)[0]
        return not any(wrong_behaviour(subject, [result]))

    def culprit_of(self, death: Death) -> Culprit | None:
        """Cranelift compiles in one stage, so `blame` always knows more."""
        return None

    def crash_of(self, death: Death) -> Abort:
        if not (panic := _PANIC.search(death.errors)):
            return super().crash_of(death)
        place, words = panic.groups()
        detail = re.sub(r"\d+", "_", words.partition(":")[0][:80])
        message = f"the compiler panics at {place}: {words[:200]}"
        return Abort(Kind.COMPILER_CRASH, message, f"{place}: {detail}")

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        """Cranelift can turn off only its optimizer and its alias analysis, so only those can be blamed."""
        subject, cell = self._failing_form(subject, mismatch), mismatch.cell
        if cell.level == "none" or not self._works(subject, replace(cell, level="none")):
            return Culprit(self.name)
        cured = self._works(subject, cell, _NO_ALIAS_ANALYSIS)
        return Culprit("alias analysis" if cured else "egraph", is_pass=True)

    def quick_attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        subject = self._failing_form(subject, mismatch)
        options = [f"-O opt-level={_LEVELS[mismatch.cell.level]}", "-C cranelift-debug-verifier=y"]
        options.append(f"-W max-wasm-stack={jobs.STACK_BYTES}")
        for flag in self.flags(subject.source):
            options.append(f"--{flag}" if flag.startswith("target=") else f"-C cranelift-{flag}")
        script = wast_script(subject, self._module(subject))
        command, tester = f"wasmtime wast {' '.join(options)} case.wast", Script("case.wast", "wasmtime")
        tester.fails([shlex.split(command)], "", hangs=mismatch.kind is Kind.HANG)
        return [
            Attachment("The test, case.wast", script, "wat", ".wast"),
            Attachment("The command", f"# {self.version}\n{command}\n", "sh"),
            tester.attachment(script),
        ]

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        subject = self._failing_form(subject, mismatch)
        result, printed = self._run(subject, self._request(subject), mismatch.cell)
        return [
            *self.quick_attachments(subject, mismatch),
            Attachment("Expected output", excerpt(transcript.expected(subject))),
            Attachment("What the compiler prints" if result.abort else "Actual output", excerpt(printed)),
        ]


def _refusal(message: str) -> Abort:
    """Finds the reason in wasmtime's refusal: the verifier's complaint, or else the last of its causes."""
    complaint = re.search(r"; error: (.*)", message)
    reason = (complaint[1] if complaint else message.strip().splitlines()[-1]).strip()[:200]
    if complaint:
        return Abort(Kind.INVALID_IR, f"Cranelift's verifier says: {reason}", _VARYING.sub("_", reason))
    return Abort(
        Kind.WRONG_DIAGNOSTIC, f"the compiler refuses a valid module: {reason}", _VARYING.sub("_", reason)
    )
