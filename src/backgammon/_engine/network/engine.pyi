from collections.abc import Callable, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from backgammon._engine.network.bearoff import Bearoff

LIMITS: dict[str, int]

def encode(rows: NDArray[np.int8]) -> NDArray[np.int16]: ...

@disjoint_base
class Engine:
    def __init__(self, evaluator: Callable[[NDArray[np.int8]], NDArray[np.float32]]) -> None: ...
    def evaluate_rows(self, rows: NDArray[np.int8]) -> NDArray[np.float32]: ...

@final
class NetworkEngine(Engine):
    sieve_margin: float
    def __init__(
        self, stages: Sequence[Any], bearoff: Bearoff, instruction_set: str = ...
    ) -> None: ...
