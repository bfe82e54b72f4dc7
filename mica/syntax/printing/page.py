"""Where printed text goes."""


class Page:
    """Collects the canonical layout. After `put`, `line` is the line of the last token put."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.line = 1

    def put(self, text: str) -> None:
        """Add whole tokens, and spaces between them."""
        self.pieces.append(text)

    def new_line(self, indent: int) -> None:
        self.pieces.append("\n" + "  " * indent)
        self.line += 1

    def text(self) -> str:
        return "".join(self.pieces)
