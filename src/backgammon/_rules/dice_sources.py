"""Where a game's dice come from."""

from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import Protocol, Self

from backgammon._base.checks import as_integer, check_ordered
from backgammon._base.errors import InvalidDiceError
from backgammon._board.dice import check_die
from backgammon._rules.dice_stream import Thrower


class DiceSource(Protocol):
    """What a game takes as ``dice=``: any object with a `die` method.

    >>> class Sixes:
    ...     def die(self):
    ...         return 6
    >>> print(bg.Game(dice=Sixes(), first=bg.Player.WHITE).roll())
    6-6
    """

    def die(self) -> int:
        """Throw one die: a number from 1 to 6."""
        ...


class RandomDice(Thrower):
    """Pseudo-random dice, the default source. The same integer seed gives the same dice.

    They are fit for bots and tests. Between people, use `FairDice`, which cannot be predicted.

    >>> source = bg.RandomDice(seed=7)
    >>> [source.die() for _ in range(6)]
    [1, 5, 4, 6, 2, 2]
    """

    def __init__(self, seed: int | None = None) -> None:
        self._seed = seed = None if seed is None else as_integer(seed, "the seed of RandomDice")
        # Random drops the sign, which would give -1 and 1 the same dice.
        super().__init__(seed if seed is None else 2 * seed if seed >= 0 else -2 * seed - 1)

    def __repr__(self) -> str:
        return "RandomDice()" if self._seed is None else f"RandomDice(seed={self._seed})"


class _Script:
    """Checked dice. Those of a very long or endless iterator are read as they are needed."""

    READ_AT_ONCE = 100_000

    def __init__(self, dice: Iterable[int]) -> None:
        check_ordered("dice", dice)
        rest = iter(dice)
        limit = None if isinstance(dice, Sized) else self.READ_AT_ONCE
        self.dice = [check_die(die) for die in islice(rest, limit)]
        self.rest: Iterator[int] | None = rest if len(self.dice) == limit else None

    def has(self, index: int) -> bool:
        if index == len(self.dice) and self.rest is not None:
            self.dice += [check_die(die) for die in islice(self.rest, 1)]
        return index < len(self.dice)

    def __deepcopy__(self, memo: object) -> Self:
        # An iterator cannot be copied, and copies that share this list see the same dice.
        return self


class ScriptedDice:
    """Dice given in advance, for tests and for replaying a record.

    A roll-off takes White's die first. Asking for more dice than were given is an
    `InvalidDiceError`. The dice may be endless, such as ``itertools.cycle([3, 1])``.

    >>> game = bg.Game(dice=bg.ScriptedDice([2, 5, 3, 1]))
    >>> print(game.roll(), "for", game.turn)
    3-1 for Black
    """

    def __init__(self, dice: Iterable[int]) -> None:
        self._script = _Script(dice)
        self._used = 0

    def die(self) -> int:
        """Give the next die."""
        if not self._script.has(self._used):
            raise InvalidDiceError(f"the script has run out after {self._used} dice")
        self._used += 1
        return self._script.dice[self._used - 1]

    def __repr__(self) -> str:
        left = self._script.dice[self._used :]
        if self._script.rest is not None:
            return f"ScriptedDice([{', '.join([*map(str, left[:6]), '...'])}])"
        return f"ScriptedDice({left})"
