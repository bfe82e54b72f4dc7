from itertools import combinations

import pytest

from fuzz.search import fewest, fewest_by, first_failing, without_chunks


@pytest.mark.parametrize("count", range(8))
def test_exactly_the_needed_items_stay_and_nothing_is_tried_twice(count):
    for size in range(count + 1):
        for needed in combinations(range(count), size):
            tried = []

            def fails(kept, needed=needed, tried=tried):
                tried.append(kept)
                return set(needed) <= set(kept)

            assert fewest(range(count), fails) == needed
            assert len(set(tried)) == len(tried) and tuple(range(count)) not in tried


def test_one_item_among_many_costs_few_tries():
    tried = []
    assert fewest(range(1000), lambda kept: tried.append(kept) or 617 in kept) == (617,)
    assert len(tried) < 30


def test_an_item_goes_once_the_item_that_needed_it_has_gone():
    assert fewest("abc", lambda kept: "b" in kept and ("c" in kept or "a" not in kept)) == ("b",)


def test_the_least_number_of_items_is_kept():
    assert len(fewest(range(9), lambda kept: True, at_least=2)) == 2


def test_sliding_chunks_remove_a_pair_at_any_offset():
    def first(candidates):
        return next((n for n, kept in enumerate(candidates) if "".join(kept) == "abc"), None)

    assert "".join(fewest_by("ab()c", first)) == "ab()c"
    assert "".join(fewest_by("ab()c", first, sliding=2)) == "abc"


def test_the_chunks_stop_at_their_limit():
    assert ["".join(each) for each in without_chunks("abcd", 2)] == ["ab", "cd"]


def test_the_first_failing_step_is_found_whatever_the_guess():
    for first in range(8):
        for guess in (None, *range(8)):
            assert first_failing(7, lambda steps, first=first: steps >= first, guess) == first


def test_a_right_guess_needs_two_trials():
    tried = []
    assert first_failing(1000, lambda steps: tried.append(steps) or steps >= 77, guess=77) == 77
    assert tried == [77, 76]
