"""Threads that share positions, states and a coach get the answers that one thread gets.

These matter most on free-threaded Python, where `.ci/platforms` runs them.
"""

import dataclasses
import random
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import pytest

import backgammon as bg
from backgammon import batch, coach
from backgammon.batch._episodes import opening
from backgammon.batch._pool import Pool

THREADS = 8


@pytest.fixture(autouse=True)
def _switch_often():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def on_threads(work, items):
    """Each thread's answers. They all start on each item at the same moment."""
    barrier = threading.Barrier(THREADS, timeout=60)

    def answers(_):
        try:
            return [(barrier.wait(), work(item))[1] for item in items]
        except threading.BrokenBarrierError:
            return None  # another thread raises the cause
        except BaseException:
            barrier.abort()
            raise

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(answers, range(THREADS)))


def random_game(seed):
    """A finished game, and its states in which a play was due."""
    game, choose, states = bg.Game(dice=bg.RandomDice(seed)), random.Random(seed).choice, []
    while not game.is_over:
        game.roll()
        states.append(game.state)
        game.play(choose(game.legal_plays()))
    return game, states


@pytest.fixture(scope="module")
def states():
    return [state for seed in range(3) for state in random_game(seed)[1]]


def test_the_gil_stays_off_where_python_has_none():
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    assert has_gil != bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def test_shared_positions_give_the_same_plays(states):
    def work(state):
        plays = [state.position.legal_plays((high, 2)) for high in range(1, 7)]
        rows, _ = batch.all_rolls([state.position])
        return [[play.after for play in roll] for roll in plays], rows.tobytes()

    assert on_threads(work, states) == [list(map(work, states))] * THREADS


def test_shared_states_step_the_same_from_their_first_use(states):
    def work(state):
        return [state.after(play) for play in state.legal_plays()]

    unused = list(map(dataclasses.replace, states))
    assert on_threads(work, unused) == [list(map(work, states))] * THREADS


def test_a_finished_game_is_read_the_same():
    games, twins = ([random_game(seed)[0] for seed in range(30)] for _ in range(2))
    assert on_threads(lambda game: game.history, games) == [[t.history for t in twins]] * THREADS


def test_one_coach_serves_many_threads(states):
    shared = coach.Coach(plies=1)

    def work(state):
        ranked = [(candidate.play, candidate.equity) for candidate in shared.rank(state)]
        return ranked, coach.evaluate(state.legal_plays().array).tobytes()

    assert on_threads(work, states[::3]) == [list(map(work, states[::3]))] * THREADS


def test_threads_that_fight_over_one_episode_lose_no_checker():
    start = opening(bg.BACKGAMMON, None)
    pool = Pool(start, 1)

    def work(_):
        pool.begin(0, start)
        taken = sum(pool.act(0, action) for _ in range(10) for action in range(144))
        return taken, pool.state(0, start).position.checkers

    taken, checkers = zip(*chain(*on_threads(work, range(100))), strict=True)
    assert sum(taken) > 1000
    assert set(checkers) == {(15, 15)}
