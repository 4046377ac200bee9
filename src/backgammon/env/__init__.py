"""PettingZoo and Gymnasium environments for reinforcement learning. They need the ``env`` extra."""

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
]

_register(
    "Backgammon-v0",
    entry_point="backgammon.env:GymEnvironment",
    vector_entry_point="backgammon.env:VectorEnvironment",
)
