"""Finds the IDs in a text that has been through `tidy`."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from backgammon._base.errors import FormatError, quote
from backgammon.formats._id_forms import (
    BASE64,
    DAMAGED_XGID,
    FIBS,
    FIELD_COLON,
    GNUBG_LABEL,
    MATCH_ID,
    OGID,
    XGID,
    is_match_id,
    is_position_id,
)

ONLY_ONE = "the text holds several positions, and only one is read; see formats.load_all"

_WORD = re.compile(f"{BASE64}+")
_MAYBE_HALF = re.compile(f"{BASE64}{{12,}}")
_BOTH_HALVES = re.compile(f"({BASE64}{{14}}):({MATCH_ID.pattern})")
# GNU Backgammon translates the label, as in "ID de partida".
_JOINT = re.compile(r"(?i)=* ?(?:(?:match[-_ ]?id|id(?: [^\W\d]{2,9}){1,2}) ?)?: ?")
# Most Match IDs have "AA" for their zero bits, and no ordinary word has.
_PLAINLY_MATCH_ID = rf"(?=\S{{0,10}}AA){MATCH_ID.pattern}"
# Between two halves: a Match ID that is damaged or touches other text, or halves run together.
_ID_BETWEEN = re.compile(rf"^=*:{BASE64}|{BASE64}{{24}}|{_PLAINLY_MATCH_ID}")
_LABEL = re.compile(f"(?i)[xo]gid|{GNUBG_LABEL.pattern}|gnu backgammon")
# The text after a Position ID in which a damaged Match ID is looked for. It cuts no short word.
_NEAR = re.compile(r".{0,24}\S{0,14}")
# Its label, its colon, or a word that is nearly one.
# A word of 14 characters is a Position ID, but a longer one may be a Match ID and other text.
_TRACE_OF_MATCH_ID = re.compile(
    rf"(?i:match[-_ ]?id)|{BASE64}{{14}}=*{FIELD_COLON}{BASE64}"
    rf"|(?<![\w+/.])(?=\S{{0,11}}AA){BASE64}{{9,13}}(?!\S)"
    rf"|(?<= ){_PLAINLY_MATCH_ID}(?!{BASE64}{{2}}(?!{BASE64}))"
)
# What gives away an XGID, an OGID, a FIBS line or a GNU Backgammon ID, whatever touches its ends.
_MIDDLE_OF_ID = re.compile(
    r"[-A-Oa-o]{26}(?::-?[0-9]+){7}|(?:[0-9a-p]{0,15}:){2}[NWBD][0-9]+[NOTP]:"
    rf"|(?::-?[0-9]{{1,4}}){{40}}|{BASE64}{{14}}:{_PLAINLY_MATCH_ID}"
)


class Found(NamedTuple):
    """An ID. It may be damaged, which its reader will then say."""

    start: int
    end: int
    kind: str
    """One of "xgid", "gnubg", "ogid" and "fibs"; or "position" or "match" for half an ID."""
    text: str
    is_marked: bool = False
    """Whether it has the label ``XGID=``, or is a Position ID joined to its Match ID."""


def find_ids(plain: str) -> list[Found]:
    """The IDs of a text, in order."""
    found: list[Found] = []
    for kind, pattern in ("xgid", XGID), ("xgid", DAMAGED_XGID), ("ogid", OGID), ("fibs", FIBS):
        for each in pattern.finditer(plain):
            is_marked = "xgid=" in plain[max(each.start() - 6, 0) : each.start() + 5].lower()
            found.append(Found(*each.span(), kind, each[0], is_marked and kind == "xgid"))
        plain = pattern.sub(_blank, plain)
    return sorted([*found, *_gnubg_ids(plain)])


def _gnubg_ids(plain: str) -> Iterator[Found]:
    """Halves are known by their form, since their labels come in many languages."""
    words = list(_MAYBE_HALF.finditer(GNUBG_LABEL.sub(_blank, plain)))
    boards = {word for word in words if is_position_id(word[0])}
    words = [word for word in words if word in boards or is_match_id(word[0])]
    pairs = [
        (one, other)
        for one, other in itertools.pairwise(words)
        if one in boards
        and other not in boards
        and _JOINT.fullmatch(plain, one.end(), other.start())
    ]
    is_joined = bool(pairs)
    if not pairs and len(words) % 2 == 0:
        loose = list(zip(words[::2], words[1::2], strict=True))
        alternate = all((a in boards) != (b in boards) for a, b in itertools.pairwise(words))
        if alternate and not any(_ID_BETWEEN.search(plain[a.end() : b.start()]) for a, b in loose):
            pairs = loose
    for one, other in pairs:
        text = f"{one[0]}:{other[0]}" if one in boards else f"{other[0]}:{one[0]}"
        yield Found(one.start(), other.end(), "gnubg", text, is_joined)
    paired = {word for pair in pairs for word in pair}
    known = {word[0] for word in paired}
    for word, following in itertools.zip_longest(words, words[1:]):
        # Many positions have the same Match ID, so one after a colon is no mere repetition.
        is_second_half = word not in boards and plain.endswith((":", ": "), 0, word.start())
        if word in paired or (word[0] in known and not is_second_half):
            continue
        if word in boards:
            after = _NEAR.match(plain, word.end(), following.start() if following else len(plain))
            near = word[0] + (after[0] if after else "")
            is_lone = not _TRACE_OF_MATCH_ID.search(near)
            kind, text = ("position", word[0]) if is_lone else ("gnubg", near)
            yield Found(word.start(), word.end(), kind, text)
        elif boards or is_second_half:
            yield Found(word.start(), word.end(), "match", word[0])


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def check_paired(ids: list[Found]) -> None:
    """Refuse a Match ID that is left over beside other IDs."""
    if len(ids) > 1 and (alone := next((each for each in ids if each.kind == "match"), None)):
        raise FormatError(
            f"it is not clear which Position ID the Match ID {quote(alone.text)} belongs to;"
            " write each pair as PositionID:MatchID"
        )


def check_all_found(plain: str, ids: list[Found]) -> None:
    """Refuse a text with one more ID, which was not found since its ends cannot be seen."""
    known = " ".join(each.text for each in ids)
    for middle in dict.fromkeys(_MIDDLE_OF_ID.findall(rest := _around(plain, ids))):
        if middle not in known:
            raise FormatError(
                f"the ID at {quote(rest[rest.index(middle) :], 30)} is damaged or runs into other"
                " text; put each ID on a line of its own"
            )


def has_other_words(plain: str, ids: list[Found]) -> bool:
    """Whether a text has more than its IDs, their labels and punctuation."""
    return any(map(str.isalnum, _LABEL.sub("", _around(plain, ids))))


def _around(plain: str, ids: list[Found]) -> str:
    """The text outside the IDs, and between the halves of one."""
    starts, ends = [0, *(each.end for each in ids)], [*(each.start for each in ids), len(plain)]
    rest = [plain[start:end] for start, end in zip(starts, ends, strict=True)]
    for each in (each for each in ids if each.kind == "gnubg"):
        board, _, match_id = each.text.partition(":")
        rest.append(plain[each.start : each.end].replace(board[:14], "").replace(match_id, ""))
    return " ".join(rest)


def find_gnubg_id(plain: str) -> tuple[str, str] | None:
    """The first Position ID that has its Match ID."""
    if not (both := _BOTH_HALVES.fullmatch(plain)):
        check_paired(ids := find_ids(plain))
        both = next(filter(None, (_BOTH_HALVES.fullmatch(each.text) for each in ids)), None)
    return (both[1], both[2]) if both else None


def find_lone_position_id(text: str) -> str | None:
    """A Position ID with no Match ID beside it, not even a damaged one."""
    words = _words(text)
    if len(words) == 1 and len(words[0]) == 14:
        return words[0]
    return None if _TRACE_OF_MATCH_ID.search(text) else next(filter(is_position_id, words), None)


def gnubg_parts(text: str) -> tuple[str, str]:
    """The Position ID and the Match ID, which their lengths tell apart."""
    if found := find_gnubg_id(text):
        return found
    # One of them is damaged, which the caller will explain, or a line break has split it.
    for words in _words(text), _words(text.replace(" ", "")):
        words.sort(key=len)
        if [len(word) for word in words] == [12, 14]:
            return words[1], words[0]
    if find_lone_position_id(text):
        raise FormatError("the Match ID is missing (Position.from_id reads a Position ID alone)")
    raise FormatError(
        "it needs a Position ID of 14 characters, a colon and a Match ID of 12,"
        " all letters, digits, + or /"
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(GNUBG_LABEL.sub(" ", text))
