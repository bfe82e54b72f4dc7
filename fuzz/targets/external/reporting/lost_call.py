"""The report on a dead call that the compiler leaves in the code, and that another version removes."""

import shlex
from collections.abc import Iterator

from fuzz.emit.markers import with_markers
from fuzz.emit.selfcheck.search import simplest_test
from fuzz.subject import Subject
from fuzz.targets.base import Attachment
from fuzz.targets.external.dead_calls import DeadCallCounter
from fuzz.targets.external.reporting.failure import SIMPLIFYING_SECONDS, script_for, with_fewer_flags
from fuzz.targets.external.reporting.presentation import Presentation
from fuzz.targets.external.reporting.versions import other_versions
from fuzz.targets.external.toolchain import Toolchain
from mica.limits import deep_recursion


def lost_call_report(
    subject: Subject, level: str, toolchain: Toolchain, old: Toolchain | None = None
) -> list[Attachment]:
    """Empty if neither the old build nor any other version removes a call that this compiler leaves."""
    others = ({old.version(): old} if old else {}) | other_versions(toolchain)
    removed = DeadCallCounter(toolchain).alone(subject, level)
    for better in others.values() if removed.is_sound else ():
        if lost := DeadCallCounter(better).alone(subject, level).dead - removed.dead:
            return list(_attachments(subject, level, min(lost), toolchain, better, others))
    return []


def _attachments(
    subject: Subject,
    level: str,
    marker: str,
    toolchain: Toolchain,
    better: Toolchain,
    others: dict[str, Toolchain],
) -> Iterator[Attachment]:
    def result(compiler: Toolchain, source: str) -> str:
        build, assembly = compiler.assemble(source, level, 1)
        return "cannot build it" if not build.succeeded else "fails" if marker in assembly else "works"

    def shows(source: str) -> bool:
        return marker in source and result(toolchain, source) == "fails" and result(better, source) == "works"

    with deep_recursion():
        program = with_markers(subject).flat
    description = toolchain.description
    source = simplest_test(program, 0, description.emitter, shows, SIMPLIFYING_SECONDS)
    test = source or DeadCallCounter(toolchain).source([subject])
    toolchain = with_fewer_flags(toolchain, program, lambda each: result(each, test) == "fails")
    page = Presentation(toolchain, level)
    page.facts |= {
        "problem": "missed optimization",
        "message": "a dead call is not removed",
        "marker": marker,
    }
    source = page.with_directives(test, description.report.dead_call_test)
    assert description.dead_calls
    search = f"grep -a {marker} {shlex.quote(description.dead_calls.files)}".replace("*", "'*'")
    yield from page.opening(source, f"{shlex.join(toolchain.assembly_command(level))} && {search}")
    yield Attachment("Expected", f"The call of {marker} can never run, and is removed.", "")
    yield Attachment("Actual", "The call is left in the code.", "")
    yield from page.version()
    versions = {toolchain.version(): toolchain} | others
    yield Attachment(
        "Versions", "".join(sorted(f"{result(each, source)}: {name}\n" for name, each in versions.items()))
    )
    yield from page.link(source, runs=False)
    script = script_for(toolchain)
    script.leaves(toolchain.assembly_command(level), search, better.assembly_command(level))
    yield script.attachment(source)
