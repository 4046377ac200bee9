"""Files with the habits of real programs, and the rules about which they are silent."""

import dataclasses
import io
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import mat, sgf
from transcripts import random_match, read, summary

FILES = Path(__file__).parent / "files"
JACOBY = dataclasses.replace(bg.TOURNAMENT, jacoby=True)
CUBELESS = dataclasses.replace(bg.TOURNAMENT, cube=False)


def load(source, **options):
    problems = []
    source = FILES / source if isinstance(source, str) else io.BytesIO(source)
    loaded = formats.load(source, problems.append, **options)
    assert problems == []
    return loaded


def test_the_next_score_shows_the_jacoby_rule_and_the_variant_decides_a_last_game():
    session = load("jacoby_session.mat")
    assert (session.variant, session.score) == (JACOBY, (4, 3))
    games = (FILES / "jacoby_session.mat").read_bytes().split(b" Game ")
    last = b" Game ".join([games[0], games[4]])
    assert (load(last).score, load(last, variant=JACOBY).score) == ((2, 4), (2, 2))


@pytest.mark.parametrize("write", [mat.dumps, sgf.dumps, formats.json.dumps])
def test_a_file_that_is_silent_about_the_cube_stays_so_and_takes_a_variant(write):
    match = load("no_cube.mat")
    again = write(match).encode()
    assert match.notes.cube_is_assumed
    assert load(again).notes.cube_is_assumed
    assert not load(again, variant=CUBELESS).notes.cube_is_assumed
    assert load(again, variant=CUBELESS).variant == CUBELESS
    assert load("no_cube.mat", variant=bg.TAVLA).variant == bg.TAVLA


@pytest.mark.parametrize("right", ["south", "7up", "42"])
def test_a_long_left_name_runs_into_the_right_one(right):
    match = load((FILES / "long_name.mat").read_bytes().replace(b"south", right.encode()))
    assert (match.players, match.score) == (("the north side of the table", right), (3, 6))


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_name_cut_inside_a_character_loses_only_that(encoding):
    match = load("cut_name.sgf", encoding=encoding)
    assert match.players == ("kuzey köşesindeki büyük  d\ufffd", "güney ışığı")


def test_a_name_in_shift_jis_does_not_swallow_the_next():
    content = "(;GM[6]PW[能]PB[south];W[31hefe])".encode("shift_jis")
    assert sgf.loads(content, encoding="cp932").players == ("能", "south")


def test_a_short_name_that_ends_in_an_accent_is_not_taken_for_a_cut_one():
    for gap in range(2, 40):
        text = f"5 point match\nGame 1\n north : 0{' ' * gap}José : 0\n"
        assert load(text.encode("cp1252"), encoding="cp1252").players[1] == "José"


def test_extreme_gammons_fonts_levels_and_galaxy_money():
    assert load("comment_turkish.xgp").notes.decisions[0].comment == "Şeş kapısı doğru"
    assert load("galaxy_money_16.xg").length is None
    best = next(n.candidates[0] for n in load("level11_match.xg").notes.decisions if n.candidates)
    assert (best.level, best.plies) == ("1-ply", 1)


@pytest.mark.parametrize("write", [mat.dumps, sgf.dumps])
def test_longgammon_starts_on_the_24_point(write):
    match = load("longgammon_1.mat")
    assert match.variant.start == bg.Position.from_points({24: 15}, {24: 15})
    assert summary(load(write(match).encode())) == summary(match)


def test_a_set_up_clears_only_its_points_and_may_give_ranges():
    match = formats.load(FILES / "setup_partial.sgf", lambda problem: None)
    white, black = {23: 2, 13: 5, 8: 2, 6: 4, 5: 2}, {24: 2, 13: 5, 8: 2, 6: 4, 5: 2}
    assert match.game.position == bg.Position.from_points(white, black)
    home = {1: 1, 2: 1, 3: 1}
    assert load("setup_range.sgf").position == bg.Position.from_points(home, home)


def test_what_is_not_read_is_named_for_what_it_is():
    with pytest.raises(bg.FormatError, match=r"a \.gam file"):
        formats.load(io.BytesIO((FILES / "gnubg_game.gam").read_bytes()))
    with pytest.raises(bg.FormatError, match="a Snowie position"):
        formats.parse_id((FILES / "snowie_position.txt").read_text())


def test_a_missing_row_is_an_oddity_although_the_plays_are_legal():
    rows = ["1) 31: 8/5 6/5      65: 24/13", "3) 42: 8/4 6/4      21: 13/11 13/12"]
    _, problems = read("\n".join(["5 point match", "Game 1", "a : 0      b : 0", *rows]))
    assert (problems[-1].line, problems[-1].message) == (5, "row 2 is missing")


def test_a_repeated_row_is_an_oddity_although_the_plays_are_legal():
    rows = ["1) 21: 13/11 6/5      43: 13/9 13/10"] * 2
    _, problems = read("\n".join(["5 point match", "Game 1", "a : 0      b : 0", *rows]))
    assert (problems[-1].line, problems[-1].message) == (5, "row 1 is there twice; both are read")


@pytest.mark.parametrize("write", [mat.dumps, sgf.dumps])
def test_a_score_that_was_set_between_games_reads_back_clean(write):
    match = random_match(1, 25, games=1)
    match.set_score((5, 7))
    match.new_game().adjudicate(bg.Player.WHITE, 1)
    assert load(write(match).encode()).score == (6, 7)


def test_a_game_is_written_as_a_session_of_one_game():
    session = random_match(2, None, games=1)
    assert summary(load(mat.dumps(session.game).encode())) == summary(session)


def test_a_resignation_is_recorded_only_where_the_file_shows_the_offer():
    stopped = (FILES / "left_session_midgame.mat").read_bytes()
    for content in stopped, stopped.replace(b"62:", b"62:" + b" " * 26 + b"Resigns"):
        match = load(content)
        for each in match, formats.json.loads(formats.json.dumps(match)):
            assert each.game.history[-2].is_recorded is (content != stopped)
