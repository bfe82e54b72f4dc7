"""The set of programs that are done. Batches end out of order, but hardly, so it stays a few spans long."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Spans:
    spans: list[tuple[int, int]] = field(default_factory=list)
    """Half open, sorted, and neither overlapping nor touching."""

    def add(self, added: range) -> None:
        joined: list[tuple[int, int]] = []
        for start, stop in sorted([*self.spans, (added.start, added.stop)]):
            if joined and start < joined[-1][1]:
                raise ValueError(f"program {start} would be counted twice")
            if joined and start == joined[-1][1]:
                start = joined.pop()[0]
            joined.append((start, stop))
        self.spans = joined

    @property
    def frontier(self) -> int:
        """Everything below it is done."""
        return self.spans[0][1] if self.spans and self.spans[0][0] == 0 else 0

    @property
    def end(self) -> int:
        """Nothing from it on is done."""
        return self.spans[-1][1] if self.spans else 0

    def gaps(self) -> list[range]:
        stops = [0, *(stop for _, stop in self.spans)]
        return [
            range(stop, start) for stop, (start, _) in zip(stops, self.spans, strict=False) if stop < start
        ]
