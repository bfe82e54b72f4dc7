"""Runs inside the sandbox: compiles a module with Cranelift, and runs it as `fuzz.emit.wat` describes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from fuzz.errors import SetupError
from fuzz.processes.sandbox.watchdog import CompilerTimeout, Watchdog

if TYPE_CHECKING:
    import wasmtime

COMPILING = "cranelift"
STACK_BYTES = 2 << 20
"""The size of the engine's call stack, which is the most that the Python package allows."""


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    inputs: Sequence[int]
    """The indices of the inputs that the module runs, one after another."""
    compile_seconds: float
    run_seconds: float


@dataclass(frozen=True, slots=True)
class Reply:
    output: str = ""
    refusal: str = ""
    """Why the module was not compiled."""
    crash: str = ""
    """A trap that is no part of the program, such as an access outside its memory."""
    stack_is_full: bool = False
    timed_out: bool = False


def run_module(
    watchdog: Watchdog, request: Request, level: str, flags: Sequence[str]
) -> Iterator[Reply | SetupError]:
    # Only the sandbox loads the library, which installs signal handlers.
    import wasmtime

    engine = _engine(level, tuple(flags))
    try:
        watchdog.compiling(COMPILING, request.compile_seconds)
        module = wasmtime.Module(engine, _binary(request.text))
        watchdog.running(request.inputs[0], request.run_seconds)
    except wasmtime.WasmtimeError as error:
        yield Reply(refusal=str(error))
    except CompilerTimeout:
        yield Reply(timed_out=True)
    else:
        with module, wasmtime.Store(engine) as store:
            try:
                instance = wasmtime.Instance(store, module, [])
            except wasmtime.WasmtimeError as error:
                reason = " ".join(str(error).split())
                yield SetupError(
                    f"wasmtime cannot map a module's memory; is `ulimit -v` below 8 GB? {reason}"
                )
            else:
                yield _run(store, instance.exports(store), len(request.inputs))


def _run(store: "wasmtime.Store", exports: Any, runs: int) -> Reply:
    import wasmtime

    codes = wasmtime.TrapCode
    arguments = {codes.UNREACHABLE: 1, codes.INTEGER_OVERFLOW: 1, codes.BAD_CONVERSION_TO_INTEGER: 1}
    arguments[codes.INTEGER_DIVISION_BY_ZERO] = 2
    main, before, crash, code = exports["main"], 0, "", None
    for _ in range(runs + 1):
        try:
            main(store, before)
            break
        except wasmtime.Trap as trap:
            if (code := trap.trap_code) not in arguments:
                crash = trap.message.strip().splitlines()[-1].strip()
                break
            before = arguments[code]
    # The addresses have no sign, but the package gives every i32 one.
    start, end = (exports[name].value(store) % (1 << 32) for name in ("start", "end"))
    printed = exports["memory"].read(store, start, end)
    return Reply(printed.decode(errors="replace"), crash=crash, stack_is_full=code is codes.STACK_OVERFLOW)


@cache
def _engine(level: str, flags: tuple[str, ...]) -> "wasmtime.Engine":
    import wasmtime

    config = wasmtime.Config()
    config.cranelift_opt_level = level
    config.cranelift_debug_verifier = True
    config.parallel_compilation = False
    config.native_unwind_info = False
    config.memory_init_cow = False
    config.max_wasm_stack = STACK_BYTES
    for name, _, value in (flag.partition("=") for flag in flags):
        if name == "target":
            config.target = value
        else:
            config.cranelift_flag_set(name, value)
    return wasmtime.Engine(config)


@lru_cache(maxsize=1)
def _binary(text: str) -> bytes:
    import wasmtime

    return bytes(wasmtime.wat2wasm(text))


def load(_: Watchdog) -> Iterator[None]:
    """Loads the library, so that the job dies at once if that is impossible."""
    _engine("none", ())
    yield None
