cimport cython

from backgammon.formats._replay.turns cimport Roll


@cython.final
@cython.no_gc
cdef class Cell(Roll):
    cdef str kind, head  # "garbled" or a keyword's kind, and the word itself; None for a roll
    cdef bint is_placed  # False where the spacing that would show its side was lost
    cdef int start, head_end  # offsets in the line


@cython.final
cdef class Rows:
    cdef Py_ssize_t indent, last_row, tab_width
    cdef str last_line
    cdef bint has_spacing
    # Whether the file has two tabs in a row. If not, one tab may stand for a gap of any width.
    cdef bint has_tab_stops
    cdef tuple names
    cdef list oddities
    cdef str comment  # the one that ends the row that was read last

    cdef bint is_numbered(self, str line) except -1
    cdef list read(self, Py_ssize_t number, str line, bint is_over)
    cdef place(self, list cells, named, bint is_garbled, bint has_spacing, Py_ssize_t boundary)
