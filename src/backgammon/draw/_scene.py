"""What a board shows, worked out once for the SVG and for the text."""

from dataclasses import dataclass

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, as_language
from backgammon._base.messages import Message, Plural, translate
from backgammon._board import row
from backgammon._board.dice import Dice
from backgammon._board.moves import Move
from backgammon._board.position import Play, Position
from backgammon._display.phrases import figure, points, short_names, stakes
from backgammon._rules.cube import Cube
from backgammon._rules.game import Game
from backgammon._rules.player import DEFAULT_NAMES, Player, as_names, as_player
from backgammon._rules.scoring import win_name, winner_on_board
from backgammon._rules.state import GameState, why_no_cube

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


@dataclass(frozen=True)
class Scene:
    """Everything to draw, with the viewer at the bottom."""

    bottom: Side
    top: Side
    mover: Side
    dice: Dice | None
    moves: tuple[Move, ...]
    cube: Cube | None
    is_doubled: bool
    action: str
    stakes: str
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
) -> Scene:
    """Check the arguments of ``svg`` and ``text``, and say what they show."""
    if isinstance(subject, Game):
        players = subject.players if players is None else players
        subject = subject.state
    as_language(language)
    is_bare = isinstance(subject, Position)
    state = GameState(subject) if isinstance(subject, Position) else subject
    if not isinstance(state, GameState):
        raise TypeError(f"expected a Position, GameState or Game, not {type(state).__name__}")
    viewer = state.turn if viewer is None else as_player(viewer)
    names = short_names(as_names(DEFAULT_NAMES if players is None else players), NAME_COLUMNS)
    play = None if play is None else _fitting(play, state)
    sides = [_side(state, player, names[player], player is viewer, language) for player in Player]
    action = _action(state, play, names)
    at_stake = "" if is_bare else stakes(state.variant, state.match_length, state.is_crawford)
    description = Message(
        "Backgammon board, position {id}. {action}", id=state.position.id, action=action
    )
    return Scene(
        bottom=sides[viewer],
        top=sides[viewer.opponent],
        mover=sides[state.turn],
        dice=state.dice if play is None else play.dice,
        moves=() if play is None else tuple(play.moves),
        cube=None if is_bare or why_no_cube(state) else state.cube,
        is_doubled=state.double_pending,
        action=translate(action, language),
        stakes=translate(at_stake, language),
        description=translate(description, language),
        language=language,
    )


def _fitting(play: Play | str, state: GameState) -> Play:
    if isinstance(play, str):
        if state.dice is None:
            raise BackgammonError("notation needs a state with dice; pass a Play instead")
        return state.position.parse_play(play, state.dice)
    check_type("play", play, Play)
    if play.before != state.position:
        raise BackgammonError(f"the play {play} starts from another position; draw its .before")
    if state.dice not in (None, play.dice):
        raise BackgammonError(f"the play {play} is for a roll of {play.dice}, not {state.dice}")
    return play


def _side(state: GameState, player: Player, name: str, is_below: bool, language: str) -> Side:
    position = state.position_for(player)
    checkers, _ = row.sides(bytes(position))
    figures: str = Plural("{n} pip", "{n} pips", n=position.pips[0])
    if state.match_length is not None or any(state.score):
        figures = Message("score {score}, {pips}", score=figure(state.score[player]), pips=figures)
    return Side(
        player, translate(name, language), translate(figures, language), tuple(checkers), is_below
    )


def _action(state: GameState, play: Play | None, names: tuple[str, str]) -> str:
    name = names[state.turn]
    if play is not None:
        if play.is_pass:
            return Message("{name} cannot move with {dice}", name=name, dice=play.dice)
        return Message("{name} plays {dice}: {play}", name=name, dice=play.dice, play=str(play))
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
