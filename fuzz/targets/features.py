"""Finds which of the generator's features a program has, to keep it from a compiler that lacks one."""

from fuzz.generate.core.features import features_in
from fuzz.subject import Subject


def features_of(subject: Subject) -> set[str]:
    """Gives only the features that can be seen in an emitted program."""
    return set().union(*map(_features_of_program, subject.programs))


def _features_of_program(subject: Subject) -> set[str]:
    assert subject.program is not None
    traps = any(subject.outcomes[index].trap for index in subject.conclusive)
    return features_in(subject.program) | ({"traps"} if traps else set())
