"""A game or a match as the plain data that a browser draws."""

# Before Python 3.12, pydantic refuses the standard library's.
from typing_extensions import TypedDict

from backgammon._base.errors import as_language
from backgammon._base.messages import translate
from backgammon._board.win import Win
from backgammon._rules import plain, refusals
from backgammon._rules.action import Action, Phase
from backgammon._rules.clock import Timekeeper
from backgammon._rules.events import Rolled, RolledOff
from backgammon._rules.narration import status, tell
from backgammon._rules.plain import PLAYERS, WINS, Colour, write_player
from backgammon._rules.player import Player, spoken_names
from backgammon._rules.record import Record
from backgammon._rules.scoring import win_name

LAST_EVENTS = 10


class EventView(plain.EventData):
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
    result: plain.ResultData | None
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


def game_view(
    record: Record,
    players: tuple[str, str],
    player: Player | None,
    actions: tuple[Action, ...],
    can_seed: bool,
    language: str,
) -> GameView:
    state, stream, names = record.state, record.stream, spoken_names(players)

    def offer(by: Player, win: Win) -> OfferView:
        text = translate(win_name(win, state.variant), language)
        return {"player": PLAYERS[by], "win": WINS[win], "text": text}

    def told(index: int) -> EventView:
        text = translate(tell(record, index, names), language)
        return {**plain.write_event(record.event_at(index)), "text": text}

    made = state.resignation if record.phase is Phase.RESIGNATION else None
    cube: CubeView = {"value": state.cube.value, "owner": write_player(state.cube.owner)}
    return {
        "player": write_player(player),
        "players": names_in(language, names),
        "board": plain.write_position(state.position_for(player or Player.WHITE)),
        "pips": list(state.position_for(Player.WHITE).pips),
        "phase": record.phase.value,
        "status": translate(status(record, names), language),
        "turn": PLAYERS[state.turn],
        "to_act": write_player(record.to_act),
        "dice": None if state.dice is None else list(state.dice),
        "cube": None if refusals.why_no_cube(state) else cube,
        "resignation": offer(made.player, made.win) if made else None,
        "result": plain.write_result(state.result) if state.result else None,
        "score": list(state.score),
        "length": state.match_length,
        "is_crawford": state.is_crawford,
        "clocks": clocks_view(record.clocks) if record.clocks else None,
        "events": [told(index) for index in range(record.count)[-LAST_EVENTS:]],
        "actions": [action.value for action in actions],
        "resignations": [
            offer(player, win)
            for win in Win
            if player and Action.RESIGN in actions
            if not refusals.why_no_resignation(win, state.variant)
        ],
        "commitment": stream.commitment,
        "seed": None if stream.seed is None else stream.seed.hex(),
        "player_seeds": list(stream.player_seeds),
        "can_seed": can_seed,
        "dice_thrown": list(record.dice_thrown),
        "start": start(record),
    }


def names_in(language: str, names: tuple[str, str]) -> list[str]:
    return [translate(name, as_language(language)) for name in names]


def start(record: Record) -> str:
    """How the game began, which shows which player had each pair of dice."""
    for event in map(record.event_at, range(record.count)):
        if isinstance(event, RolledOff):
            return "roll-off-played" if record.start.variant.roll_off_is_first_roll else "roll-off"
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
