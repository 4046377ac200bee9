import ast
import dataclasses
import itertools
import subprocess

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach
from backgammon._analysis import match_equity
from backgammon._analysis.match_equity import with_cube, without_crawford
from backgammon._analysis.stakes import Stakes
from backgammon._engine.evaluation import Engine
from backgammon._engine.search.limits import UNPRUNED
from backgammon._engine.search.search import StakesTable
from backgammon._engine.search.tree import Tree
from backgammon.formats import xgid

START = bg.Position.start()
WHITE, BLACK = bg.Player
JACOBY = dataclasses.replace(bg.BACKGAMMON, jacoby=True)
BEAVERS = dataclasses.replace(bg.BACKGAMMON, beavers=True)
# The mover has a closed board, and the opponent three checkers on the bar.
CLOSED_OUT = bg.Position.from_points(
    {8: 3, 6: 2, 5: 2, 4: 2, 3: 2, 2: 2, 1: 2}, {25: 3, 13: 4, 8: 3, 6: 5}
)


def stakes(**fields):
    return Stakes.of(bg.GameState(START, **fields))


def match_chances(**fields):
    """The chance to win the match after each of the six ways in which this game can end."""
    return [(payoff + 1) / 2 for payoff in stakes(**fields).payoffs]


def janowski(chances, at):
    """The formula's values, with the efficiency of a position with contact."""
    rows = np.array([START] * len(chances))
    tree = Tree(Engine(), StakesTable(at).packed, None, UNPRUNED)
    return tree.janowski(rows, np.array(chances, np.float32))[:, 0]


def last_roll(points, **fields):
    return bg.GameState(bg.Position.from_points(points, {1: 1}), **fields)


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    ("points", "wins", "doubles", "takes"),
    [
        ({4: 1, 3: 1}, 17, False, True),
        ({5: 1, 2: 1}, 19, True, True),
        ({2: 2}, 26, True, True),
        ({4: 1, 1: 1}, 29, True, False),
    ],
)
def test_on_the_last_roll_double_past_a_half_and_take_with_a_quarter(
    points, wins, doubles, takes, plies
):
    advice = coach.Coach(plies).cube(last_roll(points))
    equity = 2 * wins / 36 - 1
    assert (advice.no_double, advice.double_take) == pytest.approx((equity, 2 * equity), abs=1e-6)
    assert (advice.should_double, advice.should_take, advice.double_drop) == (doubles, takes, 1)


def test_the_jacoby_paradox_is_a_double_but_no_redouble():
    position = bg.Position.from_points({5: 1, 2: 1}, {6: 1})
    assert coach.Coach().doubles(bg.GameState(position))
    assert not coach.Coach().doubles(bg.GameState(position, cube=bg.Cube(2, WHITE)))


def test_too_good_to_double_unless_jacoby_cancels_the_gammon():
    advice = coach.Coach().cube(bg.GameState(CLOSED_OUT))
    assert advice.no_double > 1.3
    assert (advice.should_double, advice.should_take) == (False, False)
    assert coach.Coach().doubles(bg.GameState(CLOSED_OUT, variant=JACOBY))
    assert not coach.Coach().doubles(
        bg.GameState(CLOSED_OUT, cube=bg.Cube(2, WHITE), variant=JACOBY)
    )


@pytest.mark.parametrize(
    ("points", "answer", "action"),
    [({2: 2}, "raccoon", "raccoon"), ({4: 1, 3: 1}, "take", "roll"), ({6: 2}, "drop", "drop")],
)
def test_the_coach_answers_a_beaver(points, answer, action):
    state = last_roll(points, variant=dataclasses.replace(BEAVERS, raccoons=True))
    state = state.after(bg.Action.DOUBLE).after(bg.Action.BEAVER)
    assert coach.Coach().cube(state).answer.value == answer
    assert coach.Coach().act(bg.Game.from_state(state)).value == action
    assert coach.Coach().takes(state.after(bg.Action.RACCOON)) is True


def test_a_double_from_behind_is_a_beaver_where_those_are_allowed():
    assert coach.Coach().cube(last_roll({6: 2}, variant=BEAVERS)).should_beaver
    assert not coach.Coach().cube(last_roll({6: 2})).should_beaver
    assert not coach.Coach().cube(last_roll({2: 2}, variant=BEAVERS)).should_beaver


def test_a_pending_double_has_the_doublers_figures():
    pending = last_roll({4: 1, 1: 1}, double_pending=True)
    assert coach.Coach().cube(pending) == coach.Coach().cube(last_roll({4: 1, 1: 1}))
    assert not coach.Coach().takes(pending)


def test_for_money_the_size_of_the_cube_does_not_matter():
    small, huge = (bg.GameState(START, cube=bg.Cube(value, WHITE)) for value in (2, 2**2000))
    assert coach.Coach().cube(small) == coach.Coach().cube(huge)


def test_the_table_is_kazaross_xg2():
    assert match_chances(match_length=2) == pytest.approx([0.67736, 1, 1, 0.32264, 0, 0])
    for away, other in itertools.product(range(1, 65), repeat=2):
        pair = [with_cube(*s, post_crawford=False) for s in ((away, other), (other, away))]
        assert sum(pair) == pytest.approx(1, abs=1e-4)


def test_the_table_goes_on_to_64_away_as_gnu_backgammons_does(gnubg, tmp_path):
    (tmp_path / "met.py").write_text("print('table', gnubg.met(64)[:2])")
    printed = subprocess.check_output([gnubg, "-tqr", "-p", tmp_path / "met.py"], text=True)
    before, after = ast.literal_eval(printed.partition("table ")[2].splitlines()[0])
    aways = range(1, 65)
    ours = [[coach.match_equity(mine, theirs) for theirs in aways] for mine in aways]
    np.testing.assert_allclose(ours, before, atol=1e-6)
    np.testing.assert_allclose([coach.match_equity(n, 1, True) for n in aways], after, rtol=1e-4)


def test_a_long_match_is_judged_at_its_own_score():
    state = xgid.loads("XGID=----BEE-BA-------b-eec----:2:-1:-1:00:25:0:0:51:10")
    assert not coach.Coach().takes(state)  # as GNU Backgammon


def test_the_game_after_the_crawford_game_has_the_cube_back():
    score = {"score": (2, 4), "match_length": 5}
    assert match_chances(**score, is_crawford=True) == pytest.approx([0.48803, 0.5, 1, 0, 0, 0])
    # Reaching 1 away leads to the Crawford game, unless the rules have none.
    assert match_chances(score=(3, 3), match_length=5)[0] == pytest.approx(0.67736)
    no_crawford = dataclasses.replace(bg.BACKGAMMON, crawford=False)
    assert match_chances(score=(3, 3), match_length=5, variant=no_crawford)[0] == pytest.approx(
        0.51197
    )


@pytest.mark.parametrize("rules", [bg.BACKGAMMON, bg.Variant(crawford=False)], ids=repr)
def test_the_table_agrees_with_the_search_of_a_new_game_at_each_score(rules):
    for score in itertools.combinations(range(2, 9), 2):
        states = [
            bg.GameState(START, turn, score=score, match_length=10, variant=rules)
            for turn in bg.Player
        ]
        white, black = (Stakes.of(s).match_chance(coach.Coach(1).value(s).equity) for s in states)
        before = dataclasses.replace(states[1], score=(score[0], score[1] - 1))
        assert (black + 1 - white) / 2 == pytest.approx(
            Stakes.of(before).match_chance(1), abs=0.012
        )


@pytest.mark.parametrize("crawford", [True, False])
def test_owning_the_cube_never_lowers_the_value_however_much_a_gammon_is_worth(crawford):
    rules = bg.Variant(crawford=crawford)
    chances = [(win, win / 2, 0, (1 - win) / 2, 0) for win in np.linspace(0.05, 0.95, 19)]
    for score in itertools.product(range(6), range(8)):
        owned = stakes(match_length=9, score=score, variant=rules, cube=bg.Cube(2, WHITE))
        # With one double left, the other side never gets to use the cube.
        live, dead = (dataclasses.replace(owned, doubles=left) for left in (1, 0))
        assert (janowski(chances, live) >= janowski(chances, dead) - 1e-9).all()
        assert (janowski(chances, live.turned) <= janowski(chances, dead.turned) + 1e-9).all()


def test_without_the_crawford_rule_a_take_needs_the_usual_chances():
    rules = bg.Variant(crawford=False)
    for behind in 1, 3, 5:
        state = bg.GameState(START, match_length=9, score=(6, 6 - behind), variant=rules)
        assert 0.13 < coach.take_point(state) < 0.2
    table = np.array([[without_crawford(a, b) for b in range(1, 65)] for a in range(1, 65)])
    assert (np.diff(table) > 0).all()
    np.testing.assert_allclose(table + table.T, 1)


@pytest.mark.parametrize("plies", [0, 2])
@pytest.mark.parametrize("length", [5, 101])
def test_after_crawford_the_trailer_doubles_at_once_and_the_leader_never(length, plies):
    assert coach.Coach(plies).doubles(
        bg.GameState(START, score=(1, length - 1), match_length=length)
    )
    for position in (START, CLOSED_OUT):
        leading = bg.GameState(position, score=(length - 1, 1), match_length=length)
        assert not coach.Coach(plies).doubles(leading)


def test_two_away_two_away_the_take_point_is_32_percent():
    assert coach.Coach().takes(last_roll({5: 1, 1: 1}, match_length=2))  # 13 of 36
    assert not coach.Coach().takes(last_roll({2: 2}, match_length=2))  # 10 of 36


def test_tavla_has_its_own_cubeless_table():
    single, gammon, lose_single, lose_gammon = match_equity.CUBELESS_GAME
    assert single + gammon + lose_single + lose_gammon == pytest.approx(1)
    # Two away against one: win a single game, and start the last one as its winner.
    chances = match_chances(score=(3, 4), match_length=5, variant=bg.TAVLA)
    assert chances == pytest.approx([single + gammon, 1, 1, 0, 0, 0])
    chances = match_chances(match_length=5, variant=bg.TAVLA)
    assert chances[0] < chances[1] == chances[2]


def test_the_cubeless_table_agrees_with_simulated_matches():
    rng = np.random.default_rng(0)
    away, starts = np.tile([5, 3], (100_000, 1)), np.ones(100_000, bool)
    while (playing := (away > 0).all(axis=1)).any():
        ending = rng.choice(4, len(away), p=match_equity.CUBELESS_GAME)
        starts = starts == (ending < 2)
        away[playing, 1 - starts[playing]] -= 1 + ending[playing] % 2
    expected = match_equity.cubeless(5, 3, starts=True)
    assert np.mean(away[:, 0] <= 0) == pytest.approx(expected, abs=0.005)


def test_far_past_the_tables_end_a_match_is_nearly_money():
    race = bg.Position.from_points({6: 5, 5: 5, 4: 5}, {7: 3, 6: 6, 5: 4, 4: 2})
    for cube in (bg.Cube(), bg.Cube(64, WHITE)):
        money = coach.Coach().cube(bg.GameState(race, cube=cube))
        match = coach.Coach().cube(bg.GameState(race, cube=cube, match_length=10**6))
        assert match.double_take == pytest.approx(money.double_take, abs=0.06)


def test_every_score_and_cube_gives_ordered_finite_equities():
    chances = np.array(
        [[w, w / 4, w / 50, (1 - w) / 4, (1 - w) / 50] for w in np.linspace(0, 1, 21)]
    )
    cubes = [bg.Cube(), *(bg.Cube(value, owner) for value in (2, 8, 64) for owner in bg.Player)]
    aways = [1, 2, 3, 4, 5, 8, 25, 26, 63, 64, 70]
    for mine, theirs, cube in itertools.product(aways, aways, cubes):
        at = stakes(cube=cube, score=(70 - mine, 70 - theirs), match_length=70)
        equities = at.normalised(janowski(chances, at))
        assert (np.diff(equities) > 0).all(), (mine, theirs, cube)
        assert equities[0] <= -1 + 1e-9
        assert equities[-1] >= 1 - 1e-9


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"variant": bg.TAVLA}, "no cube"),
        ({"score": (4, 0), "match_length": 5, "is_crawford": True}, "Crawford"),
        ({"cube": bg.Cube(2, BLACK)}, "Black owns"),
        ({"dice": (3, 1)}, "before the roll"),
    ],
)
def test_there_is_no_cube_decision_where_a_double_is_not_allowed(fields, cause):
    state = bg.GameState(CLOSED_OUT, **fields)
    assert not coach.Coach().doubles(state)
    with pytest.raises(bg.IllegalActionError, match=cause):
        coach.Coach().cube(state)


def test_cube_actions_agree_with_gnu_backgammon(gnubg, data):
    boards = np.load(data / "games.npz")["boards"]
    wins = coach.evaluate(boards)[:, 0]
    scores = itertools.cycle([((0, 0), None), ((0, 0), 7), ((1, 3), 5), ((5, 2), 7)])
    states = [
        bg.GameState(bg.Position(row), score=score, match_length=length)
        for row, (score, length) in zip(
            boards[(wins > 0.6) & (wins < 0.85)][::50][:60], scores, strict=False
        )
    ]
    ours = coach.Coach()
    with bots.GnubgBot(program=gnubg) as theirs:
        doubles = [(ours.doubles(state), theirs.doubles(state)) for state in states]
        takes = [(ours.takes(state), theirs.takes(state)) for state in states]
    for answers in (doubles, takes):
        assert 10 < sum(judge for _, judge in answers) < 50
        assert np.mean([mine == judge for mine, judge in answers]) >= 0.9


@pytest.mark.parametrize(("jacoby", "accepted"), [(False, False), (True, True)])
def test_a_single_resignation_is_enough_where_jacoby_cancels_the_gammon(jacoby, accepted):
    state = bg.GameState(
        bg.Position.from_points({1: 2}, {13: 15}),
        variant=bg.Variant(jacoby=jacoby),
        resignation=bg.events.Resigned(bg.Player.BLACK, bg.Win.SINGLE),
    )
    assert coach.Coach().accepts(state) is accepted


def test_money_equities_are_janowskis_formulas():
    win, won, lost, efficiency = 0.55, 1.3, 1.2, 0.68
    chances = [[win, 0.3 * win, 0, 0.2 * (1 - win), 0]]
    owned = win * (won + lost + efficiency / 2) - lost
    for owner, value in ((WHITE, owned), (BLACK, owned - efficiency / 2)):
        assert janowski(chances, stakes(cube=bg.Cube(2, owner))) == pytest.approx(value, abs=1e-6)


def test_match_equity_is_the_table_between_games():
    assert coach.match_equity(1, 2) == pytest.approx(0.67736)
    assert coach.match_equity(2, 1, post_crawford=True) == pytest.approx(0.48803)
    assert (coach.match_equity(0, 3), coach.match_equity(3, 0)) == (1, 0)
    for away, cause in (((65, 1), "64"), ((-1, 1), "least"), ((0, 0), "one"), ((2, 2, True), "1")):
        with pytest.raises(bg.BackgammonError, match=cause):
            coach.match_equity(*away)


def test_the_value_is_that_of_the_right_cube_action_with_or_without_a_cube():
    ours = coach.Coach()
    assert ours.value(last_roll({2: 2})).equity == pytest.approx(8 / 9)
    assert ours.value(last_roll({4: 1, 1: 1})).equity == pytest.approx(1)
    for fields in ({"variant": bg.TAVLA}, {"cube": bg.Cube(2, BLACK)}, {"match_length": 1}):
        assert ours.value(last_roll({2: 2}, dice=(1, 2), **fields)).equity == pytest.approx(4 / 9)


@pytest.mark.parametrize("plies", [1, 2])
@pytest.mark.parametrize("jacoby", [False, True])
@pytest.mark.parametrize("board", ["ttsKADC+bRsAAA", "Pg8AANpuOwQAAA", "bJsSgEXG7YYAGA"])
def test_a_take_is_worth_what_the_game_is_worth_after_it(board, jacoby, plies):
    """GNU Backgammon drops all three. A player who may still cash would choose safer plays."""
    state = bg.GameState(bg.Position.from_id(board), variant=bg.Variant(jacoby=jacoby))
    judge = coach.Coach(plies)
    after = judge.value(state.after(bg.Action.DOUBLE).after(bg.Action.TAKE))
    assert judge.cube(state).double_take == pytest.approx(2 * after.equity, abs=1e-6)
    assert not judge.cube(state).should_take


@pytest.mark.parametrize("plies", [1, 2])
def test_the_value_and_the_rollout_of_a_drop_are_one_point(plies):
    state, judge = bg.GameState(bg.Position.from_id("ttsKADC+bRsAAA")), coach.Coach(plies)
    assert judge.value(state).equity == judge.rollout(state, games=36).equity == 1


def test_a_play_is_worth_what_the_opponents_cube_decision_leaves():
    state = bg.formats.parse_id("XGID=-GaB-C---a---------cccbb--:0:0:-1:41:0:0:0:0:10")
    each = coach.Coach(1).rank(state)[0]
    advice = coach.Coach(1).cube(state.after(each.play))
    best = max(advice.no_double, advice.equities[advice.answer])
    assert each.equity == pytest.approx(-best, abs=1e-6)
