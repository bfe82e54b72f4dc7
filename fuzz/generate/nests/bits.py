"""Bytes that are put together, taken apart or reordered, and loops over the bits of an element.

Compilers turn the exact forms into one load, store or instruction. Those that are nearly right test them.
"""

from functools import reduce

from fuzz.edit.build import assign, binary, expression, for_loop, mixed_in, scalar_type, to, unary, when
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.loops import counted_loop
from mica.reference.arithmetic import wrap
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Place, Statement, Variable
from mica.tree.types import INT32, UINT8, UINT16, UINT32, UINT64, Scalar, with_sign

_WORDS = (UINT16, UINT32, UINT64)
_MOST_ELEMENTS = 6
"""A loop over bits gets at most this many elements, because each takes many steps."""


def _shifted(value: Expression, bits: int) -> Expression:
    """Shifts to the left, or to the right if the amount is negative."""
    return binary(value, "shl" if bits > 0 else "shr", abs(bits)) if bits else value


def _joined(n: Nest, parts: list[Expression]) -> Expression:
    sign = n.pick(("or", "or", "or", "xor", "+%"))
    ordered = n.choices.sample(parts, len(parts)) if n.chance(25) else parts
    return reduce(lambda left, right: binary(left, sign, right), ordered)


def _pieces(n: Nest, word: Scalar, *, writes: bool) -> list[Place]:
    """Neighbouring elements or fields that make up a word, from its low end or from its high end."""
    piece = n.pick([each for each in (UINT8, UINT8, UINT8, UINT16, UINT32) if each.size < word.size])
    width = word.size // piece.size
    access = n.memory.access(with_sign(piece, n.chance(12)), writes=writes, width=width)
    return [access.place(lane) for lane in range(width)][:: n.pick((1, -1))]


@production("joined_pieces", Symbol.ELEMENT, 2, "shifts")
def joined_pieces(n: Nest, type: Scalar) -> Expression | None:
    if n.lanes > 1:
        return None
    word = type if type.size > 1 else n.pick(_WORDS)
    pieces = _pieces(n, word, writes=False)
    width = word.bits // len(pieces)
    return _joined(n, [_shifted(to(word, piece), at * width) for at, piece in enumerate(pieces)])


@production("reordered_bytes", Symbol.ELEMENT, 2, "shifts")
def reordered_bytes(n: Nest, type: Scalar) -> Expression:
    """Mostly reverses a word's bytes. They may be rotated too, or two may change places, or one be lost."""
    word = with_sign(type if type.size > 1 else n.pick(_WORDS), n.chance(12))
    value, order = n.saved(n.element(word)), [*range(word.size)][:: n.pick((-1, -1, -1, 1))]
    match n.choices.below(8):
        case 0:
            order = order[(turn := n.choices.below(word.size)) :] + order[:turn]
        case 1:
            order[0], order[-1] = order[-1], order[0]
    parts = [
        _shifted(binary(value, "and", wrap(0xFF << 8 * source, word)), 8 * (target - source))
        for target, source in enumerate(order)
    ]
    return _joined(n, parts[n.chance(10) :])


@production("split_word", Symbol.NEST_STATEMENT, 2, "shifts")
def split_word(n: Nest) -> list[Statement]:
    """Stores that a compiler may merge. Some pieces may be constants."""
    word = n.saved(n.element(n.pick(_WORDS)))
    pieces = _pieces(n, scalar_type(word), writes=True)
    width, constants = scalar_type(word).bits // len(pieces), n.pick((0, 0, 0, 30, 100))
    return [
        assign(piece, n.constant(scalar_type(piece)))
        if n.chance(constants)
        else assign(piece, to(scalar_type(piece), _shifted(rules.name(word), -at * width)))
        for at, piece in enumerate(pieces)
    ]


@production("byte_order", Symbol.NEST, 5, "shifts")
def byte_order(n: Nest) -> list[Statement]:
    """Joins, splits and reorders bytes outside any loop, where a vectorizer does not get to them first."""
    built: list[Statement] = []
    n.room = 0
    for word in n.choices.sample(_WORDS, n.between(2, 3)):
        n.pending = []
        if n.chance(25):
            last = split_word(n)
        else:
            value = (n.chance(60) and joined_pieces(n, word)) or reordered_bytes(n, word)
            last = [assign(n.carried(word, 0), to(word, value))]
        built += *n.pending, *last
    return built


@production("bit_loop", Symbol.NEST, 5, "shifts")
def bit_loop(n: Nest) -> list[Statement]:
    """For each of a few elements, a loop that counts or finds bits, or that divides by a polynomial."""
    type = with_sign(n.usual_integer(), False)

    def body() -> list[Statement]:
        n.pending = []
        with n.shallow():
            element = n.element(type)
        n.data.steps += n.rounds * type.bits * 5
        return [*n.pending, *n.pick((_counting_bits, _counting_bits, _remainder))(n, element)]

    return counted_loop(n, n.between(2, _MOST_ELEMENTS), body)


def _counting_bits(n: Nest, element: Expression) -> list[Statement]:
    type = scalar_type(element)
    rest, counter = n.local(type, "t"), n.local(n.pick((INT32, INT32, type)), "k")
    by, top = n.pick((1, 1, 1, 1, 1, 2)), type.high // 2 + 1
    not_zero = binary(rest, "<>", 0)
    goes_on, step = n.pick(
        (
            (not_zero, binary(rest, "and", binary(rest, "-%", 1))),
            (not_zero, binary(rest, "shr", by)),
            (not_zero, binary(rest, "shl", by)),
            (binary(rest, ">", n.pick((1, 1, 2, 3))), binary(rest, "shr", by)),
            (binary(binary(rest, "and", 1), "=", 0), binary(rest, "shr", 1)),
            (binary(binary(rest, "and", top), "=", 0), binary(rest, "shl", 1)),
        )
    )
    amount = n.pick((*[expression(1)] * 5, to(scalar_type(counter), binary(rest, "and", 1))))
    body: list[Statement] = [assign(counter, binary(counter, "+", amount)), assign(rest, step)]
    loop: Statement = nodes.While(goes_on, body)
    if goes_on is not_zero and n.chance(30):
        loop = nodes.Repeat(body, binary(rest, "=", 0))
    # A search for a set bit ends only if there is one.
    if goes_on is not not_zero or n.chance(40):
        for_zero = assign(counter, n.pick((0, type.bits, type.bits, type.bits - 1)))
        loop = when(binary(rest, "<>", 0), [loop], [for_zero])
    total = n.carried(UINT32, 0)
    return [assign(rest, element), assign(counter, n.pick((0, 0, 0, 1))), loop, mixed_in(total, counter)]


def _remainder(n: Nest, element: Expression) -> list[Statement]:
    """A cyclic redundancy check, a bit at a time from either end."""
    type = scalar_type(element)
    check, data = n.carried(type, n.invariant(type)), n.local(type, "t")
    bits = n.pick((8, 8, type.bits, type.bits, n.between(1, type.bits)))
    way = n.pick((1, -1))
    end, polynomial = (type.high // 2 + 1 if way > 0 else 1), n.between(1, type.high) | 1

    def moved(variable: Variable) -> Expression:
        return _shifted(rules.name(variable), way)

    start: list[Statement] = [assign(data, _shifted(to(type, element), type.bits - bits if way > 0 else 0))]
    leaving, after = binary(binary(check, "xor", data), "and", end), [assign(data, moved(data))]
    if n.chance(55):
        start.append(assign(check, binary(check, "xor", data)))
        leaving, after = binary(check, "and", end), []
    is_set = binary(leaving, "<>", 0)
    step: Statement
    if n.chance(70):
        step = when(
            is_set, [assign(check, binary(moved(check), "xor", polynomial))], [assign(check, moved(check))]
        )
    else:
        mask = to(type, unary("-", unary("ord", is_set)))
        step = assign(check, binary(moved(check), "xor", binary(mask, "and", polynomial)))
    return [*start, for_loop(n.local(INT32, "i"), 0, bits - 1, [step, *after])]
