"""The pipelines through which LLVM sends a program. The program's source holds them as flags.

A flag such as `O3-fast: newgvn` names a cell and one step of its pipeline, so a case stores its passes, and
shrinking drops them like any other choice. Other flags name machines.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.generate.core.choices import Choices
from fuzz.migrations import llvm_steps_of_seed
from fuzz.subject import COMPLETE, Source
from fuzz.targets.llvm import machines
from fuzz.targets.llvm.machines import VERIFY, Machine
from mica.backend.llvm.toolchain import PASSES


@dataclass(frozen=True, slots=True)
class Pipeline:
    mica_level: str | None
    """How far Mica optimizes its IR before LLVM gets it. None if LLVM gets the emitter's module."""
    passes: tuple[str, ...]
    optimizing_codegen: bool


@dataclass(frozen=True, slots=True)
class DefaultPipeline:
    """LLVM's own pipeline at a level, and then its code generator."""

    mica_level: str | None
    level: int
    codegen_level: int
    machine: Machine
    verifies: bool
    """Whether the machine code is verified after each pass."""


LEVELS = {"O0-fast": ("O0", False), "O3-fast": ("O3", False), "O0-opt": ("O0", True), "O3-opt": ("O3", True)}
"""A cell is named for Mica's level and for LLVM's code generator."""

_OFTEN = (
    *("newgvn", "newgvn", "instcombine", "instcombine", "simplifycfg", "jump-threading", "reassociate"),
    *("sccp", "loop-rotate", "loop-unroll", "loop-unroll-and-jam", "loop-reduce", "loop-deletion", "dse"),
    "sroa",
)
_SELDOM = (
    *("adce", "aggressive-instcombine", "argpromotion", "break-crit-edges", "dce", "deadargelim"),
    *("function-attrs", "globaldce", "globalopt", "ipsccp", "lcssa", "loop-simplify", "lower-switch"),
    *("memcpyopt", "mergefunc", "mergereturn", "partial-inliner", "reg2mem", "rpo-function-attrs", "sink"),
    "tailcallelim",
)
_DRAWN = (*_OFTEN, *_OFTEN, *_OFTEN, *_SELDOM)
EMITTED = "emitted module"
"""With this step a cell gets the module of `--lang llvm` in place of the IR that Mica makes."""
_EMITTED_PERCENT = 60
_UNOPTIMIZED_IR, _FAST_CODEGEN = "mica -O0", "llc -O0"
_OTHER_SPEEDS = {"opt -O1": 1, "opt -O3": 3}
"""Without any step, a default pipeline gives Mica's IR at O3 to `opt -O2` and `llc -O2`."""
_DEFAULT_LEVELS = {machines.HOST_LEVEL, *(each.architecture for each in machines.MACHINES.values())}


def draw_pipelines(choices: Choices, machine_flags: Sequence[str]) -> list[str]:
    """Draws a list of passes for each of `LEVELS`, and a default pipeline for each machine, as flags."""
    steps: dict[str, list[str]] = {}
    for level, (mica_level, _) in LEVELS.items():
        # Most passes find little in Mica's IR at O0, whose variables all live in memory.
        opening = ["sroa"] if mica_level == "O0" and choices.chance(80) else []
        steps[level] = [EMITTED] if choices.chance(_EMITTED_PERCENT) else opening
        steps[level] += [choices.pick(_DRAWN) for _ in range(choices.between(3, 16))]
    for level in machines.machines_by_level(machine_flags):
        steps[level] = [EMITTED] if choices.chance(_EMITTED_PERCENT) else [_UNOPTIMIZED_IR] * choices.below(2)
        steps[level] += choices.pick([[], [], ["opt -O1"], *[["opt -O3"]] * 3])
        steps[level] += [_FAST_CODEGEN] if choices.chance(10) else []
    return [COMPLETE, *(f"{level}: {step}" for level, own in steps.items() for step in own)]


def flags_of(source: Source) -> list[str]:
    return [flag for target, flag in source.flags if target == "llvm"]


def machine_flags(source: Source) -> list[str]:
    return [flag for flag in flags_of(source) if flag != COMPLETE and ": " not in flag]


def why_unusable(source: Source) -> str | None:
    """Returns words to follow "which", if one of the source's flags is unknown."""
    if unknown := set(machine_flags(source)) - {*machines.MACHINES, VERIFY}:
        return f"has no machine {min(unknown)!r}"
    for level, step in (flag.split(": ", 1) for flag in flags_of(source) if ": " in flag):
        is_setting = level in _DEFAULT_LEVELS and step in (_UNOPTIMIZED_IR, _FAST_CODEGEN, *_OTHER_SPEEDS)
        is_module = step == EMITTED and (level in LEVELS or level in _DEFAULT_LEVELS)
        if not is_setting and not is_module and not (level in LEVELS and step in PASSES):
            return f"has no step {step!r} for a cell {level!r}"
    return None


def holds_pipelines(source: Source) -> bool:
    return any(flag == COMPLETE or ": " in flag for flag in flags_of(source))


def _steps(source: Source, level: str) -> list[str]:
    if not holds_pipelines(source):
        return llvm_steps_of_seed(source.seed, level)
    return [flag.partition(": ")[2] for flag in flags_of(source) if flag.startswith(f"{level}: ")]


def is_emitted(source: Source, level: str) -> bool:
    return EMITTED in _steps(source, level)


def pipeline_for(source: Source, level: str) -> Pipeline:
    mica_level, optimizing_codegen = LEVELS[level]
    steps = _steps(source, level)
    passes = tuple(step for step in steps if step != EMITTED)
    return Pipeline(None if EMITTED in steps else mica_level, passes, optimizing_codegen)


def default_pipeline_for(source: Source, level: str) -> DefaultPipeline:
    steps, flags = _steps(source, level), machine_flags(source)
    speed = next((_OTHER_SPEEDS[step] for step in steps if step in _OTHER_SPEEDS), 2)
    return DefaultPipeline(
        mica_level=None if EMITTED in steps else "O0" if _UNOPTIMIZED_IR in steps else "O3",
        level=speed,
        codegen_level=0 if _FAST_CODEGEN in steps else speed,
        machine=machines.machines_by_level(flags)[level],
        verifies=VERIFY in flags,
    )
