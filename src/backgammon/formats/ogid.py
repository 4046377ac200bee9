"""The position IDs of OpenGammon and HedgeHog. Their White and Black are the library's."""

import re

from backgammon._base.errors import FormatError, quote
from backgammon._board.row import unpack
from backgammon._board.win import Win
from backgammon._rules.cube import Cube
from backgammon._rules.game import Game, as_state
from backgammon._rules.player import Player
from backgammon._rules.scoring import Ending, score_game
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats import _ids
from backgammon.formats._id_forms import ogid_fields

__all__ = ["dumps", "loads"]

_WHAT = "an OGID"
_CELLS = "0123456789abcdefghijklmnop"
_PLAYERS = {"W": Player.WHITE, "B": Player.BLACK}
_LETTERS = {Player.WHITE: "W", Player.BLACK: "B", None: "N"}
_CUBE = re.compile(r"([NWBD?])([0-9]+)([NOTP])")
_LENGTH = re.compile(r"([0-9]*)(C?|L|G[0-9]*)")
_USUAL_CHECKERS = 15


def loads(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read an OGID. Its fifth field names the player who acted last, so the other is to act.

    The rules come from `variant`. Text that is not a possible state raises
    :class:`~backgammon.FormatError`.

    >>> from backgammon.formats import ogid
    >>> state = ogid.loads("17ccccghhhjjjjj:66666888dddddoo:N0N:46:W:R:0:0:3:1")
    >>> state.turn, str(state.dice), state.position.id
    (Player.BLACK, '6-4', '4HPhQSDgc/ABMA')
    """
    return _ids.read(_read, text, _WHAT, variant)


def _read(plain: str, variant: Variant) -> GameState:
    fields = [*ogid_fields(plain), *[""] * 6]
    white, black, cube_field, roll, acted, stage, *score, length_field, move, total = fields[:11]
    cube, action = _cube(cube_field)
    length, is_crawford = _length(length_field)
    if acted not in _PLAYERS:
        raise FormatError(f"the player who acted last is W or B, not {quote(acted)}")
    _ids.number(move or "0", "the move number")
    is_doubled = stage == "D" or (action == "O" and not roll)
    turn = _PLAYERS[acted] if is_doubled else _PLAYERS[acted].opponent
    count = _ids.number(total or str(_ids.checkers(variant)), "the number of checkers", 1, 15)
    position = _ids.complete_position(_cells(white, black), (count, count))
    rules = _ids.rules_for(variant, length, offers=3 * (is_doubled and cube.owner is turn.opponent))
    drop = score_game(turn, Win.SINGLE, Ending.DROP, cube, rules)
    return GameState(
        position if turn is Player.BLACK else position.flip(),
        turn=turn,
        dice=_ids.dice(roll or "00"),
        cube=cube,
        score=[_ids.number(points or "0", "a score") for points in score],
        match_length=length,
        is_crawford=variant.crawford and is_crawford,
        variant=rules,
        double_pending=is_doubled,
        result=drop if action == "P" else None,
    )


def dumps(state: GameState | Game) -> str:
    """Write a state as an OGID, with 0 for the move number. Resignations and rulings are left out.

    >>> from backgammon.formats import ogid
    >>> ogid.dumps(bg.GameState(bg.Position.start(), dice=(3, 1), match_length=7))
    '11ccccchhhjjjjj:66666888dddddoo:N0N:13:B:R:0:0:7:0'
    """
    state = as_state(state)
    _ids.check_numbers(state, _WHAT)
    row = unpack(bytes(state.position_for(Player.BLACK)))
    if state.double_pending:
        action, stage = "O", "D"
    elif state.result and state.result.ending is Ending.DROP:
        action, stage = "P", "G"
    else:
        action, stage = "N", "G" if state.position.is_over else "R" if state.dice else "C"
    total = max(state.position.checkers)
    fields = (
        "".join(letter * -count for letter, count in zip(_CELLS, row, strict=False)),
        "".join(letter * count for letter, count in zip(_CELLS, row, strict=False)),
        f"{_LETTERS[state.cube.owner]}{state.cube.value.bit_length() - 1}{action}",
        f"{state.dice.low}{state.dice.high}" if state.dice else "",
        _LETTERS[state.turn if state.double_pending else state.turn.opponent],
        stage,
        *state.score,
        f"{state.match_length or 0}{'C' * state.is_crawford}",
        0,
        *([] if total == _USUAL_CHECKERS else [total]),
    )
    return ":".join(map(str, fields))


def _cells(white: str, black: str) -> list[int]:
    """The bars and points as Black sees them."""
    if wrong := [letter for letter in white + black if letter not in _CELLS]:
        raise FormatError(f"checkers are written with 0 to 9 and a to p, not {quote(wrong[0])}")
    if shared := set(white) & set(black):
        raise FormatError(f"both sides have checkers on {quote(min(shared))}")
    return [black.count(letter) - white.count(letter) for letter in _CELLS]


def _cube(field: str) -> tuple[Cube, str]:
    """The cube, and the letter of the last cube action. A dead cube has no owner."""
    found = _CUBE.fullmatch(field)
    if found is None:
        raise FormatError(f"the cube is written like N0N or W1N, not {quote(field)}")
    return Cube(_ids.cube_value(found[2]), _PLAYERS.get(found[1])), found[3]


def _length(field: str) -> tuple[int | None, bool]:
    """The match length, and whether this is the Crawford game."""
    found = _LENGTH.fullmatch(field)
    if found is None:
        raise FormatError(f"the match length is written like 7 or 7C, not {quote(field)}")
    return _ids.number(found[1] or "0", "the match length") or None, found[2] == "C"
