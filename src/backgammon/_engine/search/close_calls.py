"""Settles close decisions by short rollouts, a block of games at a time.

The games stop once more of them are unlikely to gain anything, or when the time is up.
"""

import contextlib
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from backgammon._board.arrays import Floats, Rows
from backgammon._engine.search.limits import CloseCalls, Trial
from backgammon._engine.search.ranking import Ranking
from backgammon._engine.search.rollout import (
    BLOCK,
    OutOfTimeError,
    margin,
    roll_out_cube,
    roll_out_plays,
)
from backgammon._engine.search.search import VALUE, Search
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import TIE

_SEED = 0


def settle_plays(ranking: Ranking, wanted: Sequence[int], limits: CloseCalls) -> None:
    """Refines the figures of the plays that are close to the best, and of those `wanted`.

    If some are `wanted`, it stops once it is clear that they are behind, and by how much.
    """
    running = sorted({*ranking.close_to_best(*limits.plays), *wanted})
    if len(running) == 1 or ranking.search.is_late:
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

    def mean(index: int) -> float:
        return float(figures(index, len(results[index]))[:, VALUE].mean())

    with contextlib.suppress(OutOfTimeError):
        for trial, games in _blocks(limits.play_turns, limits):
            more = roll_out_plays(ranking.search, ranking.rows[running], trial, games)
            for index, found in zip(running, more, strict=True):
                results[index] = np.vstack([results[index], found])
            best = max(running, key=mean)
            running = [
                index
                for index in running
                if index == best or _is_worth_more_games(leads(index) / unit, trial, limits)
            ]
            if len(running) == 1 or (wanted and not set(wanted) & set(running)):
                break
    if not len(results[running[0]]):
        return
    top = mean(best)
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
    search: Search, rows: Rows, searched: Floats, limits: CloseCalls, only: CubeAction | None
) -> tuple[Floats, int]:
    """Refines the figures of no double and of a take, `[2, 6]`. Also returns how many games.

    With `only`, it settles just whether to `DOUBLE`, or just whether to `TAKE`, as a bot needs.
    """
    equity, figures = search.table.stakes[0].normalised, searched[:, np.newaxis]
    asked = {None: [0, 1], CubeAction.DOUBLE: [0], CubeAction.TAKE: [1]}[only]
    if only and abs(_gaps(equity(figures[..., VALUE]))[asked].item()) > limits.cube:
        return searched, 0
    results = np.empty((2, 0, 6))
    with contextlib.suppress(OutOfTimeError):
        for trial, games in _blocks(limits.cube_turns, limits):
            taken = roll_out_cube(search, rows, CubeAction.TAKE, trial, games)
            rolling = np.broadcast_to(searched[0], taken.shape)
            if only is not CubeAction.TAKE:
                rolling = roll_out_cube(search, rows, CubeAction.NO_DOUBLE, trial, games)
            results = np.hstack([results, [rolling, taken]])
            figures = _mix(results, searched[:, np.newaxis], limits)
            gaps = _gaps(equity(figures[..., VALUE]))[asked]
            if not any(_is_worth_more_games(gap, trial, limits) for gap in gaps):
                break
    return figures.mean(axis=1), results.shape[1]


def _gaps(equities: Floats) -> Floats:
    """For each game: what a double gains, and what a take loses compared with a drop."""
    rolling, taken = equities
    return np.array([(taken if taken.mean() < 1 else 1) - rolling, taken - 1])


def _mix(rolled_out: Floats, searched: Floats, limits: CloseCalls) -> Floats:
    """Each game's figures, as a weighted mean of the rollout's and the search's."""
    return limits.weight * rolled_out + (1 - limits.weight) * searched


def _blocks(lengths: range, limits: CloseCalls) -> Iterator[tuple[Trial, range]]:
    for block, turns in enumerate(lengths):
        yield Trial(limits.plies, turns, _SEED), range(block * BLOCK, (block + 1) * BLOCK)


def _is_worth_more_games(leads: Floats, trial: Trial, limits: CloseCalls) -> bool:
    """`leads` is how far one choice is ahead of another in each game so far."""
    lead, error = abs(float(leads.mean())), margin(leads, _SEED) / 2
    if not error:
        return False
    # The expected gain from knowing the true lead. It is 0 unless that lead has the other sign.
    truth = NormalDist(lead, error)
    gain = error**2 * truth.pdf(0) - lead * truth.cdf(0)
    return gain > limits.least_gain * trial.turns
