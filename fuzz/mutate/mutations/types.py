"""Mutations of types. A rule that is right for `int32` is often wrong at another width or signedness."""

from dataclasses import replace

from fuzz.edit import build
from fuzz.edit.edit import Edit
from fuzz.mutate.draft import Declined, Draft
from fuzz.mutate.registry import mutation
from mica.reference.arithmetic import wrap
from mica.tree import nodes
from mica.tree.nodes import Conversion, Function, Literal, Operator, Storage, Variable
from mica.tree.operators import COMPARISONS, DIVISIONS, ON_FLOATS, SHIFTS, Sort
from mica.tree.types import BOOLEAN, FLOAT64, INT64, INTEGERS, Field, Record, Scalar, with_sign


def _other_type(draft: Draft, old: Scalar) -> Scalar:
    flipped = with_sign(old, not old.signed)
    others = [each for each in draft.integer_types if each is not old]
    others += [each for each in others if each.size == 8]
    return flipped if flipped in others and draft.chance(25) else draft.pick(others)


def _counterpart(value: int, old: Scalar, new: Scalar) -> int:
    """A limit of the old type becomes that of the new. Other numbers wrap, so that they keep their type."""
    limits = {old.high: new.high, old.high - 1: new.high - 1, old.high // 2 + 1: new.high // 2 + 1}
    return limits.get(value, new.low if value == old.low != 0 else wrap(value, new))


@mutation(22)
def type_everywhere(draft: Draft) -> None:
    """One integer type becomes another throughout, and its limits and shift counts follow."""
    old = draft.site(lambda each: each.node.type in INTEGERS and not isinstance(each.node, Literal)).type
    new = _other_type(draft, old)
    edit, follows = Edit(types={old: new}), draft.chance(70)
    for site in draft.sites:
        node, holder = site.node, site.holder
        if isinstance(node, Literal) and node.type.is_integer:
            value = int(node.value)
            if isinstance(holder, nodes.Binary) and holder.operator in SHIFTS and holder.right is node:
                if holder.type is old and value > old.bits // 2 - 1 and (follows or value >= new.bits):
                    count = new.bits // 2 if value == old.bits // 2 else value + new.bits - old.bits
                    edit.expressions[node] = build.literal(count % new.bits, old)
            elif node.type is old and not isinstance(holder, nodes.Index):
                edit.expressions[node] = build.literal(
                    _counterpart(value, old, new) if follows else wrap(value, new), new
                )
        elif (
            isinstance(holder, nodes.Convert)
            and holder.style is Conversion.IMPLICIT
            and old in (node.type, holder.type)
            and new.size == 8
        ):
            # No type holds both a uint64 and a signed number, so they cannot meet implicitly.
            edit.expressions[holder] = nodes.Convert(holder.type, Conversion.CAST, node)
    draft.apply(edit)


@mutation(6)
def one_type(draft: Draft) -> None:
    """One variable, with those that are passed to it, or one conversion gets another integer type."""
    node = draft.site(
        lambda each: isinstance(each.node, nodes.Name | nodes.Convert) and each.node.type in INTEGERS
    ).node
    new = _other_type(draft, build.scalar_type(node))
    if isinstance(node, nodes.Convert):
        style = draft.pick((node.style, node.style, Conversion.AS, Conversion.CAST))
        draft.apply(Edit(expressions={node: nodes.Convert(new, style, node.operand)}))
        return
    assert isinstance(node, nodes.Name)
    variables = [node.variable]
    for site in draft.sites:
        if site.parameter is node.variable and isinstance(site.node, nodes.Name):
            variables.append(site.node.variable)
    draft.apply(Edit(redeclared={each: Variable("", new, each.storage, each.ordering) for each in variables}))


@mutation(6)
def other_signedness(draft: Draft) -> None:
    """One comparison, division or right shift reads the same bits with the other signedness."""
    site = draft.site(
        lambda each: (
            isinstance(each.node, nodes.Binary)
            and each.node.operator in (*COMPARISONS, *DIVISIONS, Operator.SHR)
            and each.node.operator not in (Operator.EQUAL, Operator.NOT_EQUAL)
            and each.node.left.type in INTEGERS
        )
    )
    node = site.node
    assert isinstance(node, nodes.Binary)
    old = build.scalar_type(node.left)
    if (new := with_sign(old, not old.signed)) not in draft.integer_types:
        raise Declined
    left, right = (
        build.literal(wrap(int(each.value), new), new) if isinstance(each, Literal) else build.to(new, each)
        for each in (node.left, node.right)
    )
    site.replace(build.binary(build.to(new, left), node.operator, right))


@mutation(6, "floats")
def integers_to_floats(draft: Draft) -> None:
    """The laws of integers seldom hold for floats. A use that needs an integer gets the float truncated."""
    old = draft.site(lambda each: isinstance(each.node, nodes.Name) and each.node.type in INTEGERS).type
    forms = {each: each for each in (*ON_FLOATS, *COMPARISONS)} | {Operator.DIV: Operator.DIVIDE}
    forms |= {each.wrapping: each for each in ON_FLOATS if each.wrapping}
    names = [(each, each.node.variable) for each in draft.sites if isinstance(each.node, nodes.Name)]
    staying = {
        variable
        for site, variable in names
        if variable.storage is Storage.VAR_PARAMETER
        or not (site.is_value or isinstance(site.holder, nodes.Assign | nodes.Read))
    }
    changed = {variable for _, variable in names if variable.type is old} - staying
    edit = Edit(redeclared={each: Variable("", FLOAT64, each.storage, each.ordering) for each in changed})
    with_floats: set[object] = set()
    # In this order, each operand comes before its operation.
    for site in reversed(draft.sites):
        node, holder = site.node, site.holder
        variable = node.routine.result if isinstance(node, nodes.Call) else getattr(node, "variable", None)
        if variable not in changed and node not in with_floats:
            continue
        new = replace(node)
        if isinstance(new, nodes.Binary):
            new.operator = forms[new.operator]
        match holder:
            case nodes.Binary() | nodes.Unary() if node.type is not BOOLEAN:
                takes_it = (
                    holder.operator in forms
                    if isinstance(holder, nodes.Binary)
                    else Sort.FLOATS in holder.function.takes
                )
                if takes_it:
                    with_floats.add(holder)
            case nodes.Assign(target=nodes.Name() as target):
                takes_it = target.variable in changed
            case _:
                takes_it = isinstance(holder, nodes.Read | nodes.Write) or site.parameter in changed
        edit.expressions[node] = (
            new
            if takes_it or node.type is BOOLEAN
            else nodes.Convert(site.type, Conversion.CAST, nodes.Unary(INT64, Function.TRUNC, new))
        )
    if not changed:
        raise Declined
    draft.apply(edit)


@mutation(5, "records")
def add_field(draft: Draft) -> None:
    """A record gains a field, which changes its size and the offsets and alignment of the others."""
    old = draft.site(lambda each: isinstance(each.node.type, Record)).node.type
    assert isinstance(old, Record)
    fields = [Field(each.name, each.type) for each in old.fields]
    names = {each.name.lower() for each in fields}
    name = next(name for number in range(len(names) + 1) if (name := f"f{number}") not in names)
    fields.insert(draft.between(0, len(fields)), Field(name, draft.pick(draft.integer_types)))
    draft.apply(Edit(types={old: Record(fields)}))
