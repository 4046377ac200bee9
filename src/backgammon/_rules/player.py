"""The two players, and the pairs of values that they index."""

from collections.abc import Iterable
from typing import SupportsIndex

from backgammon._base.checks import as_integer, check_ordered
from backgammon._base.enums import Numbered
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.messages import Message

DEFAULT_NAMES = ("White", "Black")
COLOURS = (Message("White"), Message("Black"))


class Player(Numbered):
    """One of the two sides. A player indexes scores and names, and both are truthy.

    >>> (3, 5)[bg.Player.BLACK]
    5
    >>> bool(bg.Player.WHITE), str(bg.Player.WHITE)
    (True, 'White')
    >>> bg.Player("black")
    Player.BLACK
    """

    WHITE = 0
    BLACK = 1

    @property
    def opponent(self) -> "Player":
        """The other player.

        >>> bg.Player.WHITE.opponent
        Player.BLACK
        """
        return OPPONENT[self]

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        return DEFAULT_NAMES[self]

    def __format__(self, format_spec: str) -> str:
        return format(int(self) if format_spec.endswith("d") else str(self), format_spec)


OPPONENT = (Player.BLACK, Player.WHITE)


def as_player(value: SupportsIndex) -> Player:
    """A player from a `Player`, 0 or 1."""
    if isinstance(value, Player):
        return value
    if isinstance(value, str):
        raise TypeError(f"a player is Player.WHITE or Player.BLACK, not the text {quote(value)}")
    number = as_integer(value, "a player")
    if number not in (0, 1):
        raise BackgammonError(f"a player is WHITE (0) or BLACK (1), not {quote(number)}")
    return Player(number)


def as_names(players: Iterable[str]) -> tuple[str, str]:
    """White's and Black's names."""
    names = tuple(players)
    if names is not players:
        check_ordered("players", players)
    if isinstance(players, str) or [name for name in names if not isinstance(name, str)]:
        raise TypeError("players must be a pair of strings")
    if len(names) != 2:
        raise BackgammonError(f"players are two names, White's and Black's, not {len(names)}")
    return names


def spoken_names(players: Iterable[str]) -> tuple[str, str]:
    """The names for messages. A player with no name of their own has their colour, translated."""
    pairs = zip(players, COLOURS, strict=True)
    white, black = (colour if name in ("", colour) else name for name, colour in pairs)
    return white, black
