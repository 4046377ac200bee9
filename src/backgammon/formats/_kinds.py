"""What a file is, judged by its first bytes and not by its name."""

import os
import re
from pathlib import Path

from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import check_size

HEAD = 1_000_000
"""How much of a file is looked at."""

XG = "an eXtreme Gammon file"
SGF = "an SGF file"
TRANSCRIPT = "a match transcript"
SAVE = "a JSON save"
READABLE = (XG, SGF, TRANSCRIPT, SAVE)
OTHER_JSON = "a JSON file"
WEB_PAGE = "a web page"
_BGBLITZ = "a BGBlitz file (export it as .mat)"
_GAMES_GRID = "a GamesGrid file (export it as .mat)"
_TRUE_MONEY = "a TrueMoneyGames file (export it as .mat)"
_SNOWIE = "a Snowie position (export it as SGF, or copy its ID, in GNU Backgammon)"
_GAM = "a .gam file, which is one game without its score (export the match as .mat)"
_UNREADABLE = (_BGBLITZ, _GAMES_GRID, _TRUE_MONEY, _SNOWIE, _GAM)

_LENGTH_LINE = rb"(?:points?|money|unlimited)\W{1,40}(?:match|session|game|play)|unlimited\s"
_GAME_LINE = rb"[\r\n][^\w\r\n]{0,200}game[^\w\r\n]{1,40}\d|\[player 1 "

# The first that fits wins. Archives come before the text that they may hold.
_STARTS = {
    XG: rb"RGMH",
    "a ZIP archive or an office document": rb"PK\x03\x04",
    "a compressed archive": rb"\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF.{1,4}WEBP",
    "a PDF document": rb"%PDF",
    "a MATLAB file": rb"MATLAB ",
    "an SQLite database": rb"SQLite format",
    "an RTF document (save it as plain text)": rb"\{\\rtf",
    _BGBLITZ: rb'\{\s*"format"\s*:\s*"BGF"',
    "a Git LFS pointer, not the file itself": rb"version https://git-lfs",
    "an empty file": rb"\s*\Z",
    SAVE: rb'\s*\{.*?"backgammon-save"',
    OTHER_JSON: rb'\s*\{\s*(?:["}]|\Z)',
    SGF: rb"\s*\(\s*;",
}
_LAST_GUESSES = {
    SGF: rb"\(\s{0,9};\s{0,9}(?:FF|GM)\s{0,9}\[",
    WEB_PAGE: rb"<!(?i:doctype html)|<(?i:html)",
    "a game of chess in PGN": rb'\[White "',
    _GAMES_GRID: rb"(?m)^\S{1,40} vs\. \S{1,40}\s+Game 1\.",
    _TRUE_MONEY: rb"\AMatchID:",
    _SNOWIE: rb"\A\s{0,99}(?:\d{1,3};){5}[^;]{0,99};[^;]{0,99};(?:-?\d{1,4};){30}",
    _GAM: rb"\A\s{0,99}[^\r\n:]{1,200}[\r\n]{1,4} {0,9}1\) {1,99}[1-6]{2}:",
}
_SUFFIXES = (".mat", ".sgf", ".xg", ".xgp", ".bgf", ".sgg", ".tmg", ".gam")
_BYTE_ORDER_MARK = re.compile(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)")
_COLOUR_CODE = re.compile(rb"\x1b\[[0-9;]{0,20}m")


def kind_of(content: str | bytes) -> str | None:
    """What the content is, as a noun with its article; None if nothing known."""
    head = content[:HEAD]
    if isinstance(head, str):
        head = head.encode(errors="replace")
    # Without its zero bytes, UTF-16 or UTF-32 shows the same ASCII as other encodings.
    text = _BYTE_ORDER_MARK.sub(b"", head.replace(b"\0", b""))
    if head and not text.strip() and b"\0" in head:
        return None
    for kind, start in _STARTS.items():
        if re.match(start, text, re.DOTALL):
            return kind
    text = _COLOUR_CODE.sub(b"", text)
    if re.search(_GAME_LINE, text, re.I) and re.search(_LENGTH_LINE, text, re.I):
        return TRANSCRIPT
    return next((kind for kind, mark in _LAST_GUESSES.items() if re.search(mark, text)), None)


def check_content(content: str | bytes, limit: int, what: str) -> None:
    """Refuse content that is too large, or that is plainly not `what`, a kind of file."""
    if not isinstance(content, str | bytes):
        raise TypeError(
            f"{what} is str or bytes, not {type(content).__name__}; load() reads a file"
        )
    check_size(content, limit, what)
    if (kind := kind_of(content)) not in (None, what):
        advice = "; formats.load reads it" if kind in READABLE else ""
        raise FormatError(f"this is not {what}: it is {kind}{advice}")


def holds_games(path: Path) -> bool:
    """Whether a file's name or content shows a match or a position, of a kind we read or not."""
    if path.suffix.lower() in _SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            return kind_of(file.read(HEAD)) in (*READABLE, *_UNREADABLE)
    except OSError:
        return True  # So that it is reported, and neither passed over nor replaced.


def files_in(path: Path) -> tuple[list[Path], list[Path]]:
    """The files below a folder that hold games, and those left out; or else the path itself."""
    if not path.is_dir():
        return [path], []
    found, left_out = [], []
    for entry in sorted(path.rglob("*")):
        if entry.is_file() and holds_games(entry):
            found.append(entry)
        elif entry.is_dir() and os.access(entry, os.R_OK | os.X_OK) and not entry.is_symlink():
            continue
        # Hidden files are the system's, or Git's.
        elif not any(part.startswith(".") for part in entry.relative_to(path).parts):
            left_out.append(entry)
    if not found:
        raise BackgammonError(f"{path} holds no .mat files or other matches")
    return found, left_out
