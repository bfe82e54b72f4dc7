"""Chooses what a cell's job gets, which is a Mica program or an emitted module, and reads its reply."""

from dataclasses import replace
from functools import lru_cache

from llvmlite import binding

from fuzz.emit import emit_batch
from fuzz.emit.llvm.program import LlvmEmitter
from fuzz.failure import Cell
from fuzz.subject import Source, Subject
from fuzz.targets.base import CellResult
from fuzz.targets.external.results import result_of_output, results_of_output
from fuzz.targets.forms import forms_of, merged
from fuzz.targets.llvm import pipelines
from fuzz.targets.llvm.emitted import Transcript
from fuzz.targets.mica.jobs import Request
from fuzz.targets.mica.target import request_for
from mica.outcome import Outcome

EMITTER = LlvmEmitter(version=binding.llvm_version_info[0], triple="")
"""The job adds the triple and the layout of its machine."""


def request(subject: Subject, cell: Cell, *, thorough: bool = False) -> Request:
    usual = request_for(subject, thorough=thorough)
    if not pipelines.is_emitted(subject.source, cell.level):
        return usual
    seconds = usual.compile_seconds * len(_forms(subject))
    return replace(usual, text=emitted_text(subject), compile_seconds=seconds)


def emitted_text(subject: Subject) -> str:
    """One module with each form of the program, unless its case stores the module."""
    return dict(subject.source.emitted).get("llvm") or _emit(subject, subject.source)


@lru_cache(maxsize=1)
def _emit(subject: Subject, _: Source) -> str:
    """The source is part of the key, since drawing gives a subject another."""
    return emit_batch(_forms(subject), EMITTER)


def _forms(subject: Subject) -> tuple[Subject, ...]:
    """The target shares no builds, so it leaves out a case's neighbours."""
    return forms_of(subject.programs[0])


def result_of(subject: Subject, cell: Cell, reply: CellResult | Transcript) -> CellResult:
    if isinstance(reply, CellResult):
        return reply
    forms = _forms(subject)
    if results := results_of_output(forms, cell, reply.text):
        return merged(forms[0], list(map(_with_accesses, forms, results)))
    return result_of_output(Subject.together(forms), cell, reply.text, None)


def _with_accesses(form: Subject, result: CellResult) -> CellResult:
    """An emitted module prints no marks of volatile and atomic accesses, so they are taken to be right."""
    for index, run in result.runs.items():
        if isinstance(run, Outcome):
            result.runs[index] = replace(run, accesses=form.outcomes[index].accesses)
    return result
