"""The performance rating (PR), and which decisions count towards it, as in eXtreme Gammon.

Equities are normalised: winning or losing the present cube is +1 or -1. A double that was made
always counts, and so does its answer. A play and a decision not to double count as below.
"""

from collections.abc import Collection

SCALE = 500
"""A rating is this many times the mean equity lost."""

_NO_DIFFERENCE = 0.001
_OBVIOUS = 0.2
_HOPELESS = -0.9


def rating(loss: float, decisions: int) -> float:
    """The rating for this much equity lost in this many counted decisions; 0 if there are none."""
    return SCALE * loss / decisions if decisions else 0.0


def play_counts(equities: Collection[float]) -> bool:
    """Whether the choice of a play matters, given every legal play's equity, or its loss."""
    return max(equities) - min(equities) >= _NO_DIFFERENCE


def no_double_counts(no_double: float, double_take: float, double_drop: float = 1.0) -> bool:
    """Whether rolling on was a real decision, given the three equities of the player on roll."""
    is_obvious = no_double - min(double_take, double_drop) > _OBVIOUS
    return not is_obvious and max(no_double, double_take) >= _HOPELESS
