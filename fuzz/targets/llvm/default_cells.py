"""The cells in which LLVM compiles as clang has it do: a default pipeline, for a real processor."""

from dataclasses import replace

from fuzz.failure import Cell, Culprit, Kind, Mismatch
from fuzz.processes.cleaner import scratch_folder
from fuzz.subject import Subject
from fuzz.targets.base import Attachment, CellResult
from fuzz.targets.bisection import GuiltyPass, first_bad_pass, passes_run
from fuzz.targets.external.results import is_right
from fuzz.targets.llvm import jobs, modules, output
from fuzz.targets.llvm.machines import VERIFY
from fuzz.targets.llvm.pipelines import DefaultPipeline, default_pipeline_for
from fuzz.targets.mica.jobs import Request
from fuzz.targets.sandboxed import SandboxedTarget

_SLOWER = 4
"""A default pipeline gets this many times the time limit of a drawn list of passes."""


class DefaultCells:
    def __init__(self, target: SandboxedTarget) -> None:
        self._target, self._sandbox = target, target.sandbox
        self._last_guilty: GuiltyPass | None = None

    def run(self, subject: Subject, cell: Cell, *, thorough: bool = False) -> CellResult:
        result = self._run(subject, cell, thorough)
        # The verifier's last line only counts its complaints, and would make one bug of them all.
        if result.abort and "machine code errors" in result.abort.detail:
            reason = output.verifier_complaint(self._traced(subject, cell)[1]) or result.abort.detail
            result.abort = replace(result.abort, message=f"the compiler dies: {reason}", detail=reason)
        return result

    def _run(self, subject: Subject, cell: Cell, thorough: bool = False) -> CellResult:
        pipeline = default_pipeline_for(subject.source, cell.level)
        request = _request(subject, cell, thorough)
        results, death = self._sandbox.call(jobs.run_pipeline, request, cell, pipeline)
        if results or death is None:
            return modules.result_of(subject, cell, results[0])
        result = self._target.result_of_death(cell, death)
        if result.abort and death.stage == jobs.CODE_GENERATOR:
            result.abort = replace(result.abort, culprit=_backend(pipeline))
        return result

    def _traced(self, subject: Subject, cell: Cell, limit: int = -1) -> tuple[CellResult, str]:
        """Builds with at most `limit` optional passes. Returns the result, and all that LLVM printed."""
        with scratch_folder() as folder:
            try:
                self._sandbox.call(jobs.trace, folder / "log", limit)
                return self._run(subject, cell), (folder / "log").read_text(errors="replace")
            finally:
                self._sandbox.refresh()

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        if guilty := self._guilty_pass(subject, mismatch):
            return Culprit(guilty.name, is_pass=True)
        if mismatch.run is None:
            return Culprit(jobs.OPTIMIZER)
        return _backend(default_pipeline_for(subject.source, mismatch.cell.level))

    def _guilty_pass(self, subject: Subject, mismatch: Mismatch) -> GuiltyPass | None:
        """Finds the pass that was running if the compiler died or hung, or else the first that does harm."""

        def fails(limit: int) -> bool:
            return not is_right(subject, self._traced(subject, mismatch.cell, limit)[0])

        runs = passes_run(self._traced(subject, mismatch.cell)[1])
        if mismatch.run is None and mismatch.kind is not Kind.INVALID_IR:
            return GuiltyPass.at(runs, len(runs))
        self._last_guilty = first_bad_pass(runs, fails, self._last_guilty)
        return self._last_guilty

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        pipeline = default_pipeline_for(subject.source, mismatch.cell.level)
        request = _request(subject, mismatch.cell, True)
        texts, _ = self._sandbox.call(jobs.show_modules, request, pipeline)
        if not texts:
            return []
        machine = pipeline.machine
        opt = f"opt -S '-passes=default<O{pipeline.level}>' {machine.flags} case.ll"
        options = [machine.flags, *["-relocation-model=pic"] * machine.is_pic, *[VERIFY] * pipeline.verifies]
        llc = f"llc -O{pipeline.codegen_level} {' '.join(options)} -filetype=obj"
        if mismatch.run is not None:
            when, module, command = "before", texts[0], f"{opt} | {llc} -o case.o"
        elif len(texts) == 1 or mismatch.kind is Kind.INVALID_IR:
            when, module, command = "before", texts[0], opt
        else:
            when, module, command = "after", texts[1], f"{llc} case.ll"
        title = f"The module {when} default<O{pipeline.level}>, case.ll"
        found = [
            Attachment(title, output.trimmed(module), "llvm", ".ll"),
            Attachment("The command", output.commented(command, self._target.version, mismatch.detail), "sh"),
        ]
        if mismatch.run is not None and (guilty := self._guilty_pass(subject, mismatch)):
            text = f"{guilty.name} on {guilty.unit}, which is optional pass {guilty.limit} of the build\n"
            found.append(Attachment("The guilty pass", text))
        return found


def _backend(pipeline: DefaultPipeline) -> Culprit:
    return Culprit(f"LLVM's {pipeline.machine.architecture} backend")


def _request(subject: Subject, cell: Cell, thorough: bool = False) -> Request:
    request = modules.request(subject, cell, thorough=thorough)
    return replace(request, compile_seconds=_SLOWER * request.compile_seconds)
