"""The pytest plugin, in a repository that is not this one."""

from fuzz.corpus.record import mark_case, record_case

PROGRAM = "var a, b: int32; begin read(a, b); writeln(a div b, a div b) end."


def test_each_case_is_a_test_of_its_own(pytester, clean_judge):
    paths = {name: pytester.path / f"{name}.mica" for name in ("good", "lost", "known", "mended", "damaged")}
    for name, path in paths.items():
        path.write_text(PROGRAM)
        record_case(path, clean_judge, ["7 2"])
        recorded = path.read_text()
        if name != "good":
            path.write_text(recorded.replace("redundancies_numbered = 1", "redundancies_numbered = 2"))
        if name in ("known", "mended"):
            mark_case(path, clean_judge, "it is reported")
    paths["mended"].write_text(paths["mended"].read_text().replace("numbered = 2", "numbered = 1"))
    paths["damaged"].write_text(recorded.replace("format = 1", "format = one"))

    result = pytester.runpytest_subprocess("-n", "2", "-rx")
    result.assert_outcomes(passed=2, failed=2, xfailed=1)
    for words in "1 below its recorded minimum of 2", "damaged record", "it is reported", "now passes":
        assert words in result.stdout.str()
