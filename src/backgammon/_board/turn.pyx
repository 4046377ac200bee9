# cython: auto_pickle=False, autotestdict=False
"""A turn, move by move: which moves may come next, which make up a play, and how they are spelt.

Rows are the mover's view, and `dice` are those left to play, higher first. The generator decides
whether a single move is allowed, and `moves.py` puts each refusal into words.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DecodeASCII
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memcmp, memcpy, strlen

from backgammon._native.dispatch cimport Generator, load_generator
from backgammon._native.row cimport BAR, OPPONENT_BAR, ROW
from backgammon._native.simd cimport bg_highest

from backgammon._board.moves import Move, ambiguous, misfit, unfinished

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)
    const char* PyUnicode_DATA(object text)

cdef enum:
    OFF = 0
    NO_FIT = MOST_MOVES + 1
    LONGEST_TEXT = 200
    # A leg takes two characters or more, and may be repeated.
    MOST_LEGS = LONGEST_TEXT // 2 * MOST_MOVES

MAX_LENGTH = LONGEST_TEXT

cdef Generator generator = load_generator()
cdef list MOVES = [
    [[Move(source, max(source - die, OFF), die, hit) for hit in (False, True)] for die in range(7)]
    for source in range(BAR + 1)
]


# ---- Single moves ----

cdef inline void set_up(Turn* turn, const int8_t* row, int high, int low) noexcept:
    memcpy(turn.row, row, ROW)
    turn.high, turn.low, turn.left = high, low, MOST_MOVES if high == low else 2
    turn.made = turn.planned = 0


cdef Turn begin(bytes row, tuple dice) except *:
    cdef Turn turn
    cdef int high, low
    high, low = (dice[0], dice[len(dice) - 1]) if dice else (1, 1)
    if len(row) != ROW or not generator.is_valid(cells(row)) or not 1 <= low <= high <= 6:
        raise ValueError("a turn needs a valid row and dice")
    set_up(&turn, cells(row), high, low)
    turn.left = min(len(dice), MOST_MOVES)
    return turn


cdef inline const int8_t* cells(bytes rows) except NULL:
    return <const int8_t*><const char*>rows


cdef bytes row_of(const Turn* turn):
    return PyBytes_FromStringAndSize(<const char*>turn.row, ROW)


cdef tuple moves_of(const Turn* turn):
    cdef Step step
    cdef Step* steps = <Step*>turn.steps
    return tuple([MOVES[step.source][step.die][step.hit] for step in steps[:turn.made]])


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
    # The most moves that the turn can have in all, over every order of the remaining dice.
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
    if onward.made < onward.planned:
        return False
    if turn.high == turn.low:
        return True  # With equal dice no move rules out another.
    if longest(onward) < needed:
        return False
    if needed == 1 and onward.steps[0].die < turn.high:
        return not generator.sources(turn.row, turn.high)
    return True


def playable(bytes row not None, tuple dice not None):
    """The largest number of `dice` that can be played."""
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

ctypedef struct Leg:
    int8_t source, target

ctypedef struct Legs:
    int count
    Leg[MOST_LEGS] each

ctypedef struct Routes:
    # The dice have only two orders, which may come to the same. Fewer and smaller dice come first.
    Turn one, other


cdef Legs legs_of(list pairs) except *:
    cdef Legs legs
    legs.count = min(len(pairs), MOST_LEGS)
    for index in range(legs.count):
        legs.each[index].source, legs.each[index].target = pairs[index]
    return legs


cdef list pairs_of(Legs* legs):
    cdef Leg leg
    return [(leg.source, leg.target) for leg in legs.each[:legs.count]]


cdef void follow(Turn* turn, Legs* legs, int die, int most) noexcept:
    # Covers the legs with at most `most` dice, `die` first, and moves until a move is refused.
    cdef int source, index, second = turn.high + turn.low - die
    cdef Leg leg
    for leg in legs.each[:legs.count]:
        source = leg.source
        while True:
            if turn.planned == most or not OFF <= leg.target < source <= BAR:
                turn.planned = NO_FIT
                return
            # Moving a checker never opens a move to one behind it, so rearmost first is best.
            index = turn.planned
            while index and is_behind(source, die, turn.steps[index - 1]):
                turn.steps[index] = turn.steps[index - 1]
                index -= 1
            turn.steps[index] = Step(source, max(source - die, OFF), die, False)
            source, die, turn.planned = max(source - die, OFF), second, turn.planned + 1
            if source == leg.target:
                break
    for index in range(turn.planned):
        if not make(turn, turn.steps[index].source, turn.steps[index].die):
            break


cdef inline bint is_behind(int source, int die, Step step) noexcept:
    return source > step.source or source == step.source and die > step.die


cdef void find_routes(Routes* found, const Turn* turn, Legs* legs) noexcept:
    found.one = found.other = turn[0]
    follow(&found.one, legs, turn.low, turn.left)
    if turn.high == turn.low:
        found.other = found.one
    else:
        follow(&found.other, legs, turn.high, turn.left)
    if found.other.planned < found.one.planned:
        found.one, found.other = found.other, found.one


cdef bint is_quiet(Turn* route, Legs* legs) noexcept:
    # Whether each hit is at a stop that is written.
    cdef uint32_t stops = 0
    cdef Leg leg
    cdef Step step
    for leg in legs.each[:legs.count]:
        stops |= 1u << leg.target
    for step in route.steps[:route.made]:
        if step.hit and not stops >> step.target & 1:
            return False
    return True


cdef Turn* choose(Routes* found, bint one, bint other, Legs* legs) noexcept:
    # Of the legal routes, the one that hits at no stop left out, or else the only one.
    if not (one and other):
        return &found.one if one else &found.other if other else NULL
    if is_quiet(&found.one, legs):
        return &found.one
    if is_quiet(&found.other, legs):
        return &found.other
    return &found.one if memcmp(found.one.row, found.other.row, ROW) == 0 else NULL


cdef object refusal(Routes* found, bint is_ambiguous, bytes row, tuple dice, list legs):
    # The error to raise when `choose` found nothing. None if a route is legal but is not a whole
    # play.
    cdef Turn* route = &found.one
    if is_ambiguous:
        return ambiguous(moves_of(route), moves_of(&found.other))
    if route.planned == NO_FIT:
        return misfit(row, legs, dice, None)
    if route.made == route.planned or found.other.made == found.other.planned:
        return None
    cdef Step step = route.steps[route.made]
    return misfit(row, legs, dice, (row_of(route), step.source, step.target))


cdef int open_drags(const Turn* turn, int source, int needed, Turn* drags) noexcept:
    # Fills `drags` with the route to each target of `source`, the nearest first, and counts them.
    # One checker has at most four: by each die and by both, or by one to four equal dice.
    cdef int target, count = 0
    cdef Routes found
    cdef Legs legs
    cdef Turn* route
    if turn.row[source] <= 0:
        return 0
    for target in range(source - 1, max(source - turn.left * turn.high, OFF) - 1, -1):
        legs.count, legs.each[0] = 1, Leg(source, target)
        find_routes(&found, turn, &legs)
        one, other = can_finish(turn, &found.one, needed), can_finish(turn, &found.other, needed)
        if route := choose(&found, one, other, &legs):
            drags[count], count = route[0], count + 1
    return count


def targets(bytes row not None, tuple dice not None):
    """For each source, the rearmost first: the targets that `drag` accepts, the nearest first."""
    cdef Turn turn = begin(row, dice)
    cdef Turn[MOST_MOVES] drags
    cdef int source, count, i, needed = longest(&turn)
    found = {}
    for source in range(BAR, OFF, -1):
        if count := open_drags(&turn, source, needed, drags):
            found[source] = [drags[i].steps[drags[i].made - 1].target for i in range(count)]
    return found


cdef int add_routes(dict routes, const Turn* turn, list made) except -1:
    cdef Turn[MOST_MOVES] drags
    cdef char[BAR * MOST_MOVES * (2 * MOST_MOVES + 1)] letters
    cdef char* end = letters
    cdef int source, index, needed
    cdef Turn* route
    cdef Step step
    cdef str name = "".join(made)
    if name in routes or not (needed := longest(turn)):
        return 0
    for source in range(BAR, OFF, -1):
        for index in range(open_drags(turn, source, needed, drags)):
            route = &drags[index]
            for step in route.steps[:route.made]:
                end[0], end[1] = (c'a' if step.hit else c'A') + step.source, c'0' + step.die
                end += 2
            if route.made == 1 < needed:
                route.made = route.planned = 0
                add_routes(routes, route, sorted([*made, PyUnicode_DecodeASCII(end - 2, 2, NULL)]))
            put(&end, b" ")
    routes[name] = PyUnicode_DecodeASCII(letters, end - letters - 1, NULL)
    return 0


def all_routes(bytes row not None, tuple dice not None):
    """For each unfinished state of the turn, the drags that are open, with spaces between them.

    A move is two characters: its source as a letter, in lower case if it hits, and its die. A state
    is named by its moves, sorted, since every order of the same moves gives the same board.
    """
    cdef Turn turn = begin(row, dice)
    routes = {}
    add_routes(routes, &turn, [])
    return routes


def drag(bytes row not None, tuple dice not None, int source, int target, die):
    """The moves that bring one checker to `target`, by `die` alone unless None; and the new row."""
    cdef Turn turn = begin(row, dice)
    cdef int needed = longest(&turn)
    cdef Routes found
    cdef Legs legs = legs_of([(source, target)])
    if die in dice:
        found.one = turn
        follow(&found.one, &legs, die, 1)
        found.other = found.one
    else:
        find_routes(&found, &turn, &legs)
    one, other = can_finish(&turn, &found.one, needed), can_finish(&turn, &found.other, needed)
    cdef Turn* route = choose(&found, one, other, &legs)
    if route:
        return moves_of(route), row_of(route)
    route = &found.one if found.one.made == found.one.planned else &found.other
    error = refusal(&found, one and other, row, (die,) if die else dice, pairs_of(&legs))
    raise error or unfinished(dice, needed, longest(route))


cdef inline bint is_whole(const Turn* turn, const Turn* route) noexcept:
    # Whether the route is a legal play. One that uses every die needs no look at any other.
    if route.made != route.planned:
        return False
    return not route.left or (route.made == longest(turn) and can_finish(turn, route, route.made))


cdef inline bint hits(const Turn* turn, const Turn* route) noexcept:
    return route.row[<int>OPPONENT_BAR] != turn.row[<int>OPPONENT_BAR]


cdef int play_legs(const Turn* turn, Legs* legs, bint says_hit, int8_t* after) except -1:
    cdef Routes found
    find_routes(&found, turn, legs)
    cdef bint one = is_whole(turn, &found.one), other = is_whole(turn, &found.other)
    if says_hit and one and other and (hits(turn, &found.one) or hits(turn, &found.other)):
        one, other = hits(turn, &found.one), hits(turn, &found.other)
    cdef Turn* route = choose(&found, one, other, legs)
    if route:
        generator.flip(route.row, after)
        return 0
    dice = (turn.high,) * turn.left if turn.high == turn.low else (turn.high, turn.low)
    route = &found.other if found.other.made == found.other.planned else &found.one
    error = refusal(&found, one and other, row_of(turn), dice, pairs_of(legs))
    raise error or unfinished(dice, longest(turn), route.made)


def find_play(bytes row not None, tuple dice not None, list pairs not None, bint says_hit):
    """The row, turned round, that the legal play with these legs leaves."""
    cdef Turn turn = begin(row, dice)
    cdef Legs legs = legs_of(pairs)
    cdef int8_t[ROW] after
    play_legs(&turn, &legs, says_hit, after)
    return PyBytes_FromStringAndSize(<const char*>after, ROW)


# ---- From a play's result back to its moves ----

cdef bint reach(Turn* turn, const int8_t* goal, int needed) noexcept:
    cdef Turn before = turn[0]
    cdef int die = turn.high, source = turn.steps[turn.made - 1].source if turn.made else BAR
    if turn.made == needed:
        return memcmp(turn.row, goal, ROW) == 0
    # Rearmost first is always a playable order, and that checker's point must lose one.
    while source and turn.row[source] <= max(goal[source], 0):
        source -= 1
    while not (make(turn, source, die) and reach(turn, goal, needed)):
        turn[0] = before
        if die == before.low:
            return False
        die = before.low
    return True


cdef Turn played(const int8_t* row, int high, int low, const int8_t* after) except *:
    cdef Turn turn
    cdef int8_t[ROW] goal
    set_up(&turn, row, high, low)
    generator.flip(after, goal)
    if not (reach(&turn, goal, turn.left) or reach(&turn, goal, longest(&turn))):
        raise ValueError("no legal play leads to this row")
    return turn


# ---- Plain notation ----

cdef str notation_of(const Turn* turn):
    # A stop is written only where it hits.
    # A checker's stops are a set of bits, so the greater path is the one to write first.
    cdef uint32_t[MOST_MOVES] paths
    cdef Step[MOST_MOVES] last
    cdef uint32_t path, hits = 0
    cdef int index, stop, times, count = 0
    cdef Step step
    for step in (<Step*>turn.steps)[:turn.made]:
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

    cdef char[MOST_MOVES * 12] letters  # The longest word for one move is "bar/off*(4) ".
    cdef char* end = letters
    while True:
        path = times = 0
        for index in range(count):
            path = max(path, paths[index])
        if not path:
            return PyUnicode_DecodeASCII(letters, end - letters - 1, NULL) if count else "pass"
        for index in range(count):
            if paths[index] == path:
                paths[index], times = 0, times + 1
        put_place(&end, stop := bg_highest(path))
        while path := path ^ 1u << stop:
            put(&end, b"/")
            put_place(&end, stop := bg_highest(path))
            if hits >> stop & 1:
                put(&end, b"*")
                hits ^= 1u << stop
        if times > 1:
            put(&end, b"(")
            put_place(&end, times)
            put(&end, b")")
        put(&end, b" ")


cdef inline void put(char** end, const char* part) noexcept:
    memcpy(end[0], part, strlen(part))
    end[0] += strlen(part)


cdef inline void put_place(char** end, int point) noexcept:
    if point == BAR or point == OFF:
        put(end, b"bar" if point == BAR else b"off")
        return
    end[0][0] = c'0' + point // 10
    end[0] += point >= 10
    end[0][0] = c'0' + point % 10
    end[0] += 1


cdef inline bint skip(const char** text, const char* part) noexcept:
    # Goes past `part`, in either case, if it comes next.
    cdef size_t index, length = strlen(part)
    for index in range(length):
        if text[0][index] | 32 * (part[index] >= c'a') != part[index]:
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


cdef inline int read_place(const char** text) noexcept:
    cdef int first = digit(text), second = digit(text)
    if first >= 0:
        return first if second < 0 else 10 * first + second
    if skip(text, b"bar") or skip(text, b"b"):
        return BAR
    return OFF if skip(text, b"off") or skip(text, b"o") else -1


cdef inline bint add_leg(Legs* legs, int source, int target) noexcept:
    if source < 0 or target < 0 or legs.count == MOST_LEGS:
        return False
    legs.each[legs.count] = Leg(source, target)
    legs.count += 1
    return True


cdef bint add_word(const char** text, Legs* legs) noexcept:
    # Whether a word begins here. The zero byte after the text matches nothing, so it stops a read.
    cdef int source = read_place(text), target, index, times = 1, first = legs.count
    while skip(text, b"/") or skip(text, b"*/"):
        target = read_place(text)
        if not add_leg(legs, source, target):
            return False
        source = target
    skip(text, b"*")
    if skip(text, b"(x") or skip(text, b"(") or skip(text, b"x"):
        times = digit(text)
        skip(text, b"x")
        skip(text, b")")
        skip(text, b"*")
    if legs.count == first or not 1 <= times <= MOST_MOVES:
        return False
    for index in range(first, first + (legs.count - first) * (times - 1)):
        if not add_leg(legs, legs.each[index].source, legs.each[index].target):
            return False
    return True


cdef bint read_words(str words, Legs* legs) noexcept:
    # Words such as "bar/22*/19(2)", with repeats written out.
    cdef const char* text = PyUnicode_DATA(words)
    cdef const char* end = text + len(words)
    legs.count = 0
    while PyUnicode_IS_ASCII(words) and add_word(&text, legs):
        if not skip(&text, b" "):
            return text == end
    return False


cdef bint read_plain(text, Legs* legs) except -1:
    # Whether the text needs no tidying, being only moves that go forwards, or a pass.
    cdef Leg leg
    if type(text) is not str or len(<str>text) > LONGEST_TEXT:
        return False
    if not read_words(text, legs):
        legs.count = 0
        return <str>text in ("", "pass", "Cannot Move")
    for leg in legs.each[:legs.count]:
        if not leg.target < leg.source <= BAR:
            return False
    return True


cdef bint read_plain_play(const int8_t* row, int high, int low, text, int8_t* after) except -1:
    cdef Turn turn
    cdef Legs legs
    if not read_plain(text, &legs):
        return False
    set_up(&turn, row, high, low)
    play_legs(&turn, &legs, "*" in <str>text, after)
    return True


def legs_of_words(str words not None):
    """The legs of words such as ``bar/22*/19(2)``, with repeats written out, or else None."""
    cdef Legs legs
    return pairs_of(&legs) if read_words(words, &legs) else None


def plain_legs(text):
    """The legs of text that needs no tidying, or else None."""
    cdef Legs legs
    return pairs_of(&legs) if read_plain(text, &legs) else None
