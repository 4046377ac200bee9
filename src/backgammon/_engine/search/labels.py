"""The search's figures for many states, as arrays."""

import functools
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from backgammon._base.work import run_chunks
from backgammon._engine.search.analyst import Analyst
from backgammon._engine.search.search import CHANCES
from backgammon._rules.refusals import why_no_double
from backgammon._rules.state import GameState

# By the depth, so that a chunk takes about a second at most where it can.
_STATES_PER_CHUNK = (1024, 128, 8, 1)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Labels:
    """What :meth:`Coach.label` finds. The plays of state ``i`` are ``offsets[i]:offsets[i + 1]``.

    They come in the order of ``state.legal_plays()``. A state without dice has none.

    >>> from backgammon import batch, coach
    >>> state = bg.GameState(bg.Position.start(), dice=(3, 1))
    >>> labels = coach.Coach(0).label([state])
    >>> print(state.legal_plays()[batch.argmax(labels.equities, labels.offsets)[0]])
    8/5 6/5
    """

    after: NDArray[np.int8]
    """``[plays, 28]``: the row after each play, seen by the other player."""
    offsets: NDArray[np.int64]
    """``[states + 1]``."""
    equities: NDArray[np.float32]
    """``[plays]``, for the player who makes the play, as in `RankedPlay`."""
    probabilities: NDArray[np.float32]
    """``[plays, 5]``, for the same player."""
    cube: NDArray[np.float32]
    """``[states, 3]``: no double, take and drop, as in `CubeAdvice`; NaN where none is allowed."""


def label(
    analyst: Analyst, states: Sequence[GameState], executor: Executor | None, progress: bool | None
) -> Labels:
    labels = _empty(states)
    size = 1 if analyst.limits.close_calls else _STATES_PER_CHUNK[analyst.plies]
    starts = range(0, len(states), size)
    done = run_chunks(
        functools.partial(_label_chunk, analyst),
        (states[first : first + size] for first in starts),
        executor=executor,
        total=len(states),
        unit="state",
        size=len,
        progress=progress,
    )
    for first, part in zip(starts, done, strict=True):
        plays = slice(labels.offsets[first], labels.offsets[first] + len(part.after))
        labels.after[plays], labels.equities[plays] = part.after, part.equities
        labels.probabilities[plays] = part.probabilities
        labels.cube[first : first + size] = part.cube
    return labels


def _empty(states: Sequence[GameState]) -> Labels:
    counts = [len(state.legal_plays()) if state.dice else 0 for state in states]
    plays = sum(counts)
    return Labels(
        after=np.empty((plays, 28), np.int8),
        offsets=np.cumsum([0, *counts], dtype=np.int64),
        equities=np.empty(plays, np.float32),
        probabilities=np.empty((plays, 5), np.float32),
        cube=np.full((len(states), 3), np.nan, np.float32),
    )


def _label_chunk(analyst: Analyst, states: Sequence[GameState]) -> Labels:
    labels = _empty(states)
    rolled = np.flatnonzero(np.diff(labels.offsets)).tolist()
    rankings = analyst.rankings([states[index] for index in rolled], every_play=True)
    for index, ranking in zip(rolled, rankings, strict=True):
        plays = slice(*labels.offsets[index : index + 2])
        labels.after[plays], labels.equities[plays] = ranking.rows, ranking.equities
        labels.probabilities[plays] = ranking.found[:, CHANCES].clip(0, 1)
    cubes = [i for i, state in enumerate(states) if not (state.is_over or why_no_double(state))]
    for index, advice in zip(cubes, analyst.advice([states[i] for i in cubes]), strict=True):
        labels.cube[index] = advice.no_double, advice.double_take, advice.double_drop
    return labels
