import dataclasses
import json
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import batch, bots, coach
from backgammon.formats import xgid
from strategies import positions, rolls

CUBELESS = dataclasses.replace(bg.BACKGAMMON, cube=False, crawford=False)
START = bg.Position.start()


def by_pips(boards):
    """A user's evaluator that knows only the race."""
    points = np.arange(26)
    lead = np.maximum(-boards[:, 25::-1], 0) @ points - np.maximum(boards[:, :26], 0) @ points
    win = 1 / (1 + np.exp(-(lead + 4) / 20))
    return np.stack([win, win / 4, 0 * win, (1 - win) / 4, 0 * win], axis=1)


def naive_equity(position, plies):
    """Straight from the definition: average over the rolls, each played as at 0 plies."""
    if position.is_over:
        return -position.outcome if position.pips[0] else position.outcome
    if plies == 0:
        return float(coach.evaluate([position])[0].astype(float) @ [2, 1, 1, -1, -1]) - 1
    total = 0
    for dice in bg.Dice.all():
        reply = min((p.after for p in position.legal_plays(dice)), key=lambda p: naive_equity(p, 0))
        total -= dice.probability * naive_equity(reply, plies - 1)
    return total


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    ("roll", "play"),
    [
        ((3, 1), "8/5 6/5"),
        ((4, 2), "8/4 6/4"),
        ((6, 1), "13/7 8/7"),
        ((5, 3), "8/3 6/3"),
        ((6, 5), "24/13"),
    ],
)
def test_search_finds_the_accepted_opening_plays(roll, play, plies):
    assert str(coach.Coach(plies).choose(bg.GameState(START, dice=roll))) == play


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    "position",
    [
        START,
        bg.Position.from_points({4: 2, 2: 1}, {25: 1, 6: 14}),
        bg.Position.from_points({5: 2}, {1: 3}),
    ],
    ids=["opening", "last blot", "last rolls"],
)
def test_each_ply_averages_one_more_roll(position, plies):
    state = bg.GameState(position, dice=(2, 1), variant=CUBELESS)
    own = coach.Coach(plies, evaluator=lambda boards: coach.evaluate(boards)).rank(state)[0]
    assert own.equity == pytest.approx(-naive_equity(own.play.after, plies), abs=1e-5)
    assert np.dot(own.probabilities, [2, 1, 1, -1, -1]) - 1 == pytest.approx(own.equity, abs=1e-5)
    assert coach.Coach(plies).rank(state)[0].equity == pytest.approx(own.equity, abs=0.005)


@settings(max_examples=60)
@given(
    positions(),
    rolls,
    st.sampled_from([bg.BACKGAMMON, bg.TAVLA]),
    st.sampled_from([None, 3, 7, 200]),
    st.integers(0, 1),
)
def test_every_play_is_ranked_once_and_best_first(position, dice, variant, length, plies):
    assume(not position.is_over)
    state = bg.GameState(position, dice=dice, score=(1, 0), match_length=length, variant=variant)
    evaluator = None if position.checkers == (15, 15) else by_pips
    ranked = coach.Coach(plies, evaluator=evaluator).rank(state)
    assert sorted(r.play.after.id for r in ranked) == sorted(
        p.after.id for p in state.legal_plays()
    )
    assert (np.diff([r.equity for r in ranked]) < 1e-6).all()
    assert ranked[0].plies == plies
    assert all(abs(r.equity) < 8 and 0 <= r.probabilities.win <= 1 for r in ranked)


@pytest.mark.parametrize("owner", [None, *bg.Player])
@pytest.mark.parametrize(("length", "score"), [(None, (0, 0)), (7, (4, 0)), (7, (1, 4))])
def test_a_play_is_worth_to_one_side_what_it_costs_the_other(owner, length, score):
    cube = bg.Cube(1 if owner is None else 2, owner)
    state = bg.GameState(START, dice=bg.Dice(5, 4), cube=cube, match_length=length, score=score)
    best = coach.Coach(1).rank(state)[0]
    assert best.equity == pytest.approx(-coach.Coach(1).value(state.after(best.play)).equity)


def test_filters_search_deeply_only_the_plays_that_could_be_best():
    depths = [r.plies for r in coach.Coach(2).rank(bg.GameState(START, dice=(2, 2)))]
    assert 1 <= depths.count(2) <= 5
    assert depths.count(0) > 50


def test_in_a_backgame_more_plays_are_searched():
    def searched(mover, opponent):
        state = bg.GameState(bg.Position.from_points(mover, opponent), dice=(1, 1))
        return sum(each.plies > 0 for each in coach.Coach(1).rank(state))

    ahead = {13: 3, 8: 3, 7: 2, 6: 4, 5: 3}
    assert searched(ahead, {21: 2, 8: 3, 6: 4, 5: 3, 4: 3}) == 8
    assert searched(ahead, {24: 2, 22: 3, 13: 4, 8: 3, 6: 3}) == 12


def test_2_plies_lose_less_than_0(data):
    lines = (data / "decisions.jsonl").read_text().splitlines()[:300]
    losses = np.zeros(3)
    for decision in map(json.loads, lines):
        position = bg.Position.from_id(decision["position"])
        state = bg.GameState(position, dice=decision["dice"], variant=CUBELESS)
        for plies in (0, 2):
            losses[plies] += decision["loss"][coach.Coach(plies).choose(state).after.id]
    assert losses[2] < losses[0]
    assert losses[2] / len(lines) <= 0.005


@pytest.mark.parametrize("plies", [0, 1, 2, 3])
def test_a_backgammon_is_worth_3_but_a_mars_never_more_than_2(plies):
    position = bg.Position.from_points({1: 2}, {23: 1, 6: 14})
    for variant, points in ((bg.BACKGAMMON, 3), (bg.TAVLA, 2)):
        (ranked,) = coach.Coach(plies).rank(bg.GameState(position, dice=(6, 5), variant=variant))
        assert ranked.equity == pytest.approx(points)
        assert ranked.probabilities == pytest.approx((1, 1, 1, 0, 0))


def test_at_double_match_point_only_winning_counts():
    state = bg.GameState(START, dice=(4, 3), score=(4, 4), match_length=5)
    for ranked in coach.Coach(1).rank(state):
        assert ranked.equity == pytest.approx(2 * ranked.probabilities.win - 1, abs=1e-6)


def test_a_won_game_is_finished_without_dawdling():
    position = bg.Position.from_points({6: 1, 2: 1, 1: 1}, {6: 14})
    assert str(coach.Coach().choose(bg.GameState(position, dice=(2, 1)))) == "2/off 1/off"


def test_either_colour_gets_the_same_advice():
    white = bg.GameState(START, bg.Player.WHITE, (5, 2), bg.Cube(2, bg.Player.WHITE), (1, 4), 7)
    black = bg.GameState(START, bg.Player.BLACK, (5, 2), bg.Cube(2, bg.Player.BLACK), (4, 1), 7)
    assert coach.Coach(1).rank(white) == coach.Coach(1).rank(black)


def test_hypergammon_needs_an_evaluator_that_knows_it():
    game = bg.Game(variant=bg.HYPERGAMMON, dice=bg.RandomDice(1))
    game.roll()
    for ask in (coach.Coach().rank, coach.Coach().choose, coach.Coach().rollout):
        with pytest.raises(bg.InvalidPositionError, match=r"15 checkers a side.*Hypergammon"):
            ask(game.state)
    with pytest.raises(bg.InvalidPositionError, match="Hypergammon"):
        coach.Coach().review(game)
    assert coach.Coach(evaluator=by_pips).choose(game.state) in game.legal_plays()


def test_a_users_evaluator_is_not_asked_about_finished_games():
    def careful(boards):
        assert not batch.outcomes(boards).any()
        return np.tile([1.2, 1.1, -0.1, 0.3, 0.4], (len(boards), 1))

    position = bg.Position.from_points({2: 1, 1: 1}, {1: 1})
    best = coach.Coach(evaluator=careful).rank(bg.GameState(position, dice=(2, 1)))[0]
    assert (str(best.play), best.equity) == ("2/off 1/off", pytest.approx(1))
    stray = coach.Coach(0, evaluator=careful).rank(bg.GameState(START, dice=(2, 1)))[0]
    assert stray.probabilities == (0, 0, 0, 1, 0)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(lambda b: np.zeros((len(b), 2)), "shape"), (lambda b: by_pips(b) * np.nan, "NaN")],
)
def test_an_evaluators_bad_answer_is_named(answer, cause):
    with pytest.raises(bg.BackgammonError, match=cause):
        coach.Coach(evaluator=answer).rank(bg.GameState(START, dice=(2, 1)))


def test_bad_questions_are_refused():
    for plies in (-1, 4):
        with pytest.raises(bg.BackgammonError, match="plies is from 0 to 3"):
            coach.Coach(plies)
    for options in ({"plies": 1.5}, {"evaluator": "gnubg"}):
        with pytest.raises(TypeError, match=next(iter(options))):
            coach.Coach(**options)
    with pytest.raises(TypeError, match="GameState"):
        coach.Coach().rank(START)
    with pytest.raises(bg.IllegalActionError, match="not rolled"):
        coach.Coach().rank(bg.GameState(START))
    with pytest.raises(bg.IllegalActionError, match="over"):
        coach.Coach().rank(bg.GameState(bg.Position.from_points({6: 1}, {})))


def test_the_coach_is_a_bot_that_pickles_small():
    saved = pickle.dumps(coach.Coach(0))
    assert len(saved) < 500
    bot = pickle.loads(saved)
    assert repr(bot) == "Coach(plies=0)"
    result = bots.duel(bot, bots.GreedyBot(by_pips), games=20, seed=0)
    assert result.points_per_game > 0.5


@pytest.mark.parametrize("scale", [100, -3, 2.5])
def test_numbers_that_are_not_probabilities_are_refused(scale):
    with pytest.raises(bg.BackgammonError, match="not probabilities"):
        coach.Coach(0, evaluator=lambda rows: scale * by_pips(rows) + 0.1).value(
            bg.GameState(START)
        )


@pytest.mark.parametrize("plies", range(4))
def test_a_race_that_is_all_but_decided_takes_the_most_checkers_off(plies):
    state = xgid.loads("XGID=-EDC-A----B----------a-cg-:1:1:-1:42:0:0:0:0:10")
    assert str(coach.Coach(plies).rank(state)[0].play) == "4/off 2/off"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@pytest.mark.usefixtures("_ctrl_c_is_heard")
def test_a_signal_stops_a_rollout_of_hours():
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            coach.Coach().rollout(bg.GameState(START), plies=3, progress=False)
    finally:
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("plies", [0, 1, 2])
def test_many_rows_are_evaluated_as_single_states_without_a_cube(data, plies):
    over = bg.Position.from_points({6: 1}, {})
    rows = np.load(data / "games.npz")["boards"][::1500]
    judge = coach.Coach(plies)
    found = judge.evaluate([*rows, over])
    for row, chances in zip(rows, found, strict=False):
        state = bg.GameState(bg.Position(row), variant=CUBELESS)
        assert chances == pytest.approx(judge.value(state).probabilities, abs=1e-3)
    assert (found.dtype, found[-1].tolist()) == (np.float32, [0] * 5)
    assert judge.evaluate([]).shape == (0, 5)


def test_a_coachs_evaluate_is_an_evaluator_and_runs_on_an_executor(data):
    rows, shallow = np.load(data / "games.npz")["boards"][::8], coach.Coach(1)
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(shallow.evaluate(rows, executor=pool), shallow.evaluate(rows))
    stacked = coach.Coach(0, evaluator=pickle.loads(pickle.dumps(shallow.evaluate)))
    np.testing.assert_allclose(stacked.evaluate([START]), shallow.evaluate([START]), atol=1e-6)
    with pytest.raises(bg.InvalidPositionError, match="row 1"):
        shallow.evaluate([START, bg.Position.start(bg.HYPERGAMMON)])
