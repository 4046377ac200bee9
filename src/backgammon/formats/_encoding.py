"""Text from bytes that do not say how they are encoded."""

import codecs
import re

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

# The Turkish code page puts ĞİŞğış where the Western one has ÐÝÞðýþ. Languages that use the
# latter seldom go a word without an acute accent or æ, which Turkish never has.
_DISPUTED = re.compile(rb"[\xd0\xdd\xde\xf0\xfd\xfe]")
_NOT_TURKISH = re.compile(rb"[\xc1\xc6\xc9\xcd\xd3\xda\xe1\xe6\xe9\xed\xf3\xfa\x8e\x9e]")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")


def decode(data: bytes) -> str:
    """Read any Unicode encoding, or else the Western or Turkish code page. It never fails."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    head = data[:400]
    if head[1::2].count(0) > len(head) // 4:
        return data.decode("utf-16-le", "replace")
    if head[::2].count(0) > len(head) // 4:
        return data.decode("utf-16-be", "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode(_code_page(data), "replace")


def _code_page(data: bytes) -> str:
    # The names, which are all that it matters for, stand at the top.
    words = [word for word in _WORD.findall(data[:20_000]) if _DISPUTED.search(word)]
    return "cp1254" if words and not any(map(_NOT_TURKISH.search, words)) else "cp1252"
