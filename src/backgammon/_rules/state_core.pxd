# Compiled code gets the `State` of a `GameState` with `(<StateCore?>state).packed()[0]`.

from libc.stdint cimport int64_t

from backgammon._board.position cimport Play
from backgammon._native.step cimport State


cdef class StateCore:
    cdef public object position, turn, dice, cube, score, match_length, is_crawford, variant
    cdef public object double_pending, resignation, needs_roll_off, is_opening, result, notes
    cdef public bint beaver_pending
    cdef State state
    cdef int64_t is_packed

    cdef const State* packed(self) except NULL


# The next state, or None if this is not allowed now.
cdef StateCore after_roll(StateCore before, dice)
cdef StateCore after_play(StateCore before, Play play)
