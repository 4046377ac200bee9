"""Records that are written into one file read back as they do apart."""

import contextlib
import io
import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import formats
from backgammon.cli._convert import _written
from random_records import random_records

XGID = "XGID=---BcCD-B---b----bbbbbB-B-:0:0:1:00:1:2:0:7:10"
POSITION = formats.parse_id(XGID)
ROLLED = formats.parse_id(XGID.replace(":00:", ":65:"))
SET_POS = "; Set Pos=-B--------------------aa--/0\n"
UNFINISHED = " 5 point match\n Game 1\n a : 0      b : 0\n  1) 31: 8/5 6/5      65: 24/13\n"


def read(text):
    """All that each record holds, and what is reported of it."""
    problems = []
    records = formats.load_all(io.StringIO(text), problems.append)
    return [
        (
            type(record),
            formats.sgf.dumps(record),
            [getattr(game, "history", game) for game in getattr(record, "games", [record])],
            record.notes.left_out,
            [problem.message for problem in problems if problem.match == number],
        )
        for number, record in enumerate(records, 1)
    ]


def assert_read_as_apart(records, kind, gap=""):
    texts = []
    for record in records:
        try:
            texts.append(_written(record, kind))
        except bg.FormatError:  # A transcript cannot begin with the cube in play.
            assert kind == "mat"
    if texts:
        assert read(gap.join(texts)) == [each for text in texts for each in read(text)]


@st.composite
def records(draw):
    match, game = random_records(draw(st.integers(0, 9999)))
    if draw(st.booleans()):
        with contextlib.suppress(bg.IllegalActionError, IndexError):
            game.set_position(game.position.legal_plays((2, 1))[0].after)
    if draw(st.booleans()) and game.history and not game.notes.decisions:
        game.comment(draw(st.sampled_from([XGID, SET_POS, "5 point match", "Last."])))
    empty = bg.Match(match.length, variant=match.variant, score=match.games[0].state.score)
    empty.notes = replace(match.notes, decisions=())
    return draw(st.sampled_from([game.at(0), game.state, game, match, empty]))


@pytest.mark.parametrize("kind", ["mat", "sgf"])
@settings(max_examples=150)
@given(st.lists(records(), min_size=2, max_size=4), st.sampled_from(["", "\n"]))
def test_any_records_in_one_file_read_as_they_do_apart(kind, some, gap):
    assert_read_as_apart(some, kind, gap)


@pytest.mark.parametrize("kind", ["mat", "sgf"])
def test_records_without_moves_read_as_they_do_apart(kind):
    kinds = POSITION, ROLLED, bg.Match(7), bg.Match(7, score=(6, 2)), bg.Game()
    for some in itertools.product(kinds, repeat=3):
        assert_read_as_apart(some, kind)


def test_a_position_stays_before_a_match_that_has_no_header():
    first = _written(POSITION, "mat")
    assert read(first + UNFINISHED) == read(first) + read(UNFINISHED)


def test_a_position_stays_before_a_game_of_other_players():
    first, second = _written(POSITION, "mat"), UNFINISHED.partition("\n")[2]
    assert read(first + second)[0] == read(first)[0]


def test_a_position_after_the_tags_of_a_header_belongs_to_that_match():
    second = '; [Event "Club"]\n' + SET_POS + UNFINISHED.partition("  1)")[0]
    assert read(UNFINISHED + second) == read(UNFINISHED) + read(second)
