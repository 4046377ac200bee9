"""What a file is, judged by its first bytes and not by its name."""

import re
from typing import NamedTuple

from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon.formats._encoding import decode
from backgammon.formats._id_search import find_ids, has_other_words
from backgammon.formats._pasted import tidy

MAX_SIZE = 32_000_000
"""The limit for a file of any kind. Some kinds have a lower one."""
HEAD = 1_000_000
"""How much of a file is looked at."""

XG = "an eXtreme Gammon file"
SGF = "an SGF file"
TRANSCRIPT = "a match transcript"
SAVE = "a JSON save"
BGBLITZ = "a BGBlitz file"
OGXM = "an OGXM file"
READABLE = (XG, SGF, TRANSCRIPT, SAVE, BGBLITZ, OGXM)
OTHER_JSON = "a JSON file"
COMPRESSED = "a compressed archive (unpack it first)"
_FROM_BROWSER = "download the match file itself, or copy its text from a browser into a text file"
WEB_PAGE = f"a web page ({_FROM_BROWSER})"
_MATCH_IN_PAGE = f"a web page, or part of one, with a match in its HTML ({_FROM_BROWSER})"
_GAMES_GRID = "a GamesGrid file (export it as .mat)"
_TRUE_MONEY = "a TrueMoneyGames file (export it as .mat)"
SNOWIE = "a Snowie position (export it as SGF, or copy its ID, in GNU Backgammon)"
_GAM = "a .gam file, which is one game without its score (export the match as .mat)"
UNREADABLE = (_GAMES_GRID, _TRUE_MONEY, _GAM, _MATCH_IN_PAGE)
_ZIP = (
    "an office document or a ZIP archive"
    " (unpack it; or, unless it is inside another, give the archive's path to formats.table,"
    " check or convert --to csv)"
)
_NOT_TEXT = "binary data, not a match transcript or other text in a known encoding"

_LENGTH_LINE = r"(?:points?|money|unlimited)\W{1,40}(?:match|session|game|play)|unlimited\s"
_GAME_LINE = r"[\r\n][^\w\r\n]{0,200}game[^\w\r\n]{1,40}\d|\[player 1 "

# In each table, the first that fits wins.
_FIRST_BYTES = {
    XG: rb"RGMH",
    _ZIP: rb"PK\x03\x04",
    COMPRESSED: rb"\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF.{1,4}WEBP",
    "a PDF document": rb"%PDF",
    "a MATLAB file": rb"MATLAB ",
    "an SQLite database": rb"SQLite format",
    "an RTF document (save it as plain text)": rb"\{\\rtf",
    OGXM: rb"OGXM.\x00",
    BGBLITZ: rb'\{\s*"format"\s*:\s*"BGF"',
    "a Git LFS pointer, not the file itself": rb"version https://git-lfs",
}
_MAGIC = re.compile(b"|".join(b"(%b)" % magic for magic in _FIRST_BYTES.values()), re.DOTALL)
_STARTS = {
    "an empty file": r"\s*\Z",
    SAVE: r'\s*\{.*?"backgammon-save"',
    OTHER_JSON: r'\s*\{\s*(?:["}]|\Z)',
    SGF: r"\s*\(\s*;",
}
_LAST_GUESSES = {
    SGF: r"\(\s{0,9};\s{0,9}(?:FF|GM)\s{0,9}\[",
    WEB_PAGE: r"<!(?i:doctype html)|<(?i:html)",
    "a game of chess in PGN": r'\[White "',
    _GAMES_GRID: r"(?m)^\S{1,40} vs\. \S{1,40}\s+Game 1\.",
    _TRUE_MONEY: r"\AMatchID:",
    SNOWIE: r"\A\s{0,99}(?:\d{1,3};){5}[^;]{0,99};[^;]{0,99};(?:-?\d{1,4};){30}",
    _GAM: r"\A\s{0,99}[^\r\n:]{1,200}[\r\n]{1,4} {0,9}1\) {1,99}[1-6]{2}:",
}
_PAGE_START = re.compile(
    r"\s*<(?:[!?]|(?:html|head|meta|body|div|p|pre|code|span|table|textarea)[\s>])", re.IGNORECASE
)
# The ";" of an escape would begin a comment in a row, and an escaped quotation mark spoils a tag.
_ESCAPED_LINE = re.compile(
    r"""[\r\n][ \t]*+(?:
        \d++[).][^;\r\n]*&\#?\w{1,8};
        | [^;\#\r\n]*(?:=&gt|&nbsp);
        | ;[ ]?\[[\w .-]{1,40}[ ]&\#?\w{1,8};
    )""",
    re.VERBOSE,
)
_FIRST_TURN = re.compile(r"\b1\)\s{1,99}[1-6]{2}:")
_TRANSCRIPT_ROW = re.compile(r"\d[).]\s{0,99}[1-6]{2}:|Wins \d")
_TRANSCRIPT_COMMENT = re.compile(r"(?m)^[ \t]*+;.*")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}m")


class Content(NamedTuple):
    kind: str | None
    """A noun with its article; None for text of no known kind."""
    text: str = ""
    """Empty for a file that is not text."""
    doubt: str = ""
    """A warning to give if names in the file may have been decoded wrongly."""


def identify(content: str | bytes, encoding: str | None = None) -> Content:
    """What a file is, and its text."""
    start = content[:100].encode(errors="replace") if isinstance(content, str) else content
    if (found := _MAGIC.match(start)) and found.lastindex:
        return Content(list(_FIRST_BYTES)[found.lastindex - 1])
    # A save that is all ASCII opens too, whatever encoding the files beside it need.
    is_plain_json = start.lstrip().startswith(b"{") and content.isascii()
    text, doubt = decode(content, None if is_plain_json else encoding)
    return Content(_kind_of(text), text or "", doubt)


def _kind_of(text: str | None) -> str | None:
    if text is None:
        return _NOT_TEXT
    head = text[:HEAD].removeprefix("\ufeff")
    for kind, start in _STARTS.items():
        if re.match(start, head, re.DOTALL):
            return kind
    head = without_colours(head)
    if (
        re.search(_GAME_LINE, head, re.I)
        and re.search(_LENGTH_LINE, head, re.I)
        and not _is_about_positions(head)
    ):
        is_escaped = "&" in text and _ESCAPED_LINE.search(f"\n{text}")
        return _MATCH_IN_PAGE if is_escaped or _PAGE_START.match(head) else TRANSCRIPT
    guess = next((kind for kind, mark in _LAST_GUESSES.items() if re.search(mark, head)), None)
    return _MATCH_IN_PAGE if guess == SGF and _PAGE_START.match(head) else guess


def _is_about_positions(text: str) -> bool:
    """Whether a text with the headings of a transcript gives positions, and no game's turns."""
    if "eXtreme Gammon Version" in text and not _FIRST_TURN.search(text):
        return True
    if _TRANSCRIPT_ROW.search(text):
        return False
    return bool(find_ids(tidy(_TRANSCRIPT_COMMENT.sub("", text))))


def check_played(record: object, kind: str) -> None:
    """Refuse to write anything but a game or a match as this kind of file."""
    if not isinstance(record, Game | Match):
        why = f"{kind} holds a Game or a Match, not {type(record).__name__}"
        if isinstance(record, GameState):
            why += "; pass Game.from_state(state), or write the state with xgid.dumps or sgf.dumps"
        raise TypeError(why)


def lists_positions(text: str) -> bool:
    """Whether a text has IDs. Half an ID among other words is too often just a word."""
    ids = find_ids(tidy(text))
    if any(each.kind not in ("position", "match") for each in ids):
        return True
    lines = map(tidy, text.splitlines()) if ids else ()
    return any(
        (found := find_ids(plain)) and not has_other_words(plain, found)
        for plain in (line.partition("#")[0] for line in lines)
    )


OUTSIDE = "the text outside the games"


def left_out(text: str) -> str:
    """What to report of text around a match, if it holds a position or another match."""
    kind = _kind_of(f"\n{text}")
    found = kind if kind in READABLE else "a position" if find_ids(tidy(text)) else ""
    return f"{OUTSIDE} holds {found}, which is left out" if found else ""


def within_head(text: str) -> str:
    """What a refusal adds if only the start of the text was looked at."""
    return f" in its first {HEAD // 10**6} MB" if len(text) > HEAD else ""


def without_colours(text: str) -> str:
    """The text without a terminal's colour codes."""
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text
