"""A record that breaks the rules is kept as written, and each oddity is reported once."""

import re
import warnings

import pytest

import backgammon as bg
from backgammon import events, formats
from backgammon.formats import mat
from transcripts import SAMPLE, random_match, read, summary, transcript

WHITE, BLACK = bg.Player
OPENING = ("31: 8/5 6/5", "42: 8/4 6/4")
DOUBLED = ("31: 8/5 6/5", "Doubles => 2")
START = {24: 2, 13: 5, 8: 3, 6: 5}


def odd(text, line, cause, game=1):
    """The match in a transcript with just this problem. It must survive both formats too."""
    match, problems = read(text)
    assert [(problem.line, problem.game) for problem in problems] == [(line, game)]
    assert re.search(cause, problems[0].message)
    assert summary(read(mat.dumps(match))[0]) == summary(match)
    assert summary(formats.json.loads(formats.json.dumps(match))) == summary(match)
    return match


def count(game, kind):
    return sum(isinstance(event, kind) for event in game.history)


@pytest.mark.parametrize(
    ("entry", "cause", "points"),
    [
        ("31: 13/7", "not a legal play", {24: 2, 13: 4, 8: 3, 7: 1, 6: 5}),
        ("52: 13/8 6/8", "forwards", {24: 2, 13: 4, 8: 5, 6: 4}),
        ("31: 8/5", "not a legal play", {24: 2, 13: 5, 8: 2, 6: 5, 5: 1}),
        ("31: 10/4 13/10", "not a legal play", {24: 2, 13: 4, 8: 3, 6: 5, 4: 1}),
        ("61: 6/0 6/5", "home", {24: 2, 13: 5, 8: 3, 6: 3, 5: 1}),
        ("31:", "can move", START),
        ("31: Cannot Move", "can move", START),
    ],
)
def test_an_illegal_play_stands_and_the_game_goes_on(entry, cause, points):
    game = odd(transcript((entry, "42: 8/4 6/4")), 4, cause).game
    assert game.history[1] == events.PositionSet(WHITE, bg.Position.from_points(START, points))
    assert count(game, events.Played) == 1


def test_an_illegal_play_hits_where_it_stops():
    game = odd(transcript(("21: 24/23 24/22", "65: 6/3/2")), 4, "not a legal play").game
    assert game.position == bg.Position.from_points(
        {25: 2, 13: 5, 8: 3, 6: 5}, {24: 2, 13: 5, 8: 3, 6: 4, 2: 1}
    )


@pytest.mark.parametrize("bar", ["1", "-1"])
def test_a_position_record_gives_the_board_as_the_next_mover_sees_it(bar):
    cells = [0] * 24
    cells[5], cells[20] = 12, -14
    record = f"7;0;1;0;0;south;north;0;0;0;1;0;{bar};{';'.join(map(str, cells))};2;0;0;"
    game = odd(transcript((f"31: Illegal play ({record})", "")), 4, "marked illegal").game
    assert game.turn is BLACK
    assert game.position == bg.Position.from_points({25: 2, 6: 12}, {25: 1, 4: 14})


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("31: 20/17 6/5", "no checker"),
        ("55: 24/19 24/19", "opponent's point"),
        ("31: 8/5 six", "not a move"),
        ("31: 99/5", "no point 99"),
        ("71: 13/6 6/5", "7"),
        ("3l: 8/5 6/5", "neither a roll"),
        ("31: ???", "not recorded"),
        ("31: Illegal play (1;2;3;)", "malformed"),
        ("", "is to roll"),
    ],
)
def test_a_play_that_cannot_be_placed_stops_the_replay_and_the_result_stands(entry, cause):
    text = transcript(OPENING, (entry, "65: 24/13"), ("", "Wins 2 points"))
    match = odd(text, 5, cause)
    assert count(match.game, events.Played) == 2
    assert (match.game.result.ending, match.score) == (bg.Ending.RULING, (0, 2))


def test_a_play_that_leaves_open_which_blot_is_hit_is_reported():
    rows = ("43: 24/20 24/21", "43: 8/1")
    game = odd(transcript(rows), 4, "which blot").game
    assert count(game, events.Played) == 2


def test_a_play_after_the_last_checker_is_off_is_left_out():
    match = random_match(0, 1, resigns=0)
    lines = mat.dumps(match).splitlines()
    again = odd("\n".join([*lines, " 99) 21: 1/0 1/0"]), len(lines) + 1, "already over")
    assert summary(again) == summary(match)


def test_points_that_differ_from_the_board_stand():
    text = mat.dumps(random_match(0, 1, resigns=0))
    match = odd(re.sub(r"Wins \d", "Wins 7", text), text.count("\n"), "the rules give")
    assert (match.game.result.points, match.game.position.is_over) == (7, True)


@pytest.mark.parametrize(("points", "length"), [(1, 7), (5, 7), (4016, 0)])
def test_a_resignation_that_does_not_fit_the_cube_stands(points, length):
    text = transcript(DOUBLED, ("Takes", f"Wins {points} point"), length=length)
    assert odd(text, 5, "no resignation gives that with the cube at 2").score == (0, points)


def test_a_win_in_the_losers_column_stands_even_if_it_reopens_the_match():
    text = transcript(DOUBLED, ("Drops", ""), ("Wins 1 point", ""), length=2, score=(0, 1))
    match = odd(text, 6, "opponent won on the board")
    assert (match.score, match.is_over) == ((1, 1), False)


def test_a_game_is_counted_by_its_place_and_a_missing_one_shows_in_the_score():
    text = SAMPLE.replace("Game 3\n north : 1", "Game 4\n north : 2")
    match = odd(text, 18, "given as 2-4, but the games so far add up to 1-4", game=3)
    assert (match.score, match.game.state.is_crawford) == ((2, 6), True)


def test_a_money_score_that_does_not_accumulate_stands():
    game = transcript(("31: 8/5 6/5", "Wins 2 points"), length=0)
    match = odd(game + game.partition("\n")[2], 6, "given as 0-0", game=2)
    assert match.score == (0, 2)


def test_a_game_with_no_result_stays_unfinished_and_the_next_one_is_read():
    match = odd(SAMPLE.replace("Wins 4 points", ""), 11, "no result", game=2)
    assert [game.result and game.result.points for game in match.games] == [1, None, 2]
    assert match.score == (1, 6)


def test_a_game_with_no_score_line_goes_on_from_the_last():
    match = odd(re.sub(" north : 1 +south : 0", "", SAMPLE), 11, "no score line", game=2)
    assert match.score == (1, 6)


def test_games_after_the_end_of_the_match_are_reported():
    text = SAMPLE + " Game 4\n north : 1    south : 6\n  1) 31: 8/5 6/5"
    assert len(odd(text, 21, "match is over", game=4).games) == 3


def test_a_double_in_the_crawford_game_stands():
    text = SAMPLE.replace("8/5 6/5", "8/5 6/5    Doubles => 2\n  2)  Takes")
    match = odd(text, 19, "Crawford", game=3)
    assert (match.game.cube.value, match.game.result.ending) == (2, bg.Ending.RESIGNATION)


def test_a_double_with_no_answer_is_taken_if_play_goes_on():
    match = odd(transcript(DOUBLED, ("", "42: 8/4 6/4")), 5, "no answer")
    assert match.game.cube == bg.Cube(2, WHITE)


@pytest.mark.parametrize(
    ("rows", "length", "line", "cause"),
    [
        ([DOUBLED, ("Beavers => 4", "42: 8/4 6/4")], 25, 5, "match has no beavers"),
        ([("31: 8/5 6/5", "Doubles => 8"), ("Takes", "42: 8/4 6/4")], 0, 4, "goes to 2"),
        ([("Doubles => 2", "Takes"), OPENING], 0, 4, "first play"),
        ([DOUBLED, ("Takes", "42: 8/4 6/4")], 1, 4, "1-point match"),
    ],
)
def test_a_cube_that_leaves_the_rules_keeps_the_plays_and_the_points(rows, length, line, cause):
    match = odd(transcript(*rows, ("Wins 16 points", ""), length=length), line, cause)
    assert (count(match.game, events.Played), match.score) == (2, (16, 0))


def test_a_second_result_is_left_out():
    text = transcript(OPENING, ("Wins 1 point", ""), ("", "Wins 2 points"))
    assert odd(text, 6, "result already").score == (1, 0)


def test_a_result_without_points_leaves_the_game_unfinished():
    assert not odd(transcript(OPENING, ("Wins 0 points", "")), 5, "no points").game.is_over


def test_a_stray_line_is_reported_as_text_and_changes_nothing():
    text = SAMPLE.replace("  2)  Takes", "\x1b[2Jhe wins 9 times\n  2)  Takes")
    assert odd(text, 14, r"^'\\x1b\[2Jhe wins", game=2).score == (1, 6)


def test_a_game_without_a_heading_is_reported():
    assert len(odd(SAMPLE.replace("Game 1", "Gane 1"), 5, "no heading", game=0).games) == 2


def test_an_unknown_variation_is_reported_for_the_header():
    assert odd('; [Variation "Plakoto"]\n' + SAMPLE, 1, "Plakoto", game=0).score == (1, 6)


def test_without_on_problem_an_oddity_is_a_warning_at_the_callers_line():
    with pytest.warns(mat.ProblemWarning, match="^line 4, game 1: '31: 13/7'") as caught:
        mat.loads(transcript(("31: 13/7", "")))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_clean_file_or_a_handled_problem_gives_no_warning():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        mat.loads(SAMPLE)
        mat.loads(transcript(("31: 13/7", "")), on_problem=lambda problem: None)
    assert caught == []


def test_an_error_from_on_problem_reaches_the_caller_unchanged():
    def refuse(problem):
        raise bg.IllegalActionError(problem.message)

    with pytest.raises(bg.IllegalActionError, match="not a legal play"):
        mat.loads(transcript(("31: 13/7", "")), refuse)


@pytest.mark.parametrize(
    ("scores", "tag", "crawford"),
    [
        ([(4, 2), (4, 3)], "", [True, False]),
        ([(0, 4), (1, 4), (1, 4), (2, 4)], "", [True, False, False, False]),
        ([(4, 2), (4, 2), (4, 3)], "", [True, True, False]),
        ([(3, 1), (4, 1), (4, 2)], "", [False, True, False]),
        ([(4, 2), (4, 3)], '; [CrawfordGame "On"]\n', [True, True]),
    ],
)
def test_a_crawford_game_with_no_result_is_over_once_the_trailer_has_gained(scores, tag, crawford):
    text = "5 point match\n" + "".join(
        f" Game {number}\n north : {white:<20} south : {black}\n  1) 31: 8/5 6/5\n"
        for number, (white, black) in enumerate(scores, 1)
    )
    match, _ = read(text + tag)
    assert [game.state.is_crawford for game in match.games] == crawford
    for module in (mat, formats.sgf, formats.json):
        assert summary(module.loads(module.dumps(match))) == summary(match)


@pytest.mark.parametrize(
    ("program", "score", "is_crawford"),
    [("GNU Backgammon", 3, False), ("GNU Backgammon", 2, False), ("X", 3, False), ("X", 2, True)],
)
def test_an_sgf_game_after_a_crawford_game_with_no_result(program, score, is_crawford):
    game = "(;GM[6]AP[{}:1]MI[length:5][game:{}][ws:4][bs:{}]RU[{}];W[31qtst])"
    text = game.format(program, 0, 2, "Crawford:CrawfordGame")
    match = formats.sgf.loads(text + game.format(program, 1, score, "Crawford"), [].append)
    assert [game.state.is_crawford for game in match.games] == [True, is_crawford]
