"""Standard output and standard error, as every command uses them."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from fuzz.text.escaping import printable


class _Sink(io.RawIOBase):
    """Passes bytes on to a stream, and drops them once its reader has gone, as after `| head`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, data: Any) -> int:
        try:
            self._stream.buffer.write(data)
            self._stream.buffer.flush()
        except OSError as error:
            # Python flushes the stream again as it exits, and a second error would change the exit status.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            if not isinstance(error, BrokenPipeError):
                raise
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()


class _Escaping(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(printable(text))
        return len(text)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Keep a closed pipe from ending the command, so that the exit status still tells its result.

    Text on standard output has its control characters escaped. Standard error carries progress bars, which
    need theirs, so whoever prints a message there escapes it.
    """
    with open(os.devnull, "w") as nowhere:
        output, errors = (
            _guard(_Escaping, sys.stdout or nowhere),
            _guard(io.TextIOWrapper, sys.stderr or nowhere),
        )
        with redirect_stdout(output), redirect_stderr(errors):
            yield


def _guard(wrapper: type[io.TextIOWrapper], stream: TextIO) -> io.TextIOWrapper:
    sink: Any = _Sink(stream)
    return wrapper(sink, stream.encoding, "backslashreplace", write_through=True)
