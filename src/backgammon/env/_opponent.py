"""A bot as the opponent in many episodes."""

import collections
import copy
import random
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from backgammon.batch._pool import Pool
from backgammon.bots import Bot
from backgammon.bots._bot import check_bot, own_copy
from backgammon.bots._runner import Seat

Actor: TypeAlias = Callable[[Bot, Pool, list[int], Sequence[Seat]], None]

_DECIDING = ["choose", "doubles", "takes", "choose_many", "doubles_many", "takes_many", "reset"]
_CONTAINERS = list, dict, set, collections.deque
_GENERATORS = random.Random, np.random.Generator, np.random.RandomState


class Opponent:
    """Gives each game its own of what the bot keeps, and says how the bot can be asked."""

    def __init__(self, bot: Bot, episodes: int) -> None:
        check_bot(bot)
        self.bot, self.actor = bot, _actor(bot)
        self._is_shared = bot.keeps != "game" or episodes == 1
        # By episode. A bot that has something to close, such as a process, is not copied each game.
        self.copies: dict[int, Bot] = {}

    def seat(self, index: int, seed: int) -> Seat:
        """The bot, reset for a new game of this episode."""
        if self._is_shared:
            bot = self.bot
        elif type(self.bot).close is Bot.close:
            bot = _for_one_game(self.bot)
        elif index in self.copies:
            bot = self.copies[index]
        else:
            bot = self.copies[index] = own_copy(self.bot)
        return Seat(bot, f"the opponent in episode {index}", seed)


def _actor(bot: Bot) -> Actor | None:
    """The bot's `_act_in`, by which a class declares that it answers on arrays.

    That makes the next decision in each of some episodes, just as the class's other methods would.
    So it does not hold for a subclass or an instance that has replaced one of those.
    """
    for kind in type(bot).__mro__:
        if actor := vars(kind).get("_act_in"):
            holds = all(
                getattr(getattr(bot, name), "__func__", None) is getattr(kind, name)
                for name in _DECIDING
            )
            return actor if holds else None
    return None


def _for_one_game(bot: Bot) -> Bot:
    """A copy with its own notes and random numbers. It shares networks, which may be learning."""
    twin = copy.copy(bot)
    for name, value in vars(twin).items():
        if isinstance(value, _CONTAINERS):
            vars(twin)[name] = copy.copy(value)
        elif isinstance(value, _GENERATORS):
            vars(twin)[name] = copy.deepcopy(value)
        elif isinstance(value, Bot) and value.keeps != "nothing":
            vars(twin)[name] = _for_one_game(value)
    return twin
