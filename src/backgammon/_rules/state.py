"""A moment of a game, as a value."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, SupportsIndex

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, quote
from backgammon._board.dice import Dice, DiceLike, as_dice
from backgammon._board.moves import Move
from backgammon._board.position import Play, Plays, Position
from backgammon._board.row import OFF, sides
from backgammon._board.win import Win
from backgammon._rules import refusals
from backgammon._rules.action import Action, CubeAction
from backgammon._rules.action import Phase as Phase
from backgammon._rules.cube import CENTRED, Cube, is_dead
from backgammon._rules.events import Resigned
from backgammon._rules.notes import NO_NOTES, Notes
from backgammon._rules.player import DEFAULT_NAMES, Player, as_player
from backgammon._rules.refusals import why_no_cube as why_no_cube
from backgammon._rules.scoring import Result, counted_win
from backgammon._rules.state_core import StateCore, advance, check_fields, set_fields
from backgammon._rules.variant import BACKGAMMON, Variant

_NOT_STEPS = {
    "roll": "give the Dice that were rolled",
    "play": "give the Play",
    "undo": "keep the earlier state",
    "resign": "use Game.resign",
}


@dataclass(frozen=True, slots=True, init=False)
class GameState(StateCore):
    """Everything that both players can see at one moment of a game.

    Bots, pictures and IDs take a state. It holds no history and no source of dice, and it cannot
    be built with fields that contradict each other.

    >>> state = bg.GameState(bg.Position.start(), dice=(3, 1), score=(2, 0), match_length=5)
    >>> state.phase, state.to_act, len(state.legal_plays())
    (Phase.PLAY, Player.WHITE, 16)
    """

    position: Position = field()  # or else the base's attribute would count as its default
    """The board, seen by the player whose turn it is."""
    turn: Player = Player.WHITE
    """Whose roll it is: the doubler's during a double, and White's until the roll-off."""
    dice: Dice | None = None
    """The dice on the table."""
    cube: Cube = CENTRED
    """The cube; during a double, as it was before."""
    score: tuple[int, int] = (0, 0)
    """White's and Black's points before this game."""
    match_length: int | None = None
    """The points that win the match, or None for money."""
    is_crawford: bool = False
    """Whether this is the Crawford game."""
    variant: Variant = BACKGAMMON
    """The rules."""
    _: KW_ONLY
    double_pending: bool = False
    """Whether the player whose turn it is has doubled and awaits the answer.

    Where the opponent owns the cube, that double is a raccoon.
    """
    beaver_pending: bool = False
    """Whether the player whose turn it is may still drop a beaver, which `cube` already shows."""
    resignation: Resigned | None = None
    """The resignation that awaits an answer: its `player` and its `win`."""
    needs_roll_off: bool = False
    """Whether the roll-off has yet to decide who starts."""
    is_opening: bool = False
    """Whether the game's first roll is still to come, so that nobody may double."""
    result: Result | None = None
    """How the game ended."""
    notes: Notes = field(default=NO_NOTES, init=False, compare=False, repr=False)
    """What its file says about this position. ``==`` ignores it, and a changed copy has none."""

    # The `__init__` that `dataclass` writes is slow, and some arguments take more types than their
    # fields.
    def __init__(
        self,
        position: Position,
        turn: SupportsIndex = Player.WHITE,
        dice: DiceLike | None = None,
        cube: Cube = CENTRED,
        score: Iterable[SupportsIndex] = (0, 0),
        match_length: SupportsIndex | None = None,
        is_crawford: bool = False,
        variant: Variant = BACKGAMMON,
        *,
        double_pending: bool = False,
        beaver_pending: bool = False,
        resignation: Resigned | None = None,
        needs_roll_off: bool = False,
        is_opening: bool = False,
        result: Result | None = None,
    ) -> None:
        set_fields(
            self, position, turn, dice, cube, score, match_length, is_crawford, variant,
            double_pending, beaver_pending, resignation, needs_roll_off, is_opening, result,
        )  # fmt: skip
        self.__post_init__()

    def __post_init__(self) -> None:
        check_fields(self)
        if self.cube is not CENTRED or self.double_pending or self.beaver_pending:
            self._check_cube()
        if (offer := self.resignation) and (
            why := refusals.why_no_resignation(offer.win, self.variant)
        ):
            raise BackgammonError(why)

    def _check_cube(self) -> None:
        cube, rules = self.cube, self.variant
        if (why := why_no_cube(self)) and cube != CENTRED:
            raise BackgammonError(f"the cube must be centred at 1: {why}")
        if rules.cube_limit and cube.value << self.double_pending > rules.cube_limit:
            raise BackgammonError(f"the cube cannot go past its limit of {rules.cube_limit}")
        if not (self.double_pending or self.beaver_pending):
            return
        fits_beaver = cube.owner is self.turn.opponent and cube.value >= 4 and not self.is_opening
        if self.beaver_pending and (self.double_pending or not (fits_beaver and rules.beavers)):
            raise BackgammonError(
                "a beaver is pending only under rules with beavers, with no double pending, and"
                " with the opponent's cube at 4 or more"
            )
        may_be_raccoon = fits_beaver and rules.raccoons and self.dice is None
        if self.double_pending and not may_be_raccoon and (why := refusals.why_no_double(self)):
            raise BackgammonError(f"a double cannot be pending: {why}")

    def after(self, step: DiceLike | Play | str | Action | CubeAction) -> "GameState":
        """The state that one step leads to, for a search that needs no `Game`.

        A step is the `Dice` rolled, a `Play` or its notation, or the `Action` ``DOUBLE``, ``TAKE``,
        ``DROP``, ``BEAVER``, ``RACCOON``, ``ACCEPT`` or ``REJECT``. It may also be the coach's
        `CubeAction`, of which ``NO_DOUBLE`` gives the same state.

        A step is refused exactly where `Game` refuses it.
        A roll is also refused while the roll-off is due: `Dice` do not say who threw which.

        >>> state = bg.GameState(bg.Position.start()).after(bg.Dice(3, 1))
        >>> state = state.after("8/5 6/5")
        >>> print(state.after(bg.Action.DOUBLE).after(bg.Action.DROP).result)
        Black wins 1 point: a dropped double
        """
        if state := advance(self, step):
            return state
        if step is CubeAction.NO_DOUBLE:
            refusals.check_action(self, "roll")
            return self
        if isinstance(step, str):
            refusals.check_action(self, "play")
            return self.after(as_play(step, self))
        if isinstance(step, Play):
            refusals.refuse_play(self, step)
        if isinstance(step, Action | CubeAction):
            if advice := _NOT_STEPS.get(step.value):
                raise IllegalActionError(f"{step!r} is not a step: {advice}")
            refusals.check_action(self, step.value)
        parts = step if isinstance(step, tuple | list) else ()
        if any(isinstance(each, Move) for each in (step, *parts)):
            raise TypeError(
                "a step is a whole Play, not a Move or a list of them; a Draft takes single moves"
            )
        if not isinstance(step, Iterable):
            raise TypeError(f"a step is Dice, a Play, notation or an Action, not {quote(step)}")
        dice = Dice(*as_dice(step))
        refusals.check_action(self, "roll")
        return self.after(dice)

    @property
    def cube_is_dead(self) -> bool:
        """Whether the player on turn gains nothing by doubling, as any win already wins the match.

        >>> bg.GameState(bg.Position.start(), score=(4, 3), match_length=5).cube_is_dead
        True
        """
        needed = None if self.match_length is None else self.match_length - self.score[self.turn]
        return is_dead(self.cube.value, needed)

    def legal_plays(self) -> Plays:
        """The plays of the dice on the table; without dice, an `IllegalActionError`."""
        if self.dice is None:
            raise refusals.no_plays(self)
        return self.position.legal_plays(self.dice)

    def position_for(self, player: Player) -> Position:
        """The board as this player sees it, whoever is on roll.

        >>> state = bg.GameState(bg.Position.from_points({6: 2}, {1: 15}, checkers=15))
        >>> state.position_for(bg.Player.BLACK).pips
        (15, 12)
        """
        return self.position if as_player(player) is self.turn else self.position.flip()

    def with_turn(self, player: Player) -> "GameState":
        """The same checkers, dice, cube and score, with this player on roll.

        If the turn changes, a pending double is withdrawn and a pending beaver is taken.

        >>> state = bg.GameState(bg.Position.from_points({6: 2}, {1: 15}))
        >>> other = state.with_turn(bg.Player.BLACK)
        >>> other.turn, other.position.pips
        (Player.BLACK, (15, 12))
        """
        if (player := as_player(player)) is self.turn and not self.needs_roll_off:
            return self
        return replace(
            self,
            position=self.position_for(player),
            turn=player,
            double_pending=False,
            beaver_pending=False,
            needs_roll_off=False,
        )

    def _repr_svg_(self) -> str:
        return drawn(self, as_svg=True)

    def __str__(self) -> str:
        return drawn(self)


def drawn(state_or_game: Any, *, as_svg: bool = False) -> str:
    """The board that `print` or a notebook shows, with the colours as the players' names."""
    from backgammon import draw

    return (draw.svg if as_svg else draw.text)(state_or_game, players=DEFAULT_NAMES)


def as_play(given: Play | str, state: GameState) -> Play:
    """A legal play of the roll on the table, from itself or its notation."""
    if isinstance(given, str) and state.dice is not None:
        return state.position.parse_play(given, state.dice)
    if not isinstance(given, Play) or (given.before, given.dice) != (state.position, state.dice):
        refusals.refuse_play(state, given)
    return given


def opening_state(
    variant: Variant,
    first: Player | None,
    score: tuple[int, int] = (0, 0),
    match_length: int | None = None,
    is_crawford: bool = False,
) -> GameState:
    """The state before a game's first die. Without a `first` player, a roll-off is due."""
    check_type("variant", variant, Variant)
    starter = Player.WHITE if first is None else first
    fields = variant.start, starter, None, CENTRED, score, match_length, is_crawford, variant
    return GameState(*fields, needs_roll_off=first is None, is_opening=True)


def offers_made(state: GameState) -> int:
    """1 while a double awaits its answer, 2 for a beaver, 3 for a raccoon, and otherwise 0."""
    if state.double_pending:
        return 3 if state.cube.owner is state.turn.opponent else 1
    return 2 if state.beaver_pending else 0


def cube_before_offers(state: GameState) -> Cube:
    """The cube before the double, if a beaver or a raccoon awaits its answer."""
    if offers_made(state) < 2:
        return state.cube
    return Cube(state.cube.value // 4, state.turn if state.cube.value > 4 else None)


def forfeit_points(state: GameState, loser: Player) -> int:
    """The points that a forfeit or a loss on time gives the opponent.

    In a match, all that they still need. For money, the biggest win that is still possible.
    """
    if state.match_length is not None:
        return state.match_length - state.score[loser.opponent]
    has_one_off = sides(bytes(state.position_for(loser)))[0][OFF]
    most = Win.SINGLE if has_one_off else Win.BACKGAMMON
    return state.cube.value * counted_win(most, state.cube, state.variant)


def with_notes(state: GameState, notes: Notes) -> GameState:
    """A copy of the state with these notes."""
    noted = replace(state)
    object.__setattr__(noted, "notes", notes)
    return noted
