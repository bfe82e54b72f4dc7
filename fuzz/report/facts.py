"""What was tested, as the labelled lines that the terminal, the page and the job summary share."""

from fuzz.generate.productions import PRODUCTION_NAMES
from fuzz.quantities import counted, duration, ratio
from fuzz.results.overview import Overview


def facts(overview: Overview) -> dict[str, str]:
    tally, usage, identity = overview.tally, overview.usage, overview.identity

    def of_programs(count: int) -> str:
        return f"{count:,} ({ratio(count, tally.programs):.1%})"

    resumed = f" ({overview.resumed:,} before this start)" if overview.resumed else ""
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in sorted(tally.trap_kinds.items()))
    statements, tokens = ratio(tally.statements, tally.programs), ratio(tally.tokens, tally.programs)
    used = sum(name in tally.productions for name in PRODUCTION_NAMES)
    lines = {
        "Campaign": "; ".join(map(str, overview.shards)),
        "Build": identity.build,
        "Targets": ", ".join(identity.compilers),
        "Planted faults": ", ".join(identity.faults),
        "Corpus": _corpus(overview),
        "Programs": f"{tally.programs:,}{resumed}, of {statements:.0f} statements and {tokens:.0f} tokens"
        " on average",
        "Statements": f"{tally.statements:,}, {tally.executed_share:.0%} executed by some input",
        "Matrix": f"{counted(tally.cells, 'cell')}, {counted(tally.runs, 'run')}",
        "Failing programs": of_programs(tally.failing),
        "Inconclusive": of_programs(tally.inconclusive),
        "Trapped": of_programs(tally.trapped),
        "Traps": kinds and f"{kinds}; after {tally.executed_before_trap:.0%} of the statements on average",
        "Random pass order": of_programs(tally.with_pass_order),
        "Derived minimums": of_programs(tally.with_minimums),
        "Damaged texts": f"{tally.damaged_texts:,}",
        "Grammar": f"{used} of {len(PRODUCTION_NAMES)} productions",
        "Time": f"{duration(usage.seconds)}; {usage.cpu_seconds:,.1f} CPU seconds,"
        f" {usage.shrink_cpu_seconds:,.1f} of them shrinking",
        "Speed": f"{overview.programs_per_cpu_second:.1f} programs per CPU second",
        "Workers": f"{usage.peak_worker_bytes / 1e6:.0f} MB each at most, {usage.lost_workers:,} lost",
    }
    return {label: text for label, text in lines.items() if text}


def _corpus(overview: Overview) -> str:
    counts = overview.corpus_counts
    counts["not checked"] = len(overview.cases) - sum(counts.values())
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    return f"{counted(len(overview.cases), 'case')}: {parts}" if parts else "no cases"
