# cython: auto_pickle=False, autotestdict=False
"""A turn, move by move: which moves may come next, which make up a play, and how they are spelt.

Rows are the mover's view, and `dice` are those left to play, higher first. The generator decides
whether a single move is allowed, and `moves.py` puts each refusal into words.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memcmp, memcpy, strlen

from backgammon._native.dispatch cimport Generator, load_generator
from backgammon._native.row cimport BAR, OPPONENT_BAR, ROW

from backgammon._board.moves import Move, ambiguous, misfit, unfinished
from backgammon._board.row import place

cdef enum:
    OFF = 0
    MOST_MOVES = 4
    NO_FIT = MOST_MOVES + 1

ctypedef struct Step:
    int8_t source, target, die, hit

ctypedef struct Turn:
    int8_t[ROW] row
    int high, low, left  # `left` dice are still to play; only a whole mixed roll has two numbers
    int made, planned    # how many of `steps`; only `follow` plans ahead
    Step[MOST_MOVES] steps

MAX_LENGTH = 200

cdef Generator generator = load_generator()
cdef list PLACES = [place(point) for point in range(BAR + 1)]
cdef list MOVES = [
    [[Move(source, max(source - die, OFF), die, hit) for hit in (False, True)] for die in range(7)]
    for source in range(BAR + 1)
]


# ---- Single moves ----

cdef Turn begin(bytes row, tuple dice) except *:
    cdef Turn turn
    turn.high, turn.low = (dice[0], dice[len(dice) - 1]) if dice else (1, 1)
    turn.left, turn.made, turn.planned = min(len(dice), MOST_MOVES), 0, 0
    if len(row) != ROW or not generator.is_valid(cells(row)) or not 1 <= turn.low <= turn.high <= 6:
        raise ValueError("a turn needs a valid row and dice")
    memcpy(turn.row, cells(row), ROW)
    return turn


cdef inline const int8_t* cells(bytes rows) except NULL:
    return <const int8_t*><const char*>rows


cdef bytes row_of(const Turn* turn):
    return PyBytes_FromStringAndSize(<const char*>turn.row, ROW)


cdef tuple moves_of(Turn* turn):
    cdef Step step
    return tuple([MOVES[step.source][step.die][step.hit] for step in turn.steps[:turn.made]])


cdef bint make(Turn* turn, int source, int die) noexcept:
    # Plays one of the dice that are left, if that is allowed, with no look ahead to the others.
    cdef int8_t on_bar = turn.row[<int>OPPONENT_BAR]
    if not (turn.left and generator.sources(turn.row, die) >> source & 1):
        return False
    generator.step(turn.row, source, die, turn.row)
    turn.steps[turn.made] = Step(
        source, max(source - die, OFF), die, turn.row[<int>OPPONENT_BAR] != on_bar
    )
    turn.high = turn.low = turn.high + turn.low - die
    turn.made += 1
    turn.left -= 1
    return True


cdef int longest(const Turn* turn) noexcept:
    # How many moves the turn has in all, if the best order plays the rest.
    cdef int die, source, most = turn.made
    cdef uint32_t sources
    cdef Turn onward
    for die in (turn.high, turn.low):
        sources = generator.sources(turn.row, die) if turn.left else 0
        for source in range(BAR, OFF, -1):
            if sources >> source & 1:
                onward = turn[0]
                make(&onward, source, die)
                most = max(most, longest(&onward))
                # With doubles no move rules out another, so the first order is as good as any.
                if most == turn.made + turn.left or turn.high == turn.low:
                    return most
    return most


cdef bint can_finish(const Turn* turn, const Turn* onward, int needed) noexcept:
    # Whether the moves from `turn` to `onward` begin a whole play, which has `needed` moves.
    if onward.made < onward.planned or longest(onward) < needed:
        return False
    if needed == 1 and onward.steps[0].die < turn.high:
        return not generator.sources(turn.row, turn.high)
    return True


def playable(bytes row not None, tuple dice not None):
    """How many of `dice` the best order plays."""
    cdef Turn turn = begin(row, dice)
    return longest(&turn)


def next_moves(bytes row not None, tuple dice not None):
    """The moves of one die that lead on to a whole legal play."""
    cdef Turn turn = begin(row, dice), onward
    cdef int die, source, needed = longest(&turn)
    found = ()
    for die in dict.fromkeys(dice):
        for source in range(BAR, OFF, -1):
            onward = turn
            if make(&onward, source, die) and can_finish(&turn, &onward, needed):
                found += moves_of(&onward)
    return found


# ---- Legs: a source and a target, one or more dice apart, as notation and a drag give them ----

ctypedef struct Routes:
    # The dice have only two orders, which may come to the same. Fewer and smaller dice come first.
    Turn one, other


cdef Turn follow(Turn turn, list legs, int die, int most) except *:
    # Covers the legs with at most `most` dice, `die` first, and moves until a move is refused.
    cdef int source, target, index, second = turn.high + turn.low - die
    for source, target in legs:
        while True:
            if turn.planned == most or not OFF <= target < source <= BAR:
                turn.planned = NO_FIT
                return turn
            # Moving a checker never opens a move to one behind it, so rearmost first is best.
            index = turn.planned
            while index and is_behind(source, die, turn.steps[index - 1]):
                turn.steps[index] = turn.steps[index - 1]
                index -= 1
            turn.steps[index] = Step(source, max(source - die, OFF), die, False)
            source, die, turn.planned = turn.steps[index].target, second, turn.planned + 1
            if source == target:
                break
    for index in range(turn.planned):
        if not make(&turn, turn.steps[index].source, turn.steps[index].die):
            break
    return turn


cdef inline bint is_behind(int source, int die, Step step) noexcept:
    return source > step.source or source == step.source and die > step.die


cdef Routes routes(const Turn* turn, list legs) except *:
    cdef Routes found
    found.one = follow(turn[0], legs, turn.low, turn.left)
    found.other = found.one
    if turn.high != turn.low:
        found.other = follow(turn[0], legs, turn.high, turn.left)
    if found.other.planned < found.one.planned:
        found.one, found.other = found.other, found.one
    return found


cdef bint is_quiet(Turn* route, list legs) except -1:
    cdef Step step
    for step in route.steps[:route.made]:
        if step.hit and step.target not in [target for _, target in legs]:
            return False
    return True


cdef Turn* choose(Routes* found, bint one, bint other, list legs) except? NULL:
    # Of the legal routes, the one that hits at no stop left out, or else the only one.
    if not (one and other):
        return &found.one if one else &found.other if other else NULL
    if is_quiet(&found.one, legs):
        return &found.one
    if is_quiet(&found.other, legs):
        return &found.other
    return &found.one if memcmp(found.one.row, found.other.row, ROW) == 0 else NULL


cdef object refusal(Routes* found, bint is_ambiguous, bytes row, tuple dice, list legs):
    # Why `choose` found nothing; None if a route can be made, but is not enough of a play.
    cdef Turn* route = &found.one
    if is_ambiguous:
        return ambiguous(moves_of(route), moves_of(&found.other))
    if route.planned == NO_FIT:
        return misfit(row, legs, dice, None)
    if route.made == route.planned or found.other.made == found.other.planned:
        return None
    cdef Step step = route.steps[route.made]
    return misfit(row, legs, dice, (row_of(route), step.source, step.target))


def targets(bytes row not None, tuple dice not None, int source):
    """Each target that `drag` accepts from `source`, the nearest first."""
    cdef Turn turn = begin(row, dice)
    cdef int target, needed = longest(&turn)
    cdef Routes found
    accepted = []
    for target in range(min(source, BAR) - 1, OFF - 1, -1):
        legs = [(source, target)]
        found = routes(&turn, legs)
        one, other = can_finish(&turn, &found.one, needed), can_finish(&turn, &found.other, needed)
        if choose(&found, one, other, legs):
            accepted.append(target)
    return accepted


def drag(bytes row not None, tuple dice not None, int source, int target, die):
    """The moves that bring one checker to `target`, by `die` alone unless None; and the new row."""
    cdef Turn turn = begin(row, dice)
    cdef int needed = longest(&turn)
    cdef Routes found
    legs = [(source, target)]
    if die in dice:
        found.one = found.other = follow(turn, legs, die, 1)
    else:
        found = routes(&turn, legs)
    one, other = can_finish(&turn, &found.one, needed), can_finish(&turn, &found.other, needed)
    cdef Turn* route = choose(&found, one, other, legs)
    if route:
        return moves_of(route), row_of(route)
    route = &found.one if found.one.made == found.one.planned else &found.other
    error = refusal(&found, one and other, row, (die,) if die else dice, legs)
    raise error or unfinished(dice, needed, longest(route))


cdef Py_ssize_t index_in(bytes results, const Turn* route) except -2:
    cdef int8_t[ROW] turned
    cdef Py_ssize_t index
    if route.made == route.planned:
        generator.flip(route.row, turned)
        for index in range(len(results) // ROW):
            if memcmp(cells(results) + ROW * index, turned, ROW) == 0:
                return index
    return -1


def find_play(bytes row not None, tuple dice not None, list legs not None, bytes results not None):
    """Which of the generator's `results` the legs lead to."""
    cdef Turn turn = begin(row, dice)
    cdef Routes found = routes(&turn, legs)
    cdef Py_ssize_t one = index_in(results, &found.one), other = index_in(results, &found.other)
    cdef Turn* route = choose(&found, one >= 0, other >= 0, legs)
    if route:
        return one if route == &found.one else other
    route = &found.other if found.other.made == found.other.planned else &found.one
    error = refusal(&found, one >= 0 and other >= 0, row, dice, legs)
    raise error or unfinished(dice, longest(&turn), route.made)


# ---- From a play's result back to its moves ----

cdef bint reach(Turn* turn, const int8_t* goal, int needed) noexcept:
    cdef Turn before = turn[0]
    cdef int die, source = BAR
    if turn.made == needed:
        return memcmp(turn.row, goal, ROW) == 0
    # Rearmost first is always a playable order, and that checker's point must lose one.
    while source and turn.row[source] <= max(goal[source], 0):
        source -= 1
    for die in (before.high, before.low):
        if make(turn, source, die) and reach(turn, goal, needed):
            return True
        turn[0] = before
    return False


cdef Turn played(bytes row, tuple dice, bytes goal) except *:
    cdef Turn turn = begin(row, dice)
    if len(goal) != ROW or not reach(&turn, cells(goal), longest(&turn)):
        raise ValueError("no legal play leads to this row")
    return turn


def moves_to(bytes row not None, tuple dice not None, bytes goal not None):
    """The moves of the legal play that leads to the row `goal`, rearmost first."""
    cdef Turn turn = played(row, dice, goal)
    return moves_of(&turn)


# ---- Plain notation ----

def write(bytes row not None, tuple dice not None, bytes goal not None):
    """The notation of the legal play that leads to `goal`. A stop is written only where it hits."""
    cdef Turn turn = played(row, dice, goal)
    # A checker's stops are a set of bits, so the greater path is the one to write first.
    cdef uint32_t[MOST_MOVES] paths
    cdef Step[MOST_MOVES] last
    cdef uint32_t path, hits = 0
    cdef int index, stop, count = 0
    cdef Step step
    for step in turn.steps[:turn.made]:
        index = count - 1
        while index >= 0 and last[index].target != step.source:
            index -= 1
        if index < 0:
            index, count = count, count + 1
            paths[index] = 1u << step.source
        elif not last[index].hit:
            paths[index] ^= 1u << step.source
        paths[index] |= 1u << step.target
        last[index] = step
        hits |= <uint32_t>step.hit << step.target

    cdef list words = [], left = sorted([path for path in paths[:count]])
    while left:
        path, count, stops = left.pop(), 1, []
        while left and left[len(left) - 1] == path:
            path, count = left.pop(), count + 1
        for stop in range(BAR, OFF - 1, -1):
            if path >> stop & 1 and stops and hits >> stop & 1:
                stops.append(f"{PLACES[stop]}*")
                hits ^= 1u << stop
            elif path >> stop & 1:
                stops.append(PLACES[stop])
        words.append("/".join(stops) + (f"({count})" if count > 1 else ""))
    return " ".join(words) or "pass"


cdef inline bint skip(const char** text, const char* part) noexcept:
    cdef size_t index, length = strlen(part)
    for index in range(length):
        if text[0][index] != part[index]:
            return False
    text[0] += length
    return True


cdef inline int digit(const char** text) noexcept:
    # The next digit, or -1.
    cdef int value = text[0][0] - c'0'
    if not 0 <= value <= 9:
        return -1
    text[0] += 1
    return value


cdef int read_place(const char** text) noexcept:
    cdef int first = digit(text), second = digit(text)
    if first >= 0:
        return first if second < 0 else 10 * first + second
    if skip(text, b"bar") or skip(text, b"b"):
        return BAR
    return OFF if skip(text, b"off") or skip(text, b"o") else -1


cdef bint add_word(const char** text, list legs) except -1:
    # Whether a word begins here. The zero byte after the text matches nothing, so it stops a read.
    cdef int source = read_place(text), target, times = 1
    cdef Py_ssize_t first = len(legs)
    while skip(text, b"/") or skip(text, b"*/"):
        target = read_place(text)
        if source < 0 or target < 0:
            return False
        legs.append((source, target))
        source = target
    skip(text, b"*")
    if skip(text, b"(x") or skip(text, b"(") or skip(text, b"x"):
        times = digit(text)
        skip(text, b"x")
        skip(text, b")")
        skip(text, b"*")
    if 1 < times <= MOST_MOVES:
        legs += legs[first:] * (times - 1)
    return len(legs) > first and 1 <= times <= MOST_MOVES


def read_words(str words not None):
    """The legs of words such as ``bar/22*/19(2)``, with repeats written out, or else None."""
    cdef bytes letters = words.encode("ascii", "replace")
    cdef const char* text = letters
    cdef list legs = []
    while add_word(&text, legs):
        if text == <const char*>letters + len(letters):
            return legs
        if not skip(&text, b" "):
            break
    return None


def read_plain(text):
    """The legs of text that needs no tidying, being only moves that go forwards; or else None."""
    cdef int source, target
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        return None
    cdef list legs = read_words(text.lower())
    if legs is not None:
        for source, target in legs:
            if not target < source <= BAR:
                return None
    return legs
