"""The process in which the pytest plugin has cases checked.

Each line of its input is a JSON request with a case's path. Each line of its output is a JSON pair: what
pytest should do (`pass`, `fail`, `xfail`, `skip` or `warn`), and a message.
"""

import json
import os
import signal
import sys
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import assert_never

from fuzz.corpus.check import CaseResult, Status, check_case
from fuzz.errors import SetupError, machine_errors
from fuzz.judge.judge import Judge
from fuzz.text.escaping import printable


def serve() -> None:
    """Answers requests until the input ends."""
    # What a target reads or prints must not mix with the requests and the answers.
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    judge = None
    with suppress(KeyboardInterrupt), ExitStack() as opened:
        for request in map(json.loads, requests):
            try:
                with machine_errors():
                    if judge is None:
                        # A target in Python may be a module of the project.
                        sys.path += [entry for entry in request["search_path"] if entry not in sys.path]
                        judge = opened.enter_context(Judge(request["targets"], request["faults"]))
                    outcome, message = _answer(check_case(Path(request["path"]), judge))
            except SetupError as error:
                outcome, message = "fail", str(error)
            except Exception:
                outcome, message = "fail", f"harness error\n{traceback.format_exc()}"
            print(json.dumps([outcome, printable(message)]), file=answers, flush=True)


def _answer(result: CaseResult) -> tuple[str, str]:
    match result.status:
        case Status.PASSED:
            return "pass", ""
        case Status.FAILED | Status.INVALID:
            return "fail", "\n".join(result.problems)
        case Status.KNOWN:
            return "xfail", result.reason
        case Status.SKIPPED:
            return "skip", "; ".join(result.notes)
        case Status.FIXED:
            return "warn", result.notes[-1]
        case _:
            assert_never(result.status)
