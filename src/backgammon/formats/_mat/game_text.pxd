cimport cython

from backgammon.formats._mat.rows cimport Cell


@cython.final
cdef class GameText:
    cdef object written
    cdef list turns, results, other_tags
    # How many turns came before an offer to resign that has no answer yet; otherwise -1.
    cdef Py_ssize_t offered_at, positions_set
    cdef bint is_swapped  # whether Black has the left column
    cdef bint has_extra_words  # whether text that is no comment was passed over
    # Both are kept by the number of turns before them.
    cdef dict settings, comments

    cdef add_cells(self, list cells)
    cdef add_comment(self, comment)
    cdef finish(self, length, dict comments)
    cdef add_unknown_words(self, list entries, Cell cell, Py_ssize_t move)
    cdef place_comments(self, dict comments)
    cdef add_roll(self, list entries, Cell cell, Py_ssize_t move)
    cdef add_settings(self, list entries, Py_ssize_t turns)
    cdef add_remark(self, list entries, str part, Py_ssize_t move)
    cdef remark(self, str part, Py_ssize_t move)
    cdef outcome(self, length)
    cdef check_losses(self, Cell chosen, points)
