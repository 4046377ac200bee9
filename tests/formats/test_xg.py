"""eXtreme Gammon's files, on small ones that the tests build."""

import dataclasses
import datetime
import io
import pickle
import struct

import pytest

import backgammon as bg
from backgammon import events, formats
from backgammon.formats import notes, xg
from transcripts import SAMPLE, random_match, read, summary
from xg_files import (
    CHANCES,
    cells,
    container,
    cube_record,
    game_header,
    match_header,
    match_records,
    patched,
    play_record,
    record,
)

WHITE, BLACK = bg.Player
MONEY = dataclasses.replace(bg.TOURNAMENT, jacoby=True, beavers=True)
MATCH = read(SAMPLE)[0]
RECORDS = match_records(MATCH)
FIRST_PLAY, DROPPED_DOUBLE, FIRST_RESULT = 3, 12, 13
PROBLEM = bg.GameState(
    bg.Position.from_id("4HPhQSDgc/ABMA"), BLACK, None, bg.Cube(2, BLACK), (1, 2), 5
)
PROBLEM = dataclasses.replace(PROBLEM, variant=bg.TOURNAMENT)


def load(records, **members):
    problems = []
    return xg.loads(container(records, **members), problems.append), problems


def changed(index, *fields):
    return [*RECORDS[:index], patched(RECORDS[index], *fields), *RECORDS[index + 1 :]]


@pytest.mark.parametrize(("length", "variant"), [(5, bg.TOURNAMENT), (None, MONEY)])
def test_a_match_reads_back_with_its_cube_and_resignations(length, variant):
    for seed in range(3):
        match = random_match(seed, length, variant, games=4, resigns=0.02, players=("Şükrü", "名"))
        again, problems = load(match_records(match))
        assert (summary(again), problems) == (summary(match), [])


def test_the_event_round_place_and_date_are_kept():
    found = load(RECORDS)[0].notes
    assert (found.event, found.round, found.place) == ("Club night", "Final", "İzmir")
    assert found.date == datetime.date(2025, 11, 8)


def test_analysis_is_tied_to_the_decision_that_it_is_about():
    match = pickle.loads(pickle.dumps(load(RECORDS)[0]))
    kinds = set()
    for note in match.notes.decisions:
        state, event = list(match.games[note.game - 1].replay())[note.index]
        kinds.add((type(event), bool(note.cube), bool(note.candidates)))
        if note.cube:
            assert (note.cube.no_double, note.cube.double_take) == (0.25, -0.5)
            assert note.cube.probabilities == pytest.approx(CHANCES)
        else:
            assert [found.play for found in note.candidates] == list(state.legal_plays()[:2])
            assert (note.candidates[0].equity, note.candidates[0].level) == (0.5, "XG Roller+")
            assert note.candidates[0].probabilities == pytest.approx(CHANCES)
    on_the_cube = (events.Rolled, events.Doubled, events.Took, events.Dropped)
    assert kinds == {(kind, True, False) for kind in on_the_cube} | {
        (kind, False, True) for kind in (events.Played, events.Resigned)
    }


def test_a_match_that_was_not_analysed_has_no_analysis():
    blank = {2: (92, "i", 0), 3: (188, "i", 0)}
    match, _ = load([patched(r, blank[r[8]]) if r[8] in blank else r for r in RECORDS])
    assert (summary(match), match.notes.decisions) == (summary(MATCH), ())


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        (
            rb"{\rtf1{\fonttbl{\f0\fcharset0 Arial;}}{\*\generator x;}\pard\f0 d\'e9j\'e0\par}",
            "déjà",
        ),
        (rb"{\rtf1\ansicpg1251 \'c4\'e0\par" + b"\x01\x02" + rb"a \{b\}\\}", "Да\na {b}\\"),
        (rb"{\rtf1\uc1 \u350?ah \u-10179?\u-8704?}", "Şah 😀"),
        (b"{" * 20_000 + b"deep" + b"}" * 20_000, "deep"),
        (rb"{\rtf1{\fonttbl" + rb"\f1\fcharset1 " * 3000 + b"}slow}", "slow"),
        (b"plain", "plain"),
    ],
    ids=range(6),
)
def test_only_a_comment_that_a_record_points_to_is_kept_as_plain_text(stored, text):
    match, _ = load(changed(FIRST_PLAY, (2524, "i", 2)), comments=[b"leftover", b"", stored])
    said = [(n.game, n.index, n.comment) for n in match.notes.decisions if n.comment]
    assert said == [(1, 1, text)]


@pytest.mark.parametrize("dice", [None, (6, 4)])
def test_a_position_is_a_state_with_its_names_and_rollout(dice):
    state = dataclasses.replace(PROBLEM, dice=dice)
    records = [match_header(5), game_header(state), cube_record(PROBLEM)]
    records[-1] = patched(records[-1], (92, "i", 100), (224, "i", 1))
    records += [play_record(state)] if dice else []
    loaded, problems = load(records, rollouts=bytes(2184) + struct.pack("<84xi2096x", 1296))
    assert (loaded, state, problems) == (state, loaded, [])
    assert (hash(loaded), repr(loaded)) == (hash(state), repr(state))
    (note,) = loaded.notes.decisions
    assert (note.index, note.cube.level, note.cube.games) == (0, "rollout", 1296)
    assert len(note.candidates) == (2 if dice else 0)
    assert loaded.notes.players == ("north", "south")
    assert dataclasses.replace(loaded, dice=(2, 1)).notes == notes.Notes()


def test_a_game_that_starts_from_a_position_with_the_cube_turned_is_a_lone_game():
    state = dataclasses.replace(PROBLEM, dice=(6, 4))
    play = state.legal_plays()[0]
    records = [match_header(5), game_header(state), cube_record(PROBLEM), play_record(state, play)]
    game, problems = load([*records, record(4, (24, "3i", -1, 2, 101))])
    assert (next(game.replay())[0], problems) == (PROBLEM, [])
    assert game.result == bg.Result(BLACK, 2, bg.Win.SINGLE, bg.Ending.RESIGNATION)


def test_an_illegal_play_stands_and_is_reported_with_its_record():
    after = bg.Position.start().parse_play("24/13", (6, 5)).after
    records = changed(FIRST_PLAY, (35, "26s", cells(after.flip())), (2480, "i", 2))
    match, (problem,) = load(records[: FIRST_PLAY + 1] + records[FIRST_RESULT:][:1])
    assert str(problem) == "record 4, game 1: the play of 5-1 is marked illegal; it stands"
    assert match.game.history[1] == events.PositionSet(BLACK, after)


def test_a_board_that_was_edited_stands_and_is_reported():
    match, problems = load(changed(DROPPED_DOUBLE, (36, "26s", cells(bg.Position.start()))))
    assert [(p.line, p.message) for p in problems] == [
        (13, "the position is changed before the roll")
    ]
    assert (match.games[0].position, match.score) == (bg.Position.start(), (1, 6))


def test_unknown_records_and_a_roll_that_never_came_are_passed_over():
    unrolled = patched(RECORDS[5], (100, "2i?", 7, 7, False), (2308, "?", False))
    match, problems = load([*RECORDS[:5], record(9), unrolled, record(4, (24, "3i", 1, 1, 101))])
    assert (match.game.result.ending, problems) == (bg.Ending.RESIGNATION, [])


def test_a_settlement_is_a_ruling_and_no_oddity():
    match, problems = load([*RECORDS[:6], record(4, (24, "3i", 1, 1, 1001))])
    assert (match.game.result.ending, match.score, problems) == (bg.Ending.RULING, (1, 0), [])


def test_automatic_doubles_turn_the_cube():
    records = changed(1, (64, "i", 1))
    records[0], records[FIRST_RESULT] = match_header(None), record(4, (24, "3i", 1, 2, 0))
    match, problems = load(records[: FIRST_RESULT + 2])
    assert (problems, match.games[0].cube.value, match.games[0].result.points) == ([], 2, 2)


@pytest.mark.parametrize(("limit", "expected"), [(4, 4), (1024, None)])
def test_the_header_gives_the_cubes_limit(limit, expected):
    match, _ = load([match_header(5, bg.Variant(cube_limit=limit)), *RECORDS[1:3]])
    assert match.variant.cube_limit == expected


def test_an_old_file_has_its_names_in_a_code_page():
    records = changed(0, (552, "i", 20), (9, "41p", "Сергей".encode("cp1251")))
    assert xg.loads(container(records), encoding="cp1251").players == ("Сергей", "Black")


WHOLE = container(RECORDS)
DAMAGE = {
    "byte 5,000: .*cut short": WHOLE[:5000],
    r"byte [\d,]+: .*cut short": WHOLE[:-100],
    "byte 8,236: the member 'temp.xg' is damaged": patched(WHOLE, (8300, "i", 7)),
    r"byte [\d,]+: the directory is damaged": patched(WHOLE, (len(WHOLE) - 60, "i", 7)),
    "checksum is wrong": patched(WHOLE, (len(WHOLE) - 36, "i", 7)),
    "limit is 128,000,000 bytes": container(RECORDS, size=2**31),
    "does not have the size of 2,560": container(RECORDS, size=2560),
    "record 3: .*cut short": container([*RECORDS[:2], b"x"]),
    "record 1: it is not the header": container(RECORDS[1:]),
    "record 2: it comes before": container(RECORDS[:1] + RECORDS[2:]),
    "record 1: the match length": container(changed(0, (92, "i", -3))),
    "record 4: a player": container(changed(FIRST_PLAY, (64, "i", 5))),
    "record 4: the cube": container(changed(FIRST_PLAY, (108, "i", 2**30))),
    "record 4: .*33 candidates": container(changed(FIRST_PLAY, (188, "i", 33))),
    "it is a match transcript; formats.load reads it": SAMPLE.encode(),
    "does not begin with RGMH": b"hello",
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_is_refused_with_the_place(cause):
    with pytest.raises(bg.FormatError, match=cause):
        xg.loads(DAMAGE[cause])


def test_a_file_opened_as_text_is_refused_with_advice():
    with pytest.raises(bg.FormatError, match="open it with 'rb'"):
        formats.load(io.StringIO(WHOLE.decode("latin-1")))


def test_two_joined_files_are_refused():
    with pytest.raises(bg.FormatError, match=f"byte {len(WHOLE):,}"):
        xg.loads(WHOLE + WHOLE)
