"""A match as a transcript, laid out as GNU Backgammon and eXtreme Gammon read it."""

import bisect
import itertools
from collections.abc import Iterator
from typing import TypeAlias

from backgammon import events
from backgammon._base.errors import FormatError
from backgammon._board.position import Position
from backgammon._board.row import BAR, OFF
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.notes import Note, Notes
from backgammon._rules.player import Player
from backgammon._rules.state import GameState
from backgammon.formats._ids import check_fits
from backgammon.formats._mat.header import safe_name, tag_line, write_names, write_notes
from backgammon.formats._mat.places import Moves, Place, Spot
from backgammon.formats._mat.positions import write_record, write_set_pos
from backgammon.formats._replay.remarks import by_decision
from backgammon.formats._replay.tags import (
    after_roll_off,
    check_checkers,
    game_tags,
    lone_game_tags,
    ruling_tags,
    takes_beaver,
    variant_tags,
)
from backgammon.formats._replay.turns import spell_turns
from backgammon.formats._replay.written import MAX_GAMES, MAX_LENGTH, digits

# The longest play, four hits such as 25/24*, takes 31 characters with its dice.
_WIDTH = 34
_MARGIN, _BLANK = " " * 5, " " * _WIDTH
# One move for each die, with 25 for the bar and 0 for off: the form that all programs read.
_MOVES = [
    [[f" {source}/{max(source - die, OFF)}{hit}" for hit in ("", "*")] for die in range(7)]
    for source in range(BAR + 1)
]

# Each action's word, and by how much it multiplies the cube.
_CUBE_WORDS = {
    events.Doubled: ("Doubles", 2),
    events.Beavered: ("Beavers", 4),
    events.Raccooned: ("Raccoons", 2),
    events.Took: ("Takes", 0),
    events.Dropped: ("Drops", 0),
}

# A player's column, or None for a line of its own; the text; and the index of its last event.
_Cell: TypeAlias = tuple[int | None, str, int]


def write(loaded: Match | Game, notes: Notes) -> Iterator[str]:
    """The parts of the transcript, each of one line or more."""
    names = safe_name(loaded.players[0], 0), safe_name(loaded.players[1], 1)
    is_lone = isinstance(loaded, Game) and _starts_from_position(loaded)
    if isinstance(loaded, Game):
        _check_start(loaded)
        played, length = [loaded], loaded.state.match_length or 0
        all_tags = [lone_game_tags(loaded) if is_lone else game_tags(loaded)]
    else:
        played, length, all_tags = list(loaded.games), loaded.length or 0, ruling_tags(loaded)
    check_fits(length, MAX_LENGTH, "a match length", "a transcript")
    check_fits(len(played), MAX_GAMES, "games", "a transcript")
    games = [(game, _cells(game, names)) for game in played]
    noted = by_decision(notes)
    comments = (
        (number, place, comment)
        for number in sorted(noted)
        for place, comment in _comments(*games[number - 1], noted[number])
    )
    yield from write_names(loaded.players)
    yield from itertools.starmap(tag_line, variant_tags(loaded.variant, length, notes))
    if is_lone:
        yield tag_line("Holds", "Game")
    # GNU Backgammon warns of each tag within a game, so those of ordinary games stand here.
    for number, tags in enumerate(all_tags, 1):
        for name, value in list(tags.items()):
            if name == "Unanswered" or value.startswith("Resigned"):
                yield tag_line(f"Game {number} {name}", tags.pop(name))
    yield from write_notes(notes, loaded.variant, comments)
    yield ""
    yield f" {length} point match"
    for number, tags in enumerate(all_tags, 1):
        if games:
            yield ""
            yield f" Game {number}"
            yield _game(*games[number - 1], names)
            if (cube := after_roll_off(games[number - 1][0]).cube) != CENTRED:
                tags["OpeningCube"] = str(cube.value)
        yield from itertools.starmap(tag_line, tags.items())


def _starts_from_position(game: Game) -> bool:
    start = record_of(game).start
    return not start.is_opening or start.position != start.variant.start or bool(start.resignation)


def _check_start(game: Game) -> None:
    start = record_of(game).start
    check_checkers(start, "a transcript")
    made = (event for event in game.history if isinstance(event, events.Doubled | events.Rolled))
    doubles_first = not start.dice and isinstance(next(made, None), events.Doubled)
    is_turned = start.cube.owner or start.cube.value > 1 << start.variant.automatic_doubles
    if is_turned or start.double_pending or doubles_first:
        raise FormatError("a transcript cannot begin with the cube in play: write SGF instead")


def _comments(
    game: Game, cells: list[_Cell], notes: dict[int, Note]
) -> Iterator[tuple[Place, str]]:
    """Each comment, after its place. That of an event with no cell is the next event's place."""
    spots, ends, move, position = list[Spot](), list[int](), 1, 1
    rolls = [index for index, event in enumerate(game.history) if type(event) is events.Rolled]
    for column, text, end in cells:
        roll = bisect.bisect_right(rolls, end) - 1
        if text[0].isdecimal() and roll >= 0:
            spots.append(("roll", move))
            ends.append(rolls[roll])
        spots.append(("position", position) if column is None else ("move", move))
        ends.append(end)
        move, position = move + (column is not None), position + (column is None)
    spots.append(("move", move))
    moves = Moves(((column, text) for column, text, _ in cells if column is not None), position - 1)
    for index, note in sorted(notes.items()):
        if note.comment:
            yield moves.place(*spots[bisect.bisect_left(ends, index)]), note.comment


def _game(game: Game, cells: list[_Cell], names: tuple[str, str]) -> str:
    state = game.state
    left, right = (f"{names[player]} : {digits(state.score[player])}" for player in Player)
    lines = [f" {left:<{_WIDTH + 2}}  {right}"]
    number, right_is_free = 0, False
    for column, text, _ in cells:
        if column is None:
            lines.append(text)
        elif column == 1 and right_is_free:
            lines[-1] += text
        else:
            number += 1
            # The padding stays: GNU Backgammon misreads a short row that has only a left entry.
            row = _BLANK + text if column == 1 else f"{text}  ".ljust(_WIDTH)
            lines.append(f"{number:3}) {row}")
        right_is_free = column == 0
    if result := game.result:
        wins = f" Wins {digits(result.points)} point{'s' * (result.points > 1)}"
        if state.match_length and state.score[result.winner] + result.points >= state.match_length:
            wins += " and the match"
        if result.winner is Player.BLACK and right_is_free:
            lines[-1] += wins
        else:
            lines.append(_MARGIN + _BLANK * result.winner + wins)
    return "\n".join(lines)


def _cells(game: Game, names: tuple[str, str]) -> list[_Cell]:
    """What each player did, with a roll and its play as one cell."""
    record, cells = record_of(game), list[_Cell]()
    start = record.start

    def set_pos(position: Position, state: GameState, index: int) -> None:
        state = after_roll_off(game) if state.needs_roll_off else state
        board = position.flip() if state.turn is Player.BLACK else position
        cells.append((None, write_set_pos(board, state.cube), index))

    if _starts_from_position(game):
        set_pos(start.position, start, -1)
    unplayed: tuple[int, str] | None = None
    if start.dice:
        unplayed = start.turn, "".join(map(str, start.dice))
    for index, player, dice, moves in spell_turns(record, [_MOVES, _MOVES], "", every_roll=False):
        if moves is not None:
            cells.append((player, f"{dice}:{moves}", index))
            unplayed = None
            continue
        state, event = record.state_at(index), record.event_at(index)
        if takes_beaver(state, event):
            # Without an answer to the beaver, GNU Backgammon loses the rest of the file.
            cells.append((state.turn, " Takes", index - 1))
        if type(event) in _CUBE_WORDS:
            word, times = _CUBE_WORDS[type(event)]
            value = f" => {digits(state.cube.value * times)}" if times else ""
            cells.append((player, f" {word}{value}", index))
        elif type(event) is events.Rolled:
            unplayed = player, dice
        elif type(event) is events.PositionSet and unplayed:
            cells.append((player, f"{dice}: {write_record(state, event.position, names)}", index))
            unplayed = None
        elif type(event) is events.PositionSet:
            set_pos(event.position, state, index)
    if unplayed:
        cells.append((unplayed[0], f"{unplayed[1]}: ????", record.count))
    return cells
