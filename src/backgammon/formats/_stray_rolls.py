"""Notices a roll that is written beside an ID, since only the ID's own dice are read."""

import re
from collections.abc import Callable

from backgammon._base.errors import FormatError, quote
from backgammon._rules.state import GameState
from backgammon.formats._pasted import split_at_ids

# Two digits that dice can show, unless they are part of a longer number, a date or a move.
_PAIR = re.compile(r"(?<!\d)(?<!\d[./-])([1-6])\D{0,5}([1-6])(?![\d%]|[./-]\d)")
# The same with only punctuation before and between the digits. A word may follow them.
_LEADING_PAIR = re.compile(
    r"[\W_]*([1-6])[^\w/.]{0,3}([1-6])(?![\d%]|[./-]\d)(?P<word> ?[^\W\d_])?"
)
# A time of day, or a number such as 25,000. Not "21:13/11", nor the cells of "ID,31,100".
_LONGER_NUMBER = re.compile(
    r"(?<!\d)(?:[01]?\d|2[0-3])(?::[0-5]\d){1,2}(?![\d/-])|(?<![\d,])\d{1,3}(?:,\d{3})++(?![\d.])"
)
_ONLY_A_ROLL = re.compile(r"[^\w#]*([1-6])[-, ]?([1-6])\W*")
# After a resignation, GNU Backgammon's text export has its heading on the ID's line.
_ITEM_NUMBER = re.compile(r"^\d+[.)] |^# ?\d+\b|^Move number \d+:(?:.* resigns .*)?")


def check_rolls(
    text: str, found: list[tuple[str, str]], read: Callable[[str], GameState]
) -> tuple[int, str] | None:
    """Refuse a roll that directly follows an ID without those dice, as in ``ID 31``.

    Other digits may or may not be a roll. Returns the first line that has some, and what to say.
    """
    doubts: list[tuple[int, str]] = []
    last, whole = "", {written for _, written in found}
    for number, line in enumerate(text.splitlines() if found else (), 1):
        if line.removeprefix("XGID=") in whole:
            last = line
            continue
        ids, pieces = split_at_ids(line)
        before, *afters = (_LONGER_NUMBER.sub("0", piece) for piece in pieces)
        if not ids:
            if last and (roll := _ONLY_A_ROLL.fullmatch(before)) and _lacks(last, roll, read):
                doubts.append((number, roll[0].strip()))
            last = "" if line.strip() else last
            continue
        before = _ITEM_NUMBER.sub("", before)
        for last, after in zip(ids, afters, strict=True):
            after = after.partition("#")[0]
            roll = _LEADING_PAIR.match(after)
            roll = roll if roll and _lacks(last, roll, read) else None
            if roll and not roll["word"]:
                raise FormatError(
                    f"line {number}: {roll[1]}{roll[2]} looks like a roll, but the ID before it"
                    " does not have those dice; give an ID that has them, such as an XGID, or put"
                    " # before a remark",
                    code="roll_after_id",
                )
            pair = _PAIR.search(after) or _PAIR.search(before)
            if pair and (roll or _dice(last, read) == set()):
                doubts.append((number, pair[0]))
            before = ""
    if not doubts:
        return None
    number, digits = doubts[0]
    more = f" (and {len(doubts) - 1:,} more like it)" if len(doubts) > 1 else ""
    return number, (
        f"{quote(digits)} beside an ID is ignored{more}: only the dice inside an ID are read, and"
        " a remark goes after the ID and a #"
    )


def _lacks(written: str, roll: re.Match[str], read: Callable[[str], GameState]) -> bool:
    return _dice(written, read) not in (None, {int(roll[1]), int(roll[2])})


def _dice(written: str, read: Callable[[str], GameState]) -> set[int] | None:
    """None for what cannot be read alone: it may be damaged, or go on in the next line."""
    try:
        return set(read(written).dice or ())
    except FormatError:
        return None
