"""The move generator's face: whole plays for compiled code, single moves for Python."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int8_t, uint32_t

from backgammon._kernel cimport Kernel, load_kernel

cdef Kernel kernel = load_kernel()


cdef int legal_plays(const int8_t* row, int die1, int die2, int8_t* out) noexcept nogil:
    return kernel.plays(row, die1, die2, out)


cdef void flip(const int8_t* row, int8_t* out) noexcept nogil:
    kernel.flip(row, out)


cdef inline int loss(const int8_t* row) noexcept nogil:
    # What the side to move has lost, given that the other side has borne off.
    cdef int point
    if row[OFF]:
        return 1
    for point in range(19, BAR + 1):
        if row[point] > 0:
            return 3
    return 2


cdef int outcome(const int8_t* row) noexcept nogil:
    cdef int8_t[ROW] turned
    cdef int cell
    cdef int8_t least = 0, most = 0
    if not (row[OFF] or row[OPPONENT_OFF]):
        return 0
    for cell in range(BAR + 1):
        least = min(least, row[cell])
        most = max(most, row[cell])
    if least == 0:
        return -loss(row)
    if most == 0:
        kernel.flip(row, turned)
        return loss(turned)
    return 0


cdef const int8_t* checked(bytes row, int die) except NULL:
    if len(row) != ROW or not kernel.is_valid(<const int8_t*><const char*>row) or not 1 <= die <= 6:
        raise ValueError("the kernel needs a valid row and die")
    return <const int8_t*><const char*>row


def sources(bytes row not None, int die):
    """The points from which `die` can be played, rearmost first, whatever the other die is."""
    cdef uint32_t points = kernel.sources(checked(row, die), die)
    cdef int point
    return [point for point in range(BAR, 0, -1) if points >> point & 1]


def step(bytes row not None, int source, int die):
    """The row after one move, still as the mover sees it; None if the move is not allowed."""
    cdef const int8_t* cells = checked(row, die)
    cdef int8_t[ROW] after
    if not (1 <= source <= BAR and kernel.sources(cells, die) >> source & 1):
        return None
    kernel.step(cells, source, die, after)
    return PyBytes_FromStringAndSize(<const char*>after, ROW)
