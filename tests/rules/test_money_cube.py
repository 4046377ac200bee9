"""Beavers, raccoons, automatic doubles and the cube's limit, in games, files and IDs."""

from dataclasses import replace
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import batch, coach, events, formats
from backgammon._analysis.stakes import Stakes
from backgammon.formats import gnubg, json, mat, ogid, sgf, xgid
from game_setups import BLACK, WHITE, game_at, refused, take_turns

FILES = Path(__file__).parents[1] / "formats" / "files"
RULES = replace(bg.TOURNAMENT, beavers=True, raccoons=True)
OFFERS = ["double", "beaver", "raccoon"]


def after(*actions, **rules):
    """White is to roll the second turn, and then these actions follow."""
    game = bg.Game(variant=replace(RULES, **rules), dice=bg.RandomDice(1), first=BLACK)
    take_turns(game)
    for action in actions:
        game.apply({"action": action}, by=game.to_act)
    return game


def clean(load, source):
    problems = []
    loaded = load(source, problems.append)
    assert problems == []
    return loaded


@pytest.mark.parametrize(
    ("offers", "winner", "points"), [(1, WHITE, 1), (2, BLACK, 2), (3, WHITE, 4)]
)
def test_a_drop_costs_the_cube_before_the_last_offer(offers, winner, points):
    result = after(*OFFERS[:offers], "drop").result
    assert result == bg.Result(winner, points, bg.Win.SINGLE, bg.Ending.DROP)


def test_each_offer_is_told_with_the_value_that_it_gives_the_cube():
    told = [event["text"] for event in after(*OFFERS).view(None)["events"][-3:]]
    assert told == ["White doubles to 2.", "Black beavers to 4.", "White raccoons to 8."]


@pytest.mark.parametrize("answer", ["roll", "take"])
def test_a_beaver_is_taken_by_a_roll_or_a_word_and_then_stands(answer):
    game = after("double", "beaver", answer)
    assert (game.cube, game.to_act, game.can_raccoon) == (bg.Cube(4, BLACK), WHITE, False)
    with refused(game, "cannot drop"):
        game.drop()


def test_the_cube_stays_with_the_player_who_beavered():
    game = after(*OFFERS)
    assert game.view(BLACK)["actions"] == ["take", "drop", "resign"]
    game.take(by=BLACK)
    assert (game.cube, game.to_act) == (bg.Cube(8, BLACK), WHITE)


@pytest.mark.parametrize(
    ("actions", "rules", "code"),
    [
        (["raccoon"], {}, "nothing_to_raccoon"),
        (OFFERS, {"raccoons": False}, "no_raccoons"),
        ([*OFFERS, "beaver"], {}, "already_beavered"),
        (OFFERS, {"cube_limit": 4}, "cube_limit"),
        (OFFERS[:2], {"cube_limit": 2}, "cube_limit"),
    ],
)
def test_a_refused_offer_has_a_code_and_a_turkish_text(actions, rules, code):
    game = after(*actions[:-1], **rules)
    with refused(game, "cannot") as caught:
        game.apply({"action": actions[-1]}, by=game.to_act)
    assert caught.value.code == code
    assert "yapılamaz" in caught.value.message("tr")


def test_nobody_doubles_past_the_limit_and_the_coach_counts_the_turns_left():
    game = take_turns(after("double", "take", cube_limit=2))
    with refused(game, "the cube stops at 2"):
        game.double()
    with pytest.raises(bg.BackgammonError, match="limit of 2"):
        replace(game.state, cube=bg.Cube(4, BLACK))
    turns = [Stakes.of(after(cube_limit=limit).state).doubles for limit in (2, 8, 1024)]
    assert (Stakes.of(game.state).doubles, turns) == (0, [1, 3, None])


@pytest.mark.parametrize(
    ("most", "limit", "value"), [(0, None, 1), (2, None, 4), (5, None, 8), (5, 2, 2)]
)
def test_each_tie_doubles_the_centred_cube_up_to_the_agreed_number(most, limit, value):
    rules = bg.Variant(automatic_doubles=most, cube_limit=limit, jacoby=True)
    match = bg.Match(variant=rules)
    game = match.new_game(bg.ScriptedDice([1, 1, 4, 4, 6, 6, 5, 2, 3, 1]))
    game.roll()
    assert game.cube == bg.Cube(value)
    game.resign(bg.Win.GAMMON)
    game.accept()
    assert match.score == (0, value)  # The Jacoby rule still holds.
    for module in (mat, sgf):
        again = clean(module.loads, module.dumps(match))
        assert (again.variant, again.game.cube, again.score) == (rules, game.cube, match.score)


def test_a_game_of_a_session_starts_with_as_much_as_the_rules_allow():
    match = bg.Match(variant=bg.Variant(automatic_doubles=1))
    with refused(match, "at 2 at most", bg.BackgammonError):
        match.new_game(cube=4)
    match.new_game(first=WHITE, cube=2)
    assert json.loads(json.dumps(match)).game.cube == bg.Cube(2)


@pytest.mark.parametrize(
    "rules",
    [
        {"raccoons": True},
        {"cube_limit": 1},
        {"cube_limit": 6},
        {"automatic_doubles": -1},
        {"automatic_doubles": 1, "cube": False},
    ],
)
def test_rules_that_make_no_sense_are_refused(rules):
    with pytest.raises(bg.BackgammonError):
        bg.Variant(**rules)


def test_episodes_honour_automatic_doubles_and_the_limit_and_refuse_raccoons():
    episodes = batch.Episodes(200, variant=bg.Variant(automatic_doubles=3, cube_limit=2), seed=1)
    assert {state.cube for state in episodes.states} == {bg.Cube(1), bg.Cube(2)}
    with pytest.raises(bg.BackgammonError, match="raccoon"):
        batch.Episodes(1, variant=RULES)


def test_a_match_has_no_automatic_doubles():
    with pytest.raises(bg.BackgammonError, match="money sessions"):
        bg.Match(5, variant=bg.Variant(automatic_doubles=1))


@pytest.mark.parametrize("offers", [2, 3])
def test_a_pending_beaver_or_raccoon_reads_back(offers):
    game = after(*OFFERS[:offers])
    state = game.state
    for module in (xgid, gnubg, ogid)[: 2 + state.double_pending]:
        assert module.loads(module.dumps(state), variant=RULES) == state
    assert clean(sgf.loads, sgf.dumps(state)) == state
    assert clean(sgf.loads, sgf.dumps(game)).state == state
    assert clean(mat.loads, mat.dumps(game)).game.state == state
    assert json.loads(json.dumps(bg.Game.from_state(state))).state == state


@pytest.mark.parametrize(
    ("last", "has_cube", "limit"), [(0, False, None), (1, True, 2), (10, True, None)]
)
def test_the_last_field_of_an_xgid_is_the_limit(last, has_cube, limit):
    text = f"XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:{last}"
    state = xgid.loads(text)
    assert (state.can_double, state.variant.cube_limit, xgid.dumps(state)) == (
        has_cube,
        limit,
        text,
    )


@pytest.mark.parametrize("limit", [2, 1024])
def test_a_limit_is_written_and_read(limit):
    match = bg.Match(25, variant=bg.Variant(cube_limit=limit))
    for module in (mat, sgf, json):
        assert module.loads(module.dumps(match)).variant == match.variant


def test_real_files_have_their_cubes():
    match = clean(formats.load, FILES / "raccoon.mat")
    assert (match.game.cube, match.score) == (bg.Cube(8, BLACK), (0, 8))
    assert events.Raccooned(WHITE) in match.game.history
    assert "Doubles => 16" in mat.dumps(match)
    match = clean(formats.load, FILES / "autodouble.sgf")
    assert (match.variant.automatic_doubles, match.game.cube.value, match.score) == (1, 4, (4, 0))
    limited = clean(formats.load, FILES / "cube_limit_2.mat")
    assert (limited.variant.cube_limit, coach.Coach(0).review(limited).mistakes) == (2, ())


def test_a_cube_past_the_files_own_limit_stands_and_is_reported():
    problems = []
    match = mat.loads('; [CubeLimit "4"]\n' + (FILES / "raccoon.mat").read_text(), problems.append)
    assert match.game.cube.value == 8
    assert [each.message for each in problems] == ["the cube goes past its limit of 4; it stands"]


@pytest.mark.parametrize(
    ("points", "answers", "errors", "loss"),
    [
        # The last roll wins 26 times in 36 with these checkers, and 4 times in 36 with those.
        ({2: 2}, ["roll"], ["missed raccoon"], 32 / 36),
        ({2: 2}, ["raccoon", "drop"], [None, "wrong drop"], 4 / 36),
        ({6: 2}, ["take"], ["wrong take"], 20 / 36),
        ({6: 2}, ["drop"], [None], 0),
    ],
)
def test_a_review_judges_the_answers_to_beavers_and_raccoons(points, answers, errors, loss):
    game = game_at(points, {1: 1}, dice=[2, 1], variant=RULES)
    for action in ("double", "beaver", *answers):
        getattr(game, action)()
    review = coach.Coach(0).review(game)
    assert [decision.error for decision in review.decisions[2:]] == errors
    assert review.decisions[-1].loss == pytest.approx(loss, abs=1e-4)
    assert "raccoon" in review.to_html(language="tr")


@pytest.mark.parametrize("doubler", bg.Player)
@pytest.mark.parametrize("is_redouble", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_result_names_the_offer_that_was_dropped(count, is_redouble, doubler):
    cube = bg.Cube(2, doubler) if is_redouble else bg.Cube()
    rules = bg.Variant(beavers=True, raccoons=True)
    game = bg.Game.from_state(
        bg.GameState(bg.Position.start().flip(), turn=doubler, cube=cube, variant=rules)
    )
    for offer in ("double", "beaver", "raccoon")[:count]:
        getattr(game, offer)()
    game.drop()
    assert f"a dropped {offer}" in str(game.result)
