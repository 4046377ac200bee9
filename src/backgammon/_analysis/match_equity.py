"""The chance to win a match from a score, with the cube or without."""

import functools
import math
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from backgammon._base.checks import at_least, check_type
from backgammon._base.errors import BackgammonError, quote

TABLE_SIZE = 64
_PUBLISHED = 25
# Further out the lead is a random walk. These are David Montgomery's figures, which GNU Backgammon
# uses too: the deviation of a game's points, by the points that a player needs.
_DEVIATIONS = (1.24, 1.27, 1.47, 1.5, 1.6, 1.61, 1.66, 1.68, 1.7, 1.72, 1.77)
# After the Crawford game the trailer doubles at once, and so many of their wins are gammons.
_GAMMON_RATE = 0.25

# How cubeless games end for the player who starts with a fresh roll, from the coach's own
# rollout of 9,600 games of tavla: single win, gammon win, single loss, gammon loss.
CUBELESS_GAME = (0.381, 0.145, 0.353, 0.121)


@functools.cache
def _kazaross() -> NDArray[np.float64]:
    text = (resources.files("backgammon._analysis") / "kazaross_xg2.txt").read_text("ascii")
    return np.loadtxt(text.splitlines())


@functools.cache
def with_cube(away: int, other_away: int, *, post_crawford: bool) -> float:
    """The chance of a player who needs `away` points, 1 to `TABLE_SIZE`."""
    if post_crawford and other_away == 1:
        if away <= _PUBLISHED - 1:
            return float(_kazaross()[_PUBLISHED, away - 1])
        single, gammon = (with_cube(away - won, 1, post_crawford=True) for won in (2, 4))
        return ((1 - _GAMMON_RATE) * single + _GAMMON_RATE * gammon) / 2
    if post_crawford and away == 1:
        return 1 - with_cube(other_away, 1, post_crawford=True)
    if max(away, other_away) <= _PUBLISHED:
        return float(_kazaross()[away - 1, other_away - 1])
    variance = sum(_DEVIATIONS[min(n, len(_DEVIATIONS)) - 1] ** 2 for n in (away, other_away))
    return math.erfc((away - other_away) / math.sqrt(variance * (away + other_away))) / 2


@functools.cache
def cubeless(away: int, other_away: int, *, starts: bool | None) -> float:
    """The chance of a player who needs `away` points in a match with no cube, as in tavla.

    `starts` says whether this player starts the next game, after which each winner starts the
    one that follows. It is None where every game has a roll-off.
    """
    if away <= 0 or other_away <= 0:
        return float(away <= 0)
    if starts is False:
        return 1 - cubeless(other_away, away, starts=True)
    single, gammon, lose_single, lose_gammon = CUBELESS_GAME
    if starts is None:
        single = lose_single = (single + lose_single) / 2
        gammon = lose_gammon = (gammon + lose_gammon) / 2
    after_loss = None if starts is None else False
    return (
        single * cubeless(away - 1, other_away, starts=starts)
        + gammon * cubeless(away - 2, other_away, starts=starts)
        + lose_single * cubeless(away, other_away - 1, starts=after_loss)
        + lose_gammon * cubeless(away, other_away - 2, starts=after_loss)
    )


def match_equity(away: int, opponent_away: int, post_crawford: bool = False) -> float:
    """The chance to win a match with the cube, between games, from the Kazaross-XG2 table.

    `away` and `opponent_away` are the points that each player still needs, up to 64. Where one of
    them is 1, the next game is the Crawford game unless `post_crawford` is true.

    >>> from backgammon import coach
    >>> round(coach.match_equity(2, 4), 3)
    0.669
    """
    mine, theirs = at_least(0, away, "away"), at_least(0, opponent_away, "opponent_away")
    check_type("post_crawford", post_crawford, bool)
    if max(mine, theirs) > TABLE_SIZE:
        most = quote(max(mine, theirs))
        raise BackgammonError(f"the table ends at {TABLE_SIZE} points to go, not {most}")
    if mine == theirs == 0:
        raise BackgammonError("only one player can have won the match")
    if post_crawford and min(mine, theirs) > 1:
        raise BackgammonError("after the Crawford game, one player is 1 point away")
    if min(mine, theirs) == 0:
        return float(mine == 0)
    return with_cube(mine, theirs, post_crawford=post_crawford)
