import os
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from backgammon._base.threads import helpers

# Two threads must meet, so a call that lost its helper fails.
MEETING = """
import atexit, os, threading
from backgammon._base import threads
threads.PROCESSORS = 2
def meet():
    barrier = threading.Barrier(2, timeout=20)
    with threads.helpers(barrier.wait, lambda: None, 2):
        barrier.wait()
meet()
"""


@pytest.fixture(autouse=True)
def _four_processors(monkeypatch):
    monkeypatch.setattr("backgammon._base.threads.PROCESSORS", 4)
    with ThreadPoolExecutor(3) as pool:
        monkeypatch.setattr("backgammon._base.threads._pool", pool)
        yield


def run_on_threads(work, stop, threads):
    with helpers(work, stop, threads):
        work()


def threads_used(asked, expected):
    barrier, used = threading.Barrier(expected, timeout=20), set()

    def work():
        used.add(threading.current_thread())
        barrier.wait()

    run_on_threads(work, lambda: None, asked)
    return used


def output(program):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", program], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_threads_are_kept_and_are_no_more_than_the_processors():
    first = threads_used(100, 4)
    assert len(first) == 4
    assert threads_used(4, 4) == first


@pytest.mark.parametrize("caller_fails", [True, False])
def test_an_error_on_any_thread_is_raised_once_all_have_stopped(caller_fails):
    caller, finished = threading.get_ident(), []
    barrier, stopped = threading.Barrier(3, timeout=20), threading.Event()

    def work():
        barrier.wait()
        if (threading.get_ident() == caller) == caller_fails:
            raise KeyboardInterrupt
        if caller_fails:
            assert stopped.wait(20)
            time.sleep(0.02)
        finished.append(None)

    with pytest.raises(KeyboardInterrupt):
        run_on_threads(work, stopped.set, 3)
    assert len(finished) == (2 if caller_fails else 1)


def test_a_kept_thread_does_not_keep_the_job():
    barrier, array, freed = threading.Barrier(2, timeout=20), np.zeros(1), threading.Event()
    weakref.finalize(array, freed.set)
    run_on_threads(lambda _=array: barrier.wait(), lambda: None, 2)
    del array
    assert freed.wait(20)


def test_the_caller_works_alone_where_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert threads_used(4, 1) == {threading.current_thread()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_threads_work_on_both_sides_of_a_fork():
    program = "child = os.fork()\nmeet()\nif child: print(os.wait()[1])"
    assert output(MEETING + program) == "0\n"


def test_the_caller_works_alone_while_python_exits_and_no_thread_holds_that_up():
    program = "def last():\n with threads.helpers(print, int, 2): print(1)\natexit.register(last)"
    assert output(MEETING + program) == "1\n"
