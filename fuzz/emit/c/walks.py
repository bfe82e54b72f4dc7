"""Finds the arrays that a `for` loop steps through, so that pointers can walk them instead."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from fuzz.emit.aliasing import path_of
from fuzz.emit.facts import Facts, Range
from fuzz.emit.flat import BUILT_INS, Count
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Name, Operator, Place, Storage, Variable
from mica.tree.types import Array, Scalar


@dataclass(slots=True)
class Walk:
    """A pointer that stays at the element numbered `counter + shift`, counting from 0."""

    array: Place
    shift: int
    offsets: dict[nodes.Index, int] = field(default_factory=dict)
    """How far from the pointer each access is."""

    @property
    def names(self) -> list[Name]:
        """The variables that choose the array among others. The loop does not change them."""
        return [part for part in walk.expressions(_indices(self.array)) if isinstance(part, Name)]

    def stays_inside(self, loop: Count, facts: Facts) -> bool:
        """Whether the pointer is in the array or just after it, even in a loop that makes no round."""
        assert isinstance(self.array.type, Array)
        step, length = -1 if loop.downward else 1, self.array.type.length
        ends = [end for first, last in facts.bounds(loop) for end in (first, last + step)]
        if not ends or min(ends) + self.shift < 0 or max(ends) + self.shift > length:
            return False
        for part in path_of(self.array):
            if isinstance(part, nodes.Index):
                array = part.base.type
                assert isinstance(array, Array)
                found = _range_before(loop, part.index, facts)
                if not found or found[0] < array.low or found[1] > array.high:
                    return False
        return True


def find_walks(loop: Count) -> list[Walk]:
    # An edit of a report's test may leave the body empty.
    first, body = next(iter(loop.body), None), loop.body[1:]
    # A loop of the source begins by copying the counter to its own variable. A lowering's loop does not.
    if not (isinstance(first, nodes.Assign) and _variable(first.value) is loop.target.variable):
        return []
    changes, counter = _Changes(body), walk.root_variable(first.target)
    if loop.may_end_at_type_limit or changes.may_touch(counter):
        return []
    walks: dict[Hashable, Walk] = {}
    for part in walk.expressions_in(body):
        if not isinstance(part, nodes.Index):
            continue
        variable, offset = split_index(part.index)
        if _variable(variable) is counter and (key := _fixed_place(part.base, changes, counter)):
            assert isinstance(part.base.type, Array)
            offset -= part.base.type.low
            # On the way down the pointer stays one element ahead, since none may point before an array.
            found = walks.setdefault(key, Walk(part.base, offset + loop.downward))
            found.offsets[part] = offset - found.shift
    return list(walks.values())


def split_index(index: Expression) -> tuple[Expression, int]:
    """An expression and a small constant whose sum is the index."""
    offset = 0
    while True:
        match index:
            case nodes.Binary(operator=Operator.ADD | Operator.SUBTRACT, right=Literal(value=int(term))) if (
                abs(offset) + abs(term) < 1 << 14
            ):
                offset += term if index.operator is Operator.ADD else -term
                index = index.left
            case nodes.Convert(operand=operand) if isinstance(operand.type, Scalar) and index.type.holds(
                operand.type
            ):
                index = operand
            case _:
                return index, offset


def _variable(node: Expression) -> Variable | None:
    return node.variable if isinstance(node, Name) else None


def _indices(place: Place) -> Iterator[Expression]:
    return (part.index for part in path_of(place) if isinstance(part, nodes.Index))


def _range_before(loop: Count, index: Expression, facts: Facts) -> Range | None:
    if isinstance(index, Literal):
        return int(index.value), int(index.value)
    rest, offset = split_index(index)
    found = facts.before(loop, rest.variable) if isinstance(rest, Name) else None
    return found and (found[0] + offset, found[1] + offset)


class _Changes:
    """What the body of a loop may change."""

    def __init__(self, body: list[nodes.Statement]) -> None:
        assignments = (each for each in walk.statements(body) if isinstance(each, nodes.Assign | Count))
        self._variables = {walk.root_variable(each.target) for each in assignments}
        calls = [part for part in walk.expressions_in(body) if isinstance(part, nodes.Call)]
        self._calls = any(call.routine not in BUILT_INS for call in calls)
        for call in calls:
            self._variables.update(map(walk.root_variable, walk.var_arguments(call)))

    def may_touch(self, variable: Variable) -> bool:
        if variable in self._variables or variable.storage is Storage.VAR_PARAMETER:
            return True
        pointers = (each for each in self._variables if each.storage is Storage.VAR_PARAMETER)
        is_global = variable.storage is Storage.GLOBAL
        return is_global and (self._calls or any(each.type is variable.type for each in pointers))


def _fixed_place(place: Place, changes: _Changes, counter: Variable) -> Hashable | None:
    """A key that equal places share, or None if the place may move while the loop runs."""
    key: list[Hashable] = [walk.root_variable(place)]
    for part in path_of(place):
        if isinstance(part, nodes.Member):
            key.append(part.field)
        elif isinstance(part.index, Literal):
            key.append(part.index.value)
        else:
            rest, offset = split_index(part.index)
            variable = _variable(rest)
            if variable is None or variable is counter or changes.may_touch(variable):
                return None
            key.append((variable, offset))
    return tuple(key)
