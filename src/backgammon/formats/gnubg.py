"""The ``PositionID:MatchID`` of GNU Backgammon. Its players 0 and 1 are White and Black."""

import base64
import dataclasses

from backgammon._base.errors import BackgammonError, FormatError, warn
from backgammon._board.dice import Dice
from backgammon._board.position import Position
from backgammon._board.win import Win
from backgammon._native.step_rules import is_crawford_next
from backgammon._rules.cube import Cube
from backgammon._rules.game import Game, as_state
from backgammon._rules.player import Player
from backgammon._rules.scoring import Ending, Result, rule_game, score_game
from backgammon._rules.state import GameState
from backgammon._rules.state_core import with_result
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.events import Resigned
from backgammon.formats import _ids
from backgammon.formats._id_search import gnubg_parts
from backgammon.formats._problem import ProblemWarning

__all__ = ["dumps", "loads"]

_WHAT = "a GNU Backgammon ID"

# The fields of a Match ID with their widths in bits, from the lowest.
_WIDTHS = {
    "cube": 4,
    "owner": 2,
    "turn": 1,
    "crawford": 1,
    "stage": 3,
    "to_act": 1,
    "doubled": 1,
    "resigned": 2,
    "high": 3,
    "low": 3,
    "length": 15,
    "white": 15,
    "black": 15,
    "no_jacoby": 1,
}
_CENTRED = 3
_PLAYING, _OVER, _RESIGNED, _DROPPED = 1, 2, 3, 4
_STAGES = {Ending.RESIGNATION: _RESIGNED, Ending.DROP: _DROPPED}
_MAX_CUBE, _MAX_POINTS = 1 << 15, (1 << 15) - 1


def loads(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read a Position ID and a Match ID, joined by a colon or as GNU Backgammon shows them.

    The ID gives the Jacoby rule; the other rules, and how many checkers a side has, come from
    `variant`. A finished game comes with its `result`, and with the score from before it. Text
    that is not a possible state raises :class:`~backgammon.FormatError`. If the ID does not
    show who resigned, it warns and takes the likelier player.

    >>> from backgammon.formats import gnubg
    >>> state = gnubg.loads("4HPwATDgc/ABMA:cInlAAAAAAAE")
    >>> state.turn, str(state.dice), state.match_length
    (Player.BLACK, '3-1', 7)
    """
    state, guess = _with_guess(text, variant)
    if guess:
        warn(guess, ProblemWarning)
    return state


def _with_guess(text: str, variant: Variant) -> tuple[GameState, str]:
    """The state, and what to report if its winner is a guess."""
    return _ids.read(_read, text, _WHAT, variant)


def _read(plain: str, variant: Variant) -> tuple[GameState, str]:
    position_id, match_id = gnubg_parts(plain)
    fields = _unpack(match_id)
    if fields["owner"] == 2:
        raise FormatError("the Match ID names no owner for the cube")
    if fields["stage"] > _DROPPED:
        raise FormatError("the Match ID names no stage of a game")
    length = fields["length"] or None
    owner = None if fields["owner"] == _CENTRED else Player(fields["owner"])
    state = GameState(
        Position.from_id(position_id, checkers=_ids.checkers(variant)),
        turn=Player(fields["turn"]),
        cube=Cube(1 << fields["cube"], owner),
        match_length=length,
        variant=_ids.rules_for(variant, length, jacoby=not fields["no_jacoby"]),
    )
    if fields["stage"] == _RESIGNED and fields["resigned"]:
        likeliest, *others = _resignations(state, fields)
        guess = (
            f"{position_id}:{match_id} does not show who resigned, since the score fits either"
            f" player; it is read as a win for {likeliest.winner.name.title()}"
        )
        return _finished(state, fields, likeliest), guess if others else ""
    result = _result(state, fields)
    return _finished(state, fields, result) if result else _in_progress(state, fields), ""


def dumps(state: GameState | Game) -> str:
    """Write a state as ``PositionID:MatchID``. For a finished game it holds the score after it.

    >>> from backgammon.formats import gnubg
    >>> gnubg.dumps(bg.GameState(bg.Position.start(), dice=(6, 4), match_length=1))
    '4HPwATDgc/ABMA:MAEzAAAAAAAE'
    """
    state = as_state(state)
    _ids.check_numbers(state, _WHAT, _MAX_CUBE, _MAX_POINTS)
    is_beaver = state.beaver_pending and not state.resignation
    fields = {
        "cube": state.cube.value.bit_length() - 1 - is_beaver,
        "owner": state.cube.owner or _CENTRED,
        "turn": state.turn,
        "crawford": state.is_crawford,
        "stage": _PLAYING,
        "to_act": state.to_act or state.turn,
        "doubled": state.double_pending or is_beaver,
        "resigned": state.resignation.win if state.resignation else 0,
        "high": state.dice.high if state.dice else 0,
        "low": state.dice.low if state.dice else 0,
        "length": state.match_length or 0,
        "white": state.score[Player.WHITE],
        "black": state.score[Player.BLACK],
        "no_jacoby": not state.variant.jacoby,
    }
    if result := with_result(state).result:
        fields |= _fields_after(state, result)
        if result.ending is Ending.RESIGNATION and result.winner is state.turn:
            # In GNU Backgammon, the other player resigns in answer to a double, or takes the turn.
            if _may_be_beaver(state):
                fields |= {"turn": state.turn.opponent, "doubled": 0, "high": 0, "low": 0}
            else:
                fields["doubled"] = 1
    text = f"{state.position_for(Player(fields['turn'])).id}:{_pack(fields)}"
    if result and result.ending is Ending.RULING and _winner(text, state) is not result.winner:
        raise FormatError(f"{_WHAT} cannot hold this ruling: it would not show who won")
    return text


def _winner(text: str, state: GameState) -> Player | None:
    """The winner that the state's ID gives when it is read back, if it can be."""
    try:
        result = _read(text, state.variant)[0].result
    except BackgammonError:
        return None
    return result.winner if result else None


def _in_progress(state: GameState, fields: dict[str, int]) -> GameState:
    is_playing = fields["stage"] <= _PLAYING
    is_doubled = is_playing and fields["doubled"] == 1
    cube, dice, rules = state.cube, (fields["high"], fields["low"]), state.variant
    offer, is_beaver = fields["resigned"] if is_playing else 0, False
    if is_doubled and _may_be_beaver(state):
        is_beaver = fields["to_act"] == state.turn and not offer
        rules = _ids.rules_for(rules, None, offers=2 if is_beaver else 3)
        # GNU Backgammon turns the cube only once the beaver is taken.
        cube = Cube(cube.value << is_beaver, cube.owner)
    return dataclasses.replace(
        state,
        dice=Dice(*dice) if any(dice) else None,
        cube=cube,
        score=(fields["white"], fields["black"]),
        is_crawford=rules.crawford and state.match_length is not None and fields["crawford"] == 1,
        variant=rules,
        double_pending=is_doubled and not is_beaver,
        beaver_pending=is_beaver,
        resignation=Resigned(Player(fields["to_act"]).opponent, Win(offer)) if offer else None,
    )


def _resignations(state: GameState, fields: dict[str, int]) -> list[Result]:
    """The results that the ID of a resigned game allows, the likeliest first.

    In play, GNU Backgammon passes `to_act` to the player who accepts. When it steps through a
    stored game, it leaves `to_act` with whoever was to act, who is usually the one who resigned.
    """
    # GNU Backgammon scores what was offered, whatever the Jacoby rule says.
    rules = dataclasses.replace(state.variant, jacoby=False)
    asked, score = Player(fields["to_act"]), (fields["white"], fields["black"])
    stored, accepted = (
        score_game(winner, Win(fields["resigned"]), Ending.RESIGNATION, state.cube, rules)
        for winner in (asked.opponent, asked)
    )
    was_to_act = state.turn.opponent if fields["doubled"] else state.turn
    if fields["doubled"] and _may_be_beaver(state):
        # Either player may have been to act. Take it for a beaver, which the doubler answers.
        likeliest = (accepted, stored) if asked is was_to_act else (stored, accepted)
    elif asked is was_to_act:
        likeliest = stored, accepted
    else:
        return [accepted]
    # The winner has at least this game's points, and the loser has not won the match.
    return [
        result
        for result in likeliest
        if score[result.winner] >= result.points
        and (state.match_length is None or score[result.winner.opponent] < state.match_length)
    ] or [accepted]  # The score does not include the result: see `_finished`.


def _may_be_beaver(state: GameState) -> bool:
    """Whether a pending double would be a beaver or a raccoon."""
    return state.match_length is None and state.cube.owner is state.turn.opponent


def _result(state: GameState, fields: dict[str, int]) -> Result | None:
    """How the game ended, if the ID shows that. `to_act` is the last player who was asked."""
    stage, asked, cube = fields["stage"], Player(fields["to_act"]), state.cube
    if stage == _DROPPED:
        is_beaver = cube.owner is state.turn.opponent
        winner = asked.opponent if is_beaver else state.turn
        return score_game(winner, Win.SINGLE, Ending.DROP, cube, state.variant, state.turn)
    result, score = with_result(state).result, (fields["white"], fields["black"])
    # The points that the last game must have scored, if it took the leader past the match length.
    least = max(score) + 1 - state.match_length if state.match_length else 0
    leader = Player(score.index(max(score)))
    fits = result and (least < 1 or (result.winner is leader and result.points >= least))
    if stage != _OVER or fits:
        return result
    # Only a ruling is left. The ID has no place for its points, so take the fewest that fit.
    return rule_game(leader, least) if least > 0 else rule_game(asked.opponent, 1)


def _finished(state: GameState, fields: dict[str, int], result: Result) -> GameState:
    score = [fields["white"], fields["black"]]
    # The score does not yet include the result if the board was only set up, or if release 1.0
    # wrote the ID. For a drop, that release is recognised by naming the winner in `to_act`.
    is_old_drop = result.ending is Ending.DROP and fields["to_act"] == result.winner
    if fields["stage"] > _PLAYING and not is_old_drop and score[result.winner] >= result.points:
        score[result.winner] -= result.points
    return dataclasses.replace(state, score=(score[0], score[1]), result=result)


def _fields_after(state: GameState, result: Result) -> dict[str, int]:
    """What GNU Backgammon changes when a game ends. The Crawford flag is now the next game's."""
    points = state.score[result.winner] + result.points
    _ids.check_fits(points, _MAX_POINTS, "points", _WHAT)
    is_resigned, length = result.ending is Ending.RESIGNATION, state.match_length
    score = (points, state.score[1]) if result.winner is Player.WHITE else (state.score[0], points)
    return {
        "stage": _STAGES.get(result.ending, _OVER),
        "to_act": result.winner if is_resigned else result.winner.opponent,
        "resigned": (result.win or 0) if is_resigned else 0,
        "crawford": is_crawford_next(state.variant.crawford, length, score, state.score),
        result.winner.name.lower(): points,
    }


def _unpack(match_id: str) -> dict[str, int]:
    bits = int.from_bytes(base64.b64decode(match_id), "little")
    fields = {}
    for name, width in _WIDTHS.items():
        bits, fields[name] = divmod(bits, 1 << width)
    return fields


def _pack(fields: dict[str, int]) -> str:
    bits = 0
    for name, width in reversed(_WIDTHS.items()):
        bits = bits << width | fields[name]
    return base64.b64encode(bits.to_bytes(9, "little")).decode()
