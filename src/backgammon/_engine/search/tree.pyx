"""Looks ahead: every roll, the best play of each, and the cube at every turn.

A `stake` is an index into a table of stakes, and `stakes` is a set of them, as bits. Plays are
chosen for one stake, and then valued at all that are asked for. Rolls run 1-1, 2-1, 2-2, 3-1...
"""

from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memcpy, memset

from backgammon._movegen cimport legal_plays
from backgammon._native.row cimport ROW, outcome
from backgammon._native.signals cimport look_at_signals
from backgammon._native.simd cimport bg_lowest
from backgammon._engine.search.bearoffs cimport ShortBearoffs
from backgammon._engine.search.janowski cimport (
    MOST_STAKES, Outlook, Stake, best_value, outlook_of, rolling_value,
)
from backgammon._engine.network.engine cimport Engine
from backgammon._engine.network.shapes cimport Evaluation

import numpy as np


cdef class Tree:
    """Searches from valid rows that no other thread can change."""

    def __init__(self, Engine engine not None, const Stake[::1] stakes, ShortBearoffs exact=None):
        self.engine, self.exact, self.stakes, self.table = engine, exact, stakes, &stakes[0]

    cdef uint32_t with_double(self, int stake) noexcept nogil:
        # What `best_value` needs for this stake.
        cdef int doubled = self.table[stake].doubled
        return 1u << stake | (1u << doubled if doubled >= 0 else 0)

    cdef uint32_t after_a_turn(self, uint32_t stakes) noexcept nogil:
        cdef uint32_t following = 0
        while stakes:
            following |= self.with_double(self.table[bg_lowest(stakes)].turned)
            stakes &= stakes - 1
        return following

    cdef double preference(self, const Values* values, int stake) noexcept nogil:
        # The value, but where a drop or the score makes plays equal, gammons and speed decide.
        cdef const double* chances = &values.chances[0]
        cdef const double* payoffs = &self.table[stake].payoffs[0]
        cdef double points = 2 * chances[0] + chances[1] + chances[2] - chances[3] - chances[4]
        cdef double nudge = 1e-7 * (payoffs[0] - payoffs[3]) * points
        return best_value(self.table, stake, values.rolling) + nudge

    cdef bint is_known(self, const Node* node, int stake) noexcept nogil:
        # Whether its values are exact with no search.
        cdef Values values
        return outcome(node.row) or (
            self.exact is not None and self.exact.look_up(node.row, stake, values.rolling) >= 0
        )

    cdef void leaf(self, const Node* node, int stake, uint32_t stakes, Values* out) noexcept nogil:
        cdef Outlook outlook
        cdef double win
        cdef int index
        for index in range(5):
            out.chances[index] = node.evaluation.chances[index]
        if self.exact is not None:
            win = self.exact.look_up(node.row, stake, out.rolling)
            if win >= 0:
                out.chances[0] = win
                return
        outlook = outlook_of(node.row, &node.evaluation)
        while stakes:
            index = <int>bg_lowest(stakes)
            out.rolling[index] = rolling_value(self.table, index, &outlook)
            stakes &= stakes - 1

    cdef int best_plays(self, const int8_t* row, int stake, Node* best) except -1 nogil:
        # The result of each of the 21 rolls, from an unfinished position, as chosen at 0 plies.
        cdef int8_t* plays = &self.engine.plays[0]
        cdef Evaluation* evaluations = <Evaluation*>&self.engine.evaluations[0, 0]
        cdef int turned = self.table[stake].turned, high, low, roll = 0, index, count
        cdef int[22] starts
        cdef double cost, least = 0
        cdef Values values
        cdef Node node
        self.expansions += 1
        if self.expansions % 1024 == 0:
            look_at_signals()
        starts[0] = 0
        for high in range(1, 7):
            for low in range(1, high + 1):
                count = legal_plays(row, high, low, plays + starts[roll] * ROW)
                count = self.engine.shortlist(row, plays + starts[roll] * ROW, count)
                starts[roll + 1] = starts[roll] + count
                roll += 1
        self.engine.evaluate(plays, starts[21], evaluations)
        for roll in range(21):
            for index in range(starts[roll], starts[roll + 1]):
                memcpy(node.row, plays + index * ROW, ROW)
                node.evaluation, cost = evaluations[index], 0
                if starts[roll + 1] - starts[roll] > 1:
                    self.leaf(&node, turned, self.with_double(turned), &values)
                    cost = self.preference(&values, turned)
                if index == starts[roll] or cost < least:
                    best[roll], least = node, cost
        return 0

    cdef int average(
        self, const Node* after, int plies, int stake, uint32_t stakes, Values* each, Values* out
    ) except -1 nogil:
        # Searches the results of the 21 rolls into `each`, and averages them for the mover.
        cdef uint32_t following = self.after_a_turn(stakes), left
        cdef int high, low, index, roll = 0
        cdef double weight
        cdef const double* theirs
        memset(out, 0, sizeof(Values))
        for high in range(1, 7):
            for low in range(1, high + 1):
                self.search(after + roll, plies, self.table[stake].turned, following, each + roll)
                weight, theirs, left = (1 if high == low else 2) / 36.0, each[roll].chances, stakes
                out.chances[0] += weight * (1 - theirs[0])
                for index in range(1, 3):
                    out.chances[index] += weight * theirs[index + 2]
                    out.chances[index + 2] += weight * theirs[index]
                while left:
                    index = <int>bg_lowest(left)
                    out.rolling[index] -= weight * best_value(
                        self.table, self.table[index].turned, each[roll].rolling
                    )
                    left &= left - 1
                roll += 1
        return 0

    cdef int search(
        self, const Node* node, int plies, int stake, uint32_t stakes, Values* out
    ) except -1 nogil:
        cdef Node[21] after
        cdef Values[21] each
        if plies == 0 or self.is_known(node, stake):
            self.leaf(node, stake, stakes, out)
            return 0
        self.best_plays(node.row, stake, after)
        return self.average(after, plies - 1, stake, stakes, each, out)

    def values(self, const int8_t[:, ::1] rows, int plies, int stake, uint32_t also=0):
        """For each row: its value at `stake` with the right cube action, its five probabilities,
        and its value without a double at each of the stakes. Of those, only `stake`, its double
        and the set `also` are worked out."""
        result = np.zeros((rows.shape[0], 6 + MOST_STAKES))
        cdef double[:, ::1] out = result
        cdef float[:, ::1] evaluations = self.engine.evaluate_rows(rows)
        cdef uint32_t stakes = self.with_double(stake) | also
        cdef Values* values
        cdef Node node
        cdef Py_ssize_t index
        with nogil:
            for index in range(rows.shape[0]):
                memcpy(node.row, &rows[index, 0], ROW)
                node.evaluation = (<Evaluation*>&evaluations[index, 0])[0]
                values = <Values*>&out[index, 1]
                self.search(&node, plies, stake, stakes, values)
                out[index, 0] = best_value(self.table, stake, values.rolling)
        return result

    def roll_values(self, const int8_t[::1] row, int stake):
        """What each of the 21 rolls is worth to the side on roll, at 0 plies."""
        cdef Node[21] after
        cdef Values[21] each
        cdef Values mean
        cdef int roll, turned = self.table[stake].turned
        self.best_plays(&row[0], stake, after)
        self.average(after, 0, stake, 1u << stake, each, &mean)
        return np.array([-best_value(self.table, turned, each[roll].rolling) for roll in range(21)])

    def janowski(self, const int8_t[:, ::1] rows, const float[:, ::1] chances):
        """The formula's value of rolling, for each row with these chances, at each stake."""
        result = np.empty((rows.shape[0], self.stakes.shape[0]))
        cdef double[:, ::1] out = result
        cdef Evaluation evaluation
        cdef Outlook outlook
        cdef Py_ssize_t index, stake
        memset(&evaluation, 0, sizeof(evaluation))
        for index in range(rows.shape[0]):
            memcpy(evaluation.chances, &chances[index, 0], sizeof(evaluation.chances))
            outlook = outlook_of(&rows[index, 0], &evaluation)
            for stake in range(out.shape[1]):
                out[index, stake] = rolling_value(self.table, <int>stake, &outlook)
        return result
