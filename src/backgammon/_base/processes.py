"""Starts, times and ends every process of the library: engines, timed bots and ``--jobs``."""

import contextlib
import functools
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import IO, Any, TypeAlias, TypeVar

import cloudpickle  # type: ignore[import-untyped]

from backgammon._base.errors import BackgammonError, quote
from backgammon._base.work import Raised, stop_if_abandoned, uninterrupted

Answer = TypeVar("Answer")
Read: TypeAlias = Callable[[IO[bytes]], bytes]

_SERVE = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"

CHECKS: list[Callable[[], None]] = []
"""Each raises if the results of this process cannot be trusted. A new `Worker` gets copies."""


def run_checks() -> None:
    for check in CHECKS:
        check()


def as_seconds(value: float, name: str) -> float:
    if isinstance(value, bool | str) or not 0 < value <= threading.TIMEOUT_MAX:
        raise BackgammonError(
            f"{name} must be a positive number of seconds, at most"
            f" {int(threading.TIMEOUT_MAX):,}, not {quote(value)}"
        )
    return float(value)


class Countdown:
    """A time limit that does not run while this process is suspended, as by Ctrl-Z.

    It waits in short steps. A step that takes longer than planned counts only as long as planned.
    """

    def __init__(self, seconds: float) -> None:
        self.left, self._step = seconds, min(seconds / 10, 0.1)

    def wait(self, attempt: Callable[[float], Answer]) -> Answer:
        """Repeats ``attempt(seconds)`` until it answers. Raises `TimeoutError` when time is up."""
        while self.left > 0:
            stop_if_abandoned()
            started = time.monotonic()
            try:
                return attempt(self._step)
            except (TimeoutError, queue.Empty):
                pass
            finally:
                self.left -= min(time.monotonic() - started, self._step)
        raise TimeoutError


class Child:
    """A child process that we talk to through its standard streams. `read` reads one message.

    The child and its own children end at `stop`, when this object is garbage-collected, or when
    this process ends.
    """

    def __init__(self, command: Sequence[str], read: Read, **options: Any) -> None:
        pipe, self._owner = subprocess.PIPE, os.getpid()
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, process_group=0, **options
        )
        watchdog = _watchdog(self.process.pid)
        self.stop = weakref.finalize(self, _stop, self.process, watchdog, self._owner)
        self._messages: queue.Queue[bytes] = queue.Queue(1000)
        keep = functools.partial(self._messages.put, timeout=0.1)
        self.reader = self.listen(self.process.stdout, read, keep)

    @property
    def is_usable(self) -> bool:
        """False once stopped, and in a forked child, whose parent still uses the pipes."""
        return self.stop.alive and self._owner == os.getpid()

    def listen(self, pipe: Any, read: Read, keep: Callable[[bytes], object]) -> threading.Thread:
        # A thread reads each pipe: not every system has a read with a timeout, and a full pipe
        # would block the child.
        thread = threading.Thread(target=_pass_on, args=(pipe, read, keep, self.stop), daemon=True)
        thread.start()
        return thread

    def write(self, *parts: bytes) -> None:
        assert self.process.stdin is not None
        # If the process has died, the error is ignored, so that its last output can still be read.
        with contextlib.suppress(OSError, ValueError):
            self.process.stdin.writelines(parts)
            self.process.stdin.flush()

    def receive(self, countdown: Countdown) -> bytes:
        """The next message, which is empty once the process has closed its output."""
        return countdown.wait(self._next)

    def _next(self, seconds: float) -> bytes:
        return self._messages.get(timeout=seconds) if self.stop.alive else b""


def _watchdog(group: int) -> subprocess.Popen[bytes] | None:
    """A shell that kills a process group when it gets a line, or when this process dies.

    No code of ours runs after ``kill -9``, but the system closes the pipe that the shell waits on.
    """
    if os.name != "posix":
        return None
    command = ["/bin/sh", "-c", f"read line; kill -s KILL -- -{group}"]
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=nowhere, start_new_session=True)


def _stop(
    process: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes] | None, owner: int
) -> None:
    if owner == os.getpid():
        if watchdog:
            watchdog.communicate(b"\n")
        process.kill()
        process.wait()
        assert process.stdin is not None
        with contextlib.suppress(OSError):
            process.stdin.close()


def _pass_on(pipe: IO[bytes], read: Read, keep: Callable[[bytes], object], stop: Any) -> None:
    """Hands on each message, and then an empty one."""
    with pipe:
        message = None
        while message != b"":
            message = read(pipe)
            while stop.alive:
                with contextlib.suppress(queue.Full):
                    keep(message)
                    break


class Worker(Child):
    """A Python process that calls the functions sent to it. It does not import ``__main__``."""

    def __init__(self) -> None:
        self._unsent_checks = [*CHECKS]
        # The worker's standard output carries its answers, so it prints to a duplicate of ours.
        # Windows cannot pass on a descriptor, so there it prints to standard error.
        spare = [os.dup(1)] if os.name == "posix" and sys.__stdout__ else []
        command = [sys.executable, "-uc", _SERVE, *map(str, [*(spare or [2]), *sys.path])]
        try:
            super().__init__(command, _read_message, pass_fds=spare)
        finally:
            for number in spare:
                os.close(number)

    def call(self, countdown: Countdown, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls the function in the worker, and raises any error that the function raises.

        After a `TimeoutError` or a `BrokenExecutor`, the worker is stopped.
        """
        request = _message((function, arguments, self._unsent_checks))
        self._unsent_checks = []
        try:
            self.write(*request)
            if not (message := self.receive(countdown)):
                raise BrokenExecutor("a worker process ended before it answered")
        except BaseException:
            self.stop()
            raise
        if isinstance(answer := pickle.loads(message), Raised):
            answer.raise_here()
        return answer


def serve() -> None:
    """The main loop of a `Worker` process."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # On Windows, Ctrl-C reaches it too.
    requests = os.fdopen(divert(0, os.open(os.devnull, os.O_RDONLY)), "rb")
    answers = os.fdopen(divert(1, int(sys.argv[1])), "wb")
    del sys.argv[1:]
    if sys.platform != "win32":
        # A forked child would keep the pipe open, and the parent would not see this process die.
        os.register_at_fork(after_in_child=answers.close)
    while request := _read_message(requests):
        try:
            function, arguments, checks = pickle.loads(request)
            del request
            CHECKS.extend(checks)
            try:
                answer = _message(function(*arguments))
            finally:
                run_checks()
        except Exception as error:
            answer = _message(Raised(error, traceback.format_exc()))
        answers.writelines(answer)
        answers.flush()


def divert(stream: int, target: int) -> int:
    """Redirects a file descriptor, for C code too. Returns a duplicate of the old one."""
    kept = os.dup(stream)
    os.dup2(target, stream)
    return kept


def _message(value: object) -> tuple[bytes, bytes]:
    # Unlike pickle, it can send a lambda, or a class from a script or a notebook.
    content = cloudpickle.dumps(value)
    return len(content).to_bytes(8), content


def _read_message(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    return content if len(content := pipe.read(size)) == size else b""


class WorkerPool(ThreadPoolExecutor):
    """An executor with one `Worker` process for each thread. Leaving its ``with`` kills them."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._workers: dict[int, Worker] = {}

    def submit(
        self, function: Callable[..., Answer], /, *arguments: Any, **options: Any
    ) -> Future[Answer]:
        if not all(worker.is_usable for worker in self._workers.copy().values()):
            raise BrokenExecutor("a worker process has died")
        with uninterrupted():  # It waits for a new thread to start.
            return super().submit(self._call, functools.partial(function, *arguments, **options))

    def __exit__(self, *exception: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers.copy().values():
            worker.stop()
        self.shutdown()

    def _call(self, function: Callable[[], Any]) -> Any:
        if (thread := threading.get_ident()) not in self._workers:
            self._workers[thread] = Worker()
            if self._shutdown:  # It started too late for `__exit__` to see it.
                self._workers[thread].stop()
        return self._workers[thread].call(Countdown(math.inf), function)
