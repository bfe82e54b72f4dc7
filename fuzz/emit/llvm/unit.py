"""Prints one program's part of a module: its types, its data and its functions."""

from collections.abc import Iterable

from fuzz.emit.flat import FlatRoutine
from fuzz.emit.llvm.flags import covering_range
from fuzz.emit.llvm.plan import Plan, is_passed_by_address
from fuzz.emit.llvm.spelling import Spelling
from fuzz.emit.llvm.statements import StatementPrinter
from fuzz.emit.llvm.types import has_any_width, literal, value_type, width
from fuzz.emit.page import paragraphs, rows
from mica.tree import nodes, walk
from mica.tree.nodes import Expression, Routine, Storage, Variable
from mica.tree.types import Array, Scalar


def unit(plan: Plan) -> str:
    program, names = plan.program, plan.names
    functions = [_function(plan, routine) for routine in program.routines]
    data, tables = [], []
    for table, numbers in program.tables.items():
        assert isinstance(table.type, Array) and isinstance(table.type.element, Scalar)
        element, type = table.type.element, value_type(table.type.element)
        # The tables are long, and their integers are signed and fit already.
        texts = numbers if element.is_integer else [literal(number, element) for number in numbers]
        items = rows([f"{type} {each}" for each in texts], "  ")
        tables.append(f"@{names[table]} = internal global {plan.memory_type(table.type)} [{items}], align 8")
    for each in program.globals:
        if each not in plan.localized:
            storage = f"{_linkage(plan, each)}global {plan.variable_type(each)}"
            data.append(f"@{names[each]} = {storage} zeroinitializer, align {each.type.alignment}")
    tables += [
        f'{name} = private constant [{len(text)} x i8] c"{_escaped(text)}"'
        for text, name in plan.texts.items()
    ]
    return paragraphs(plan.records, data, *functions, tables)


def _escaped(text: bytes) -> str:
    return "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in text)


def _linkage(plan: Plan, thing: Routine | Variable) -> str:
    return "internal " * (thing in plan.support or plan.choices.picks(Spelling.LINKAGE, thing.name))


def _function(plan: Plan, routine: FlatRoutine) -> list[str]:
    heading, body = routine.heading, routine.body
    is_support = heading in plan.support
    printer = StatementPrinter(plan, is_plain=is_support)
    for variable in (
        *heading.parameters,
        *routine.variables,
        *(plan.localized if heading is plan.main else ()),
    ):
        printer.declare(variable)
    if heading is plan.program.entry:
        body = [
            each
            for each in body
            if not (isinstance(each, nodes.Assign) and walk.root_variable(each.target) in plan.localized)
        ]
    printer.body(body)
    if vector := plan.readers.get(heading):
        printer.function.end(f"ret {printer.typed(nodes.Name(vector.type, vector))}")
    printer.function.end("unreachable" if heading.result else "ret void")
    # Passes skip an `optnone` function, so the inputs stay hidden and findings lie in the program's code.
    attributes = (
        " noinline optnone"
        if is_support
        else " noinline" * plan.choices.picks(Spelling.INLINING, heading.name)
    )
    return [
        f"define {_linkage(plan, heading)}{_signature(plan, heading)}{attributes} {{",
        *printer.function.lines(),
        "}",
    ]


def _signature(plan: Plan, routine: Routine) -> str:
    if vector := plan.readers.get(routine):
        return f"{value_type(vector.type)} @{plan.names[routine]}()"
    parameters = []
    for number, each in enumerate(routine.parameters):
        if is_passed_by_address(each):
            words = ["ptr", *_pointer_attributes(plan, routine, each)]
        else:
            arguments = (call.arguments[number] for call in plan.calls[routine])
            words = [value_type(each.type), *_value_attributes(plan, each, arguments)]
        parameters.append(" ".join([*words, f"%{plan.names[each]}"]))
    result = ["void"]
    if routine.result:
        result = [
            *_value_attributes(plan, routine.result, plan.calls[routine]),
            value_type(routine.result.type),
        ]
    return f"{' '.join(result)} @{plan.names[routine]}({', '.join(parameters)})"


def _value_attributes(plan: Plan, variable: Variable, sources: Iterable[Expression]) -> list[str]:
    """The attributes of a parameter or a result, which gets its values from these expressions."""
    choices, key, bits = plan.choices, variable.name, width(variable.type)
    words = ["noundef"] * choices.picks(Spelling.NOUNDEF, key)
    if has_any_width(variable.type) and choices.picks(Spelling.RANGE_ATTRIBUTES, key):
        seen = plan.values(sources) or ()
        if ends := covering_range(seen, bits, is_tight=choices.style(Spelling.RANGE_ATTRIBUTES, 2, key) == 0):
            words.append(f"range(i{bits} {ends[0]}, {ends[1]})")
    return words


def _pointer_attributes(plan: Plan, routine: Routine, parameter: Variable) -> list[str]:
    picks, type, words = plan.choices.picks, parameter.type, []
    is_reference = parameter.storage is Storage.VAR_PARAMETER
    if (
        is_reference
        and picks(Spelling.NOALIAS, parameter.name)
        and plan.aliasing.is_restricted(routine, parameter)
    ):
        words.append("noalias")
    if picks(Spelling.NOUNDEF, parameter.name):
        words.append("noundef")
    if type.size and picks(Spelling.DEREFERENCEABLE, parameter.name):
        words.append(f"nonnull align {type.alignment} dereferenceable({type.size})")
    return words
