"""Takes the remarks in brackets off a line of a transcript, so that no word in them is read."""

import re

_REMARK = r"[(\[{][^()\[\]{}]*+[)\]}]"
for _ in range(3):  # A remark may hold brackets itself, as in "(13/7(2) is better)".
    _REMARK = rf"[(\[{{](?:[^()\[\]{{}}]|{_REMARK})*+[)\]}}]"

# What stays is a comment, the count in "13/7(2)", and the board after "Illegal play".
_STAYS = r";.*|\( *\d *\)|illegal +play *\((?= *\d+ *;)(?:.*?; *\)|[^)]*\)?)"
_IN_A_LINE = re.compile(rf"{_STAYS}|({_REMARK})(\s*)", re.IGNORECASE)
_AFTER_A_SCORE = re.compile(
    rf"""(:\s*+\d++) (?= \s*+[;(\[{{] | \ \S )  # for speed: most scores have nothing after them
    (?: (?:\s*+{_REMARK})+ (?= \s*+(?:;|$) | (?:\s\s|\t)\s*+[^:] )  # ends its column
      | (?=\ ) (?:\ ?{_REMARK})+ (?= \ [^\s:] )  # as near to the score as to the next name
      | (?:\ [^\s:;]++)++ (?= (?:\s\s|\t)\s*+[^:;] )  # words before the gap between the columns
    )?
    (\s*+;.*)?""",
    re.VERBOSE,
)
# Where GNU Backgammon begins the right name, even if that leaves one space after the left score.
_RIGHT_COLUMN = 31  # From the start of the left name.
_NAME_IN_BRACKETS = re.compile(rf"{_REMARK} [^\s:]")


def without_remarks(line: str, names: tuple[str, ...]) -> str:
    """Any line but a score line. A row may begin with one of `names`, whose brackets stay."""
    masked = line
    for name in names:
        if re.search(_REMARK, name):
            masked = masked.replace(name, "_" * len(name), 1)
    for found in reversed([each for each in _IN_A_LINE.finditer(masked) if each[1]]):
        before, after = line[: found.start()], line[found.end() :]
        if found[2] not in ("", " "):
            # What follows a gap keeps its column.
            before += re.sub(r"\S", " ", found[0])
        elif before[-1:].strip():
            before += " "
        line = before + after
    return line


def score_without_remarks(line: str) -> str:
    """A score line. Only what follows a score can be a remark, since names have brackets too."""

    def kept(found: re.Match[str]) -> str:
        before, after = line[: found.end(1) + 1], line[found.end(1) + 1 :]
        is_name = _RIGHT_COLUMN in (len(before), len(before.encode(errors="replace")))
        if is_name and _NAME_IN_BRACKETS.match(after) and ":" not in before[: found.start()]:
            return found[0]
        return found[1] + (found[2] or "")

    return _AFTER_A_SCORE.sub(kept, line)
