# The whole plays of a roll. This body is compiled once per instruction set, by generator_*.pyx.
#
# Own, open and blot points are bit masks, so the moves of a die are a shift and an `and`. A result
# is the position, turned round once, plus a 32-byte difference for each move. No duplicate is ever
# made, so none has to be searched for: see `doubles` and `mixed`. Entering and bearing off each get
# their own copy of the loops, so that other positions test for neither.

from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from backgammon._native.dispatch cimport Generator
from backgammon._native.movement cimport (
    BEARING_OFF, EITHER, ENTERING, HOME, NEITHER, ON_BAR, POINTS, Node, Points,
    fill_tables, movable, moved, only_if, rearmost, result, root, twice, up_to_lowest, with_hits,
)
from backgammon._native.row cimport BUFFER_BYTES, ROW
from backgammon._native.simd cimport (
    Vector, bg_above, bg_below, bg_count, bg_flip, bg_load, bg_prefetch, bg_store, bg_totals
)


cdef enum:
    NEVER_POSITIVE = 1 << 0 | 1 << 27
    NEVER_NEGATIVE = 1 << 25 | 1 << 26
    LEAD = 3072  # bytes: memory that is fetched this far ahead arrives in time


cdef inline int8_t* write_all(
    Node node, Points sources, int die, int8_t* out, size_t fetch, int burst
) noexcept nogil:
    # Writes the result of each move, and returns where the next result goes. `burst` rows are
    # written whether or not there are that many moves: spare stores cost less than a
    # mispredicted end of loop, and later results overwrite them.
    # Unless `fetch` is 0, the memory that many bytes past `out` is brought into the cache.
    cdef uint64_t moves = with_hits(node, sources, die), rest
    cdef int8_t* end = out + ROW * bg_count(<uint32_t>sources)
    cdef int index
    while True:
        if fetch:
            for index in range(burst // 2):
                bg_prefetch(<size_t>out + fetch + 64 * index)
        for index in range(burst):
            rest = moves & (moves - 1)
            bg_store(out + ROW * index, result(node, moves, die))
            moves = rest
        if not moves:
            return end
        out += ROW * burst


cdef inline int8_t* doubles(
    Node node, int die, int8_t* out, size_t fetch, int rules
) noexcept nogil:
    # Four moves reach the same position in any order, and moving the rearmost first is always
    # allowed. So each result is made once by taking sources in non-increasing order.
    cdef int8_t* start = out
    cdef Node one, two, three
    cdef Points firsts = movable(node, die, rules), seconds, thirds, ahead
    while firsts:
        ahead = up_to_lowest(firsts)
        one = moved(node, firsts & ahead, die, rules)
        firsts &= ~ahead
        seconds = movable(one, die, rules) & ahead
        while seconds:
            ahead = up_to_lowest(seconds)
            two = moved(one, seconds & ahead, die, rules)
            seconds &= ~ahead
            thirds = movable(two, die, rules) & ahead
            while thirds:
                ahead = up_to_lowest(thirds)
                three = moved(two, thirds & ahead, die, rules)
                thirds &= ~ahead
                out = write_all(three, movable(three, die, rules) & ahead, die, out, fetch, 3)
    if out != start:
        return out

    # Fewer than four moves fit. No move rules out another, so all are made: one result.
    firsts = movable(node, die, rules)
    while firsts:
        node = moved(node, rearmost(firsts), die, rules)
        firsts = movable(node, die, rules)
    bg_store(out, node.turned)
    return out + ROW


cdef inline int8_t* mixed(
    Node node, int high, int low, int8_t* out, size_t fetch, int rules
) noexcept nogil:
    # Two different pairs of moves reach the same position only where one checker can take both
    # dice by either stop without a hit, or where both dice are large enough for any checker.
    cdef int8_t* start = out
    cdef Points highs = movable(node, high, rules), lows = movable(node, low, rules)
    cdef Points quiet = ~(node.blots << high | node.blots << low)
    cdef Points travelled = 0  # sources whose quiet journey by both dice is written
    cdef Points firsts = highs, seconds, source
    cdef Node one

    # Where no move can open the way for another, `travelled` is known without the loop's help.
    if rules == NEITHER:
        travelled = lows & highs << low & quiet
    while firsts:
        source = firsts & up_to_lowest(firsts)
        firsts ^= source
        one = moved(node, source, high, rules)
        seconds = movable(one, low, rules) & ~((travelled & source) >> high)
        if rules != NEITHER:
            travelled |= (seconds & source << low | seconds << high & source) & quiet
        out = write_all(one, seconds, low, out, fetch, 5 if rules == BEARING_OFF else 7)
    if rules == NEITHER:
        travelled |= highs & node.open << (high + low) & quiet

    # The low die first adds only the plays in which it makes the high die's move possible: by
    # bringing the checker there, or by moving the rearmost one off the bar, home or out of the way.
    firsts = twice((<uint32_t>node.open | 1u) << (high + low)) & ~(highs << low) & ~travelled
    if rules != NEITHER:
        firsts |= only_if(<uint32_t>node.own >> low > 1, rearmost(node.own))
    firsts &= lows
    while firsts:
        source = firsts & up_to_lowest(firsts)
        firsts ^= source
        one = moved(node, source, low, rules)
        seconds = movable(one, high, rules) & ~highs & ~((travelled & source) >> low)
        out = write_all(one, seconds, high, out, fetch, 7 if rules == ENTERING else 1)
    if out != start:
        return out

    if highs:
        return write_all(node, highs, high, out, fetch, 1)
    if lows:
        return write_all(node, lows, low, out, fetch, 1)
    bg_store(out, node.turned)
    return out + ROW


cdef inline bint is_over(Vector row) noexcept nogil:
    return not (bg_above(row, 0) & (POINTS | ON_BAR)) or not (bg_below(row, 0) & (POINTS | 1u))


cdef inline int8_t* generate(
    Vector row, int die1, int die2, int8_t* out, size_t fetch
) noexcept nogil:
    cdef Node node = root(row)
    cdef uint32_t own = <uint32_t>node.own, away = own & ~<uint32_t>HOME
    cdef int stragglers = bg_count(away) + bg_count(away & node.own2)
    # No roll can bring a checker from the bar home and then bear off.
    if die1 == die2:
        stragglers += bg_count(away & node.own3) + bg_count(away & node.own4)
        if own >= ON_BAR:
            return doubles(node, die1, out, fetch, ENTERING)
        if stragglers < 4:
            return doubles(node, die1, out, fetch, BEARING_OFF)
        return doubles(node, die1, out, fetch, NEITHER)
    cdef int high = die1 if die1 > die2 else die2
    cdef int low = die1 + die2 - high
    if own >= ON_BAR:
        return mixed(node, high, low, out, fetch, ENTERING)
    if stragglers < 2:
        return mixed(node, high, low, out, fetch, BEARING_OFF)
    return mixed(node, high, low, out, fetch, NEITHER)


cdef inline bint has_good_counts(Vector row) noexcept nogil:
    cdef uint32_t signs = bg_above(row, 0) & NEVER_POSITIVE | bg_below(row, 0) & NEVER_NEGATIVE
    return not (signs | bg_totals(row) & 0xFFF0FFF0u)


cdef inline bint is_possible(Vector row) noexcept nogil:
    cdef uint32_t own = bg_above(row, 0), other = bg_below(row, 0)
    return has_good_counts(row) and own and other and (own | other) & (POINTS | ON_BAR | 1u)


# ---- The functions of a Generator ----

cdef inline bint is_valid(const int8_t* row) noexcept nogil:
    return is_possible(bg_load(row))


cdef inline int plays(const int8_t* row, int die1, int die2, int8_t* out) noexcept nogil:
    cdef Vector cells = bg_load(row)
    return 0 if is_over(cells) else <int>((generate(cells, die1, die2, out, 0) - out) // ROW)


cdef inline Py_ssize_t expand(
    const int8_t* boards, const int8_t* dice, Py_ssize_t count,
    int8_t* out, Py_ssize_t room, int64_t* ends, size_t destination,
) noexcept nogil:
    # Writes the plays of one position after another into `room` bytes, and to `ends` the number
    # of rows so far. Stops before a bad row or bad dice, or when the worst case might not fit,
    # and returns how many positions are done. Each input is read once, so what was checked is
    # what is used, even if another thread writes to it.
    # A caller that will copy the result says roughly where, and that memory is fetched meanwhile.
    # With a `destination` of 0, it is the memory a little further on in `out`.
    cdef int8_t* cursor = out
    cdef Py_ssize_t index
    cdef Vector row
    cdef unsigned char die1, die2
    # Odd, so that the compiler knows that it is not 0.
    cdef size_t fetch = (destination - <size_t>out if destination else <size_t>LEAD) | 1
    cdef size_t last = <size_t>out + room - BUFFER_BYTES
    if room < BUFFER_BYTES:
        return 0
    for index in range(count):
        row = bg_load(boards + ROW * index)
        die1, die2 = dice[2 * index], dice[2 * index + 1]
        if not (1 <= die1 <= 6 and 1 <= die2 <= 6 and has_good_counts(row)):
            return index
        if <size_t>cursor > last:
            return index
        if not is_over(row):
            cursor = generate(row, die1, die2, cursor, fetch)
        elif not is_possible(row):
            return index
        ends[index] = <size_t>(cursor - out) // ROW
    return count


cdef inline uint32_t sources(const int8_t* row, int die) noexcept nogil:
    # The points from which one die can be played, with no regard to the rest of the roll.
    cdef Vector cells = bg_load(row)
    return 0 if is_over(cells) else <uint32_t>movable(root(cells), die, EITHER)


cdef inline void save(Vector row, int8_t* out) noexcept nogil:
    cdef int8_t[32] cells
    bg_store(cells, row)
    memcpy(out, cells, ROW)


cdef inline void step(const int8_t* row, int source, int die, int8_t* out) noexcept nogil:
    # Makes one move from among `sources`. The result is still the mover's view.
    save(bg_flip(moved(root(bg_load(row)), twice(1) << source, die, EITHER).turned), out)


cdef inline void flip(const int8_t* row, int8_t* out) noexcept nogil:
    save(bg_flip(bg_load(row)), out)


cdef inline object export(Generator* generator):
    fill_tables()
    generator.is_valid, generator.plays, generator.expand = is_valid, plays, expand
    generator.sources, generator.step, generator.flip = sources, step, flip
    return PyCapsule_New(generator, b"backgammon.Generator", NULL)
