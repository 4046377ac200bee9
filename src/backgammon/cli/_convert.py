"""``convert``: a match or a position in another format, or many matches as a table."""

import codecs
import contextlib
import io
import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from backgammon import events, formats
from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import write_atomically
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import DEFAULT_NAMES
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.cli._arguments import Parser, add_file_variant, explain
from backgammon.cli._console import OK, REFUSED, complain, print_file
from backgammon.cli._csv import as_csv
from backgammon.cli._files import (
    add_encoding,
    add_force,
    label_of,
    load_records,
    naming,
    say_above_bar,
)
from backgammon.formats._folders import Unreadable, is_folder

_IDS = {"xgid": formats.xgid, "gnubg": formats.gnubg, "ogid": formats.ogid, "fibs": formats.fibs}
_FORMATS = ("mat", "sgf", "json", "csv", *_IDS)
_FACTS = ("event", "round", "place", "date", "annotator", "comment")
_REMARKS = {
    "candidates": "analysis of plays",
    "cube": "analysis of the cube",
    "mark": "marks of mistakes",
}
_RULINGS = events.Adjudicated, events.PositionSet, events.ScoreSet, events.GameAbandoned
_EVENTS: dict[type, str] = {
    events.Played: "plays",
    **dict.fromkeys((events.Doubled, events.Beavered, events.Raccooned), "doubles"),
    events.Accepted: "accepted resignations",
    **dict.fromkeys(_RULINGS, "rulings"),
    events.RolledOff: "roll-offs",
    events.Rejected: "rejected resignations",
    events.Forfeited: "that a game was forfeited",
    events.TimedOut: "that a game was lost on time",
    events.MatchForfeited: "that the match was forfeited",
}
_CUT_SHORT = "the rest of a game that could not be replayed"
_AS_RULING = dict.fromkeys((events.Forfeited, events.TimedOut), events.Adjudicated)


def define(parser: Parser) -> None:
    explain(
        parser,
        "Write a match or a position in another format, keeping all that the format can hold. "
        "The rest is named on standard error. For an ID, a match gives the position in which it "
        "stops. CSV is not a copy, but a table of the decisions alone, in a file or a folder. "
        "If some matches cannot be read, the table has the others, and the exit status is 2.",
        "convert final.xg final.sgf",
        "convert final.sgf --to mat",
        "convert problem.xgp --to xgid",
        "convert club.zip decisions.csv",
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        help='any match or position file, an ID, or "-" for standard input; for CSV, also a folder '
        "or a ZIP archive",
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
    if kind == "csv":
        return _write_table(arguments, target)
    if is_folder(arguments.file):
        raise BackgammonError(f"{arguments.file} is a folder or an archive: use --to csv")
    records = _load(arguments.file, arguments.encoding, arguments.variant)
    label = label_of(arguments.file)
    with naming(label):
        if kind == "json" and len(records) > 1:
            what = "positions" if isinstance(records[0], GameState) else "matches"
            raise FormatError(f"it holds {len(records):,} {what}, and a JSON save holds one")
        texts = []
        for number, record in enumerate(records, 1):
            with naming(f"record {number}") if len(records) > 1 else contextlib.nullcontext():
                texts.append(_written(record, kind))
        text = ("\n" if kind == "mat" else "").join(texts)
        # Read the output back to find what it kept. Several matches together may also pass a size
        # limit.
        files = texts if kind in _IDS else [text]
        kept = [each for file in files for each in formats.load_all(io.StringIO(file), _ignore)]
    if target != "-":
        write_atomically(target, text)
    else:
        print_file(text)
    if lost := _left_out(records, kept):
        complain(f"{label}: left out of the {kind} output: {', '.join(lost)}")
    return OK


def _write_table(arguments: Namespace, target: str) -> int:
    name, encoding, variant = arguments.file, arguments.encoding, arguments.variant
    sources: list[str | Match | Game] = [name]
    if name == "-":
        piped = load_records(name, encoding, variant=variant)
        sources = [record for record in piped if not isinstance(record, GameState)]
    status = OK

    def report(line: str) -> None:
        nonlocal status
        status = REFUSED if isinstance(line, Unreadable) else status
        say_above_bar(line)

    columns = formats.table(sources, report, encoding, variant=variant)
    if not len(columns["action"]):
        raise BackgammonError(f"{label_of(name)}: no decision was read, so no table is written")
    if target == "-":
        for lines in as_csv(columns):
            print_file(lines)
    else:
        content = io.BytesIO()
        content.write(codecs.BOM_UTF8)  # Without it, Excel misreads names such as Şükrü.
        content.writelines(lines.encode() for lines in as_csv(columns))
        write_atomically(target, content.getvalue())
    return status


def _format_of(target: str) -> str:
    suffix = Path(target).suffix.lower().removeprefix(".")
    if suffix in ("xg", "xgp"):
        raise BackgammonError("eXtreme Gammon's files are only read; it opens .mat and .sgf files")
    if suffix == "txt":
        return "mat"
    if suffix not in _FORMATS:
        raise BackgammonError(f"say which format to write with --to: {', '.join(_FORMATS)}")
    return suffix


def _load(
    name: str, encoding: str | None, variant: Variant | None
) -> list[Match | Game | GameState]:
    if name != "-" and not os.path.exists(name):
        try:
            return formats.load_all(io.StringIO(name), variant=variant)
        except FormatError as error:
            if error.code == "roll_after_id":
                raise
    return load_records(name, encoding, variant=variant)


def _written(record: Match | Game | GameState, kind: str) -> str:
    if kind in _IDS:
        text: str = _IDS[kind].dumps(_last_state(record))
        return text + "\n"
    if kind == "sgf":
        return formats.sgf.dumps(record)
    if isinstance(record, GameState):
        record = Game.from_state(record)
    return formats.json.dumps(record) if kind == "json" else formats.mat.dumps(record)


def _last_state(record: Match | Game | GameState) -> GameState:
    last = record.game if isinstance(record, Match) else record
    if last is None:
        raise FormatError("the match has no game, and so no position")
    return last.state if isinstance(last, Game) else last


def _ignore(problem: object) -> None:
    """The input's oddities have been reported already."""


def _left_out(
    records: list[Match | Game | GameState], kept: list[Match | Game | GameState]
) -> list[str]:
    had, has = (Counter(x for each in side for x in _contents(each)) for side in (records, kept))
    # A save records what its source's reader left out, but does not hold it.
    lost = Counter(what for record in records for what in record.notes.left_out)
    lost.update(_CUT_SHORT for record in records for _ in record.notes.cut_short)
    lost.update(what for what, _ in (had - has).elements())
    before, after = (Counter(_comments(side)) for side in (records, kept))
    others = list(after - before)
    for place, text in (before - after).elements():
        # Comments that share a place are joined.
        places = [other for other, joined in others if text in joined]
        if place not in places:
            lost["the exact place of comments" if places else "comments on moves"] += 1
    # Without its count, the loss of one thing among many would read as the loss of all.
    partly = {what for what, _ in had & has}
    return [f"{what} ({n:,})" if n > 1 or what in partly else what for what, n in lost.items()]


def _comments(records: list[Match | Game | GameState]) -> Iterator[tuple[object, str]]:
    """What each comment is about, and its text without white space, which a format may change."""
    for record in records:
        games = record.games if isinstance(record, Match) else [record]
        for note in record.notes.decisions:
            game = games[note.game - 1] if 0 < note.game <= len(games) else None
            event = game.history[note.index : note.index + 1] if isinstance(game, Game) else ()
            if text := "".join(filter(str.isprintable, note.comment)).replace(" ", ""):
                yield tuple(_AS_RULING.get(type(each), type(each)) for each in event), text


def _contents(record: Match | Game | GameState) -> Iterator[tuple[str, object]]:
    """Each thing that some format cannot hold: its name, and its value where that may change."""
    notes = record.notes
    yield from ((f"the {fact}", None) for fact in _FACTS if getattr(notes, fact))
    yield from ((f"the tag {name}", None) for name, _ in notes.tags)
    yield from (("the record of oddities", None) for _ in notes.oddities)
    for note in notes.decisions:
        yield from ((what, None) for field, what in _REMARKS.items() if getattr(note, field))
        if note.luck is not None:
            yield "the luck of rolls", None
    if (notes.players if isinstance(record, GameState) else record.players) not in (
        None,
        DEFAULT_NAMES,
    ):
        yield "the players' names", None
    rules = record.variant
    cube = rules.cube, rules.cube_limit, rules.beavers, rules.raccoons, rules.automatic_doubles
    yield "the rules", (rules.start, rules.backgammons, rules.jacoby, cube)
    if isinstance(record, Match) and record.clock:
        yield "the clocks", None
    if isinstance(record, Match):
        yield from _events(record.history)
    for number, game in enumerate(record.games if isinstance(record, Match) else [record]):
        state = game if isinstance(game, GameState) else game.state
        if state.result:
            yield "results", (state.result.winner, state.result.points)
        if state.resignation and not state.result:
            yield "unanswered resignations", None
        if isinstance(game, Game):
            yield from [("the proof of fair dice", None)] * (game.commitment is not None)
            yield from ((what, (number, value)) for what, value in _events(game.history))
            for before, event in game.replay() if game.result and game.result.win is None else ():
                if before.resignation and not isinstance(event, events.Accepted | events.Rejected):
                    yield "unanswered resignations", None


def _events(history: Iterable[object]) -> Iterator[tuple[str, object]]:
    for event in history:
        if what := _EVENTS.get(type(event)):
            yield what, event if isinstance(event, events.Adjudicated) else type(event)
