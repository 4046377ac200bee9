"""What a reader does not keep is named in the notes."""

import io

import pytest

from backgammon import formats

XGID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:7:10"
COPY = f"{XGID}\nX:north   O:south\nA note.\neXtreme Gammon Version: 2.10\n"


def left_out(text):
    return formats.load_all(io.StringIO(text))[0].notes.left_out


@pytest.mark.parametrize(
    ("marks", "is_lost"),
    [("GB[1]", True), ("GW[2]", True), ("LU[0.01]GB[1]", True), ("LU[0.4]GB[1]", False)],
)
def test_a_mark_of_luck_is_named_unless_the_luck_shows_it(marks, is_lost):
    assert bool(left_out(f"(;GM[6]MI[length:5];W[31xufe];B[65aggl]{marks})")) == is_lost


@pytest.mark.parametrize(
    "text", [f"Before.\n{COPY}", f"{COPY}After.", f"Look: {COPY}", f"# Openings\n{XGID}"]
)
def test_text_around_a_position_is_named(text):
    assert left_out(text) == ("the text around the positions",)


@pytest.mark.parametrize("text", [f"{COPY}\n{COPY}\n{XGID}", f"1. {XGID}\n"])
def test_nothing_is_named_where_every_position_and_note_is_read(text):
    assert not left_out(text)


@pytest.mark.parametrize("row", ["Doubles => 2      Takes!", "Doubles => 2?      Takes"])
def test_a_mark_on_a_cube_action_is_named(row):
    start = "5 point match\nGame 1\na : 0      b : 0\n 1) 31: 8/5 6/5      65: 24/13\n"
    assert left_out(f"{start} 2) {row}\n")
