"""The position IDs of eXtreme Gammon. Black is the bottom player and White the top one."""

import functools

from backgammon._base.errors import FormatError, quote
from backgammon._board.position import Position
from backgammon._board.row import unpack
from backgammon._rules.cube import CENTRED, Cube
from backgammon._rules.game import Game, as_state
from backgammon._rules.player import Player
from backgammon._rules.state import GameState, cube_before_offers, offers_made
from backgammon._rules.variant import BACKGAMMON, MOST_DOUBLINGS, Variant, without_cube
from backgammon.formats import _ids
from backgammon.formats._id_forms import xgid_fields
from backgammon.formats._ids import number

__all__ = ["dumps", "loads"]

_WHAT = "an XGID"
COUNTS = {letter: count for count, letter in enumerate("onmlkjihgfedcba-ABCDEFGHIJKLMNO", -15)}
LETTERS = {count: letter for letter, count in COUNTS.items()}
_PLAYERS = {1: Player.BLACK, -1: Player.WHITE, 0: None}
_SIGNS = {player: sign for sign, player in _PLAYERS.items()}
_OFFERS = {"D": 1, "B": 2, "R": 3}


def loads(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read an XGID, with or without its prefix, even amid other text.

    The ID gives the Jacoby rule, beavers and the cube's limit; the other rules, and how many
    checkers a side has, come from `variant`. Text that is not a possible state raises
    :class:`~backgammon.FormatError`.

    >>> from backgammon.formats import xgid
    >>> state = xgid.loads("XGID=-b----E-C---eE---c-e----B-:0:0:1:31:2:0:0:7:10")
    >>> state.turn, str(state.dice), state.score, state.match_length
    (Player.BLACK, '3-1', (0, 2), 7)
    """
    return _ids.read(_read, text, _WHAT, variant)


def _read(plain: str, variant: Variant) -> GameState:
    board, cube_log, owner, turn, roll, bottom, top, flags, length, *limit = xgid_fields(plain)
    mover = _PLAYERS[number(turn, "the turn", -1, 1)]
    if mover is None:
        raise FormatError("the turn is 1 or -1, not 0")
    cube = _cube(cube_log, owner)
    match_length = number(length, "the match length") or None
    is_money = match_length is None
    bits = number(flags, "the field of rules", 0, 3 if is_money else 1)
    offers = _OFFERS.get(roll.upper(), 0)
    if limit:
        variant = _limited(variant, number(limit[0], "the cube limit"), cube, bool(offers or bits))
    if offers > 1:
        if not is_money:
            raise FormatError("beavers and raccoons are for money sessions, not matches")
        cube = Cube(4 * cube.value, mover.opponent)
    position = _position(board, variant)
    return GameState(
        position if mover is Player.BLACK else position.flip(),
        turn=mover,
        dice=None if offers else _ids.dice(roll),
        cube=cube,
        score=(number(top, "a score"), number(bottom, "a score")),
        match_length=match_length,
        is_crawford=variant.crawford and not is_money and bits == 1,
        variant=_ids.rules_for(variant, match_length, bits & 1 != 0, bits & 2 != 0, offers),
        double_pending=offers in (1, 3),
        beaver_pending=offers == 2,
    )


def dumps(state: GameState | Game) -> str:
    """Write a state as an XGID. An offered resignation and a result are left out.

    >>> from backgammon.formats import xgid
    >>> xgid.dumps(bg.GameState(bg.Position.start(), dice=(6, 5), match_length=5))
    'XGID=-b----E-C---eE---c-e----B-:0:0:-1:65:0:0:0:5:10'
    """
    state = as_state(state)
    _ids.check_numbers(state, _WHAT)
    row = unpack(bytes(state.position_for(Player.BLACK)))
    cube, rules = cube_before_offers(state), state.variant
    roll = f"{state.dice.high}{state.dice.low}" if state.dice else "00"
    limit_log = rules.cube_limit.bit_length() - 1 if rules.cube_limit else _no_limit(cube)
    fields = (
        "".join(LETTERS[count] for count in row[:26]),
        cube.value.bit_length() - 1,
        _SIGNS[cube.owner],
        _SIGNS[state.turn],
        (roll, *_OFFERS)[offers_made(state)],
        state.score[Player.BLACK],
        state.score[Player.WHITE],
        state.is_crawford + rules.jacoby + 2 * rules.beavers,
        state.match_length or 0,
        limit_log if rules.cube else 0,
    )
    return "XGID=" + ":".join(map(str, fields))


@functools.lru_cache(maxsize=64)
def _cube(exponent: str, owner: str) -> Cube:
    cube = Cube(_ids.cube_value(exponent), _PLAYERS[number(owner, "the cube's owner", -1, 1)])
    return CENTRED if cube == CENTRED else cube  # A state checks the shared CENTRED fastest.


def _no_limit(cube: Cube) -> int:
    """The exponent that means "no limit": the usual 10, or more to leave room for a raccoon."""
    return max(10, cube.value.bit_length() + 2)


def _limited(variant: Variant, limit_log: int, cube: Cube, shows_cube: bool) -> Variant:
    if limit_log == 0:
        # 0 means no cube. But if the ID shows a cube or a cube rule, the field was just left empty.
        return variant if shows_cube or cube != CENTRED else without_cube(variant)
    if limit_log == _no_limit(cube) or limit_log > MOST_DOUBLINGS or not variant.cube:
        return variant
    return _ids.changed(variant, cube_limit=1 << limit_log)


def _position(board: str, variant: Variant) -> Position:
    """The board as the bottom player sees it."""
    if len(board) != 26:
        raise FormatError(f"the board needs 26 characters, and has {len(board)}")
    try:
        cells = [COUNTS[letter] for letter in board]
    except KeyError as error:
        wrong = quote(error.args[0])
        raise FormatError(f"the board is written with -, a to o and A to O, not {wrong}") from None
    if cells[0] > 0 or cells[25] < 0:
        raise FormatError(
            "the board begins with the top player's bar, which takes - or a to o, and ends with the"
            " bottom player's bar, which takes - or A to O"
        )
    return _ids.complete_position(cells, (_ids.checkers(variant),) * 2)
