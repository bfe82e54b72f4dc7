"""The nodes of the typed tree.

Names are resolved: a node refers to the declared object itself. Every implicit conversion is a `Convert`
node. `begin end` and parentheses leave no node. Nodes compare and hash by identity, and a node stands in
one place only. Build expressions and statements with `mica.semantics.rules`, which keeps these invariants.

A node's `line` is where a trap in it is reported. The parser sets it from the source, and the printer from
the text that it prints.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import TypeAlias

from mica.tree.intrinsics import Operation as Operation
from mica.tree.operators import COMPARISONS as COMPARISONS
from mica.tree.operators import SHORT_CIRCUITING
from mica.tree.operators import Function as Function
from mica.tree.operators import Operator as Operator
from mica.tree.types import BOOLEAN, Field, Scalar, Type, Vector

Number: TypeAlias = int | float
"""The value of a scalar. A boolean is 0 or 1."""


class Conversion(Enum):
    """How a conversion is written. Between integers a cast wraps, and the others trap `range`."""

    IMPLICIT = "implicit"
    AS = "as"
    CAST = "cast"


class Storage(Enum):
    GLOBAL = "global"
    LOCAL = "local"
    VALUE_PARAMETER = "value parameter"
    VAR_PARAMETER = "var parameter"
    RESULT = "result"


class Ordering(StrEnum):
    VOLATILE = "volatile"
    ATOMIC = "atomic"


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    type: Type
    storage: Storage
    ordering: Ordering | None = None


@dataclass(slots=True, eq=False)
class Constant:
    name: str
    definition: Expression
    value: Number


@dataclass(slots=True, eq=False)
class TypeName:
    """An entry of a `type` section."""

    name: str
    type: Type


@dataclass(slots=True, eq=False)
class Label:
    """Labels are not among the declarations: a routine has those that its body marks."""

    name: str


@dataclass(slots=True, eq=False, repr=False)
class Routine:
    name: str
    parameters: list[Variable]
    result: Variable | None
    declarations: list[Declaration] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Forward:
    routine: Routine


Declaration: TypeAlias = Constant | TypeName | Variable | Routine | Forward


@dataclass(slots=True, eq=False)
class Program:
    name: str
    declarations: list[Declaration]
    body: list[Statement]

    @property
    def routines(self) -> list[Routine]:
        return [declared for declared in self.declarations if isinstance(declared, Routine)]


@dataclass(slots=True, eq=False)
class Literal:
    """A number, `true`, `false` or a named constant, with its minus sign, at the type its place gives it."""

    type: Scalar
    value: Number
    constant: Constant | None = None
    """The name that it is written with; the value is the constant's, or its negation."""
    hexadecimal: bool = False
    line: int = 0


@dataclass(slots=True, eq=False)
class Name:
    type: Type
    variable: Variable
    line: int = 0


@dataclass(slots=True, eq=False)
class Index:
    """The index keeps its own integer type."""

    type: Type
    base: Place
    index: Expression
    line: int = 0


@dataclass(slots=True, eq=False)
class Member:
    type: Type
    base: Place
    field: Field
    line: int = 0


@dataclass(slots=True, eq=False)
class Unary:
    type: Scalar
    function: Function
    operand: Expression
    line: int = 0


@dataclass(slots=True, eq=False)
class Binary:
    """Both operands have one type, except that a shift's count keeps its own."""

    type: Scalar
    operator: Operator
    left: Expression
    right: Expression
    line: int = 0

    @property
    def short_circuits(self) -> bool:
        """Whether the right operand is skipped when the left one decides the result."""
        return self.type is BOOLEAN and self.operator in SHORT_CIRCUITING


@dataclass(slots=True, eq=False)
class Convert:
    """From an integer to an integer or a float. Only an explicit one may be to the operand's own type."""

    type: Scalar
    style: Conversion
    operand: Expression
    line: int = 0


@dataclass(slots=True, eq=False)
class Call:
    """Each argument has its parameter's type; that of a `var` parameter is a place."""

    type: Scalar
    routine: Routine
    arguments: list[Expression]
    line: int = 0


@dataclass(slots=True, eq=False)
class Intrinsic:
    """A bit built-in, or any operation on vectors. A scalar operand beside a vector is in a `SPLAT`."""

    type: Scalar | Vector
    operation: Operation
    arguments: list[Expression]
    numbers: tuple[int, ...] = ()
    """The lanes that `shuffle` or `lane` picks, or how many `load` takes."""
    line: int = 0


Place: TypeAlias = Name | Index | Member
Expression: TypeAlias = Literal | Name | Index | Member | Unary | Binary | Convert | Call | Intrinsic


@dataclass(slots=True, eq=False)
class Assign:
    target: Place
    value: Expression
    line: int = 0


@dataclass(slots=True, eq=False)
class Increment:
    """`inc` or `dec`. The sum is formed at the amount's type, then narrowed to the target's."""

    target: Place
    operator: Operator
    amount: Expression
    line: int = 0


@dataclass(slots=True, eq=False)
class Invoke:
    """A call as a statement. A function's result is dropped."""

    call: Call
    line: int = 0


@dataclass(slots=True, eq=False)
class If:
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]
    line: int = 0


@dataclass(slots=True, eq=False)
class Arm:
    ranges: list[tuple[int, int]]
    """Inclusive, within the selector's type, and disjoint from every other range of the `case`."""
    body: list[Statement]


@dataclass(slots=True, eq=False)
class Case:
    selector: Expression
    arms: list[Arm]
    otherwise: list[Statement]
    line: int = 0


@dataclass(slots=True, eq=False)
class While:
    condition: Expression
    body: list[Statement]
    line: int = 0


@dataclass(slots=True, eq=False)
class Repeat:
    body: list[Statement]
    condition: Expression
    line: int = 0


@dataclass(slots=True, eq=False)
class For:
    target: Name
    first: Expression
    last: Expression
    downward: bool
    body: list[Statement]
    line: int = 0


@dataclass(slots=True, eq=False)
class Break:
    line: int = 0


@dataclass(slots=True, eq=False)
class Continue:
    line: int = 0


@dataclass(slots=True, eq=False)
class Exit:
    value: Expression | None = None
    line: int = 0


@dataclass(slots=True, eq=False)
class Goto:
    label: Label
    line: int = 0


@dataclass(slots=True, eq=False)
class Mark:
    """`label:`, standing before the statement that it labels."""

    label: Label
    line: int = 0


@dataclass(slots=True, eq=False)
class Read:
    """Each target is found, then read into, before the next."""

    targets: list[Place]
    newline: bool = False
    line: int = 0


@dataclass(slots=True, eq=False)
class Write:
    items: list[Expression | str]
    newline: bool = True
    line: int = 0


Statement: TypeAlias = (
    Assign
    | Increment
    | Invoke
    | If
    | Case
    | While
    | Repeat
    | For
    | Break
    | Continue
    | Exit
    | Goto
    | Mark
    | Read
    | Write
)
JUMPS = (Break, Continue, Exit, Goto)
"""The statements after which control never goes on to the next one."""
