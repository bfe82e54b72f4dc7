"""Decides which of the pools' flags a compiler gets, and shows that they keep the meaning of a program."""

from dataclasses import replace
from functools import cache

from fuzz.emit import emit
from fuzz.failure import Cell, Kind
from fuzz.generate.core.choices import Choices
from fuzz.search import fewest
from fuzz.targets.base import CellResult
from fuzz.targets.external.description import Description
from fuzz.targets.external.pools import draw_flags
from fuzz.targets.external.refusal import refuse
from fuzz.targets.external.results import is_right, result_of
from fuzz.targets.external.tables import Arguments
from fuzz.targets.external.toolchain import Toolchain
from fuzz.targets.proof import TRIES, first_problem, known_program


def with_listed_flags(toolchain: Toolchain) -> Description:
    """The toolchain's description, whose pools now hold the flags that they take from the compiler's list."""
    description = toolchain.description

    @cache
    def listing(level: str) -> str:
        return toolchain.ask(description.diagnosis.optimizations, description.levels[level]).output

    pools = (
        pool.with_listed(map(listing, pool.levels)) if pool.listed else pool for pool in description.pools
    )
    return replace(description, pools=tuple(pools))


class FlagCheck:
    """Each answer costs a build of the known program, so it is worked out only when needed, and then kept."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain, self._description = toolchain, toolchain.description
        self._known = known_program(self._description.omit, strict=True)
        self._result = cache(self._build)
        self._drawn: set[str] = set()
        """The flags that have passed as part of a draw, and so need no build of their own."""

    def takes(self, flag: str) -> bool:
        """Whether a pool lists the flag and the compiler accepts it. Raises as `require_meaning` does.

        A flag must be in a pool, since a case that could give any argument could run any command.
        """
        pools = self._description.pools_with(flag)
        if not pools or flag in self._drawn or not all(pool.optional for pool in pools):
            return bool(pools)
        # A flag does the most at the highest level. gcc, for one, fuses multiplications only from -O2.
        level = pools[0].levels[-1]
        if not self._is_only_listed(flag):
            self.require_meaning((flag,), level)
        return self._work_together((flag,), level)

    def draw(self, choices: Choices) -> list[str]:
        """Draws from the pools. One build tests all the listed flags, and finds too if they clash."""
        is_listed = self._is_only_listed
        flags = draw_flags(self._description.pools, choices, lambda flag: is_listed(flag) or self.takes(flag))
        if not (listed := list(filter(is_listed, flags))):
            return flags
        level = self._description.pools_with(listed[0])[0].levels[-1]
        if not self._work_together(tuple(flags), level):
            flags = list(filter(self.takes, flags))
        if not self._work_together(tuple(flags), level):
            return [flag for flag in flags if flag not in listed]
        self._drawn.update(flags)
        return flags

    def _is_only_listed(self, flag: str) -> bool:
        """Nobody has chosen such a flag, so one that changes a program's meaning is nobody's mistake."""
        return all(pool.listed for pool in self._description.pools_with(flag))

    def _work_together(self, flags: Arguments, level: str) -> bool:
        abort = self._result(flags, level).abort
        return not (abort and abort.kind is Kind.WRONG_DIAGNOSTIC) and not self._changes_meaning(flags, level)

    def require_meaning(self, flags: Arguments, level: str) -> None:
        """Raises `SetupError` if these flags make the known program run wrongly.

        Such flags ask for other rules than Mica's, such as fused multiply-add, so that a wrong run with them
        is no bug. A build that fails is not judged here, since a crash is a bug under any flags.
        """
        if not self._changes_meaning(flags, level):
            return
        flags = fewest(flags, lambda fewer: self._changes_meaning(fewer, level))
        problem = first_problem(self._known, self._result(flags, level), self._description.omit, strict=True)
        assert problem is not None
        message = (
            f"target {self._description.name} fails on a known program with '{' '.join(flags)}' from its"
            f" pools, so a wrong run would prove nothing. At {level}, {problem.message}"
        )
        source = emit(self._known, self._description.emitter)
        refuse(message, self._toolchain.with_flags(flags), source, level)

    def _changes_meaning(self, flags: Arguments, level: str) -> bool:
        """What goes wrong in the same way without the flags is a bug of the compiler, and not their doing."""
        result = self._result(flags, level)
        if result.abort or is_right(self._known, result):
            return False
        return result.runs != self._result((), level).runs

    def _build(self, flags: Arguments, level: str) -> CellResult:
        """A wrong run is repeated, since a compiler that fails now and then is for the campaign to report."""
        toolchain, name = self._toolchain.with_flags(flags), self._description.name
        source = emit(self._known, self._description.emitter)
        for _ in range(TRIES):
            result = result_of(self._known, Cell(name, name, level), toolchain.attempt(source, level))
            if result.abort or is_right(self._known, result):
                break
        return result
