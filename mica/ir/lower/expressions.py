"""Lowering of expressions. Instructions are emitted in the language's order of evaluation."""

from collections.abc import Callable, Mapping, Sequence

from mica import library
from mica.ir import opcodes
from mica.ir.lower.builder import Builder, again
from mica.ir.model import ADDRESS, Block, Function, Literal, Slot, Value
from mica.tree import nodes
from mica.tree.nodes import Expression, Operator, Ordering
from mica.tree.types import BOOLEAN, FLOAT64, VOID, Scalar, Type

# The opcode, and whether it is checked on integers.
_BINARY = {
    Operator.ADD: (opcodes.ADD, True),
    Operator.SUBTRACT: (opcodes.SUB, True),
    Operator.MULTIPLY: (opcodes.MUL, True),
    Operator.WRAPPING_ADD: (opcodes.ADD, False),
    Operator.WRAPPING_SUBTRACT: (opcodes.SUB, False),
    Operator.WRAPPING_MULTIPLY: (opcodes.MUL, False),
    Operator.DIVIDE: (opcodes.FDIV, False),
    Operator.DIV: (opcodes.DIV, True),
    Operator.MOD: (opcodes.MOD, True),
    Operator.AND: (opcodes.AND, False),
    Operator.OR: (opcodes.OR, False),
    Operator.XOR: (opcodes.XOR, False),
    Operator.SHL: (opcodes.SHL, True),
    Operator.SHR: (opcodes.SHR, True),
    Operator.EQUAL: (opcodes.EQ, False),
    Operator.NOT_EQUAL: (opcodes.NE, False),
    Operator.LESS: (opcodes.LT, False),
    Operator.LESS_EQUAL: (opcodes.LE, False),
    Operator.GREATER: (opcodes.GT, False),
    Operator.GREATER_EQUAL: (opcodes.GE, False),
}
_SHORT_CIRCUIT = (Operator.AND, Operator.OR)
_ORDERED_LOAD = {Ordering.VOLATILE: opcodes.VOLATILE_LOAD, Ordering.ATOMIC: opcodes.ATOMIC_LOAD}
_ORDERED_STORE = {Ordering.VOLATILE: opcodes.VOLATILE_STORE, Ordering.ATOMIC: opcodes.ATOMIC_STORE}


class Expressions:
    def __init__(
        self,
        builder: Builder,
        addresses: Mapping[nodes.Variable, Value],
        function_of: Callable[[nodes.Routine], Function],
    ) -> None:
        self._builder = builder
        self._emit = builder.emit
        self._addresses = addresses
        self._function_of = function_of
        self._spare_copies: dict[Type, list[Slot]] = {}

    def value(self, node: Expression) -> Value:
        type = node.type
        assert isinstance(type, Scalar)
        match node:
            case nodes.Name() | nodes.Index() | nodes.Member():
                return self.load(self.address(node), type, node.line)
            case nodes.Literal():
                if type is FLOAT64:
                    return self._emit(opcodes.CONSTANT, type, [Literal(type, float(node.value))], node.line)
                return Literal(type, int(node.value))
            case nodes.Binary():
                if type is BOOLEAN and node.operator in _SHORT_CIRCUIT:
                    return self._short_circuit(node)
                return self.operate(
                    node.operator, type, self.value(node.left), self.value(node.right), node.line
                )
            case nodes.Convert():
                wraps = node.style is nodes.Conversion.CAST
                return self.convert(self.value(node.operand), type, node.line, wraps)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Call():
                return self.call(node.routine, node.arguments, node.line)
            case nodes.Intrinsic():
                return self.call(library.definition(node), node.arguments, node.line)

    def address(self, place: Expression) -> Value:
        """Where a place is, or where an operation has left its vector."""
        if isinstance(place, nodes.Name):
            return self._addresses[place.variable]
        if isinstance(place, nodes.Intrinsic):
            result = self._new_slot("vector", place.type)
            self.call(library.definition(place), place.arguments, place.line, result)
            return result
        assert isinstance(place, nodes.Index | nodes.Member)
        base = self.address(place.base)
        if isinstance(place, nodes.Member):
            return self._emit(opcodes.FIELD, ADDRESS, [base], place.line, False, place.field)
        index = self.value(place.index)
        self._emit(opcodes.BOUNDS, VOID, [index], place.line, True, place.base.type)
        return self._emit(opcodes.ELEMENT, ADDRESS, [base, again(index)], place.line, False, place.base.type)

    def condition(self, node: Expression, if_true: Block, if_false: Block) -> None:
        """End the current block with the branches that decide a boolean."""
        if isinstance(node, nodes.Binary) and node.operator in _SHORT_CIRCUIT:
            self._left_side(node, if_false if node.operator is Operator.AND else if_true)
            self.condition(node.right, if_true, if_false)
        elif isinstance(node, nodes.Unary) and node.function is nodes.Function.NOT:
            self.condition(node.operand, if_false, if_true)
        else:
            self._builder.branch(self.value(node), if_true, if_false, node.line)

    def load(self, address: Value, type: Scalar, line: int) -> Value:
        if isinstance(address, Slot) and address.ordering:
            return self._emit(_ORDERED_LOAD[address.ordering], type, [address], line)
        return self._emit(opcodes.LOAD, type, [address], line)

    def store(self, address: Value, value: Value, line: int) -> None:
        if isinstance(address, Slot) and address.ordering:
            self._emit(_ORDERED_STORE[address.ordering], VOID, [address, value], line)
        else:
            self._emit(opcodes.STORE, VOID, [address, value], line)

    def operate(self, operator: Operator, type: Scalar, left: Value, right: Value, line: int) -> Value:
        opcode, checked = _BINARY[operator]
        return self._emit(opcode, type, [left, right], line, checked and type is not FLOAT64)

    def convert(self, value: Value, type: Scalar, line: int, wraps: bool = False) -> Value:
        if value.type is type:
            return value
        if type is FLOAT64:
            return self._emit(opcodes.TO_FLOAT, type, [value], line)
        return self._emit(opcodes.CONVERT, type, [value], line, not wraps and not type.holds(value.type))

    def _left_side(self, node: nodes.Binary, decided: Block) -> None:
        """Go to `decided` if the left side of `and` or `or` settles it, else on to a block for the right."""
        right = Block(f"{node.operator}{self._builder.number()}")
        if node.operator is Operator.AND:
            self.condition(node.left, right, decided)
        else:
            self.condition(node.left, decided, right)
        self._builder.start(right)

    def _short_circuit(self, node: nodes.Binary) -> Value:
        merge = Block(f"merge{self._builder.number()}")
        self._left_side(node, merge)
        settled = int(node.operator is Operator.OR)
        inputs: list[Value] = [Literal(BOOLEAN, settled) for _ in merge.predecessors]
        inputs.append(self.value(node.right))
        self._builder.enter(merge, node.line)
        return self._builder.phi(BOOLEAN, inputs, node.line)

    def _unary(self, node: nodes.Unary) -> Value:
        operand, type, line = self.value(node.operand), node.type, node.line
        match node.function:
            case nodes.Function.NEGATE:
                return self._emit(opcodes.NEG, type, [operand], line, type.is_integer)
            case nodes.Function.NOT:
                return self._emit(opcodes.NOT, type, [operand], line)
            case nodes.Function.ABS:
                return self._emit(opcodes.ABS, type, [operand], line, type.is_integer)
            case nodes.Function.SQR:
                return self.operate(Operator.MULTIPLY, type, operand, again(operand), line)
            case nodes.Function.SQRT:
                return self._emit(opcodes.SQRT, type, [operand], line)
            case nodes.Function.ODD:
                bit = self._emit(opcodes.AND, operand.type, [operand, Literal(operand.type, 1)], line)
                return self._emit(opcodes.NE, type, [bit, Literal(operand.type, 0)], line)
            case nodes.Function.ORD | nodes.Function.PLUS:
                return self.convert(operand, type, line)
            case nodes.Function.TRUNC:
                return self._emit(opcodes.TRUNC, type, [operand], line, True)
            case nodes.Function.ROUND:
                return self._emit(opcodes.ROUND, type, [operand], line, True)
            case nodes.Function.RANDOM:
                return self._emit(opcodes.RANDOM, type, [operand], line, True)

    def call(self, routine: nodes.Routine, given: Sequence[Expression], line: int, *first: Value) -> Value:
        """`first` are arguments that are already worked out, and go before the given ones."""
        callee = self._function_of(routine)
        arguments = [*first]
        copies = []
        for parameter, argument in zip(callee.parameters[len(first) :], given, strict=True):
            if parameter.private:
                source = self.address(argument)
                copy = self._copy_slot(argument.type)
                self._emit(opcodes.COPY, VOID, [copy, source], line, False, argument.type)
                copies.append(copy)
                arguments.append(copy)
            elif parameter.type is ADDRESS:
                arguments.append(self.address(argument))
            else:
                arguments.append(self.value(argument))
        # Later calls reuse these slots, so that a frame does not grow with the number of calls in it.
        for copy in copies:
            self._spare_copies.setdefault(copy.shape, []).append(copy)
        return self._emit(opcodes.CALL, callee.result, arguments, line, False, callee)

    def _copy_slot(self, shape: Type) -> Slot:
        if spare := self._spare_copies.get(shape):
            return spare.pop()
        return self._new_slot("copy", shape)

    def _new_slot(self, stem: str, shape: Type) -> Slot:
        slot = Slot(f"{stem}.{self._builder.number()}", shape, False)
        self._builder.function.slots.append(slot)
        return slot
