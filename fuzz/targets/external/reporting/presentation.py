"""The parts of a report that follow the [report] table: title, directives, version and link."""

import re
import shlex
from collections.abc import Iterator, Sequence

from fuzz.targets.base import LINK, TITLE, Attachment
from fuzz.targets.external.reporting.explorer import explorer_link
from fuzz.targets.external.reporting.table import filled
from fuzz.targets.external.reporting.versions import whole_version
from fuzz.targets.external.toolchain import Toolchain


class Presentation:
    def __init__(self, toolchain: Toolchain, level: str) -> None:
        self._toolchain, self._table = toolchain, toolchain.description.report
        self._version = whole_version(toolchain)
        description = toolchain.description
        given = [each.partition("=") for each in description.levels[level]]
        own = [each for each in description.compile[0] if each.startswith("-") and each not in ("-o", "-c")]
        flags = [*own * (len(description.compile) == 1)]
        flags += ["".join(each) for each in given if each[0] not in description.environment]
        number = re.search(r"(\d+)\.(\d+)(?:\.(\d+))?", re.sub(r"\(.*?\)", "", toolchain.version()))
        machine = re.search(r"^Target: (\S+)", self._version, re.MULTILINE)
        self.facts = {name: value for name, _, value in given if name in description.environment}
        """The values of the placeholders. The caller adds those that depend on the failure."""
        self.facts |= dict(
            zip(("major", "minor", "patch"), number.groups("0") if number else (), strict=False)
        )
        self.facts |= {"flags": shlex.join(flags), "machine": machine[1] if machine else ""}

    def with_directives(self, source: str, directives: Sequence[str]) -> str:
        return "".join(f"{filled(line, self.facts)}\n" for line in directives) + source

    def opening(self, source: str, command: str) -> Iterator[Attachment]:
        emitter = self._toolchain.description.emitter
        yield Attachment(f"The test, {self._toolchain.source_name}", source, emitter.name, emitter.suffix)
        yield Attachment("The command", f"{command}\n", "sh")
        yield Attachment(TITLE, filled(self._table.title, self.facts), "")

    def version(self) -> Iterator[Attachment]:
        if self._version:
            yield Attachment("The compiler", f"{self._version}\n")

    def link(self, source: str, *, runs: bool) -> Iterator[Attachment]:
        compilers = [filled(each, self.facts) for each in self._table.explorer]
        language = self._toolchain.description.emitter.name
        if link := explorer_link(source, language, compilers, self.facts["flags"], runs=runs):
            yield Attachment("The test in Compiler Explorer", link, LINK)
