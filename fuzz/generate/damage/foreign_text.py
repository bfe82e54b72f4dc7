"""A script that prints hypothesmith's Python snippets for a seed, as JSON. It imports none of the project."""

import json
import sys

import hypothesmith
from hypothesis import HealthCheck, Phase, given, seed, settings

_PIECES = 12


def main() -> None:
    pieces: list[str] = []

    @seed(int(sys.argv[1]))
    @settings(
        max_examples=_PIECES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(hypothesmith.from_grammar(auto_target=False))
    def collect(piece: str) -> None:
        pieces.append(piece)

    collect()
    json.dump([piece for piece in dict.fromkeys(pieces) if piece.strip()], sys.stdout)


if __name__ == "__main__":
    main()
