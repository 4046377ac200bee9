# What the network sees: the board, and hints that it would be slow to work out for itself.
#
# The hints are estimates made with bit masks (bit p is point p, bit 25 the bar) and never decide
# what is legal. Any change here needs new weights: a weights file holds a digest of the inputs.

from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int16_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from backgammon._native.row cimport BAR, OFF, is_race
from backgammon._native.simd cimport (
    Vector, bg_above, bg_below, bg_count, bg_flip, bg_highest, bg_load, bg_lowest, bg_store,
)


cdef extern from * nogil:
    """
    static int16_t bg_cell_units[256][4];
    static uint8_t bg_movable[4096], bg_escapes[4096];
    static const int bg_high[16] = {2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 1};
    static const int bg_low[16] = {1, 1, 2, 1, 2, 3, 1, 2, 3, 4, 1, 2, 3, 4, 5, 1};
    static const int bg_ways[16] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0};
    """
    # By a cell's byte: whether it holds one, two, or more checkers, and half of those past three.
    int16_t UNITS "bg_cell_units"[256][4]
    # By the twelve points ahead of a checker, the nearest in the highest bit: the rolls of 36 that
    # it can play with both dice, and those that also take it past the last block.
    uint8_t MOVABLE "bg_movable"[4096]
    uint8_t ESCAPES "bg_escapes"[4096]
    # The 15 mixed rolls, and one that never comes, to fill a vector.
    const int HIGH "bg_high"[16]
    const int LOW "bg_low"[16]
    const int WAYS "bg_ways"[16]


# The hints for one side, in the order of the network's inputs. A race has only the first six.
cdef enum:
    LEAD
    LEAD_CAPPED
    ANY_OFF
    MANY_OFF
    LAST_POINT
    ODD_OFF
    SHOTS
    PIPS_HIT
    DOUBLE_HITS
    POINTING_HITS
    NEW_POINTS
    PRIME
    WORST_BLOCK
    ESCAPE_BLOCK
    MOVE_BLOCK
    PRIME_AHEAD
    FULL_PRIME_AHEAD
    GAP_TO_PRIME
    TRAPPED
    CLOSED_BOARD
    ON_BAR_AGAINST_BOARD
    BEHIND
    PIPS_TO_PASS
    BLOCKED_PIPS
    BEST_ANCHOR
    EXTRA_ANCHORS
    EXPOSED_BLOTS
    ODD_AT_REAR
    HINTS

cdef enum:
    # The mover's 25 places with four units each, the opponent's, and then each side's hints.
    BOARD_INPUTS = 200
    INPUTS = 256
    # Inputs are whole numbers, in which this stands for 1.
    ONE = 1024

    POINTS = 0x1FFFFFE
    FAR_HOME = 0x1F80000
    # Where a new point is worth having: the 3-point to the 9-point.
    PRIMING = 0x3F8


# One side, in its own numbering.
ctypedef struct Side:
    int8_t count[32]
    uint32_t occupied
    uint32_t made
    uint32_t spares  # points whose checker can leave without breaking a point
    uint32_t blocks  # the other side's points,
    uint32_t blots   # and its lone checkers
    int last
    int pips


cdef inline void fill_tables() noexcept:
    cdef int count, mask, bit, a, b, last
    for count in range(1, 16):
        UNITS[count][min(count, 3) - 1] = ONE
        UNITS[count][3] = max(count - 3, 0) * ONE // 2
    for mask in range(1 << 12):
        last = 0
        for bit in range(1, 13):
            if mask >> (12 - bit) & 1:
                last = bit
        MOVABLE[mask] = ESCAPES[mask] = 0
        for a in range(1, 7):
            for b in range(1, 7):
                if not (mask >> (12 - a - b) | (mask >> (12 - a) & mask >> (12 - b))) & 1:
                    MOVABLE[mask] += 1
                    ESCAPES[mask] += a + b > last


cdef inline int highest(uint32_t points) noexcept nogil:
    return bg_highest(points | 1u)


cdef inline int highest_in_lanes(uint32_t points) noexcept nogil:
    # The same by a float's exponent, which a compiler can do for eight rolls at once.
    cdef float number = <float><int>(points | 1u)
    cdef int bits
    memcpy(&bits, &number, 4)
    return (bits >> 23) - 127


cdef inline int ahead(uint32_t blocks, int point) noexcept nogil:
    return <int>((<uint64_t>blocks << 12 >> point) & 0xFFF)


cdef inline int longest_run(uint32_t* points) noexcept nogil:
    # Leaves in `points` the lowest point of each run of that length.
    cdef int length = points[0] != 0
    while points[0] & points[0] >> 1:
        points[0] &= points[0] >> 1
        length += 1
    return length


cdef inline void read_side(Vector row, Side* side) noexcept nogil:
    cdef int16_t point, pips = 0
    bg_store(side.count, row)
    side.occupied = bg_above(row, 0) & (POINTS | 1u << BAR)
    side.made = bg_above(row, 1) & POINTS
    side.spares = side.occupied & POINTS & (~side.made | bg_above(row, 2))
    side.blocks = bg_below(row, -1) & POINTS
    side.blots = bg_below(row, 0) & POINTS & ~side.blocks
    side.last = highest(side.occupied)
    for point in range(32):
        pips += <int16_t>max(side.count[point], <int8_t>0) * <int16_t>(point if point <= BAR else 0)
    side.pips = pips


cdef inline void describe_rolls(const Side* side, int16_t* out) noexcept nogil:
    # What the next roll can do: hit, hit twice, hit and make the point, or make a good point.
    cdef int bar = side.count[BAR]
    cdef uint32_t free = POINTS & ~side.blocks, blots = side.blots, spares = side.spares
    cdef uint32_t board = side.occupied & POINTS
    cdef uint32_t starts = 1u << BAR if bar else board
    cdef uint32_t may_go_on = 0u if bar > 1 else ~0u
    cdef uint32_t wanted = PRIMING & free & ~side.made, slots = wanted & board
    cdef uint32_t high, low, by_high, by_low, hit, reach, front
    cdef int roll, a, b, _, shots = 0, pips = 0, twice = 0, pointing = 0, points = 0
    for roll in range(16):
        a, b = HIGH[roll], LOW[roll]
        high, low = starts >> a & free, starts >> b & free
        # Each die either moves first, or moves any checker once the other has been played.
        by_high = (high | ((board | low) & may_go_on & (0u - (low != 0))) >> a) & blots
        by_low = (low | ((board | high) & may_go_on & (0u - (high != 0))) >> b) & blots
        hit = by_high | by_low
        shots += WAYS[roll] * (hit != 0)
        pips += WAYS[roll] * highest_in_lanes(hit)
        twice += WAYS[roll] * (
            (hit & (hit - 1) != 0)
            & ((high & blots != 0) & (by_low != 0) | (low & blots != 0) & (by_high != 0))
        )
        pointing += WAYS[roll] * (high & low & blots & 0xFF != 0)
        points += WAYS[roll] * (
            (spares >> a & spares >> b & wanted)
            | (spares >> a | spares >> b | spares >> (a + b)) & slots != 0
        )
    for a in range(1, 7):
        reach = starts >> a & free
        front = board | reach if reach else 0
        for _ in range(max(bar, 1), 4):
            front = front >> a & free
            reach |= front
        hit = reach & blots
        shots += hit != 0
        pips += highest(hit)
        twice += hit & (hit - 1) != 0
    out[SHOTS] = shots * ONE // 18
    out[PIPS_HIT] = pips * ONE // 216
    out[DOUBLE_HITS] = twice * ONE // 9
    out[POINTING_HITS] = (bar == 0) * pointing * ONE // 12
    out[NEW_POINTS] = (bar < 2) * points * ONE // 20


cdef inline void describe_blocks(const Side* side, int enemy, int16_t* out) noexcept nogil:
    # How well the other side, whose last checker is on `enemy`, holds this one in.
    cdef uint32_t run = side.blocks & ((1u << side.last) - 1), stacks = side.occupied
    cdef int prime = min(longest_run(&run), 6), edge = highest(run) + prime
    cdef int closed = bg_count(side.blocks & FAR_HOME)
    cdef int point, n, least = 36, behind = 0, to_pass = 0, blocked = 0, trapped = 0
    for point in range(16, BAR + 1):
        least = min(least, ESCAPES[ahead(side.blocks, point)])
    stacks &= ~((2u << min(enemy, 6)) - 1)
    while stacks:
        point = <int>bg_lowest(stacks)
        stacks &= stacks - 1
        n = side.count[point]
        behind += n * (point > enemy)
        to_pass += n * max(point - enemy, 0)
        blocked += n * max(point - 6, 0) * (36 - MOVABLE[ahead(side.blocks, point)])
        trapped += n * (point >= edge)
    out[WORST_BLOCK] = (36 - least) * ONE // 24
    out[ESCAPE_BLOCK] = (36 - ESCAPES[ahead(side.blocks, side.last)]) * ONE // 24
    out[MOVE_BLOCK] = (36 - MOVABLE[ahead(side.blocks, side.last)]) * ONE // 24
    out[PRIME_AHEAD] = prime * prime * ONE // 18
    out[FULL_PRIME_AHEAD] = (prime == 6) * ONE
    if prime >= 3:
        out[GAP_TO_PRIME] = min(side.last - edge, 8) * (prime - 2) * ONE // 12
        out[TRAPPED] = min(trapped, 6) * (prime - 2) * ONE // 6
    out[CLOSED_BOARD] = closed * closed * ONE // 18
    out[ON_BAR_AGAINST_BOARD] = out[CLOSED_BOARD] * side.count[BAR]
    out[BEHIND] = behind * ONE // 5
    out[PIPS_TO_PASS] = to_pass * ONE // 100
    out[BLOCKED_PIPS] = blocked * ONE // 720


cdef inline void describe(const Side* side, const Side* other, int16_t* out) noexcept nogil:
    cdef int off = side.count[OFF], enemy = BAR - other.last, prime, rear
    cdef float lead = max(other.pips - side.pips, 0) / sqrtf(other.pips + side.pips + 8)
    cdef uint32_t run = side.made, anchors = side.made & FAR_HOME
    memset(out, 0, HINTS * sizeof(int16_t))
    out[LEAD] = <int>(lead * 410)
    out[LEAD_CAPPED] = <int>(lead / (1 + lead) * 2048)
    out[ANY_OFF] = (off > 0) * ONE
    out[MANY_OFF] = max(off - 5, 0) * ONE // 5
    out[LAST_POINT] = side.last * ONE // 12
    out[ODD_OFF] = (side.last <= 6) * (off & 1) * ONE
    if is_race(side.last, other.last):
        return
    describe_rolls(side, out)
    describe_blocks(side, enemy, out)
    prime = longest_run(&run)
    out[PRIME] = prime * prime * ONE // 18
    if anchors:
        out[BEST_ANCHOR] = (BAR - <int>bg_lowest(anchors)) * ONE // 4
        out[EXTRA_ANCHORS] = (bg_count(anchors) - 1) * ONE
    out[EXPOSED_BLOTS] = bg_count((side.occupied & ~side.made & POINTS) >> enemy) * ONE * 2 // 5
    # An odd number on the two rearmost points is what leaves shots while bearing in and off.
    if side.last <= 9:
        rear = highest(side.occupied & ~(1u << side.last))
        out[ODD_AT_REAR] = (side.count[side.last] + side.count[rear] * (rear > 0) & 1) * ONE


cdef inline void encode(const int8_t* row, int16_t* inputs) noexcept nogil:
    cdef Side[2] sides
    cdef int side, point
    read_side(bg_load(row), &sides[0])
    read_side(bg_flip(bg_load(row)), &sides[1])
    for side in range(2):
        for point in range(BAR):
            memcpy(inputs + 100 * side + 4 * point, UNITS[<uint8_t>sides[side].count[point + 1]], 8)
        describe(&sides[side], &sides[1 - side], inputs + BOARD_INPUTS + HINTS * side)
