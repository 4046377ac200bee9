"""The game plan of the player on roll, by a few rules of thumb."""

import numpy as np

from backgammon import features
from backgammon._board.position import Position
from backgammon._board.row import BAR

PLANS = ("purerace", "racing", "attacking", "priming", "anchoring")

_HOME = slice(1, 7)
_OUTFIELD_EDGE = 12
# Players call points 1 to 11 the zone: checkers there are near enough to join an attack.
_ZONE = slice(1, 12)
_ENOUGH_TO_ATTACK = 9
_ENOUGH_TO_PRIME = 3


def game_plan(position: Position) -> str:
    """One of `PLANS`: how the player on roll can best hope to win."""
    if features.is_race(position):
        return "purerace"
    row = np.asarray(position)
    own_pips, other_pips = position.pips
    other = position.flip()
    is_ahead = own_pips < other_pips
    is_anchored = bool(features.anchors(position))
    has_escaped = not (row[BAR - 6 : BAR + 1] > 0).any()
    other_is_anchored = bool(features.anchors(other))
    has_targets = np.asarray(other)[BAR] > 0 or (row[_HOME] == -1).any()

    if has_targets and not other_is_anchored and row[_ZONE].clip(0).sum() >= _ENOUGH_TO_ATTACK:
        return "attacking"
    if is_ahead and has_escaped:
        return "racing"
    if (has_targets or other_is_anchored) and _has_prime(position):
        return "priming"
    if is_anchored and not is_ahead:
        return "anchoring"
    return "racing" if is_ahead else "attacking"


def _has_prime(position: Position) -> bool:
    primes = features.primes(position, min_length=_ENOUGH_TO_PRIME)
    return any(prime[-1] <= _OUTFIELD_EDGE for prime in primes)
