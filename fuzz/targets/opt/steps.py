"""The steps of the pipelines that `opt` runs, and how a build draws them.

A step is one of LLVM's passes, a default pipeline, or the pass under test. A program holds its steps as flags
such as `mixed: gvn`, so a case stores them and shrinking drops them like any other choice.
"""

import re
from collections.abc import Collection, Sequence

from fuzz.generate.core.choices import Choices

ALONE, MIXED, POISON = "alone", "mixed", "poison"
TESTED = "the pass under test"
"""The step that stands for the file's `passes`, so that a case holds for any spelling of them."""
NO_PASS = "no-op-module"
USUAL = "default<O2>"
"""What is tested if the file names no passes and the program has drawn none."""

_COMMON = (
    *("instcombine", "instcombine", "simplifycfg", "simplifycfg", "sroa", "early-cse<memssa>", "gvn", "sccp"),
    *("correlated-propagation", "reassociate", "jump-threading", "instsimplify", "inline", "indvars"),
    *("function(loop-mssa(licm))", "loop-rotate", "loop-unroll<O3>"),
)
_RARER = (
    *("adce", "aggressive-instcombine", "bdce", "break-crit-edges", "callsite-splitting", "dse", "float2int"),
    *("constraint-elimination", "deadargelim", "div-rem-pairs", "function-attrs", "globalopt", "ipsccp"),
    *("lcssa", "loop-deletion", "loop-idiom", "loop-instsimplify", "loop-load-elim", "loop-simplify"),
    *("loop-simplifycfg", "loop-unroll-full", "loop-vectorize", "lower-switch", "mem2reg", "memcpyopt"),
    *("mldst-motion", "slp-vectorizer", "tailcallelim", "vector-combine"),
    "function(loop-mssa(simple-loop-unswitch<nontrivial>))",
    "simplifycfg<switch-to-lookup;forward-switch-cond;hoist-common-insts;sink-common-insts>",
)
_RISKY = (
    *("argpromotion", "attributor", "dfa-jump-threading", "flatten-cfg", "gvn-hoist", "gvn-sink", "irce"),
    *("load-store-vectorizer", "loop-bound-split", "loop-distribute", "loop-flatten", "loop-fusion"),
    *("loop-interchange", "loop-reduce", "loop-unroll-and-jam", "loop-versioning", "mergefunc", "mergeicmps"),
    *(
        "nary-reassociate",
        "newgvn",
        "reg2mem",
        "scalarizer",
        "separate-const-offset-from-gep",
        "sink",
        "slsr",
    ),
    "default<O3>",
)
"""Few builds run these, or they have known bugs. They would bury a pass under test in others' findings."""
_DEFAULTS = (USUAL, USUAL, "default<O1>", "default<Os>")
_STEPS = frozenset((*_COMMON, *_RARER, *_RISKY, *_DEFAULTS))


def name_of(step: str) -> str:
    """The name of the step's pass, without its nesting and its parameters."""
    return re.sub(r"^.*\(|[<)].*", "", step)


def is_named(step: str, name: str) -> bool:
    """An older opt names a pass by its class, which is usually like `InstCombinePass` for `instcombine`."""
    return name_of(step).replace("-", "") == name.removesuffix("Pass").replace("-", "").lower()


def is_default(step: str) -> bool:
    return name_of(step) == "default"


def steps_among(passes: Collection[str]) -> frozenset[str]:
    """The steps that an opt with these passes can run."""
    return frozenset(step for step in _STEPS if is_default(step) or name_of(step) in passes)


def draw_steps(choices: Choices, allowed: Collection[str], has_tested: bool) -> list[str]:
    """Draws a build's steps, as flags. Without a pass under test, a drawn step takes its place."""
    standard = [*_COMMON, *_COMMON, *_RARER, *(() if has_tested else _RISKY)]

    def some(steps: Sequence[str], count: int) -> list[str]:
        kept = [step for step in steps if step in allowed]
        return [choices.pick(kept) for _ in range(count) if kept]

    defaults = _DEFAULTS if has_tested else (*_DEFAULTS, *["default<O3>"] * 3)
    alone = [] if has_tested else some(defaults if choices.chance(30) else standard, 1)
    mixed = some(defaults, 1) if choices.chance(15) else some(standard, choices.between(1, 5))
    mixed += [TESTED] if has_tested else alone
    # Later passes act on what the pass has claimed, and so turn a false attribute into a wrong result.
    mixed += some(defaults, 1) if choices.chance(50) else some(standard, choices.between(0, 4))
    return [*(f"{ALONE}: {step}" for step in alone), *(f"{MIXED}: {step}" for step in mixed)]


def is_step(flag: str) -> bool:
    return flag.startswith((f"{ALONE}: ", f"{MIXED}: "))


def steps_at(level: str, flags: Sequence[str], has_tested: bool) -> list[str]:
    """Every level but `mixed` runs the same single step."""
    prefix = f"{MIXED if level == MIXED else ALONE}: "
    drawn = [flag.removeprefix(prefix) for flag in flags if flag.startswith(prefix)]
    if level == MIXED:
        return drawn
    return [TESTED] if has_tested else drawn or [USUAL]
