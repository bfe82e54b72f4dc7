from collections import Counter
from dataclasses import replace

import pytest

from fuzz.corpus.case import Case
from fuzz.corpus.check import Status
from fuzz.failure import Cell, Culprit, Failure, Kind, Mismatch, Signature
from fuzz.results.finding import CellOutcome, CheckedCase, Evidence, Finding, Stage
from fuzz.results.identity import Identity
from fuzz.results.overview import Overview
from fuzz.results.shard import Shard
from fuzz.results.tally import Tally, Usage
from fuzz.results.timeline import Moment
from fuzz.targets.base import Attachment


@pytest.fixture
def awkward():
    """Means something in HTML, XML, Markdown and on a terminal."""
    return (
        "</pre><script>document.title='ran'</script><b id=injected> ]]> &amp; ``` | *x* [a](b) \x1b[2J\x00 é"
    )


@pytest.fixture
def overview(tmp_path, awkward):
    """A night with a new finding, a known one, and a damaged case. Their texts are all awkward."""
    cells = [Cell("mica", backend, level) for level in ("O0", "O2") for backend in ("x86", "llvm")]
    signature = Signature(Kind.WRONG_OUTPUT, "mica", Culprit("gvn", is_pass=True), awkward)
    failure = Failure(signature, Mismatch(Kind.WRONG_OUTPUT, cells[2], awkward), tuple(cells[2:]))
    outcomes = [CellOutcome(cell, None) for cell in cells[:2]]
    outcomes += [CellOutcome(cell, awkward, f"actual {awkward}") for cell in cells[2:]]
    case = Case(f"program P;\n```\nbegin writeln('{awkward}') end.\n", seed=12)
    attachment = Attachment(awkward, f"@@ -1 +1 @@\n-old {awkward}\n+new\n", "diff")
    evidence = Evidence(failure, case, Stage.SHRUNK, 9, "1 2", "expected 3", tuple(outcomes), (attachment,))
    files = tmp_path / "it's a case.mica", tmp_path / "findings/new.md"
    new = Finding("new", evidence, *files, count=7, unshrunk=4, program=3, seconds=40)
    known = replace(new, name="old", case=tmp_path / "known.mica", known=awkward, program=None)
    tally = Tally(programs=900, statements=50_000, cells=7200, trap_kinds=Counter(bounds=3, divide=1))
    tally.counted_programs, tally.counter_programs = 900, Counter(hoisted=300)
    cases = [
        CheckedCase("good.mica", Status.PASSED),
        CheckedCase(str(known.case), Status.KNOWN, evidence=evidence),
        CheckedCase("bad.mica", Status.INVALID, (awkward,)),
    ]
    identity = Identity("0.1", ("mica", "my cc.toml"), {"mica": "0.1", "cc": awkward}, ("a-fault",), {})
    timeline = [Moment(50, 400, 1), Moment(100, 900, 7)]
    return Overview(
        tmp_path, identity, (Shard(5),), "today", True, tally, Usage(100, 190), timeline, [known, new], cases
    )
