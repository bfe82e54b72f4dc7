"""An account of one run of the optimizer: its counters, its remarks and the IR between its passes."""

from collections.abc import Collection, Sequence

from mica.explain.report import FORMAT_VERSION
from mica.ir.model import Module
from mica.ir.printer import ValueNames, print_module
from mica.opt.counters import Remark
from mica.opt.pipeline import Optimizer


class Compilation:
    def __init__(
        self,
        module: Module,
        names: ValueNames,
        passes: Sequence[str],
        *,
        verify_each: bool,
        print_after: Collection[str] = (),
    ) -> None:
        """Optimizes the module in place."""
        self.module = module
        self._names = names
        self._print_after = print_after
        self._dumps: list[tuple[str, str]] = []
        if print_after:
            # Values get their numbers from the IR as it was before any pass.
            self.ir()
        optimizer = Optimizer(module, verify_each=verify_each, after_pass=self._after_pass)
        optimizer.run(passes)
        self.counters = optimizer.counters
        self._history = optimizer.history
        self._remarks = sorted(optimizer.remarks, key=lambda remark: remark.line)

    def _after_pass(self, name: str, module: Module) -> None:
        if name in self._print_after:
            self._dumps.append((name, self.ir()))

    def ir(self) -> str:
        return print_module(self.module, self._names)

    def dumps(self) -> str:
        return "".join(f"; IR after {name}\n{text}\n" for name, text in self._dumps)

    def remarks(self, path: str) -> str:
        return "".join(_remark_line(path, remark) for remark in self._remarks)

    def document(self, *, remarks: bool) -> dict[str, object]:
        document = {"format": FORMAT_VERSION, "passes": self._history, "counters": self.counters}
        if remarks:
            document["remarks"] = [
                {
                    "line": each.line,
                    "function": each.function,
                    "counter": each.counter,
                    "text": each.description,
                }
                for each in self._remarks
            ]
        if self._print_after:
            document["after"] = [{"pass": name, "ir": text} for name, text in self._dumps]
        return document


def _remark_line(path: str, remark: Remark) -> str:
    place = f"{path}:{remark.line}" if remark.line else path
    return f"{place}: remark: in {remark.function}: {remark.description} [{remark.counter}]\n"
