"""Prints a test in Go, with the usual printer's declarations and routines."""

import re
from collections.abc import Set
from dataclasses import replace

from fuzz.emit.flat import FlatProgram
from fuzz.emit.go.program import HELPERS, PACKAGES, RESERVED, GoEmitter
from fuzz.emit.lower import lower
from fuzz.emit.names import name_parts
from fuzz.emit.page import paragraphs
from fuzz.emit.selfcheck.language import IN_MAIN, INITIALIZERS, Language, elements, move_stores

_OWN_GUARDS = "own guards"
"""Without this style, a test that should trap relies on Go's own check, which is what the bug may remove."""
_STEPS = "steps"
_EXPECTS_A_PANIC = "\tdefer func() { _ = recover().(error) }() // One of Go's checks must fail."


class Go(Language):
    styles = (INITIALIZERS, IN_MAIN, _OWN_GUARDS, _STEPS)

    def __init__(self, emitter: GoEmitter) -> None:
        self._emitter = emitter

    def text(self, test: FlatProgram, styles: Set[str]) -> str:
        program = lower(replace(test, traps=_OWN_GUARDS not in styles), self._emitter)
        # The lowerings add an entry point that prints the end of a run.
        program = replace(program, routines=program.routines[:-1])
        names, needs = name_parts(program, RESERVED), set[str]()
        if IN_MAIN in styles:
            names[program.entry] = "main"
        declarations, *routines, body = (
            [line for line in part if not line.lstrip().startswith("line = ")]
            for part in self._emitter.parts(program, names, needs)
        )
        if INITIALIZERS in styles:
            _initialize(declarations, body)
        if "line" in needs:
            body.insert(1, _EXPECTS_A_PANIC)
        main = [] if IN_MAIN in styles else [f"func main() {{ {names[program.entry]}() }}"]
        body = [line.replace("os.Exit(0)", "return") for line in body]
        helpers = [[text] for name, text in HELPERS.items() if name in needs - {"line"}]
        text = paragraphs(declarations, *routines, ["//go:noinline"] * bool(main) + body, main, *helpers)
        if _STEPS in styles:
            text = re.sub(r"^(\t+)(\w+) = \2 ([+-]) 1$", r"\1\2\3\3", text, flags=re.MULTILINE)
        imports = [f'import "{path}"' for name, path in PACKAGES.items() if re.search(rf"\b{name}\.", text)]
        return paragraphs(["package main"], imports, [text.rstrip()])


def _initialize(declarations: list[str], body: list[str]) -> None:
    def initialize(name: str, values: dict[int | None, str]) -> bool:
        for at, line in enumerate(declarations):
            if found := re.fullmatch(rf"var {name} (.*)", line):
                whole = f"= {found[1]}{elements(values, '{}: {}')}"
                declarations[at] = f"{line} = {values[None]}" if None in values else f"var {name} {whole}"
                return True
        return False

    start = next(at for at, line in enumerate(body) if at and not line.startswith(("\tvar ", "\t_ = ")))
    move_stores(body, start, initialize)
