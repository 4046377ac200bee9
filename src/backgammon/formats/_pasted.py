"""Finds the fields of an ID in the text that was pasted with it."""

import html
import re
import urllib.parse

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, InvalidPositionError, quote
from backgammon._base.text import MAX_PASTED, clean
from backgammon._board.position import Position
from backgammon.formats._halves import LINE_END, Half, pair

_COLON = " ?: ?"
_NUMBER = "[+-]?[0-9]+"
_END = "(?!:?[0-9A-Za-z])"
_FIELD = "[-0-9A-Za-z]*"
_BASE64 = "[A-Za-z0-9+/]"
# The colon of a sentence has a space and an ordinary word after it, and begins no field.
_FIELD_COLON = rf"(?!: [A-Za-z][a-z]*(?![\w:+/]| :)){_COLON}"

XGID = re.compile(
    rf"(?<![-0-9A-Za-z])[-A-Za-z]{{26}}(?:{_COLON}(?:{_NUMBER}|[DBR]\b)){{8,9}}{_END}"
)
_HTML_ESCAPE = re.compile(r"&#?\w{1,8};")
# A link within a link is escaped once more. <wbr> only lets a browser break a long word.
_ESCAPED_AGAIN = re.compile(r"(?<=%)(?:25)+(?=[0-9A-Fa-f]{2})")
_WORD_BREAK = re.compile(r"</?wbr ?/?>", re.IGNORECASE)
_FORUM_LINK = re.compile(r"\[url=([^\[\]]*+)\](?=(.{0,300}?\[/url)|)", re.IGNORECASE)
_XGID_LABEL = re.compile(r"^.*?xgid[=:]?", re.IGNORECASE)
# eXtreme Gammon sometimes puts the line that follows an XGID in the middle of it.
_NAMES_WITHIN = re.compile(r"(?<=[-\w:=])X:[^\r\n:]{0,99} O:[^\r\n:]{0,99}\r?\n")
_NAMES_AND_REST = re.compile(rf"({_NAMES_WITHIN.pattern})([^\r\n]*)")
_FIRST_TURN = re.compile(r"\b1\)\s{1,99}[1-6]{2}:")
_TRANSCRIPT_ROW = re.compile(r"\d[).]\s{0,99}[1-6]{2}:|Wins \d")
_TRANSCRIPT_COMMENT = re.compile(r"(?m)^[ \t]*+;.*")
_DAMAGED_XGID = re.compile(r"(?i)\bxgid=[-a-o]{9}\S{0,99}|(?<!\S)[-a-o]{26}:[0-9]\S{0,99}")
# A line break within the last field's 10 would leave a limit of 2 on the cube.
_BROKEN_TEN = re.compile(r":1 0\b")
_SHORTENED_BOARD = re.compile(r"[-–—A-Oa-o]{9,25}(?=:[0-9])")
# Phones make an em dash of "--". Blogs make an en dash of that, and an em dash of "---".
_TYPED_DASHES = (str.maketrans({"—": "--"}), str.maketrans({"–": "--", "—": "---"}))

# Any tail of White's checkers would fit too, so an OGID starts only where a word can.
# It starts with a colon if White has none left, and the word before that is no part of it.
_OGID_START = (
    r"(?:(?<![^ =,;|>])|(?<=[Ii][Dd]:)|(?<=[^ 0-9a-p]:)"
    r"|(?:(?<=~~)|(?<=[\u3040-\u30ff\u4e00-\u9fff]))(?=[0-9a-p])"
    r"""|(?<=["'`*_(\[\]</#]|[^\w\x00-\x7f\ufffd])(?:(?=[0-9a-p])|(?<!\w[^\]/#])))"""
    r"(?![0-9a-p]*+[-\w]++ :)"
)
OGID = re.compile(
    rf"{_OGID_START}(?:{_FIELD}{_COLON}){{2}}[NWBD?][0-9]+[NOTP](?:{_FIELD_COLON}{_FIELD})*"
)
# An OGID is mended across a line break. A comma keeps a line's number or the next cell out of it.
_NUMBER_APART = re.compile(r"\A[\s#]*+\d++(?= ++(?:[0-9a-p]*+:){2}[NWBD?])|\d(?=\t[0-9a-p:])")
_ONLY_OGID = re.compile(r"(?:[0-9a-p]*:){2}\S{3}:[0-9]*:[WB](?::[A-Z]*(?::[0-9CLG]*)*)?")
FIBS = re.compile(rf"(?<![a-z0-9])board(?::[^:]*){{2}}(?:{_COLON}{_NUMBER})+", re.IGNORECASE)

_WORD = re.compile(f"{_BASE64}+")
_LONG_WORD = re.compile(f"{_BASE64}{{12,}}")
# The text after a Position ID in which a damaged Match ID is looked for. It cuts no short word.
_NEAR = re.compile(r".{0,24}\S{0,14}")
_LINK = re.compile(r"https?://\S+")
_END_OF_PATH = re.compile(rf"(?<=/){_BASE64}{{14}}(?!{_BASE64})")
# No ID ends in a slash, since its last bits are 0.
_SLASH_AFTER_ID = re.compile(
    rf"(?:(?<=[/=#]{_BASE64}{{13}}[AQgw])|(?<=:{_BASE64}{{11}}[A-H]))/(?!{_BASE64})"
)
_GNUBG_LABEL = re.compile(r"(?:gnu ?(?:bg|backgammon)|position|match)[-_ ]?id", re.IGNORECASE)
# The last five bits of a Match ID are 0, so it ends in a capital, unlike an ordinary word.
_MATCH_ID = re.compile(rf"{_BASE64}{{10}}[AEIMQUYcgkosw048][A-H]")
_WORD_IN_CAPITALS = re.compile(r"(?!.*AA)[A-Z]+")
_HTML_LINE_END = re.compile(r"(?i)<br ?/?>|</(?:p|div|li|tr)>")
_PAGE_LINE_END = re.compile(r"\x02(?: \x01)?")
_LINE_BREAK = re.compile(r"\r\n?|\n")
# Its label, its colon, or a word that is nearly one: most have "AA" for their zero bits.
_TRACE_OF_MATCH_ID = re.compile(
    rf"(?i:match[-_ ]?id)|{_BASE64}{{14}}=*{_FIELD_COLON}{_BASE64}"
    rf"|(?<![\w+/.])(?=\S{{0,11}}AA){_BASE64}{{9,13}}(?!\S)"
)

# Unlike a word or a name, even half of an ID has several capitals, or zero bits.
_LIKE_AN_ID = re.compile(r"(?=.*[a-z0-9])(?:[^A-Z]*[A-Z]){3}.*|.*AA.*")
_ID_SIZED_WORD = re.compile(rf"(?<!{_BASE64}){_BASE64}{{7,28}}(?!{_BASE64})")
_START_OF_OTHER_ID = re.compile(
    r"(?<!\S)(?:[-\w=]{9,}:[-\w]*:|board:\S|(?=\S*-[A-Oa-o])-[-A-Oa-o]{11})"
)
# What only an ID has, whatever it touches: an XGID's start, an OGID's cube, a FIBS line's numbers.
_PART_OF_ID = re.compile(
    r"XGID=[-a-o][-A-Oa-o]*+(?![0-9A-Za-z])|[-A-Oa-o]{26}(?::-?[0-9]+){2}"
    r"|:[0-9a-p]*+:[NWBD?][0-9]+[NOTP](?![A-Za-z])|(?<![0-9])(?::-?[0-9]++){40,}"
)
_BESIDE_SLASH = re.compile(rf"(?<![A-Za-z0-9+])(?=({_BASE64}{{14}})(?![A-Za-z0-9+]))")
_BOTH_HALVES = re.compile(rf"({_BASE64}{{14}}):{_MATCH_ID.pattern}")
_RISING = "".join(f"{point}*+" for point in "0123456789abcdefghijklmnop")
_CHECKERS = re.compile(rf"(?<![0-9A-Za-z])(?=[0-9a-p:]{{8}}){_RISING}(?::{_RISING})?(?![0-9a-z])")
# A line such as "#12 ..." is numbered, and is no comment.
_COMMENT = re.compile(r"(?m)^[ \t]*+#++(?![ \t]*[0-9]+(?![\w+/]))[^\r\n]*")

ONLY_ONE = "the text holds several positions, and one is read; formats.load_all reads them all"


def check_text(text: str, what: str) -> None:
    """Refuse what cannot be given as one ID."""
    check_type(what, text, str)
    if len(text) > MAX_PASTED:
        raise FormatError(f"too long for {what}: the limit is {MAX_PASTED:,} characters")


def tidy(text: str, what: str) -> str:
    """Pasted text on one line, cleaned, and without the escapes of HTML, links and Markdown."""
    check_text(text, what)
    return _tidied(text)


def _tidied(text: str) -> str:
    text = _NAMES_WITHIN.sub("", text) if " O:" in text else text
    text = _HTML_ESCAPE.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
    text = urllib.parse.unquote(_ESCAPED_AGAIN.sub("", _WORD_BREAK.sub("", text)))
    text = _NUMBER_APART.sub(r"\g<0>,", text.replace("\\", ""))
    text = _LINK.sub(_with_id_apart, text)
    text = _FORUM_LINK.sub(_address_with_id, text)
    return clean(text if text.isascii() else _SHORTENED_BOARD.sub(_with_dashes_as_typed, text))


def _address_with_id(link: re.Match[str]) -> str:
    """The address of a forum's link, if it holds an ID that the link's text does not repeat."""
    shown = (link[2] or "").replace(" ", "")
    is_lost = any(written not in shown for *_, written in _located(link[1], link[1]))
    return f" {link[1]} " if is_lost else " "


def _with_id_apart(link: re.Match[str]) -> str:
    return _END_OF_PATH.sub(_set_apart, _SLASH_AFTER_ID.sub(" ", link[0]))


def _set_apart(found: re.Match[str]) -> str:
    """A space before a Position ID at the end of a path, since "/" is one of an ID's letters."""
    return f" {found[0]}" if _is_clearly_position_id(found[0]) else found[0]


def _is_clearly_position_id(word: str) -> bool:
    is_id = _is_position_id(word) and Position.from_id(word).id == word
    is_mixed = _LIKE_AN_ID.fullmatch(word) or not (word.isalpha() or word == word.lower())
    return is_id and bool(is_mixed)


def with_names_after_id(text: str) -> str:
    """The text, with each line of names that has split an XGID put back after it."""
    return _NAMES_AND_REST.sub(r"\2\n\1", text)


def xgids_in(line: str) -> list[str]:
    return XGID.findall(_tidied(line)) if line.count(":") >= 8 else []


def is_about_positions(text: str) -> bool:
    """Whether a text with the headings of a transcript gives positions, and no game's turns."""
    if "eXtreme Gammon Version" in text and not _FIRST_TURN.search(text):
        return True
    return not _TRANSCRIPT_ROW.search(text) and bool(find_ids(_TRANSCRIPT_COMMENT.sub("", text)))


def _with_dashes_as_typed(found: re.Match[str]) -> str:
    boards = (found[0].translate(dashes) for dashes in _TYPED_DASHES)
    return next((board for board in boards if len(board) == 26), found[0])


def find_ids(text: str, *, is_strict: bool = False) -> list[tuple[str, str]]:
    """The kind and the text of each ID in pasted text of any length, in order.

    The kinds are "xgid", "gnubg", "ogid", "fibs", and "position" for a Position ID alone.
    With `is_strict`, a Match ID that belongs to none of the Position IDs for certain is refused.
    """
    return [(kind, written) for *_, kind, written in _located(_mended(text), text, is_strict)]


def split_at_ids(line: str) -> tuple[list[str], list[str]]:
    """A line's IDs, and the text around them: one piece before the first, and one after each."""
    plain = _mended(line)
    found = _located(plain, line)
    starts = [0, *(end for _, end, _, _ in found)]
    ends = [*(start for start, _, _, _ in found), len(plain)]
    pieces = (_GNUBG_LABEL.sub(" ", plain[a:b]) for a, b in zip(starts, ends, strict=True))
    return [written for *_, written in found], [_MATCH_ID.sub(" ", piece) for piece in pieces]


def _mended(text: str) -> str:
    return _BROKEN_TEN.sub(":10", _tidied(text))


def _located(plain: str, text: str, is_strict: bool = False) -> list[tuple[int, int, str, str]]:
    """Each ID's start, end, kind and text. The end is that of a Position ID, not its Match ID."""
    found: list[tuple[int, int, str, str]] = []
    for kind, pattern in ("xgid", XGID), ("xgid", _DAMAGED_XGID), ("ogid", OGID), ("fibs", FIBS):
        found += ((*each.span(), kind, each[0]) for each in pattern.finditer(plain))
        plain = pattern.sub(_blank, plain)
    words = [
        word
        for word in _LONG_WORD.finditer(_GNUBG_LABEL.sub(_blank, plain))
        if _is_match_id(word[0]) or _is_position_id(word[0])
    ]
    kinds = {_is_match_id(word[0]) for word in words}
    partners = _partners([word[0] for word in words], text, is_strict) if len(kinds) > 1 else {}
    for index, board in enumerate(words):
        if _is_match_id(board[0]):
            continue
        if index in partners:
            found.append((*board.span(), "gnubg", f"{board[0]}:{words[partners[index]][0]}"))
            continue
        following = words[index + 1] if index + 1 < len(words) else None
        after = _NEAR.match(plain, board.end(), following.start() if following else len(plain))
        near = board[0] + (after[0] if after else "")
        if following and _is_match_id(following[0]):
            near = _GNUBG_LABEL.split(near)[0]  # The label is that of the next record.
        if _TRACE_OF_MATCH_ID.search(near):
            found.append((*board.span(), "gnubg", near))  # Its reader will say what is wrong.
        else:
            found.append((*board.span(), "position", board[0]))
    return sorted(found)


def _partners(words: list[str], text: str, is_strict: bool) -> dict[int, int]:
    """For the Position IDs and Match IDs of a text, the index of each one's other half."""
    lines = _LINE_BREAK.split(text.replace(LINE_END, " "))
    # A tag that ends a line on the page is not counted in the numbers of the lines.
    marked = _tidied(_HTML_LINE_END.sub(" \x02 ", " \x01\n".join(lines)))
    halves, start, line = [], 0, 1
    for word in words:
        at = max(marked.find(word, start), start)
        before, start = marked[start:at], at + len(word) * marked.startswith(word, at)
        line += before.count(LINE_END)
        before = _PAGE_LINE_END.sub(LINE_END, before)
        halves.append(Half(word, not _is_match_id(word), min(line, len(lines)), before))
    partners = pair(halves, lines)
    for index, half in enumerate(halves if is_strict else ()):
        if not half.is_board and index not in partners:
            raise FormatError(
                f"line {half.line}: it is not clear which Position ID the Match ID"
                f" {quote(half.text)} belongs to; write each pair as PositionID:MatchID"
            )
    return partners


def _is_match_id(word: str) -> bool:
    return bool(_MATCH_ID.fullmatch(word)) and not _WORD_IN_CAPITALS.fullmatch(word)


def first_gnubg_id(text: str) -> str | None:
    """The first ID that has both halves, if the text is longer than one such ID."""
    ids = find_ids(text, is_strict=True) if len(text) > len("4HPwATDgc/ABMA:cInlAAAAAAAE") else ()
    return next((each for kind, each in ids if kind == "gnubg" and find_gnubg_id(each)), None)


def without_comments(text: str) -> str:
    """A list of IDs with its comment lines left blank. In prose, such a line may be a heading."""
    plain, comments = _COMMENT.subn("", text)
    return plain if comments and _is_list(_lines(plain), find_ids(plain)) else text


def _lines(text: str) -> list[tuple[int, str]]:
    lines = ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1))
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def _is_list(lines: list[tuple[int, str]], ids: list[tuple[str, str]]) -> bool:
    return bool(ids) and len(lines) <= 2 * len(ids)


def check_list(text: str, ids: list[tuple[str, str]]) -> None:
    """Refuse a list of IDs in which a line has a damaged ID.

    In prose, such a word may be anything. So a list is a text with an ID for every second line.
    """
    if not _is_list(lines := _lines(text), ids):
        return
    whole = {written for _, written in ids}
    known = {word for written in whole for word in _ID_SIZED_WORD.findall(written)}
    # A Position ID that is cut short can look like the Match ID of the line above. It is taken for
    # one only if each Position ID has a Match ID on a line of its own.
    alone = sum(bool(_MATCH_ID.fullmatch(line)) for _, line in lines)
    is_paired = alone >= sum(kind in ("gnubg", "position") for kind, _ in ids)
    for number, line in lines:
        if line.removeprefix("XGID=") in whole:
            continue
        if not is_paired and _is_cut_position_id(line):
            raise FormatError(
                f"line {number}: {quote(line)} is not a whole ID; if it is a Match ID, join it to"
                " its Position ID with a colon"
            )
        words = set(_ID_SIZED_WORD.findall(_GNUBG_LABEL.sub(" ", line))) - known
        is_meant = _START_OF_OTHER_ID.search(line) or any(map(_LIKE_AN_ID.fullmatch, words))
        if is_meant and not find_ids(line):
            raise FormatError(f"line {number}: {quote(line)} is not a whole ID")


def check_all_read(text: str, ids: list[tuple[str, str]]) -> None:
    """Refuse a text in which something is clearly an ID, or the start of one, and was not found."""
    unread = _unread(text, ids, is_list := _is_list(_lines(text), ids))
    # With no other ID in the text, a reader mends this one or says what is wrong with it.
    if not unread or (not ids and len(text) <= MAX_PASTED and len(unread) == 1):
        return
    lines = list(enumerate(text.splitlines(), 1))
    at_fault = (
        (number, line)
        for number, line in lines
        if unread[0] in _mended(line) and _unread(line, find_ids(line), is_list)
    )
    number, line = next(at_fault, lines[0])
    raise FormatError(
        f"line {number}: {quote(line.strip())} has an ID that is not whole, or that touches other"
        " text; put a space before and after each ID"
    )


def _unread(text: str, ids: list[tuple[str, str]], is_list: bool) -> list[str]:
    """The parts of IDs that are left in a text when `ids` are taken out."""
    plain, pieces, start = _mended(text), [], 0
    for kind, written in ids:
        taken = written[:14] if kind == "gnubg" else written
        if (at := plain.find(taken, start)) >= 0:
            pieces.append(plain[start:at])
            start = at + len(taken)
    rest = " ".join([*pieces, plain[start:]])
    words = _LINK.sub(" ", rest)
    # A much longer word is encoded data, such as a picture, in which any letters can occur.
    paths = " ".join(word for word in _LONG_WORD.findall(words) if len(word) <= 50)
    boards = {*_BOTH_HALVES.findall(rest), *_BESIDE_SLASH.findall(paths)}
    parts = [*_PART_OF_ID.findall(rest), *sorted(filter(_is_clearly_position_id, boards))]
    # An OGID's checkers are in rising order, and unlike the letters of a word, many repeat.
    for checkers in _CHECKERS.findall(words) if ids or is_list else ():
        is_stacked = 8 <= len(checkers) <= 31 and len(checkers) - len(set(checkers)) >= 2
        if is_stacked and re.search("[a-p]", checkers) and (is_list or ":" in checkers):
            parts.append(checkers)
    return parts


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def xgid_fields(text: str) -> list[str]:
    found = XGID.search(_BROKEN_TEN.sub(":10", text))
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


def find_gnubg_id(text: str) -> tuple[str, str] | None:
    """A Position ID and a Match ID, known by their form, since labels come in many languages."""
    words = _words(text)
    for index, word in enumerate(words):
        if _is_position_id(word):
            match_id = next(filter(_MATCH_ID.fullmatch, words[index:] + words[:index]), None)
            return (word, match_id) if match_id else None
    return None


def find_lone_position_id(text: str) -> str | None:
    """A Position ID with no Match ID beside it, not even a damaged one."""
    words = _words(text)
    if len(words) == 1 and len(words[0]) == 14:
        return words[0]
    return None if _TRACE_OF_MATCH_ID.search(text) else next(filter(_is_position_id, words), None)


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
    return _WORD.findall(_GNUBG_LABEL.sub(" ", text))


def _is_position_id(word: str) -> bool:
    if len(word) < 14:
        return False  # A refusal is slow, and most words are short.
    try:
        Position.from_id(word)
    except InvalidPositionError:
        return False
    return True


def _is_cut_position_id(line: str) -> bool:
    is_short = 9 <= len(line) < 14 and _LIKE_AN_ID.fullmatch(line)
    return bool(is_short) and _is_position_id(line.ljust(14, "A"))
