import json
import os
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from mica.analysis.owner import Change
from mica.cli import main
from mica.ir.parser import parse_module
from mica.opt import pipeline
from mica.opt.counters import Counter
from mica.opt.pipeline import Optimizer, PassFailed

DIVIDE = """program Divide;
var n, m: int32;
begin
  read(n); write('é ');
  m := 100 div n;
  writeln(m + 100 div n)
end.
"""
ENDLESS = "program p; begin write('begun'); while true do end."
BACKENDS = ["x86", "llvm", "ref"]
COMMANDS = ["run", "compile", "opt", "analyze liveness"]
ROOT = Path(__file__).parents[3]


@pytest.fixture
def mica(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(arguments, source=DIVIDE, name="my prög.mica", input=""):
        if source is not None:
            Path(name).write_bytes(source if isinstance(source, bytes) else source.encode())
        return CliRunner().invoke(main, [*arguments.split(), name], input=input, catch_exceptions=False)

    return invoke


@pytest.mark.parametrize("in_a_pass", [False, True])
def test_a_lack_of_memory_is_no_bug_in_the_compiler(mica, monkeypatch, in_a_pass):
    def exhaust(*_):
        if in_a_pass:
            raise PassFailed("gvn") from MemoryError()
        raise MemoryError

    monkeypatch.setattr(Optimizer, "run", exhaust)
    result = mica("run -O3")
    assert (result.exit_code, result.stderr) == (2, "mica: error: out of memory\n")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("input", "status", "output", "message"),
    [
        (b"5", 0, "é 40\n", ""),
        (b"\xef\xbb\xbf5\r\n", 0, "é 40\n", ""),
        (b"0", 3, "é ", "my prög.mica:5: trap: divide\n"),
        (b"\xff\xfe", 3, "", "my prög.mica:4: trap: range\n"),
    ],
)
def test_run(mica, backend, input, status, output, message):
    result = mica(f"run -O3 --backend {backend}", input=input)
    assert (result.exit_code, result.stdout, result.stderr) == (status, output, message)


@pytest.mark.parametrize("backend", BACKENDS)
def test_limits(mica, backend):
    result = mica(f"run --backend {backend} --timeout 0.3", ENDLESS)
    assert (result.exit_code, result.stdout, result.stderr) == (
        4,
        "begun",
        "my prög.mica: limit: out of time\n",
    )
    result = mica(f"run --backend {backend}", "program p; procedure q; begin q end; begin q end.")
    assert (result.exit_code, result.stderr) == (4, "my prög.mica: limit: out of stack\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_bad_files(mica, command):
    result = mica(command, "program p;\nbegin x := 1 end.")
    assert result.exit_code == 1 and not result.stdout
    assert re.fullmatch(r"my prög.mica:2:7: error: .*\n  begin x := 1 end.\n {8}\^\n", result.stderr)
    result = mica(command, b"program p; { \xe9 }")
    assert result.exit_code == 1 and "1:14: error: the source is not UTF-8" in result.stderr
    for name, cause in [("missing.mica", "No such file"), (".", "Is a directory")]:
        result = mica(command, None, name)
        assert result.exit_code == 2 and result.stderr.startswith(f"{name}: error: cannot read it: {cause}")


@pytest.mark.parametrize(
    "arguments",
    [
        "run -O4",
        "run --timeout 0",
        "run --timeout nan",
        "compile --backend ref",
        "compile --print-after frob",
        "compile -O1 --print-after gcm",
        "opt --passes ssa,frob",
        "analyze everything",
        "analyze loops --values",
    ],
)
def test_wrong_usage(mica, arguments):
    result = mica(arguments)
    assert result.exit_code == 2 and "Error: " in result.stderr and not result.stdout


def test_the_block_the_remarks_and_the_json_agree(mica):
    document = json.loads(mica("compile --json --remarks --verify").stdout)
    text = mica("compile --remarks").stdout
    assert document["level"] == "O2" and list(document["counters"]) == list(Counter)
    for counter in Counter:
        count = document["counters"][counter]
        assert f"{counter.label}: {count}\n" in text.partition("SSA optimization\n")[2]
        assert (
            text.count(f"[{counter}]")
            == [each["counter"] for each in document["remarks"]].count(counter)
            == count
        )
    assert re.search(
        r"^my prög.mica:6: remark: in program: div .*\[redundancies_numbered]$", text, re.MULTILINE
    )
    assert not any(json.loads(mica("compile -O0 --json").stdout)["counters"].values())


@pytest.mark.parametrize(
    ("options", "sign"),
    [
        ("ir", "div checked"),
        ("asm", "div"),
        ("asm --backend llvm", "div"),
        ("llvm", "sdiv"),
        ("dot", "digraph"),
    ],
)
def test_emitted_code_is_alone_on_standard_output(mica, options, sign):
    result = mica(f"compile --emit {options}")
    assert sign in result.stdout and "SSA" not in result.stdout and "SSA optimization" in result.stderr
    assert json.loads(mica(f"compile --json --emit {options}").stdout)["code"] == result.stdout


def test_print_after(mica):
    document = json.loads(mica("compile --print-after all --json").stdout)
    assert [dump["pass"] for dump in document["after"]] == document["passes"]
    first, *_, last = (re.search(r"%\d+ = add", dump["ir"])[0] for dump in document["after"])
    assert first == last
    assert re.findall("; IR after (.*)", mica("compile --print-after gvn").stdout) == ["gvn"]


def test_opt_can_run_one_pass_at_a_time_over_its_own_output(mica):
    text = DIVIDE
    for name in ["ssa", "gvn", "forward", "gvn", "dce"]:
        text = mica(f"opt --passes {name}", text, "no suffix").stdout
    assert text.count("div checked") == 1
    assert mica("opt", "\ufeff" + text.replace("\n", "\r\n"), "a.ir").stdout == text
    assert mica("run", text, "a.ir", input="5").stdout == "é 40\n"
    assert mica("run --backend ref", text, "a.ir").exit_code == 2


def test_bad_ir(mica):
    result = mica("opt", "function f()\nentry:\n  frob", "a.ir")
    assert result.exit_code == 1 and result.stderr.startswith("a.ir:3:3: error: there is no opcode")
    result = mica("opt", "function f()\nentry:\n  write 1", "a.ir")
    assert result.exit_code == 1 and "  write 1\n; ^^^ a block must end" in result.stderr
    result = mica("analyze lvn", "\n  frob", "a.ll")
    assert result.exit_code == 1 and result.stderr.startswith("a.ll:2:3: error: ")
    assert mica("analyze loops", "", "a.ll").exit_code == 2


def test_a_faulty_pass_is_named(mica, monkeypatch):
    def run(function, *_):
        function.blocks.clear()
        return Change.GRAPH

    monkeypatch.setitem(pipeline.PASSES, "fold", pipeline.Pass(run, Change.VALUES))
    result = mica("compile --verify")
    assert result.exit_code == 70 and "internal error in the pass 'fold': InvalidIR" in result.stderr


@pytest.mark.parametrize("what", ["liveness", "lvn", "dominators", "loops", "effects"])
def test_a_table_has_the_columns_of_the_json(mica, what):
    document = json.loads(mica(f"analyze {what} --json", ENDLESS).stdout)
    [function] = document["functions"]
    row = function if what == "effects" else list(function.values())[1][0]
    heading = mica(f"analyze {what}", ENDLESS).stdout.splitlines()[0 if what == "effects" else 1]
    assert re.split("  +", heading.strip()) == [key.replace("_", " ") for key in row]


def test_the_manual_s_example_runs(mica):
    example = re.search(r"```\n(module .*?)```", (ROOT / "docs/mica/compiler.md").read_text(), re.DOTALL)[1]
    assert parse_module(example).name == "demo"
    assert mica("run", example, "a.ir").stdout == "1\n"


def test_a_crash_of_a_backend_is_not_a_compile_error(mica, monkeypatch):
    monkeypatch.setattr("mica.backend.x86.compile_module", lambda *_, **__: 1 // 0)
    result = mica("compile")
    assert result.exit_code == 70 and "ZeroDivisionError" in result.stderr


@pytest.mark.parametrize("command", main.commands)
def test_help_shows_an_example(mica, command):
    result = mica(f"{command} --help")
    assert result.exit_code == 0 and f"mica {command} " in result.stdout.partition("\n")[2]


def test_version(mica):
    assert re.fullmatch(r"mica \d+\.\d+\S*\n", mica("--version").stdout)


def start(tmp_path, source, *python_options):
    (tmp_path / "p.mica").write_text(source)
    command = [sys.executable, *python_options, "-m", "mica", "run", tmp_path / "p.mica"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, cwd=ROOT, start_new_session=True, preexec_fn=heed, **pipes)


def test_a_small_run_needs_neither_input_nor_llvm(tmp_path):
    with start(tmp_path, "program p; begin write(1) end.", "-X", "importtime") as process:
        imports = process.stderr.read()
        assert process.wait() == 0 and process.stdout.read() == b"1"
    assert b"mica.backend.x86" in imports and b"llvmlite" not in imports and b"mica.explain" not in imports


def test_a_closed_pipe(tmp_path):
    with start(tmp_path, "program p; var n: int8; begin read(n); write(n) end.") as process:
        process.stdout.close()
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c(tmp_path):
    with start(tmp_path, "program p; var n: int8; begin read(n); while true do end.") as process:
        # More than a pipe holds, so this returns only once the command is reading.
        process.stdin.write(b" " * (1 << 21))
        process.stdin.close()
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"mica: interrupted\n", 130)


def test_a_program_that_reads_from_a_terminal_says_how_to_end_the_input(tmp_path):
    (tmp_path / "p.mica").write_text(DIVIDE, encoding="utf-8")
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as standard_input:
        keys.write(b"50\n\x04")
        command = [sys.executable, "-m", "mica", "run", tmp_path / "p.mica"]
        done = subprocess.run(command, cwd=ROOT, stdin=standard_input, capture_output=True, timeout=60)
    assert done.stdout.decode() == "é 4\n" and b"Ctrl-D" in done.stderr
