import dataclasses
import functools
import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import backgammon as bg
from backgammon import coach
from backgammon._engine.search.rollout import _dice
from backgammon.formats import xgid

RACE = bg.GameState(
    bg.Position.from_points({9: 2, 6: 5, 5: 3, 4: 3, 3: 2}, {8: 3, 6: 4, 5: 4, 4: 2, 3: 2})
)


def coin_toss(boards):
    return np.tile([0.5, 0, 0, 0, 0], (len(boards), 1))


def test_a_seed_gives_the_same_result_on_any_executor():
    alone = coach.Coach().rollout(RACE, games=100, seed=3)
    spawn = multiprocessing.get_context("spawn")
    for pool in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, mp_context=spawn)):
        with pool:
            assert coach.Coach().rollout(RACE, games=100, seed=3, executor=pool) == alone
    assert alone.games == 100
    assert coach.Coach().rollout(RACE, games=100, seed=4) != alone


@pytest.mark.parametrize(("games", "seeds", "most"), [(40, 60, 1), (400, 60, 0.99)])
def test_the_margin_covers_the_truth_even_with_a_useless_evaluator(games, seeds, most):
    # The truth is known where each side has one checker, and so no choice.
    def rolls_to_go(pips):
        if pips <= 0:
            return np.eye(30)[0]
        moves = [(4 * d.high if d.is_double else sum(d), d.probability) for d in bg.Dice.all()]
        return np.roll(sum(chance * rolls_to_go(pips - move) for move, chance in moves), 1)

    mine, theirs = rolls_to_go(12), rolls_to_go(11)
    truth = 2 * mine @ theirs[::-1].cumsum()[::-1] - 1
    state = bg.GameState(bg.Position.from_points({12: 1}, {11: 1}), variant=bg.TAVLA)
    judge = coach.Coach(evaluator=coin_toss)
    results = [judge.rollout(state, games=games, seed=seed) for seed in range(seeds)]
    assert 0.88 <= np.mean([abs(r.equity - truth) <= r.margin for r in results]) <= most


def test_each_block_of_games_has_every_roll_once_at_each_turn():
    turns = list(itertools.islice(_dice(5, range(72)), 4))
    for dice in turns:
        assert len(np.unique(dice[:36], axis=0)) == len(np.unique(dice[36:], axis=0)) == 36
    parts = list(itertools.islice(_dice(5, range(30, 40)), 4))
    np.testing.assert_array_equal(parts, np.array(turns)[:, 30:40])


def test_a_rollout_uses_the_cube_unless_told_otherwise():
    state = xgid.loads("XGID=----BDE-BB-------b-eec----:0:0:-1:00:0:0:0:0:10")
    taken, cubeless = (
        coach.Coach().rollout(state, coach.CubeAction.TAKE, games=144, **options).equity
        for options in ({}, {"cubeful": False})
    )
    assert (taken, cubeless) == pytest.approx((0.89, 1.036), abs=0.025)


def test_taking_luck_off_narrows_the_margin():
    plain = coach.Coach(evaluator=coin_toss).rollout(RACE, games=96, cubeful=False)
    reduced = coach.Coach().rollout(RACE, games=96, cubeful=False)
    assert reduced.margin < plain.margin / 10
    # gnubg-nn's figure for this race, at 0 and at 2 plies.
    assert reduced.probabilities.win == pytest.approx(0.618, abs=0.005)


def test_a_play_is_rolled_out_for_the_player_who_makes_it():
    state = bg.GameState(bg.Position.from_points({6: 1, 1: 1}, {6: 1}), dice=(6, 1))
    assert coach.Coach().rollout(state, "6/off 1/off", games=10).equity == 1
    result = coach.Coach().rollout(state, "6/5/off", games=10, cubeful=False)
    assert (result.equity, result.probabilities.win) == pytest.approx((-0.5, 0.25))


def test_a_rollout_counts_gammons_as_the_rules_do():
    position = bg.Position.from_points({1: 2}, {25: 3, 6: 12})
    jacoby = dataclasses.replace(bg.BACKGAMMON, jacoby=True)
    for fields, equity in (
        ({}, 3),
        ({"variant": jacoby}, 1),
        ({"variant": bg.TAVLA}, 2),
        ({"match_length": 1}, 1),
    ):
        result = coach.Coach().rollout(bg.GameState(position, **fields), games=2)
        assert result.equity == pytest.approx(equity)


def test_a_game_that_cannot_end_does_not_hang():
    closed = {25: 1, 6: 3, 5: 3, 4: 2, 3: 2, 2: 2, 1: 2}
    state = bg.GameState(bg.Position.from_points(closed, closed))
    assert coach.Coach(evaluator=coin_toss).rollout(state, games=2).equity == pytest.approx(0)


def test_bad_requests_are_refused():
    rolled = dataclasses.replace(RACE, dice=(3, 1))
    for state, options, error, cause in (
        (RACE, {"games": 1}, bg.BackgammonError, "2 games"),
        (RACE, {"seed": -1}, bg.BackgammonError, "negative"),
        (RACE, {"executor": 4}, TypeError, "Executor"),
        (RACE, {"play": "9/5"}, bg.IllegalActionError, "roll"),
        (RACE, {"games": 10**30}, bg.BackgammonError, "10,000,000"),
        (RACE, {"plies": 4}, bg.BackgammonError, "plies is from"),
        (RACE, {"truncate": 0}, bg.BackgammonError, "truncate"),
        (RACE, {"cubeful": "yes"}, TypeError, "cubeful"),
        (RACE, {"play": coach.CubeAction.DROP}, bg.BackgammonError, "NO_DOUBLE or"),
        (rolled, {"play": coach.CubeAction.TAKE}, bg.IllegalActionError, "before the roll"),
        (RACE, {"play": "take"}, bg.IllegalActionError, "CubeAction.TAKE"),
        (rolled, {}, bg.IllegalActionError, "name the play"),
        (rolled, {"play": "9/1"}, bg.IllegalPlayError, "9/1"),
        (dataclasses.replace(RACE, double_pending=True), {}, bg.IllegalActionError, "double"),
    ):
        with pytest.raises(error, match=cause):
            coach.Coach().rollout(state, **options)


def test_a_truncated_rollout_lies_near_the_search_with_a_narrower_margin():
    state = bg.GameState(bg.Position.start(), dice=(3, 1))
    short, whole = (
        coach.Coach().rollout(state, "8/5 6/5", games=48, truncate=turns) for turns in (2, None)
    )
    assert short.equity == pytest.approx(coach.Coach().rank(state)[0].equity, abs=0.02)
    assert short.margin < whole.margin / 2


def test_two_plays_get_the_same_dice():
    # Either play leaves two checkers that any roll bears off, so equal dice give equal results.
    state = bg.GameState(bg.Position.from_points({2: 2, 1: 1}, {6: 1}), dice=(2, 1))
    one, other = (
        coach.Coach(evaluator=coin_toss).rollout(state, play, games=50, seed=5).equity
        for play in ("2/off 1/off", "2/off 2/1")
    )
    assert one == pytest.approx(other)


@pytest.mark.parametrize("length", [None, 25])
def test_a_take_doubles_the_stakes_of_a_rollout_without_the_cube(length):
    state = bg.GameState(bg.Position.from_points({6: 2, 5: 2}, {6: 3, 5: 2}), match_length=length)
    centred, taken = (
        coach.Coach(0).rollout(state, start, games=72, cubeful=False).equity
        for start in (coach.CubeAction.NO_DOUBLE, coach.CubeAction.TAKE)
    )
    assert (centred > 0.5, taken) == (True, pytest.approx(2 * centred, abs=0.05))


@pytest.mark.parametrize("plies", [0, 1])
def test_a_later_double_changes_the_play_of_its_own_turn(plies):
    # After the Crawford game the trailer doubles at once, and then no longer plays for a gammon.
    state = bg.GameState(bg.Position.start(), dice=(2, 1), match_length=5, score=(4, 3))
    play = state.position.parse_play("13/11 6/5", state.dice)
    trailing = bg.GameState(play.after, match_length=5, score=(3, 4))
    roll_out = functools.partial(coach.Coach().rollout, games=36, truncate=2, plies=plies)
    taken = roll_out(trailing, coach.CubeAction.TAKE)
    assert roll_out(state, play).equity == pytest.approx(-taken.equity)
