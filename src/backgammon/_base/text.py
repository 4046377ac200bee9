"""Plays, rolls and IDs as people type and paste them."""

import re
import unicodedata

MAX_PASTED = 4_000
"""Characters: room for an ID and the text board that programs copy along with it."""

# What surrounds a quoted or emphasised phrase, and what ends a sentence.
_WRAPPING = " \"'`“”„‚«»‹›*_~|<>()[]{}.,;!?。"
_MARKUP = re.compile(
    r"[\[<]/?(?:b|i|u|p|br|em|tt|pre|div|url|code|font|size|span|color|quote|strong)"
    r"(?:[ =][^\[\]<>\r\n]*)?/?[\]>]|&nbsp;|\0",
    re.IGNORECASE,
)
# Normalised, a footnote's mark would become a digit of the number before it.
_FOOTNOTE = re.compile("[¹²³⁰⁴-⁹]")
_LOOK_ALIKES = {"−": "-", "⁄": "/", "∕": "/", "∶": ":", "∗": "*", "×": "x", "‘": "'", "’": "'"}


def clean(text: str) -> str:
    """The text on one line, without what keyboards, mail, chat and web pages add to it.

    Text that is nothing but punctuation stays, so that it is not taken for empty text.
    """
    if not text.isascii():
        text = "".join(map(_plain, unicodedata.normalize("NFKC", _FOOTNOTE.sub(" ", text))))
    text = " ".join(_MARKUP.sub(" ", text).split())
    return text.strip(_WRAPPING) or text


def _plain(character: str) -> str:
    match unicodedata.category(character):
        case "Cf":  # Invisible, such as a zero-width space or a mark of direction.
            return ""
        case "Pd":
            return "-"
    return _LOOK_ALIKES.get(character, character)
