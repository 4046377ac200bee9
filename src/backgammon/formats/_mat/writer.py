"""A match as a transcript, laid out as GNU Backgammon and eXtreme Gammon read it."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from backgammon import events
from backgammon._base.errors import FormatError
from backgammon._board.position import Play
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.notes import Note, Notes
from backgammon._rules.player import Player
from backgammon._rules.replay import perform, start_of
from backgammon.formats._ids import check_fits
from backgammon.formats._mat.header import safe_name, tag_line, write_names, write_notes
from backgammon.formats._mat.positions import write_record, write_set_pos
from backgammon.formats._record.entries import MAX_GAMES, MAX_LENGTH, digits
from backgammon.formats._record.remarks import by_decision
from backgammon.formats._record.tags import after_roll_off, ruling_tags, takes_beaver, variant_tags

# The longest play, four hits such as 25/24*, takes 31 characters with its dice.
_WIDTH = 34
_MARGIN = " " * 5


class _Cell(NamedTuple):
    player: Player | None
    """None for a line of its own."""
    text: str
    last_event: int


def write(match: Match, notes: Notes) -> Iterator[str]:
    """The lines of the transcript."""
    check_fits(match.length or 0, MAX_LENGTH, "a match length", "a transcript")
    check_fits(len(match.games), MAX_GAMES, "games", "a transcript")
    names = safe_name(match.players[0], 0), safe_name(match.players[1], 1)
    games = [(game, list(_cells(game, names))) for game in match.games]
    noted = by_decision(notes)
    comments = (
        (number, move, comment)
        for number, (_, cells) in enumerate(games, 1)
        for move, comment in _comments(cells, noted.get(number, {}))
    )
    yield from write_names(match.players)
    rules = variant_tags(match.variant, is_money=not match.length, is_silent=notes.cube_is_assumed)
    yield from itertools.starmap(tag_line, rules)
    yield from write_notes(notes, match.variant, comments)
    yield ""
    yield f" {match.length or 0} point match"
    for number, tags in enumerate(ruling_tags(match), 1):
        if games:
            yield ""
            yield f" Game {number}"
            yield from _game(*games[number - 1], names)
            if (cube := after_roll_off(games[number - 1][0]).cube) != CENTRED:
                tags["OpeningCube"] = str(cube.value)
        yield from itertools.starmap(tag_line, tags.items())


def _comments(cells: list[_Cell], notes: dict[int, Note]) -> Iterator[tuple[int, str]]:
    """Each comment, after the number of the turn that holds its event."""
    ends = [cell.last_event for cell in cells if cell.player]
    for index, note in sorted(notes.items()):
        if note.comment:
            yield bisect.bisect_left(ends, index) + 1, note.comment


def _game(game: Game, cells: list[_Cell], names: tuple[str, str]) -> Iterator[str]:
    state = game.state
    left, right = (f"{names[player]} : {digits(state.score[player])}" for player in Player)
    lines = [f" {left:<{_WIDTH + 2}}  {right}"]
    number, right_is_free = 0, False
    for player, text, _ in cells:
        if player is None:
            lines.append(text)
        elif player is Player.BLACK and right_is_free:
            lines[-1] += text
        else:
            number += 1
            left, right = (text, "") if player is Player.WHITE else ("", text)
            # The padding stays: GNU Backgammon misreads a short row that has only a left entry.
            lines.append(f"{number:3}) {left:<{_WIDTH - 2}}  {right}")
        right_is_free = player is Player.WHITE
    if result := game.result:
        wins = f" Wins {digits(result.points)} point{'s' * (result.points > 1)}"
        if state.match_length and state.score[result.winner] + result.points >= state.match_length:
            wins += " and the match"
        if result.winner is Player.BLACK and right_is_free:
            lines[-1] += wins
        else:
            lines.append(_MARGIN + " " * _WIDTH * result.winner + wins)
    yield from lines


def _cells(game: Game, names: tuple[str, str]) -> Iterator[_Cell]:
    """What each player did, with a roll and its play as one cell."""
    rolls = (event.player for event in game.history if isinstance(event, events.Rolled))
    starter = next(rolls, game.turn)
    roller, dice = starter, ""
    for index, (state, event) in enumerate(game.replay()):
        player = event.player
        if takes_beaver(state, event):
            # Without an answer to the beaver, GNU Backgammon loses the rest of the file.
            yield _Cell(state.turn, " Takes", index)
        match event:
            case events.Rolled(roller, roll, thrown):
                dice = "".join(map(str, thrown or roll)) + ":"
            case events.Played(_, play):
                yield _Cell(player, f"{dice} {_moves(play)}".rstrip(), index)
                dice = ""
            case events.PositionSet(_, position) if dice:
                yield _Cell(player, f"{dice} {write_record(state, position, names)}", index)
                dice = ""
            case events.PositionSet(_, position):
                if (starter if state.is_opening else player) is Player.BLACK:
                    position = position.flip()
                yield _Cell(None, write_set_pos(position, state.cube), index)
            case events.Doubled():
                yield _Cell(player, f" Doubles => {digits(state.cube.value * 2)}", index)
            case events.Beavered():
                yield _Cell(player, f" Beavers => {digits(state.cube.value * 4)}", index)
            case events.Raccooned():
                yield _Cell(player, f" Raccoons => {digits(state.cube.value * 2)}", index)
            case events.Took():
                yield _Cell(player, " Takes", index)
            case events.Dropped():
                yield _Cell(player, " Drops", index)
    if dice:
        yield _Cell(roller, f"{dice} ????", len(game.history))


def _moves(play: Play) -> str:
    """One move for each die, with 25 for the bar and 0 for off: the form that all programs read."""
    return " ".join(f"{move.source}/{move.target}{'*' * move.hit}" for move in play.moves)


def as_match(game: Game, notes: Notes) -> tuple[Match, Notes]:
    """A match of this one game, and the notes with their places in it."""
    start = start_of(game)
    doubles_first = any(isinstance(event, events.Doubled) for event in game.history[:1])
    is_turned = start.cube.owner or start.cube.value > 1 << start.variant.automatic_doubles
    if is_turned or start.double_pending or doubles_first:
        raise FormatError("a transcript cannot begin with the cube in play: write SGF instead")
    match = Match(
        start.match_length,
        variant=start.variant,
        players=game.players,
        score=start.score,
        is_crawford=start.is_crawford,
    )
    twin = match.new_game(first=None if start.needs_roll_off else start.turn, cube=start.cube.value)
    if start.position != twin.position:
        twin.set_position(start.position)
    if start.dice:
        perform(twin, events.Rolled(start.turn, start.dice, tuple(start.dice)))
    added = len(twin.history)
    for event in game.history:
        perform(twin, event)
    moved = (dataclasses.replace(note, index=note.index + added) for note in notes.decisions)
    return match, dataclasses.replace(notes, decisions=tuple(moved))
