"""Ranks the plays of a roll, searching more deeply only those that could be best."""

import numpy as np

from backgammon._analysis.advice import RankedPlay
from backgammon._analysis.probabilities import MONEY, turn_round
from backgammon._board.position import Plays
from backgammon._engine.search.search import CHANCES, VALUE, Search, as_probabilities
from backgammon._native.arrays import races

# At most so many plays, at most so far behind, go on to 1, 2 and 3 plies.
FILTERS = ((8, 0.16), (5, 0.05), (3, 0.04))
# In a race, a network cannot tell plays apart whose equities differ by less than this.
RACE_TIE = 1e-4


class Ranking:
    """The plays of one roll, with what is known of each so far. `order` has the best first."""

    def __init__(self, search: Search, plays: Plays) -> None:
        self.search, self.plays, self.rows = search, plays, plays.array
        self.equities, self.chances = np.empty(len(plays)), np.empty((len(plays), 5))
        self.depths = np.empty(len(plays), int)
        self._is_race = races(search.row[np.newaxis])[0]
        self.look(list(range(len(plays))), 0)

    def close_to_best(self, most: int, within: float) -> list[int]:
        least = self.equities[self.order[0]] - within
        return [index for index in self.order[:most] if self.equities[index] >= least]

    def deepen(self, plies: int, wanted: list[int], *, only_to_choose: bool = False) -> None:
        """Search to this depth whichever play is best, and those `wanted`."""
        for depth, (most, within) in enumerate(FILTERS[:plies], 1):
            chosen = self.close_to_best(most, within)
            if only_to_choose and len(chosen) == 1 and self.depths[chosen[0]] == depth - 1:
                return
            self.look(sorted({*chosen, *wanted}), depth)
        while self.depths[self.order[0]] < plies:
            self.look(self.order[:1], plies)

    def look(self, which: list[int], depth: int) -> None:
        found = self.search.tree.values(self.rows[which], depth, self.search.table.turned)
        self.equities[which] = self.search.stakes.normalised(-found[:, VALUE])
        self.chances[which], self.depths[which] = turn_round(found[:, CHANCES]), depth
        self.sort()

    def sort(self) -> None:
        # Where the result is beyond doubt, still play as if gammons and speed mattered.
        points, off = (self.chances @ MONEY).round(6), self.rows[:, 27]
        if self._is_race:
            tied = self.equities >= self.equities.max() - RACE_TIE
            tied &= (off == off[tied].min()) & (self.depths >= self.depths[self.equities.argmax()])
            if tied.any() and not tied[self.equities.argmax()]:
                self.equities[tied], points[tied] = self.equities.max(), np.inf
        self.order: list[int] = np.lexsort((off, -points, -self.equities.round(7))).tolist()

    def ranked(self, indexes: list[int]) -> list[RankedPlay]:
        return [
            RankedPlay(
                play=self.plays[index],
                equity=float(self.equities[index]),
                probabilities=probabilities,
                plies=int(self.depths[index]),
                level=f"{self.depths[index]}-ply",
            )
            for index, probabilities in zip(
                indexes, as_probabilities(self.chances[indexes]), strict=True
            )
        ]
