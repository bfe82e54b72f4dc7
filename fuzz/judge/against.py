"""Opens the old build that `--against` names, in the way that suits the target."""

from collections.abc import Collection

from fuzz.errors import SetupError
from fuzz.targets.base import Comparison, Target
from fuzz.targets.external.comparison import ExternalComparison
from fuzz.targets.external.target import ExternalTarget
from fuzz.targets.mica.comparison import MicaComparison
from fuzz.targets.mica.target import MicaTarget
from fuzz.targets.registry import UnknownTarget, open_target


def open_comparison(targets: Collection[Target], old: str) -> Comparison:
    """Gives the one target its comparison. Raises `SetupError`."""
    new, *others = targets
    if not old.strip():
        raise SetupError("--against is empty: give a git revision, a checkout or a target")
    if others:
        raise SetupError("--against compares one compiler with its old build, so give only one --target")
    new.comparison = MicaComparison(new, old) if isinstance(new, MicaTarget) else _with_target(new, old)
    return new.comparison


def _with_target(new: Target, old: str) -> Comparison:
    if not isinstance(new, ExternalTarget):
        raise SetupError(
            f"--against cannot compare {new.name}: it takes mica, or a compiler with a target file"
        )
    try:
        other = open_target(old)
    except UnknownTarget as error:
        raise SetupError(f"{error}. For another build of it, say --against {new.name}=BINARY") from None
    try:
        if not isinstance(other, ExternalTarget):
            raise SetupError(
                f"{new.name} can be compared only with a compiler that has a target file, not {old}"
            )
        # The time is better spent on programs that are compared, and a screened one would not be.
        new.can_screen = False
        return ExternalComparison(new, other)
    except BaseException:
        other.close()
        raise
