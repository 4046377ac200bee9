"""Walks through a record, and finds each decision in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from backgammon import events
from backgammon._analysis.advice import CubeAction
from backgammon._analysis.stakes import Stakes
from backgammon._review.decision import Choice, ResignAction
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.state import GameState

_ACTIONS: dict[type[events.Event], Choice] = {
    events.Doubled: CubeAction.DOUBLE,
    events.Took: CubeAction.TAKE,
    events.Dropped: CubeAction.DROP,
    events.Beavered: CubeAction.BEAVER,
    events.Resigned: ResignAction.RESIGN,
    events.Accepted: ResignAction.ACCEPT,
    events.Rejected: ResignAction.REJECT,
}


@dataclass(frozen=True)
class Question:
    """A decision yet to be judged. Unlike a game, it can go to a worker: it holds no secret."""

    game: int
    move: int
    event: int
    player: Player
    state: GameState
    made: Choice
    could_be_double: bool


def games_of(record: Match | Game) -> tuple[Game, ...]:
    return record.games if isinstance(record, Match) else (record,)


def questions(record: Match | Game) -> list[Question]:
    games = enumerate(games_of(record), 1)
    return [question for number, game in games for question in _questions(number, game)]


def _questions(number: int, game: Game) -> Iterator[Question]:
    move, could_be_double = 1, True
    for index, (state, event) in enumerate(game.replay()):
        made = _ACTIONS.get(type(event))
        if isinstance(event, events.Rolled):
            could_be_double = bool(event.thrown)
            if state.can_double and Stakes.of(state).cube_is_live:
                made = CubeAction.NO_DOUBLE
        elif isinstance(event, events.Played):
            made = event.play
        faced = replace(state, resignation=event) if isinstance(event, events.Resigned) else state
        if made is not None:
            yield Question(number, move, index, event.player, faced, made, could_be_double)
        if state.dice is not None and isinstance(event, events.Played | events.PositionSet):
            move += 1
