"""Aliasing against every way of laying the variables out."""

import itertools

from mica.analysis.places import ANYWHERE, Aliases
from mica.ir.parser import parse_module
from mica.tree.types import Array, Record

DECLARATIONS = """
    type Pair = record(x: int32, y: int32)
    type Box = record(pair: Pair, row: array[0..1] of int32, size: float64)
    global @box: Box
    global @pairs: array[0..1] of Pair
    global @n: int32
    function f(%n: var int32, %p: var Pair, %q: var Pair, %r: var array[0..1] of int32, %f: var float64,
        %copy: private Pair)
      slot $own: Pair
    entry:
      return
    function program()
    entry:
      return""".replace(",\n", ",")


def parts(shape, steps=(), *, wildcards):
    yield steps, shape
    if isinstance(shape, Array):
        for index in (0, 1, None) if wildcards else (0, 1):
            yield from parts(shape.element, (*steps, index), wildcards=wildcards)
    elif isinstance(shape, Record):
        for field in shape.fields:
            yield from parts(field.type, (*steps, field), wildcards=wildcards)


def test_places_overlap_exactly_when_some_call_makes_them():
    module = parse_module(DECLARATIONS)
    function = module.functions[0]
    references = [parameter for parameter in function.parameters if not parameter.private]
    roots = [*module.globals, *function.slots, *function.parameters]
    places = [(root, *steps) for root in roots for steps, _ in parts(root.shape, wildcards=True)]

    def meanings(root):
        if root not in references:
            return [(root,)]
        inside = [(slot, part) for slot in module.globals for part in parts(slot.shape, wildcards=False)]
        return [(slot, *steps) for slot, (steps, shape) in inside if shape == root.shape]

    def can_overlap(first, second):
        pairs = itertools.product(meanings(first[0]), meanings(second[0]))
        return any(
            all(a is None or b is None or a == b for a, b in zip(x + first[1:], y + second[1:], strict=False))
            for x, y in pairs
        )

    aliases = Aliases(places, function.parameters)
    scalar = module.globals[2]
    for written in places:
        bits = aliases.overlapping(written)
        for index, read in enumerate(places):
            if can_overlap(written, read):
                assert bits >> index & 1, (written, read)
            # The rule goes by types alone, so it also lets an array or record hold a scalar global.
            elif scalar not in (written[0], read[0]):
                assert not bits >> index & 1, (written, read)
    assert aliases.overlapping(ANYWHERE) == (1 << len(places)) - 1
