"""The performance rating (PR), and which decisions count towards it, as in eXtreme Gammon.

Equities are normalised: winning or losing the present cube is +1 or -1. A double that was made
always counts, and so does its answer. A play and a decision not to double count as below.
"""

from collections.abc import Collection

from backgammon._rules.state import GameState
from backgammon._rules.variant import NACKGAMMON

SCALE = 500
"""A rating is this many times the mean equity lost."""

_NO_DIFFERENCE = 0.0001
_OBVIOUS = 0.2
_HOPELESS = -0.9
_ONE_POINT, _NACKGAMMON = 1.5, 0.952


def rating(loss: float, decisions: int) -> float:
    """The rating for this much equity lost in this many counted decisions; 0 if there are none."""
    return SCALE * loss / decisions if decisions else 0.0


def weight(state: GameState) -> float:
    """What a loss is multiplied by, so that ratings from easier and harder games compare."""
    by_length = _ONE_POINT if state.match_length == 1 else 1.0
    return by_length * (_NACKGAMMON if state.variant.start == NACKGAMMON.start else 1.0)


def play_counts(equities: Collection[float]) -> bool:
    """Whether the choice of a play matters, given every legal play's equity, or its loss."""
    return max(equities) - min(equities) >= _NO_DIFFERENCE


def no_double_counts(no_double: float, double_take: float, double_drop: float = 1.0) -> bool:
    """Whether rolling on was a real decision, given the three equities of the player on roll."""
    lead = no_double - min(double_take, double_drop)
    is_optional, is_obvious = abs(lead) < _NO_DIFFERENCE, lead > _OBVIOUS
    return not (is_optional or is_obvious) and max(no_double, double_take) >= _HOPELESS
