"""Reading the file that a command is given. A fault in it ends the command with one message."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mica.cli.endings import Status, fail
from mica.ir.lower import lower
from mica.ir.model import Module
from mica.ir.parser import IRSyntaxError, is_ir_text, parse_module
from mica.ir.printer import ValueNames
from mica.ir.verify import InvalidIR, verify
from mica.syntax.errors import LINE_END, CompileError
from mica.syntax.parser import parse
from mica.syntax.source import read_source
from mica.tree.nodes import Program


@dataclass(frozen=True, slots=True)
class Input:
    path: str
    text: str

    @classmethod
    def read(cls, path: str) -> Self:
        try:
            with cls(path, "").reporting():
                return cls(path, read_source(Path(path)))
        except OSError as error:
            fail(Status.USAGE, f"{path}: error: cannot read it: {error.strerror}")

    @property
    def is_llvm(self) -> bool:
        return self.path.lower().endswith(".ll")

    @property
    def is_ir(self) -> bool:
        suffix = Path(self.path).suffix.lower()
        return suffix == ".ir" or (suffix != ".mica" and is_ir_text(self.text))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except (CompileError, IRSyntaxError) as error:
            located = CompileError(error.message, error.line, error.column)
            fail(Status.ERROR, located.render(self.path, self.text))
        except InvalidIR as error:
            fail(Status.ERROR, f"{self.path}: error: invalid IR: {error}")

    def program(self) -> Program:
        if self.is_llvm:
            fail(Status.USAGE, f"{self.path}: error: only 'mica analyze liveness' and 'lvn' read LLVM IR")
        if self.is_ir:
            fail(Status.USAGE, f"{self.path}: error: the reference runs source, and this is IR")
        with self.reporting():
            return parse(self.text)

    def module(self, names: ValueNames | None = None) -> Module:
        """The IR of O0 if this is source, and else the IR as it is written."""
        if self.is_llvm or not self.is_ir:
            return lower(self.program())
        with self.reporting():
            module = parse_module(LINE_END.sub("\n", self.text), names)
            verify(module)
        return module
