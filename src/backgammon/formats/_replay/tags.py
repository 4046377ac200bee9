"""The rules and rulings of a match as named tags, both ways.

Each reader puts what its format says about them into tags. The writers store the tags for which
their format has no words.
"""

import dataclasses
import functools
import re
from collections.abc import Iterator
from typing import Any

from backgammon import events
from backgammon._base.errors import FormatError, quote
from backgammon._board.position import Position
from backgammon._board.row import unpack
from backgammon._board.win import Win
from backgammon._rules import variant as presets
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.notes import Notes
from backgammon._rules.state import GameState, offers_made
from backgammon._rules.variant import MOST_DOUBLINGS, TAVLA, TOURNAMENT, Variant, is_tavla, mirrored
from backgammon.formats._ids import changed
from backgammon.formats._replay.entries import CubeTurn, SetUp
from backgammon.formats._replay.turns import other_entries
from backgammon.formats._replay.written import Tag, WrittenGame, WrittenMatch, digits

ON_OFF = ("Off", "On")
# eXtreme Gammon and others cannot say that there is no limit, and write this.
NO_LIMIT = 1024

# Spelled as GNU Backgammon needs them. Other programs' "Backgammon" is the tournament game.
VARIATIONS = {
    "Backgammon": TOURNAMENT,
    "Tavla": TAVLA,
    "NackGammon": presets.NACKGAMMON,
    "LongGammon": dataclasses.replace(TOURNAMENT, start=mirrored({24: 15})),
    "HyperGammon (3)": presets.HYPERGAMMON,
    "HyperGammon (2)": dataclasses.replace(presets.HYPERGAMMON, start=mirrored({24: 1, 23: 1})),
    "HyperGammon (1)": dataclasses.replace(presets.HYPERGAMMON, start=mirrored({24: 1})),
}
SWITCHES = {
    "Crawford": "crawford",
    "Jacoby": "jacoby",
    "Beaver": "beavers",
    "Raccoon": "raccoons",
    "Cube": "cube",
    "Backgammons": "backgammons",
    "RollOffIsFirstRoll": "roll_off_is_first_roll",
    "WinnerStarts": "winner_starts",
}
# SGF writes a space for a character that it has no place for, and ends a name at a colon.
_NO_PART_OF_KEY = re.compile(r"[\s\x00-\x1f\ud800-\udfff_()-]|:.*", re.DOTALL)
MEANINGS = dict.fromkeys(("on", "yes", "true", "1"), True)
MEANINGS |= dict.fromkeys(("off", "no", "false", "0"), False)


@functools.lru_cache(256)
def tag_key(name: str) -> str:
    """The key under which a tag is kept, however it is spelled."""
    return _NO_PART_OF_KEY.sub("", name).lower()


_RESIGNED = {f"resigned {win.name.lower()}": win for win in Win}
# After a beaver, these go on with the cube as it shows.
_TAKE_A_BEAVER = (
    *(events.Rolled, events.Accepted),
    *(events.Adjudicated, events.Forfeited, events.TimedOut),
)
_KNOWN = {tag_key(name): variant for name, variant in VARIATIONS.items()}
_KNOWN |= {"standard": TOURNAMENT, "hypergammon": presets.HYPERGAMMON}


def is_variation(name: str) -> bool:
    """Whether the name is that of a variation that we know."""
    return tag_key(name) in _KNOWN


def word(tags: dict[str, Tag], name: str) -> str:
    """A tag's value in lower case; empty if the tag is not there."""
    tag = tags.get(tag_key(name)) if tags else None
    return tag.text.strip().lower() if tag else ""


def switch(tags: dict[str, Tag], name: str) -> bool | None:
    """The value of a tag that is on or off, if the tag is there."""
    return MEANINGS.get(word(tags, name))


def resigned_win(game: WrittenGame) -> Win | None:
    """What the resignation that ended the game offered, if its tag says so."""
    return _RESIGNED.get(word(game.tags, "Ending"))


def _number(tags: dict[str, Tag], name: str) -> int | None:
    text = word(tags, name)
    return int(text) if text and re.fullmatch("[0-9]{1,19}", text) else None


def opening_cube(written: WrittenMatch, game: WrittenGame, double: CubeTurn | None) -> int:
    """The cube after the automatic doubles of a money game, whose first double is given."""
    set_up, _ = game.opening()
    is_late = written.holds == "Position" or (written.holds == "Game" and set_up and set_up.board)
    if written.length or (is_late and not game.tags.keys() & {"fromopening", "openingcube"}):
        return 1
    if set_up and set_up.cube:
        value = 1 if set_up.cube.owner else set_up.cube.value
    else:
        value = _number(game.tags, "OpeningCube") or ((double and double.value) or 2) // 2
    return value if value.bit_count() == 1 and value <= 1 << MOST_DOUBLINGS else 1


def read_variant(
    written: WrittenMatch, given: Variant | None
) -> tuple[Variant, list[tuple[int, str]]]:
    """The rules that the tags name or the games show, or else those given; and what is odd."""
    tags, oddities = written.tags, []
    variation = tags.get("variation", Tag(0, ""))
    named = _KNOWN.get(tag_key(variation.text))
    if named is None and variation.text.strip():
        message = f"the variation {quote(variation.text)} is unknown; read as backgammon"
        oddities.append((variation.line, message))
    rules: dict[str, Any] = {"start": named.start} if named else {}
    if named is TAVLA:
        rules["backgammons"] = False
    if (cube := stated_cube(written)) is not None:
        rules["cube"] = cube
    for name, field in SWITCHES.items():
        if (is_on := switch(tags, name)) is not None:
            rules[field] = is_on
    if given and not given.cube and not _uses_cube(written):
        # A site may write the same tags for every game. Only a double proves that there was a cube,
        # and without one the Crawford rule does nothing.
        rules.pop("cube", None)
        rules.pop("crawford", None)
    if given and given.cube != rules.get("cube", given.cube):
        given = None  # The given variant is for another kind of game.
    variant = given or named or written.usual_rules
    has_cube = rules.get("cube", variant.cube)
    if written.length or not has_cube:
        # Some programs write their settings for money play into every file.
        rules |= {"jacoby": False, "beavers": False, "raccoons": False, "automatic_doubles": 0}
    else:
        rules |= _money_rules(written, variant, rules.get("beavers"), rules.get("raccoons"))
    limit = _number(tags, "CubeLimit") or 0
    if has_cube and limit > 1 and (limit != NO_LIMIT or switch(tags, "CubeStops")):
        rules["cube_limit"] = 1 << min(limit.bit_length() - 1, MOST_DOUBLINGS)
    if start := tags.get("start"):
        rules["start"] = Position([int(cell) for cell in start.text.split()])
    return changed(variant, **rules), oddities


def _money_rules(
    written: WrittenMatch, variant: Variant, beavers: bool | None, raccoons: bool | None
) -> dict[str, Any]:
    """What the games show comes first, then the tags, and then the `variant`."""
    beavers = variant.beavers if beavers is None else beavers
    raccoons = beavers and variant.raccoons if raccoons is None else raccoons
    agreed = _number(written.tags, "AutomaticDoubles")
    doubles = agreed = variant.automatic_doubles if agreed is None else agreed
    for game in written.games:
        turns = game.first_turns()
        raccoons, beavers = raccoons or "raccoon" in turns, beavers or "beaver" in turns
        double = turns.get("double")
        shown = opening_cube(written, game, double).bit_length() - 1
        doubles = max(doubles, shown)
        if shown > agreed and double and double.value:
            why = "the first double goes to 2, unless automatic doubles came before it; read so"
            game.oddities.append((double.line, f"{quote(str(double))}: {why}"))
    return {"beavers": beavers or raccoons, "raccoons": raccoons, "automatic_doubles": doubles}


def stated_cube(written: WrittenMatch) -> bool | None:
    """Whether there is a cube, if the tags say so or the games show it."""
    tags = written.tags
    if (is_on := switch(tags, "Cube")) is not None:
        return is_on
    # A variation other than these two names only the start: GNU Backgammon's may have no cube.
    named = _KNOWN.get(tag_key(word(tags, "Variation")))
    if named is TAVLA:
        return False
    if _uses_cube(written):
        return True
    if limit := word(tags, "CubeLimit"):
        return limit != "1"
    return True if named is TOURNAMENT else None


def _uses_cube(written: WrittenMatch) -> bool:
    return any(
        type(entry) is CubeTurn or (type(entry) is SetUp and entry.cube not in (None, CENTRED))
        for game in written.games
        for entry in other_entries(game.entries)
    )


def variation_of(variant: Variant) -> str:
    """The name of the nearest variation."""
    name = next((n for n, v in VARIATIONS.items() if v.start == variant.start), "Backgammon")
    return "Tavla" if name == "Backgammon" and is_tavla(variant) else name


def looks_like_galaxy_money(length: int, notes: Notes) -> bool:
    sites = [notes.place, *(value for name, value in notes.tags if name.lower() == "site")]
    is_galaxy = any("backgammongalaxy" in re.sub("[^a-z]", "", site.lower()) for site in sites)
    return is_galaxy and length > 0 and length % 2 == 0


def variant_tags(variant: Variant, length: int, notes: Notes) -> Iterator[tuple[str, str]]:
    """The nearest variation, and a tag for each rule that differs from it.

    A file that was silent about the cube stays so, for it may not have had one.
    """
    name, is_silent = variation_of(variant), notes.cube_is_assumed
    base = VARIATIONS[name]
    if not (is_silent and base is TOURNAMENT):
        yield "Variation", name
    # Other programs have defaults of their own for these.
    always: tuple[str, ...] = ("crawford",) if length else ("jacoby", "beavers")
    if not is_silent and base not in (TOURNAMENT, TAVLA):
        always += ("cube",)
    for tag, field in SWITCHES.items():
        if field in always or getattr(variant, field) != getattr(base, field):
            yield tag, ON_OFF[getattr(variant, field)]
    if not variant.cube:
        yield "CubeLimit", "1"
    elif variant.cube_limit:
        yield "CubeLimit", str(variant.cube_limit)
        if variant.cube_limit == NO_LIMIT:
            yield "CubeStops", "On"
    if looks_like_galaxy_money(length, notes):
        yield "Money", "Off"
    if variant.automatic_doubles:
        yield "AutomaticDoubles", str(variant.automatic_doubles)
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
    elif game.result and (offer := _accepted_offer(game)):
        tags["Ending"] = f"Resigned {offer.win.name.lower()}"
    if game.variant.beavers and (numbers := " ".join(_unanswered_beavers(game))):
        tags["Unanswered"] = numbers
    # A reader works the Crawford game out from the game before, if there is one.
    if not follows_a_game and max(state.score) + 1 == state.match_length != 1:
        tags["CrawfordGame"] = ON_OFF[state.is_crawford]
    if state.is_opening and not state.needs_roll_off:
        tags["Starter"] = str(state.turn)
    return tags


def lone_game_tags(game: Game) -> dict[str, str]:
    """The tags of a game that belongs to no match, and so may start anywhere."""
    record, tags = record_of(game), game_tags(game)
    start = record.start
    tags |= sides_tag(start)
    given = offers_made(start) + bool(start.dice)
    given += record.count == 1 and isinstance(record.event_at(0), events.Accepted)
    if start.is_opening and start.cube.owner is None:
        tags["FromOpening"] = "On"
        given += start.position != start.variant.start
    if not start.is_opening and not any(isinstance(e, events.Rolled) for e in game.history):
        tags["Starter"] = str(start.turn)
    return tags | ({"StartsAfter": str(given)} if given else {})


def sides_tag(state: GameState) -> dict[str, str]:
    """In a variant with unequal sides, a board does not show who has the starter's checkers."""
    return {"SidesSwapped": "On"} if state.position.checkers != state.variant.start.checkers else {}


def check_checkers(state: GameState, what: str) -> None:
    """Refuse a state whose borne-off checkers a reader could not work out."""
    if sorted(state.position.checkers) != sorted(state.variant.start.checkers):
        raise FormatError(f"{what} holds only positions with all the checkers of their variant")


def _accepted_offer(game: Game) -> events.Resigned | None:
    """The resignation that ended the game, unless a reader only inferred it."""
    record = record_of(game)
    if not (record.count and isinstance(record.event_at(record.count - 1), events.Accepted)):
        return None
    offer = record.event_at(record.count - 2) if record.count > 1 else record.start.resignation
    return offer if isinstance(offer, events.Resigned) and offer.is_recorded else None


def _unanswered_beavers(game: Game) -> Iterator[str]:
    """The number of each beaver for which a file has a take that nobody made."""
    record = record_of(game)
    number = int(offers_made(record.start) > 1)
    for index, event in enumerate(game.history):
        number += isinstance(event, events.Beavered)
        if number and takes_beaver(record.state_at(index), event):
            yield str(number)


def after_roll_off(game: Game) -> GameState:
    """The state in which the game's turns begin."""
    record = record_of(game)
    states = map(record.state_at, range(record.count))
    return next((state for state in states if not state.needs_roll_off), record.state)


def takes_beaver(state: GameState, event: events.Event | None) -> bool:
    """Whether the event takes a beaver without an answer, which a file must then write."""
    return state.beaver_pending and isinstance(event, _TAKE_A_BEAVER)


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
