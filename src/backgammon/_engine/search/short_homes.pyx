"""The short home boards, with up to six checkers or 18 pips, and the plays worth making in them.

A play is left out only if another is at least as good with every sequence of dice. Finishing as
soon on average is not enough: with a cube, it also matters on which roll a miss happens.
"""

cimport cython
from libc.stdint cimport int8_t

from backgammon._engine.bearoff cimport POSITIONS, home_number, set_up_home
from backgammon._movegen cimport legal_plays
from backgammon._native.row cimport BUFFER_BYTES, OFF, ROW, opponent_rearmost, rearmost

import numpy as np

cdef enum:
    MOST_CHECKERS = 6
    MOST_PIPS = 18
    # Boards with up to six checkers have the first C(12, 6) values of `home_number`.
    SMALL_HOMES = 924
    # Four moves among six points: C(9, 4).
    MOST_PLAYS = 126


@cython.final
cdef class ShortHomes:
    """Numbers the boards by their pips, from 0 for the empty one."""

    def __cinit__(self):
        cdef int8_t[::1] plays = np.empty(BUFFER_BYTES, np.int8)
        cdef int8_t[32] row
        cdef int position, point, pips, number, high, low, index, roll = 21, end = 0
        boards = []
        for position in range(POSITIONS):
            set_up_home(position, row)
            pips = 0
            for point in range(1, 7):
                pips += point * row[point]
            if 15 - row[OFF] <= MOST_CHECKERS or pips <= MOST_PIPS:
                boards.append((pips, position))
        all_pips, positions = zip(*sorted(boards))
        self.count, self.pips = len(boards), np.array(all_pips, np.int16)
        self.numbers = numbers = np.full(POSITIONS, -1, np.int16)
        numbers[list(positions)] = np.arange(self.count)
        self.starts = np.zeros(21 * self.count + 1, np.intc)
        self.choices = np.empty(21 * self.count * MOST_PLAYS, np.int16)
        self.verdicts = np.zeros((self.count, self.count), np.int8)
        for number in range(1, self.count):
            set_up_home(positions[number], row)
            for high in range(1, 7):
                for low in range(1, high + 1):
                    for index in range(legal_plays(row, high, low, &plays[0])):
                        position = home_number(&plays[index * ROW], False)
                        end = self.add_choice(self.numbers[position], self.starts[roll], end)
                    roll += 1
                    self.starts[roll] = end
        self.choices, self.verdicts = np.array(self.choices[:end]), None

    cdef bint is_as_good(self, int one, int other) noexcept:
        # Whether, for each roll, `one` can match each choice of `other`.
        cdef int roll, theirs, ours
        if one == other or one == 0 or other == 0:
            return one == other or one == 0
        if self.verdicts[one, other]:
            return self.verdicts[one, other] > 0
        self.verdicts[one, other] = -1
        for roll in range(21):
            for theirs in range(self.starts[21 * other + roll], self.starts[21 * other + roll + 1]):
                for ours in range(self.starts[21 * one + roll], self.starts[21 * one + roll + 1]):
                    if self.is_as_good(self.choices[ours], self.choices[theirs]):
                        break
                else:
                    return False
        self.verdicts[one, other] = 1
        return True

    cdef int add_choice(self, int board, int first, int end) noexcept:
        # Adds a board to choices[first:end], of which only the best stay. Returns the new end.
        cdef int index, kept = first
        for index in range(first, end):
            if self.is_as_good(self.choices[index], board):
                return end
        for index in range(first, end):
            self.choices[kept] = self.choices[index]
            kept += not self.is_as_good(board, self.choices[index])
        self.choices[kept] = board
        return kept + 1

    cdef int number_of(self, const int8_t* row, bint mover) noexcept nogil:
        if (rearmost(row) if mover else opponent_rearmost(row)) > 6:
            return -1
        return self.numbers[home_number(row, mover)]

    def numbers_in(self, bytes row not None):
        """The numbers of the mover's board and the opponent's in a valid row, or -1."""
        cdef const int8_t* cells = <const int8_t*><const char*>row
        return self.number_of(cells, True), self.number_of(cells, False)

    def small(self):
        """The numbers of the boards with up to six checkers."""
        return list(self.numbers[:SMALL_HOMES])

    def good_plays(self, int board, int roll, const int8_t[:, ::1] plays):
        """The indexes of the plays from this board that are worth making."""
        cdef int index, first = self.starts[21 * board + roll]
        cdef list choices = list(self.choices[first : self.starts[21 * board + roll + 1]])
        return [
            index
            for index in range(plays.shape[0])
            if self.number_of(&plays[index, 0], False) in choices
        ]
