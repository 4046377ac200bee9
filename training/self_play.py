"""Self-play that labels a few plays of each roll by the network's own search."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import starts
from numpy.typing import NDArray

import backgammon as bg
from backgammon import batch, coach
from backgammon._analysis.probabilities import exclusive
from backgammon._analysis.stakes import Stakes
from backgammon._board.arrays import Floats
from backgammon._engine.evaluation import Engine
from backgammon._engine.evaluator import engine_for
from backgammon._engine.network.compiled import backgame_shares
from backgammon._engine.search.limits import UNPRUNED, Pruning
from backgammon._engine.search.search import CHANCES, ROLLING, StakesTable
from backgammon._engine.search.tree import Tree


class Kind(NamedTuple):
    """A kind of training game."""

    start: Callable[[np.random.Generator, bg.Position], bg.Position]
    share: float
    """Of the games that are played side by side."""
    trace: float
    """TD's lambda: how much of what is found later in a game goes into a label."""
    cut: float
    """The chance at each turn that a game starts again. It is `CUT_DULL` more in a dull one."""
    unpruned: float
    """The share of its rolls whose labels come from a search without pruning."""


# Slow positions need a long view, so a larger lambda.
KINDS = (
    Kind(starts.opening, share=0.52, trace=0.65, cut=0.002, unpruned=0.03),
    Kind(starts.backgame, share=0.12, trace=0.9, cut=0.004, unpruned=0.03),
    Kind(starts.classic_backgame, share=0.15, trace=0.92, cut=0.004, unpruned=0.03),
    Kind(starts.scattered, share=0.08, trace=0.9, cut=0.008, unpruned=0.03),
    Kind(starts.containment, share=0.03, trace=0.9, cut=0.004, unpruned=0.03),
    Kind(starts.late_gammon, share=0.03, trace=0.8, cut=0.02, unpruned=0.25),
    Kind(starts.last_shots, share=0.02, trace=0.8, cut=0.1, unpruned=0.25),
    Kind(starts.as_seen, share=0.05, trace=0.8, cut=0.2, unpruned=0.25),
)
# The last kind starts from blind spots: the newest positions in which 0 plies and an unpruned ply
# differ by more than this, or a pruned ply and an unpruned one by half as much.
BLIND_SPOT, BLIND_SPOTS_KEPT = 0.06, 20_000
# Where two networks share a border, each also learns this far past it, in widths of the border.
OVERLAP = 0.75
PLAYS_PER_ROLL = 3
# Narrower than in the coach's own search: more labels are worth more than slightly better ones.
PRUNING = Pruning((10, 2.25), (10, 2.25))
# People make plays that the network would not, so each game has a level of carelessness: the
# scale, in equity, of the noise that is added to each play's value.
NOISES, NOISE_SHARES = (0.003, 0.015, 0.04, 0.1, 0.25), (0.45, 0.33, 0.15, 0.06, 0.01)
# The other plays that are labelled are drawn with more noise, and some almost at random, as the
# network must also know a bad play when it sees one.
RIVAL_NOISE, WILD_NOISE, WILD_SHARE = 0.025, 0.3, 0.08
# A race is dull, and so is a game that is this likely to end in one kind of win.
DULL, CUT_DULL = 0.85, 0.07
# The pruning network does not know the score. So each roll that it learns from has one of these
# weights for the five probabilities: for money, in tavla, and at scores where gammons count for
# neither side or for only one.
SCORES = np.array(
    [[2, 1, 1, -1, -1], [2, 1, 0, -1, 0], [2, 0, 0, 0, 0], [2, 1.6, 0, 0, 0], [2, 0, 0, -1.6, 0]],
    np.float32,
)
SCORE_SHARES = (0.6, 0.1, 0.14, 0.08, 0.08)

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
    """The five probabilities and four corrections; for pruning, one equity."""
    rolls: NDArray[np.int64]
    """Which roll each row comes from."""


class Round(NamedTuple):
    labels: Labels
    all_plays: Labels
    """Every play of each roll, with its equity at 0 plies, for the pruning network."""
    loss: float
    """What the 0-ply choice loses, as 1 ply sees it."""
    pruning_costs: Floats
    """What pruning takes off a value at 1 ply, for each label that was searched both ways."""


class SelfPlay:
    """Games side by side."""

    def __init__(self, games: int, rng: np.random.Generator) -> None:
        shares = np.cumsum([kind.share for kind in KINDS])
        self.rng, self.kinds = rng, np.searchsorted(shares, (np.arange(games) + 0.5) / games)
        self.traces, self.cuts, self.unpruned = np.array(
            [(kind.trace, kind.cut, kind.unpruned) for kind in KINDS]
        )[self.kinds].T
        self.boards = np.tile(np.asarray(bg.Position.start()), (games, 1))
        self.blind_spots = self.boards[:1].copy()
        self.noise = np.zeros(games)
        self._restart(np.arange(games))

    def _restart(self, games: NDArray[np.int64]) -> None:
        ordinary = self.boards[self.kinds == 0]
        for game in games:
            start = KINDS[self.kinds[game]].start
            seen = self.blind_spots if start is starts.as_seen else ordinary
            self.boards[game] = start(self.rng, bg.Position(seen[self.rng.integers(len(seen))]))
        self.noise[games] = self.rng.choice(NOISES, len(games), p=NOISE_SHARES)

    def play(self, network: coach.Network, turns: int) -> Round:
        """Plays on in every game.

        A label is the position's value at 1 ply, plus a TD(lambda) sum of the errors that 1 ply
        finds later in the game. That is a short rollout without the luck. The plays of one roll
        share that sum, so the differences between them are free of noise.
        """
        engine, games = engine_for(network), len(self.boards)
        labels, all_plays, errors, goes_on, losses, costs = [], [], [], [], [], []
        for turn in range(turns):
            after, offsets = batch.legal_plays(self.boards, self.rng.integers(1, 7, (games, 2)))
            game_of = np.repeat(np.arange(games), np.diff(offsets))
            chances = engine.evaluate_rows(after)[:, :5]
            equities = -batch.equities(chances)
            best = batch.argmax(equities, offsets)
            made = batch.argmax(equities + self._gumbel(self.noise[game_of]), offsets)
            wanted = needs_network(after[best])

            weights = SCORES[self.rng.choice(len(SCORES), games, p=SCORE_SHARES)][game_of]
            at_a_score = (batch.flip_chances(chances) * weights).sum(axis=1, keepdims=True)
            has_choice = wanted & (np.diff(offsets) > 1)
            plays = after, at_a_score, turn * games + game_of
            all_plays.append(Labels(*(array[has_choice[game_of]] for array in plays)))

            chosen = self._with_rivals(equities, offsets, game_of, best, made)
            chosen, best = chosen[wanted[game_of[chosen]]], best[wanted]
            targets, cost = self._label(engine, after[chosen], equities[chosen], game_of[chosen])
            costs.extend(cost)
            labels.append(Labels(after[chosen], targets, turn * games + game_of[chosen]))

            searched = -batch.equities(targets[:, :5])
            deeper_best = batch.argmax(searched, np.unique(np.searchsorted(chosen, offsets)))
            errors.append(np.zeros((games, 5)))
            errors[-1][wanted] = targets[deeper_best, :5] - chances[best]
            losses.extend(searched[deeper_best] - searched[np.searchsorted(chosen, best)])
            self.boards = after[made]
            goes_on.append(~self._end_some(chances[made]))

        later, zero = np.zeros((games, 5)), batch.flip_chances(np.zeros((games, 5)))
        for turn in reversed(range(turns)):
            traces = (self.traces * goes_on[turn])[:, np.newaxis]
            carried = traces * (batch.flip_chances(later) - zero)
            labels[turn].targets[:, :5] += carried[labels[turn].rolls % games]
            later = errors[turn] + carried
        return Round(joined(labels), joined(all_plays), float(np.mean(losses)), np.array(costs))

    def _label(
        self, engine: Engine, rows: NDArray[np.int8], equities: Floats, games: NDArray[np.int64]
    ) -> tuple[NDArray[np.float32], Floats]:
        """The rows' values at 1 ply, and what pruning costs those that are searched both ways.

        A network that learned only from a pruned search would learn the pruning's errors too.
        """
        targets = _searched(engine, PRUNING, rows)
        again = (self.rng.random(len(self.boards)) < self.unpruned)[games]
        pruned = batch.equities(targets[again, :5])
        targets[again] = _searched(engine, UNPRUNED, rows[again])
        unpruned = batch.equities(targets[again, :5])
        costs = unpruned - pruned
        is_blind = (np.abs(unpruned + equities[again]) > BLIND_SPOT) | (costs > BLIND_SPOT / 2)
        # A game from the position before labels this one's neighbours.
        found = rows[again][is_blind], self.boards[games[again][is_blind]]
        self.blind_spots = np.vstack([self.blind_spots, *found])[-BLIND_SPOTS_KEPT:]
        return targets, costs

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

    def _end_some(self, chances: NDArray[np.float32]) -> NDArray[np.bool_]:
        is_dull = batch.is_race(self.boards) | (exclusive(chances).max(axis=1) > DULL)
        odds = self.cuts + CUT_DULL * is_dull
        ended = ~needs_network(self.boards) | (self.rng.random(len(odds)) < odds)
        self._restart(np.flatnonzero(ended))
        return ended


def _searched(engine: Engine, pruning: Pruning, rows: NDArray[np.int8]) -> NDArray[np.float32]:
    """The probabilities at 1 ply, and by how much Janowski's formula then misses the equities."""
    tree = Tree(engine, STAKES.packed, None, pruning)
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
    is_race, shares = batch.is_race(rows), backgame_shares(rows)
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
