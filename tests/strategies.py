"""Hypothesis strategies for positions and rolls."""

import numpy as np
from hypothesis import strategies as st

import backgammon as bg

rolls = st.sampled_from(bg.Dice.all())


def cells(position):
    """A position's row as a tuple of ints."""
    return tuple(np.asarray(position).tolist())


def _side(draw, taken, checkers):
    # The rules bite near home, so a side is often drawn wholly or nearly there.
    reach = draw(st.sampled_from([3, 6, 6, 8, 12, 24, 25, 25]))
    free = [point for point in range(1, reach + 1) if 25 - point not in taken or point == 25]
    points = draw(st.lists(st.sampled_from(free or [25]), min_size=1, max_size=checkers))
    points += draw(st.lists(st.sampled_from(points), max_size=checkers - len(points)))
    if len(points) < checkers and draw(st.booleans()):
        points += draw(st.lists(st.sampled_from(points), min_size=checkers, max_size=checkers))
    points = points[:checkers]
    return {point: points.count(point) for point in points}


@st.composite
def positions(draw, checkers=15):
    """Unfinished positions, with checkers on either bar, both or neither."""
    mover = _side(draw, {}, checkers)
    return bg.Position.from_points(mover, _side(draw, mover, checkers), checkers)
