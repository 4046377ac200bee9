"""Ctrl-C stops each compiled loop from inside. Nothing here is timed."""

import _thread
import operator
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest

import backgammon as bg
from backgammon import batch
from backgammon._native import arrays
from backgammon._native.expansion import Entries, Expansion
from backgammon.batch._whole_plays import GamePool, first_deadlock

COUNT = 300_000
START = np.array([bg.Position.start()])

pytestmark = pytest.mark.usefixtures("_ctrl_c_is_heard")


def rows():
    return np.tile(START, (COUNT, 1))


def zeros(dtype, *columns):
    return np.zeros((COUNT, *columns), dtype)


def expansion():
    entries = Entries(START, np.full((1, 2), 2, np.int8), COUNT)
    return Expansion(entries, np.empty(COUNT + 1, np.int64))


def pool():
    games = GamePool(bg.GameState(bg.Position.start()), COUNT, START)
    games.restart(zeros(np.uint64))
    return games


LOOPS = {
    "first_invalid": lambda: partial(arrays.first_invalid, rows()),
    "outcomes": lambda: partial(arrays.outcomes, rows(), 3, zeros(np.int8)),
    "races": lambda: partial(arrays.races, rows()),
    "encode": lambda: partial(arrays.encode, rows(), zeros(np.float32, 196)),
    "argmax of one position": lambda: partial(
        arrays.argmax, zeros(float), None, np.array([0, COUNT]), np.empty(1, np.int64)
    ),
    "argmax of no plays": lambda: partial(
        arrays.argmax, np.empty(0), None, zeros(np.int64), zeros(np.int64)[1:]
    ),
    "lead": lambda: partial(expansion().lead, np.empty((75 * COUNT, 28), np.int8)),
    "help": lambda: expansion().help,
    "first_deadlock": lambda: partial(first_deadlock, rows()),
    "restart": lambda: partial(pool().restart, zeros(np.uint64)),
    "after_plays": lambda: partial(
        pool().after_plays, rows(), np.arange(COUNT + 1), np.arange(COUNT)
    ),
    "boards_and_dice": lambda: pool().boards_and_dice,
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_answers_ctrl_c_before_it_returns(name):
    returned, calls = [], [_thread.interrupt_main, LOOPS[name]()]
    with pytest.raises(KeyboardInterrupt):
        # No Python runs between these calls, so only the loop can see the signal.
        returned.extend(map(operator.call, calls))
    assert len(returned) == 1


def test_a_stopped_expansion_begins_no_more_work():
    after = np.zeros((100, 28), np.int8)
    job = Expansion(Entries(START, np.array([[3, 1]], np.int8), 1), np.empty(2, np.int64))
    job.stop()
    job.lead(after)
    assert not after.any()


@pytest.mark.parametrize(
    "hours_of_work",
    [
        partial(batch.random_games, 10**9),
        partial(batch.random_games, 10**9, threads=2),
        partial(batch.perft, bg.Position.start(), 6),
    ],
)
def test_ctrl_c_ends_a_call_of_hours(hours_of_work):
    timer = threading.Timer(0.02, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        hours_of_work()


def test_python_can_exit_after_ctrl_c_while_a_thread_starts():
    program = """
import threading
from backgammon._base import threads

def start(thread, start=threading.Thread.start):
    start(thread)
    raise KeyboardInterrupt

threading.Thread.start, threads.PROCESSORS = start, 2
try:
    with threads.helpers(int, int, 2):
        pass
except KeyboardInterrupt:
    print("stopped", flush=True)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], timeout=30).strip() == b"stopped"
    )
