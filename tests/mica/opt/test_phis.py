from mica.opt.counters import Counter
from tests.mica.opt.expectations import expect, routine, transforms

MERGED = Counter.PHI_INPUTS_MERGED


def test_a_function_with_several_equal_returns():
    source = """var row: array[0..7] of int32; n: int32;
        function test(n: int32): boolean; var i: int32;
        begin
          if n < 0 then exit(false);
          if n > 7 then exit(false); // fires
          for i := 0 to n do
            if row[i] <> 0 then exit(false); // fires
          result := true
        end;
        begin read(n); row[3] := 1; writeln(test(n)) end."""
    function = expect(MERGED, source, "O3").module.functions[0]
    assert sorted(value.value for value in function.blocks[-1].phis[0].operands) == [0, 1]


def test_equal_values_and_float_literals_merge_but_the_two_zeros_do_not():
    body = """case a of
          0: begin x := b; e := 0.0 end;
          1: begin x := b; e := -0.0 end;
          3: begin x := b; e := 0.0; write(3) end // fires
        else x := c end;
        writeln(x, e)"""
    expect(MERGED, routine(body), "O3")


def test_another_phi_that_differs_forbids_it():
    body = "case a of 0: begin x := 1; y := 1 end; 3: begin x := 1; y := 2 end else x := c end; writeln(x, y)"
    expect(MERGED, routine(body), "O3")


def test_a_back_edge_does_not_join_the_entry():
    text = """
        function program()
        entry:
          jump head
        head:
          %x = phi int32 [entry: 0], [head: 0], [other: 1]
          write %x
          %n = read int32
          %c = gt %n, 0
          branch %c, head, other
        other:
          jump head"""
    transforms(text, "phis", text)


def test_code_motion_sinks_the_value_into_the_new_block():
    before = """
        function f(%a: int32, %p: boolean, %q: boolean): int32
        entry:
          %v = mul int32 %a, %a
          branch %p, end, next
        next:
          branch %q, end, other
        other:
          jump end
        end:
          %r = phi int32 [entry: %v], [next: %v], [other: 0]
          return %r
        function program()
        entry:
          return"""
    after = """
        function f(%a: int32, %p: boolean, %q: boolean): int32
        entry:
          branch %p, end.join, next
        next:
          branch %q, end.join, other
        other:
          jump end
        end.join:
          %v = mul int32 %a, %a
          jump end
        end: from end.join, other
          %r = phi int32 [end.join: %v], [other: 0]
          return %r
        function program()
        entry:
          return"""
    counters = transforms(before, "phis,gcm", after)
    assert (counters[MERGED], counters[Counter.VALUES_MOVED]) == (1, 1)
