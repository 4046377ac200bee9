"""Small loops over rows, dice and chances. The caller checks the shapes."""

from cython cimport floating
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from backgammon._native.dispatch cimport Generator, load_generator
from backgammon._native.pips cimport pip_counts
from backgammon._native.row cimport ROW
from backgammon._native.signals cimport answer_ctrl_c

cdef Generator generator = load_generator()


def flip(int8_t[:, ::1] rows):
    """Turns each row round, in place."""
    cdef Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            generator.flip(&rows[index, 0], &rows[index, 0])
            answer_ctrl_c(index)


def pips(const int8_t[:, ::1] rows, int32_t[:, ::1] counts):
    """Fills `counts` with the mover's and the opponent's pip count."""
    cdef Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            counts[index, 0], counts[index, 1] = pip_counts(&rows[index, 0])
            answer_ctrl_c(index)


def first_with_more(const int8_t[:, ::1] rows, int most):
    """The index of the first valid row in which a side has more than `most` checkers, or -1."""
    cdef Py_ssize_t index, found = -1
    with nogil:
        for index in range(rows.shape[0]):
            if most_checkers(&rows[index, 0]) > most:
                found = index
                break
            answer_ctrl_c(index)
    return found


cdef inline int most_checkers(const int8_t* row) noexcept nogil:
    # Sums of bytes let the compiler add many cells at once.
    cdef uint8_t mover = 0, lead = 0
    cdef int cell
    for cell in range(ROW):
        mover += max(row[cell], <int8_t>0)
        lead += row[cell]
    return max(mover, <uint8_t>(mover - lead))


def copy_rolls(const int64_t[:, ::1] given, int8_t[:, ::1] rolls):
    """Fills `rolls`, and returns the index of the first row of `given` that is no roll, or -1."""
    cdef Py_ssize_t index
    cdef int64_t first, second
    for index in range(given.shape[0]):
        first, second = given[index, 0], given[index, 1]
        if not (1 <= first <= 6 and 1 <= second <= 6):
            return index
        rolls[index, 0], rolls[index, 1] = <int8_t>first, <int8_t>second
        answer_ctrl_c(index)
    return -1


def flip_chances(const floating[:, ::1] chances, floating[:, ::1] flipped):
    """Fills `flipped` with the other side's five probabilities."""
    cdef Py_ssize_t index
    with nogil:
        for index in range(chances.shape[0]):
            flipped[index, 0] = 1 - chances[index, 0]
            flipped[index, 1], flipped[index, 2] = chances[index, 3], chances[index, 4]
            flipped[index, 3], flipped[index, 4] = chances[index, 1], chances[index, 2]
            answer_ctrl_c(index)


def equities(const floating[:, ::1] chances, int most, floating[::1] points):
    """Fills `points` with the expected points, where no win counts more than `most`."""
    cdef Py_ssize_t index
    cdef const floating* five
    cdef floating gammon = most >= 2, backgammon = most >= 3, one = 1
    with nogil:
        for index in range(chances.shape[0]):
            five = &chances[index, 0]
            points[index] = (
                five[0] + five[0] + gammon * five[1] + backgammon * five[2]
                - gammon * five[3] - backgammon * five[4] - one
            )
            answer_ctrl_c(index)
