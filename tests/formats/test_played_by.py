"""The rules and results of a file are those that were played by, in every format."""

import dataclasses
import io
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.formats import mat, sgf
from backgammon.formats.notes import Notes
from transcripts import SAMPLE, random_match, summary, transcript
from xg_files import container, match_records, patched

FILES = Path(__file__).parent / "files"
WHITE, BLACK = bg.Player
JACOBY = dataclasses.replace(bg.TOURNAMENT, jacoby=True)


def read(source, *changes, **options):
    """What a sample file or some text holds after the (old, new) changes, and its problems."""
    if isinstance(source, str):
        source = source if "\n" in source or "(" in source else (FILES / source).read_text()
        for old, new in changes:
            assert old in source
            source = source.replace(old, new)
        source = source.encode()
    problems = []
    return formats.load(io.BytesIO(source), problems.append, **options), problems


def clean(source, *changes, **options):
    loaded, problems = read(source, *changes, **options)
    assert problems == []
    return loaded


def as_xg(match):
    header, *records = match_records(match)
    place = match.notes.place.encode("utf-16-le")
    return container([patched(header, (1396, "258s", place)), *records])


WRITERS = pytest.mark.parametrize("write", [mat.dumps, sgf.dumps, as_xg])


@WRITERS
@pytest.mark.parametrize(
    ("length", "place", "is_money"),
    [(16, "BackgammonGalaxy", True), (5, "BackgammonGalaxy", False), (16, "Club", False)],
)
def test_galaxy_writes_a_money_game_as_a_match_of_even_length(write, length, place, is_money):
    match = clean("galaxy_money.txt", ("BackgammonGalaxy", ""), ("16 point", f"{length} point"))
    match.notes = Notes(place=place)
    written = write(match)
    # Galaxy does not write the tag by which our own files say that they hold a match.
    loaded = clean(written if write is as_xg else written.replace("Money", "Other"))
    assert (loaded.length, loaded.variant.jacoby) == (None if is_money else length, is_money)
    assert (loaded.score, loaded.game.history) == ((0, 1), match.game.history)


@pytest.mark.parametrize(("points", "jacoby"), [(1, True), (3, False)])
def test_an_undoubled_gammon_shows_whether_galaxy_had_the_jacoby_rule(points, jacoby):
    header, _, gammon = (FILES / "tavla_tagged.mat").read_text().split(" Game ")
    changes = (
        ("A tavla site", "BackgammonGalaxy"),
        ("3 point", "8 point"),
        ("south : 1", "south : 0"),
    )
    session = clean(f"{header} Game {gammon}", *changes, ("Wins 2", f"Wins {points}"))
    assert (session.length, session.variant.jacoby, session.score) == (None, jacoby, (0, points))


def test_a_record_that_begins_at_match_point_begins_with_the_crawford_game():
    match = clean("fragment_crawford.mat")
    assert [game.state.is_crawford for game in match.history] == [True, False]
    for write in (mat.dumps, sgf.dumps, formats.json.dumps):
        assert summary(clean(write(match))) == summary(match)


@pytest.mark.parametrize(
    ("score", "rows", "tag"),
    [
        ((6, 3), [("31: 8/5 6/5", "Doubles => 2")], ""),
        ((6, 0), [("31: 8/5 6/5", "Doubles => 2")], ""),
        ((6, 6), [("31: 8/5 6/5", "")], ""),
        ((6, 3), [("31: 8/5 6/5", "")], '; [CrawfordGame "Off"]'),
        ((6, 3), [("31: 8/5 6/5", "")], '; [Crawford "Off"]'),
    ],
)
def test_a_double_or_a_tag_shows_that_it_is_not_the_crawford_game(score, rows, tag):
    text = transcript(*rows, score=score)
    match = clean(f"{text}\n{tag}" if "Game" in tag else f"{tag}\n{text}")
    assert [game.state.is_crawford for game in match.history] == [False]


@WRITERS
def test_tavla_under_a_backgammon_header_is_tavla_if_the_caller_says_so(write):
    match = clean("tavla_tagged.mat", variant=bg.TAVLA)
    assert (match.variant, match.score) == (bg.TAVLA, (0, 3))
    first_game = (FILES / "tavla_tagged.mat").read_text().partition(" Game 2")[0]
    assert clean(write(clean(first_game)), variant=bg.TAVLA).variant == bg.TAVLA


def test_tavla_has_no_crawford_game_whatever_the_header_says():
    as_backgammon, _ = read("tavla_tagged.mat", (" 3 point", " 2 point"))
    assert as_backgammon.game.state.is_crawford
    match, _ = read(sgf.dumps(as_backgammon), variant=bg.TAVLA)
    assert [game.state.is_crawford for game in match.games] == [False, False]


def test_another_start_under_a_backgammon_header_is_read_if_the_caller_names_it():
    match = random_match(0, 1, bg.NACKGAMMON)
    loaded = clean(mat.dumps(match), ("NackGammon", "Backgammon"), variant=bg.NACKGAMMON)
    assert summary(loaded) == summary(match)


@pytest.mark.parametrize(
    ("text", "given", "used", "overruled"),
    [
        (SAMPLE, bg.TAVLA, bg.TOURNAMENT, "cube"),
        (SAMPLE, JACOBY, bg.TOURNAMENT, "jacoby"),
        (mat.dumps(bg.Match(5, variant=bg.TAVLA)), bg.BACKGAMMON, bg.TAVLA, "cube"),
        (sgf.dumps(random_match(0, 1, bg.BACKGAMMON)), bg.NACKGAMMON, bg.BACKGAMMON, "start"),
        (formats.json.dumps(bg.Match(5)), bg.TOURNAMENT, bg.BACKGAMMON, "winner_starts"),
        ("XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:7:0\n", bg.BACKGAMMON, None, "cube"),
    ],
    ids=range(6),
)
def test_a_variant_that_cannot_be_used_is_a_problem(text, given, used, overruled):
    loaded, (problem,) = read(text, variant=given)
    assert loaded.variant == (used or dataclasses.replace(given, cube=False))
    assert (problem.game, overruled in problem.message) == (0, True)


@pytest.mark.parametrize("program", ["AP[playstrategy.org]", ""])
def test_playstrategy_writes_the_last_cube_in_the_first_node(program):
    match = clean("final_cube.sgf", ("AP[playstrategy.org]", program))
    assert (match.score, next(match.game.replay())[0].cube) == ((2, 0), bg.Cube())
    assert match.game.cube == bg.Cube(2, BLACK)


def test_an_empty_turn_is_no_turn():
    match = clean("empty_turn.sgf")
    plays = [event for event in match.game.history if isinstance(event, bg.events.Played)]
    assert ([event.player for event in plays], match.score) == ([BLACK, WHITE], (1, 0))


@pytest.mark.parametrize(
    ("result", "length", "score", "problems"),
    [
        ("0-1", 1, (0, 1), 0),
        ("1-0", 1, (1, 0), 0),
        ("B+Resign", 1, (0, 1), 0),
        ("1-0", 5, (1, 0), 1),
        ("*", 1, (0, 0), 0),
        ("1/2-1/2", 1, (0, 0), 1),
    ],
)
def test_a_result_without_points_still_names_the_winner(result, length, score, problems):
    match, found = read("chess_result.sgf", ("0-1", result), ("length:1", f"length:{length}"))
    assert (match.score, len(found)) == (score, problems)


def test_playstrategys_older_files_name_the_start_in_their_own_way():
    match = clean("chess_result.sgf", ("Standard", "Nackgammon"))
    assert match.variant.start == bg.NACKGAMMON.start


@pytest.mark.parametrize(
    ("row", "score", "problems"),
    [
        (("wants to resign", "Wins 1 point"), (0, 1), 0),
        (("Offers to resign", "Accepts"), (0, 1), 0),
        (("would resign", "Wins 1 point"), (0, 1), 1),
        (("Wins 1 point", "wants to resign"), (1, 0), 0),
    ],
)
def test_whoever_wants_to_resign_loses(row, score, problems):
    result = [] if "Wins" in str(row) else [("", "Wins 1 point")]
    match, found = read(transcript(("61: 13/7 8/7", "53: 8/3 6/3"), row, *result))
    assert (match.score, len(found)) == (score, problems)
    assert clean("wants_to_resign.mat").score == (0, 1)


def test_a_rejected_resignation_is_no_drop():
    rows = ("61: 13/7 8/7", "53: 8/3 6/3"), ("wants to resign", "Rejects"), ("42: 8/4 6/4", "")
    game = clean(transcript(*rows)).game
    assert (game.is_over, game.turn, len(game.history)) == (False, BLACK, 6)


def test_a_rejected_resignation_is_named_as_left_out():
    rows = ("61: 13/7 8/7", "Resigns"), ("Rejects", "53: 8/3 6/3"), ("42: 8/4 6/4", "")
    sgf_text = "(;GM[6]MI[length:5];W[31xufe];B[resign:1];W[reject];B[65aggl])"
    for match in clean(transcript(*rows)), bg.formats.sgf.loads(sgf_text, lambda _: None):
        assert match.notes.left_out == ("rejected resignations",)


@pytest.mark.parametrize(
    ("program", "is_crawford"), [("playstrategy.org", True), ("", True), ("GNU Backgammon", False)]
)
def test_sgf_without_the_crawford_mark_is_evidence_only_from_a_program_that_writes_it(
    program, is_crawford
):
    text = f"(;GM[6]AP[{program}]MI[length:7][ws:6][bs:3]RU[Crawford];W[31hefe];B[42qusu])"
    assert clean(text).games[0].state.is_crawford is is_crawford


@pytest.mark.parametrize("module", [mat, sgf])
@pytest.mark.parametrize("place", ["Backgammon Galaxy", "www.backgammongalaxy.com"])
def test_our_own_match_of_even_length_at_galaxy_stays_a_match(module, place):
    match, given = random_match(0, 4), Notes(place=place)
    again = clean(module.dumps(match, given))
    assert (summary(again), again.length, again.notes) == (summary(match), 4, given)


@pytest.mark.parametrize("site", ["BackgammonGalaxy", "Backgammon\x9dGalaxy"])
def test_a_second_site_tag_does_not_make_our_match_a_money_session(site):
    match = random_match(0, 4)
    again = clean(mat.dumps(match, Notes(place="a club", tags=[("Site", site)])))
    assert summary(again) == summary(match)


@pytest.mark.parametrize("name", ["n", "a name that fills the column"])
@pytest.mark.parametrize("points", [2**29, 2**40, 2**150])
def test_a_long_score_is_not_taken_for_the_start_of_the_other_name(name, points):
    session = bg.Match(None, players=(name, "s"), score=(points, 0))
    session.new_game().adjudicate(BLACK, 1)
    assert summary(clean(mat.dumps(session))) == summary(session)


@pytest.mark.parametrize("variant", [bg.NACKGAMMON, bg.TAVLA, JACOBY], ids=repr)
def test_a_save_takes_a_variant_whole_or_not_at_all(variant):
    match = bg.Match(5, variant=bg.TOURNAMENT)
    match.notes = Notes(cube_is_assumed=True)
    match.new_game().adjudicate(BLACK, 1)
    match.new_game()  # In tavla, Black would start it without a roll-off.
    loaded, problems = read((text := formats.json.dumps(match)).encode(), variant=variant)
    assert (formats.json.dumps(loaded), len(problems)) == (text, 1)


def test_an_id_that_overrules_the_variant_is_named():
    text = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"
    with pytest.warns(mat.ProblemWarning, match="jacoby"):
        assert not formats.parse_id(text, variant=JACOBY).variant.jacoby
