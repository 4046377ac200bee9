"""Rollouts with variance reduction: the luck of each roll is estimated and subtracted."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from backgammon._base.statistics import mean_and_margin, student
from backgammon._base.work import stop_if_abandoned
from backgammon._board.arrays import Floats, Rows
from backgammon._board.position import Position
from backgammon._engine.search.limits import Trial
from backgammon._engine.search.ranking import Ranking
from backgammon._engine.search.search import CHANCES, ROLLING, VALUE, Search, roll_numbers
from backgammon._rules.action import CubeAction

# The dice are stratified: at each turn, a block of this many games has each throw once.
BLOCK = 36
_THROWS = np.array(list(itertools.product(range(1, 7), repeat=2)), np.int8)
# A result is a value and five probabilities. With these even ones subtracted, turning it to the
# other side's view is a linear map.
_EVEN: Floats = np.array([0, 0.5, 0, 0, 0, 0])
# A cube decision gets the full depth where a double loses less than this at 1 ply.
_NEAR_A_DOUBLE = 0.1


class OutOfTimeError(Exception):
    """The search's deadline passed before the games had ended."""


def roll_out_plays(search: Search, rows: Rows, trial: Trial, games: range) -> Floats:
    """`[plays, games, 6]`: a value and five probabilities, for the player who made each row."""
    turned = search.table.array["turned"][0]
    return _EVEN + _turned(_Games(search, rows, turned, trial, games).play(may_double=True))


def roll_out_cube(
    search: Search, rows: Rows, action: CubeAction, trial: Trial, games: range
) -> Floats:
    """`[games, 6]` for the player on roll in the one row, after no double or a take."""
    is_taken = action is CubeAction.TAKE
    stake = search.table.doubled if is_taken else 0
    results: Floats = _Games(search, rows, stake, trial, games).play(may_double=False)[0]
    results[:, VALUE] *= search.table.factor if is_taken else 1
    return _EVEN + results


def margin(results: Floats, seed: int) -> float:
    """The 95% margin of the mean of a rollout's games.

    Blocks are independent, so with ten or more the margin comes from their variance. With fewer,
    only the first roll is treated as stratified, which can only make the margin too wide.
    """
    games = len(results)
    if games >= 10 * BLOCK:
        starts = np.arange(0, games, BLOCK)
        return mean_and_margin(np.add.reduceat(results, starts), np.diff(starts, append=games))[1]
    if games < BLOCK:
        return mean_and_margin(results)[1]
    rolls = roll_numbers(next(_dice(seed, range(games))))
    means = (np.bincount(rolls, results) / np.bincount(rolls))[rolls]
    within = np.square(results - means).sum() / (games - 21)
    # A last block that is not whole lacks some rolls.
    rest = games % BLOCK
    variance = games * within + rest * (1 - rest / BLOCK) * means.var()
    return student(games - 21) * math.sqrt(variance) / games


def _dice(seed: int, games: range) -> Iterator[Rows]:
    """The dice of these games, turn by turn."""
    blocks = range(games.start // BLOCK, (games.stop - 1) // BLOCK + 1)
    sources = [np.random.default_rng([seed, block]) for block in blocks]
    while True:
        throws = np.concatenate([source.permutation(BLOCK) for source in sources])
        yield _THROWS[throws[games.start % BLOCK :][: len(games)]]


def _turned(figures: Floats) -> Floats:
    turned: Floats = figures[..., [0, 1, 4, 5, 2, 3]] * [-1, -1, 1, 1, 1, 1]
    return turned


def _distinct(rows: Rows) -> tuple[Rows, NDArray[np.intp]]:
    """The distinct rows, and each row's index among them. Games often share their first turns."""
    distinct, which = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_inverse=True)
    return distinct.view(np.int8).reshape(len(distinct), -1), which


class _Games:
    """The same games from each of some rows. Their totals are for the side now on roll."""

    def __init__(self, search: Search, rows: Rows, stake: int, trial: Trial, games: range) -> None:
        self.search = search._replace(tree=search.tree.for_rollouts())
        self.trial, self.starts = trial, len(rows)
        self.dice = _dice(trial.seed, games)
        self.rows = rows.repeat(len(games), axis=0)
        count = len(self.rows)
        self.stakes, self.units = np.full(count, stake), np.ones(count)
        self.totals: Floats = np.zeros((count, 6))
        self.is_over = np.zeros(count, bool)

    def play(self, *, may_double: bool) -> Floats:
        turn = 0
        while not self.is_over.all():
            self._stop_if_late()
            dice = np.tile(next(self.dice), (self.starts, 1))
            stakes = np.where(self.is_over, -1, self.stakes)
            for stake in np.unique(stakes[stakes >= 0]).tolist():
                group = np.flatnonzero(stakes == stake)
                ends = self.search.tree.are_known(self.rows[group], stake)
                ends |= turn == self.trial.turns
                if ends.any():
                    self._end(group[ends], stake, may_double)
                if not ends.all():
                    plies = self.trial.plies[min(turn, len(self.trial.plies) - 1)]
                    self._turn(group[~ends], stake, may_double, plies, dice)
            self.totals, may_double, turn = _turned(self.totals), True, turn + 1
        return (_turned(self.totals) if turn % 2 else self.totals).reshape(self.starts, -1, 6)

    def _stop_if_late(self) -> None:
        stop_if_abandoned()
        if self.search.is_late:
            raise OutOfTimeError

    def _add(self, games: NDArray[np.intp], values: Floats, chances: Floats) -> None:
        self.totals[games, VALUE] += self.units[games] * values
        self.totals[games, CHANCES] += chances

    def _end(self, games: NDArray[np.intp], stake: int, may_double: bool) -> None:
        rows, which = _distinct(self.rows[games])
        found = self.search.tree.values(rows, 1, stake)[which]
        values = found[:, VALUE if may_double else ROLLING + stake]
        self._add(games, values, found[:, CHANCES] - _EVEN[CHANCES])
        self.is_over[games] = True

    def _turn(
        self, games: NDArray[np.intp], stake: int, may_double: bool, plies: int, dice: Rows
    ) -> None:
        table = self.search.table.array
        rows, which = _distinct(self.rows[games])
        after, each, mean = self.search.tree.rolls(rows, stake)
        if may_double and (doubled := table["doubled"][stake]) >= 0:
            self._use_cube(games, stake, self._for_cube(rows, mean, stake, plies)[which])
            is_taken = self.stakes[games] == doubled
            if is_taken.any():  # Other plays may be best once the cube is given away.
                self._turn(games[is_taken], doubled, False, plies, dice)
            is_left = ~(is_taken | self.is_over[games])
            games, which = games[is_left], which[is_left]

        # The roll's luck has a mean of 0, so taking it off leaves the result's mean as it is.
        rolls = roll_numbers(dice[games])
        rolled, mean = each[which, rolls], mean[which]
        values = mean[:, ROLLING + stake] - rolled[:, VALUE]
        self._add(games, values, mean[:, CHANCES] - rolled[:, CHANCES])
        if plies:
            questions = np.c_[self.rows[games], np.sort(dice[games]), self.stakes[games]]
            self.rows[games] = self._choose(questions.astype(np.int8), plies)
        else:
            self.rows[games] = after[which, rolls]
        self.stakes[games] = table["turned"][stake]

    def _for_cube(self, rows: Rows, mean: Floats, stake: int, plies: int) -> Floats:
        """The values that decide the cube: those of 1 ply, or deeper ones."""
        if plies < 2:
            return mean
        table, found = self.search.table, mean.copy()
        taken = table.factor * mean[:, ROLLING + table.array["doubled"][stake]]
        equity = table.stakes[stake].normalised
        near = equity(taken).clip(max=1) - equity(mean[:, ROLLING + stake]) > -_NEAR_A_DOUBLE
        found[near] = self.search.tree.values(rows[near], plies, stake)
        return found

    def _use_cube(self, games: NDArray[np.intp], stake: int, found: Floats) -> None:
        """Carries out the cube action that the search's value stands for."""
        table = self.search.table
        doubled, values = table.array["doubled"][stake], found[:, VALUE]
        doubles = values > found[:, ROLLING + stake]
        drops = doubles & (values >= table.stakes[stake].payoffs[0])
        self._add(games[drops], values[drops], found[drops, CHANCES] - _EVEN[CHANCES])
        self.is_over[games[drops]] = True
        beavers = values < table.factor * found[:, ROLLING + doubled]
        takes = doubles & ~drops
        self.units[games[takes]] *= table.factor * (1 + beavers[takes])
        self.stakes[games[takes]] = doubled

    def _choose(self, questions: Rows, plies: int) -> Rows:
        """The best play for each row of `questions`: a board, its dice and its stake."""
        chosen = self.search.choices
        for question in map(bytes, questions):
            if (plies, question) not in chosen:
                self._stop_if_late()
                *_, low, high, stake = question
                plays = Position(question[:28]).legal_plays((high, low)).array
                ranking = Ranking(self.search, plays, stake)
                ranking.deepen(self.trial.filters[:plies], only_to_choose=True)
                chosen[plies, question] = ranking.rows[ranking.order[0]].tobytes()
        rows = b"".join(chosen[plies, bytes(question)] for question in questions)
        return np.frombuffer(rows, np.int8).reshape(-1, 28)
