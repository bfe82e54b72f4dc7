import signal

from fuzz.processes.sandbox.watchdog import Death


def test_a_death_is_named_even_by_a_signal_without_a_name():
    nameless = signal.SIGRTMIN + 1
    causes = [Death(status, None).cause for status in (3, -signal.SIGSEGV, -nameless)]
    assert causes == ["exit status 3", "SIGSEGV", f"signal {nameless}"]
