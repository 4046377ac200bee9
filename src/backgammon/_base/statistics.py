"""Means and their 95% margins."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_NORMAL = 1.959963984540054
_FEW_DEGREES = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622)


def student(degrees: int) -> float:
    """The 97.5% quantile of Student's t, to four decimal places."""
    if degrees <= len(_FEW_DEGREES):
        return _FEW_DEGREES[degrees - 1]
    z = _NORMAL
    # Fisher's expansion in powers of 1 / degrees.
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / float(degrees) ** power for power, term in enumerate(terms))


def mean_and_margin(totals: ArrayLike, counts: ArrayLike = 1) -> tuple[float, float]:
    """The mean per item and its 95% margin, from independent groups of items.

    Items within a group may depend on each other, as two games with the same dice do. Groups may
    differ in size, as pairs of matches do: the margin is then that of a ratio, to first order.
    One group alone has an infinite margin.
    """
    sums = np.asarray(totals, dtype=np.float64)
    sizes = np.broadcast_to(np.asarray(counts, dtype=np.float64), sums.shape)
    mean = float(sums.sum() / sizes.sum())
    groups = len(sums)
    if groups < 2:
        return mean, math.inf
    spread = math.sqrt(np.square(sums - mean * sizes).sum() / (groups - 1))
    return mean, student(groups - 1) * spread / math.sqrt(groups) / float(sizes.mean())


def share_and_margin(wins: Sequence[float], counts: ArrayLike = 2) -> tuple[float, float]:
    """The share won and its 95% margin, from the wins in each pair of contests.

    The margin counts two more wins and two more losses (Agresti and Coull's rule), without which
    ten wins out of ten would have none.
    """
    sizes = np.broadcast_to(counts, len(wins)).tolist()
    _, margin = mean_and_margin([*wins, 0, 2], [*sizes, 2, 2])
    return sum(wins) / sum(sizes), margin
