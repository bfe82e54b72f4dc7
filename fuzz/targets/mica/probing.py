"""Rewrites a module's syntax tree so that its functions report the branches that they take.

Each operand of `and` and `or`, and every other condition, gets a probe for each of its two outcomes. The body
of each function, loop and `case` gets one, and so does each changed line of `--focus`. The probes call
`_reach`, `_either` and `_unwatched`, which `probes.py` puts among the module's globals.
"""

import ast
from collections import Counter
from collections.abc import Collection
from zlib import crc32

from fuzz.targets.branch import CHANGED, ENTERED, FALSE, TRUE

TABLE = "_probes"
"""The global in which a module lists the number, line, text and outcome of each of its probes."""
_CACHES = ("cache", "lru_cache")


def with_probes(source: str, path: str, changed_lines: Collection[int] = ()) -> ast.Module:
    prober = _Prober(source, path, changed_lines)
    tree: ast.Module = prober.visit(ast.parse(source, path))
    tree.body += ast.parse(f"{TABLE} = {tuple(prober.table)!r}").body
    return ast.fix_missing_locations(tree)


def runnable_lines(source: str) -> set[int]:
    """Returns the lines that can get a probe of `--focus`. The others run at import, or hold no code."""
    prober = _Prober(source, "", range(source.count("\n") + 2))
    prober.visit(ast.parse(source))
    return {line for _, line, _, outcome in prober.table if outcome == CHANGED}


class _Prober(ast.NodeTransformer):
    def __init__(self, source: str, path: str, changed_lines: Collection[int]) -> None:
        self.table: list[tuple[int, int, str, str]] = []
        self._lines = source.encode().splitlines()
        self._path, self._changed = path, changed_lines
        self._function = ""
        """The name of the function being visited. Code outside runs only at import, and gets no probes."""
        self._seen: Counter[str] = Counter()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if any(_called_name(decorator) in _CACHES for decorator in node.decorator_list):
            node.decorator_list.append(ast.Name("_unwatched", ast.Load()))
            return node
        outer, self._function = self._function, f"{self._function}.{node.name}"
        start = 0 if ast.get_docstring(node, clean=False) is None else 1
        node.body[start:] = [self._entry(node), *self._block(node.body[start:])]
        self._function = outer
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        outer, self._function = self._function, f"{self._function}.<lambda>"
        probes = [_reach(self._number(node, ENTERED)), *([] if outer else self._changes(node.body))]
        node.body = ast.BoolOp(ast.Or(), [*probes, self.visit(node.body)])
        self._function = outer
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """Handles an `and` or `or` whose value is used. One that is only tested goes through `_test`."""
        for index, operand in enumerate(node.values) if self._function else ():
            numbers = [ast.Constant(self._number(operand, outcome)) for outcome in (TRUE, FALSE)]
            node.values[index] = _call("_either", self.visit(operand), *numbers)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not self._function:
            return super().generic_visit(node)
        for name, child in ast.iter_fields(node):
            if name in ("test", "guard") and child:
                setattr(node, name, self._test(child))
            elif name == "ifs":
                child[:] = map(self._test, child)
            elif isinstance(child, ast.AST):
                setattr(node, name, self.visit(child))
            elif isinstance(child, list) and child and isinstance(child[0], ast.stmt):
                child[:] = self._block(child)
            elif isinstance(child, list):
                child[:] = [self.visit(each) if isinstance(each, ast.AST) else each for each in child]
        if isinstance(node, ast.For):
            node.body.insert(0, self._entry(node))
        elif isinstance(node, ast.match_case):
            node.body[:0] = [self._entry(node.pattern), *map(ast.Expr, self._changes(node.pattern))]
        return node

    def _test(self, node: ast.expr) -> ast.expr:
        """Returns an expression of the same truth. This form costs less than a call of `_either`."""
        match node:
            case ast.BoolOp():
                node.values = list(map(self._test, node.values))
            case ast.UnaryOp(ast.Not(), ast.BoolOp()):
                node.operand = self._test(node.operand)
            case ast.Constant():
                pass
            case _:
                if_true, if_false = (_reach(self._number(node, outcome)) for outcome in (TRUE, FALSE))
                choice = ast.IfExp(self.visit(node), ast.UnaryOp(ast.Not(), if_true), if_false)
                return ast.copy_location(choice, node)
        return node

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [
            each
            for statement in statements
            for each in (*map(ast.Expr, self._changes(statement)), self.visit(statement))
        ]

    def _changes(self, node: ast.stmt | ast.expr | ast.pattern) -> list[ast.expr]:
        """Returns a probe for each changed line on which a part of the node begins, its bodies apart."""
        if not self._changed:
            return []
        lines, parts = set(), list[ast.AST]([node])
        while parts:
            part = parts.pop()
            lines.add(getattr(part, "lineno", node.lineno))
            inner = ast.iter_child_nodes(part)
            parts += (each for each in inner if not isinstance(each, ast.stmt | ast.match_case))
        return [_reach(self._number(node, CHANGED, line)) for line in sorted(lines) if line in self._changed]

    def _entry(self, node: ast.stmt | ast.pattern) -> ast.stmt:
        return ast.copy_location(ast.Expr(_reach(self._number(node, ENTERED))), node)

    def _number(self, node: ast.stmt | ast.expr | ast.pattern, outcome: str, line: int = 0) -> int:
        """Makes a probe. Its number comes from the text around it, so that edits elsewhere keep it."""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        text = self._lines[node.lineno - 1][node.col_offset : end].decode(errors="replace")
        name = f"{self._path} {self._function} {text} {outcome}"
        self._seen[name] += 1
        number = crc32(f"{name} {self._seen[name]}".encode())
        self.table.append((number, line or node.lineno, text, outcome))
        return number


def _reach(number: int) -> ast.expr:
    """Returns a call that gives None."""
    return _call("_reach", ast.Constant(number))


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _called_name(decorator: ast.expr) -> str:
    return ast.unparse(decorator).partition("(")[0].rpartition(".")[2]
