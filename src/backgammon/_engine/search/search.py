"""One state, set up for the compiled search."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from backgammon._analysis.advice import Probabilities
from backgammon._analysis.probabilities import Floats, consistent
from backgammon._analysis.stakes import Stakes
from backgammon._engine.evaluator import Evaluator
from backgammon._engine.network.network import engine_for, network_of
from backgammon._engine.search.stakes_table import StakesTable, table_of
from backgammon._engine.search.trials import Trials
from backgammon._rules.state import GameState

# The columns of `Tree.values` and `Trials.play`. Only the first has ROLLING, one for each stake.
VALUE, CHANCES, ROLLING = 0, slice(1, 6), 6


@dataclass(frozen=True, slots=True)
class Search:
    """A tree for this thread, in which stake 0 is that of the player whose turn it is."""

    tree: Trials
    stakes: Stakes
    table: StakesTable
    row: NDArray[np.int8]

    @classmethod
    def of(cls, evaluator: Evaluator, state: GameState, *, cubeful: bool = True) -> Self:
        stakes, row = Stakes.of(state), np.asarray(state.position)
        if not cubeful:
            # With a cube that never turns, the Jacoby rule would hide every gammon.
            stakes = replace(stakes, variant=replace(stakes.variant, jacoby=False), has_cube=False)
        table = table_of(stakes)
        exact = table.bearoffs(row) if network_of(evaluator) else None
        return cls(Trials(engine_for(evaluator), table.array, exact), stakes, table, row)

    def taken(self, values: Floats) -> Floats:
        """Values at the doubled stakes, in the unit of the present ones."""
        return values * 2 if self.table.is_money else values


def as_probabilities(chances: Floats) -> list[Probabilities]:
    return [Probabilities(*row) for row in consistent(chances.astype(np.float64)).tolist()]
