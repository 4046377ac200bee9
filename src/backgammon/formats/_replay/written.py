"""A match as a file tells it, not yet checked against the rules. A `line` says where it stands."""

import dataclasses
import unicodedata
from typing import Literal, NamedTuple

from backgammon._base.errors import FormatError
from backgammon._rules.notes import NO_NOTES, Notes
from backgammon._rules.player import Player
from backgammon._rules.variant import TOURNAMENT, Variant
from backgammon.formats._replay.entries import CubeTurn, Entry, Remark, SetUp
from backgammon.formats._replay.turns import Roll, other_entries

MAX_GAMES = 10_000
MAX_DIGITS = 200
MAX_LENGTH = 999_999_999


def digits(points: int) -> str:
    """Points as they are written, if they can be read back."""
    if points >= 10**MAX_DIGITS:
        raise FormatError(f"a file holds numbers of up to {MAX_DIGITS} digits")
    return str(points)


def composed(*names: str) -> list[str]:
    """Names in a form to compare: Unicode can spell é as one character or as two."""
    return [unicodedata.normalize("NFC", name) for name in names]


class Outcome(NamedTuple):
    """A game's result as written."""

    line: int
    winner: Player
    points: int
    """0 if the file names only the winner."""
    is_certain: bool = True
    """False if the layout does not really show the winner, so that other evidence comes first."""
    doubt: str = ""
    """What to report if there is no other evidence."""
    is_beside_play: bool = False
    """Whether it shares a row with the last play, where some programs put it whoever has won."""


class Tag(NamedTuple):
    """A rule or a ruling, as text. `tags` has the names."""

    line: int
    text: str


@dataclasses.dataclass(slots=True)
class WrittenGame:
    line: int
    score: tuple[int, int] | None = None
    score_line: int = 0
    tags: dict[str, Tag] = dataclasses.field(default_factory=dict)
    entries: list[Entry] = dataclasses.field(default_factory=list)
    outcome: Outcome | None = None
    shows_resignation: bool = False
    """Whether the offer itself is written. Programs also call a game resigned that just stops."""
    has_rejected_resignation: bool = False
    ends_match: bool = False
    """Whether the result says that it also wins the match."""
    oddities: list[tuple[int, str]] = dataclasses.field(default_factory=list)
    """What the reader itself found odd, with the line."""

    def first_turns(self) -> dict[str, CubeTurn]:
        """The game's first cube action of each kind."""
        turns = {}
        for entry in reversed(other_entries(self.entries)):
            if type(entry) is CubeTurn:
                turns[entry.action] = entry
        return turns

    def opening(self) -> tuple[SetUp | None, object]:
        """The set-up with which the game begins, if it does, and the entry after that."""
        if self.entries and isinstance(self.entries[0], Roll):
            return None, self.entries[0]
        entries = (entry for entry in self.entries if not isinstance(entry, Remark))
        first = next(entries, None)
        return (first, next(entries, None)) if isinstance(first, SetUp) else (None, first)


@dataclasses.dataclass
class WrittenMatch:
    line: int
    length: int
    """0 is money."""
    names: tuple[str, str]
    tags: dict[str, Tag] = dataclasses.field(default_factory=dict)
    games: list[WrittenGame] = dataclasses.field(default_factory=list)
    notes: Notes = NO_NOTES
    other_tags: list[tuple[str, str]] = dataclasses.field(default_factory=list)
    """The tags that are not read, which a reader collects here for `notes`."""
    oddities: list[tuple[int, str]] = dataclasses.field(default_factory=list)
    holds: Literal["Match", "Game", "Position"] | None = None
    """None leaves it to the replay: a match, unless only a lone game can start as this does."""
    unit: str = "line"
    usual_rules: Variant = TOURNAMENT
    """The rules that neither the tags nor the caller give."""
