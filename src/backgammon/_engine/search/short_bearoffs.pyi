from typing import Any, final

import numpy as np
from numpy.typing import NDArray

@final
class ShortBearoffs:
    def __init__(
        self, stakes: NDArray[Any], sides: list[int], row: NDArray[np.int8] | None = None
    ) -> None: ...
    def renumbered(self, stakes: NDArray[Any], indexes: list[int]) -> ShortBearoffs: ...
