from mica.outcome import Limit, Trap, TrapKind
from mica.reference.hooks import HookedRun
from mica.reference.interpreter import Interpreter, interpret
from mica.syntax.parser import parse
from mica.tree import nodes

PROGRAM = parse("""program P;
var a, b: int8; row: array[0..1] of int8;
procedure show(n: int8); begin write(n, ' ') end;
begin
  read(a, b);
  row[b] := a;
  show(row[b]);
  show(a div b)
end.
""")


def test_a_token_can_be_replaced_and_each_is_noted_with_its_target():
    run = HookedRun(PROGRAM, "7 1", on_token=lambda _target, _read, token: token.replace("7", "9"))
    assert run.run().outcome.output == "9 9 "
    assert [(target.variable.name, token) for target, token in run.taken] == [("a", "9"), ("b", "1")]


def test_a_trap_goes_on_with_a_value_even_of_zero_and_ends_the_run_without_one():
    assert HookedRun(PROGRAM, "7 0", on_trap=lambda *_: 0).run().outcome.output == "7 0 "
    stopped = HookedRun(PROGRAM, "7 2", on_trap=lambda *_: None).run()
    assert stopped.outcome.trap == Trap(TrapKind.BOUNDS, 6)


def test_stores_and_addresses_are_seen_only_by_the_run_that_has_the_hooks():
    offsets = []
    run = HookedRun(
        PROGRAM,
        "7 1",
        on_store=lambda place, value: value + isinstance(place, nodes.Index),
        on_locate=lambda place, address: offsets.extend(address[1:] * isinstance(place, nodes.Index)),
    )
    assert run.run().outcome.output == "8 7 "
    assert HookedRun(PROGRAM, "7 1").run().outcome == interpret(PROGRAM, "7 1").outcome
    assert offsets == [1, 1]


def test_hooks_stand_around_statements_and_expressions():
    called = []
    run = HookedRun(PROGRAM, "7 1")
    run.around({nodes.Binary: lambda node, proceed: -proceed(node)})
    run.around({nodes.Invoke: lambda node, proceed: called.append(node.call.routine.name) or proceed(node)})
    run.around_statements(lambda node, proceed: None if isinstance(node, nodes.Assign) else proceed(node))
    assert (run.run().outcome.output, called) == ("0 -7 ", ["show", "show"])


def test_statements_can_be_executed_again_on_the_same_memory():
    program = parse("program P; var n: int32; begin inc(n); write(n); while n = 2 do ; end.")
    run = Interpreter(program, "")
    run.allocate(program.declarations[0])
    outcomes = [run.execute(program.body, 50).outcome for _ in range(3)]
    assert [(each.output, each.limit) for each in outcomes] == [("1", None), ("2", Limit.TIME), ("3", None)]
