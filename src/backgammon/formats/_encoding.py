"""Text from bytes that do not say how they are encoded."""

import codecs
import re

import cchardet

from backgammon._base.errors import FormatError, quote
from backgammon.formats._record.problem import warn

NAME_BYTES = 31
"""GNU Backgammon cuts a name here, even inside a character."""

_REPLACEMENT = "\ufffd".encode()
_ADVICE = "give its encoding with encoding= (--encoding on the command line)"


class _GuessWarning(UnicodeWarning, UserWarning):
    pass


def decode(content: str | bytes, encoding: str | None = None, *, is_quiet: bool = False) -> str:
    """The text, in the encoding given or else the one detected. A guessed code page warns."""
    if isinstance(content, str):
        return content
    if encoding is not None:
        try:
            return content.decode(encoding)
        except LookupError:
            raise FormatError(f"there is no encoding {quote(encoding)}") from None
        except ValueError as error:
            raise FormatError(f"the file is not in {quote(encoding)}: {error}") from None
    found = cchardet.detect(content)["encoding"] or "UTF-8"
    try:
        text = content.decode(found, "replace")
    except LookupError:
        raise FormatError(f"the file seems to be in {found}: {_ADVICE}") from None
    is_damaged = text.count("\ufffd") > content.count(_REPLACEMENT)
    is_guess = is_damaged or not found.startswith(("UTF", "ASCII"))
    if is_guess and not is_quiet:
        warn(
            f"the file was read as {found}, by a guess; if names look wrong, {_ADVICE}",
            _GuessWarning,
        )
    return text


def mend_cut_names(content: str | bytes, name: re.Pattern[bytes]) -> str | bytes:
    """Put a replacement character for the half of one that ends a name in UTF-8.

    The pattern `name` ends in a group that finds the names of `NAME_BYTES`.
    """

    def mended(found: re.Match[bytes]) -> bytes:
        try:
            _, whole = codecs.utf_8_decode(found[1])
        except UnicodeError:
            return found[0]
        half = found[1][whole:]
        return found[0].removesuffix(half) + _REPLACEMENT if half else found[0]

    return content if isinstance(content, str) or content.isascii() else name.sub(mended, content)
