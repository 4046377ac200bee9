"""The equity that a decision loses, and the performance rating (PR), as in eXtreme Gammon.

Equities are normalised: winning or losing the present cube is +1 or -1. A double that was made
always counts, and so does its answer. A play and a decision not to double count as below.
"""

from collections.abc import Collection, Mapping
from typing import TypeVar

from backgammon._rules.action import CubeAction
from backgammon._rules.advice import TIE
from backgammon._rules.state import GameState
from backgammon._rules.variant import NACKGAMMON

SCALE = 500
"""A rating is this many times the mean equity lost."""

_NO_DIFFERENCE = 0.0001
_OBVIOUS = 0.2
_HOPELESS = -0.9
_ONE_POINT, _NACKGAMMON = 1.5, 0.952

_Choice = TypeVar("_Choice")


def loss(equities: Mapping[_Choice, float], made: _Choice) -> float:
    """The equity that a choice loses compared with the best one. A rounding error is no loss."""
    lost = max(equities.values()) - equities[made]
    return lost if lost > TIE else 0.0


def cube_choices(
    equities: Mapping[CubeAction, float], *, is_answer: bool
) -> dict[CubeAction, float]:
    """What each choice is worth to the player who must act, from the doubler's `equities`.

    `equities` has the equity of no double, and of a double with each answer. A double is valued
    against the opponent's best answer.
    """
    answers = {action: -equity for action, equity in equities.items()}
    no_double = -answers.pop(CubeAction.NO_DOUBLE)
    if is_answer:
        return answers
    return {CubeAction.NO_DOUBLE: no_double, CubeAction.DOUBLE: -max(answers.values())}


def rating(lost: float, decisions: int) -> float:
    """The rating for this much equity lost in this many counted decisions; 0 if there are none."""
    return SCALE * lost / decisions if decisions else 0.0


def weight(state: GameState) -> float:
    """What a loss is multiplied by, so that ratings from easier and harder games compare."""
    by_length = _ONE_POINT if state.match_length == 1 else 1.0
    return by_length * (_NACKGAMMON if state.variant.start == NACKGAMMON.start else 1.0)


def play_counts(equities: Collection[float]) -> bool:
    """Whether the choice of a play matters, given every legal play's equity, or its loss."""
    # SGF keeps six decimals, and a play must count the same when it is read back.
    return round(float(max(equities)), 6) - round(float(min(equities)), 6) >= _NO_DIFFERENCE


def no_double_counts(no_double: float, double_take: float, double_drop: float = 1.0) -> bool:
    """Whether not doubling was a real decision, given the three equities of the player on roll."""
    lead = no_double - min(double_take, double_drop)
    is_optional, is_obvious = abs(lead) < _NO_DIFFERENCE, lead > _OBVIOUS
    return not (is_optional or is_obvious) and max(no_double, double_take) >= _HOPELESS
