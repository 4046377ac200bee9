"""The columns of `formats.table` as CSV."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backgammon._display.cells import as_cell

_BATCH = 20_000


def as_csv(columns: Mapping[str, NDArray[Any]]) -> Iterator[str]:
    """The header, and then some thousands of lines at a time."""
    yield ",".join(columns) + "\n"
    text = functools.cache(_text)
    for first in range(0, len(columns["action"]), _BATCH):
        cells = []
        for column in columns.values():
            part = column[first : first + _BATCH]
            if part.dtype.kind == "U":
                cells.append(part.tolist())  # Position IDs, which must stay exactly as they are.
            elif part.dtype.kind == "O":
                cells.append(list(map(text, part.tolist())))
            else:
                values, places = np.unique(part, return_inverse=True)
                cells.append(np.array(list(map(_value, values.tolist())), object)[places].tolist())
        yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"


def _text(text: str) -> str:
    # A spreadsheet that splits cells at ";" ignores our quotes, so each line may begin a cell.
    cell = "\n".join(map(as_cell, text.splitlines()))
    return '"' + cell.replace('"', '""') + '"' if any(sign in cell for sign in ',"\n') else cell


def _value(value: object) -> str:
    """A number, a truth value or a date. What is missing is an empty cell."""
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:z.6f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)
