"""A match or a money session: a series of games and their score."""

import copy
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, Self

from backgammon._base.checks import as_duration, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, InvalidDiceError, quote
from backgammon._base.messages import Message, translate
from backgammon._native.step_rules import is_crawford_next, next_starter
from backgammon._rules.clock import Clock, Timekeeper, Timer
from backgammon._rules.cube import Cube
from backgammon._rules.dice_sources import DiceSource
from backgammon._rules.dice_stream import DiceStream
from backgammon._rules.events import GameAbandoned, MatchForfeited, ScoreSet
from backgammon._rules.fair_dice import FairDice
from backgammon._rules.game import Game, record_of, share_notes
from backgammon._rules.narration import match_status
from backgammon._rules.notes import NO_NOTES, Note, Notes, in_game, shared_with_games
from backgammon._rules.plain import write_player
from backgammon._rules.player import DEFAULT_NAMES, Player, as_names, as_player, spoken_names
from backgammon._rules.record import Record
from backgammon._rules.refusals import cannot
from backgammon._rules.scoring import Ending, Result
from backgammon._rules.state import opening_state
from backgammon._rules.state_core import as_length, as_score, check_match, opening_like
from backgammon._rules.variant import BACKGAMMON, Variant, describe
from backgammon._rules.view import MatchView, clocks_view, names_in

_MATCH_OVER = ("match_over", Message("the match is over"))
_IN_PROGRESS = ("game_in_progress", Message("the current game is not over"))
_NO_GAME = ("no_game", Message("no game is in progress"))


class Standing(NamedTuple):
    """The score between two games, and whether the next one is the Crawford game."""

    score: tuple[int, int]
    is_crawford: bool


class Match:
    """Games played until someone has `length` points; with None, a money session with no end.

    `score` is the score at which it starts. A score alone does not show whether the next game is
    the Crawford game, so say that with `is_crawford`. By default it is true only if one player
    needs one point and the opponent has no points. `clock` sets time limits. They are measured by
    `timer`, a function that returns seconds.

    >>> match = bg.Match(3, players=("north", "south"))
    >>> game = match.new_game()
    >>> game.resign(bg.Win.GAMMON, by=bg.Player.BLACK)
    >>> game.accept()
    >>> match.score, match.is_crawford, match.is_over
    ((2, 0), True, False)
    """

    def __init__(
        self,
        length: int | None = None,
        *,
        variant: Variant = BACKGAMMON,
        players: Iterable[str] = DEFAULT_NAMES,
        score: Iterable[int] = (0, 0),
        is_crawford: bool | None = None,
        clock: Clock | None = None,
        timer: Timer = time.time,
    ) -> None:
        check_type("variant", variant, Variant)
        self._keeper = None if clock is None else Timekeeper(clock, timer)
        self._length = as_length(length)
        self._variant = variant
        self._players = as_names(players)
        # The score at which the Crawford game was played, once it has been.
        self._crawford_score: tuple[int, int] | None = None
        points = as_score(score)
        if self._is_decided(points):
            raise BackgammonError(
                f"a match to {quote(self._length)} cannot start at a score that has decided it"
            )
        if is_crawford is None:
            is_crawford = self._is_crawford_next(points, None) and min(points) == 0
        self._start = self._checked(points, is_crawford)
        # For `set_score`: a score from which a game was played. If it is at match point, the
        # Crawford game is past. The start, and a ruling on the Crawford game, count as such a game.
        self._played_from = None if is_crawford else points
        # The standing without the latest game, whose result may yet be corrected or undone.
        self._settled = self._start
        self._opening = opening_state(variant, None, points, self._length, is_crawford)
        self._last_winner: Player | None = None
        self._game: Game | None = None
        # The latest game's record, until the match moves on from that game and closes it.
        self._open: Record | None = None
        self._history: list[Game | ScoreSet | GameAbandoned] = []
        self._commitments: set[str] = set()
        # The match's notes, and each game's notes by its number, as they were when last in sync.
        self._notes = self._shared_notes = NO_NOTES
        self._games_notes: dict[int, tuple[Note, ...]] = {}

    @property
    def notes(self) -> Notes:
        """The event, tags, comments and analysis: read from its file, and written with it.

        Assigning replaces all of them. To keep the comments, use `dataclasses.replace`.
        """
        now = {number: game.notes.decisions for number, game in enumerate(self.games, 1)}
        now = {number: decisions for number, decisions in now.items() if decisions}
        if now != self._games_notes:
            decisions = [n for n in self._notes.decisions if n.game not in self._games_notes]
            decisions += [in_game(note, number) for number in now for note in now[number]]
            decisions.sort(key=lambda note: (note.game, note.index))
            self._notes, self._games_notes = replace(self._notes, decisions=tuple(decisions)), now
        return self._notes

    @notes.setter
    def notes(self, notes: Notes) -> None:
        check_type("notes", notes, Notes)
        by_game: dict[int, list[Note]] = {}
        for note in notes.decisions:
            check_type("each of notes.decisions", note, Note)
            by_game.setdefault(note.game, []).append(in_game(note, 1))
        oddities: dict[int, list[tuple[int, str]]] = {}
        for number, text in notes.oddities:
            oddities.setdefault(number, []).append((1, text))
        shared, cut_short = shared_with_games(notes), set(notes.cut_short)
        self._notes, self._shared_notes, self._games_notes = notes, shared, {}
        for number, game in enumerate(self.games, 1):
            if decisions := tuple(by_game.get(number, ())):
                self._games_notes[number] = decisions
            own = replace(shared, decisions=decisions) if decisions else shared
            if number in oddities:
                cut = (1,) if number in cut_short else ()
                own = replace(own, oddities=tuple(oddities[number]), cut_short=cut)
            share_notes(game, own)

    @property
    def length(self) -> int | None:
        """The points that win the match, or None for money."""
        return self._length

    @property
    def variant(self) -> Variant:
        """The rules."""
        return self._variant

    @property
    def players(self) -> tuple[str, str]:
        """White's and Black's names."""
        return self._players

    @property
    def score(self) -> tuple[int, int]:
        """White's and Black's points. The last game may take the winner past `length`."""
        if (result := self._latest_result()) is None:
            return self._settled.score
        white, black = self._settled.score
        return ((white + result.points, black), (white, black + result.points))[result.winner]

    @property
    def is_crawford(self) -> bool:
        """Whether the game in progress, or between games the next one, is the Crawford game."""
        return self._standing().is_crawford

    @property
    def is_over(self) -> bool:
        """Whether a player has won the match. A money session is never over."""
        return self._is_decided(self.score)

    @property
    def winner(self) -> Player | None:
        """Who has won the match, if anyone."""
        score = self.score
        return Player(score[1] > score[0]) if self._is_decided(score) else None

    @property
    def ending(self) -> Ending | None:
        """How the match was decided: as its last game was, or by a forfeit or a ruling after it."""
        if not self.is_over:
            return None
        if result := self._latest_result():
            return result.ending
        return Ending.FORFEIT if isinstance(self._history[-1], MatchForfeited) else Ending.RULING

    @property
    def clock(self) -> Clock | None:
        """The time limits, if there are any."""
        return self._keeper.clock if self._keeper else None

    @property
    def is_paused(self) -> bool:
        """Whether a director has stopped the clocks with `pause`."""
        return self._keeper is not None and self._keeper.is_paused

    @property
    def game(self) -> Game | None:
        """The latest game, finished or not; None before the first."""
        return self._game

    @property
    def games(self) -> tuple[Game, ...]:
        """Every game so far. Each one's ``state.score`` is the score before it."""
        return tuple(entry for entry in self._history if isinstance(entry, Game))

    @property
    def history(self) -> tuple[Game | ScoreSet | GameAbandoned, ...]:
        """The games, and the rulings between them, oldest first."""
        return tuple(self._history)

    def new_game(
        self, dice: DiceSource | None = None, *, first: Player | None = None, cube: int = 1
    ) -> Game:
        """Start the next game, with its own source of dice (by default `RandomDice`).

        The variant says who starts, unless `first` does. A fair dice seed serves one game only.
        `cube` records a roll-off that was held elsewhere: it is the cube's value after any
        automatic doubles.

        >>> match = bg.Match(5, variant=bg.TAVLA)
        >>> match.new_game().adjudicate(bg.Player.BLACK, 1)
        >>> match.new_game(dice=bg.FairDice())
        <Game of tavla: Black is to roll>
        """
        if self._is_playing():
            raise cannot("new_game", *_IN_PROGRESS)
        standing, result = self._standing(), self._latest_result()
        if self._is_decided(standing.score):
            raise cannot("new_game", *_MATCH_OVER)
        winner, rules = result.winner if result else self._last_winner, self._variant
        first = next_starter(rules.winner_starts, winner) if first is None else as_player(first)
        state = opening_like(self._opening, first, *standing)
        if type(cube) is not int or cube != 1:
            turned = Cube(cube)
            if turned.value > (most := 1 << rules.automatic_doubles):
                raise BackgammonError(
                    f"automatic_doubles lets a game start with the cube at {most} at most,"
                    f" not {quote(turned.value)}"
                )
            state = replace(state, cube=turned)
        if isinstance(dice, (FairDice, DiceStream)) and dice.commitment in self._commitments:
            raise InvalidDiceError("this seed is already used in this match; take a new one")
        now = self._keeper.now() if self._keeper else 0.0
        game = Game.from_state(state, dice, players=self._players)
        record = record_of(game)
        share_notes(game, self._shared_notes)
        if self._keeper:
            record.clocks = self._keeper
            if self._length is None:
                self._keeper.refill()
            record.tell_clocks(now)
        if record.stream.commitment is not None:
            self._commitments.add(record.stream.commitment)
        self._settle(standing)
        self._game, self._open = game, record
        self._history.append(game)
        if self._notes.decisions:
            self.notes = self.notes  # Some may be about this game.
        return game

    def view(self, player: Player | None, *, language: str = "en") -> MatchView:
        """The score, the clocks and the latest game's view, as plain JSON data.

        >>> match = bg.Match(5)
        >>> game = match.new_game()
        >>> view = match.view(None)
        >>> view["score"], view["game"]["phase"]
        ([0, 0], 'roll-off')
        """
        names, ending = spoken_names(self._players), self.ending
        return {
            "player": write_player(None if player is None else as_player(player)),
            "players": names_in(language, names),
            "score": list(self.score),
            "length": self._length,
            "is_crawford": self.is_crawford,
            "is_over": self.is_over,
            "winner": write_player(self.winner),
            "ending": None if ending is None else ending.value,
            "status": translate(match_status(self.winner, ending, names), language),
            "clocks": clocks_view(self._keeper) if self._keeper else None,
            "games": len(self.games),
            "game": self._game.view(player, language=language) if self._game else None,
        }

    def time_left(self, player: Player) -> float | None:
        """The seconds in this player's reserve now, without the delay; None if there is no clock.

        >>> bg.Match(5, clock=bg.Clock(reserve=600, delay=12)).time_left(bg.Player.WHITE)
        600.0
        """
        player = as_player(player)
        return self._keeper.reserves(self._keeper.now())[player] if self._keeper else None

    def check_time(self) -> Player | None:
        """Record a loss on time if one is due, and return the player who has lost on time, if any.

        No other call records that loss. Until it is recorded, the game refuses every player's
        action.

        >>> now = 0
        >>> match = bg.Match(5, clock=bg.Clock(reserve=600, delay=12), timer=lambda: now)
        >>> game = match.new_game(first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> now = 612
        >>> match.check_time(), match.score, match.ending
        (Player.WHITE, (0, 5), Ending.TIME)
        """
        if self._keeper and self._open and (late := self._keeper.out_of_time(self._keeper.now())):
            self._open.push("time_out", late)
        result = self._latest_result()
        return result.winner.opponent if result and result.ending is Ending.TIME else None

    def pause(self) -> None:
        """Stop the clocks, as a director. Until `resume`, players can do nothing but add a seed.

        >>> now = 0
        >>> match = bg.Match(5, clock=bg.Clock(reserve=600, delay=12), timer=lambda: now)
        >>> dice = match.new_game(first=bg.Player.WHITE).roll()
        >>> match.pause()
        >>> now = 900
        >>> match.resume()
        >>> match.time_left(bg.Player.WHITE)
        600.0
        """
        self._pause(is_paused=True)

    def resume(self) -> None:
        """Let the clocks go on from where `pause` stopped them."""
        self._pause(is_paused=False)

    def set_time(self, player: Player, seconds: float) -> None:
        """Set this player's reserve, as a director.

        This rescues a player whose time has run out, unless `check_time` has recorded the loss. In
        a money session it is refused between games, because each game has fresh reserves.

        >>> match = bg.Match(5, clock=bg.Clock(reserve=600))
        >>> match.set_time(bg.Player.BLACK, 90)
        >>> match.time_left(bg.Player.BLACK)
        90.0
        """
        keeper = self._clocks()
        if self.is_over:
            raise IllegalActionError(_MATCH_OVER[1], code=_MATCH_OVER[0])
        if self._length is None and not self._is_playing():
            raise IllegalActionError(_NO_GAME[1], code=_NO_GAME[0])
        keeper.set(as_player(player), as_duration(seconds, "seconds"), keeper.now())

    def forfeit(self, player: Player) -> None:
        """Let this player lose the match, during a game or between games.

        In a money session the player loses only the game in progress: a backgammon, or a single
        game if they have borne off a checker, times the cube. The Jacoby rule and a variant without
        backgammons apply as usual.

        >>> match = bg.Match(5)
        >>> match.forfeit(bg.Player.WHITE)
        >>> match.score, match.ending
        ((0, 5), Ending.FORFEIT)
        """
        player = as_player(player)
        if self.is_over:
            raise cannot("forfeit", *_MATCH_OVER)
        if self._open and not self._open.is_over:
            self._open.push("forfeit", player)
        elif self._length is None:
            raise cannot("forfeit", *_NO_GAME)
        else:
            white, black = self.score
            score = (white, self._length) if player is Player.WHITE else (self._length, black)
            self._settle(Standing(score, is_crawford=False))
            self._history.append(MatchForfeited(score, is_crawford=False, player=player))

    def set_score(self, score: Iterable[int], *, is_crawford: bool | None = None) -> None:
        """Set the score between games, as a director. This can end a match, or reopen one.

        By default, `is_crawford` is true if exactly one player needs one point and the Crawford
        game has not been played yet. A game that was abandoned, forfeited or lost on time does not
        count as played.

        >>> match = bg.Match(5)
        >>> match.set_score((4, 2))
        >>> match.score, match.is_crawford
        ((4, 2), True)
        """
        if self._is_playing():
            raise cannot("set_score", *_IN_PROGRESS)
        points = as_score(score)
        if self._is_decided((min(points), 0)):
            raise IllegalActionError("cannot set the score: both players would have won the match")
        is_due = self._is_crawford_next(points, self._last_played_from())
        is_crawford = is_due if is_crawford is None else is_crawford
        self._settle(self._checked(points, is_crawford))
        if is_crawford != is_due:
            self._played_from = None if is_crawford else points
        self._history.append(ScoreSet(points, is_crawford))

    def abandon_game(self) -> None:
        """Rule that the game in progress stays unfinished and scores nothing.

        It keeps its place in `games` with no result, in the phase `ABANDONED`, and refuses all
        further actions.

        >>> match = bg.Match(5)
        >>> game = match.new_game()
        >>> match.abandon_game()
        >>> game.result, match.new_game() is match.games[1]
        (None, True)
        """
        if not self._is_playing():
            raise IllegalActionError("cannot abandon a game: none is in progress")
        if self._keeper:
            self._keeper.hand_to(None, self._keeper.now())
        self._settle(self._settled)
        self._history.append(GameAbandoned())

    def __copy__(self) -> Self:
        # A copy that shared its games would score along with the original.
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        kind = "for money" if self._length is None else f"to {self._length}"
        (white, black), (points, against) = self._players, self.score
        rules = describe(self._variant)
        return f"<Match of {rules} {kind}: {white!r} {points}, {black!r} {against}>"

    def _clocks(self) -> Timekeeper:
        if self._keeper is None:
            raise IllegalActionError(Message("this match has no clocks"), code="no_clock")
        return self._keeper

    def _pause(self, *, is_paused: bool) -> None:
        keeper = self._clocks()
        now, keeper.is_paused = keeper.now(), is_paused
        if self._open:
            self._open.tell_clocks(now)
        else:
            keeper.hand_to(None, now)

    def _settle(self, standing: Standing) -> None:
        """Fix the standing, after which the latest game can no longer change."""
        if result := self._latest_result():
            self._last_winner = result.winner
            if self._settled.is_crawford:
                self._crawford_score = self._settled.score
        self._played_from = self._last_played_from()
        if self._open:
            self._open.close()
        self._settled, self._open = standing, None

    def _latest_result(self) -> Result | None:
        """The result that the settled standing does not include yet."""
        return self._open.state.result if self._open else None

    def _last_played_from(self) -> tuple[int, int] | None:
        # A forfeit or a loss on time ends the match. If the match goes on, it was overruled.
        result = self._latest_result()
        is_played = result is not None and result.ending not in (Ending.FORFEIT, Ending.TIME)
        return (self._crawford_score or self._settled.score) if is_played else self._played_from

    def _standing(self) -> Standing:
        score, before = self.score, self._settled.score
        if score == before:  # Every result is worth a point or more.
            return self._settled
        # A director may set the score back, but a match has only one Crawford game. A save does
        # not store this flag, so a change here would change how old saves replay.
        return Standing(score, self._is_crawford_next(score, self._crawford_score or before))

    def _is_crawford_next(self, score: tuple[int, int], before: tuple[int, int] | None) -> bool:
        return is_crawford_next(self._variant.crawford, self._length, score, before)

    def _checked(self, score: tuple[int, int], is_crawford: bool) -> Standing:
        check_type("is_crawford", is_crawford, bool)
        check_match(score, self._length, is_crawford, self._variant)
        return Standing(score, is_crawford)

    def _is_decided(self, score: tuple[int, int]) -> bool:
        return self._length is not None and max(score) >= self._length

    def _is_playing(self) -> bool:
        return self._open is not None and not self._open.is_over


def saved_parts(match: Match) -> tuple[Standing, Timekeeper | None]:
    """What a save needs beside the public properties: the first standing, and the clocks."""
    return match._start, match._keeper  # noqa: SLF001


def start_clocks(match: Match, keeper: Timekeeper) -> None:
    """Give a match that was replayed from a save its clocks, as they stood."""
    keeper.resume()
    match._keeper = keeper  # noqa: SLF001
    for game in match.games:
        record_of(game).clocks = keeper
