cdef class Thrower:
    cdef object random
    cdef int throw_die(self) except -1


cdef class FairThrower(Thrower):
    cdef public Py_ssize_t _thrown
    cdef public bint _revealed
    cdef tuple keyed
    cdef int die_at(self, Py_ssize_t index, tuple player_seeds) except -1
