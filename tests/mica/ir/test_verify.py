import re

import pytest

from mica.ir.model import Block, Parameter
from mica.ir.parser import parse_module
from mica.ir.verify import InvalidIR, verify
from mica.tree.types import INT8

FRAME = """
type Pair = record(a: int8, b: int8)
type Other = record(c: int8)
global @g: int32
global @port: volatile int32
function callee(%p: var Pair, %n: int8): int8
entry:
  return 0
function f(%i: int32, %x: float64, %c: boolean)
  slot $pair: Pair
  slot $row: array[0..3] of int8
entry:
  {}
  return
function program()
entry:
  return
"""
DIAMOND = """%a = load int32 @g
  branch %c, left, right
left:
  %b = add int32 %a, 1
  jump join
right:
  jump join
join:
  %m = phi int32 [left: %b], [right: %a]
  store $row, 0"""
VALID = DIAMOND.replace("store $row, 0", "store @g, %m")


def module_with(body):
    return parse_module(FRAME.format(body.replace(" / ", "\n")))


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("%a = add int32 %i", "the number of operands of 'add' is 2"),
        ("%a = add int64 %i, 1", "an operand is int32, and the result int64"),
        ("%a = and float64 %x, %x", "'and' cannot give float64"),
        ("%a = add checked float64 %x, %x", "never checked"),
        ("%a = and checked int32 %i, 1", "'and' cannot be checked"),
        ("%a = add int8 128, 1", "the literal 128 is no int8"),
        ("write 1:float64", "the literal 1 is no float64"),
        ("write 2:boolean", "the literal 2 is no boolean"),
        ("%a = load int8 0:address", "the literal 0 is no address"),
        ("%a = shl int8 %i, 1", "the shifted value is int32"),
        ("%a = shl int32 %i, %x", "the count is float64"),
        ("%a = lt %i, %x", "it compares int32 with float64"),
        ("%a = eq @g, @g", "it compares address with address"),
        ("%a = convert int8 %x", "'convert' cannot take float64"),
        ("%a = tofloat %c", "'tofloat' cannot take boolean"),
        ("%a = round %i", "'round' cannot take int32"),
        ("%a = random %i", "'random' cannot take int32"),
        ("%a = read boolean", "'read' cannot give boolean"),
        ("%a = constant %x", "it needs a float literal"),
        ("%a = load int32 %i", "it needs an address, not int32"),
        ("%a = load int8 @g", "the address of int8, not of int32"),
        ("store @g, %x", "the address of float64, not of int32"),
        ("store @g, @g", "it cannot store address"),
        ("bounds checked %i", "it needs an array type"),
        ("bounds checked %c, array[0..3] of int8", "the index is boolean"),
        ("%a = element $row, %i, array[0..4] of int8", "the address of array[0..4] of int8"),
        ("%a = field $pair", "it needs a field"),
        ("%a = field $pair, Other.c", "'c' is not a field of Pair"),
        ("copy $pair, $row, Pair", "the address of Pair"),
        ("copy @g, @g, int32", "it needs an array or record type"),
        ("%a = load int32 @port", "this is an ordinary use"),
        ("%a = volatile_load int32 @g", "a global that is volatile"),
        ("atomic_store @port, 1", "a global that is atomic"),
        ("volatile_store @port, %x", "the address of float64"),
        ("%a = call int32 callee($pair, 1)", "'callee' returns int8"),
        ("%a = call callee($pair)", "the number of parameters of 'callee' is 2"),
        ("%a = call callee($pair, %i)", "the parameter 'n' is int8, not int32"),
        ("%a = call callee($row, 1)", "the address of Pair"),
        ("call program()", "its callee is the main program"),
        ("write @g", "'write' cannot take address"),
        ("write_text", "it needs a text"),
        ("%a = add int32 %a, 1", "operand 1 does not dominate"),
        ("write %a / %a = load int32 @g", "operand 1 does not dominate"),
        (VALID + " / write %b", "operand 1 does not dominate"),
        (VALID.replace("[right: %a]", "[right: %b]"), "does not dominate"),
        (VALID.replace("%b = add", "retired %b = add"), "operand 1 is retired"),
        (VALID.replace("%m = phi", "retired %m = phi"), "operand 2 is retired"),
        ("write gone", "operand 1 is not in this function"),
        (VALID.replace("[right: %a]", "[right: %x]"), "an operand is float64"),
        (VALID.replace("phi", "phi checked"), "'phi' cannot be checked"),
        (VALID.replace("%m = phi int32", "%m = phi void"), "'phi' cannot give void"),
        (VALID.replace("%m =", "write 1 / %m ="), "a phi must stand before"),
        (VALID.replace("branch %c", "branch %i"), "'branch' cannot take int32"),
        ("branch %c, next, next / next:", "the successors of a branch must differ"),
        ("branch %c, next / next:", "the number of successors of a branch is 2"),
        ("write 1 / next:", "a block must end in"),
        ("next:", "a block must end in"),
        ("return", "a terminator must be last"),
        ("return %i / next:", "the function returns void"),
        ("return / next:", "the block 'next' is unreachable"),
        ("branch %c, entry, next / next:", "the entry cannot have a predecessor"),
        ("jump next / next: from entry, next", "listed as [entry, next], but are [entry]"),
        ("slot $v: volatile int8", "cannot be global, volatile or atomic"),
    ],
)
def test_complaints_about_code(body, complaint):
    with pytest.raises(InvalidIR, match=re.escape(complaint)):
        verify(module_with(body))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("function f(%a: int8)\nentry:\nreturn", "the last function is the main program"),
        ("function f()", "needs an entry block"),
        ("global @a: atomic array[0..1] of int8\nfunction f()", "must be a scalar"),
        ("function g(): address\nfunction f()", "cannot return an address"),
        ("function g(%a: address)\nfunction f()", "must be a scalar or the address of a shape"),
    ],
)
def test_complaints_about_declarations(text, complaint):
    with pytest.raises(InvalidIR, match=complaint):
        verify(parse_module(text))


# What only a faulty pass can do, since the text has no way to say it.
DAMAGE = {
    "two functions": lambda module, f: setattr(f, "name", "callee"),
    "two globals": lambda module, f: module.globals.append(module.globals[0]),
    "two slots": lambda module, f: f.slots.append(f.slots[0]),
    "two blocks": lambda module, f: setattr(f.blocks[1], "name", "right"),
    "among the globals": lambda module, f: module.globals.append(f.slots[0]),
    "'g' does not belong": lambda module, f: module.globals.pop(0),
    "'pair' does not belong": lambda module, f: f.slots.pop(0),
    "'c' does not belong": lambda module, f: f.parameters.__setitem__(2, Parameter("c", INT8)),
    "not in this module": lambda module, f: module.functions.pop(0),
    "'right' is not in this function": lambda module, f: f.blocks.pop(2),
    "but are": lambda module, f: f.blocks[3].predecessors.pop(),
    "one input for each": lambda module, f: f.blocks[3].phis[0].operands.pop(),
    "names 'lost' as its block": lambda module, f: setattr(
        f.blocks[1].instructions[0], "block", Block("lost")
    ),
    "names 'old' as its block": lambda module, f: setattr(f.blocks[3].phis[0], "block", Block("old")),
    "a phi stands in it twice": lambda module, f: f.blocks[3].phis.append(f.blocks[3].phis[0]),
    "only a phi": lambda module, f: f.blocks[3].phis.append(f.blocks[3].instructions.pop(0)),
    "in its block twice": lambda module, f: f.blocks[1].instructions.insert(0, f.blocks[1].instructions[0]),
    "must be checked": lambda module, f: setattr(f.blocks[3].instructions[-2], "checked", False),
}


@pytest.mark.parametrize("complaint", DAMAGE)
def test_complaints_about_structure(complaint):
    module = module_with(VALID + " / %r = call callee($pair, 1) / %n = read int8")
    verify(module)
    DAMAGE[complaint](module, module.functions[1])
    with pytest.raises(InvalidIR, match=complaint):
        verify(module)


def test_a_retired_instruction_may_be_anything():
    with_retired = "retired %a = add checked float64 gone / retired write %a"
    verify(module_with(with_retired))
    with pytest.raises(InvalidIR):
        verify(module_with(with_retired.replace("retired ", "")))


def test_the_complaint_is_shown_in_its_place_in_a_short_listing():
    with pytest.raises(InvalidIR) as caught:
        verify(module_with("write 1 / " * 100 + DIAMOND + " / write 2" * 100))
    lines = str(caught.value).split("\n")
    marked = next(index for index, line in enumerate(lines) if "^^^ it needs the address" in line)
    assert lines[0].startswith("in f: ") and lines[1].startswith("function f(")
    assert lines[marked - 1] == "  store $row, 0"
    assert len(lines) < 40
