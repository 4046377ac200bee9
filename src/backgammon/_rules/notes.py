"""What a file says about a match, a game or a position, besides the moves."""

import datetime
from dataclasses import dataclass, field, replace
from typing import Self

from backgammon._rules.advice import CubeAdvice, RankedPlay


@dataclass(frozen=True, slots=True)
class Note:
    """What a file says about one decision.

    The choice not to double belongs to the ``Rolled`` event, and a play to its ``Played`` event.

    >>> from backgammon.formats import notes
    >>> notes.Note(game=1, index=5, comment="Too bold.", mark="bad").mark
    'bad'
    """

    game: int
    """The game's number in a match's notes, from 1. In those of a game or a position it is 1."""
    index: int
    """How many events of ``game.history`` came before the decision; 0 for a position.

    A comment after the last event, as in a game that is empty or cut short, may have the index
    ``len(game.history)``. No event has that index.
    """
    comment: str = ""
    """Plain text."""
    candidates: tuple[RankedPlay, ...] = ()
    """The plays, with the program's choice first.

    A later play may show more equity, because it was searched less deeply.
    """
    cube: CubeAdvice | None = None
    """The analysis of the cube."""
    mark: str | None = None
    """For a mistake: ``"doubtful"``, ``"bad"`` or ``"very bad"``."""
    luck: float | None = None
    """For a play, how much better the roll was than the average roll, in equity."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Notes:
    """All that a file says about a match, a game or a position. What it does not say is empty.

    >>> from dataclasses import replace
    >>> from backgammon.formats import mat
    >>> match = bg.Match(5)
    >>> match.notes = replace(match.notes, place="Izmir", tags=(("Table", "3"),))
    >>> mat.loads(mat.dumps(match)).notes.place
    'Izmir'
    """

    event: str = ""
    """The tournament or the occasion."""
    round: str = ""
    """The round of that event."""
    place: str = ""
    """The town, the club or the site."""
    date: datetime.date | None = None
    """The day of play. Of a ``datetime``, only the day is kept."""
    annotator: str = ""
    """Who recorded or commented on it."""
    comment: str = ""
    """The comment on the whole match, game or position, as plain text."""
    players: tuple[str, str] | None = None
    """White's and Black's names, if the file holds a position: a `GameState` has no names."""
    decisions: tuple[Note, ...] = field(default=(), repr=False)
    """A note for each decision that has a comment or analysis, in the order of play."""
    tags: tuple[tuple[str, str], ...] = ()
    """The name and value of each tag that the library has no use for, such as ``Match ID``."""
    cube_is_assumed: bool = field(default=False, compare=False, repr=False)
    """True if nothing shows that there was a cube: no rule in the file, `variant` or double."""
    left_out: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """What the file held that was not read, such as ``"side variations"``."""
    oddities: tuple[tuple[int, str], ...] = field(default=(), compare=False, repr=False)
    """For each oddity of the file: its game's number, or 0 for the header, and its text."""
    cut_short: tuple[int, ...] = field(default=(), compare=False, repr=False)
    """The numbers of the games whose file has more moves, which could not be replayed."""

    def __post_init__(self) -> None:
        if isinstance(self.date, datetime.datetime):
            object.__setattr__(self, "date", self.date.date())

    def __deepcopy__(self, memo: object) -> Self:
        # Notes never change, and analysis takes far longer to copy than its game.
        return self


NO_NOTES = Notes()


def shared_with_games(notes: Notes) -> Notes:
    """The part of a match's notes that is also true of each of its games."""
    names = "event", "round", "place", "date", "annotator", "tags"
    return Notes(**{name: getattr(notes, name) for name in names})


def with_comment(notes: Notes, index: int, text: str) -> Notes:
    """A game's notes, with one more line in the comment on the event of this index."""
    decisions = list(notes.decisions)
    place = len(decisions)
    while place and decisions[place - 1].index > index:
        place -= 1
    if place and (old := decisions[place - 1]).index == index:
        decisions[place - 1] = replace(old, comment=f"{old.comment}\n{text}".removeprefix("\n"))
    else:
        decisions.insert(place, Note(1, index, text))
    return replace(notes, decisions=tuple(decisions))


def cut_at(notes: Notes, count: int, on_position: str) -> Notes:
    """A game's notes after its history is cut to `count` events.

    The decision that is open again keeps its analysis, and the part of its comment that is
    `on_position`. It loses the notes on the choice that was made.
    """
    if not (notes.decisions or notes.cut_short):
        return notes
    kept = [note for note in notes.decisions if note.index < count]
    for note in notes.decisions:
        comment = on_position if on_position in note.comment else ""
        if note.index == count and (note.candidates or note.cube or comment):
            kept.append(replace(note, comment=comment, mark=None))
    return replace(notes, decisions=tuple(kept), cut_short=())


def in_game(note: Note, game: int) -> Note:
    """The same note, with another game's number."""
    if note.game == game:
        return note
    return Note(game, note.index, note.comment, note.candidates, note.cube, note.mark, note.luck)
