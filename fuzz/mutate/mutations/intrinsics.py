"""Mutations that change bit built-ins and operations on vectors, or bring them into a program."""

from fuzz.edit import build
from fuzz.edit.copying import copy
from fuzz.edit.edit import Edit
from fuzz.generate.core import lanes
from fuzz.mutate.draft import Declined, Draft, Site, is_small
from fuzz.mutate.registry import mutation
from mica.semantics.intrinsic_rules import construct, intrinsic
from mica.tree import nodes
from mica.tree.intrinsics import BIT_OPERATIONS, COUNTED, LANEWISE, Form, Operation
from mica.tree.nodes import Expression, Intrinsic, Literal
from mica.tree.operators import BITWISE, SHIFTS, WRAPPING, Sort
from mica.tree.types import FLOAT64, VECTORS, Vector, lane_of

_DIVISIONS = (Operation.DIV, Operation.MOD)


def _intrinsic(draft: Draft, *operations: Operation) -> Intrinsic:
    site = draft.site(lambda each: isinstance(each.node, Intrinsic) and each.node.operation in operations)
    assert isinstance(site.node, Intrinsic)
    return site.node


def _constant(draft: Draft, type: Vector) -> Expression:
    values = lanes.any_constant(draft.choices, draft.numbers(), type)
    return construct(type, [build.literal(each, type.element) for each in values])


def _another(draft: Draft, site: Site, type: Vector) -> Expression:
    """A copy of a vector nearby, or a constant."""
    near = draft.near(site.point, lambda each: each.node.type is type)
    return copy(near[0].node) if near and draft.chance(60) else _constant(draft, type)


@mutation(12)
def other_intrinsic(draft: Draft) -> None:
    """A bit built-in or an operation on vectors becomes another that is typed alike."""
    node = _intrinsic(draft, *(each for each in Operation if each.form is not Form.SPECIAL))
    old, sort = node.operation, Sort.of(lane_of(node.arguments[0].type))
    is_lanewise = isinstance(node.type, Vector) and old.form is not Form.COMPARISON
    forms = (Form.BITS, Form.LANEWISE) if is_lanewise else (old.form,)
    alike = [
        each for each in Operation if each.form in forms and each.arity == old.arity and sort in each.takes
    ]
    node.operation = draft.pick([each for each in alike if old in _DIVISIONS or each not in _DIVISIONS])


@mutation(16, "vectors")
def other_mask(draft: Draft) -> None:
    """A shuffle takes one lane from elsewhere, or gets a new mask."""
    node = _intrinsic(draft, Operation.SHUFFLE, Operation.LANE)
    source, mask = node.arguments[0].type, [*node.numbers]
    assert isinstance(source, Vector)
    if len(mask) > 1 and draft.chance(40):
        mask = lanes.shuffle_mask(draft.choices, source, len(mask))
    else:
        mask[draft.choices.below(len(mask))] = draft.choices.below(len(node.arguments) * source.length)
    node.numbers = tuple(mask)


@mutation(16, "vectors")
def vector_operation(draft: Draft) -> None:
    """A vector passes through one more operation, or another takes its place."""
    site = draft.site(
        lambda each: (
            isinstance(each.node.type, Vector)
            and (isinstance(each.node, Intrinsic) or isinstance(each.holder, Intrinsic | nodes.Write))
        )
    )
    value, type = site.node, site.node.type
    assert isinstance(type, Vector)
    if isinstance(site.holder, Intrinsic) and site.holder.operation in _DIVISIONS:
        raise Declined
    operations = [each for each in (*BIT_OPERATIONS, *LANEWISE) if each not in _DIVISIONS]
    chosen = draft.pick([each for each in operations if Sort.of(type.element) in each.takes])
    others = [_another(draft, site, type) for _ in range(max(1, chosen.arity - 1))]
    if draft.chance(15):
        site.replace(others[0])
    elif draft.chance(40):
        mask = lanes.shuffle_mask(draft.choices, type, type.length)
        site.replace(intrinsic(Operation.SHUFFLE, [value, others[0]], mask))
    else:
        site.replace(intrinsic(chosen, [value, *others][: chosen.arity]))


@mutation(6, "vectors")
def other_lanes(draft: Draft) -> None:
    """Every vector of one type gets lanes of another integer type."""
    old = draft.site(
        lambda each: isinstance(each.node.type, Vector) and each.node.type.element is not FLOAT64
    ).node.type
    assert isinstance(old, Vector)
    new = draft.pick(
        [
            each
            for each in VECTORS.values()
            if each.length == old.length and each.element in draft.integer_types
        ]
    )
    draft.apply(Edit(types={old: new}))


@mutation(2, "bit_built_ins")
def bit_built_in(draft: Draft) -> None:
    """An integer passes through a bit built-in."""
    site = draft.site(
        lambda each: each.is_value and each.type.is_integer and not isinstance(each.node, Literal)
    )
    chosen, type = draft.pick(BIT_OPERATIONS), site.type
    others = [draft.value(site.point, type) for _ in range(chosen.arity - 1)]
    if chosen in COUNTED and draft.chance(60):
        others[-1] = build.literal(draft.numbers().count(type), type)
    site.replace(intrinsic(chosen, [site.node, *others]))


@mutation(1, "vectors")
def into_a_lane(draft: Draft) -> None:
    """An operation that cannot trap is done in one lane of a vector, where other rules apply to it."""
    site = draft.site(
        lambda each: (
            isinstance(each.node, nodes.Binary)
            and each.node.operator in (*WRAPPING, *BITWISE, *SHIFTS)
            and each.type.is_integer
            and is_small(each.node)
        )
    )
    node = site.node
    assert isinstance(node, nodes.Binary)
    type = draft.pick([each for each in VECTORS.values() if each.element is node.type and each.length <= 16])
    operands = [construct(type, [build.to(node.type, each)]) for each in (node.left, node.right)]
    whole = intrinsic(Operation(node.operator), operands)
    site.replace(intrinsic(Operation.LANE, [whole], [draft.choices.below(type.length)]))
