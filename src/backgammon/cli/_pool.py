"""``--jobs``: worker processes that never outlive the command."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from multiprocessing.connection import Connection

from backgammon._base.errors import BackgammonError
from backgammon.cli._arguments import Parser, at_least

_MOST_ON_WINDOWS = 61


def add_jobs(parser: Parser) -> None:
    parser.add_argument(
        "--jobs", type=at_least(1), default=1, metavar="N", help="processes to use (default: 1)"
    )


@contextlib.contextmanager
def pool(jobs: int) -> Iterator[Executor | None]:
    """An executor with this many processes, or None for one job.

    The workers end as soon as the block fails, or this process ends for any reason.
    """
    if jobs == 1:
        yield None
        return
    context = multiprocessing.get_context("spawn")
    # Nothing is ever sent. The system closes our end even if this process is killed.
    their_end, our_end = context.Pipe(duplex=False)
    executor = ProcessPoolExecutor(
        min(jobs, os.cpu_count() or 1, _MOST_ON_WINDOWS),
        context,
        initializer=_start_worker,
        initargs=(their_end,),
    )
    try:
        with _exit_on_sigterm():
            yield executor
        executor.shutdown(cancel_futures=True)
    except BackgammonError:
        raise  # A duel's own word on a dead worker says more.
    except BrokenExecutor as error:
        raise BackgammonError("a worker process died; try without --jobs") from error
    finally:
        our_end.close()
        executor.shutdown(cancel_futures=True)
        their_end.close()


@contextlib.contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """The default would skip the pool's clean-up, and Python would warn of leaked semaphores."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _start_worker(pipe: Connection) -> None:
    def exit_when_closed() -> None:
        with contextlib.suppress(OSError):
            pipe.poll(None)
        os._exit(1)

    # Ctrl-C reaches the workers too. It ends them at once, and without a traceback each.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=exit_when_closed, daemon=True).start()
