"""Episodes in which an agent plays one side and a bot the other."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._board.position import Play
from backgammon._rules.action import Action
from backgammon._rules.state import GameState
from backgammon.batch._episodes import DOUBLE, DROP, NO_DOUBLE, PASS, TAKE, stepped
from backgammon.batch._pool import Pool
from backgammon.bots import Bot, RandomBot
from backgammon.bots._bot import check_bot, closing, own_copy
from backgammon.bots._runner import Script, Seat, games_at_once, run
from backgammon.env._shared import picture

_NUMBERS = {Action.ROLL: NO_DOUBLE, Action.DOUBLE: DOUBLE, Action.TAKE: TAKE, Action.DROP: DROP}


class Versus:
    """Between calls, each episode is over or waits for the agent."""

    def __init__(self, opening: GameState, size: int, bot: Bot | None) -> None:
        bot = RandomBot() if bot is None else bot
        check_bot(bot)
        self.pool = Pool(opening, size)
        # The episodes cannot take turns with a bot that must see its games one by one.
        is_shared = bot.keeps != "game" or size == 1
        self.bots = tuple(bot if is_shared else own_copy(bot) for _ in range(size))
        # The player that the agent is, in each episode.
        self.sides = np.zeros(size, np.int8)
        # The score at which each episode began.
        self.first_scores = [opening.score] * size
        # The bot's seat with the score of its game, and the seed for the next game.
        self.seats: list[tuple[Seat, tuple[int, int]] | None] = [None] * size
        self.bot_seeds = [0] * size

    def state(self, index: int) -> GameState:
        return self.pool.state(index, self.first_scores[index])

    def picture(self, index: int, mode: str | None) -> str | None:
        return picture(self.pool, index, self.state(index), int(self.sides[index]), mode)

    def observations(self) -> NDArray[np.float32]:
        return self.pool.observations(self.sides)

    def over(self) -> NDArray[np.bool_]:
        return self.pool.to_act() < 0

    def masks(self) -> NDArray[np.int8]:
        """An episode that is over shows PASS, since a policy cannot sample from an empty mask."""
        masks = self.pool.masks()
        masks[:, PASS] |= self.over()
        return masks

    def copy(self) -> Self:
        """One to change, and to keep only if the bot raises no error."""
        twin = type(self).__new__(type(self))
        twin.pool, twin.bots, twin.sides = self.pool.copy(), self.bots, self.sides.copy()
        twin.first_scores, twin.seats = self.first_scores.copy(), self.seats.copy()
        twin.bot_seeds = self.bot_seeds.copy()
        return twin

    def step(self, actions: ArrayLike) -> NDArray[np.float64]:
        """The agent acts in each episode that is not over, and the bot replies. Returns rewards."""
        self.pool, given, _ = stepped(self.pool, actions, restart=False)
        rewards = given.astype(np.float64)
        if indexes := np.flatnonzero(self.pool.to_act() == 1 - self.sides).tolist():
            rewards[indexes] = self.reply(indexes)
        return rewards

    def reply(self, indexes: Sequence[int]) -> list[float]:
        """Lets the bot act until the agent must, or the episode is over. Returns the rewards."""
        at_once = min(len(indexes), games_at_once(self.bots[0]))
        return list(run(map(self._reply, indexes), at_once))

    def restart(
        self, indexes: Sequence[int], start: GameState, generators: Sequence[np.random.Generator]
    ) -> None:
        """Begins these episodes anew, each seeded by the generator with its index."""
        for index in indexes:
            stream, seed = generators[index].integers(2**64, size=2, dtype=np.uint64).tolist()
            self.pool.seed(index, stream)
            self.sides[index], self.first_scores[index] = start.to_act or 0, start.score
            self.bot_seeds[index] = seed
        while indexes:
            for index in indexes:
                self.seats[index] = None
                self.pool.begin(index, start)
            self.reply(indexes)
            # From a start with few checkers, the bot may win before the agent's first decision.
            indexes = [index for index in indexes if self.pool.player(index) < 0]

    def close(self) -> None:
        closing(*self.bots).close()

    def _reply(self, index: int) -> Script[float]:
        pool, side = self.pool, 1 - int(self.sides[index])
        while pool.player(index) == side:
            state, seated = self.state(index), self.seats[index]
            if seated is None or seated[1] != state.score:
                self.bot_seeds[index] += 1
                role, seed = f"the opponent in episode {index}", self.bot_seeds[index] % 2**32
                seated = self.seats[index] = Seat(self.bots[index], role, seed), state.score
            move = yield seated[0], state
            if isinstance(move, Play):
                pool.play(index, move)
            else:
                pool.act(index, _NUMBERS[move])
        return float(pool.reward(index, 1 - side))
