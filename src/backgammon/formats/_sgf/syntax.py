"""SGF as trees of nodes, both ways. Nothing here is particular to backgammon but the limits."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from backgammon._base.errors import FormatError, quote

MAX_DEPTH = 1_000

_TREE = re.compile(r"\(\s*;")
_TOKEN = re.compile(r"\s*(?:([();])|([A-Za-z]+)|\[([^\]\\]*(?:\\.[^\]\\]*)*)\])", re.DOTALL)
_STRAY_NODE = re.compile(r";\s*[A-Z]{1,2}\s*\[")
_LOWER_CASE = re.compile("[a-z]")
_ESCAPE = re.compile(r"\\\n|\\(.)", re.DOTALL)
_CHARSET = re.compile(rb"CA\s*\[([\w.:-]{1,40})\]")
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")


class Node(NamedTuple):
    line: int
    properties: dict[str, list[str]]

    def text(self, name: str) -> str:
        """The first value of a property; empty if the node lacks it."""
        return self.properties.get(name, [""])[0]


def declared_encoding(content: str | bytes) -> str | None:
    """The code page that ``CA`` names. UTF-8 is left to be detected, as editors change it."""
    if isinstance(content, str) or content.startswith(codecs.BOM_UTF8):
        return None
    if found := _CHARSET.search(content, 0, 1_000):
        try:
            name = codecs.lookup(found[1].decode()).name
        except LookupError:
            return None
        return None if name.startswith(("utf", "ascii")) else name
    return None


def main_lines(text: str) -> Iterator[tuple[list[Node], bool]]:
    """The nodes of each tree along its first variation, and whether it has others."""
    scanner = _Scanner(text.replace("\r\n", "\n").replace("\r", "\n"))
    while scanner.find_tree():
        yield scanner.read_tree()


def prop(name: str, *values: object) -> str:
    """A property as it is written."""
    texts = (_UNWRITABLE.sub(" ", str(value).replace("\r\n", "\n")) for value in values)
    return name + "".join("[" + re.sub(r"([\]\\])", r"\\\1", text) + "]" for text in texts)


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0
        self._line, self._counted = 1, 0

    def find_tree(self) -> bool:
        """Go to the next tree, past any text that mail or a web page has put round it."""
        tree = _TREE.search(self.text, self.offset)
        end = tree.start() if tree else len(self.text)
        if stray := _STRAY_NODE.search(self.text, self.offset, end):
            self.offset = stray.start()
            raise self._error("a node stands outside the brackets of a game")
        self.offset = end
        return tree is not None

    def read_tree(self) -> tuple[list[Node], bool]:
        nodes: list[Node] = []
        properties: dict[str, list[str]] | None = None
        name, depth, is_main, has_others = "", 0, True, False
        while token := _TOKEN.match(self.text, self.offset):
            mark, word, value = token.groups()
            self.offset = token.end()
            if value is not None:
                if properties is None or not name:
                    raise self._error("a value in square brackets has no property")
                value = _ESCAPE.sub(r"\1", value) if "\\" in value else value
                properties.setdefault(name, []).append(value)
            elif word:
                # Old files spell names out, such as AddBlack for AB.
                name = word if word.isupper() else _LOWER_CASE.sub("", word)
            elif mark == ";":
                name, properties = "", {}
                has_others = not is_main
                if is_main:
                    if len(nodes) > 1 and not nodes[-1].properties:
                        nodes.pop()
                    nodes.append(Node(self._line_number(), properties))
            else:
                depth += 1 if mark == "(" else -1
                properties, is_main = None, is_main and mark == "("
                if depth > MAX_DEPTH:
                    raise self._error(f"variations are nested more than {MAX_DEPTH:,} deep")
                if depth == 0:
                    return nodes, has_others
        rest = self.text[self.offset :].lstrip()
        self.offset = len(self.text) - len(rest)
        if not rest or rest[0] == "[":
            raise self._error("the file is cut short in the middle of a game")
        raise self._error(f"{quote(rest, 20)} is not SGF")

    def _line_number(self) -> int:
        self._line += self.text.count("\n", self._counted, self.offset)
        self._counted = self.offset
        return self._line

    def _error(self, why: str) -> FormatError:
        line = self._line_number()
        column = self.offset - self.text.rfind("\n", 0, self.offset)
        return FormatError(f"line {line}, column {column}: {why}")
