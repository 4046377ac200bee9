"""The rules and rulings of a match as named tags, both ways.

Each reader puts what its format says about them into tags. The writers store the tags for which
their format has no words.
"""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from typing import Any

from backgammon import events
from backgammon._base.errors import quote
from backgammon._board.position import Position
from backgammon._board.row import unpack
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.variant import (
    HYPERGAMMON,
    NACKGAMMON,
    TAVLA,
    TOURNAMENT,
    Variant,
    is_tavla,
    mirrored,
)
from backgammon.formats._record.entries import CubeTurn, Record, SetUp, Tag, Turning, digits

ON_OFF = ("Off", "On")

# Spelled as GNU Backgammon needs them. Other programs' "Backgammon" is the tournament game.
VARIATIONS = {
    "Backgammon": TOURNAMENT,
    "Tavla": TAVLA,
    "NackGammon": NACKGAMMON,
    "LongGammon": dataclasses.replace(TOURNAMENT, start=mirrored({24: 15})),
    "HyperGammon (3)": HYPERGAMMON,
    "HyperGammon (2)": dataclasses.replace(HYPERGAMMON, start=mirrored({24: 1, 23: 1})),
    "HyperGammon (1)": dataclasses.replace(HYPERGAMMON, start=mirrored({24: 1})),
}
_SWITCHES = {
    "Crawford": "crawford",
    "Jacoby": "jacoby",
    "Beaver": "beavers",
    "Cube": "cube",
    "Backgammons": "backgammons",
    "RollOffIsFirstRoll": "roll_off_is_first_roll",
    "WinnerStarts": "winner_starts",
}
_MEANINGS = dict.fromkeys(("on", "yes", "true", "1"), True)
_MEANINGS |= dict.fromkeys(("off", "no", "false", "0"), False)


def tag_key(name: str) -> str:
    """The key under which a tag is kept, however it is spelled."""
    return re.sub("[ _()-]", "", name).lower()


RULE_KEYS = frozenset(map(tag_key, (*_SWITCHES, "Variation", "Start")))
RULING_KEYS = frozenset(
    ("ending", "crawfordgame", "starter", "scoreset", "finalscore", "crawfordnext")
)
_OWN_KEYS = RULE_KEYS | RULING_KEYS | {"holds", "doubled", "comment"}
_OWN_KEYS |= {"player1", "player2", "exactname1", "exactname2"}
_KNOWN = {tag_key(name): variant for name, variant in VARIATIONS.items()}
_KNOWN |= {"standard": TOURNAMENT, "hypergammon": HYPERGAMMON}


def other_tags(
    tags: Iterable[tuple[str, str]], variant: Variant | None = None
) -> tuple[tuple[str, str], ...]:
    """The tags that are only carried along: all but those from which we take rules and names.

    A `CubeLimit` goes along unless it says, or the `variant` to be written has, no cube.
    """
    has_cube = variant is None or variant.cube
    return tuple(
        (name, value)
        for name, value in tags
        if tag_key(name) not in _OWN_KEYS
        and (tag_key(name) != "cubelimit" or (has_cube and value.strip() != "1"))
    )


def word(tags: dict[str, Tag], name: str) -> str:
    """A tag's value in lower case; empty if the tag is not there."""
    return tags.get(tag_key(name), Tag(0, "")).text.strip().lower()


def switch(tags: dict[str, Tag], name: str) -> bool | None:
    """The value of a tag that is on or off, if the tag is there."""
    return _MEANINGS.get(word(tags, name))


def read_variant(record: Record, given: Variant | None) -> tuple[Variant, list[tuple[int, str]]]:
    """The rules that the tags name or the games show, or else those given; and what is odd."""
    tags, oddities = record.tags, []
    variation = tags.get("variation", Tag(0, ""))
    named = _KNOWN.get(tag_key(variation.text))
    if named is None and variation.text.strip():
        message = f"the variation {quote(variation.text)} is unknown; read as backgammon"
        oddities.append((variation.line, message))
    rules: dict[str, Any] = {"start": named.start} if named else {}
    if named is TAVLA:
        rules["backgammons"] = False
    if (cube := stated_cube(record)) is not None:
        rules["cube"] = cube
    for name, field in _SWITCHES.items():
        if (is_on := switch(tags, name)) is not None:
            rules[field] = is_on
        elif word(tags, name):
            line, text = tags[tag_key(name)]
            oddities.append((line, f"the tag {name} is left out: {quote(text)} is not On or Off"))
    if given and given.cube != rules.get("cube", given.cube):
        given = None  # They are the rules of another game.
    variant = given or named or record.usual_rules
    if record.length or not rules.get("cube", variant.cube):
        # Some programs write their settings for money play into every file.
        rules["jacoby"] = rules["beavers"] = False
    elif _has(record, Turning.BEAVER):
        rules["beavers"] = True
    if start := tags.get("start"):
        cells = start.text.split()
        if not all(re.fullmatch(r"-?[0-9]{1,2}", cell) for cell in cells):
            cells = []
        rules["start"] = Position([int(cell) for cell in cells])
    return dataclasses.replace(variant, **rules), oddities


def stated_cube(record: Record) -> bool | None:
    """Whether there is a cube, if the tags say so or the games show it."""
    tags = record.tags
    if (is_on := switch(tags, "Cube")) is not None:
        return is_on
    # A variation other than these two names only the start: GNU Backgammon's may have no cube.
    named = _KNOWN.get(tag_key(word(tags, "Variation")))
    if named is TAVLA:
        return False
    entries = (entry for game in record.games for entry in game.entries)
    if any(isinstance(entry, CubeTurn) for entry in entries):
        return True
    if limit := word(tags, "CubeLimit"):
        return limit != "1"
    set_ups = (e for game in record.games for e in game.entries if isinstance(e, SetUp))
    is_turned = any(set_up.cube not in (None, CENTRED) for set_up in set_ups)
    return True if is_turned or named is TOURNAMENT else None


def variation_of(variant: Variant) -> str:
    """The name of the nearest variation."""
    name = next((n for n, v in VARIATIONS.items() if v.start == variant.start), "Backgammon")
    return "Tavla" if name == "Backgammon" and is_tavla(variant) else name


def variant_tags(variant: Variant, *, is_money: bool, is_silent: bool) -> Iterator[tuple[str, str]]:
    """The nearest variation, and a tag for each rule that differs from it.

    A file that was silent about the cube stays so, for it may not have had one.
    """
    name = variation_of(variant)
    base = VARIATIONS[name]
    if not (is_silent and base is TOURNAMENT):
        yield "Variation", name
    # Other programs have defaults of their own for these.
    always: tuple[str, ...] = ("jacoby", "beavers") if is_money else ("crawford",)
    if not is_silent and base not in (TOURNAMENT, TAVLA):
        always += ("cube",)
    for tag, field in _SWITCHES.items():
        if field in always or getattr(variant, field) != getattr(base, field):
            yield tag, ON_OFF[getattr(variant, field)]
    if not variant.cube:
        yield "CubeLimit", "1"
    if variant.start != base.start:
        yield "Start", start_text(variant.start)


def start_text(start: Position) -> str:
    """The value of the tag ``Start``."""
    return " ".join(map(str, unpack(bytes(start))))


def game_tags(game: Game, *, follows_a_game: bool = False) -> dict[str, str]:
    """What a game's turns and points do not show."""
    state, tags = game.state, {}
    if game.result and game.result.win is None:
        tags["Ending"] = "Ruling"
    # A reader works the Crawford game out from the game before, if there is one.
    if not follows_a_game and max(state.score) + 1 == state.match_length != 1:
        tags["CrawfordGame"] = ON_OFF[state.is_crawford]
    if state.is_opening and not state.needs_roll_off:
        tags["Starter"] = str(state.turn)
    return tags


def ruling_tags(match: Match) -> list[dict[str, str]]:
    """The tags of each game in turn; with no game, those of the match."""
    tags: list[dict[str, str]] = []
    previous = None
    for entry in match.history:
        if isinstance(entry, Game):
            tags.append(game_tags(entry, follows_a_game=isinstance(previous, Game)))
            if isinstance(previous, events.ScoreSet):
                tags[-1]["ScoreSet"] = "On"
        elif isinstance(entry, events.GameAbandoned):
            tags[-1]["Ending"] = "Abandoned"
        previous = entry
    tags = tags or [{}]
    if not isinstance(previous, Game | events.GameAbandoned) and (previous or any(match.score)):
        tags[-1]["FinalScore"] = "-".join(map(digits, match.score))
        tags[-1]["CrawfordNext"] = ON_OFF[match.is_crawford]
    return tags


def _has(record: Record, action: Turning) -> bool:
    return any(game.first(action) for game in record.games)
