"""Shares one job among threads, which are kept for the next job."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from backgammon._base.work import uninterrupted

PROCESSORS = os.cpu_count() or 1

_pool = ThreadPoolExecutor(PROCESSORS, "backgammon")


def _replace_pool() -> ThreadPoolExecutor:
    global _pool
    old, _pool = _pool, ThreadPoolExecutor(PROCESSORS, "backgammon")
    return old


if hasattr(os, "register_at_fork"):
    # A child has none of its parent's threads, and Python warns of a fork while any are running.
    os.register_at_fork(before=lambda: _replace_pool().shutdown(), after_in_child=_replace_pool)


@contextmanager
def helpers(work: Callable[[], None], stop: Callable[[], None], threads: int) -> Iterator[None]:
    """Calls `work` on up to ``threads - 1`` other threads while the body runs, and waits for them.

    Each call takes parts of a job until none is left. So does the body, which must be able to do
    them all. After `stop` the calls take no more, which is how Ctrl-C reaches the other threads.
    """
    calls: list[Future[None]] = []
    try:
        try:
            calls.extend(_pool.submit(work) for _ in range(min(threads, PROCESSORS) - 1))
        except RuntimeError:
            # No thread can start while Python exits, or past the system's limit. The call may be
            # in the queue all the same, and must not outlast the job.
            _replace_pool().shutdown()
        except BaseException:
            # After Ctrl-C the pool may not know of a new thread, which Python would await at exit.
            _replace_pool().shutdown(wait=False)
            raise
        yield
    finally:
        stop()
        with uninterrupted():
            begun = [call for call in calls if not call.cancel()]
            errors = [error for call in begun if (error := call.exception()) is not None]
    if errors:
        raise errors[0]
