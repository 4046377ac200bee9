"""The comments of a file, each a small RTF document."""

import re

from striprtf.striprtf import rtf_to_text

from backgammon._base.errors import FormatError

MAX_SIZE = 4_000_000

# The library takes more than linear time over font tables and links, so they are hidden from it.
_SLOW = re.compile(r"\\(?:fonttbl|fldinst)", re.IGNORECASE)
# In their place it gets a plain table of the fonts that have a character set of their own.
_FONT = re.compile(r"(\\f[0-9]{1,9})(?![0-9])[^;{}]{0,99}?(\\fcharset[12][0-9]{2})")


class Comments:
    """Gives each comment once. Files also carry leftovers that no record points to."""

    def __init__(self, member: bytes) -> None:
        if len(member) > MAX_SIZE:
            raise FormatError(f"the comments are too large: the limit is {MAX_SIZE:,} bytes")
        self._documents = member.split(b"\r\n")

    def take(self, index: int) -> str:
        """The plain text of a comment; empty for -1, which stands for none."""
        if not 0 <= index < len(self._documents):
            return ""
        stored, self._documents[index] = self._documents[index], b""
        document = stored.replace(b"\x01\x02", b"\n").decode("cp1252", "replace")
        if not document.startswith("{"):
            return document.strip()
        fonts = "".join(f"{{{font}{charset} x;}}" for font, charset in _FONT.findall(document))
        document = "{{\\fonttbl" + fonts + "}" + _SLOW.sub(r"\\*", document[1:])
        try:
            text: str = rtf_to_text(document, errors="replace")  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, LookupError, OverflowError):
            raise FormatError(f"comment {index + 1} is damaged") from None
        # RTF spells a character beyond UTF-16's first plane as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip("\0 \n")
