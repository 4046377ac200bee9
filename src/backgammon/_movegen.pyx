"""The move generator's entry points, for compiled code."""

from libc.stdint cimport int8_t

from backgammon._native.dispatch cimport Generator, load_generator
from backgammon._native.row cimport outcome as row_outcome

cdef Generator generator = load_generator()


cdef int legal_plays(const int8_t* row, int die1, int die2, int8_t* out) noexcept nogil:
    return generator.plays(row, die1, die2, out)


cdef void flip(const int8_t* row, int8_t* out) noexcept nogil:
    generator.flip(row, out)


cdef int outcome(const int8_t* row) noexcept nogil:
    return row_outcome(row)
