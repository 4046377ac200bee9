"""A file's remarks, tied to the decisions of the replay."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from backgammon._analysis.stakes import Stakes, has_match_chances
from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, FormatError, quote
from backgammon._rules.advice import CubeAdvice, RankedPlay
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.notes import NO_NOTES, Note, Notes
from backgammon._rules.state import GameState, offers_made
from backgammon.formats._replay import board
from backgammon.formats._replay.entries import Remark, WrittenCandidate
from backgammon.formats._save.field import Field
from backgammon.formats._save.values import read, write

# Not the middle of a range such as 05.03.2024-07.03.2024.
_YEAR_FIRST = re.compile(
    r"(?<![0-9])(?<![0-9][-./])([0-9]{4})[-./]([0-9]{1,2})[-./]([0-9]{1,2})(?![0-9])"
)


def notes_to_write(loaded: Match | Game | GameState, notes: Notes | None) -> Notes:
    """The notes that a caller gives, or else its own. Each must have its place in a game."""
    notes = loaded.notes if notes is None else notes
    check_type("notes", notes, Notes)
    if notes is NO_NOTES:
        return notes
    # Anyone can make notes. A save's reader checks the type of each field.
    facts: Notes = read(Notes, Field(write(replace(notes, decisions=())), "notes"))
    if not isinstance(loaded, GameState) and (why := why_no_rename(loaded, facts)):
        raise FormatError(why, code="note_players")
    games = loaded.games if isinstance(loaded, Match) else (loaded,)
    # A note may also be about the decision that comes after the last event.
    last = [record_of(game).count if isinstance(game, Game) else 0 for game in games]
    for note in notes.decisions:
        check_type("each of notes.decisions", note, Note)
        if note.game not in range(1, len(last) + 1):
            raise FormatError(f"a note points nowhere: there is no game {quote(note.game)}")
        if note.index not in range(last[note.game - 1] + 1):
            why = f"game {note.game} has the indexes 0 to {last[note.game - 1]}"
            raise FormatError(f"a note points nowhere: {why}, not {quote(note.index)}")
    return replace(facts, decisions=notes.decisions)


def why_no_rename(played: Match | Game, notes: Notes) -> str:
    """What to say if the notes give other names than the players have; otherwise empty."""
    # A game that starts from a position has the names of that position in its notes.
    inherited = played.notes.players if isinstance(played, Game) else None
    if notes.players in (None, played.players, inherited):
        return ""
    return "notes.players is only for a position, and renames nobody: edit the names in the file"


def by_decision(notes: Notes) -> dict[int, dict[int, Note]]:
    """The notes by game, and within it by index."""
    games: dict[int, dict[int, Note]] = {}
    for note in notes.decisions:
        game = games.setdefault(note.game, {})
        game[note.index] = merged([game[note.index], note]) if note.index in game else note
    return games


def read_date(text: str) -> datetime.date | None:
    """The first date in the text: with its year first, or else with its day first and dots.

    Other forms, such as 03/04/2024, are read only if the day cannot be taken for the month.
    """
    if found := _YEAR_FIRST.search(text):
        year, month, day = map(int, found.groups())
    elif found := re.search(r"\b([0-9]{1,2})([-./])([0-9]{1,2})\2([0-9]{4})\b", text):
        day, month, year = map(int, found.group(1, 3, 4))
        if found[2] != "." and day != month and max(day, month) <= 12:
            return None
        if month > 12:
            day, month = month, day
    else:
        return None
    try:
        return datetime.date(year, month, day)
    except ValueError:
        return None


def is_only_a_date(text: str) -> bool:
    """Whether `read_date` gives all that the text says."""
    return bool(re.fullmatch("[0-9]+[-./][0-9]+[-./][0-9]+", text.strip()) and read_date(text))


def as_note(remark: Remark, state: GameState, game: int, index: int) -> Note:
    """The remark, without any analysis that does not fit the state in which it is made."""
    cube = _cube(remark, state)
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


def match_stakes(state: GameState) -> Stakes | None:
    """What turns equities into chances to win the match; None for money, and beyond the table."""
    if not has_match_chances(state):
        return None
    if not state.variant.crawford:  # GNU Backgammon has only the table for the Crawford rule.
        state = replace(state, variant=replace(state.variant, crawford=True))
    return Stakes.of(state)


def _cube(remark: Remark, state: GameState) -> CubeAdvice | None:
    if (cube := remark.cube) is None:
        return None
    offers = offers_made(state)
    if not (state.can_double or offers) or cube.is_beaver != (offers > 1):
        return None
    if cube.is_beaver:
        return replace(cube, can_beaver=state.can_raccoon, is_beaver=state.beaver_pending)
    no_double, double_take = cube.no_double, cube.double_take
    if remark.has_match_chances:
        if (stakes := match_stakes(state)) is None:
            return None
        no_double, double_take = (stakes.normalised(2 * p - 1) for p in (no_double, double_take))
    figures = no_double, double_take, cube.probabilities, cube.level, cube.games
    can_beaver = state.variant.beavers and Stakes.of(state).can_beaver
    return CubeAdvice(*figures, can_beaver=can_beaver, cube_is_dead=state.cube_is_dead)


def _candidates(written: Sequence[WrittenCandidate], state: GameState) -> Iterator[RankedPlay]:
    if state.dice is None:
        return
    plays, parse, dice = state.legal_plays(), state.position.parse_play, state.dice
    for given, equity, probabilities, level, games in written:
        # An illegal play that stood is among the candidates, and is no `Play`.
        try:
            play = parse(given, dice) if isinstance(given, str) else board.find_play(plays, given)
        except BackgammonError:
            continue
        if play:
            plies = int(level[0]) if level[1:5] == "-ply" and level[0].isdecimal() else 0
            yield RankedPlay(play, equity, probabilities, level, games, plies=plies)
