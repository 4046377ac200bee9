"""Reads a file or an ID of any kind, which it recognises by the content."""

import functools
import re
from collections.abc import Callable

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, InvalidPositionError, quote, warn
from backgammon._base.files import Source, check_size, read_bounded
from backgammon._base.text import MAX_PASTED
from backgammon._board.position import Position
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats import _copied, _gammonview, _kinds, _pasted, fibs, gnubg, json, ogid, xgid
from backgammon.formats._encoding import GuessWarning
from backgammon.formats._ids import checkers
from backgammon.formats._mat import parser as mat
from backgammon.formats._problem import OnProblem, Problem, ProblemWarning, report
from backgammon.formats._replay.match_replay import Loaded as Loaded
from backgammon.formats._replay.match_replay import replay_all
from backgammon.formats._replay.rules import why_unused
from backgammon.formats._replay.written import WrittenMatch
from backgammon.formats._save.reader import with_variant
from backgammon.formats._sgf import reader as sgf
from backgammon.formats._stray_rolls import check_rolls
from backgammon.formats._xg import archive
from backgammon.formats._xg import reader as xg
from backgammon.formats.gnubg import _loads as _gnubg_loads

_LIMITS = {_kinds.TRANSCRIPT: mat.MAX_SIZE, _kinds.SGF: sgf.MAX_SIZE, _kinds.XG: archive.MAX_SIZE}
_LIMITS |= dict.fromkeys((_kinds.BGBLITZ, _kinds.OGXM), _kinds.MAX_SIZE)

# GNU Backgammon's text has a name beside the board's edge, and analysis has a line of six chances.
_UNREAD = {
    "the players' names": re.compile(r"-\+ {1,9}[OX]: \S"),
    "GNU Backgammon's analysis": re.compile(r" -(?: {1,4}[0-9]{1,3}[.,][0-9]{1,6}%?){3}"),
}
_SEPARATOR = re.compile(r"[^-\w:=+/]")
_RICHEST_FIRST = ("xgid", "gnubg", "ogid", "fibs", "position")
_WHOLE = (
    (_pasted.XGID.search, xgid.loads),
    (_pasted.find_gnubg_id, gnubg.loads),
    (_pasted.OGID.search, ogid.loads),
    (_pasted.FIBS.search, fibs.loads),
)
# These patterns pick the reader for a damaged ID, so that it can say what is wrong.
_DAMAGED = (
    (re.compile(r"(?i)^board:"), fibs.loads),
    (re.compile(r"(?i:\bogid\b)|^(?:[0-9a-p]*:){2}"), ogid.loads),
    (re.compile(r"(?i)^-|\bxgid|^[^:]*(?:: ?[^: ]* ?){8}"), xgid.loads),
    (re.compile(r"(?i)\bgnu|\b(?:position|match)[-_ ]?id"), gnubg.loads),
    (re.compile(r"(?i)[a-z0-9+/]{12}=*(?: ?:| \S{11})|^[a-z0-9+/ ]+:[a-z0-9+/ ]+$"), gnubg.loads),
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
    whatever the file is called. With the extra ``files`` it also reads ``.bgf`` and ``.ogxm``.
    `on_problem` and `encoding` are as in :func:`mat.loads <backgammon.formats.mat.loads>`.
    `variant` gives the rules that the file does not state. If the file overrules it, that is
    reported as a problem too. A file with several matches or positions is refused.

    >>> import io
    >>> from backgammon import formats
    >>> formats.load(io.StringIO(formats.sgf.dumps(bg.Match(5)))).length
    5
    >>> formats.load(io.StringIO("4HPwATDgc/ABMA")).position == bg.Position.start()
    True
    """
    return _load(path, on_problem, encoding, variant, is_one=True)[0]


def load_all(
    path: Source,
    on_problem: OnProblem = None,
    encoding: str | None = None,
    *,
    variant: Variant | None = None,
) -> list[Loaded]:
    """Like `load`, but a list, since a file may hold several matches or positions.

    >>> import io
    >>> from backgammon import formats
    >>> text = formats.sgf.dumps(bg.Match(5)) + formats.sgf.dumps(bg.Match(7))
    >>> [match.length for match in formats.load_all(io.StringIO(text))]
    [5, 7]
    """
    return _load(path, on_problem, encoding, variant, is_one=False)


def _load(
    path: Source, on_problem: OnProblem, encoding: str | None, variant: Variant | None, is_one: bool
) -> list[Loaded]:
    if variant is not None:
        check_type("variant", variant, Variant)
    content = read_bounded(path, _kinds.MAX_SIZE, "a match")
    kind, text, doubt = _kinds.identify(content, encoding)
    if kind is not None and kind in _LIMITS:
        check_size(content, _LIMITS[kind], kind)
        matches = _parse(kind, content, text, doubt, encoding)
        return replay_all(matches, on_problem, variant, is_one=is_one)
    found: list[Loaded]
    if is_save := kind in (_kinds.SAVE, _kinds.OTHER_JSON):
        try:
            saved = json.loads(text)
        except FormatError:
            if kind == _kinds.SAVE or not _pasted.find_ids(text[: _kinds.HEAD]):
                raise
            raise FormatError(
                "this JSON is not a save; to read its IDs, give them as text, one on each line"
            ) from None
        found = [with_variant(saved, variant) if variant else saved]
    elif kind in (None, _kinds.WEB_PAGE):
        read_ids = functools.partial(
            _positions_of_file, kind=kind, variant=variant or BACKGAMMON, on_problem=on_problem
        )
        first, *others = _copied.read(text, read_ids, on_problem)
        found = [_with_unread(first, text), *others]
        if is_one and any(other != found[0] for other in found):
            raise FormatError(f"it holds {len(found):,} positions; formats.load_all reads them all")
        if is_one:  # A question and its answer may both give the position.
            found = [
                max(
                    found,
                    key=lambda state: any(n.candidates or n.cube for n in state.notes.decisions),
                )
            ]
    else:
        raise FormatError(f"cannot read this file: it is {kind}")
    for number, loaded in enumerate(found, 1):
        if variant and (why := why_unused(variant, loaded.variant, is_exact=is_save)):
            report(Problem(1, 0, why, number), on_problem)
    return found


def _with_unread(state: GameState, text: str) -> GameState:
    """The state, with notes that name what the text holds and no reader takes."""
    if state.notes.players or state.notes.decisions:
        return state  # It is XG's text, in which all other lines are kept as the comment.
    unread = (what for what, mark in _UNREAD.items() if mark.search(text))
    return _copied.with_left_out(state, *unread)


def loads_as(
    kind: str, content: str | bytes, on_problem: OnProblem, encoding: str | None
) -> Loaded:
    """The one match in content that must be of this kind."""
    if not isinstance(content, str | bytes):
        name = type(content).__name__
        raise TypeError(f"{kind} is str or bytes, not {name}; load() reads a file")
    check_size(content, _LIMITS[kind], kind)
    found, text, doubt = _kinds.identify(content, encoding)
    if found not in (None, kind):
        advice = "; formats.load reads it" if found in _kinds.READABLE else ""
        raise FormatError(f"this is not {kind}: it is {found}{advice}")
    matches = _parse(kind, content, text, doubt, encoding)
    if kind == _kinds.TRANSCRIPT:
        matches[0].holds = "Match"
    return replay_all(matches, on_problem, None, is_one=True)[0]


def _parse(
    kind: str, content: str | bytes, text: str, doubt: str, encoding: str | None
) -> list[WrittenMatch]:
    if doubt:
        warn(doubt, GuessWarning)
    if kind == _kinds.XG:
        return xg.parse(content, encoding)
    if kind in (_kinds.BGBLITZ, _kinds.OGXM):
        return _gammonview.parse(kind, content)
    return sgf.parse(text) if kind == _kinds.SGF else mat.parse(text)


def _positions_of_file(
    text: str, kind: str | None, variant: Variant, on_problem: OnProblem
) -> list[GameState]:
    whole, text = text, text if kind else _pasted.without_comments(text)
    ids = _pasted.find_ids(text, is_strict=True)
    if kind is None:
        _pasted.check_list(text, ids)
    if ids or kind is None:
        _pasted.check_all_read(text, ids)
    read = functools.partial(_read_id, variant=variant)
    if kind is None and (doubt := check_rolls(text, ids, read)):
        report(Problem(doubt[0], 0, doubt[1], 1), on_problem)
    guesses: list[str] = []
    try:
        found = _positions(text, ids, variant, guesses.append)
    except FormatError as error:
        if ids:
            raise
        is_meant = "ID" in text or (":" in text and text.count("\n") < 2)
        why = f": {error}" if is_meant and len(text) <= MAX_PASTED else ""
    else:
        for guess in guesses:
            report(Problem(1, 0, guess), on_problem)
        states = [state for _, state in found]
        if text != whole and len(_pasted.find_ids(whole)) > len(ids):
            states[0] = _copied.with_left_out(states[0], "IDs in lines that begin with #")
        return states
    if kind:
        raise FormatError(f"cannot read this file: it is {kind}")
    raise FormatError(
        "this is not a match transcript, which has lines such as '7 point match' and 'Game 1'"
        f"{_kinds.within_head(text)}, nor an eXtreme Gammon file, SGF, a JSON save or an ID{why}"
    )


def parse_id(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read an XGID, a GNU Backgammon ID, an OGID or a FIBS board line, even amid other text.

    A Position ID alone gives a money game with White to roll. Of several positions it reads one,
    with a warning; `load_all` reads them all. It also warns if the ID overrules `variant`.

    >>> from backgammon import formats
    >>> state = formats.parse_id("Your play in **4HPwATDgc/ABMA:cInlAAAAAAAE**?")
    >>> state.position == bg.Position.start(), str(state.dice)
    (True, '3-1')
    """
    check_type("variant", variant, Variant)
    _pasted.check_text(text, "an ID")
    ids = _pasted.find_ids(text, is_strict=True) if _SEPARATOR.search(text.strip()) else []
    found = _positions(text, ids, variant, functools.partial(warn, category=ProblemWarning))
    if ids and (doubt := check_rolls(text, ids, functools.partial(_read_id, variant=variant))):
        warn(doubt[1], ProblemWarning)
    _, state = min(found, key=lambda each: each[0])
    if any(other != state for _, other in found):
        warn(_pasted.ONLY_ONE, ProblemWarning)
    if variant is not BACKGAMMON and (why := why_unused(variant, state.variant)):
        warn(why, ProblemWarning)
    return state


def _positions(
    text: str, ids: list[tuple[str, str]], variant: Variant, on_guess: Callable[[str], object]
) -> list[tuple[int, GameState]]:
    """Each position of a text, paired with the index of its kind of ID in `_RICHEST_FIRST`."""
    if not ids or (len(ids) == 1 and len(text) <= MAX_PASTED):
        # With the whole text, a reader can mend an ID that a line break has split.
        return [(0, _read_id(text, variant, on_guess))]
    # Programs print a position as several kinds of ID, one after the other.
    groups: list[dict[int, GameState]] = []
    for kind, written in ids:
        rank, state = _RICHEST_FIRST.index(kind), _read_id(written, variant, on_guess)
        if not groups or rank in groups[-1] or not _is_same(groups[-1], rank, state):
            groups.append({})
        groups[-1][rank] = state
    return [min(group.items()) for group in groups]


def _is_same(group: dict[int, GameState], rank: int, state: GameState) -> bool:
    other_rank, other = min(group.items())
    has_only_board = _RICHEST_FIRST[max(rank, other_rank)] == "position"
    facts = () if has_only_board else ("dice", "score", "match_length", "cube")
    return all(getattr(state, fact) == getattr(other, fact) for fact in ("position", *facts))


def _read_id(
    text: str, variant: Variant, on_guess: Callable[[str], object] = lambda _: None
) -> GameState:
    plain = _pasted.tidy(text, "an ID")
    for find, read in _WHOLE:
        if find(plain):
            if read is gnubg.loads:
                return _gnubg_loads(text, variant, on_guess)
            return read(text, variant=variant)
    if alone := _pasted.find_lone_position_id(plain):
        try:
            return GameState(Position.from_id(alone, checkers(variant)), variant=variant)
        except InvalidPositionError as error:
            raise FormatError(str(error)) from error
    if kind := _kinds.identify(text).kind if plain else None:
        raise FormatError(f"{quote(plain)} is not an ID: it is {kind}")
    for pattern, read in _DAMAGED:
        if pattern.search(plain):
            return read(text, variant=variant)
    raise FormatError(
        f"{quote(plain)} is not an ID: give an XGID, a Position ID of 14 characters,"
        " PositionID:MatchID, an OGID or a FIBS board line"
    )
