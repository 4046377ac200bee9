"""Talking to a terminal that may know only ASCII, and the statuses that commands exit with."""

import codecs
import contextlib
import io
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

from anyascii import anyascii

from backgammon._display.names import printable

OK = 0
FOUND_FAULT = 1
"""The command worked, and its answer is no: dice differ, or a transcript holds an oddity."""
REFUSED = 2
"""The command could not do its work. It is also argparse's status for a wrong argument."""
INTERRUPTED = 130
PIPE_CLOSED = 141

_PLAINER = "backgammon-plainer"


@contextlib.contextmanager
def prepared() -> Iterator[None]:
    """Streams that can take any text, whether or not they are there, and warnings as one line."""
    codecs.register_error(_PLAINER, _plainer)
    output, errors = _usable(sys.stdout), _usable(sys.stderr)
    try:
        with (
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(_BestEffort(errors)),
            warnings.catch_warnings(),
        ):
            warnings.showwarning = _show_warning
            yield
    finally:
        _drop_unwritable(output)
        _drop_unwritable(errors)


def complain(error: BaseException | str) -> None:
    """Say on standard error what went wrong."""
    if isinstance(error, OSError) and error.strerror:
        error = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    lines = "\n".join(map(printable, str(error).split("\n")))
    print(f"backgammon: {lines}", file=sys.stderr)


def print_file(text: str) -> None:
    """Write a file's content to standard output, in UTF-8 whatever the terminal uses."""
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(text.encode())
    else:
        print(text, end="")


def ask(prompt: str) -> str:
    """A line from the keyboard; EOFError when there are no more."""
    if sys.stdin is None or sys.stdin.closed:
        raise EOFError
    is_typed = sys.stdin.isatty()
    if not is_typed:
        # `input` would not notice a signal that a program sends as soon as it sees the prompt.
        print(prompt, end="", flush=True)
    try:
        answer = input(prompt if is_typed else "")
    except UnicodeDecodeError:
        return "?"
    if not is_typed:
        print()  # Nobody pressed Enter on the screen.
    return answer.strip()


class _BestEffort:
    """Standard error. A message that cannot be shown changes neither the work nor the status."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with contextlib.suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _usable(stream: TextIO | None) -> TextIO:
    if stream is None or getattr(stream, "closed", False):
        return io.StringIO()
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors=_PLAINER)
    return stream


def _drop_unwritable(stream: TextIO) -> None:
    """Python flushes once more as it exits, and a failure there would change the status."""
    try:
        stream.flush()
    except OSError:
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    complain(f"warning: {printable(str(message))}")


def _plainer(error: UnicodeError) -> tuple[str, int]:
    """Write "şeş beş" as "ses bes", and what has no plainer spelling as "?"."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return anyascii(error.object[error.start : error.end]) or "?", error.end
