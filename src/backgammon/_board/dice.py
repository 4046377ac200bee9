"""A roll of two dice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, SupportsIndex

from backgammon._base.checks import check_ordered, whole_number
from backgammon._base.errors import InvalidDiceError, quote
from backgammon._base.text import MAX_PASTED, clean

_TEXT = re.compile(r"([0-9]) ?(?:[-,/:xX] ?)?([0-9])")

_TAVLA_NAMES = {
    (1, 1): "hep yek",
    (2, 1): "yek-i dü",
    (2, 2): "dubara",
    (3, 1): "se yek",
    (3, 2): "seba-i dü",
    (3, 3): "düse",
    (4, 1): "cihar-ı yek",
    (4, 2): "cihar-i dü",
    (4, 3): "cihar-ü se",
    (4, 4): "dört cihar",
    (5, 1): "penc-i yek",
    (5, 2): "penc-i dü",
    (5, 3): "penc-ü se",
    (5, 4): "cihar-ü penc",
    (5, 5): "dübeş",
    (6, 1): "şeş-i yek",
    (6, 2): "şeş-i dü",
    (6, 3): "şeş-ü se",
    (6, 4): "şeş cihar",
    (6, 5): "şeş beş",
    (6, 6): "düşeş",
}


class DiceLike(Protocol):
    """A :class:`Dice`, or any pair of integers."""

    def __iter__(self) -> Iterator[SupportsIndex]: ...


def check_die(value: Any) -> int:
    """`value` as an int from 1 to 6."""
    die = whole_number(value)
    if die is None or not 1 <= die <= 6:
        raise InvalidDiceError(f"a die is a whole number from 1 to 6, not {quote(die or value)}")
    return die


@dataclass(frozen=True, slots=True, order=True, init=False, repr=False)
class Dice:
    """A roll. The order of the dice does not matter; iterating gives the higher first.

    Rolls sort by the higher die, and then by the lower.

    >>> roll = bg.Dice(1, 3)
    >>> roll == bg.Dice(3, 1), str(roll), tuple(roll)
    (True, '3-1', (3, 1))
    """

    high: int
    """The higher die."""
    low: int
    """The lower die."""

    def __init__(self, first: SupportsIndex, second: SupportsIndex, /) -> None:
        one, other = check_die(first), check_die(second)
        object.__setattr__(self, "high", max(one, other))
        object.__setattr__(self, "low", min(one, other))

    @staticmethod
    def parse(text: str) -> "Dice":
        """Reads a roll such as ``3-1``, ``31`` or ``3 1``.

        >>> bg.Dice.parse("1-3")
        Dice(3, 1)
        """
        if not isinstance(text, str):
            raise TypeError(f"a roll is parsed from text, not from {type(text).__name__}")
        found = _TEXT.fullmatch(clean(text)) if len(text) <= MAX_PASTED else None
        if found is None:
            raise InvalidDiceError(f"a roll is written like 3-1, not {quote(text)}")
        return Dice(int(found[1]), int(found[2]))

    @staticmethod
    def all() -> tuple["Dice", ...]:
        """The 21 different rolls.

        >>> round(sum(roll.probability for roll in bg.Dice.all()), 9)
        1.0
        """
        return _ALL

    @property
    def is_double(self) -> bool:
        """Whether both dice show the same number, which gives four moves."""
        return self.high == self.low

    @property
    def probability(self) -> float:
        """The chance of this roll: 1/36 for a double, otherwise 2/36."""
        return (1 if self.is_double else 2) / 36

    @property
    def tavla_name(self) -> str:
        """What tavla players call out, mostly in Persian numerals. Spellings vary by region.

        >>> bg.Dice(6, 5).tavla_name
        'şeş beş'
        """
        return _TAVLA_NAMES[self.high, self.low]

    def __iter__(self) -> Iterator[int]:
        return iter((self.high, self.low))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> int:
        return (self.high, self.low)[index]

    def __reduce__(self) -> tuple[type["Dice"], tuple[int, int]]:
        return Dice, (self.high, self.low)

    def __repr__(self) -> str:
        return f"Dice({self.high}, {self.low})"

    def __str__(self) -> str:
        return f"{self.high}-{self.low}"


_ALL = tuple(Dice(high, low) for high in range(1, 7) for low in range(1, high + 1))

ROLLS = {pair: roll for roll in _ALL for pair in (tuple(roll), (roll.low, roll.high))}
"""Each roll by its dice, in either order: quicker than building a new `Dice`."""


def as_dice(value: DiceLike) -> Dice:
    """A `Dice` from itself or from any pair of integers."""
    return value if isinstance(value, Dice) else ROLLS[as_pair(value)]


def as_pair(value: DiceLike) -> tuple[int, int]:
    """Two dice, in the order given."""
    if isinstance(value, str):
        raise InvalidDiceError(f"a roll is two numbers, not text: use Dice.parse({quote(value)})")
    check_ordered("a roll", value)
    try:
        first, second = value
    except (TypeError, ValueError):
        raise InvalidDiceError(f"a roll is two dice, not {quote(value)}") from None
    return check_die(first), check_die(second)
