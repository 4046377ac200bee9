"""Text from the bytes of a file."""

import codecs
import contextlib
import re
from typing import Any

from charset_normalizer import from_bytes

from backgammon._base.errors import FormatError, quote
from backgammon._base.files import check_encoding

NAME_BYTES = 31
"""GNU Backgammon cuts a name here, even inside a character."""

# cp1254 has the Turkish and the Western European letters. ISO 8859-9 has the same, and takes any
# other byte too. A file's only evidence is often one name, which is too little for more alphabets.
_NARROW = ["ascii", "utf_8", "cp1254", "iso8859_9"]
# Either is read as cp1254, with Ž and ž from cp1252 in two of the places that it leaves empty.
_LETTERS = dict(enumerate(map(ord, bytes(range(256)).decode("cp1254", "replace"))))
_LETTERS |= {0x8E: ord("Ž"), 0x9E: ord("ž")}
_WIDE = [f"utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")]
# Only the first 256 bytes are judged. Odd names get a "chaos" score below 2, and text with zero
# bytes gets one above 2.
_JUDGING: Any = {"steps": 1, "chunk_size": 256, "threshold": 2, "preemptive_behaviour": False}

# SGF names its encoding. UTF-8 is left to be detected, since it stays when an editor changes it.
_SGF_CHARSET = re.compile(
    rb"(?s)(?!\xef\xbb\xbf)[^{;]*\(\s*;.*?CA\s*\[(?!(?i:utf|(?:us-)?ascii))([\w.:-]{1,40})\]"
)
# In SGF; in a tag; and in a score line the left name, and the right one after the left score.
_LONGEST_NAME = re.compile(
    rb"(?m)P[WB]\[((?:\\.|[^\]\\]){31})(?=\])"
    rb'| "([^\r\n]{31})(?="\])'
    rb"|(?:^ | : [0-9]{1,9} {0,31})([^\s:][^\r\n:]{30})(?= : [0-9])"
)
_MATCH_LENGTH = re.compile(rb"(?i)\d points? match")
_REPLACEMENT = "\ufffd".encode()
_ADVICE = "if names look wrong, give its encoding with encoding= (--encoding on the command line)"


class GuessWarning(UnicodeWarning, UserWarning):
    """What `decode` says to warn of."""


def decode(content: str | bytes, encoding: str | None = None) -> tuple[str | None, str]:
    """The text, or None if it is not text; and what to warn of, if it may have been misread.

    `encoding` is only for bytes that are not Unicode, so that one setting reads a mixed folder.
    """
    if isinstance(content, str):
        return content, ""
    if "\ufffd" in content.decode(errors="replace"):
        content = _LONGEST_NAME.sub(_without_half_a_character, content)
    if encoding is not None:
        check_encoding(encoding)
    elif declared := _SGF_CHARSET.match(content, 0, 1_000):
        with contextlib.suppress(LookupError, ValueError):
            text = content.decode(name := declared[1].decode(), "replace")
            is_damaged = text != content.decode(name, "ignore")
            return text, f"some bytes of the file are not {name}; {_ADVICE}" * is_damaged
    # Any bytes decode as Chinese in UTF-16, so try UTF-16 and UTF-32 only if there are zero bytes.
    candidates = _NARROW + _WIDE * (b"\0" in content[:256])
    best = from_bytes(content, cp_isolation=candidates, **_JUDGING).best()
    if best is not None and best.encoding.startswith("utf"):
        return str(best), ""
    if codecs.BOM_UTF8 in content and len(_MATCH_LENGTH.findall(content)) > 1:
        raise FormatError("it is joined from files in different encodings: read them one by one")
    if content.startswith(codecs.BOM_UTF8) or _is_cut_sgf(content, encoding):
        why = "the file is marked as UTF-8, but some of its bytes are not; they are read as U+FFFD"
        return content.decode("utf-8-sig", "replace"), why
    if encoding is None and best is None:
        return None, ""
    if encoding is None and best is not None and best.encoding == "ascii":
        return str(best), ""
    if encoding is None:
        text, _ = codecs.charmap_decode(content, "strict", _LETTERS)
        return text, f"the file was read as cp1254, by a guess; {_ADVICE}"
    try:
        return content.decode(encoding), ""
    except ValueError as error:
        raise FormatError(f"the file is not in {quote(encoding)}: {error}") from None


def _is_cut_sgf(content: bytes, encoding: str | None) -> bool:
    """Whether SGF is in UTF-8, as it says, but for characters that were cut at a value's end."""
    if b"CA[UTF-8]" not in content[:1_000] or codecs.lookup(encoding or "utf-8").name != "utf-8":
        return False
    text = re.sub(r"\ufffd(?=\n?\]|\n)", "", content.decode(errors="replace"))
    return not text.isascii() and "\ufffd" not in text


def _without_half_a_character(found: re.Match[bytes]) -> bytes:
    """Replace an incomplete UTF-8 character at the end of a name with U+FFFD."""
    name = found[1] or found[2] or found[3]
    try:
        _, whole = codecs.utf_8_decode(name)
    except UnicodeError:
        return found[0]
    half = name[whole:]
    return found[0].removesuffix(half) + _REPLACEMENT if half else found[0]
