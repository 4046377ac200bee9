"""The legal plays of many positions."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any, Final, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from backgammon._base.checks import at_least
from backgammon._base.errors import BackgammonError, InvalidDiceError, InvalidPositionError, quote
from backgammon._base.threads import helpers
from backgammon._board.arrays import (
    BoardsLike,
    RollsLike,
    Rows,
    buffer,
    changed_error,
    contiguous,
    copied,
    integers,
    position_error,
    rolls_of,
)
from backgammon._board.dice import Dice
from backgammon._board.position import Position
from backgammon._board.row import CELLS
from backgammon._native import arrays
from backgammon._native.expansion import Entries, Expansion

BUFFER_BYTES: Final = arrays.PLAYS_BUFFER_BYTES

MAX_PERFT_DEPTH = 6  # each turn multiplies the count by some 500, and 7 turns overflow 64 bits

# Waking a thread takes about as long as generating this many positions.
_POSITIONS_PER_THREAD = 2000

_ALL_ROLLS = np.array(Dice.all(), np.int8)


def legal_plays(
    boards: BoardsLike, dice: RollsLike, threads: SupportsIndex = 1, out: Rows | None = None
) -> tuple[Rows, NDArray[np.int64]]:
    """The results of every legal play of each position, as ``(after, offsets)``.

    Those of position ``i`` are ``after[offsets[i]:offsets[i + 1]]``: turned round, and in the order
    of :meth:`Position.legal_plays <backgammon.Position.legal_plays>`.

    >>> from backgammon import batch
    >>> after, offsets = batch.legal_plays(bg.Position.start(), [(3, 1), (6, 5)])
    >>> after.shape, offsets.tolist()
    ((23, 28), [0, 16, 23])

    :param boards: ``[N, 28]`` rows, or one board for every roll.
    :param dice: ``[N, 2]`` rolls, or one roll for every board.
    :param threads: the most threads to use. The result does not depend on it.
    :param out: a C-contiguous ``int8[K, 28]`` buffer to reuse; `after` is then a view of it. All of
        it is scratch space, even when the call fails. If it is too small, the error gives the size.
    """
    rows = integers(boards, "boards", (CELLS,), InvalidPositionError, or_one=True)
    rolls = rolls_of(dice)
    if len(rows) != len(rolls) and 1 not in (len(rows), len(rolls)):
        raise InvalidDiceError(f"there are {len(rows)} boards but {len(rolls)} rolls of dice")
    return _Request(rows, rolls, len(rolls) if len(rows) == 1 else 1, threads, out).plays()


def all_rolls(
    boards: BoardsLike, threads: SupportsIndex = 1, out: Rows | None = None
) -> tuple[Rows, NDArray[np.int64]]:
    """:func:`legal_plays` of each board with each of the 21 rolls, as ``(after, offsets)``.

    Entry ``21 * i + r`` is for board ``i`` and the roll ``Dice.all()[r]``. The arguments are those
    of :func:`legal_plays`.

    >>> from backgammon import batch
    >>> after, offsets = batch.all_rolls([bg.Position.start()] * 2)
    >>> counts = np.diff(offsets).reshape(-1, 21)
    >>> bg.Dice.all()[3], counts[:, 3].tolist()
    (Dice(3, 1), [16, 16])
    """
    rows = integers(boards, "boards", (CELLS,), InvalidPositionError, or_one=True)
    return _Request(rows, _ALL_ROLLS, len(_ALL_ROLLS), threads, out).plays()


class _Request:
    """Boards and dice of the right shape. The generator checks their values as it reads them."""

    def __init__(
        self,
        boards: NDArray[Any],
        dice: NDArray[Any],
        per_board: int,
        threads: SupportsIndex,
        out: Rows | None,
    ) -> None:
        self._out = None if out is None else buffer(out, np.int8, CELLS)
        self._boards, self._dice = self._apart(boards), self._apart(dice)
        # Unsigned bytes need no copy, as a die that turns negative is still refused.
        rolls = self._dice.view(np.int8) if dice.dtype == np.uint8 else self._dice
        self._entries = Entries(
            contiguous(self._boards, np.int8), contiguous(rolls, np.int8), per_board
        )
        count = self._entries.count
        self._threads = min(at_least(1, threads, "threads"), 1 + count // _POSITIONS_PER_THREAD)
        self._offsets = np.empty(count + 1, np.int64)

    def _apart(self, array: NDArray[Any]) -> NDArray[Any]:
        # The last call's `after` is a natural `boards`.
        if self._out is not None and np.may_share_memory(self._out, array):
            return copied(array, array.dtype.type)
        return array

    def plays(self) -> tuple[Rows, NDArray[np.int64]]:
        after, size = self._expand(None)
        # A third try is needed only if another thread changes the boards.
        while size > len(after):
            if self._out is not None:
                raise BackgammonError(f"out has {len(after)} rows, but these plays need {size}")
            del after
            after, size = self._expand(size)
        # A view keeps all of its base alive, which is worth a copy only where most of it is spare.
        if self._out is None and 2 * size < len(after):
            return copied(after[:size], np.int8), self._offsets
        return after[:size], self._offsets

    def _expand(self, room: int | None) -> tuple[Rows, int]:
        """Fills the offsets. Returns the array and the number of plays, which may not have fit."""
        job, after = Expansion(self._entries, self._offsets), self._out
        with helpers(job.help, job.stop, self._threads) if self._threads > 1 else nullcontext():
            if after is None:
                after = np.empty((room or _estimate(self._entries), CELLS), np.int8)
            job.lead(after)
        size, bad = job.finish()
        if bad >= 0:
            raise self._error(bad // self._entries.per_board, bad % len(self._dice))
        return after, size

    def _error(self, board: int, roll: int) -> BackgammonError:
        """Why the generator refused an entry."""
        if error := position_error(self._boards, board):
            return error
        dice = self._dice[roll].tolist()
        if all(1 <= die <= 6 for die in dice):
            return changed_error(board)
        return InvalidDiceError(f"row {roll} of dice: a die is from 1 to 6, but the roll is {dice}")


def _estimate(entries: Entries) -> int:
    """Rows that will very likely be enough. Counting exactly would cost half as much again."""
    count = entries.count
    if count < 1000:
        return 32 * count + 2 * arrays.MOST_PLAYS
    mean = entries.mean_plays(min(250 + count // 256, 10_000))
    return int(1.4 * mean * count) + 2 * arrays.MOST_PLAYS


def perft(position: Position, depth: SupportsIndex) -> int:
    """The number of ways to play `depth` turns, with each of the 21 rolls counted once.

    A pass is a play, a finished position has none, and depth 0 gives 1. Each turn takes some 500
    times as long as the last: depth 4 takes minutes, and 6 is the limit.

    >>> from backgammon import batch
    >>> batch.perft(bg.Position.start(), 2)
    202782
    """
    position, depth = Position(position), at_least(0, depth, "depth")
    if depth > MAX_PERFT_DEPTH:
        raise BackgammonError(f"depth must be at most {MAX_PERFT_DEPTH}, not {quote(depth)}")
    if depth == 0:
        return 1
    if depth <= 2:
        return arrays.perft(bytes(position), depth)
    # The upper turns stay in Python, so that Ctrl-C is seen.
    plays = (play for dice in Dice.all() for play in position.legal_plays(dice))
    return sum(perft(play.after, depth - 1) for play in plays)
