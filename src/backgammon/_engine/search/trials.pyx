"""Plays a position on, many times, and takes the luck of each roll off the result."""

cimport cython
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memcpy

from backgammon._movegen cimport legal_plays
from backgammon._native.row cimport ROW
from backgammon._engine.search.janowski cimport Stake, answered, best_value
from backgammon._engine.network.shapes cimport Evaluation
from backgammon._engine.search.tree cimport Node, Tree, Values

import numpy as np

cdef enum:
    MOST_CANDIDATES = 3

# A play is searched one ply deeper only if it is at most this far behind, in equity.
cdef double[3] WITHIN = [0.05, 0.025, 0.015]


cdef inline void add(
    double* total, double value, const double* chances, double weight, bint is_theirs
) noexcept nogil:
    # Adds to the value and the five probabilities of the side that was on roll at the start.
    cdef int index
    total[0] += weight * (-value if is_theirs else value)
    total[1] += weight * (1 - chances[0] if is_theirs else chances[0])
    for index in range(1, 5):
        total[1 + index] += weight * chances[(index + 1) % 4 + 1 if is_theirs else index]


@cython.final
cdef class Trials(Tree):
    """A tree that also plays games."""

    def play(
        self, const int8_t[::1] row, int stake, bint may_double, int plies,
        const int8_t[:, :, ::1] dice,
    ):
        """One game for each row of `dice`, `[games, turns, 2]`: its value and its probabilities.

        A game that outlasts its dice counts as the search values it.
        """
        result = np.zeros((dice.shape[0], 6))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t game
        cdef Node start
        memcpy(start.row, &row[0], ROW)
        with nogil:
            self.engine.evaluate(start.row, 1, &start.evaluation)
            for game in range(dice.shape[0]):
                self.play_one(
                    start, stake, may_double, plies,
                    &dice[game, 0, 0], <int>dice.shape[1], &out[game, 0],
                )
        return result

    cdef int play_one(
        self, Node node, int stake, bint may_double, int plies,
        const int8_t* dice, int turns, double* total,
    ) except -1 nogil:
        cdef Node[21] after
        cdef Values[21] each
        cdef Values mean, deeper
        cdef const Stake* at
        cdef double factor = 1, taken, value
        cdef int turn = 0, high, low, roll
        cdef bint is_last
        while True:
            at, is_last = self.table + stake, turn == turns or self.is_known(&node, stake)
            if is_last:
                self.search(&node, 1, stake, self.with_double(stake), &deeper)
                value = best_value(self.table, stake, deeper.rolling)
                value = value if may_double else deeper.rolling[stake]
                add(total, factor * value, deeper.chances, 1, turn & 1)
                return 0
            self.best_plays(node.row, stake, after)
            self.average(after, 0, stake, self.with_double(stake), each, &mean)

            if may_double and at.doubled >= 0:
                deeper = mean
                if plies > 1 and self.is_near_a_double(&mean, stake):
                    self.search(&node, plies, stake, self.with_double(stake), &deeper)
                taken = at.factor * deeper.rolling[at.doubled]
                if answered(at, taken) > deeper.rolling[stake]:
                    if taken > at.payoffs[0]:
                        add(total, factor * at.payoffs[0], deeper.chances, 1, turn & 1)
                        return 0
                    factor *= at.factor * (2 if at.beavers and taken < 0 else 1)
                    stake = at.doubled

            # The roll's luck has a mean of 0, so taking it off leaves the result's mean as it is.
            high = max(dice[2 * turn], dice[2 * turn + 1])
            low = min(dice[2 * turn], dice[2 * turn + 1])
            roll = high * (high - 1) // 2 + low - 1
            value = best_value(self.table, self.table[stake].turned, each[roll].rolling)
            add(total, factor * mean.rolling[stake], mean.chances, 1, turn & 1)
            add(total, factor * value, each[roll].chances, -1, not turn & 1)

            if plies:
                self.choose(node.row, high, low, stake, plies, after + roll)
            node = after[roll]
            stake, may_double, turn = self.table[stake].turned, True, turn + 1

    cdef bint is_near_a_double(self, const Values* values, int stake) noexcept nogil:
        cdef const Stake* at = self.table + stake
        cdef double gain = answered(at, at.factor * values.rolling[at.doubled])
        return gain - values.rolling[stake] > -0.05 * (at.payoffs[0] - at.payoffs[3])

    cdef int choose(
        self, const int8_t* row, int high, int low, int stake, int plies, Node* out
    ) except -1 nogil:
        # The best play of one roll. Each ply searches only those that are still close.
        cdef int8_t* plays = &self.engine.plays[0]
        cdef Evaluation* evaluations = <Evaluation*>&self.engine.evaluations[0, 0]
        cdef int turned = self.table[stake].turned, count, index, depth, listed = 0
        cdef uint32_t stakes = self.with_double(turned)
        cdef double unit = (self.table[stake].payoffs[0] - self.table[stake].payoffs[3]) / 2
        cdef Node[MOST_CANDIDATES + 1] best
        cdef double[MOST_CANDIDATES + 1] costs
        cdef Values values
        cdef Node node
        count = self.engine.shortlist(row, plays, legal_plays(row, high, low, plays))
        self.engine.evaluate(plays, count, evaluations)
        for index in range(count):
            memcpy(node.row, plays + index * ROW, ROW)
            node.evaluation = evaluations[index]
            self.leaf(&node, turned, stakes, &values)
            insert(best, costs, listed, node, self.preference(&values, turned))
            listed = min(listed + 1, MOST_CANDIDATES)
        for depth in range(plies):
            while costs[listed - 1] > costs[0] + WITHIN[depth] * unit:
                listed -= 1
            if listed == 1:
                break
            for index in range(listed):
                self.search(best + index, depth + 1, turned, stakes, &values)
                insert(best, costs, index, best[index], self.preference(&values, turned))
        out[0] = best[0]
        return 0


cdef inline void insert(
    Node* nodes, double* costs, int count, Node node, double cost
) noexcept nogil:
    # Into a list of `count` that is sorted by cost.
    while count and costs[count - 1] > cost:
        nodes[count], costs[count] = nodes[count - 1], costs[count - 1]
        count -= 1
    nodes[count], costs[count] = node, cost
