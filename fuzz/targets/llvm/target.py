"""llvmlite's LLVM as a target."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fuzz.checkout.build import EMITTERS, MICA, Digests, emitter_sources, mica_sources
from fuzz.emit import spelling_for
from fuzz.failure import Cell, Culprit, Kind, Mismatch, Signature
from fuzz.generate.core.choices import SeededChoices
from fuzz.processes.sandbox.watchdog import Death
from fuzz.search import fewest, first_failing
from fuzz.subject import Source, Subject
from fuzz.targets.base import Abort, Attachment, CellResult
from fuzz.targets.llvm import jobs, machines, modules, output, pipelines
from fuzz.targets.llvm.default_cells import DefaultCells
from fuzz.targets.llvm.pipelines import LEVELS, Pipeline, pipeline_for
from fuzz.targets.mica.jobs import Request
from fuzz.targets.mica.server import mica_sandbox
from fuzz.targets.sandboxed import SandboxedTarget

_NO_PASS = Culprit("LLVM's code generator, or the IR that it is given")
_MERGED_PHIS = Culprit("newgvn's merging of phis that refer to themselves")
"""A bug of LLVM 22.1, which docs/found.md describes."""


class LlvmTarget(SandboxedTarget):
    name = "llvm"

    def __init__(self) -> None:
        super().__init__(mica_sandbox())
        self.version = self.load("llvmlite", jobs.show_version)
        self._default_cells = DefaultCells(self)

    def draw(self, batch: Sequence[Source]) -> list[Source]:
        return [self._drawn(each) for each in batch]

    def _drawn(self, source: Source) -> Source:
        """A variation keeps the machines and the pipelines that its parent holds."""
        if pipelines.holds_pipelines(source):
            return source
        choices, held = SeededChoices(f"{source.seed} llvm"), pipelines.machine_flags(source)
        flags = [] if held else machines.draw_flags(choices)
        flags += pipelines.draw_pipelines(
            choices, [each for each in held or flags if each in machines.MACHINES]
        )
        spelling = spelling_for(modules.EMITTER, source)
        return replace(
            source, spelling=spelling, flags=(*source.flags, *((self.name, each) for each in flags))
        )

    def why_no_cells(self, subject: Subject) -> str | None:
        return pipelines.why_unusable(subject.source)

    def why_untested(self, subject: Subject) -> str | None:
        machine = machines.machines_by_level(pipelines.machine_flags(subject.source)).get(machines.HOST_LEVEL)
        if machine and not machine.runs_here:
            return f"this processor cannot run its code for {machine.flags!r}"
        return None

    def sources(self) -> dict[str, Digests]:
        """Its results depend on Mica's source, since some cells get the IR that Mica makes."""
        return {MICA: mica_sources(), EMITTERS: emitter_sources()}

    def sources_to_store(self, subject: Subject, mismatches: Sequence[Mismatch]) -> dict[str, str]:
        is_emitted = any(pipelines.is_emitted(subject.source, each.cell.level) for each in mismatches)
        return {self.name: modules.emitted_text(subject)} if is_emitted else {}

    def cells(self, subject: Subject) -> list[Cell]:
        if not subject.conclusive or self.why_no_cells(subject):
            return []
        levels = (*LEVELS, *machines.machines_by_level(pipelines.machine_flags(subject.source)))
        return [Cell(self.name, self.name, level) for level in levels]

    def run_in_sandbox(self, subject: Subject, cells: Sequence[Cell], thorough: bool) -> list[CellResult]:
        return [
            self._run(subject, modules.request(subject, cell, thorough=thorough), cell)
            if cell.level in LEVELS
            else self._default_cells.run(subject, cell, thorough=thorough)
            for cell in cells
        ]

    def _run(
        self, subject: Subject, request: Request, cell: Cell, pipeline: Pipeline | None = None
    ) -> CellResult:
        pipeline = pipeline or pipeline_for(subject.source, cell.level)
        results, death = self.sandbox.call(jobs.run_pipeline, request, cell, pipeline)
        if results or death is None:
            return modules.result_of(subject, cell, results[0])
        return self.result_of_death(cell, death)

    def culprit_of(self, death: Death) -> Culprit | None:
        """If one of LLVM's passes was running, `blame` finds which."""
        return None if death.stage in (jobs.OPTIMIZER, jobs.CODE_GENERATOR) else super().culprit_of(death)

    def crash_of(self, death: Death) -> Abort:
        abort = super().crash_of(death)
        if reason := output.crash_reason(death.last_error_line):
            return replace(abort, message=f"the compiler dies of {death.cause}: {reason}", detail=reason)
        return abort

    def blame(self, subject: Subject, mismatch: Mismatch) -> Culprit:
        if mismatch.cell.level not in LEVELS:
            return self._default_cells.blame(subject, mismatch)
        pipeline = self._guilty_prefix(subject, mismatch)
        if self._merges_phis(subject, mismatch, pipeline):
            return _MERGED_PHIS
        return Culprit(pipeline.passes[-1], is_pass=True) if pipeline.passes else _NO_PASS

    def identify(self, signature: Signature) -> str | None:
        return _MERGED_PHIS.name if signature.culprit == _MERGED_PHIS else None

    def _merges_phis(self, subject: Subject, mismatch: Mismatch, guilty: Pipeline) -> bool:
        """Recognizes the known bug: it needs two such phis, and goes once each loop has one back edge."""
        if mismatch.run is None or guilty.passes[-1:] != ("newgvn",):
            return False
        before = guilty.passes[:-1]
        if (
            output.self_referring_phis(self._module(subject, mismatch.cell, replace(guilty, passes=before)))
            < 2
        ):
            return False
        return not self._trial(subject, mismatch)(
            replace(guilty, passes=(*before, "loop-simplify", "newgvn"))
        )

    def attachments(self, subject: Subject, mismatch: Mismatch) -> list[Attachment]:
        if mismatch.cell.level not in LEVELS:
            return self._default_cells.attachments(subject, mismatch)
        pipeline = self._needed_pipeline(subject, mismatch)
        found = [Attachment("The pipeline", self._summary(subject, mismatch, pipeline))]
        before = self._module(subject, mismatch.cell, replace(pipeline, passes=pipeline.passes[:-1]))
        if not pipeline.passes:
            return [*found, Attachment("The module, case.ll", before, "llvm", ".ll")]
        guilty = pipeline.passes[-1]
        if mismatch.kind is Kind.COMPILER_CRASH and len(pipeline.passes) > 1:
            afresh = replace(modules.request(subject, mismatch.cell), text=before)
            _, death = self.sandbox.call(jobs.show_modules, afresh, Pipeline(None, (guilty,), False))
            if not death:
                # It depends on what earlier passes leave outside the IR, such as cached analyses.
                first = self._module(subject, mismatch.cell, replace(pipeline, passes=()))
                title = f"The module before any pass, case.ll; {guilty} alone does not fail"
                return [
                    *found,
                    Attachment(title, first, "llvm", ".ll"),
                    self._command(pipeline.passes, mismatch),
                ]
        found.append(Attachment(f"The module before {guilty}, case.ll", before, "llvm", ".ll"))
        found.append(self._command([guilty], mismatch))
        if mismatch.run is not None or mismatch.kind is Kind.INVALID_IR:
            change = output.difference(before, self._module(subject, mismatch.cell, pipeline))
            found.append(Attachment(f"What {guilty} does to it", change, "diff"))
        return found

    def _command(self, passes: Sequence[str], mismatch: Mismatch) -> Attachment:
        command = output.commented(output.opt_command(passes), self.version, mismatch.detail)
        return Attachment("The command", command, "sh")

    def _summary(self, subject: Subject, mismatch: Mismatch, needed: Pipeline) -> str:
        drawn = pipeline_for(subject.source, mismatch.cell.level)
        switched = replace(needed, optimizing_codegen=not needed.optimizing_codegen)
        other = "fails too" if self._trial(subject, mismatch)(switched) else "is right"
        given = f"Mica's IR at {needed.mica_level}" if needed.mica_level else "the emitted module"
        return (
            f"{self.version}, given {given}\n"
            f"pipeline drawn:  {','.join(drawn.passes) or 'none'}\n"
            f"pipeline needed: {','.join(needed.passes) or 'none'}\n"
            f"code generator:  -O{2 if needed.optimizing_codegen else 0}; the other {other}\n"
        )

    def _needed_pipeline(self, subject: Subject, mismatch: Mismatch) -> Pipeline:
        """Returns the guilty pass, after only those earlier passes that it needs in order to fail."""
        pipeline, fails = self._guilty_prefix(subject, mismatch), self._trial(subject, mismatch)
        guilty = pipeline.passes[-1:]

        def still_guilty(earlier: tuple[str, ...]) -> bool:
            before = replace(pipeline, passes=earlier)
            return fails(replace(pipeline, passes=earlier + guilty)) and not fails(before)

        return replace(pipeline, passes=fewest(pipeline.passes[:-1], still_guilty) + guilty)

    def _guilty_prefix(self, subject: Subject, mismatch: Mismatch) -> Pipeline:
        """Finds a prefix of the pipeline that fails, and that works without its last pass."""
        whole, fails = pipeline_for(subject.source, mismatch.cell.level), self._trial(subject, mismatch)

        def prefix(length: int) -> Pipeline:
            return replace(whole, passes=whole.passes[:length])

        return prefix(first_failing(len(whole.passes), lambda length: fails(prefix(length))))

    def _trial(self, subject: Subject, mismatch: Mismatch) -> Callable[[Pipeline], bool]:
        request = modules.request(subject, mismatch.cell)
        if mismatch.run is None:
            request = replace(request, runs=())

        def fails(pipeline: Pipeline) -> bool:
            result = self._run(subject, request, mismatch.cell, pipeline)
            runs = result.runs.items()
            wrong = any(isinstance(run, Abort) or run != subject.outcomes[index] for index, run in runs)
            return wrong or result.abort is not None

        return fails

    def _module(self, subject: Subject, cell: Cell, pipeline: Pipeline) -> str:
        texts, death = self.sandbox.call(jobs.show_modules, modules.request(subject, cell), pipeline)
        return output.trimmed(texts[1]) if len(texts) > 1 else f"; LLVM dies of {death and death.cause}\n"
