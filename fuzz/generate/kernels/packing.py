"""Packs kernels into one program. Each line of its input names a kernel and gives its arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzz.edit.build import binary
from fuzz.generate.kernels.calls import Call
from fuzz.generate.kernels.kernel import Kernel
from fuzz.subject import FUZZING_STEPS
from mica.outcome import Access, Outcome, Trap
from mica.reference.interpreter import Execution
from mica.semantics import rules
from mica.tree import nodes, walk
from mica.tree.nodes import Statement, Storage, Variable
from mica.tree.types import INT32, Array, Record, Type

_STEPS_TO_DISPATCH = 20
"""An upper bound on the steps that it takes to read one line of input and to find its kernel."""


def give_own_names(kernel: Kernel, number: int) -> None:
    """Adds the number to the kernel's global names, since every kernel is written with the same few."""
    for declared in (*kernel.declarations, kernel.routine):
        if not isinstance(declared, nodes.Forward):
            if isinstance(declared, nodes.TypeName) and type(declared.type) in (Array, Record):
                assert isinstance(declared.type, Array | Record)
                declared.type.name = f"{declared.type.name}_{number}"
            declared.name += f"_{number}"


def signature(kernel: Kernel) -> list[tuple[str, str]]:
    """The key by which kernels are sorted, so that neighbours have the same parameters and share a `read`."""
    return [(str(parameter.type.name), parameter.name) for parameter in kernel.routine.parameters]


def pack(kernels: Sequence[Kernel]) -> nodes.Program:
    """The kernels are numbered from 1, and the number 0 ends the run."""
    dispatcher = _Dispatcher()
    selector = rules.name(dispatcher.selector)
    goes_on = binary(selector, ">", 0)
    body = [*dispatcher.choose(kernels, 1, False), nodes.Read([rules.name(dispatcher.selector)])]
    start = nodes.Read([rules.name(dispatcher.selector)])
    variables: list[nodes.Declaration] = [dispatcher.selector, *dispatcher.variables.values()]
    routine = nodes.Routine("dispatch", [], None, variables, [start, nodes.While(goes_on, body)])
    return nodes.Program(
        "Kernels", [*dispatcher.declarations, routine], [nodes.Invoke(rules.call(routine, []))]
    )


class _Dispatcher:
    def __init__(self) -> None:
        self.selector = Variable("which", INT32, Storage.LOCAL)
        self.variables: dict[tuple[str, Type], Variable] = {}
        self.declarations: list[nodes.Declaration] = []

    def choose(self, kernels: Sequence[Kernel], first: int, has_read: bool) -> list[Statement]:
        """A binary search for the kernel. The arguments are read as soon as their types are known."""
        if not kernels:
            return []
        signatures = list(map(signature, kernels))
        changes = [at for at in range(1, len(kernels)) if signatures[at] != signatures[at - 1]]
        if not has_read and not changes:
            targets: list[nodes.Place] = [self._name(each) for each in kernels[0].routine.parameters]
            return [*([nodes.Read(targets)] if targets else []), *self.choose(kernels, first, True)]
        if len(kernels) == 1:
            return self._invocation(kernels[0])
        middle = min(changes or [len(kernels) // 2], key=lambda at: abs(2 * at - len(kernels)))
        test = binary(self.selector, "<", first + middle)
        lower = self.choose(kernels[:middle], first, has_read)
        return [nodes.If(test, lower, self.choose(kernels[middle:], first + middle, has_read))]

    def _invocation(self, kernel: Kernel) -> list[Statement]:
        """Calls the kernel. One that has parts is written in place, as a routine is slow to compile."""
        routine = kernel.routine
        if kernel.parts:
            for node in walk.expressions_in(routine.body):
                if isinstance(node, nodes.Name):
                    node.variable = self._name(node.variable).variable
            return routine.body
        self.declarations += *kernel.declarations, routine
        return [nodes.Invoke(rules.call(routine, [self._name(each) for each in routine.parameters]))]

    def _name(self, own: Variable) -> nodes.Name:
        variable = Variable(f"{own.name}_{own.type.name}", own.type, Storage.LOCAL)
        return rules.name(self.variables.setdefault((own.name, own.type), variable))


def runs_of(calls: Sequence[Sequence[Call]]) -> dict[str, Execution]:
    """The inputs that make each kernel's calls, with their outcomes."""
    runs = {}
    for run in _split(calls):
        output, accesses = "", list[Access]()
        for _, call in run:
            accesses += [replace(each, position=len(output) + each.position) for each in call.accesses]
            output += call.output
        last = run[-1][1].trap
        outcome = Outcome(output, tuple(accesses), Trap(last[0], 0) if last else None)
        text = "\n".join(" ".join([str(number), *map(_written, call.arguments)]) for number, call in run)
        steps = sum(call.steps + _STEPS_TO_DISPATCH for _, call in run)
        runs[text] = Execution(outcome, steps, set(), last[1] if last else None)
    return runs


def _written(argument: object) -> str:
    return " ".join(map(repr, argument)) if isinstance(argument, tuple) else repr(argument)


def _split(calls: Sequence[Sequence[Call]]) -> Iterator[list[tuple[int, Call]]]:
    """A run ends with a trap, or before a kernel that would take it past the reference's budget."""
    run: list[tuple[int, Call]] = []
    steps = 0
    for number, own in enumerate(calls, 1):
        needed = sum(call.steps + _STEPS_TO_DISPATCH for call in own)
        if run and steps + needed > FUZZING_STEPS:
            yield run
            run, steps = [], 0
        for call in own:
            run.append((number, call))
            steps += call.steps + _STEPS_TO_DISPATCH
            if call.trap:
                yield run
                run, steps = [], 0
    if run:
        yield run
