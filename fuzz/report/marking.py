"""The command that marks a finding as a known failure."""

import shlex

from fuzz.failure import Kind
from fuzz.results.finding import Finding
from fuzz.results.identity import Identity


def marking_command(finding: Finding, identity: Identity) -> str | None:
    """It marks the finding's case and each of its variants. None until they have entered the corpus."""
    in_corpus = [case for case in finding.cases if case.parent != finding.report.parent]
    if not (finding.is_new and in_corpus) or finding.signature.kind is Kind.HARNESS_ERROR:
        return None
    command = ["mica-fuzz", "known", *map(str, in_corpus)]
    for fault in identity.faults:
        command += "--fault", fault
    for target in identity.targets if identity.targets != ("mica",) else ():
        command += "--target", target
    return shlex.join([*command, "--reason", "WHY"])
