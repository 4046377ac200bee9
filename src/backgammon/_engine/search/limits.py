"""How hard the engine thinks."""

from dataclasses import dataclass

MOST_PLIES = 3
# Two closed boards with a checker on each bar never end; such a game counts as it is valued.
MOST_TURNS = 1000


@dataclass(frozen=True)
class Trial:
    """How the games of a rollout are played. Equal seeds give equal dice."""

    plies: tuple[int, ...]
    """The depth of the first turns; the last holds for the rest."""
    turns: int = MOST_TURNS
    seed: int = 0
    filters: tuple[tuple[int, float], ...] = ((3, 0.05), (3, 0.025), (3, 0.015))
    """As `Limits.filters`."""


@dataclass(frozen=True)
class CloseCalls:
    """Which decisions get short rollouts after the search, and for how long."""

    plays: tuple[int, float] = (5, 0.05)
    """So many plays, at most so far behind, are rolled out."""
    play_turns: range = range(3, 17)
    """The length of each block of games. Longer ones have less bias, but more noise."""
    play_doubt: float = 2.0
    """A play leaves once it is behind by so many 95% margins, since short games miss something."""
    cube: float = 0.08
    """A bot rolls out a cube decision that is so close."""
    cube_turns: range = range(26, 30)
    """An error that two plays share does no harm, but a cube's equities need long games."""
    plies: tuple[int, ...] = (1, 0)
    """As `Trial.plies`."""
    negligible: float = 0.002
    """A loss too small to matter."""
    weight: float = 0.75
    """The share of the games in a figure. The search has the rest, as it makes other errors."""


@dataclass(frozen=True)
class Limits:
    """The limits of a search. Equities are normalised."""

    plies: int
    filters: tuple[tuple[int, float], ...] = ((8, 0.12), (4, 0.04), (3, 0.04))
    """At most so many plays, at most so far behind, go on to 1, 2 and 3 plies."""
    backgame_width: float = 1.5
    """In a backgame shallow looks err more, so the filters are so many times as wide."""
    sieve: float = 3.0
    """Further on, a play is evaluated if its log odds of being best are at most so far behind."""
    close_calls: CloseCalls | None = None


STRONGEST = Limits(2, filters=((10, 0.16), (6, 0.06)), close_calls=CloseCalls())
