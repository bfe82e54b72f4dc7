"""Drops the guards that a language's own checks replace, and the marks of accesses that it cannot order."""

from collections.abc import Callable, Sequence
from itertools import groupby

from fuzz.emit.flat import Access, FlatProgram, Guard, Probe, Trap
from fuzz.emit.lower.rewriter import Rewriter
from mica.outcome import TrapKind
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Literal, Statement
from mica.tree.types import INT64, UINT64, Array, Record

ChecksItself = Callable[[Expression, TrapKind], bool]


def guards_to_probes(program: FlatProgram, checks_itself: ChecksItself) -> FlatProgram:
    """`if b = 0 then trap` becomes `t := a div b`. A compiler that drops its own check loses the trap."""
    probes = _Probes(checks_itself)
    statements = (each for routine in program.routines for each in walk.statements(routine.body))
    return probes.program(program) if program.traps and any(map(probes.is_needless, statements)) else program


class _Probes(Rewriter):
    def __init__(self, checks_itself: ChecksItself) -> None:
        super().__init__()
        self._checks_itself = checks_itself

    def body(self, statements: Sequence[Statement]) -> list[Statement]:
        rewritten: list[Statement] = []
        for operation, group in groupby(statements, _guarded_operation):
            guards = list(group)
            value = operation and _scalar_in(operation)
            kept = [each for each in guards if not (value and self.is_needless(each))]
            rewritten += super().body(kept)
            # The probe comes after the operation's other guards, without which it could be undefined.
            if operation and value and len(kept) < len(guards):
                rewritten.append(Probe(self.temporary(value.type), value, operation.line))
        return rewritten

    def is_needless(self, guard: Statement) -> bool:
        if not isinstance(guard, Guard) or not guard.operation:
            return False
        assert isinstance(guard.then[0], Trap)
        kind = guard.then[0].kind
        return not _may_wrap_into_range(guard.operation) and self._checks_itself(guard.operation, kind)


def _guarded_operation(statement: Statement) -> Expression | None:
    return statement.operation if isinstance(statement, Guard) else None


def _may_wrap_into_range(operation: Expression) -> bool:
    """Once indices count from zero, a huge unsigned index would pass for a negative one."""
    if not isinstance(operation, nodes.Index):
        return False
    assert isinstance(operation.base.type, Array)
    return operation.index.type is UINT64 and operation.base.type.low < 0


def _scalar_in(value: Expression) -> Expression | None:
    """The value, or the first scalar in an array or a record. None if it begins with an empty record."""
    while isinstance(type := value.type, Array | Record):
        assert isinstance(value, nodes.Place)
        if isinstance(type, Array):
            value = nodes.Index(type.element, value, Literal(INT64, type.low))
        elif type.fields:
            value = nodes.Member(type.fields[0].type, value, type.fields[0])
        else:
            return None
    return value


def without_accesses(program: FlatProgram) -> FlatProgram:
    """For a language in which volatile and atomic variables can only be ordinary ones."""
    return _NoAccesses().program(program) if any(each.ordering for each in program.globals) else program


class _NoAccesses(Rewriter):
    def statement(self, node: Statement) -> list[Statement]:
        return [] if isinstance(node, Access) else super().statement(node)
