"""Prints whole programs: declarations, routines, and the helpers and imports that they turn out to need."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence

from fuzz.edit.build import scalar_type
from fuzz.emit import usage
from fuzz.emit.choices import ChosenSpellings, SpellingEmitter
from fuzz.emit.emitter import Ability
from fuzz.emit.flat import FlatProgram, FlatRoutine, Probe
from fuzz.emit.go.bits import BIT_HELPERS, is_printed
from fuzz.emit.go.expressions import ExpressionPrinter, is_pointer
from fuzz.emit.go.slices import HIDE, Slices
from fuzz.emit.go.spelling import PERCENTS, Spelling
from fuzz.emit.go.statements import StatementPrinter
from fuzz.emit.names import name_parts
from fuzz.emit.page import paragraphs, rows
from fuzz.emit.transcript import NAN_BITS
from mica.outcome import TrapKind
from mica.tree import walk
from mica.tree.nodes import Expression, Intrinsic, Variable
from mica.tree.types import Array, Scalar

PACKAGES = {path.rpartition("/")[2]: path for path in ("math", "math/bits", "os", "strconv", "strings")}
"""The packages that a program may import, by name. go.toml must list each, or one that imports it."""
RESERVED = frozenset(
    """break case chan const continue default defer else fallthrough for func go goto if import interface map
    package range return select struct switch type var
    append bool byte error false float64 init int int8 int16 int32 int64 len main nil panic recover string
    true uint8 uint16 uint32 uint64 any max min bits math os strconv strings
    abs8 abs16 abs32 abs64 attempt flush hide line more ord out putb putf puti puts putu
    selector""".split()  # noqa: SIM905
)

_OUTPUT = """\
var out []byte

func flush() { os.Stdout.Write(out); out = out[:0] }

//go:noinline
func puts(s string) {
	if out = append(out, s...); len(out) > 1<<16 {
		flush()
	}
}"""
_ABS = "func abs@(n int@) int@ {\n\tif n < 0 {\n\t\treturn -n\n\t}\n\treturn n\n}"
HELPERS = {
    "puti": "//go:noinline\nfunc puti(n int64) { puts(strconv.FormatInt(n, 10)) }",
    "putu": "//go:noinline\nfunc putu(n uint64) { puts(strconv.FormatUint(n, 10)) }",
    "putb": "//go:noinline\nfunc putb(b bool) { puts(strings.ToUpper(strconv.FormatBool(b))) }",
    "putf": f"""\
//go:noinline
func putf(x float64) {{
	digits := "000000000000000" + strings.ToUpper(strconv.FormatUint(math.Float64bits(x), 16))
	if x != x {{
		digits = "{NAN_BITS}"
	}}
	puts("<float " + digits[len(digits)-16:] + ">")
}}""",
    "ord": "func ord(b bool) int32 {\n\tif b {\n\t\treturn 1\n\t}\n\treturn 0\n}",
    **{f"abs{bits}": _ABS.replace("@", str(bits)) for bits in (8, 16, 32, 64)},
    **BIT_HELPERS,
    "hide": HIDE,
    "line": "// The line of the Mica program at which one of Go's checks may fail next.\nvar line int",
}
_RUN = "func attempt(run func(int32), number int32) {\n\trun(number)\n\tflush()\n}"
_RUN_TO_A_TRAP = """\
func attempt(run func(int32), number int32) {
	defer flush()
	defer func() {
		switch reason := recover().(type) {
		case string:
			puts(reason + "\\n")
		case error:
			%s
		}
	}()
	run(number)
}"""
_FAILED_CHECK = """\
kind := "bounds"
			if strings.Contains(reason.Error(), "divide by zero") {
				kind = "divide"
			} else if !strings.Contains(reason.Error(), "out of range") {
				panic(reason)
			}
			puts("<trap " + kind + " " + strconv.Itoa(line) + ">\\n")"""


class GoEmitter(SpellingEmitter):
    name, suffix = "go", ".go"
    abilities = frozenset(Ability) - {Ability.REPEAT, Ability.GOTO_INTO_BLOCKS, Ability.INDEX_RANGES}
    omitted_features = frozenset({"volatile", "atomic"})
    percents, doubtful = PERCENTS, (Spelling.BUILT_IN_MIN,)

    def __init__(self, *, omit: tuple[str, ...] = doubtful) -> None:
        """By default it prints only what Go 1.19 has, since without a target nobody probes the compiler."""
        super().__init__(omit)

    def probe(self, spellings: Iterable[str]) -> str:
        body = "_ = min(1, max(2, 3))" if Spelling.BUILT_IN_MIN in spellings else ""
        return f"package main\n\nfunc main() {{ {body} }}\n"

    def has_intrinsic(self, node: Intrinsic, spelling: tuple[str, ...]) -> bool:
        return is_printed(node.operation, scalar_type(node))

    def checks_itself(self, operation: Expression, kind: TrapKind) -> bool:
        return kind in (TrapKind.BOUNDS, TrapKind.DIVIDE)

    def standalone(self, program: FlatProgram, comment: list[str]) -> str:
        return paragraphs(comment, [self.batch([program]).rstrip()])

    def batch(self, programs: Sequence[FlatProgram]) -> str:
        needs: set[str] = set()
        parts, runs = [], list[str]()
        for number, program in enumerate(programs):
            names = name_parts(program, RESERVED, f"p{number}_" if len(programs) > 1 else "")
            parts += self.parts(program, names, needs)
            attempt = f"\t\tattempt({names[program.entry]}, Run)"
            runs += f"\tfor Run := int32(0); Run < {program.runs}; Run++ {{", attempt, "\t}"
        helpers = [_OUTPUT, *(text for name, text in HELPERS.items() if name in needs), _attempt(needs)]
        needs.update(re.findall(r"\b(\w+)\.[A-Z]", "\n".join(helpers)))
        imports = ["import (", *(f'\t"{path}"' for name, path in PACKAGES.items() if name in needs), ")"]
        main = ["func main() {", *runs, "}"]
        return paragraphs(["package main"], imports, *parts, main, *([helper] for helper in helpers))

    def parts(self, program: FlatProgram, names: Mapping[Hashable, str], needs: set[str]) -> list[list[str]]:
        """The lines of the declarations, and then of each routine. The support routines have no spellings."""
        plain, chosen = (ChosenSpellings(each, self.spellings) for each in ((), program.spelling))
        parts = [_declaration_lines(program, ExpressionPrinter(names, needs, Slices(names, plain)))]
        for routine in program.routines:
            slices = Slices(names, plain if routine.heading in program.support else chosen, routine.body)
            parts.append(_routine_lines(routine, StatementPrinter(names, needs, slices)))
        return parts


def _attempt(needs: set[str]) -> str:
    if "line" in needs:
        return _RUN_TO_A_TRAP % _FAILED_CHECK
    return _RUN_TO_A_TRAP % "panic(reason)" if "trap" in needs else _RUN


def _declaration_lines(program: FlatProgram, printer: ExpressionPrinter) -> list[str]:
    names, lines = printer.names, []
    for record in usage.records(program):
        fields = "; ".join(f"{names[field]} {printer.type(field.type)}" for field in record.fields)
        lines.append(f"type {names[record]} struct{{ {fields} }}")
    for table, numbers in program.tables.items():
        assert isinstance(table.type, Array) and isinstance(table.type.element, Scalar)
        texts = [printer.number(number, table.type.element).text for number in numbers]
        items = rows(texts, "	")
        lines.append(f"var {names[table]} = {printer.type(table.type)}{{{items}}}")
    return lines + [f"var {names[each]} {printer.type(each.type)}" for each in program.globals]


def _parameter_type(parameter: Variable, printer: ExpressionPrinter) -> str:
    if isinstance(parameter.type, Array) and printer.slices.is_parameter(parameter):
        return f"[]{printer.type(parameter.type.element)}"
    return "*" * is_pointer(parameter) + printer.type(parameter.type)


def _routine_lines(routine: FlatRoutine, printer: StatementPrinter) -> list[str]:
    """Every variable is declared at the top, since a `goto` may not pass a declaration."""
    names, slices, heading = printer.names, printer.slices, routine.heading
    printer.body(routine.body)
    parameters = (f"{names[each]} {_parameter_type(each, printer)}" for each in heading.parameters)
    result = f" {printer.type(heading.result.type)}" if heading.result else ""
    lines = [f"func {names[heading]}({', '.join(parameters)}){result} {{"]
    dropped = {
        walk.root_variable(each.target) for each in walk.statements(routine.body) if isinstance(each, Probe)
    }
    variables = [each for each in routine.variables if each not in dropped]
    by_type: dict[str, list[str]] = {}
    for variable in variables:
        by_type.setdefault(printer.type(variable.type), []).append(names[variable])
    lines += [f"\tvar {', '.join(group)} {type}" for type, group in by_type.items()]
    for array, name in slices.made.items():
        lines.append(f"\tvar {name} = {(value := slices.value(array))}")
        printer.read.add(array)
        if "hide(" in value:
            printer.needs.add("hide")
    lines += [f"\t_ = {names[each]}" for each in variables if each not in printer.read]
    return [*lines, *printer.page.lines, "}"]
