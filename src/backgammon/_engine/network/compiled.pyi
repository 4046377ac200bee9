from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from backgammon._engine.evaluation import Engine

BUILDS: tuple[str, ...]
LIMITS: dict[str, int]

def encode(rows: NDArray[np.int8]) -> NDArray[np.int16]: ...
def first_short(rows: NDArray[np.int8]) -> int: ...
def backgame_shares(rows: NDArray[np.int8]) -> NDArray[np.float64]: ...

@final
class StagedEngine(Engine):
    def __init__(self, stages: Sequence[Any], instruction_set: str = ...) -> None: ...

@final
class PlainEngine(Engine):
    def __init__(self, packed: Any, instruction_set: str = ...) -> None: ...
