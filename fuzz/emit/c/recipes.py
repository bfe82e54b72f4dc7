"""The C for each operation that takes more than one of C's operators, with a compiler's built-in and without.

A recipe calls its operands `a`, `b` and `c`. Most serve scalars and vectors alike. Where a compiler
recognizes an idiom for the operation, the recipe is that idiom.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzz.emit.c import library
from fuzz.emit.c.arithmetic import SIGNS, Arithmetic, integer
from fuzz.emit.c.dialect import Dialect
from fuzz.emit.c.spelling import Spelling
from fuzz.emit.c.vector_types import Operand, lanes_in, type_name, unsigned, vector
from mica.tree.intrinsics import Form, Operation
from mica.tree.types import FLOAT64, INT64, UINT8, Vector, lane_of

SHUFFLE_VECTOR = "__builtin_shufflevector"
LITTLE_ENDIAN = "__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__"
HAS_INT128 = "defined __SIZEOF_INT128__"


@dataclass(frozen=True, slots=True)
class Recipe:
    result: str
    """The expression that gcc from 9 and clang from 9 take on every machine."""
    steps: str = ""
    """The statements before it."""
    shortcut: str = ""
    """An expression to use instead, where the condition holds."""
    condition: str = ""
    """A condition for `#if`. By default, that the compiler has the built-in which the shortcut calls."""


Apply = Callable[..., str]
"""Prints another operation, given it, its operands' type and their texts."""


def gathering(source: Vector, numbers: Sequence[int]) -> Recipe:
    """A shuffle that is written as a list of lanes."""
    lanes = ", ".join(f"{'ab'[each // source.length]}[{each % source.length}]" for each in numbers)
    return Recipe(f"({type_name(vector(source.element, len(numbers)))}){{{lanes}}}")


def shuffle(source: Vector, numbers: Sequence[int]) -> Recipe:
    """gcc before 12 has only `__builtin_shuffle`, which cannot change the length."""
    listed = ", ".join(map(str, numbers))
    if len(numbers) == source.length:
        plain = f"__builtin_shuffle(a, b, ({type_name(source.mask)}){{{listed}}})"
    else:
        plain = gathering(source, numbers).result
    return Recipe(plain, shortcut=f"{SHUFFLE_VECTOR}(a, b, {listed})")


def blend(type: Vector) -> Recipe:
    """Takes `b` where the mask `a` has ones, and `c` elsewhere. For integers, `a` has their type."""
    if type.element is not FLOAT64:
        return Recipe("(b & a) | (c & ~a)")
    mask = type_name(type.mask)
    return Recipe(f"({type_name(type)})((({mask})b & a) | (({mask})c & ~a))")


def reinterpretation(source: Operand, result: Operand) -> Recipe:
    """On a big-endian machine a cast puts the first narrow lane in the highest bits, so they are turned."""
    narrow, wide = sorted((source, result), key=lambda type: lane_of(type).bits)
    name, last = type_name(narrow), lane_of(wide).bits // lane_of(narrow).bits - 1
    cast = f"({type_name(result)})"
    turning = f"for (int i = 0; i < {lanes_in(narrow)}; i++) r[i] = n[i ^ {last}];"
    exact = "" if isinstance(source, Vector) else f"({type_name(source)})"
    return Recipe(f"{cast}r", f"{name} n = ({name})a, r = n; {turning}", f"{cast}{exact}a", LITTLE_ENDIAN)


class Recipes:
    """The recipes at one type of operands."""

    def __init__(self, type: Operand, dialect: Dialect, arithmetic: Arithmetic, apply: Apply) -> None:
        self._type, self._dialect, self._arithmetic, self._apply = type, dialect, arithmetic, apply
        self._lane, self._name = lane_of(type), type_name(type)
        self._width, self._last = self._lane.bits, self._lane.bits - 1
        self._is_signed = self._lane.is_integer and self._lane.signed
        self._as_unsigned = f"({type_name(unsigned(type))})" if self._is_signed else ""

    def of(self, operation: Operation) -> Recipe:
        if operation.form is Form.REDUCTION:
            return self._reduction(operation)
        match operation:
            case Operation.POPCOUNT | Operation.CLZ | Operation.CTZ:
                return self._count(operation)
            case Operation.BSWAP:
                return self._swap()
            case Operation.BITREVERSE:
                return self._reversal()
            case Operation.ROTL | Operation.ROTR:
                return self._rotation(is_left=operation is Operation.ROTL)
            case Operation.FSHL | Operation.FSHR:
                return self._funnel(is_left=operation is Operation.FSHL)
            case Operation.MIN | Operation.MAX:
                return self._extreme(operation)
            case Operation.ADDSAT | Operation.SUBSAT:
                return self._saturation(adds=operation is Operation.ADDSAT)
            case Operation.MULHI:
                return self._high_product()
            case Operation.ABS:
                return self._absolute()
        assert operation is Operation.SQRT
        roots = (f"{library.name('sqrt', self._dialect)}(a[{at}])" for at in range(lanes_in(self._type)))
        # On a machine without the instruction, the built-in calls the C library.
        shortcut = "" if self._dialect.is_freestanding else self._elementwise("sqrt(a)")
        return Recipe(f"({self._name}){{{', '.join(roots)}}}", shortcut=shortcut)

    def _elementwise(self, call: str) -> str:
        """Some releases of clang first promote a narrow scalar to `int`, which changes the result."""
        is_safe = isinstance(self._type, Vector) or self._width >= self._arithmetic.int.bits
        return f"__builtin_elementwise_{call}" if is_safe else ""

    def _restored(self, bits: str) -> str:
        """Converts an unsigned result back. A scalar result is converted anyway."""
        return f"({self._name})({bits})" if self._is_signed and isinstance(self._type, Vector) else bits

    def _number(self, number: int) -> str:
        return self._arithmetic.literal(number, self._lane).code.text

    def _each_lane(self, operation: Operation, shortcut: str = "") -> Recipe:
        lane = self._apply(operation, self._lane, *("a[i]", "b[i]")[: operation.arity])
        return Recipe("a", f"for (int i = 0; i < {lanes_in(self._type)}; i++) a[i] = {lane};", shortcut)

    def _count(self, operation: Operation) -> Recipe:
        """`__builtin_clz` and `__builtin_ctz` are undefined for 0."""
        if isinstance(self._type, Vector):
            zeros = f"{operation}g(a, ({self._name}){{0}} + {self._width})"
            call = "popcount(a)" if operation is Operation.POPCOUNT else zeros
            return self._each_lane(operation, self._elementwise(call))
        spare = self._arithmetic.int.bits - self._width
        count = f"__builtin_{operation}{'l' * (self._width // 32) if spare < 0 else ''}({self._as_unsigned}a)"
        if operation is Operation.POPCOUNT:
            return Recipe(count)
        less = f" - {spare}" if operation is Operation.CLZ and spare > 0 else ""
        return Recipe(f"a ? {count}{less} : {self._width}")

    def _swap(self) -> Recipe:
        if self._width == 8:
            return Recipe("a")
        if not isinstance(self._type, Vector):
            return Recipe(f"__builtin_bswap{self._width}({self._as_unsigned}a)")
        bytes_ = vector(UINT8, self._type.size)
        numbers = tuple(at ^ self._lane.size - 1 for at in range(bytes_.length))
        cast = f"({type_name(bytes_)})a"
        return Recipe(f"({self._name}){self._apply(Operation.SHUFFLE, bytes_, cast, cast, numbers=numbers)}")

    def _reversal(self) -> Recipe:
        bits = unsigned(self._type)
        steps = [f"{type_name(bits)} r = {self._apply(Operation.BSWAP, bits, f'{self._as_unsigned}a')};"]
        for count, byte in (4, "0F"), (2, "33"), (1, "55"):
            mask = f"0x{byte * self._lane.size}"
            steps.append(f"r = ((r >> {count}) & {mask}) | ((r & {mask}) << {count});")
        if isinstance(self._type, Vector):
            shortcut = self._elementwise("bitreverse(a)")
        else:
            shortcut = f"__builtin_bitreverse{self._width}({self._as_unsigned}a)"
        return Recipe(self._restored("r"), " ".join(steps), shortcut)

    def _rotation(self, *, is_left: bool) -> Recipe:
        cast, last = self._as_unsigned, self._last
        forth, back = ("<<", ">>") if is_left else (">>", "<<")
        idiom = f"({cast}a {forth} ({cast}b & {last})) | ({cast}a {back} (-{cast}b & {last}))"
        if isinstance(self._type, Vector):
            shortcut = self._elementwise(f"fsh{'l' if is_left else 'r'}(a, a, b)")
        else:
            shortcut = f"__builtin_rotate{'left' if is_left else 'right'}{self._width}({cast}a, {cast}b)"
        return Recipe(self._restored(idiom), shortcut=shortcut)

    def _funnel(self, *, is_left: bool) -> Recipe:
        high, low, count = (f"{self._as_unsigned}{each}" for each in "abc")
        near, far = f"({count} & {self._last})", f"(~{count} & {self._last})"
        shortcut = self._elementwise(f"fsh{'l' if is_left else 'r'}(a, b, c)")
        if isinstance(self._type, Vector):
            up, down = (near, f"1 >> {far}") if is_left else (f"1 << {far}", near)
            return Recipe(self._restored(f"({high} << {up}) | ({low} >> {down})"), shortcut=shortcut)
        rest = f"({self._width} - {near})"
        up, down, whole = (near, rest, high) if is_left else (rest, near, low)
        return Recipe(f"{near} ? ({high} << {up}) | ({low} >> {down}) : {whole}", shortcut=shortcut)

    def _extreme(self, operation: Operation) -> Recipe:
        test = "a < b" if operation is Operation.MIN else "a > b"
        shortcut = self._elementwise(f"{operation}(a, b)")
        if isinstance(self._type, Vector):
            return Recipe("(a & m) | (b & ~m)", f"{self._name} m = ({self._name})({test});", shortcut)
        return Recipe(f"{test} ? a : b")

    def _saturation(self, *, adds: bool) -> Recipe:
        word, sign = ("add", "+") if adds else ("sub", "-")
        name, cast, high = self._name, self._as_unsigned, self._number(self._lane.high)
        shortcut = self._elementwise(f"{word}_sat(a, b)")
        if not isinstance(self._type, Vector):
            limit = f"(a < 0 ? {self._number(self._lane.low)} : {high})" if cast else high if adds else "0"
            return Recipe(f"__builtin_{word}_overflow(a, b, &r) ? {limit} : r", f"{name} r;", shortcut)
        if not cast:
            idiom = f"(a + b) | ({name})(a + b < a)" if adds else f"(a - b) & ({name})(a > b)"
            return Recipe(idiom, shortcut=shortcut)
        overflows = f"((a ^ r) & (b ^ {'r' if adds else 'a'})) >> {self._last}"
        steps = f"{name} r = ({name})({cast}a {sign} {cast}b), m = {overflows};"
        return Recipe(f"(((a >> {self._last}) ^ {high}) & m) | (r & ~m)", steps, shortcut)

    def _high_product(self) -> Recipe:
        name, wide = self._name, integer(2 * self._width, signed=self._is_signed)
        if isinstance(self._type, Vector):
            if self._width == 64:
                return self._each_lane(Operation.MULHI)
            wider = type_name(vector(wide, self._type.length))
            product = " * ".join(f"__builtin_convertvector({each}, {wider})" for each in "ab")
            return Recipe(f"__builtin_convertvector(({product}) >> {self._width}, {name})")
        widened = f"(({type_name(wide)})a * b) >> {self._width}"
        if self._width < 64:
            return Recipe(widened)
        # Long multiplication of halves. The upper halves keep their signs.
        steps = (
            f"{name} x = (uint32_t)a, y = (uint32_t)b;"
            f" {name} m = (a >> 32) * y + ({name})((uint64_t)x * (uint64_t)y >> 32);"
        )
        halves = f"(a >> 32) * (b >> 32) + (m >> 32) + ((x * (b >> 32) + ({name})(uint32_t)m) >> 32)"
        return Recipe(
            halves, steps, widened if Spelling.INT128 in self._dialect.spellings else "", HAS_INT128
        )

    def _absolute(self) -> Recipe:
        name, cast, shortcut = self._name, self._as_unsigned, self._elementwise("abs(a)")
        if self._lane is FLOAT64:
            bits = type_name(vector(INT64, lanes_in(self._type)))
            return Recipe(f"({name})(({bits})a & {INT64.high:#x}LL)", shortcut=shortcut)
        if not cast:
            return Recipe("a")
        sign = f"{cast}(a >> {self._last})"
        return Recipe(f"({name})(({cast}a ^ {sign}) - {sign})", shortcut=shortcut)

    def _reduction(self, operation: Operation) -> Recipe:
        """A sum or a product is made in unsigned lanes, and in a type that is not promoted to `int`."""
        joining, word = operation.combines_with, operation.removeprefix("reduce")
        if joining in (Operation.MIN, Operation.MAX):
            type, cast = self._lane, ""
            step = f"if (a[i] {'<' if joining is Operation.MIN else '>'} r) r = a[i];"
        else:
            type, cast = integer(max(self._width, self._arithmetic.int.bits), signed=False), self._as_unsigned
            step = f"r {SIGNS[joining]}= a[i];"
        steps = f"{type_name(type)} r = a[0]; for (int i = 1; i < {lanes_in(self._type)}; i++) {step}"
        return Recipe("r", steps, f"__builtin_reduce_{word}({cast}a)")
