"""Opens the emitter that a target file or `--lang` names: a built-in one, or a user's `module:factory`."""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from fuzz.emit.c.program import CEmitter
from fuzz.emit.emitter import Ability, Emitter
from fuzz.emit.go.program import GoEmitter
from fuzz.emit.llvm.program import LlvmEmitter
from fuzz.emit.pascal.program import PascalEmitter
from fuzz.emit.wat.program import WatEmitter
from fuzz.files.toml_file import Mistake, check_names

LANGUAGES: dict[str, Callable[..., Emitter]] = {
    "c": CEmitter,
    "pascal": PascalEmitter,
    "go": GoEmitter,
    "wat": WatEmitter,
    "llvm": LlvmEmitter,
}
_FACTORY = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


def open_emitter(language: str, options: Mapping[str, Any] = {}, folder: Path | None = None) -> Emitter:
    """`options` is the [emitter] table of a target file, and `folder` is that file's. Raises `Mistake`."""
    if found := _FACTORY.fullmatch(language):
        factory = _import_factory(found[1], found[2], folder)
    else:
        check_names([language], "language", [*LANGUAGES, "package.module:factory"])
        factory = LANGUAGES[language]
    arguments = _arguments(factory, options, language)
    try:
        emitter = factory(**arguments)
    except Mistake:
        raise
    except (Exception, SystemExit) as error:
        reason = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        raise Mistake(f"the emitter {language} cannot be made: {reason}") from None
    _check(emitter, language)
    return emitter


def _import_factory(module_name: str, factory_name: str, folder: Path | None) -> Callable[..., Emitter]:
    places = list(dict.fromkeys(os.path.abspath(place) for place in (folder or ".", ".")))
    sys.path += [place for place in places if place not in sys.path]
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            hint = "; leave out '.py'" if module_name.endswith(".py") else ""
            raise Mistake(
                f"no module '{module_name}' is installed, or lies in {' or '.join(places)}{hint}"
            ) from None
        raise Mistake(
            f"the module '{module_name}' cannot be imported: {type(error).__name__}: {error}"
        ) from None
    factory: Callable[..., Emitter] | None = getattr(module, factory_name, None)
    if not callable(factory):
        place = getattr(module, "__file__", None) or module_name
        raise Mistake(f"{place} has no class or function '{factory_name}'")
    return factory


def _arguments(factory: Callable[..., Emitter], options: Mapping[str, Any], language: str) -> dict[str, Any]:
    """Holds the options to the factory's parameters, and to the types that it gives them."""
    if not options:
        return {}
    parameters = inspect.signature(factory).parameters
    # An annotation that is a string may name something that only a type checker imports.
    with suppress(NameError):
        parameters = inspect.signature(factory, eval_str=True).parameters
    if not parameters:
        raise Mistake(f"the emitter {language} takes no options, so remove [emitter]")
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        check_names(options, "key in [emitter]:", parameters)
    arguments = dict(options)
    for key in options.keys() & parameters.keys():
        wanted = parameters[key].annotation
        try:
            if wanted is not inspect.Parameter.empty and not isinstance(wanted, str):
                arguments[key] = msgspec.convert(options[key], wanted)
        except msgspec.ValidationError as error:
            raise Mistake(f"'{key}' in [emitter] cannot be {options[key]!r}: {str(error).lower()}") from None
    return arguments


def _check(emitter: object, language: str) -> None:
    if not isinstance(emitter, Emitter):
        raise Mistake(
            f"{language} must give an instance of fuzz.emitters.Emitter, not {type(emitter).__name__}"
        )
    for attribute, pattern, example in (("name", r"[\w+#-]+", "go"), ("suffix", r"(\.[\w+-]+)+", ".go")):
        if not isinstance(value := getattr(emitter, attribute, None), str) or not re.fullmatch(
            pattern, value
        ):
            raise Mistake(f"""the emitter {language} needs a '{attribute}' such as "{example}\"""")
    if not isinstance(emitter.abilities, Set) or not emitter.abilities <= set(Ability):
        raise Mistake(f"'abilities' of the emitter {language} must be a set of fuzz.emitters.Ability")
    if not isinstance(emitter.omitted_features, Set):
        raise Mistake(f"'omitted_features' of the emitter {language} must be a set of names")
