"""Episodes in which an agent plays one side and a bot the other."""

import collections
import copy
import random
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias

import numpy as np

from backgammon._base.errors import BackgammonError
from backgammon._board.position import Play
from backgammon._rules.action import Action
from backgammon._rules.state import GameState
from backgammon.batch._episodes import DOUBLE, DROP, NO_DOUBLE, TAKE
from backgammon.batch._pool import Pool
from backgammon.bots import Bot, RandomBot
from backgammon.bots._bot import check_bot, closing, own_copy
from backgammon.bots._runner import Script, Seat, games_at_once, run
from backgammon.env._shared import picture

Actor: TypeAlias = Callable[[Bot, Pool, list[int], Sequence[Seat]], None]

_NUMBERS = {Action.ROLL: NO_DOUBLE, Action.DOUBLE: DOUBLE, Action.TAKE: TAKE, Action.DROP: DROP}
_NO_GAME = -1
_DECIDING = ["choose", "doubles", "takes", "choose_many", "doubles_many", "takes_many", "reset"]
_CONTAINERS = list, dict, set, collections.deque, bytearray
_GENERATORS = random.Random, np.random.Generator, np.random.RandomState


class Versus:
    """After `reply` or `restart`, each episode is over or waits for the agent."""

    def __init__(self, opening: GameState, size: int, bots: Bot | Sequence[Bot] | None) -> None:
        bots = RandomBot() if bots is None else bots
        self.draws = isinstance(bots, Sequence) and not isinstance(bots, str)
        given: Any = bots if self.draws else [bots]
        if not given:
            raise BackgammonError("a list of opponents needs at least one bot")
        self.opponents = [Opponent(bot, size) for bot in given]
        self.pool = Pool(opening, size)
        # For each episode: its start, the player that the agent is, and the opponent's number.
        self.starts, self.sides, self.drawn = [opening] * size, bytearray(size), [0] * size
        # The opponent's seat, which game of the episode that is for, and the seed of that game.
        self.seats: list[Seat] = [None] * size  # type: ignore[list-item]
        self.games, self.seeds = [_NO_GAME] * size, [0] * size

    def state(self, index: int) -> GameState:
        return self.pool.state(index, self.starts[index])

    def picture(self, index: int, mode: str | None) -> str | None:
        return picture(self.pool, index, self.state(index), self.sides[index], mode)

    def copy(self, pool: Pool) -> Self:
        """One with this pool: to change, and to keep only if no bot raises an error."""
        twin = type(self).__new__(type(self))
        twin.draws, twin.opponents, twin.pool = self.draws, self.opponents, pool
        twin.starts, twin.sides, twin.drawn = self.starts[:], self.sides[:], self.drawn[:]
        twin.seats, twin.games, twin.seeds = self.seats[:], self.games[:], self.seeds[:]
        return twin

    def restart(
        self, indexes: list[int], start: GameState, generators: Sequence[np.random.Generator]
    ) -> None:
        """Begins these episodes anew, each seeded by the generator with its index, and replies."""
        side, choices = 1 if start.to_act == 1 else 0, len(self.opponents)
        for index in indexes:
            stream, seed = generators[index].bit_generator.random_raw(2).tolist()
            self.pool.seed(index, stream)
            self.starts[index], self.sides[index] = start, side
            self.seeds[index], self.drawn[index] = seed, (seed >> 32) % choices
        while True:
            for index in indexes:
                self.games[index] = _NO_GAME
                self.pool.begin(index, start)
            self.reply()
            # From a start with few checkers, the bot may win before the agent's first decision.
            if not (indexes := [index for index in indexes if self.pool.player(index) < 0]):
                return

    def reply(self) -> None:
        """Lets the opponents act wherever it is their turn."""
        while True:
            due, new = self.pool.due(self.sides, self.games)
            if not due:
                return
            for index in new:
                self.seeds[index] += 1
                opponent = self.opponents[self.drawn[index]]
                self.seats[index] = opponent.seat(index, self.seeds[index] % 2**32)
                self.games[index] = self.pool.game(index)
            groups = {0: due}
            if self.draws:
                groups = {}
                for index in due:
                    groups.setdefault(self.drawn[index], []).append(index)
            for number, indexes in groups.items():
                self._ask(self.opponents[number], indexes)

    def close(self) -> None:
        closing(*(bot for o in self.opponents for bot in (o.bot, *o.copies.values()))).close()

    def _ask(self, opponent: "Opponent", indexes: list[int]) -> None:
        failure = None
        if opponent.actor:
            try:
                return opponent.actor(opponent.bot, self.pool, indexes, self.seats)
            except (Exception, SystemExit) as error:
                # Through the runner it fails again, and then the error names the game and state.
                failure = f"{opponent.bot!r} raised {error!r}, so it was asked again"
        list(run(map(self._turn, indexes), min(len(indexes), games_at_once(opponent.bot))))
        if failure:
            warnings.warn(failure, RuntimeWarning, stacklevel=1)
        return None

    def _turn(self, index: int) -> Script[None]:
        pool, side, start = self.pool, 1 - self.sides[index], self.starts[index]
        while pool.player(index) == side and pool.game(index) == self.games[index]:
            move = yield self.seats[index], pool.state(index, start)
            if isinstance(move, Play):
                pool.play(index, move)
            else:
                pool.act(index, _NUMBERS[move])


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
            bot = _for_one_game(self.bot, {})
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


def _for_one_game(part: Any, copies: dict[int, Any]) -> Any:
    """A bot with its own notes and random numbers. It shares networks, which may be learning."""
    if id(part) in copies:
        return copies[id(part)]
    if isinstance(part, _GENERATORS):
        return copy.deepcopy(part, copies)
    if not (isinstance(part, _CONTAINERS) or (isinstance(part, Bot) and part.keeps != "nothing")):
        return part
    twin: Any = copies.setdefault(id(part), copy.copy(part))
    if not isinstance(twin, set):
        inside: Any = vars(twin) if isinstance(twin, Bot) else twin
        for key, value in list(inside.items() if isinstance(inside, dict) else enumerate(inside)):
            inside[key] = _for_one_game(value, copies)
    return twin
