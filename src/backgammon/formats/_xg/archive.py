"""The container, with its compressed members, and the RTF comments in one of them."""

import re
import struct
import zlib

from striprtf.striprtf import rtf_to_text

from backgammon._base.errors import FormatError, quote, warn
from backgammon.formats._encoding import GuessWarning, decode

MAX_SIZE = 32_000_000
MAX_INFLATED = 128_000_000

_MAGIC = b"RGMH"
_HEADER_SIZE = 8_232
_SIGNATURE_SIZE = 12  # The magic, and the header's version and size.
_MAX_MEMBERS = 100
_TRAILER = struct.Struct("<6I12x")
_ENTRY = struct.Struct("<256p256x4IB3x")
# Not temp.xgi, whose summary can be stale.
_WANTED = (b"temp.xg", b"temp.xgc", b"temp.xgr")

_MAX_COMMENTS = 4_000_000

# The library takes more than linear time over font tables and links, so they are hidden from it.
_SLOW = re.compile(r"\\(?:fonttbl|fldinst)", re.IGNORECASE)
# In their place it gets a plain table of the fonts that have a character set of their own.
_FONT = re.compile(r"(\\f[0-9]{1,9})(?![0-9])[^;{}]{0,99}?(\\fcharset[12][0-9]{2})")


def read_members(content: bytes) -> tuple[bytes, bytes, bytes]:
    """The match, its comments and its rollouts, each checked. The last two may be empty."""
    if not content.startswith(_MAGIC):
        raise FormatError("this is not an eXtreme Gammon file: it does not begin with RGMH")
    end = len(content) - _TRAILER.size
    if end < _HEADER_SIZE:
        raise FormatError(f"byte {len(content):,}: the file is cut short, within its header")
    checksum, count, _, directory_size, members_size, is_packed = _TRAILER.unpack_from(content, end)
    directory_at = end - directory_size
    start = directory_at - members_size
    if start < _HEADER_SIZE or not 0 < count <= _MAX_MEMBERS:
        raise FormatError(
            f"byte {end:,}: the file is cut short or damaged; its trailer does not fit its size"
        )
    # Only a thumbnail should stand before the members. The trailer is that of the last file.
    if (second := content.find(content[:_SIGNATURE_SIZE], 1, start)) > 0:
        raise FormatError(f"byte {second:,}: a second file is joined to the first; keep them apart")
    where = f"byte {directory_at:,}: the directory"
    directory = _inflate(content[directory_at:end], count * _ENTRY.size, is_packed, where)
    entries = {entry[0]: entry[1:] for entry in _ENTRY.iter_unpack(directory)}
    if _WANTED[0] not in entries:
        raise FormatError(f"{where} lists no match")
    if sum(entries[name][0] for name in _WANTED if name in entries) > MAX_INFLATED:
        raise FormatError(f"{where} lists too much: the limit is {MAX_INFLATED:,} bytes, inflated")
    members = []
    for name in _WANTED:
        size, stored, offset, crc, is_raw = entries.get(name, (0, 0, 0, 0, True))
        at = start + offset
        where = f"byte {at:,}: the member {quote(name.decode())}"
        members.append(_inflate(content[at : at + stored], size, not is_raw, where))
        if zlib.crc32(members[-1]) != crc:
            raise FormatError(f"{where} is damaged: its checksum is wrong")
    if zlib.crc32(content[start:end]) != checksum:
        raise FormatError(f"bytes {start:,} to {end:,} are damaged: their checksum is wrong")
    return members[0], members[1], members[2]


def _inflate(stored: bytes, size: int, is_packed: int, where: str) -> bytes:
    try:
        # Never more than the size that was declared, and a byte to show that there is more.
        data = zlib.decompressobj().decompress(stored, size + 1) if is_packed else stored
    except zlib.error:
        raise FormatError(f"{where} is damaged: it cannot be inflated") from None
    if len(data) != size:
        raise FormatError(f"{where} is damaged: it does not have the size of {size:,} bytes")
    return data


def read_field(stored: bytes, encoding: str | None) -> str:
    """A name or a plain comment, which is in the code page of whoever wrote it."""
    text, doubt = decode(stored.strip(b"\0"), encoding)
    if text is None:
        raise FormatError(f"{quote(stored)} is not text in a known encoding; give encoding=")
    if doubt:
        warn(doubt, GuessWarning)
    return text.strip()


class Comments:
    """Gives each comment once. Files also carry leftovers that no record points to."""

    def __init__(self, member: bytes, encoding: str | None) -> None:
        if len(member) > _MAX_COMMENTS:
            raise FormatError(f"the comments are too large: the limit is {_MAX_COMMENTS:,} bytes")
        self._documents, self._encoding = member.split(b"\r\n"), encoding

    def take(self, index: int) -> str:
        """The plain text of a comment; empty for -1, which stands for none."""
        if not 0 <= index < len(self._documents):
            return ""
        stored, self._documents[index] = self._documents[index], b""
        stored = stored.replace(b"\x01\x02", b"\n")
        if not stored.startswith(b"{"):
            return read_field(stored, self._encoding)
        document = stored.decode("cp1252", "replace")
        fonts = "".join(f"{{{font}{charset} x;}}" for font, charset in _FONT.findall(document))
        document = "{{\\fonttbl" + fonts + "}" + _SLOW.sub(r"\\*", document[1:])
        try:
            text: str = rtf_to_text(document, errors="replace")  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, LookupError, OverflowError):
            raise FormatError(f"comment {index + 1} is damaged") from None
        # RTF spells a character beyond UTF-16's first plane as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip("\0 \n")
