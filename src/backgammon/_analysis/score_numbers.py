"""The numbers that players work out at a score: take points and gammon values."""

from backgammon._analysis.stakes import Stakes
from backgammon._base.errors import IllegalActionError
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState


def take_point(state: GameState | Game) -> float:
    """The lowest winning chance at which a take is right, with no gammons and a dead cube.

    It is for the player who would be doubled. That is the opponent of the cube's owner or, if the
    cube is centred, the opponent of the player on turn. The checkers do not matter.

    :raises IllegalActionError: if the cube cannot be turned again in this game.

    >>> from backgammon import coach
    >>> coach.take_point(bg.GameState(bg.Position.start()))
    0.25
    >>> round(coach.take_point(bg.GameState(bg.Position.start(), match_length=2)), 3)
    0.323
    """
    stakes = Stakes.of(as_state(state))
    if stakes.doubles == 0:
        raise IllegalActionError("there is no take point: the cube cannot be turned in this game")
    taker = stakes if stakes.owner == "other" else stakes.turned
    dropped, doubled = taker.payoffs[3], 2 * taker.cube
    won, lost = taker.winning(doubled), -taker.turned.winning(doubled)
    return (dropped - lost) / (won - lost)


def gammon_value(state: GameState | Game) -> float:
    """What a gammon is worth to the player whose turn it is, at the present score and cube.

    It is the gain from a gammon instead of a single win, divided by the gain from a single win
    instead of a single loss. So at 0.5, two more gammons make up for one more loss. The checkers do
    not matter.

    >>> from backgammon import coach
    >>> coach.gammon_value(bg.GameState(bg.Position.start()))
    0.5
    >>> coach.gammon_value(bg.GameState(bg.Position.start(), match_length=1))
    0.0
    """
    win, gammon, _, loss, *_ = Stakes.of(as_state(state)).payoffs
    return (gammon - win) / (win - loss)
