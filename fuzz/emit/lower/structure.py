"""Turns `goto` into blocks that are left early and loops that are begun again. No jump may enter a statement.

Each list of statements with labels is cut into segments, which form a flow graph. Its strongly connected
components are laid out in topological order. One that is a cycle becomes a `Loop`, and the same is done
inside it, without the edges to its head. A forward jump leaves a `Block` that ends just before its goal.

A cycle with several entries is irreducible. Only such a cycle gets a dispatcher as its head: a jump to an
entry sets a variable, which the dispatcher tests. Statements without labels stay as they are.
"""

from collections.abc import Sequence
from dataclasses import replace

from fuzz.edit import build
from fuzz.emit import usage
from fuzz.emit.flat import Again, Block, FlatProgram, FlatRoutine, Leave, Loop
from fuzz.emit.lower.control import TRUE, own_statements
from fuzz.emit.lower.rewriter import Rewriter
from mica.tree import nodes, walk
from mica.tree.nodes import Goto, Label, Literal, Mark, Statement
from mica.tree.types import INT32, Scalar


def goto_to_blocks(program: FlatProgram) -> FlatProgram:
    return replace(program, routines=[_structured(each) for each in program.routines])


def _structured(routine: FlatRoutine) -> FlatRoutine:
    if not usage.labels(routine):
        return routine
    routine = _Jumps().routine(_Structurer().routine(routine))
    result = routine.heading.result
    if result and isinstance(result.type, Scalar) and not isinstance(routine.body[-1], nodes.Exit):
        # It is never reached, but most languages want it.
        routine.body.append(nodes.Exit(build.zero(result.type)))
    return routine


class _Structurer(Rewriter):
    """Leaves each jump a `Goto`, inside the `Block` or the `Loop` that has its label."""

    def __init__(self) -> None:
        super().__init__()
        self._ending: set[Statement] = set()
        """The rewritten statements with bodies whose end is never reached."""

    def statement(self, node: Statement) -> list[Statement]:
        if isinstance(node, nodes.While | nodes.Repeat | nodes.For):
            return self._loop(node)
        (new,) = super().statement(node)
        if isinstance(new, nodes.If | nodes.Case) and not any(map(self._falls, walk.bodies(new))):
            self._ending.add(new)
        return [new]

    def _loop(self, node: nodes.While | nodes.Repeat | nodes.For) -> list[Statement]:
        own = own_statements(node.body)
        breaks, continues = (
            any(isinstance(each, jump) for each in own) for jump in (nodes.Break, nodes.Continue)
        )
        after = None
        if any(isinstance(each, Mark) for each in own):
            # A new loop or block would capture `break` and `continue`, so they become jumps too.
            after, end = Label("done"), Label("next")
            body = self.loop_body([*node.body, Mark(end)] if continues else node.body, after, end)
        else:
            body = self.loop_body(node.body)
        new = replace(node, body=body)
        if after and breaks:
            return [Block([new], TRUE, label=after)]
        endless = isinstance(new, nodes.While) and isinstance(new.condition, Literal) and new.condition.value
        if not breaks and (
            endless or (isinstance(new, nodes.Repeat) and not (continues or self._falls(body)))
        ):
            self._ending.add(new)
        return [new]

    def _falls(self, body: Sequence[Statement]) -> bool:
        return not body or not (isinstance(body[-1], (*nodes.JUMPS, Loop)) or body[-1] in self._ending)

    def body(self, statements: Sequence[Statement]) -> list[Statement]:
        """Dead code is dropped, since its jumps could make a graph look irreducible."""
        start, end = Label("start"), Label("done")
        segments: dict[Label, list[Statement]] = {start: []}
        segment = segments[start]
        for statement in statements:
            if isinstance(statement, Mark):
                segment += [Goto(statement.label)] * self._falls(segment)
                segment = segments[statement.label] = []
            elif self._falls(segment):
                segment += self.statement(statement)
        if len(segments) == 1:
            return segment
        segment += [Goto(end)] * self._falls(segment)
        return _Graph({**segments, end: []}, self).arrange(start, end)


class _Graph:
    """The segments of one list. Each but the last, which is empty, ends in a jump."""

    def __init__(self, segments: dict[Label, list[Statement]], rewriter: Rewriter) -> None:
        self._segments, self._rewriter = segments, rewriter
        self._order = {label: position for position, label in enumerate(segments)}
        self._goals = {label: self._goals_of(body) for label, body in segments.items()}

    def _goals_of(self, body: list[Statement]) -> list[Label]:
        goals = {each.label for each in walk.statements(body) if isinstance(each, Goto)}
        return sorted(goals & self._order.keys(), key=self._order.__getitem__)

    def arrange(self, head: Label, end: Label | None, region: set[Label] | None = None) -> list[Statement]:
        """Lays out what the head reaches within the region. Jumps to the head and out of the region stay."""
        components = self._components(head, end, (region or set(self._segments)) - {head})
        for members in components:
            if len(members) > 1:
                self._give_one_entry(members, [each for other in components for each in other])
        first_jumper: dict[Label, int] = {}
        laid: list[tuple[int, list[Statement]]] = []
        for position, members in enumerate(components):
            entry = members[0]
            if entry in first_jumper:
                start, inside = position, list[Statement]()
                while start > first_jumper[entry]:
                    start, earlier = laid.pop()
                    inside[:0] = earlier
                laid.append((start, [Block(inside, TRUE, label=entry)]))
            body = self._segments[entry]
            if len(members) > 1 or (entry is not head and entry in self._goals[entry]):
                loop = _without_last_jump(self.arrange(entry, None, set(members)), entry)
                body = [Loop(TRUE, loop, label=entry)]
            elif position + 1 < len(components):
                body = _without_last_jump(body, components[position + 1][0])
            for goal in self._goals_of(body):
                if goal is not entry:
                    first_jumper.setdefault(goal, position)
            laid.append((position, body))
        return [statement for _, body in laid for statement in body]

    def _components(self, head: Label, end: Label | None, others: set[Label]) -> list[list[Label]]:
        """Kosaraju's algorithm. The order is topological, close to the source's, and has the end last."""
        finished: list[Label] = []
        sources: dict[Label, list[Label]] = {head: []}

        def visit(label: Label) -> None:
            for goal in reversed(self._goals[label]):
                if goal in others:
                    is_new = goal not in sources
                    sources.setdefault(goal, []).append(label)
                    if is_new:
                        visit(goal)
            finished.append(label)

        visit(head)
        components, placed = [], set[Label]()
        finished.reverse()
        for label in sorted(finished, key=lambda each: each is end):
            if label not in placed:
                members = [label]
                placed.add(label)
                for member in members:
                    new = [each for each in dict.fromkeys(sources[member]) if each not in placed]
                    members += new
                    placed.update(new)
                components.append(members)
        return components

    def _give_one_entry(self, members: list[Label], region: list[Label]) -> None:
        """If the cycle has several entries, puts a dispatcher first among its members."""
        inside = set(members)
        entered = {goal for label in region if label not in inside for goal in self._goals[label]}
        entries = [member for member in members if member in entered]
        if len(entries) == 1:
            return
        dispatcher, state = Label("dispatch"), self._rewriter.temporary(INT32, "entry")
        self._order[dispatcher] = self._order[members[0]]
        detours: dict[Label, list[Statement]] = {
            entry: [nodes.Assign(state, Literal(INT32, number)), Goto(dispatcher)]
            for number, entry in enumerate(entries)
        }
        for label in region:
            if any(goal in detours for goal in self._goals[label]):
                self._set(label, _Detours(detours).body(self._segments[label]))
        tests = [
            nodes.If(build.binary(state, "=", at), [Goto(entry)], []) for at, entry in enumerate(entries)
        ]
        self._set(dispatcher, [*tests[1:], Goto(entries[0])])
        members.insert(0, dispatcher)

    def _set(self, label: Label, body: list[Statement]) -> None:
        self._segments[label], self._goals[label] = body, self._goals_of(body)


def _without_last_jump(body: list[Statement], goal: Label) -> list[Statement]:
    return body[:-1] if body and isinstance(body[-1], Goto) and body[-1].label is goal else body


class _Detours(Rewriter):
    def __init__(self, detours: dict[Label, list[Statement]]) -> None:
        super().__init__()
        self._detours = detours

    def statement(self, node: Statement) -> list[Statement]:
        if isinstance(node, Goto) and node.label in self._detours:
            return self._detours[node.label]
        return super().statement(node)


class _Jumps(Rewriter):
    """Turns each `Goto` into a `Leave` of a block or an `Again` of a loop."""

    def __init__(self) -> None:
        super().__init__()
        self._loops: set[Label] = set()

    def statement(self, node: Statement) -> list[Statement]:
        if isinstance(node, Goto):
            return [Again(node.label) if node.label in self._loops else Leave(node.label)]
        if isinstance(node, Loop):
            # The block with the same label, if there is one, ends before the loop.
            self._loops.add(node.label)
        return super().statement(node)
