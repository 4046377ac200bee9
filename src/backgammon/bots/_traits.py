"""How a bot may be asked, from what it declares."""

import math
from typing import Any, Literal, TypeAlias

from backgammon._base.copies import captured

Keeps: TypeAlias = Literal["nothing", "seed", "game"]

_GAMES_AT_ONCE = 512
_MANY = {"choose": "choose_many", "doubles": "doubles_many", "takes": "takes_many"}
_METHODS = {*_MANY, *_MANY.values(), "reset"}
_NAMES = {*_METHODS, "keeps", "games_at_once", "ever_doubles", "_act_in"}
_UNWRITTEN = dict.fromkeys(_NAMES, math.inf)


class Undeclared:
    """A descriptor on `Bot`, which gives the `Traits` value of its name unless a bot sets one."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, bot: object, owner: type) -> Any:
        return self if bot is None else getattr(Traits(bot), self._name)


class Declared(str):
    """A class's `keeps`. On a bot it reads as the `Traits` value, as a subclass may void it."""

    def __get__(self, bot: object, owner: type) -> str:
        return str(self) if bot is None else Traits(bot).keeps


class Traits:
    """How a bot may be called: what it remembers, and which batch methods it has.

    A declaration or a fast path covers only the methods that existed when it was written. It stops
    applying once a subclass, or the instance, overrides one of them.
    """

    def __init__(self, bot: Any) -> None:
        self.bot = bot
        age = _ages(bot)
        newest = min(map(age.__getitem__, _METHODS))

        self.keeps: Keeps = "game"
        """What it remembers."""
        self.is_declared = age["keeps"] <= newest
        """Whether the bot has declared `keeps` itself."""
        declared: Any = vars(bot).get("keeps", type(bot).keeps)
        if not isinstance(declared, str):  # It is undeclared, or a property.
            declared = bot.keeps if age["keeps"] < math.inf else "nothing"
        asks_for_batches = age["choose_many"] == newest and age["reset"] == math.inf
        if self.is_declared or asks_for_batches:
            self.keeps = declared
        if self.keeps == "seed" and any(map(self._is_tied, vars(bot).values())):
            self.keeps = "game"

        self.many = {one: many for one, many in _MANY.items() if math.inf > age[many] <= age[one]}
        """The name of the batch form of each method that has one."""

        self.games_at_once = 1
        """With more than 1, its decisions wait for those of other games."""
        if self.many and self.keeps == "nothing":
            has_own = age["games_at_once"] < math.inf
            self.games_at_once = bot.games_at_once if has_own else _GAMES_AT_ONCE

        doubles = min(age["doubles"], age["doubles_many"])
        self.ever_doubles: bool = doubles < math.inf and (
            doubles < age["ever_doubles"] or bot.ever_doubles
        )
        self.acts_on_arrays = age["_act_in"] <= newest and self.keeps != "game"
        """Whether `Bot._act_in` may stand in for its other methods."""

    def call(self, bot: Any, method: str, argument: object) -> Any:
        """Every call of a bot in a game goes through here. `bot` may be a copy for one seed."""
        return getattr(bot, method)(argument)

    def _is_tied(self, attribute: object) -> bool:
        """Whether this is a function that would use the original in a ``copy.copy`` of the bot."""
        return callable(attribute) and any(each is self.bot for each in captured(attribute))


def _ages(bot: object) -> dict[str, float]:
    """Where each name is first found: among the instance's attributes, then along its classes.

    A lower age overrides a higher one. A name that only `Bot` defines has an infinite age.
    """
    ages, age = _UNWRITTEN.copy(), 0
    for age, name in enumerate(filter(_NAMES.__contains__, reversed(vars(bot)))):
        ages[name] = age
    for kind in type(bot).__mro__:
        age, written = age + 1, vars(kind)
        if type(written.get("keeps")) is Undeclared:
            break
        for name in _NAMES.intersection(written):
            ages[name] = min(ages[name], age)
    return ages
