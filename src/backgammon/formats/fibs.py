"""The ``board:`` line of the FIBS server. Its colour 1 (O) is White, and -1 (X) is Black."""

from dataclasses import replace

from backgammon._base.errors import FormatError
from backgammon._board.dice import Dice
from backgammon._board.position import Position
from backgammon._board.row import unpack
from backgammon._native.step_rules import is_crawford_next
from backgammon._rules.cube import CENTRED, Cube
from backgammon._rules.game import Game, as_state
from backgammon._rules.player import Player
from backgammon._rules.scoring import winner_on_board
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats import _ids
from backgammon.formats._id_forms import fibs_fields

__all__ = ["dumps", "loads"]

_WHAT = "a FIBS board line"
_PLAYERS = {1: Player.WHITE, -1: Player.BLACK}
_COLOURS = {player: colour for colour, player in _PLAYERS.items()}
_UNLIMITED = 9999
_MAX_CUBE = 1 << 29


def loads(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read a board line, as FIBS or GNU Backgammon sends it, from either player's side.

    The rules, and how many checkers a side has, come from `variant`. Text that is not a possible
    state raises :class:`~backgammon.FormatError`.

    >>> from backgammon.formats import fibs
    >>> state = fibs.loads(
    ...     "board:You:south:3:0:0:0:-2:0:0:0:0:5:0:3:0:0:0:-5:5:0:0:0:-3:0:-5:0:0:0:0:2:0"
    ...     ":1:6:2:0:0:1:1:1:0:1:-1:0:25:0:0:0:0:2:0:0:0"
    ... )
    >>> state.turn, str(state.dice), state.match_length
    (Player.WHITE, '6-2', 3)
    """
    return _ids.read(_read, text, _WHAT, variant)


def _read(plain: str, variant: Variant) -> GameState:
    numbers = [
        _ids.number(field, f"field {index}", -_ids.MAX_NUMBER)
        for index, field in enumerate(fibs_fields(plain)[3:], 3)
    ]
    length, scores, cells = numbers[0], numbers[1:3], numbers[3:29]
    on_turn, *dice = numbers[29:34]
    value, may_double, opponent_may_double, was_doubled, colour, direction = numbers[34:40]
    if abs(colour) != 1 or abs(direction) != 1 or abs(on_turn) > 1:
        raise FormatError("the turn, the colour and the direction are each 1 or -1")
    player = _PLAYERS[colour]
    row = [colour * count for count in cells[::-direction]]
    position = _ids.complete_position(row, (_ids.checkers(variant),) * 2)
    turn = _PLAYERS[on_turn] if on_turn else _loser(position, player)
    owners = {(True, False): player, (False, True): player.opponent}
    match_length = None if length in (0, _UNLIMITED) else length
    state = GameState(
        position if turn is player else position.flip(),
        turn=turn,
        dice=_dice(dice[:2] if turn is player else dice[2:]) if on_turn else None,
        cube=Cube(value, owners.get((bool(may_double), bool(opponent_may_double)))),
        score=(scores[player], scores[player.opponent]),
        match_length=match_length,
        variant=_ids.rules_for(variant, match_length),
    )
    # No field marks the Crawford game. The last two say that it is past, or not played.
    could_be_crawford = is_crawford_next(variant.crawford, match_length, state.score)
    if could_be_crawford and state.cube == CENTRED and not (any(numbers[-2:]) or was_doubled):
        return replace(state, is_crawford=True)
    # In the doubler's own line, the only sign of a double is that neither player may double.
    if was_doubled or (state.can_double and not (may_double or opponent_may_double)):
        is_owned = value > 1 and not (may_double and opponent_may_double)
        cube = Cube(value, turn if is_owned else state.cube.owner)
        return replace(state, dice=None, cube=cube, double_pending=True)
    return state


def dumps(state: GameState | Game) -> str:
    """Write a state as the line sent to the player who must act, who is named ``You``.

    An offered resignation and a result are left out.

    >>> from backgammon.formats import fibs
    >>> fibs.dumps(bg.GameState(bg.Position.start(), dice=(6, 2), match_length=3))
    'board:You:opponent:3:0:0:0:-2:0:0:0:0:5:...:1:6:2:0:0:1:1:1:0:1:-1:0:25:0:0:0:0:2:0:0:0'
    """
    state = as_state(state)
    _ids.check_numbers(state, _WHAT, most_cube=_MAX_CUBE)
    _ids.check_fits(state.match_length or 0, _UNLIMITED - 1, "a match length", _WHAT)
    player = state.turn.opponent if state.double_pending else state.turn
    colour = _COLOURS[player]
    *row, off, opponents_off = unpack(bytes(state.position_for(player)))
    is_rolled = state.dice is not None and not state.is_over
    is_past_crawford = not state.is_crawford and state.match_length != 1
    fields = (
        *("board", "You", "opponent", state.match_length or _UNLIMITED),
        *(state.score[player], state.score[player.opponent]),
        *(colour * count for count in row[::colour]),
        0 if state.position.is_over else _COLOURS[state.turn],
        *(state.dice or (0, 0)),
        *(0, 0, state.cube.value),
        *(int(state.cube.owner in (None, side)) for side in (player, player.opponent)),
        *(int(state.double_pending), colour, -colour, *(0, 25)[::colour]),
        *(off, -opponents_off, row[25], -row[0]),
        len(state.legal_plays()[0].moves) if is_rolled else 0,
        *(0, int(is_past_crawford and max(state.score) + 1 == state.match_length), 0),
    )
    return ":".join(map(str, fields))


def _loser(position: Position, player: Player) -> Player:
    """Who would be on turn, had the game not ended. `position` is as `player` sees it."""
    if not position.is_over:
        raise FormatError("nobody is on turn: the game is over, and the line does not say who won")
    return winner_on_board(position, player).opponent


def _dice(pair: list[int]) -> Dice | None:
    return Dice(*pair) if any(pair) else None
