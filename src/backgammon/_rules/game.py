"""A game, and the actions that move it on."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Self

from backgammon._base.checks import as_integer, check_ordered, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, InvalidDiceError, quote
from backgammon._base.messages import Message
from backgammon._board.dice import Dice, DiceLike, as_pair
from backgammon._board.position import Play, Plays, Position
from backgammon._board.win import Win
from backgammon._rules import events, refusals
from backgammon._rules.action import Action, CubeAction, Phase
from backgammon._rules.cube import Cube
from backgammon._rules.dice_sources import DiceSource
from backgammon._rules.dice_stream import as_stream
from backgammon._rules.fair_dice import DiceReport, PlayerSeeds, check_player_seed, verify_dice
from backgammon._rules.notes import NO_NOTES, Note, Notes, cut_at, with_comment
from backgammon._rules.plain import read_request
from backgammon._rules.player import COLOURS, DEFAULT_NAMES, Player, as_names, as_player
from backgammon._rules.record import Record
from backgammon._rules.scoring import Result, as_win
from backgammon._rules.state import GameState, drawn, opening_state
from backgammon._rules.state_core import with_result
from backgammon._rules.variant import BACKGAMMON, Variant, describe
from backgammon._rules.view import GameView, game_view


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

    _is_in_match = False
    # The notes that came before their decisions were made, and so are about the positions.
    _early_notes: tuple[Note, ...] = ()

    def __init__(
        self,
        *,
        variant: Variant = BACKGAMMON,
        dice: DiceSource | None = None,
        first: Player | None = None,
        players: Iterable[str] = DEFAULT_NAMES,
    ) -> None:
        self._begin(opening_state(variant, first), players, dice)

    @classmethod
    def from_state(
        cls,
        state: "GameState | Game",
        dice: DiceSource | None = None,
        *,
        players: Iterable[str] | None = None,
    ) -> Self:
        """A game that plays on from a state, with an empty history.

        A position from a file passes on its notes and, unless `players` is given, its names.

        >>> game = bg.Game.from_state(bg.GameState(bg.Position.start(), dice=(6, 5)))
        >>> print(game.play("24/13"))
        24/13
        """
        game, start = cls.__new__(cls), as_state(state)
        if players is None:
            players = start.notes.players or DEFAULT_NAMES
        Game._begin(game, start, players, dice)
        return game

    def _begin(self, state: GameState, players: Iterable[str], dice: DiceSource | None) -> None:
        self._players, stream = as_names(players), as_stream(dice)
        if state.is_over:
            stream.reveal()
        self._record = Record(with_result(state), stream)
        restore_notes(self, state.notes)

    @property
    def notes(self) -> Notes:
        """Its comments, and what its file says about it. To change them, assign new notes.

        A game of a match has the match's event, round, place, date, annotator and tags, and the
        notes on its own decisions. It refuses a change to anything but `decisions`: make that
        change in `Match.notes`. In a game's own notes, `Note.game` is always 1.
        """
        return self._notes

    @notes.setter
    def notes(self, notes: Notes) -> None:
        check_type("notes", notes, Notes)
        if self._is_in_match and replace(notes, decisions=()) == NO_NOTES:
            notes = replace(self._notes, decisions=notes.decisions)
        if self._is_in_match and replace(notes, decisions=self._notes.decisions) != self._notes:
            why = (
                "a game of a match has its own notes only on decisions: set the rest in match.notes"
            )
            raise IllegalActionError(why, code="match_notes")
        for note in notes.decisions:
            check_type("each of notes.decisions", note, Note)
            if note.game != 1:
                why = f"a game's own notes have game=1, even in a match, not {quote(note.game)}"
                raise IllegalActionError(why, code="note_game")
        if notes.players not in (None, self._players, self._notes.players):
            why = "notes.players is only for a position, and renames nobody"
            raise IllegalActionError(why, code="note_players")
        restore_notes(self, notes)

    @property
    def state(self) -> GameState:
        """This moment as a frozen value, for bots, pictures and IDs."""
        return self._record.state

    @property
    def variant(self) -> Variant:
        """The rules."""
        return self._record.start.variant

    @property
    def players(self) -> tuple[str, str]:
        """White's and Black's names."""
        return self._players

    @property
    def position(self) -> Position:
        """The board, seen by the player whose turn it is."""
        return self._record.state.position

    @property
    def turn(self) -> Player:
        """Whose roll it is: the doubler's during a double, and White's until the roll-off."""
        return self._record.state.turn

    @property
    def to_act(self) -> Player | None:
        """The player who must act or answer now; None once the game is over or abandoned."""
        return self._record.to_act

    @property
    def phase(self) -> Phase:
        """What the game is waiting for."""
        return self._record.phase

    @property
    def dice(self) -> Dice | None:
        """The dice on the table."""
        return self._record.state.dice

    @property
    def cube(self) -> Cube:
        """The cube; during a double, as it was before."""
        return self._record.state.cube

    @property
    def can_double(self) -> bool:
        """Whether the player whose turn it is may double now."""
        return self._record.allows("double")

    @property
    def can_beaver(self) -> bool:
        """Whether a double is pending that may be beavered."""
        return self._record.allows("beaver")

    @property
    def can_raccoon(self) -> bool:
        """Whether a beaver is pending that may be answered with a raccoon."""
        return self._record.allows("raccoon")

    @property
    def is_over(self) -> bool:
        """Whether the game has a result."""
        return self._record.is_over

    @property
    def result(self) -> Result | None:
        """How the game ended, if it has."""
        return self._record.state.result

    @property
    def history(self) -> tuple[events.Event, ...]:
        """All that has happened, oldest first, as :mod:`backgammon.events`."""
        return self._record.history

    @property
    def dice_thrown(self) -> tuple[int, ...]:
        """Every die of the history in the order thrown, the roll-off included.

        >>> game = bg.Game(dice=bg.ScriptedDice([4, 4, 5, 2, 1, 3]))
        >>> print(game.roll(), game.dice_thrown)
        3-1 (4, 4, 5, 2, 1, 3)
        """
        return self._record.dice_thrown

    @property
    def commitment(self) -> str | None:
        """With fair dice, what to show the players before the first die; otherwise None."""
        return self._record.stream.commitment

    @property
    def revealed_seed(self) -> bytes | None:
        """The seed of the fair dice once the game is over; until then None."""
        return self._record.stream.seed

    @property
    def player_seeds(self) -> PlayerSeeds:
        """What White and Black added to the fair dice with `add_seed`; None for no seed."""
        return self._record.stream.player_seeds

    def legal_plays(self) -> Plays:
        """The plays of the dice on the table; without dice, an `IllegalActionError`."""
        return self._record.legal_plays()

    def verify(self) -> DiceReport:
        """Check every die of a finished game against its commitment.

        >>> game = bg.Game(dice=bg.FairDice("correct horse"))
        >>> dice = game.roll()
        >>> game.resign()
        >>> game.accept()
        >>> print(game.verify())
        the seed matches the commitment and gives all 4 dice
        """
        if self.commitment is None:
            raise IllegalActionError("cannot verify: this game was not played with fair dice")
        if self.phase is Phase.ABANDONED:
            raise IllegalActionError("cannot verify: an abandoned game does not reveal its seed")
        if self.revealed_seed is None:
            lost = "this game was loaded without its seed; load it with dice=FairDice(secret)"
            why = lost if self.is_over else "the seed is secret until the game is over"
            raise IllegalActionError(f"cannot verify: {why}")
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
        player, clocks = as_player(player), self._record.clocks
        if clocks and clocks.refusal(clocks.now()):
            return ()
        return tuple(action for action in Action if self._allows(action, player))

    def view(self, player: Player | None, *, language: str = "en") -> GameView:
        """All that this player's page shows, as plain JSON data. None is a spectator.

        >>> view = bg.Game(first=bg.Player.WHITE).view(bg.Player.BLACK, language="tr")
        >>> view["status"], view["actions"]
        ('Beyaz zar atacak.', ['resign'])
        """
        player = None if player is None else as_player(player)
        can_seed = player is not None and self._seed_refusal(player) is None
        return game_view(
            self._record, self._players, player, self.actions(player), can_seed, language
        )

    def apply(self, request: object, *, by: Player | None) -> None:
        """Carry out a player's request, as it was parsed from JSON.

        A request that is malformed, out of turn, for a ruling or from a spectator (``by=None``)
        raises a `BackgammonError`, and changes nothing.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> game.apply({"action": "roll"}, by=bg.Player.WHITE)
        >>> game.apply({"action": "play", "play": "8/5 6/5"}, by=bg.Player.WHITE)
        >>> game.apply({"action": "resign", "win": "gammon"}, by=bg.Player.BLACK)
        """
        if by is None:
            raise IllegalActionError(Message("a spectator cannot act"), code="spectator")
        action, detail = read_request(request)
        if action == "seed":
            self.add_seed(detail, by=by)
        elif action == "undo":
            self.undo(by=by)
        else:
            self._record.push(action, by, detail)

    def add_seed(self, seed: str, *, by: Player) -> None:
        """Mix this player's text into the fair dice. Each may do so once, before the first die.

        >>> game = bg.Game(dice=bg.FairDice("correct horse"))
        >>> game.add_seed("battery staple", by=bg.Player.BLACK)
        >>> game.player_seeds
        (None, 'battery staple')
        """
        player, (white, black) = as_player(by), self.player_seeds
        if refusal := self._seed_refusal(player):
            raise refusal
        check_player_seed(seed)
        self._record.stream.player_seeds = ((seed, black), (white, seed))[player]

    def roll_off(self, *, by: Player | None = None, thrown: Iterable[int] | None = None) -> Player:
        """Throw one die each, again after a tie, and return the starter. Either player may call it.

        `thrown` records real dice: White's die and then Black's, for each tie and for the
        deciding throw. A game with fair dice refuses it.

        >>> bg.Game(dice=bg.ScriptedDice([4, 4, 2, 5])).roll_off()
        Player.BLACK
        >>> bg.Game().roll_off(thrown=(6, 1))
        Player.WHITE
        """
        if thrown is not None:
            self._check_real_dice()
            check_ordered("thrown", thrown)
            if isinstance(thrown, Dice):
                raise InvalidDiceError("Dice do not say who threw which: give (White's, Black's)")
        self._record.push("roll_off", by, thrown)
        return self.turn

    def roll(self, *, by: Player | None = None, thrown: DiceLike | None = None) -> Dice:
        """Put the dice on the table, holding the roll-off first if it is due.

        Where the variant plays the roll-off's dice, the first roll is those, not a new throw.

        `thrown` records real dice, and draws none from the source. A game with fair dice refuses
        it. A roll does not say who starts, so make the game with ``first=``, or call `roll_off`
        first. There is one exception: if the variant plays the roll-off's dice, the first `thrown`
        may be the roll-off itself, as White's die and then Black's.

        >>> print(bg.Game(dice=bg.ScriptedDice([5, 2, 6, 6])).roll())
        6-6
        >>> print(bg.Game(dice=bg.ScriptedDice([5, 2]), variant=bg.TOURNAMENT).roll())
        5-2
        >>> print(bg.Game(first=bg.Player.BLACK).roll(thrown=(1, 3)))
        3-1
        """
        if thrown is not None:
            self._check_real_dice()
            pair = as_pair(thrown)
            if self.phase is not Phase.ROLL_OFF:
                thrown = None if self._is_roll_off(pair) else pair
            elif self.variant.roll_off_is_first_roll:
                self.roll_off(by=by, thrown=thrown if isinstance(thrown, Dice) else pair)
                by = thrown = None
            else:
                how = "say who starts, with Game(first=...) or roll_off(thrown=...)"
                raise IllegalActionError(f"cannot record a roll yet: {how}", code="roll_off_due")
        dice: Dice = self._record.push("roll", by, thrown)
        return dice

    def _is_roll_off(self, pair: tuple[int, int]) -> bool:
        """Whether these are the dice of the roll-off, and the starter is now to play them."""
        is_due = self.variant.roll_off_is_first_roll and self.state.is_opening
        return is_due and self.dice_thrown[-2:] in (pair, pair[::-1])

    def play(self, play: Play | str, *, by: Player | None = None) -> Play:
        """Make a play, given as a `Play` or in notation, and end the turn. A pass is played too.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> print(game.roll(), game.play("6/5, 8/5"), game.turn)
        3-1 8/5 6/5 Black
        """
        made: Play = self._record.push("play", by, play)
        return made

    def undo(self, *, by: Player | None = None) -> None:
        """Take back the last action if it was a play, leaving its dice on the table.

        A roll is never taken back, nor the play that ended a game with fair dice, whose seed is
        public from that moment. `by` is the player who made the play. The play's comment and mark
        go with it. A comment that the position had before the play stays, unless the game was saved
        and loaded in between.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> play = game.play("24/20")
        >>> game.undo()
        >>> game
        <Game of backgammon: White is to play 3-1>
        """
        record, clocks = self._record, self._record.clocks
        now = clocks.now() if clocks else 0.0
        if refusal := (clocks and clocks.refusal(now)) or self._undo_refusal(by):
            raise refusal
        rewind(self, record.count - 1)
        if clocks:
            clocks.undo()
            record.tell_clocks(now)

    def double(self, *, by: Player | None = None) -> None:
        """Offer to play on for twice the cube's value.

        >>> game = bg.Game.from_state(bg.GameState(bg.Position.start()))
        >>> game.double()
        >>> game.take()
        >>> game.cube
        Cube(value=2, owner=Player.BLACK)
        """
        self._record.push("double", by)

    def take(self, *, by: Player | None = None) -> None:
        """Accept a double, and own the cube at twice its value. Also for a beaver or a raccoon."""
        self._record.push("take", by)

    def beaver(self, *, by: Player | None = None) -> None:
        """Accept a double and double again at once, owning the cube at four times its value.

        The doubler is then to roll, which takes the beaver, but may `drop` or `raccoon` instead.
        """
        self._record.push("beaver", by)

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
        self._record.push("raccoon", by)

    def drop(self, *, by: Player | None = None) -> None:
        """Refuse a double, a beaver or a raccoon, and lose the cube's value before it."""
        self._record.push("drop", by)

    def resign(self, win: Win = Win.SINGLE, *, by: Player | None = None) -> None:
        """Offer to resign, giving the opponent this kind of win.

        Either player may resign at any moment. By default it is the player in `to_act`.

        >>> game = bg.Game(first=bg.Player.WHITE)
        >>> game.resign(bg.Win.GAMMON, by=bg.Player.BLACK)
        >>> game.accept()
        >>> print(game.result)
        White wins 2 points: a gammon by resignation
        """
        if isinstance(win, Player):
            raise TypeError("resign takes a Win; name the player with by=")
        self._record.push("resign", by, (as_win(win), True))

    def accept(self, *, by: Player | None = None) -> None:
        """Accept a resignation, and win what it offers times the cube."""
        self._record.push("accept", by)

    def reject(self, *, by: Player | None = None) -> None:
        """Turn a resignation down. The game goes on from where it was."""
        self._record.push("reject", by)

    def adjudicate(self, winner: Player, points: int) -> None:
        """Set the result, as a director: to end a game, or to correct a match's latest game.

        >>> game = bg.Game()
        >>> game.adjudicate(bg.Player.BLACK, 2)
        >>> print(game.result)
        Black wins 2 points: a director's ruling
        """
        self._record.push("adjudicate", as_player(winner), as_integer(points, "points"))

    def set_position(self, position: Position) -> None:
        """Set the board, as a director. Give the position as the side that moves next sees it.

        If dice are on the table, the new board counts as their play, legal or not, and the turn
        passes. So give it from the opponent's side, like a play's `after`. Before the roll, the
        same player stays on roll.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> game.set_position(game.position.parse_play("24/13", (6, 5)).after)
        >>> game.turn, game.position.pips
        (Player.BLACK, (167, 156))
        """
        check_type("position", position, Position)
        clocks = self._record.clocks
        # Passing the turn would wipe out a loss on time that is due.
        refusal = clocks.refusal(clocks.now()) if clocks and self.dice else None
        if refusal and refusal.code == "out_of_time":
            raise refusal
        self._record.push("set_position", None, position)

    def comment(self, text: str) -> None:
        """Comment on the last event. A second comment on the same event is added as a new line.

        The comment goes into `notes`, and so into saves, SGF and ``.mat`` files. If the event is a
        play, `undo` takes the comment back with it.

        >>> game = bg.Game(first=bg.Player.WHITE)
        >>> dice = game.roll(thrown=(3, 1))
        >>> play = game.play("8/5 6/5")
        >>> game.comment("The best start.")
        >>> [(note.index, note.comment) for note in game.notes.decisions]
        [(1, 'The best start.')]
        """
        check_type("a comment", text, str)
        if not self._record.count:
            raise IllegalActionError("cannot comment: nothing has happened yet", code="no_event")
        if text:
            self._notes = with_comment(self.notes, self._record.count - 1, text)

    def at(self, index: int) -> "Game":
        """A new game, as this one stood after `index` events. A negative index counts from the end.

        It has the history and the comments up to that moment, and any analysis of those decisions
        and of the next one. It has new random dice, no fair dice and no clocks, and belongs to no
        match, so it cannot foresee or change this game.

        >>> game = bg.Game(first=bg.Player.WHITE)
        >>> dice = game.roll(thrown=(3, 1))
        >>> play = game.play("24/20")
        >>> other = game.at(1)
        >>> print(other.play("8/5 6/5"), "instead of", game.history[1].play)
        8/5 6/5 instead of 24/20
        """
        index, count = as_integer(index, "an index"), self._record.count
        if not -count <= index <= count:
            has = "1 event" if count == 1 else f"{count} events"
            raise BackgammonError(f"the game has {has}, so no moment {quote(index)}")
        index += count if index < 0 else 0
        game = Game.__new__(Game)
        game._players, game._record = self._players, self._record.branch(index)  # noqa: SLF001
        restore_notes(game, self.notes if index == count else self._notes_at(index))
        return game

    def replay(self) -> Iterator[tuple[GameState, events.Event]]:
        """Walk through the history, giving ``(state, event)``: each event and the state before it.

        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> play = game.play("8/5 6/5")
        >>> [(state.phase, type(event).__name__) for state, event in game.replay()]
        [(Phase.ROLL, 'Rolled'), (Phase.PLAY, 'Played')]
        """
        history = self.history
        # All at once, so that the game may change while the caller walks through it.
        yield from zip(list(map(self._record.state_at, range(len(history)))), history, strict=True)

    def __repr__(self) -> str:
        status = self.result or refusals.waiting_for(self.state, self.phase)
        return f"<Game of {describe(self.variant)}: {status}>"

    def __str__(self) -> str:
        return drawn(self)

    def _repr_svg_(self) -> str:
        return drawn(self, as_svg=True)

    def __copy__(self) -> Self:
        # A copy that shared the history or the dice would change along with the original.
        game = copy.deepcopy(self)
        game._is_in_match = False  # noqa: SLF001
        return game

    def _notes_at(self, count: int) -> Notes:
        early = (note.comment for note in reversed(self._early_notes) if note.index == count)
        return cut_at(self.notes, count, next(early, ""))

    def _check_real_dice(self) -> None:
        if self.commitment is not None:
            raise IllegalActionError(
                "this game has fair dice, so it takes none that were thrown elsewhere",
                code="fair_dice",
            )

    def _allows(self, action: Action, player: Player) -> bool:
        if action is Action.UNDO:
            return self._undo_refusal(player) is None
        allows = self._record.allows
        return allows(action.value, player) or (action is Action.ROLL and allows("roll_off"))

    def _undo_refusal(self, by: Player | None) -> IllegalActionError | None:
        record, clocks = self._record, self._record.clocks
        last = record.event_at(record.count - 1) if record.count else None
        if record.is_closed:
            return refusals.refusal("game_closed", "undo", self.state, self.phase)
        if not isinstance(last, events.Played):
            why = "nothing_to_undo", Message("the last action was not a play")
        elif by is not None and as_player(by) is not last.player:
            whose = Message("the last play was {name}'s", name=COLOURS[last.player])
            return refusals.wrong_player(last.player.opponent, "undo", whose)
        elif self.is_over and self.commitment is not None:
            why = "seed_revealed", Message("the game is over and its seed is revealed")
        elif clocks and clocks.is_used_up(clocks.previous, clocks.now()):
            why = "no_time_to_undo", Message("the time since the play would use up the reserve")
        else:
            return None
        return refusals.cannot("undo", *why)

    def _seed_refusal(self, player: Player) -> IllegalActionError | None:
        if self.to_act is None:
            return refusals.refusal("wrong_phase", "seed", self.state, self.phase)
        if self.commitment is None:
            why = "no_fair_dice", Message("this game has no fair dice")
        elif self.dice_thrown:
            why = "dice_thrown", Message("the first die is already thrown")
        elif self.player_seeds[player] is not None:
            why = "already_seeded", Message("each player may add only one")
        else:
            return None
        return refusals.cannot("seed", *why)


def as_state(given: GameState | Game, name: str = "state") -> GameState:
    """The state itself, or a game's present one. `name` is the argument's, for the error."""
    if isinstance(given, GameState):
        return given
    if isinstance(given, Game):
        return given.state
    raise TypeError(f"{name} must be a GameState or a Game, not {type(given).__name__}")


def rewind(game: Game, count: int) -> None:
    """Takes back all but the first `count` events, and the notes on them."""
    game._notes = game._notes_at(count)  # noqa: SLF001
    record_of(game).rewind(count)


def record_of(game: Game) -> Record:
    """For readers, writers and the match, which need more than a player does."""
    return game._record  # noqa: SLF001


def restore_notes(game: Game, notes: Notes) -> None:
    """Give a game its notes unchecked: a save of release 2.0 may have any `Note.game`."""
    game._notes = notes  # noqa: SLF001
    if notes.decisions:
        count = record_of(game).count
        game._early_notes += tuple(n for n in notes.decisions if n.index >= count)  # noqa: SLF001


def share_notes(game: Game, notes: Notes) -> None:
    """Give a game of a match its notes. From now on, users can change only their `decisions`."""
    restore_notes(game, notes)
    game._is_in_match = True  # noqa: SLF001


def make(game: Game, move: Play | Action | CubeAction) -> None:
    """Make a bot's move."""
    if type(move) is Play:
        record_of(game).push("play", None, move)
    else:
        record_of(game).push(move._value_)  # An enum's `value` is slow.


def repeat(game: Game, event: events.Event) -> None:
    """Let an event of another game happen in this one too."""
    details = (getattr(event, name, None) for name in ("thrown", "play", "points", "position"))
    detail = next((each for each in details if each is not None), None)
    if isinstance(event, events.Resigned):
        detail = event.win, event.is_recorded
    record_of(game).push(events.ACTION_OF[type(event)], event.player, detail)
