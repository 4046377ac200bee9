import copy
import pickle
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon import Win
from backgammon.formats import json
from game_setups import BLACK, MONEY, WHITE, concede, refused, snapshot, take_turns


def test_a_match_ends_when_a_player_reaches_its_length():
    match = bg.Match(3)
    assert (match.game, match.games, match.winner) == (None, (), None)
    concede(match, BLACK)
    concede(match, WHITE, Win.GAMMON)
    assert (match.score, match.is_over) == ((2, 1), False)
    last = concede(match, WHITE, Win.BACKGAMMON)
    assert (match.score, match.winner, match.game) == ((5, 1), WHITE, last)
    assert match.winner
    assert [game.state.score for game in match.games] == [(0, 0), (0, 1), (2, 1)]
    with refused(match, "the match is over"):
        match.new_game()


def test_a_money_session_never_ends_and_has_no_crawford_game():
    match = bg.Match(None, variant=MONEY)
    for _ in range(30):
        concede(match, WHITE)
        assert (match.is_over, match.is_crawford, match.winner) == (False, False, None)
    assert match.score == (30, 0)


@pytest.mark.parametrize("option", ["jacoby", "beavers"])
def test_a_match_refuses_the_money_options(option):
    with pytest.raises(bg.BackgammonError, match="money"):
        bg.Match(5, variant=replace(bg.BACKGAMMON, **{option: True}))


def test_one_game_is_played_at_a_time_and_a_refusal_spares_the_dice():
    match = bg.Match(5)
    match.new_game()
    dice = bg.FairDice()
    with refused(match, "not over"):
        match.new_game(dice=dice)
    with refused(match, "not over"):
        match.set_score((1, 1))
    assert bg.Game(dice=dice).commitment == dice.commitment


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TAVLA])
@pytest.mark.parametrize("winner", bg.Player)
def test_the_last_winner_starts_the_next_game(variant, winner):
    match = bg.Match(5, variant=variant)
    concede(match, winner.opponent)
    concede(match, winner)
    game = match.new_game(dice=bg.ScriptedDice([4, 4]))
    assert (game.turn, game.can_double, game.roll()) == (winner, False, bg.Dice(4, 4))


def test_each_tournament_game_has_its_own_roll_off():
    match = bg.Match(5, variant=bg.TOURNAMENT)
    concede(match, WHITE)
    game = match.new_game(dice=bg.ScriptedDice([1, 6]))
    assert (game.roll(), game.turn) == (bg.Dice(6, 1), BLACK)


def test_first_overrides_who_starts():
    match = bg.Match(5)
    concede(match, WHITE)
    assert match.new_game(first=BLACK).turn is BLACK


def end_by_drop(game):
    take_turns(game).double()
    game.drop()


def end_by_resignation(game):
    game.resign(by=WHITE)
    game.accept()


def end_by_bear_off(game):
    take_turns(game).set_position(bg.Position.from_points({1: 1}, {6: 5}))
    take_turns(game)


@pytest.mark.parametrize(
    "end", [end_by_drop, end_by_resignation, end_by_bear_off, lambda g: g.adjudicate(BLACK, 1)]
)
def test_the_crawford_game_follows_however_the_game_before_ended(end):
    match = bg.Match(5, score=(1, 3))
    end(match.new_game(first=WHITE))
    assert (match.score, match.is_crawford) == ((1, 4), True)
    game = take_turns(match.new_game())
    assert game.state.is_crawford
    with refused(match, "Crawford"):
        game.double()


def test_there_is_no_second_crawford_game():
    match = bg.Match(5, score=(3, 0))
    for winner in (WHITE, BLACK, BLACK, BLACK, BLACK, BLACK):
        concede(match, winner)
    flags = [game.state.is_crawford for game in match.games]
    assert flags == [False, True, False, False, False, False]
    assert not match.is_crawford


def test_the_cube_is_back_after_the_crawford_game():
    match = bg.Match(5, score=(4, 0))
    concede(match, BLACK)
    assert take_turns(match.new_game()).can_double


@pytest.mark.parametrize("variant", [bg.TAVLA, replace(bg.BACKGAMMON, crawford=False)])
def test_without_the_rule_there_is_no_crawford_game(variant):
    match = bg.Match(2, variant=variant)
    concede(match, WHITE)
    assert not match.is_crawford
    assert take_turns(match.new_game()).can_double is variant.cube


@pytest.mark.parametrize(
    ("length", "score", "crawford"),
    [
        (5, (4, 0), True),
        (5, (0, 4), True),
        (5, (4, 1), False),
        (5, (4, 4), False),
        (5, (3, 0), False),
        (1, (0, 0), False),
        (None, (4, 0), False),
    ],
)
def test_a_starting_score_is_crawford_only_where_it_must_be(length, score, crawford):
    assert bg.Match(length, score=score).is_crawford is crawford


@pytest.mark.parametrize(("score", "crawford"), [((4, 2), True), ((4, 0), False)])
def test_a_match_may_be_told_whether_it_starts_with_the_crawford_game(score, crawford):
    match = bg.Match(5, score=score, is_crawford=crawford)
    assert concede(match, BLACK).state.is_crawford is crawford
    assert not match.is_crawford


@pytest.mark.parametrize(
    ("length", "options"),
    [
        (0, {}),
        (-3, {}),
        (5, {"score": (5, 0)}),
        (5, {"score": (-1, 0)}),
        (5, {"score": (1, 2, 3)}),
        (5, {"score": (3, 0), "is_crawford": True}),
        (5, {"score": (4, 4), "is_crawford": True}),
        (None, {"is_crawford": True}),
        (5, {"players": ["north"]}),
    ],
)
def test_an_impossible_match_is_refused(length, options):
    with pytest.raises(bg.BackgammonError):
        bg.Match(length, **options)


def test_correcting_the_latest_result_moves_score_crawford_and_starter():
    match = bg.Match(3)
    game = concede(match, WHITE, Win.BACKGAMMON)
    assert match.winner is WHITE
    game.adjudicate(BLACK, 2)
    assert (match.score, match.winner, match.is_crawford) == ((0, 2), None, True)
    game.adjudicate(BLACK, 1)
    assert (match.score, match.is_crawford) == ((0, 1), False)
    assert match.new_game().turn is BLACK


@pytest.mark.parametrize("move_on", [bg.Match.new_game, lambda match: match.set_score((2, 2))])
def test_a_game_cannot_change_once_the_match_has_moved_on(move_on):
    match = bg.Match(5)
    game = match.new_game(first=WHITE)
    end_by_bear_off(game)
    move_on(match)
    with refused(match, "moved on"):
        game.adjudicate(WHITE, 1)
    with refused(match, "moved on"):
        game.undo()


def test_a_score_that_is_set_can_end_a_match_and_reopen_it():
    match = bg.Match(5)
    concede(match, BLACK)
    match.set_score((5, 1))
    assert match.winner is WHITE
    with refused(match, "both players"):
        match.set_score((5, 6))
    match.set_score((2, 1))
    assert concede(match, WHITE).turn is BLACK
    assert match.score == (3, 1)
    assert match.history[1:3] == (
        bg.events.ScoreSet((5, 1), False),
        bg.events.ScoreSet((2, 1), False),
    )


def test_a_score_that_is_set_brings_the_crawford_game_once_at_most():
    match = bg.Match(5)
    match.set_score((4, 1))
    match.set_score((4, 2))
    assert concede(match, BLACK).state.is_crawford
    match.set_score((4, 1))
    assert not match.is_crawford
    match.set_score((3, 1))
    concede(match, WHITE)
    assert (match.score, match.is_crawford) == ((4, 1), False)
    match.set_score((4, 2))
    assert not match.is_crawford
    match.set_score((4, 1), is_crawford=True)
    assert match.is_crawford


def forfeit_a_game(match):
    match.new_game()
    match.forfeit(BLACK)


def lose_on_time(match):
    match.new_game(first=BLACK).roll()
    match.set_time(BLACK, 0)
    assert match.check_time() is BLACK


@pytest.mark.parametrize("typo", [(4, 4), (5, 0), (0, 4), (3, 0), (4, 5), (4, 2)])
@pytest.mark.parametrize(
    ("happen", "is_due"),
    [
        (lambda match: None, True),
        (lambda match: (match.new_game(), match.abandon_game()), True),
        (forfeit_a_game, True),
        (lose_on_time, True),
        (lambda match: concede(match, BLACK), False),
        (lambda match: concede(match, WHITE), False),
        (lambda match: (concede(match, BLACK), forfeit_a_game(match)), False),
        (lambda match: match.set_score((4, 0), is_crawford=False), False),
        (lambda match: (concede(match, BLACK), match.set_score((4, 1), is_crawford=True)), True),
    ],
)
def test_only_a_game_or_the_director_uses_up_the_crawford_game(happen, is_due, typo):
    match = bg.Match(5, clock=bg.Clock(600, 0), timer=lambda: 0)
    match.new_game().adjudicate(WHITE, 4)
    happen(match)
    match.set_score(typo)
    for each in (json.loads(json.dumps(match)), match):
        each.set_score((4, 1))
        assert each.is_crawford is is_due


def test_a_match_that_starts_after_the_crawford_game_gets_none_from_a_mistyped_score():
    match = bg.Match(5, score=(4, 1))
    match.set_score((3, 1))
    match.set_score((4, 2))
    assert not match.is_crawford


def test_a_start_that_is_corrected_to_below_match_point_has_its_crawford_game_to_come():
    match = bg.Match(5, score=(4, 1))
    match.set_score((3, 1))
    concede(match, WHITE)
    assert (match.score, match.is_crawford) == ((4, 1), True)
    match.set_score((4, 2))
    assert match.is_crawford


def test_an_abandoned_game_scores_nothing_and_does_not_use_up_the_crawford_game():
    match = bg.Match(2)
    with refused(match, "none is in progress"):
        match.abandon_game()
    concede(match, BLACK)
    game = take_turns(match.new_game())
    match.abandon_game()
    for action in (game.roll, game.resign, game.undo):
        with refused(match, "abandoned|moved on"):
            action()
    assert (game.phase, game.to_act, game.can_double) == (bg.Phase.ABANDONED, None, False)
    assert (game.result, match.score, match.is_crawford) == (None, (0, 1), True)
    assert match.new_game().turn is BLACK


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda match: pickle.loads(pickle.dumps(match))]
)
def test_a_copied_match_keeps_its_own_score(duplicate):
    match = bg.Match(5, players=("north", "south"))
    concede(match, WHITE)
    take_turns(match.new_game(dice=bg.FairDice()))
    before = snapshot(match)
    twin = duplicate(match)
    assert snapshot(twin) == before
    twin.game.adjudicate(BLACK, 2)
    assert (twin.score, twin.games[-1].is_over) == ((1, 2), True)
    assert snapshot(match) == before


@pytest.mark.parametrize("offer", [bg.Game.resign, bg.Game.double])
def test_an_abandoned_game_shows_no_open_offer(offer):
    match = bg.Match(5)
    game = match.new_game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    game.roll()
    game.play("8/5 6/5")
    offer(game)
    state = game.state
    match.abandon_game()
    assert (game.state, game.view(None)["resignation"]) == (state, None)
    for shown in (str(game), game._repr_svg_()):
        assert "The game was abandoned" in shown
        assert not any(word in shown for word in ("offer", "double"))


def test_a_forfeit_between_games_closes_the_last_game():
    match = bg.Match(5)
    match.new_game().adjudicate(bg.Player.WHITE, 1)
    match.forfeit(bg.Player.WHITE)
    with pytest.raises(bg.IllegalActionError) as refusal:
        match.game.adjudicate(bg.Player.WHITE, 2)
    assert refusal.value.code == "game_closed"
