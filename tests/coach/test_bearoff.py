import functools
import itertools
import json
from collections import Counter

import numpy as np
import pytest

import backgammon as bg
from backgammon import coach
from backgammon._engine.network.network import bearoff
from backgammon._engine.search import search
from backgammon.formats import xgid


def home(mover, opponent=None):
    return bg.Position.from_points(mover, opponent or {1: 1})


@pytest.mark.parametrize(
    ("points", "rolls"),
    [({6: 1}, 1.25), ({6: 2}, 2.109611), ({4: 1, 5: 2, 6: 3}, 4.671102), ({1: 15}, 6.979592)],
)
def test_mean_rolls_are_the_published_ones(points, rolls):
    assert coach.rolls_to_bear_off(home(points)) == pytest.approx(rolls, abs=1e-6)


def test_every_home_board_has_its_own_distribution():
    boards = np.array(list(itertools.combinations_with_replacement(range(7), 15)))
    rows = np.zeros((len(boards), 28), np.int8)
    for point in range(1, 7):
        rows[:, point] = (boards == point).sum(axis=1)
    chances = np.array([bearoff().rolls(row) for row in rows])
    assert len(rows) == len(bearoff()) == 54_264
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)
    # No roll moves more than 24 pips or takes more than four checkers off.
    soonest = (chances > 0).argmax(axis=1)
    assert (soonest >= np.maximum(rows[:, :7] @ np.arange(7) / 24, rows.sum(axis=1) / 4)).all()


def test_mean_rolls_agree_with_gnubg_nn():
    gnubg_nn = pytest.importorskip("gnubg_nn")
    for number in range(1, 54_264, 271):
        counts = gnubg_nn.bearoff_id_2_pos(number)
        chances = gnubg_nn.bearoff_probabilities(number)
        theirs = sum(rolls * chance for rolls, chance in enumerate(chances, 1))
        ours = coach.rolls_to_bear_off(home(dict(enumerate(counts, 1))))
        assert ours == pytest.approx(theirs, abs=2e-3)


@functools.cache
def exact_win(position):
    if position.is_over:
        return 0.0
    return sum(
        dice.probability * max(1 - exact_win(play.after) for play in position.legal_plays(dice))
        for dice in bg.Dice.all()
    )


@pytest.mark.parametrize(
    ("mover", "opponent"), [({6: 2}, {5: 1, 4: 1}), ({2: 4}, {1: 3}), ({5: 1, 3: 2}, {6: 1, 1: 2})]
)
def test_short_bear_offs_match_exhaustive_search(mover, opponent):
    position = home(mover, opponent)
    assert coach.evaluate([position])[0, 0] == pytest.approx(exact_win(position), abs=1e-3)


def test_a_gammon_is_lost_unless_the_roll_takes_a_checker_off():
    # One checker must go six pips: any six, 5-1, 4-2, 3-3 or 2-2. That is 17 rolls.
    position = home({6: 15}, {1: 2})
    assert coach.evaluate([position])[0].tolist() == pytest.approx([0, 0, 0, 19 / 36, 0])
    assert coach.evaluate([position.flip()])[0].tolist() == [1, 1, 0, 0, 0]
    three_left = home({1: 3}, {6: 15})
    assert coach.evaluate([three_left])[0, 1] == pytest.approx(1 / 6 + 5 / 6 * 19 / 36)


def test_a_side_that_is_not_home_is_refused():
    with pytest.raises(bg.InvalidPositionError, match="home"):
        coach.rolls_to_bear_off(home({7: 1}))
    with pytest.raises(TypeError, match="Position"):
        coach.rolls_to_bear_off("4HPwATDgc/ABMA")


@pytest.mark.parametrize("plies", [0, 2])
def test_short_bear_offs_for_money_agree_with_gnu_backgammons_database(data, plies):
    for line in map(json.loads, (data / "bearoffs.jsonl").read_text().splitlines()):
        advice = coach.Coach(plies).cube(xgid.loads(line["xgid"]))
        ours = advice.probabilities.win, advice.no_double, advice.double_take
        assert ours == pytest.approx(
            (line["win"], line["no_double"], line["double_take"]), abs=3e-4
        )


@functools.cache
def match_chance(state):
    """Straight from the rules: the chance that the player on turn wins the match."""
    if state.is_over:
        needs = [state.match_length - points for points in state.score]
        needs[state.result.winner] = max(needs[state.result.winner] - state.result.points, 0)
        was_crawford = state.match_length - 1 in state.score
        return coach.match_equity(needs[state.turn], needs[state.turn.opponent], was_crawford)
    if not state.can_double or state.cube_is_dead:
        return rolling_chance(state)
    doubled = state.after(bg.Action.DOUBLE)
    taken, dropped = doubled.after(bg.Action.TAKE), doubled.after(bg.Action.DROP)
    return max(rolling_chance(state), min(rolling_chance(taken), match_chance(dropped)))


@functools.cache
def rolling_chance(state):
    rolls = [state.after(dice) for dice in bg.Dice.all()]
    return sum(
        roll.dice.probability * max(1 - match_chance(roll.after(p)) for p in roll.legal_plays())
        for roll in rolls
    )


@pytest.mark.parametrize("score", [(0, 0), (3, 5), (5, 2), (2, 6)])
@pytest.mark.parametrize(
    ("mover", "opponent"), [({1: 6}, {1: 6}), ({6: 1, 2: 2}, {4: 1, 3: 1, 1: 1})]
)
def test_short_bear_offs_at_a_score_match_exhaustive_search(mover, opponent, score):
    state = bg.GameState(home(mover, opponent), score=score, match_length=7)
    doubled = state.after(bg.Action.DOUBLE)
    won = match_chance(doubled.after(bg.Action.DROP))
    lost = coach.match_equity(7 - score[0], 6 - score[1], 6 in score)
    chances = rolling_chance(state), rolling_chance(doubled.after(bg.Action.TAKE))
    advice = coach.Coach().cube(state)
    expected = [(2 * chance - won - lost) / (won - lost) for chance in chances]
    assert [advice.no_double, advice.double_take] == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize("plies", [0, 2])
def test_a_rollout_with_the_cube_matches_exhaustive_search(plies):
    # A side is not yet home, so the games are really played.
    state = bg.GameState(home({7: 1, 1: 4}, {2: 1, 1: 4}), score=(3, 1), match_length=7)
    doubled = state.after(bg.Action.DOUBLE)
    won, lost = match_chance(doubled.after(bg.Action.DROP)), coach.match_equity(4, 5)
    for action, start in (
        (coach.CubeAction.NO_DOUBLE, state),
        (coach.CubeAction.TAKE, doubled.after(bg.Action.TAKE)),
    ):
        result = coach.Coach().rollout(state, action, games=360, plies=plies)
        expected = (2 * rolling_chance(start) - won - lost) / (won - lost)
        assert result.equity == pytest.approx(expected, abs=2 * result.margin + 0.003)
        assert result.margin < 0.02


@functools.cache
def money_equity(state):
    """Straight from the rules: the points that the player on turn wins on average."""
    if state.is_over:
        return state.result.points * (1 if state.result.winner is state.turn else -1)
    if not state.can_double:
        return rolling_equity(state)
    taken = state.after(bg.Action.DOUBLE).after(bg.Action.TAKE)
    return max(rolling_equity(state), min(rolling_equity(taken), state.cube.value))


def rolling_equity(state):
    rolls = [state.after(dice) for dice in bg.Dice.all()]
    return sum(
        roll.dice.probability * max(-money_equity(roll.after(p)) for p in roll.legal_plays())
        for roll in rolls
    )


@pytest.mark.parametrize("owner", [None, *bg.Player])
def test_short_bear_offs_for_money_match_exhaustive_search_whoever_owns_the_cube(owner):
    cube = bg.Cube() if owner is None else bg.Cube(2, owner)
    state = bg.GameState(home({6: 1, 2: 2, 1: 1}, {6: 1, 5: 1, 1: 1}), cube=cube, dice=(2, 1))
    for ranked in coach.Coach(0).rank(state):
        expected = -money_equity(state.after(ranked.play)) / cube.value
        assert ranked.equity == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize("rules", [{}, {"score": (3, 1), "match_length": 7}])
def test_a_bear_off_is_played_as_it_is_ranked_even_where_nothing_is_solved(rules):
    rng, bot = np.random.default_rng(0), coach.Coach(0)
    for _ in range(150):
        sides = [Counter(rng.integers(1, 7, rng.integers(1, 5)).tolist()) for _ in range(2)]
        state = bg.GameState(home(*sides), dice=rng.integers(1, 7, 2).tolist(), **rules)
        ranked = bot.rank(state)
        assert bot.choose(state) == ranked[0].play
        values = [
            r.equity if r.play.after.is_over else -bot.value(state.after(r.play)).equity
            for r in ranked
        ]
        assert values[0] == pytest.approx(max(values), abs=2e-4)


def test_with_a_cube_it_matters_when_a_miss_shows():
    # Two plays win equally often, but one of them makes a later redouble far better.
    state = bg.GameState(home({4: 1, 3: 3, 2: 1}, {6: 1, 2: 2, 1: 1}), dice=(4, 1))
    best, second, *_ = coach.Coach(0).rank(state)
    assert best.probabilities.win == pytest.approx(second.probabilities.win, abs=1e-6)
    assert [best.equity, second.equity] == pytest.approx([-0.407, -0.6001], abs=1e-4)
    before = bg.GameState(state.position)
    assert coach.Coach(0).cube(before).no_double == pytest.approx(rolling_equity(before), abs=1e-5)


def test_the_rolls_of_a_short_bear_off_share_one_solution():
    state = bg.GameState(bg.Position.from_points({5: 2, 3: 2}, {4: 3}), match_length=9)
    before = search._solve_from.cache_info().misses
    coach.Coach(0).roll_equities(state)
    assert search._solve_from.cache_info().misses == before + 1


def test_a_choice_in_a_short_bear_off_uses_the_cube_decisions_solution():
    state = bg.GameState(home({4: 1, 3: 3, 2: 1}, {6: 1, 2: 2, 1: 1}), match_length=13)
    bot, before = coach.Coach(0), search._solve_from.cache_info().misses
    bot.doubles(state)
    bot.choose_many([state.after(dice) for dice in bg.Dice.all()])
    assert search._solve_from.cache_info().misses == before + 1


@pytest.mark.parametrize("level", ["expert", "master", "champion"])
def test_a_solved_bear_off_has_the_level_exact(level):
    position, player = home({6: 1, 4: 1, 2: 1}, {5: 1, 3: 2}), coach.Coach.at_level(level)
    ranked = player.rank(bg.GameState(position, dice=(2, 1)))
    assert {(each.level, each.plies) for each in ranked} == {("exact", ranked[0].plies)}
    assert player.cube(bg.GameState(position)).level == "exact"
