"""An ID of whichever kind, as people paste it."""

import re

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, InvalidPositionError, quote
from backgammon._board.position import Position
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats import _pasted, fibs, gnubg, ogid, xgid
from backgammon.formats._ids import checkers
from backgammon.formats._kinds import kind_of

_WHOLE = (
    (_pasted.XGID.search, xgid.loads),
    (_pasted.find_gnubg_id, gnubg.loads),
    (_pasted.OGID.search, ogid.loads),
    (_pasted.FIBS.search, fibs.loads),
)
# What is left of a damaged ID chooses the reader, which can then say what is wrong.
_DAMAGED = (
    (re.compile(r"(?i)^board:"), fibs.loads),
    (re.compile(r"(?i:\bogid\b)|^(?:[0-9a-p]*:){2}"), ogid.loads),
    (re.compile(r"(?i)^-|\bxgid|^[^:]*(?:: ?[^: ]* ?){8}"), xgid.loads),
    (
        re.compile(r"(?i)\bgnu|\b(?:position|match)[-_ ]?id|[a-z0-9+/]{12}=*(?: ?:| \S{11})"),
        gnubg.loads,
    ),
    (re.compile(r"^[A-Za-z0-9+/ ]+:[A-Za-z0-9+/ ]+$"), gnubg.loads),
)


def parse_id(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read an XGID, a GNU Backgammon ID, an OGID or a FIBS board line, even amid other text.

    A Position ID alone gives a money game with White to roll.

    >>> from backgammon import formats
    >>> state = formats.parse_id("Your play in **4HPwATDgc/ABMA:cInlAAAAAAAE**?")
    >>> state.position == bg.Position.start(), str(state.dice)
    (True, '3-1')
    """
    check_type("variant", variant, Variant)
    plain = _pasted.tidy(text, "an ID")
    for find, read in _WHOLE:
        if find(plain):
            return read(text, variant=variant)
    if alone := _pasted.find_lone_position_id(plain):
        try:
            return GameState(Position.from_id(alone, checkers(variant)), variant=variant)
        except InvalidPositionError as error:
            raise FormatError(str(error)) from error
    if kind := kind_of(text) if plain else None:
        raise FormatError(f"{quote(plain)} is not an ID: it is {kind}")
    for pattern, read in _DAMAGED:
        if pattern.search(plain):
            return read(text, variant=variant)
    raise FormatError(
        f"{quote(plain)} is not an ID: give an XGID, a Position ID of 14 characters,"
        " PositionID:MatchID, an OGID or a FIBS board line"
    )
