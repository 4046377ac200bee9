"""Decides which Match ID belongs to which Position ID, by how the text is laid out."""

import enum
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

LINE_END = "\x01"
"""Stands for a line break in cleaned text, which is all on one line."""

_NEXT_TUPLE = re.compile(r"[)\]][ \x01]*+,[ \x01]*+[(\[]")
# An empty line, a rule, or the next item of a list.
_NEXT_BLOCK = re.compile(r"\x01[-=_*> ]*+\x01|\x01 ?- ")
_LABEL = re.compile(r"(?i)(?<!</)(position|match)[-_ ]?id")
_EMPTY_CELL = re.compile(r'^ *[,;]|([,;|]) *(?:"" *)?\1|\S\t\t|\t$|^[^ ,;]+[,;]$')


class Half(NamedTuple):
    """A Position ID or a Match ID."""

    text: str
    is_board: bool
    line: int
    before: str
    """The cleaned text between the previous half and this one."""


class _Gap(enum.IntEnum):
    COLON = 0
    WORDS = 1
    LINE = 2
    BLOCK = 3
    RECORD = 4


def pair(halves: list[Half], lines: list[str]) -> dict[int, int]:
    """The index of each half's partner. A half whose partner is in doubt has none.

    The closest halves are paired first, and no pair reaches across another.
    """
    gaps = [_gap(half.before) for half in halves]
    partners: dict[int, int] = {}
    for widest in _Gap.COLON, _Gap.WORDS, _Gap.LINE, _Gap.BLOCK:
        has_closer_pairs = bool(partners)
        for run in list(_runs(gaps, widest, partners)):
            kinds = [halves[index].is_board for index in run]
            if len(run) % 2 or any(one == other for one, other in itertools.pairwise(kinds)):
                continue
            for one, other in zip(run[::2], run[1::2], strict=True):
                if gaps[other] <= _Gap.WORDS or _is_one_record(
                    halves[one], halves[other], lines, has_closer_pairs
                ):
                    partners[one], partners[other] = other, one
    return partners


def _gap(text: str) -> _Gap:
    if text.strip(" =") == ":":
        return _Gap.COLON
    if "{" in text.partition("}")[2] or _NEXT_TUPLE.search(text):
        return _Gap.RECORD
    if _NEXT_BLOCK.search(text):
        return _Gap.BLOCK
    return _Gap.LINE if LINE_END in text else _Gap.WORDS


def _runs(gaps: list[_Gap], widest: _Gap, partners: dict[int, int]) -> Iterator[list[int]]:
    """The stretches of halves without a partner in which no gap is wider than `widest`."""
    run: list[int] = []
    for index, gap in enumerate(gaps):
        if run and (gap > widest or index in partners):
            yield run
            run = []
        if index not in partners:
            run.append(index)
    yield run


def _is_one_record(first: Half, second: Half, lines: list[str], has_closer_pairs: bool) -> bool:
    """Whether halves on separate lines belong together, and are not two incomplete records."""
    labels = {label.lower() for label in _LABEL.findall(second.before)}
    if len(labels) > 1:
        return False  # One of the labels has no ID.
    if has_closer_pairs and not (labels and _gap(second.before) is _Gap.LINE):
        return False
    return bool(labels) or not any(_EMPTY_CELL.search(lines[x.line - 1]) for x in (first, second))
