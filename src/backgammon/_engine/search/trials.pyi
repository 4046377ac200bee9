from typing import final

import numpy as np
from numpy.typing import NDArray

from backgammon._engine.search.tree import Tree

@final
class Trials(Tree):
    def play(
        self,
        row: NDArray[np.int8],
        stake: int,
        may_double: bool,
        plies: int,
        dice: NDArray[np.int8],
    ) -> NDArray[np.float64]: ...
