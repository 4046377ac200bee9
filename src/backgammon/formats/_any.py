"""Reads a file of any kind, which it recognises by the content."""

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, warn
from backgammon._base.files import Source, check_size, read_bounded
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.formats import _gammonview, _kinds, json
from backgammon.formats._encoding import GuessWarning
from backgammon.formats._id_search import find_ids
from backgammon.formats._id_text import read_file
from backgammon.formats._mat import parser as mat
from backgammon.formats._pasted import tidy
from backgammon.formats._problem import OnProblem, Problem, report
from backgammon.formats._replay.match_replay import Loaded as Loaded
from backgammon.formats._replay.match_replay import replay_all
from backgammon.formats._replay.rules import why_unused
from backgammon.formats._replay.written import WrittenMatch
from backgammon.formats._save.reader import with_variant
from backgammon.formats._sgf import reader as sgf
from backgammon.formats._xg import archive
from backgammon.formats._xg import reader as xg

_LIMITS = {_kinds.TRANSCRIPT: mat.MAX_SIZE, _kinds.SGF: sgf.MAX_SIZE, _kinds.XG: archive.MAX_SIZE}
_LIMITS |= dict.fromkeys((_kinds.BGBLITZ, _kinds.OGXM), _kinds.MAX_SIZE)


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
    if kind in (_kinds.SAVE, _kinds.OTHER_JSON):
        return [_saved(text, kind, variant, on_problem)]
    if kind not in (None, _kinds.WEB_PAGE):
        raise FormatError(f"cannot read this file: it is {kind}")
    found = _positions(text, kind, variant, on_problem)
    if not is_one:
        return [*found]
    if any(other != found[0] for other in found):
        raise FormatError(f"it holds {len(found):,} positions; formats.load_all reads them all")
    # A question and its answer may both give the position.
    return [max(found, key=lambda each: any(n.candidates or n.cube for n in each.notes.decisions))]


def _saved(text: str, kind: str | None, variant: Variant | None, on_problem: OnProblem) -> Loaded:
    try:
        saved = json.loads(text)
    except FormatError:
        if kind == _kinds.SAVE or not find_ids(tidy(text[: _kinds.HEAD])):
            raise
        raise FormatError(
            "this JSON is not a save; to read its IDs, give them as text, one on each line"
        ) from None
    saved = with_variant(saved, variant) if variant else saved
    if variant and (why := why_unused(variant, saved.variant, is_exact=True)):
        report(Problem(1, 0, why), on_problem)
    return saved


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


def _positions(
    text: str, kind: str | None, variant: Variant | None, on_problem: OnProblem
) -> list[GameState]:
    why = ""
    try:
        if states := read_file(text, variant, on_problem):
            return states
    except FormatError as error:
        if find_ids(tidy(text)):
            raise
        is_meant = "ID" in text or (":" in text and text.count("\n") < 2)
        why = f": {error}" if is_meant else ""
    if kind:
        raise FormatError(f"cannot read this file: it is {kind}")
    raise FormatError(
        "this is not a match transcript, which has lines such as '7 point match' and 'Game 1'"
        f"{_kinds.within_head(text)}, nor an eXtreme Gammon file, SGF, a JSON save or an ID{why}"
    )
