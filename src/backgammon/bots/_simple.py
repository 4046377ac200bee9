"""The bots that need nothing but a seed or an evaluator."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from backgammon import batch
from backgammon._base.checks import as_integer
from backgammon._board.position import Play
from backgammon._engine.evaluator import Evaluator, check_evaluator, name_of, probabilities_from
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState
from backgammon.batch._pool import Pool
from backgammon.bots._bot import Bot, plays_to_choose_from


class RandomBot(Bot):
    """Picks any legal play with equal chance. It never doubles and always takes.

    >>> from backgammon import bots
    >>> state = bg.GameState(bg.Position.start(), dice=bg.Dice(3, 1))
    >>> bots.RandomBot(seed=1).choose(state) == bots.RandomBot(seed=1).choose(state)
    True
    """

    keeps = "seed"

    def __init__(self, seed: int | None = None) -> None:
        self._random = random.Random(None if seed is None else as_integer(seed, "a seed"))

    def choose(self, state: GameState | Game) -> Play:
        """A legal play at random."""
        return self._random.choice(plays_to_choose_from(as_state(state)))

    def reset(self, seed: int) -> None:
        """Starts the choices afresh from the seed."""
        self._random = random.Random(as_integer(seed, "a seed"))

    def _act_in(self, pool: Pool, indexes: list[int], seats: Sequence[Any]) -> list[int]:
        rolled = pool.to_play(indexes)
        pool.play_by_chance(rolled, [seats[index].bot._random for index in rolled])  # noqa: SLF001
        return []


class GreedyBot(Bot):
    """Makes the play whose result an evaluator likes best. It never doubles and always takes.

    The evaluator maps ``int8[N, 28]`` rows to ``[N, 5]`` chances for the side to move: win, win a
    gammon, win a backgammon, lose a gammon, lose a backgammon. Each gammon figure includes the
    backgammons. Plays are compared by cubeless points in the state's variant, whatever the score.
    A :func:`duel` plays its games side by side, so the evaluator gets thousands of rows in a call.

    >>> from backgammon import bots
    >>> def hates_the_bar(boards):
    ...     chances = np.zeros((len(boards), 5))
    ...     chances[:, 0] = 0.5 - 0.03 * boards[:, bg.BAR]
    ...     return chances
    >>> position = bg.Position.from_points({13: 2, 6: 13}, {18: 1, 6: 14})
    >>> bot = bots.GreedyBot(hates_the_bar)
    >>> "13/7*" in str(bot.choose(bg.GameState(position, dice=(6, 5))))
    True
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = check_evaluator(evaluator)

    def choose(self, state: GameState | Game) -> Play:
        """The best play. The evaluator is not asked about a forced play, or one that wins."""
        return _best_plays(self._evaluator, [as_state(state)])[0]

    def choose_many(self, states: Sequence[GameState | Game]) -> Sequence[Play]:
        """The best play in each state, from one call of the evaluator."""
        return _best_plays(self._evaluator, [as_state(state) for state in states])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({name_of(self._evaluator)})"


def _best_plays(evaluator: Evaluator, states: Sequence[GameState]) -> list[Play]:
    choices = [plays_to_choose_from(state) for state in states]
    sizes = np.array([len(plays) for plays in choices])
    if (sizes == 1).all():
        return [plays[0] for plays in choices]
    offsets = np.concatenate([[0], sizes.cumsum()])
    rows = np.concatenate([plays.array for plays in choices])
    # The rows are the opponent's view, so the lowest value is the best.
    values = batch.outcomes(rows).astype(np.float32)
    can_win = np.logical_or.reduceat(values, offsets[:-1])
    if (asked := np.repeat((sizes > 1) & ~can_win, sizes)).any():
        chances = probabilities_from(evaluator, rows[asked])
        counts_backgammons = np.repeat([state.variant.backgammons for state in states], sizes)
        chances[~counts_backgammons[asked], 2::2] = 0
        values[asked] = batch.equities(chances)
    best = batch.argmax(-values, offsets) - offsets[:-1]
    return [plays[index] for plays, index in zip(choices, best.tolist(), strict=True)]
