"""The options that choose an emitter: `--lang`, or `--target` for the one in a target file."""

import click

from fuzz.emit import LANGUAGES, Emitter, open_emitter
from fuzz.files.toml_file import Mistake
from fuzz.targets.external.description import Description, read_description
from fuzz.targets.external.specs import TargetSpec, built_in_descriptions

CHOICES = f"{', '.join(LANGUAGES)}, or MODULE:FACTORY for an emitter of your own"

target_option = click.option(
    "--target", metavar="TARGET", help="Take the language and its [emitter] options from this target file."
)


def target_file(name: str) -> Description:
    if spec := TargetSpec.parse(name):
        return read_description(spec)
    known = ", ".join(built_in_descriptions())
    hint = "; for WebAssembly, see docs/examples/node-wasm.toml" if name == "wasmtime" else ""
    raise click.BadParameter(
        f"'{name}' is no target file: give FILE.toml or one of {known}{hint}", param_hint="--target"
    )


def chosen_emitter(language: str | None, target: str | None = None) -> Emitter | None:
    """None for Mica itself, or if neither is given."""
    if language is not None and target is not None:
        raise click.UsageError("give --lang or --target, not both")
    if target is not None:
        return open_emitter("wat") if target == "wasmtime" else target_file(target).emitter
    try:
        return None if language in (None, "mica") else open_emitter(str(language))
    except Mistake as error:
        raise click.BadParameter(str(error), param_hint="--lang") from None
