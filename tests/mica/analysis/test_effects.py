import pytest

from mica.analysis.owner import Analyses
from mica.analysis.places import ANYWHERE
from mica.ir.lower import lower
from mica.syntax.parser import parse

SOURCE = """
type Row = array[0..3] of int32;
var g: int32; row1: Row; port: volatile int32; flag: atomic int32;
function plain(n: int32): int32; var own: Row; begin own[1] := n; result := n xor 1 end;
function mask(n: int32): int32; begin result := n xor 1 end;
function byValue(r: Row): boolean; var other: Row; begin r := other end;
function reads: int32; begin result := g end;
function peeks(var n: int32): int32; begin result := n end;
function peeksOwn(n: int32): int32; begin result := peeks(n) end;
procedure pokes(var n: int32); begin n := 1 end;
function pokesOwn(n: int32): int32; begin pokes(n); result := n end;
procedure pokesGlobal; begin pokes(g) end;
function copies: boolean; begin result := byValue(row1) end;
procedure prints; begin write(1) end;
function polls: int32; begin result := port end;
procedure fences; begin flag := 1 end;
procedure callsFence; begin fences end;
procedure counts(n: int32); var i: int32; begin for i := n downto 1 do ; end;
procedure spins(n: int32); begin while n > 0 do ; end;
procedure callsSpin; begin spins(1) end;
function odds(n: int32): int32; forward;
function evens(n: int32): int32; begin if n > 0 then result := odds(n -% 1) end;
function odds(n: int32): int32; begin result := evens(n -% 1) div g end;
procedure swaps(var a, b: int32); begin if a > 0 then swaps(b, a) else a := 1 end;
begin end.
"""


def effects_of(source):
    analyses = Analyses(lower(parse(source)))
    analyses.update_effects()
    return {function.name.lower(): effects for function, effects in analyses.effects.items()}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("plain", "pure may_trap"),
        ("mask", "pure"),
        ("byvalue", "pure"),
        ("reads", "readonly"),
        ("peeks", "readonly"),
        ("peeksown", "pure"),
        ("pokes", "impure"),
        ("pokesown", "pure"),
        ("pokesglobal", "impure"),
        ("copies", "readonly"),
        ("prints", "impure"),
        ("polls", "impure"),
        ("callsfence", "impure barrier"),
        ("counts", "pure"),
        ("callsspin", "pure may_not_return"),
        ("evens", "readonly may_trap may_not_return"),
        ("odds", "readonly may_trap may_not_return"),
    ],
)
def test_effects(name, expected):
    effects = effects_of(SOURCE)[name]
    flags = [flag for flag in ("may_trap", "may_not_return", "barrier") if getattr(effects, flag)]
    assert " ".join([effects.purity, *flags]) == expected


def test_a_recursion_that_exchanges_its_parameters_writes_both():
    assert sorted(place[0].name for place in effects_of(SOURCE)["swaps"].writes) == ["a", "b"]


def test_a_cycle_settles_when_its_places_are_widened():
    heads = "".join(f"procedure p{n}; forward;" for n in range(4))
    stores = ["".join(f"a[{30 * n + k}] := 1;" for k in range(30)) for n in range(4)]
    bodies = "".join(f"procedure p{n}; begin {stores[n]} p{(n + 1) % 4} end;" for n in range(4))
    found = effects_of(f"var a: array[0..119] of int8; {heads} {bodies} begin end.")
    assert [[len(place) for place in effects.writes] for effects in found.values()] == [[1]] * 4


def test_a_long_chain_of_calls_keeps_its_effects_small():
    names = ", ".join(f"g{n}" for n in range(300))
    chain = "".join(f"procedure p{n + 1}; begin g{n} := 1; p{n} end;" for n in range(300))
    found = effects_of(f"var {names}: int8; procedure p0; begin end; {chain} begin end.")
    assert (len(found["p200"].writes), found["p300"].writes) == (200, {ANYWHERE})
