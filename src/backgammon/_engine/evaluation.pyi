from collections.abc import Callable
from typing import final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from backgammon._engine.bearoff import Bearoff

@disjoint_base
class Engine:
    def shortlists(
        self, rows: bytes, plays: NDArray[np.int8], counts: list[int], most: int
    ) -> tuple[NDArray[np.intc], list[int]]: ...
    def evaluate_rows(self, rows: NDArray[np.int8]) -> NDArray[np.float32]: ...

@final
class Function(Engine):
    def __init__(self, function: Callable[[NDArray[np.int8]], NDArray[np.float32]]) -> None: ...

@disjoint_base
class Wrapper(Engine): ...

@final
class Exact(Wrapper):
    def __init__(self, inner: Engine, bearoff: Bearoff, adds_gammons: bool = False) -> None: ...

@final
class Cached(Wrapper):
    def __init__(self, inner: Engine, most: int) -> None: ...
