"""The levels of play, and the errors that the weaker ones make."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from backgammon._engine.search.limits import STRONGEST, Limits
from backgammon._engine.search.ranking import Ranking
from backgammon._rules.advice import CubeAdvice
from backgammon._rules.state import GameState


class Level(NamedTuple):
    limits: Limits
    error: float = 0.0
    """How far it misjudges a play, in equity."""


BY_NAME = {
    "beginner": Level(Limits(0), error=0.178),
    "casual": Level(Limits(0), error=0.12),
    "club": Level(Limits(0), error=0.07),
    "expert": Level(Limits(0), error=0.035),
    "master": Level(Limits(2)),
    "champion": Level(STRONGEST),
}
LEVELS = tuple(BY_NAME)

# Errors shrink where even the worst play is closer to the best than this, as in most races.
_WIDE_CHOICE = 0.3
# No play that loses more than this many times the level's error is ever chosen.
_WORST = 2.5


def misjudged_play(ranking: Ranking, error: float, state: GameState, seed: int) -> int:
    """The best play for someone with a wrong idea of what each point and blot is worth.

    Like plays then get like errors, as with people, and a roll with many plays is no worse.
    """
    opinions = _chance(state, seed).normal(0, 0.5, (26, 7))
    whims = opinions[np.arange(26), ranking.rows[:, :26].clip(-3, 3)].sum(axis=1)
    losses = ranking.equities.max() - ranking.equities
    scale = error * min(losses.max() / _WIDE_CHOICE, 1)
    scores = np.where(losses <= _WORST * error, scale * whims - losses, -np.inf)
    return max(ranking.order, key=scores.__getitem__)


def misjudged_cube(advice: CubeAdvice, error: float, state: GameState, seed: int) -> CubeAdvice:
    # Nobody misjudges a sure win or loss.
    win = advice.probabilities.win
    shift = _chance(state, seed).normal(0, error / 2) * min(8 * win * (1 - win), 1)
    return replace(
        advice, no_double=advice.no_double + shift, double_take=advice.double_take + 2 * shift
    )


def _chance(state: GameState, seed: int) -> np.random.Generator:
    """Random numbers that depend only on the seed, the board and the dice."""
    return np.random.default_rng([seed, *bytes(state.position), *(state.dice or ())])
