"""A run of the reference that other code can watch and steer.

Each hook is installed only if it is given, and only on its own run, so a plain `Interpreter` pays nothing.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias, final

from mica.outcome import TrapKind
from mica.reference.evaluator import Address, Trapped, TrapSite
from mica.reference.interpreter import Interpreter
from mica.tree import nodes
from mica.tree.nodes import Number, Place

Proceed: TypeAlias = Callable[[Any], Any]
"""Executes a statement or evaluates an expression, as the run would have done without the hook."""
Around: TypeAlias = Callable[[Any, Proceed], Any]


@final
class HookedRun(Interpreter):
    """One run of one program, with hooks. A hook may call any public method of the run."""

    def __init__(
        self,
        program: nodes.Program,
        input_text: str = "",
        max_steps: int | None = None,
        *,
        on_token: Callable[[Place, nodes.Read, str], str] | None = None,
        on_trap: Callable[[TrapKind, TrapSite], Any] | None = None,
        on_store: Callable[[Place, Number], Number] | None = None,
        on_locate: Callable[[Place, Address], None] | None = None,
    ) -> None:
        """Sets the hooks that are not tied to a kind of node. `around` sets the others.

        `on_token` gets a target of a `read`, the statement and the input's next token, and returns the token
        that the target takes. `on_trap` returns None to let the run end, or else the node's value (for an
        index, its address) to go on with. `on_store` sees each store of a scalar, and returns the value to
        store. `on_locate` sees each address that is worked out, which a plain read of a variable does not do.
        """
        super().__init__(program, input_text, max_steps)
        self.taken: list[tuple[Place, str]] = []
        """Each token that a `read` has taken, in order, with its target."""
        self._on_token, self._on_trap = on_token, on_trap
        plain_store, plain_locate = self.store, self.locate
        if on_store:

            def store(place: Place, address: Address, value: Number) -> None:
                plain_store(place, address, on_store(place, value))

            self.store = store  # type: ignore[method-assign]
        if on_locate:

            def locate(node: Any) -> Address:
                on_locate(node, address := plain_locate(node))
                return address

            self.locate = locate  # type: ignore[method-assign]

    def admit(self, kinds: Collection[type]) -> None:
        """Lets the program hold these subclasses of statements. Each runs as its nearest known base does."""
        known = dict(self.executors)
        for kind in kinds:
            self.executors[kind] = next(known[base] for base in kind.__mro__ if base in known)

    def around(self, hooks: Mapping[type, Around]) -> None:
        """Calls `hook(node, proceed)` in place of running each statement or expression of the hook's kind.

        The hook returns what `proceed` would: an expression's value, or how a statement ended, which is None
        if control goes on to the next one. A later hook on the same kind wraps the earlier one. A call that
        is a statement has the kind `Invoke`, and not `Call`.
        """

        def wrapped(hook: Around, proceed: Proceed) -> Proceed:
            return lambda node: hook(node, proceed)

        for kind, hook in hooks.items():
            table = self.evaluators if kind in self.evaluators else self.executors
            table[kind] = wrapped(hook, table[kind])

    def around_statements(self, hook: Around) -> None:
        """Sets one hook of `around` on every kind of statement."""
        self.around(dict.fromkeys(self.executors, hook))

    def next_token(self, target: Place, node: nodes.Read) -> str:
        token = super().next_token(target, node)
        if self._on_token:
            token = self._on_token(target, node, token)
        self.taken.append((target, token))
        return token

    def trap(self, kind: TrapKind, node: TrapSite) -> Any:
        value = self._on_trap(kind, node) if self._on_trap else None
        if value is None:
            raise Trapped(kind, node)
        return value
