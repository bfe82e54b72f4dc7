"""Flags that are drawn from pools, and levels that are compiled and not run."""

import json
from dataclasses import replace

import pytest

from fuzz.corpus.files import read_case
from fuzz.errors import SetupError
from fuzz.failure import Kind
from fuzz.judge.judge import Judge
from fuzz.subject import Source, Subject
from fuzz.targets.registry import open_target

XOR = "var a: int32; begin read(a); write(a xor 3) end."
LEVELS = '[levels]\nplain = ["plain"]\nfast = ["fast"]\n'
POOL = '[[pool]]\nlevels = ["fast"]\nflags = ["-a", "-b 1", "-c"]\nchance = 1\nmost = 3\n'
MISCOMPILES = 'case "$*" in *"-b 1"*) sed -i "s/ ^ / | /g" "$1";; esac'
REFUSES = 'case "$*" in *" -c"*) echo "error: unknown flag"; exit 1;; esac'


def program(*flags, seed=0):
    return Subject.parse(Source(XOR, ("6",), seed=seed, flags=tuple(("mine", flag) for flag in flags)))


def drawn(target, seeds):
    sources = target.draw([Source(XOR, seed=seed) for seed in seeds])
    return [tuple(flag for _, flag in source.flags) for source in sources]


def test_the_programs_of_one_build_draw_the_same_flags_and_still_share_it(wrapped, tmp_path):
    log = tmp_path / "builds"
    with Judge([wrapped(f'echo "$@" >> {log}', "batch = 4\n" + LEVELS + POOL)]) as judge:
        flags = drawn(judge.targets["mine"], range(80))
        assert all(len({*flags[start : start + 4]}) == 1 for start in range(0, 80, 4))
        assert {len(each) for each in flags} == {1, 2, 3}
        assert flags == drawn(judge.targets["mine"], range(80))
        batch = [program(seed=seed) for seed in range(8)]
        judge.draw(batch)
        log.unlink()
        assert not any(verdict.failures for verdict in judge.judge_batch(batch))
    built = [line.removeprefix("case.c ./case ") for line in log.read_text().splitlines()]
    assert built == ["plain", " ".join(["fast", *flags[0]]), "plain", " ".join(["fast", *flags[4]])]


def test_a_finding_keeps_only_the_flag_that_it_needs(wrapped, mica_fuzz, tmp_path):
    target = wrapped(MISCOMPILES, LEVELS + POOL)
    record = '// ---- mica-fuzz record ----\n// format = 2\n// flags.mine = ["-a", "-b 1", "-c"]\n'
    (tmp_path / "bits.mica").write_text(f"{XOR}\n{record}")
    assert mica_fuzz("reduce", "bits.mica", "--input", "6", "--target", target, "--jobs", 1).returncode == 0
    assert read_case(tmp_path / "bits.reduced.mica").flags == (("mine", "-b 1"),)
    done = mica_fuzz("check", "bits.reduced.mica", "--target", target, "--json")
    assert json.loads(done.stdout)["cases"][0]["failures"][0]["cells"] == ["mine-fast"]


def test_a_report_has_the_flags_in_its_commands(wrapped):
    with Judge([wrapped(MISCOMPILES, LEVELS + POOL)]) as judge:
        assert judge.check(program("-a")) == []
        source, commands, *_ = judge.attachments(subject := program("-b 1"), *judge.check(subject))
    assert source.suffix == ".c"
    assert "case.c ./case fast -b 1 && ./case\n" in commands.text


def test_a_refused_flag_is_a_mistake_unless_its_pool_is_optional(wrapped):
    with pytest.raises(SetupError, match=r"(?s)fails on a known program with '-c'.*fast -c"):
        open_target(wrapped(REFUSES, LEVELS + POOL))
    target = open_target(wrapped(REFUSES, "batch = 1\n" + LEVELS + POOL + "optional = true"))
    assert set().union(*drawn(target, range(20))) == {"-a", "-b 1"}
    assert (target.cells(program("-c")), target.why_no_cells(program("-c"))) == ([], "refuses '-c'")


def test_an_optional_flag_that_changes_the_meaning_is_a_wrong_setup(wrapped):
    fuses = 'case "$*" in *" -c"*) sed -i "s/u \\* v + w/(long double)u * v + w/" "$1";; esac'
    target = open_target(wrapped(fuses, LEVELS + POOL + "optional = true"))
    assert target.cells(program("-a"))
    with pytest.raises(SetupError, match=r"(?s)with '-c' from its pools.*-ffp-contract=off"):
        target.cells(program("-c"))


LISTING = """\
  -O<number>
  -fon                 \t[enabled]
  -foff                \t[disabled]
  -fstateless          \t
  -fomitted            \t[disabled]
  -fmodel=[a|b-c|d]    \ta
  -flimit=<number>     \t3
  -frtti               \t[available in C++]
"""
CHANGES = {"-fno-on", "-foff", "-fstateless", "-fno-stateless", "-fmodel=b-c", "-fmodel=d"}


def listing_pool(most):
    return (
        f"batch = 1\n{LEVELS}[diagnosis]\noptimizations = {json.dumps(['printf', '%s', LISTING])}\n"
        f'[[pool]]\nlevels = ["fast"]\nlisted = ["-f*"]\nomit = ["-fomit*"]\nchance = 1\nmost = {most}\n'
    )


def test_a_pool_takes_the_listed_flags_that_change_a_setting(wrapped):
    assert set(open_target(wrapped("", listing_pool(1))).toolchain.description.pools[0].flags) == CHANGES


def test_listed_flags_that_change_the_meaning_or_clash_are_left_out(wrapped):
    script = (
        'case "$*" in *-foff*) sed -i "s|/ 10.0|* 0.1|" "$1";; esac\n'
        'case "$*" in *-fno-on*) grep -q _Atomic "$1" && { echo "error: no libatomic"; exit 1; };; esac\n'
        'case "$*" in *=d*=b-c* | *=b-c*=d*) echo "error: they clash"; exit 1;; esac'
    )
    target = open_target(wrapped(script, listing_pool(4)))
    draws = list(map(set, drawn(target, range(14))))
    assert set().union(*draws) == CHANGES - {"-foff", "-fno-on"}
    assert not any({"-fmodel=b-c", "-fmodel=d"} <= each for each in draws)
    assert target.cells(program("-foff")) == []


def test_flags_that_change_the_meaning_only_together_give_no_finding(wrapped):
    script = 'case "$*" in *" -a"*" -c"*) sed -i "s|/ 10.0|* 0.1|" "$1";; esac'
    tenth = Source("var x: float64; begin read(x); write(x / 10.0) end.", ("3",))
    with (
        Judge([wrapped(script, LEVELS + POOL)]) as judge,
        pytest.raises(SetupError, match="with '-a -c' from"),
    ):
        judge.check(Subject.parse(replace(tenth, flags=program("-a", "-b 1", "-c").source.flags)))


def test_a_bug_that_needs_no_flag_is_not_held_against_the_flags(wrapped):
    tenth = Source("var x: float64; begin read(x); write(x / 10.0) end.", ("3",), flags=(("mine", "-a"),))
    with Judge([wrapped('sed -i "s|/ 10.0|* 0.1|" "$1"', LEVELS + POOL + "optional = true")]) as judge:
        assert [each.signature.kind for each in judge.check(Subject.parse(tenth))] == [Kind.WRONG_OUTPUT]


def test_a_case_cannot_give_the_compiler_a_flag_that_no_pool_has(wrapped):
    target, subject = open_target(wrapped("", LEVELS + POOL)), program("-fplugin=./x.so")
    assert (target.cells(subject), target.why_no_cells(subject)) == ([], "has no pool with '-fplugin=./x.so'")
    assert len(target.cells(Subject.parse(replace(subject.source, flags=(("other", "-x"),))))) == 2


def test_code_for_a_feature_that_the_processor_lacks_is_not_run(wrapped):
    with Judge([wrapped(MISCOMPILES, LEVELS + POOL + 'needs = ["no_such_feature"]')]) as judge:
        verdict = judge.judge(program("-b 1"))
    assert ([len(result.runs) for result in verdict.results], verdict.failures) == ([1, 0], [])


@pytest.mark.parametrize("others", ["", 'plain = ["plain"]\n'], ids=["alone", "beside one that runs"])
def test_a_compile_only_level_finds_a_crash_and_runs_nothing(wrapped, others):
    crash = 'if [ "$3" = far ] && grep -q 777 "$1"; then echo "internal compiler error: far"; exit 4; fi'
    levels = f'[levels]\n{others}far = {{ arguments = ["far"], run = false }}\n'
    batch = [program(), Subject.parse(Source("begin write(777) end.")), program()]
    with Judge([wrapped(crash, levels)]) as judge:
        first, second, third = judge.judge_batch(batch)
        (failure,) = second.failures
        commands = judge.attachments(batch[1], failure)[1].text
    assert (first.failures, third.failures, first.results[-1].runs) == ([], [], {})
    assert (failure.signature.kind, str(*failure.cells)) == (Kind.COMPILER_CRASH, "mine-far")
    assert commands.endswith("./case far\n")


def test_a_compile_only_level_that_cannot_fail_is_refused(wrapped):
    with pytest.raises(SetupError, match="accepts a text that is no program, so far would test nothing"):
        open_target(wrapped("exit 0", "[levels]\nfar = { run = false }\n"))


def test_a_campaign_that_only_compiles_is_clean(wrapped, mica_fuzz):
    target = wrapped("", "[levels]\nfar = { run = false }\n")
    done = mica_fuzz("run", "--target", target, "--count=2", "--size=5", "--seed=1", "--jobs=1", "--corpus=c")
    assert done.returncode == 0 and "far (only compiled)" in done.stdout + done.stderr


def test_a_report_does_not_vouch_for_a_level_that_never_ran(wrapped, mica_fuzz, tmp_path):
    (tmp_path / "a.mica").write_text(XOR)
    target = wrapped('sed -i "s/ ^ / | /g" "$1"', "[levels]\nnear = []\nfar = { run = false }\n")
    mica_fuzz("check", "a.mica", "--input=6", "--target", target, "--out=out")
    assert "| mine-far | compiled, not run |" in (tmp_path / "out" / "a.md").read_text()


@pytest.mark.parametrize(
    ("needs", "spelling", "note"),
    [
        ('["no_such_feature"]', "plain", "needs a processor with no_such_feature"),
        ("[]", "bitfields", "did you mean 'bit-fields'"),
    ],
)
def test_a_known_case_that_could_not_fail_here_is_skipped(
    needs, spelling, note, wrapped, mica_fuzz, tmp_path
):
    (tmp_path / "a.mica").write_text(
        f'{XOR}\n// ---- mica-fuzz record ----\n// format = 2\n// spelling = ["{spelling}"]\n'
        '// flags.mine = ["-a"]\n// [known]\n// reason = "wrong"\n'
    )
    done = mica_fuzz("check", "a.mica", "--target", wrapped("", f"{LEVELS}{POOL}needs = {needs}"), "--json")
    (case,) = json.loads(done.stdout)["cases"]
    assert case["status"] == "skipped" and note in case["notes"][0]


def test_a_feature_that_no_processor_could_have_is_refused(wrapped):
    with pytest.raises(SetupError, match=r"'sse4\.2' in 'needs'"):
        open_target(wrapped("", f'{LEVELS}{POOL}needs = ["sse4.2"]'))
