from collections import Counter

import pytest

from fuzz.errors import SetupError
from fuzz.generate.core.choices import SeededChoices
from fuzz.guide.choice import Guide
from fuzz.guide.explored import read_explored, write_explored
from fuzz.guide.parents import Parent
from fuzz.guide.survey import Reach
from fuzz.subject import Source


def parent(name, **marks):
    return Parent(name, Source(name), **marks)


def test_time_goes_to_the_case_that_alone_reaches_a_rule():
    parents = [parent("new"), *(parent(f"old {number}") for number in range(20))]
    reaches = [Reach(frozenset({0, *range(100, 110)})), *(Reach(frozenset({0, n})) for n in range(1, 21))]
    guide = Guide.of(parents, reaches)
    picks = [guide.pick_aim(SeededChoices(seed), guide.candidates) for seed in range(500)]
    own = [branch for chosen, branch in picks if chosen.name == "new"]
    assert 380 < len(own) < 450 and set(own) - {0} == set(range(100, 110)) and own.count(0) < 3


def test_a_branch_that_is_not_explored_is_new_however_many_cases_reach_it(tmp_path):
    parents, reaches = (
        [parent(name) for name in "abc"],
        [Reach(frozenset(each)) for each in ({1}, {2, 3}, {3})],
    )
    write_explored(tmp_path, [1, 2, *(each.number for each in parents)])

    def picks(folder):
        guide = Guide.of(parents, reaches, read_explored(folder))
        return {(each.name, aim) for seed in range(40) for each, aim in guide.pick_aims(SeededChoices(seed))}

    assert picks(tmp_path) == {("b", 3), ("c", 3)}
    assert ("a", 1) in picks(tmp_path / "none")
    (tmp_path / "explored.txt").write_text("00000001\n<<<<<<< HEAD\n")
    with pytest.raises(SetupError, match="'<<<<<<<' is no number"):
        read_explored(tmp_path)


@pytest.mark.parametrize(("explored", "walks"), [({1}, 4), ({1, 2}, 1)])
def test_a_new_test_gets_walks_of_its_own_though_old_cases_reach_all_that_it_does(explored, walks):
    old = [parent(f"old {number}") for number in range(50)]
    reaches = [Reach(frozenset({1, 2}))] * 51
    guide = Guide.of([parent("test"), *old], reaches, frozenset({*explored, *(each.number for each in old)}))
    names = [each.name for each, _ in guide.pick_aims(SeededChoices(1))]
    assert (names.count("test"), len(names)) == (walks, walks + 1)


def test_real_bugs_are_favoured_and_marked_ones_are_seldom_varied():
    parents = [
        parent("plain"),
        parent("found", is_found=True),
        parent("marked", is_found=True, is_marked=True),
    ]
    guide = Guide.of(parents, [Reach()] * 3)
    picks = Counter(guide.pick_parent(SeededChoices(seed)).name for seed in range(1000))
    assert picks["found"] > 5 * picks["plain"] and 5 < picks["marked"] < 40


def test_from_skips_a_case_of_a_folder_that_cannot_be_built_unless_none_can():
    parents, blocked = [parent("a"), parent("b")], Reach(obstacle="it is too odd")
    assert Guide.of(parents, [blocked, Reach()], is_chosen=True).pick_parent(SeededChoices(1)).name == "b"
    with pytest.raises(SetupError, match="cannot vary a: it is too odd"):
        Guide.of(parents, [blocked, blocked], is_chosen=True)
