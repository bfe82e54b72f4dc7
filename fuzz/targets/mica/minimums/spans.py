"""Intervals that hold wherever a value is used. No guard or passed check is taken into account."""

from typing import TypeAlias

from mica.tree.nodes import Operator
from mica.tree.types import Scalar

Span: TypeAlias = tuple[int, int]


def whole(type: Scalar) -> Span:
    return type.low, type.high


def fitted(span: Span, type: Scalar) -> Span:
    return span if type.low <= span[0] and span[1] <= type.high else whole(type)


def span_of_result(operator: Operator, type: Scalar, left: Span, right: Span) -> Span:
    if not type.is_integer:
        return whole(type)
    (low, high), (least, most) = left, right
    match operator:
        case Operator.ADD | Operator.WRAPPING_ADD:
            return fitted((low + least, high + most), type)
        case Operator.SUBTRACT | Operator.WRAPPING_SUBTRACT:
            return fitted((low - most, high - least), type)
        case Operator.MULTIPLY | Operator.WRAPPING_MULTIPLY:
            corners = (low * least, low * most, high * least, high * most)
            return fitted((min(corners), max(corners)), type)
        case Operator.AND if low >= 0 or least >= 0:
            return 0, min(top for bottom, top in (left, right) if bottom >= 0)
        case Operator.MOD if least == most != 0:
            largest = abs(most) - 1
            return fitted((0 if low >= 0 else -largest, largest), type)
        case Operator.DIV if low >= 0 and least == most > 0:
            return low // most, high // most
        case Operator.SHR if 0 <= least == most < type.bits:
            return low >> most, high >> most
    return whole(type)
