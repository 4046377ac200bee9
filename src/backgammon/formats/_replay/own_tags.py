"""Which tags of a file the replay reads, and how all the others are kept.

A tag is read if it has a name of ours and a value that the name can have, stands in its place, and
is the last such tag there. Any other tag goes to the notes.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote as percent_encode
from urllib.parse import unquote

from backgammon._base.errors import quote
from backgammon._rules.notes import Notes
from backgammon._rules.variant import Variant
from backgammon.formats._replay.tags import (
    MEANINGS,
    NO_LIMIT,
    SWITCHES,
    is_variation,
    tag_key,
    word,
)
from backgammon.formats._replay.written import MAX_DIGITS, Tag, WrittenMatch

_ON = "|".join(text for text, is_on in MEANINGS.items() if is_on)
_OFF = "|".join(text for text, is_on in MEANINGS.items() if not is_on)
_SWITCH, _NUMBER, _POINTS = f"{_ON}|{_OFF}", "[0-9]{1,19}", f"[0-9]{{1,{MAX_DIGITS}}}"

# The values that each tag can have, by its key.
RULES = dict.fromkeys(map(tag_key, (*SWITCHES, "CubeStops")), _SWITCH) | {
    "variation": ".+",
    "start": r"-?[0-9]{1,2}(\s+-?[0-9]{1,2}){27}",
    "automaticdoubles": _NUMBER,
    "cubelimit": _NUMBER,
}
AFTER_THE_GAMES = {"finalscore": f"{_POINTS}-{_POINTS}", "crawfordnext": _SWITCH}
RULINGS = AFTER_THE_GAMES | {
    "ending": "ruling|abandoned|resigned (single|gammon|backgammon)",
    "unanswered": "[0-9][0-9 ]*",
    "starter": "white|black",
    "startsafter": "[1-4]",
    "openingcube": _NUMBER,
    "crawfordgame": _SWITCH,
    **dict.fromkeys(("scoreset", "fromopening", "sidesswapped"), _ON),
}
_VALUES = {**RULES, **RULINGS, "money": _OFF, "doubled": _ON, "holds": "match|(no )?game|position"}
_VALUES |= dict.fromkeys(("player1", "player2", "exactname1", "exactname2"), ".*")
OF_A_GAME = re.compile("game([0-9]{1,9})(ending|unanswered)")
"""A transcript's header may have these for a game, as in ``Game 2 Ending``."""


def is_readable(key: str, text: str) -> bool:
    """Whether the tag has a name of ours, and a value that the name can have."""
    about = OF_A_GAME.fullmatch(key)
    values = _VALUES.get(about[2] if about else key)
    return bool(values and re.fullmatch(values, text.strip().lower()))


def take_tags(
    written: WrittenMatch,
    given: Iterable[tuple[int, str, str]],
    belongs: Callable[[str, str], bool],
) -> dict[str, Tag]:
    """Of the tags in one place, those that are read. The rest go to `written.other_tags`.

    Each is given as its line, name and text. `belongs` says by the key and the text whether this
    is a tag's place. A rule that is not read is also an oddity.
    """
    tags = [(tag_key(name), name, Tag(line, text)) for line, name, text in given]
    taken = {k: tag for k, _, tag in tags if is_readable(k, tag.text) and belongs(k, tag.text)}
    values = {key: word(taken, key) for key in taken}
    for key, name, (line, text) in tags:
        is_read = values.get(key) == text.strip().lower()
        is_unknown = key == "variation" and not is_variation(text)
        if key == "exacttag":
            exact, _, text = text.partition("=")
            written.other_tags.append((unquote(exact), text))
        # The usual limit is read as no limit, so only the notes can carry it to the next file.
        elif not is_read or is_unknown or (key, text.strip()) == ("cubelimit", str(NO_LIMIT)):
            written.other_tags.append((name, text))
        is_time = key == "start" and re.search("[0-9][:.][0-9]{2}", text)
        if key in RULES and text.strip() and not (is_read or is_time):
            if not is_readable(key, text):
                why = "the rule cannot have that value"
            elif key in taken:
                why = "a later tag replaces it"
            else:
                why = "the rules cannot change during a match"
            what = f"the tag {quote(name)} with the value {quote(text)}"
            written.oddities.append((line, f"{what} is not applied: {why}"))
    return taken


def tags_to_write(
    notes: Notes, variant: Variant, fits: Callable[[str, str], bool]
) -> Iterator[tuple[str, str]]:
    """The tags of the notes. One that would be misread goes inside an ``ExactTag``.

    `fits` says whether the format can hold a tag as it is.
    """
    is_free = variant.cube and not variant.cube_limit
    for name, value in notes.tags:
        # The writers put a space in place of a character that cannot be printed.
        key, as_written = tag_key(name), "".join(c if c.isprintable() else " " for c in value)
        is_ours = key in RULES or key in ("", "exacttag", "comment") or is_readable(key, as_written)
        is_usual = is_free and (key, value.strip()) == ("cubelimit", str(NO_LIMIT))
        if (is_ours and not is_usual) or not fits(name, value):
            yield "ExactTag", f"{percent_encode(name, errors='replace')}={value}"
        else:
            yield name, value
