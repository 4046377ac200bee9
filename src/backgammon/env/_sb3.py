"""The vector environment in the form that Stable-Baselines3 takes. Importing it loads PyTorch."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from backgammon.env._gymnasium import VectorEnvironment


class Adapter(VecEnv):
    """Wraps an environment that restarts an episode in the step that ends it."""

    def __init__(self, tables: VectorEnvironment) -> None:
        self.tables = tables
        super().__init__(
            tables.num_envs, tables.single_observation_space, tables.single_action_space
        )

    def reset(self) -> NDArray[np.float32]:
        observations, _ = self.tables.reset(seed=self._seeds)
        for index, options in enumerate(self._options):
            if options:
                only = {**options, "reset_mask": np.arange(self.num_envs) == index}
                observations, _ = self.tables.reset(seed=self._seeds, options=only)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.tables.step(self._actions)
        done = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(done).tolist():
            infos[index]["terminal_observation"] = info["final_obs"][index]
            infos[index]["TimeLimit.truncated"] = not terminated[index]
            if "opponent" in info:
                infos[index]["opponent"] = int(info["final_info"]["opponent"][index])
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.tables.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.tables, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.tables, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **options: Any
    ) -> list[Any]:
        """Calls a method that answers for all the episodes, such as `action_masks`."""
        answers = getattr(self.tables, method_name)(*arguments, **options)
        return [answers[index] for index in self._get_indices(indices)]

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
