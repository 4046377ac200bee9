"""Bots for the tests of duels, in a module that other processes can import."""

import dataclasses
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

import backgammon as bg
from backgammon import bots
from backgammon._base.work import stop_if_abandoned

# A game of a few rolls that the same dice do not decide alone, for tests that need thousands.
SPRINT = dataclasses.replace(
    bg.TAVLA, start=bg.Position.from_points({7: 1, 4: 2}, {7: 1, 4: 2}, checkers=3)
)
# A short game with contact and the cube.
SHORT = bg.Variant(start=bg.Position.from_points(*[{18: 1, 9: 2, 6: 2, 5: 1}] * 2, checkers=6))


def arbitrary(rows):
    """An evaluator that knows nothing, but always gives a row the same answer."""
    noise = rows @ np.arange(1, 29) ** 3 % 1009 / 1009
    return noise[:, None] * [1, 0.3, 0.1, 0, 0] + (1 - noise[:, None]) * [0, 0, 0, 0.3, 0.1]


class Racer(bots.Bot):
    """Uses no chance: hits where it can, bears off where it can."""

    def choose(self, state):
        plays = state.legal_plays()
        after = plays.array.astype(int)
        return plays[int((after[:, 25] - after[:, 27]).argmax())]


class Gambler(bots.RandomBot):
    """Doubles and drops now and then, by the generator that `reset` seeds."""

    def doubles(self, state):
        return self._random.random() < 0.03

    def takes(self, state):
        return self._random.random() < 0.7


class NoPlanError(Exception):
    """Like many exceptions with a constructor of their own, it pickles but does not load."""

    def __init__(self, high, low):
        super().__init__(f"no plan for {high}-{low}")


def give_up(number):
    raise NoPlanError(number, number)


class FailsOnSixes(Racer):
    def choose(self, state):
        if tuple(state.dice) == (6, 6):
            give_up(6)
        return super().choose(state)


class KillsItsWorker(Gambler):
    """Plays like a gambler, and in one game ends the process that it is in. Only once."""

    def __init__(self, fatal_seed, folder):
        super().__init__()
        self.fatal_seed, self.folder = fatal_seed, folder

    def reset(self, seed):
        super().reset(seed)
        with open(Path(self.folder, f"{os.getpid()}.log"), "a") as log:
            log.write(f"{seed}\n")
        killed = Path(self.folder, "killed")
        if seed == self.fatal_seed and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), 9)


class Faulty(Racer):
    """Goes wrong in the game that has this seed, after it has started a process of its own."""

    def __init__(self, fault, fatal_seed, folder):
        self.fault, self.fatal_seed, self.folder = fault, fatal_seed, folder

    def reset(self, seed):
        self.is_due = self.fatal_seed in (seed, None)

    def choose(self, state):
        if not self.is_due:
            return super().choose(state)
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        Path(self.folder, "pids.new").write_text(f"{os.getpid()} {child.pid}")
        Path(self.folder, "pids.new").replace(Path(self.folder, "pids"))
        if self.fault == "hangs":
            sum(range(10**15))  # It keeps the GIL.
        elif self.fault == "crashes":
            os._exit(3)
        return give_up(6) if self.fault == "raises" else "24/1"


class Ponders(Racer):
    """Sleeps in the first call of each method that is named, or in `every` play."""

    def __init__(self, every=0, **first):
        self.every, self.first = every, first

    def reset(self, seed):
        time.sleep(self.first.pop("reset", 0))

    def choose(self, state):
        time.sleep(self.first.pop("choose", self.every))
        return super().choose(state)

    def doubles(self, state):
        time.sleep(self.first.pop("doubles", 0))
        return False


def ends(pid):
    """Whether the process is gone within a generous time."""
    deadline = time.monotonic() + 30
    try:
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        pass
    return True


def wait_for(path, meanwhile=lambda: None):
    """Whether the file appears within a generous time."""
    deadline = time.monotonic() + 60
    while not path.exists() and time.monotonic() < deadline:
        meanwhile()
        time.sleep(0.01)
    return path.exists()


def work_until_stopped(path):
    path.with_suffix(".started").touch()
    try:
        wait_for(path, stop_if_abandoned)
    except Exception:
        path.with_suffix(".stopped").touch()


class Saver(Racer):
    def __init__(self, path):
        self.path, self.games = str(path), 0

    def reset(self, seed):
        self.games += 1

    def close(self):
        with open(self.path, "a") as file:
            print(self.games, file=file)
