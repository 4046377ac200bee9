"""Self-play that labels a few plays of each roll by the network's own search."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import starts
from numpy.typing import NDArray

import backgammon as bg
from backgammon import batch, coach
from backgammon._analysis.probabilities import cubeless_equity, turn_round
from backgammon._analysis.stakes import Stakes
from backgammon._engine.evaluator import engine_for
from backgammon._engine.network.compiled import backgame_shares
from backgammon._engine.search.search import CHANCES, ROLLING, StakesTable
from backgammon._engine.search.tree import Tree
from backgammon._native.arrays import races

# Each kind of start, its share of the games, and its lambda: how much of what is found later in a
# game goes into a label. Slow positions need a long view.
KINDS = ((starts.opening, 0.7, 0.6), (starts.backgame, 0.21, 0.88), (starts.containment, 0.09, 0.9))
BACKGAME_KINDS = (
    (starts.opening, 0.34, 0.85),
    (starts.classic_backgame, 0.3, 0.92),
    (starts.backgame, 0.28, 0.92),
    (starts.containment, 0.08, 0.9),
)
# Where two networks share a border, each also learns this far past it, in widths of the border.
OVERLAP = 0.75
PLAYS_PER_ROLL = 3
# Narrower than in the coach's own search: more labels are worth more than slightly better ones.
SIEVE_MARGIN = 1.5
# People make plays that the network would not, so each game has a level of carelessness: the
# scale, in equity, of the noise that is added to each play's value.
NOISES, NOISE_SHARES = (0.003, 0.015, 0.04, 0.1), (0.45, 0.33, 0.16, 0.06)
# The other plays that are labelled are drawn with more noise, and some almost at random, as the
# network must also know a bad play when it sees one.
RIVAL_NOISE, WILD_NOISE, WILD_SHARE = 0.025, 0.3, 0.08
# Each turn, this share of the games that are nearly decided or are races start again.
CUT_SHORT = 0.07

# The stakes of the network's four corrections, and then those without a cube.
_MONEY = Stakes(bg.BACKGAMMON, None, doubles=None, cube=1, owner=None)
STAKES = StakesTable(
    replace(_MONEY, owner="me"),
    replace(_MONEY, owner="other"),
    _MONEY,
    replace(_MONEY, variant=bg.Variant(jacoby=True)),
    replace(_MONEY, doubles=0),
)
CUBELESS = 4


class Labels(NamedTuple):
    """Positions, in runs that come from one roll each."""

    rows: NDArray[np.int8]
    targets: NDArray[np.float32]
    """The five probabilities and four corrections; for the sieve, one equity."""
    rolls: NDArray[np.int64]
    """Which roll each row comes from."""


class Round(NamedTuple):
    labels: Labels
    all_plays: Labels
    """Every play of some of the rolls, with its equity at 0 plies, for the sieve."""
    loss: float
    """What the 0-ply choice loses, as 1 ply sees it."""


class SelfPlay:
    """Games side by side. Only the positions that these `stages` learn from are labelled."""

    def __init__(self, games: int, stages: Collection[str], rng: np.random.Generator) -> None:
        self.rng, self.stages, self.only_backgames = rng, stages, {*stages} == {"backgame"}
        self.starts, shares, traces = zip(
            *(BACKGAME_KINDS if self.only_backgames else KINDS), strict=True
        )
        self.kinds = np.searchsorted(np.cumsum(shares), (np.arange(games) + 0.5) / games)
        self.traces = np.array(traces)[self.kinds, np.newaxis]
        self.boards = np.tile(np.asarray(bg.Position.start()), (games, 1))
        self.noise = np.zeros(games)
        self._restart(np.arange(games))

    def _restart(self, games: NDArray[np.int64]) -> None:
        ordinary = self.boards[self.kinds == 0]
        for game in games:
            seen = bg.Position(self.rng.choice(ordinary))
            self.boards[game] = self.starts[self.kinds[game]](self.rng, seen)
        self.noise[games] = self.rng.choice(NOISES, len(games), p=NOISE_SHARES)

    def play(self, network: coach.Network, turns: int) -> Round:
        """Plays on in every game.

        A label is the position's value at 1 ply, plus a TD(lambda) sum of the errors that 1 ply
        finds later in the game. That is a short rollout without the luck. The plays of one roll
        share that sum, so the differences between them are free of noise.
        """
        engine = engine_for(network)
        tree, games = Tree(engine, STAKES.packed, None, SIEVE_MARGIN), len(self.boards)
        labels, all_plays, errors, goes_on, losses = [], [], [], [], []
        for turn in range(turns):
            after, offsets = batch.legal_plays(self.boards, self.rng.integers(1, 7, (games, 2)))
            game_of = np.repeat(np.arange(games), np.diff(offsets))
            chances = engine.evaluate_rows(after)[:, :5]
            equities = -cubeless_equity(chances)
            best = batch.argmax(equities, offsets)
            made = batch.argmax(equities + self._gumbel(self.noise[game_of]), offsets)
            wanted = np.any([is_for(stage, after[best]) for stage in self.stages], axis=0)
            if turn % 3 == 0:
                plays = after, equities[:, np.newaxis], turn * games + game_of
                all_plays.append(Labels(*(array[wanted[game_of]] for array in plays)))

            chosen = self._with_rivals(equities, offsets, game_of, best, made)
            chosen, best = chosen[wanted[game_of[chosen]]], best[wanted]
            targets = _searched(tree, after[chosen])
            labels.append(Labels(after[chosen], targets, turn * games + game_of[chosen]))

            searched = -cubeless_equity(targets[:, :5])
            deeper_best = batch.argmax(searched, np.unique(np.searchsorted(chosen, offsets)))
            errors.append(np.zeros((games, 5)))
            errors[-1][wanted] = targets[deeper_best, :5] - chances[best]
            losses.extend(searched[deeper_best] - searched[np.searchsorted(chosen, best)])
            self.boards = after[made]
            goes_on.append(~self._end_some(chances[made, 0]))

        later, zero = np.zeros((games, 5)), turn_round(np.zeros((games, 5)))
        for turn in reversed(range(turns)):
            carried = self.traces * goes_on[turn][:, np.newaxis] * (turn_round(later) - zero)
            labels[turn].targets[:, :5] += carried[labels[turn].rolls % games]
            later = errors[turn] + carried
        return Round(joined(labels), joined(all_plays), float(np.mean(losses)))

    def _gumbel(self, scales: NDArray[np.float64]) -> NDArray[np.float64]:
        return scales * self.rng.gumbel(size=len(scales))

    def _with_rivals(
        self,
        equities: NDArray[np.float32],
        offsets: NDArray[np.int64],
        game_of: NDArray[np.int64],
        *wanted: NDArray[np.int64],
    ) -> NDArray[np.int64]:
        """The indexes of the plays to label, in order: those `wanted`, and close rivals."""
        noise = np.where(self.rng.random(len(offsets) - 1) < WILD_SHARE, WILD_NOISE, RIVAL_NOISE)
        scores = equities + self._gumbel(noise[game_of])
        scores[np.concatenate(wanted)] = np.inf
        for _ in range(PLAYS_PER_ROLL):
            scores[batch.argmax(scores, offsets)] = -np.inf
        return np.flatnonzero(scores == -np.inf)

    def _end_some(self, wins: NDArray[np.float32]) -> NDArray[np.bool_]:
        is_dull = np.frombuffer(races(self.boards), bool) | (np.abs(wins - 0.5) > 0.4)
        odds = np.where(is_dull, CUT_SHORT, 0.002) * np.where(self.kinds == 0, 1, 0.25)
        if self.only_backgames:
            odds[(backgame_shares(self.boards) < -2) & (self.kinds > 0)] += CUT_SHORT
        ended = ~needs_network(self.boards) | (self.rng.random(len(wins)) < odds)
        self._restart(np.flatnonzero(ended))
        return ended


def _searched(tree: Tree, rows: NDArray[np.int8]) -> NDArray[np.float32]:
    """The probabilities at 1 ply, and by how much Janowski's formula then misses the equities."""
    found = tree.values(rows, 1, CUBELESS, (1 << CUBELESS) - 1)
    chances = found[:, CHANCES].astype(np.float32)
    missed = found[:, ROLLING : ROLLING + CUBELESS] - tree.janowski(rows, chances)[:, :CUBELESS]
    return np.hstack([chances, missed], dtype=np.float32)


def needs_network(rows: NDArray[np.int8]) -> NDArray[np.bool_]:
    """False for a finished game, and once both sides are home and the database takes over."""
    is_away = (rows[:, 7:26] > 0).any(axis=1) | (rows[:, :19] < 0).any(axis=1)
    needed: NDArray[np.bool_] = is_away & (batch.outcomes(rows) == 0)
    return needed


def is_for(stage: str, rows: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Whether the network of this stage learns from each row."""
    is_race, shares = np.frombuffer(races(rows), bool), backgame_shares(rows)
    regions = {
        "race": is_race & needs_network(rows),
        "contact": ~is_race & (shares < 1 + OVERLAP),
        "backgame": ~is_race & (shares > -OVERLAP),
    }
    return regions[stage]


def joined(parts: list[Labels]) -> Labels:
    """One set of labels, in which the rolls are numbered from 0."""
    is_first = [np.diff(part.rolls, prepend=-1) != 0 for part in parts]
    return Labels(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.targets for part in parts]),
        np.cumsum(np.concatenate(is_first)) - 1,
    )
