"""Why a game refuses an action, in words. `step.pxd` decides what is allowed."""

from typing import NoReturn

from backgammon._base.errors import IllegalActionError, IllegalPlayError, Reason, quote
from backgammon._base.messages import Message
from backgammon._board.position import Play, Position
from backgammon._board.win import Win
from backgammon._rules.action import Action, Phase
from backgammon._rules.events import Event, Played, Resigned
from backgammon._rules.player import COLOURS, Player, as_player
from backgammon._rules.scoring import biggest_win
from backgammon._rules.state_core import StateCore, obstacle_to_cube, obstacle_to_double
from backgammon._rules.variant import Variant

# The code and the words of each obstacle that `state_core` finds.
_OBSTACLES = {
    "cubeless rules": ("no_cube", Message("these rules have no cube")),
    "one-point match": ("one_point_match", Message("a 1-point match has no cube")),
    "crawford game": ("crawford_game", Message("the Crawford game has no cube")),
    "before first play": (
        "before_first_play",
        Message("nobody may double before the game's first play"),
    ),
    "after roll": ("already_rolled", Message("a double comes before the roll")),
    "opponent's cube": ("opponents_cube", Message("{name} owns the cube")),
    "at limit": ("cube_limit", Message("the cube stops at {limit}")),
}

_WAITING_FOR = {
    Phase.ROLL_OFF: ("roll_off_due", Message("the roll-off comes first")),
    Phase.ROLL: ("roll_due", Message("{name} is to roll")),
    Phase.PLAY: ("play_due", Message("{name} is to play {dice}")),
    Phase.DOUBLE: ("double_pending", Message("{name} is to take or drop the double")),
    Phase.RESIGNATION: (
        "resignation_pending",
        Message("{name} is to accept or reject the resignation"),
    ),
    Phase.OVER: ("game_over", Message("the game is over")),
    Phase.ABANDONED: ("game_abandoned", Message("the game was abandoned")),
}

_ANSWER_BEAVER = Message("{name} is to roll, or drop the beaver")
_ANSWER_RACCOON = Message("{name} is to take or drop the raccoon")

_CANNOT = {
    "roll off": Message("cannot roll off: {why}"),
    "roll": Message("cannot roll: {why}"),
    "play": Message("cannot play: {why}"),
    "undo": Message("cannot undo: {why}"),
    "double": Message("cannot double: {why}"),
    "take": Message("cannot take: {why}"),
    "drop": Message("cannot drop: {why}"),
    "beaver": Message("cannot beaver: {why}"),
    "raccoon": Message("cannot raccoon: {why}"),
    "add a seed": Message("cannot add a seed: {why}"),
    "resign": Message("cannot resign: {why}"),
    "accept": Message("cannot accept: {why}"),
    "reject": Message("cannot reject: {why}"),
    "forfeit": Message("cannot forfeit: {why}"),
    "start a game": Message("cannot start a game: {why}"),
    "adjudicate": Message("cannot adjudicate: {why}"),
    "set the position": Message("cannot set the position: {why}"),
    "set the score": Message("cannot set the score: {why}"),
}

_WRONG_PLAYER = {
    Action.ROLL: Message("{name} cannot roll: {why}"),
    Action.PLAY: Message("{name} cannot play: {why}"),
    Action.UNDO: Message("{name} cannot undo: {why}"),
    Action.DOUBLE: Message("{name} cannot double: {why}"),
    Action.TAKE: Message("{name} cannot take: {why}"),
    Action.DROP: Message("{name} cannot drop: {why}"),
    Action.BEAVER: Message("{name} cannot beaver: {why}"),
    Action.RACCOON: Message("{name} cannot raccoon: {why}"),
    Action.ACCEPT: Message("{name} cannot accept: {why}"),
    Action.REJECT: Message("{name} cannot reject: {why}"),
}

# The phase to which each action belongs.
_PHASES = {
    Action.ROLL: Phase.ROLL,
    Action.PLAY: Phase.PLAY,
    Action.DOUBLE: Phase.ROLL,
    Action.TAKE: Phase.DOUBLE,
    Action.DROP: Phase.DOUBLE,
    Action.BEAVER: Phase.DOUBLE,
    Action.RACCOON: Phase.ROLL,
    Action.ACCEPT: Phase.RESIGNATION,
    Action.REJECT: Phase.RESIGNATION,
}

_NOT_STEPS = {
    Action.ROLL: "give the Dice that were rolled",
    Action.PLAY: "give the Play",
    Action.UNDO: "keep the earlier state",
    Action.RESIGN: "use Game.resign",
}


def cannot(verb: str, code: str, why: str) -> IllegalActionError:
    """A refusal such as "cannot roll: the game is over"."""
    return IllegalActionError(_CANNOT[verb].filled(why=why), code=code)


def _wrong_player(player: Player, action: Action, why: str) -> IllegalActionError:
    message = _WRONG_PLAYER[action].filled(name=COLOURS[player], why=why)
    return IllegalActionError(message, code="not_your_turn")


# In all that follows, `phase` is the game's: the state's, or ABANDONED.


def waiting_for(state: StateCore, phase: Phase, names: tuple[str, str] = COLOURS) -> str:
    """What must happen next."""
    words = _WAITING_FOR[phase][1]
    if phase is Phase.ROLL and state.beaver_pending:
        words = _ANSWER_BEAVER
    elif phase is Phase.DOUBLE and state.cube.owner is state.to_act:
        words = _ANSWER_RACCOON
    return words.filled(name=names[state.to_act or 0], dice=state.dice)


def why_no_cube(state: StateCore) -> str:
    """Why this game has no cube, or "" if it has one."""
    obstacle = obstacle_to_cube(state)
    return _OBSTACLES[obstacle][1] if obstacle else ""


def why_no_double(state: StateCore) -> str:
    """Why the player whose turn it is may not double, or "" if they may."""
    if obstacle := obstacle_to_double(state):
        name, limit = COLOURS[state.turn.opponent], state.variant.cube_limit
        return _OBSTACLES[obstacle][1].filled(name=name, limit=limit)
    return ""


def why_no_resignation(win: Win, variant: Variant) -> str:
    """Why this win cannot be offered, or "" if it can."""
    if win > biggest_win(variant, is_doubled=True):
        return Message("these rules have no backgammon to resign: the most is a gammon (mars)")
    return ""


def check_phase(state: StateCore, phase: Phase, verb: str, *allowed: Phase) -> None:
    """Refuse what belongs to another phase."""
    if phase not in allowed:
        raise cannot(verb, _WAITING_FOR[phase][0], waiting_for(state, phase))


def check_action(state: StateCore, phase: Phase, action: Action, by: Player | None = None) -> None:
    """Refuse an action at the wrong moment or by the wrong player. Not for UNDO and RESIGN."""
    if action is Action.DOUBLE and not state.is_over and (obstacle := obstacle_to_double(state)):
        raise cannot("double", _OBSTACLES[obstacle][0], why_no_double(state))
    answers_beaver = state.beaver_pending and action in (Action.TAKE, Action.DROP)
    check_phase(state, phase, action.value, Phase.ROLL if answers_beaver else _PHASES[action])
    if by is not None and (player := as_player(by)) is not state.to_act:
        raise _wrong_player(player, action, waiting_for(state, phase))
    if action is Action.BEAVER and not state.can_beaver:
        raise cannot("beaver", *_why_no_beaver(state))
    if action is Action.RACCOON and not state.can_raccoon:
        raise cannot("raccoon", *_why_no_raccoon(state))


def _why_no_beaver(state: StateCore) -> tuple[str, str]:
    if not state.variant.beavers:
        return "no_beavers", Message("these rules have no beavers")
    if state.cube.owner is state.to_act:
        return "already_beavered", Message("a raccoon can only be taken or dropped")
    return _at_limit(state)


def _why_no_raccoon(state: StateCore) -> tuple[str, str]:
    if not state.variant.raccoons:
        return "no_raccoons", Message("these rules have no raccoons")
    if not state.beaver_pending:
        return "nothing_to_raccoon", Message("there is no beaver to answer")
    return _at_limit(state)


def _at_limit(state: StateCore) -> tuple[str, str]:
    code, why = _OBSTACLES["at limit"]
    return code, why.filled(limit=state.variant.cube_limit)


def refuse_play(state: StateCore, play: object) -> NoReturn:
    """Raise the reason why this play does not fit the state."""
    check_action(state, state.phase, Action.PLAY)
    if not isinstance(play, Play):
        raise TypeError(f"a play is a Play or its notation, not {type(play).__name__}")
    if play.before != state.position:
        why = Message("cannot play {play}: it was made for another position", play=str(play))
        raise IllegalActionError(why, code="other_position")
    raise IllegalPlayError(
        Message(
            "{play} is a play of {other}, but the roll is {dice}",
            play=str(play),
            other=play.dice,
            dice=state.dice,
        ),
        Reason.WRONG_DISTANCE,
    )


def refuse_step(state: StateCore, step: object) -> NoReturn:
    """Raise the reason why `GameState.after` cannot take this play or action."""
    if isinstance(step, Play):
        refuse_play(state, step)
    if isinstance(step, Action):
        if step in _NOT_STEPS:
            raise IllegalActionError(f"{step!r} is not a step: {_NOT_STEPS[step]}")
        check_action(state, state.phase, step)
    raise TypeError(f"a step is Dice, a Play or an Action, not {quote(step)}")


def check_resignation(state: StateCore, phase: Phase, win: Win) -> None:
    """Refuse a resignation of this win."""
    check_phase(state, phase, "resign", Phase.ROLL_OFF, Phase.ROLL, Phase.PLAY, Phase.DOUBLE)
    if why := why_no_resignation(win, state.variant):
        raise IllegalActionError(why, code="no_backgammons")


def check_open(is_closed: bool, verb: str) -> None:
    """Refuse to change a game whose result its match has already counted."""
    if is_closed:
        raise cannot(verb, "game_closed", Message("the match has moved on from this game"))


def check_undo(last: Event | None, by: Player | None, is_revealed: bool) -> None:
    """Refuse to take back the last event of a history."""
    if not isinstance(last, Played):
        raise cannot("undo", "nothing_to_undo", Message("the last action was not a play"))
    if by is not None and (by := as_player(by)) is not last.player:
        why = Message("the last play was {name}'s", name=COLOURS[last.player])
        raise _wrong_player(by, Action.UNDO, why)
    if is_revealed:
        raise cannot("undo", "seed_revealed", Message("the game is over and its seed is revealed"))


def check_points(points: int) -> None:
    """Refuse a ruling for these points."""
    if points < 1:
        raise IllegalActionError(f"a game is won for 1 point or more, not {quote(points)}")


def check_new_position(state: StateCore, phase: Phase, position: Position) -> None:
    """Refuse a ruling that puts this position on the board."""
    check_phase(state, phase, "set the position", Phase.ROLL_OFF, Phase.ROLL, Phase.PLAY)
    checkers = (state.position.flip() if phase is Phase.PLAY else state.position).checkers
    if position.checkers != checkers:
        raise IllegalActionError(
            f"cannot set the position: it has {position.checkers} checkers, not {checkers}"
        )


def no_plays(state: StateCore) -> IllegalActionError:
    """The refusal to list plays where no dice are on the table."""
    if state.is_over:
        return IllegalActionError(Message("there are no plays: the game is over"), code="game_over")
    why = Message("there are no plays: the dice are not rolled yet")
    return IllegalActionError(why, code="roll_due")


def no_verification(state: StateCore, commitment: str | None) -> IllegalActionError:
    """The refusal to check dice without their seed."""
    why = "this game was loaded without its seed; load it with dice=FairDice(secret)"
    if commitment is None:
        why = "this game was not played with fair dice"
    elif not state.is_over:
        why = "the seed is secret until the game is over"
    return IllegalActionError(f"cannot verify: {why}")


def offer_to_answer(state: StateCore) -> Resigned:
    """The resignation that awaits an answer."""
    if state.resignation is None:
        raise IllegalActionError("there is no resignation to accept")
    return state.resignation
