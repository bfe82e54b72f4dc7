"""Hands LLVM's options to the passes that run in the linker under -flto, which clang's -mllvm misses."""

from collections.abc import Iterable, Sequence
from itertools import pairwise


def optimizes_at_link_time(arguments: Iterable[str]) -> bool:
    switches = [each for each in arguments if each.partition("=")[0] in ("-flto", "-fno-lto")]
    return bool(switches) and switches[-1] != "-fno-lto"


def for_the_linker(arguments: Sequence[str]) -> tuple[str, ...]:
    """Each -mllvm option among the arguments, as both lld and LLVM's plugin for GNU linkers take it."""
    return tuple(f"-Wl,-plugin-opt={option}" for before, option in pairwise(arguments) if before == "-mllvm")
