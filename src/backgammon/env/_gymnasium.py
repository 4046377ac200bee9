"""The Gymnasium environments, in which one agent plays against a bot."""

import collections
import operator
import warnings
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from backgammon import bots
from backgammon._base.checks import at_least
from backgammon._base.errors import BackgammonError, IllegalActionError
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.batch._episodes import ACTIONS, PASS, opening, refusal, stepped
from backgammon.env._shared import (
    RENDER_MODES,
    check_render_mode,
    not_started,
    observation_box,
    start_from,
)
from backgammon.env._versus import Versus

_Floats: TypeAlias = NDArray[np.float32]
_Flags: TypeAlias = NDArray[np.bool_]
_Info: TypeAlias = dict[str, Any]

# Gymnasium asks for a rate, though nothing here is animated.
_METADATA: _Info = {"render_modes": list(RENDER_MODES), "render_fps": 1}
# An agent that ignores the mask and acts at random finds an allowed action long before it repeats a
# forbidden one this often.
_MOST_REPEATS = 50


class GymEnvironment(gymnasium.Env[_Floats, SupportsIndex]):
    """A game for money, or a match, against `opponent` (by default a `RandomBot`).

    The bot's turns happen inside `step`, and the reward is the agent's. From a list of bots, one
    is drawn for each episode, and ``info["opponent"]`` is its index.

    >>> import gymnasium
    >>> from backgammon import bots
    >>> table = gymnasium.make("backgammon.env:Backgammon-v0", opponent=bots.RandomBot())
    >>> observation, info = table.reset(seed=0)
    >>> action = table.action_space.sample(info["action_mask"])
    >>> observation, reward, terminated, truncated, info = table.step(action)
    >>> observation.shape, reward, terminated
    ((207,), 0.0, False)
    """

    metadata = _METADATA

    def __init__(
        self,
        opponent: bots.Bot | Sequence[bots.Bot] | None = None,
        *,
        variant: Variant = BACKGAMMON,
        match_length: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        # Checked only by `render`: Stable-Baselines3's `make_vec_env` always asks for "rgb_array".
        self.render_mode = render_mode
        self._versus = Versus(opening(variant, match_length), 1, opponent)
        self._has_started = False
        # How often each masked action has come since the last allowed one.
        self._refused = collections.Counter[int]()
        self.observation_space = observation_box(match_length)
        self.action_space = spaces.Discrete(ACTIONS)

    @property
    def game_state(self) -> GameState:
        """The game as a :class:`~backgammon.bots.Bot` takes it, before this turn's moves."""
        return self._started().state(0)

    def action_masks(self) -> _Flags:
        """Which actions are allowed now, as ``bool[156]``, for sb3-contrib's ``MaskablePPO``."""
        mask: _Flags = self._started().pool.masks()[0].view(np.bool_)
        return mask

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[_Floats, _Info]:
        """Starts an episode from the opening, with the agent as White.

        With ``options={"state": state}`` it starts there, and the agent is ``state.to_act``.
        """
        start = start_from(options, self._versus.pool.opening)
        super().reset(seed=None if seed is None else at_least(0, seed, "a seed"))
        versus = self._versus.copy(self._versus.pool.copy())
        versus.restart([0], start, [self.np_random])
        self._versus, self._has_started = versus, True
        self._refused.clear()
        return self._view()

    def step(self, action: SupportsIndex) -> tuple[_Floats, float, bool, bool, _Info]:
        """Takes one action, and lets the bot play until the agent must act again.

        An action that the mask forbids changes nothing. It gives a warning, and the reason in
        ``info["refused"]``, because Gymnasium's own checks ignore masks.

        :raises IllegalActionError: once the same masked action has come 50 times in one position.
        """
        versus = self._started()
        pool, side = versus.pool.copy(), versus.sides[0]
        if not pool.act(0, action):
            return self._refuse(operator.index(action))
        if pool.player(0) == 1 - side:
            versus = versus.copy(pool)
            versus.reply()
        self._versus, versus.pool = versus, pool
        self._refused.clear()
        observation, info = self._view()
        return observation, float(pool.reward(0, side)), pool.player(0) < 0, False, info

    def render(self) -> Any:
        """The board from the agent's side, as `render_mode` says: "ansi", "svg" or "human"."""
        check_render_mode(self.render_mode)
        return self._started().picture(0, self.render_mode)

    def close(self) -> None:
        """Closes the opponent."""
        self._versus.close()

    def _started(self) -> Versus:
        if not self._has_started:
            raise not_started()
        return self._versus

    def _refuse(self, action: int) -> tuple[_Floats, float, bool, bool, _Info]:
        if self._versus.pool.player(0) < 0:
            raise IllegalActionError("the game is over: call reset()")
        error = refusal("the agent", action, self._versus.pool)
        if not 0 <= action < ACTIONS:
            raise error
        self._refused[action] += 1
        if self._refused[action] >= _MOST_REPEATS:
            raise IllegalActionError(
                f"{error}. It has tried {_MOST_REPEATS} times, so its policy ignores action_masks()"
                " and the episode would never end"
            )
        warnings.warn("a masked action was ignored: choose from action_masks()", stacklevel=3)
        observation, info = self._view()
        return observation, 0.0, False, False, info | {"refused": str(error)}

    def _view(self) -> tuple[_Floats, _Info]:
        if self.render_mode == "human":
            self.render()
        return _view_of(self._versus, 0)


class VectorEnvironment(VectorEnv[_Floats, ArrayLike, NDArray[Any]]):
    """`num_envs` of :class:`GymEnvironment`, stepped together as `batch.Episodes` are.

    The opponent is asked about many episodes in one call. `autoreset_mode` is any of Gymnasium's
    three. After `max_episode_steps`, an episode is truncated.

    >>> import gymnasium
    >>> tables = gymnasium.make_vec("backgammon.env:Backgammon-v0", num_envs=8)
    >>> observations, info = tables.reset(seed=0)
    >>> actions = info["action_mask"].argmax(axis=1)
    >>> observations, rewards, terminated, truncated, info = tables.step(actions)
    >>> observations.shape
    (8, 207)
    """

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponent: bots.Bot | Sequence[bots.Bot] | None = None,
        *,
        variant: Variant = BACKGAMMON,
        match_length: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        # As `gymnasium.make` takes it. There is no checker.
        disable_env_checker: bool | None = None,
    ) -> None:
        check_render_mode(render_mode)
        self.render_mode = render_mode
        self.num_envs = at_least(1, num_envs, "num_envs")
        self._autoreset = AutoresetMode(autoreset_mode)
        self.metadata = _METADATA | {"autoreset_mode": self._autoreset}
        self._versus = Versus(opening(variant, match_length), self.num_envs, opponent)
        # One for each episode, from the first `reset` on.
        self._generators: list[np.random.Generator] = []
        self._steps, self._ended = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)
        self._most_steps = np.iinfo(int).max
        if max_episode_steps is not None and max_episode_steps != -1:  # Gymnasium's "no limit"
            self._most_steps = at_least(1, max_episode_steps, "max_episode_steps")
        self.single_observation_space = observation_box(match_length)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> _Flags:
        """Which actions are allowed now in each episode, as ``bool[num_envs, 156]``."""
        return self._started().pool.masks().view(np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[_Floats, _Info]:
        """Starts every episode, or those where the array ``options["reset_mask"]`` is true.

        Episode ``i`` is seeded by ``seed + i``, or by ``seed[i]``. ``options["state"]`` is as in
        :class:`GymEnvironment`; an episode that restarts by itself does so from the opening.
        """
        start = start_from(options, self._versus.pool.opening, "reset_mask")
        indexes, seeds = self._to_reset(options), self._seeds(seed)
        generators = self._generators.copy() or [np.random.default_rng() for _ in seeds]
        for index in indexes:
            if seeds[index] is not None:
                generators[index] = seeding.np_random(seeds[index])[0]
        versus = self._versus.copy(self._versus.pool.copy())
        versus.restart(indexes, start, generators)
        super().reset(seed=seeds[0])
        self._versus, self._generators = versus, generators
        self._steps[indexes], self._ended[indexes] = 0, False
        return self._view({})

    def step(self, actions: ArrayLike) -> tuple[_Floats, NDArray[Any], _Flags, _Flags, _Info]:
        """Takes one action in each episode, and lets the bot reply.

        :raises IllegalActionError: naming the first episode whose mask forbids its action. No
            episode moves. An episode that this step only restarts ignores its action.
        """
        versus, resting, info = self._started(), self._ended, dict[str, Any]()
        to_restart = resting.nonzero()[0].tolist()
        if to_restart and self._autoreset is AutoresetMode.DISABLED:
            raise IllegalActionError(
                f"episode {to_restart[0]} is over: call reset() with a reset_mask"
            )
        versus = versus.copy(stepped(versus.pool, actions, restart=False, resting=resting)[0])
        versus.restart(to_restart, versus.pool.opening, self._generators)
        rewards, terminated = versus.pool.results(versus.sides)
        steps = self._steps + 1
        steps[resting] = 0
        truncated = steps >= self._most_steps
        ended = terminated | truncated
        if self._autoreset is AutoresetMode.SAME_STEP:
            to_restart = ended.nonzero()[0].tolist()
            for index in to_restart:
                observation, final = _view_of(versus, index)
                info = self._add_info(info, {"final_obs": observation, "final_info": final}, index)
            versus.restart(to_restart, versus.pool.opening, self._generators)
            steps[to_restart], ended[to_restart] = 0, False
        self._versus, self._steps, self._ended = versus, steps, ended
        observations, info = self._view(info)
        return observations, rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...]:
        """Each episode's board from the agent's side, as `render_mode` says."""
        return tuple(self._started().picture(i, self.render_mode) for i in range(self.num_envs))

    def close_extras(self, **options: Any) -> None:
        """Closes the opponent. Gymnasium's ``close`` calls this."""
        if hasattr(self, "_versus"):  # Gymnasium 1.1 also closes one whose arguments were refused.
            self._versus.close()

    def _started(self) -> Versus:
        if not self._generators:
            raise not_started()
        return self._versus

    def _to_reset(self, options: _Info | None) -> list[int]:
        if not options or "reset_mask" not in options:
            return list(range(self.num_envs))
        self._started()
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise BackgammonError(
                f"reset_mask must be bool[{self.num_envs}], not {mask.dtype}{list(mask.shape)}"
            )
        return [int(index) for index in np.flatnonzero(mask)]

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence) and np.ndim(seed) == 0:
            return range(first := at_least(0, seed, "a seed"), first + self.num_envs)
        seeds = [None if s is None else at_least(0, s, "a seed") for s in np.array(seed, object)]
        if len(seeds) != self.num_envs:
            raise BackgammonError(f"there are {self.num_envs} episodes but {len(seeds)} seeds")
        return seeds

    def _view(self, info: _Info) -> tuple[_Floats, _Info]:
        if self.render_mode == "human":
            self.render()
        versus, for_all = self._versus, np.ones(self.num_envs, bool)
        info |= {"action_mask": versus.pool.masks(), "_action_mask": for_all}
        if versus.draws:
            info |= {"opponent": np.array(versus.drawn), "_opponent": for_all.copy()}
        return versus.pool.observations(versus.sides), info


def _view_of(versus: Versus, index: int) -> tuple[_Floats, _Info]:
    """One episode's observation and info."""
    observation, mask = versus.pool.observation(index, versus.sides[index])
    if versus.pool.player(index) < 0:
        mask[PASS] = 1
    info: _Info = {"action_mask": mask}
    if versus.draws:
        info["opponent"] = versus.drawn[index]
    return observation, info
