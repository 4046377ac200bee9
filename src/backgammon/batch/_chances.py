"""Arithmetic on the five probabilities that an evaluator gives."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from backgammon._base.errors import BackgammonError
from backgammon._board.arrays import Floats, contiguous
from backgammon._rules.scoring import most_points
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.batch import _loops


def flip_chances(chances: ArrayLike) -> Floats:
    """The same chances as the other side sees them, in a new array of the same shape.

    >>> from backgammon import batch
    >>> batch.flip_chances([[0.75, 0.25, 0.0, 0.125, 0.0]]).tolist()
    [[0.25, 0.125, 0.0, 0.25, 0.0]]

    :param chances: ``[..., 5]``: win, win a gammon, win a backgammon, lose a gammon and lose a
        backgammon. The result is ``float32`` if they are, and otherwise ``float64``.
    """
    rows, shape = _fives(chances)
    flipped = np.empty_like(rows)
    _loops.flip_chances(rows, flipped)
    return flipped.reshape(shape)


def equities(chances: ArrayLike, *, variant: Variant = BACKGAMMON) -> Floats:
    """The cubeless equity of each set of five chances: the points that their side expects to win.

    Gammons and backgammons count as they do in :func:`outcomes`.

    >>> from backgammon import batch
    >>> chances = [[0.75, 0.5, 0.25, 0.0, 0.0]]
    >>> batch.equities(chances).tolist(), batch.equities(chances, variant=bg.TAVLA).tolist()
    ([1.25], [1.0])

    :param chances: ``[..., 5]``, as for :func:`flip_chances`. The result lacks the last axis.
    """
    rows, shape = _fives(chances)
    points = np.empty(len(rows), rows.dtype)
    _loops.equities(rows, most_points(variant), points)
    return points.reshape(shape[:-1])


def _fives(chances: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
    """The chances as ``[N, 5]`` for compiled code, and the shape that they had."""
    try:
        array = np.asarray(chances).view()
    except ValueError:
        raise BackgammonError("chances must be an array, but their rows differ in length") from None
    if array.shape == (0,):
        array = array.reshape(0, 5)
    if array.shape[-1:] != (5,) or array.dtype.kind not in "biuf":
        raise BackgammonError(
            f"chances must be numbers of the shape [..., 5], not {array.dtype}{list(array.shape)}"
        )
    if hasattr(chances, "mask") and np.ma.is_masked(chances):
        raise BackgammonError("chances has masked values: fill them in, or leave their rows out")
    kind: type[np.floating[Any]] = np.float32 if array.dtype.char == "f" else np.float64
    return contiguous(array.reshape(-1, 5), kind), array.shape
