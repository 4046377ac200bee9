"""Runs one function on several threads."""

import os
from collections.abc import Callable


def run_on_threads(work: Callable[[], None], threads: int) -> None:
    """Calls `work` once on each thread, this one included, and waits. The calls share one job."""
    # Threads beyond the processors would only wait for one another.
    others = min(threads, os.cpu_count() or 1) - 1 if threads > 1 else 0
    if not others:
        work()
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(others) as pool:
        calls = [pool.submit(work) for _ in range(others)]
        work()
    for call in calls:
        call.result()
