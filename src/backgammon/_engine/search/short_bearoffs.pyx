"""Solves short bear-offs exactly, with both sides' checkers and the cube."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t
from libc.string cimport memcpy

from backgammon._movegen cimport legal_plays
from backgammon._native.row cimport (
    BUFFER_BYTES, OFF, OPPONENT_OFF, ROW, opponent_rearmost, rearmost,
)
from backgammon._engine.search.janowski cimport MOST_STAKES, Stake, best_value
from backgammon._engine.bearoff cimport home_number, set_up_home

import copy

import numpy as np

cdef enum:
    # Boards with up to six checkers have the first C(12, 6) numbers, of C(21, 6).
    SMALL_HOMES = 924
    HOMES = 54264


cdef inline bint is_plain_bearoff(const int8_t* row) noexcept nogil:
    # Both sides are home, and neither can lose a gammon.
    return row[OFF] and row[OPPONENT_OFF] and rearmost(row) <= 6 and opponent_rearmost(row) <= 6


cdef list successors_of(int home):
    # For each roll, the home boards that it can lead to.
    cdef int8_t[32] row
    cdef int8_t[BUFFER_BYTES] plays
    cdef int high, low, index, count
    set_up_home(home, row)
    rolls = []
    for high in range(1, 7):
        for low in range(1, high + 1):
            count = legal_plays(row, high, low, plays)
            rolls.append([home_number(plays + index * ROW, False) for index in range(count)])
    return rolls


cdef tuple reachable(homes):
    # Numbers the home boards that `homes` can lead to, from 0 for the empty one. Returns each
    # board's number or -1, and for each number and roll a span of the numbers that can follow.
    following, waiting = {0: [[]] * 21}, list(homes)
    while waiting:
        home = waiting.pop()
        if home not in following:
            following[home] = successors_of(home)
            waiting.extend(set().union(*following[home]))
    order = sorted(following)
    slots = np.full(HOMES, -1, np.intc)
    slots[order] = np.arange(len(order))
    spans = [span for home in order for span in following[home]]
    starts = np.cumsum([0, *map(len, spans)], dtype=np.intc)
    return slots, starts, slots[[home for span in spans for home in span] or [0]]


@cython.final
cdef class ShortBearoffs:
    """All that can follow a bear-off `row`, or if it is None, all with up to six checkers a side.

    `sides` says whose each of the stakes is: 0 for the side on roll in `row`, 1 for the other.
    For money there is one side only, as both have the same stakes.
    """

    def __init__(self, const Stake[::1] stakes, list sides, const int8_t[::1] row=None):
        homes = [range(SMALL_HOMES)]
        if row is not None:
            homes = [[home_number(&row[0], True)], [home_number(&row[0], False)]]
        if max(sides) == 0:
            homes = [[home for side in homes for home in side]]
        slots, starts, following = zip(*[reachable(side) for side in homes])
        self.stakes, self.last, self.slots = stakes, len(homes) - 1, np.array(slots)
        self.first_starts, self.first_following = starts[0], following[0]
        self.last_starts, self.last_following = starts[self.last], following[self.last]
        # Column 0 is the cubeless equity.
        columns = [1 + sides[:index].count(side) for index, side in enumerate(sides)]
        self.sides, self.columns = np.array(sides, np.intc), np.array(columns, np.intc)
        size = np.max(slots) + 1
        self.worth = np.zeros((len(homes), size, size, max(columns) // 4 * 4 + 4), np.float32)

        # A move lowers a side's number, so each position needs only those before it.
        cdef int one, two, others = slots[self.last].max() + 1
        for one in range(slots[0].max() + 1):
            PyErr_CheckSignals()
            with nogil:
                for two in range(others if self.last else one + 1):
                    self.solve(0, one, two)
                    self.solve(self.last, two, one)

    def renumbered(self, const Stake[::1] stakes, list indexes):
        """The same solution for other `stakes`, which have these indexes among the present ones."""
        cdef ShortBearoffs other = copy.copy(self)
        other.sides, other.columns = np.take(self.sides, indexes), np.take(self.columns, indexes)
        other.stakes = stakes
        return other

    cdef void solve(self, int side, int mover, int other) noexcept nogil:
        # Fills in what this position is worth to the other side, which has just left it.
        cdef float* worth = &self.worth[self.last - side, mover, other, 0]
        cdef double[MOST_STAKES] rolling
        cdef const Stake* stake
        cdef int index
        worth[0] = -self.roll(side, mover, other, rolling) if other else 1
        for index in range(self.stakes.shape[0]):
            stake = &self.stakes[index]
            if self.sides[index] == side:
                worth[self.columns[stake.turned]] = (
                    -best_value(&self.stakes[0], index, rolling) if other else -stake.payoffs[3]
                )

    cdef double roll(self, int side, int mover, int other, double* rolling) noexcept nogil:
        # Each roll's best play for each of the stakes, averaged. Returns the cubeless equity.
        cdef const int* starts = &self.last_starts[0] if side else &self.first_starts[0]
        cdef const int* following = &self.last_following[0] if side else &self.first_following[0]
        cdef const float* worth = &self.worth[side, other, 0, 0]
        cdef const float* after
        cdef int width = <int>self.worth.shape[3], first, high, low, roll, index, j
        cdef float[MOST_STAKES] totals
        cdef float[4] best, total
        for first in range(0, width, 4):
            roll = 21 * mover
            for j in range(4):
                total[j] = 0
            for high in range(1, 7):
                for low in range(1, high + 1):
                    for j in range(4):
                        best[j] = -1000
                    for index in range(starts[roll], starts[roll + 1]):
                        after = worth + following[index] * width + first
                        for j in range(4):
                            best[j] = max(best[j], after[j])
                    for j in range(4):
                        total[j] += best[j] if high == low else 2 * best[j]
                    roll += 1
            memcpy(totals + first, total, sizeof(total))
        for index in range(self.stakes.shape[0]):
            if self.sides[index] == side:
                rolling[index] = totals[self.columns[index]] / 36.0
        return totals[0] / 36.0

    cdef double look_up(self, const int8_t* row, int stake, double* rolling) noexcept nogil:
        if not is_plain_bearoff(row):
            return -1
        cdef int side = self.sides[stake]
        cdef int mover = self.slots[side, home_number(row, True)]
        cdef int other = self.slots[self.last - side, home_number(row, False)]
        if mover <= 0 or other <= 0:
            return -1
        return max((self.roll(side, mover, other, rolling) + 1) / 2, 0)
