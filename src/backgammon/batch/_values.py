"""From rows to numbers, and from numbers to choices."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._base.errors import BackgammonError, InvalidPositionError
from backgammon._board.arrays import (
    BoardsLike,
    Rows,
    buffer,
    contiguous,
    copied,
    integers,
    valid_rows,
)
from backgammon._board.position import Position
from backgammon._board.row import MAX_CHECKERS
from backgammon._native import arrays
from backgammon._rules.scoring import most_points
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.batch import _loops


def argmax(values: ArrayLike, offsets: ArrayLike) -> NDArray[np.int64]:
    """For each position, the index in `values` of its highest value, or -1 if it has no plays.

    The first of equal values wins, and NaN is refused. In a masked array, the masked values do not
    count as plays. The rows after a play are seen by the opponent, so negate your evaluation of
    them first.

    >>> from backgammon import batch
    >>> batch.argmax([0.1, 0.7, 0.4, 0.2], [0, 2, 2, 4]).tolist()
    [1, -1, 2]
    """
    numbers = np.asarray(values).view()
    if numbers.ndim != 1 or numbers.dtype.kind not in "biuf":
        raise BackgammonError(
            f"values must be one number per play, not {numbers.dtype}{list(numbers.shape)}"
        )
    bounds = copied(integers(offsets, "offsets", (), BackgammonError), np.int64)
    if not len(bounds) or bounds[0] != 0 or (bounds[1:] < bounds[:-1]).any():
        raise BackgammonError("offsets must start at 0 and never decrease")
    if bounds[-1] != len(numbers):
        raise BackgammonError(
            f"offsets describe {bounds[-1]} plays, but {len(numbers)} have values"
        )
    masked = None
    if hasattr(values, "mask") and np.ma.is_masked(values):
        masked = copied(np.reshape(np.ma.getmask(values), numbers.shape), np.uint8)
    wide = {"f": np.float64, "u": np.uint64}.get(numbers.dtype.kind, np.int64)
    numbers = contiguous(numbers, np.float32 if numbers.dtype == np.float32 else wide)
    best = np.empty(len(bounds) - 1, np.int64)
    nan = arrays.argmax(numbers, masked, bounds, best)
    if nan >= 0:
        raise BackgammonError(f"row {nan} of values is NaN")
    return best


def outcomes(boards: BoardsLike, *, variant: Variant = BACKGAMMON) -> NDArray[np.int8]:
    """The cubeless points of the side to move: 0 while the game goes on, and negative once lost.

    They are positive only for a finished position that was flipped. Under the Jacoby rule every win
    is single, since nobody has doubled.

    >>> from backgammon import batch
    >>> boards = [bg.Position.start(), bg.Position.from_points({24: 15}, {})]
    >>> batch.outcomes(boards).tolist(), batch.outcomes(boards, variant=bg.TAVLA).tolist()
    ([0, -3], [0, -2])

    :raises InvalidPositionError: if a side has more checkers than the variant, counting those off.
    """
    rows = valid_rows(boards)
    points = np.empty(len(rows), np.int8)
    arrays.outcomes(rows, most_points(variant), points)
    if variant is not BACKGAMMON:
        _check_checkers(rows, variant)
    return points


def _check_checkers(rows: Rows, variant: Variant) -> None:
    """Refuses a row that `GameState` refuses for its number of checkers, in the same words."""
    most = max(variant.start.checkers)
    if most < MAX_CHECKERS and (index := _loops.first_with_more(rows, most)) >= 0:
        try:
            GameState(Position(rows[index]), variant=variant)
        except InvalidPositionError as error:
            raise InvalidPositionError(f"row {index} of boards: {error}") from None


def flip(boards: BoardsLike) -> Rows:
    """The same boards as the other side sees them, as a new ``int8[N, 28]``.

    >>> from backgammon import batch
    >>> after = bg.Position.start().legal_plays((3, 1)).array  # the opponent's view
    >>> int(batch.flip(after)[:, 5].max())  # the most checkers that a play puts on the 5-point
    2
    """
    rows = valid_rows(boards)
    _loops.flip(rows)
    return rows


def pips(boards: BoardsLike) -> NDArray[np.int32]:
    """The pip counts of the mover and of the opponent, as ``int32[N, 2]``.

    >>> from backgammon import batch
    >>> batch.pips([bg.Position.start(), bg.Position.from_points({6: 2}, {1: 1})]).tolist()
    [[167, 167], [12, 1]]
    """
    rows = valid_rows(boards)
    counts = np.empty((len(rows), 2), np.int32)
    _loops.pips(rows, counts)
    return counts


def is_race(boards: BoardsLike) -> NDArray[np.bool_]:
    """For each board, whether the two sides have passed each other, as ``bool[N]``.

    >>> from backgammon import batch
    >>> batch.is_race([bg.Position.start(), bg.Position.from_points({6: 2}, {1: 1})]).tolist()
    [False, True]
    """
    return np.frombuffer(arrays.races(valid_rows(boards)), np.bool_)


def encode(boards: BoardsLike, out: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
    """The inputs of TD-Gammon, without the two that say whose turn it is, as ``float32[N, 196]``.

    Columns 0 to 97 describe the mover, and 98 to 195 the opponent in the same way, each side in its
    own numbering. With ``n`` checkers on the side's point ``p``, and ``c = 4 * (p - 1)``:

    ========= ==========================================
    column    value
    ========= ==========================================
    ``c``     1 if ``n >= 1``
    ``c + 1`` 1 if ``n >= 2``
    ``c + 2`` 1 if ``n >= 3``
    ``c + 3`` ``(n - 3) / 2`` if ``n > 3``
    96        checkers on the bar, divided by 2
    97        checkers off, divided by 15
    ========= ==========================================

    >>> from backgammon import batch
    >>> batch.encode([bg.Position.start()])[0, 20:24].tolist()  # five on the mover's 6-point
    [1.0, 1.0, 1.0, 1.0]

    :param out: a C-contiguous ``float32[K, 196]`` buffer to reuse, with at least N rows. The result
        is its first N rows, and the others stay as they are.
    """
    rows = valid_rows(boards)
    if out is None:
        out = np.empty((len(rows), arrays.INPUT_COLUMNS), np.float32)
    inputs = buffer(out, np.float32, arrays.INPUT_COLUMNS)
    if len(inputs) < len(rows):
        raise BackgammonError(f"out has {len(inputs)} rows, but these boards need {len(rows)}")
    arrays.encode(rows, inputs)
    return out if len(inputs) == len(rows) else inputs[: len(rows)]
