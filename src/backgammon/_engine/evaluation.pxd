from libc.stdint cimport int8_t


cdef enum:
    CORRECTIONS = 4


# What is known of one position, for the side on roll.
ctypedef struct Evaluation:
    float chances[5]
    # What to add to Janowski's equity for money, with the cube owned, the opponent's, centred,
    # and centred under the Jacoby rule.
    float corrections[CORRECTIONS]


# At most so many plays are kept, at most so far behind the best score of a pruning network.
ctypedef struct Cutoff:
    int most
    float margin


# Raises after Ctrl-C. On an executor's worker, which hears no signal, it raises if the caller has.
cdef int stop_if_asked() except -1 nogil


cdef class Engine:
    # How many rows a slow engine may evaluate between two looks for Ctrl-C. It is 0 if the looks
    # of the search itself are enough.
    cdef int rows_per_look

    # Evaluates valid rows.
    cdef int evaluate(self, const int8_t* rows, int count, Evaluation* out) except -1 nogil
    # Lists in `kept`, in order, the indexes of the plays from `row` that could be best, and returns
    # how many they are. An engine without a pruning network keeps them all.
    cdef int shortlist(
        self, const int8_t* row, const int8_t* plays, int count, Cutoff cutoff, int* kept
    ) noexcept nogil
