"""Lists all the stakes that doubles and turns can lead to, for compiled code."""

import functools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from backgammon._analysis.stakes import Stakes
from backgammon._board.row import sides
from backgammon._engine.search.bearoffs import ShortBearoffs

# The `Stake` of janowski.pxd.
STAKE = np.dtype(
    [
        ("payoffs", np.float64, 6),
        ("factor", np.float64),
        *((name, np.intc) for name in ("turned", "doubled", "correction", "beavers")),
    ]
)
# The network's corrections, by the cube's owner. The Jacoby rule with a centred cube is the last.
# They are learned for money, and at 2 plies they gain nothing in a match.
CORRECTIONS = ("me", "other", None)


class StakesTable:
    """The stakes given come first, in their order. They belong to side 0."""

    def __init__(self, *roots: Stakes) -> None:
        self.is_money = roots[0].away is None
        entries = [(stakes, 0) for stakes in roots]

        def index(stakes: Stakes, side: int) -> int:
            entry = stakes, 0 if self.is_money else side
            if entry not in entries:
                entries.append(entry)
            return entries.index(entry)

        # A double with a dead cube is legal, so it needs a value too.
        self.doubled = index(roots[0].doubled, 0)
        records = [
            (
                stakes.payoffs,
                2 if self.is_money else 1,
                index(stakes.turned, 1 - side),
                index(stakes.doubled, side) if stakes.cube_is_live else -1,
                _correction(stakes) if self.is_money else -1,
                stakes.variant.beavers,
            )
            for stakes, side in entries  # The list grows as it is read.
        ]
        self.array = np.array(records, STAKE)
        self.turned = int(self.array["turned"][0])
        self.stakes = [stakes for stakes, _ in entries]
        self.sides = [side for _, side in entries]

    def bearoffs(self, row: NDArray[np.int8]) -> ShortBearoffs | None:
        """Exact values for a search from a row of fifteen checkers a side, where they pay."""
        if not (row[26] and row[27]):
            return None
        both = sides(row.tobytes())
        is_small = all(sum(side[1:]) <= 6 for side in both)
        if all(map(_is_short, both)) and not (self.is_money and is_small):
            return _solve_from(self, row.tobytes())
        return _solve_all(self) if self.is_money else None


table_of = functools.lru_cache(256)(StakesTable)


def _is_short(side: list[int]) -> bool:
    """Whether a side is home, and can reach only some hundreds of boards."""
    pips = sum(point * count for point, count in enumerate(side))
    return not any(side[7:]) and (sum(side[1:]) <= 6 or pips <= 18)


@functools.lru_cache(1)
def _solve_from(table: StakesTable, row: bytes) -> ShortBearoffs:
    return ShortBearoffs(table.array, table.sides, np.frombuffer(row, np.int8))


@functools.lru_cache(4)
def _solve_all(table: StakesTable) -> ShortBearoffs:
    # For money, a centred cube leads to all the other stakes.
    if table.stakes[0].owner is None:
        return ShortBearoffs(table.array, table.sides)
    centred = table_of(replace(table.stakes[0], owner=None))
    indexes = [centred.stakes.index(stakes) for stakes in table.stakes]
    return _solve_all(centred).renumbered(table.array, indexes)


def _correction(stakes: Stakes) -> int:
    return 3 if stakes.variant.jacoby and stakes.owner is None else CORRECTIONS.index(stakes.owner)
