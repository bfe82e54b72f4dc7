from tests.mica.opt.expectations import opcodes, optimize, routine, transforms


def test_scalars_become_values_and_nothing_is_counted():
    optimizer = optimize(routine("if a > 0 then x := b; while y < 3 do inc(y); writeln(x, y)"), "ssa")
    assert opcodes(optimizer).count("phi") == 2
    assert "load" not in opcodes(optimizer)
    assert optimizer.remarks == []


def test_a_variable_that_is_dead_at_a_join_gets_no_phi():
    optimizer = optimize(routine("if a > 0 then x := 1 else x := 2; x := b; writeln(x)"), "ssa")
    assert "phi" not in opcodes(optimizer)


def test_a_variable_passed_by_reference_stays_in_memory():
    optimizer = optimize(routine("x := a; poke(x); writeln(x)"), "ssa")
    assert opcodes(optimizer).count("load") == 1


def test_variables_that_swap_in_an_irreducible_loop():
    body = """x := a; y := b; if c > 1 then goto l2;
        l1: j := x; x := y; y := j;
        l2: inc(i); write(x, y); if i < 4 then goto l1"""
    assert "load" not in opcodes(optimize(routine(body), "ssa"))


def test_locals_start_at_zero_and_globals_are_left_alone():
    before = """
        global @g: int32
        function program()
          slot $x: float64
        entry:
          %x = load float64 $x
          %g = load int32 @g
          write %x
          return"""
    after = """
        global @g: int32
        function program()
        entry:
          %g = load int32 @g
          write 0.0
          return"""
    transforms(before, "ssa", after)
