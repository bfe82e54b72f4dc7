import gc
import platform
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mica.backend import x86
from mica.ir.lower import lower
from mica.ir.opcodes import BOUNDS
from mica.outcome import Limit, Outcome, TrapKind
from mica.syntax.parser import parse


def build(text):
    return x86.compile_module(lower(parse(text)))


def echo(type):
    return build(f"program Echo; var a, b: {type}; begin read(a, b); write(a, ' ', b) end.")


@pytest.mark.parametrize(
    ("type", "text", "output"),
    [
        ("int8", "", "0 0"),
        ("int8", "\r\n\t -128\v\f+127 junk", "-128 127"),
        ("uint8", "-0 " + "0" * 5000 + "7", "0 7"),
        ("uint64", "18446744073709551615", "18446744073709551615 0"),
        ("float64", "-0 1.25E+2", "-0.0 125.0"),
        ("float64", "-INF NaN", "-inf nan"),
        ("float64", "9" * 5000, "inf 0.0"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_numbers_of_the_input(type, text, output):
    assert echo(type).run(text) == Outcome(output)


@pytest.mark.parametrize(
    ("type", "words"),
    [
        ("int8", ["128", "-129", "1.0", "1e1", "$7", "1_0", "+", "--1", "\u0663", "1\xa02", "1\x1c2"]),
        ("uint64", ["-1", "18446744073709551616", "9" * 5000, "nan"]),
        ("float64", [".5", "5.", "1e", "infinity", "0x10", "1_0", "\u0131nf"]),
    ],
)
def test_any_other_token_is_a_range_trap(type, words):
    executable = echo(type)
    assert [executable.run(word).trap.kind for word in words] == [TrapKind.RANGE] * len(words)


def test_output_may_reach_its_limit_but_not_pass_it():
    executable = build("program Three; begin write('a'); write(''); write(1); write('c') end.")
    assert executable.run("", output_limit=3) == Outcome("a1c")
    assert executable.run("", output_limit=2).limit is Limit.OUTPUT


def test_texts_with_the_same_hash_stay_apart():
    first, second = "plumless", "buckeroo"
    assert zlib.crc32(first.encode()) == zlib.crc32(second.encode())
    for texts in ([first], [second], [first, second], [second, first]):
        writes = "; ".join(f"write('{text}'); write(0)" for text in texts)
        assert build(f"program Colliding; begin {writes} end.").run("").output == "0".join(texts) + "0"


def test_large_globals_and_frames_start_from_zero_each_time():
    executable = build("""program Large; var far: array[1..100000000] of int8;
        procedure fill; var near: array[1..3000000] of int8;
        begin write(near[1], near[3000000]); near[1] := 1; near[3000000] := 1 end;
        begin write(far[1], far[100000000]); far[1] := 1; far[100000000] := 1; fill; fill end.""")
    assert [executable.run("").output for _ in range(2)] == ["000000"] * 2


def test_threads_take_turns():
    executable = build("""program Count; var n, i, total: int64;
        begin read(n); for i := 1 to n do inc(total); write(total) end.""")
    counts = [str(100_000 + n) for n in range(8)]
    with ThreadPoolExecutor(4) as threads:
        assert [outcome.output for outcome in threads.map(executable.run, counts)] == counts


def test_a_dropped_executable_unmaps_its_code():
    def mappings():
        gc.collect()
        return len(Path("/proc/self/maps").read_text().splitlines())

    executables = [build("program Empty; begin end.") for _ in range(30)]
    before = mappings()
    executables.clear()
    assert mappings() <= before - 30


def test_a_stray_read_of_the_stack_gets_the_same_junk_whatever_ran_before():
    module = lower(
        parse("""procedure peek(i: int32); var a: array[0..3] of uint8; begin write(a[i]) end;
                 begin peek(-500) end.""")
    )
    for block in module.functions[0].blocks:
        block.instructions[:] = [each for each in block.instructions if each.opcode is not BOUNDS]
    stray = x86.compile_module(module)
    first = stray.run("")
    build("""procedure fill; var i: int32; a: array[1..2000] of uint8;
             begin for i := 1 to 2000 do a[i] := 7 end; begin fill end.""").run("")
    assert stray.run("") == first
    assert first.output not in ("0", "7")


def test_a_run_that_outgrows_the_top_of_the_stack_gives_its_output_once():
    executable = build("""var calls: int32;
        procedure down(n: int32); var a: array[1..100] of int64; begin inc(calls); a[n mod 100 + 1] := n;
        if n > 0 then down(n - 1) end;
        begin write('start ', random(1000), ' '); down(5000); write(calls) end.""")
    shallow = build("begin write('start ', random(1000), ' ', 5001) end.")
    assert executable.run("") == shallow.run("")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the emulator itself reserves 1 GB")
def test_under_a_limit_on_address_space_only_a_run_that_needs_more_is_refused():
    script = """if True:
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        from mica.backend import x86
        from mica.ir.lower import lower
        from mica.runtime.workspace import OutOfAddressSpace
        from mica.syntax.parser import parse
        large = "var a: array[1..200000000] of int8;"
        for text in (
            "begin write(1) end.",
            "procedure p; begin p end; begin p end.",
            large + "begin write(a[1]) end.",
            "procedure p;" + large + "begin write(a[1]) end; begin p end.",
        ):
            try:
                print(x86.compile_module(lower(parse(text)), emulate=False).run("").ending())
            except OutOfAddressSpace:
                print("refused")
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["normal end", "out of stack", "refused", "refused"], done.stderr
