"""Settles close decisions by short rollouts.

They are about as accurate as the search but make other errors, so each figure is the mean of both.
"""

import numpy as np

from backgammon._analysis.advice import CubeAction
from backgammon._analysis.probabilities import Floats
from backgammon._engine.search.ranking import Ranking
from backgammon._engine.search.rollout import Settings
from backgammon._engine.search.search import CHANCES, VALUE, Search

# More turns leave less of the network's error and more of the dice's.
SHORT = Settings(plies=1, turns=8, seed=0)
# So many plays, at most so far behind, are rolled out; and a cube decision that is so close.
MOST_PLAYS, CLOSE_PLAY, CLOSE_CUBE = 5, 0.04, 0.08
GAMES_PER_ROUND, MOST_GAMES = 72, 576
# A play leaves once it is behind by so many standard errors, less a loss too small to matter.
STANDARD_ERRORS, NEGLIGIBLE = 2.0, 0.002


def settle_plays(ranking: Ranking, wanted: list[int]) -> None:
    """Refines the figures of the plays that are close to the best, if there are several."""
    close = ranking.close_to_best(MOST_PLAYS, CLOSE_PLAY)
    if len(close) == 1:
        return
    results: dict[int, Floats] = {index: np.empty((0, 6)) for index in {*close, *wanted}}
    running = sorted(results)
    for games in _rounds():
        for index in running:
            more = SHORT.play(ranking.search, ranking.rows[index], games)
            results[index] = np.concatenate([results[index], more])
        best = max(running, key=lambda index: results[index][:, VALUE].mean())
        leads = {index: results[best][:, VALUE] - results[index][:, VALUE] for index in running}
        running = [index for index in running if index == best or not _is_clear(leads[index])]
        if len(running) == 1:
            break
    # Each play is compared with the best on the games that both have had.
    top = results[best][:, VALUE].mean()
    searched = ranking.equities.copy()
    ranking.equities += (top - searched[best]) / 2
    for index, found in results.items():
        lead = (results[best][: len(found), VALUE] - found[:, VALUE]).mean()
        ranking.equities[index] = (searched[index] + top - lead) / 2
        ranking.chances[index] = (ranking.chances[index] + found[:, CHANCES].mean(axis=0)) / 2
        ranking.depths[index] = ranking.depths[ranking.order[0]]
    best = max(results, key=lambda index: ranking.equities[index])
    others = np.arange(len(ranking.rows)) != best
    ranking.equities[others] = np.minimum(ranking.equities[others], ranking.equities[best] - 1e-6)
    ranking.sort()


def is_close_cube(no_double: float, double_take: float) -> bool:
    gaps = min(double_take, 1) - no_double, double_take - 1
    return min(map(abs, gaps)) < CLOSE_CUBE


def settle_cube(
    search: Search, no_double: float, double_take: float, chances: Floats
) -> tuple[float, float, Floats]:
    """Refines the equities of no double and of a take, and the doubler's probabilities."""
    rolling = taken = np.empty((0, 6))
    for games in _rounds():
        rolling = np.concatenate([rolling, SHORT.play(search, CubeAction.NO_DOUBLE, games)])
        taken = np.concatenate([taken, SHORT.play(search, CubeAction.TAKE, games)])
        double = taken[:, VALUE] if taken[:, VALUE].mean() < 1 else 1
        gaps = double - rolling[:, VALUE], taken[:, VALUE] - 1
        if all(_is_clear(gap * np.sign(gap.mean())) for gap in gaps):
            break
    return (
        (no_double + float(rolling[:, VALUE].mean())) / 2,
        (double_take + float(taken[:, VALUE].mean())) / 2,
        (chances + taken[:, CHANCES].mean(axis=0)) / 2,
    )


def _rounds() -> list[range]:
    return [range(n, n + GAMES_PER_ROUND) for n in range(0, MOST_GAMES, GAMES_PER_ROUND)]


def _is_clear(leads: Floats) -> bool:
    error = leads.std() / len(leads) ** 0.5
    return bool(leads.mean() + NEGLIGIBLE > STANDARD_ERRORS * error)
