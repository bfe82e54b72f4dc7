"""A source holds the llvm target's pipelines, and one that has only a seed keeps those that it had."""

from dataclasses import replace
from pathlib import Path

import pytest

from fuzz.corpus.case import Case
from fuzz.corpus.files import read_case, subject_of
from fuzz.corpus.record_text import format_case, parse_case
from fuzz.failure import Cell, Kind, Mismatch
from fuzz.judge.judge import Judge
from fuzz.shrink import shrink_failure
from fuzz.subject import COMPLETE, Source, Subject
from fuzz.targets.llvm import pipelines
from fuzz.targets.llvm.pipelines import LEVELS, default_pipeline_for, pipeline_for

FOUND = Path(__file__).parents[3] / "corpus" / "found"
TEXT = "begin write(1) end.\n"


@pytest.fixture(scope="module")
def judge():
    with Judge(["llvm"]) as judge:
        yield judge


def all_pipelines(source):
    return [*(pipeline_for(source, level) for level in LEVELS), default_pipeline_for(source, "default")]


def test_a_stored_case_keeps_its_pipelines_when_the_list_of_passes_and_its_seed_change(judge, monkeypatch):
    (source,) = judge.targets["llvm"].draw([Source(TEXT, seed=3)])
    drawn, stored = all_pipelines(source), format_case(Case.of(Subject.parse(source)))
    monkeypatch.setattr(pipelines, "_DRAWN", ("dce",))
    assert all(len(each.passes) >= 3 for each in drawn[:4])
    assert all_pipelines(replace(parse_case(stored).source(), seed=4)) == drawn
    assert judge.targets["llvm"].draw([source]) == [source]


def test_a_case_with_only_a_seed_has_the_pipelines_that_release_0_2_drew(monkeypatch):
    monkeypatch.setattr(pipelines, "_DRAWN", ("dce",))
    *listed, default = all_pipelines(Source(TEXT, seed=70))
    assert [",".join(each.passes) for each in listed] == [
        "loop-unroll,simplifycfg,break-crit-edges,dse,reassociate,jump-threading,newgvn,jump-threading",
        "reg2mem,loop-reduce,mergereturn,sccp,reassociate,loop-unroll,loop-unroll,reassociate,sink,"
        "instcombine,instcombine,loop-unroll-and-jam,sccp",
        "sroa,mergefunc,adce,loop-rotate",
        "argpromotion,globalopt,loop-deletion",
    ]
    assert (default.mica_level, default.level, default.codegen_level) == ("O0", 3, 3)


def test_shrinking_leaves_only_the_pass_that_the_failure_needs(judge):
    path = FOUND / "llvm-argpromotion-stale-value.mica"
    steps = (COMPLETE, "O3-opt: dce", "O3-opt: argpromotion", "O3-opt: sink", "default: opt -O1")
    source = replace(subject_of(path, read_case(path)).source, flags=tuple(("llvm", each) for each in steps))
    failures = judge.check(subject := Subject.parse(source))
    if not failures:
        pytest.skip("this build of LLVM does not show the bug")
    shrunk = shrink_failure(subject, failures[0], [judge])
    assert pipelines.flags_of(shrunk.subject.source) == [COMPLETE, "O3-opt: argpromotion"]


@pytest.mark.parametrize("flag", ["O3-fast: nwegvn", "O3-fast: opt -O3", "default: newgvn", "O9: dce"])
def test_a_case_with_an_unknown_step_is_not_built(judge, flag):
    subject, target = Subject.parse(Source(TEXT, flags=(("llvm", flag),))), judge.targets["llvm"]
    assert target.cells(subject) == [] and "has no step" in target.why_no_cells(subject)


@pytest.mark.parametrize("level", ["O0-opt", "default"])
def test_a_cell_may_get_the_emitted_module_and_a_case_may_store_it(judge, level):
    text = "var a: volatile int32; begin read(a); write(12 div a + 1) end."
    source = Source(text, ("3", "0"), spelling=("nsw",), flags=(("llvm", f"{level}: emitted module"),))
    subject, target, cell = Subject.parse(source), judge.targets["llvm"], Cell("llvm", "llvm", level)
    assert target.run(subject, [cell])[0].runs == dict(enumerate(subject.outcomes))
    (module,) = target.sources_to_store(subject, [Mismatch(Kind.WRONG_OUTPUT, cell, "")]).values()
    assert "add nsw" in module
    changed = Subject.parse(replace(source, emitted=(("llvm", module.replace("add nsw", "sub nsw")),)))
    (failure,) = judge.check(changed)
    assert failure.cells == (cell,) and failure.signature.kind is Kind.WRONG_OUTPUT
