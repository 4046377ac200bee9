# cython: auto_pickle=False, autotestdict=False
"""The rows of a game, cut into what each column says."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8
from libc.string cimport strpbrk, strspn, strstr

from backgammon.formats._replay.turns cimport is_ascii

import re

from backgammon.formats._mat.header import plain_name
from backgammon.formats._replay.written import composed

cdef extern from "Python.h":
    bint isalnum "Py_ISALNUM"(char letter)
    bint is_digit "Py_ISDIGIT"(char letter)

cdef enum:
    # Exporters start the left column before offset 10 and the right one after 30.
    RIGHT_OFFSET = 20
    RIGHT_OFFSET_WITH_TABS = 16
    # After a roll that was not played, GNU Backgammon forgets the line end before the result. The
    # left player's indent then leaves this many spaces.
    RUN_ON_GAP = 7
    LAST_ROW = 100_000_000  # Larger numbers are not told apart.

cdef const char* IN_MOVES = b" 0123456789/*()"
_WORDS = {
    "double": "double doubles redouble redoubles",
    "take": "take takes accept accepts",
    "drop": "drop drops passes reject rejects",
    "beaver": "beaver beavers",
    "raccoon": "raccoon raccoons",
    "win": "win wins",
    "loss": "losses loses",
    "resign": "resign resigns resigned",
}
cdef dict KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_FLAGS = re.ASCII | re.IGNORECASE
_WANTS_TO_RESIGN = re.compile(r"[a-z]+ to resign(?:s|ed)?\b", _FLAGS)
_TAB = re.compile(r" ?\t ?")
_WIDE_GAP = re.compile(r"[ \t]{3}")
_POSITION_RECORD = re.compile(r"illegal +play *\((?:.*?; *\)|[^)]*\)?)", _FLAGS)


@cython.final
@cython.no_gc
cdef class Cell(Roll):
    """What stands in one column of one row: dice or a keyword, and the `text` after them.

    Most cells have dice, and to save time such a cell is its own entry in the written game.
    """

    def __str__(self):
        return f"{self.head} {self.text}".rstrip()


@cython.final
cdef class Rows:
    """Reads the rows of one game, learning from each how the game is laid out."""

    def __init__(self, str heading not None, tuple names not None, list oddities not None, width):
        self.indent = max(heading.expandtabs(width).lower().find("game") - 1, 0)
        self.names, self.oddities, self.tab_width = names, oddities, width

    cdef bint is_numbered(self, str line) except -1:
        cdef Py_ssize_t row
        return is_ascii(line) and row_number(PyUnicode_AsUTF8(line), &row)

    cdef list read(self, Py_ssize_t number, str line, bint is_over):
        # The cells of a row, or None if the line is no row.
        cdef Py_ssize_t boundary = self.indent + RIGHT_OFFSET, row
        cdef str masked = line
        cdef bint is_squeezed = False
        self.comment = ""
        # Nearly every line is ASCII, with no tab, no comment and no "Illegal play".
        if not is_ascii(line) or strpbrk(PyUnicode_AsUTF8(line), b"\t;yY"):
            if "\t" in line and not (self.has_tab_stops or _WIDE_GAP.search(line)):
                line, is_squeezed = _TAB.sub(" ", line), True
            elif "\t" in line:
                line = line.expandtabs(self.tab_width)
                boundary = self.indent + RIGHT_OFFSET_WITH_TABS
            # A position record has semicolons, and names that may look like keywords.
            masked = _POSITION_RECORD.sub(lambda found: "_" * len(found[0]), line).partition(";")[0]
            self.comment = line[len(masked):]
            line, masked = line[:len(masked)], masked.encode("ascii", "replace").decode()
        cdef const char* letters = PyUnicode_AsUTF8(masked)
        cdef Py_ssize_t start = row_number(letters, &row)
        cdef list cells = split(line, masked, start, number)
        cdef str lead = stripped(line, start, (<Cell>cells[0]).start if cells else len(line))
        self.has_spacing = self.has_spacing or strstr(letters + start, b"  ") != NULL
        named = column_of(lead, self.names) if cells and lead else None
        cdef bint is_garbled = lead and named is None and not is_score_text(lead, self.names)
        if is_garbled and (is_over or not start):
            return None
        if start:
            # Without a whole row the later plays may still be legal, so only the numbers show it.
            if row > self.last_row + 1 and not is_over:
                self.oddities.append((number, f"row {self.last_row + 1} is missing"))
            elif line == self.last_line and cells and not is_over:
                self.oddities.append((number, f"row {row} is there twice; both are read"))
            self.last_row, self.last_line = row, line
        if is_garbled:
            start = line.index(lead, start)
            cells.insert(0, new_cell(number, "garbled", lead, start, start + len(lead)))
        self.place(cells, named, is_garbled, self.has_spacing and not is_squeezed, boundary)
        return cells

    cdef place(self, list cells, named, bint is_garbled, bint has_spacing, Py_ssize_t boundary):
        # Gives each cell its column. `named` is that of a player whose name begins the row.
        cdef Py_ssize_t index, gap
        cdef Cell cell, last
        for index, cell in enumerate(cells):
            cell.side = index > 0
            if len(cells) == 1 and named is not None:
                cell.side = named
            elif len(cells) == 1:
                cell.side = cell.start >= boundary
                cell.is_placed = has_spacing and cell.start > 1
            elif is_garbled and has_spacing:
                # Unknown words may belong to the keyword after them, so only the offsets tell.
                cell.side = cell.start >= boundary
            elif index and cell.kind is not None and cell.kind == "win":
                last = cells[index - 1]
                gap = cell.start - last.head_end
                may_run_on = last.kind is None and not last.text
                if may_run_on and gap > 1 and (index > 1 or cell.start < boundary):
                    cell.side = gap != RUN_ON_GAP
                elif may_run_on and not has_spacing:
                    cell.is_placed = False
                else:
                    cell.is_placed = index == 1 or last.kind == "loss"


cdef Py_ssize_t row_number(const char* letters, Py_ssize_t* number) noexcept:
    # Where a number such as " 12)" ends; 0 if the line begins with none.
    cdef Py_ssize_t start = 0, end
    while letters[start] == c' ':
        start += 1
    end, number[0] = start, 0
    while is_digit(letters[end]):
        end, number[0] = end + 1, min(number[0], LAST_ROW) * 10 + letters[end] - c'0'
    return end + 1 if end > start and letters[end] in b")." else 0


cdef Cell new_cell(Py_ssize_t line, str kind, str head, Py_ssize_t start, Py_ssize_t head_end):
    cdef Cell cell = Cell.__new__(Cell)
    cell.line, cell.kind, cell.head, cell.text = line, kind, head, ""
    cell.start, cell.head_end, cell.is_placed = start, head_end, True
    return cell


cdef Cell roll_before(const char* letters, Py_ssize_t colon, Py_ssize_t line):
    # The cell of dice such as "31:" or "3-1 :" that end at this colon, or None.
    cdef Py_ssize_t second = colon - 1 - (colon > 0 and letters[colon - 1] == c' ')
    cdef Py_ssize_t first = second - 1 - (second > 0 and letters[second - 1] == c'-')
    if first < 0 or not (is_digit(letters[first]) and is_digit(letters[second])):
        return None
    cdef Cell cell = new_cell(line, None, None, first, colon + 1)
    cell.first, cell.second = letters[first] - c'0', letters[second] - c'0'
    return cell if begins_word(letters, first) else None


cdef Cell keyword_at(str masked, const char* letters, Py_ssize_t start, Py_ssize_t line):
    cdef Py_ssize_t end = start
    while isalnum(letters[end]) or letters[end] == c'_':
        end += 1
    cdef str word = masked[start:end]
    if (kind := KINDS.get(word.lower())) is not None:
        return new_cell(line, kind, word, start, end)
    may_resign = letters[end] == c' ' and letters[end + 1] in b"tT"
    if may_resign and (found := _WANTS_TO_RESIGN.match(masked, start)):
        return new_cell(line, "resign", found[0], start, found.end())
    return None


cdef inline bint begins_word(const char* letters, Py_ssize_t offset) noexcept:
    return offset == 0 or letters[offset - 1] in b" )"


cdef list split(str line, str masked, Py_ssize_t offset, Py_ssize_t number):
    # The cells from this offset on. Each runs up to the next. `masked` is the line in ASCII.
    cdef const char* letters = PyUnicode_AsUTF8(masked)
    cdef list cells = []
    cdef Cell cell, last = None
    # Only a colon or a letter can show a cell, so the moves are passed over.
    while (offset := offset + <int>strspn(letters + offset, IN_MOVES)) < len(masked):
        cell = None
        if letters[offset] == c':':
            cell = roll_before(letters, offset, number)
        elif begins_word(letters, offset):
            cell = keyword_at(masked, letters, offset, number)
        offset = offset + 1 if cell is None else cell.head_end
        if cell is not None:
            if last is not None:
                last.text = cell_text(line, letters, last.head_end, cell.start)
            cells.append(last := cell)
    if last is not None:
        last.text = cell_text(line, letters, last.head_end, len(masked))
    return cells


cdef str stripped(str line, Py_ssize_t start, Py_ssize_t end):
    while start < end and line[start].isspace():
        start += 1
    while start < end and line[end - 1].isspace():
        end -= 1
    return line[start:end]


cdef str cell_text(str line, const char* letters, Py_ssize_t start, Py_ssize_t end):
    while start < end and letters[end - 1] == c' ':
        end -= 1
    # Some exporters repeat the row's number before the right column.
    cdef Py_ssize_t digits = end - 1
    while start < digits and letters[end - 1] == c')' and is_digit(letters[digits - 1]):
        digits -= 1
    if digits < end - 1 and (digits == start or letters[digits - 1] == c' '):
        end = digits
    return stripped(line, start, end)


cdef bint is_score_text(str text, tuple names) except -1:
    # Some exporters leave half of the score line in the blank that opens a game.
    name, _, score = text.rpartition(":")
    return score.strip().isdigit() and column_of(plain_name(name), names) is not None


cdef column_of(str name, tuple names):
    name, *spellings = composed(name, *names)
    return spellings.index(name) if name in spellings else None
