# cython: autotestdict=False, binding=False, boundscheck=True
"""A game's events, with the state before each. It is compiled for the speed of a whole turn."""

cimport cython

from backgammon._board.position cimport Play
from backgammon._native cimport step
from backgammon._rules.dice_stream cimport DiceStream
from backgammon._rules.state_core cimport StateCore, after_play, after_roll

import copy

from backgammon._board.dice import as_dice
from backgammon._rules.events import Played, Rolled
from backgammon._rules.player import Player
from backgammon._rules.refusals import no_plays

# There are only 72 ordinary rolls, so all games share their events.
cdef list ROLLED = [
    Rolled(player, as_dice((first, second)), (first, second))
    for player in Player for first in range(1, 7) for second in range(1, 7)
]
cdef list DICE = [event.dice for event in ROLLED]


@cython.final
cdef class History:
    """`state` is the game now, and `earlier[i]` was the game before `events[i]`."""

    cdef readonly StateCore state
    cdef readonly list earlier
    cdef readonly DiceStream stream
    # The events. From `ready` on, a `Play` may stand for its `Played`, which is slow to make.
    cdef list entries
    cdef Py_ssize_t ready

    def __init__(self, StateCore state not None, DiceStream stream not None, events=(), earlier=()):
        self.state, self.stream = state, stream
        self.entries, self.earlier = list(events), list(earlier)

    @property
    @cython.critical_section
    def events(self):
        """The events, oldest first, in a list that must not be changed."""
        cdef Py_ssize_t index
        for index in range(self.ready, len(self.entries)):
            entry = self.entries[index]
            if type(entry) is Play:
                self.entries[index] = Played(self.earlier[index].turn, entry)
            self.ready = index + 1
        return self.entries

    @property
    @cython.critical_section
    def is_over(self):
        """Whether the game has a result."""
        return self.state.result is not None

    @cython.critical_section
    def legal_plays(self):
        """The plays of the dice on the table."""
        if self.state.dice is None:
            raise no_plays(self.state)
        return self.state.position.legal_plays(self.state.dice)

    cdef inline bint is_open_to(self, by) noexcept:
        return not self.stream.is_closed and (by is None or by is self.state.turn)

    @cython.critical_section
    cpdef add(self, event, StateCore after):
        """Add an event, and the state that it leads to. The end reveals the seed of fair dice."""
        self.entries.append(event)
        self.earlier.append(self.state)
        self.state = after
        if after.result is not None:
            self.stream.reveal()

    @cython.critical_section
    def add_roll(self, by, tuple thrown=None, bint may_open=False):
        """Add a roll of the stream's dice, or of those `thrown`, and return its `Dice`.

        None if it is not allowed now, or is the game's first without `may_open`.
        """
        cdef const step.State* state = self.state.packed()
        cdef int first, second, index = 36 * state.turn
        is_due = step.allows(state, step.ROLL) and (may_open or not state.is_opening)
        if not (is_due and self.is_open_to(by)):
            return None
        if thrown is None:
            self.stream.take_two(&first, &second)
        else:
            first, second = thrown
        if not (1 <= first <= 6 and 1 <= second <= 6):
            return None
        index += 6 * (first - 1) + second - 1
        self.add(ROLLED[index], after_roll(self.state, DICE[index]))
        return DICE[index]

    @cython.critical_section
    def add_play(self, by, play):
        """Add a play. False if it is not a `Play` that is allowed now."""
        if type(play) is not Play or not self.is_open_to(by):
            return False
        after = after_play(self.state, <Play>play)
        if after is not None:
            self.add(play, after)
        return after is not None

    @cython.critical_section
    def undo(self):
        """Take the last event back."""
        self.entries.pop()
        self.ready = min(self.ready, len(self.entries))
        self.state = self.earlier.pop()

    @cython.critical_section
    def __reduce__(self):
        return History, (self.state, self.stream, self.entries, self.earlier)

    @cython.critical_section
    def __deepcopy__(self, memo):
        # Events and states are frozen, so the copies can share them.
        return History(self.state, copy.deepcopy(self.stream, memo), self.entries, self.earlier)
