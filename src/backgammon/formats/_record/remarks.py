"""A file's remarks, tied to the decisions of the replay and kept beside what is loaded."""

import contextlib
import dataclasses
import datetime
import re
from collections.abc import Iterator, Sequence

from backgammon._analysis.match_equity import TABLE_SIZE, with_cube
from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError
from backgammon._rules import state as rules
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon.formats._record import board
from backgammon.formats._record.entries import Remark, Weighed
from backgammon.formats.notes import Candidate, CubeAnalysis, Note, Notes, of


class GameState(rules.GameState):
    """A state with room for its file's notes, and otherwise the same as a plain one."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, rules.GameState) and _fields(self) == _fields(other)

    __hash__ = rules.GameState.__hash__


def attach(loaded: Match | Game | rules.GameState, notes: Notes) -> Match | Game | rules.GameState:
    """What was loaded, such that `notes.of` finds these notes."""
    if isinstance(loaded, rules.GameState):
        loaded = GameState(**_fields(loaded))  # type: ignore[arg-type]
    vars(loaded)["_notes"] = notes
    return loaded


def notes_to_write(loaded: Match | Game | rules.GameState, notes: Notes | None) -> Notes:
    """The notes that a caller gives, or else those that came with the file."""
    if notes is None:
        return of(loaded)
    check_type("notes", notes, Notes)
    return notes


def by_decision(notes: Notes) -> dict[int, dict[int, Note]]:
    """The notes by game, and within it by index."""
    games: dict[int, dict[int, Note]] = {}
    for note in notes.decisions:
        check_type("each of notes.decisions", note, Note)
        game = games.setdefault(note.game, {})
        game[note.index] = merged([game[note.index], note]) if note.index in game else note
    return games


def read_date(text: str) -> datetime.date | None:
    """The first date in the text that has its year first. Other orders are ambiguous."""
    found = re.search(r"([0-9]{4})[-./]([0-9]{1,2})[-./]([0-9]{1,2})", text)
    try:
        return datetime.date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def as_note(remark: Remark, state: rules.GameState, game: int, index: int) -> Note:
    """The remark, without any analysis that does not fit the state in which it is made."""
    cube = remark.cube if state.can_double or state.double_pending else None
    if cube and cube.match_chances:
        cube = _with_equities(cube, cube.match_chances, state)
    candidates = tuple(_candidates(remark.candidates, state)) if remark.candidates else ()
    return Note(game, index, remark.comment, candidates, cube, remark.mark, remark.luck)


def merged(notes: Sequence[Note]) -> Note:
    """Several notes about one decision as one."""
    if len(notes) == 1:
        return notes[0]
    return Note(
        notes[0].game,
        notes[0].index,
        "\n".join(note.comment for note in notes if note.comment),
        next((note.candidates for note in notes if note.candidates), ()),
        next((note.cube for note in notes if note.cube), None),
        next((note.mark for note in notes if note.mark), None),
        next((note.luck for note in notes if note.luck is not None), None),
    )


def match_stakes(state: rules.GameState) -> tuple[float, float] | None:
    """The chances in the match of the player on turn, after winning and after losing the cube.

    None for money, and at a score beyond the table.
    """
    if state.match_length is None:
        return None
    mine, theirs = (state.match_length - state.score[p] for p in (state.turn, state.turn.opponent))
    if max(mine, theirs) > TABLE_SIZE:
        return None
    post_crawford = 1 in (mine, theirs) or not state.variant.crawford

    def after_a_win(away: int, other_away: int) -> float:
        away -= state.cube.value
        return with_cube(away, other_away, post_crawford=post_crawford) if away > 0 else 1.0

    return after_a_win(mine, theirs), 1 - after_a_win(theirs, mine)


def _with_equities(
    cube: CubeAnalysis, chances: tuple[float, float], state: rules.GameState
) -> CubeAnalysis | None:
    if (stakes := match_stakes(state)) is None:
        return None
    won, lost = stakes
    no_double, double_take = ((2 * chance - won - lost) / (won - lost) for chance in chances)
    return dataclasses.replace(cube, no_double=no_double, double_take=double_take)


def _candidates(weighed: Sequence[Weighed], state: rules.GameState) -> Iterator[Candidate]:
    if state.dice is None:
        return
    plays = state.legal_plays()
    for after, *figures in weighed:
        # An illegal play that stood is among the candidates, and is no `Play`.
        with contextlib.suppress(BackgammonError):
            if isinstance(after, str):
                after = board.moved(state.position, board.read_legs(after))
            if play := board.find_play(plays, after):
                yield Candidate(play, *figures)  # type: ignore[arg-type]


def _fields(state: rules.GameState) -> dict[str, object]:
    return {field.name: getattr(state, field.name) for field in dataclasses.fields(state)}
