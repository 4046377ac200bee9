# cython: auto_pickle=False, autotestdict=False, boundscheck=True
"""SGF as trees of nodes, both ways. Nothing here is particular to backgammon but the limits."""

cimport cython

import re

from backgammon._base.errors import FormatError, quote

MAX_DEPTH = 1_000

_CUT_SHORT = "the file is cut short in the middle of a game"
_TREE = re.compile(r"\(\s*;")
# A value that is cut short runs on to the first "]" of the game that was joined to it.
_TREE_IN_VALUE = re.compile(r"\(\s*;\s*[A-Z]{2}\s*\[[^\[\]]*\Z")
_STRAY_NODE = re.compile(r";\s*[A-Z]{1,2}\s*\[")
_LOWER_CASE = re.compile("[a-z]")
_ESCAPE = re.compile(r"\\\n|\\(.)", re.DOTALL)
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")


@cython.final
@cython.no_gc
cdef class Node:
    @property
    def properties(self):
        """The values of each property."""
        return self.all_properties()

    cdef dict all_properties(self):
        if self.several is None:
            self.several = {} if self.lone_name is None else {self.lone_name: [self.lone_value]}
            self.lone_name = None
        return self.several

    cdef add(self, str name, str value):
        if self.several is None and self.lone_name is None:
            self.lone_name, self.lone_value = name, value
        else:
            (<list>self.all_properties().setdefault(name, [])).append(value)

    cpdef str text(self, str name):
        """The first value of a property; empty if the node lacks it."""
        cdef list values = self.all_properties().get(name)
        return values[0] if values else ""


def main_lines(text, list outside not None):
    """Each tree's nodes along its first variation, and whether it has others.

    The text around the trees is added to `outside`.
    """
    scanner = Scanner(text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)
    while scanner.find_tree(outside):
        yield scanner.read_tree()


def prop(name, *values):
    """A property as it is written."""
    for text in map(str, values):
        if not text.isprintable():
            text = _UNWRITABLE.sub(" ", text.replace("\r\n", "\n"))
        text = text.replace("\\", "\\\\").replace("]", "\\]")
        if "[" in text and (tree := _TREE_IN_VALUE.search(text)):  # It must not look cut short.
            text = text[:tree.start()] + tree[0].replace(";", "\\;", 1)
        name += "[" + text + "]"
    return name


@cython.final
@cython.internal
cdef class Scanner:
    cdef str text
    cdef Py_ssize_t offset, line, counted  # `line` is the line of the offset `counted`

    def __cinit__(self, str text not None):
        self.text, self.line = text, 1

    def find_tree(self, list outside):
        """Go to the next tree, past any text that mail or a web page has put round it."""
        tree = _TREE.search(self.text, self.offset)
        end = tree.start() if tree else len(self.text)
        stray = _STRAY_NODE.search(self.text, self.offset, end)
        if stray:
            self.offset = stray.start()
            raise self.error("a node stands outside the brackets of a game")
        outside.append(self.text[self.offset:end])
        self.offset = end
        return tree is not None

    def read_tree(self):
        cdef list nodes = []
        cdef Node node = None, last = None  # the one that is open, and the main line's last
        cdef str name = ""
        cdef int depth = 0
        cdef bint is_main = True, has_others = False
        cdef Py_UCS4 letter
        while self.offset < len(self.text):
            letter = self.text[self.offset]
            self.offset += 1
            if letter == "[":
                value = self.read_value()
                if node is None or not name:
                    raise self.error("a value in square brackets has no property")
                node.add(name, value)
            elif is_letter(letter):
                name = self.read_name()
            elif letter == ";":
                name, node, has_others = "", Node.__new__(Node), not is_main
                if is_main:
                    if len(nodes) > 1 and last.lone_name is None and last.several is None:
                        nodes.pop()
                    last, node.line = node, self.line_number()
                    nodes.append(node)
            elif letter in "()":
                depth += 1 if letter == "(" else -1
                node, is_main = None, is_main and letter == "("
                if depth > MAX_DEPTH:
                    raise self.error(f"variations are nested more than {MAX_DEPTH:,} deep")
                if depth == 0:
                    return nodes, has_others
            elif not letter.isspace():
                self.offset -= 1
                raise self.error(f"{quote(self.text[self.offset:], 20)} is not SGF")
        raise self.error(_CUT_SHORT)

    cdef str read_name(self):
        cdef Py_ssize_t start = self.offset - 1
        while self.offset < len(self.text) and is_letter(self.text[self.offset]):
            self.offset += 1
        if self.offset == start + 1 and self.text[start] <= 'Z':
            return self.text[start]
        word = self.text[start:self.offset]
        # Old files spell names out, such as AddBlack for AB.
        return word if word.isupper() else _LOWER_CASE.sub("", word)

    cdef str read_value(self):
        cdef str text = self.text, value
        cdef Py_ssize_t end = self.offset, size = len(text)
        cdef bint has_escape = False, has_bracket = False
        while end < size and (letter := text[end]) != "]":
            has_escape |= letter == "\\"
            has_bracket |= letter == "["
            end += 2 if letter == "\\" else 1
        if end >= size:
            self.offset -= 1
            raise self.error(_CUT_SHORT)
        if has_bracket and (tree := _TREE_IN_VALUE.search(text, self.offset, end)):
            self.offset = tree.start()
            raise self.error(f"{_CUT_SHORT}, and another game begins here")
        value, self.offset = text[self.offset:end], end + 1
        return _ESCAPE.sub(r"\1", value) if has_escape else value

    cdef Py_ssize_t line_number(self) except -1:
        for index in range(self.counted, self.offset):
            self.line += self.text[index] == "\n"
        self.counted = self.offset
        return self.line

    cdef error(self, why):
        column = self.offset - self.text.rfind("\n", 0, self.offset)
        return FormatError(f"line {self.line_number()}, column {column}: {why}")


cdef inline bint is_letter(Py_UCS4 letter) noexcept:
    return c'a' <= <int>letter | 32 <= c'z'
