from libc.stdint cimport int8_t, uint32_t

from backgammon._native.row cimport ROW
from backgammon._engine.search.bearoffs cimport ShortBearoffs
from backgammon._engine.search.janowski cimport MOST_STAKES, Stake
from backgammon._engine.network.engine cimport Engine
from backgammon._engine.network.shapes cimport Evaluation


# A position, and what the evaluator says of it.
ctypedef struct Node:
    int8_t row[ROW]
    Evaluation evaluation


# What a search finds, for the side on roll.
ctypedef struct Values:
    double chances[5]
    double rolling[MOST_STAKES]  # without a double on this turn, at each of the stakes asked for


cdef class Tree:
    cdef Engine engine
    cdef ShortBearoffs exact
    cdef const Stake[::1] stakes
    cdef const Stake* table
    cdef int expansions

    cdef uint32_t with_double(self, int stake) noexcept nogil
    cdef uint32_t after_a_turn(self, uint32_t stakes) noexcept nogil
    cdef double preference(self, const Values* values, int stake) noexcept nogil
    cdef bint is_known(self, const Node* node, int stake) noexcept nogil
    cdef void leaf(self, const Node* node, int stake, uint32_t stakes, Values* out) noexcept nogil
    cdef int best_plays(self, const int8_t* row, int stake, Node* best) except -1 nogil
    cdef int average(
        self, const Node* after, int plies, int stake, uint32_t stakes, Values* each, Values* out
    ) except -1 nogil
    cdef int search(
        self, const Node* node, int plies, int stake, uint32_t stakes, Values* out
    ) except -1 nogil
