from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class ShortHomes:
    def numbers_in(self, row: bytes) -> tuple[int, int]: ...
    def small(self) -> list[int]: ...
    def good_plays(self, board: int, roll: int, plays: NDArray[np.int8]) -> list[int]: ...
