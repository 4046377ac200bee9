cimport cython


@cython.final
cdef class DiceStream:
    cdef readonly object source, commitment
    cdef public object seed
    cdef public tuple player_seeds
    cdef public list ahead
    cdef public Py_ssize_t next_fair_die
    # Set by a match that has moved on. The game then takes no more actions.
    cdef public bint is_closed

    cdef int draw(self) except -1
    cpdef look_ahead(self, Py_ssize_t count)
    cpdef tuple take(self, Py_ssize_t count)
    cdef int take_two(self, int* first, int* second) except -1
