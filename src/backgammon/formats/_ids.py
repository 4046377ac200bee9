"""What the kinds of ID have in common."""

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import Any, TypeVar

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, FormatError, quote, warn
from backgammon._board.dice import ROLLS, Dice
from backgammon._board.position import Position
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, MOST_DOUBLINGS, Variant, describe, for_match
from backgammon.formats._id_search import ONLY_ONE, find_ids
from backgammon.formats._pasted import check_text, tidy
from backgammon.formats._problem import ProblemWarning

MAX_NUMBER = 999_999_999

_Read = TypeVar("_Read")

_DICE = {"00": None} | {f"{one}{other}": roll for (one, other), roll in ROLLS.items()}


def read(reader: Callable[[str, Variant], _Read], text: str, what: str, variant: Variant) -> _Read:
    """Give `reader` the cleaned text, and make any refusal a `FormatError` that names the ID."""
    check_type("variant", variant, Variant)
    check_text(text, what)
    text = tidy(text)
    if " " in text:
        ids = {(each.kind, each.text) for each in find_ids(text)}
        if len(ids) > len({kind for kind, _ in ids}):
            warn(ONLY_ONE, ProblemWarning)
    try:
        return reader(text, variant)
    except BackgammonError as error:
        rules = "" if variant == BACKGAMMON else f" for {describe(variant)}"
        raise FormatError(f"{quote(text, 80)} is not {what}{rules}: {error}") from error


# IDs have the same few numbers again and again.
@functools.lru_cache(maxsize=1024)
def number(field: str, name: str, least: int = 0, most: int = MAX_NUMBER) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,9}", field) or not least <= int(field) <= most:
        raise FormatError(f"{name} is a number from {least:,} to {most:,}, not {quote(field)}")
    return int(field)


def cube_value(exponent: str) -> int:
    return 1 << number(exponent, "the cube", 0, MOST_DOUBLINGS)


def dice(field: str) -> Dice | None:
    """The roll in two digits, where "00" is none."""
    if field not in _DICE:
        raise FormatError(f"the dice are two digits from 1 to 6, not {quote(field)}")
    return _DICE[field]


def rules_for(
    variant: Variant,
    length: int | None,
    jacoby: bool | None = None,
    beavers: bool | None = None,
    offers: int = 0,
) -> Variant:
    """The caller's rules, but for the money rules that the ID gives, or its `offers_made` show."""
    if length is not None or not variant.cube:
        return for_match(variant)
    jacoby = variant.jacoby if jacoby is None else jacoby
    beavers = offers > 1 or (variant.beavers if beavers is None else beavers)
    raccoons = offers > 2 or (variant.raccoons and beavers)
    if (variant.jacoby, variant.beavers, variant.raccoons) == (jacoby, beavers, raccoons):
        return variant
    return changed(variant, jacoby=jacoby, beavers=beavers, raccoons=raccoons)


@functools.lru_cache(maxsize=64)
def changed(variant: Variant, **rules: Any) -> Variant:
    """A cached `dataclasses.replace`, since that call takes as long as reading a whole ID."""
    return dataclasses.replace(variant, **rules)


def check_numbers(
    state: GameState, what: str, most_cube: int = 1 << MOST_DOUBLINGS, most_points: int = MAX_NUMBER
) -> None:
    """Refuse to write a state whose cube or points the format has no room for."""
    check_fits(state.cube.value, most_cube, "a cube", what)
    check_fits(max(*state.score, state.match_length or 0), most_points, "points", what)


def check_fits(value: int, most: int, name: str, what: str) -> None:
    """Refuse to write a number that the format has no room for."""
    if value > most:
        raise FormatError(f"{what} holds {name} up to {most:,}, not {quote(value)}")


def checkers(variant: Variant) -> int:
    """How many checkers a side has, which an ID leaves out."""
    return max(variant.start.checkers)


def complete_position(cells: list[int], totals: tuple[int, ...]) -> Position:
    """A position from the bars and points of a row: the missing checkers are borne off."""
    both, lead = sum(map(abs, cells)), sum(cells)
    own, other = (both + lead) // 2, (both - lead) // 2
    for count, total in (own, totals[0]), (other, totals[1]):
        if count > total:
            raise FormatError(f"a side has {count} checkers on the board, and plays with {total}")
    return Position((*cells, totals[0] - own, other - totals[1]))
