"""Undoes what web pages, links, forums and phones do to an ID that is pasted."""

import html
import re
import urllib.parse

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, quote
from backgammon._base.text import MAX_PASTED, clean
from backgammon._board.position import Position
from backgammon.formats._id_forms import BASE64, is_position_id

_HTML_ESCAPE = re.compile(r"&#?\w{1,8};")
# A link within a link is escaped once more. <wbr> only lets a browser break a long word.
_ESCAPED_AGAIN = re.compile(r"(?<=%)(?:25)+(?=[0-9A-Fa-f]{2})")
_WORD_BREAK = re.compile(r"</?wbr ?/?>", re.IGNORECASE)
_FORUM_LINK = re.compile(r"\[url=([^\[\]]*+)\]", re.IGNORECASE)
# eXtreme Gammon sometimes puts the line that follows an XGID in the middle of it.
_NAMES_WITHIN = re.compile(r"(?<=[-\w:=])X:[^\r\n:]{0,99} O:[^\r\n:]{0,99}\r?\n")
_NAMES_AND_REST = re.compile(rf"({_NAMES_WITHIN.pattern})([^\r\n]*)")
# A line break within the last field's 10 would leave a limit of 2 on the cube.
_BROKEN_TEN = re.compile(r":1 0\b")
_SHORTENED_BOARD = re.compile(r"[-–—A-Oa-o]{9,25}(?=:[0-9])")
# Phones make an em dash of "--". Blogs make an en dash of that, and an em dash of "---".
_TYPED_DASHES = (str.maketrans({"—": "--"}), str.maketrans({"–": "--", "—": "---"}))

# An XGID or an OGID may lack its last fields, so one that a chat has shortened can look whole.
_CUT_SHORT = re.compile(r"(?::-?[0-9A-Za-p]{0,15}){4}(?<!:10)(?:\.\.\.|…)")

# An OGID is mended across a line break. A comma keeps a line's number or the next cell out of it.
_NUMBER_APART = re.compile(r"\A[\s#]*+\d++(?= ++(?:[0-9a-p]*+:){2}[NWBD?])|\d(?=\t[0-9a-p:])")
_LINK = re.compile(r"https?://\S+")
_END_OF_PATH = re.compile(rf"(?<=/){BASE64}{{14}}(?!{BASE64})")
# No ID ends in a slash, since its last bits are 0.
_SLASH_AFTER_ID = re.compile(
    rf"(?<=[/=#]{BASE64}{{13}}[AQgw])/(?!{BASE64})|(?<=[AQgw][:,]{BASE64}{{11}}[A-H])/(?![AQgw]\b)"
)
# Unlike a word or a name, even half of an ID has several capitals, or zero bits.
_LIKE_AN_ID = re.compile(r"(?=.*[a-z0-9])(?:[^A-Z]*[A-Z]){3}.*|.*AA.*")


def check_text(text: str, what: str) -> None:
    """Refuse what cannot be given as one ID."""
    check_type(what, text, str)
    if len(text) > MAX_PASTED:
        raise FormatError(f"too long for {what}: the limit is {MAX_PASTED:,} characters")
    check_not_cut(text)


def check_not_cut(text: str) -> None:
    """Refuse a text in which an ID ends in an ellipsis."""
    if ("..." in text or "…" in text) and (cut := _CUT_SHORT.search(text)):
        raise FormatError(f"the ID that ends in {quote(cut[0])} seems to be cut short")


def tidy(text: str) -> str:
    """Pasted text on one line, cleaned, and without the escapes of HTML, links and Markdown."""
    text = _NAMES_WITHIN.sub("", text) if " O:" in text else text
    text = _HTML_ESCAPE.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
    text = urllib.parse.unquote(_ESCAPED_AGAIN.sub("", _WORD_BREAK.sub("", text)))
    text = _NUMBER_APART.sub(r"\g<0>,", text.replace("\\", ""))
    text = _LINK.sub(_with_id_apart, text)
    text = _FORUM_LINK.sub(r" \1 | ", text)
    text = clean(text if text.isascii() else _SHORTENED_BOARD.sub(_with_dashes_as_typed, text))
    return _BROKEN_TEN.sub(":10", text)


def _with_id_apart(link: re.Match[str]) -> str:
    return _END_OF_PATH.sub(_set_apart, _SLASH_AFTER_ID.sub(" ", link[0]))


def _set_apart(found: re.Match[str]) -> str:
    """A space before a Position ID at the end of a path, since "/" is one of an ID's letters."""
    return f" {found[0]}" if _is_clearly_position_id(found[0]) else found[0]


def _is_clearly_position_id(word: str) -> bool:
    is_id = is_position_id(word) and Position.from_id(word).id == word
    is_mixed = _LIKE_AN_ID.fullmatch(word) or not (word.isalpha() or word == word.lower())
    return is_id and bool(is_mixed)


def with_names_after_id(text: str) -> str:
    """The text, with each line of names that has split an XGID put back after it."""
    return _NAMES_AND_REST.sub(r"\2\n\1", text)


def _with_dashes_as_typed(found: re.Match[str]) -> str:
    boards = (found[0].translate(dashes) for dashes in _TYPED_DASHES)
    return next((board for board in boards if len(board) == 26), found[0])
