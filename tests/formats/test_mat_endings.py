"""Positions that a comment sets, and the ways in which sites write the end of a game."""

import io

import pytest

import backgammon as bg
from backgammon import events, formats
from backgammon.formats import mat, notes
from transcripts import SAMPLE, read, summary, transcript

WHITE, BLACK = bg.Player
OPENING = ("31: 8/5 6/5", "42: 8/4 6/4")
DOUBLED = ("Doubles => 2", "Takes")
RACE = "; Set Pos=-B--------------------aa--/0"
# North's last checker, against fifteen of which one is still in north's home board.
BACKGAMMON = "; Set Pos=-Aa----------------n------/0"


def set_up(comment, *rows, **options):
    """A transcript with the comment on line 4, before its rows."""
    lines = transcript(*rows, **options).splitlines(keepends=True)
    return "".join([*lines[:3], comment + "\n", *lines[3:]])


def clean(text):
    match, problems = read(text)
    assert problems == []
    assert summary(read(mat.dumps(match))[0]) == summary(match)
    return match


@pytest.mark.parametrize("line", [0, 1, 2, 3])
def test_set_pos_gives_the_start_wherever_it_stands_before_the_rows(line):
    lines = transcript(("21: 1/0 1/0", ""), ("Wins 1 point", "")).splitlines()
    game = clean("\n".join([*lines[:line], RACE, *lines[line:]])).game
    assert game.history[0].position == bg.Position.from_points({1: 2}, {3: 1, 2: 1})
    assert game.result == bg.Result(WHITE, 1, bg.Win.SINGLE, bg.Ending.BEAR_OFF)


def test_capitals_are_the_left_player_even_if_the_right_one_starts():
    game = clean(set_up(RACE, ("", "32: 3/0 2/0"), ("", "Wins 1 point"))).game
    assert (game.result.winner, game.result.ending) == (BLACK, bg.Ending.BEAR_OFF)


def test_set_pos_applies_even_where_the_plays_fit_the_usual_start():
    game = clean(set_up("; Set Pos=-b----E-C---eF---c-e----A-/0", OPENING)).game
    assert game.position.pips == (152, 161)


@pytest.mark.parametrize(("code", "owner"), [("-1", WHITE), ("1", BLACK)])
def test_a_cube_that_is_set_gives_a_lone_game_or_else_a_problem(code, owner):
    text = set_up(RACE[:-1] + code, ("21: 1/0 1/0", ""), ("Wins 2 points", ""))
    game = formats.load(io.StringIO(text), on_problem=pytest.fail)
    assert (game.cube, game.result.ending) == (bg.Cube(2, owner), bg.Ending.BEAR_OFF)
    match, (problem,) = read(text)
    assert (match.score, problem.line, "cube is set to 2" in problem.message) == ((2, 0), 4, True)


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        (RACE, "position is changed"),
        ("; Set Pos=-B--aa/0", "not a position"),
        ("; Set Pos=-OO-------------------aa--/0", "30 checkers"),
        ("; Set Cube=4", "not a position"),
        ('; [Crawford "Off"]', "cannot change"),
    ],
)
def test_a_comment_that_changes_a_game_in_progress_is_reported(comment, cause):
    _, (problem,) = read(transcript(OPENING) + comment)
    assert (problem.line, cause in problem.message) == (5, True)


def test_a_rule_that_is_neither_on_nor_off_is_reported():
    _, (problem,) = read('; [Crawford "Sometimes"]\n' + SAMPLE)
    assert (problem.line, problem.game, "Sometimes" in problem.message) == (1, 0, True)


def test_other_comments_are_kept_with_the_play_before_them():
    match = clean("; Club night\n" + transcript(OPENING) + "; The usual reply.")
    assert match.notes == notes.Notes(
        comment="Club night", decisions=(notes.Note(1, 3, "The usual reply."),)
    )


@pytest.mark.parametrize("unused", ["0/0", "Off/Off", "0/0(3)"])
def test_a_die_with_nothing_left_to_move_is_no_move(unused):
    game = clean(set_up(BACKGAMMON, (f"66: 1/0 {unused}", ""), ("Wins 3 points", ""))).game
    assert game.result.ending is bg.Ending.BEAR_OFF


@pytest.mark.parametrize("written", [2008, 100, 5])
def test_impossible_points_that_win_the_match_are_a_resigned_match(written):
    rows = OPENING, DOUBLED, ("61: 13/7 8/7", "66: ????"), (f"Wins {written} point", "")
    match, (problem,) = read(transcript(*rows, length=5, score=(3, 3)))
    assert (match.score, match.game.result.ending) == ((5, 3), bg.Ending.RESIGNATION)
    assert "resigned match" in problem.message


def test_a_resigned_match_that_no_resignation_covers_is_a_ruling_for_what_is_needed():
    match, _ = read(transcript(OPENING, ("", "Wins 100 points"), length=9, score=(0, 2)))
    assert (match.score, match.game.result.ending) == ((0, 9), bg.Ending.RULING)


@pytest.mark.parametrize(("written", "score"), [(1, 5), (2, 6), (5, 7)])
def test_a_game_whose_points_were_capped_keeps_its_real_ending(written, score):
    rows = ("21: 1/0", ""), (f"Wins {written} points", "")
    match, (problem,) = read(set_up(BACKGAMMON, *rows, length=5, score=(4, 0)))
    assert match.game.result == bg.Result(WHITE, 3, bg.Win.BACKGAMMON, bg.Ending.BEAR_OFF)
    assert (match.score, "the rules give 3" in problem.message) == ((score, 0), True)
    assert summary(clean(mat.dumps(match))) == summary(match)


NEXT_GAME = " Game 2\n north : {}       south : {}\n  1) 31: 8/5 6/5\n"


@pytest.mark.parametrize(("following", "oddities"), [("", 1), (NEXT_GAME.format(1, 0), 0)])
def test_a_win_beside_the_last_bear_off_is_that_players(following, oddities):
    match, problems = read(set_up(RACE, ("21: 1/0 1/0", "Wins 1 point")) + following)
    assert (match.games[0].result.ending, match.score) == (bg.Ending.BEAR_OFF, (1, 0))
    assert len(problems) == oddities


@pytest.mark.parametrize("score", [(1, 0), (0, 1)])
def test_where_the_column_and_the_board_disagree_the_next_score_decides(score):
    text = set_up(RACE, ("21: 1/0 1/0", ""), ("", "Wins 1 point")) + NEXT_GAME.format(*score)
    match, (problem,) = read(text)
    assert (match.games[0].result.winner, problem.line) == (score.index(1), 6)


def test_a_ruling_beside_the_last_bear_off_may_go_against_the_board():
    text = set_up(RACE, ("21: 1/0 1/0", "Wins 1 point")) + '; [Ending "Ruling"]'
    assert clean(text).score == (0, 1)


@pytest.mark.parametrize("player", bg.Player)
def test_the_dummy_roll_with_which_release_1_0_set_a_position_is_still_read(player):
    entry = f"00: Illegal play (7;0;1;0;0;a;b;0;0;0;1;0;0;2;{'0;' * 22}-1;0;0;0;)"
    game = clean(transcript((entry, "") if player is WHITE else ("", entry))).game
    assert (game.turn, game.position) == (player, bg.Position.from_points({1: 2}, {1: 1}))


def test_half_a_play_is_illegal_if_the_game_goes_on_or_has_no_result():
    for rows in [("62: 24/18", "42: 8/4 6/4"), ("Wins 1 point", "")], [("62: 24/18", "")]:
        match, (problem,) = read(transcript(*rows))
        assert isinstance(match.game.history[1], events.PositionSet)
        assert "not a legal play" in problem.message


@pytest.mark.parametrize("form", [mat, formats.sgf])
@pytest.mark.parametrize("is_taken", [False, True])
@pytest.mark.parametrize("ending", [16, *bg.Win], ids=repr)
def test_a_game_that_ends_after_a_raccoon_keeps_its_answer_or_has_none(form, is_taken, ending):
    match = bg.Match(variant=bg.Variant(beavers=True, raccoons=True))
    game = match.new_game(first=WHITE, dice=bg.ScriptedDice([3, 1]))
    game.roll()
    game.play("8/5 6/5")
    for action in [game.double, game.beaver, game.raccoon] + [game.take] * is_taken:
        action()
    if isinstance(ending, bg.Win):
        game.resign(ending, by=WHITE)
        game.accept()
    else:
        game.adjudicate(BLACK, ending)
    again = form.loads(form.dumps(match)).games[0]
    assert again.result == game.result
    assert [*map(type, again.history)] == [*map(type, game.history)]


def test_a_loss_beside_the_last_play_is_a_guess_unless_the_next_score_decides():
    text = transcript(("31: 8/5 6/5", "Losses 1 point"))
    _, (problem,) = read(text)
    assert "who lost" in problem.message
    assert clean(text + NEXT_GAME.format(0, 1)).games[0].result.winner is bg.Player.BLACK
