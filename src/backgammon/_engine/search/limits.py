"""How hard the engine thinks."""

import math
from dataclasses import dataclass
from typing import NamedTuple

MOST_PLIES = 3
# A game with two closed boards and a checker on each bar never ends. After this many turns, its
# evaluation counts as its result.
MOST_TURNS = 1000


class Pruning(NamedTuple):
    """Which plays are evaluated inside the search."""

    first: tuple[int, float]
    """At the first ply: the most plays to keep, and how far behind the best pruning score."""
    later: tuple[int, float]
    """At later plies, where there are many more positions and each matters less."""
    doubt: float = 0.05
    """If the kept plays fall this far short of the position's evaluation, none is pruned."""


UNPRUNED = Pruning((10_000, 1e9), (10_000, 1e9), math.inf)


@dataclass(frozen=True)
class Trial:
    """How the games of a rollout are played. Equal seeds give equal dice."""

    plies: tuple[int, ...]
    """The search depth for each of the first turns. The last depth holds for all later turns."""
    turns: int = MOST_TURNS
    seed: int = 0
    filters: tuple[tuple[int, float], ...] = ((3, 0.05), (3, 0.025), (3, 0.015))
    """As `Limits.filters`."""


@dataclass(frozen=True)
class CloseCalls:
    """Which decisions get short rollouts after the search, and for how long."""

    plays: tuple[int, float] = (5, 0.04)
    """The most plays to roll out, and how far behind the best they may be."""
    play_turns: range = range(3, 17)
    """How many turns the games of each block last. Longer games have less bias, but more noise."""
    cube: float = 0.08
    """A bot rolls out a cube decision if its choices differ by less than this equity."""
    cube_turns: range = range(26, 30)
    """The same for the cube. They are longer: a bias cancels between plays, but not here."""
    plies: tuple[int, ...] = (1, 0)
    """As `Trial.plies`."""
    least_gain: float = 4e-6
    """Another block is played while its expected gain in equity, per turn, is above this."""
    weight: float = 0.75
    """The rollout's weight in the final equity. The search has the rest, as its errors differ."""


@dataclass(frozen=True)
class Limits:
    """The limits of a search. Equities are normalised."""

    plies: int
    filters: tuple[tuple[int, float], ...] = ((8, 0.12), (4, 0.04), (3, 0.04))
    """The move filters for 1, 2 and 3 plies: the most plays, and how far behind the best."""
    backgame_width: float = 1.5
    """The filters are this many times as wide in a backgame, where a shallow search errs more."""
    pruning: Pruning = Pruning((32, 4.5), (6, 1.5))  # noqa: RUF009
    close_calls: CloseCalls | None = None
    seconds: float = math.inf
    """The time limit for one decision."""


STRONGEST = Limits(2, filters=((10, 0.16), (6, 0.06)), close_calls=CloseCalls())
