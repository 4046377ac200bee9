"""Files that someone has edited, joined or typed, and notes that someone has assigned."""

import io
import re
import shutil
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import json, mat
from backgammon.formats.notes import Note

WHITE = bg.Player.WHITE


def three_games():
    match = bg.Match(7)
    for dice, play in ((3, 1), "8/5 6/5"), ((4, 2), "8/4 6/4"), ((6, 1), "13/7 8/7"):
        game = match.new_game(first=WHITE)
        game.roll(thrown=dice)
        game.play(play)
        if dice == (4, 2):
            game.comment("A point.")
            game.resign(bg.Win.GAMMON, by=WHITE)
            game.comment("Why?")
            game.accept()
        else:
            game.double()
            game.drop()
    return match


TEXT = mat.dumps(three_games())
HEADER, ONE, TWO, THREE = TEXT.replace("\n Game ", "\n\0 Game ").split("\0")


def read(text):
    problems = []
    match = mat.loads(text, problems.append)
    places = {}
    for note in match.notes.decisions:
        event = match.games[note.game - 1].history[note.index]
        places[note.comment] = note.game, str(getattr(event, "play", type(event).__name__))
    return match, places, [problem.message for problem in problems]


def test_header_tags_follow_the_heading_when_a_game_is_deleted():
    match, places, problems = read(HEADER + TWO + THREE)
    assert (places, problems) == ({"A point.": (1, "8/4 6/4"), "Why?": (1, "Resigned")}, [])
    assert match.games[0].history[-2].is_recorded


def test_tags_of_a_deleted_game_go_to_no_other():
    _, places, problems = read(HEADER + ONE + THREE)
    assert (places, sum("on game 2" in problem for problem in problems)) == ({}, 2)
    assert any("2 comments" in problem for problem in problems)


def test_a_heading_that_stands_twice_is_an_oddity():
    _, places, problems = read(HEADER + ONE + TWO + THREE.replace("Game 3", "Game 2"))
    assert (places["A point."], len(problems)) == ((2, "8/4 6/4"), 2)


def test_comments_follow_their_moves_when_a_line_is_inserted():
    row = "  1) 21: 13/11 24/23                   43: 13/9 13/10\n  2) 42"
    _, places, problems = read(TEXT.replace("  1) 42", row))
    assert (places, len(problems)) == ({"A point.": (2, "8/4 6/4"), "Why?": (2, "Resigned")}, 1)


def alike_moves():
    """Both players play 13/10 twice. White's second play, event 5, has a comment."""
    game = bg.Match(7).new_game(first=WHITE)
    for number in range(4):
        game.roll(thrown=(2, 1))
        game.play("13/10")
        if number == 2:
            game.comment("Again.")
    return mat.dumps(game)


ROW = "  1) 43: 24/20 24/21                   43: 13/9 13/10\n"


@pytest.mark.parametrize(
    ("old", "new", "index", "oddities"),
    [
        ("  2) 21: 13/11 11/10", "  2) 21: 6/3        ", 5, 0),
        ("  2) 21: 13/11 11/10", "  2) 12: 13/10      ", 5, 0),
        ("  2) 21: 13/11 11/10", "  2) 41: 13/8       ", 1, 1),
        ("  2) 21", ROW + "  2) 21", 9, 1),
        ("  2) 21", ROW.replace("43: 24/20 24/21", "21: 6/3        ") + "  2) 21", 9, 1),
    ],
)
def test_a_comment_keeps_to_its_player_and_a_guess_is_an_oddity(old, new, index, oddities):
    text, problems = alike_moves(), []
    assert old in text
    (note,) = mat.loads(text.replace(old, new), problems.append).notes.decisions
    assert (note.index, len(problems)) == (index, oddities)


def test_a_comment_under_another_games_heading_is_an_oddity():
    other, problems = THREE.replace("Game 3", "Game 2").replace("61: 13/7 8/7", "42: 8/4 6/4 "), []
    mat.loads(HEADER + ONE + other, problems.append)
    assert any("A point." in problem.message for problem in problems)


def test_a_game_added_to_a_lone_game_has_no_oddity():
    game = bg.Game.from_state(bg.GameState(bg.Position.from_points({1: 1}, {6: 3})))
    game.roll()
    game.play("1/off")
    text, problems = mat.dumps(game) + "\n Game 2\n White : 1    Black : 0\n  1) 31: 8/5 6/5\n", []
    formats.load(io.StringIO(text), problems.append)
    assert [(each.game, "formats.load" in each.message) for each in problems] == [(1, False)]


def test_a_comment_on_a_move_that_is_gone_is_an_oddity():
    _, places, problems = read(TEXT.replace("1) 42: 8/4 6/4", "1) 53: 8/3 6/3"))
    assert (places, len(problems)) == ({"A point.\nWhy?": (2, "Resigned")}, 2)


def test_a_comment_of_release_2_is_placed_by_its_number():
    _, places, problems = read(re.sub(r" \(.*rolls \w+\)", "", TEXT))
    assert (places, problems) == ({"A point.": (2, "8/4 6/4"), "Why?": (2, "Resigned")}, [])


@pytest.mark.parametrize(("byte", "letter"), [(b"\x9e", "ž"), (b"\x8e", "Ž"), (b"\x81", "\ufffd")])
def test_a_byte_that_cp1254_lacks_spoils_no_other_letter(byte, letter):
    content = mat.dumps(bg.Match(5, players=("Šimon O’Neil", "Ğa~"))).encode("cp1254")
    with pytest.warns(UnicodeWarning, match="cp1254"):
        assert mat.loads(content.replace(b"~", byte)).players == ("Šimon O’Neil", f"Ğa{letter}")


@pytest.mark.parametrize("game", [three_games().games[1], bg.Game()])
def test_a_games_own_notes_must_be_on_game_1(game):
    before = game.notes
    with pytest.raises(bg.IllegalActionError) as refusal:
        game.notes = replace(before, decisions=(Note(2, 0, "Here."),))
    assert (refusal.value.code, game.notes) == ("note_game", before)


def test_a_game_of_a_match_knows_why_it_stops():
    match, _, _ = read(TEXT.replace("1) 61: 13/7 8/7", "1) 61: 12/6 8/7"))
    alone = json.loads(json.dumps(match.games[2])).notes
    assert (alone.cut_short, alone.oddities) == ((1,), ((1, match.notes.oddities[0][1]),))
    assert match.games[0].notes.cut_short == match.games[2].at(0).notes.cut_short == ()


def test_a_table_reports_notes_on_a_game_that_is_not_there():
    match, lines = three_games(), []
    match.notes = replace(match.notes, decisions=(Note(4, 0, "Lost?"),))
    formats.table(match, lines.append)
    assert ["game 4" in line for line in lines] == [True]


SHORT = (
    " 5 point match\n\n Game 1\n a : 0                 b : 0\n  1) 31: 8/5 6/5       65: 24/13\n"
)


@pytest.mark.parametrize("end", ["match", "Game 1", "b : 0", "24/13"])
@pytest.mark.parametrize("shift", range(1, 6))
def test_a_comment_at_the_end_of_a_line_may_be_long(end, shift):
    comment = "x" * shift + " word" * 300
    notes = formats.mat.loads(SHORT.replace(end, f"{end} ; {comment}"), pytest.fail).notes
    assert comment in [notes.comment, *(note.comment for note in notes.decisions)]


@pytest.mark.parametrize("load", [formats.load, formats.mat.load])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("".join(f"> {line}" for line in SHORT.splitlines(keepends=True)), "'>'"),
        (SHORT.replace("5 point", "1000000000 point"), "nine digits"),
        (f"; {'x' * 997}\n" * 1001 + SHORT, "1 MB"),
    ],
    ids=["quoted", "long match", "long header"],
)
def test_a_refused_transcript_is_told_why(load, text, cause):
    with pytest.raises(bg.FormatError, match=cause):
        load(io.StringIO(text))


def test_the_heading_of_a_resignation_is_not_a_roll():
    text = (
        "Move number 12:  Ann resigns 12 points GNU Backgammon  Position ID: Zs7CARLg88EAWA\n"
        "                 Match ID   : QkMAAKAAGAAE\n"
    )
    assert formats.load(io.StringIO(text), pytest.fail).cube.value == 4


@pytest.mark.parametrize("is_zip", [False, True])
def test_a_backup_counts_only_without_its_original(tmp_path, is_zip):
    (folder := tmp_path / "club").mkdir()
    for name in ("a.mat", "a.mat.bak", "a.mat~", "b.mat~"):
        (folder / name).write_text(SHORT)
    source = shutil.make_archive(str(folder), "zip", folder) if is_zip else folder
    with pytest.warns(UserWarning, match="named as a backup of .*a.mat"):
        files = formats.table(source)["source"]
    assert {str(file)[-6:].lstrip("/\\") for file in files} == {"a.mat", "b.mat~"}


@pytest.mark.parametrize("lines", [1, 2])
def test_json_objects_with_ids_are_refused_with_a_way_to_read_them(lines):
    line = '{"xgid": "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:7:10"}'
    with pytest.raises(bg.FormatError, match="one on each line") as caught:
        formats.load_all(io.StringIO(f"{line}\n" * lines))
    assert caught.value.code == bg.FormatError("").code
