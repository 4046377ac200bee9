"""Arithmetic on arrays whose last axis holds the five cumulative probabilities."""

from collections.abc import Iterable

import numpy as np

from backgammon._board.arrays import Floats
from backgammon._board.dice import Dice

ROLLS = np.array(Dice.all(), np.int8)
ROLL_CHANCES = np.where(ROLLS[:, 0] == ROLLS[:, 1], 1 / 36, 2 / 36)


def exclusive(chances: Floats) -> Floats:
    """The chances of exactly a single, gammon and backgammon win, then of the same losses."""
    win, gammon, backgammon, lose_gammon, lose_backgammon = np.moveaxis(chances, -1, 0)
    wins = [win - gammon, gammon - backgammon, backgammon]
    losses = [1 - win - lose_gammon, lose_gammon - lose_backgammon, lose_backgammon]
    return np.stack([*wins, *losses], axis=-1)


def consistent(chances: Iterable[float]) -> tuple[float, ...]:
    """These five numbers, clipped so that they are valid probabilities."""
    win, gammon, backgammon, lose_gammon, lose_backgammon = [c if c > 0 else 0.0 for c in chances]
    win = min(win, 1.0)
    gammon, lose_gammon = min(gammon, win), min(lose_gammon, 1 - win)
    return win, gammon, min(backgammon, gammon), lose_gammon, min(lose_backgammon, lose_gammon)
