"""The probes that tell which of Mica's branches a build reaches."""

from fuzz.checkout.build import ROOT
from fuzz.corpus.files import read_case
from fuzz.generate import generate
from fuzz.judge.judge import Judge
from fuzz.targets.mica.probing import TABLE, runnable_lines, with_probes

SOURCE = '''
LIMIT: int = 3 if len("a") else 4
def choose(a: int,
           b: int) -> int:
    """Says something."""
    if a > 0 and not (b > 0 or a > LIMIT):
        return (a
                - 1)
    return a or b
'''


def outcomes(*arguments):
    reached = set()

    def either(value, if_true, if_false):
        reached.add(if_true if value else if_false)
        return value

    module = {"_reach": reached.add, "_either": either}
    exec(compile(with_probes(SOURCE, "a.py"), "a.py", "exec"), module)
    result = module["choose"](*arguments)
    assert module["choose"].__doc__ == "Says something."
    return result, [
        f"{text} {outcome}" for number, _, text, outcome in module[TABLE][1:] if number in reached
    ]


def test_each_operand_is_counted_apart_and_keeps_its_value():
    assert outcomes(2, 0) == (1, ["a > 0 true", "b > 0 false", "a > LIMIT false"])
    assert outcomes(7, 0) == (7, ["a > 0 true", "b > 0 false", "a > LIMIT true", "a true"])
    assert outcomes(0, 5) == (5, ["a > 0 false", "a false", "b true"])


def test_only_statements_of_functions_can_be_reached():
    """Python 3.14 compiles annotations into functions of their own, which no build calls."""
    assert runnable_lines(SOURCE) == {6, 7, 8, 9}


def test_the_code_of_a_planted_fault_has_probes():
    name = "merged-load-sinks-below-store"
    with Judge(faults=[name]) as judge:
        target = judge.targets["mica"]
        reached = target.reach(read_case(ROOT / "corpus" / "authors" / f"{name}.mica").source())
        branches = [target.branches()[number] for number in reached]
    assert ("mica/opt/phis.py", "uses[load] == 1", "true") in [(b.path, b.text, b.outcome) for b in branches]


def test_what_a_build_reaches_does_not_depend_on_earlier_builds():
    samples = [generate(seed) for seed in range(4)]
    with Judge() as one, Judge() as other:
        forwards = [one.screen(sample).reached for sample in samples]
        backwards = [other.screen(sample).reached for sample in reversed(samples)]
    assert forwards == backwards[::-1] and len(set(forwards)) == 4
