"""BGBlitz's ``.bgf`` and HedgeHog's ``.ogxm`` files, which the package gammonview decodes.

It gives both as one kind of document. There a board has 26 cells, from White's bar to Black's, in
which White's checkers are positive and move upwards. Each action of a game is called a ply.
"""

import datetime
import importlib
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from backgammon._analysis.stored import with_program
from backgammon._base.errors import FormatError, quote
from backgammon._rules.advice import CubeAdvice, Probabilities
from backgammon._rules.cube import Cube
from backgammon._rules.notes import Notes
from backgammon._rules.player import DEFAULT_NAMES, Player
from backgammon.formats import _kinds
from backgammon.formats._replay.board import board_of, pack
from backgammon.formats._replay.entries import (
    CubeTurn,
    Entry,
    Remark,
    SetUp,
    Unreadable,
    WrittenCandidate,
)
from backgammon.formats._replay.tags import ON_OFF, VARIATIONS
from backgammon.formats._replay.turns import Roll
from backgammon.formats._replay.written import (
    MAX_GAMES,
    MAX_LENGTH,
    Outcome,
    Tag,
    WrittenGame,
    WrittenMatch,
)

Fields: TypeAlias = dict[str, Any]

MAX_INFLATED = 32_000_000

_SMILE = b":)\n"
_UNREADABLE_TEXT = (
    "It fails on a name, an event or a comment that has letters outside ASCII,"
    " or 33 to 64 characters"
)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_VARIATIONS = {1: "Nackgammon", 2: "Hypergammon", 3: "Longgammon"}
_PROGRAMS = {"bgblitz": "BGBlitz", "xg": "eXtreme Gammon", "gnubg": "GNU Backgammon"}
_PLAYERS = {0: Player.WHITE, 1: Player.BLACK}
_CHANCES = ("win", "gammon_win", "bg_win", "gammon_loss", "bg_loss")

# The numbers of the actions. Those up to 20 are rolls.
_LAST_ROLL, _SET_POSITION, _SET_CUBE = 20, 31, 36
_CUBE_TURNS = {21: "double", 22: "take", 23: "drop", 32: "beaver", 33: "raccoon"}
_RESIGNATIONS, _RULINGS, _MARKERS = {27, 28}, {29, 34}, {24, 25, 26, 30}
# The values of `termination` for a settlement and a forfeit.
_RULED = (3, 4)
# The values of `source` for a match recorded as it was played. An import only guesses resignations.
_FIRST_HAND = (0, 3)
# Fields that say nothing of their own. Any other field that is not read is kept or named.
_REPEATS = {
    # These follow from the match length, the plies and the OGID of a game's first ply.
    *("crawford", "is_crawford", "game_index", "is_lastgame", "first_to_move", "auto_doubles"),
    *("initial_board", "initial_cube_value", "initial_cube_owner", "ogid_before", "ogid_after"),
    *("color", "action_id", "set_position", "illegal_move"),
    # A missed double holds the same figures, and each evaluation may name its own level.
    *("cube_decision", "eval_level"),
    # These follow from the equities and the chances.
    *("best_equity", "played_equity", "equity_loss", "equity", "eval", "double_pass_equity"),
    *("is_played", "decision", "should_double", "action", "correct_action", "played_action"),
    # gammonview keeps these for its own writer.
    *("_ogxm2_passthrough", "_base_analyses"),
}
_ABANDONED = 3


def parse(kind: str, content: str | bytes) -> list[WrittenMatch]:
    """The one match of the file."""
    if isinstance(content, str):
        raise FormatError(f"{kind} is not text: pass its path, or open it with 'rb'")
    try:
        library = importlib.import_module("gvformat")
    except ModuleNotFoundError:
        raise FormatError(
            f"this is {kind}, which needs gammonview: pip install 'backgammon-tavla[files]'"
        ) from None
    is_bgf = kind == _kinds.BGBLITZ
    try:
        document = library.convert_bgf(_inflated(content)) if is_bgf else library.read_gvab(content)
        reader = _Reader(library, document)
    except FormatError:
        raise
    # gammonview raises errors of any class for a damaged .bgf, and passes its values on unchecked.
    except Exception as error:
        why = f"this is {kind} that gammonview cannot read ({error})"
        why += f". {_UNREADABLE_TEXT}" * is_bgf
        raise FormatError(f"{why}; if it is not damaged, export it as .mat") from error
    written = reader.written
    has_doubles = any(game.first_turns() for game in written.games)
    if is_bgf and written.length != 1 and not (reader.has_analysis or has_doubles):
        why = "it has no analysis, which is where gammonview finds the doubles, so any are left out"
        written.oddities.append((1, f"{why}; analyse it in BGBlitz, or export it as .mat"))
    return [written]


def _inflated(content: bytes) -> bytes:
    """A line of JSON, and then the match. gammonview would inflate that without a limit."""
    header, _, match = content.partition(b"\n")
    if not match.startswith(_SMILE):
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        match = inflater.decompress(match, MAX_INFLATED + 1)
        if len(match) > MAX_INFLATED:
            raise FormatError(f"too large: the limit is {MAX_INFLATED:,} bytes, inflated")
        if not (inflater.eof and match.startswith(_SMILE)):
            raise FormatError(f"this is {_kinds.BGBLITZ} that is cut short or damaged")
    return header + b"\n" + match


class _Watched(dict[str, Any]):
    """Fields that remember which of them were read."""

    def __init__(self, fields: Fields) -> None:
        super().__init__({key: _watched(value) for key, value in fields.items()})
        self.used: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.used.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self.used.add(key)
        return super().get(key, default)


def _watched(value: Any) -> Any:
    if isinstance(value, list):
        return [_watched(each) for each in value]
    return _Watched(value) if isinstance(value, dict) else value


def _unread(value: object, owner: str = "") -> Iterator[tuple[str, str, object]]:
    """Each field that has a value and was not read: its owner's name, its name and its value."""
    if isinstance(value, list):
        for each in value:
            yield from _unread(each, owner)
    elif isinstance(value, _Watched):
        for key, each in value.items():
            if key in value.used:
                yield from _unread(each, key)
            elif key not in _REPEATS and each not in (None, "", [], {}):
                yield owner, key, each


class _Reader:
    """A `line` is here the number of a ply, counted through the whole file."""

    def __init__(self, library: Any, document: Fields) -> None:
        document = self.document = _Watched(document)
        self.library, self.line = library, 0
        self.info = document.get("analysis_info", {})
        self.has_analysis = self.has_lost_analysis = False
        length, games = document["match_length"], document["games"]
        if not 0 <= length <= MAX_LENGTH:
            raise FormatError(f"the match length cannot be {quote(length)}")
        if len(games) > MAX_GAMES:
            raise FormatError(f"a file holds up to {MAX_GAMES:,} games")
        white, black = document["player_white"].strip(), document["player_black"].strip()
        names = white or DEFAULT_NAMES[0], black or DEFAULT_NAMES[1]
        self.written = WrittenMatch(1, length, names, unit="record")
        score = list(document.get("score_start", (0, 0)))
        for fields in games:
            self.written.games.append(game := self._game(fields, (score[0], score[1])))
            score = list(game.score or score)
            if game.outcome:
                score[game.outcome.winner] += game.outcome.points
        self._check_final_score(score)
        self.written.tags = {key: Tag(1, value) for key, value in self._rules().items()}
        self.written.notes = self._notes()

    def _check_final_score(self, summed: list[int]) -> None:
        stated = [self.document.get(key, 0) for key in ("white_score", "black_score")]
        # A file may count only the points that were needed to win. 0-0 means that none is stated.
        most = self.written.length or max(*stated, *summed)
        if any(stated) and [min(n, most) for n in stated] != [min(n, most) for n in summed]:
            given, found = ("-".join(map(quote, score)) for score in (stated, summed))
            why = f"the final score is given as {given}, but the games add up to {found}"
            self.written.oddities.append((max(self.line, 1), f"{why}; the games stand"))

    def _rules(self) -> dict[str, str]:
        document, games = self.document, self.written.games
        switches = ["jacoby", "beaver", "raccoon", *["crawford"] * bool(self.written.length)]
        tags = {name: ON_OFF[bool(document.get(name))] for name in switches}
        tags["automaticdoubles"] = str(int(document.get("auto_doubles", 0)))
        tags["cubelimit"] = str(document.get("cube_limit", 0))
        # A .bgf file shows its variation only by how the checkers start.
        set_up = games[0].opening()[0] if games else None
        starts = (n for n, v in VARIATIONS.items() if set_up and set_up.board == board_of(v.start))
        number = document.get("variant")
        tags["variation"] = _VARIATIONS.get(number, str(number)) if number else next(starts, "")
        return tags

    def _notes(self) -> Notes:
        document, date = self.document, None
        if seconds := document.get("timestamp"):
            if not document.get("date_precision"):
                date = datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
            if not date or seconds % 86_400:  # A date alone does not say as much.
                document.used -= {"timestamp", "date_precision"}
        notes = Notes(
            event=document.get("event") or "",
            round=" ".join(str(document[key]) for key in ("stage", "round") if key in document),
            place=document.get("site") or document.get("city") or document.get("platform") or "",
            date=date,
            comment=_comment(document),
        )
        program = self.info.get("model_name") or self.info.get("model_id", "")
        notes = self._with_the_rest(notes)
        return with_program(notes, _PROGRAMS.get(program, program) if self.has_analysis else "")

    def _with_the_rest(self, notes: Notes) -> Notes:
        """An unread text or number of the match becomes a tag. Any other unread field is named."""
        document, tags = self.document, []
        lost = ["analysis that is cubeless or has no chances"] * self.has_lost_analysis
        if document.get("result") == _ABANDONED:
            lost.append("that the match was abandoned")
        if dict(document).get("_ogxm2_passthrough", {}).get("unknown"):
            lost.append("sections that gammonview does not know")
        for owner, key, value in _unread(document):
            if not owner and isinstance(value, str | int | float):
                tags.append((key, str(value)))
            else:
                lost.append(f"the field {owner}.{key}" if owner else f"the field {key}")
        return replace(notes, tags=tuple(tags), left_out=tuple(dict.fromkeys(lost)))

    def _game(self, fields: Fields, score: tuple[int, int]) -> WrittenGame:
        plies, first = fields["plies"], self.line + 1
        game = WrittenGame(first, score, first)
        if self.written.length and self.document["crawford"]:
            game.tags["crawfordgame"] = Tag(first, ON_OFF[fields["is_crawford"]])
        if comment := _comment(fields):
            game.entries.append(Remark(comment))
        # Only the OGID of a game's first ply has its score, board and cube in both formats.
        turns = (ply for ply in plies if ply["action_id"] != _SET_POSITION or "d1" in ply)
        if (opening := next(turns, None)) and "ogid_before" in opening:
            start = self.library.parse_ogid(opening["ogid_before"])
            game.score = start.score_white, start.score_black
            if min(game.score) < 0:
                raise FormatError(f"record {first}: a score cannot be negative")
            start = start if start.mover_is_white else start.flipped()
            owner = {"player": Player.WHITE, "opponent": Player.BLACK}.get(start.cube_owner)
            board = _board(start.board[::-1])
            game.entries.append(
                SetUp(first, board, Cube(start.cube_value, owner), _player(opening))
            )
            plies = plies[plies.index(opening) :]
        for ply in plies:
            self.line += 1
            game.entries += self._entries(ply)
        winner, points = fields["winner"], fields.get("points_won", 0)
        if winner in _PLAYERS and points > 0:
            game.outcome = Outcome(self.line, _PLAYERS[winner], points)
        actions = {ply["action_id"] for ply in plies}
        if actions & _RULINGS or fields.get("termination") in _RULED:
            game.tags["ending"] = Tag(self.line, "Ruling")
        is_first_hand = self.document.get("source", 0) in _FIRST_HAND
        game.shows_resignation = is_first_hand and bool(actions & _RESIGNATIONS)
        return game

    def _entries(self, ply: Fields) -> Iterator[Entry]:
        action, player, analysis = ply["action_id"], _player(ply), ply.get("analysis", {})
        comment = _comment(ply, analysis)
        if action <= _LAST_ROLL or (action == _SET_POSITION and "d1" in ply):
            cube = analysis.get("missed_double") or analysis.get("cube_decision") or {}
            if (remark := Remark(_comment(cube), cube=self._cube(cube))) != Remark():
                yield remark
            moves = _notation(ply["moves"], player) if action <= _LAST_ROLL else None
            roll = Roll(self.line, player, (ply["d1"], ply["d2"]), moves)
            candidates = self._candidates(analysis.get("alternatives", []), player)
            if comment or candidates or "luck" in analysis:
                roll.remark = Remark(comment, candidates, luck=analysis.get("luck"))
            yield roll
        elif (remark := Remark(comment, cube=self._cube(analysis))) != Remark():
            yield remark
        if action in _CUBE_TURNS:
            yield CubeTurn(self.line, player, _CUBE_TURNS[action])
        elif action == _SET_POSITION:
            yield SetUp(self.line, _board(ply["set_position"]), turn=player)
        elif action == _SET_CUBE:
            owner = _PLAYERS.get(ply.get("cube_owner", -1))
            yield SetUp(self.line, None, Cube(ply["cube_value"], owner))
        elif action > _LAST_ROLL and action not in _RESIGNATIONS | _RULINGS | _MARKERS:
            yield Unreadable(self.line, f"action {action}", "it is not a roll or a cube action")

    def _candidates(self, plays: list[Fields], player: Player) -> list[WrittenCandidate]:
        if not (plays and self._can_keep(*plays)):
            return []
        return [
            WrittenCandidate(_notation(play["move"], player), play["equity"], *self._depth(play))
            for play in plays
        ]

    def _cube(self, fields: Fields) -> CubeAdvice | None:
        if not (
            {"no_double_equity", "double_take_equity"} <= fields.keys() and self._can_keep(fields)
        ):
            return None
        equities = fields["no_double_equity"], fields["double_take_equity"]
        return CubeAdvice(*equities, *self._depth(fields))

    def _can_keep(self, *evaluations: Fields) -> bool:
        """Whether the analysis has chances, and equities that are cubeful at the game's own score.

        A file names any other kind of equity in `currency`.
        """
        fits = "currency" not in self.info and all("eval" in each for each in evaluations)
        self.has_analysis |= fits
        self.has_lost_analysis |= not fits
        return fits

    def _depth(self, fields: Fields) -> tuple[Probabilities, str]:
        """The level keeps the file's spelling, "3ply", as programs count plies differently."""
        chances = Probabilities(*(fields["eval"][name] for name in _CHANCES))
        return chances, fields.get("eval_level") or self.info.get("eval_level", "")


def _player(ply: Fields) -> Player:
    return Player.WHITE if ply["color"] else Player.BLACK


def _board(cells: list[int]) -> bytes:
    return pack([-abs(cells[25]), *cells[24:0:-1], abs(cells[0])])


def _notation(moves: list[Fields], player: Player) -> str:
    sources = (25 - move["from"] if player is Player.WHITE else move["from"] for move in moves)
    return " ".join(f"{at}/{max(at - m['pips'], 0)}" for at, m in zip(sources, moves, strict=True))


def _comment(*owners: Fields) -> str:
    """An annotation with a key is a program's data, and not prose."""
    notes = (note for owner in owners for note in owner.get("annotations", ()))
    return "\n".join(note["value"] for note in notes if note["value"] and "key" not in note)
