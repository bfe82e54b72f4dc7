"""The processors for which LLVM's default pipelines compile a program, and how a program draws them.

A case stores a machine as the flags that `opt` and `llc` take for it.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from fuzz.generate.core.choices import Choices
from fuzz.targets.processor import has_features

HOST_LEVEL = "default"
"""The cell whose code is run. Each of the others is named for its architecture, and only compiles."""
VERIFY = "-verify-machineinstrs"
_VERIFY_PERCENT = 25
_CROSS_CELLS = 2


@dataclass(frozen=True, slots=True)
class Machine:
    triple: str
    cpu: str = ""
    features: str = ""
    needs: tuple[str, ...] | None = None
    """What a host of this architecture must have to run the code. None if it is never run."""

    @property
    def architecture(self) -> str:
        return self.triple.partition("-")[0]

    @property
    def level(self) -> str:
        is_native = self.needs is not None and self.architecture == os.uname().machine
        return HOST_LEVEL if is_native else self.architecture

    @property
    def runs_here(self) -> bool:
        return self.level == HOST_LEVEL and has_features(self.needs or ())

    @property
    def is_pic(self) -> bool:
        return "linux" in self.triple

    @property
    def flags(self) -> str:
        options = {"-mtriple": self.triple, "-mcpu": self.cpu, "-mattr": self.features}
        return " ".join(f"{option}={value}" for option, value in options.items() if value)


_X86, _ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
_V2 = ("sse4_2", "popcnt")
_V3 = (*_V2, "avx2", "bmi2", "fma", "movbe")
_V4 = (*_V3, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
_RISCV = "+m,+a,+f,+d,+c"

BASELINE = Machine(f"{os.uname().machine}-unknown-linux-gnu", needs=())
_MACHINES = (
    Machine(_X86, "x86-64-v2", needs=_V2),
    Machine(_X86, "sandybridge", needs=(*_V2, "avx")),
    Machine(_X86, "x86-64-v3", needs=_V3),
    Machine(_X86, "skylake", needs=(*_V3, "adx")),
    Machine(_X86, "znver3", needs=(*_V3, "adx", "sse4a")),
    Machine(_X86, "x86-64-v4", needs=_V4),
    *(Machine(_X86, cpu) for cpu in ("bdver4", "knl", "sapphirerapids", "znver5", "diamondrapids")),
    *(Machine("i686-unknown-linux-gnu", cpu) for cpu in ("i686", "pentium4", "skylake-avx512")),
    Machine(_ARM, "cortex-a53", needs=("asimd",)),
    Machine(_ARM, "neoverse-n1", needs=("asimddp", "atomics")),
    Machine(_ARM, "neoverse-v2", needs=("sve2", "i8mm")),
    *(Machine(_ARM, cpu) for cpu in ("a64fx", "apple-m4", "neoverse-v1", "cortex-x925")),
    *(Machine("armv7a-unknown-linux-gnueabihf", cpu) for cpu in ("cortex-a9", "cortex-a15")),
    Machine("thumbv6m-none-eabi", "cortex-m0"),
    Machine("thumbv7em-none-eabi", "cortex-m4"),
    Machine("thumbv8.1m.main-none-eabi", "cortex-m55"),
    Machine("riscv64-unknown-linux-gnu", features=f"{_RISCV},+v"),
    Machine("riscv64-unknown-linux-gnu", features=f"{_RISCV},+v,+zvbb,+zba,+zbb,+zbs,+zicond"),
    *(Machine("riscv64-unknown-linux-gnu", cpu) for cpu in ("sifive-p670", "spacemit-x60", "sifive-u74")),
    Machine("riscv32-unknown-linux-gnu", features="+m,+zbb"),
    Machine("riscv32-unknown-linux-gnu", features=f"{_RISCV},+v"),
    Machine("riscv32-unknown-linux-gnu", features=f"{_RISCV},+zve32x,+zvl128b"),
    *(Machine("powerpc64le-unknown-linux-gnu", cpu) for cpu in ("pwr8", "pwr9", "pwr10")),
    Machine("powerpc-unknown-linux-gnu", "g4"),
    *(Machine("s390x-unknown-linux-gnu", cpu) for cpu in ("z10", "z13", "z17")),
    *(Machine("loongarch64-unknown-linux-gnu", features=each) for each in ("+d,+lsx", "+d,+lasx")),
    Machine("mips-unknown-linux-gnu", "mips32r2"),
    Machine("mips64el-unknown-linux-gnuabi64", "mips64r6", "+msa"),
    Machine("wasm32-unknown-unknown", features="+simd128"),
    Machine("hexagon-unknown-linux-musl", "hexagonv68"),
    Machine("hexagon-unknown-linux-musl", "hexagonv73", "+hvxv73,+hvx-length128b"),
    Machine("sparcv9-unknown-linux-gnu", "niagara4"),
)
MACHINES = {machine.flags: machine for machine in _MACHINES}


def draw_flags(choices: Choices) -> list[str]:
    """Draws a processor whose code this host can run, and a few of other architectures."""
    shuffled = choices.sample(_MACHINES, len(_MACHINES))
    native = [machine for machine in shuffled if machine.runs_here][:1]
    cross = {machine.level: machine for machine in shuffled if machine.level != HOST_LEVEL}
    flags = [machine.flags for machine in (*native, *[*cross.values()][:_CROSS_CELLS])]
    return [*flags, VERIFY] if choices.chance(_VERIFY_PERCENT) else flags


def machines_by_level(flags: Sequence[str]) -> dict[str, Machine]:
    return {each.level: each for each in (BASELINE, *(MACHINES[flag] for flag in flags if flag != VERIFY))}
