import pytest

from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, opcodes, optimize, routine


@pytest.mark.parametrize(
    ("expression", "opcode"),
    [("a *% b", "mul"), ("g", "load"), ("pure(a)", "call"), ("getG", "call"), ("counting(a)", "call")],
)
def test_an_unused_value_goes(expression, opcode):
    expect(Counter.DEAD_REMOVED, routine(f"x := {expression} // fires"), "O1", only=opcode)


@pytest.mark.parametrize(
    ("expression", "opcode"),
    [
        *(("a * b", "mul!"), ("a div b", "div!"), ("r[a]", "bounds!"), ("trunc(f)", "trunc!")),
        *(("port", "volatile_load"), ("flag", "atomic_load"), ("random(5)", "random!")),
        *(
            (call, "call")
            for call in ("trapping(a)", "halving(a)", "recursive(a)", "noisy(a)", "polls", "setG")
        ),
    ],
)
def test_an_unused_trap_or_effect_stays(expression, opcode):
    assert opcode in opcodes(optimize(routine(f"x := {expression}"), "O3"))


def test_a_dead_phi_cycle_goes_and_its_loop_stays():
    left = opcodes(optimize(routine("for i := 1 to 3 do x := x xor a"), "O1"))
    assert (left.count("phi"), left.count("branch"), left.count("xor")) == (1, 1, 0)


def test_a_call_goes_once_its_callee_is_proved_not_to_trap():
    source = """function next(n: int32): int32; begin result := (n and 7) + 1 end;
        var n: int32; procedure test; var x: int32; begin x := next(n) end; begin read(n); test end."""
    assert "call" in opcodes(optimize(source, "O1"))
    assert "call" not in opcodes(optimize(source, "O2"))
