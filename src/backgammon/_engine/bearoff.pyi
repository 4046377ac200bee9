from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Bearoff:
    def __len__(self) -> int: ...
    def rolls(self, row: NDArray[np.int8]) -> NDArray[np.float32]: ...
