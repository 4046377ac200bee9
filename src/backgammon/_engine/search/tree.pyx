"""Looks ahead: every roll, the best play of each, and the cube at every turn.

It goes through many positions a ply at a time, so that the evaluator gets large calls.

A `stake` is an index into a table of stakes, and `stakes` is a set of them, as bits. Plays are
chosen for one stake, and then valued at all that are asked for. Rolls run 1-1, 2-1, 2-2, 3-1...
"""

cimport cython
from libc.stdint cimport int8_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from backgammon._engine.evaluation cimport Engine, Evaluation
from backgammon._engine.search.janowski cimport (
    MOST_STAKES, Outlook, Stake, best_value, outlook_of, rolling_value,
)
from backgammon._engine.search.short_bearoffs cimport ShortBearoffs
from backgammon._movegen cimport legal_plays
from backgammon._native.row cimport (
    BUFFER_BYTES, MAX_PLAYS, OPPONENT_OFF, ROW, is_race, opponent_rearmost, outcome, rearmost,
)
from backgammon._native.signals cimport look_at_signals
from backgammon._native.simd cimport bg_lowest

import numpy as np

cdef enum:
    # The evaluator is asked once the plays of so many positions, or so many plays, are listed.
    NODES_PER_CALL = 256
    ROWS_PER_CALL = 1 << 16


# A position, and what the evaluator says of it.
ctypedef struct Node:
    int8_t row[ROW]
    Evaluation evaluation


# What a search finds, for the side on roll.
ctypedef struct Values:
    double chances[5]
    double rolling[MOST_STAKES]  # without a double on this turn, at each of the stakes asked for


cdef void* allocate(size_t size) except NULL nogil:
    cdef void* memory = malloc(size + 1)
    if memory == NULL:
        with gil:
            raise MemoryError
    return memory


cdef inline void turn_round(const double* theirs, double* ours) noexcept nogil:
    ours[0], ours[1], ours[2] = 1 - theirs[0], theirs[3], theirs[4]
    ours[3], ours[4] = theirs[1], theirs[2]


cdef inline double nudge(const double* chances, const double* payoffs) noexcept nogil:
    # Where a drop or the score makes plays equal, gammons and speed decide.
    cdef double points = 2 * chances[0] + chances[1] + chances[2] - chances[3] - chances[4]
    return 1e-7 * (payoffs[0] - payoffs[3]) * points


@cython.final
cdef class Tree:
    """Searches from valid rows that no other thread can change."""

    cdef Engine engine
    cdef ShortBearoffs exact
    cdef const Stake* table
    cdef bytes stakes
    cdef float sieve

    def __init__(
        self, Engine engine not None, bytes stakes not None, ShortBearoffs exact, float sieve
    ):
        self.engine, self.exact, self.stakes, self.sieve = engine, exact, stakes, sieve
        self.table = <const Stake*><const char*>stakes

    def values(self, const int8_t[:, ::1] rows, int plies, int stake, uint32_t also=0):
        """For each row: its value at `stake` with the right cube action, its five probabilities,
        and its value without a double at each of the stakes. Of those, only `stake`, its double
        and the set `also` are worked out."""
        result = np.zeros((rows.shape[0], 6 + MOST_STAKES))
        cdef double[:, ::1] out = result
        cdef int index, count = <int>rows.shape[0]
        cdef Values* values = NULL
        with nogil:
            values = self.search_rows(&rows[0, 0], count, plies, stake, also)
            for index in range(count):
                out[index, 0] = best_value(self.table, stake, values[index].rolling)
                memcpy(&out[index, 1], values + index, sizeof(Values))
            free(values)
        return result

    def plays(self, const int8_t[:, ::1] rows, int plies, int stake):
        """For the player at `stake` who has made each row: the value, and five probabilities."""
        result = np.empty((rows.shape[0], 6))
        cdef double[:, ::1] out = result
        cdef int index, count = <int>rows.shape[0], turned = self.table[stake].turned
        cdef Values* values = NULL
        with nogil:
            values = self.search_rows(&rows[0, 0], count, plies, turned, 0)
            for index in range(count):
                out[index, 0] = -best_value(self.table, turned, values[index].rolling)
                turn_round(values[index].chances, &out[index, 1])
            free(values)
        return result

    def rolls(self, const int8_t[:, ::1] rows, int stake):
        """What each of the 21 rolls brings the side on roll, at 0 plies, in unfinished rows.

        Returns the rows after the best plays; for each its value at `stake`, five probabilities,
        and its value at the doubled stake; and their mean, which is what `values` finds at 1 ply.
        """
        after, result = np.empty((len(rows), 21, ROW), np.int8), np.zeros((len(rows), 21, 7))
        means = np.empty((len(rows), 6 + MOST_STAKES))
        cdef int8_t[:, :, ::1] rows_after = after
        cdef double[:, :, ::1] out = result
        cdef double[:, ::1] mean = means
        cdef int index, roll, count = <int>rows.shape[0]
        cdef int turned = self.table[stake].turned, doubled = self.table[stake].doubled
        cdef uint32_t stakes = self.with_double(stake), following = self.after_a_turn(stakes)
        cdef Values[21] each
        cdef Node* nodes = <Node*>allocate(22 * count * sizeof(Node))
        cdef Node* best = nodes + count
        try:
            with nogil:
                for index in range(count):
                    memcpy(nodes[index].row, &rows[index, 0], ROW)
                self.best_plays(nodes, count, stake, best)
                for index in range(count):
                    for roll in range(21):
                        memcpy(&rows_after[index, roll, 0], best[roll].row, ROW)
                        self.leaf(best + roll, turned, following, each + roll)
                        out[index, roll, 0] = -best_value(self.table, turned, each[roll].rolling)
                        turn_round(each[roll].chances, &out[index, roll, 1])
                        if doubled >= 0:
                            out[index, roll, 6] = -best_value(
                                self.table, self.table[doubled].turned, each[roll].rolling
                            )
                    self.average(each, stakes, <Values*>&mean[index, 1])
                    mean[index, 0] = best_value(self.table, stake, &mean[index, 6])
                    best += 21
        finally:
            free(nodes)
        return after, result, means

    def order(self, const int8_t[:, ::1] rows, double[:, ::1] found, list depths, int stake):
        """The indexes of the plays that `plays` has valued, best first.

        In a race a network cannot tell the closest plays apart. Of those, the one that takes most
        checkers off comes first, and gets the best value.
        """
        cdef const double* payoffs = &self.table[stake].payoffs[0]
        cdef double unit = (payoffs[0] - payoffs[3]) / 2
        cdef int index, place, count = <int>rows.shape[0], top, first = 0
        cdef double[MAX_PLAYS] keys
        cdef int[MAX_PLAYS] order
        for index in range(count):
            keys[index] = found[index, 0] + nudge(&found[index, 1], payoffs)
            keys[index] -= 1e-11 * unit * rows[index, OPPONENT_OFF]
            place = index
            while place and keys[order[place - 1]] < keys[index]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = index
        top = order[0]
        if is_race(rearmost(&rows[top, 0]), opponent_rearmost(&rows[top, 0])):
            for place in range(1, count):
                index = order[place]
                if (
                    found[index, 0] >= found[top, 0] - 1e-4 * unit
                    and rows[index, OPPONENT_OFF] < rows[order[first], OPPONENT_OFF]
                    and depths[index] >= depths[top]
                ):
                    first = place
            found[order[first], 0] = found[top, 0]
        return [order[first]] + [order[place] for place in range(count) if place != first]

    def are_known(self, const int8_t[:, ::1] rows, int stake):
        """Whether each row's values are exact with no search."""
        return np.array([self.is_known(&rows[n, 0], stake) for n in range(rows.shape[0])], bool)

    def janowski(self, const int8_t[:, ::1] rows, const float[:, ::1] chances):
        """The formula's value of rolling, for each row with these chances, at each stake."""
        result = np.empty((rows.shape[0], len(self.stakes) // sizeof(Stake)))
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

    cdef bint is_known(self, const int8_t* row, int stake) noexcept nogil:
        cdef Values values
        return outcome(row) or (
            self.exact is not None and self.exact.look_up(row, stake, values.rolling) >= 0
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

    cdef double preference(self, const Node* node, int stake) noexcept nogil:
        cdef Values values
        self.leaf(node, stake, self.with_double(stake), &values)
        cdef double value = best_value(self.table, stake, values.rolling)
        return value + nudge(values.chances, self.table[stake].payoffs)

    cdef int best_plays(self, const Node* nodes, int count, int stake, Node* best) except -1 nogil:
        # The result of each of the 21 rolls of each unfinished position, as chosen at 0 plies.
        cdef int8_t* plays = <int8_t*>allocate(ROWS_PER_CALL * ROW + 21 * BUFFER_BYTES)
        cdef const Node* end = nodes + count
        cdef int[21 * NODES_PER_CALL + 1] starts
        cdef int8_t* free_room
        cdef int high, low, rolls
        starts[0] = 0
        try:
            while nodes < end:
                rolls = 0
                while nodes < end and rolls < 21 * NODES_PER_CALL and starts[rolls] < ROWS_PER_CALL:
                    for high in range(1, 7):
                        for low in range(1, high + 1):
                            free_room = plays + starts[rolls] * ROW
                            count = legal_plays(nodes.row, high, low, free_room)
                            count = self.engine.shortlist(nodes.row, free_room, count, self.sieve)
                            starts[rolls + 1] = starts[rolls] + count
                            rolls += 1
                    nodes += 1
                self.choose(plays, starts, rolls, self.table[stake].turned, best)
                best += rolls
                if rolls > 21 * NODES_PER_CALL // 8:
                    look_at_signals()
        finally:
            free(plays)
        return 0

    cdef int choose(
        self, const int8_t* plays, const int* starts, int rolls, int turned, Node* best
    ) except -1 nogil:
        # For each roll, the play that is worth least to the other side.
        cdef Evaluation* evaluations = <Evaluation*>allocate(starts[rolls] * sizeof(Evaluation))
        cdef double cost = 0, least = 0
        cdef int roll, index
        cdef Node node
        try:
            self.engine.evaluate(plays, starts[rolls], evaluations)
            for roll in range(rolls):
                for index in range(starts[roll], starts[roll + 1]):
                    memcpy(node.row, plays + index * ROW, ROW)
                    node.evaluation = evaluations[index]
                    if starts[roll + 1] - starts[roll] > 1:
                        cost = self.preference(&node, turned)
                    if index == starts[roll] or cost < least:
                        best[roll], least = node, cost
        finally:
            free(evaluations)
        return 0

    cdef void average(self, const Values* each, uint32_t stakes, Values* out) noexcept nogil:
        # The mean for the mover of what the 21 rolls leave the other side.
        cdef int high, low, index
        cdef uint32_t left
        cdef double weight
        cdef double[5] chances
        memset(out, 0, sizeof(Values))
        for high in range(1, 7):
            for low in range(1, high + 1):
                weight, left = (1 if high == low else 2) / 36.0, stakes
                turn_round(each.chances, chances)
                for index in range(5):
                    out.chances[index] += weight * chances[index]
                while left:
                    index = <int>bg_lowest(left)
                    out.rolling[index] -= weight * best_value(
                        self.table, self.table[index].turned, each.rolling
                    )
                    left &= left - 1
                each += 1

    cdef int search(
        self, const Node* nodes, int count, int plies, int stake, uint32_t stakes, Values* out
    ) except -1 nogil:
        cdef Node[NODES_PER_CALL] waiting
        cdef Values* results[NODES_PER_CALL]
        cdef int index, listed = 0
        for index in range(count):
            if plies == 0 or self.is_known(nodes[index].row, stake):
                self.leaf(nodes + index, stake, stakes, out + index)
            else:
                waiting[listed], results[listed] = nodes[index], out + index
                listed += 1
            if listed == NODES_PER_CALL or listed and index == count - 1:
                self.deepen(waiting, listed, plies, stake, stakes, results)
                listed = 0
        return 0

    cdef int deepen(
        self, const Node* nodes, int count, int plies, int stake, uint32_t stakes, Values** out
    ) except -1 nogil:
        cdef Values* each = <Values*>allocate(21 * count * (sizeof(Values) + sizeof(Node)))
        cdef Node* after = <Node*>(each + 21 * count)
        cdef int index, turned = self.table[stake].turned
        try:
            self.best_plays(nodes, count, stake, after)
            self.search(after, 21 * count, plies - 1, turned, self.after_a_turn(stakes), each)
            for index in range(count):
                self.average(each + 21 * index, stakes, out[index])
        finally:
            free(each)
        return 0

    cdef Values* search_rows(
        self, const int8_t* rows, int count, int plies, int stake, uint32_t also
    ) except NULL nogil:
        # The caller frees the result.
        cdef size_t size = sizeof(Values) + sizeof(Node) + sizeof(Evaluation)
        cdef Values* values = <Values*>allocate(count * size)
        cdef Values* unfinished = values
        cdef Node* nodes = <Node*>(values + count)
        cdef Evaluation* evaluations = <Evaluation*>(nodes + count)
        cdef int index
        try:
            self.engine.evaluate(rows, count, evaluations)
            memset(values, 0, count * sizeof(Values))
            for index in range(count):
                memcpy(nodes[index].row, rows + index * ROW, ROW)
                nodes[index].evaluation = evaluations[index]
            self.search(nodes, count, plies, stake, self.with_double(stake) | also, values)
            unfinished = NULL
        finally:
            free(unfinished)
        return values
