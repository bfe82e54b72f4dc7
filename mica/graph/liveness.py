"""The liveness solver, shared by SSA construction, value numbering, the allocator and `mica analyze`."""

from collections.abc import Sequence


def solve_liveness(
    successors: Sequence[Sequence[int]], exposed: Sequence[int], killed: Sequence[int]
) -> tuple[list[int], list[int]]:
    """LiveIn and LiveOut of each block, from its upward-exposed and its killed variables.

    Blocks are indices, best in reverse postorder, and a set of variables is the bits of an integer.
    """
    live_in = list(exposed)
    live_out = [0] * len(successors)
    changed = True
    while changed:
        changed = False
        for block in range(len(successors) - 1, -1, -1):
            live = 0
            for following in successors[block]:
                live |= live_in[following]
            if live != live_out[block]:
                live_out[block] = live
                live_in[block] = exposed[block] | (live & ~killed[block])
                changed = True
    return live_in, live_out
