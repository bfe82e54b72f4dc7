"""Programs of kernels: their inputs, the walk over expressions, and idioms."""

import re
from collections import Counter
from pathlib import Path

import pytest

from fuzz.api import load
from fuzz.errors import SetupError
from fuzz.generate import generate
from fuzz.generate.core.choices import SeededChoices
from fuzz.generate.core.profile import Profile
from fuzz.generate.core.tokens import change_one_token
from fuzz.generate.kernels import expressions
from fuzz.generate.kernels.calls import with_calls
from fuzz.generate.kernels.idioms.library import built_in_idioms, problem_with
from fuzz.generate.kernels.kernel import joined
from fuzz.generate.kernels.maker import Maker
from fuzz.generate.kernels.program import kernel_weights
from fuzz.generate.kernels.text import parse_idiom
from fuzz.generate.profile_file import load_profile
from fuzz.generate.sample import screened_samples
from fuzz.generate.seeds import PERIOD, campaign_seed, kernel_number, screening_seeds
from mica.outcome import TrapKind
from mica.syntax.lexer import tokens
from mica.tree.types import INT8, INT32, UINT8

KERNELS = Profile(always=("kernels",))


def only(name, **settings):
    weights = tuple((each, int(each == name)) for each in kernel_weights(KERNELS))
    return Profile(always=("kernels",), weights=weights, **settings)


def calls_of(code, type):
    maker = Maker(SeededChoices(1), KERNELS)
    holes = maker.holes([type])
    codes = [code] if isinstance(code, str) else code
    kernel = joined([maker.kernel(each, holes, parse=parse_idiom) for each in codes])
    return [calls for _, calls in with_calls(kernel, SeededChoices(2), may_trap=True)]


@pytest.mark.parametrize("name", kernel_weights(KERNELS))
def test_the_expected_outcomes_are_those_of_the_printed_program(name):
    for seed in range(3):
        sample = generate(seed, only(name, size=15))
        assert set(sample.productions) == {name}
        outcomes = load(sample.text, sample.inputs).outcomes
        assert outcomes == tuple(run.outcome for run in sample.expected) == sample.outcomes
        assert len(sample.conclusive) == len(sample.inputs)


def test_a_kernel_gets_dozens_of_inputs_and_a_byte_gets_all():
    (wide,) = calls_of("x xor y", INT32)
    assert len({call.arguments for call in wide}) >= 24
    (byte,) = calls_of("x * 3", INT8)
    assert sorted(call.arguments[0] for call in byte) == list(range(-128, 128))
    assert sum(call.trap is None for call in byte) == 85


def test_inputs_meet_the_constants_and_cross_limits_by_a_lot():
    (calls,) = calls_of("x < 12345", INT32)
    assert {(12344,), (12345,), (12346,), (INT32.low,), (INT32.high,)} <= {call.arguments for call in calls}
    (calls,) = calls_of("x * 1000", INT32)
    assert any(call.trap and abs(call.arguments[0]) * 1000 > 4 * INT32.high for call in calls)


def test_a_trap_in_one_part_hides_no_other():
    groups = calls_of(["100 div x", "x xor 1", "x or 2", "x + 200"], UINT8)
    traps = sorted(Counter(call.trap[0] for call in calls if call.trap).most_common() for calls in groups)
    assert traps == [[], [(TrapKind.DIVIDE, 1)], [(TrapKind.OVERFLOW, 200)]]


def test_only_the_inputs_on_which_a_loop_ends_are_kept():
    (calls,) = calls_of("i := x; while i <> 0 do i := i -% 2; writeln(i)", UINT8)
    assert calls and all(call.arguments[0] % 2 == 0 for call in calls)


def test_the_walk_meets_every_expression_of_two_operators_once(monkeypatch):
    shapes = []
    maker = Maker(SeededChoices(0), KERNELS)
    monkeypatch.setattr(
        maker, "parts", lambda codes, _, first: shapes.extend(range(first, first + len(codes)))
    )
    for maker.number in range(500, 500 + len(expressions._groups())):
        expressions.two_operators(maker)
    assert sorted(shapes) == list(range(expressions.shape_count()))


def test_a_campaign_walks_on_from_program_to_program():
    seeds = [campaign_seed(7, index) for index in range(90)]
    numbers = [number for seed in seeds if (number := kernel_number(seed, Profile())) is not None]
    assert numbers == list(range(numbers[0], numbers[0] + len(numbers))) and 29 <= len(numbers) <= 31
    extra = [kernel_number(each, Profile()) for seed in seeds for each in screening_seeds(seed, Profile())]
    assert extra == list(range(extra[0], extra[0] + Profile().screened * len(seeds)))
    shapes = [shape for seed in range(PERIOD, PERIOD + 16) for shape in generate(seed, KERNELS).shapes]
    assert len(set(shapes)) == len(shapes) > 100


def test_a_screened_program_is_the_one_that_its_seed_gives():
    for sample in screened_samples(5, Profile()):
        assert generate(sample.source.seed).source == sample.source and sample.kernels


def test_kernels_keep_to_the_profile():
    never = ("arrays", "division", "floats", "goto", "traps", "case", "var_parameters", "layout")
    for seed in range(10):
        sample = generate(seed, Profile(always=("kernels",), never=never))
        assert not re.search(r"array|\b(div|mod|goto|case|trunc)\b|float64|\d\.\d|[(;] ?var ", sample.text)
        assert sample.kernels and not any(outcome.trap for outcome in sample.outcomes)
    assert not any(generate(seed, Profile(size=5, never=("kernels",))).kernels for seed in range(6))


def test_every_built_in_idiom_is_valid():
    idioms = built_in_idioms()
    assert len(idioms) >= 80
    assert {idiom.name: problem for idiom in idioms if (problem := problem_with(idiom))} == {}


def test_a_changed_idiom_differs_in_one_place():
    code = "(x shl 3) or (x shr 5)"
    changed = {change_one_token(code, SeededChoices(seed)) for seed in range(60)}
    words = [token.text for token in tokens(code)]
    assert len(changed) > 8
    for each in changed:
        others = [token.text for token in tokens(each.replace(" -", " 1"))]
        assert sum(mine != theirs for mine, theirs in zip(words, others, strict=True)) == 1


def own_profile(folder, idioms):
    (folder / "mine.toml").write_text(idioms, encoding="utf-8-sig")
    (folder / "profile.toml").write_text('always = ["kernels"]\nidioms = ["mine.toml"]\n')
    return load_profile(str(folder / "profile.toml"))


def test_a_users_idiom_is_generated_and_is_part_of_the_identity(tmp_path):
    profile = own_profile(tmp_path, "[unsigned]\r\nmarked = \"writeln('mine ', x {div|mod} N1)\"\r\n")
    text = "".join(generate(seed, profile).text for seed in range(8))
    assert {"div", "mod"} <= set(re.findall(r"'mine ', x_uint\d+ (\w+) \d\)", text))
    assert profile.as_table() != own_profile(tmp_path, '[unsigned]\nmarked = "x"\n').as_table()


@pytest.mark.parametrize(
    ("idioms", "message"),
    [
        ('[integer]\nbad = "x +* y"', "the idiom 'bad' is not valid Mica"),
        ('[integer]\nbad = "x + q"', "'q' is not declared"),
        ('[float]\nbad = "x + W"', "which a float has no value for"),
        ('[integer]\nbad = "read(x); writeln(x)"', "uses 'read'"),
        ('[integer]\nbad = "x + Random(3)"', "uses 'random'"),
        ('[integer]\nbad = "R := x; WriteLn(q)"', "'q' is not declared"),
        ("[integer]\nbad = 3", "must be Mica text in quotes"),
        ('[integers]\nbad = "x"', "did you mean 'integer'"),
        ("format = 9", "format 9"),
        ("", "holds no idiom"),
    ],
)
def test_a_bad_file_of_idioms_is_refused_with_its_cause(tmp_path, idioms, message):
    with pytest.raises(SetupError, match=re.escape(message)) as refused:
        own_profile(tmp_path, idioms)
    assert "mine.toml" in str(refused.value)


def test_the_weight_of_a_folded_production_scales_its_successor(tmp_path):
    (tmp_path / "old.toml").write_text("[weights]\nimmediates = 52\nrelated_tests = 0\n")
    weights, usual = kernel_weights(load_profile(str(tmp_path / "old.toml"))), kernel_weights(Profile())
    assert weights["one_operator"] == 2 * usual["one_operator"] and "branching_values" not in weights


def test_the_manuals_idioms_are_valid(tmp_path):
    page = (Path(__file__).parents[3] / "docs/kernels.md").read_text(encoding="utf-8")
    profile = own_profile(tmp_path, re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert sorted(idiom.name for idiom in profile.idioms) == ["bump_twice", "distance", "round_up"]
    assert f"{expressions.shape_count():,} expressions" in page
    assert f"has {len(built_in_idioms())} such" in page


@pytest.mark.parametrize(
    "text",
    [
        "procedure show(v: T); begin writeln(v +% 77) end;\\n---\\nshow(x)",
        "function f(v: T): T; begin result := v +% 77 end;\\n  --- \\nf(x)",
        "x +% 77 // a comment",
        "x +% 77 (* for a while; then read on *)",
        "WriteLn(X +% 77)",
        "IF x > 0 THEN R := X +% 77; Inc(R); WRITELN(r)",
        "For I := 1 To 2 Do Pair.A := X +% 77; WriteLn(PAIR.a)",
        "GoTo L1; L1: WriteLn(x +% 77)",
        "PROCEDURE Show(V: T); BEGIN WriteLn(v +% 77) END;\\n---\\nSHOW(x)",
        "procedure fill(var a: TABLE); begin a[LO] := 1 end;\\n---\\nfill(Scratch); writeln(x +% 77)",
        "const N = 3; S = 1;\\n---\\nwriteln(x +% 77, N + S)",
        "writeln('random read', x +% 77)",
    ],
)
def test_an_idiom_is_taken_as_people_type_it(tmp_path, text):
    profile = own_profile(tmp_path, f'[integer]\nmine = "{text}"\n')
    assert any("+% 77" in generate(seed, profile).text for seed in range(8))


def test_questions_about_an_idiom_ignore_letter_case_and_strings(tmp_path):
    idioms = "[integer]\nloud = 'WriteLn(X DIV 77)'\nquiet = \"writeln('div / case', x)\"\n"
    profile = own_profile(tmp_path, idioms).without(["division", "floats", "case", "layout"])
    text = "".join(generate(seed, profile).text for seed in range(8))
    assert "'div / case'" in text and "div 77" not in text
    (calls,) = calls_of("I := X; WHILE I <> 0 DO I := I -% 2; WriteLn(I)", UINT8)
    assert calls and all(call.arguments[0] % 2 == 0 for call in calls)


def test_texts_that_come_out_invalid_are_counted_and_are_few(tmp_path):
    usual = [generate(seed, KERNELS) for seed in range(12)]
    assert sum(each.invalid_texts for each in usual) < sum(each.kernels for each in usual) / 15
    profile = own_profile(tmp_path, '[integer]\nhalf = "x + {1|true}"\n')
    assert sum(generate(seed, profile).invalid_texts for seed in range(12)) > 15
