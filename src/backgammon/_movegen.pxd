# The move generator, for compiled code: `from backgammon._movegen cimport legal_plays`.
# These functions trust their input: a valid row, and dice from 1 to 6.

from libc.stdint cimport int8_t


cdef enum:
    # The cells of a row. 1 to 24 are the points: the mover positive, the opponent negative.
    OPPONENT_BAR = 0
    BAR = 25
    OFF = 26
    OPPONENT_OFF = 27
    ROW = 28

    # A play of doubles is a choice of four moves among at most 15 checkers, with repeats and
    # without order: C(18, 4) = 3,060. A mixed roll has at most 2 * 15 * 15. The most seen is 2,226.
    MAX_PLAYS = 3060

    # The generator scribbles on a few rows after the last play.
    BUFFER_BYTES = (MAX_PLAYS + 8) * ROW


# Writes each distinct result, turned round, to `out`, and returns how many: 1 for a blocked roll
# (the pass) and 0 for a finished position. `out` holds BUFFER_BYTES and does not overlap `row`.
cdef int legal_plays(const int8_t* row, int die1, int die2, int8_t* out) noexcept nogil

# Points to the side to move, by the board alone: 0 while the game goes on, else 1, 2 or 3,
# negative for a loss.
cdef int outcome(const int8_t* row) noexcept nogil

# Writes the same position as the other side sees it. `out` does not overlap `row`.
cdef void flip(const int8_t* row, int8_t* out) noexcept nogil
