"""Loops over arrays of rows. `backgammon.batch` checks shapes and types before it calls these."""

from libc.math cimport isnan
from libc.stdint cimport int8_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from backgammon._kernel cimport Kernel, load_kernel
from backgammon._movegen cimport BAR, BUFFER_BYTES, OFF, OPPONENT_BAR, OPPONENT_OFF, ROW, outcome

cdef extern from "_system.h" nogil:
    int64_t bg_increment(int64_t* counter)
    void bg_await(int64_t* counter, int64_t value)

cdef Kernel kernel = load_kernel()

cdef enum:
    # A block's plays, some 110 kB on real positions, stay in the cache until they are copied out.
    BLOCK = 256
    SCRATCH_BYTES = 4 * BUFFER_BYTES


cdef int8_t* allocate(size_t size) except NULL:
    cdef int8_t* memory = <int8_t*>malloc(size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef class Expansion:
    """Writes the plays of many positions to `after`, and where each position's end to `offsets`.

    Plays that do not fit in `after` are counted but not written, so `rows` is always the size
    needed. `bad` is the index of the first invalid position or roll, or -1.
    """

    cdef const int8_t[:, ::1] boards
    cdef const int8_t[:, ::1] dice
    cdef int8_t[:, ::1] after
    cdef int64_t[::1] offsets
    cdef Py_ssize_t first      # the first position that is left to the blocks
    cdef int64_t claimed       # blocks that a thread has begun
    cdef int64_t placed        # blocks whose place in `after` is known
    cdef readonly int64_t rows
    cdef readonly Py_ssize_t bad

    def __cinit__(self, boards, dice, after, offsets):
        self.boards, self.dice, self.after, self.offsets = boards, dice, after, offsets
        self.offsets[0] = 0
        self.bad = -1

    def run_alone(self):
        """Does all the work on this thread, straight into `after` while the worst case fits."""
        with nogil:
            self.first = kernel.expand(
                &self.boards[0, 0], &self.dice[0, 0], self.boards.shape[0],
                &self.after[0, 0], self.after.shape[0] * ROW, &self.offsets[1],
            )
            self.rows = self.offsets[self.first]
        if self.first < self.boards.shape[0]:
            self.run_shared()

    def run_shared(self):
        """Takes blocks of positions until none is left. Any number of threads may call it."""
        cdef int8_t* scratch = allocate(SCRATCH_BYTES)
        with nogil:
            while self.run_block(bg_increment(&self.claimed), scratch):
                pass
        free(scratch)

    cdef bint run_block(self, int64_t block, int8_t* scratch) noexcept nogil:
        # A block's place depends on the sizes of all before it. So it is generated into `scratch`,
        # takes its place in turn, and is copied there while the next block takes its own.
        cdef Py_ssize_t start = self.first + block * BLOCK, done, index
        cdef Py_ssize_t stop = min(start + BLOCK, self.boards.shape[0])
        cdef int64_t base, size
        if start >= stop:
            return False
        while start < stop:
            done = kernel.expand(
                &self.boards[start, 0], &self.dice[start, 0], stop - start,
                scratch, SCRATCH_BYTES, &self.offsets[start + 1],
            )
            bg_await(&self.placed, block)
            if done == 0 and self.bad < 0:
                self.bad = start
            if self.bad >= 0:
                bg_increment(&self.placed)
                return False
            base, size = self.rows, self.offsets[start + done]
            self.rows += size
            if start + done == stop:
                bg_increment(&self.placed)
            if base + size <= self.after.shape[0]:
                memcpy(&self.after[base, 0], scratch, size * ROW)
            for index in range(start + 1, start + done + 1):
                self.offsets[index] += base
            start += done
        return True


def mean_plays(const int8_t[:, ::1] boards, const int8_t[:, ::1] dice, Py_ssize_t samples):
    """The mean number of plays in a sample of the positions; invalid ones count as none."""
    cdef int8_t* scratch = allocate(BUFFER_BYTES)
    cdef int64_t size, total = 0
    cdef uint64_t spread = 0
    cdef Py_ssize_t index, _
    with nogil:
        for _ in range(samples):
            # Steps of the golden ratio, as a fixed stride could meet the same roll every time.
            spread += 0x9E3779B97F4A7C15ULL
            index = <Py_ssize_t>((spread >> 12) / 4503599627370496.0 * (boards.shape[0] - 1))
            if kernel.expand(&boards[index, 0], &dice[index, 0], 1, scratch, BUFFER_BYTES, &size):
                total += size
    free(scratch)
    return total / <double>samples


def first_invalid(const int8_t[:, ::1] boards):
    """The index of the first row that is not a possible position, or -1."""
    cdef Py_ssize_t index, found = -1
    with nogil:
        for index in range(boards.shape[0]):
            if not kernel.is_valid(&boards[index, 0]):
                found = index
                break
    return found


cdef int64_t count_plays(const int8_t* row, int depth, int8_t* buffers) noexcept nogil:
    cdef int64_t total = 0
    cdef int high, low, count, index
    for high in range(1, 7):
        for low in range(1, high + 1):
            count = kernel.plays(row, high, low, buffers)
            if depth == 1:
                total += count
                continue
            for index in range(count):
                total += count_plays(buffers + ROW * index, depth - 1, buffers + BUFFER_BYTES)
    return total


def perft(bytes row not None, int depth):
    """The plays `depth` (at least 1) turns below a valid row."""
    cdef const int8_t* cells = <const int8_t*><const char*>row
    cdef int8_t* buffers = allocate(<size_t>depth * BUFFER_BYTES)
    cdef int64_t total
    with nogil:
        total = count_plays(cells, depth, buffers)
    free(buffers)
    return total


ctypedef fused Number:
    float
    double
    int64_t
    uint64_t


def argmax(const Number[::1] values, const int64_t[::1] offsets, int64_t[::1] best):
    """Fills `best` from offsets that are known to be good. Returns the index of a NaN, or -1."""
    cdef Py_ssize_t group, index, leader, nan = -1
    cdef Number top = 0
    with nogil:
        for group in range(best.shape[0]):
            leader = -1
            for index in range(offsets[group], offsets[group + 1]):
                if isnan(<double>values[index]) and nan < 0:
                    nan = index
                if leader < 0 or values[index] > top:
                    leader, top = index, values[index]
            best[group] = leader
    return nan


def outcomes(const int8_t[:, ::1] boards, int most, int8_t[::1] points):
    """Fills `points` with each row's outcome, limited to `most` points either way."""
    cdef Py_ssize_t index
    with nogil:
        for index in range(boards.shape[0]):
            points[index] = max(-most, min(most, outcome(&boards[index, 0])))


# The four inputs for a point, by its number of checkers. Indexed by a cell's byte, so that any
# byte is safe and the other side's checkers give zeros.
cdef float[256][4] UNITS

cdef void fill_units() noexcept:
    cdef int count
    for count in range(1, 16):
        UNITS[count][0] = 1
        UNITS[count][1] = count >= 2
        UNITS[count][2] = count >= 3
        UNITS[count][3] = max(count - 3, 0) / 2.0

fill_units()


def encode(const int8_t[:, ::1] boards, float[:, ::1] inputs):
    """Fills `inputs`, 196 columns a row."""
    cdef Py_ssize_t index, point
    cdef const int8_t* row
    cdef float* out
    with nogil:
        for index in range(boards.shape[0]):
            row, out = &boards[index, 0], &inputs[index, 0]
            for point in range(24):
                memcpy(out + 4 * point, UNITS[<unsigned char>row[1 + point]], 16)
                memcpy(out + 98 + 4 * point, UNITS[<unsigned char>-row[24 - point]], 16)
            out[96], out[97] = row[BAR] / 2.0, row[OFF] / 15.0
            out[194], out[195] = -row[OPPONENT_BAR] / 2.0, -row[OPPONENT_OFF] / 15.0
