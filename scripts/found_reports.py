"""Writes the report of each found bug again, by `mica-fuzz check --out` with the compiler of its mark."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fuzz.corpus.files import find_cases, read_case
from fuzz.errors import SetupError
from fuzz.targets.external.description import read_description
from fuzz.targets.external.specs import TargetSpec
from fuzz.targets.external.toolchain import Toolchain

FOUND = Path("corpus/found")
_PATH = os.environ["PATH"]


def target_of(name: str, version: str) -> str:
    """What to give `--target` for a mark. A cross-compiler's version begins with the name of its binary."""
    example, binary = Path(__file__).parents[1] / "docs/examples" / f"{name}.toml", version.split()[0]
    return (str(example) if example.exists() else name) + f"={binary}" * binary.endswith("-gcc")


def _paths_with(target: str, version: str) -> Iterator[str]:
    """Yields each order of PATH under which the target has this version."""
    # The target opt finds its own binary, whatever the order.
    spec = None if target == "opt" else TargetSpec.parse(target)
    for folder in _PATH.split(os.pathsep):
        os.environ["PATH"] = f"{folder}{os.pathsep}{_PATH}"
        try:
            if spec is None or Toolchain(read_description(spec)).version() == version:
                yield os.environ["PATH"]
        except SetupError:
            continue


def main() -> int:
    groups: dict[tuple[str, str], list[str]] = {}
    for path in find_cases([Path(each) for each in sys.argv[1:]] or [FOUND]):
        (mark,) = read_case(path).known
        name = mark.signatures[0].target if mark.signatures else path.name.partition("-")[0]
        groups.setdefault((target_of(name, mark.version or "?"), mark.version or ""), []).append(str(path))
    status = 0
    for (target, version), cases in groups.items():
        if next(_paths_with(target, version), None) is None:
            print(f"{version} is not on PATH, so these are left as they are: {' '.join(cases)}")
            status = 1
            continue
        check = ["check", *cases, "--target", target, "--out", str(FOUND), "--jobs", "1"]
        status |= subprocess.run([sys.executable, "-m", "fuzz", *check]).returncode
    # The example target files stay in this checkout, wherever that lies.
    for file in (*FOUND.glob("*.md"), *FOUND.glob("*.sh")):
        root = "../.." if file.suffix == ".md" else '"$here"/../..'
        if str(Path.cwd()) in (text := file.read_text(encoding="utf-8")):
            file.write_text(text.replace(str(Path.cwd()), root), encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
