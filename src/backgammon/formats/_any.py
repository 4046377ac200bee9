"""A file or an ID of whichever kind, told by its content."""

import re
from collections.abc import Callable

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, InvalidPositionError, quote
from backgammon._base.files import Source, check_size, read_bounded
from backgammon._board.position import Position
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats import _kinds, _pasted, fibs, gnubg, json, ogid, xgid
from backgammon.formats._encoding import decode
from backgammon.formats._ids import checkers
from backgammon.formats._mat import parser as mat
from backgammon.formats._record.entries import Record
from backgammon.formats._record.match_replay import Loaded, replay_all, replay_one
from backgammon.formats._record.problem import OnProblem
from backgammon.formats._sgf import reader as sgf
from backgammon.formats._sgf.writer import write as write_sgf
from backgammon.formats._xg import archive
from backgammon.formats._xg import reader as xg

_PARSERS: dict[str | None, tuple[Callable[[str | bytes, str | None], list[Record]], int]] = {
    _kinds.TRANSCRIPT: (mat.parse, mat.MAX_SIZE),
    _kinds.SGF: (sgf.parse, sgf.MAX_SIZE),
    _kinds.XG: (xg.parse, archive.MAX_SIZE),
}
_MAX_SIZE = max(limit for _, limit in _PARSERS.values())
# In UTF-32, the most text that may be given as an ID.
_MOST_FOR_AN_ID = 16_004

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


def load(
    path: Source,
    on_problem: OnProblem = None,
    encoding: str | None = None,
    *,
    variant: Variant | None = None,
) -> Loaded:
    """The `Match`, `Game` or, for a position, `GameState` at a path or in an open file.

    It reads transcripts, eXtreme Gammon's files, SGF, JSON saves, and text that holds an ID,
    whatever the file is called. `on_problem` and `encoding` are as in
    :func:`mat.loads <backgammon.formats.mat.loads>`. `variant` gives the rules about which the file
    is silent.

    >>> import io
    >>> from backgammon import formats
    >>> formats.load(io.StringIO(formats.sgf.dumps(bg.Match(5)))).length
    5
    >>> formats.load(io.StringIO("4HPwATDgc/ABMA")).position == bg.Position.start()
    True
    """
    found = _read(path, encoding, variant)
    return replay_one(found, on_problem, variant) if isinstance(found, list) else found


def load_all(
    path: Source,
    on_problem: OnProblem = None,
    encoding: str | None = None,
    *,
    variant: Variant | None = None,
) -> list[Loaded]:
    """Like `load`, but a list, since a transcript or an SGF file may hold several matches.

    >>> import io
    >>> from backgammon import formats
    >>> text = formats.sgf.dumps(bg.Match(5)) + formats.sgf.dumps(bg.Match(7))
    >>> [match.length for match in formats.load_all(io.StringIO(text))]
    [5, 7]
    """
    found = _read(path, encoding, variant)
    return replay_all(found, on_problem, variant) if isinstance(found, list) else [found]


def _read(path: Source, encoding: str | None, variant: Variant | None) -> list[Record] | Loaded:
    """The file's records; or, if it needs no replay, what it holds."""
    if variant is not None:
        check_type("variant", variant, Variant)
    content = read_bounded(path, _MAX_SIZE, "a match")
    kind = _kinds.kind_of(content)
    if kind in _PARSERS:
        parse, limit = _PARSERS[kind]
        check_size(content, limit, str(kind))
        return parse(content, encoding)
    if kind in (_kinds.SAVE, _kinds.OTHER_JSON):
        saved: Loaded = json.loads(decode(content, encoding) if encoding else content)
        if variant and saved.notes.cube_is_assumed:
            # It was made from a silent file, and is as silent as SGF would be.
            return sgf.parse("".join(write_sgf(saved, saved.notes)), None)
        return saved
    why = ""
    if kind in (None, _kinds.WEB_PAGE) and len(content) <= _MOST_FOR_AN_ID:
        text = decode(content, encoding, is_quiet=True)
        try:
            return parse_id(text, variant=variant or BACKGAMMON)
        except FormatError as error:
            why = f": {error}" if "ID" in text or (":" in text and text.count("\n") < 2) else ""
    if kind:
        raise FormatError(f"cannot read this file: it is {kind}")
    raise FormatError(
        "this is not a match transcript, which has lines such as '7 point match' and 'Game 1',"
        f" nor an eXtreme Gammon file, SGF, a JSON save or an ID{why}"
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
    if kind := _kinds.kind_of(text) if plain else None:
        raise FormatError(f"{quote(plain)} is not an ID: it is {kind}")
    for pattern, read in _DAMAGED:
        if pattern.search(plain):
            return read(text, variant=variant)
    raise FormatError(
        f"{quote(plain)} is not an ID: give an XGID, a Position ID of 14 characters,"
        " PositionID:MatchID, an OGID or a FIBS board line"
    )
