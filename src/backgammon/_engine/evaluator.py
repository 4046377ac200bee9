"""Users' evaluators: rows in, five probabilities out, or only the chance to win."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from backgammon._base.errors import BackgammonError, quote
from backgammon._board.position import Position
from backgammon._engine.evaluation import Cached, Engine, Exact, Function
from backgammon._engine.network.network import Network, bearoff

Evaluator: TypeAlias = Callable[[NDArray[np.int8]], Any]

_COLUMNS = "win, win gammon, win backgammon, lose gammon, lose backgammon"
# A linear output layer may go below 0 or above 1, but by less than this.
_MOST_ASTRAY = 0.25
# More than a decision at 3 plies needs, in 80 MB.
_MOST_CACHED = 1 << 20


def check_evaluator(evaluator: Evaluator) -> Evaluator:
    """The evaluator itself, or a TypeError."""
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a function of an array of rows, not {quote(evaluator)}")
    return evaluator


def name_of(evaluator: Evaluator) -> str:
    """What to call a function, or a callable object, in a repr."""
    return getattr(evaluator, "__name__", type(evaluator).__name__)


def check_checkers(evaluator: Evaluator, position: Position) -> None:
    """Refuses a game that a network was not made for."""
    if position.checkers != (15, 15) and isinstance(evaluator, Network):
        evaluator._check_checkers(rows_of(position), "this position")  # noqa: SLF001


def check_rows(evaluator: Evaluator, rows: NDArray[np.int8]) -> None:
    """The same for valid rows."""
    if isinstance(evaluator, Network):
        evaluator._check_checkers(rows, "row {} of boards")  # noqa: SLF001


def rows_of(position: Position) -> NDArray[np.int8]:
    return np.ndarray((1, 28), np.int8, bytes(position))


def engine_for(evaluator: Evaluator) -> Engine:
    """An engine for one question, with a new cache: a function may learn between questions."""
    if isinstance(evaluator, Network):
        return evaluator._engines()[1]  # noqa: SLF001
    function = Function(functools.partial(probabilities_from, evaluator))
    return Cached(Exact(function, bearoff(), adds_gammons=True), _MOST_CACHED)


def prefetch(evaluator: Evaluator, engine: Engine, questions: list[NDArray[np.int8]]) -> None:
    """Fills the engine's cache with all these rows in one call, as a function is slow to call."""
    if len(questions) > 1 and not isinstance(evaluator, Network):
        engine.evaluate_rows(np.concatenate(questions))


def probabilities_from(evaluator: Evaluator, boards: NDArray[np.int8]) -> NDArray[np.float32]:
    """The evaluator's answer as a fresh ``float32[N, 5]``, at most a little outside 0 to 1."""
    returned = evaluator(boards)
    wanted = f"for {len(boards)} rows an evaluator returns numbers of shape ({len(boards)}, 5)"
    try:
        answer = np.asarray(returned)
    except ValueError as error:
        raise BackgammonError(f"{wanted}, but these are not an array: {error}") from error
    if answer.dtype.kind not in "fiub":
        raise BackgammonError(f"{wanted}, not {quote(returned)}")
    if answer.shape in ((len(boards),), (len(boards), 1)):
        answer = np.pad(answer.reshape(-1, 1), ((0, 0), (0, 4)))
    if answer.shape != (len(boards), 5):
        raise BackgammonError(
            f"{wanted} ({_COLUMNS}), or one chance to win for each; not shape {answer.shape}"
        )
    if answer.size and not -_MOST_ASTRAY <= answer.min() <= answer.max() <= 1 + _MOST_ASTRAY:
        row = int(np.abs(answer - 0.5).max(axis=1).argmax())
        if not np.isfinite(answer[row]).all():
            raise BackgammonError(
                f"the evaluator returned NaN or infinity for row {row}, {boards[row].tolist()}"
            )
        raise BackgammonError(
            f"{name_of(evaluator)} returned numbers that are not probabilities, such as"
            f" [{', '.join(f'{number:.3g}' for number in answer[row].tolist())}]. The five"
            f" ({_COLUMNS}) lie from 0 to 1: logits, percentages and equities do not fit"
        )
    return answer.astype(np.float32)
