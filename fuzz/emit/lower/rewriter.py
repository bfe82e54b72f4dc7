"""The two walks that the lowerings specialize. As they stand, each makes a plain copy of a program."""

from collections.abc import Sequence
from dataclasses import replace

from fuzz.emit.flat import FlatProgram, FlatRoutine
from mica.tree import nodes
from mica.tree.nodes import Expression, Label, Name, Place, Routine, Statement, Storage, Variable
from mica.tree.types import Array, Field, Record, Type, Vector


def name_of(variable: Variable) -> Name:
    return Name(variable.type, variable)


class Rewriter:
    """Rewrites statements, and leaves expressions as they are."""

    def __init__(self) -> None:
        self._temporaries: list[Variable] = []
        self.exits: tuple[Label | None, Label | None] = None, None
        """The labels that the innermost loop's `break` and `continue` become jumps to, if any."""

    def program(self, program: FlatProgram) -> FlatProgram:
        return replace(program, routines=[self.routine(each) for each in program.routines])

    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        self._temporaries = list(routine.temporaries)
        return replace(routine, body=self.body(routine.body), temporaries=self._temporaries)

    def temporary(self, type: Type, stem: str = "t") -> Name:
        self._temporaries.append(Variable(f"{stem}{len(self._temporaries) + 1}", type, Storage.LOCAL))
        return name_of(self._temporaries[-1])

    def body(self, statements: Sequence[Statement]) -> list[Statement]:
        rewritten: list[Statement] = []
        for statement in statements:
            rewritten += self.statement(statement)
        return rewritten

    def loop_body(
        self, statements: Sequence[Statement], on_break: Label | None = None, on_continue: Label | None = None
    ) -> list[Statement]:
        outer, self.exits = self.exits, (on_break, on_continue)
        rewritten = self.body(statements)
        self.exits = outer
        return rewritten

    def statement(self, node: Statement) -> list[Statement]:
        value = self.expression
        match node:
            case nodes.Assign():
                target, source = self.place(node.target), value(node.value)
                if target is not node.target or source is not node.value:
                    node = replace(node, target=target, value=source)
            case nodes.Write():
                node = replace(
                    node, items=[each if isinstance(each, str) else value(each) for each in node.items]
                )
            case nodes.If():
                condition, then = value(node.condition), self.body(node.then)
                node = replace(node, condition=condition, then=then, otherwise=self.body(node.otherwise))
            case nodes.Invoke():
                call = value(node.call)
                assert isinstance(call, nodes.Call)
                node = nodes.Invoke(call)
            case nodes.Case():
                selector = value(node.selector)
                arms = [nodes.Arm(arm.ranges, self.body(arm.body)) for arm in node.arms]
                node = nodes.Case(selector, arms, self.body(node.otherwise))
            case nodes.While() | nodes.Repeat():
                node = replace(node, condition=value(node.condition), body=self.loop_body(node.body))
            case nodes.For():
                counter, first, last = value(node.target), value(node.first), value(node.last)
                assert isinstance(counter, Name)
                node = replace(node, target=counter, first=first, last=last, body=self.loop_body(node.body))
            case nodes.Exit() if node.value:
                node = nodes.Exit(value(node.value))
            case nodes.Break() if self.exits[0]:
                node = nodes.Goto(self.exits[0])
            case nodes.Continue() if self.exits[1]:
                node = nodes.Goto(self.exits[1])
        return [node]

    def expression(self, node: Expression) -> Expression:
        return node

    def place(self, node: Place) -> Place:
        rewritten = self.expression(node)
        assert isinstance(rewritten, Place)
        return rewritten


class Redeclarer(Rewriter):
    """Also rewrites expressions, so that types, variables and headings can change.

    Each `new_` method is asked once about each thing, and its answer is then used everywhere.
    """

    def __init__(self) -> None:
        super().__init__()
        self.variables: dict[Variable, Variable] = {}
        self.headings: dict[Routine, Routine] = {}
        self._types: dict[Type, Type] = {}
        self._fields: dict[Field, Field] = {}

    def new_type(self, type: Type) -> Type:
        if isinstance(type, Array) and not isinstance(type, Vector):
            return Array(type.low, type.high, self.type(type.element), type.name)
        if isinstance(type, Record):
            self._fields.update({field: self.new_field(field) for field in type.fields})
            return Record([self._fields[field] for field in type.fields], type.name)
        return type

    def new_field(self, field: Field) -> Field:
        return Field(field.name, self.type(field.type))

    def new_variable(self, variable: Variable) -> Variable:
        type = self.type(variable.type)
        return variable if type is variable.type else replace(variable, type=type)

    def new_parameters(self, parameter: Variable) -> list[Variable]:
        return [self.variable(parameter)]

    def type(self, type: Type) -> Type:
        if type not in self._types:
            self._types[type] = self.new_type(type)
        return self._types[type]

    def variable(self, variable: Variable) -> Variable:
        if variable not in self.variables:
            self.variables[variable] = self.new_variable(variable)
        return self.variables[variable]

    def heading(self, routine: Routine) -> Routine:
        if routine not in self.headings:
            parameters = [new for each in routine.parameters for new in self.new_parameters(each)]
            same = parameters == routine.parameters
            self.headings[routine] = routine if same else Routine(routine.name, parameters, routine.result)
        return self.headings[routine]

    def program(self, program: FlatProgram) -> FlatProgram:
        return replace(
            super().program(program),
            globals=[self.variable(each) for each in program.globals],
            forward=[self.heading(each) for each in program.forward],
            tables={self.variable(table): numbers for table, numbers in program.tables.items()},
        )

    def routine(self, routine: FlatRoutine) -> FlatRoutine:
        heading, routine = self.heading(routine.heading), super().routine(routine)
        variables = [self.variable(each) for each in routine.locals]
        return FlatRoutine(
            heading, routine.body, variables, [self.variable(each) for each in routine.temporaries]
        )

    def expression(self, node: Expression) -> Expression:
        match node:
            case Name():
                variable = self.variable(node.variable)
                return node if variable is node.variable else name_of(variable)
            case nodes.Binary():
                return nodes.Binary(
                    node.type, node.operator, self.expression(node.left), self.expression(node.right)
                )
            case nodes.Convert():
                return nodes.Convert(node.type, node.style, self.expression(node.operand))
            case nodes.Unary():
                return nodes.Unary(node.type, node.function, self.expression(node.operand))
            case nodes.Index():
                return nodes.Index(self.type(node.type), self.place(node.base), self.expression(node.index))
            case nodes.Member():
                base = self.place(node.base)
                field = self._fields[node.field]
                return nodes.Member(field.type, base, field)
            case nodes.Call():
                arguments = [self.expression(each) for each in node.arguments]
                return nodes.Call(node.type, self.heading(node.routine), arguments)
            case nodes.Intrinsic():
                return replace(node, arguments=[self.expression(each) for each in node.arguments])
        return node
