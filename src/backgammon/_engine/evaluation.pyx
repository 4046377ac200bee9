"""An evaluator as the search sees it, and the two that wrap any other: `Exact` and `Cached`.

An engine has scratch space, so it serves one thread.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport erfcf, sqrtf
from libc.stdint cimport int8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from backgammon._engine.bearoff cimport Bearoff, home_number
from backgammon._native.row cimport (
    BAR, OFF, OPPONENT_OFF, ROW, is_race, opponent_rearmost, outcome, rearmost,
)
from backgammon._native.simd cimport bg_prefetch

import numpy as np

from backgammon._base.work import stop_if_abandoned

cdef enum:
    COLUMNS = 5 + CORRECTIONS
    AHEAD = 12
    # About how many pips a checker wastes in passing a given point.
    WASTED = 1


cdef int stop_if_asked() except -1 nogil:
    with gil:
        PyErr_CheckSignals()
        stop_if_abandoned()
    return 0


cdef class Engine:
    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int shortlist(
        self, const int8_t* row, const int8_t* plays, int count, Cutoff cutoff, int* kept
    ) noexcept nogil:
        cdef int index
        for index in range(count):
            kept[index] = index
        return count

    def shortlists(self, bytes rows, const int8_t[:, ::1] plays, list counts, int most):
        """The indexes of the `most` best-scored plays of each valid row, and their counts.

        `plays` holds the plays of each row in turn, and `counts` says how many each row has.
        """
        indexes = np.empty(plays.shape[0], np.intc)
        cdef int[::1] kept = indexes
        cdef const int8_t* row = <const int8_t*><const char*>rows
        cdef int index, count, found, first = 0, end = 0
        cdef list sizes = []
        for count in counts:
            found = self.shortlist(row, &plays[first, 0], count, Cutoff(most, 1000), &kept[end])
            for index in range(end, end + found):
                kept[index] += first
            sizes.append(found)
            row, first, end = row + ROW, first + count, end + found
        return indexes[:end], sizes

    def evaluate_rows(self, const int8_t[:, ::1] rows):
        """The five probabilities and four corrections of rows that no other thread can change."""
        result = np.empty((rows.shape[0], COLUMNS), np.float32)
        cdef float[:, ::1] out = result
        cdef Py_ssize_t first = 0
        cdef int count
        with nogil:
            while first < rows.shape[0]:
                if first:
                    stop_if_asked()
                count = <int>min(rows.shape[0] - first, self.rows_per_look or 1 << 16)
                self.evaluate(&rows[first, 0], count, <Evaluation*>&out[first, 0])
                first += count
        return result


@cython.final
cdef class Function(Engine):
    """For a Python function from rows to `float32[N, 5]`."""

    cdef object function

    def __init__(self, function):
        self.function = function

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        with gil:
            answers = np.asarray(<float[:count, :COLUMNS]><float*>out)
            answers[:, :5] = self.function(np.array(<int8_t[:count, :ROW]><int8_t*>rows))
            answers[:, 5:] = 0
        return 0


cdef class Wrapper(Engine):
    """Answers what it can, and asks the `inner` engine about the rest in one call."""

    cdef Engine inner
    # The rows that are passed on, and their answers.
    cdef int8_t[:, ::1] rows
    cdef float[:, ::1] answers
    cdef int room

    cdef int make_room(self, int count, int kept) except -1 with gil:
        rows, answers = np.empty((count, ROW), np.int8), np.empty((count, COLUMNS), np.float32)
        if kept:
            rows[:kept], answers[:kept] = self.rows[:kept], self.answers[:kept]
        self.rows, self.answers, self.room = rows, answers, count
        return 0

    cdef int shortlist(
        self, const int8_t* row, const int8_t* plays, int count, Cutoff cutoff, int* kept
    ) noexcept nogil:
        return self.inner.shortlist(row, plays, count, cutoff, kept)


cdef inline bint is_exact(const int8_t* row) noexcept nogil:
    cdef int mover = rearmost(row), opponent = opponent_rearmost(row)
    return mover == 0 or opponent == 0 or mover <= 6 and opponent <= 6


@cython.final
cdef class Exact(Wrapper):
    """Knows finished games, and positions in which both sides are home.

    Those have gammons. To an `inner` engine that gives none, staying outside would then seem to
    avoid a gammon. So `adds_gammons` estimates them in races, where that engine gives none.
    """

    cdef Bearoff bearoff
    cdef bint adds_gammons

    def __init__(self, Engine inner not None, Bearoff bearoff not None, bint adds_gammons=False):
        self.inner, self.bearoff, self.adds_gammons = inner, bearoff, adds_gammons
        self.rows_per_look = inner.rows_per_look

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        cdef const int8_t* row
        cdef float* chances
        cdef int index, points, asked = 0
        if count > self.room:
            self.make_room(count, 0)
        for index in range(count):
            row, chances = rows + index * ROW, out[index].chances
            if not is_exact(row):
                memcpy(&self.rows[asked, 0], row, ROW)
                chances[0], asked = -1, asked + 1
                continue
            memset(out + index, 0, sizeof(Evaluation))
            points = outcome(row)
            if points:
                chances[0], chances[1], chances[2] = points > 0, points > 1, points > 2
                chances[3], chances[4] = points < -1, points < -2
            else:
                self.bearoff.evaluate(row, chances)
        if asked:
            self.inner.evaluate(&self.rows[0, 0], asked, <Evaluation*>&self.answers[0, 0])
        for index in reversed(range(count)):
            if out[index].chances[0] < 0:
                asked -= 1
                out[index] = (<Evaluation*>&self.answers[asked, 0])[0]
                chances = out[index].chances
                if self.adds_gammons and not (chances[1] or chances[3]):
                    self.add_gammons(rows + index * ROW, chances)
                make_consistent(chances)
        return 0

    cdef void add_gammons(self, const int8_t* row, float* chances) noexcept nogil:
        # Only for a race in which one side is home, and the other has no checker off.
        cdef int mover = rearmost(row), opponent = opponent_rearmost(row), point, count
        cdef bint is_winning = mover <= 6
        cdef bint has_one_off = row[OPPONENT_OFF if is_winning else OFF]
        if has_one_off or min(mover, opponent) > 6 or not is_race(mover, opponent):
            return
        # The pips that the loser needs to leave the winner's home, and to take a checker off.
        cdef float to_leave = 0, to_save = 0
        cdef int lowest = 6, moves = 1
        for point in range(1, BAR):
            count = max(-row[BAR - point] if is_winning else row[point], 0)
            lowest = min(lowest, point) if count else lowest
            to_leave += count * (point - 18 + WASTED) if point > 18 else 0
            to_save += count * (point - 6 + WASTED) if point > 6 else 0
            moves += count if point > 6 else 0
        # However near it is, each checker uses up a die, which has 3.5 pips on average.
        to_save = max(to_save + max(lowest, 3), <float>3.5 * moves)
        cdef int home = home_number(row, is_winning), rolls
        cdef float* gammons = chances + (1 if is_winning else 3)
        cdef float chance
        gammons[0] = gammons[1] = 0
        for rolls in range(1, <int>self.bearoff.chances.shape[1]):
            chance = self.bearoff.chances[home, rolls]
            if chance:
                gammons[0] += chance * falls_short(rolls - is_winning, to_save)
                gammons[1] += chance * falls_short(rolls - is_winning, to_leave)


cdef inline float falls_short(int rolls, float pips) noexcept nogil:
    # The chance that so many rolls give fewer pips. A roll has a mean of 8.17 pips, and a variance
    # of 18.8.
    if not (rolls and pips):
        return pips > 0
    return erfcf((8.17 * rolls - pips) / sqrtf(2 * 18.8 * rolls)) / 2


cdef inline void make_consistent(float* chances) noexcept nogil:
    cdef float zero = 0, one = 1
    chances[0] = min(max(chances[0], zero), one)
    chances[1] = min(max(chances[1], zero), chances[0])
    chances[2] = min(max(chances[2], zero), chances[1])
    chances[3] = min(max(chances[3], zero), one - chances[0])
    chances[4] = min(max(chances[4], zero), chances[3])


@cython.final
cdef class Cached(Wrapper):
    """Asks about no row twice, until it has seen `most` rows and starts afresh."""

    # A hash table of places in `rows`, each plus 1, and then the place of each row of a call.
    cdef int[::1] slots, places
    cdef int count, most
    cdef int asked_since_look

    def __init__(self, Engine inner not None, int most):
        self.inner, self.most, self.rows_per_look = inner, most, inner.rows_per_look

    cdef inline uint32_t first_slot(self, const int8_t* row) noexcept nogil:
        cdef uint64_t[4] words
        words[3] = 0
        memcpy(words, row, ROW)
        return (
            (words[0] ^ words[0] >> 29) * 0x9E3779B97F4A7C15ULL
            + (words[1] ^ words[1] >> 29) * 0xC2B2AE3D27D4EB4FULL
            + (words[2] ^ words[2] >> 29) * 0xBF58476D1CE4E5B9ULL
            + words[3] * 0x94D049BB133111EBULL
        ) >> 36 & self.slots.shape[0] - 1

    cdef inline int* slot_of(self, const int8_t* row) noexcept nogil:
        cdef uint32_t mask = <uint32_t>self.slots.shape[0] - 1, slot = self.first_slot(row)
        while self.slots[slot] and memcmp(&self.rows[self.slots[slot] - 1, 0], row, ROW):
            slot = slot + 1 & mask
        return &self.slots[slot]

    cdef int make_room_for(self, int more) except -1 with gil:
        cdef int index
        if self.count + more > self.most:
            self.count = 0
        if self.count + more > self.room:
            self.make_room(1 << (<object>(self.count + more)).bit_length(), self.count)
            self.places = np.empty(self.room, np.intc)
        self.slots = np.zeros(2 * self.room, np.intc)
        for index in range(self.count):
            self.slot_of(&self.rows[index, 0])[0] = index + 1
        return 0

    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        # The handler of a signal may use this engine too. So the looks come between whole parts,
        # and not from the inner engine, which reads and writes the cache's arrays.
        if not self.rows_per_look:
            self.evaluate_part(rows, count, out)
            return 0
        cdef int size
        while count:
            size = min(count, self.rows_per_look)
            self.asked_since_look += self.evaluate_part(rows, size, out)
            rows, out, count = rows + size * ROW, out + size, count - size
            if self.asked_since_look >= self.rows_per_look:
                self.asked_since_look = 0
                stop_if_asked()
        return 0

    cdef int evaluate_part(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil:
        # Returns how many rows the inner engine was asked about.
        cdef int* slot
        cdef int index, first, end
        if self.count + count > min(self.room, self.most):
            self.make_room_for(count)
        first = end = self.count
        for index in range(count):
            # Prefetch, because the networks push this table out of the processor's cache.
            if index + AHEAD < count:
                bg_prefetch(<size_t>&self.slots[self.first_slot(rows + (index + AHEAD) * ROW)])
            slot = self.slot_of(rows + index * ROW)
            if not slot[0]:
                memcpy(&self.rows[end, 0], rows + index * ROW, ROW)
                end += 1
                slot[0] = end
            self.places[index] = slot[0] - 1
        if end > first:
            # Should the inner engine fail, the next call starts afresh.
            self.count = self.most
            self.inner.evaluate(
                &self.rows[first, 0], end - first, <Evaluation*>&self.answers[first, 0]
            )
            self.count = end
        for index in range(count):
            out[index] = (<Evaluation*>&self.answers[self.places[index], 0])[0]
        return end - first
