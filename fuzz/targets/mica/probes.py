"""Runs inside the sandbox: notes which branches of Mica a build reaches. It must not import any part of Mica.

Modules get their probes as they are imported, from `probing.py`. No source file changes.
"""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar
from zlib import crc32

from fuzz.targets.branch import Branch
from fuzz.targets.mica import probing

Value = TypeVar("Value")

_OPTIMIZER = ("mica/opt/", "mica/analysis/")
_PROBED = (*_OPTIMIZER, "mica/graph/", "mica/ir/lower/", "mica/backend/")
_SELF_CHECKS = ("mica/backend/x86/checker.py",)
"""Only some builds run these, so their branches would seem rare."""
_CACHE_SUFFIX = f".probed-{crc32(Path(probing.__file__).read_bytes()):08x}.pyc"

branches: dict[int, Branch] = {}
"""Every probe of the modules that are loaded, by its number."""
_reached: set[int] = set()


def take_reached() -> frozenset[int]:
    """Returns the probes that have fired since the last call."""
    reached = frozenset(_reached)
    _reached.clear()
    return reached


def install(patched: Mapping[str, str], changed_lines: Collection[str]) -> None:
    """Call this before Mica is imported. `patched` has the text of each module that holds a planted fault."""
    lines: dict[str, set[int]] = {}
    for place in changed_lines:
        path, _, number = place.rpartition(":")
        lines.setdefault(path, set()).add(int(number))
    sys.meta_path.insert(0, _Finder(patched, lines))


class _Finder(MetaPathFinder):
    def __init__(self, patched: Mapping[str, str], lines: Mapping[str, set[int]]) -> None:
        self._patched, self._lines = patched, lines

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith("mica.") else None
        if not spec or not spec.origin:
            return None
        file = name.replace(".", "/") + ("/__init__.py" if spec.submodule_search_locations else ".py")
        if not (file in self._lines or (file.startswith(_PROBED) and file not in _SELF_CHECKS)):
            return None
        spec.loader = _Loader(name, spec.origin, file, self._patched.get(name), self._lines.get(file, set()))
        return spec


class _Loader(SourceFileLoader):
    """Keeps the bytecode with probes in files of its own, and only for a module that is as on the disk."""

    def __init__(self, name: str, path: str, file: str, patched: str | None, lines: set[int]) -> None:
        super().__init__(name, path)
        self._file, self._patched, self._lines = file, patched, lines

    def get_code(self, fullname: str) -> CodeType | None:
        if self._patched or self._lines:
            return self._compiled(self._patched or decode_source(self.get_data(self.path)))
        return super().get_code(fullname)

    def source_to_code(self, data: Any, *_: Any, **__: Any) -> CodeType:  # type: ignore[override]
        return self._compiled(decode_source(data))

    def get_data(self, path: str) -> bytes:
        return super().get_data(_own_cache(path))

    def set_data(self, path: str, data: Any, **options: Any) -> None:
        super().set_data(_own_cache(path), data, **options)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_reach=_reached.add, _either=_either, _unwatched=_unwatched)
        super().exec_module(module)
        in_optimizer = self._file.startswith(_OPTIMIZER)
        for number, line, text, outcome in vars(module)[probing.TABLE]:
            branches[number] = Branch(self._file, line, text, outcome, in_optimizer, line in self._lines)

    def _compiled(self, source: str) -> CodeType:
        tree = probing.with_probes(source, self._file, self._lines)
        return compile(tree, self.path, "exec", dont_inherit=True)


def _own_cache(path: str) -> str:
    return path.removesuffix(".pyc") + _CACHE_SUFFIX if path.endswith(".pyc") else path


def _either(value: Value, if_true: int, if_false: int) -> Value:
    _reached.add(if_true if value else if_false)
    return value


def _unwatched(function: Callable[..., Value]) -> Callable[..., Value]:
    """Hides what a cached function reaches, since that depends on the programs that came before."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Value:
        before = _reached.copy()
        try:
            return function(*arguments, **keywords)
        finally:
            _reached.intersection_update(before)

    return call
