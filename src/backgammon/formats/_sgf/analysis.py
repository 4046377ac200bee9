"""GNU Backgammon's analysis, both ways: candidates (``A``), the cube (``DA``), marks and luck."""

import functools
import math
import re
from collections.abc import Callable, Iterator

from backgammon._analysis import stored
from backgammon._base.errors import BackgammonError, quote
from backgammon._board.position import Play
from backgammon._rules.advice import CubeAdvice, Probabilities, RankedPlay
from backgammon._rules.notes import Notes
from backgammon._rules.state import GameState, offers_made
from backgammon.formats._replay.entries import WrittenCandidate
from backgammon.formats._replay.remarks import match_stakes
from backgammon.formats._sgf import points
from backgammon.formats._sgf.syntax import Node, prop

MARK = {"doubtful": ("DO", ""), "bad": ("BM", "1"), "very bad": ("BM", "2")}
MISSED_DOUBLE = {"doubtful": ("DC", ""), "bad": ("BC", "1"), "very bad": ("BC", "2")}

_ROLLOUT = "rollout"
_PLIES = re.compile(r"([0-9])(?:-ply|C?)")
# A level for which SGF has no word, such as the opening book, is about this strong.
_DEEP = "4"
_NO_SPREAD = "StdDev" + " 0" * 7


def with_program(notes: Notes, root: Node, later: set[str]) -> Notes:
    """The notes, naming the file's program if the `later` properties hold any analysis."""
    if later.isdisjoint(("A", "DA", "ZB")) or stored.program_of(notes):
        return notes
    return stored.with_program(notes, root.text("AP").partition(":")[0].strip())


def read_mark(node: Node, marks: dict[str, tuple[str, str]]) -> str | None:
    for mark, (name, value) in marks.items():
        if node.properties.get(name) == [value]:
            return mark
    return None


def write_mark(mark: str | None, marks: dict[str, tuple[str, str]]) -> str:
    if mark is not None and str(mark) not in marks:
        raise BackgammonError(f"a mark is one of {', '.join(marks)}, not {quote(mark)}")
    return prop(*marks[str(mark)]) if mark else ""


def read_luck(node: Node) -> float | None:
    try:
        return _numbers([node.text("LU").replace(",", ".")], 1)[0]
    except ValueError:
        return None


def has_own_luck_mark(node: Node) -> bool:
    """Whether a roll is marked as lucky or unlucky, and the number in LU does not say as much."""
    mark = node.text("GB") or node.text("GW")
    # GNU Backgammon's analysis gives the mark 1 from a luck of 0.3, and the mark 2 from 0.6.
    return bool(mark) and abs(read_luck(node) or 0) < (0.6 if mark == "2" else 0.3)


def read_candidates(node: Node, read_moves: Callable[[str], str]) -> Iterator[WrittenCandidate]:
    """The candidates. A damaged one raises `ValueError`, and other kinds of them are skipped."""
    levels = node.properties.get("ZA", [])
    for index, value in enumerate(node.properties.get("A", [])[1:]):
        letters, kind, *words = _words(value, 1)
        if kind == "E":
            *chances, equity = _numbers(words, 6)
            level, games = _level(*words[6:7]), 0
        elif kind == "X":
            (equity,) = _numbers(_after(words, "Score"), 1)
            chances = _numbers(_after(words, "Output"), 5)
            level, games = _ROLLOUT, _trials(words)
        else:
            continue
        level = levels[index] if index < len(levels) else level
        yield WrittenCandidate(read_moves(letters), equity, Probabilities(*chances), level, games)


def write_candidates(candidates: tuple[RankedPlay, ...], made: Play, state: GameState) -> str:
    fitting = [c for c in candidates if (c.play.before, c.play.dice) == (made.before, made.dice)]
    if made.is_pass or not fitting:
        return ""
    values = []
    for candidate in fitting:
        chances, equity = _text(*candidate.probabilities), _text(candidate.equity)
        if candidate.level == _ROLLOUT:
            cubeless = _text(_cubeless(candidate.probabilities))
            cubeful = _as_stored(candidate.equity, state)
            found = (
                f"X ver 3 Score {equity} {cubeless} Trials {candidate.games}"
                f" Output {chances} {cubeless} {cubeful} {_NO_SPREAD}"
            )
        else:
            plies = candidate.plies or _plies(candidate.level)
            found = f"E ver 3 {chances} {equity} {plies}C 0 1 0.000000 1"
        values.append(f"{points.write_moves(candidate.play, state.turn)} {found}")
    plays = [candidate.play for candidate in fitting]
    text = prop("A", plays.index(made) if made in plays else len(plays), *values)
    return text + _own_levels("ZA", *(candidate.level for candidate in fitting))


def read_cube(node: Node) -> CubeAdvice | None:
    """The analysis of the cube. A damaged one raises `ValueError`.

    `is_beaver` is set if it is about the answer to a beaver or a raccoon.
    """
    later = node.text("ZB")
    kind, *words = _words(later or node.text("DA"), 0) or [""]
    if kind == "E":
        # The prefix is longer in older files.
        numbers, level, games = _numbers(words[-14:], 14), _level(words[0]), 0
    elif kind == "X":
        numbers = _numbers(_after(_after(words, "NoDouble"), "Output"), 7)
        numbers += _numbers(_after(_after(words, "DoubleTake"), "Output"), 7)
        level, games = _ROLLOUT, _trials(words)
    else:
        return None
    chances, level = Probabilities(*numbers[:5]), node.text("ZD") or level
    return CubeAdvice(numbers[6], numbers[13], chances, level, games, is_beaver=bool(later))


def write_cube(cube: CubeAdvice | None, state: GameState) -> str:
    if cube is None or (state.match_length and not match_stakes(state)):
        return ""
    values = [_as_stored(equity, state) for equity in (cube.no_double, cube.double_take)]
    shared = _text(*cube.probabilities, _cubeless(cube.probabilities))
    no_double, double_take = (f"{shared} {value}" for value in values)
    # After a beaver, GNU Backgammon would read DA as the analysis of the first double.
    name = "ZB" if offers_made(state) > 1 else "DA"
    if cube.level != _ROLLOUT:
        text = prop(name, f"E ver 3 {_plies(cube.level)}C 1 0.000000 1 {no_double} {double_take}")
        return text + _own_levels("ZD", cube.level)
    return prop(
        name,
        f"X ver 3 Eq Trials {cube.games} NoDouble Output {no_double} {_NO_SPREAD}"
        f" DoubleTake Output {double_take} {_NO_SPREAD}",
    )


def write_luck(luck: float | None) -> str:
    return "" if luck is None else prop("LU", _text(luck))


def _own_levels(name: str, *levels: str) -> str:
    """A property of this library's own, where SGF has no word for one of the levels."""
    has_words = all(level == _ROLLOUT or _PLIES.fullmatch(level) for level in levels)
    return "" if has_words else prop(name, *levels)


def _as_stored(equity: float, state: GameState) -> str:
    """In a match, GNU Backgammon keeps the chance to win it."""
    if (stakes := match_stakes(state)) is None:
        return _text(equity)
    # Where one game hardly changes that chance, it takes more digits to keep four of the equity.
    return _text(stakes.as_chance(equity), digits=max(6, math.ceil(4 - math.log10(stakes.unit))))


def _words(value: str, kind: int) -> list[str]:
    """Without the version after the word at `kind`, and with points for old decimal commas."""
    words = value.replace(",", ".").split()
    if words[kind : kind + 2] == ["E", "ver"] and len(words) > kind + 2:
        del words[kind + 1 : kind + 3]
    return words


def _numbers(words: list[str], count: int) -> list[float]:
    numbers = list(map(float, words[:count]))
    if len(numbers) < count or not math.isfinite(sum(numbers)):
        raise ValueError
    return numbers


def _after(words: list[str], keyword: str) -> list[str]:
    return words[words.index(keyword) + 1 :]


def _trials(words: list[str]) -> int:
    return int(_numbers(_after(words, "Trials"), 1)[0]) if "Trials" in words else 0


@functools.lru_cache
def _level(word: str = "") -> str:
    found = _PLIES.fullmatch(word)
    return f"{found[1] if found else 0}-ply"


def _plies(level: str) -> str:
    found = _PLIES.match(level)
    return found[1] if found else _DEEP


def _cubeless(chances: Probabilities) -> float:
    win, gammon, backgammon, lose_gammon, lose_backgammon = chances
    return 2 * win - 1 + gammon + backgammon - lose_gammon - lose_backgammon


def _text(*numbers: float, digits: int = 6) -> str:
    if not math.isfinite(sum(numbers)):
        raise BackgammonError(f"the figures of an analysis must be finite, not {quote(numbers)}")
    return " ".join([f"%.{digits}f"] * len(numbers)) % numbers
