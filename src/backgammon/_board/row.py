"""Builds the 28-byte row of a position from users' input, and says what is wrong with a bad one."""

import itertools
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from backgammon._base.checks import check_ordered, whole_number
from backgammon._base.errors import InvalidPositionError, quote
from backgammon._base.text import MAX_PASTED, clean
from backgammon._board.points import EditedPoints, Points

BAR = 25
OFF = 0
CELLS = 28
MAX_CHECKERS = 15

_ROW = struct.Struct(f"{CELLS}b")
# How many checkers each side has in a cell, by the cell's byte.
_MOVERS = bytes(byte if byte < 128 else 0 for byte in range(256))
_OPPONENTS = bytes(_MOVERS[-byte] for byte in range(256))
_SIGNS = (
    (0, -1, "the opponent's bar"),
    (25, 1, "the mover's bar"),
    (26, 1, "the mover's checkers off"),
    (27, -1, "the opponent's checkers off"),
)


def unpack(row: bytes) -> tuple[int, ...]:
    return _ROW.unpack(row)


def sides(row: bytes) -> tuple[list[int], list[int]]:
    """The mover's and the opponent's checkers by place, each in its own numbering, OFF to BAR."""
    mover, opponent = row[26:27] + row[1:26], row[27:] + row[24::-1]
    return list(mover.translate(_MOVERS)), list(opponent.translate(_OPPONENTS))


def fault(cells: Sequence[int]) -> str | None:
    """Why 28 integers are not a position, or None if they are one."""
    for cell, sign, name in _SIGNS:
        if cells[cell] * sign < 0:
            wrong = "negative" if sign > 0 else "positive"
            return f"cell {cell}, {name}, cannot be {wrong}, but is {quote(cells[cell])}"
    for name, sign in (("mover", 1), ("opponent", -1)):
        total = sum(max(count * sign, 0) for count in cells)
        if not 1 <= total <= MAX_CHECKERS:
            return f"the {name} has {quote(total)} checkers, but a side has 1 to {MAX_CHECKERS}"
    if not any(cells[:26]):
        return "both sides have borne off all their checkers"
    return None


def _whole(value: Any, what: str) -> int:
    number = whole_number(value)
    if number is None:
        raise InvalidPositionError(f"{what} must be an integer, not {quote(value)}")
    return number


def from_cells(values: Iterable[Any]) -> bytes:
    if isinstance(values, str):
        raise InvalidPositionError("a row is 28 integers, not text: use Position.from_id for an ID")
    if isinstance(values, bytes | bytearray):
        values = memoryview(values).cast("b")
    check_ordered("a row", values)
    if not isinstance(values, Iterable):
        raise TypeError(f"a row is a sequence of 28 integers, not {type(values).__name__}")
    if len(shape := getattr(values, "shape", (CELLS,))) != 1:
        raise InvalidPositionError(f"a row has the shape (28,), not {shape}")
    cells = [_whole(value, "each cell of a row") for value in itertools.islice(values, CELLS + 1)]
    if len(cells) != CELLS:
        length = "more" if len(cells) > CELLS else len(cells)
        raise InvalidPositionError(f"a row has {CELLS} cells, but this one has {length}")
    if message := fault(cells):
        raise InvalidPositionError(message)
    return _ROW.pack(*cells)


def _side(points: Mapping[int, int], checkers: int, name: str) -> list[int]:
    if not isinstance(points, Mapping):
        raise TypeError(f"the {name}'s points are a mapping, not {type(points).__name__}")
    counts = [0] * (BAR + 1)
    for key, value in points.items():
        point, count = _whole(key, "a point"), _whole(value, "a number of checkers")
        if not OFF <= point <= BAR:
            raise InvalidPositionError(f"there is no point {quote(point)}: use 1 to 24, or BAR")
        if count < 0:
            raise InvalidPositionError(f"the {name} has {quote(count)} checkers on point {point}")
        counts[point] = count
    total = sum(counts)
    if total > checkers or (OFF in points and total != checkers):
        off = f", with {quote(counts[OFF])} on OFF (0)" if OFF in points else ""
        raise InvalidPositionError(
            f"the {name} has {quote(total)} checkers{off}, but a side has {checkers}"
        )
    counts[OFF] += checkers - total
    return counts


def from_points(
    mover: Mapping[int, int], opponent: Mapping[int, int], checkers: int | None
) -> list[int]:
    if checkers is None:
        known = [
            side.checkers if isinstance(side, EditedPoints) else sum(side.values())
            for side in (mover, opponent)
            if isinstance(side, Points | EditedPoints)
        ]
        totals = known or [MAX_CHECKERS]
    else:
        totals = [_whole(checkers, "checkers")]
    if not 1 <= totals[0] <= MAX_CHECKERS:
        raise InvalidPositionError(
            f"a side has 1 to {MAX_CHECKERS} checkers, not {quote(totals[0])}"
        )
    own, other = _side(mover, totals[0], "mover"), _side(opponent, totals[-1], "opponent")
    for point in range(1, BAR):
        if own[point] and other[BAR - point]:
            raise InvalidPositionError(f"both sides have checkers on the mover's point {point}")
    board = [own[point] - other[BAR - point] for point in range(1, BAR)]
    return [-other[BAR], *board, own[BAR], own[OFF], -other[OFF]]


def pasted_id(text: str) -> str:
    """A Position ID without what was pasted along with it."""
    return clean(text).removesuffix("==") if len(text) <= MAX_PASTED else ""


def id_error(text: str, runs: list[int], checkers: int) -> InvalidPositionError:
    """Why `text` is no Position ID. `runs` are its checker counts; empty if it is not base 64."""
    why = "it must be 14 characters from A-Z, a-z, 0-9, + and /"
    if len(runs) > 2 * BAR:
        opponent, mover = (dict(enumerate(runs[start : start + BAR], 1)) for start in (0, BAR))
        try:
            from_cells(from_points(mover, opponent, checkers))
            why = "it has bits set after its last checker"
        except InvalidPositionError as error:
            why = str(error)
    elif runs:
        why = "it holds more than 30 checkers"
    return InvalidPositionError(f"{quote(text)} is not a Position ID: {why}")


def place(point: int) -> str:
    """A point as notation writes it."""
    return "bar" if point == BAR else "off" if point == OFF else str(point)
