"""Sizes and offsets in bytes, under a module's data layout. None stands for what is not a known constant."""

import re
from typing import Any

import llvmlite.binding as llvm

from mica.explain.llvm.listing import NAME, split_list

_TYPE_DEFINITION = re.compile(rf"^(%{NAME}) = type .*$", re.MULTILINE)
_TYPE_NAME = re.compile(f"%{NAME}")
_ELEMENT_POINTER = re.compile(r"getelementptr(?: inbounds| nusw| nuw| inrange\(.*?\))* \(?")
_INTEGER = re.compile(r"i\d+ (-?\d+)")
# LLVM ends the process if it is asked for the size of one of these.
_UNSIZED = re.compile(r"<vscale x|\btarget\(|= type opaque")


class Layout:
    def __init__(self, context: Any, data_layout: str, printed: str) -> None:
        self._context = context
        self._target = llvm.create_target_data(data_layout)
        self._definitions = {found[1]: found[0] for found in _TYPE_DEFINITION.finditer(printed)}
        self._types: dict[str, Any] = {}

    def _type(self, text: str) -> Any:
        """llvmlite has no way to the type in an `alloca` or a `getelementptr`, so declare a global of it."""
        if text not in self._types:
            needed: dict[str, str] = {}
            pending = _TYPE_NAME.findall(text)
            while pending:
                name = pending.pop()
                if name not in needed and name in self._definitions:
                    needed[name] = self._definitions[name]
                    pending += _TYPE_NAME.findall(needed[name])
            source = "\n".join([*needed.values(), f"@sample = external global {text}"])
            self._types[text] = None
            if not _UNSIZED.search(source):
                # A type belongs to the context, and outlives its module.
                with llvm.parse_assembly(source, self._context) as module:
                    self._types[text] = module.get_global_variable("sample").global_value_type
        return self._types[text]

    def size(self, text: str) -> int | None:
        # llvmlite prints a named structure with its definition.
        type = self._type(text.partition(" = type ")[0])
        return None if type is None else int(self._target.get_abi_size(type))

    def allocation(self, alloca: str) -> int | None:
        type, *rest = split_list(re.sub(r"^alloca (inalloca |swifterror )*", "", alloca))
        counted = rest and not rest[0].startswith(("align ", "addrspace("))
        return None if counted else self.size(type)

    def element_pointer(self, text: str) -> tuple[str, int | None]:
        """The type that a `getelementptr` indexes, and how far it moves its pointer."""
        opening = _ELEMENT_POINTER.search(text)
        assert opening
        indexed, _, *indices = split_list(text[opening.end() :])
        type, offset = self._type(indexed), 0
        for depth, index in enumerate(indices):
            constant = _INTEGER.fullmatch(index)
            if type is None or constant is None:
                return indexed, None
            position = int(constant[1])
            if depth and type.is_struct:
                offset += self._target.get_element_offset(type, position)
                type = list(type.elements)[position]
            else:
                type = next(iter(type.elements)) if depth else type
                offset += position * self._target.get_abi_size(type)
        return indexed, offset
