cimport cython
from libc.stdint cimport int8_t

from backgammon._engine.search.janowski cimport Stake


@cython.final
cdef class ShortBearoffs:
    cdef const Stake[::1] stakes
    cdef const int[::1] sides, columns
    cdef int last
    cdef const int[:, ::1] slots
    cdef const int[::1] first_starts, first_following, last_starts, last_following
    # [side, other, mover, column]: what a position is worth to the `side` that has just moved.
    cdef float[:, :, :, ::1] worth

    cdef void solve(self, int side, int mover, int other) noexcept nogil
    cdef double roll(self, int side, int mover, int other, double* rolling) noexcept nogil

    # The cubeless chance of winning, and the value of rolling at each of the stakes of the same
    # side as `stake`, in `rolling`. Returns -1 where the position is not among those solved.
    cdef double look_up(self, const int8_t* row, int stake, double* rolling) noexcept nogil
