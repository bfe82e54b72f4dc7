"""Mutations of operators and operands. They turn a pattern into a near miss, which a rule may still match."""

from fuzz.edit import build
from fuzz.edit.copying import copy
from fuzz.mutate.draft import Draft, Site, is_small
from fuzz.mutate.registry import mutation
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Conversion, Expression, Function, Literal, Operator
from mica.tree.operators import COMPARISONS, ON_BOOLEANS, ON_FLOATS, ON_INTEGERS, SHIFTS, Sort
from mica.tree.types import BOOLEAN, FLOAT64, Scalar, with_sign

_OPERATORS = {Sort.INTEGERS: ON_INTEGERS, Sort.FLOATS: ON_FLOATS, Sort.BOOLEANS: ON_BOOLEANS}


def _sibling(draft: Draft, old: Operator, type: Scalar) -> Operator:
    """Often one of the same family, or the checked or wrapping form of the same operation."""
    others = [
        each for each in (COMPARISONS if old in COMPARISONS else _OPERATORS[Sort.of(type)]) if each is not old
    ]
    twins = [each for each in others if each is old.wrapping or each.wrapping is old]
    family = [each for each in others if each.family is old.family]
    return draft.pick(twins if twins and draft.chance(35) else family if draft.chance(35) else others)


@mutation(20)
def operator(draft: Draft) -> None:
    """One operator or function becomes another. Sometimes all its copies do."""
    node = draft.value_site((nodes.Binary, nodes.Unary)).node
    everywhere = [each.node for each in draft.sites] if draft.chance(25) else [node]
    if isinstance(node, nodes.Binary):
        old, new = node.operator, _sibling(draft, node.operator, build.scalar_type(node.left))
        for each in everywhere:
            if isinstance(each, nodes.Binary) and each.operator is old and each.left.type is node.left.type:
                each.operator = new
                if old in SHIFTS and each.right.type is not each.type and not isinstance(each.right, Literal):
                    each.right = build.to(each.type, each.right)
    elif isinstance(node, nodes.Unary):
        was, sort = node.function, Sort.of(node.operand.type)
        function = draft.pick([each for each in _functions(sort, was.gives) if each is not was])
        for each in everywhere:
            if (
                isinstance(each, nodes.Unary)
                and each.function is was
                and each.operand.type is node.operand.type
            ):
                each.function = function


def _functions(takes: Sort, gives: Sort | None = None) -> list[Function]:
    return [
        each for each in Function if takes in each.takes and each.gives is gives and each is not Function.PLUS
    ]


@mutation(4)
def swap_operands(draft: Draft) -> None:
    site = draft.value_site(nodes.Binary)
    node = site.node
    assert isinstance(node, nodes.Binary)
    mirrored = node.operator.swapped if draft.chance(50) else None
    site.replace(
        build.binary(rules.as_written(node.right), mirrored or node.operator, rules.as_written(node.left))
    )


@mutation(10)
def other_operand(draft: Draft) -> None:
    """Operands that were equal come to differ, or the reverse."""
    kind = (nodes.Name, nodes.Index, nodes.Member) if draft.chance(55) else object
    site = draft.value_site(kind)
    site.replace(draft.value(site.point, site.type))


@mutation(3)
def drop_operation(draft: Draft) -> None:
    site = draft.value_site((nodes.Binary, nodes.Unary, nodes.Convert, nodes.Call, nodes.Intrinsic))
    sort = Sort.of(site.type)
    parts = [rules.as_written(each) for each in walk.operands(site.node)]
    site.replace(
        draft.pick([each for each in parts if isinstance(each.type, Scalar) and Sort.of(each.type) is sort])
    )


@mutation(10)
def add_operation(draft: Draft) -> None:
    """A value passes through one more operation. For a variable, that may happen once before all its uses."""
    site = draft.site(lambda each: each.is_value and not isinstance(each.node, Literal))
    if isinstance(site.node, nodes.Name) and draft.chance(30):
        site.point.put(
            build.assign(site.node.variable, build.to(site.type, operated(draft, site, copy(site.node))))
        )
    else:
        site.replace(operated(draft, site, site.node))


def operated(draft: Draft, site: Site, value: Expression) -> Expression:
    """The value inside one more operation, or inside a conversion that the site will undo."""
    type, sort = site.type, Sort.of(site.type)
    match draft.choices.below(10):
        case 0 | 1:
            return rules.unary(draft.pick(_functions(sort)), value)
        case 2 | 3 if type.is_integer:
            through = draft.pick((with_sign(type, not type.signed), *draft.integer_types))
            return rules.convert(Conversion.AS if draft.chance(20) else Conversion.CAST, value, through)
        case 4 if type is not BOOLEAN and "floats" not in draft.omitted and draft.chance(40):
            return build.unary(draft.pick(_functions(Sort.FLOATS, Sort.INTEGERS)), value)
        case 2 | 3 if type is BOOLEAN:
            number = build.unary("ord", value)
            number = (
                build.unary(draft.pick(_functions(Sort.INTEGERS)), number) if draft.chance(50) else number
            )
            return build.binary(number, draft.pick(COMPARISONS), draft.between(-1, 1))
    chosen = draft.pick(_OPERATORS[sort])
    if chosen in SHIFTS:
        return build.binary(value, chosen, draft.numbers().count(type))
    if type is BOOLEAN and draft.chance(70):
        other = draft.condition(site.point)
    else:
        other = draft.constant(type) if draft.chance(60) else draft.value(site.point, type)
    return build.binary(other, chosen, value) if draft.chance(25) else build.binary(value, chosen, other)


@mutation(3)
def trapping_operand(draft: Draft) -> None:
    """An operand gains a check that some inputs fail. A rule must neither drop that check nor move it."""
    site = draft.site(lambda each: each.is_value and each.type is not FLOAT64)
    type = draft.pick(draft.integer_types) if site.type is BOOLEAN else site.type
    chosen = draft.pick([each for each in ON_INTEGERS if each.traps])
    unknown = draft.new_input(type, [1])
    if site.type is BOOLEAN:
        site.replace(build.binary(build.binary(build.to(type, 7), chosen, unknown), ">", 3))
    else:
        site.replace(build.binary(build.to(type, site.node), chosen, unknown))


@mutation(4)
def extra_use(draft: Draft) -> None:
    """A value is also printed, so a rule may not destroy it. A loop's values are also used after the loop."""
    site = draft.site(
        lambda each: each.is_value and not isinstance(each.node, Literal) and is_small(each.node)
    )
    point = site.point.outer if site.point.outer and draft.chance(35) else site.point
    point.put(nodes.Write([copy(site.node)]), after=draft.chance(65))


@mutation(3)
def merged_value(draft: Draft) -> None:
    """An operand becomes a choice between itself and another value, which the compiler sees as a phi."""
    site = draft.site(lambda each: each.is_value)
    point, type = site.point, site.type
    other, condition = draft.value(point, type), draft.condition(point)
    variable = draft.declare(type, point.scope)
    site.replace(rules.name(variable))
    own, others = build.assign(variable, site.node), build.assign(variable, other)
    point.put(
        *(
            [build.when(condition, [own], [others])]
            if draft.chance(50)
            else [own, build.when(condition, [others])]
        )
    )
