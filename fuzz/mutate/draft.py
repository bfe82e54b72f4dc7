"""A variation in the making: a private copy of the parent, and the ways to choose and change its parts.

Mutations change the tree in place. They keep each node in one place, but need not keep the implicit
conversions right, since the finished tree is copied once more through the typing rules.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import TypeVar

from fuzz.edit import build
from fuzz.edit.copying import LARGEST_TO_COPY, copy
from fuzz.edit.declarations import scopes
from fuzz.edit.edit import Edit, Scope
from fuzz.edit.rewrite import Rewriter
from fuzz.generate.core.choices import Choices
from fuzz.generate.core.numbers import Numbers
from fuzz.generate.core.profile import Profile
from fuzz.mutate.parents import Parent
from fuzz.subject import Source
from mica.reference.arithmetic import wrap
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import (
    Conversion,
    Expression,
    Function,
    Literal,
    Number,
    Place,
    Statement,
    Storage,
    Variable,
)
from mica.tree.operators import COMPARISONS
from mica.tree.types import BOOLEAN, FLOAT64, INT32, INT64, INTEGERS, Record, Scalar, Type, contained_types

Item = TypeVar("Item")
LOOPS = (nodes.For, nodes.While, nodes.Repeat)


class Declined(Exception):
    """The program has nothing that this mutation can change."""


@dataclass(slots=True, eq=False)
class Point:
    """A statement, and where it stands."""

    statement: Statement
    body: list[Statement]
    scope: Scope
    outer: Point | None
    number: int
    """Its position among all the statements of the program."""
    is_driver: bool = False
    """Whether it only reads, prints a message, or calls from the main program what the test is about."""

    @property
    def loop(self) -> Point | None:
        """The innermost loop around it."""
        point = self.outer
        while point and not isinstance(point.statement, LOOPS):
            point = point.outer
        return point

    def put(self, *statements: Statement, after: bool = False) -> None:
        at = self.body.index(self.statement) + after
        self.body[at:at] = statements

    def replace(self, *statements: Statement) -> None:
        at = self.body.index(self.statement)
        self.body[at : at + 1] = statements


@dataclass(slots=True, eq=False)
class Site:
    """An expression, and where it stands."""

    node: Expression
    holder: Expression | Statement
    point: Point
    is_value: bool
    """If true, any expression of its type may stand here. If false, only a place may."""

    @property
    def type(self) -> Scalar:
        return build.scalar_type(self.node)

    @property
    def parameter(self) -> Variable | None:
        """The parameter that it is passed to, if it is an argument."""
        call = self.holder
        return (
            call.routine.parameters[call.arguments.index(self.node)] if isinstance(call, nodes.Call) else None
        )

    def replace(self, new: Expression) -> None:
        """An integer is cast to the old type, so that the operations around it stay as they are."""
        if self.is_value and new.type is not self.node.type and not isinstance(new, Literal):
            new = build.to(self.type, new)
        for slot in self.holder.__slots__:
            part = getattr(self.holder, slot)
            if part is self.node:
                setattr(self.holder, slot, new)
            elif isinstance(part, list) and self.node in part:
                part[part.index(self.node)] = new


class Draft:
    def __init__(
        self, parent: Parent, edit: Edit, choices: Choices, profile: Profile, donors: Sequence[Source]
    ) -> None:
        self.parent, self.donors, self.choices, self.profile = parent, donors, choices, profile
        self.chance, self.between = choices.chance, choices.between
        self.omitted = set(profile.never) - parent.features
        self.integer_types = [type for type in INTEGERS if type.name in profile.integer_types]
        self.usual = dict(parent.usual)
        self.shown: set[str] = set()
        """The names of the variables that must be printed at the end, even if something reads them."""
        self.program = parent.program
        self._spare = frozenset() if edit.bodies else parent.unused
        self._focus: int | None = None
        """The number of the statement that was chosen last."""
        self._points: list[Point] | None = None
        self._sites: list[Site] | None = None
        self.names = set(parent.names)
        """The names that are taken, in lower case."""
        self.apply(edit)

    def apply(self, edit: Edit | None = None) -> None:
        """Copies the program through the typing rules. If that raises `RuleError`, nothing has changed."""
        declared = (each for _, declarations in scopes(self.program) for each in declarations)
        spare = [each for each in declared if self._spare and getattr(each, "name", "") in self._spare]
        self.program = Rewriter(self.program, edit or Edit()).rewrite(spare)
        self.forget()

    def forget(self) -> None:
        """Drops the points and sites, which a change has outdated."""
        self._points = self._sites = None

    # Choosing

    @property
    def points(self) -> list[Point]:
        if self._points is None:
            self._points = []
            for scope in (*self.program.routines, None):
                self._add_points((scope or self.program).body, scope, None, self._points)
        return self._points

    def _add_points(self, body: list[Statement], scope: Scope, outer: Point | None, to: list[Point]) -> None:
        for statement in body:
            if type(statement) is not nodes.Mark:
                to.append(point := Point(statement, body, scope, outer, len(to), _drives(statement, scope)))
                for inner in walk.bodies(statement):
                    self._add_points(inner, scope, point, to)

    @property
    def sites(self) -> list[Site]:
        """Every expression but the implicit conversions and the calls that are statements."""
        if self._sites is None:
            self._sites = []
            for point in self.points:
                _add_sites(point.statement, walk.own_expressions(point.statement), point, self._sites)
        return self._sites

    def pick(self, items: Sequence[Item]) -> Item:
        if not items:
            raise Declined
        return items[self.choices.below(len(items))]

    def point(self, suits: Callable[[Point], object] = lambda _: True) -> Point:
        points = [each for each in self.points if suits(each) and type(each.statement) is not nodes.Read]
        return self._favourite(points, points)

    def site(self, suits: Callable[[Site], object]) -> Site:
        sites = [each for each in self.sites if suits(each)]
        return self._favourite(sites, [each.point for each in sites])

    def value_site(self, kind: type | tuple[type, ...] = object) -> Site:
        return self.site(lambda each: each.is_value and isinstance(each.node, kind))

    def _favourite(self, items: list[Item], points: list[Point]) -> Item:
        """A hole often takes two changes to one construct, and a test's constructs are in its routines."""
        indices: Sequence[int] = range(len(items))
        if self.chance(90):
            indices = [at for at in indices if not points[at].is_driver] or indices
        if self._focus is not None and self.chance(50):
            indices = [at for at in indices if abs(points[at].number - self._focus) <= 1] or indices
        if self.chance(60):
            indices = [at for at in indices if points[at].scope] or indices
        at = self.pick(indices)
        self._focus = points[at].number
        return items[at]

    def near(self, point: Point, suits: Callable[[Site], object]) -> list[Site]:
        """Sites of the same routine whose nodes may be copied, often only those of the statements around."""
        sites = [each for each in self.sites if each.point.scope is point.scope and suits(each)]
        if self.chance(65):
            sites = [each for each in sites if abs(each.point.number - point.number) <= 2] or sites
        return [each for each in self.choices.sample(sites, 3) if is_small(each.node)]

    # Making

    def literals(self) -> list[Number]:
        return [each.node.value for each in self.sites if isinstance(each.node, Literal)]

    def numbers(self) -> Numbers:
        return Numbers(self.choices, self.literals())

    def number(self, type: Scalar) -> Number:
        """An extreme or otherwise special number, or one that is related to the program's."""
        if type is BOOLEAN:
            return self.choices.below(2)
        return self.pick(_extremes(type)) if self.chance(50) else self.numbers().any(type)

    def familiar(self, variable: Variable) -> Number:
        """A value that the variable had in the parent's runs, if it had any."""
        return as_type(self.pick(self.parent.seen.get(variable.name, [1])), build.scalar_type(variable))

    def constant(self, type: Scalar) -> Expression:
        return build.literal(
            self.number(type) if self.chance(60) else self.between(0, 4 - 3 * (type is BOOLEAN)), type
        )

    def value(self, point: Point, type: Scalar) -> Expression:
        """A value for this point: a copy of one nearby, a constant or a new input."""
        alike = type.is_integer and self.chance(25)
        sites = self.near(
            point,
            lambda each: (
                (each.node.type in INTEGERS if alike else each.node.type is type)
                and not isinstance(each.node, Literal)
            ),
        )
        if sites and self.chance(70):
            places = [each for each in sites if isinstance(each.node, nodes.Place)]
            return build.to(type, copy((places if places and self.chance(60) else sites)[0].node))
        return self.constant(type) if self.chance(65) else self.new_input(type)

    def condition(self, point: Point) -> Expression:
        """A test of something nearby, or of a new input."""
        sites = self.near(point, lambda each: each.is_value and not isinstance(each.node, Literal))
        if not sites or self.chance(20):
            return self.new_input(BOOLEAN)
        type, value = sites[0].type, copy(sites[0].node)
        if type is BOOLEAN:
            return value if self.chance(50) else build.opposite(value)
        other = self.value(point, type) if self.chance(35) else self.constant(type)
        return build.binary(value, self.pick(COMPARISONS), other)

    def place(self, point: Point, type: Type) -> Place:
        """A place of this type that the point can see. It is a new variable if there is none."""
        declared = [
            *self.program.declarations,
            *((*point.scope.parameters, *point.scope.declarations) if point.scope else ()),
        ]
        variables = [
            each for each in declared if isinstance(each, Variable) and type in contained_types(each.type)
        ]
        place = self.part(point, rules.name(self.pick(variables)), type) if variables else None
        return place if place and place.type == type else rules.name(self.declare(type, point.scope))

    def part(self, point: Point, place: Place, wanted: Type | None = None) -> Place:
        """Some element or field inside the place: one of the wanted type, or else a scalar."""
        while place.type != wanted and not isinstance(place.type, Scalar):
            if isinstance(type := place.type, Record):
                place = rules.member(place, self.pick(type.fields).name)
                continue
            index: Expression = rules.integer(
                self.pick((type.low, type.high, self.between(type.low, type.high)))
            )
            others = self.near(point, lambda each: isinstance(each.holder, nodes.Index) and each.is_value)
            if others and self.chance(50):
                index = build.plus(copy(others[0].node), self.pick((0, 0, 0, 1, -1)))
            elif self.chance(30):
                index = self.new_input(INT64, range(type.low, type.high + 1)[:4])
            place = rules.index(place, index)
        return place

    def new_input(self, type: Scalar, usual: Sequence[Number] = ()) -> Expression:
        """A value that is read before all else, so that no optimizer knows it."""
        if type is BOOLEAN:
            return rules.unary(Function.ODD, self.new_input(INT32, usual or (1, 0)))
        variable = self.declare(type, None)
        self.usual[variable.name] = [[number] for number in usual]
        body = self.program.body
        if body and isinstance(body[0], nodes.Read):
            body[0].targets.insert(0, rules.name(variable))
        else:
            body.insert(0, nodes.Read([rules.name(variable)]))
        return rules.name(variable)

    def declare(self, type: Type, scope: Scope) -> Variable:
        variable = Variable(self.fresh_name("v"), type, Storage.LOCAL if scope else Storage.GLOBAL)
        declarations = (scope or self.program).declarations
        declarations.insert(
            sum(isinstance(each, nodes.TypeName | Variable) for each in declarations), variable
        )
        return variable

    def fresh_name(self, prefix: str) -> str:
        name = next(name for number in count(1) if (name := f"{prefix}{number}") not in self.names)
        self.names.add(name)
        return name


def _drives(statement: Statement, scope: Scope) -> bool:
    if type(statement) is nodes.Write:
        return all(
            type(each) in (str, Literal) or (not scope and type(each) is nodes.Call)
            for each in statement.items
        )
    return type(statement) is nodes.Read or (not scope and type(statement) is nodes.Invoke)


@cache
def _extremes(type: Scalar) -> tuple[Number, ...]:
    """The constants that rules most often overlook. A 64-bit type also has the limits of 32 bits."""
    if type is FLOAT64:
        return (0.0, -0.0, -0.0, 1.0, -1.0, math.nan, math.inf, 2.0**53, 0.5, 1e308)
    top = 1 << type.bits - 1
    narrower = (-(2**31), 2**31, 2**32, 2**32 - 1) if type.size == 8 else ()
    return tuple(wrap(each, type) for each in (top, top, top, top - 1, -1, -1, 0, 0, 1, *narrower))


def _add_sites(
    holder: Expression | Statement, parts: Sequence[Expression], point: Point, to: list[Site]
) -> None:
    places: Sequence[Expression] = ()
    match holder:
        case nodes.Binary():
            pass
        case nodes.Assign() | nodes.Increment() | nodes.For():
            places = (holder.target,)
        case nodes.Read() | nodes.Invoke():
            places = parts
        case nodes.Call():
            places = walk.var_arguments(holder)
    for node in parts:
        kind = type(node)
        if not (
            (isinstance(node, nodes.Convert) and node.style is Conversion.IMPLICIT)
            or type(holder) is nodes.Invoke
        ):
            to.append(Site(node, holder, point, type(node.type) is Scalar and node not in places))
        if kind is not nodes.Name and kind is not Literal:
            _add_sites(node, walk.operands(node), point, to)


def as_type(value: Number, type: Scalar) -> Number:
    """A mutation may have changed the type for which a number was meant."""
    return float(value) if type is FLOAT64 else wrap(int(value) if math.isfinite(value) else 0, type)


def is_small(node: Expression) -> bool:
    return all(number < LARGEST_TO_COPY for number, _ in enumerate(walk.expressions([node])))


def is_movable(*statements: Statement) -> bool:
    """Whether the statements have no label, which may stand only once and within reach of its jumps."""
    return not any(isinstance(each, nodes.Mark) for each in walk.statements(statements))
