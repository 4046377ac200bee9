"""Moves a game on or back by its events: for readers of files, and for its match."""

from backgammon._base.errors import IllegalActionError
from backgammon._board.row import OFF, sides
from backgammon._board.win import Win
from backgammon._rules import events, refusals
from backgammon._rules.game import Game, ended, history_of, roll_off_dice
from backgammon._rules.scoring import Ending, counted_win, rule_game
from backgammon._rules.state import GameState


def perform(game: Game, event: events.Event) -> None:
    """Do what an event records, with the event's own dice.

    A refused event may leave the game changed, so the game is then of no further use.
    """
    match event:
        case events.RolledOff(_, thrown):
            ties = [white == black for white, black in zip(thrown[::2], thrown[1::2], strict=False)]
            if len(thrown) % 2 or ties != [True] * (len(ties) - 1) + [False]:
                raise IllegalActionError(
                    "a roll-off is pairs of dice, of which all but the last tie"
                )
            history_of(game).stream.ahead = list(thrown)
            game.roll_off()
        case events.Rolled(player, _, thrown):
            if thrown and roll_off_dice(game):
                raise IllegalActionError(
                    "the first roll is the roll-off's dice, so none are thrown"
                )
            history_of(game).stream.ahead = list(thrown)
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
        case events.Raccooned(player):
            game.raccoon(by=player)
        case events.Resigned(player, win):
            game.resign(win, by=player)
            # The event itself goes on record, since it says whether a file showed it.
            history, offered = history_of(game), game.state
            history.undo()
            history.add(event, offered)
        case events.Accepted(player):
            game.accept(by=player)
        case events.Rejected(player):
            game.reject(by=player)
        case events.Adjudicated(player, points):
            game.adjudicate(player, points)
        case events.PositionSet(_, position):
            game.set_position(position)
        case events.Forfeited() | events.TimedOut():
            _lose(game, event)


def _lose(game: Game, event: events.Forfeited | events.TimedOut) -> None:
    """End a game with the loss of the match; for money, with the most that it could still cost."""
    state, winner = game.state, event.player.opponent
    if game.to_act is None:
        refusals.check_phase(state, game.phase, "forfeit")
    if state.match_length is not None:
        points = state.match_length - state.score[winner]
    else:
        has_one_off = sides(bytes(state.position_for(event.player)))[0][OFF]
        most = Win.SINGLE if has_one_off else Win.BACKGAMMON
        points = state.cube.value * counted_win(most, state.cube, state.variant)
    ending = Ending.TIME if isinstance(event, events.TimedOut) else Ending.FORFEIT
    history_of(game).add(event, ended(state, rule_game(winner, points, ending)))


def rewind(game: Game, events_kept: int) -> None:
    """Take back all later events of an unfinished game. Fair dice will come again as they came."""
    history = history_of(game)
    while len(history.earlier) > events_kept:
        history.undo()
    history.stream.next_fair_die = len(game.dice_thrown)


def start_of(game: Game) -> GameState:
    """The state in which the game's history begins."""
    return next((state for state, _ in game.replay()), game.state)
