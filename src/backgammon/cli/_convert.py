"""``convert``: a match or a position in another format."""

import contextlib
import dataclasses
import io
import os
from argparse import Namespace
from pathlib import Path

from backgammon import events, formats
from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import write_atomically
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import DEFAULT_NAMES
from backgammon._rules.replay import perform, start_of
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.cli._arguments import Parser, add_file_variant, explain
from backgammon.cli._console import OK, print_file
from backgammon.cli._files import add_force, check_output, naming
from backgammon.cli._records import add_encoding, label_of, load_records
from backgammon.formats import notes

_IDS = {"xgid": formats.xgid, "gnubg": formats.gnubg, "ogid": formats.ogid, "fibs": formats.fibs}
_FORMATS = ("mat", "sgf", "json", *_IDS)


def define(parser: Parser) -> None:
    explain(
        parser,
        "Write a match or a position in another format, keeping all that the format can hold. "
        "For an ID, a match gives the position in which it stops.",
        "convert final.xg final.sgf",
        "convert final.sgf --to mat",
        "convert problem.xgp --to xgid",
    )
    parser.add_argument(
        "file", metavar="FILE", help='any match or position file, an ID, or "-" for standard input'
    )
    parser.add_argument(
        "target", nargs="?", metavar="OUTPUT", help="the file to write (default: standard output)"
    )
    parser.add_argument("-o", "--output", metavar="OUTPUT", help="the same, as an option")
    parser.add_argument(
        "--to",
        choices=_FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(_FORMATS)} (default: as the name of OUTPUT ends)",
    )
    add_force(parser)
    add_file_variant(parser)
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    if arguments.target and arguments.output:
        raise BackgammonError("name the file to write only once")
    target = arguments.target or arguments.output or "-"
    kind = arguments.to or _format_of(target)
    check_output(target, arguments.file, force=arguments.force)
    records = _load(arguments.file, arguments.encoding, arguments.variant)
    with naming(label_of(arguments.file)):
        if kind == "json" and len(records) > 1:
            raise FormatError(f"it holds {len(records)} matches, and a JSON save holds one")
        text = ("\n" if kind == "mat" else "").join(_written(record, kind) for record in records)
        if len(records) > 1 and kind not in _IDS:
            # Each is within the limits of a file, but together they may not be.
            formats.load_all(io.BytesIO(text.encode()), on_problem=lambda problem: None)
    if target != "-":
        write_atomically(target, text)
    else:
        print_file(text)
    return OK


def _format_of(target: str) -> str:
    suffix = Path(target).suffix.lower().removeprefix(".")
    if suffix in ("xg", "xgp"):
        raise BackgammonError("eXtreme Gammon's files are only read; it opens .mat and .sgf files")
    if suffix not in _FORMATS:
        raise BackgammonError(f"say which format to write with --to: {', '.join(_FORMATS)}")
    return suffix


def _load(
    name: str, encoding: str | None, variant: Variant | None
) -> list[Match | Game | GameState]:
    if name != "-" and not os.path.exists(name):
        with contextlib.suppress(FormatError):
            return [formats.parse_id(name, variant=variant or BACKGAMMON)]
    return load_records(name, encoding, variant=variant)


def _written(record: Match | Game | GameState, kind: str) -> str:
    if kind == "sgf":
        return formats.sgf.dumps(record)
    if kind in _IDS:
        text: str = _IDS[kind].dumps(_last_state(record))
        return text + "\n"
    kept = notes.of(record)
    if isinstance(record, GameState):
        record = Game.from_state(record, players=kept.players or DEFAULT_NAMES)
    if kind == "json":
        return formats.json.dumps(record)
    if isinstance(record, Game):
        record, added = _as_match(record)
        moved = (dataclasses.replace(note, index=note.index + added) for note in kept.decisions)
        kept = dataclasses.replace(kept, decisions=tuple(moved))
    return formats.mat.dumps(record, kept)


def _last_state(record: Match | Game | GameState) -> GameState:
    last = record.game if isinstance(record, Match) else record
    if last is None:
        raise FormatError("the match has no game, and so no position")
    return last.state if isinstance(last, Game) else last


def _as_match(game: Game) -> tuple[Match, int]:
    """A match of this one game, and how many events it needed before the game's own."""
    start = start_of(game)
    match = Match(
        start.match_length,
        variant=start.variant,
        players=game.players,
        score=start.score,
        is_crawford=start.is_crawford,
    )
    twin = match.new_game(first=None if start.needs_roll_off else start.turn)
    if start.position != twin.position:
        twin.set_position(start.position)
    if start.dice:
        perform(twin, events.Rolled(start.turn, start.dice, tuple(start.dice)))
    added = len(twin.history)
    doubles_first = any(isinstance(event, events.Doubled) for event in game.history[:1])
    if start.cube != CENTRED or start.double_pending or doubles_first:
        raise FormatError("a transcript cannot begin with the cube in play: write SGF instead")
    for event in game.history:
        perform(twin, event)
    return match, added
