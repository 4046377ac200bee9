"""Gerald Tesauro's pubeval, the opponent that most papers report against."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from backgammon._board.position import Play
from backgammon._board.row import BAR, CELLS
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState
from backgammon.batch._pool import Pool
from backgammon.bots._bot import Bot, plays_to_choose_from
from backgammon.bots._linear import Linear

# The weights have five decimals, and the inputs are halves and fifteenths. So in these units each
# score is a whole number, and plays tie exactly.
_UNITS = 30 * 10**5


class PubevalBot(Bot):
    """Plays by pubeval, a linear evaluation with 122 weights for contact and 122 for races.

    Gerald Tesauro published it on rec.games.backgammon in 1993, as a common benchmark. It knows no
    cube and no score: it never doubles and always takes. If plays tie, it makes the first.

    >>> from backgammon import bots
    >>> print(bots.PubevalBot().choose(bg.GameState(bg.Position.start(), dice=(3, 1))))
    8/5 6/5
    """

    keeps = "nothing"

    def choose(self, state: GameState | Game) -> Play:
        """The play with the highest score, or one that bears off the last checker."""
        state = as_state(state)
        plays = plays_to_choose_from(state)
        return plays[_pubeval().choose(bytes(state.position), plays.array)]

    def _act_in(self, pool: Pool, indexes: list[int], seats: Sequence[Any]) -> list[int]:
        rolled = pool.to_play(indexes)
        pool.play_rows(rolled, _pubeval().after(*pool.boards_and_dice(), rolled))
        return []


@functools.cache
def _pubeval() -> Linear:
    published = json.loads(Path(__file__).with_name("pubeval.json").read_bytes())
    weights = np.array([published["contact"], published["race"]])
    # The row after a play is the opponent's view. So its cells 1 to 24 are the player's points from
    # 24 down, as pubeval numbers them, and the player's checkers are negative.
    own = -np.r_[0:16, -16:0]
    inputs = np.array([own == -1, own == 1, own >= 2, own == 3, np.maximum(own - 3, 0) / 2])
    scores = np.zeros((2, CELLS, len(own)))
    scores[:, 1:BAR] = weights[:, :120].reshape(2, 24, 5) @ inputs
    scores[:, BAR] = weights[:, 120:121] * -own / 2
    scores[:, -1] = weights[:, 121:] * own / 15
    return Linear(np.rint(scores * _UNITS).astype(np.int32))
