"""What each kind of ID looks like, and its fields. All text here has been through `tidy`."""

import base64
import re

from backgammon._base.errors import FormatError, InvalidPositionError
from backgammon._board.position import Position

_COLON = " ?: ?"
_NUMBER = "[+-]?[0-9]+"
_END = "(?!:?[0-9A-Za-z])"
_FIELD = "[-0-9A-Za-z]*"
BASE64 = "[A-Za-z0-9+/]"
# The colon of a sentence has a space and an ordinary word after it, and begins no field.
FIELD_COLON = rf"(?!: [A-Za-z][a-z]*(?![\w:+/]| :)){_COLON}"

XGID = re.compile(
    rf"(?<![-0-9A-Za-z])[-A-Za-z]{{26}}(?:{_COLON}(?:{_NUMBER}|[DBR]\b)){{8,9}}{_END}"
)
DAMAGED_XGID = re.compile(
    r"(?:XGID=[-a-o]|(?i:\bxgid(?:=| ?: ?(?=\S{0,8}-))[-a-o]{9}|(?<!\S)[-a-o]{26}:[0-9]))\S{0,99}"
)
_XGID_LABEL = re.compile(r"^.*?xgid[=:]?", re.IGNORECASE)

# Any tail of White's checkers would fit too, so an OGID starts only where a word can.
# It starts with a colon if White has none left, and the word before that is no part of it.
_OGID_START = (
    r"(?:(?<![^ =,;|>])|(?<=[Ii][Dd]:)|(?<=[^ 0-9a-p]:)"
    r"|(?:(?<=~~)|(?<=[\u3040-\u30ff\u4e00-\u9fff]))(?=[0-9a-p])"
    r"""|(?<=["'`*_(\[\]</#]|[^\w\x00-\x7f\ufffd])(?:(?=[0-9a-p])|(?<!\w[^\]/#])))"""
    r"(?![0-9a-p]*+[-\w]++ :)"
)
OGID = re.compile(
    rf"{_OGID_START}(?:{_FIELD}{_COLON}){{2}}[NWBD?][0-9]+[NOTP](?:{FIELD_COLON}{_FIELD})*"
)
_ONLY_OGID = re.compile(r"(?:[0-9a-p]*:){2}\S{3}:[0-9]*:[WB](?::[A-Z]*(?::[0-9CLG]*)*)?")
FIBS = re.compile(rf"(?<![a-z0-9])board(?::[^:]*){{2}}(?:{_COLON}{_NUMBER})+", re.IGNORECASE)

GNUBG_LABEL = re.compile(r"(?:gnu ?(?:bg|backgammon)|position|match)[-_ ]?id", re.IGNORECASE)
# The last five bits of a Match ID are 0, so it ends in a capital, unlike an ordinary word.
MATCH_ID = re.compile(rf"{BASE64}{{10}}[AEIMQUYcgkosw048][A-H]")
_WORD_IN_CAPITALS = re.compile(r"(?!.*AA)[A-Z]+")
# The bits of a Match ID that are set only if the length or a score is above 1,023.
_HIGH_BITS = sum(0b11111 << bit for bit in (31, 46, 61))


def xgid_fields(text: str) -> list[str]:
    found = XGID.search(text)
    text = found[0] if found else _XGID_LABEL.sub("", text.replace(" ", ""))
    return _fields(text, 9, 10)


def ogid_fields(text: str) -> list[str]:
    # A line break may have fallen among White's checkers, which are written in rising order.
    whole = re.sub(r"(?i)^ogid[=:]", "", text.replace(" ", ""))
    white = list(whole.partition(":")[0])
    is_alone = white == sorted(white) and _ONLY_OGID.fullmatch(whole)
    found = None if is_alone else OGID.search(text)
    return _fields(found[0] if found else whole, 5, 11)


def fibs_fields(text: str) -> list[str]:
    found = FIBS.search(text)
    if found is None:
        raise FormatError('it needs "board", two names and 50 numbers, with colons between them')
    return _fields(found[0], 53, 53)


def _fields(text: str, least: int, most: int) -> list[str]:
    fields = text.replace(" ", "").split(":")
    if not least <= len(fields) <= most:
        count = most if least == most else f"{least} to {most}"
        raise FormatError(f"it needs {count} fields with colons between, and has {len(fields)}")
    return fields


def is_position_id(word: str) -> bool:
    if len(word) < 14:
        return False  # A refusal is slow, and most words are short.
    try:
        Position.from_id(word)
    except InvalidPositionError:
        return False
    return True


def is_match_id(word: str) -> bool:
    """Whether a word has the form of a Match ID, and is not an ordinary word in capitals."""
    if not MATCH_ID.fullmatch(word):
        return False
    is_huge = int.from_bytes(base64.b64decode(word), "little") & _HIGH_BITS
    return not (is_huge and _WORD_IN_CAPITALS.fullmatch(word))
