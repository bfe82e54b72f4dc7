import random

import pytest

from mica.graph.liveness import solve_liveness


def reaches_a_use(successors, exposed, killed, starts, bit):
    seen, pending = set(), list(starts)
    while pending:
        block = pending.pop()
        if exposed[block] & bit:
            return True
        if block not in seen and not killed[block] & bit:
            seen.add(block)
            pending += successors[block]
    return False


@pytest.mark.parametrize("seed", range(4))
def test_liveness_matches_a_search_for_paths(seed):
    chance = random.Random(seed)
    for _ in range(200):
        blocks = range(chance.randint(1, 12))
        successors = [[chance.choice(blocks) for _ in range(chance.randint(0, 3))] for _ in blocks]
        exposed, killed = ([chance.getrandbits(5) & chance.getrandbits(5) for _ in blocks] for _ in range(2))
        graph = successors, exposed, killed
        live_in, live_out = solve_liveness(*graph)
        for block in blocks:
            for bit in (1, 2, 4, 8, 16):
                assert bool(live_in[block] & bit) == reaches_a_use(*graph, [block], bit), graph
                assert bool(live_out[block] & bit) == reaches_a_use(*graph, successors[block], bit), graph
