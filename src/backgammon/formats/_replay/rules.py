"""The rules that a file was played by, where its tags do not say or are wrong. For every format."""

import dataclasses

from backgammon._native.step_rules import is_crawford_next
from backgammon._rules.cube import CENTRED
from backgammon._rules.match import Match
from backgammon._rules.variant import BACKGAMMON, Variant, describe
from backgammon.formats._replay.tags import ON_OFF, looks_like_galaxy_money, switch
from backgammon.formats._replay.written import Tag, WrittenGame, WrittenMatch


def read_galaxy_money(written: WrittenMatch, given: Variant | None) -> bool:
    """Backgammon Galaxy, whose matches are of odd lengths, writes a money game as an even one.

    Makes such a match a money session, and says whether it was one. There, a gammon with the cube
    centred pays 1, which is the Jacoby rule.
    """
    is_match = switch(written.tags, "Money") is False or switch(written.tags, "Crawford") is False
    if is_match or not looks_like_galaxy_money(written.length, written.notes):
        return False
    written.length = 0
    written.tags["jacoby"] = Tag(written.line, ON_OFF[given.jacoby if given else True])
    return True


def begins_with_crawford(written: WrittenMatch, first: WrittenGame, variant: Variant) -> bool:
    """Whether the file begins with the Crawford game.

    At match point it does, unless its first game has a double or a tag that says otherwise.
    """
    if not is_crawford_next(variant.crawford, written.length or None, first.score or (0, 0)):
        return False
    return switch(first.tags, "CrawfordGame") is not False and cube_turned_at(first) is None


def is_past_crawford(match: Match, score: tuple[int, int]) -> bool:
    """Whether the last game was at match point, and the trailer has gained since.

    That game was then played to its end, even if the file has no result for it.
    """
    if not match.games:
        return False
    (trailed, now_trails), (led, now_leads) = sorted(
        zip(match.games[-1].state.score, score, strict=True)
    )
    return led + 1 == now_leads + 1 == match.length and now_trails > trailed


def cube_turned_at(game: WrittenGame) -> int | None:
    """The first line that shows the cube in play."""
    set_up, _ = game.opening()
    if set_up and set_up.cube not in (None, CENTRED):
        return set_up.line
    double = game.first_turns().get("double")
    return double.line if double else None


def why_unused(given: Variant, used: Variant, *, is_exact: bool = False) -> str:
    """What to report if a file overrules the caller's variant; otherwise empty.

    A file may add a rule, such as beavers or another start, unless the two must be the same.
    """
    names = (field.name for field in dataclasses.fields(given))
    overruled = [
        name
        for name in names
        if getattr(given, name) != getattr(used, name)
        if is_exact or name == "cube" or getattr(given, name) != getattr(BACKGAMMON, name)
    ]
    why = f"the variant that was given ({describe(given)}) cannot be used as it is"
    return f"{why}: the file's own rules stand for {', '.join(overruled)}" if overruled else ""
