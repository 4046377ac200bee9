"""A policy for the environments, as a bot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from backgammon._base.errors import BackgammonError, quote
from backgammon._board.arrays import integers
from backgammon._board.position import Play
from backgammon._engine.evaluator import name_of
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState
from backgammon.batch._episodes import DOUBLE, DROP, holding, refusal
from backgammon.batch._pool import Pool
from backgammon.bots._bot import Bot, plays_to_choose_from

Policy: TypeAlias = Callable[[NDArray[np.float32], NDArray[np.int8]], Any]


class PolicyBot(Bot):
    """Plays, doubles and takes as ``policy(observations, masks)`` says.

    The policy gets the arrays of :func:`batch.observe <backgammon.batch.observe>`, with 207 columns
    for money and 210 in a match, and returns one allowed action for each row. It is asked once for
    each checker move, about many games together. A beaver counts as a take.

    >>> from backgammon import bots
    >>> bot = bots.PolicyBot(lambda observations, masks: masks.argmax(axis=1))
    >>> print(bot.choose(bg.GameState(bg.Position.start(), dice=(2, 1))))
    6/3
    """

    def __init__(self, policy: Policy) -> None:
        if not callable(policy):
            raise TypeError(
                f"a policy is a function of observations and masks, not {quote(policy)}"
            )
        self._policy = policy

    # These three call through the class, because a subclass's `*_many` methods may call them.
    def choose(self, state: GameState | Game) -> Play:
        """The play that the policy makes, checker by checker."""
        return PolicyBot.choose_many(self, [state])[0]

    def doubles(self, state: GameState | Game) -> bool:
        """Whether a double is allowed, and the policy offers it."""
        return PolicyBot.doubles_many(self, [state])[0]

    def takes(self, state: GameState | Game) -> bool:
        """Whether the policy takes a double."""
        return PolicyBot.takes_many(self, [state])[0]

    def choose_many(self, states: Sequence[GameState | Game]) -> Sequence[Play]:
        """:meth:`choose` for each state."""
        given = [as_state(state) for state in states]
        choices, chosen = [plays_to_choose_from(state) for state in given], {}
        for places, pool in _pools(given):
            moving = list(range(pool.size))
            while moving:
                self._act(pool, moving)
                moving = [index for index in moving if pool.dice_left(index)]
            for index, place in enumerate(places):
                after = pool.position(index)
                chosen[place] = next(play for play in choices[place] if play.after == after)
        return [chosen[place] for place in range(len(states))]

    def doubles_many(self, states: Sequence[GameState | Game]) -> Sequence[bool]:
        """:meth:`doubles` for each state."""
        given = [as_state(state) for state in states]
        doubles = iter(self._actions([state for state in given if state.can_double]) == DOUBLE)
        return [state.can_double and bool(next(doubles)) for state in given]

    def takes_many(self, states: Sequence[GameState | Game]) -> Sequence[bool]:
        """:meth:`takes` for each state."""
        given = map(as_state, states)
        doubled = [s if s.double_pending else replace(s, double_pending=True) for s in given]
        return [bool(action != DROP) for action in self._actions(doubled)]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({name_of(self._policy)})"  # type: ignore[arg-type]

    def _act_in(self, pool: Pool, indexes: list[int], seats: Sequence[Any]) -> list[int]:
        if undecided := pool.to_decide(indexes, self.ever_doubles):
            self._act(pool, undecided)
        return []

    def _act(self, pool: Pool, indexes: list[int]) -> NDArray[Any]:
        """Takes the policy's action in each of these episodes, and returns the actions."""
        answer = self._policy(*pool.observe(indexes))
        actions = integers(answer, "the policy's actions", (), BackgammonError)
        if len(actions) != len(indexes):
            raise BackgammonError(
                f"the policy returned {len(actions)} actions for {len(indexes)} observations"
            )
        if (refused := pool.answer(indexes, actions.astype(np.int64))) >= 0:
            raise refusal("the policy", int(actions[refused]), pool, indexes[refused])
        return actions

    def _actions(self, states: Sequence[GameState]) -> NDArray[np.int64]:
        actions = np.empty(len(states), np.int64)
        for places, pool in _pools(states):
            actions[places] = self._act(pool, list(range(pool.size)))
        return actions


def _pools(states: Sequence[GameState]) -> Iterator[tuple[list[int], Pool]]:
    """The states for money, and those of matches, whose observations are wider."""
    for is_money in True, False:
        if places := [i for i, s in enumerate(states) if (s.match_length is None) == is_money]:
            yield places, holding([states[place] for place in places])
