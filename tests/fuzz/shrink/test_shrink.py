import re
import threading

import pytest

from fuzz.generate import generate
from fuzz.shrink import shrink
from fuzz.shrink.order import size_of
from fuzz.subject import CORPUS_STEPS, Source, Subject
from mica.syntax.lexer import count_tokens, scan
from mica.tree import nodes


def subject(text, *inputs, passes=()):
    return Subject.of_any_text(Source(text, inputs or ("",), passes), CORPUS_STEPS)


def flat(shrunk):
    return " ".join(shrunk.subject.text.split())


def multiplies_a_variable(candidate):
    """As if a compiler got the product of a variable wrong, when that is above 5."""
    return any(
        isinstance(node, nodes.Binary)
        and node.operator in ("*", "*%")
        and not isinstance(node.left, nodes.Literal)
        and max(values) > 5
        for run in candidate.executions
        for node, values in run.values.items()
    )


def failing_samples(count):
    samples = (generate(seed) for seed in range(200))
    matching = (sample for sample in samples if multiplies_a_variable(sample))
    return [next(matching) for _ in range(count)]


def test_generated_programs_become_tiny_in_few_calls():
    for sample in failing_samples(4):
        asked, sizes = [], [size_of(sample)]

        def predicate(candidate, asked=asked):
            asked.append(candidate.source)
            assert candidate.program is not None
            return multiplies_a_variable(candidate)

        shrunk = shrink(sample, [predicate], on_improve=lambda best, sizes=sizes: sizes.append(size_of(best)))
        assert multiplies_a_variable(shrunk.subject)
        assert count_tokens(shrunk.subject.text) <= 25
        assert len(set(asked)) == len(asked) == shrunk.predicate_calls < 300
        assert sizes == sorted(set(sizes), reverse=True)
        assert not shrunk.timed_out


def test_threads_do_not_change_the_result_and_never_share_a_predicate():
    def exclusive():
        busy = threading.Lock()

        def predicate(candidate):
            assert busy.acquire(blocking=False)
            try:
                return multiplies_a_variable(candidate)
            finally:
                busy.release()

        return predicate

    for sample in failing_samples(3):
        paths = []
        for width in 1, 4:
            paths.append(path := [])
            predicates = [exclusive() for _ in range(width)]
            shrink(sample, predicates, on_improve=lambda best, path=path: path.append(best.source))
        assert paths[0] == paths[1]


def test_one_bug_tends_to_one_text():
    def divides_by_zero(candidate):
        return any(outcome.trap and outcome.trap.kind == "divide" for outcome in candidate.outcomes)

    programs = [
        subject("program One; var n: uint16; begin read(n); writeln('q', 700 div (n - 4)) end.", "9", "4"),
        subject(
            "var k: int8; function q(d: int8): int8; begin q := 5 div d end;"
            "begin for k := 3 downto 0 do writeln(q(k)) end."
        ),
    ]
    assert {flat(shrink(program, [divides_by_zero])) for program in programs} == {"begin write(0 div 0) end."}


def test_a_failure_that_needs_varying_values_keeps_two_inputs():
    def varies(candidate):
        return len({outcome.output for outcome in candidate.outcomes}) > 1

    shrunk = shrink(
        subject("var a, b: int8; begin read(a, b); writeln(b + 1) end.", "1 2", "3 2", "5 9"), [varies]
    )
    assert flat(shrunk) == "var a: int32; begin read(a); write(a) end."
    assert sorted(shrunk.subject.inputs) == ["", "1"]


def test_the_order_of_passes_shrinks():
    start = subject("begin write(1) end.", passes=("ssa", "fold", "gvn", "fold", "dce"))
    assert shrink(start, [lambda candidate: "gvn" in candidate.source.passes]).subject.source.passes == (
        "gvn",
    )


def test_an_unused_declaration_stays_while_the_failure_needs_it():
    start = subject("var a: int8; v: array[1..9] of real; begin a := 1; write(a + 2) end.")
    shrunk = shrink(start, [lambda candidate: "array" in candidate.text])
    assert flat(shrunk) == "var a: array[0..0] of int32; begin end."


def test_text_that_does_not_parse_shrinks_by_characters():
    start = subject("var a: int8;\nbegin\n  a := 12 ?é 3;\n  write(a)\nend.\n", "5")
    shrunk = shrink(start, [lambda candidate: "?é" in candidate.text])
    assert shrunk.subject.source == Source("?é")


def test_a_failure_that_needs_a_comment_keeps_it():
    start = subject("var a: int8;\nbegin\n  a := 1; { the spot }\n  write(a)\nend.\n")
    shrunk = shrink(start, [lambda candidate: candidate.program is not None and "spot" in candidate.text])
    assert scan(shrunk.subject.text)[0] == ["begin", "end", "."]


def padded(inside):
    filler = "".join(f"  a[{index}] := ((a[g mod 8]) + {index});\n" for index in range(8))
    return subject(
        f"var g: int8; a: array[0..7] of int32;\nprocedure f(p: int8);\nbegin\n{filler}  {inside}\nend;\n"
        f"BEGIN {{ start }}\n{filler}  f((3))\nEND.\n"
    )


@pytest.mark.parametrize(
    ("inside", "needed", "most_tokens"),
    [
        ("g := (a[2] (* a (* b *) *) - 1)", r"\(\*.*\(\*", 3),
        ("g := (a[2] div\n (p - 1))", r"div\n", 9),
        ("g := (a[2] DIV (p - 1))", "DIV", 9),
        ("g := a[2] div +p - ((p))", r"\(\([a-z0-9]\)\)", 15),
    ],
    ids=["comment", "line break", "letter case", "brackets"],
)
def test_a_failure_that_needs_its_layout_shrinks_by_the_tree(inside, needed, most_tokens):
    shrunk = shrink(
        padded(inside), [lambda candidate: candidate.program and re.search(needed, candidate.text)]
    )
    assert count_tokens(shrunk.subject.text) <= most_tokens
    assert shrunk.predicate_calls < 500


@pytest.mark.parametrize(("damaged", "mended"), [("then then", "then"), ("g > 0 than", "g > 0 then")])
def test_a_damaged_text_whose_rest_must_stay_valid_shrinks_by_the_tree(damaged, mended):
    """As if a parser accepted the damage."""

    def accepted(candidate):
        return damaged in candidate.text and subject(candidate.text.replace(damaged, mended)).program

    shrunk = shrink(padded("if g > 0 then write(a[g]);".replace(mended, damaged)), [accepted])
    assert count_tokens(shrunk.subject.text) <= 20
    assert shrunk.predicate_calls < 1000


def test_random_walks_lead_out_of_a_case_that_no_cut_improves():
    """The failure needs a long list, unless the list begins with `b`. No pass reorders one."""

    def predicate(candidate):
        words = scan(candidate.text)[0]
        items = "".join(words[words.index("write") + 2 : -3]) if "write" in words else ""
        return items.startswith("b,a,a") or (items.count("a,") >= 40 and "b" in items)

    sizes = []
    start = subject(f"var a, b: int32; begin write({'a, ' * 40} b) end.")
    shrunk = shrink(start, [predicate], on_improve=lambda best: sizes.append(size_of(best)))
    assert flat(shrunk) == "var a, b: int32; begin write(b, a, a) end."
    assert sizes == sorted(set(sizes), reverse=True)


def test_candidates_that_never_end_cost_no_call():
    def predicate(candidate):
        assert candidate.conclusive == [0]
        return "while" in candidate.text and candidate.outcomes[0].output != ""

    start = subject("var a: int8; begin while a < 5 do begin inc(a); write(a) end end.")
    assert count_tokens(shrink(start, [predicate]).subject.text) < count_tokens(start.text)


def test_a_program_that_never_ends_still_shrinks():
    start = Subject.parse(Source("var a: int8; begin a := 3; write(a); repeat a := 1 until a = 2 end."), 2000)
    assert (
        flat(shrink(start, [lambda candidate: not candidate.conclusive])) == "begin repeat until false end."
    )


def test_a_long_run_shrinks_while_it_stays_long():
    start = subject("var i, s: int32; begin write(7); for i := 1 to 25000 do; s := 1; write(s) end.")
    shrunk = shrink(start, [lambda candidate: candidate.executions[0].steps > 24000])
    assert flat(shrunk) == "var a: int32; begin for a := 0 to 25000 do end."


@pytest.mark.parametrize(
    "text",
    [
        "var a: int64; begin write(a div 1" + " + a" * 2000 + ") end.",
        "var a: int64; begin " + "a := a + 1; " * 1000 + "write(a div 1); " + "inc(a); " * 1000 + "end.",
        "var a: int64; begin " + "if a = 1 then a := 2 else " * 1000 + "write(a div 1) end.",
    ],
    ids=["sum", "statements", "else-if"],
)
def test_a_long_chain_takes_few_calls(text):
    shrunk = shrink(subject(text), [lambda candidate: "div" in candidate.text])
    assert flat(shrunk) == "begin write(0 div 0) end."
    assert shrunk.predicate_calls < 150


def test_the_time_limit_leaves_the_best_so_far():
    start = subject("begin write(1); write(2) end.")
    shrunk = shrink(start, [lambda _: True], time_limit=0)
    assert (shrunk.timed_out, shrunk.predicate_calls, shrunk.subject.source) == (True, 0, start.source)
