"""The compiler of a race, called with exactly the flags that a side chose."""

from dataclasses import replace
from pathlib import Path

from fuzz.errors import SetupError
from fuzz.targets.external.description import Limits, read_description
from fuzz.targets.external.specs import TargetSpec
from fuzz.targets.external.tables import Arguments
from fuzz.targets.external.toolchain import Toolchain

LEVEL = "race"
"""The only level of the toolchains here."""
LIMITS = Limits(compile_seconds=60, run_seconds=5)
_WITNESSES = {"gcc": "clang-sanitized", "clang": "gcc-sanitized"}
"""A compiler's own sanitizer build may have the very bug, so no version of gcc judges gcc."""
_MEANING = ("-I", "-D", "-mcmodel", "-fPIC")
"""A program may need the flags that start so in order to build at all."""


class Compiler:
    def __init__(self, spec: str) -> None:
        """Raises `SetupError` unless the compiler and its witness both build a program that runs."""
        parsed = TargetSpec.parse(spec)
        if parsed is None or parsed.file not in _WITNESSES:
            raise SetupError(f"the target must be gcc, clang, gcc=BINARY or clang=BINARY, not '{spec}'")
        self.spec = parsed.absolute()
        self.description = read_description(self.spec)
        self.binary = self.description.compile[0][0]
        self._witness = read_description(TargetSpec(_WITNESSES[parsed.file]))
        for toolchain in self.toolchain(()), self.witness(()):
            if not (last := toolchain.attempt("int main(void) { return 0; }\n", LEVEL).last).succeeded:
                raise SetupError(f"{toolchain.version()} cannot build and run a program: {last.errors[:500]}")
        self.version = self.toolchain(()).version()

    def toolchain(
        self, flags: Arguments, limits: Limits = LIMITS, run: Arguments = ("{program}",)
    ) -> Toolchain:
        command = (self.binary, "{level}", "{source}", "-o", "{program}", "-lm")
        return Toolchain(
            replace(self.description, compile=(command,), run=run, levels={LEVEL: flags}, limits=limits)
        )

    def witness(self, flags: Arguments, *files: str) -> Toolchain:
        """The other compiler, unoptimized and under its sanitizers."""
        kept = (*(flag for flag in flags if flag.startswith(_MEANING)), *files)
        limits = Limits(compile_seconds=LIMITS.compile_seconds, run_seconds=30, memory_mb=0)
        return Toolchain(replace(self._witness, levels={LEVEL: kept}, limits=limits))

    def compiled_driver(self, driver: str, flags: Arguments, folder: Path) -> Arguments:
        """Returns the arguments that link the driver in. It is compiled at -O0, as YARPGen's scripts do."""
        if not driver:
            return ()
        path = folder.absolute() / "driver.o"
        path.unlink(missing_ok=True)
        kept = (flag for flag in flags if flag.startswith(_MEANING))
        self.toolchain(()).with_source((self.binary, "-w", *kept, "-c", "{source}", "-o", str(path)), driver)
        return (str(path),)
