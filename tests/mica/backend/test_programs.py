"""Control flow, calls, memory and limits, on every way of making machine code."""

import pytest

from mica.ir.lower import lower
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.opt.pipeline import optimize_levels
from mica.outcome import Access, Limit, Outcome, Trap, TrapKind
from mica.reference.interpreter import interpret
from mica.syntax.parser import parse
from mica.tree.types import INTEGERS


@pytest.fixture
def agrees_with_reference(compile_module):
    def check(text, *inputs):
        program = parse(text)
        expected = [interpret(program, input_text).outcome for input_text in inputs]
        assert all(outcome.output and not outcome.trap and not outcome.limit for outcome in expected)
        for _, optimizer in optimize_levels(lower(program), ["O0", "O2"]):
            executable = compile_module(optimizer.module)
            assert [executable.run(input_text) for input_text in inputs] == expected

    return check


@pytest.mark.parametrize(("type", "count"), [("int64", 2), ("int64", 20), ("float64", 2), ("float64", 20)])
def test_phis_rotate_at_once_and_keep_their_old_values_past_the_exit(compile_ir, type, count):
    reads = "\n".join(f"%start{n} = read checked {type}" for n in range(count))
    phis = "\n".join(
        f"%v{n} = phi {type} [entry: %start{n}], [loop: %v{(n + 1) % count}]" for n in range(count)
    )
    writes = "\n".join(f'write %v{n}\nwrite_text " "' for n in range(count))
    executable = compile_ir(f"""
        function program()
        entry:
          {reads}
          jump loop
        loop:
          %round = phi int32 [entry: 0], [loop: %next]
          {phis}
          %next = add int32 %round, 1
          %more = lt %next, 4
          branch %more, loop, end
        end:
          {writes}
          write %round
          return""")
    words = executable.run(" ".join(map(str, range(count)))).output.split()
    assert list(map(float, words)) == [*((n + 3) % count for n in range(count)), 3]


def test_more_values_than_registers_live_across_calls_divisions_and_shifts(agrees_with_reference):
    integers, floats = [f"n{n}" for n in range(18)], [f"x{n}" for n in range(18)]
    steps = ["{a} +% {b} div ({c} or 1)", "{a} xor ({b} shl ({c} and 7))", "mix({a}, {b}) -% {c} mod 7"]
    body = "".join(
        f"{name} := {steps[n % 3].format(a=name, b=integers[n - 5], c=integers[n - 11])};"
        f"{floats[n]} := {floats[n - 7]} - half({floats[n]}) * ({name} and 3);"
        f"table[{name} and 7, {integers[n - 1]} and 3] := int16({integers[n - 2]});"
        for n, name in enumerate(integers)
    )
    agrees_with_reference(
        f"""program Pressure;
        type Board = array[0..7, 0..3] of int16;
        var grid: Board;
        function mix(a, b: int64): int64; begin result := a *% 31 +% b end;
        function half(x: float64): float64; begin result := x / 2 end;
        procedure work(var table: Board);
        var {", ".join(integers)}, i: int64; {", ".join(floats)}: float64;
        begin
          read({", ".join(integers + floats)});
          for i := 1 to 5 do begin {body} end;
          writeln({", ' ', ".join(integers + floats)}, table[1, 1], table[5, 0])
        end;
        begin work(grid) end.""",
        " ".join(str(n * n * 977 - 40000) for n in range(36)),
    )


def test_many_arguments_of_every_type_change_places_in_a_recursion(agrees_with_reference):
    types = [*map(str, INTEGERS), *["float64"] * 5, "boolean"]
    first, second = ([f"{letter}{n}" for n in range(len(types))] for letter in "ab")
    parameters = "; ".join(f"{name}: {type}" for name, type in zip(first + second, types * 2, strict=True))
    lows = [*(str(type.low) for type in INTEGERS), *(f"{n}.5" for n in range(5)), "true"]
    highs = [*(str(type.high) for type in INTEGERS), *(f"-{n}.25" for n in range(5)), "false"]
    agrees_with_reference(
        f"""program Arguments;
        var total: int32;
        procedure turn(depth: int32; {parameters}; var count: int32);
        begin
          inc(count);
          if depth > 0 then turn(depth - 1, {", ".join(second + first)}, count);
          writeln({", ' ', ".join(first + second)}, count)
        end;
        begin turn(2, {", ".join(lows + highs)}, total) end.""",
        "",
    )


def test_elements_fields_and_copies_of_every_size(agrees_with_reference):
    agrees_with_reference(
        """program Places;
        type Odd = array[1..15] of int8;
             Cell = record flag: boolean; wide: int64; bytes: Odd; part: float64 end;
             Distant = array[5000000000..5000000002] of Cell;
        var far, other: Distant; i: int64;
        function touch(cells: Distant; bytes: Odd): int64;
        var fresh: array[-300..300] of uint16; small: Odd;
        begin
          result := cells[i].wide + bytes[15] + fresh[300] + fresh[-300] + small[15];
          cells[i].wide := 0; fresh[300] := 9; fresh[-300] := 9; small[15] := 9
        end;
        begin
          read(i);
          far[i].wide := -7; far[i].bytes[15] := -100; far[i].part := 0.5; far[i].flag := true;
          other := far; far := far; other[5000000000] := other[i]; far[5000000000].bytes := other[i].bytes;
          writeln(touch(other, far[5000000000].bytes), touch(other, far[i].bytes));
          writeln(other[5000000000].part, other[5000000000].flag, other[i].wide, far[5000000000].wide)
        end.""",
        "5000000002",
        "5000000001",
    )


def test_a_loop_with_two_entries(agrees_with_reference):
    agrees_with_reference(
        """program Tangle; var n: int32;
        procedure walk(a, b: int32); label up, down;
        begin
          if odd(a) then goto down;
          up: a := a + b; write(a, ' ');
          down: b := a - b; write(b, ' ');
          if a < 100 then goto up
        end;
        begin read(n); walk(n, 1) end.""",
        "2",
        "3",
    )


@pytest.mark.parametrize("type", INTEGERS, ids=str)
def test_stores_keep_to_their_width_and_loads_extend(compile_ir, type):
    shape = f"array[0..2] of {type}"
    elements = "\n".join(f"%at{n} = element @cells, {n}, {shape}" for n in range(3))
    writes = "\n".join(f'%v{n} = load {type} %at{n}\nwrite %v{n}\nwrite_text " "' for n in range(3))
    executable = compile_ir(f"""
        global @cells: {shape}
        function program()
        entry:
          {elements}
          %x = read checked {type}
          store %at1, %x
          store %at0, {type.high}:{type}
          {writes}
          return""")
    for value in (type.low, type.high):
        assert executable.run(str(value)).output == f"{type.high} {value} 0 "


def test_a_step_that_no_test_guards_wraps(compile_ir):
    executable = compile_ir("""
        function program()
        entry:
          %x = read checked int8
          %small = lt %x, 100
          branch %small, down, up
        down:
          %less = sub int8 %x, 1
          write %less
          return
        up:
          %more = add int8 %x, 1
          write %more
          return""")
    assert [executable.run(text).output for text in ("-128", "127")] == ["127", "-128"]


def test_accesses_are_events_and_every_run_starts_from_zero(compile_ir):
    executable = compile_ir("""
        global @port: volatile int8
        global @level: atomic float64
        global @flag: atomic boolean
        function program()
        entry:
          write_text "é"
          %old = volatile_load int8 @port
          volatile_store @port, -3
          %draw = random checked int64 1000
          write %draw
          atomic_store @level, -0.0
          %set = atomic_load boolean @flag
          atomic_store @flag, true
          %again = random checked int64 1000
          write %again
          %never = div checked int8 1, %old  !9
          return""")
    accesses = (
        Access(1, False, "port", "0"),
        Access(1, True, "port", "-3"),
        Access(4, True, "level", "-0.0"),
        Access(4, False, "flag", "FALSE"),
        Access(4, True, "flag", "TRUE"),
    )
    draws = f"{0xE220A8397B1DCDAF % 1000}{0x6E789E6AA1B965F4 % 1000}"
    expected = Outcome("é" + draws, accesses, Trap(TrapKind.DIVIDE, 9))
    assert [executable.run(""), executable.run("")] == [expected, expected]


def test_retired_instructions_do_not_run_and_the_module_stays_as_it_was(compile_module):
    module = parse_module("""
        function program()
        entry:
          retired %never = div checked int32 1, 0
          jump end
        end:
          retired %stale = phi int32 [entry: %never]
          write 5
          return""")
    before = print_module(module)
    assert compile_module(module).run("") == Outcome("5")
    assert print_module(module) == before


def test_calls_go_exactly_as_deep_as_the_language_says(compile_module):
    executable = compile_module(
        lower(
            parse("""program Deep; var n: int32;
            function sum(n: int32): int64; var pad: array[1..9] of int64;
            begin pad[9] := n; if n > 1 then result := sum(n - 1); inc(result, pad[9]) end;
            begin read(n); write('>'); write(sum(n)); write(sum(n)) end.""")
        )
    )
    assert executable.run("10001") == Outcome(">", limit=Limit.STACK)
    assert executable.run("10000") == Outcome(">" + "50005000" * 2)


@pytest.mark.parametrize("slots", [6, 20])
def test_a_frame_larger_than_the_stack_is_a_limit(compile_ir, slots):
    shape = "array[1..200000000] of int8"
    declarations = "\n".join(f"slot $big{n}: {shape}" for n in range(slots))
    calls = "\n".join(f"call use($big{n})" for n in range(slots))
    executable = compile_ir(f"""
        function use(%p: var {shape})
        entry:
          return
        function huge()
          {declarations}
        entry:
          {calls}
          return
        function program()
        entry:
          write 1
          call huge()
          return""")
    assert executable.run("") == Outcome("1", limit=Limit.STACK)


@pytest.mark.parametrize("event", ['write_text "x"', "write 123456", "volatile_store @port, 1"])
def test_endless_output_is_a_limit(compile_ir, event):
    text = f"global @port: volatile int8\nfunction program()\nentry:\njump loop\nloop:\n{event}\njump loop"
    outcome = compile_ir(text).run("", output_limit=100)
    assert outcome.limit is Limit.OUTPUT
    assert 100 <= len(outcome.output) + 16 * len(outcome.accesses) <= 116


def test_routines_may_have_the_names_of_library_functions(agrees_with_reference):
    names = ["memset", "memcpy", "lrint", "main", "entry"]
    routines = "".join(f"procedure {name}; begin write('{name}') end;" for name in names)
    body = "; ".join([*names, "clear"])
    agrees_with_reference(
        f"""program Names; var x: float64; {routines}
        procedure clear; var a, b: array[1..900] of int64;
        begin read(x, a[9]); b := a; write(b[round(x)]) end;
        begin {body} end.""",
        "8.6 5",
    )
