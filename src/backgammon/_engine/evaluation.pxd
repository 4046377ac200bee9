from libc.stdint cimport int8_t


cdef enum:
    CORRECTIONS = 4


# What is known of one position, for the side on roll.
ctypedef struct Evaluation:
    float chances[5]
    # What to add to Janowski's equity for money, with the cube owned, the opponent's, centred,
    # and centred under the Jacoby rule.
    float corrections[CORRECTIONS]


cdef class Engine:
    # Evaluates valid rows.
    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil
    # Moves the plays from `row` that could be best to the front, and returns how many they are.
    # `margin` is how far a play's log odds of being best may lie behind the favourite's.
    cdef int shortlist(
        self, const int8_t* row, int8_t* plays, int count, float margin
    ) noexcept nogil
