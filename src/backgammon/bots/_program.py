"""An outside program that is spoken to in lines, and that cannot outlive this process."""

import collections
import contextlib
import os
import queue
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO

from backgammon._base.errors import BackgammonError, quote
from backgammon.bots._runner import BotError

LONGEST_LINE = 10_000
_MOST_LINES = 100_000
_QUIT_SECONDS = 1


def as_seconds(value: float, name: str) -> float:
    if isinstance(value, bool | str) or not 0 < value <= threading.TIMEOUT_MAX:
        raise BackgammonError(
            f"{name} must be a positive, finite number of seconds, not {quote(value)}"
        )
    return float(value)


def tether(group: int) -> Callable[[], object]:
    """A function that kills a process group. That also happens when this process dies.

    No code of ours runs after ``kill -9``, but the system closes the pipe that a shell waits on.
    """
    if os.name != "posix":
        return lambda: None
    shell = subprocess.Popen(
        ["/bin/sh", "-c", f"read line; kill -s KILL -- -{group}"],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    return lambda: shell.communicate(b"\n")


class Program:
    """Ends at :meth:`stop`, at any failure, when it is collected, or with this process."""

    def __init__(
        self, name: str, command: Sequence[str], timeout: float, **environment: str
    ) -> None:
        self.name, self.timeout, self._owner = name, timeout, os.getpid()
        self._process = process = _start(name, command, environment)
        self.stop = weakref.finalize(self, _stop, process, tether(process.pid), self._owner)
        self._last = ""
        self._lines: queue.Queue[str] = queue.Queue(1000)
        self._complaints: collections.deque[str] = collections.deque(maxlen=1)
        # Pipes cannot be read with a time limit on every system, and a full one would block.
        self._readers = [
            threading.Thread(target=_read, args=(pipe, keep, self.stop), daemon=True)
            for pipe, keep in (
                (process.stdout, lambda line, lines=self._lines: lines.put(line, timeout=0.1)),
                (process.stderr, lambda line, kept=self._complaints: line and kept.append(line)),
            )
        ]
        for reader in self._readers:
            reader.start()

    @property
    def is_usable(self) -> bool:
        """False once stopped, and in a forked child, whose parent still uses the pipes."""
        return self.stop.alive and self._owner == os.getpid()

    @contextlib.contextmanager
    def exchange(self) -> Iterator[None]:
        """Stops at any error, Ctrl-C too: half an answer would be taken for the next one."""
        try:
            yield
        except BaseException:
            self.stop()
            raise

    def send(self, *lines: str) -> None:
        assert self._process.stdin is not None
        # Where the program has died, its last words are still there to read.
        with contextlib.suppress(OSError):
            self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            self._process.stdin.flush()

    def lines(self) -> Iterator[str]:
        """The lines of one answer. Asking for more than the program says is an error."""
        deadline = time.monotonic() + self.timeout
        for _ in range(_MOST_LINES):
            line = self._next(deadline)
            if not line:
                raise self.death()
            self._last = line.strip() or self._last
            if len(line) > LONGEST_LINE:
                raise self.error(f"floods: a line has more than {LONGEST_LINE:,} characters")
            if line.strip():
                yield line.strip()
        raise self.error(f"floods: {_MOST_LINES:,} lines and no answer")

    def quit(self, command: str) -> None:
        """Gives the program a moment to end by itself, as it may have files to write."""
        if self.is_usable:
            self.send(command)
            self._readers[0].join(_QUIT_SECONDS)
        self.stop()

    def silence(self) -> BotError:
        return self.error(
            f"hangs: no answer in {self.timeout:g} seconds (a deep search may need a larger"
            " timeout=)"
        )

    def death(self) -> BotError:
        try:
            status = self._process.wait(_QUIT_SECONDS)
        except subprocess.TimeoutExpired:
            return self.error("closed its output")
        self._readers[1].join(_QUIT_SECONDS)
        cause = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
        return self.error(f"died ({cause})")

    def error(self, fault: str, line: str | None = None) -> BotError:
        """Names the program, and quotes this line or else the last that it wrote."""
        message, line = f"{self.name} {fault}", self._last if line is None else line
        if line:
            message += f"; it last said {quote(line, 200)}"
        for complaint in self._complaints.copy():
            message += f"; its standard error ends with {quote(complaint.strip(), 200)}"
        return BotError(message)

    def _next(self, deadline: float) -> str:
        # On Windows, Ctrl-C does not end a wait.
        while (left := deadline - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=min(left, 0.5))
        raise self.silence()


def _start(
    name: str, command: Sequence[str], environment: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **environment},
            # A group of its own, as the program may be a script that starts the real one.
            start_new_session=True,
        )
    except OSError as error:
        raise BotError(f"{name} could not be started: {error}") from error


def _read(pipe: IO[bytes], keep: Callable[[str], object], stop: weakref.finalize) -> None:  # type: ignore[type-arg]
    """Hands on each line, and then an empty one."""
    with pipe:
        line = None
        while line != "":
            line = pipe.readline(LONGEST_LINE + 1).decode(errors="replace")
            while stop.alive:
                with contextlib.suppress(queue.Full):
                    keep(line)
                    break


def _stop(process: subprocess.Popen[bytes], kill_group: Callable[[], object], owner: int) -> None:
    if owner == os.getpid():
        kill_group()
        process.kill()
        process.wait()
        assert process.stdin is not None
        with contextlib.suppress(OSError):
            process.stdin.close()
