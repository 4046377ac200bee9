"""Settles close decisions by short rollouts, a block of games at a time until they are clear."""

from collections.abc import Iterator, Sequence

import numpy as np

from backgammon._analysis.probabilities import Floats
from backgammon._board.arrays import Rows
from backgammon._engine.search.limits import CloseCalls, Trial
from backgammon._engine.search.ranking import Ranking
from backgammon._engine.search.rollout import BLOCK, margin, roll_out_cube, roll_out_plays
from backgammon._engine.search.search import VALUE, Search
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import TIE

_SEED = 0


def settle_plays(ranking: Ranking, wanted: Sequence[int], limits: CloseCalls) -> None:
    """Refines the figures of the plays that are close to the best, and of those `wanted`.

    If some are wanted, it is enough to know that they are behind, and by how much.
    """
    running = sorted({*ranking.close_to_best(*limits.plays), *wanted})
    if len(running) == 1:
        return
    depth = ranking.depths[ranking.order[0]]
    ranking.look([index for index in running if ranking.depths[index] < depth], depth)
    unit = ranking.search.table.stakes[0].unit
    searched, results = ranking.found.copy(), {index: np.empty((0, 6)) for index in running}

    def figures(index: int, games: int) -> Floats:
        return _mix(results[index][:games], searched[index], limits)

    def leads(index: int) -> Floats:
        """How far the best is ahead, in each game that both have had."""
        games = len(results[index])
        return (figures(best, games) - figures(index, games))[:, VALUE]

    def is_in_doubt(index: int) -> bool:
        return not _is_clear(leads(index) / unit, limits, limits.play_doubt)

    for trial, games in _blocks(limits.play_turns, limits):
        more = roll_out_plays(ranking.search, ranking.rows[running], trial, games)
        for index, found in zip(running, more, strict=True):
            results[index] = np.vstack([results[index], found])
        best = max(running, key=lambda index: figures(index, games.stop)[:, VALUE].mean())
        running = [index for index in running if index == best or is_in_doubt(index)]
        if len(running) == 1 or (wanted and not set(wanted) & set(running)):
            break
    top = figures(best, games.stop)[:, VALUE].mean()
    # The plays that were not rolled out keep their distance from those that were.
    equities = [top - leads(index).mean() for index in results]
    ranking.found[:, VALUE] += np.mean(equities) - searched[list(results), VALUE].mean()
    for (index, found), equity in zip(results.items(), equities, strict=True):
        ranking.found[index], ranking.games[index] = figures(index, len(found)).mean(0), len(found)
        ranking.found[index, VALUE] = equity
    others = np.arange(len(ranking.rows)) != best
    ranking.found[others, VALUE] = ranking.found[others, VALUE].clip(max=top - TIE * unit)
    ranking.sort()


def settle_cube(
    search: Search, rows: Rows, searched: Floats, limits: CloseCalls, *, only_to_choose: bool
) -> tuple[Floats, int]:
    """Refines the figures of no double and of a take, `[2, 6]`. Also returns how many games."""
    equity = search.table.stakes[0].normalised
    if only_to_choose and np.abs(_gaps(equity(searched[:, np.newaxis, VALUE]))).min() > limits.cube:
        return searched, 0
    results = np.empty((2, 0, 6))
    for trial, games in _blocks(limits.cube_turns, limits):
        actions = CubeAction.NO_DOUBLE, CubeAction.TAKE
        more = np.array([roll_out_cube(search, rows, a, trial, games) for a in actions])
        results = np.hstack([results, more])
        figures = _mix(results, searched[:, np.newaxis], limits)
        gaps = _gaps(equity(figures[..., VALUE]))
        if all(_is_clear(gap * np.sign(gap.mean()), limits) for gap in gaps):
            break
    return figures.mean(axis=1), results.shape[1]


def _gaps(equities: Floats) -> Floats:
    """For each game, what a double gains, and what a take loses beside a drop."""
    rolling, taken = equities
    return np.array([(taken if taken.mean() < 1 else 1) - rolling, taken - 1])


def _mix(rolled_out: Floats, searched: Floats, limits: CloseCalls) -> Floats:
    """Each game's figures, drawn towards the search's."""
    return limits.weight * rolled_out + (1 - limits.weight) * searched


def _blocks(lengths: range, limits: CloseCalls) -> Iterator[tuple[Trial, range]]:
    for block, turns in enumerate(lengths):
        yield Trial(limits.plies, turns, _SEED), range(block * BLOCK, (block + 1) * BLOCK)


def _is_clear(leads: Floats, limits: CloseCalls, margins: float = 1) -> bool:
    return bool(leads.mean() + limits.negligible > margins * margin(leads, _SEED))
