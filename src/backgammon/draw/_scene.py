"""What a board shows, worked out once for the SVG and for the text."""

import contextlib
from dataclasses import dataclass

from backgammon._base.checks import check_type
from backgammon._base.errors import (
    AmbiguousPlayError,
    BackgammonError,
    IllegalPlayError,
    as_language,
    quote,
)
from backgammon._base.messages import Message, Plural, translate
from backgammon._board import row
from backgammon._board.dice import Dice
from backgammon._board.position import Play, Position
from backgammon._display.phrases import figure, points, short_names, stakes
from backgammon._rules.action import Phase
from backgammon._rules.cube import Cube
from backgammon._rules.game import Game, as_state
from backgammon._rules.player import DEFAULT_NAMES, Player, as_names, as_player
from backgammon._rules.scoring import win_name, winner_on_board
from backgammon._rules.state import GameState, as_play, why_no_cube

NAME_COLUMNS = 20


@dataclass(frozen=True)
class Side:
    """One player's share of the picture."""

    player: Player
    name: str
    figures: str
    """The score and the pips."""
    checkers: tuple[int, ...]
    """Counts in the player's own numbering, from OFF to BAR."""
    is_below: bool
    is_mirrored: bool
    """Whether the home boards are on the left."""


@dataclass(frozen=True)
class Scene:
    """Everything to draw, with the viewer at the bottom."""

    bottom: Side
    top: Side
    mover: Side
    dice: Dice | None
    plays: tuple[Play, ...]
    """No play, one, or two to compare."""
    cube: Cube | None
    is_doubled: bool
    action: str
    stakes: str
    legend: tuple[str, ...]
    """The notation of two plays that are compared."""
    description: str
    """For those who cannot see the picture."""
    language: str

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.top, self.bottom


def compose(
    subject: Position | GameState | Game,
    play: Play | str | None,
    viewer: Player | None,
    players: tuple[str, str] | None,
    language: str,
    *,
    second_play: Play | str | None = None,
    clockwise: bool = False,
    pips: bool = True,
) -> Scene:
    """Check the arguments of ``svg`` and ``text``, and say what they show."""
    if not isinstance(subject, Position | GameState | Game):
        raise TypeError(f"expected a Position, GameState or Game, not {type(subject).__name__}")
    as_language(language)
    check_type("clockwise", clockwise, bool)
    check_type("pips", pips, bool)
    if players is None:
        players = subject.players if isinstance(subject, Game) else DEFAULT_NAMES
    is_bare = isinstance(subject, Position)
    state = GameState(subject) if isinstance(subject, Position) else as_state(subject)
    viewer = state.turn if viewer is None else as_player(viewer)
    names = short_names(as_names(players), NAME_COLUMNS)
    plays = _plays(state, play, second_play)
    sides = [
        Side(
            player=player,
            name=translate(names[player], language),
            figures=translate(_figures(state, player, pips), language),
            checkers=tuple(row.sides(bytes(state.position_for(player)))[0]),
            is_below=player is viewer,
            is_mirrored=clockwise,
        )
        for player in Player
    ]
    # An abandoned game's state is the one in which it stopped, and still waits for an action.
    is_abandoned = isinstance(subject, Game) and subject.phase is Phase.ABANDONED
    action = translate(_action(state, plays, names, is_abandoned), language)
    at_stake = "" if is_bare else stakes(state.variant, state.match_length, state.is_crawford)
    legend = tuple(map(str, plays)) if len(plays) == 2 else ()
    description = Message(
        "Backgammon board, position {id}. {action}",
        id=state.position.id,
        action="; ".join([action, *legend]),
    )
    return Scene(
        bottom=sides[viewer],
        top=sides[viewer.opponent],
        mover=sides[state.turn],
        dice=plays[0].dice if plays else state.dice,
        plays=plays,
        cube=None if is_bare or why_no_cube(state) else state.cube,
        is_doubled=state.double_pending and not is_abandoned,
        action=action,
        stakes=translate(at_stake, language),
        legend=legend,
        description=translate(description, language),
        language=language,
    )


def _plays(
    state: GameState, first: Play | str | None, second: Play | str | None
) -> tuple[Play, ...]:
    """The plays to draw. Where no dice are on the table, the plays say what the roll is."""
    if first is None:
        if second is not None:
            raise BackgammonError("second_play needs a play to compare it with")
        return ()
    given = [first] if second is None else [first, second]
    if state.dice is None:
        state = GameState(state.position, dice=_roll_of(state.position, given))
    return tuple(as_play(play, state) for play in given)


def _roll_of(position: Position, plays: list[Play | str]) -> Dice:
    """The one roll that makes the plays in the fewest moves: "8/5 6/5" is 3-1, and not 1-1."""
    notations = []
    for play in plays:
        if isinstance(play, Play):
            return play.dice
        if not isinstance(play, str):
            raise TypeError(f"a play is a Play or its notation, not {type(play).__name__}")
        notations.append(play)
    by_moves: dict[int, list[Dice]] = {}
    for dice in Dice.all():
        with contextlib.suppress(IllegalPlayError):
            moves = sum(_moves_in(position, each, dice) for each in notations)
            by_moves.setdefault(moves, []).append(dice)
    named = " and ".join(map(quote, notations))
    if not by_moves:
        raise BackgammonError(f"no roll allows {named} in this position")
    rolls = by_moves[min(by_moves)]
    if len(rolls) > 1:
        raise BackgammonError(
            f"the rolls {', '.join(map(str, rolls))} each allow {named}:"
            " draw a GameState that has the dice",
            code=AmbiguousPlayError.code,
        )
    return rolls[0]


def _moves_in(position: Position, notation: str, dice: Dice) -> int:
    try:
        return len(position.parse_play(notation, dice).moves)
    except AmbiguousPlayError:  # One checker takes both dice, in either order.
        return 2


def _figures(state: GameState, player: Player, with_pips: bool) -> str:
    pips = Plural("{n} pip", "{n} pips", n=state.position_for(player).pips[0]) if with_pips else ""
    if state.match_length is None and not any(state.score):
        return pips
    score = Message("score {score}", score=figure(state.score[player]))
    return Message("{first}, {second}", first=score, second=pips) if with_pips else score


def _action(
    state: GameState, plays: tuple[Play, ...], names: tuple[str, str], is_abandoned: bool
) -> str:
    name = names[state.turn]
    if len(plays) == 2:
        return Message("{name} to play {dice}", name=name, dice=plays[0].dice)
    if plays:
        (play,) = plays
        if play.is_pass:
            return Message("{name} cannot move with {dice}", name=name, dice=play.dice)
        return Message("{name} plays {dice}: {play}", name=name, dice=play.dice, play=str(play))
    if is_abandoned:
        return Message("The game was abandoned")
    if result := state.result:
        return Message(
            "{name} wins {points}", name=names[result.winner], points=points(result.points)
        )
    if state.is_over:
        winner = winner_on_board(state.position, state.turn)
        return Message("{name} has won", name=names[winner])
    if offer := state.resignation:
        win = win_name(offer.win, state.variant)
        return Message("{name} offers to resign {win}", name=names[offer.player], win=win)
    if state.beaver_pending:
        name, value = names[state.turn.opponent], figure(state.cube.value)
        return Message("{name} beavers to {value}", name=name, value=value)
    if state.double_pending:
        value = figure(2 * state.cube.value)
        if state.cube.owner is state.turn.opponent:
            return Message("{name} raccoons to {value}", name=name, value=value)
        return Message("{name} doubles to {value}", name=name, value=value)
    if state.needs_roll_off:
        return Message("The roll-off decides who starts")
    if state.dice is None:
        return Message("{name} on roll", name=name)
    return Message("{name} to play {dice}", name=name, dice=state.dice)
