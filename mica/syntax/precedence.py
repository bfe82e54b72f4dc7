"""How tightly operators bind. All binary operators group from the left."""

from mica.tree.nodes import COMPARISONS, Operator

COMPARISON, SUM, PRODUCT, PREFIX = range(1, 5)
"""`as` binds like a product."""

PRECEDENCE: dict[Operator, int] = {
    **dict.fromkeys(COMPARISONS, COMPARISON),
    **dict.fromkeys(map(Operator, ("+", "-", "or", "xor", "+%", "-%")), SUM),
    **dict.fromkeys(map(Operator, ("*", "/", "div", "mod", "and", "shl", "shr", "*%")), PRODUCT),
}
