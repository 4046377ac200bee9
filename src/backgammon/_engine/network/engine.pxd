from libc.stdint cimport int8_t

from backgammon._engine.network.shapes cimport Evaluation


cdef class Engine:
    cdef object evaluator
    # Room for the plays of all 21 rolls, and for their evaluations.
    cdef int8_t[::1] plays
    cdef float[:, ::1] evaluations

    # Evaluates valid rows. A finished game is exact.
    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil
    # Moves the plays from `row` that could be best to the front, and returns how many they are.
    cdef int shortlist(self, const int8_t* row, int8_t* plays, int count) noexcept nogil
