# cython: auto_pickle=False, autotestdict=False
"""Joins `GameState` to `step.pxd`: its fields are checked, become a C struct, and follow a step."""

cimport cython
from cpython.object cimport Py_TYPE, PyTypeObject
from libc.stdint cimport int64_t
from libc.string cimport memcmp

from backgammon._board.position cimport Play, Position, as_roll, make, roll_of
from backgammon._native cimport step
from backgammon._native.row cimport ROW
from backgammon._native.step cimport NOBODY, State

import copyreg

from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._board.dice import Dice
from backgammon._board.win import Win
from backgammon._rules.action import Action, CubeAction, Phase
from backgammon._rules.cube import Cube
from backgammon._rules.events import Resigned
from backgammon._rules.notes import NO_NOTES
from backgammon._rules.player import Player, as_player
from backgammon._rules.scoring import Ending, Result, as_win, score_game
from backgammon._rules.variant import Variant, is_for_money

cdef extern from "system.h":
    int64_t bg_increment(int64_t* counter)
    int64_t bg_peek(int64_t* counter)

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* held)

cdef object EMPTY_NOTES = NO_NOTES
cdef object DICE = Dice, DROP = Ending.DROP, RESIGNATION = Ending.RESIGNATION
# Indexed by the player plus 1, so that NOBODY is None.
cdef tuple PLAYERS = (None, *Player)
cdef tuple PHASES = tuple(Phase)
cdef dict ACTIONS = {
    "DOUBLE": step.DOUBLE, "TAKE": step.TAKE, "DROP": step.DROP, "BEAVER": step.BEAVER,
    "RACCOON": step.RACCOON, "ACCEPT": step.ACCEPT, "REJECT": step.REJECT,
}
cdef dict MOVES = {"ROLL": step.ROLL, "PLAY": step.PLAY, **ACTIONS}
cdef dict OBSTACLES = {
    step.NO_OBSTACLE: None,
    step.CUBELESS_RULES: "cubeless rules",
    step.ONE_POINT_MATCH: "one-point match",
    step.CRAWFORD_GAME: "crawford game",
    step.BEFORE_FIRST_PLAY: "before first play",
    step.AFTER_ROLL: "after roll",
    step.OPPONENTS_CUBE: "opponent's cube",
    step.AT_LIMIT: "at limit",
}


cdef inline Position as_position(object position):
    if type(position) is not Position:
        raise TypeError(f"position must be a Position, not {type(position).__name__}")
    return <Position>position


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
        return copyreg.__newobj__, (type(self),), self.__getstate__()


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
    """Give each field its own type, and refuse fields that contradict each other, but the cube."""
    convert_fields(state)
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

cdef State pack(StateCore fields) except *:
    cdef State state
    length = fields.match_length or 0
    step.open_match(&state, step.rules_of(fields.variant), capped(length))
    if length:
        state.away[0] = capped(length - fields.score[0])
        state.away[1] = capped(length - fields.score[1])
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
        state.resigner, state.win = as_side(fields.resignation.player), fields.resignation.win
    if fields.result is not None:
        step.award(&state, as_side(fields.result.winner), fields.result.win or 1)
    else:
        step.end_if_borne_off(&state, as_position(fields.position).row)
    return state


cdef StateCore unpack(StateCore before, const State* state, position, dice, ending=None):
    # A user's subclass may have more fields, so what follows it is a plain `GameState`.
    cdef PyTypeObject* kind = Py_TYPE(before)
    while kind.tp_base != <PyTypeObject*>StateCore and kind != <PyTypeObject*>StateCore:
        kind = kind.tp_base
    cdef StateCore after = <StateCore>make(kind, ())
    # Its fields cannot lead back to it, so the collector need not visit it.
    PyObject_GC_UnTrack(<void*>after)
    after.state, after.is_packed = state[0], True
    after.position, after.turn, after.cube = position, PLAYERS[state.turn + 1], before.cube
    after.score, after.match_length = before.score, before.match_length
    after.is_crawford, after.variant = before.is_crawford, before.variant
    after.double_pending = state.phase == step.PHASE_DOUBLE
    after.beaver_pending = state.is_beavered
    after.needs_roll_off = state.phase == step.PHASE_ROLL_OFF
    after.is_opening, after.notes = state.is_opening != 0, EMPTY_NOTES
    if state.phase == step.PHASE_PLAY:
        after.dice = dice
    if state.cube_exponent != before.state.cube_exponent:
        after.cube = Cube(<object>1 << state.cube_exponent, PLAYERS[state.cube_owner + 1])
    if state.phase == step.PHASE_OVER:
        winner, ending = PLAYERS[state.winner + 1], ending or Ending.BEAR_OFF
        after.result = score_game(winner, Win(state.win), ending, after.cube, after.variant)
    return after


cdef StateCore after_roll(StateCore before, dice):
    cdef State state = before.packed()[0]
    if not step.allows(&state, step.ROLL):
        return None
    step.act(&state, step.ROLL)
    return unpack(before, &state, before.position, dice)


cdef StateCore after_play(StateCore before, Play play):
    cdef State state = before.packed()[0]
    if not step.allows(&state, step.PLAY):
        return None
    if memcmp(play.start.row, as_position(before.position).row, ROW) != 0:
        return None
    dice = before.dice
    if dice is not roll_of(play.high, play.low):
        if dice.high != play.high or dice.low != play.low:
            return None
    step.end_turn(&state, play.end.row)
    return unpack(before, &state, play.end, None)


cdef StateCore after_action(StateCore before, step.Action action):
    cdef State state = before.packed()[0]
    if not step.allows(&state, action):
        return None
    step.act(&state, action)
    ending = DROP if action == step.DROP else RESIGNATION
    return unpack(before, &state, before.position, before.dice, ending)


def allows(StateCore state not None, action):
    """Whether the player who must act may take this `Action`. Not for UNDO and RESIGN."""
    return step.allows(state.packed(), MOVES[action._name_])


def advance(StateCore before not None, move):
    """The state after a `Dice`, a `Play` or an action; None if that is not allowed now."""
    if type(move) is Play:
        return after_play(before, <Play>move)
    if type(move) is DICE:
        return after_roll(before, move)
    # By name, because an enum's hash is slow.
    action = ACTIONS.get(move._name_) if type(move) in (Action, CubeAction) else None
    return None if action is None else after_action(before, action)


def after_roll_off(StateCore before not None, tuple thrown):
    """The state after the roll-off: White's die and Black's, for each throw."""
    cdef State state = before.packed()[0]
    for index in range(0, len(thrown), 2):
        step.roll_off(&state, thrown[index], thrown[index + 1])
    return unpack(before, &state, before.position, None)


def with_position(StateCore before not None, Position position not None):
    """The state with this board, which ends the turn if dice are on the table.

    A finished board gets its result.
    """
    cdef State state = before.packed()[0]
    if state.phase == step.PHASE_PLAY:
        step.end_turn(&state, position.row)
    else:
        step.end_if_borne_off(&state, position.row)
    return unpack(before, &state, position, None)


def obstacle_to_cube(StateCore state not None):
    """The name of the reason why this game has no cube, or None."""
    return OBSTACLES[step.obstacle_to_cube(state.packed())]


def obstacle_to_double(StateCore state not None):
    """The name of the reason why the player whose turn it is may not double, or None."""
    return OBSTACLES[step.obstacle_to_double(state.packed(), state.dice is not None)]
