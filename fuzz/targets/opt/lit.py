"""The part of a report that LLVM's developers want: the function before the guilty pass, as a lit test."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fuzz.failure import Kind
from fuzz.targets.base import Attachment
from fuzz.targets.external.diagnosis import Trial
from fuzz.targets.llvm.output import difference
from fuzz.targets.opt import tools

_FUNCTION = re.compile(r"^define [^@]*@([\w.$]+)\(.*?^}$", re.MULTILINE | re.DOTALL)
_NUMBERED = re.compile(r"[#!]\d+")
"""Attribute groups and metadata get other numbers in a smaller module."""


@dataclass(frozen=True, slots=True)
class Cut:
    """A way to divide a failing pipeline, so that a test runs only its end."""

    before: tuple[str, ...]
    """The arguments with which opt makes the module that the test starts from."""
    passes: str
    """The argument with which the test runs opt."""
    showing: str
    """The same, with any later passes that it takes to make the failure show."""


class LitTest:
    def __init__(self, trial: Trial, cuts: Sequence[Cut], suspect: str) -> None:
        """It takes the first cut that still fails, or else the last. `suspect` may name the function."""
        self._trial, self._suspect = trial, suspect
        self._opt = tools.opt_with_options(trial)
        for cut in cuts:
            self._passes = cut.passes
            self._module = tools.printed(trial, trial.source, *cut.before) or trial.source
            if trial.shows_it(trial.attempt((cut.showing,), self._module)):
                break

    def attachments(self) -> Iterator[Attachment]:
        """Gives nothing if opt has failed before, and now does not."""
        run = f"; RUN: {shlex.join(['opt', *self._opt[1:], self._passes])}"
        if after := tools.printed(self._trial, self._module, self._passes):
            if self._trial.mismatch.run is not None:
                yield from self._wrong_code(run, after)
        else:
            yield _attachment(f"{run} -disable-output %s\n\n{self._smallest_that_fails()}")

    def _wrong_code(self, run: str, whole_after: str) -> Iterator[Attachment]:
        old, new = _functions(self._module), _functions(whole_after)
        changed = [name for name in old if _plain(old[name]) != _plain(new.get(name, ""))]
        names = [self._suspect] if self._suspect in changed else changed
        before = self._extracted(names)
        after = tools.printed(self._trial, before, self._passes)
        # A pass that looks across functions may act otherwise on a part of the module.
        if any(_plain(_functions(after).get(name, "")) != _plain(new.get(name, "")) for name in names):
            before, after = self._module, whole_after
        checks = "".join(_checks(name, text) for name, text in _functions(after).items() if name in names)
        yield _attachment(
            f"{run} -S %s | FileCheck %s\n\n{before}\n"
            f"; FIXME: This is the wrong IR that the pass makes. Update it with the fix.\n{checks}"
        )
        yield Attachment("What the pass does to it", difference(before, after), "diff")

    def _smallest_that_fails(self) -> str:
        if self._trial.mismatch.kind is Kind.HANG:
            return self._module
        parts = sorted((self._extracted([name]) for name in _functions(self._module)), key=len)
        failing = (each for each in parts if not tools.printed(self._trial, each, self._passes))
        trial = self._trial
        return next(
            (each for each in failing if trial.shows_it(trial.attempt((self._passes,), each))), self._module
        )

    def _extracted(self, names: Sequence[str]) -> str:
        """These functions, with what they use declared. Without llvm-extract it is the whole module."""
        tool = tools.beside(self._opt[0], "llvm-extract")
        if not tool or not names:
            return self._module
        return (
            tools.rewritten(self._trial, (tool, *(f"-func={name}" for name in names)), self._module)
            or self._module
        )


def _attachment(test: str) -> Attachment:
    return Attachment("The IR before the pass, as a lit test", test, "llvm", ".lit.ll")


def _functions(module: str) -> dict[str, str]:
    return {found[1]: found[0] for found in _FUNCTION.finditer(module)}


def _plain(function: str) -> str:
    """The function without what llvm-extract changes in it."""
    return _NUMBERED.sub("", function[function.find("@") :])


def _checks(name: str, function: str) -> str:
    lines = [_NUMBERED.sub("{{.[0-9]+}}", line) for line in function.splitlines()[1:] if line]
    return f"; CHECK-LABEL: define {{{{.*}}}}@{name}(\n" + "".join(f"; CHECK: {line}\n" for line in lines)
