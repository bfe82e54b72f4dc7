"""The kinds of nest, and the choice of their loops' ranges."""

from collections.abc import Callable
from dataclasses import replace

from fuzz.edit.build import assign, binary, expression, for_loop, plus, to
from fuzz.edit.copying import copy
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.loops import CountedLoop, Form
from fuzz.generate.nests.builder import Loop, Nest
from fuzz.generate.nests.groups import group_of_statements
from fuzz.generate.nests.memory import Access
from fuzz.generate.nests.subscripts import Bounded, Subscript
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Expression, Statement, Variable
from mica.tree.types import INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, Scalar

_COUNTER_TYPES = (*[INT32] * 9, INT64, INT64, UINT32, UINT32, UINT64, UINT64, INT16, UINT16, UINT8, INT8)
_FORMS: tuple[Form, ...] = ("for", "for", "for", "while", "while", "while", "repeat", "goto")
_STRIDES = (2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8)

Body = Callable[[], list[Statement]]


@production("single_loop", Symbol.NEST, 56)
def single_loop(n: Nest) -> list[Statement]:
    return counted_loop(n, _rounds(n), lambda: n.statements(n.pick((1, 1, 1, 2, 2, 3))))


@production("strided_loop", Symbol.NEST, 7)
def strided_loop(n: Nest) -> list[Statement]:
    return _strided(n, n.pick(_STRIDES), lambda: n.statements(n.pick((1, 1, 2, 3))))


@production("loop_of_groups", Symbol.NEST, 14)
def loop_of_groups(n: Nest) -> list[Statement]:
    """Each round has a group of similar statements, as if it had been unrolled. Some leave a gap."""
    lanes = n.pick(_STRIDES)

    def body() -> list[Statement]:
        return [*group_of_statements(n, lanes), *n.statements(n.pick((0, 0, 0, 1)))]

    return _strided(n, lanes + n.pick((0, 0, 0, 0, 1, 2)), body)


@production("straight_groups", Symbol.NEST, 4)
def straight_groups(n: Nest) -> list[Statement]:
    """Groups of similar statements outside any loop."""
    lanes = n.pick((2, 3, 4, 4, 4, 6, 8, 8, 16))
    return [each for _ in range(n.pick((1, 2)) if lanes < 8 else 1) for each in group_of_statements(n, lanes)]


@production("loop_sequence", Symbol.NEST, 16)
def loop_sequence(n: Nest) -> list[Statement]:
    """Several loops with equally many rounds, where a later one may use what an earlier one wrote."""
    rounds, built = _rounds(n), []
    for _ in range(n.pick((2, 2, 3))):
        built += counted_loop(n, rounds, lambda: n.statements(1))
        n.memory.begin_loop()
    return built


@production("loop_in_loop", Symbol.NEST, 12)
def loop_in_loop(n: Nest) -> list[Statement]:
    """Loops two or three deep. The short one is mostly outermost, and statements may stand between them."""
    rows, columns = n.data.rows, n.data.columns - n.between(0, 2)
    counts = [rows, columns] if n.chance(75) else [columns, rows]
    if n.chance(15):
        counts = [rows, max(columns // 2, 2)]
        counts.insert(n.between(0, 2), n.between(2, 3))

    def level(at: int) -> list[Statement]:
        if at == len(counts):
            return group_of_statements(n, 2) if stride == 2 else n.statements(n.pick((1, 1, 2)))
        before = n.statements(1) if at and n.chance(20) else []
        own = stride if at == len(counts) - 1 else 1
        loop = counted_loop(n, max(counts[at] // own, 2), lambda: level(at + 1), stride=own)
        return [*before, *loop, *(n.statements(1) if at and n.chance(20) else [])]

    stride = 2 if n.chance(12) else 1
    return level(0)


@production("perfect_nest", Symbol.NEST, 8)
def perfect_nest(n: Nest) -> list[Statement]:
    """Sums of products over square matrices, each indexed by any of the counters, as in linear algebra.

    Such loops may be interchanged, or unrolled and jammed.
    """
    depth, type = n.pick((2, 2, 2, 3)), n.type
    side, counter_type = n.data.side if depth == 2 else min(n.data.side, 7), n.pick((INT32, INT32, INT64))
    # One limit for all, since a test that skips an inner loop would stand between the loops.
    lasts = [side - 1, *(n.between(0, side - 1) for _ in range(n.data.runs - 1))]
    last = n.input(counter_type, lasts) if n.chance(50) else side - 1

    def access(counters: list[Loop], *, writes: bool = False) -> Access:
        chosen = n.choices.sample(counters, n.pick((2, 2, 2, 1)))
        if n.chance(50):
            # The innermost loop goes down a column.
            chosen.sort(key=n.loops.index, reverse=True)
        subscripts = [Subscript(((1, each.counter),), n.pick((0, 0, 0, 0, 1))) for each in chosen]
        return n.memory.access(type, writes=writes, reads=True, subscripts=subscripts)

    def innermost() -> list[Statement]:
        n.data.steps += n.rounds
        value = to(type, access(n.loops).place())
        for _ in range(n.pick((0, 1, 1, 2))):
            value = n.arithmetic(value, n.pick("**+-"), to(type, access(n.loops).place()))
        in_variable = n.chance(40)
        target = access(n.loops[:-1] if in_variable else n.loops, writes=True)
        old = to(type, target.place())
        if not in_variable:
            return [assign(target.place(), to(target.type, n.arithmetic(old, n.pick("++-"), value)))]
        total = n.local(type, "t")
        n.loops[-1].before.append(assign(total, old if n.chance(60) else n.constant(type)))
        n.loops[-1].after.append(assign(target.place(), to(target.type, total)))
        return [assign(total, n.arithmetic(rules.name(total), "+", value))]

    def level() -> list[Statement]:
        if len(n.loops) == depth:
            return innermost()
        if n.chance(12):
            return counted_loop(n, side, level)
        counter = n.local(counter_type, "i")
        n.loops.append(loop := Loop(Bounded(rules.name(counter), 0, side - 1), side, 1, "for"))
        n.data.steps += n.rounds
        built = for_loop(counter, 0, last, level())
        n.loops.pop()
        return [*loop.before, built, *loop.after]

    return level()


@production("search_for_sentinel", Symbol.NEST, 4)
def search_for_sentinel(n: Nest) -> list[Statement]:
    """A loop without a count. It ends at an element that was stored before it, if not at an earlier one."""
    type, rounds = UINT8 if n.chance(30) else n.usual_integer(), _rounds(n)
    index = n.carried(n.pick((INT32, INT32, INT64, UINT32, UINT64)), 0)
    counter = Bounded(rules.name(index), 0, rounds - 1)
    access = n.memory.access(type, writes=True, reads=True, subscripts=[Subscript(((1, counter),))])
    key = n.invariant(access.type) if n.chance(50) else expression(0)
    end = replace(access, subscripts=(Subscript(((1, n.unknown(INT32, rounds // 2, rounds - 1)),)),))
    body: list[Statement] = [assign(index, binary(index, "+", 1))]
    if n.chance(40):
        total = n.carried(access.type, 0)
        body.insert(0, assign(total, binary(total, n.pick(("+", "xor")), access.place())))
    n.data.steps += 3 * rounds
    test = binary(access.place(), n.pick(("<>", "<>", "<>", "<>", ">", "<")), copy(key))
    return [assign(end.place(), key), nodes.While(test, body)]


def _rounds(n: Nest) -> int:
    """Draws a number of rounds. It is mostly a little below the usual length, to leave room for offsets."""
    length = n.data.length
    if n.chance(10):
        return n.between(3, length)
    return max(length - n.pick((0, 0, 1, 2, 3, 4, 8)), 3)


def _strided(n: Nest, stride: int, body: Body) -> list[Statement]:
    """A loop over every few elements. Either its counter takes long steps, or the subscripts multiply it."""
    longest = 2 if "large_arrays" in n.features and n.data.length < 100 else 1
    rounds = max(_rounds(n) * n.between(1, longest) // stride, 2)
    if n.chance(35):
        return counted_loop(n, rounds, body, step=stride)
    return counted_loop(n, rounds, body, stride=stride)


def counted_loop(n: Nest, rounds: int, body: Body, *, step: int = 1, stride: int = 1) -> list[Statement]:
    """A loop of at most so many rounds. The first run makes them all, and the others may make fewer."""
    form = n.pick([each for each in _FORMS if _is_possible(n, each, step)])
    downward, type = n.chance(15), n.pick(_COUNTER_TYPES)
    distance = (rounds - 1) * step
    if distance + 2 * step + 8 > type.high:
        type = INT32
    first = n.pick((0, 0, 0, 0, 0, 1, 1, 2, -3 * type.signed))
    if type.bits <= 32 and n.chance(7):
        # The counter ends at its type's end, or as close as its last step allows.
        first = n.pick((type.low, type.high - distance - (0 if form == "for" else step)))
    variable = n.local(type, "i")
    loop = Loop(Bounded(rules.name(variable), first, first + distance), rounds, stride, form)
    header = _Header(n, variable, type, loop, step)
    n.data.steps += n.rounds * rounds * (1 if form == "for" else 4)
    n.loops.append(loop)
    inner = body()
    n.loops.pop()
    if n.chance(12):
        n.results.append(variable)
    built = (header.downward() if downward else header.upward()).around(n, inner)
    return [*loop.before, *built, *([nodes.Mark(loop.done)] if loop.done else []), *loop.after]


def _is_possible(n: Nest, form: str, step: int) -> bool:
    return (form != "for" or step == 1) and (form != "goto" or "goto" in n.features)


class _Header:
    """Chooses a loop's start, limit and test, so that it covers its range or a part that the input picks."""

    def __init__(self, n: Nest, counter: Variable, type: Scalar, loop: Loop, step: int) -> None:
        self._n, self._counter, self._type, self._loop, self._step = n, counter, type, loop, step
        self._first, self._last = loop.counter.low, loop.counter.high
        self._is_exact = True
        """Whether the counter is sure to meet its limit, so that `<>` can be the test."""

    def upward(self) -> CountedLoop:
        n, start = self._n, self._start()
        inclusive = self._loop.form == "for" or n.chance(20)
        limit = self._top(0 if inclusive else self._step)
        test = "<=" if inclusive else "<>" if self._is_exact and n.chance(20) else "<"
        return CountedLoop(self._loop.form, self._counter, start, limit, self._step, test)

    def downward(self) -> CountedLoop:
        n, step, form = self._n, self._step, self._loop.form
        if form == "for" or (self._first - step >= self._type.low and n.chance(50)):
            return CountedLoop(form, self._counter, self._top(0), self._start(), -step, ">=")
        top, end = self._top(step), self._start()
        test = "<>" if self._is_exact and n.chance(30) else ">"
        return CountedLoop(form, self._counter, top, end, -step, test, steps_first=True)

    def _start(self) -> Expression:
        """The low end of the range."""
        n = self._n
        if not n.chance(10):
            return expression(self._first)
        self._is_exact = False
        later = [n.between(0, min(3, self._loop.rounds - 1)) for _ in range(n.data.runs)]
        return rules.name(n.input(self._type, [self._first + self._step * each for each in later]))

    def _top(self, beyond: int) -> Expression:
        """The high end of the range, plus `beyond`."""
        n, step, rounds = self._n, self._step, self._loop.rounds
        outer = n.loops[-1].counter if n.loops and step == 1 else None
        if outer and self._first <= outer.low and outer.high <= self._last and n.chance(30):
            return plus(to(self._type, outer.value), beyond)
        # Compilers unroll a loop of a few known rounds before a vectorizer sees it.
        if n.chance(45 if rounds > 32 else 12):
            return expression(self._last + beyond)
        may_skip = self._loop.form in ("for", "while") and self._first - step >= self._type.low
        fewest = 0 if may_skip else 1
        counts = [rounds] + [self._fewer(fewest) for _ in range(n.data.runs - 1)]
        values = [self._first + (each - 1) * step + beyond for each in counts]
        top = n.input(self._type, values)
        if min(values) >= 0 and n.chance(20):
            # This changes no value, and tells the compiler a range.
            return binary(top, "and", (1 << max(values).bit_length()) - 1)
        return rules.name(top)

    def _fewer(self, fewest: int) -> int:
        """Draws fewer rounds, so that a vectorized loop is skipped, filled, or has a remainder."""
        n, rounds = self._n, self._loop.rounds
        near_a_vector = (1 << n.between(1, 6)) + n.pick((0, 1, -1))
        wanted = n.pick((n.between(0, rounds), n.between(0, rounds), near_a_vector, n.between(0, 2)))
        return min(max(wanted, fewest), rounds)
