"""Reads the positions of a text that holds IDs of any kind."""

import functools
import operator
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, InvalidPositionError, quote, warn
from backgammon._base.text import MAX_PASTED
from backgammon._board.position import Position
from backgammon._rules.state import GameState, with_notes
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.formats import _copied, _id_forms, _kinds, fibs, gnubg, ogid, xgid
from backgammon.formats._id_search import (
    ONLY_ONE,
    Found,
    check_all_found,
    check_paired,
    find_gnubg_id,
    find_ids,
    find_lone_position_id,
    has_other_words,
)
from backgammon.formats._ids import checkers
from backgammon.formats._pasted import check_not_cut, check_text, tidy
from backgammon.formats._problem import OnProblem, Problem, ProblemWarning, report
from backgammon.formats._replay.rules import why_unused
from backgammon.formats.gnubg import _with_guess

_Read: TypeAlias = tuple[Found, GameState]

_AROUND = "the text around the positions"
_HOW_TO_LIST = "to read several positions, put one ID on each line, and a # before any other text"
_SEPARATOR = re.compile(r"[^-\w:=+/]")
_START_OF_FILE = re.compile(r"(?<=[^\r\n])\ufeff")
_ITEM_NUMBER = re.compile(r"^\s*[0-9]+[.)]\s")
_REMARK = re.compile(r"(?<![^\s\ufeff])#")
# A Position ID, which has more capitals than a word, or the board of an XGID.
_NEARLY_AN_ID = re.compile(
    rf"(?:[0-9]+[.)] )?(?:(?=(?:[^A-Z]*[A-Z]){{3}})(?=.*[a-z]){_id_forms.BASE64}{{11,16}}"
    r"|[-A-Oa-o]{20,30}:\S+)"
)
_LONG_WORD = re.compile(r"\S{14}")
_ROLL = re.compile(r"[^\w#]+([1-6])[^\w/.:]{0,3}([1-6])\W*")
_ENDS_IN_ROLL = re.compile(r"[1-6]\W{0,3}[1-6]\W*$")
_FACTS = "dice", "score", "match_length", "cube", "is_crawford", "double_pending", "beaver_pending"
_RICHEST_FIRST = ("xgid", "gnubg", "ogid", "fibs", "position", "match")
# These patterns pick the reader for a damaged ID, so that it can say what is wrong.
_DAMAGED = (
    (re.compile(r"(?i)^board:"), fibs.loads),
    (re.compile(r"(?i:\bogid\b)|^(?:[0-9a-p]*:){2}"), ogid.loads),
    (re.compile(r"(?i)^-|\bxgid|^[^:]*(?:: ?[^: ]* ?){8}"), xgid.loads),
    (re.compile(r"(?i)\bgnu|\b(?:position|match)[-_ ]?id"), gnubg.loads),
    (re.compile(r"(?i)[a-z0-9+/]{12}=*(?: ?:| \S{11})|^[a-z0-9+/ ]+:[a-z0-9+/ ]+$"), gnubg.loads),
)


class _Line(NamedTuple):
    number: int
    text: str
    ids: list[Found]
    """Empty unless the line has nothing else, apart from its number and its remark."""
    has_words: bool
    remark: str


def parse_id(text: str, *, variant: Variant = BACKGAMMON) -> GameState:
    """Read an XGID, a GNU Backgammon ID, an OGID or a FIBS board line, even amid other text.

    A Position ID alone gives a money game with White to roll. Of several positions it reads one,
    with a warning; `load_all` reads a list. It also warns if the ID overrules `variant`.

    >>> from backgammon import formats
    >>> state = formats.parse_id("Your play in **4HPwATDgc/ABMA:cInlAAAAAAAE**?")
    >>> state.position == bg.Position.start(), str(state.dice)
    (True, '3-1')
    """
    check_type("variant", variant, Variant)
    check_text(text, "an ID")
    if _SEPARATOR.search(text.strip()):
        found = _read_text(text, plain := tidy(text), find_ids(plain), variant)
        _, state = min(found, key=_rank)
        if any(other != state for _, other in found):
            warn(ONLY_ONE, ProblemWarning)
    else:
        state = _read_id(text, variant)
    for _, guess in state.notes.oddities:
        warn(guess, ProblemWarning)
    if variant is not BACKGAMMON and (why := why_unused(variant, state.variant)):
        warn(why, ProblemWarning)
    return state


def read_file(text: str, variant: Variant | None, on_problem: OnProblem) -> list[GameState]:
    """The positions of a list of IDs, of text that XG copied, or of prose."""
    problems: list[Problem] = []
    rules = variant or BACKGAMMON
    # Where files were joined, a byte order mark may be all that stands between two of them.
    text = _START_OF_FILE.sub("\n", text)
    read_prose = functools.partial(_read_prose, variant=rules)
    states = _read_list(text, rules) or _copied.read(text, read_prose, problems.append)
    for number, state in enumerate(states, 1):
        for _, guess in state.notes.oddities:
            line = text.count("\n", 0, max(text.find(guess.partition(":")[0]), 0)) + 1
            problems.append(Problem(line, 0, guess, number))
            states[number - 1] = _with_oddities(state, ())
        if variant and (why := why_unused(variant, state.variant)):
            problems.append(Problem(1, 0, why, number))
    for problem in problems:
        report(problem, on_problem)
        state = states[problem.match - 1]
        states[problem.match - 1] = _with_oddities(
            state, (*state.notes.oddities, (0, str(problem)))
        )
    return states


def _with_oddities(state: GameState, oddities: tuple[tuple[int, str], ...]) -> GameState:
    return with_notes(state, replace(state.notes, oddities=oddities))


def _read_list(text: str, variant: Variant) -> list[GameState]:
    """The positions of a text in which most lines hold only IDs. Any other text gives none."""
    lines = list(_lines(text))
    listed = [line for line in lines if line.ids]
    others = [line for line in lines if line.has_words]
    is_mistyped = bool(listed and others) and all(_is_mistyped(line.text) for line in others)
    is_mostly_ids = len(listed) > len(others)
    if not (is_mostly_ids or is_mistyped):
        return []
    found: list[_Read] = []
    for line in listed:
        try:
            check_not_cut(line.text)
            found += _merged([(each, _read_found(each, variant)) for each in line.ids])
        except FormatError as error:
            if not is_mostly_ids:
                return []  # A line break may have split the ID.
            raise FormatError(f"line {line.number}: {error}") from error
    # Programs print one position as several kinds of ID, each on a line of its own.
    found = merged if len(merged := _merged(found)) == 1 else found
    first, *rest = (state for _, state in found)
    if is_mistyped or (others and rest):
        why = f"{quote(others[0].text)} is not just a whole ID; {_HOW_TO_LIST}"
        raise FormatError(f"line {others[0].number}: {why}")
    if others:
        return []
    remarked = [line for line in lines if line.remark]
    known = {each.text for line in listed for each in line.ids}
    for line in remarked:
        if any(each.text not in known for each in find_ids(tidy(line.remark))):
            raise FormatError(
                f"line {line.number}: an ID after a # may be a heading or a comment;"
                " remove the # to read it, or else remove the ID"
            )
    return [_copied.with_left_out(first, _AROUND) if remarked else first, *rest]


def _lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(text.splitlines(), 1):
        entry, *remark = _REMARK.split(_ITEM_NUMBER.sub("", line), maxsplit=1)
        plain = tidy(entry) if _LONG_WORD.search(entry) else ""
        ids = [each for each in find_ids(plain) if not _begins_with_match_id(plain, each)]
        has_words = has_other_words(plain, ids) if ids else any(map(str.isalnum, entry))
        yield _Line(number, line.strip(), [] if has_words else ids, has_words, "".join(remark))


def _is_mistyped(line: str) -> bool:
    return bool(_NEARLY_AN_ID.fullmatch(line)) and not _id_forms.is_match_id(line)


def _begins_with_match_id(plain: str, found: Found) -> bool:
    """Then that half may belong to the line before."""
    return found.kind == "match" or not plain.startswith(found.text[:14], found.start)


def _read_prose(text: str, variant: Variant) -> list[_Read]:
    """Several positions must all be marked, since among words a damaged ID would go unnoticed."""
    ids = find_ids(plain := tidy(text))
    if not ids and len(text) > MAX_PASTED:
        return []
    found = _read_text(text, plain, ids, variant)
    marked = {state for each, state in found if each.is_marked}
    unmarked = [each for each, state in found if state not in marked]
    if unmarked and len({state for _, state in found}) > 1:
        why = f"stands among other text; {_HOW_TO_LIST}"
        if unmarked[0].kind == "gnubg":
            why = "has its halves apart; to read several, write each as PositionID:MatchID"
        raise FormatError(f"{quote(unmarked[0].text)} {why}")
    if has_other_words(plain, ids):
        found[0] = found[0][0], _copied.with_left_out(found[0][1], _AROUND)
    return found


def _read_text(text: str, plain: str, ids: list[Found], variant: Variant) -> list[_Read]:
    """Each position of a text, with the ID that it was read from."""
    check_paired(ids)
    if not ids:
        return [(Found(0, 0, "position", text), _read_id(text, variant))]
    check_not_cut(text)
    check_all_found(plain, ids)
    # With the whole text, a reader can mend an ID that a line break has split.
    is_alone = len(ids) == 1 and len(text) <= MAX_PASTED
    found = [(x, _read_id(text, variant) if is_alone else _read_found(x, variant)) for x in ids]
    states = {each.text: state for each, state in found}
    for piece in [text] * is_alone + text.splitlines():
        _check_no_roll(piece, states)
    return _merged(found)


def _check_no_roll(text: str, states: dict[str, GameState]) -> None:
    """Refuse a text that is just one of these IDs, and a roll that the ID does not have."""
    if not _ENDS_IN_ROLL.search(text[-30:]) or len(ids := find_ids(plain := tidy(text))) != 1:
        return
    roll, state = _ROLL.fullmatch(plain, ids[0].end), states.get(ids[0].text)
    if not (roll and state) or has_other_words(plain[: ids[0].end], ids):
        return
    if set(state.dice or ()) != set(map(int, roll.groups())):
        raise FormatError(
            f"{roll[1]}{roll[2]} looks like a roll, but the ID before it does not have those dice;"
            " give an ID that has them, such as an XGID",
            code="roll_after_id",
        )


def _merged(found: list[_Read]) -> list[_Read]:
    """The richest ID of each position that is given in several kinds, one after the other."""
    groups: list[list[_Read]] = []
    for each in found:
        if groups and all(_is_another_id_of(each, other) for other in groups[-1]):
            groups[-1].append(each)
        else:
            groups.append([each])
    return [min(group, key=_rank) for group in groups]


def _is_another_id_of(one: _Read, other: _Read) -> bool:
    kinds = {one[0].kind, other[0].kind}
    facts: tuple[str, ...] = ("position",) if "position" in kinds else ("position", *_FACTS)
    if kinds == {"xgid", "gnubg"}:
        facts += ("variant.jacoby",)
    get = operator.attrgetter(*facts)
    return len(kinds) == 2 and get(one[1]) == get(other[1])


def _rank(read: _Read) -> int:
    return _RICHEST_FIRST.index(read[0].kind)


def _read_found(found: Found, variant: Variant) -> GameState:
    state = _read_id(found.text, variant)
    if found.kind == "xgid" and len(found.text.split(":")) > 10:
        raise FormatError(f"{quote(found.text)} runs into other text; put a space after each ID")
    return state


def _read_id(text: str, variant: Variant) -> GameState:
    """The state. If it holds a guess, that is its one oddity."""
    check_text(text, "an ID")
    plain = tidy(text)
    if _id_forms.XGID.search(plain):
        return xgid.loads(text, variant=variant)
    if find_gnubg_id(plain):
        state, guess = _with_guess(text, variant)
        return _with_oddities(state, ((0, guess),)) if guess else state
    if _id_forms.OGID.search(plain):
        return ogid.loads(text, variant=variant)
    if _id_forms.FIBS.search(plain):
        return fibs.loads(text, variant=variant)
    if alone := find_lone_position_id(plain):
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
