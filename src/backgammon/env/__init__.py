"""PettingZoo and Gymnasium environments for reinforcement learning. They need the ``env`` extra."""

from collections.abc import Sequence
from typing import Any

try:
    from gymnasium import register as _register

    from backgammon.env._gymnasium import GymEnvironment, VectorEnvironment
    from backgammon.env._pettingzoo import Environment, env
except ModuleNotFoundError as _error:
    raise ModuleNotFoundError(
        "backgammon.env needs PettingZoo and Gymnasium: pip install 'backgammon-tavla[env]'",
        name=_error.name,
    ) from _error

from backgammon.batch._episodes import BEAVER, DOUBLE, DROP, NO_DOUBLE, PASS, TAKE, move_action
from backgammon.bots import Bot

__all__ = [
    "BEAVER",
    "DOUBLE",
    "DROP",
    "NO_DOUBLE",
    "PASS",
    "TAKE",
    "Environment",
    "GymEnvironment",
    "VectorEnvironment",
    "env",
    "move_action",
    "sb3_vec_env",
]

_register(
    "Backgammon-v0",
    entry_point="backgammon.env:GymEnvironment",
    vector_entry_point="backgammon.env:VectorEnvironment",
)


def sb3_vec_env(num_envs: int, opponent: Bot | Sequence[Bot] | None = None, **options: Any) -> Any:
    """A :class:`VectorEnvironment` with these arguments, as a ``VecEnv`` of Stable-Baselines3.

    That library does not take Gymnasium's vector environments. This one has a ``VecMonitor``.

    >>> from sb3_contrib import MaskablePPO
    >>> from backgammon.env import sb3_vec_env
    >>> MaskablePPO("MlpPolicy", sb3_vec_env(8, variant=bg.TAVLA)).n_envs
    8
    """
    from stable_baselines3.common.vec_env import VecMonitor

    from backgammon.env._sb3 import Adapter

    tables = VectorEnvironment(num_envs, opponent, autoreset_mode="SameStep", **options)
    return VecMonitor(Adapter(tables))
