import io
import json

import numpy as np
import pytest

import backgammon as bg
from backgammon.batch._ids import from_ids, to_ids

START = bg.Position.start()


@pytest.fixture
def known(data):
    cases = json.loads((data / "ids.json").read_text())
    sides = [[case["board_on_roll"], case["board_opponent"]] for case in cases]
    positions = [bg.Position.from_points(*(dict(enumerate(s, 1)) for s in both)) for both in sides]
    return np.array(positions), [case["position_id"] for case in cases]


@pytest.mark.parametrize(
    "stored",
    [
        list,
        iter,
        np.array,
        lambda ids: np.array(ids, "S14"),
        lambda ids: np.array(ids, object),
        lambda ids: list(np.array(ids)),
        lambda ids: io.StringIO("\r\n".join(ids), newline=""),
    ],
)
def test_ids_are_those_of_gnu_backgammon_however_they_are_stored(known, stored, monkeypatch):
    monkeypatch.setattr("backgammon.batch._ids._IDS_PER_PART", 7)
    monkeypatch.setattr("backgammon._board.arrays._ROWS_PER_PART", 7)
    boards, ids = known
    assert to_ids(boards).tolist() == ids
    read = from_ids(stored(ids))
    assert (read.dtype, read.flags.writeable, read.tolist()) == (np.int8, True, boards.tolist())


def test_odd_positions_read_back(data):
    boards = np.load(data / "scattered.npz")["boards"]
    assert (from_ids(to_ids(boards)) == boards).all()


def test_checkers_says_how_many_a_side_has():
    assert bg.Position(from_ids([bg.HYPERGAMMON.start.id], 3)[0]) == bg.HYPERGAMMON.start


def test_no_ids_are_no_rows():
    assert (from_ids([]).shape, to_ids([]).shape) == ((0, 28), (0,))


def test_an_error_names_the_row(monkeypatch):
    monkeypatch.setattr("backgammon.batch._ids._IDS_PER_PART", 2)
    with pytest.raises(bg.InvalidPositionError, match=r"row 3 of ids: 'zz' is not a Position ID"):
        from_ids([START.id] * 3 + ["zz"])
    with pytest.raises(TypeError, match=r"row 1 of ids: .* not float"):
        from_ids([START.id, float("nan")])
    with pytest.raises(bg.InvalidPositionError, match="row 1 of boards"):
        to_ids([START, [0] * 28])


def test_one_text_is_not_taken_for_many_ids():
    with pytest.raises(TypeError, match=r"Position\.from_id"):
        from_ids(START.id)
