"""A game or a match as the plain data that a browser draws."""

from collections.abc import Iterator
from typing import Protocol, TypedDict

from backgammon._base.errors import as_language
from backgammon._base.messages import translate
from backgammon._board.win import Win
from backgammon._rules import refusals
from backgammon._rules.action import Action, Phase
from backgammon._rules.clock import Timekeeper
from backgammon._rules.events import Event, Rolled, RolledOff
from backgammon._rules.narration import status, tell
from backgammon._rules.plain import (
    PLAYERS,
    WINS,
    Colour,
    EventData,
    ResultData,
    write_event,
    write_player,
    write_position,
    write_result,
)
from backgammon._rules.player import Player, as_player, spoken_names
from backgammon._rules.scoring import win_name
from backgammon._rules.state import GameState

LAST_EVENTS = 10


class EventView(EventData):
    text: str


class CubeView(TypedDict):
    value: int
    owner: Colour | None


class OfferView(TypedDict):
    player: Colour
    win: str
    text: str


class ClocksView(TypedDict):
    left: list[float]
    running: Colour | None
    delay: float
    is_paused: bool


class GameView(TypedDict):
    """What :meth:`Game.view` returns. :doc:`/hosting` explains each key."""

    player: Colour | None
    players: list[str]
    board: list[int]
    pips: list[int]
    phase: str
    status: str
    turn: Colour
    to_act: Colour | None
    dice: list[int] | None
    cube: CubeView | None
    resignation: OfferView | None
    result: ResultData | None
    score: list[int]
    length: int | None
    is_crawford: bool
    clocks: ClocksView | None
    events: list[EventView]
    actions: list[str]
    resignations: list[OfferView]
    commitment: str | None
    seed: str | None
    player_seeds: list[str | None]
    can_seed: bool
    dice_thrown: list[int]
    start: str


class MatchView(TypedDict):
    """What :meth:`Match.view` returns. :doc:`/hosting` explains each key."""

    player: Colour | None
    players: list[str]
    score: list[int]
    length: int | None
    is_crawford: bool
    is_over: bool
    winner: Colour | None
    ending: str | None
    status: str
    clocks: ClocksView | None
    games: int
    game: GameView | None


class Viewed(Protocol):
    """What a view reads from a `Game`."""

    @property
    def state(self) -> GameState: ...
    @property
    def phase(self) -> Phase: ...
    @property
    def to_act(self) -> Player | None: ...
    @property
    def players(self) -> tuple[str, str]: ...
    @property
    def commitment(self) -> str | None: ...
    @property
    def revealed_seed(self) -> bytes | None: ...
    @property
    def player_seeds(self) -> tuple[str | None, str | None]: ...
    @property
    def dice_thrown(self) -> tuple[int, ...]: ...
    def actions(self, player: Player | None) -> tuple[Action, ...]: ...
    def replay(self) -> Iterator[tuple[GameState, Event]]: ...


def game_view(
    game: Viewed, player: Player | None, clocks: ClocksView | None, language: str, *, can_seed: bool
) -> GameView:
    as_language(language)
    player = None if player is None else as_player(player)
    state, names, actions = game.state, spoken_names(game.players), game.actions(player)

    def offer(by: Player, win: Win) -> OfferView:
        text = translate(win_name(win, state.variant), language)
        return {"player": PLAYERS[by], "win": WINS[win], "text": text}

    cube: CubeView = {"value": state.cube.value, "owner": write_player(state.cube.owner)}
    return {
        "player": write_player(player),
        "players": [translate(name, language) for name in names],
        "board": write_position(state.position_for(player or Player.WHITE)),
        "pips": list(state.position_for(Player.WHITE).pips),
        "phase": game.phase.value,
        "status": translate(status(state, game.phase, names), language),
        "turn": PLAYERS[state.turn],
        "to_act": write_player(game.to_act),
        "dice": None if state.dice is None else list(state.dice),
        "cube": None if refusals.why_no_cube(state) else cube,
        "resignation": offer(made.player, made.win) if (made := state.resignation) else None,
        "result": write_result(state.result) if state.result else None,
        "score": list(state.score),
        "length": state.match_length,
        "is_crawford": state.is_crawford,
        "clocks": clocks,
        "events": [
            {**write_event(event), "text": translate(tell(before, event, names), language)}
            for before, event in list(game.replay())[-LAST_EVENTS:]
        ],
        "actions": [action.value for action in actions],
        "resignations": [
            offer(player, win)
            for win in Win
            if player and Action.RESIGN in actions
            if not refusals.why_no_resignation(win, state.variant)
        ],
        "commitment": game.commitment,
        "seed": None if game.revealed_seed is None else game.revealed_seed.hex(),
        "player_seeds": list(game.player_seeds),
        "can_seed": can_seed,
        "dice_thrown": list(game.dice_thrown),
        "start": start(game),
    }


def start(game: Viewed) -> str:
    """How the game began, which tells whose each pair of dice is."""
    for before, event in game.replay():
        if isinstance(event, RolledOff):
            return "roll-off-played" if before.variant.roll_off_is_first_roll else "roll-off"
        if isinstance(event, Rolled):
            return PLAYERS[event.player]
    return "roll-off"


def clocks_view(keeper: Timekeeper) -> ClocksView:
    now = keeper.now()
    return {
        "left": list(keeper.reserves(now)),
        "running": write_player(keeper.turn.player if keeper.stopped_at is None else None),
        "delay": keeper.delay_left(now),
        "is_paused": keeper.is_paused,
    }
