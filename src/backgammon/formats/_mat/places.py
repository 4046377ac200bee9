"""Ties a comment in a transcript's header to its move, even if the game has been edited.

Each comment carries a checksum of its game's rolls. Its place is certain only while that fits.
"""

import bisect
import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from backgammon._base.errors import quote

_SIDES = ("White", "Black")
_END = "end"
_ABOUT_A_MOVE = re.compile(
    r"Game ([0-9]{1,5}),? (position|roll|move) ([0-9]{1,9})"
    r"(?: \(([^()]*?)(?:(?:, )?rolls ([0-9a-f]{8}))?\))?: ?(.*)",
    re.IGNORECASE | re.ASCII,
)

Spot: TypeAlias = tuple[str, int]
"""The nth "move" of a game, its "roll", or the nth "position" that is set."""


class Place(NamedTuple):
    """What a comment is about. Release 2.0 wrote only the part and the number."""

    part: str
    number: int
    move: str = ""
    checksum: str = ""

    def __str__(self) -> str:
        move = f"{self.move}, " if self.move else ""
        return f"{self.part} {self.number} ({move}rolls {self.checksum})"


def read_place(text: str) -> tuple[int, Place, str] | None:
    """The game, the place and the comment, if the text begins with a place."""
    if about := _ABOUT_A_MOVE.fullmatch(text):
        game, part, number, move, checksum, comment = about.groups("")
        return int(game), Place(part.lower(), int(number), move, checksum.lower()), comment
    return None


class Moves:
    """A game's moves, each given as its column and its text, and how many positions it sets."""

    def __init__(self, moves: Iterable[tuple[int, str]], positions: int) -> None:
        self._labels = [_label(side, text) for side, text in moves] + [_END]
        self._positions = positions
        rolls = " ".join([*map(_roll_of, self._labels), str(positions)])
        self._checksum = f"{zlib.crc32(rolls.encode(errors='replace')):08x}"

    def place(self, part: str, number: int) -> Place:
        move = "" if part == "position" else self._labels[number - 1]
        return Place(part, number, move, self._checksum)

    def find(self, comments: dict[Place, list[str]]) -> tuple[list[Spot], list[str]]:
        """Where each comment goes, and the oddities for all that are not certain."""
        numbers: dict[str, list[int]] = {}
        for number, label in enumerate(self._labels, 1):
            for key in {label, _roll_of(label)}:
                numbers.setdefault(key, []).append(number)
        spots, oddities, guessed = list[Spot](), list[str](), list[str]()
        for place, lines in comments.items():
            part, number, move, checksum = place
            if move[:1].isdecimal() and 1 <= number < len(self._labels):
                # A roll that is quoted without a player belongs to the player of that move.
                move = f"{self._labels[number - 1].partition(' ')[0]} {move}"
            fits = self._fits(place._replace(move=move))
            if fits and checksum in ("", self._checksum):
                spots.append((part, number))
            elif fits and part == "position":
                spots.append((part, number))
                guessed.append(lines[0])
            elif part != "position" and (alike := numbers.get(move) or numbers.get(_roll_of(move))):
                spots.append(("move" if move == _END else part, _nearest(alike, number)))
                guessed.append(lines[0])
            else:
                spots.append(("move", len(self._labels)))
                about = quote(move) if move else f"{part} {number}"
                why = f"the comment {quote(lines[0])} is about {about}, which cannot be found"
                oddities.append(f"{why}; it is put at the end of the game")
        if guessed:
            more = f" (and of {len(guessed) - 1:,} more)" if len(guessed) > 1 else ""
            oddities.append(
                f"the place of the comment {quote(guessed[0])}{more} is a guess: its number or its"
                " checksum does not fit the game's rolls and cube actions"
            )
        return spots, oddities

    def _fits(self, place: Place) -> bool:
        """Whether the game has this number, with the same player and roll if they are given."""
        part, number, move, _ = place
        last = {"move": len(self._labels), "roll": len(self._labels) - 1}.get(part, self._positions)
        if not move or part == "position":
            return (0 if part == "move" else 1) <= number <= last
        return 1 <= number <= last and _roll_of(self._labels[number - 1]) == _roll_of(move)


def _label(side: int, text: str) -> str:
    """A move as a comment quotes it, such as ``White 42: 8/4 6/4``."""
    return " ".join([_SIDES[side], *text.partition("(")[0].split()]).rstrip("!? ")


def _roll_of(label: str) -> str:
    """The player and the roll, higher die first, or else the player and the cube action."""
    side, _, rest = label.title().partition(" ")
    word = rest.partition(" ")[0].rstrip(":")
    return f"{side} {''.join(sorted(word, reverse=True)) if word.isdecimal() else word}"


def _nearest(numbers: list[int], number: int) -> int:
    """Of two that are equally near, the later: an edit more often adds a line than deletes one."""
    after = bisect.bisect(numbers, number)
    around = numbers[max(after - 1, 0) : after + 1]
    return min(reversed(around), key=lambda each: abs(each - number))
