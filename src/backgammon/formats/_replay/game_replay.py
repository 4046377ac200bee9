"""The turns of one written game, played through the rules."""

import contextlib
from collections.abc import Callable

from backgammon._base import errors
from backgammon._base.errors import BackgammonError, FormatError, IllegalActionError, quote
from backgammon._board.dice import Dice
from backgammon._board.notation import read_legs
from backgammon._board.position import Plays
from backgammon._rules.game import Game, record_of
from backgammon._rules.notes import Note
from backgammon._rules.player import Player
from backgammon._rules.state import GameState, Phase, offers_made
from backgammon.formats._replay import board
from backgammon.formats._replay.entries import CubeTurn, Entry, Remark, SetUp, Unreadable
from backgammon.formats._replay.remarks import as_note, match_stakes
from backgammon.formats._replay.tags import word
from backgammon.formats._replay.turns import Roll, push_turns
from backgammon.formats._replay.written import WrittenGame

_STOPPED = "the game is replayed up to here"
_HALF_A_PLAY = (errors.Reason.MORE_DICE, errors.Reason.LARGER_DIE)


class GameReplay:
    """Plays a written game on one that has just begun, and reports whatever the rules refuse."""

    has_stopped = has_lost_analysis = False
    # After an invalid cube action, the written points cannot be checked.
    cube_is_invalid = False

    def __init__(
        self, game: Game, written: WrittenGame, number: int, report: Callable[[int, str], None]
    ) -> None:
        self.game, self.record, self.written = game, record_of(game), written
        self.number, self.report = number, report
        self.notes: list[Note] = []
        self._beavers, self._unanswered = 0, set(word(written.tags, "Unanswered").split())

    def play_entries(self) -> None:
        """Roll, play and double as written, as far as the board can follow."""
        record, entries, outcome = self.record, self.written.entries, self.written.outcome
        self._index = -1
        # Ordinary turns are pushed in bulk. This loop handles each entry that stops the bulk push.
        while True:
            self._index, self._is_rolled = push_turns(record, entries, self._index + 1)
            if self._index == len(entries):
                break
            try:
                self._follow(entry := entries[self._index])
            except BackgammonError as error:
                assert not isinstance(entry, Remark)
                self.report(entry.line, f"cannot replay {self._shown(entry)}: {error}; {_STOPPED}")
                self.has_stopped = True
                self._keep_later_comments()
                return
        state = record.state
        is_raccooned = state.double_pending and offers_made(state) == 3
        # GNU Backgammon leaves out the take of a raccoon. Our own files, with "Ending", do not.
        is_open = is_raccooned and "ending" not in self.written.tags
        if outcome and is_open and outcome.points % (2 * state.cube.value) == 0:
            self._answer_double(outcome.line)

    def _keep_later_comments(self) -> None:
        """The comments on what cannot be replayed go to the end of the game."""
        # A roll that was made has had its remark.
        for entry in self.written.entries[self._index + self._is_rolled :]:
            remark = entry.remark if isinstance(entry, Roll) else entry
            if isinstance(remark, Remark) and remark.comment:
                self.notes.append(Note(self.number, self.record.count, remark.comment))

    def _follow(self, entry: Entry) -> None:
        record = self.record
        if type(entry) is Remark:
            self.notes.append(as_note(entry, record.state, self.number, record.count))
            if entry.has_match_chances and entry.cube and not match_stakes(record.state):
                self.has_lost_analysis = True
        elif type(entry) is SetUp:
            self._set_up(entry)
        elif record.is_over:
            raise IllegalActionError("the game is already over")
        elif isinstance(entry, Roll):
            if not self._is_rolled:
                self._answer_double(entry.line)
                Dice(*entry.thrown)  # Report an impossible die before a roll that is out of turn.
                record.push("roll", entry.player, entry.thrown)
                self._is_rolled = True
            if entry.remark:
                self._follow(entry.remark)
            if entry.is_played:
                self._play(entry, record.state)
        elif type(entry) is CubeTurn:
            self._turn_cube(entry)
        elif type(entry) is Unreadable:
            raise FormatError(entry.why)

    def _is_last(self) -> bool:
        """Whether nothing but remarks follows the present entry."""
        entries = self.written.entries
        return all(type(entries[at]) is Remark for at in range(self._index + 1, len(entries)))

    def _answer_double(self, line: int) -> None:
        if self.game.phase is Phase.DOUBLE:
            # GNU Backgammon does not write that a raccoon is taken.
            if offers_made(self.game.state) == 1:
                self.report(line, "the double has no answer; read as taken")
            self.game.take()

    def _play(self, entry: Roll, state: GameState) -> None:
        if entry.after and (play := board.find_play(state.legal_plays(), entry.after)):
            self.game.play(play)
        elif not entry.text:
            self._play_nothing(entry, state.legal_plays())
        else:
            try:
                self.game.play(entry.text)
            except BackgammonError as error:
                self._play_oddly(entry, error)

    def _play_oddly(self, entry: Roll, error: BackgammonError) -> None:
        """Moves that are not the notation of one legal play. They may still lead to its board."""
        game, plays = self.game, self.game.legal_plays()
        if not (legs := read_legs(entry.text or "")):
            return self._play_nothing(entry, plays)
        play = None
        with contextlib.suppress(FormatError):
            play = board.find_play(plays, board.moved(game.position, legs))
        if play is None and isinstance(error, errors.AmbiguousPlayError):
            play = game.position.parse_play(error.choices[0], plays[0].dice)
            self._note(entry, f"leaves open which blot is hit; read as {play}")
        is_half = isinstance(error, errors.IllegalPlayError) and error.reason in _HALF_A_PLAY
        if play is not None:
            game.play(play)
        # Someone may have resigned in the middle of the last play.
        elif not (is_half and self._is_last() and self.written.outcome):
            self._set_board(board.moved(game.position, legs))
            self._note(entry, f"is not a legal play: {error}; it stands")
        return None

    def _play_nothing(self, entry: Roll, plays: Plays) -> None:
        is_unknown = entry.text is None
        if self._is_last() and (is_unknown or not (entry.text or plays[0].is_pass)):
            return  # The player rolled and then resigned, or the record ends.
        if plays[0].is_pass or (is_unknown and len(plays) == 1):
            self.game.play(plays[0])
        elif is_unknown:
            raise IllegalActionError("the play is not recorded")
        else:
            self._set_board(board.board_of(self.game.position.flip()))
            self._note(entry, "has no play although it can move; it stands")

    def _set_up(self, entry: SetUp) -> None:
        game, dice = self.game, self.game.dice
        self._answer_double(entry.line)
        if entry.board is not None:
            mover = game.turn.opponent if dice else game.turn
            given = board.set_up(entry, game.state)
            given = given if mover is Player.WHITE else board.turned(given)
            if dice or given != board.board_of(game.position):
                is_start = game.state.is_opening
                self._set_board(given)
                if dice:
                    self.report(entry.line, f"the play of {dice} is marked illegal; it stands")
                elif not is_start:
                    self.report(entry.line, "the position is changed before the roll")
        if entry.cube and entry.cube != game.cube:
            cube = f"the cube is set to {quote(entry.cube.value)}"
            self._report_invalid_cube(entry.line, f"{cube}, and only a double can turn it here")

    def _set_board(self, cells: bytes) -> None:
        """Rule that the next mover sees this board."""
        game = self.game
        totals = (game.position.flip() if game.dice else game.position).checkers
        game.set_position(board.position_of(cells, totals))

    def _turn_cube(self, entry: CubeTurn) -> None:
        game, action, state = self.game, entry.action, self.game.state
        self._beavers += action == "beaver"
        if action == "take" and state.beaver_pending and str(self._beavers) in self._unanswered:
            return  # This take was written only because GNU Backgammon needs one.
        try:
            if action == "beaver" and state.double_pending and state.match_length:
                game.take(by=entry.player)
                raise IllegalActionError("a match has no beavers, so it is read as a take")
            self.record.push(action, entry.player)
            due = game.cube.value << game.state.double_pending
            if entry.value not in (None, due):
                raise IllegalActionError(f"the cube goes to {quote(due)}")
        except IllegalActionError as error:
            why = f"{self._shown(entry)} is not a valid cube action here: {error}"
            self._report_invalid_cube(entry.line, why)

    def _report_invalid_cube(self, line: int, why: str) -> None:
        if not self.cube_is_invalid:
            self.report(line, f"{why}; the written result stands")
        self.cube_is_invalid = True

    def _note(self, entry: Roll, what: str) -> None:
        self.report(entry.line, f"{self._shown(entry)} {what}")

    def _shown(self, entry: Entry) -> str:
        match entry:
            case Roll(thrown=(one, other)) if not self._is_rolled:
                return f"the roll {one}{other}"
            case Roll(thrown=(one, other), text=text):
                return quote(f"{one}{other}: {'???' if text is None else text}".rstrip())
            case Unreadable(text=text):
                return quote(text)
            case SetUp():
                return "the position that is set"
        return quote(str(entry))
