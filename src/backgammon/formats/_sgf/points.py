"""Points as letters: ``a`` to ``x`` are White's 1 to 24, ``y`` is the bar and ``z`` is off."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

from backgammon._base.errors import FormatError, quote
from backgammon._board.position import Play, Position
from backgammon._board.row import BAR, OFF, sides
from backgammon._rules.player import Player
from backgammon.formats._replay import board
from backgammon.formats._replay.tags import VARIATIONS

Checkers: TypeAlias = Sequence[list[str]]
"""For each player, the letter of each checker."""

CUBE_OWNER = re.compile("[wbcn]?", re.IGNORECASE)
COLOURS = "WB"
PLAYERS = dict(zip(COLOURS, Player, strict=True))

_PLACES = re.compile(r"([a-z])(?: *: *([a-z]))?")
_MOST_PLACES = 1_000
_POINTS = string.ascii_lowercase[:24]
# For each player, by that player's own numbering.
LETTERS = (f"z{_POINTS}y", f"z{_POINTS[::-1]}y")
# Each move's two letters, by its player, source, die and hit.
MOVES = [
    [[[own[source] + own[max(source - die, OFF)]] * 2 for die in range(7)] for source in range(26)]
    for own in LETTERS
]


def write_moves(play: Play, player: Player) -> str:
    return "".join(MOVES[player][source][die][hit] for source, _, die, hit in play.moves)


def read_places(values: list[str]) -> list[str]:
    """The letters of a list of points, in which ``a:c`` is a range."""
    places: list[str] = []
    for value in filter(None, map(str.strip, values[:_MOST_PLACES])):
        if (found := _PLACES.fullmatch(value)) is None:
            raise FormatError(f"{quote(value)} is not a point")
        first, last = sorted((found[1], found[2] or found[1]))
        places += map(chr, range(ord(first), ord(last) + 1))
    return places


def cells_but(cleared: set[str]) -> frozenset[int]:
    """The cells of a board that these letters do not stand for. ``y`` is both bars."""
    return frozenset(cell for cell, letter in enumerate(f"y{_POINTS}y") if letter not in cleared)


def read_board(white: list[str], black: list[str]) -> bytes:
    """The board, as White sees it, with a checker on each letter."""
    cells = [0] * (BAR + 1)
    for player, places in zip(Player, (white, black), strict=True):
        sign = -1 if player is Player.BLACK else 1
        for letter in places:
            point = LETTERS[player].index(letter)
            if point != OFF:
                cell = point if sign > 0 else BAR - point
                if cells[cell] * sign < 0:
                    raise FormatError(f"both sides have checkers on {quote(letter)}")
                cells[cell] += sign
    return board.pack(cells)


def may_be_play(before: Checkers | None, after: Checkers, player: Player) -> bool:
    """Whether the player has moved, legally or not, and the opponent has at most been hit.

    With no board before, it is the starting position of any variation.
    """
    if before is None:
        return any(may_be_play(start, after, player) for start in _STARTS)
    old, new = Counter(before[player.opponent]), Counter(after[player.opponent])
    is_only_hit = old.total() == new.total() and set(new - old) <= {"y"}
    has_moved = sorted(before[player]) != sorted(after[player])
    return is_only_hit and has_moved and after[player].count("y") <= before[player].count("y")


def _checkers_of(as_white_sees: Position) -> Checkers:
    return [
        [own[point] for point in range(1, BAR + 1) for _ in range(counts[point])]
        for own, counts in zip(LETTERS, sides(bytes(as_white_sees)), strict=True)
    ]


_STARTS = [_checkers_of(variant.start) for variant in VARIATIONS.values()]


def write_board(as_white_sees: Position) -> str:
    """The properties that clear the board and set this one."""
    text = "AE[a:y]"
    for player, counts in zip(Player, sides(bytes(as_white_sees)), strict=True):
        letters = "".join(f"[{LETTERS[player][n]}]" * counts[n] for n in range(1, BAR + 1))
        text += f"A{COLOURS[player]}{letters}" if letters else ""
    return text
