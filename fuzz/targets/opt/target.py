"""The target for a file with a [pipeline] table. It gives each level its `-passes`, and blames a step."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.failure import Cell, Culprit
from fuzz.generate.core.choices import Choices
from fuzz.search import first_failing
from fuzz.subject import Subject
from fuzz.targets.base import TITLE, Attachment, CellResult
from fuzz.targets.bisection import first_bad_pass, passes_run
from fuzz.targets.external.description import Description
from fuzz.targets.external.diagnosis import Trial, listed_bugs
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.external.toolchain import Attempt, Toolchain
from fuzz.targets.opt import poison, steps, tools
from fuzz.targets.opt.lit import Cut, LitTest
from fuzz.targets.opt.promises import without_new_promises
from fuzz.targets.opt.steps import ALONE, MIXED, NO_PASS, POISON, TESTED
from fuzz.targets.opt.without_llc import LLC, built_otherwise, opt_alone, with_poison_checks

_VARIED_PERCENT = 95
"""A pass acts on few generated programs, and a variation of one of its tests costs a tenth as much."""
_FIRST_COUNTED = 4
"""A pass that is not idle usually shows it in so few programs, which spares a second build of the rest."""
_NAMES_NO_PASS = re.compile(r"^verify$|\(")
_LIMIT = "-opt-bisect-limit="
_NO_PASS_IS_GUILTY = (
    "None. The build fails only after opt has ended, or the run is also wrong without any pass, or it is"
    " right when llc -O1 gets opt's result without flags and vectors."
)


class OptTarget(ExternalTarget):
    def __init__(self, description: Description) -> None:
        """Raises `SetupError`."""
        assert description.pipeline
        self._pipeline = description.pipeline
        description = _with_plugin(tools.with_tools(description), self._pipeline.plugin)
        toolchain, passes = Toolchain(description), self._pipeline.passes
        self._tested = passes and tools.as_module_pass(toolchain, passes)
        self._listed = tools.listed_passes(toolchain)
        if passes and (counters := description.counters):
            # Its dumps count the functions that the pass changes, even if it has no statistics or remarks.
            arguments = (*counters.arguments, "-print-changed=quiet")
            description = replace(
                description, counters=replace(counters, arguments=arguments, compared=frozenset("*"))
            )
        super().__init__(self._with_steps(replace(description, filters={POISON: poison.COMMAND}), ()))
        if passes:
            self.varied_percent, self.is_idle = _VARIED_PERCENT, bool(description.counters)

    @cached_property
    def _known_steps(self) -> frozenset[str]:
        return steps.steps_among(self._listed) | ({TESTED} if self._tested else set())

    def _draw_flags(self, choices: Choices) -> list[str]:
        omitted = self._pipeline.omit
        allowed = {
            each for each in self._known_steps if each not in omitted and steps.name_of(each) not in omitted
        }
        return [*steps.draw_steps(choices, allowed, bool(self._tested)), *super()._draw_flags(choices)]

    def _takes(self, flag: str) -> bool:
        return flag.partition(": ")[2] in self._known_steps if steps.is_step(flag) else super()._takes(flag)

    def _steps(self, subject: Subject, level: str) -> list[str]:
        return steps.steps_at(level, self._flags(subject.source), bool(self._tested))

    def _passes(self, pipeline: Sequence[str]) -> str:
        """The argument that runs these steps. Of two such arguments opt takes the later."""
        texts = [self._tested if step == TESTED else step for step in pipeline]
        # From LLVM 18, which has `infer-alignment`, opt aborts if a second round of instcombine changes more.
        if "infer-alignment" in self._listed:
            texts = ["instcombine<no-verify-fixpoint>" if each == "instcombine" else each for each in texts]
        # opt takes a whole list to be of its first pass's sort, so a list starts with a module pass.
        return f"-passes={','.join(texts if len(texts) == 1 else [NO_PASS, *texts])}"

    def _with_steps(self, description: Description, flags: Sequence[str]) -> Description:
        levels = {
            level: (
                self._passes(steps.steps_at(level, flags, bool(self._tested))),
                *(each for each in arguments if not each.startswith("-passes=")),
            )
            for level, arguments in description.levels.items()
        }
        return replace(description, levels=levels)

    def toolchain_for(self, subject: Subject) -> Toolchain:
        toolchain = super().toolchain_for(subject)
        toolchain.description = self._with_steps(toolchain.description, self._flags(subject.source))
        return toolchain

    def cells(self, subject: Subject) -> list[Cell]:
        return [cell for cell in super().cells(subject) if cell.level != MIXED or self._steps(subject, MIXED)]

    def run(self, subject: Subject, cells: Sequence[Cell], *, thorough: bool = False) -> list[CellResult]:
        """If a crash names only the verifier or a nested list of passes, `blame` is left to find the pass."""
        results = super().run(subject, cells, thorough=thorough)
        for result in results:
            if (abort := result.abort) and abort.culprit and _NAMES_NO_PASS.search(abort.culprit.name):
                result.abort = replace(abort, culprit=None)
        return results

    def _attempt(
        self,
        programs: tuple[Subject, ...],
        source: str,
        cell: Cell,
        *,
        thorough: bool = False,
        count: bool = False,
    ) -> Attempt:
        """A build that fails is made again without counters, whose dumps would get into its message."""
        attempt = super()._attempt(programs, source, cell, thorough=thorough, count=count)
        if count and cell.level == ALONE and not attempt.build.succeeded and not attempt.build.timed_out:
            return super()._attempt(programs, source, cell, thorough=thorough)
        return attempt

    def run_batch(self, subjects: Sequence[Subject]) -> list[list[CellResult]]:
        if self.is_idle and (taken := list(filter(self.can_take, subjects))):
            # A build that fails has no counters, and shows too that the pass does something.
            parts = filter(None, (taken[:_FIRST_COUNTED], taken[_FIRST_COUNTED:]))
            self.is_idle = all(self.total_counters(each, ALONE) == {} for each in parts)
        return super().run_batch(subjects)

    def _culprit(self, trial: Trial) -> Culprit | None:
        """A step is found without `-opt-bisect-limit`, which cannot skip a pass that says it is required."""
        pipeline, at = self._guilty_step(trial)
        if not pipeline:
            return Culprit(LLC)
        if listed := listed_bugs(trial):
            return Culprit(listed[0].name)
        if steps.is_default(pipeline[at]):
            # Only checks of poison show the fault of a default pipeline that has misled a later step.
            judged = with_poison_checks(trial) if pipeline[at + 1 :] else trial
            if found := super()._culprit(judged):
                return found
        return Culprit(self._name_of(pipeline[at]), is_pass=True)

    def _name_of(self, step: str) -> str:
        return self._pipeline.passes if step == TESTED else steps.name_of(step)

    def _guilty_step(self, trial: Trial) -> tuple[list[str], int]:
        """Returns the shortest start of the pipeline that fails, and the index of the step to blame.

        That start is empty if the fault is llc's.
        """
        is_wrong_run = trial.mismatch.run is not None
        usual = trial if is_wrong_run else opt_alone(trial)

        def works(pipeline: Sequence[str], judged: Trial = usual) -> bool:
            return judged.works((self._passes(pipeline),))

        whole = self._steps(trial.subject, trial.mismatch.cell.level)
        if not is_wrong_run and works(whole):
            return [], -1
        start = whole[: first_failing(len(whole), lambda end: not works(whole[:end]))]
        if is_wrong_run and start and works(start, built_otherwise(trial)):
            return [], -1
        return start, self._misleading_step(trial, start) if is_wrong_run and start[1:] else len(start) - 1

    def _misleading_step(self, trial: Trial, pipeline: list[str]) -> int:
        """A false flag or attribute does no harm until a later step believes it, so look for its maker.

        The run goes wrong only after the last step, which takes the blame if no earlier one has misled it.
        """
        last, checked = len(pipeline) - 1, with_poison_checks(trial)
        end = first_failing(
            last + 1, lambda end: checked.shows_it(checked.attempt((self._passes(pipeline[:end]),)))
        )
        if 0 < end <= last:
            return end - 1
        if TESTED in pipeline[:last] and trial.works((self._passes([s for s in pipeline if s != TESTED]),)):
            return pipeline.index(TESTED)
        # No run can tell a false attribute from a true one that is misused. So the pass under test keeps the
        # blame, and a default pipeline, which adds true attributes to every module, never gets it this way.
        for at, step in enumerate(pipeline[:last]):
            if TESTED in pipeline[at:] or steps.is_default(step):
                continue
            before, after = (
                tools.printed(trial, trial.source, self._passes(pipeline[:end])) for end in (at, at + 1)
            )
            plain, rest = without_new_promises(before, after), (self._passes(pipeline[at + 1 :]),)
            is_cured = plain != after and trial.is_right(trial.attempt(rest, plain))
            if is_cured and trial.shows_it(trial.attempt(rest, after)):
                return at
        return last

    def _report(self, trial: Trial) -> list[Attachment]:
        """The lit test comes before the usual report, whose test is the whole module."""
        usual = [each for each in super()._report(trial) if each.title not in (TITLE, "The guilty pass")]
        problem = "wrong code" if trial.mismatch.run is not None else trial.mismatch.message
        pipeline, at = self._guilty_step(trial)
        if not pipeline:
            title = Attachment(TITLE, f"[llc] {problem}", "")
            return [title, Attachment("The first bad pass", _NO_PASS_IS_GUILTY, ""), *usual]
        step, later, whole = pipeline[at], pipeline[at + 1 :], self._passes(pipeline)
        name, guilty, note = self._name_of(step), None, ""
        cuts = [
            Cut((self._passes(pipeline[:at]),), self._passes([step]), self._passes(pipeline[at:])),
            Cut((self._passes([]),), whole, whole),
        ]
        judged = with_poison_checks(trial) if later else trial
        if trial.can_be_cured and (not later or steps.is_default(step)):
            runs = passes_run(trial.attempt((whole, f"{_LIMIT}-1")).log)
            guilty = first_bad_pass(runs, lambda limit: not judged.works((whole, f"{_LIMIT}{limit}")), None)
        if guilty and steps.is_default(step):
            name, before = guilty.name, (whole, f"{_LIMIT}{guilty.limit - 1}")
            spellings = [each for each in sorted(self._known_steps) if steps.is_named(each, name)] or [name]
            cuts[:0] = [Cut(before, self._passes([each]), self._passes([each, *later])) for each in spellings]
        if later:
            note = f". The run goes wrong only after {','.join(later)} and so the fault may lie there"
        elif trial.mismatch.cell.level == POISON and trial.mismatch.run is not None:
            note = ", which makes poison that the program then uses"
        return [
            Attachment(TITLE, f"[{name}] {problem}", ""),
            Attachment("The first bad pass", f"It is {name}{note}.", ""),
            *LitTest(trial, cuts, guilty.unit.split()[-1].strip("()") if guilty else "").attachments(),
            *usual,
        ]


def _with_plugin(description: Description, plugin: str) -> Description:
    if not plugin:
        return description
    folder = description.path.parent
    path = folder / Path(plugin.replace("{here}", str(folder))).expanduser()
    if not path.is_file():
        raise SetupError(f"target file {description.path}: there is no plugin {path}; build it first")
    (opt, *arguments), *others = description.compile
    return replace(description, compile=((opt, "-load-pass-plugin", str(path), *arguments), *others))
