"""The dialects of the format, each on a small transcript."""

import dataclasses
import io
import re

import pytest

import backgammon as bg
from backgammon import events
from backgammon.formats import mat
from transcripts import SAMPLE, random_match, read, summary, transcript, with_tabs

WHITE, BLACK = bg.Player
NACK = "0;-2;-2;0;0;0;4;0;3;0;0;0;-4;4;0;0;0;-3;0;-4;0;0;0;2;2;0"


def clean(text):
    match, problems = read(text)
    assert problems == []
    return match


def plays(game):
    return [str(event.play) for event in game.history if isinstance(event, events.Played)]


def test_a_transcript_gives_its_players_plays_cube_and_results():
    match = clean(SAMPLE)
    assert (match.length, match.players, match.variant) == (5, ("north", "south"), bg.TOURNAMENT)
    assert (match.score, match.winner) == ((1, 6), BLACK)
    first, second, third = match.games
    assert plays(first) == [
        "24/23 13/8",
        "8/3(2) 6/1*(2)",
        "bar/21 13/11",
        "13/4*",
        "pass",
    ]
    assert first.result == bg.Result(WHITE, 1, bg.Win.SINGLE, bg.Ending.DROP)
    assert second.result == bg.Result(BLACK, 4, bg.Win.GAMMON, bg.Ending.RESIGNATION)
    assert second.cube == bg.Cube(2, WHITE)
    assert [game.state.is_crawford for game in match.games] == [False, False, True]
    assert third.history[0] == events.Rolled(WHITE, bg.Dice(3, 1), (3, 1))


DIALECTS = {
    "bar as a word": ("25/", "Bar/"),
    "repeats": ("8/3 8/3 6/1* 6/1", "8/3(2) 6/1*(2)"),
    "hits without a star": ("*", " "),
    "one move for two dice": ("13/7 7/4*", "13/4*    "),
    "a chain": ("13/7 7/4*", "13/7/4*  "),
    "moves in another order": ("25/21 13/11", "13/11 25/21"),
    "smaller die first": ("63:", "36:"),
    "dice with a dash": ("63: ", "6-3:"),
    "a remark on a play": ("8/5 6/5", "8/5 6/5!?"),
    "cannot move": ("66: \n", "66: Cannot Move\n"),
    "fan": ("66: \n", "66: fan\n"),
    "no play": ("66: \n", "66: no play\n"),
    "dice with nothing to move": ("66: \n", "66: 0/0 0/0\n"),
    "half a play and resigned": ("????", "13/11"),
    "resigned game": ("6/5\n", "6/5                 Resigned Game\n"),
    "resigned match": ("6/5\n", "6/5\n  2)  Resigned Match\n"),
    "no roll and resigned": ("6/5\n", "6/5                 00: ????\n"),
    "the start, set up": ("  1) 42", "; Set Pos=-b----E-C---eE---c-e----B-/0\n  1) 42"),
    "rolled and resigned": ("????", "???"),
    "bare dice and resigned": ("????", ""),
    "no space before the colon": (" : ", ": "),
    "ratings": ("h : ", "h,1712 : "),
    "singular points": ("points", "point"),
    "plural point": ("1 point\n", "1 points\n"),
    "no 'and the match'": (" and the match", ""),
    "a double with no value": (" => 2", "     "),
    "other words": ("Drops", "Passes"),
    "numbers not aligned": ("\n  ", "\n"),
    "wins on a numbered row": ("      Wins 1", "  5)\n  6)  Wins 1"),
    "a lone entry at offset 20": ("  1)" + " " * 29 + "51", "  1)" + " " * 16 + "51"),
    "resigns": ("6/5\n", "6/5\n  2)  Resigns\n"),
    "losses": ("6/5\n  " + " " * 32, "6/5\n  2)  Losses 2 point     "),
    "only losses": (" " * 34 + "Wins 2 points and the match", "  2)  Losses 2 point"),
    "a repeated row number": ("6/5\n" + " " * 34, "6/5      1)  Losses 2 point          "),
    "the winner by name": (" " * 34 + "Wins 2", " south wins 2"),
    "score text in a row": ("  1)" + " " * 29, "  1) north : 0" + " " * 19),
    "comments": ("\n Game 2", '; 9 point match\n# Game 7\n; [Note "x"]\n Game 2'),
    "a comment after a row": ("66: \n", "66: ; 31: 8/5 6/5\n"),
    "a title": (" 5 point", "Club night\nRound 2: the final\n 5 point"),
    "player 1 on the right": (" 5 point", '; [Player 1 "south"]\n; [Player 2 "north"]\n 5 point'),
    "money tags in a match": (" 5 point", '; [Jacoby "On"]\n; [Beaver "On"]\n 5 point'),
    "a heading after the end": ("the match\n", "the match\n Game 4\n north : 1    south : 6\n"),
    "no final newline": ("the match\n", "the match"),
    "colour codes": ("Wins", "\x1b[1;32mWins\x1b[0m"),
    "end-of-file mark": ("the match\n", "the match\n\x1a"),
    "CRLF": ("\n", "\r\n"),
    "CR": ("\n", "\r"),
    "CRLF converted twice": ("\n", "\r\r\n"),
    "non-breaking spaces": (" ", "\xa0"),
    "indented": ("\n", "\n" + " " * 30),
}


@pytest.mark.parametrize(("old", "new"), DIALECTS.values(), ids=DIALECTS)
def test_a_dialect_reads_like_the_plain_form(old, new):
    assert old in SAMPLE
    assert summary(clean(SAMPLE.replace(old, new))) == summary(clean(SAMPLE))


@pytest.mark.parametrize(
    "respace",
    [
        pytest.param(lambda text: re.sub(" {8}", "\t", text), id="tabs of 8"),
        pytest.param(lambda text: re.sub(" {4}", "\t", text), id="tabs of 4"),
        pytest.param(
            lambda text: re.sub(" +", " ", re.sub(r"(?m)(?<=\)) {20,}|^ {20,}", "\t\t", text)),
            id="a tab for each column",
        ),
        pytest.param(lambda text: re.sub(" +", " ", text), id="copied from a web page"),
        pytest.param(lambda text: re.sub(" +", "\t", text), id="a tab for each gap"),
        pytest.param(lambda text: re.sub(" {3,}", "\t", text), id="a tab for each wide gap"),
        pytest.param(lambda text: re.sub("(?m)^ +", "", text), id="lines trimmed"),
    ],
)
def test_columns_are_found_whatever_became_of_the_spacing(respace):
    for seed in range(8):
        match = random_match(seed, 5, resigns=0)
        assert summary(clean(respace(mat.dumps(match)))) == summary(match)


@pytest.mark.parametrize("only_leading", [False, True])
@pytest.mark.parametrize("width", range(2, 9))
def test_columns_are_found_with_tabs_of_any_width(width, only_leading):
    lost = transcript(("42: 8/4 6/4", "Losses 1 point")) + "      Wins 1 point"
    only_right = transcript(("", "65: 24/13")) + " " * 35 + "Wins 1 point"
    for text in SAMPLE, lost, only_right, transcript(("", "65: 24/13"), ("42:", "Wins 1 point")):
        tabbed = with_tabs(text, width, only_leading=only_leading)
        assert summary(clean(tabbed)) == summary(clean(text))


@pytest.mark.parametrize(("gaps", "by"), [(" +", " "), (" +", "\t"), (" {3,}", "\t")])
@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ([("31: 8/5 6/5", "65: 24/13"), ("", "Wins 1 point")], 5),
        ([("31: 8/5 6/5", "65: 24/13"), ("42:", "Wins 1 point")], 5),
        ([("", "65: 24/13")], 4),
    ],
    ids=["winner", "winner after a bare roll", "only play"],
)
def test_a_player_whom_nothing_shows_is_reported_as_a_guess(rows, line, gaps, by):
    _, problems = read(re.sub(gaps, by, transcript(*rows)))
    assert [(problem.line, "spacing" in problem.message) for problem in problems] == [(line, True)]


@pytest.mark.parametrize(("tabs", "winner"), [("\t", WHITE), ("\t\t", BLACK)])
def test_the_three_columns_of_a_spreadsheet_show_the_winner(tabs, winner):
    text = f"5 point match\nGame 1\n\ta : 0\tb : 0\n1)\t\t31: 8/5 6/5\n{tabs}Wins 1 point"
    game = clean(text).game
    assert (game.history[0].player, game.result.winner) == (BLACK, winner)


@pytest.mark.parametrize("row", ["  1) 31: ", "  1) 31: 8/5 6/5                 42: "])
@pytest.mark.parametrize(("indent", "winner"), [(6, WHITE), (1, BLACK), (34, BLACK)])
def test_the_result_line_may_run_on_from_a_roll_that_was_not_played(row, indent, winner):
    assert clean(f"{transcript()}{row}{' ' * indent}Wins 1 point").game.result.winner is winner


def test_a_long_left_entry_may_leave_a_single_space():
    text = transcript(("11: 24/23 24/23 23/22 23/22 42: 8/4 6/4", ""))
    assert plays(clean(text).game) == ["24/22(2)", "8/4 6/4"]


@pytest.mark.parametrize("off", ["/0", "/off", "/Off"])
def test_bearing_off_has_several_spellings(off):
    match = random_match(0, 1, resigns=0)
    assert summary(clean(mat.dumps(match).replace("/0", off))) == summary(match)


def test_a_byte_order_mark_that_was_decoded_does_not_hide_the_first_line():
    assert clean("\ufeff" + SAMPLE).length == 5


@pytest.mark.parametrize("name", ["a b c", "x:1", "1) 31", "Wins 3", "Takes", "#1", "Game 7", "42"])
def test_a_name_may_look_like_part_of_the_format(name):
    match = clean(SAMPLE.replace("north", name))
    assert (match.players, match.score) == ((name, "south"), (1, 6))


def test_paths_and_open_files_are_read(tmp_path):
    path = tmp_path / "match.mat"
    path.write_text(SAMPLE)
    for source in path, str(path), io.StringIO(SAMPLE), io.BytesIO(SAMPLE.encode()):
        assert mat.load(source).score == (1, 6)


@pytest.mark.parametrize(
    "length", ["0 point match", "Money session", "Unlimited game", "unlimited match"]
)
def test_a_money_session_has_no_length(length):
    match = clean(SAMPLE.replace("5 point match", length))
    assert (match.length, match.score, match.is_over) == (None, (1, 6), False)


def test_a_match_may_start_at_any_score_and_stay_unfinished():
    match = clean(transcript(("31: 8/5 6/5", "42:"), score=(3, 2)))
    assert (match.score, match.game.turn, match.game.dice) == ((3, 2), BLACK, bg.Dice(4, 2))
    match.game.play("8/4 6/4")
    assert match.game.roll() in bg.Dice.all()


def test_a_double_shows_that_a_first_game_comes_after_the_crawford_game():
    match = clean(transcript(("31: 8/5 6/5", "Doubles => 2"), ("Takes", ""), score=(6, 0)))
    assert (match.is_crawford, match.game.cube.value) == (False, 2)


@pytest.mark.parametrize("answer", ["", "Takes"])
def test_a_beaver_shows_that_the_session_has_beavers(answer):
    rows = ("31: 8/5 6/5", "Doubles => 2"), ("Beavers => 4", answer), ("Wins 8 points", "")
    match = clean(transcript(*rows, length=0))
    assert match.variant.beavers
    assert (match.game.cube, match.game.result.win) == (bg.Cube(4, WHITE), bg.Win.GAMMON)


@pytest.mark.parametrize("tagged", [True, False])
def test_the_jacoby_rule_comes_from_the_tag_or_from_the_points(tagged):
    match = random_match(1, None, dataclasses.replace(bg.TOURNAMENT, jacoby=True), games=30)
    text = mat.dumps(match)
    assert any("Jacoby" in game.result.explanation for game in match.games)
    again = clean(text if tagged else text.replace('; [Jacoby "On"]', ""))
    assert summary(again) == summary(match)


def test_money_play_without_the_tag_scores_gammons():
    match = random_match(1, None, games=30)
    assert summary(clean(mat.dumps(match).replace('; [Jacoby "Off"]', ""))) == summary(match)


@pytest.mark.parametrize(
    ("tag", "variant"),
    [
        ('[Variation "Nackgammon"]', bg.NACKGAMMON),
        ('[variation "HyperGammon (3)"]', bg.HYPERGAMMON),
        ('[Variation "TAVLA"]', bg.TAVLA),
        ('[Crawford "Off"]', dataclasses.replace(bg.TOURNAMENT, crawford=False)),
        ('[Cubelimit "1"]', dataclasses.replace(bg.TOURNAMENT, cube=False)),
        ('[CubeLimit "1024"]', bg.TOURNAMENT),
        ('[CubeLimit "64"]', dataclasses.replace(bg.TOURNAMENT, cube_limit=64)),
    ],
)
def test_tags_give_the_rules(tag, variant):
    assert clean(f";{tag}\n" + transcript(("31: 24/20", ""))).variant == variant


@pytest.mark.parametrize("starter", bg.Player)
def test_dailygammon_sets_up_nackgammon_with_a_dummy_roll(starter):
    set_up = f"12: Illegal play (7;0;1;0;{1 - starter};a (b);c;0;0;0;1;0;{NACK};4;3;)"
    play = "43: 24/20 23/20"
    rows = [("", set_up), (play, "")] if starter is WHITE else [(set_up, play)]
    match = clean(transcript(*rows))
    assert match.variant == bg.NACKGAMMON
    assert match.game.history[0] == events.Rolled(starter, bg.Dice(4, 3), (4, 3))
    assert plays(match.game) == ["24/20 23/20"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a match transcript"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 50, "not a match transcript"),
        (b"MATLAB 5.0 MAT-file, Platform: PCWIN", "not a match transcript"),
        (b"We played a 7 point match.\nGame 1 was close.", "not a match transcript"),
        (b"7 point match\n", "no game"),
        (SAMPLE.replace(" 5 point match", "").encode(), "7 point match"),
        (SAMPLE.encode() * 2, "second match begins at line 21"),
        (transcript(score=(7, 0)).encode(), "line 3: .*decided"),
        (SAMPLE.encode() + b"x" * 1001, "line 21 is longer"),
        (SAMPLE.encode() + b"x\n" * 1001, "more than 1,000 lines"),
        (SAMPLE.encode() + b"Game 4\n" * 9998, "up to 10,000 games"),
        (b'; [Start "' + b"9 " * 28 + b'"]\n' + SAMPLE.encode(), "tags"),
        (SAMPLE.encode().ljust(10_000_001), "limit is 10,000,000"),
    ],
    ids=range(13),
)
def test_what_is_not_one_transcript_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "x.mat").write_bytes(content)
    with pytest.raises(bg.FormatError, match=cause):
        mat.load(tmp_path / "x.mat")
    with pytest.raises(bg.FormatError, match=cause):
        mat.loads(content)


def test_a_file_opened_in_the_wrong_encoding_is_refused_with_advice():
    file = io.TextIOWrapper(io.BytesIO(SAMPLE.encode("utf-16")), encoding="utf-8")
    with pytest.raises(bg.FormatError, match="pass the path"):
        mat.load(file)


def test_a_wrong_type_is_a_type_error(tmp_path):
    with pytest.raises(TypeError, match=r"load\(\) reads a file"):
        mat.loads(tmp_path)
    with pytest.raises(TypeError, match="callable"):
        mat.loads(SAMPLE, on_problem=[])
    with pytest.raises(TypeError, match="Match"):
        mat.dumps(bg.Game().state)
