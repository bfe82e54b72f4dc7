"""The steps by which a nest of affine arithmetic grows."""

from itertools import accumulate

from fuzz.edit.build import assign, binary, expression, mixed_in, plus, scalar_type, to, when
from fuzz.generate.core.grammar import Symbol, production
from fuzz.generate.core.loops import CountedLoop, Form
from fuzz.generate.nests.affine import Affine
from fuzz.generate.nests.builder import Nest
from fuzz.generate.nests.terms import Terms, signed_type
from mica.semantics import rules
from mica.tree import nodes
from mica.tree.nodes import Statement

_FORMS: tuple[Form, ...] = ("while", "while", "repeat", "for", "goto", "goto", "goto", "goto")
_MOST_STATES = 30
"""A point that the runs reach more often gets no further loop."""


@production("affine_nest", Symbol.NEST, 19)
def affine_nest(n: Nest) -> list[Statement]:
    a = Affine(n)
    a.grow(affine_loop)
    for _ in range(n.between(6, 13)):
        a.grow()
    n.memory.changed |= dict.fromkeys(a.arrays)
    return a.complete()


@production("affine_use", Symbol.AFFINE_STEP, 20, leaf=True)
def affine_use(n: Nest, a: Affine, terms: Terms) -> list[Statement]:
    """The value reaches the checksum, in its own type or after a conversion that must keep its sign."""
    type = a.type if n.chance(85) else signed_type(n.choices, ())
    value = terms.affine(type, n.between(1, 3)).node
    if n.chance(50):
        return [mixed_in(a.checksum, value)]
    return [assign(a.checksum, binary(a.checksum, n.pick(("+%", "xor")), to(scalar_type(a.checksum), value)))]


@production("affine_assignment", Symbol.AFFINE_STEP, 20)
def affine_assignment(n: Nest, a: Affine, terms: Terms) -> list[Statement]:
    value = terms.affine(a.type, n.between(1, 2)).node
    known = [each for each in a.variables if each not in a.counters]
    target = n.pick(known) if n.chance(45) else a.variable()
    return [assign(target, value), *([mixed_in(a.checksum, target)] if n.chance(40) else [])]


@production("affine_induction", Symbol.AFFINE_STEP, 12)
def affine_induction(n: Nest, a: Affine, terms: Terms) -> list[Statement] | None:
    """A variable whose steps add up to nearly all the room that its type has."""
    if a.most_visits < 2:
        return None
    type, sign = a.type, n.pick((1, 1, -1))
    if n.chance(35):
        term = terms.affine(type, n.between(0, 1))
        totals = [abs(total) for run in a.by_run(term.values) for total in accumulate(run)]
        factor = type.high // max(*totals, 1)
        if factor * max(map(abs, term.values)) > type.high or not factor:
            return None
        variable = a.variable()
        step = binary(term.node, "*", factor) if factor > 1 else term.node
        return [assign(variable, binary(variable, "+" if sign > 0 else "-", step))]
    start = n.pick((0, 0, type.low + terms.slack() if sign > 0 else type.high - terms.slack()))
    room = type.high - start if sign > 0 else start - type.low
    variable = a.variable()
    if start:
        a.first_values.append(assign(variable, start))
    return [assign(variable, plus(variable, sign * min(room // a.most_visits, type.high)))]


@production("affine_branch", Symbol.AFFINE_STEP, 12)
def affine_branch(n: Nest, a: Affine, terms: Terms) -> list[Statement]:
    """An `if`. Code that is later added inside fits the states that get there, and may overflow in others."""
    branch = when(terms.condition(a.type), [mixed_in(a.checksum, n.between(1, 9))])
    a.add_block(branch.then, branch)
    if n.chance(40):
        a.add_block(branch.otherwise, branch)
    return [branch]


@production("affine_loop", Symbol.AFFINE_STEP, 7)
def affine_loop(n: Nest, a: Affine, terms: Terms) -> list[Statement] | None:
    """A loop whose counter takes a few steps of any size, and mostly stops just short of its type's end."""
    if len(terms.states) > _MOST_STATES:
        return None
    type, rounds, rises = a.type, n.between(2, 9 if a.block.depth == 0 else 4), n.chance(65)
    form = n.pick([each for each in _FORMS if each != "goto" or "goto" in n.features])
    widest = (type.high - type.low) // (rounds + 1)
    size = 1 if form == "for" else n.pick((1, 1, 2, 3, n.between(1, widest), widest // 2, widest))
    step, end = (size, type.high - terms.slack() % 3) if rises else (-size, type.low + terms.slack() % 3)
    if size * rounds < type.high and n.chance(35):
        end = step * rounds + n.pick((0, 0, 1, -1)) * (size * rounds < type.high - 1)
    # The ends are constants, or follow a variable of few values.
    start, limit = (expression(each) for each in (end - step * rounds, end - (step if form == "for" else 0)))
    lead = terms.variable(type)
    if 0 < (spread := max(lead.values) - min(lead.values)) <= rounds + 2 and n.chance(70):
        anchor = (max if rises else min)(lead.values)
        moved = plus(lead.node, -anchor) if abs(anchor) <= type.high else lead.node
        moved = moved if size == 1 or size * spread > type.high else binary(moved, "*", size)
        if n.chance(60):
            limit = plus(moved, end)
        else:
            start = plus(moved, end - step * rounds)
    counter = a.variable("i")
    a.counters.add(counter)
    body: list[Statement] = [mixed_in(a.checksum, counter)] if n.chance(40) else []
    test = n.pick(("<" if rises else ">",) * 3 + ("<>",))
    built = CountedLoop(form, counter, start, limit, step, test).around(n, body)
    if form == "goto" and isinstance(top := built[1], nodes.Mark):
        a.add_stretch(a.mark(top), built[-1])
    else:
        a.add_block(body, built[-1])
    return built


@production("affine_label", Symbol.AFFINE_STEP, 8, "goto")
def affine_label(n: Nest, a: Affine, terms: Terms) -> list[Statement]:
    return [a.mark(nodes.Mark(n.label()))]


@production("affine_jump", Symbol.AFFINE_STEP, 14)
def affine_jump(n: Nest, a: Affine, terms: Terms) -> list[Statement] | None:
    """A jump forwards or back, out of a loop or into one. A counter may limit how often it is taken."""
    if not (jumps := a.jumps()):
        return None
    jump = n.pick(jumps)
    if n.chance(50) or isinstance(jump, nodes.Break):
        return [when(terms.condition(a.type), [jump])]
    fuel, times = a.variable("i"), n.between(1, 4)
    a.counters.add(fuel)
    step = n.pick((1, a.type.high // times)) * n.pick((1, -1))
    spent = binary(fuel, n.pick(("<>", "<" if step > 0 else ">")), step * times)
    return [when(spent, [assign(fuel, plus(fuel, step)), jump])]


@production("affine_subscript", Symbol.AFFINE_STEP, 8)
def affine_subscript(n: Nest, a: Affine, terms: Terms) -> list[Statement] | None:
    """An element whose subscript is small, though the values that it is made from are large."""
    term = terms.affine(a.type, n.between(0, 1))
    low, spread = min(term.values), max(term.values) - min(term.values)
    if not 0 < spread <= a.type.high or abs(low) > a.type.high:
        return None
    index, unit = plus(term.node, -low), spread // n.between(2, 12) if spread > 24 else 1
    if unit > 1:
        if "division" not in n.features:
            return None
        index = binary(index, "div", unit)
    fitting = [each for each in a.arrays if each.lengths[0] > spread // unit]
    if not fitting:
        fitting = [n.data.new_array((spread // unit + n.pick((1, 1, 4)),), [a.type], filled=False)]
        a.arrays += fitting
    element = rules.index(rules.name(n.pick(fitting).variable), index)
    if n.chance(35):
        return [mixed_in(a.checksum, element)]
    return [assign(element, terms.affine(a.type, 1).node)]
