"""Opens the target that `--target` names."""

import importlib
import os
import re
import sys
from collections.abc import Sequence

from fuzz.errors import SetupError
from fuzz.targets.base import Target
from fuzz.targets.external.description import read_description
from fuzz.targets.external.specs import TargetSpec, built_in_descriptions
from fuzz.targets.external.startup import prove_external
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.mica.target import MicaTarget
from fuzz.targets.opt.target import OptTarget
from fuzz.targets.proof import prove
from fuzz.targets.wasmtime.target import WasmtimeTarget

_FACTORY = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


def check_choice(targets: Sequence[object], faults: Sequence[str]) -> None:
    """Refuses a choice that would pass without testing what it names."""
    if isinstance(targets, str) or isinstance(faults, str):
        raise TypeError("targets and faults must be lists, even of one name")
    if not targets:
        raise SetupError("there is no target to test")
    if faults and "mica" not in targets:
        raise SetupError("a fault can only be planted in the target mica, which is not among those chosen")


class UnknownTarget(SetupError):
    pass


def open_target(name: str, faults: Sequence[str] = ()) -> Target:
    """Raises `SetupError`. The faults apply only to Mica."""
    if name == "mica":
        return MicaTarget(faults)
    target = _find(name)
    try:
        if isinstance(target, ExternalTarget):
            prove_external(target)
        else:
            prove(target)
    except BaseException:
        target.close()
        raise
    return target


def _find(name: str) -> Target:
    if name == "llvm":
        # It loads LLVM, which no other target needs outside a sandbox.
        from fuzz.targets.llvm.target import LlvmTarget

        return LlvmTarget()
    if name == "wasmtime":
        return WasmtimeTarget()
    if spec := TargetSpec.parse(name):
        description = read_description(spec)
        return OptTarget(description) if description.pipeline else ExternalTarget(description)
    if factory := _FACTORY.fullmatch(name):
        return _from_factory(factory[1], factory[2])
    if name.startswith(("mica=", "llvm=", "wasmtime=")):
        target = name.partition("=")[0]
        advice = "; to test a build of LLVM, say --target opt=build/bin/opt" * (target == "llvm")
        raise SetupError(f"target {target} is not a command, so it cannot take another binary{advice}")
    known = ", ".join(["mica", "llvm", "wasmtime", *built_in_descriptions()])
    raise UnknownTarget(
        f"unknown target '{name}': give one of {known}, a FILE.toml, or package.module:factory"
    )


def _from_factory(module_name: str, factory_name: str) -> Target:
    spelling = f"{module_name}:{factory_name}"
    # `python -m fuzz` finds a module in the working folder, and the installed command must do the same.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        target = getattr(importlib.import_module(module_name), factory_name)()
    except SetupError:
        raise
    except Exception as error:
        raise SetupError(f"target {spelling} cannot be made: {type(error).__name__}: {error}") from None
    if not isinstance(target, Target):
        raise SetupError(f"target {spelling} must return a fuzz.api.Target, not {type(target).__name__}")
    for attribute in ("name", "version"):
        if not isinstance(getattr(target, attribute, None), str):
            target.close()
            raise SetupError(f"target {spelling} must have a string as its '{attribute}'")
    return target
