"""Ranks the plays of a roll, searching more deeply only those that could be best."""

from collections.abc import Sequence

from backgammon._board.arrays import Floats, Rows
from backgammon._engine.search import choosing
from backgammon._engine.search.search import VALUE, Search


class Ranking:
    """The rows after the plays of one roll, with what is known of each so far."""

    def __init__(self, search: Search, rows: Rows, stake: int = 0, best: int | None = None) -> None:
        """`best` is a play that is known to be as good as any."""
        self.search, self.rows, self.stake, self._best = search, rows, stake, best
        self.found = search.tree.plays(rows, 0, stake)
        """Each play's value and probabilities, for the player who makes it."""
        self.depths = [0] * len(rows)
        self.games: dict[int, int] = {}
        """The plays that were rolled out, and how often."""
        self.sort()

    @property
    def equities(self) -> Floats:
        return self.search.table.stakes[self.stake].normalised(self.found[:, VALUE])

    def close_to_best(self, most: int, within: float) -> list[int]:
        equities = self.equities
        least = equities[self.order[0]] - within
        return [index for index in self.order[:most] if equities[index] >= least]

    def deepen(
        self,
        filters: Sequence[tuple[int, float]],
        wanted: Sequence[int] = (),
        *,
        only_to_choose: bool = False,
    ) -> None:
        """Search whichever play is best, and those `wanted`, one ply for each filter."""
        for depth, (most, within) in enumerate(filters, 1):
            chosen = self.close_to_best(most, within)
            if self.search.is_late:
                filters = filters[: depth - 1]
                break
            if only_to_choose and len(chosen) == 1 and self.depths[chosen[0]] == depth - 1:
                return
            self.look(sorted({*chosen, *wanted}), depth)
        while self.depths[self.order[0]] < len(filters):
            # Search all plays that have overtaken the fully searched ones together, to save calls.
            ahead = next(n for n, i in enumerate(self.order) if self.depths[i] == len(filters))
            self.look(self.order[: min(ahead, filters[-1][0])], len(filters))

    def look(self, which: list[int], depth: int) -> None:
        self.found[which] = self.search.tree.plays(self.rows[which], depth, self.stake)
        for index in which:
            self.depths[index] = depth
        self.sort()

    def sort(self) -> None:
        payoffs = self.search.table.payoffs[self.stake]
        self.order = choosing.order(self.rows, self.found, payoffs, bytes(self.depths))
        """The best first."""
        if self._best is not None:
            self.found[self._best, VALUE] = self.found[self.order[0], VALUE]
            self.order.sort(key=self._best.__ne__)
