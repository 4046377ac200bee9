import numpy as np
import pytest

import backgammon as bg
from backgammon import batch

START = bg.Position.start()


@pytest.mark.parametrize("true", [True, np.True_])
@pytest.mark.parametrize(
    "call",
    [
        lambda one: bg.Dice(one, 2),
        lambda one: bg.Cube(one),
        lambda one: bg.Match(one),
        lambda one: bg.Position.from_points({6: one}, {6: 1}),
        lambda one: bg.Draft(bg.Position.from_points({1: 2}, {1: 1}), (2, 1)).move(one, 0),
        lambda one: bg.GameState(START, one),
        lambda one: bg.GameState(START, score=(one, 0)),
        lambda one: bg.GameState(START).after((one, 2)),
        lambda one: bg.ScriptedDice([one]),
        lambda one: bg.RandomDice(one),
        lambda one: bg.Clock(60, one),
        lambda one: START.legal_plays((one, 2)),
        lambda one: START.legal_plays((2, one)),
        lambda one: bg.Position([0, one, *[0] * 22, -1, 0, 0, 0]),
        lambda one: bg.Position.from_points({one: 1}, {6: 1}),
        lambda one: bg.Position.from_points({6: 1}, {6: 1}, one),
        lambda one: batch.legal_plays([START], [(3, 1)], threads=one),
        lambda one: batch.Games(one),
        lambda one: batch.Games(2, seed=one),
        lambda one: batch.Episodes(one),
        lambda one: batch.random_games(one),
        lambda one: batch.perft(START, one),
    ],
)
def test_a_bool_is_never_a_whole_number(call, true):
    call(1)
    with pytest.raises((TypeError, bg.BackgammonError), match=r"bool|True"):
        call(true)
