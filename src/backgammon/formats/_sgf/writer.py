"""A match, a game or a position as SGF, in the form that GNU Backgammon writes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from backgammon import events
from backgammon._board.position import Play, Position
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.notes import Note, Notes
from backgammon._rules.player import DEFAULT_NAMES, Player
from backgammon._rules.scoring import Ending
from backgammon._rules.state import GameState, cube_before_offers, offers_made
from backgammon.formats._ids import check_fits
from backgammon.formats._replay import tags as rulings
from backgammon.formats._replay.own_tags import tags_to_write
from backgammon.formats._replay.remarks import by_decision, merged
from backgammon.formats._replay.turns import spell_turns
from backgammon.formats._replay.written import MAX_GAMES, MAX_LENGTH, digits
from backgammon.formats._sgf import analysis, points
from backgammon.formats._sgf.points import COLOURS
from backgammon.formats._sgf.reader import FACTS, NO_GAME, RATINGS, READ, TAGS, VARIATIONS
from backgammon.formats._sgf.syntax import prop

_WHAT = "an SGF file"
_CUBE_WORDS: dict[type, str] = {events.Took: "take", events.Dropped: "drop"}
_CUBE_WORDS |= dict.fromkeys((events.Doubled, events.Beavered, events.Raccooned), "double")
_NO_NOTE = Note(0, 0)
_PROPERTY = re.compile("[A-Z]{1,2}")
_RATINGS = {tag: name for name, tag in RATINGS.items()}


def write(loaded: Match | Game | GameState, notes: Notes) -> Iterator[str]:
    """A tree for each game."""
    noted = by_decision(notes)
    if isinstance(loaded, GameState) and loaded.result and not loaded.position.is_over:
        # Only a game has a place for a result that the board does not show.
        loaded = Game.from_state(loaded, players=notes.players)
    elif isinstance(loaded, Game) and _is_a_position(loaded, notes):
        notes = replace(notes, players=loaded.players)
        loaded = loaded.state
    if isinstance(loaded, GameState):
        tags = {"Holds": "Position"} | ({"Doubled": "On"} if loaded.double_pending else {})
        tags |= rulings.sides_tag(loaded)
        root = _root(loaded, notes.players or DEFAULT_NAMES, 0, tags, notes)
        yield _tree(root, _position(loaded, noted.get(1, {}).get(0, _NO_NOTE)))
        return
    if isinstance(loaded, Game):
        games, all_tags, holds = [loaded], [rulings.lone_game_tags(loaded)], "Game"
    else:
        games, all_tags, holds = list(loaded.games), rulings.ruling_tags(loaded), "Match"
        check_fits(len(games), MAX_GAMES, "games", _WHAT)
        if not games:
            # The rules have no other place than a game's first node.
            empty = Match(loaded.length, variant=loaded.variant)
            games, holds = [empty.new_game()], NO_GAME
    all_tags[0]["Holds"] = holds
    for number, (game, tags) in enumerate(zip(games, all_tags, strict=True)):
        root = _root(game.state, loaded.players, number, tags, notes)
        if (start := rulings.after_roll_off(game)).is_opening and start.cube.value > 1:
            root += prop("CV", digits(start.cube.value))
        if result := game.result:
            resigned = "" if result.ending in (Ending.BEAR_OFF, Ending.DROP) else "R"
            root += prop("RE", f"{COLOURS[result.winner]}+{digits(result.points)}{resigned}")
        yield _tree(root, () if holds == NO_GAME else _game(game, noted.get(number + 1, {})))


def _is_a_position(game: Game, notes: Notes) -> bool:
    """Whether nothing has happened yet, and the notes are a position's: its names or analysis.

    In a game, SGF has a place for analysis only on an action that was made.
    """
    return not (record_of(game).count or game.is_over) and bool(
        notes.players or any(note.candidates or note.cube for note in notes.decisions)
    )


def _tree(root: str, nodes: Iterable[str]) -> str:
    return "(;" + "\n;".join([root, *nodes]) + ")\n"


def _root(
    state: GameState, players: tuple[str, str], number: int, tags: dict[str, str], notes: Notes
) -> str:
    length, variant = state.match_length or 0, state.variant
    check_fits(length, MAX_LENGTH, "a match length", _WHAT)
    rulings.check_checkers(state, _WHAT)
    white, black = map(digits, state.score)
    root = f"FF[4]GM[6]CA[UTF-8]MI[length:{length}][game:{number}][ws:{white}][bs:{black}]"
    root += prop("PW", players[0]) + prop("PB", players[1])
    others = []
    if number == 0:
        for name, value in tags_to_write(notes, variant, _fits):
            own_name = _RATINGS.get(name, name)
            if _PROPERTY.fullmatch(own_name) and own_name not in READ and name not in RATINGS:
                root += prop(own_name, value)
            else:
                others.append(f"{name}:{value}")
        root += prop("DT", notes.date.isoformat()) if notes.date else ""
        facts = {name: getattr(notes, field) for name, field in FACTS.items()}
        root += "".join(prop(name, fact) for name, fact in facts.items() if fact)
        own = rulings.variant_tags(variant, length, notes)
        tags = dict(own) | tags
    variation = rulings.variation_of(variant)
    rules = {
        "NoCube": not variant.cube,
        "Crawford": length > 0 and variant.crawford,
        "CrawfordGame": state.is_crawford,
        "Jacoby": variant.jacoby,
        **{rule: name == variation for rule, name in VARIATIONS.items()},
    }
    if any(rules.values()):
        root += prop("RU", ":".join(rule for rule, applies in rules.items() if applies))
    texts = [f"{name}:{text}" for name, text in tags.items()] + others
    return root + (prop(TAGS, *texts) if texts else "")


def _fits(name: str, _value: str) -> bool:
    """Whether a tag's name can stand before the colon in a value of `TAGS`."""
    return ":" not in name and name.isprintable()


def _position(state: GameState, note: Note) -> Iterator[str]:
    yield from _set_up(state)
    colour, cube = COLOURS[state.turn], analysis.write_cube(note.cube, state)
    dice = "".join(map(str, state.dice or ()))
    # As in GNU Backgammon's own files, an action that nobody made carries the analysis.
    if dice and note.candidates and not (best := note.candidates[0].play).is_pass:
        yield _play(state, dice, best, note) + cube
    elif dice:
        yield f"PL[{colour}]DI[{dice}]{cube}{_remarks(note)}"
    elif offers_made(state) > 1:
        *offers, last = _offers(state)
        yield from (*offers, last + _remarks(note))
    elif state.double_pending or cube:
        yield f"{colour}[double]{cube}{_remarks(note)}"
    elif note.comment:
        yield prop("C", note.comment)


def _game(game: Game, notes: dict[int, Note]) -> Iterator[str]:
    record, start = record_of(game), rulings.after_roll_off(game)
    name = rulings.variation_of(start.variant)
    usual = rulings.VARIATIONS[name if name in VARIATIONS.values() else "Backgammon"].start
    if not start.is_opening or start.cube.owner or record.start.position != usual:
        yield from _set_up(start, record.start.position)
    yield from _offers(start)
    # A roll waits for its play, with the analysis of the cube before it.
    roller, dice, no_double = start.turn, "".join(map(str, start.dice or ())), ""
    # The comments and luck on events between a roll and its play, which have no nodes, wait too.
    waiting: list[Note] = []
    turns = spell_turns(record, points.MOVES, "", every_roll=bool(notes))
    for index, side, thrown, moves in [*turns, (record.count, 0, "", None)]:
        if moves is not None and index not in notes and not waiting:
            yield f"{COLOURS[side]}[{thrown}{moves}]{no_double}"
            dice = no_double = ""
            continue
        state, note = record.state_at(index), notes.get(index, _NO_NOTE)
        event = record.event_at(index) if index < record.count else None
        if rulings.takes_beaver(state, event):
            cube = analysis.write_cube(note.cube, state)
            yield f"{COLOURS[state.turn]}[take]{cube}{_remarks(note)}"
            note = _NO_NOTE
        if dice and isinstance(event, events.Played | events.PositionSet | None):
            note, waiting = merged([*waiting, note]), []
        elif dice:
            waiting += [Note(1, index, note.comment, luck=note.luck)] if index in notes else []
            continue
        if event and type(event) in _CUBE_WORDS:
            action = f"{COLOURS[side]}[{_CUBE_WORDS[type(event)]}]"
            yield action + analysis.write_cube(note.cube, state) + _remarks(note)
            continue
        match event:
            case events.Rolled(roller):
                dice, no_double = thrown, analysis.write_cube(note.cube, state)
                no_double += analysis.write_mark(note.mark, analysis.MISSED_DOUBLE)
            case events.Played(_, play):
                yield _play(state, thrown, play, note) + no_double
                dice = ""
                continue
            case events.PositionSet(player, position):
                if dice:
                    yield f"PL[{COLOURS[player]}]DI[{dice}]{no_double}{_remarks(note)}"
                    player, dice, note = player.opponent, "", _NO_NOTE
                board = _board(position, start.turn if state.is_opening else player)
                yield board + (prop("C", note.comment) if note.comment else "")
                continue
            case None if dice:
                yield f"PL[{COLOURS[roller]}]DI[{dice}]{no_double}{_remarks(note)}"
                continue
        if note.comment:
            yield prop("C", note.comment)


def _set_up(state: GameState, position: Position | None = None) -> Iterator[str]:
    yield _board(position or state.position, state.turn)
    if (cube := cube_before_offers(state)) != CENTRED:
        yield prop("CV", digits(cube.value))
        yield prop("CP", "c" if cube.owner is None else COLOURS[cube.owner].lower())


def _offers(state: GameState) -> list[str]:
    """The double, the beaver and the raccoon that lead to this state."""
    return [f"{COLOURS[state.turn ^ n % 2]}[double]" for n in range(offers_made(state))]


def _board(position: Position, mover: Player) -> str:
    as_white_sees = position if mover is Player.WHITE else position.flip()
    return f"PL[{COLOURS[mover]}]{points.write_board(as_white_sees)}"


def _play(state: GameState, dice: str, play: Play, note: Note) -> str:
    node = prop(COLOURS[state.turn], dice + points.write_moves(play, state.turn))
    return node + analysis.write_candidates(note.candidates, play, state) + _remarks(note)


def _remarks(note: Note) -> str:
    text = analysis.write_mark(note.mark, analysis.MARK) + analysis.write_luck(note.luck)
    return text + (prop("C", note.comment) if note.comment else "")
