"""Says what a campaign tested, in labelled rows that the terminal, the page and the CI reports share."""

from fuzz.generate.all_productions import PRODUCTION_NAMES
from fuzz.results.overview import Overview
from fuzz.results.tally import Tally, cell_key
from fuzz.text.quantities import counted, duration, ratio

EXPLANATIONS = {
    "Backends": "Each backend at each level is one cell of the matrix, in which every program is built.",
    "Inconclusive": "The reference interpreter gave up on such an input, so its runs were not compared.",
    "Random pass order": "These programs also went through Mica's passes in an order drawn for them.",
    "Derived minimums": "The harness works out which optimizations a program is owed, and looks for them.",
    "Damaged texts": "These are programs with a typing error, which must be refused with its place.",
    "Kernels": "A kernel is a small routine that is run on many inputs. A program holds several.",
    "Screened besides": "Extra programs, built only in the quickest cells, and in all if they failed.",
    "Claims": "A claim is something that the compiler believes, such as a range, checked against real runs.",
    "Variations": "A variation is a corpus case with a few random changes.",
    "Grammar": "A production is one rule of the generator's grammar.",
}
"""What a row means, for a reader who has not read the manual."""


def facts(overview: Overview) -> dict[str, str]:
    """Return the text of each row by its label. Rows that do not apply to the campaign are left out."""
    tally, usage, identity = overview.tally, overview.usage, overview.identity
    resumed = f" ({overview.resumed:,} before this start)" if overview.resumed else ""
    statements, tokens = ratio(tally.statements, tally.programs), ratio(tally.tokens, tally.programs)
    used = sum(name in tally.productions for name in PRODUCTION_NAMES)
    rows = {
        "Campaign": "; ".join(map(str, overview.shards)),
        "Build": identity.build,
        "Targets": ", ".join(identity.compilers),
        "Against": identity.against_version,
        "Waived": ", ".join(identity.waived),
        "Backends": _backends(tally),
        "Planted faults": ", ".join(identity.faults),
        "Corpus": _corpus(overview),
        "Programs": f"{tally.programs:,}{resumed}, of {statements:.0f} statements and {tokens:.0f} tokens"
        " on average",
        "Statements": f"{tally.statements:,}, {tally.executed_share:.0%} executed by some input",
        "Matrix": f"{counted(tally.cells, 'cell')} (a program at one backend and level),"
        f" {counted(tally.runs, 'run')}",
        "Failing programs": _of_programs(tally.failing, tally),
        "Inconclusive": f"{_of_programs(tally.inconclusive, tally)} had an input that ran too long to judge",
        **_trap_rows(tally),
        **(_mica_rows(tally) if "mica" in identity.target_versions else {}),
        **_kernel_rows(tally),
        "Variations": _variations(tally),
        "Branches": _branches(overview),
        "Changed lines": _changed_lines(overview),
        "Grammar": f"{used} of {len(PRODUCTION_NAMES)} productions" if used else "",
        "Features left out": ", ".join(identity.profile.get("never", ())),
        "Time": f"{duration(usage.seconds)}; {usage.cpu_seconds:,.1f} CPU seconds,"
        f" {usage.shrink_cpu_seconds:,.1f} of them shrinking",
        "Speed": f"{overview.programs_per_cpu_second:.1f} programs per CPU second",
        "Workers": f"{usage.peak_worker_bytes / 1e6:.0f} MB each at most, {usage.lost_workers:,} lost",
    }
    return {label: text for label, text in rows.items() if text}


def _of_programs(count: int, tally: Tally) -> str:
    return f"{count:,} ({ratio(count, tally.programs):.1%})"


def _kernel_rows(tally: Tally) -> dict[str, str]:
    def walk(screened: bool) -> str:
        return f"{tally.share_of_shapes(screened=screened):.1%} of the expressions of two operators"

    rows = {}
    if tally.kernels:
        rows["Kernels"] = f"{tally.kernels:,} in the whole matrix, with {walk(False)}"
    if tally.screened_programs:
        rows["Screened besides"] = (
            f"{counted(tally.screened_kernels, 'kernel')} in {counted(tally.screened_programs, 'program')} on"
            f" cheap cells only, which makes {walk(True)}"
        )
    if tally.claims:
        rows["Claims"] = f"{tally.claims:,} of the analyses' claims held to runs"
    return rows


def _variations(tally: Tally) -> str:
    shares = tally.variation_shares
    return (
        f"{tally.variations:,}, of which {tally.screened_variations:,} on cheap cells only;"
        f" {shares['valid']:.0%} of the tries valid, {shares['new']:.0%} new,"
        f" {shares['trapping']:.0%} of their runs trap"
        if tally.variations
        else ""
    )


def _branches(overview: Overview) -> str:
    total, missed = overview.tally.branches.total, len(overview.tally.branches.unreached)
    where = "on the changed lines" if overview.identity.focus else "in the optimizer"
    return f"{total - missed:,} of {total:,} {where} reached" if total else ""


def _changed_lines(overview: Overview) -> str:
    total = len(overview.identity.focus)
    return f"{total - len(overview.unreached_lines):,} of {total:,} reached" if total else ""


def _backends(tally: Tally) -> str:
    """Name each backend with its levels, and point out a level that was tried but never ran a program."""
    levels: dict[str, list[str]] = {}
    for cell, runs in sorted(tally.runs_by_cell.items(), key=lambda item: item[0].target):
        backend = cell.target if cell.backend == cell.target else f"{cell.target} {cell.backend}"
        if compiled := tally.cell_compilations[cell_key(cell)]:
            remark = f" ({compiled:,} only compiled)" if runs else " (only compiled)"
        else:
            remark = "" if runs else " (nothing ran)"
        levels.setdefault(backend, []).append(cell.level + remark)
    return "; ".join(f"{backend} at {', '.join(names)}" for backend, names in levels.items())


def _corpus(overview: Overview) -> str:
    counts = overview.corpus_counts
    counts["not checked"] = len(overview.cases) - sum(counts.values())
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    return f"{counted(len(overview.cases), 'case')}: {parts}" if parts else "no cases"


def _trap_rows(tally: Tally) -> dict[str, str]:
    if not tally.trap_kinds:
        return {}
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in sorted(tally.trap_kinds.items()))
    return {
        "Trapping programs": f"{_of_programs(tally.trapped, tally)}, on purpose: compiled code must trap too",
        "Traps": f"{kinds}; after {tally.executed_before_trap:.0%} of the statements on average",
    }


def _mica_rows(tally: Tally) -> dict[str, str]:
    """Return the rows for checks that only Mica gets. Other targets never see Mica's text or passes."""
    return {
        "Random pass order": f"{_of_programs(tally.with_pass_order, tally)}, built at the level 'passes' too",
        "Derived minimums": f"{_of_programs(tally.with_minimums, tally)} checked for missed optimizations",
        "Damaged texts": f"{tally.damaged_texts:,}, on purpose: they test the front end's diagnostics",
    }
