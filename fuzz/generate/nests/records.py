"""Nests that move whole records between an array and locals, which compilers split into their fields."""

from fuzz.edit.build import assign, binary, scalar_type, to, when, write_spaced
from fuzz.edit.copying import copy_place
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.loops import counted_loop
from fuzz.generate.nests.subscripts import Subscript
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import COMPARISONS, Place, Statement
from mica.tree.types import Field, Record


@production("record_moves", Symbol.NEST, 6, "records")
def record_moves(n: Nest) -> list[Statement]:
    moves = _Moves(n)
    body = counted_loop(n, moves.length - 1, moves.steps) if n.chance(55) else moves.steps()
    return [*body, moves.shown()]


class _Moves:
    def __init__(self, n: Nest) -> None:
        self._n, data = n, n.data
        self.length = data.length_for(data.length // 4)
        types = [n.any_type() for _ in range(n.between(2, 4))]
        self._array = data.new_array((self.length,), types, filled=True)
        n.memory.changed[self._array] = None
        assert isinstance(self._array.element, Record)
        item = self._item = self._array.element
        name = data.fresh_name("Pair")
        pair = Record([Field("first", item), Field("tag", n.type), Field("second", item)], name)
        data.outermost.append(nodes.TypeName(name, pair))
        self._pairs: list[Place] = [rules.name(n.local(pair, "r")) for _ in range(2)]
        self._pairs.append(rules.name(data.declare(pair, "g")))
        self._items: list[Place] = [rules.name(n.local(item, "r")) for _ in range(2)]
        self._items += [rules.member(each, half) for each in self._pairs for half in ("first", "second")]

    def _element(self) -> Place:
        n = self._n
        subscript = Subscript(((1, n.loops[-1].counter),) if n.loops else (), n.between(0, 2))
        return rules.index(rules.name(self._array.variable), subscript.within(self.length).build())

    def _record(self) -> Place:
        return self._element() if self._n.chance(25) else copy_place(self._n.pick(self._items))

    def _field(self, record: Place | None = None) -> Place:
        return rules.member(record or self._record(), self._n.pick(self._item.fields).name)

    def steps(self) -> list[Statement]:
        """Builds statements that load records, move them about, and store one."""
        n = self._n
        loads = [assign(copy_place(each), self._element()) for each in n.choices.sample(self._items, 2)]
        built = [*loads, *(self._step() for _ in range(n.between(3, 7)))]
        n.data.steps += n.rounds * (2 * len(built) + 1)
        return [*built, assign(self._element(), self._record())]

    def _step(self) -> Statement:
        n = self._n
        match n.choices.below(9):
            case 0 | 1:
                return assign(self._record(), self._record())
            case 2 | 3:
                return assign(*map(copy_place, n.choices.sample(self._pairs, 2)))
            case 4:
                kept, other = self._record(), self._record()
                field = n.pick(self._item.fields).name
                test = binary(rules.member(kept, field), n.pick(COMPARISONS), rules.member(other, field))
                return when(test, [assign(copy_place(kept), copy_place(other))])
            case 5:
                chosen, source, tested = n.carried(n.type, 0), self._element(), self._field()
                arms = [[self._converted(rules.name(chosen), self._field(copy_place(source)))] for _ in "ab"]
                return when(binary(tested, ">", n.invariant(scalar_type(tested))), *arms)
        target, value = self._field(), self._field()
        if value.type is target.type:
            return assign(target, n.arithmetic(value, n.pick("+-"), n.invariant(scalar_type(value))))
        return self._converted(target, value)

    def _converted(self, target: Place, value: Place) -> Statement:
        """Assigns the value as the target's type. An invariant replaces a float, which might not fit."""
        type = scalar_type(target)
        is_possible = scalar_type(value).is_integer or not type.is_integer
        return assign(target, to(type, value) if is_possible else self._n.invariant(type))

    def shown(self) -> Statement:
        """Prints only some of the fields, so that a compiler may drop the copies of the others."""
        return write_spaced(
            [self._field(copy_place(each)) for each in self._n.choices.sample(self._items, 4)]
        )
