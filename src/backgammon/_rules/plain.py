"""Events and results as plain data, the same in a view and in a save."""

from typing import Literal, NotRequired, TypedDict

from backgammon._board.position import Position
from backgammon._board.row import unpack
from backgammon._board.win import Win
from backgammon._rules import events
from backgammon._rules.player import Player
from backgammon._rules.scoring import Result

Colour = Literal["white", "black"]

# Spelled out, not read off the classes, so that renaming code cannot change a format.
ACTIONS: dict[str, type[events.Event]] = {
    "roll_off": events.RolledOff,
    "roll": events.Rolled,
    "play": events.Played,
    "double": events.Doubled,
    "take": events.Took,
    "drop": events.Dropped,
    "beaver": events.Beavered,
    "resign": events.Resigned,
    "accept": events.Accepted,
    "reject": events.Rejected,
    "adjudicate": events.Adjudicated,
    "set_position": events.PositionSet,
    "forfeit": events.Forfeited,
    "time_out": events.TimedOut,
}
PLAYERS: tuple[Colour, Colour] = ("white", "black")
WINS = {1: "single", 2: "gammon", 3: "backgammon"}
WINS_BY_NAME = {WINS[win]: win for win in Win}

_ACTION_NAMES = {kind: name for name, kind in ACTIONS.items()}


class EventData(TypedDict):
    player: Colour
    action: str
    thrown: NotRequired[list[int]]
    play: NotRequired[str]
    win: NotRequired[str]
    is_recorded: NotRequired[bool]
    points: NotRequired[int]
    position: NotRequired[list[int]]


class ResultData(TypedDict):
    winner: Colour
    points: int
    win: str | None
    ending: str


def write_player(player: Player | None) -> Colour | None:
    return None if player is None else PLAYERS[player]


def write_position(position: Position) -> list[int]:
    return list(unpack(bytes(position)))


def write_result(result: Result) -> ResultData:
    return {
        "winner": PLAYERS[result.winner],
        "points": result.points,
        "win": None if result.win is None else WINS[result.win],
        "ending": result.ending.value,
    }


def write_event(event: events.Event) -> EventData:
    entry: EventData = {"player": PLAYERS[event.player], "action": _ACTION_NAMES[type(event)]}
    match event:
        case events.Rolled(_, _, thrown) | events.RolledOff(_, thrown):
            entry["thrown"] = list(thrown)
        case events.Played(_, play):
            entry["play"] = str(play)
        case events.Resigned(_, win):
            entry["win"] = WINS[win]
            if not event.is_recorded:
                entry["is_recorded"] = False
        case events.Adjudicated(_, points):
            entry["points"] = points
        case events.PositionSet(_, position):
            entry["position"] = write_position(position)
    return entry
