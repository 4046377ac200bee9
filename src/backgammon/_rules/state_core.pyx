# cython: auto_pickle=False, autotestdict=False
"""Joins `GameState` to `step.pxd`: its fields are checked, become a C struct, and follow a step."""

cimport cython
from cpython.object cimport Py_TYPE, PyTypeObject
from libc.stdint cimport int64_t
from libc.string cimport memcmp

from backgammon._board.position cimport Play, as_roll, make, roll_of
from backgammon._native cimport step
from backgammon._native.row cimport ROW
from backgammon._native.step cimport NOBODY

import copyreg
from functools import lru_cache

from backgammon._base.checks import as_integer, check_ordered, check_type
from backgammon._base.errors import BackgammonError, InvalidPositionError, quote
from backgammon._board.dice import Dice
from backgammon._board.win import Win
from backgammon._rules.action import Action as PlayerAction
from backgammon._rules.action import CubeAction, Phase
from backgammon._rules.cube import Cube
from backgammon._rules.events import BY_ACTION, Resigned
from backgammon._rules.notes import NO_NOTES
from backgammon._rules.player import Player, as_player
from backgammon._rules.scoring import Ending, Result, as_win, score_game
from backgammon._rules.variant import BACKGAMMON, Variant, changed_rules, is_for_money, with_rules

cdef extern from "system.h":
    int64_t bg_increment(int64_t* counter)
    int64_t bg_peek(int64_t* counter)

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* held)

cdef object EMPTY_NOTES = NO_NOTES, DICE = Dice, USUAL_RULES = BACKGAMMON
# Indexed by the player plus 1, so that NOBODY is None.
cdef tuple PLAYERS = (None, *Player)
cdef tuple PHASES = tuple(Phase), WINS = (None, *Win)
cdef dict ENDINGS = {step.DROP: Ending.DROP, step.ACCEPT: Ending.RESIGNATION}
cdef object BEAR_OFF = Ending.BEAR_OFF
# Cached, because making a cube or a result takes longer than making all the rest of a state.
cdef object cube_of = lru_cache(Cube)
cdef dict RESULTS = {}

# In the order of `step.Refusal`. The name of a refusal is the code of its error.
cdef tuple REFUSALS = (
    "", "wrong_phase", "not_your_turn", "game_closed", "no_cube", "one_point_match",
    "crawford_game", "before_first_play", "already_rolled", "opponents_cube", "cube_limit",
    "no_beavers", "already_beavered", "no_raccoons", "nothing_to_raccoon",
)
cdef dict NUMBERS = {name: number for number, name in enumerate(BY_ACTION)}


cdef Action action_named(name) except *:
    return <Action><int>NUMBERS[name]


cdef str name_of(Refusal refusal):
    return REFUSALS[<int>refusal]


cdef inline int as_side(object player) except -2:
    return NOBODY if player is None else player == 1


cdef inline int64_t capped(object points) except? -1:
    return min(points, <int64_t>1 << step.POINT_BITS)


cdef class StateCore:
    """Where a `GameState` keeps its fields, and what follows from them."""

    # This tells `dataclass(slots=True)` that the fields have their storage already.
    __slots__ = (
        "position", "turn", "dice", "cube", "score", "match_length", "is_crawford", "variant",
        "double_pending", "beaver_pending", "resignation", "needs_roll_off", "is_opening", "result",
        "notes",
    )

    cdef const State* packed(self) except NULL:
        # Threads share states: one of them fills the struct, and none sees it half filled.
        cdef State state
        if not bg_peek(&self.is_packed):
            state = pack(self)
            with cython.critical_section(self):
                if not self.is_packed:
                    self.state = state
                    bg_increment(&self.is_packed)
        return &self.state

    @property
    def is_over(self):
        """Whether the game has ended."""
        return self.packed().phase == step.PHASE_OVER

    @property
    def phase(self):
        """What the game is waiting for."""
        return PHASES[<int>step.phase_of(self.packed())]

    @property
    def to_act(self):
        """The player who must act or answer now; None once the game is over.

        >>> state = bg.GameState(bg.Position.start(), double_pending=True)
        >>> state.turn, state.to_act
        (Player.WHITE, Player.BLACK)
        """
        return PLAYERS[step.to_act(self.packed()) + 1]

    @property
    def can_double(self):
        """Whether the player whose turn it is may double now.

        >>> bg.GameState(bg.Position.start(), cube=bg.Cube(2, bg.Player.BLACK)).can_double
        False
        """
        return step.allows(self.packed(), step.DOUBLE)

    @property
    def can_beaver(self):
        """Whether a double is pending that may be beavered."""
        return step.allows(self.packed(), step.BEAVER)

    @property
    def can_raccoon(self):
        """Whether a beaver is pending that may be answered with a raccoon."""
        return step.allows(self.packed(), step.RACCOON)

    def __reduce__(self):
        if Py_TYPE(self) != plain_kind(self) or type(self.variant) is not Variant:
            return copyreg.__newobj__, (type(self),), self.__getstate__()
        # Only plain numbers: each class in a pickle takes as long as all of these together.
        return _unpickle, (
            type(self), bytes(self.position), as_side(self.turn), self.dice and tuple(self.dice),
            self.cube.value, as_side(self.cube.owner), self.score, self.match_length,
            self.is_crawford, changed_rules(self.variant), self.double_pending, self.beaver_pending,
            self.resignation, self.needs_roll_off, self.is_opening, self.result,
        ), None if self.notes is EMPTY_NOTES else self.__getstate__()


@cython.boundscheck(True)
def _unpickle(kind, row, int turn, dice, cube, int owner, *others):
    cdef StateCore state = kind.__new__(kind)
    cube, dice = cube_of(cube, PLAYERS[owner + 1]), dice and as_roll(dice)
    set_fields(state, Position(row), PLAYERS[turn + 1], dice, cube, *others)
    state.variant = with_rules(state.variant)
    return state


cdef PyTypeObject* plain_kind(StateCore state) noexcept:
    # `GameState`, also for a user's subclass, which may have more fields.
    cdef PyTypeObject* kind = Py_TYPE(state)
    while kind.tp_base != <PyTypeObject*>StateCore and kind != <PyTypeObject*>StateCore:
        kind = kind.tp_base
    return kind


# ---- Fields as a caller gives them ----

def set_fields(
    StateCore state not None, position, turn, dice, cube, score, match_length, is_crawford, variant,
    double_pending, beaver_pending, resignation, needs_roll_off, is_opening, result,
):
    """Fill a new state, with no check."""
    state.position, state.turn, state.dice, state.cube = position, turn, dice, cube
    state.score, state.match_length, state.is_crawford = score, match_length, is_crawford
    state.variant, state.resignation, state.result = variant, resignation, result
    state.double_pending, state.beaver_pending = double_pending, beaver_pending
    state.needs_roll_off, state.is_opening, state.notes = needs_roll_off, is_opening, EMPTY_NOTES


def check_fields(StateCore state not None):
    """Convert each field to its type, and refuse fields that contradict each other.

    The cube is checked separately.
    """
    convert_fields(state)
    if state.variant is not USUAL_RULES:
        check_checkers(state.position, state.variant.start)
    check_match(state.score, state.match_length, state.is_crawford, state.variant)
    length = state.match_length
    if length is not None and max(state.score[0], state.score[1]) >= length:
        raise BackgammonError(f"no game is played once a player has {length} points")
    if state.is_opening and state.dice is not None:
        raise BackgammonError("is_opening means that no roll has come, yet there are dice")
    if state.needs_roll_off and not (state.is_opening and state.turn == 0):
        raise BackgammonError("needs_roll_off goes with is_opening and turn=WHITE")
    if (state.double_pending or state.resignation) and state.is_over:
        raise BackgammonError("a game that is over has no double or resignation pending")


cdef inline int most_checkers(Position position) noexcept:
    cdef int cell, mover = 0, opponent = 0
    for cell in range(ROW):
        mover += max(position.row[cell], 0)
        opponent -= min(position.row[cell], 0)
    return max(mover, opponent)


cdef check_checkers(Position position, Position start):
    # Checkers that the variant does not have would count as borne off, and hide every gammon.
    cdef int found = most_checkers(position), most = most_checkers(start)
    if found > most:
        raise InvalidPositionError(
            f"a side has {found} checkers, counting those borne off, but this variant is played"
            f" with {most}: make the position with checkers={most}"
        )


cdef convert_fields(StateCore state):
    expect("position", state.position, Position)
    expect("cube", state.cube, Cube)
    expect("variant", state.variant, Variant)
    expect("is_crawford", state.is_crawford, type(True))
    expect("double_pending", state.double_pending, type(True))
    expect("needs_roll_off", state.needs_roll_off, type(True))
    expect("is_opening", state.is_opening, type(True))
    if state.result is not None:
        expect("result", state.result, Result)
    if type(state.turn) is not Player:
        state.turn = as_player(state.turn)
    state.score, state.match_length = as_score(state.score), as_length(state.match_length)
    if state.dice is not None:
        state.dice = as_roll(state.dice)
    if state.beaver_pending and (state.dice or state.result or state.position.is_over):
        state.beaver_pending = False  # A roll takes a beaver.
    offer = state.resignation
    if offer is not None:
        expect("resignation", offer, Resigned)
        state.resignation = Resigned(as_player(offer.player), as_win(offer.win))


cdef inline expect(name, value, kind):
    if type(value) is not kind:
        check_type(name, value, kind)


cdef inline integer(value, name):
    return value if type(value) is int else as_integer(value, name)


cpdef tuple as_score(score):
    """White's and Black's points."""
    if type(score) is not tuple:
        check_ordered("a score", score)
    cdef list points = [integer(each, "a score") for each in score]
    if len(points) != 2:
        raise BackgammonError(f"a score is two numbers, White's and Black's, not {len(points)}")
    if min(points[0], points[1]) < 0:
        raise BackgammonError(f"a score cannot be negative: {quote(min(points))}")
    return points[0], points[1]


cpdef as_length(length):
    """A match length, or None for money."""
    if length is None:
        return None
    length = integer(length, "a match length")
    if length < 1:
        raise BackgammonError(
            f"a match is played to 1 point or more (None is money), not {quote(length)}"
        )
    return length


cpdef check_match(score, length, is_crawford, variant):
    """Refuse rules that do not fit the match, and a Crawford game that does not fit the score."""
    if length is not None and is_for_money(variant):
        raise BackgammonError(
            "automatic doubles, the Jacoby rule and beavers are for money sessions, not matches"
        )
    if not is_crawford:
        return
    if length is None or not variant.crawford:
        raise BackgammonError("only a match under the Crawford rule has a Crawford game")
    # Some programs flag the only game of a 1-point match, which does no harm.
    if max(score) != length - 1 or (score[0] == score[1] and length > 1):
        raise BackgammonError(
            "in the Crawford game exactly one player is one point from winning, "
            f"but the score is {quote(score[0])}-{quote(score[1])} to {quote(length)}"
        )


# ---- Steps ----

cdef set_score(State* state, length, score):
    if length is not None:
        state.away[0], state.away[1] = capped(length - score[0]), capped(length - score[1])


cdef State pack(StateCore fields) except *:
    cdef State state
    step.open_match(&state, step.rules_of(fields.variant), capped(fields.match_length or 0))
    set_score(&state, fields.match_length, fields.score)
    state.turn = as_side(fields.turn)
    state.cube_exponent = fields.cube.value.bit_length() - 1
    state.cube_owner = as_side(fields.cube.owner)
    state.is_opening, state.is_crawford = fields.is_opening, fields.is_crawford
    state.is_beavered = fields.beaver_pending
    if fields.double_pending:
        state.phase = step.PHASE_DOUBLE
    elif not fields.needs_roll_off:
        state.phase = step.PHASE_ROLL if fields.dice is None else step.PHASE_PLAY
    if fields.resignation is not None:
        step.offer_resignation(&state, as_side(fields.resignation.player), fields.resignation.win)
    if fields.result is not None:
        step.award(&state, as_side(fields.result.winner), fields.result.win or 1)
    else:
        step.end_if_borne_off(&state, (<Position?>fields.position).row)
    return state


cdef StateCore state_of(const State* state, StateCore like, Position position, dice, Action last):
    cdef StateCore made = <StateCore>make(plain_kind(like), ())
    # Its fields cannot lead back to it, so the collector need not visit it.
    PyObject_GC_UnTrack(<void*>made)
    made.state, made.is_packed = state[0], True
    made.position, made.turn, made.cube = position, PLAYERS[state.turn + 1], like.cube
    made.score, made.match_length, made.variant = like.score, like.match_length, like.variant
    made.is_crawford, made.is_opening = state.is_crawford != 0, state.is_opening != 0
    made.double_pending, made.beaver_pending = state.phase == step.PHASE_DOUBLE, state.is_beavered
    made.needs_roll_off, made.notes = state.phase == step.PHASE_ROLL_OFF, EMPTY_NOTES
    if state.phase == step.PHASE_PLAY:
        made.dice = dice
    cdef const State* known = like.packed()
    if state.cube_exponent != known.cube_exponent or state.cube_owner != known.cube_owner:
        made.cube = cube_of(<object>1 << state.cube_exponent, PLAYERS[state.cube_owner + 1])
    if state.resigner != NOBODY:
        made.resignation = Resigned(PLAYERS[state.resigner + 1], WINS[state.win])
    if state.phase == step.PHASE_OVER:
        made.result = result_of(state, made, last)
    return made


cdef result_of(const State* state, StateCore fields, Action last):
    ending = ENDINGS.get(last, BEAR_OFF)
    # All that `score_game` looks at.
    cdef tuple key = (
        state.winner, state.win, ending._value_, state.cube_exponent, state.cube_owner,
        state.rules.cube, state.rules.jacoby, state.rules.backgammons, state.turn,
    )
    if (result := RESULTS.get(key)) is None:
        winner, win = PLAYERS[state.winner + 1], WINS[state.win]
        turn = PLAYERS[state.turn + 1]
        result = score_game(winner, win, ending, fields.cube, fields.variant, turn)
        if state.cube_exponent < 16:
            RESULTS[key] = result
    return result


def advance(StateCore before not None, move):
    """The state after a `Dice`, a `Play` or an action; None if that is not allowed now."""
    cdef State state = before.packed()[0]
    cdef Action action = step.ROLL
    position, dice = before.position, move
    if type(move) is Play:
        action, position = step.PLAY, (<Play>move).end
    elif type(move) is not DICE:
        # By its value, because an enum's hash is slow.
        is_action = type(move) is PlayerAction or type(move) is CubeAction
        action, dice = NUMBERS.get(move._value_ if is_action else None, step.ROLL), before.dice
        if not step.PLAY < action < step.ROLL_OFF:
            return None
    if not step.allows(&state, action):
        return None
    if action != step.PLAY:
        step.act(&state, action)
    elif is_play_of(<Play>move, before.position, before.dice):
        step.end_turn(&state, (<Play>move).end.row)
    else:
        return None
    return state_of(&state, before, position, dice, action)


cdef inline bint is_play_of(Play play, Position position, dice) except -1:
    roll = roll_of(play.high, play.low)
    return (dice is roll or dice == roll) and memcmp(play.start.row, position.row, ROW) == 0


def opening_like(StateCore like not None, first, tuple score not None, bint is_crawford):
    """The start of another game of the same match, at a score that is already checked."""
    cdef State state = like.packed()[0]
    step.open_game(&state, as_side(first))
    set_score(&state, like.match_length, score)
    state.is_crawford = is_crawford
    cdef StateCore opening = state_of(&state, like, like.position, None, step.ROLL_OFF)
    opening.score = score
    return opening


def with_result(StateCore state not None):
    """The state with the result that its board shows, unless it has one already."""
    if state.result or not state.is_over:
        return state
    return state_of(state.packed(), state, state.position, None, step.PLAY)


def why_refused(StateCore state not None, action):
    """Why the player who must act may not take the action of this name; empty if they may."""
    return name_of(step.refusal(state.packed(), action_named(action), NOBODY))


def obstacle_to_cube(StateCore state not None):
    """Why this game has no cube; empty if it has one."""
    return name_of(step.obstacle_to_cube(state.packed()))


def obstacle_to_double(StateCore state not None):
    """Why the player whose turn it is may not double; empty if they may."""
    return name_of(step.obstacle_to_double(state.packed(), state.dice is not None))
