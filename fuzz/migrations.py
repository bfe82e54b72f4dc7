"""Brings what an earlier release stored up to date, so that no other module knows an old name or layout.

Each reader of a stored file calls one function here, with plain data as JSON or TOML gave it. When you rename
or remove something that such a file can hold, add a row or a step here. Rows are never removed.
"""

import random
import re
from collections.abc import Callable, Iterable, Mapping
from math import ceil
from statistics import fmean
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]

_NUMBERS_IN_A_CRASH = re.compile(r"\d+(?= machine code errors)|(?<=MCOperand Reg:)\d+|\bt\d+(?=[:,]|$)")
_RENAMED_PRODUCTIONS = {
    "plain_hazard": "used_trap",
    "unused_hazard": "unused_trap",
    "two_hazards": "two_traps",
    "hazard_after_its_twin": "trap_after_duplicate",
    "hazard_in_loop": "trap_in_loop",
    "hazard_in_a_callee": "trap_in_callee",
    "dormant_hazard": "unreached_trap",
    "averted_peril": "averted_trap",
    "integer_twin": "integer_duplicate",
    "float_twin": "float_duplicate",
    "boolean_twin": "boolean_duplicate",
    "twin_pair": "duplicate_pair",
    "twins_on_arms": "duplicates_on_arms",
    "commuted_twin": "commuted_duplicate",
    "chain_of_twins": "chain_of_duplicates",
    "integer_tower": "deep_integer",
    "float_tower": "deep_float",
    "pure_call_twins": "pure_call_duplicates",
    "tangle": "random_jumps",
    "loop_of_runs": "loop_of_groups",
    "straight_runs": "straight_groups",
}
_RENAMED_FEATURES = {"twins": "duplicates"}
_HEXAGON = "--target=hexagon -mv68 -mhvx -fvectorize"
_RENAMED_FLAGS = {f"{_HEXAGON} -mllvm -hexagon-autohvx": _HEXAGON}

_FOLDED_PRODUCTIONS = {
    "exercise": ("two_operators", 90),
    "operations": ("larger_expression", 16),
    "immediates": ("one_operator", 26),
    "constant_operations": ("constant_expression", 22),
    "constant_comparison": ("constant_expression", 6),
    "nested_operators": ("two_operators", 22),
    "chained_literals": ("two_operators", 4),
    "between_integer_and_float": ("one_operator", 10),
    "identities": ("one_operator", 22),
    "twin_family": ("changed_idiom", 30),
    "related_tests": ("branching_values", 14),
    "tested_operand": ("idiom", 14),
    "conversion_chain": ("idiom", 26),
    "there_and_back": ("idiom", 6),
    "wrapped_around": ("larger_expression", 6),
    "merged_index": ("idiom", 10),
    "loop_past_the_end": ("free_loop", 8),
    "snared_operation": ("larger_expression", 30),
    "snared_counter": ("free_loop", 14),
    "snared_variable": ("branching_values", 8),
    "accumulation": ("assignment", 10),
    "literal_assignment": ("branching_values", 8),
    "selection": ("selection_of_values", 6),
    "lookup": ("case_table", 6),
    "comparison_at_an_end": ("tested_index", 6),
    "near_identity": ("one_operator", 9),
    "constant_operation": ("constant_expression", 8),
    "near_float_identity": ("one_operator", 16),
    "remainder": ("tested_index", 10),
    "sum_of_ranges": ("tested_index", 6),
    "top_bits": ("tested_index", 3),
    "quotient": ("tested_index", 2),
    "truth_value": ("tested_index", 3),
    "reshaped_range": ("tested_index", 4),
    "deep_integer": ("many_values", 3),
    "deep_float": ("many_values", 5),
    "two_traps": ("larger_expression", 8),
    "averted_trap": ("edge_operation", 5),
    "duplicates_on_arms": ("tested_value", 5),
    "repeated_test": ("branching_values", 6),
    "reload": ("read_around_a_store", 8),
    "repeated_call": ("read_around_a_store", 5),
    "rotation": ("free_loop", 16),
    "trap_after_duplicate": ("changed_idiom", 14),
    "array_loop": ("array_recurrence", 5),
    "edge_of_sum": ("edge_of_operation", 18),
    "edge_of_product": ("edge_of_operation", 22),
    "edge_of_negation": ("edge_of_operation", 8),
    "division_by_about_zero": ("edge_of_operation", 28),
    "edge_of_shift": ("edge_of_operation", 10),
}
"""For each production that is gone: the one that does its work now, and its own default weight."""


def current_features(names: Iterable[str]) -> list[str]:
    """Return the current names of the features that a profile or a target file lists."""
    return [_RENAMED_FEATURES.get(name, name) for name in names]


def current_flag(flag: str) -> str:
    """Return a case's drawn flag as the built-in target files list it today."""
    return _RENAMED_FLAGS.get(flag, flag)


def current_spelling(choices: Iterable[str]) -> tuple[str, ...]:
    """Return a case's spelling without `plain`, by which release 0.2 asked for what is now the only C."""
    return tuple(each for each in choices if each != "plain")


_LLVM_PASSES_0_2 = (
    *("newgvn", "newgvn", "instcombine", "instcombine", "simplifycfg", "jump-threading", "reassociate"),
    *("sccp", "loop-rotate", "loop-unroll", "loop-unroll-and-jam", "loop-reduce", "loop-deletion", "dse"),
    "sroa",
) * 3 + (
    *("adce", "aggressive-instcombine", "argpromotion", "break-crit-edges", "dce", "deadargelim"),
    *("function-attrs", "globaldce", "globalopt", "ipsccp", "lcssa", "loop-simplify", "lower-switch"),
    *("memcpyopt", "mergefunc", "mergereturn", "partial-inliner", "reg2mem", "rpo-function-attrs", "sink"),
    "tailcallelim",
)


def llvm_steps_of_seed(seed: int | None, level: str) -> list[str]:
    """Return the steps of a cell of the `llvm` target, for a case that does not hold its pipelines.

    Releases 0.1 and 0.2 stored only the seed, and drew the steps from it in this way, so never change this.
    The target calls it, and not the reader, since a case does not say which targets it will be given to.
    """
    draw = random.Random(f"{seed} {level}").random
    if level in ("O0-fast", "O0-opt", "O3-fast", "O3-opt"):
        opening = ["sroa"] if level.startswith("O0") and draw() < 0.8 else []
        count = 3 + int(draw() * 14)
        return opening + [_LLVM_PASSES_0_2[int(draw() * len(_LLVM_PASSES_0_2))] for _ in range(count)]
    steps = ["mica -O0"] if draw() < 0.5 else []
    steps += (["opt -O1"], [], [], ["opt -O3"], ["opt -O3"], ["opt -O3"])[int(draw() * 6)]
    return [*steps, "llc -O0"] if draw() < 0.1 else steps


def current_weights(weights: Mapping[str, int], defaults: Mapping[str, int]) -> dict[str, int]:
    """Return a profile's weights under the current names. `defaults` has today's weight of each production.

    A weight that doubled a folded production doubles its successor, and so on. If a profile has both the
    current name and an old one, the current name counts.
    """
    renamed = {new: weights[old] for old, new in _RENAMED_PRODUCTIONS.items() if old in weights}
    given = renamed | {name: weight for name, weight in weights.items() if name not in _RENAMED_PRODUCTIONS}
    scales: dict[str, list[float]] = {}
    for name, (successor, default) in _FOLDED_PRODUCTIONS.items():
        if name in given:
            scales.setdefault(successor, []).append(given.pop(name) / default)
    return {name: ceil(defaults[name] * fmean(each)) for name, each in scales.items()} | given


def current_marks(marks: Iterable[Row]) -> list[Row]:
    """Return a case's `known` tables, with Mica's failures apart from those of a compiler with a version.

    Release 0.1 wrote one mark for both. Its version was the other compiler's, and did not apply to Mica.
    Earlier releases also took LLVM's request for a bug report as the message of a crash that has none,
    and kept the numbers in its messages that vary with the program.
    """
    current = []
    for mark in marks:
        failures = mark.get("failure", [])
        for each in failures:
            if "detail" in each and each["target"] != "mica":
                each["detail"] = _NUMBERS_IN_A_CRASH.sub("_", each["detail"])
            if each.get("detail", "").lower().startswith("please submit a"):
                each["detail"] = "no message"
        own = [each for each in failures if each["target"] == "mica"]
        if mark.get("version") and 0 < len(own) < len(failures):
            others = [each for each in failures if each not in own]
            current += [mark | {"version": "", "failure": own}, mark | {"failure": others}]
        else:
            current.append(mark)
    return current


def upgrade_journal_row(row: Row, format: int) -> None:
    """Change a row of a journal of this format, in place, into a row of the current format."""
    for upgrade in _JOURNAL_UPGRADES[format - 1 :]:
        upgrade(row)


def _journal_from_1(row: Row) -> None:
    if "setting" in row:
        _rename(row, setting="identity", shares="shards")
        row["identity"]["profile"] = {"fingerprint": row["identity"]["profile"]}
        for shard in row["shards"]:
            _rename(shard, shard="number", shards="total")
        _rename(row["tally"]["productions"], **_RENAMED_PRODUCTIONS)
    for evidence in filter(None, map(row.get, ("first", "best", "evidence"))):
        _rename(evidence, exhibits="attachments", shape="skeleton", traits="constructs")
        marks = evidence["case"]["known"] = list(filter(None, [evidence["case"]["known"]]))
        if row.get("status") == "known":
            row["reason"] = marks[0]["reason"]


def _journal_from_2(row: Row) -> None:
    for evidence in filter(None, map(row.get, ("first", "best", "evidence"))):
        signatures = row.get("signatures") or [evidence["failure"]["signature"]]
        causes = [_cause(each, evidence) for each in signatures if evidence["skeleton"] is not None]
        evidence["cause"], row["causes"] = next(iter(causes), None), causes
        unfinished = evidence["constructs"] is None and evidence["stage"] in (
            "not shrunk yet",
            "partly shrunk",
        )
        row["by_signature"] = unfinished or evidence["skeleton"] == "a shared build"


def _cause(signature: Row, evidence: Row) -> Row:
    """Format 2 told bugs apart by the signature and the constructs alone, so the cause holds no more."""
    skeleton, constructs, target = evidence["skeleton"], evidence["constructs"], signature["target"]
    if skeleton.startswith("bug: "):
        unblamed = {"kind": "wrong output", "target": target, "culprit": {"name": target}}
        return {"signature": unblamed, "bug": skeleton.removeprefix("bug: ")}
    is_wrong_run = signature["kind"] in ("wrong trap", "run crash", "hang")
    return {
        "signature": signature | {"kind": "wrong output"} if is_wrong_run else signature,
        "constructs": constructs,
        "details": [skeleton] if constructs is None else [],
        "other_signatures": evidence.get("other_signatures", []),
        "symptom": evidence["failure"]["witness"]["message"],
    }


def _rename(table: Row, /, **names: str) -> None:
    for old in names.keys() & table.keys():
        table[names[old]] = table.pop(old)


_JOURNAL_UPGRADES: list[Callable[[Row], None]] = [_journal_from_1, _journal_from_2]
"""The step from format 1 to 2, then the step from 2 to 3, and so on."""
JOURNAL_FORMAT = len(_JOURNAL_UPGRADES) + 1
