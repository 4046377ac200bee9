from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from backgammon._engine.network.engine import Engine
from backgammon._engine.search.bearoffs import ShortBearoffs

@disjoint_base
class Tree:
    def __init__(
        self, engine: Engine, stakes: NDArray[Any], exact: ShortBearoffs | None = None
    ) -> None: ...
    def values(
        self, rows: NDArray[np.int8], plies: int, stake: int, also: int = 0
    ) -> NDArray[np.float64]: ...
    def roll_values(self, row: NDArray[np.int8], stake: int) -> NDArray[np.float64]: ...
    def janowski(
        self, rows: NDArray[np.int8], chances: NDArray[np.float32]
    ) -> NDArray[np.float64]: ...
