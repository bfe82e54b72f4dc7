"""The ways to write one program in Go, and how often each is drawn."""

from enum import StrEnum


class Spelling(StrEnum):
    SLICES = "slices"
    HIDDEN_LENGTHS = "hidden-lengths"
    LENGTHS = "lengths"
    RANGES = "ranges"
    RESLICING = "reslicing"
    BUILT_IN_MIN = "built-in-min"


PERCENTS = {
    Spelling.SLICES: (65, 60),
    Spelling.HIDDEN_LENGTHS: (60, 40),
    Spelling.LENGTHS: (75, 60),
    Spelling.RANGES: (50, 40),
    Spelling.RESLICING: (30, 10),
    Spelling.BUILT_IN_MIN: (70, 70),
}
