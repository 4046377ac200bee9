"""Looks ahead: every roll, the best play of each, and the cube at every turn.

It goes through many positions a ply at a time, so that the evaluator gets large calls.

A `stake` is an index into a table of stakes, and `stakes` is a set of them, as bits. Plays are
chosen for one stake, and then valued at all that are asked for. Rolls run 1-1, 2-1, 2-2, 3-1...
"""

cimport cython
from libc.stdint cimport int8_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from backgammon._engine.evaluation cimport Cutoff, Engine, Evaluation, stop_if_asked
from backgammon._engine.search.janowski cimport (
    MOST_STAKES, Outlook, Stake, best_value, nudge, outlook_of, rolling_value,
)
from backgammon._engine.search.short_bearoffs cimport ShortBearoffs
from backgammon._movegen cimport legal_plays
from backgammon._native.row cimport BUFFER_BYTES, MAX_PLAYS, ROW, outcome
from backgammon._native.simd cimport bg_lowest

import numpy as np

cdef enum:
    # The evaluator is called once this many positions, or this many plays, have been listed.
    NODES_PER_CALL = 256
    ROWS_PER_CALL = 1 << 16

# In equity. Shared plays can make a take look worse for the doubler than it is, but seldom better.
cdef double NEAR_A_DOUBLE = 0.1
cdef Cutoff ALL = Cutoff(MAX_PLAYS, 1e9)


# A position, and what the evaluator says of it.
ctypedef struct Node:
    int8_t row[ROW]
    Evaluation evaluation


# What a search finds, for the side on roll.
ctypedef struct Values:
    double chances[5]
    double rolling[MOST_STAKES]  # without a double on this turn, at each of the stakes asked for


# The plays of many rolls, one after another.
ctypedef struct Listing:
    int starts[21 * NODES_PER_CALL + 1]
    int kept[MAX_PLAYS]
    int8_t plays[ROWS_PER_CALL * ROW + 21 * BUFFER_BYTES]


cdef void* allocate(size_t size) except NULL nogil:
    cdef void* memory = malloc(size + 1)
    if memory == NULL:
        with gil:
            raise MemoryError
    return memory


cdef inline void turn_round(const double* theirs, double* ours) noexcept nogil:
    ours[0], ours[1], ours[2] = 1 - theirs[0], theirs[3], theirs[4]
    ours[3], ours[4] = theirs[1], theirs[2]


cdef inline float cubeless_equity(const Node* node) noexcept nogil:
    cdef const float* chances = &node.evaluation.chances[0]
    return 2 * chances[0] - 1 + chances[1] + chances[2] - chances[3] - chances[4]


cdef inline float shortfall(const Node* node, const Node* after) noexcept nogil:
    # How much less the mover has after the 21 rolls, on average, than the evaluator expected.
    cdef float total = 0
    cdef int high, low
    for high in range(1, 7):
        for low in range(1, high + 1):
            total += (1 if high == low else 2) * cubeless_equity(after)
            after += 1
    return cubeless_equity(node) + total / 36


@cython.final
cdef class Tree:
    """Searches from valid rows that no other thread can change."""

    cdef Engine engine
    cdef ShortBearoffs exact
    cdef const Stake* table
    cdef bytes stakes
    cdef Cutoff first, later
    cdef float doubt
    cdef bint searches_takes

    def __init__(self, Engine engine not None, bytes stakes not None, ShortBearoffs exact, pruning):
        self.engine, self.exact, self.stakes = engine, exact, stakes
        self.first = Cutoff(pruning.first[0], pruning.first[1])
        self.later, self.doubt = Cutoff(pruning.later[0], pruning.later[1]), pruning.doubt
        self.table, self.searches_takes = <const Stake*><const char*>stakes, True

    def for_rollouts(self):
        """The same, but it searches the first ply as it does the later ones."""
        cdef Tree tree = Tree.__new__(Tree)
        tree.engine, tree.exact, tree.stakes = self.engine, self.exact, self.stakes
        tree.table, tree.doubt = self.table, self.doubt
        tree.first = tree.later = self.later
        return tree

    def values(self, const int8_t[:, ::1] rows, int plies, int stake, uint32_t also=0):
        """For each row: its value at `stake` with the right cube action, its five probabilities,
        and its value without a double at each of the stakes. Of those, only `stake`, its double
        and the set `also` are worked out. With `also`, all of them share the same plays."""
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

        Returns the rows after the best plays; for each its value at `stake` and five
        probabilities; and their mean, as `values` finds it in a rollout.
        """
        after, result = np.empty((len(rows), 21, ROW), np.int8), np.empty((len(rows), 21, 6))
        means = np.empty((len(rows), 6 + MOST_STAKES))
        cdef int8_t[:, :, ::1] rows_after = after
        cdef double[:, :, ::1] out = result
        cdef double[:, ::1] mean = means
        cdef int index, roll, count = <int>rows.shape[0]
        cdef int turned = self.table[stake].turned
        cdef uint32_t stakes = self.with_double(stake), following = self.after_a_turn(stakes)
        cdef Values[21] each
        cdef Node* nodes = <Node*>allocate(22 * count * sizeof(Node))
        cdef Node* best = nodes + count
        try:
            with nogil:
                self.make_nodes(&rows[0, 0], count, nodes)
                self.best_plays(nodes, count, stake, self.first, best)
                for index in range(count):
                    for roll in range(21):
                        memcpy(&rows_after[index, roll, 0], best[roll].row, ROW)
                        self.leaf(best + roll, turned, following, each + roll)
                        out[index, roll, 0] = -best_value(self.table, turned, each[roll].rolling)
                        turn_round(each[roll].chances, &out[index, roll, 1])
                    self.average(each, stakes, <Values*>&mean[index, 1])
                    mean[index, 0] = best_value(self.table, stake, &mean[index, 6])
                    best += 21
        finally:
            free(nodes)
        return after, result, means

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
        return outcome(row) or self.exact is not None and self.exact.covers(row, stake)

    cdef void leaf(self, const Node* node, int stake, uint32_t stakes, Values* out) noexcept nogil:
        cdef Outlook outlook
        cdef int index
        for index in range(5):
            out.chances[index] = node.evaluation.chances[index]
        if self.exact is not None and self.exact.covers(node.row, stake):
            out.chances[0] = self.exact.look_up(node.row, stake, out.rolling)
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

    cdef int best_plays(
        self, const Node* nodes, int count, int stake, Cutoff cutoff, Node* best
    ) except -1 nogil:
        # The result of each of the 21 rolls of each unfinished position, as chosen at 0 plies.
        # Pruning can only lower a value. So where the rolls bring much less than the evaluator
        # expects, a good play may have been dropped, and all the plays are evaluated.
        cdef int index
        if self.best_kept_plays(nodes, count, stake, cutoff, best):
            for index in range(count):
                if shortfall(nodes + index, best + 21 * index) > self.doubt:
                    self.best_kept_plays(nodes + index, 1, stake, ALL, best + 21 * index)
        return 0

    cdef int best_kept_plays(
        self, const Node* nodes, int count, int stake, Cutoff cutoff, Node* best
    ) except -1 nogil:
        # The same among the plays that pruning keeps. Returns whether it has dropped any.
        cdef Listing* listing = <Listing*>allocate(sizeof(Listing))
        cdef int* starts = listing.starts
        cdef int8_t* plays = listing.plays
        cdef const Node* end = nodes + count
        cdef int8_t* free_room
        cdef int high, low, rolls, kept
        cdef bint has_dropped = False
        starts[0] = 0
        try:
            while nodes < end:
                rolls = 0
                while nodes < end and rolls < 21 * NODES_PER_CALL and starts[rolls] < ROWS_PER_CALL:
                    for high in range(1, 7):
                        for low in range(1, high + 1):
                            free_room = plays + starts[rolls] * ROW
                            count = legal_plays(nodes.row, high, low, free_room)
                            kept = self.prune(nodes.row, free_room, count, cutoff, listing.kept)
                            has_dropped |= kept < count
                            starts[rolls + 1] = starts[rolls] + kept
                            rolls += 1
                    nodes += 1
                self.choose(plays, starts, rolls, self.table[stake].turned, best)
                best += rolls
                if rolls > 21 * NODES_PER_CALL // 8:
                    stop_if_asked()
        finally:
            free(listing)
        return has_dropped

    cdef inline int prune(
        self, const int8_t* row, int8_t* plays, int count, Cutoff cutoff, int* kept
    ) noexcept nogil:
        # Moves the plays that could be best to the front, and returns how many they are.
        cdef int index
        count = self.engine.shortlist(row, plays, count, cutoff, kept)
        for index in range(count):
            if kept[index] != index:
                memcpy(plays + index * ROW, plays + kept[index] * ROW, ROW)
        return count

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
        self, const Node* nodes, int count, int plies, int stake, uint32_t stakes, Cutoff cutoff,
        Values* out,
    ) except -1 nogil:
        cdef const Node* waiting[NODES_PER_CALL]
        cdef Values* results[NODES_PER_CALL]
        cdef int index, listed = 0
        for index in range(count):
            if plies == 0 or self.is_known(nodes[index].row, stake):
                self.leaf(nodes + index, stake, stakes, out + index)
            else:
                waiting[listed], results[listed] = nodes + index, out + index
                listed += 1
            if listed == NODES_PER_CALL or listed and index == count - 1:
                self.deepen(waiting, listed, plies, stake, stakes, cutoff, results)
                listed = 0
        return 0

    cdef int deepen(
        self, const Node** waiting, int count, int plies, int stake, uint32_t stakes, Cutoff cutoff,
        Values** out,
    ) except -1 nogil:
        cdef Values* each = <Values*>allocate(count * (21 * sizeof(Values) + 22 * sizeof(Node)))
        cdef Node* nodes = <Node*>(each + 21 * count)
        cdef Node* after = nodes + count
        cdef int index, turned = self.table[stake].turned
        cdef uint32_t following = self.after_a_turn(stakes)
        for index in range(count):
            nodes[index] = waiting[index][0]
        try:
            self.best_plays(nodes, count, stake, cutoff, after)
            self.search(after, 21 * count, plies - 1, turned, following, self.later, each)
            for index in range(count):
                self.average(each + 21 * index, stakes, out[index])
        finally:
            free(each)
        return 0

    cdef int make_nodes(self, const int8_t* rows, int count, Node* nodes) except -1 nogil:
        cdef Evaluation* evaluations = <Evaluation*>allocate(count * sizeof(Evaluation))
        cdef int index
        try:
            self.engine.evaluate(rows, count, evaluations)
            for index in range(count):
                memcpy(nodes[index].row, rows + index * ROW, ROW)
                nodes[index].evaluation = evaluations[index]
        finally:
            free(evaluations)
        return 0

    cdef int search_takes(
        self, const Node* nodes, int count, int plies, int stake, Values* values
    ) except -1 nogil:
        # Where a double and a take may be right, values the take with plays of its own.
        cdef const Stake* own = self.table + stake
        cdef double cash = own.payoffs[0], near = NEAR_A_DOUBLE * (cash - own.payoffs[3]) / 2
        cdef double rolling
        cdef int index, doubled = own.doubled
        cdef Values taken
        for index in range(count if doubled >= 0 else 0):
            rolling = values[index].rolling[stake]
            if (
                rolling < cash
                and rolling - near < own.factor * values[index].rolling[doubled] < cash + near
                and not self.is_known(nodes[index].row, stake)
            ):
                self.search(nodes + index, 1, plies, doubled, 1u << doubled, self.first, &taken)
                values[index].rolling[doubled] = taken.rolling[doubled]
        return 0

    cdef Values* search_rows(
        self, const int8_t* rows, int count, int plies, int stake, uint32_t also
    ) except NULL nogil:
        # The caller frees the result.
        cdef Values* values = <Values*>allocate(count * (sizeof(Values) + sizeof(Node)))
        cdef Values* unfinished = values
        cdef Node* nodes = <Node*>(values + count)
        try:
            self.make_nodes(rows, count, nodes)
            memset(values, 0, count * sizeof(Values))
            self.search(
                nodes, count, plies, stake, also | self.with_double(stake), self.first, values
            )
            if plies and self.searches_takes and not also:
                self.search_takes(nodes, count, plies, stake, values)
            unfinished = NULL
        finally:
            free(unfinished)
        return values
