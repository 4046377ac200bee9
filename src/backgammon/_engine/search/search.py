"""Sets the compiled search up: all the stakes that can arise, and the exact bear-offs."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from backgammon._analysis.probabilities import ROLL_CHANCES, ROLLS, Floats
from backgammon._analysis.stakes import Stakes
from backgammon._board.arrays import Rows
from backgammon._board.row import sides
from backgammon._engine.evaluation import Engine
from backgammon._engine.search.short_bearoffs import ShortBearoffs
from backgammon._engine.search.tree import Tree

# The columns of what a `Tree` returns. Only `values` has ROLLING, one for each stake.
VALUE, CHANCES, ROLLING = 0, slice(1, 6), 6

# The `Stake` of janowski.pxd.
_STAKE = np.dtype(
    [
        ("payoffs", np.float64, 6),
        ("factor", np.float64),
        *((name, np.intc) for name in ("turned", "doubled", "correction", "beavers")),
    ]
)
_WITHOUT_DOUBLES = np.where(ROLLS[:, 0] == ROLLS[:, 1], 0, 1 / 15)


class StakesTable:
    """All that doubles and turns can lead to. The stakes given come first, and are side 0's."""

    def __init__(self, *roots: Stakes) -> None:
        self.is_money = roots[0].away is None
        # For money, values after a double are in a unit that is so much larger.
        self.factor = 2 if self.is_money else 1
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
                self.factor,
                index(stakes.turned, 1 - side),
                index(stakes.doubled, side) if stakes.cube_is_live else -1,
                _correction(stakes),
                stakes.can_beaver,
            )
            for stakes, side in entries  # The list grows as it is read.
        ]
        self.array = np.array(records, _STAKE)
        self.packed = self.array.tobytes()
        self.stakes = [stakes for stakes, _ in entries]
        self.sides = [side for _, side in entries]

    def bearoffs(self, row: bytes) -> ShortBearoffs | None:
        """Exact values for a search from this row, where they pay."""
        if not (row[26] and row[27]):
            return None
        both = sides(row)
        is_small = all(sum(side[1:]) <= 6 for side in both)
        if all(map(_is_short, both)) and not (self.is_money and is_small):
            return _solve_from(self, row)
        return _solve_all(self) if self.is_money else None


table_of = functools.lru_cache(256)(StakesTable)


class Search(NamedTuple):
    """A tree in which stake 0 is that of the player on roll at the start."""

    tree: Tree
    table: StakesTable

    @staticmethod
    def of(engine: Engine, stakes: Stakes, row: bytes | None, sieve: float) -> "Search":
        """Short bear-offs are exact if they follow from `row`."""
        table = table_of(stakes)
        exact = None if row is None else table.bearoffs(row)
        return Search(Tree(engine, table.packed, exact, sieve), table)

    def luck(self, rows: Rows, rolls: Rows, could_be_double: list[bool]) -> Floats:
        """How much more each row's dice are worth than the average roll, at 0 plies.

        Its mean is 0 whatever the evaluator, so taking it out of a result adds no bias.
        """
        values = self.tree.rolls(rows, 0)[1][..., VALUE]
        chances = np.where(np.c_[could_be_double], ROLL_CHANCES, _WITHOUT_DOUBLES)
        luck: Floats = values[range(len(rows)), roll_numbers(rolls)] - (chances * values).sum(1)
        return luck


def roll_numbers(dice: Rows) -> Rows:
    """Where pairs of dice stand among the 21 rolls of a `Tree`."""
    high, low = dice.max(axis=-1), dice.min(axis=-1)
    numbers: Rows = high * (high - 1) // 2 + low - 1
    return numbers


def _correction(stakes: Stakes) -> int:
    """Which of the network's corrections holds. They are learned for money with a free cube."""
    if stakes.away is not None or stakes.doubles is not None:
        return -1
    if stakes.variant.jacoby and stakes.owner is None:
        return 3
    return ("me", "other", None).index(stakes.owner)


def _is_short(side: list[int]) -> bool:
    """Whether a side is home, and can reach only some hundreds of boards."""
    pips = sum(point * count for point, count in enumerate(side))
    return not any(side[7:]) and (sum(side[1:]) <= 6 or pips <= 18)


@functools.lru_cache(1)
def _solve_from(table: StakesTable, row: bytes) -> ShortBearoffs:
    return ShortBearoffs(table.array, table.sides, np.frombuffer(row, np.int8))


@functools.lru_cache(8)
def _solve_all(table: StakesTable) -> ShortBearoffs:
    # For money, a free cube in the centre leads to all the other stakes.
    root = table.stakes[0]
    if root.owner is None or root.doubles is not None:
        return ShortBearoffs(table.array, table.sides)
    centred = table_of(replace(root, owner=None))
    indexes = [centred.stakes.index(stakes) for stakes in table.stakes]
    return _solve_all(centred).renumbered(table.array, indexes)
