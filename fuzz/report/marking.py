"""The command that marks a finding as a known failure."""

import shlex

from fuzz.failure import Kind
from fuzz.results.finding import Finding
from fuzz.results.identity import Identity


def marking_command(finding: Finding, identity: Identity) -> str | None:
    """Returns the command that marks the finding's case and variants, or None if they are in no corpus."""
    in_corpus = [case for case in finding.cases if case.parent != finding.report.parent]
    if not (finding.is_new and in_corpus) or finding.signature.kind is Kind.HARNESS_ERROR:
        return None
    return shlex.join(["mica-fuzz", "known", *map(str, in_corpus), *identity.options, "--reason", "WHY"])
