import os
import random
import subprocess
import sys

import pytest

from fuzz.generate import generate
from fuzz.generate.core.profile import Profile
from mica.backend import x86
from mica.ir.clone import clone
from mica.ir.lower import lower
from mica.ir.opcodes import OPCODES
from mica.ir.parser import parse_module
from mica.ir.printer import print_module
from mica.ir.verify import InvalidIR
from mica.opt import pipeline
from mica.opt.counters import Counter, format_block
from mica.opt.pipeline import LEVELS, PASSES, Optimizer, Pass, PassFailed, check_order, optimize_levels
from mica.syntax.parser import parse
from tests.mica.opt.expectations import routine

SMALL = Profile(size=20, never=("large_arrays",))
SAMPLE = routine("for i := 0 to 7 do r[i] := a * b + getG + g; if a > 0 then writeln(b * a, g, 2 + 3)")


@pytest.mark.parametrize("names", ["", "gcm", "phis,dce", "fold,gvn,branches,fold,gvn", "dce,licm,ssa"])
def test_legal_orders(names):
    assert check_order(names.split(",") if names else []) is None


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("gvn,fold", "'fold' must run before 'gvn'"),
        ("lvn,forward", "'forward' must run before 'lvn'"),
        ("branches,gvn", "'gvn' must run before 'branches'"),
        ("gcm,phis", "'phis' must run just before 'gcm'"),
        ("phis,fold,gcm", "'phis' must run just before 'gcm'"),
        ("inline", "there is no pass 'inline'"),
    ],
)
def test_illegal_orders(names, message):
    with pytest.raises(ValueError, match=message):
        check_order(names.split(","))


def test_the_block_has_a_line_for_each_counter():
    lines = format_block({counter: number for number, counter in enumerate(Counter)}).split("\n")
    assert (len(lines), lines[0], lines[3]) == (
        10,
        "SSA optimization",
        "  Redundant computations numbered: 2",
    )


def test_a_remark_says_what_changed_and_where():
    optimizer = Optimizer(lower(parse("var n: int32;\nbegin\n  read(n);\n  write(n)\nend.")))
    optimizer.run(["forward"])
    ((counter, line, function, *_),) = optimizer.remarks
    assert (counter, line, function) == (Counter.LOADS_FORWARDED, 4, "program")
    assert optimizer.remarks[0].description.startswith("load takes")


def drop_terminator(function, analyses, log):
    function.blocks[0].instructions.pop()


@pytest.mark.parametrize(
    ("run", "cause"), [(drop_terminator, InvalidIR), (lambda *_: 1 // 0, ZeroDivisionError)]
)
def test_a_failure_names_its_pass(monkeypatch, run, cause):
    monkeypatch.setitem(pipeline.PASSES, "fold", Pass(run, PASSES["fold"].woken_by))
    with pytest.raises(PassFailed) as failure:
        Optimizer(lower(parse(SAMPLE)), verify_each=True).run(LEVELS["O2"])
    assert failure.value.pass_name == "fold"
    assert isinstance(failure.value.__cause__, cause)


def test_settled_passes_are_skipped_and_the_others_reported():
    seen = []
    optimizer = Optimizer(lower(parse(SAMPLE)), after_pass=lambda name, _: seen.append(name))
    optimizer.run(LEVELS["O3"])
    assert seen == optimizer.history
    assert set(seen) == set(LEVELS["O3"])
    assert len(seen) < len(LEVELS["O3"]) - 14


@pytest.mark.parametrize("levels", [["O0", "O1", "O2", "O3"], ["O3", "O1", "O2", "O0"]])
@pytest.mark.parametrize("seed", range(5))
def test_shared_work_and_replayed_history_give_the_same_result(seed, levels):
    module = lower(parse(generate(seed, SMALL).text))
    for level, shared in optimize_levels(clone(module), levels):
        check_order(shared.history)
        for passes in (LEVELS[level], shared.history):
            alone = Optimizer(clone(module))
            alone.run(passes)
            assert (print_module(alone.module), alone.remarks) == (
                print_module(shared.module),
                shared.remarks,
            )


@pytest.mark.parametrize("seed", range(25))
def test_any_order_of_passes_keeps_the_outcome(seed):
    generated = generate(seed, SMALL)
    module = lower(parse(generated.text))
    Optimizer(module, verify_each=True).run(random.Random(seed).choices(list(PASSES), k=12))
    # Retired instructions are still there, and must survive the text form too.
    executable = x86.compile_module(parse_module(print_module(module)))
    for text, execution in zip(generated.inputs, generated.executions, strict=True):
        if not execution.outcome.limit:
            assert executable.run(text, output_limit=100_000) == execution.outcome


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_needs_no_operand_of_a_retired_instruction(name):
    bare = [each for each in OPCODES.values() if not each.terminator and each.name != "call"]
    retired = "".join(f"retired {opcode} int8\n" for opcode in bare)
    text = f"function program()\nslot $x: int8\nentry:\n{retired}%x = load int8 $x\nwrite %x\nreturn"
    optimizer = Optimizer(parse_module(text), verify_each=True)
    optimizer.run([name])
    assert x86.compile_module(optimizer.module).run("").output == "0"


def test_the_result_does_not_depend_on_the_hash_seed(tmp_path):
    path = tmp_path / "sample.mica"
    path.write_text(generate(3).text)
    command = [sys.executable, "-m", "mica", "compile", str(path), "-O3", "--remarks", "--emit", "ir"]
    first, second = (
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True)
        for seed in "12"
    )
    assert b"remark:" in first.stderr
    assert (first.stdout, first.stderr) == (second.stdout, second.stderr)
