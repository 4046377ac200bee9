"""A game, and the actions that move it on."""

import contextlib
import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Self, cast

from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import IllegalActionError
from backgammon._base.messages import Message
from backgammon._board.dice import Dice
from backgammon._board.position import Play, Plays, Position
from backgammon._board.win import Win
from backgammon._rules import events, refusals
from backgammon._rules.action import Action, Phase
from backgammon._rules.cube import Cube
from backgammon._rules.dice_sources import DiceSource
from backgammon._rules.dice_stream import as_stream
from backgammon._rules.fair_dice import DiceReport, PlayerSeeds, check_player_seed, verify_dice
from backgammon._rules.history import History
from backgammon._rules.notes import Notes
from backgammon._rules.plain import read_request
from backgammon._rules.player import DEFAULT_NAMES, Player, as_names, as_player
from backgammon._rules.scoring import Result, as_win, rule_game
from backgammon._rules.state import GameState, opening_state
from backgammon._rules.state_core import after_roll_off, allows, with_position
from backgammon._rules.variant import BACKGAMMON, Variant, describe
from backgammon._rules.view import ClocksView, GameView, game_view

_OUT_OF_TURN = (Action.UNDO, Action.RESIGN)
_THROWS = (events.Rolled, events.RolledOff)


class Game:
    """One game, from the roll-off to its result.

    `dice` is the source of dice, by default `RandomDice`. `first` names the starter, who then
    throws both dice with no roll-off. Each action takes ``by=``, the player who asks for it, and
    raises `IllegalActionError` at the wrong moment or for the wrong player. A refusal changes
    nothing.

    >>> game = bg.Game(variant=bg.TAVLA, dice=bg.RandomDice(1))
    >>> while not game.is_over:
    ...     dice = game.roll()
    ...     play = game.play(game.legal_plays()[0])
    >>> game.result.ending
    Ending.BEAR_OFF
    """

    notes: Notes
    """What its file says about a game on its own. Those of a match's games are the match's."""

    def __init__(
        self,
        *,
        variant: Variant = BACKGAMMON,
        dice: DiceSource | None = None,
        first: Player | None = None,
        players: Iterable[str] = DEFAULT_NAMES,
    ) -> None:
        self._set_up(opening_state(variant, first), players, dice)

    @classmethod
    def from_state(
        cls,
        state: GameState,
        dice: DiceSource | None = None,
        *,
        players: Iterable[str] = DEFAULT_NAMES,
    ) -> Self:
        """A game that plays on from a state, with an empty history.

        >>> game = bg.Game.from_state(bg.GameState(bg.Position.start(), dice=(6, 5)))
        >>> print(game.play("24/13"))
        24/13
        """
        check_type("state", state, GameState)
        game = cls.__new__(cls)
        Game._set_up(game, state, players, dice)
        return game

    def _set_up(self, state: GameState, players: Iterable[str], dice: DiceSource | None) -> None:
        self._players, self.notes = as_names(players), state.notes
        self._stream = as_stream(dice)
        if state.is_over:
            state = state if state.result else with_position(state, state.position)
            self._stream.reveal()
        self._history = History(state, self._stream)

    @property
    def state(self) -> GameState:
        """This moment as a frozen value, for bots, pictures and IDs."""
        return self._history.state

    @property
    def variant(self) -> Variant:
        """The rules."""
        return self._history.state.variant

    @property
    def players(self) -> tuple[str, str]:
        """White's and Black's names."""
        return self._players

    @property
    def position(self) -> Position:
        """The board, seen by the player whose turn it is."""
        return self._history.state.position

    @property
    def turn(self) -> Player:
        """Whose roll it is: the doubler's during a double, and White's until the roll-off."""
        return self._history.state.turn

    @property
    def to_act(self) -> Player | None:
        """The player who must act or answer now; None once the game is over or abandoned."""
        return None if self._stream.is_closed else self.state.to_act

    @property
    def phase(self) -> Phase:
        """What the game is waiting for."""
        return Phase.ABANDONED if self._stream.is_closed and not self.is_over else self.state.phase

    @property
    def dice(self) -> Dice | None:
        """The dice on the table."""
        return self._history.state.dice

    @property
    def cube(self) -> Cube:
        """The cube; during a double, as it was before."""
        return self._history.state.cube

    @property
    def can_double(self) -> bool:
        """Whether the player whose turn it is may double now."""
        return not self._stream.is_closed and self.state.can_double

    @property
    def can_beaver(self) -> bool:
        """Whether a double is pending that may be beavered."""
        return not self._stream.is_closed and self.state.can_beaver

    @property
    def can_raccoon(self) -> bool:
        """Whether a beaver is pending that may be answered with a raccoon."""
        return not self._stream.is_closed and self.state.can_raccoon

    @property
    def is_over(self) -> bool:
        """Whether the game has a result."""
        return self._history.is_over

    @property
    def result(self) -> Result | None:
        """How the game ended, if it has."""
        return self._history.state.result

    @property
    def history(self) -> tuple[events.Event, ...]:
        """All that has happened, oldest first, as :mod:`backgammon.events`."""
        return tuple(self._history.events)

    @property
    def dice_thrown(self) -> tuple[int, ...]:
        """Every die of the history in the order thrown, the roll-off included.

        >>> game = bg.Game(dice=bg.ScriptedDice([4, 4, 5, 2, 1, 3]))
        >>> print(game.roll(), game.dice_thrown)
        3-1 (4, 4, 5, 2, 1, 3)
        """
        throws = [event.thrown for event in self._history.events if isinstance(event, _THROWS)]
        return tuple(chain.from_iterable(throws))

    @property
    def commitment(self) -> str | None:
        """With fair dice, what to show the players before the first die; otherwise None."""
        return self._stream.commitment

    @property
    def revealed_seed(self) -> bytes | None:
        """The seed of the fair dice once the game is over; until then None."""
        return self._stream.seed

    @property
    def player_seeds(self) -> PlayerSeeds:
        """What White and Black added to the fair dice with `add_seed`; None for no seed."""
        return self._stream.player_seeds

    def legal_plays(self) -> Plays:
        """The plays of the dice on the table; without dice, an `IllegalActionError`."""
        return self._history.legal_plays()

    def verify(self) -> DiceReport:
        """Check every die of a finished game against its commitment.

        >>> game = bg.Game(dice=bg.FairDice("correct horse"))
        >>> dice = game.roll()
        >>> game.resign()
        >>> game.accept()
        >>> print(game.verify())
        the seed matches the commitment and gives all 4 dice
        """
        if self.commitment is None or self.revealed_seed is None:
            raise refusals.no_verification(self.state, self.commitment)
        return verify_dice(
            self.commitment, self.revealed_seed, self.dice_thrown, player_seeds=self.player_seeds
        )

    def actions(self, player: Player | None) -> tuple[Action, ...]:
        """The actions that this player may take now. A spectator, None, has none.

        >>> bg.Game(first=bg.Player.WHITE).actions(bg.Player.WHITE)
        (Action.ROLL, Action.RESIGN)
        """
        if player is None:
            return ()
        return tuple(action for action in Action if self._allows(action, as_player(player)))

    def view(self, player: Player | None, *, language: str = "en") -> GameView:
        """All that this player's page shows, as plain JSON data. None is a spectator.

        >>> view = bg.Game(first=bg.Player.WHITE).view(bg.Player.BLACK, language="tr")
        >>> view["status"], view["actions"]
        ('Beyaz zar atacak.', ['resign'])
        """
        can_seed = False
        if player is not None:
            with contextlib.suppress(IllegalActionError):
                self._check_seed(as_player(player))
                can_seed = True
        return game_view(self, player, self._clocks(), language, can_seed=can_seed)

    def apply(self, request: object, *, by: Player | None) -> None:
        """Carry out a player's request, as it was parsed from JSON.

        Whatever is malformed, out of turn, a ruling or a spectator's (``by=None``) raises a
        `BackgammonError`, and changes nothing.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> game.apply({"action": "roll"}, by=bg.Player.WHITE)
        >>> game.apply({"action": "play", "play": "8/5 6/5"}, by=bg.Player.WHITE)
        >>> game.apply({"action": "resign", "win": "gammon"}, by=bg.Player.BLACK)
        """
        if by is None:
            raise IllegalActionError(Message("a spectator cannot act"), code="spectator")
        method, details = read_request(request)
        getattr(self, method)(*details, by=as_player(by))

    def add_seed(self, seed: str, *, by: Player) -> None:
        """Make the fair dice depend on this player's text too: once, before the first die.

        >>> game = bg.Game(dice=bg.FairDice("correct horse"))
        >>> game.add_seed("battery staple", by=bg.Player.BLACK)
        >>> game.player_seeds
        (None, 'battery staple')
        """
        player, (white, black) = as_player(by), self.player_seeds
        self._check_seed(player)
        check_player_seed(seed)
        self._stream.player_seeds = (seed, black) if player is Player.WHITE else (white, seed)

    def roll_off(self, *, by: Player | None = None) -> Player:
        """Throw one die each, again after a tie, and return the starter. Either player may call it.

        >>> bg.Game(dice=bg.ScriptedDice([4, 4, 2, 5])).roll_off()
        Player.BLACK
        """
        self._check_roll_off("roll off", by)
        thrown = self._stream.take(self._stream.roll_off_length())
        state = after_roll_off(self.state, thrown)
        self._history.add(events.RolledOff(state.turn, thrown), state)
        return state.turn

    def roll(self, *, by: Player | None = None) -> Dice:
        """Put the dice on the table, holding the roll-off first if it is due.

        Where the variant plays the roll-off's dice, the first roll is those, not a new throw.

        >>> print(bg.Game(dice=bg.ScriptedDice([5, 2, 6, 6])).roll())
        6-6
        >>> print(bg.Game(dice=bg.ScriptedDice([5, 2]), variant=bg.TOURNAMENT).roll())
        5-2
        """
        if (dice := self._history.add_roll(by)) is not None:
            return dice
        self._prepare_roll(by)
        if dice := roll_off_dice(self):
            self._history.add(events.Rolled(self.turn, dice, ()), self.state.after(dice))
            return dice
        return cast("Dice", self._history.add_roll(None, may_open=True))

    def play(self, play: Play | str, *, by: Player | None = None) -> Play:
        """Make a play, given as a `Play` or in notation, and end the turn. A pass is played too.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> print(game.roll(), game.play("6/5, 8/5"), game.turn)
        3-1 8/5 6/5 Black
        """
        if self._history.add_play(by, play):
            return play  # type: ignore[return-value]
        if by is not None or self._stream.is_closed:
            refusals.check_action(self.state, self.phase, Action.PLAY, by)
        if isinstance(play, str):
            play = read_play(self, play)
        if not self._history.add_play(None, play):
            refusals.refuse_play(self.state, play)
        return play

    def undo(self, *, by: Player | None = None) -> None:
        """Take back the last action if it was a play, leaving its dice on the table.

        A roll is never taken back, nor the play that ended a game with fair dice, whose seed is
        public from that moment. `by` is the player who made the play.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> play = game.play("24/20")
        >>> game.undo()
        >>> game
        <Game of backgammon: White is to play 3-1>
        """
        self._check_undo(by)
        self._history.undo()

    def double(self, *, by: Player | None = None) -> None:
        """Offer to play on for twice the cube's value.

        >>> game = bg.Game.from_state(bg.GameState(bg.Position.start()))
        >>> game.double()
        >>> game.take()
        >>> game.cube
        Cube(value=2, owner=Player.BLACK)
        """
        self._act(Action.DOUBLE, events.Doubled, by)

    def take(self, *, by: Player | None = None) -> None:
        """Accept a double, and own the cube at twice its value. Also for a beaver or a raccoon."""
        self._act(Action.TAKE, events.Took, by)

    def beaver(self, *, by: Player | None = None) -> None:
        """Accept a double and double again at once, owning the cube at four times its value.

        The doubler is then to roll, which takes the beaver, but may `drop` or `raccoon` instead.
        """
        self._act(Action.BEAVER, events.Beavered, by)

    def raccoon(self, *, by: Player | None = None) -> None:
        """Accept a beaver and double once more. The opponent must take or drop, and keeps the cube.

        >>> rules = bg.Variant(beavers=True, raccoons=True)
        >>> game = bg.Game.from_state(bg.GameState(bg.Position.start(), variant=rules))
        >>> game.double()
        >>> game.beaver()
        >>> game.raccoon()
        >>> game.take()
        >>> game.cube
        Cube(value=8, owner=Player.BLACK)
        """
        self._act(Action.RACCOON, events.Raccooned, by)

    def drop(self, *, by: Player | None = None) -> None:
        """Refuse a double, a beaver or a raccoon, and lose the cube's value before it."""
        self._act(Action.DROP, events.Dropped, by)

    def resign(self, win: Win = Win.SINGLE, *, by: Player | None = None) -> None:
        """Offer the opponent this win. Either player may, at any moment; by default `to_act` does.

        >>> game = bg.Game(first=bg.Player.WHITE)
        >>> game.resign(bg.Win.GAMMON, by=bg.Player.BLACK)
        >>> game.accept()
        >>> print(game.result)
        White wins 2 points: a gammon by resignation
        """
        if isinstance(win, Player):
            raise TypeError("resign takes a Win; name the player with by=")
        win = as_win(win)
        player = self.to_act if by is None else as_player(by)
        refusals.check_resignation(self.state, self.phase, win)
        assert player is not None
        offer = events.Resigned(player, win)
        self._history.add(offer, replace(self.state, resignation=offer))

    def accept(self, *, by: Player | None = None) -> None:
        """Accept a resignation, and win what it offers times the cube."""
        self._act(Action.ACCEPT, events.Accepted, by)

    def reject(self, *, by: Player | None = None) -> None:
        """Turn a resignation down. The game goes on from where it was."""
        self._act(Action.REJECT, events.Rejected, by)

    def adjudicate(self, winner: Player, points: int) -> None:
        """Rule on the result: to end a game, or to correct a match's latest one.

        >>> game = bg.Game()
        >>> game.adjudicate(bg.Player.BLACK, 2)
        >>> print(game.result)
        Black wins 2 points: a director's ruling
        """
        refusals.check_open(self._stream.is_closed, "adjudicate")
        winner, points = as_player(winner), as_integer(points, "points")
        refusals.check_points(points)
        ruled = ended(self.state, rule_game(winner, points))
        self._history.add(events.Adjudicated(winner, points), ruled)

    def set_position(self, position: Position) -> None:
        """Rule on where the checkers stand, seen by the side that moves next.

        With dice on the table this stands for the play, legal or not, and the turn passes: give the
        board as a play's `after` would. Before the roll, the same player stays on roll.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> game.set_position(game.position.parse_play("24/13", (6, 5)).after)
        >>> game.turn, game.position.pips
        (Player.BLACK, (167, 156))
        """
        check_type("position", position, Position)
        refusals.check_new_position(self.state, self.phase, position)
        after = with_position(self.state, position)
        self._history.add(events.PositionSet(self.turn, position), after)

    def replay(self) -> Iterator[tuple[GameState, events.Event]]:
        """Walk through the history: each event, after the state in which it happened.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> play = game.play("8/5 6/5")
        >>> [(state.phase, type(event).__name__) for state, event in game.replay()]
        [(Phase.ROLL, 'Rolled'), (Phase.PLAY, 'Played')]
        """
        yield from zip(self._history.earlier.copy(), self.history, strict=True)

    def __repr__(self) -> str:
        status = self.result or refusals.waiting_for(self.state, self.phase)
        return f"<Game of {describe(self.variant)}: {status}>"

    def __str__(self) -> str:
        return str(self.state)

    def _repr_svg_(self) -> str:
        return self.state._repr_svg_()

    def __copy__(self) -> Self:
        # A copy that shared the history or the dice would change along with the original.
        return copy.deepcopy(self)

    def _act(self, action: Action, event: type[events.Event], by: Player | None) -> None:
        """Take an action that needs no detail but its player."""
        state = self.state
        refusals.check_action(state, self.phase, action, by)
        assert state.to_act is not None
        self._history.add(event(state.to_act), state.after(action))

    def _allows(self, action: Action, player: Player) -> bool:
        if action not in _OUT_OF_TURN:
            if self.phase is Phase.ROLL_OFF:
                return action is Action.ROLL
            return player is self.to_act and allows(self.state, action)
        with contextlib.suppress(IllegalActionError):
            if action is Action.UNDO:
                self._check_undo(player)
            else:
                refusals.check_resignation(self.state, self.phase, Win.SINGLE)
            return True
        return False

    def _clocks(self) -> ClocksView | None:
        return None

    def _check_undo(self, by: Player | None) -> None:
        refusals.check_open(self._stream.is_closed, "undo")
        last = self._history.events[-1] if self._history.events else None
        refusals.check_undo(last, by, self.is_over and self.commitment is not None)

    def _check_seed(self, player: Player) -> None:
        if self.to_act is None:
            refusals.check_phase(self.state, self.phase, "add a seed")
        if self.commitment is None:
            why = "no_fair_dice", Message("this game has no fair dice")
        elif self.dice_thrown:
            why = "dice_thrown", Message("the first die is already thrown")
        elif self.player_seeds[player] is not None:
            why = "already_seeded", Message("each player may add only one")
        else:
            return
        raise refusals.cannot("add a seed", *why)

    def _check_roll_off(self, verb: str, by: Player | None) -> None:
        refusals.check_phase(self.state, self.phase, verb, Phase.ROLL_OFF)
        if by is not None:
            as_player(by)

    def _prepare_roll(self, by: Player | None) -> None:
        """Hold the roll-off if it is due, or else check that this player may roll."""
        if self.phase is not Phase.ROLL_OFF:
            refusals.check_action(self.state, self.phase, Action.ROLL, by)
            return
        self._check_roll_off("roll", by)
        if not self.variant.roll_off_is_first_roll:
            # A source that is going to fail must do so before the roll-off is on record.
            self._stream.look_ahead(self._stream.roll_off_length() + 2)
        self.roll_off()


def roll_off_dice(game: Game) -> Dice | None:
    """The roll-off's last two dice, where the starter is about to play them."""
    if game.variant.roll_off_is_first_roll and game.state.is_opening and game.dice_thrown:
        return Dice(*game.dice_thrown[-2:])
    return None


def ended(state: GameState, result: Result) -> GameState:
    """The state with a result that the board did not give."""
    return replace(
        state,
        dice=None,
        double_pending=False,
        resignation=None,
        needs_roll_off=False,
        result=result,
    )


def history_of(game: Game) -> History:
    """What a replay needs to add or take back an event that no action makes."""
    return game._history  # noqa: SLF001


def read_play(game: Game, notation: str) -> Play:
    """The play that the notation describes, without making it."""
    refusals.check_action(game.state, game.phase, Action.PLAY)
    assert game.dice is not None
    return game.position.parse_play(notation, game.dice)
