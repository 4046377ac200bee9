"""What the dice gave a player in one game.

A roll's luck is the value of its best play, less the mean of that value over all the rolls that
could have come. Its expectation is 0 however positions are valued, so taking it out of a result
adds no bias. Better values only narrow the margin, and so rough rules are enough for the cube and
the match score.
"""

import itertools
import math
from collections.abc import Collection, Sequence

import numpy as np

from backgammon import batch, events
from backgammon._analysis.probabilities import ROLL_CHANCES, ROLLS, Floats, exclusive
from backgammon._base.work import stop_if_abandoned
from backgammon._board.arrays import Rows
from backgammon._engine.evaluator import Evaluator, probabilities_from
from backgammon._rules.cube import is_dead
from backgammon._rules.game import Game
from backgammon._rules.player import Player
from backgammon._rules.scoring import biggest_win
from backgammon._rules.state import GameState, why_no_cube

# About 15,000 rows reach the evaluator at a time.
_ROLLS_PER_CALL = 32
_ROLL_NUMBERS = {(high, low): number for number, (high, low) in enumerate(ROLLS.tolist())}
_WITHOUT_DOUBLES = np.where(ROLLS[:, 0] == ROLLS[:, 1], 0, 1 / 15)
_WINS = np.array([1, 2, 3, -1, -2, -3])
# What the right to double adds to a cubeless equity. It is most where the opponent must drop.
_CUBELESS, _CUBE_ADDS = (-1, 0.4, 0.57, 1), (0, 0.28, 0.43, 0)
# How far the lead in a match swings, as a variance for each point that the two players still need.
_SWING_WITH_CUBE, _SWING_WITHOUT = 2.6, 1.5


def luck_of_game(
    evaluator: Evaluator, game: Game, side: Player, doublers: Collection[Player]
) -> tuple[float, float]:
    """One side's luck in points, and in chances of winning the match (0 for money).

    `doublers` are the players whose bots ever double.
    """
    rolls = ((state, event) for state, event in game.replay() if isinstance(event, events.Rolled))
    points = chances = 0.0
    while part := list(itertools.islice(rolls, _ROLLS_PER_CALL)):
        stop_if_abandoned()
        after, offsets = batch.all_rolls([state.position for state, _ in part])
        outcomes = _outcomes(evaluator, after)
        for number, (state, event) in enumerate(part):
            bounds = offsets[number * len(ROLLS) :][: len(ROLLS) + 1]
            own = outcomes[bounds[0] : bounds[-1]]
            starts = bounds[:-1] - bounds[0]
            sign = 1 if state.turn is side else -1
            points += sign * _luck(_points(state, own, doublers), starts, event)
            if state.match_length is not None:
                chances += sign * _luck(_match_chances(state, own, doublers), starts, event)
    return points, chances


def _outcomes(evaluator: Evaluator, after: Rows) -> Floats:
    """The chance of each of `_WINS` for the player who has just moved."""
    ended = batch.outcomes(after)
    outcomes: Floats = (-ended[:, None] == _WINS).astype(np.float64)
    if (playing := ended == 0).any():
        theirs = exclusive(probabilities_from(evaluator, after[playing]))
        outcomes[playing] = np.roll(theirs, 3, axis=1)
    return outcomes


def _luck(values: Floats, starts: Rows, rolled: events.Rolled) -> float:
    best = np.maximum.reduceat(values, starts)
    # Dice that come from the roll-off are never doubles.
    weights = ROLL_CHANCES if rolled.thrown else _WITHOUT_DOUBLES
    return float(best[_ROLL_NUMBERS[rolled.dice.high, rolled.dice.low]] - best @ weights)


def _points(state: GameState, outcomes: Floats, doublers: Collection[Player]) -> Floats:
    live = _who_may_double(state, doublers)
    equities = _with_cube(outcomes @ _scores(state, any(live)), live)
    if state.variant.jacoby and state.cube.owner is None:
        equities = equities.clip(-1, 1)
    return state.cube.value * equities


def _match_chances(state: GameState, outcomes: Floats, doublers: Collection[Player]) -> Floats:
    live = _who_may_double(state, doublers)
    own, other = _needed(state, state.turn) or 0, _needed(state, state.turn.opponent) or 0
    swing = _SWING_WITH_CUBE if doublers and state.variant.cube else _SWING_WITHOUT
    payoffs = np.array(
        [
            _match_chance(own - max(points, 0), other + min(points, 0), swing)
            for points in (state.cube.value * _scores(state, any(live))).tolist()
        ]
    )
    # On this scale a single game is +1 or -1, as it is for money.
    middle, unit = (payoffs[0] + payoffs[3]) / 2, (payoffs[0] - payoffs[3]) / 2
    chances: Floats = outcomes @ payoffs
    if unit > 0:
        chances = middle + unit * _with_cube((chances - middle) / unit, live)
    return chances


def _match_chance(own: int, other: int, swing: float) -> float:
    """By the points that each player needs, with the lead taken as a random walk."""
    if min(own, other) <= 0:
        return float(own <= 0)
    return math.erfc((own - other) / math.sqrt(2 * swing * (own + other))) / 2


def _scores(state: GameState, may_be_doubled: bool) -> Rows:
    most = biggest_win(state.variant, is_doubled=may_be_doubled or state.cube.owner is not None)
    return _WINS.clip(-most, most)


def _with_cube(equities: Floats, live: Sequence[bool]) -> Floats:
    own, other = (np.interp(sign * equities, _CUBELESS, _CUBE_ADDS) for sign in (1, -1))
    return equities + live[0] * own - live[1] * other


def _who_may_double(state: GameState, doublers: Collection[Player]) -> list[bool]:
    """For the player on roll, then for the other."""
    return [
        player in doublers
        and not why_no_cube(state)
        and state.cube.owner in (None, player)
        and not is_dead(state.cube.value, _needed(state, player))
        for player in (state.turn, state.turn.opponent)
    ]


def _needed(state: GameState, player: Player) -> int | None:
    return None if state.match_length is None else state.match_length - state.score[player]
