"""An evaluator with a depth of search. It pickles, so it can go to a worker."""

from dataclasses import dataclass

import numpy as np

from backgammon._analysis.advice import CubeAdvice, RankedPlay, Value
from backgammon._analysis.probabilities import ROLL_CHANCES, ROLLS
from backgammon._board.position import Play
from backgammon._engine.evaluator import Evaluator
from backgammon._engine.search import close_calls
from backgammon._engine.search.ranking import Ranking
from backgammon._engine.search.search import CHANCES, ROLLING, VALUE, Search, as_probabilities
from backgammon._rules.state import GameState


@dataclass(frozen=True)
class Analyst:
    """Answers questions about states that the caller has checked."""

    evaluator: Evaluator
    plies: int
    rolls_out: bool = False
    """Whether close decisions get short rollouts."""

    def ranking(
        self, state: GameState, wanted: list[int], *, only_to_choose: bool = False
    ) -> Ranking:
        ranking = Ranking(Search.of(self.evaluator, state), state.legal_plays())
        ranking.deepen(self.plies, wanted, only_to_choose=only_to_choose)
        if self.rolls_out:
            close_calls.settle_plays(ranking, wanted)
        return ranking

    def rank(
        self, state: GameState, *, also: Play | None = None, most: int | None = None
    ) -> list[RankedPlay]:
        """The `most` best plays, best first. The first, and `also`, get the full depth."""
        wanted = [] if also is None else [state.legal_plays().index(also)]
        ranking = self.ranking(state, wanted)
        best = ranking.order[:most]
        return ranking.ranked(best + [index for index in wanted if index not in best])

    def advise(self, state: GameState, *, error: float = 0.0) -> CubeAdvice:
        """The cube decision of the player whose turn it is, with an `error` added on purpose."""
        search = Search.of(self.evaluator, state)
        stakes, doubled = search.stakes, search.table.doubled
        (found,) = search.tree.values(search.row[np.newaxis], self.plies, 0, 1 << doubled)
        no_double = stakes.normalised(float(found[ROLLING]))
        double_take = stakes.normalised(float(search.taken(found[ROLLING + doubled])))
        chances = found[CHANCES]
        if self.rolls_out and close_calls.is_close_cube(no_double, double_take):
            no_double, double_take, chances = close_calls.settle_cube(
                search, no_double, double_take, chances
            )
        if error:
            # Nobody misjudges a sure win or loss.
            error *= min(float(8 * chances[0] * (1 - chances[0])), 1)
            no_double, double_take = no_double + error, double_take + 2 * error
        return CubeAdvice(
            no_double=no_double,
            double_take=double_take,
            level="champion" if self.rolls_out else f"{self.plies}-ply",
            can_beaver=state.variant.beavers,
            cube_is_dead=not stakes.cube_is_live,
            probabilities=as_probabilities(chances[np.newaxis])[0],
        )

    def value(self, state: GameState) -> Value:
        """The value for the player whose turn it is, as it was before any roll or double."""
        search = Search.of(self.evaluator, state)
        found = search.tree.values(search.row[np.newaxis], self.plies, 0)
        return Value(
            equity=search.stakes.normalised(
                float(found[0, ROLLING if state.is_opening else VALUE])
            ),
            probabilities=as_probabilities(found[:, CHANCES])[0],
        )

    def luck(self, state: GameState, *, could_be_double: bool) -> float:
        """How much more the dice on the table are worth than the average roll, at 0 plies."""
        assert state.dice is not None
        search = Search.of(self.evaluator, state)
        equities = search.stakes.normalised(search.tree.roll_values(search.row, 0))
        weights = ROLL_CHANCES * (could_be_double | (ROLLS[:, 0] != ROLLS[:, 1]))
        rolled = ROLLS.tolist().index([state.dice.high, state.dice.low])
        return float(equities[rolled] - np.average(equities, weights=weights))
