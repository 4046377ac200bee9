"""An evaluator with the limits of its search: what the coach, reviews and labels all ask."""

import functools
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from backgammon import batch
from backgammon._analysis.probabilities import consistent
from backgammon._analysis.stakes import Stakes
from backgammon._analysis.values import Rollout, Value
from backgammon._base.work import run_chunks, stop_if_abandoned
from backgammon._board.arrays import Floats, Rows
from backgammon._board.dice import Dice
from backgammon._board.position import Play
from backgammon._engine.evaluation import Engine
from backgammon._engine.evaluator import Evaluator, engine_for, prefetch, rows_of
from backgammon._engine.network.compiled import backgame_shares
from backgammon._engine.search import close_calls, rollout
from backgammon._engine.search.limits import STRONGEST, Limits, Trial
from backgammon._engine.search.ranking import Ranking
from backgammon._engine.search.search import CHANCES, ROLLING, VALUE, Search, good_plays
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice, Probabilities, RankedPlay
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON

# Their plays are about as many rows as one call of an evaluator may have.
_STATES_PER_CALL = 2048
# By the depth of the play, so that a chunk takes well under a second where it can.
_GAMES_PER_CHUNK = (36, 12, 2, 1)
_ROWS_PER_CHUNK = (65_536, 1024, 64, 4)
CUBELESS = Stakes(BACKGAMMON, None, doubles=0, cube=1, owner=None)
_ROLLED_OUT, _EXACT = "champion", "exact"


@dataclass(frozen=True)
class Analyst:
    """Answers questions about states that the caller has checked. It pickles, for workers."""

    evaluator: Evaluator
    limits: Limits

    @property
    def plies(self) -> int:
        return self.limits.plies

    def checker(self) -> Self | None:
        """Who judges again what this analyst would mark. A quick look is meant to stay quick."""
        if self.plies < STRONGEST.plies or self.limits.close_calls:
            return None
        return replace(self, limits=STRONGEST)

    def rankings(
        self, states: Sequence[GameState], *, every_play: bool = False
    ) -> Iterator[Ranking]:
        """For each state, enough to choose a play; or else every play at the full depth."""
        plays = (state.legal_plays().array for state in states)
        for state, (engine, rows) in zip(states, self._together(plays), strict=True):
            wanted = range(len(rows) if every_play else 0)
            yield self._ranking(engine, state, rows, wanted, only_to_choose=not every_play)

    def rank(
        self, state: GameState, *, also: Play | None = None, most: int | None = None
    ) -> list[RankedPlay]:
        """The `most` best plays, best first. The first, and `also`, get the full depth."""
        plays = state.legal_plays()
        wanted = [] if also is None else [plays.index(also)]
        ranking = self._ranking(engine_for(self.evaluator), state, plays.array, wanted)
        best, equities = ranking.order[:most], ranking.equities.tolist()
        best += [index for index in wanted if index not in best]
        search, depths = ranking.search, ranking.depths
        levels = dict.fromkeys(ranking.games, _ROLLED_OUT)
        if search.tree.are_known(plays.array, search.table.array["turned"][0]).all():
            depths, levels = [max(depths)] * len(plays), dict.fromkeys(best, _EXACT)
        return [
            RankedPlay(
                play=plays[index],
                equity=equities[index],
                probabilities=_probabilities(figures),
                plies=depths[index],
                level=levels.get(index, f"{depths[index]}-ply"),
                games=ranking.games.get(index, 0),
            )
            for index, figures in zip(best, ranking.found[best].tolist(), strict=True)
        ]

    def advise(self, state: GameState) -> CubeAdvice:
        """The cube decision of the player whose turn it is."""
        return next(self.advice([state]))

    def advice(
        self, states: Sequence[GameState], *, only_to_choose: bool = False
    ) -> Iterator[CubeAdvice]:
        positions = (rows_of(state.position) for state in states)
        for state, (engine, rows) in zip(states, self._together(positions), strict=True):
            if state.beaver_pending:
                yield self._beaver(state)
            else:
                question = CubeAction.TAKE if state.double_pending else CubeAction.DOUBLE
                only = question if only_to_choose else None
                yield self._double(self._search(engine, state), rows, only)

    def value(self, state: GameState) -> Value:
        """The value for the player whose turn it is, as it was before any roll or double."""
        search = self._search(engine_for(self.evaluator), state)
        for plies in self._depths(search):
            found = search.tree.values(rows_of(state.position), plies, 0)
        value = float(found[0, ROLLING if state.is_opening else VALUE])
        equity = search.table.stakes[0].normalised(value)
        return Value(equity=equity, probabilities=_probabilities(found[0].tolist()))

    def level_of_value(self, state: GameState) -> str:
        search = self._search(engine_for(self.evaluator), state)
        is_exact = search.tree.are_known(rows_of(state.position), 0)[0]
        return _EXACT if is_exact else f"{self.plies}-ply"

    def roll_equities(self, state: GameState) -> dict[Dice, float]:
        """The equity of the best play of each roll, for the player whose turn it is."""
        rolled = replace(
            state,
            double_pending=False,
            beaver_pending=False,
            resignation=None,
            needs_roll_off=False,
            is_opening=False,
        )
        return {
            dice: self.rank(replace(rolled, dice=dice), most=1)[0].equity for dice in Dice.all()
        }

    def chances(
        self, rows: Rows, executor: Executor | None, progress: bool | None
    ) -> NDArray[np.float32]:
        """The five probabilities of valid rows at the full depth, with no cube."""
        size = _ROWS_PER_CHUNK[self.plies]
        done = run_chunks(
            self._chances,
            (rows[first : first + size] for first in range(0, len(rows), size)),
            executor=executor,
            total=len(rows),
            unit="row",
            size=len,
            progress=progress if progress or len(rows) > 10 * size else False,
        )
        return np.concatenate([np.empty((0, 5), np.float32), *done])

    def luck(self, state: GameState, *, could_be_double: bool) -> float:
        """How much more the dice on the table are worth than the average roll, at 0 plies."""
        search = self._search(engine_for(self.evaluator), state)
        (luck,) = search.luck(rows_of(state.position), np.array([state.dice]), [could_be_double])
        return float(luck) / search.table.stakes[0].unit

    def roll_out(
        self,
        state: GameState,
        start: Play | CubeAction | None,
        trial: Trial,
        *,
        games: int,
        cubeful: bool,
        executor: Executor | None,
        progress: bool | None,
    ) -> Rollout:
        stakes = Stakes.of(state)
        if not cubeful:
            # With a cube that never turns, the Jacoby rule would hide every gammon.
            rules = replace(stakes.variant, jacoby=False)
            stakes = replace(stakes, variant=rules, doubles=int(start is CubeAction.TAKE))
        if start is None and not (state.can_double and stakes.cube_is_live):
            start = CubeAction.NO_DOUBLE
        if start is None:
            advice = self.advise(state)
            if advice.should_double and not advice.should_take:
                chances = advice.probabilities
                return Rollout(equity=1.0, margin=0.0, probabilities=chances, games=games)
            start = CubeAction.TAKE if advice.should_double else CubeAction.NO_DOUBLE
        size = _GAMES_PER_CHUNK[max(trial.plies)]
        done = run_chunks(
            functools.partial(self._play_out, state, stakes, start, trial),
            (range(first, min(first + size, games)) for first in range(0, games, size)),
            executor=executor,
            total=games,
            unit="game",
            size=len,
            progress=progress,
        )
        results = np.concatenate(list(done))
        equities = stakes.normalised(results[:, VALUE])
        equity, margin = float(equities.mean()), rollout.margin(equities, trial.seed)
        probabilities = _probabilities(results.mean(axis=0).tolist())
        return Rollout(equity=equity, margin=margin, probabilities=probabilities, games=games)

    def _chances(self, rows: Rows) -> NDArray[np.float32]:
        search = Search.of(engine_for(self.evaluator), CUBELESS, None, self.limits.pruning)
        return search.tree.values(rows, self.plies, 0)[:, CHANCES].clip(0, 1).astype(np.float32)

    def _depths(self, search: Search) -> Iterator[int]:
        """The full depth; or with a limit on the time, each depth in turn while time is left."""
        for plies in range(0 if math.isfinite(search.deadline) else self.plies, self.plies + 1):
            yield plies
            if search.is_late:
                return

    def _double(self, search: Search, rows: Rows, only: CubeAction | None) -> CubeAdvice:
        for plies in self._depths(search):
            rolling, taken = search.cube(rows, plies)[0]
        games, is_exact = 0, search.tree.are_known(rows, 0)[0]
        if (close := self.limits.close_calls) and not is_exact:
            figures, games = close_calls.settle_cube(
                search, rows, np.array([rolling, taken]), close, only
            )
            rolling, taken = figures.tolist()
        level = _EXACT if is_exact else _ROLLED_OUT if games else f"{plies}-ply"
        return cube_advice(search.table.stakes[0], rolling, taken, level, games)

    def _beaver(self, state: GameState) -> CubeAdvice:
        """A pending beaver is judged as a double by the player who made it."""
        value = self.value(state)
        chances = Probabilities(*batch.flip_chances(np.array(value.probabilities)).tolist())
        figures = -value.equity, -2 * value.equity, chances, self.level_of_value(state)
        return CubeAdvice(*figures, can_beaver=state.can_raccoon, is_beaver=True)

    def _play_out(
        self,
        state: GameState,
        stakes: Stakes,
        start: Play | CubeAction,
        trial: Trial,
        games: range,
    ) -> Floats:
        engine = engine_for(self.evaluator)
        search = Search.of(engine, stakes, state, self.limits.pruning)
        if not isinstance(start, Play):
            return rollout.roll_out_cube(search, rows_of(state.position), start, trial, games)
        results: Floats = rollout.roll_out_plays(search, rows_of(start.after), trial, games)[0]
        return results

    def _search(self, engine: Engine, state: GameState) -> Search:
        deadline = time.monotonic() + self.limits.seconds
        search = Search.of(engine, Stakes.of(state), state, self.limits.pruning)
        return search._replace(deadline=deadline)

    def _ranking(
        self,
        engine: Engine,
        state: GameState,
        rows: Rows,
        wanted: Sequence[int],
        *,
        only_to_choose: bool = False,
    ) -> Ranking:
        search, good = self._search(engine, state), good_plays(state, rows)
        ranking = Ranking(search, rows, best=search.best_of(rows, good) if good else None)
        if plies := self.limits.plies:
            stop_if_abandoned()
            is_backgame = backgame_shares(rows_of(state.position))[0] > 1
            width = self.limits.backgame_width if is_backgame else 1
            filters = [(int(width * most), width * within) for most, within in self.limits.filters]
            ranking.deepen(filters[:plies], wanted, only_to_choose=only_to_choose)
        if self.limits.close_calls:
            close_calls.settle_plays(ranking, wanted, self.limits.close_calls)
        return ranking

    def _together(self, questions: Iterable[Rows]) -> Iterator[tuple[Engine, Rows]]:
        """Each question's rows, with an engine that has had those of many in one call."""
        engine, each = engine_for(self.evaluator), list(questions)
        for first in range(0, len(each), _STATES_PER_CALL):
            part = each[first : first + _STATES_PER_CALL]
            prefetch(self.evaluator, engine, part)
            for rows in part:
                yield engine, rows


def cube_advice(
    stakes: Stakes, rolling: list[float], taken: list[float], level: str, games: int = 0
) -> CubeAdvice:
    """From the value and five probabilities of no double, and of a take."""
    return CubeAdvice(
        no_double=stakes.normalised(rolling[VALUE]),
        double_take=stakes.normalised(taken[VALUE]),
        probabilities=_probabilities(taken),
        level=level,
        games=games,
        can_beaver=stakes.can_beaver,
        cube_is_dead=not stakes.cube_is_live,
    )


def _probabilities(figures: list[float]) -> Probabilities:
    return Probabilities(*consistent(figures[CHANCES]))
