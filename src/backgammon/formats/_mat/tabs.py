"""Finds how wide the tabs are that an editor put in place of a transcript's spaces."""

import re
from statistics import median_low

USUAL_WIDTH = 8
_HEADING = re.compile(r"game\s+\d", re.IGNORECASE)
# What comes before a line's first entry, and before the entry that follows a gap, if there is one.
_BEFORE = re.compile(r"(\s*+(?:\d++[).]\s*+)?+)[^;#](?:[^;]*?(?:\t|   )\s*+(?=[^;]))?")
_MOST_LINES, _MOST_LETTERS = 500, 200
# Exporters start the left column within 6 of the margin, and the right one after offset 30.
_LEFT, _LEAST_RIGHT = 6, 30
_BETWEEN = range(3, 9)  # This far past the left column, an entry stands in neither.


def tab_width(lines: list[str], start: int) -> int:
    """The width that best lines up the two columns of the game whose score is at `start`."""
    firsts, seconds, is_padded = [], [], False
    for line in lines[start : start + _MOST_LINES]:
        if found := _BEFORE.match(line, 0, _MOST_LETTERS):
            if _HEADING.search(line):
                break
            firsts.append(found[1])
            if found.end() > found.end(1) + 1:
                seconds.append(found[0])
            is_padded = is_padded or "\t\t\t" in found[0] or "   " in found[0]
    # A spreadsheet writes a tab for each column, and its text lines up at no width.
    if not (is_padded and seconds):
        return USUAL_WIDTH

    def misfit(width: int) -> tuple[bool, int]:
        starts = [len(text.expandtabs(width)) for text in firsts]
        rights = [len(text.expandtabs(width)) for text in seconds]
        left, right = min(starts) + _LEFT, max(median_low(rights), _LEAST_RIGHT)
        # A line's first entry may stand in either column.
        off = sum(abs(at - right) for at in starts if at > left)
        # Tabs that were typed by hand fit no width. They must still reach the right column.
        falls_short = any(at - left in _BETWEEN for at in starts)
        return falls_short, off + sum(abs(at - right) for at in rights)

    return min(range(USUAL_WIDTH, 1, -1), key=misfit)
