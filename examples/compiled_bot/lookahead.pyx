# cython: language_level=3
"""A search in C on the library's own move generator."""

from libc.stdint cimport int8_t
from libc.stdlib cimport free, malloc

from backgammon._movegen cimport (
    BAR, BUFFER_BYTES, OFF, OPPONENT_BAR, OPPONENT_OFF, ROW, legal_plays, outcome
)

from backgammon import bots


cdef int score(const int8_t* row) noexcept nogil:
    """How good the row is for the side to move: the race, checkers off, and points near home."""
    cdef int point, count
    cdef int total = 1000 * outcome(row) + 10 * (row[OFF] + row[OPPONENT_OFF])
    total -= 25 * (row[BAR] + row[OPPONENT_BAR])
    for point in range(1, 25):
        count = row[point]
        total -= count * (point if count > 0 else 25 - point)
        total += 6 * ((count >= 2 and point <= 8) - (count <= -2 and point >= 17))
    return total


cdef int after_best_replies(const int8_t* row, int8_t* replies) noexcept nogil:
    """The score that the opponent, who is to move in `row`, leaves us, summed over 36 rolls."""
    cdef int high, low, index, count, worst, total = 0
    if outcome(row):
        return -36 * score(row)
    for high in range(1, 7):
        for low in range(1, high + 1):
            # Each reply comes turned round, so it is our view again.
            count = legal_plays(row, high, low, replies)
            worst = score(replies)
            for index in range(1, count):
                worst = min(worst, score(replies + index * ROW))
            total += worst if high == low else 2 * worst
    return total


def value(play):
    """The mean score after the opponent's best reply to a play."""
    # The generator trusts its input, so rows come only from the library's own positions.
    cdef bytes row = bytes(play.after)
    cdef const int8_t* cells = <const int8_t*><const char*>row
    cdef int8_t* replies = <int8_t*>malloc(BUFFER_BYTES)
    cdef int total
    if replies == NULL:
        raise MemoryError
    with nogil:
        total = after_best_replies(cells, replies)
    free(replies)
    return total / 36


class LookaheadBot(bots.Bot):
    def choose(self, state):
        return max(state.legal_plays(), key=value)
