"""Sets the compiled search up: all the stakes that can arise, and the exact bear-offs."""

import functools
import math
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from backgammon import batch
from backgammon._analysis.probabilities import ROLL_CHANCES, ROLLS
from backgammon._analysis.stakes import Stakes
from backgammon._board.arrays import Floats, Rows
from backgammon._board.row import sides
from backgammon._engine.evaluation import Engine
from backgammon._engine.search import choosing
from backgammon._engine.search.limits import Pruning
from backgammon._engine.search.short_bearoffs import ShortBearoffs
from backgammon._engine.search.short_homes import ShortHomes
from backgammon._engine.search.tree import Tree
from backgammon._rules.state import GameState

# The columns of what a `Tree` returns. Only `values` has ROLLING, one for each stake.
VALUE, CHANCES, ROLLING = 0, slice(1, 6), 6

# The `Stake` of janowski.pxd.
_STAKE = np.dtype(
    [
        ("payoffs", np.float64, 6),
        ("factor", np.float64),
        ("weight", np.float64),
        *((name, np.intc) for name in ("turned", "doubled", "correction", "beavers")),
    ]
)
# Where a double that is taken would bring the doubler the match, and elsewhere. With these, 0 plies
# agree best with deeper searches.
_WEIGHTS_IN_A_MATCH = 0.5, 0.85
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
        may_double = roots[0].owner != "other" and roots[0].doubles != 0
        self.doubled = index(roots[0].doubled, 0) if may_double else 0
        records = [
            (
                stakes.payoffs,
                self.factor,
                _weight_of_correction(stakes),
                index(stakes.turned, 1 - side),
                index(stakes.doubled, side) if stakes.cube_is_live else -1,
                _correction(stakes),
                stakes.can_beaver,
            )
            for stakes, side in entries  # The list grows as it is read.
        ]
        self.array = np.array(records, _STAKE)
        self.packed, self.payoffs = self.array.tobytes(), self.array["payoffs"].copy()
        self.stakes = [stakes for stakes, _ in entries]
        self.sides = [side for _, side in entries]

    def bearoffs(self, state: GameState, with_bad_plays: bool) -> ShortBearoffs | None:
        """Exact values for a short bear-off, and for what its plays lead to."""
        row = bytes(state.position)
        if not (row[26] and row[27]):
            return None
        if min(_short_homes().numbers_in(row)) < 0 or (self.is_money and _are_small(row)):
            return _solve_all(self) if self.is_money else None
        return _solve_from(self, row, with_bad_plays and state.dice is not None)


table_of = functools.lru_cache(256)(StakesTable)


class Search(NamedTuple):
    """A tree in which stake 0 is that of the player on roll at the start."""

    tree: Tree
    table: StakesTable
    choices: dict[tuple[int, bytes], bytes]
    """The plays that rollouts have chosen by a search, as their games share the first turns."""
    deadline: float = math.inf
    """By `time.monotonic`. Later than this, nothing more is begun."""

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @staticmethod
    def of(
        engine: Engine,
        stakes: Stakes,
        state: GameState | None,
        pruning: Pruning,
        *,
        with_bad_plays: bool = True,
    ) -> "Search":
        """If `state` is a short bear-off, its value and those of its plays are exact.

        Without the bad plays there is less to solve, and it is the cube decision's solution.
        """
        table = table_of(stakes)
        exact = None if state is None else table.bearoffs(state, with_bad_plays)
        return Search(Tree(engine, table.packed, exact, pruning), table, {})

    def pick(self, rows: Rows, counts: list[int], error: float, streams: list[int]) -> list[int]:
        """What `choosing.choose` picks at 0 plies, among the plays of each of several rolls."""
        found = self.tree.plays(rows, 0, 0)
        return choosing.choose(rows, found, self.table.payoffs[0], counts, error, streams)

    def best_of(self, plays: Rows, indexes: list[int]) -> int:
        """Which of the plays with these indexes is best at 0 plies."""
        return indexes[self.pick(plays[indexes], [len(indexes)], 0, [])[0]]

    def cube(self, rows: Rows, plies: int) -> list[tuple[list[float], list[float]]]:
        """For each row, the value and five probabilities of no double, and of a take."""
        doubled, factor = self.table.doubled, self.table.factor
        rolling = self.tree.values(rows, plies, 0, 1 << doubled)
        # A take has a search of its own, since other plays are best once the cube is given away.
        taken = self.tree.values(rows, plies, doubled) if plies and doubled else rolling
        return [
            ([one[ROLLING], *one[CHANCES]], [factor * other[ROLLING + doubled], *other[CHANCES]])
            for one, other in zip(rolling.tolist(), taken.tolist(), strict=True)
        ]

    def luck(self, rows: Rows, rolls: Rows, could_be_double: list[bool]) -> Floats:
        """How much more each row's dice are worth than the average roll, at 0 plies.

        Its mean is 0 whatever the evaluator, so taking it out of a result adds no bias.
        """
        values = self.tree.rolls(rows, 0)[1][..., VALUE]
        chances = np.where(np.c_[could_be_double], ROLL_CHANCES, _WITHOUT_DOUBLES)
        luck: Floats = values[range(len(rows)), roll_numbers(rolls)] - (chances * values).sum(1)
        return luck


def is_solvable(row: bytes) -> bool:
    """Whether this may be a short bear-off, before the mover's play or after it."""
    return bool(row[26] and row[27]) and _short_homes().numbers_in(row)[1] >= 0


def good_plays(state: GameState, plays: Rows) -> list[int]:
    """In a short bear-off, the indexes of some plays among which is a best one at any stakes."""
    row, dice = bytes(state.position), state.dice
    if dice and is_solvable(row) and (board := _short_homes().numbers_in(row)[0]) >= 0:
        return _short_homes().good_plays(board, int(roll_numbers(np.array(dice))), plays)
    return []


def roll_numbers(dice: Rows) -> Rows:
    """Where pairs of dice stand among the 21 rolls of a `Tree`."""
    high, low = dice.max(axis=-1), dice.min(axis=-1)
    numbers: Rows = high * (high - 1) // 2 + low - 1
    return numbers


def _correction(stakes: Stakes) -> int:
    """Which of the network's corrections applies."""
    if stakes.variant.jacoby and stakes.owner is None:
        return 3
    return ("me", "other", None).index(stakes.owner)


def _weight_of_correction(stakes: Stakes) -> float:
    """The corrections are learned for money with a free cube. A score moves the cube's windows."""
    if stakes.doubles is not None:
        return 0
    if stakes.away is None:
        return 1
    needs = [
        side.away[0] for side in (stakes, stakes.turned) if side.away and side.owner != "other"
    ]
    if min(needs) <= stakes.cube:
        return 0
    return stakes.unit * _WEIGHTS_IN_A_MATCH[min(needs) > 2 * stakes.cube]


_short_homes = functools.cache(ShortHomes)


def build_tables(stakes: Stakes) -> None:
    """Does now what the first short bear-off for money would have to do."""
    _solve_all(table_of(stakes))


def _are_small(row: bytes) -> bool:
    return all(sum(side[1:]) <= 6 for side in sides(row))


# The 21 rolls of one position share a solution. Few are kept, as one may take 100 MB.
@functools.lru_cache(2)
def _solve_from(table: StakesTable, row: bytes, with_bad_plays: bool) -> ShortBearoffs:
    homes = _short_homes()
    *own, other = homes.numbers_in(row)
    if with_bad_plays:
        plays, _ = batch.all_rolls(np.frombuffer(row, np.int8)[np.newaxis])
        own += [homes.numbers_in(after.tobytes())[1] for after in plays]
    first = [[*own, other]] if table.is_money else [own, [other]]
    return ShortBearoffs(homes, table.array, table.sides, first)


@functools.lru_cache(8)
def _solve_all(table: StakesTable) -> ShortBearoffs:
    # For money, a free cube in the centre leads to all the other stakes.
    root = table.stakes[0]
    if root.owner is None or root.doubles is not None:
        return ShortBearoffs(_short_homes(), table.array, table.sides, [_short_homes().small()])
    centred = table_of(replace(root, owner=None))
    indexes = [centred.stakes.index(stakes) for stakes in table.stakes]
    return _solve_all(centred).renumbered(table.array, indexes)
