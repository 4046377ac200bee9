"""The frozen values in a save, both ways: states, rules, results and notes."""

import datetime
import numbers
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from backgammon._base.errors import FormatError
from backgammon._board.dice import Dice, check_die
from backgammon._board.position import Position
from backgammon._board.win import Win
from backgammon._rules.advice import CubeAdvice, Probabilities, RankedPlay
from backgammon._rules.cube import Cube
from backgammon._rules.events import Resigned
from backgammon._rules.notes import Note, Notes
from backgammon._rules.plain import PLAYERS, WINS, WINS_BY_NAME, write_position
from backgammon._rules.player import Player
from backgammon._rules.scoring import Ending, Result
from backgammon._rules.state import GameState
from backgammon._rules.state_core import as_score
from backgammon._rules.variant import Variant
from backgammon.formats._save.field import Field, plain_number

Reader = Callable[[Field], Any]

PLAYERS_BY_NAME: dict[str, Player] = {PLAYERS[player]: player for player in Player}
read_player: Reader = partial(Field.choice, options=PLAYERS_BY_NAME)
read_win: Reader = partial(Field.choice, options=WINS_BY_NAME)


def read_position(node: Field) -> Position:
    with node:
        return Position(node.integers())


def read_dice(node: Field) -> tuple[int, ...]:
    with node:
        return tuple(map(check_die, node.integers()))


def read_score(node: Field) -> tuple[int, int]:
    with node:
        return as_score(node.integers())


def read_names(node: Field) -> tuple[str, str]:
    white, black = node.items(2)
    return white.text(), black.text()


def _date(node: Field) -> datetime.date:
    text = node.text()
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise node.error("expected a date such as 2024-12-31") from None


def _candidates(node: Field) -> tuple[RankedPlay, ...]:
    """They carry their own board and dice, so that no note can keep a save from opening."""
    node.only("position", "dice", "plays")
    with node:
        position, dice = Position(node["position"].integers()), node["dice"].integers()
        plays = [_fields(RankedPlay, each) for each in node["plays"].items()]
        return tuple(RankedPlay(position.parse_play(p.pop("play"), dice), **p) for p in plays)


def read(kind: type, node: Field, **others: Any) -> Any:
    """A value of one of the classes in `_KEYS`."""
    with node:
        return kind(**_fields(kind, node), **others)


def _fields(kind: type, node: Field) -> dict[str, Any]:
    keys, readers = _keys(kind), _KEYS[kind]
    node.only(*keys)
    return {
        name: readers[key](node[name])
        for name, key in keys.items()
        if name in node.value or name == key or (key[-1] == "!" and node.version == 1)
    }


@lru_cache
def _keys(kind: type) -> dict[str, str]:
    """By its plain name, each key of this class or of its base; none if it is not in `_KEYS`."""
    keys = next((_KEYS[base] for base in kind.__mro__ if base in _KEYS), ())
    return {key.rstrip("?!"): key for key in keys}


def _or_null(reader: Reader) -> Reader:
    return partial(Field.optional, read=reader)


def _each(reader: Reader) -> Reader:
    return lambda node: tuple(map(reader, node.items()))


_RULES = "cube crawford jacoby beavers backgammons roll_off_is_first_roll winner_starts"
_FLAGS = "is_crawford double_pending needs_roll_off is_opening beaver_pending?"
_CHANCES = {"probabilities": lambda node: Probabilities(*map(Field.number, node.items(5)))}
_ANALYSIS = {**_CHANCES, "level?": Field.text, "games?": Field.integer}
# The keys of each class and how each is read. They are spelled out, so that renaming code cannot
# change the format. One with "?" is left out where it is empty. One with "!" is always written,
# but since version 2 may be missing.
_KEYS: dict[type, dict[str, Reader]] = {
    Variant: {
        "start": read_position,
        **{f"{rule}!": Field.flag for rule in _RULES.split()},
        "raccoons?": Field.flag,
        "automatic_doubles?": Field.integer,
        "cube_limit?": _or_null(Field.integer),
    },
    GameState: {
        "position": read_position,
        "turn": read_player,
        "dice": _or_null(read_dice),
        "cube": partial(read, Cube),
        "score": read_score,
        "match_length": _or_null(Field.integer),
        **dict.fromkeys(_FLAGS.split(), Field.flag),
        "resignation": _or_null(partial(read, Resigned)),
        "result": _or_null(partial(read, Result)),
    },
    Cube: {"value": Field.integer, "owner": _or_null(read_player)},
    Resigned: {"player": read_player, "win": read_win},
    Result: {
        "winner": read_player,
        "points": Field.integer,
        "win": _or_null(read_win),
        "ending": partial(Field.choice, options={ending.value: ending for ending in Ending}),
        "explanation": Field.text,
    },
    RankedPlay: {"play": Field.text, "equity": Field.number, **_ANALYSIS, "plies?": Field.integer},
    CubeAdvice: {
        "no_double": Field.number,
        "double_take": Field.number,
        **_ANALYSIS,
        **dict.fromkeys(("can_beaver?", "cube_is_dead?", "is_beaver?"), Field.flag),
    },
    Note: {
        "game": Field.integer,
        "index": Field.integer,
        "comment?": Field.text,
        "candidates?": _candidates,
        "cube?": partial(read, CubeAdvice),
        "mark?": Field.text,
        "luck?": Field.number,
    },
    Notes: {
        **dict.fromkeys(("event?", "round?", "place?", "annotator?", "comment?"), Field.text),
        "date?": _date,
        "players?": read_names,
        "tags?": _each(read_names),
        "cube_is_assumed?": Field.flag,
        "left_out?": _each(Field.text),
        "oddities?": _each(lambda node: (node.items(2)[0].integer(), node.item(1).text())),
        "cut_short?": _each(Field.integer),
        "decisions?": _each(partial(read, Note)),
    },
}


def write(value: Any) -> Any:
    """The plain data that `read` and the other readers here take."""
    kind: type = type(value)
    if kind is float:
        return plain_number(value)
    if value is None or kind in (bool, int, str):
        return value
    if keys := _keys(kind):
        fields = ((name, key, getattr(value, name)) for name, key in keys.items())
        return {name: write(v) for name, key, v in fields if not _is_left_out(key, v)}
    match value:
        case Player():
            return PLAYERS[value]
        case Win() | Ending():
            return WINS[value] if isinstance(value, Win) else value.value
        case Position():
            return write_position(value)
        case (RankedPlay(play=first), *_):
            if any((c.play.before, c.play.dice) != (first.before, first.dice) for c in value):
                raise FormatError("the candidates of a note must be plays of one position and roll")
            plays = [write(each) for each in value]
            return {"position": write(first.before), "dice": list(first.dice), "plays": plays}
        case tuple() | list() | Dice():
            return [write(item) for item in value]
        case dict():  # Tags, as users may well give them.
            return write(tuple(value.items()))
        case datetime.date():
            return value.isoformat()
        case numbers.Real():
            return int(value) if isinstance(value, numbers.Integral) else plain_number(float(value))
    return str(value)


def _is_left_out(key: str, value: object) -> bool:
    if key[-1] != "?":
        return False
    # The other numbers mean something even if they are 0.
    may_be_empty = isinstance(value, (bool, str, tuple, list)) or key == "automatic_doubles?"
    return value is None or (may_be_empty and not value)
