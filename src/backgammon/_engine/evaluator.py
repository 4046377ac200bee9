"""The one interface to users' networks: rows in, five probabilities out."""

import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from backgammon._analysis.probabilities import consistent
from backgammon._base.errors import BackgammonError, quote

Evaluator: TypeAlias = Callable[[NDArray[np.int8]], Any]

_COLUMNS = "win, win gammon, win backgammon, lose gammon, lose backgammon"
# Outputs that are linear, or learned one by one, stray by less than this.
_MOST_CLIPPED = 0.25


def check_evaluator(evaluator: Evaluator) -> Evaluator:
    """The evaluator itself, or a TypeError."""
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a function of an array of rows, not {quote(evaluator)}")
    return evaluator


def name_of(evaluator: Evaluator) -> str:
    """What to call a function, or a callable object, in a repr."""
    return getattr(evaluator, "__name__", type(evaluator).__name__)


def evaluate(evaluator: Evaluator, boards: NDArray[np.int8]) -> NDArray[np.float32]:
    """The evaluator's answer as a fresh, finite ``float32[N, 5]``.

    The range is not checked: a network with linear outputs strays a little past 0 and 1.
    """
    returned = evaluator(boards)
    wanted = f"an evaluator returns numbers of shape ({len(boards)}, 5) for {len(boards)} rows"
    try:
        answer = np.asarray(returned)
    except ValueError as error:
        raise BackgammonError(f"{wanted}, but these are not an array: {error}") from error
    if answer.dtype.kind not in "fiub":
        raise BackgammonError(f"{wanted}, not {quote(returned)}")
    if answer.shape != (len(boards), 5):
        raise BackgammonError(f"{wanted} ({_COLUMNS}), not shape {answer.shape}")
    with np.errstate(over="ignore"):
        probabilities = answer.astype(np.float32)
    if not np.isfinite(probabilities).all():
        row = int(np.argmin(np.isfinite(probabilities).all(axis=1)))
        raise BackgammonError(
            f"the evaluator returned NaN or infinity for row {row}, {boards[row].tolist()}"
        )
    return probabilities


def probabilities_from(evaluator: Evaluator, boards: NDArray[np.int8]) -> NDArray[np.float32]:
    """The evaluator's answer, clipped to possible probabilities. If far off, it warns."""
    answer = evaluate(evaluator, boards)
    chances = consistent(answer)
    if np.abs(chances - answer).max() > _MOST_CLIPPED:
        warnings.warn(
            f"{name_of(evaluator)} returned numbers that are not probabilities, so they are clipped"
            f" and the advice may be poor. The five ({_COLUMNS}) lie from 0 to 1, and a gammon is"
            " never more likely than its win or loss: logits, percentages and equities do not fit",
            RuntimeWarning,
            stacklevel=1,
        )
    return np.ascontiguousarray(chances, np.float32)
