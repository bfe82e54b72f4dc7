import pytest

from fuzz.failure import Cell, Kind
from fuzz.judge.compare import disagreements
from fuzz.targets.base import CellResult
from fuzz.targets.difference import difference
from mica.outcome import Access, Limit, Outcome, Trap, TrapKind

DIVIDE = Trap(TrapKind.DIVIDE, 4)


@pytest.mark.parametrize(
    ("expected", "actual", "kind", "words"),
    [
        (Outcome("1\n2\n"), Outcome("1\n3\n"), Kind.WRONG_OUTPUT, "line 2: expected '2\\n', got '3\\n'"),
        (Outcome("1\n"), Outcome(""), Kind.WRONG_OUTPUT, "got nothing"),
        (Outcome("1\n", trap=DIVIDE), Outcome("1\n2\n"), Kind.WRONG_TRAP, "divide at line 4, got normal end"),
        (Outcome("", trap=DIVIDE), Outcome("", trap=Trap(TrapKind.DIVIDE, 5)), Kind.WRONG_TRAP, "line 5"),
        (Outcome("", trap=DIVIDE), Outcome("", trap=Trap(TrapKind.RANGE, 4)), Kind.WRONG_TRAP, "range"),
        (Outcome("1\n", trap=DIVIDE), Outcome("", trap=DIVIDE), Kind.WRONG_OUTPUT, "got nothing"),
        (Outcome("1\n", trap=DIVIDE), Outcome("2\n"), Kind.WRONG_OUTPUT, "line 1"),
        (Outcome("0", (Access(0, False, "port", "3"),)), Outcome("0"), Kind.WRONG_OUTPUT, "<read port 3>"),
        (Outcome(""), Outcome("", limit=Limit.STACK), Kind.RUN_CRASH, "out of stack"),
        (Outcome("a" * 500 + "b"), Outcome("a" * 500 + "c"), Kind.WRONG_OUTPUT, "ac'"),
    ],
)
def test_the_first_thing_to_go_wrong_names_the_failure(expected, actual, kind, words):
    found, message = difference(expected, actual)
    assert found is kind
    assert words in message
    assert len(message) < 200


def test_counters_must_agree_within_a_level_and_target_only():
    def result(target, backend, level, count):
        return CellResult(Cell(target, backend, level), counters={"dead_removed": count})

    results = [result("mica", "x86", "O1", 1), result("mica", "x86", "O2", 2), result("gcc", "gcc", "O2", 9)]
    assert list(disagreements(results)) == []
    (mismatch,) = disagreements([*results, result("mica", "llvm", "O2", 3)])
    assert (str(mismatch.cell), mismatch.message) == ("llvm-O2", "dead_removed is 3 here and 2 in x86-O2")


@pytest.mark.parametrize(("first", "second"), [({}, {"hoisted": 3}), ({"hoisted": 3}, {})])
def test_a_counter_that_one_cell_leaves_out_is_zero_there(first, second):
    results = [CellResult(Cell("toy", "a", "O2"), {}, first), CellResult(Cell("toy", "b", "O2"), {}, second)]
    (mismatch,) = disagreements(results)
    assert mismatch.message.startswith(f"hoisted is {second.get('hoisted', 0)} here")
