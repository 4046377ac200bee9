"""Dice that are fixed before a game by a published commitment, and the check of them."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias, final

from backgammon._base.checks import check_ordered
from backgammon._base.errors import InvalidDiceError
from backgammon._base.messages import Message, Plural
from backgammon._board.dice import check_die
from backgammon._rules.dice_stream import FairThrower, fair_dice

# A game has a few hundred dice. An iterator with this many is taken to be endless.
_MOST_DICE = 1_000_000

_LONGEST_SEED = 1_000
_SURROGATE = re.compile("[\ud800-\udfff]")

PlayerSeeds: TypeAlias = tuple[str | None, str | None]
NO_SEEDS: PlayerSeeds = (None, None)


def commit(seed: bytes) -> str:
    """The commitment to a seed."""
    return hashlib.sha256(seed).hexdigest()


def is_commitment(text: str) -> bool:
    """Whether text has the form that `commit` gives."""
    return re.fullmatch("[0-9a-f]{64}", text) is not None


def check_player_seed(seed: str) -> None:
    """Refuse what a player cannot add to the dice."""
    if not isinstance(seed, str):
        raise TypeError(f"a player's seed is text, not {type(seed).__name__}")
    if not 0 < len(seed) <= _LONGEST_SEED or _SURROGATE.search(seed):
        why = Message("a player's seed is text of 1 to {most} characters", most=_LONGEST_SEED)
        raise InvalidDiceError(why, code="bad_seed")


def _seed_bytes(seed: bytes | str) -> bytes:
    # No message here quotes the seed, as errors end up in logs.
    if isinstance(seed, str):
        if _SURROGATE.search(seed):
            raise InvalidDiceError("a text seed must be valid Unicode")
        return seed.encode()
    if not isinstance(seed, bytes | bytearray | memoryview):
        raise TypeError(f"a fair dice seed is bytes or text, not {type(seed).__name__}")
    return bytes(seed)


def _read_hex(text: str) -> bytes | None:
    try:
        return bytes.fromhex("".join(text.split()).lower().removeprefix("0x"))
    except ValueError:
        return None


@final
class FairDice(FairThrower):
    """Dice for one game, which both players can check afterwards.

    Every die follows from a secret seed: bytes, or text as UTF-8. Leave the seed out to get 32
    bytes from :mod:`secrets`; one that a player could guess gives the dice away.

    >>> source = bg.FairDice("correct horse")
    >>> source.commitment
    '4104d36f8da2c254349f85836793ebe029e0c957063a34c91c2e9203187b5631'
    >>> [source.die() for _ in range(4)]
    [6, 2, 4, 5]
    >>> source.reveal()
    b'correct horse'
    """

    def __init__(self, seed: bytes | str | None = None) -> None:
        self._seed = secrets.token_bytes(32) if seed is None else _seed_bytes(seed)
        if not self._seed:
            raise InvalidDiceError("a fair dice seed cannot be empty")

    @classmethod
    def from_hex(cls, seed: str) -> "FairDice":
        """A source from a seed written in hexadecimal.

        >>> bg.FairDice.from_hex("c0ffee").secret.hex()
        'c0ffee'
        """
        if not isinstance(seed, str):
            raise TypeError(f"a hexadecimal seed is text, not {type(seed).__name__}")
        secret = _read_hex(seed)
        if secret is None:
            raise InvalidDiceError("the seed is not an even number of hexadecimal digits")
        return cls(secret)

    @property
    def commitment(self) -> str:
        """The seed's SHA-256 in hexadecimal, which players see before the first die."""
        return commit(self._seed)

    @property
    def secret(self) -> bytes:
        """The seed, for the host to store. Reading it changes nothing."""
        return self._seed

    def reveal(self) -> bytes:
        """The seed, for publishing. From now on this source throws no more dice."""
        self._revealed = True
        return self._seed

    def __repr__(self) -> str:
        revealed = ", revealed" if self._revealed else ""
        return f"<FairDice {self.commitment[:12]}..., {self._thrown} thrown{revealed}>"


@dataclass(frozen=True, slots=True, kw_only=True)
class DiceReport:
    """What `verify_dice` found. It is true when the seed and every die match.

    A game can end before its first die. With no dice, only the seed is checked, and `checked` is 0.

    >>> report = bg.verify_dice(bg.FairDice("correct horse").commitment, "correct horse", [6, 2, 1])
    >>> bool(report), report.index, report.expected, report.found
    (False, 2, 4, 1)
    """

    seed_matches: bool
    """Whether the seed is the one committed to. If not, no die is checked."""
    checked: int = 0
    """How many dice matched, up to the first that did not."""
    index: int | None = None
    """The first die that differs, counted from 0."""
    expected: int | None = None
    """What the seed gives for that die."""
    found: int | None = None
    """What that die showed."""

    def __bool__(self) -> bool:
        return self.seed_matches and self.index is None

    def __str__(self) -> str:
        return str(verdict(self))


def verdict(report: DiceReport) -> str:
    """What a report says, as a message."""
    if not report.seed_matches:
        return Message("the seed does not match the commitment")
    if report.index is not None:
        return Message(
            "die {index} (counting from 0) was {found}, but the seed gives {right}",
            index=report.index,
            found=report.found,
            right=report.expected,
        )
    if not report.checked:
        return Message("the seed matches the commitment, and there are no dice to check")
    return Plural(
        "the seed matches the commitment and gives the {n} die",
        "the seed matches the commitment and gives all {n} dice",
        n=report.checked,
    )


def verify_dice(
    commitment: str,
    seed: bytes | str,
    dice: Iterable[int],
    *,
    player_seeds: Iterable[str | None] = NO_SEEDS,
) -> DiceReport:
    """Check a game's dice, in the order thrown, against its commitment and revealed seed.

    A text seed may be hexadecimal or plain text: the commitment decides which. `player_seeds` are
    White's and Black's, with None for no seed. An iterator of over a million dice is refused.

    >>> commitment = bg.FairDice("correct horse").commitment
    >>> print(bg.verify_dice(commitment, "correct horse", [6, 2, 4, 5]))
    the seed matches the commitment and gives all 4 dice
    >>> print(bg.verify_dice(commitment, b"correct horse".hex(), [6, 2, 4, 6]))
    die 3 (counting from 0) was 6, but the seed gives 5
    """
    if not isinstance(commitment, str):
        raise TypeError(f"a commitment is text, not {type(commitment).__name__}")
    commitment = commitment.strip().lower().removeprefix("0x")
    if not is_commitment(commitment):
        # Not quoted: with the arguments swapped, it would be the seed.
        raise InvalidDiceError("a commitment is 64 hexadecimal digits")
    check_ordered("dice", dice)
    check_ordered("player_seeds", player_seeds)
    added = () if isinstance(player_seeds, str) else tuple(islice(player_seeds, 3))
    if len(added) != 2:
        raise InvalidDiceError("player_seeds is a pair: White's seed and Black's, or None")
    for each in added:
        if each is not None:
            check_player_seed(each)
    readings: list[bytes | None] = [_seed_bytes(seed)]
    if isinstance(seed, str):
        readings += [_read_hex(seed), _seed_bytes(seed.strip())]
    if not isinstance(dice, Sized) and len(dice := list(islice(dice, _MOST_DICE + 1))) > _MOST_DICE:
        raise InvalidDiceError(f"these dice seem endless: there are more than {_MOST_DICE:,}")
    thrown = [die if type(die) is int and 0 < die < 7 else check_die(die) for die in dice]
    secret = next((s for s in readings if s is not None and commit(s) == commitment), None)
    if secret is None:
        return DiceReport(seed_matches=False)
    if (right := fair_dice(secret, len(thrown), added)) == thrown:
        return DiceReport(seed_matches=True, checked=len(thrown))
    at = next(index for index, die in enumerate(thrown) if die != right[index])
    return DiceReport(seed_matches=True, checked=at, index=at, expected=right[at], found=thrown[at])
