"""Flattens expressions.

The parts of an expression that must run in a fixed order, or need a guard, become statements in `out`. Each
method returns the expression that remains.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import assert_never

from fuzz.edit import build
from fuzz.emit.constants import Constants
from fuzz.emit.flat import RANDOM, Access, Define, Guard, Trap
from fuzz.emit.flatten import intrinsics
from fuzz.emit.flatten.checks import Operation, trap_condition
from fuzz.emit.flatten.interference import ACTS, MAY_BE_UNDEFINED, WRITES, Interference, conflict
from fuzz.emit.flatten.observations import Observations
from mica.outcome import TrapKind
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Function, Literal, Name, Operator, Place, Statement, Storage, Variable
from mica.tree.operators import DIVISIONS, SHIFTS
from mica.tree.types import Array, Type, Vector

_DEEPEST = 24
"""C promises 63 levels of parentheses, and one operation may take two."""


class ExpressionFlattener:
    def __init__(self, observations: Observations, interference: Interference) -> None:
        self.observations, self.interference = observations, interference
        self.constants = Constants()
        self.temporaries: list[Variable] = []
        self.out: list[Statement] = []
        self.origins: dict[Expression, Expression] = {}
        self._depths: dict[Expression, int] = {}

    @contextmanager
    def collecting(self) -> Iterator[list[Statement]]:
        outer, self.out = self.out, []
        yield self.out
        self.out = outer

    def temporary(self, type: Type, stem: str = "t") -> Name:
        self.temporaries.append(Variable(f"{stem}{len(self.temporaries) + 1}", type, Storage.LOCAL))
        return Name(type, self.temporaries[-1])

    def save(self, value: Expression) -> Name:
        name = self.temporary(value.type)
        self.out.append(Define(name, value))
        return name

    def atom(self, value: Expression) -> Expression:
        """Returns the value in a form that is cheap and safe to repeat."""
        return value if isinstance(value, Literal | Name) else self.save(value)

    def before(self, value: Expression, later: int) -> Expression:
        """Saves the value in a temporary, if it conflicts with the effects of what is evaluated later."""
        return self.save(value) if conflict(self.interference.of(value), later) else value

    def trap_if(
        self, condition: Expression, kind: TrapKind, line: int, operation: Expression | None = None
    ) -> None:
        self.out.append(Guard(condition, [Trap(line=line, kind=kind)], [], operation=operation))

    def print_access(self, verb: str, variable: Variable, value: Expression) -> None:
        self.out.append(Access([f"<{verb} {variable.name.lower()} ", value, ">"], newline=False))

    def value(self, node: Expression) -> Expression:
        match node:
            case Literal():
                return node
            case Name() | nodes.Index() | nodes.Member():
                flat = self.load(self.place(node))
            case nodes.Call():
                flat = self.call(node)
            case nodes.Binary():
                flat = self._binary(node)
            case nodes.Unary():
                flat = self._unary(node)
            case nodes.Convert():
                conversion = replace(node, operand=self.value(node.operand))
                flat = self.checked(conversion, self.observations.traps.get(node, ()))
            case nodes.Intrinsic():
                flat = self._intrinsic(node)
            case _:
                assert_never(node)
        # The variable for the result of an `and` or an `or` holds the left operand first.
        if not (isinstance(node, nodes.Binary) and isinstance(flat, Name)):
            self.origins.setdefault(flat, node)
        if isinstance(node, Place | nodes.Call):
            return flat
        self._depths[flat] = 1 + max([0, *[self._depths.get(part, 0) for part in walk.operands(flat)]])
        return self.save(flat) if self._depths[flat] > _DEEPEST else flat

    def load(self, place: Place) -> Expression:
        if not (isinstance(place, Name) and place.variable.ordering):
            return place
        value = self.save(place)
        self.print_access("read", place.variable, value)
        return value

    def place(self, node: Place, later: int = 0) -> Place:
        """Flattens a place, saving any index that conflicts with the effects of what is evaluated later."""
        if isinstance(node, Name):
            return node
        if isinstance(node, nodes.Member):
            return replace(node, base=self.place(node.base, later))
        assert isinstance(node.base.type, Array)
        base, index = self._subscripted(node, node.base, node.index, node.base.type.high, later)
        return replace(node, base=base, index=self.before(index, later))

    def _subscripted(
        self, node: nodes.Index | nodes.Intrinsic, whole: Place, subscript: Expression, last: int, later: int
    ) -> tuple[Place, Expression]:
        """Flattens an array and an index into it, and checks that the index is no higher than `last`."""
        traps = node in self.observations.traps
        own = self.interference.of(subscript) | MAY_BE_UNDEFINED | (ACTS if traps else 0)
        base = self.place(whole, later | own)
        index, array = self.value(subscript), base.type
        assert isinstance(array, Array)
        if self._never_within(index, array.low, last):
            index = self._unconditional_trap([index], TrapKind.BOUNDS, node.line, rules.integer(array.low))
        elif traps:
            index = self.atom(index)
            # No language checks the index of a lane, or all the lanes of a load.
            is_plain = isinstance(node, nodes.Index) and not isinstance(array, Vector)
            element = nodes.Index(node.type, base, index, node.line) if is_plain else None
            self.trap_if(build.outside(index, array.low, last), TrapKind.BOUNDS, node.line, element)
        return base, index

    def call(self, node: nodes.Call) -> nodes.Call:
        by_reference = [each.storage is Storage.VAR_PARAMETER for each in node.routine.parameters]
        return replace(node, arguments=self._arguments(node.arguments, by_reference, self.stored_value))

    def stored_value(self, node: Expression) -> Expression:
        """Flattens an expression for a place where no operation on vectors may stand."""
        flat = self.value(node)
        return (
            self.save(flat) if isinstance(flat, nodes.Intrinsic) and isinstance(flat.type, Vector) else flat
        )

    def _arguments(
        self, arguments: list[Expression], by_reference: list[bool], value: Callable[[Expression], Expression]
    ) -> list[Expression]:
        # For each argument, from the last to the first, the effects of those after it.
        later_effects = [0]
        for argument in reversed(arguments[1:]):
            later_effects.append(later_effects[-1] | self.interference.of(argument))
        flat: list[Expression] = []
        for is_place, argument in zip(by_reference, arguments, strict=True):
            if is_place:
                assert isinstance(argument, Place)
                flat.append(self.place(argument, later_effects.pop()))
            else:
                flat.append(self.before(value(argument), later_effects.pop()))
        return flat

    def _intrinsic(self, node: nodes.Intrinsic) -> Expression:
        if node.operation is nodes.Operation.LOAD:
            return self._load_lanes(node)
        flat = replace(
            node, arguments=self._arguments(node.arguments, [False] * len(node.arguments), self.value)
        )
        if node.operation in (nodes.Operation.SHL, nodes.Operation.SHR):
            return intrinsics.with_count_in_range(flat)
        if intrinsics.converts_floats_to_integers(node):
            return intrinsics.with_floats_in_range(flat, self.atom(flat.arguments[0]))
        is_scalar_of_vector = isinstance(node.arguments[0].type, Vector) and not isinstance(node.type, Vector)
        return self.save(flat) if is_scalar_of_vector else flat

    def _load_lanes(self, node: nodes.Intrinsic) -> Expression:
        (base, subscript), array = node.arguments, node.arguments[0].type
        assert isinstance(base, Place) and isinstance(array, Array)
        base, index = self._subscripted(node, base, subscript, array.high - node.numbers[0] + 1, 0)
        # The array is read after the index is found, which may change it.
        changes = self.interference.of(index) & WRITES
        return replace(node, arguments=[base, self.save(index) if changes else index])

    def checked(self, operation: Operation, kinds: Sequence[TrapKind]) -> Expression:
        """Adds a guard for each of these kinds of trap, and returns the operation. Its operands are flat."""
        if certain := self._certain_trap(operation):
            return self._unconditional_trap(
                walk.operands(operation), certain, operation.line, Literal(operation.type, 1)
            )
        if not kinds:
            return operation
        if isinstance(operation, nodes.Binary):
            operation = replace(operation, left=self.atom(operation.left), right=self.atom(operation.right))
        else:
            operation = replace(operation, operand=self.atom(operation.operand))
        for kind in kinds:
            self.trap_if(trap_condition(operation, kind), kind, operation.line, operation)
        return operation

    def _binary(self, node: nodes.Binary) -> Expression:
        if node.short_circuits:
            return self._short_circuit(node)
        left = self.before(self.value(node.left), self.interference.of(node.right))
        right = self.value(node.right)
        flat = self.checked(replace(node, left=left, right=right), self.observations.traps.get(node, ()))
        if isinstance(flat, nodes.Binary) and self._may_be_minimum_mod_minus_one(node):
            # The remainder by 1 is the same, and is defined.
            left, divisor = self.atom(flat.left), self.save(flat.right)
            use_one = nodes.Assign(divisor, Literal(node.type, 1))
            self.out.append(nodes.If(build.binary(divisor, "=", -1), [use_one], []))
            return replace(flat, left=left, right=divisor)
        return flat

    def _may_be_minimum_mod_minus_one(self, node: nodes.Binary) -> bool:
        """Only types of 32 bits or more are at risk, since narrower ones are promoted first."""
        return (
            node.operator is Operator.MOD
            and node.type.signed
            and node.type.bits >= 32
            and self.observations.may_give(node.right, -1)
            and self.observations.may_give(node.left, node.type.low)
        )

    def _short_circuit(self, node: nodes.Binary) -> Expression:
        left = self.value(node.left)
        with self.collecting() as steps:
            right = self.value(node.right)
        if not steps:
            return replace(node, left=left, right=right)
        result = self.save(left)
        undecided = result if node.operator is Operator.AND else build.negation(result)
        self.out.append(nodes.If(undecided, [*steps, nodes.Assign(result, right)], []))
        return result

    def _unary(self, node: nodes.Unary) -> Expression:
        operand, kinds = self.value(node.operand), self.observations.traps.get(node, ())
        match node.function:
            case Function.PLUS:
                return operand
            case Function.ABS if node.type.is_integer and not node.type.signed:
                return operand
            case Function.ODD:
                return build.binary(build.binary(operand, "and", 1), "<>", 0)
            case Function.SQR:
                operand = self.atom(operand)
                square = nodes.Binary(node.type, Operator.MULTIPLY, operand, operand, node.line)
                return self.checked(square, kinds)
            case Function.RANDOM:
                if kinds:
                    operand = self.atom(operand)
                    self.trap_if(build.binary(operand, "<=", 0), TrapKind.RANGE, node.line)
                return nodes.Call(node.type, RANDOM, [operand])
        return self.checked(replace(node, operand=operand), kinds)

    def _certain_trap(self, operation: Operation) -> TrapKind | None:
        """The trap that the operation always gives, if any. Compilers refuse such code even if it is dead."""
        match operation:
            case nodes.Binary(operator=operator) if operator in DIVISIONS and (
                self.constants.value(operation.right) == 0
            ):
                return TrapKind.DIVIDE
            case nodes.Binary(operator=operator) if operator in SHIFTS:
                if self._never_within(operation.right, 0, operation.type.bits - 1):
                    return TrapKind.RANGE
        outcome = self.constants.outcome(operation)
        return outcome if isinstance(outcome, TrapKind) else None

    def _never_within(self, value: Expression, low: int, high: int) -> bool:
        constant, type = self.constants.value(value), build.scalar_type(value)
        return (low > type.high or high < type.low) if constant is None else not low <= constant <= high

    def _unconditional_trap(
        self, operands: Sequence[Expression], kind: TrapKind, line: int, placeholder: Literal
    ) -> Name:
        """Replaces an operation that always traps, and returns a value for the dead code after it.

        The value is in a variable, since a constant could make the next operation always trap too.
        """
        for operand in operands:
            if self.interference.of(operand) & ACTS:
                self.save(operand)
        # If no run traps, this is dead code, and the program can do without support for traps.
        if self.observations.traps:
            self.out.append(Trap(line=line, kind=kind))
        return self.save(placeholder)
