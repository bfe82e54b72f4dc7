"""Inputs that do not trap also run through code without guards, and a marked case keeps its source."""

import pytest

from fuzz.corpus.check import Status, check_case
from fuzz.corpus.files import read_case
from fuzz.corpus.record import mark_case, record_case, unmark_case
from fuzz.emit.c.program import CEmitter
from fuzz.judge.judge import Judge
from fuzz.shrink import shrink_failure
from fuzz.subject import Source, Subject

DIVISION = "var a: int32; begin read(a); writeln(31337 div a) end.\n"
WRONG_WHERE = r"""awk '%s { sub(/31337 \//, "41337 /") } { print; guarded = /trap/ }' $1 > x; mv x $1"""
WITHOUT_A_GUARD, AFTER_A_GUARD = WRONG_WHERE % "!guarded", WRONG_WHERE % "guarded"


def division(*inputs):
    return Subject.parse(Source(DIVISION, inputs))


def plain():
    return Subject.parse(Source("begin write(1) end."))


@pytest.mark.parametrize(
    ("script", "needed"),
    [(WITHOUT_A_GUARD, {"3"}), (AFTER_A_GUARD, {"0", "3"})],
    ids=["unguarded", "guarded"],
)
def test_wrong_code_in_either_form_is_found_shown_and_shrunk(script, needed, wrapped):
    with Judge([wrapped(script)]) as judge:
        subject = division("0", "3")
        (failure,) = judge.check(subject)
        assert failure.witness.run == 1
        assert [verdict.failures for verdict in judge.judge_batch([plain(), subject])] == [[], [failure]]
        shown = {each.title: each.text for each in judge.attachments(subject, failure)}
        shrunk = shrink_failure(subject, failure, [judge])
    assert "10445" in shown["The test, case.c"] or "10445" in shown["Expected output"]
    assert shrunk.confirmed and len(shrunk.subject.inputs) == len(needed)


@pytest.mark.parametrize(
    ("other", "culprit"), [("", "listed"), (AFTER_A_GUARD.replace("\\/", "*\\/"), "mine")]
)
def test_a_listed_bug_in_one_form_does_not_hide_another_bug_in_the_other(other, culprit, wrapped):
    bug = """[[bug]]\nname = "listed"\nreplace = [['31337 /', '31337/']]"""
    with Judge([wrapped(f"{WITHOUT_A_GUARD}\n{other}", bug)]) as judge:
        assert [each.signature.culprit.name for each in judge.check(division("0", "3"))] == [culprit]


def test_only_a_program_with_both_sorts_of_input_costs_a_second_build(wrapped, tmp_path):
    log = tmp_path / "builds"
    with Judge([wrapped(f"echo >> {log}")]) as judge:

        def builds(*subjects):
            log.write_text("")
            verdicts = judge.judge_batch(subjects)
            assert not any(verdict.failures for verdict in verdicts)
            return len(log.read_text())

        assert [builds(division(*inputs)) for inputs in ("3", "0", "03")] == [1, 1, 2]
        assert builds(division("0", "3"), division("5", "0")) == 1


def test_a_failure_that_needs_a_neighbours_second_form_is_found(wrapped):
    script = f"if grep -q p2_ $1; then {WITHOUT_A_GUARD}; fi"
    with Judge([wrapped(script)]) as judge:
        ((shared, verdict),) = judge.judge_batch([plain(), division("0", "3")])[0].shared
        assert judge.reproduce(Subject.parse(shared.source), *verdict.failures)


@pytest.fixture
def marked(wrapped, tmp_path):
    path = tmp_path / "case.mica"
    path.write_text(DIVISION)
    with Judge([wrapped(WITHOUT_A_GUARD)]) as judge:
        assert mark_case(path, judge, "reported", ["0", "3"]).status is Status.KNOWN
        yield path, judge


@pytest.fixture
def changed_printer(monkeypatch):
    """From the call on, the C is such that the compiler's bug no longer shows."""
    standalone = CEmitter.standalone
    return lambda: monkeypatch.setattr(
        CEmitter, "standalone", lambda *given: standalone(*given).replace("31337 /", "31337/")
    )


def test_a_known_bug_outlives_a_change_to_the_printer(marked, changed_printer):
    path, judge = marked
    assert list(dict(read_case(path).emitted)) == ["mine", "mine without guards"]
    changed_printer()
    assert check_case(path, judge).status is Status.KNOWN
    assert record_case(path, judge).status is Status.KNOWN
    assert check_case(path, judge, ["7"]).status is Status.FIXED


def test_an_edited_case_is_emitted_afresh_and_record_stores_that(marked):
    path, judge = marked
    path.write_text(path.read_text().replace("div a)", "div a, 777)", 1))
    assert read_case(path).emitted == ()
    assert record_case(path, judge).status is Status.KNOWN
    assert ["777" in source for _, source in read_case(path).emitted] == [True, True]


def test_the_source_goes_with_the_last_mark(marked):
    path, judge = marked
    unmark_case(path, judge)
    assert "[[emitted]]" not in path.read_text()
