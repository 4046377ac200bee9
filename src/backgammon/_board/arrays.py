"""Turns users' arrays into the form that compiled code needs.

Another thread may change a user's array at any time, even its shape. So each function here gives
a view or a copy that nobody else has.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._base.checks import check_ordered
from backgammon._base.errors import BackgammonError, InvalidDiceError, InvalidPositionError
from backgammon._board.dice import DiceLike
from backgammon._board.position import Position
from backgammon._board.row import CELLS, fault
from backgammon._native import arrays

Rows = NDArray[np.int8]
Floats = NDArray[np.floating[Any]]
BoardsLike = ArrayLike | Sequence[Position | ArrayLike]
RollsLike = ArrayLike | DiceLike | Sequence[DiceLike]

_Number = TypeVar("_Number", bound=np.generic)

_ROWS_PER_PART = 1 << 18
_INT8 = np.dtype(np.int8)


def parts(rows: int) -> Iterator[slice]:
    """Slices to hand to numpy one at a time, because it does not look for Ctrl-C."""
    for start in range(0, rows, _ROWS_PER_PART):
        yield slice(start, min(start + _ROWS_PER_PART, rows))


def _refuse_masked(values: Any, name: str, error: type[BackgammonError]) -> None:
    """`np.asarray` would drop the mask, and show the values under it."""
    is_list = isinstance(values, list | tuple)
    kinds = set(map(type, values)) if is_list else {type(values)}
    # The first test spares most programs the import of `numpy.ma`.
    if any(hasattr(kind, "mask") for kind in kinds) and np.ma.is_masked(np.ma.asarray(values)):
        raise error(f"{name} has masked values: fill them in, or leave their rows out")


def _joined(values: Any) -> Any:
    """A list of positions as one array, where numpy would ask each for an array of its own."""
    if type(values) is list and set(map(type, values)) == {Position}:
        return np.ndarray((len(values), CELLS), _INT8, b"".join(map(bytes, values)))
    return values


def integers(
    values: BoardsLike | RollsLike,
    name: str,
    tail: tuple[int, ...],
    error: type[BackgammonError],
    *,
    or_one: bool = False,
) -> NDArray[Any]:
    """A view of `values` as integers of the shape ``[N, *tail]``. `or_one` allows a single row."""
    values = _joined(values)
    try:
        array = np.asarray(values).view()
    except ValueError:
        shape = _shape(tail, or_one)
        raise error(f"{name} must have the shape {shape}, but its rows differ in length") from None
    if or_one and array.shape == tail:
        array = array[np.newaxis]
    if array.shape in ((0,), (0, *tail)):
        return np.empty((0, *tail), np.int8)
    if array.ndim == 0 or array.shape[1:] != tail:
        raise error(f"{name} must have the shape {_shape(tail, or_one)}, not {list(array.shape)}")
    if array.dtype.kind == "O":
        raise error(f"{name} must hold integers that fit in 64 bits, not larger ones or objects")
    if array.dtype.kind not in "iu":
        raise error(f"{name} must hold integers, not {array.dtype}")
    if type(values) is not np.ndarray:
        _refuse_masked(values, name, error)
    return array


def rolls_of(dice: RollsLike) -> NDArray[Any]:
    """A view of one roll or many, as integers of the shape ``[N, 2]``."""
    try:
        return integers(dice, "dice", (2,), InvalidDiceError, or_one=True)
    except InvalidDiceError as error:
        refusal = error
    # numpy refuses a set or a mapping anyway, so good dice are spared this loop.
    check_ordered("dice", dice)
    for roll in dice if isinstance(dice, list | tuple) else ():
        check_ordered("a roll", roll)
    raise refusal


def _shape(tail: tuple[int, ...], or_one: bool) -> str:
    many = f"[{', '.join(['N', *map(str, tail)])}]"
    return f"{many} or {list(tail)}" if or_one else many


def copied(array: NDArray[Any], dtype: type[_Number]) -> NDArray[_Number]:
    """A contiguous copy. An integer that is too large for int8 stays too large to be valid."""
    copy = np.empty(array.shape, dtype)
    for rows in parts(len(array)):
        part = array[rows]
        if dtype is np.int8 and part.dtype != np.int8 and (part.max() > 127 or part.min() < -127):
            part = np.where((part > 127) | (part < -127), 127, part)
        copy[rows] = part
    return copy


def contiguous(array: NDArray[Any], dtype: type[_Number]) -> NDArray[_Number]:
    """`array` if compiled code can read it as it is, or else a copy."""
    is_ready = array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned
    return array if is_ready else copied(array, dtype)


def position_error(boards: NDArray[Any], index: int) -> InvalidPositionError | None:
    """What is wrong with a row, if anything."""
    why = fault(boards[index].tolist())
    return InvalidPositionError(f"row {index} of boards: {why}") if why else None


def changed_error(index: int) -> InvalidPositionError:
    """For a row that compiled code refused, but that is valid when it is read again."""
    return InvalidPositionError(f"row {index} was changed by another thread during the call")


def valid_rows(boards: BoardsLike, *, or_one: bool = False) -> Rows:
    """A checked copy of the rows, which compiled code may trust."""
    boards = _joined(boards)
    # For a few rows, the general way costs several times the work that follows it.
    if type(boards) is np.ndarray and boards.size <= _ROWS_PER_PART:
        rows = boards.copy()
        if rows.dtype is _INT8 and rows.shape[1:] == (CELLS,) and arrays.first_invalid(rows) < 0:
            return rows
    given = integers(boards, "boards", (CELLS,), InvalidPositionError, or_one=or_one)
    rows = copied(given, np.int8)
    index = arrays.first_invalid(rows)
    if index >= 0:
        raise position_error(given, index) or changed_error(index)
    return rows


def buffer(out: NDArray[_Number], dtype: type[_Number], columns: int) -> NDArray[_Number]:
    """A view of a user's `out`, for compiled code to write to."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array, not {type(out).__name__}")
    view = out.view()
    if view.dtype != dtype or view.shape[1:] != (columns,):
        raise BackgammonError(
            f"out must be {np.dtype(dtype)}[K, {columns}], not {view.dtype}{list(view.shape)}"
        )
    if not view.flags.carray:
        raise BackgammonError("out must be writable, aligned and C-contiguous")
    _refuse_masked(view, "out", BackgammonError)
    return view
