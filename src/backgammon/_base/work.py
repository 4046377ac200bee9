"""Long work in chunks, here or on any executor, behind a progress bar."""

import collections
import concurrent.futures as futures
import contextlib
import copy
import functools
import itertools
import logging
import math
import pickle
import signal
import sys
import tempfile
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from backgammon._base.errors import quote
from backgammon._base.progress import progress_bar

Chunk = TypeVar("Chunk")
Done = TypeVar("Done")

# Enough chunks to keep a large cluster busy, while limiting the memory that waiting ones hold.
MAX_SUBMITTED = 256
_POLL_SECONDS = 0.1
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def run_chunks(
    work: Callable[[Chunk], Done],
    chunks: Iterable[Chunk],
    *,
    executor: futures.Executor | None,
    total: int,
    unit: str,
    size: Callable[[Chunk], int] = lambda chunk: 1,
    progress: bool | None = None,
    in_order: bool = True,
) -> Generator[Done, None, None]:
    """Yields ``work(chunk)`` once for each chunk, ``in_order`` or else as they end.

    ``work`` must pickle and be safe to repeat. The bar counts ``size(chunk)`` units towards
    ``total``; ``progress=None`` shows it in a terminal or a notebook only. The first chunk to
    fail, in order, raises here. Then, as after Ctrl-C, those not yet started are cancelled, and
    those under way end at their next `stop_if_abandoned`.
    """
    if executor is None:
        results = ((chunk, work(chunk)) for chunk in chunks)
    else:
        results = _submitted(work, chunks, _checked(executor), in_order)
    with contextlib.closing(results), progress_bar(total, unit, progress) as advance:
        for chunk, done in results:
            advance(size(chunk))
            yield done


def stop_if_abandoned() -> None:
    """Ends the chunk that this worker is in, if its caller has failed or was interrupted.

    Work that takes seconds should call this often. It is cheap, and does nothing without an
    executor.
    """
    if (stop := _STOP.get()) is not None:
        stop()


class Terminated(KeyboardInterrupt):
    """Raised on SIGTERM or SIGHUP, so that a command saves its work just as after Ctrl-C."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.status = 128 + number


@contextlib.contextmanager
def interrupts() -> Iterator[None]:
    """Makes a signal to stop raise in a command, and again if a bot's ``except:`` hides that."""
    latest = -math.inf

    def error(number: int) -> KeyboardInterrupt:
        return KeyboardInterrupt() if number == signal.SIGINT else Terminated(number)

    def raise_again(number: int) -> None:
        if sys.exception() is None:  # Otherwise the first exception is still being handled.
            raise error(number)

    def handle(number: int, _: object) -> None:
        nonlocal latest
        # Ignore a second signal within a second: it would interrupt the saving of the work.
        if time.monotonic() > latest + 1:
            latest = time.monotonic()
            _STOP.set(functools.partial(raise_again, number))
            raise error(number)

    with contextlib.ExitStack() as stack:
        stack.callback(_STOP.set, _STOP.get())
        for number, handler in _handlers().items():
            if handler is not signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Makes a signal to stop wait until the block ends, so that it cannot split the block's work.

    If the block itself raises a `KeyboardInterrupt`, that one stands for the signal too.

    Each use of a `Future` needs this. An interrupt inside its lock leaves the lock held, or
    releases it twice.
    """
    handlers = {number: handler for number, handler in _handlers().items() if callable(handler)}
    held: dict[int, object] = {}
    has_ended = False

    def hold(number: int, frame: object) -> None:
        if has_ended:  # Another signal came before this one's handler was put back.
            handlers[number](number, frame)
        else:
            held[number] = frame

    try:
        for number in handlers:
            signal.signal(number, hold)
        yield
    except KeyboardInterrupt:
        held.clear()
        raise
    finally:
        has_ended = True
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number, frame in held.items():
            handlers[number](number, frame)


def _handlers() -> dict[int, Any]:
    """Those of the signals to stop. Only the main thread runs them, and may change them."""
    is_main = threading.current_thread() is threading.main_thread()
    return {number: signal.getsignal(number) for number in _STOP_SIGNALS if is_main}


@dataclass
class _Stop:
    """Tells running chunks to give up, which an executor cannot do.

    The signal is a file, which threads and other processes on this machine can all see. An `Event`
    cannot be sent to a process pool that is already running.
    """

    name: str
    next_look: float = 0.0

    @property
    def path(self) -> Path:
        return Path(tempfile.gettempdir(), f"backgammon-stop-{self.name}")

    def check(self) -> None:
        if time.monotonic() >= self.next_look:
            self.next_look = time.monotonic() + _POLL_SECONDS
            with contextlib.suppress(OSError):
                if self.path.exists():
                    raise futures.CancelledError

    def signal(self, running: Sequence[futures.Future[Any]]) -> None:
        """The file stays until the last of these has ended."""

        def clear(_: object) -> None:
            if all(future.done() for future in running):
                self.path.unlink(missing_ok=True)

        with contextlib.suppress(OSError):
            self.path.touch(exist_ok=False)
            for future in running:
                future.add_done_callback(clear)


_STOP: ContextVar[Callable[[], None] | None] = ContextVar("stop", default=None)


def _checked(executor: object) -> futures.Executor:
    if isinstance(executor, getattr(futures, "InterpreterPoolExecutor", ())):
        raise TypeError("numpy cannot run in an InterpreterPoolExecutor; use a ProcessPoolExecutor")
    if isinstance(executor, futures.Executor):
        return executor
    hint = "; pass client.get_executor()" if hasattr(executor, "get_executor") else ""
    raise TypeError(f"executor must be a concurrent.futures.Executor, not {quote(executor)}{hint}")


@dataclass(frozen=True)
class Raised:
    """An error raised by the work. It is returned as a value, unlike the executor's own errors."""

    error: Exception
    where: str

    def __reduce__(self) -> tuple[type["Raised"], tuple[Exception, str]]:
        # Many exceptions can be pickled but not unpickled, and Dask then waits for ever. So the
        # chain of causes is sent only as text, and unpickling the error is tested here first.
        try:
            error = copy.copy(self.error)
            error.__cause__ = error.__context__ = error.__traceback__ = None
            pickle.loads(pickle.dumps(error))
        except Exception:
            error = RuntimeError(f"{type(self.error).__name__}: {self.error}")
        return Raised, (error, self.where)

    def raise_here(self) -> NoReturn:
        if self.error.__traceback__ is None:
            self.error.add_note(f"\nOn the worker:\n{self.where}")
        raise self.error


def _attempt(work: Callable[[Chunk], Done], chunk: Chunk, run: str, ticket: str) -> Done | Raised:
    """Runs on the worker. The ticket keeps Dask from merging two calls that look the same."""
    token = _STOP.set(_Stop(run).check)
    try:
        stop_if_abandoned()
        return work(chunk)
    except Exception as error:
        return Raised(error, traceback.format_exc())
    finally:
        _STOP.reset(token)


def _submitted(
    work: Callable[[Chunk], Done],
    chunks: Iterable[Chunk],
    executor: futures.Executor,
    in_order: bool,
) -> Generator[tuple[Chunk, Done], None, None]:
    def submit(chunk: Chunk) -> tuple[Chunk, futures.Future[Done | Raised]]:
        return chunk, executor.submit(_attempt, work, chunk, run, uuid.uuid4().hex)

    run = uuid.uuid4().hex
    remaining = iter(chunks)
    waiting: collections.deque[tuple[Chunk, futures.Future[Done | Raised]]] = collections.deque()
    try:
        while True:
            waiting.extend(map(submit, itertools.islice(remaining, MAX_SUBMITTED - len(waiting))))
            if not waiting:
                return
            if not in_order:
                waiting.rotate(-_first_done([future for _, future in waiting]))
            chunk, future = waiting[0]
            if _has_failed(future):
                # Dask repeats the tasks of a worker that dies, but fails a task whose result was
                # being sent at that moment. So submit it once more. A second failure is raised.
                chunk, future = waiting[0] = submit(chunk)
                _has_failed(future)
            with uninterrupted():
                done = future.result()
            waiting.popleft()
            if isinstance(done, Raised):
                done.raise_here()
            yield chunk, done
    finally:
        if waiting:
            logging.getLogger("tornado.application").addFilter(_is_worth_logging)
        with uninterrupted():
            if running := [each for _, each in waiting if not (each.cancel() or each.done())]:
                _Stop(run).signal(running)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Dask logs a harmless error for each future that is cancelled while its result is on the way.

    Letting the chunks finish instead would keep the workers of other machines busy for long.
    """
    _, error, trace = record.exc_info or (None, None, None)
    return not (
        isinstance(error, futures.InvalidStateError | futures.CancelledError)
        and any(frame.f_code.co_name == "_cascade_future" for frame, _ in traceback.walk_tb(trace))
    )


def _first_done(pending: list[futures.Future[Any]]) -> int:
    """Waits until one of these is done, and gives its index."""
    while True:
        with uninterrupted():
            if futures.wait(pending, _POLL_SECONDS, futures.FIRST_COMPLETED).done:
                return [future.done() for future in pending].index(True)


def _has_failed(future: futures.Future[Any]) -> bool:
    """Waits for its end in short steps. A signal takes effect between two steps."""
    while True:
        try:
            with uninterrupted():
                return future.exception(_POLL_SECONDS) is not None
        except TimeoutError:
            continue
        except futures.CancelledError:
            raise futures.CancelledError(
                "the executor cancelled the work: it was shut down, or its client was closed"
            ) from None
