"""Decides from their causes whether two failures are one bug. `scripts/bench grouping` measures these rules.

There are three tests. The strictest makes a failure known, and so decides whether a night is green. The next
joins two new failures in one finding, which still keeps both programs. The loosest only adds a remark.
"""

import re
from dataclasses import replace

from fuzz.failure import Culprit, Kind, Signature
from fuzz.results.cause import Cause
from mica.tree.nodes import COMPARISONS

SHARED_BUILD = "a shared build"
"""A cause has this among its `choices` if the failure needs several programs in one file."""
SHRUNK_TOKENS = 100
"""A case with more tokens has constructs that its bug does not need, and resembles almost any failure."""
_WRONG_VALUE = "expected _, got _"
PLAIN_CONSTRUCTS = frozenset({"+", "+%", "unary odd", "unary ord", *COMPARISONS})
"""Shrinking leaves these wherever any sum or any condition would do."""
_SCAFFOLDING = PLAIN_CONSTRUCTS | {"loop", "call", "aggregate"}
"""So many unrelated bugs need these constructs that sharing one of them means little."""
_ONE_WITH = {"mod": "div", "+%": "+", "-%": "-", "*%": "*"}
"""Compilers treat each of these pairs with one rule, so the looser tests take them for one construct."""
_ABOUT_INVALID_TEXT = ("accepted", "no place")
_SITE = re.compile(r"\.\w{1,3}:\d|Error in \w+\.\w|[Aa]ssertion|[Ii]nternal error \d")
_CHECKER = re.compile(r"\bin (?:extract_\w*insn|verify_\w+)")
"""gcc reports any malformed code from these functions, so a crash there does not tell which bug made it."""


def is_same_bug(marked: Cause, other: Cause) -> bool:
    """Whether a failure has a marked case's cause, which makes it known.

    The causes must be equal. But if the message identifies the bug, the failure's program may have more
    constructs than the marked case.
    """
    has_all = marked.constructs is not None and set(marked.constructs) <= set(other.constructs or ())
    if has_all and has_specific_message(marked.signature):
        other = replace(other, constructs=marked.constructs, details=marked.details)
    return marked == other


def are_one_bug(one: Cause, other: Cause) -> bool:
    """Whether two new failures are one finding: they fail in one place, and nothing tells them apart."""
    if one == other:
        return True
    if one.bug or other.bug or (one.choices, one.cures) != (other.choices, other.cures):
        return False
    first, second = one.signature, other.signature
    same_symptom = one.symptom == other.symptom
    if one.constructs is None or other.constructs is None:
        is_refusal = first.kind is Kind.WRONG_DIAGNOSTIC and first.detail not in _ABOUT_INVALID_TEXT
        return is_refusal and first == second and same_symptom
    if not _fail_in_one_place(one, other):
        return _share_a_broken_analysis(one, other)
    if has_specific_message(first):
        return True
    fewer, more = sorted((_loosely(one), _loosely(other)), key=len)
    if _blames_no_stage(first):
        # Every wrong value of this compiler has this signature, so the rest of the cause must agree.
        if one.cells != other.cells:
            return False
        return SHARED_BUILD in one.choices or (fewer <= more and bool(fewer - _SCAFFOLDING))
    fewer, more = sorted((fewer - PLAIN_CONSTRUCTS, more - PLAIN_CONSTRUCTS), key=len)
    if (fewer & more) - _SCAFFOLDING or fewer <= more:
        return True
    # The programs use different operations, which can still meet one bug. Equal symptoms show that, unless
    # the symptom is only a wrong value, which any bug could give.
    telling = first.culprit.is_pass and not one.symptom.endswith(_WRONG_VALUE)
    return telling and same_symptom and one.cells == other.cells


def may_be_one_bug(one: Cause, other: Cause) -> bool:
    """Whether two findings, though they stay apart, are alike enough to be shown together."""
    first, second = one.signature, other.signature
    if one.bug or other.bug or not _are_of_one_sort(first, second):
        return False
    fewer, more = sorted((_loosely(each) - PLAIN_CONSTRUCTS for each in (one, other)), key=len)
    if _fail_in_one_place(one, other):
        any_wrong_values = all(each.symptom.endswith(_WRONG_VALUE) for each in (one, other))
        return not (_blames_no_stage(first) and any_wrong_values and fewer and fewer.isdisjoint(more))
    return _blames_optimizer(first) and _blames_optimizer(second) and fewer <= more


def _loosely(cause: Cause) -> set[str]:
    return {_ONE_WITH.get(each, each) for each in cause.constructs or ()}


def has_specific_message(signature: Signature) -> bool:
    """Whether it is a refusal, or a crash whose message tells its place in the compiler's source."""
    if signature.kind is Kind.COMPILER_CRASH:
        return bool(_SITE.search(signature.detail)) and not _CHECKER.search(signature.detail)
    return signature.kind is Kind.WRONG_DIAGNOSTIC


def _blames_no_stage(signature: Signature) -> bool:
    return signature.culprit == Culprit(signature.target)


def _fail_in_one_place(one: Cause, other: Cause) -> bool:
    """Whether either program also fails, at some level, with the signature of the other.

    Two programs that break the same claim count too, since one wrong analysis misled both their passes.
    Failures of different sorts never count, since a bug that spoils most programs also shows in the programs
    of other bugs.
    """
    if not _are_of_one_sort(one.signature, other.signature):
        return False
    shared = set(one.other_signatures) & set(other.other_signatures)
    return any(each.kind is Kind.BROKEN_CLAIM for each in shared) or any(
        _place(this.signature) in map(_place, (that.signature, *that.other_signatures))
        for this, that in ((one, other), (other, one))
    )


def _share_a_broken_analysis(one: Cause, other: Cause) -> bool:
    """Whether failures in different places look like the work of one analysis that both places use."""
    first, second = one.signature, other.signature
    if not _are_of_one_sort(first, second):
        return False
    if first.kind is second.kind is Kind.INVALID_IR:
        return one.symptom == other.symptom
    # A pass that trusts a false claim may delete the very instruction that would have contradicted it.
    claim_and_pass = any(
        this.kind is Kind.BROKEN_CLAIM and that.culprit.is_pass
        for this, that in ((first, second), (second, first))
    )
    ours, theirs = (_loosely(each) - PLAIN_CONSTRUCTS for each in (one, other))
    return claim_and_pass and bool(ours) and ours == theirs


def _are_of_one_sort(first: Signature, second: Signature) -> bool:
    """Wrong runs, invalid IR and broken claims are one sort of failure. Each other kind is its own."""
    kinds = {_place(first).kind, _place(second).kind}
    return first.target == second.target and (
        len(kinds) == 1 or kinds == {Kind.WRONG_OUTPUT, Kind.BROKEN_CLAIM}
    )


def _blames_optimizer(signature: Signature) -> bool:
    return signature.culprit.is_pass or signature.kind is Kind.BROKEN_CLAIM


def _place(signature: Signature) -> Signature:
    """The signature's family, with invalid IR taken for wrong code that the verifier happened to catch."""
    return (
        replace(signature, kind=Kind.WRONG_OUTPUT) if signature.kind is Kind.INVALID_IR else signature.family
    )
