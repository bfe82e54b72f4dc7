"""Judges what `opt` makes of a module without trusting `llc`, so that no pass is blamed for a bug of llc."""

import copy
from dataclasses import replace

from fuzz.targets.external.description import Description
from fuzz.targets.external.diagnosis import Trial
from fuzz.targets.opt import poison

LLC = "llc, or the module that it is given"


def opt_alone(trial: Trial) -> Trial:
    """Its build ends after opt, whose verifier has then accepted the module."""
    description = trial.toolchain.description
    commands, levels = description.compile[:1], frozenset(description.levels)
    return _with(trial, replace(description, compile=commands, filters={}, compile_only=levels))


def built_otherwise(trial: Trial) -> Trial:
    """Its build takes the same module down other paths of llc. A wrong module is wrong there too.

    The flags give way to checks of poison, so llc cannot act on a true one and a false one still shows.
    Vectors become scalars, and -O1 has another instruction selector and register allocator than -O0.
    """
    description = with_poison_checks(trial).toolchain.description
    opt, *others = description.compile
    scalarize = (opt[0], "-passes=scalarizer", "-S", "after.ll", "-o", "after.ll")
    others = [tuple("-O1" if word == "-O0" else word for word in command) for command in others]
    return _with(trial, replace(description, compile=(opt, scalarize, *others)))


def with_poison_checks(trial: Trial) -> Trial:
    """Its run goes wrong if it uses poison, whatever its level."""
    description = trial.toolchain.description
    return _with(trial, replace(description, filters=dict.fromkeys(description.levels, poison.COMMAND)))


def _with(trial: Trial, description: Description) -> Trial:
    toolchain = copy.copy(trial.toolchain)
    toolchain.description = description
    return replace(trial, toolchain=toolchain)
