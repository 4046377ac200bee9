"""Playing a position out many times, with the luck of each roll taken off the result."""

import functools
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from backgammon._analysis.advice import CubeAction, Rollout
from backgammon._analysis.probabilities import Floats, turn_round
from backgammon._base.statistics import mean_and_margin
from backgammon._base.work import run_chunks
from backgammon._board.arrays import Rows
from backgammon._board.position import Play
from backgammon._engine.evaluator import Evaluator
from backgammon._engine.search.search import CHANCES, VALUE, Search, as_probabilities
from backgammon._rules.state import GameState

# Two closed boards with a checker on each bar never end; such a game counts as it is valued.
MOST_TURNS = 1000
MOST_GAMES = 10_000_000
# By the depth of the play, so that a chunk takes well under a second where it can.
_GAMES_PER_CHUNK = (48, 16, 2, 1)


@dataclass(frozen=True)
class Settings:
    """How the games of a rollout are played. Equal settings give equal dice."""

    plies: int
    turns: int
    seed: int

    def play(self, search: Search, start: Rows | CubeAction | bool, games: range) -> Floats:
        """Each game's equity and probabilities, for the player whose turn it is.

        `start` is the row after their play, or their cube action, or whether they may double.
        """
        rng = np.random.default_rng([self.seed, games.start])
        dice = rng.integers(1, 7, (len(games), self.turns, 2), np.int8)
        tree, table = search.tree, search.table
        results: Floats
        if isinstance(start, np.ndarray):
            results = tree.play(start, table.turned, True, self.plies, dice)
            results[:, VALUE] *= -1
            results[:, CHANCES] = turn_round(results[:, CHANCES])
        elif start is CubeAction.TAKE:
            results = tree.play(search.row, table.doubled, False, self.plies, dice)
            results[:, VALUE] = search.taken(results[:, VALUE])
        else:
            results = tree.play(search.row, 0, start is True, self.plies, dice)
        results[:, VALUE] = search.stakes.normalised(results[:, VALUE])
        return results


def roll_out(
    evaluator: Evaluator,
    state: GameState,
    start: Play | CubeAction | None,
    settings: Settings,
    *,
    games: int,
    cubeful: bool,
    executor: Executor | None,
    progress: bool | None,
) -> Rollout:
    first = np.asarray(start.after) if isinstance(start, Play) else start or state.can_double
    work = functools.partial(_play_chunk, evaluator, state, cubeful, settings, first)
    size = _GAMES_PER_CHUNK[settings.plies]
    chunks = (range(n, min(n + size, games)) for n in range(0, games, size))
    done = run_chunks(
        work, chunks, executor=executor, total=games, unit="game", size=len, progress=progress
    )
    results = np.concatenate(list(done))
    equity, margin = mean_and_margin(results[:, VALUE])
    (probabilities,) = as_probabilities(results[:, CHANCES].mean(axis=0, keepdims=True))
    return Rollout(equity=equity, margin=margin, probabilities=probabilities, games=games)


def _play_chunk(
    evaluator: Evaluator,
    state: GameState,
    cubeful: bool,
    settings: Settings,
    start: Rows | CubeAction | bool,
    games: range,
) -> Floats:
    return settings.play(Search.of(evaluator, state, cubeful=cubeful), start, games)
