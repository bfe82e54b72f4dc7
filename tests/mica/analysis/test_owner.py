from mica.analysis.owner import Analyses, Change
from mica.ir.parser import parse_module

COUNTING = """
    function f(%limit: int32): int32
    entry:
      %unused = mul int32 %limit, 2
      jump head
    head:
      %a = phi int32 [entry: 0], [head: %next]
      %next = add int32 %a, 1
      %more = lt %next, %limit
      branch %more, head, done
    done:
      return %next
    function program()
    entry:
      return"""


def analyses_of_f():
    module = parse_module(COUNTING)
    return module.functions[0], Analyses(module).of(module.functions[0])


def test_an_analysis_is_kept_until_a_change_outdates_it():
    _, analyses = analyses_of_f()
    loops, ranges = analyses.loops, analyses.ranges
    analyses.drop(Change.CHECKS)
    assert analyses.ranges is ranges
    analyses.drop(Change.VALUES)
    assert analyses.loops is loops
    assert analyses.ranges is not ranges
    analyses.drop(Change.GRAPH)
    assert analyses.loops is not loops


def test_pressure_follows_a_counter_over_its_back_edge():
    function, analyses = analyses_of_f()
    entry, head, done = function.blocks
    step, result, pressure = head.instructions[0], done.instructions[0], analyses.pressure
    assert pressure.is_live_at(function.parameters[0], step)
    assert not pressure.is_live_at(entry.instructions[0], step)
    assert pressure.is_live_at(step, result)
    assert (pressure.at(step), pressure.at(result)) == (2, 1)
