"""What a bot does in many games at once. It needs no figures, so it can skip some of the work."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from backgammon._analysis.stakes import Stakes
from backgammon._board.arrays import Rows
from backgammon._engine.evaluator import engine_for, prefetch
from backgammon._engine.search import choosing
from backgammon._engine.search.analyst import Analyst, cube_advice
from backgammon._engine.search.search import Search, good_plays, is_solvable
from backgammon._rules.advice import CubeAdvice
from backgammon._rules.state import GameState

# A weak player looks only at this many plays: those that the pruning network scores highest.
_PLAYS_SEEN = 10


@dataclass(frozen=True)
class Decider:
    """Decides for a bot. With an `error`, in equity, it is a weak player at 0 plies.

    A weak player solves no bear-offs. Each state comes with a seed. The seed, the board and the
    dice decide the errors.
    """

    analyst: Analyst
    error: float = 0.0

    def plays(self, states: Sequence[GameState], seeds: Sequence[int]) -> list[int]:
        """For each state, the index of a play among its legal plays."""
        chosen, rows = [0] * len(states), [state.legal_plays().array for state in states]
        alike: defaultdict[Stakes, list[int]] = defaultdict(list)
        searched: list[int] = []
        for index, state in enumerate(states):
            if len(rows[index]) == 1:
                continue
            if self._is_quick(state):
                alike[Stakes.of(state)].append(index)
            elif good := good_plays(state, rows[index]):
                chosen[index] = self._bear_off(state, rows[index], good)
            else:
                searched.append(index)
        for index, ranking in zip(
            searched, self.analyst.rankings([states[i] for i in searched]), strict=True
        ):
            chosen[index] = ranking.order[0]

        engine = engine_for(self.analyst.evaluator)
        plays = {stakes: np.concatenate([rows[i] for i in each]) for stakes, each in alike.items()}
        prefetch(self.analyst.evaluator, engine, list(plays.values()))
        for stakes, indexes in alike.items():
            group = [states[index] for index in indexes]
            counts = [len(rows[index]) for index in indexes]
            search = Search.of(engine, stakes, None, self.analyst.limits.pruning)
            if self.error:
                streams = [_stream(states[index], seeds[index]) for index in indexes]
                kept, sizes = engine.shortlists(_joined(group), plays[stakes], counts, _PLAYS_SEEN)
                picks = kept[search.pick(plays[stakes][kept], sizes, self.error, streams)].tolist()
            else:
                picks = search.pick(plays[stakes], counts, 0, [])
            for index, pick, first in zip(
                indexes, picks, accumulate(counts, initial=0), strict=False
            ):
                chosen[index] = pick - first
        return chosen

    def opinions(self, states: Sequence[GameState], seeds: Sequence[int]) -> list[CubeAdvice]:
        """For each state, enough of its cube decision to act on."""
        found: dict[int, CubeAdvice] = {}
        alike: defaultdict[Stakes, list[int]] = defaultdict(list)
        searched: list[int] = []
        for index, state in enumerate(states):
            is_quick = self._is_quick(state) and not state.beaver_pending
            (alike[Stakes.of(state)] if is_quick else searched).append(index)
        advice = self.analyst.advice([states[index] for index in searched], only_to_choose=True)
        found.update(zip(searched, advice, strict=True))

        engine = engine_for(self.analyst.evaluator)
        rows = {
            stakes: np.frombuffer(_joined(states[index] for index in each), np.int8).reshape(-1, 28)
            for stakes, each in alike.items()
        }
        prefetch(self.analyst.evaluator, engine, list(rows.values()))
        for stakes, indexes in alike.items():
            search = Search.of(engine, stakes, None, self.analyst.limits.pruning)
            for index, figures in zip(indexes, search.cube(rows[stakes], 0), strict=True):
                found[index] = cube_advice(stakes, *figures, "0-ply")
        if not self.error:
            return [found[index] for index in range(len(states))]
        return [
            self._misjudged(found[index], _stream(state, seeds[index]))
            for index, state in enumerate(states)
        ]

    def _bear_off(self, state: GameState, rows: Rows, good: list[int]) -> int:
        if len(good) == 1:
            return good[0]
        engine, pruning = engine_for(self.analyst.evaluator), self.analyst.limits.pruning
        search = Search.of(engine, Stakes.of(state), state, pruning, with_bad_plays=False)
        return search.best_of(rows, good)

    def _is_quick(self, state: GameState) -> bool:
        """Whether one evaluation of each position decides."""
        return not self.analyst.plies and bool(self.error or not is_solvable(bytes(state.position)))

    def _misjudged(self, advice: CubeAdvice, stream: int) -> CubeAdvice:
        # Nobody misjudges a sure win or loss.
        win = advice.probabilities.win
        shift = choosing.first_normal(stream) * self.error / 2 * min(8 * win * (1 - win), 1)
        return replace(
            advice, no_double=advice.no_double + shift, double_take=advice.double_take + 2 * shift
        )


def _joined(states: Iterable[GameState]) -> bytes:
    return b"".join([bytes(state.position) for state in states])


def _stream(state: GameState, seed: int) -> int:
    return choosing.stream_for(seed, bytes(state.position), state.dice)
