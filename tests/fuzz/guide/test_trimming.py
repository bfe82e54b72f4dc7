from fuzz.guide.trimming import trimmed
from fuzz.subject import Source, Subject

ROUTINES = "".join(
    f"procedure p{n}(x: int32); var y: int32; begin y := x * {100 + n}; writeln(y) end;\n" for n in range(16)
)
CALLS = "; ".join(f"if a = {n} then p{n}(a)" for n in range(16))


def test_what_is_left_still_runs_and_prints_the_wanted_code():
    subject = Subject.parse(Source(f"{ROUTINES}var a: int32; begin read(a); {CALLS} end."))
    small = trimmed(subject, lambda source: "x * 105" in source.text)
    assert small.tokens < subject.source.tokens / 4
    assert "525\n" in Subject.parse(Source(small.text, ("5",))).outcomes[0].output
