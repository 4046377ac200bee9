"""Events and results as plain data, for a view or a save; and a player's request as it arrives."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from backgammon._base.errors import BackgammonError, quote
from backgammon._base.messages import Message
from backgammon._board.position import Position
from backgammon._board.row import unpack
from backgammon._board.win import Win
from backgammon._rules import events
from backgammon._rules.action import Action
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
    "raccoon": events.Raccooned,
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

# The method of `Game` for each request. A seed is no move of the game, and so no `Action`.
_METHODS = {action.value: action.value for action in Action} | {"seed": "add_seed"}
_DETAILS = {"play": "play", "resign": "win", "seed": "seed"}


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


def read_request(request: object) -> tuple[str, tuple[str | Win, ...]]:
    """The name of its method, and the arguments. Nothing in the request is trusted."""
    if not isinstance(request, Mapping) or not isinstance(request.get("action"), str):
        raise _malformed(Message('a request is an object with an "action", such as "roll"'))
    action = request["action"]
    if (method := _METHODS.get(action)) is None:
        why = Message("a player has no action {action}", action=quote(action))
        raise BackgammonError(why, code="unknown_action")
    for key in request:
        if key not in ("action", _DETAILS.get(action, "action")):
            raise _malformed(Message("this action takes no {key}", key=quote(key)))
    if action == "play":
        if not isinstance(play := request.get("play"), str):
            raise _malformed(Message('"play" must be text, such as "8/5 6/5"'))
        return method, (play,)
    if action == "seed":
        if not isinstance(seed := request.get("seed"), str):
            raise _malformed(Message('"seed" must be text'))
        return method, (seed,)
    if action == "resign":
        if not isinstance(win := request.get("win", "single"), str) or win not in WINS_BY_NAME:
            raise _malformed(Message('"win" must be "single", "gammon" or "backgammon"'))
        return method, (WINS_BY_NAME[win],)
    return method, ()


def _malformed(why: str) -> BackgammonError:
    return BackgammonError(why, code="bad_request")
