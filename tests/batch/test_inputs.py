"""What holds for every array that `batch` takes: masks, other threads and type hints."""

import contextlib
import itertools
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import backgammon as bg
from backgammon import batch

START = np.asarray(bg.Position.start())
BOARDS = np.tile(START, (2, 1))
UNROLLED = bg.GameState(bg.Position.start())

# Each array argument: a good value, and a call with it.
ARGUMENTS = {
    "legal_plays boards": (BOARDS, lambda array: batch.legal_plays(array, (3, 1))[0]),
    "legal_plays board": (START, lambda array: batch.legal_plays(array, (3, 1))[0]),
    "legal_plays dice": (np.array([[3, 1]]), lambda array: batch.legal_plays(START, array)[0]),
    "legal_plays out": (
        np.empty((99, 28), np.int8),
        lambda a: batch.legal_plays(START, (3, 1), 1, a)[0],
    ),
    "all_rolls boards": (BOARDS, lambda array: batch.all_rolls(array)[0]),
    "encode boards": (BOARDS, batch.encode),
    "encode out": (np.empty((2, 196), np.float32), lambda array: batch.encode(BOARDS, array)),
    "outcomes boards": (BOARDS, batch.outcomes),
    "equities chances": (np.zeros((2, 5)), batch.equities),
    "step dice": (
        np.array([[3, 1]]),
        lambda a: batch.Episodes(1, starts=UNROLLED).step([151], a)[0],
    ),
    "episodes indexes": (np.array([0]), lambda array: batch.Episodes(1)[array].masks),
    "episodes bools": (np.array([True]), lambda array: batch.Episodes(1)[array].masks),
    "argmax offsets": (np.array([0, 2]), lambda array: batch.argmax([1, 2], array)),
    "Games boards": (BOARDS, lambda array: batch.Games(2, boards=array).boards),
    "step indexes": (np.array([0]), lambda array: batch.Games(1).step(array)),
}


@pytest.mark.parametrize("argument", ARGUMENTS)
def test_a_masked_array_is_refused_unless_nothing_is_masked(argument):
    array, call = ARGUMENTS[argument]
    masked = np.ma.array(array, mask=False, copy=True)
    assert call(masked).tolist() == call(array).tolist()
    masked.mask.flat[-1] = True
    with pytest.raises(bg.BackgammonError, match="has masked values"):
        call(masked)


def test_a_masked_row_in_a_list_is_refused():
    with pytest.raises(bg.InvalidPositionError, match="boards has masked values"):
        batch.encode([bg.Position.start(), np.ma.masked_equal(START, 5)])


def test_a_copy_in_parts_is_whole(monkeypatch):
    boards = bg.Position.start().legal_plays((3, 1)).array
    expected = batch.encode(boards)
    monkeypatch.setattr("backgammon._board.arrays._ROWS_PER_PART", 7)
    assert np.array_equal(batch.encode(boards.astype(int)), expected)


@contextlib.contextmanager
def meddling(*changes):
    """Another thread makes the changes in turn, again and again."""
    done, interval = threading.Event(), sys.getswitchinterval()

    def meddle():
        for change in itertools.cycle(changes):
            if done.is_set():
                return
            change()

    thread = threading.Thread(target=meddle)
    sys.setswitchinterval(1e-5)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    "call",
    [
        lambda boards: batch.legal_plays(boards, (6, 6))[0],
        lambda boards: batch.legal_plays(boards, (6, 6), threads=2)[0],
        lambda boards: batch.all_rolls(boards[-30:])[0],
        lambda boards: batch.Games(len(boards), boards=boards).boards,
        batch.encode,
        batch.outcomes,
    ],
)
def test_rows_that_another_thread_spoils_are_refused_or_read_as_they_were(call):
    boards = np.tile(START, (4000, 1))
    cell, expected = boards[-10:, 13], call(boards)
    with meddling(lambda: cell.fill(100), lambda: cell.fill(5)):
        for _ in range(25):
            with contextlib.suppress(bg.InvalidPositionError):
                assert np.array_equal(call(boards), expected)


def test_offsets_that_another_thread_spoils_lead_nowhere_else():
    values, offsets = np.zeros(50_000), np.arange(50_001)
    with meddling(lambda: offsets.put(-2, 2**40), lambda: offsets.put(-2, 49_999)):
        for _ in range(50):
            with contextlib.suppress(bg.BackgammonError):
                assert batch.argmax(values, offsets)[-2:].tolist() == [49_998, 49_999]


def test_a_step_does_not_trust_the_offsets_that_it_handed_out():
    games = batch.Games(1)
    offsets = games.legal_plays()[1].base
    offsets.flags.writeable = True
    offsets[:] = -(2**40), 2**41
    for index in (2**40, -(2**39)):
        with pytest.raises(bg.IllegalActionError, match="row 0"):
            games.step([index])


TYPED = """
import numpy as np
import backgammon as bg
from backgammon import batch

p, two = bg.Position.start(), np.int64(2)
after, offsets = batch.legal_plays([p] * 21, bg.Dice.all())
batch.legal_plays(p, list(bg.Dice.all()), threads=two)
batch.legal_plays((p, p), bg.Dice(3, 1))
batch.legal_plays([p, after[0]], [(3, 1), (6, 5)])
batch.legal_plays(after.tolist(), (3, 1), out=np.empty((20_000, 28), np.int8))
batch.legal_plays(p.legal_plays((3, 1)).array, np.full((16, 2), 2))
batch.all_rolls([play.after for play in p.legal_plays((3, 1))])
batch.encode([p], out=np.empty((1, 196), np.float32))
batch.argmax(-batch.outcomes(after), offsets)
batch.argmax(np.ma.masked_equal([0.5, 1.0], 1.0), (0, 2))
batch.random_games(two, two, threads=two)
batch.perft(p, two)
games = batch.Games(two, two, threads=two, boards=[p, p])
games.step(games.legal_plays()[1][:-1])
batch.equities(batch.flip_chances([[0.5, 0, 0, 0, 0]]), variant=bg.TAVLA)
batch.pips(batch.flip(after[batch.is_race(after)]))
episodes = batch.Episodes(2, starts=bg.Game())[[0, 1]][:][np.arange(2) >= 0]
episodes.step(episodes.masks.argmax(axis=1), dice=bg.Dice(3, 1))
bytearray(batch.BUFFER_BYTES)
"""


def test_strict_mypy_accepts_valid_calls_and_no_others(tmp_path):
    exec(TYPED, {})
    pytest.importorskip("mypy")
    (tmp_path / "use.py").write_text(TYPED + "batch.legal_plays(p, None)\n")
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", tmp_path / "use.py"]
    # In the project's folder, for its settings and its cache.
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    lines = [line.partition("use.py:")[2].partition(":")[0] for line in done.stdout.splitlines()]
    assert lines == [str(TYPED.count("\n") + 1)], done.stdout


@pytest.mark.parametrize("dice", [{3, 1}, frozenset({3, 1}), {3: 0, 1: 0}, {(3, 1), (6, 5)}])
@pytest.mark.parametrize("wrap", [lambda d: d, lambda d: [d, d], lambda d: ((3, 1), d)])
def test_a_dict_or_a_set_is_no_roll(dice, wrap):
    with pytest.raises(TypeError, match="in order"):
        batch.legal_plays(START, wrap(dice))
    with pytest.raises(TypeError, match="in order"):
        batch.Episodes(2, starts=UNROLLED).step([151, 151], wrap(dice))


@pytest.mark.parametrize("checkers", [(15, 15), (4, 3), (3, 4), (1, 4)])
@pytest.mark.parametrize(
    "call",
    [
        lambda boards: batch.outcomes(boards, variant=bg.HYPERGAMMON),
        lambda boards: batch.Games(2, boards=boards, variant=bg.HYPERGAMMON),
    ],
)
def test_a_row_has_no_more_checkers_than_its_variant(call, checkers):
    boards = np.array([bg.HYPERGAMMON.start, bg.Position.from_points({6: 1}, {6: 1}, 2)])
    call(boards)
    boards[1, 26:] = checkers[0] - 1, 1 - checkers[1]
    with pytest.raises(bg.InvalidPositionError, match=r"row 1 of boards: .*checkers=3"):
        call(boards)
