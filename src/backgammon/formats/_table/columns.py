"""The table's columns, which grow by some thousands of rows at a time."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from backgammon._base.errors import FormatError
from backgammon._rules.events import Rolled, RolledOff
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.notes import Note
from backgammon._rules.player import Player
from backgammon._rules.record import Record
from backgammon.formats._replay.remarks import by_decision, merged, why_no_rename
from backgammon.formats._table.analysis import Analysis, analysis_of
from backgammon.formats._table.decisions import ACTIONS, CUBE_OWNERS, FIELDS, add_decisions

Columns: TypeAlias = dict[str, NDArray[Any]]

# A seat is one player in one game. These are in the order of `_seats`.
_OF_SEAT: dict[str, DTypeLike] = {
    "source": object,
    "match": np.int32,
    "date": "datetime64[D]",
    "match_length": np.int32,
    "game": np.int32,
    "crawford": np.bool_,
    "player": object,
    "opponent": object,
    "side": object,
    "score": np.int32,
    "opponent_score": np.int32,
    "away": np.int32,
    "opponent_away": np.int32,
    "won": np.float32,
    "points": np.float64,
    "won_match": np.float32,
}
_OF_ROW: dict[str, DTypeLike] = {
    "index": np.int32,
    "move": np.int32,
    "cube": np.int64,
    "cube_owner": object,
    "position_id": "U14",
    "dice": np.int32,
    "action": object,
    "play": object,
}
_OF_NOTE: dict[str, DTypeLike] = {
    name: object if isinstance(absent, str) else np.float64
    for name, absent in Analysis()._asdict().items()
}
_NAMES = {"action": np.array(ACTIONS, object), "cube_owner": np.array(CUBE_OWNERS, object)}
_SIDES = [(player, player.opponent, player.name.lower()) for player in Player]
_DICE = Rolled, RolledOff
_MOST_POINTS = 2**31 - 1
_BATCH = 20_000


class TableBuilder:
    """Takes one match at a time, and keeps none of them."""

    def __init__(self, report: Callable[[str], object]) -> None:
        self._report = report
        kinds = _OF_SEAT | _OF_ROW | _OF_NOTE
        self._columns: Columns = {name: np.empty(0, kind) for name, kind in kinds.items()}
        self._spellings: dict[str, str] = {}
        self.matches = 0
        self._begin_batch()

    def add(self, played: Match | Game, source: str) -> None:
        games = played.games if isinstance(played, Match) else (played,)
        records = [record_of(game) for game in games]
        for record in records:
            # This also keeps the cube within its 64 bits.
            points = *record.start.score, record.start.match_length or 0, record.state.cube.value
            if max(points) > _MOST_POINTS:
                raise FormatError(f"a table holds scores and cubes up to {_MOST_POINTS:,}")
        if why := why_no_rename(played, played.notes):
            self._report(f"{source}: {why}")
        notes = by_decision(played.notes)
        for number in sorted(notes.keys() - range(1, len(games) + 1)):
            self._report(
                f"{source}: the notes on game {number} are left out: there is no such game"
            )
        self.matches += 1
        for number, record in enumerate(records, 1):
            first, seat = len(self._plays), len(self._seats)
            add_decisions(record, seat, self._rows, self._ids, self._plays, self._spellings)
            self._add_seats(played, source, number, record)
            if number in notes:
                self._add_notes(notes[number], first, record)
            if len(self._plays) >= _BATCH:
                self._end_batch()

    def finished(self) -> Columns:
        self._end_batch()
        # polars and pyarrow cannot tell that an empty array of objects is for text.
        return {
            name: column.astype("U1") if column.dtype == object and not len(column) else column
            for name, column in self._columns.items()
        }

    def _add_seats(self, played: Match | Game, source: str, number: int, record: Record) -> None:
        start, result, names = record.start, record.state.result, played.players
        length, score = start.match_length or 0, start.score
        away = (length - score[0], length - score[1]) if length else (0, 0)
        match_winner = played.winner if isinstance(played, Match) else None
        if isinstance(played, Game) and result and 0 < away[result.winner] <= result.points:
            match_winner = result.winner
        game = source, self.matches, played.notes.date, length, number, start.is_crawford
        for own, other, side in _SIDES:
            won, points = math.nan, math.nan
            if result:
                won, points = (1, result.points) if result.winner is own else (0, -result.points)
            won_match = math.nan if match_winner is None else match_winner is own
            standing = score[own], score[other], away[own], away[other]
            seat = *game, names[own], names[other], side, *standing, won, points, won_match
            self._seats.append(seat)

    def _add_notes(self, notes: dict[int, Note], first: int, record: Record) -> None:
        rows = self._fields(first)
        actions = dict(zip(rows["index"].tolist(), rows["action"].tolist(), strict=True))
        # A comment on dice that have no row goes on to the next event, and so to their play.
        for index in range(record.count):
            has_comment = index in notes and notes[index].comment
            if has_comment and index not in actions and isinstance(record.event_at(index), _DICE):
                following = notes.get(index + 1, Note(1, index + 1))
                notes[index + 1] = merged([Note(1, index + 1, notes[index].comment), following])
        for row, (index, action) in enumerate(actions.items(), first):
            if index in notes:
                self._analysed[row] = analysis_of(notes[index], ACTIONS[action], record)

    def _fields(self, first: int) -> Columns:
        """The numbers of the batch's rows, from this one on."""
        numbers = np.frombuffer(self._rows, np.int64).reshape(-1, len(FIELDS))[first:]
        return dict(zip(FIELDS, numbers.T.copy(), strict=True))

    def _begin_batch(self) -> None:
        self._rows = bytearray()
        self._ids: list[str] = []
        self._plays: list[str] = []
        self._seats: list[tuple[object, ...]] = []
        self._analysed: dict[int, Analysis] = {}

    def _end_batch(self) -> None:
        old, new = len(self._columns["play"]), {}
        for name, column in self._columns.items():
            # Growing in place needs no second copy of the column, as joining the batches would.
            column.resize(old + len(self._plays), refcheck=False)
            new[name] = column[old:]
        fields = self._fields(0)
        seats = fields.pop("seat")
        for name, values in _by_column(_OF_SEAT, self._seats):
            new[name][:] = values[seats]
        for name, numbers in fields.items():
            new[name][:] = _NAMES[name][numbers] if name in _NAMES else numbers
        new["position_id"][:], new["play"][:] = self._ids, self._plays
        for name, absent in Analysis()._asdict().items():
            new[name].fill(absent)
        analysed = np.array(list(self._analysed), np.intp)
        for name, values in _by_column(_OF_NOTE, list(self._analysed.values())):
            new[name][analysed] = values
        self._begin_batch()


def _by_column(
    kinds: dict[str, DTypeLike], rows: Sequence[Sequence[object]]
) -> list[tuple[str, NDArray[Any]]]:
    columns = zip(kinds.items(), zip(*rows, strict=True), strict=False)
    return [(name, np.array(values, kind)) for (name, kind), values in columns]
