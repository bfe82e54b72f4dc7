import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzz.cli import _group
from fuzz.corpus.files import read_case
from fuzz.processes.tree import is_running

PROGRAM = """program Sample;
var n, total: int32;
begin
  read(n);
  total := 5;
  if n > 3 then writeln(total div n);
  writeln(total)
end.
"""
SMALLEST = "begin\n  write(0 div 0)\nend.\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.mica").write_text(PROGRAM)
    script("named.sh", "grep -q div p.mica")
    script("argument.sh", 'grep -q div "$1"')


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)


def reduce(*arguments):
    return CliRunner().invoke(_group, ["reduce", *arguments], catch_exceptions=False)


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.mark.parametrize(
    "test",
    [
        "./named.sh",
        "named.sh",
        "sh argument.sh",
        "grep -q div",
        "grep -q 'div\\|no such word'",
        "grep -q div p.mica",
        'cat "$MICA_FILE" | grep -q div',
        "grep -q div {folder}/p.mica",
    ],
)
def test_each_way_to_write_a_test_sees_the_candidate(test):
    result = reduce("p.mica", "--test", test.format(folder=Path.cwd()), "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["text"] == read_case(Path("p.reduced.mica")).text == SMALLEST
    assert Path("p.mica").read_text() == PROGRAM


def test_the_input_reaches_the_test_and_the_record():
    test = 'grep -qw 77 && grep -qw 77 "$MICA_INPUT"'
    assert reduce("p.mica", "--input", "1", "--input", "77 5", "--test", test).exit_code == 2
    assert reduce("p.mica", "--input", "77 5", "--test", test).exit_code == 0
    assert [run.input for run in read_case(Path("p.reduced.mica")).runs] == ["77"]


def test_a_file_as_people_save_it():
    Path("é b.mica").write_bytes(b"\xef\xbb\xbf" + PROGRAM.replace("\n", "\r\n").encode())
    script("my test.sh", 'grep -q div "$1"')
    assert reduce("é b.mica", "--test", "./my test.sh").exit_code == 0
    assert read_case(Path("é b.reduced.mica")).text == SMALLEST


def test_a_candidate_can_be_handed_over_as_c():
    result = reduce("p.mica", "--lang", "c", "--test", "grep -q '#include' p.c", "--json")
    assert json.loads(result.stdout)["text"] == "begin\nend.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["p.mica"], "does not fail"),
        (["p.mica", "--test", "echo no luck; false"], "no luck"),
        (["p.mica", "--test", "sleep 60; true", "--test-time", "0.1s"], "did not end within 0.1 s"),
        (["p.mica", "--test", " "], "needs a command"),
        (["p.mica", "--test", "true", "--output", "./p.mica"], "is the input"),
        (["p.mica", "--test", "true", "--output", "none/q.mica"], "no folder"),
        (["p.mica", "--test", "true", "--fault", "x"], "takes the place of"),
        (["p.mica", "--lang", "c"], "need --test"),
        (["absent.mica"], "cannot read"),
        (["named.sh"], "named.sh:1:1: error"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(arguments, message):
    result = reduce(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert sorted(os.listdir()) == ["argument.sh", "named.sh", "p.mica"]
    assert Path("p.mica").read_text() == PROGRAM


def test_a_test_leaves_no_process_and_no_temporary_file(tmp_path):
    # `timeout` puts its command in a process group of its own.
    log = tmp_path / "log"
    script(
        "untidy.sh",
        f'timeout 600 sleep 600 >/dev/null 2>&1 &\necho $! $(mktemp) >> "{log}"\ngrep -q div "$1"',
    )
    assert reduce("p.mica", "--test", "./untidy.sh", "--jobs", "1").exit_code == 0
    for pid, file in map(str.split, log.read_text().splitlines()):
        assert not is_running(int(pid)) and not Path(file).exists()


def test_a_killed_reduction_leaves_no_process_and_no_temporary_file(tmp_path):
    log, scratch = tmp_path / "log", tmp_path / "tmp"
    scratch.mkdir()
    script("slow.sh", f'mktemp\ntimeout 600 sleep 600 &\necho $! > "{log}"\nwait')
    command = [sys.executable, "-m", "fuzz", "reduce", "p.mica", "--test", "./slow.sh"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        try:
            wait_until(lambda: log.exists() and log.read_text())
        finally:
            process.kill()
    wait_until(lambda: not is_running(int(log.read_text())) and not os.listdir(scratch))


def test_a_script_with_windows_line_ends_gets_a_hint():
    Path("argument.sh").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    assert "Unix line ends" in reduce("p.mica", "--test", "./argument.sh").stderr


def test_a_planted_case_that_passes_names_its_fault():
    planted = Path(__file__).parents[3] / "corpus/planted/subtraction-commutes.mica"
    result = reduce(str(planted), "--output", "q.mica")
    assert result.exit_code == 2
    assert "it was found with --fault subtraction-commutes" in result.stderr


@pytest.mark.parametrize(
    ("ending", "jobs"), [("interrupted", "1"), ("interrupted", "2"), ("time limit", "2")]
)
def test_stopping_leaves_the_best_case_and_no_process(ending, jobs):
    sleepers = Path("sleepers").absolute()
    script("slow.sh", f'grep -q total "$1" && exit 0\nsleep 600 &\necho $! >> "{sleepers}"\nwait')
    limit = ["--time", "3s"] if ending == "time limit" else []
    arguments = ["p.mica", "--test", "./slow.sh", "--test-time", "10m", "--jobs", jobs, "--json", *limit]
    with subprocess.Popen(
        [sys.executable, "-m", "fuzz", "reduce", *arguments], stdout=subprocess.PIPE
    ) as process:
        try:
            if not limit:
                wait_until(sleepers.exists)
                process.send_signal(signal.SIGINT)
            document = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.terminate()
    assert (process.returncode, document["stopped"]) == (0, ending)
    assert read_case(Path("p.reduced.mica")).text == document["text"]
    assert "total" in document["text"]
    wait_until(lambda: not any(is_running(int(pid)) for pid in sleepers.read_text().split()))


def counting(condition):
    """A test in which `$n` is the number of the call."""
    calls = Path("calls").absolute()
    script("counting.sh", f'echo >> "{calls}"; n=$(wc -l < "{calls}")\n{condition}')
    return "p.mica", "--test", "./counting.sh", "--jobs=1", "--json"


@pytest.mark.parametrize(
    "condition",
    [
        'grep -q div "$1" || [ $n = 3 ]',
        'grep -q div "$1" || [ $((n % 7)) = 0 ]',
        'grep -q div "$1" && [ $n != 1 ]',
        'grep -q div "$1" && [ $n != 2 ]',
        'grep -q div "$1" && [ $((n % 3)) != 2 ]',
    ],
    ids=["passes once by accident", "passes now and then", "misses first", "misses second", "misses often"],
)
def test_an_unreliable_test_gives_the_result_of_a_reliable_one(condition):
    Path("p.mica").write_text(" ".join(PROGRAM.split()))
    document = json.loads(reduce(*counting(condition)).stdout)
    assert (document["text"], document["stopped"]) == (SMALLEST, None)
    assert document["predicate_calls"] == Path("calls").read_text().count("\n")


def test_a_result_that_never_passes_again_is_not_written():
    document = json.loads(reduce(*counting("[ $n -le 2 ]")).stdout)
    assert (read_case(Path("p.reduced.mica")).text, document["stopped"]) == (PROGRAM, "flaky")


def test_a_rare_failure_is_kept_with_repeat():
    done = reduce(*counting('grep -q div "$1" && [ $((n % 4)) = 0 ]'), "--repeat=4")
    assert json.loads(done.stdout)["text"] == SMALLEST


def test_names_can_be_kept():
    test = "p.mica", "--test", "grep -q 'read([a-z]'", "--json"
    assert "read(a)" in json.loads(reduce(*test).stdout)["text"]
    assert "read(n)" in json.loads(reduce(*test, "--keep-names").stdout)["text"]


def test_a_file_at_the_output_is_kept_as_a_numbered_copy():
    for number, note in enumerate(["my first note", "my second note"], 1):
        Path("q.mica").write_text(note)
        assert f"is now q.mica.~{number}~" in reduce("p.mica", "--test=./named.sh", "-o", "q.mica").stdout
    reduce("p.mica", "--test=./named.sh", "-o", "q.mica")
    assert [path.read_text() for path in sorted(Path().glob("q.mica.*"))] == [
        "my first note",
        "my second note",
    ]


def test_of_two_failures_it_keeps_the_one_that_the_case_was_saved_for():
    script("cc.sh", """case $1 in one) kill -SEGV $$ ;; two) kill -ABRT $$ ;; esac""")
    script("mine.sh", """grep -q 4242 "$2" && exec "${0%/*}/cc.sh" "$1"; exec cc -w "$2" -o "$3" -lm""")
    Path("mine.toml").write_text(
        'format = 1\nlanguage = "c"\ncompile = ["{here}/mine.sh", "{level}", "{source}", "{program}"]\n'
        '[levels]\none = ["one"]\ntwo = ["two"]\n'
    )
    origin = "campaign: compiler crash in mine (SIGABRT)"
    record = f'// ---- mica-fuzz record ----\n// format = 2\n// origin = "{origin}"\n'
    Path("p.mica").write_text(f"begin write(4242) end.\n{record}")
    assert "(SIGABRT), at mine-two" in reduce("p.mica", "--target=mine.toml", "--jobs=1").output
