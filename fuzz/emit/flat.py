"""A flat program: a Mica tree that means the same under the looser rules of C and Pascal.

- No operation traps. A `Trap` statement stands before each one that would.
- The operands of an expression, and the two sides of an assignment, may be evaluated in any order.
- Only `write` makes output. The marks of `transcript` are among its strings, except those of floats.
- There is no `read`, `inc`, `random`, `sqr`, `odd`, unary plus, `MIN mod -1`, or `case` without arms.
- A `for` counts in a temporary that its body does not change, up to a bound that cannot change.
- An operation on vectors stands only as the whole value of an assignment, or as another's vector operand.
  Its counts of shifts are below the width, and the floats that it converts to integers fit.
  No `write` has a vector.
- Every routine, variable and label in it is used. A node may stand in several places.

The statements below are subclasses of the tree's own, so `mica.tree.walk` takes them. Match them first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from mica.outcome import TrapKind
from mica.reference.interpreter import Execution
from mica.tree import nodes
from mica.tree.nodes import Expression, Label, Number, Routine, Statement, Storage, Variable
from mica.tree.types import BOOLEAN, FLOAT64, INT64, UINT8, UINT64, Scalar


@dataclass(slots=True, eq=False)
class Trap(nodes.Exit):
    """Reports a trap, and ends the run."""

    kind: TrapKind = TrapKind.RANGE


@dataclass(slots=True, eq=False)
class Stop(Trap):
    """Ends a self-checking test, as passed or as failed. No other program has one."""

    passes: bool = False


@dataclass(slots=True, eq=False)
class Guard(nodes.If):
    """Tests whether an operation is about to trap. Its body is one `Trap`."""

    operation: Expression | None = None
    """The operation, which is safe to evaluate twice. None for `read` and `random`."""


@dataclass(slots=True, eq=False)
class Access(nodes.Write):
    """Prints the mark of an access to a volatile or atomic variable."""


@dataclass(slots=True, eq=False)
class Define(nodes.Assign):
    """The first assignment to a temporary, which is used only in the rest of the same statement list."""


@dataclass(slots=True, eq=False)
class Count(nodes.For):
    """A `for` loop over a temporary."""

    may_end_at_type_limit: bool = False
    """Whether the last value may be the last of its type, so that the counter cannot step past it."""


# Only the lowerings make the statements from here on.


@dataclass(slots=True, eq=False)
class Probe(nodes.Assign):
    """Evaluates an operation in place of its guard. A failure of the language's check is a trap at `line`."""


@dataclass(slots=True, eq=False)
class Clear(nodes.Assign):
    """Sets a whole array or record to zero. Its value means nothing."""


@dataclass(slots=True, eq=False)
class Block(nodes.Repeat):
    """Runs its body once. No `Break` or `Continue` leads out of it."""

    label: Label = field(kw_only=True)


@dataclass(slots=True, eq=False)
class Loop(nodes.While):
    """Runs its body over and over. No `Break` or `Continue` leads out of it."""

    label: Label = field(kw_only=True)


@dataclass(slots=True, eq=False)
class Leave(nodes.Goto):
    """Jumps to the end of the enclosing `Block` that has this label."""


@dataclass(slots=True, eq=False)
class Again(nodes.Goto):
    """Jumps to the start of the enclosing `Loop` that has this label."""


def _built_in(name: str, result: Scalar | None, *parameters: Scalar) -> Routine:
    variables = [Variable("n", type, Storage.VALUE_PARAMETER) for type in parameters]
    return Routine(name, variables, Variable("result", result, Storage.RESULT) if result else None)


READ_INTEGER = _built_in("read_integer", INT64)
READ_FLOAT = _built_in("read_float", FLOAT64)
BAD_TOKEN = _built_in("bad_token", BOOLEAN)
"""Whether the next token is the one at which this run's `read` traps."""
RANDOM = _built_in("split_mix", INT64, INT64)
BUILT_INS = (READ_INTEGER, READ_FLOAT, BAD_TOKEN, RANDOM)
"""The routines that a flat program may call and does not define. `lower.support` gives them bodies."""
WRITE_BYTE = _built_in("write_byte", None, UINT8)
FLOAT_BITS = _built_in("float_bits", UINT64, FLOAT64)
"""With `WRITE_BYTE`, what a language supplies if it does not format numbers."""


@dataclass(slots=True)
class FlatRoutine:
    heading: Routine
    """The source's routine, which gives the name, the parameters and the result. Calls refer to it."""
    body: list[Statement] = field(default_factory=list)
    locals: list[Variable] = field(default_factory=list)
    """The variables that start at zero. The result is among them if it is used."""
    temporaries: list[Variable] = field(default_factory=list)

    @property
    def variables(self) -> list[Variable]:
        """All but the parameters. An emitter may declare them at the top, and start them all at zero."""
        return [*self.locals, *self.temporaries]


@dataclass(frozen=True, slots=True)
class Inputs:
    """What each run reads, as a row for each kind of number. Past a row's end come zeros.

    Rows differ in length, since one run may read a thousand numbers and a thousand others read two.
    """

    runs: int
    integers: list[list[int]]
    """The integers are stored as `int64`, whatever type reads them."""
    floats: list[list[Number]]
    bad_tokens: list[int]
    """For each run, the position at which `read` traps, or -1."""

    @property
    def starts(self) -> list[int]:
        """Where each row begins when all are joined in one table, and then where the last one ends."""
        return list(accumulate(map(len, self.integers), initial=0))


@dataclass(slots=True, eq=False, weakref_slot=True)
class FlatProgram:
    globals: list[Variable]
    routines: list[FlatRoutine]
    """The routines, in the order of their bodies in the source. The last is the main program, or `entry`."""
    forward: list[Routine]
    """The routines that are called before their bodies, and so need a declaration."""
    built_ins: list[Routine]
    traps: bool
    """Whether it has a `Trap` statement."""
    inputs: Inputs
    executions: list[Execution]
    """The reference's runs of the source program."""
    spelling: tuple[str, ...]
    origins: dict[Expression, Expression]
    """Maps an expression to the one of the source whose value it has. Those that are new have no entry."""
    undefined: list[Routine] = field(default_factory=list)
    """Procedures that are called and defined nowhere. Only a program with `markers` has them."""
    tables: dict[Variable, Sequence[Number]] = field(default_factory=dict)
    """Further global arrays with their contents, which hold the inputs. `lower.support` adds them."""
    support: frozenset[Routine | Variable] = frozenset()
    """The routines that `lower.support` adds to read inputs and make a run, and all their variables."""

    @property
    def runs(self) -> int:
        return self.inputs.runs

    @property
    def entry(self) -> Routine:
        """In a lowered program, the procedure that makes one run. It takes the run's number, from zero."""
        return self.routines[-1].heading
