"""Doing again what an event records, through the same rules as the first time."""

from typing import TYPE_CHECKING

from backgammon import events
from backgammon._errors import IllegalActionError

if TYPE_CHECKING:
    from backgammon._game import Game


def perform(game: "Game", event: events.Event) -> None:
    """Act out an event on a game that has no source of dice, or refuse it.

    A refused event may leave the game changed, so the game is then of no further use.
    """
    match event:
        case events.RolledOff(_, thrown):
            ties = [white == black for white, black in zip(thrown[::2], thrown[1::2], strict=False)]
            if len(thrown) % 2 or ties != [True] * (len(ties) - 1) + [False]:
                raise IllegalActionError(
                    "a roll-off is pairs of dice, of which all but the last tie"
                )
            game._cup.ahead = list(thrown)
            game.roll_off()
        case events.Rolled(player, _, thrown):
            if thrown and game._roll_off_dice():
                raise IllegalActionError(
                    "the first roll is the roll-off's dice, so none are thrown"
                )
            game._cup.ahead = list(thrown)
            game.roll(by=player)
        case events.Played(player, play):
            game.play(play, by=player)
        case events.Doubled(player):
            game.double(by=player)
        case events.Took(player):
            game.take(by=player)
        case events.Dropped(player):
            game.drop(by=player)
        case events.Beavered(player):
            game.beaver(by=player)
        case events.Resigned(player, win):
            game.resign(win, by=player)
        case events.Accepted(player):
            game.accept(by=player)
        case events.Rejected(player):
            game.reject(by=player)
        case events.Adjudicated(player, points):
            game.adjudicate(player, points)
        case events.PositionSet(_, position):
            game.set_position(position)
