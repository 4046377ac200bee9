"""The chance to win a match from a score, with the cube or without."""

import functools
import itertools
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
# The share of gammons among the wins of a game that is played to its end.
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
def without_crawford(away: int, other_away: int) -> float:
    """As `with_cube`, in a match that has no Crawford game.

    No table is published for that. So the rule's effect is taken from a model of the match.
    """
    if 1 in (away, other_away):
        return with_cube(away, other_away, post_crawford=True)
    # From the end of the match, so that the recursion stays shallow.
    for score in itertools.product(range(1, away + 1), range(1, other_away + 1)):
        effect = _modelled(*score, False) - _modelled(*score, True)
    return with_cube(away, other_away, post_crawford=False) + effect


@functools.cache
def _modelled(away: int, other_away: int, crawford: bool) -> float:
    """The chance to win the match, if every double comes exactly at the opponent's take point."""
    if min(away, other_away) <= 0:
        return float(away <= 0)
    if 1 in (away, other_away):
        return with_cube(away, other_away, post_crawford=not crawford)
    mine, theirs = (_take_point(*s, 1, crawford) for s in ((away, other_away), (other_away, away)))
    lost, won = _modelled(away, other_away - 1, crawford), _modelled(away - 1, other_away, crawford)
    return lost + (won - lost) * (0.5 - mine) / (1 - theirs - mine)


def _take_point(away: int, other_away: int, cube: int, crawford: bool) -> float:
    """The least chance to win the game with which to take a double of this cube."""

    def after(won: int, lost: int) -> float:
        return _modelled(away - won, other_away - lost, crawford)

    def played_out(won: int, lost: int) -> float:
        return (1 - _GAMMON_RATE) * after(won, lost) + _GAMMON_RATE * after(2 * won, 2 * lost)

    lost, won, wins_at = played_out(0, 2 * cube), played_out(2 * cube, 0), 1.0
    if away > 2 * cube:  # Then the taker can end the game with a redouble.
        won, wins_at = after(2 * cube, 0), 1 - _take_point(other_away, away, 2 * cube, crawford)
    return wins_at * (after(0, cube) - lost) / (won - lost)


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
