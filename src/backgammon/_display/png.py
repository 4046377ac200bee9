"""An SVG picture as PNG."""

import zlib
from pathlib import Path
from typing import Any

from backgammon._base.errors import BackgammonError
from backgammon._display.svg import size_of

_FONTS = [str(Path(__file__).with_name("fonts") / name) for name in ("regular.ttf", "bold.ttf")]
_MOST_PIXELS = 50_000_000
# A chunk that follows the header. By it the commands know a picture that they may replace.
_SOFTWARE = b"tEXtSoftware\0backgammon for Python"
_HEADER = 33


class Png(bytes):
    """The content of a PNG file, which a notebook shows as a picture."""

    __slots__ = ()

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"<PNG picture, {len(self):,} bytes>")


def to_png(picture: str) -> Png:
    """The picture at its own size. Its text needs no font to be installed."""
    try:
        import resvg_py
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "a PNG picture needs resvg-py: pip install 'backgammon-tavla[png]'", name=error.name
        ) from error
    width, height = size_of(picture)
    if width * height > _MOST_PIXELS:
        raise BackgammonError(
            f"a PNG of {width:,} by {height:,} pixels is too large: the limit is"
            f" {_MOST_PIXELS:,} pixels. Choose a smaller size, or SVG"
        )
    content = bytes(
        resvg_py.svg_to_bytes(
            picture,
            font_files=_FONTS,
            sans_serif_family="Backgammon Sans",
            # Listing the system's fonts is slow, and our own fonts have all letters up to U+017F.
            skip_system_fonts=max(picture) <= "\u017f",
        )
    )
    chunk = (len(_SOFTWARE) - 4).to_bytes(4) + _SOFTWARE + zlib.crc32(_SOFTWARE).to_bytes(4)
    return Png(content[:_HEADER] + chunk + content[_HEADER:])
