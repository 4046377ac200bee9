"""What a position is worth, by a search or by a rollout."""

from dataclasses import dataclass

from backgammon._rules.advice import Probabilities


@dataclass(frozen=True, slots=True, kw_only=True)
class Value:
    """What a position is worth to the player whose turn it is, before the roll.

    >>> from backgammon import coach
    >>> race = bg.Position.from_points({6: 1}, {1: 1})
    >>> value = coach.Coach().value(bg.GameState(race, variant=bg.TAVLA))
    >>> round(value.equity, 3), round(value.probabilities.win, 3)
    (0.5, 0.75)
    """

    equity: float
    """With the right cube action, on the scale where the present cube is worth +1 or -1."""
    probabilities: Probabilities
    """The player's chances."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rollout:
    """What came of playing a position out many times.

    >>> from backgammon import coach
    >>> race = bg.Position.from_points({6: 1}, {1: 1})
    >>> result = coach.Coach().rollout(bg.GameState(race, variant=bg.TAVLA), games=36)
    >>> round(result.equity, 3), round(result.margin, 3)
    (0.5, 0.0)
    """

    equity: float
    """On the scale where winning or losing the present cube is +1 or -1."""
    margin: float
    """Half the width of the equity's 95% confidence interval. It covers luck, not misplay."""
    probabilities: Probabilities
    """The chances of the player whose turn it is."""
    games: int
    """How many games were played."""
