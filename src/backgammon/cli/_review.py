"""``review``: a match's mistakes, or one player's over many matches."""

import json
import os
from argparse import Namespace
from pathlib import Path

from backgammon import coach
from backgammon._base.errors import BackgammonError
from backgammon._base.messages import LANGUAGES, Message, translate
from backgammon._display.names import printable
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon.cli._arguments import Parser, add_file_variant, explain
from backgammon.cli._bots import add_level, coach_for
from backgammon.cli._console import OK, complain, print_file
from backgammon.cli._files import (
    add_encoding,
    add_force,
    label_of,
    load_records,
    naming,
    say_above_bar,
    write_new,
    write_output,
)
from backgammon.cli._folder import at_home
from backgammon.cli._outputs import check_suffix
from backgammon.cli._pool import add_jobs, pool
from backgammon.formats._folders import is_folder

_FORMATS = ("html", "text", "json", "csv", "sgf")

_NO_LOSS_SO_LARGE = 10


def define(parser: Parser) -> None:
    explain(
        parser,
        "Judge every decision of a match. Print a summary, and write a page that steps through the "
        "match. With --player, study one player over many matches.",
        "review match.mat",
        "review match.xg --output lesson.html --language tr",
        "review match.xg --stored",
        "review match.mat --text --plies 0",
        "review match.mat --output analysed.sgf",
        "review club/ --player north --jobs 4",
    )
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help='a match, or "-" for standard input; with --player, also several, folders or ZIPs',
    )
    parser.add_argument("--player", metavar="NAME", help="the player to study")
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help='where to write, or "-" for standard output (default: a new page here)',
    )
    output.add_argument("--text", action="store_true", help="print the mistakes; write no page")
    parser.add_argument(
        "--format",
        choices=_FORMATS,
        help="what to write (default: as --output ends, or else html); "
        "all but html are printed if there is no --output",
    )
    parser.add_argument("--language", choices=LANGUAGES, default="en", help="of pages and text")
    parser.add_argument(
        "--stored",
        action="store_true",
        help="use the analysis stored in .xg and SGF files, in place of the coach's",
    )
    add_level(parser)
    parser.add_argument(
        "--thresholds",
        nargs=3,
        type=float,
        metavar=("DOUBTFUL", "BAD", "VERY_BAD"),
        help="the losses that earn each mark (default: 0.04 0.08 0.16)",
    )
    add_jobs(parser)
    add_encoding(parser)
    add_file_variant(parser)
    add_force(parser)


def run(arguments: Namespace) -> int:
    thresholds = coach.Thresholds(*arguments.thresholds or ())
    if thresholds.doubtful >= _NO_LOSS_SO_LARGE:
        meant = " ".join(f"{loss / 1000:g}" for loss in arguments.thresholds)
        raise BackgammonError(
            f"--thresholds are in equity, and no loss is that large: for thousandths, give {meant}"
        )
    form, language, output = _format(arguments), arguments.language, arguments.output
    judge, record = _coach(arguments), None
    if not os.path.samefile(at_home(os.curdir), os.curdir):  # The evaluator changed the folder.
        arguments.files = [*map(at_home, arguments.files)]
    verdict: coach.Review | coach.Study
    with pool(arguments.jobs if judge else 1) as executor:
        if arguments.player is None:
            record = _load(arguments)
            with naming(label_of(arguments.files[0])):
                if judge is None:
                    verdict = coach.stored_review(record, thresholds=thresholds)
                else:
                    verdict = judge.review(record, thresholds=thresholds, executor=executor)
        else:
            verdict = coach.study(
                _items(arguments),
                arguments.player,
                coach=judge,
                stored=arguments.stored,
                thresholds=thresholds,
                executor=executor,
                on_problem=say_above_bar,
                encoding=arguments.encoding,
                variant=arguments.variant,
            )
    if form == "html" and output is None:
        name = "match" if arguments.files == ["-"] else Path(arguments.files[0]).stem
        name = name if arguments.player is None else "study"
        publish(verdict, Path(f"{name}.html"), language)
    elif form in ("csv", "sgf") and output in (None, "-"):
        print_file(_document(verdict, record, form, language))
    elif form != "html" and output in (None, "-"):
        print(_document(verdict, record, form, language).rstrip("\n"))
    else:
        write_output(output, _document(verdict, record, form, language))
        if output != "-":
            print(verdict.to_text(summary=True, language=language))
            if form == "html":
                print(_pointer(verdict, Path(output), language))
    return OK


def publish(verdict: coach.Review | coach.Study, page: Path, language: str = "en") -> None:
    """Print the summary, and write the page under the first free name like `page`."""
    print(verdict.to_text(summary=True, language=language))
    print(_pointer(verdict, write_new(page, verdict.to_html(language)), language))


def _coach(arguments: Namespace) -> coach.Coach | None:
    """None for stored analysis."""
    if not arguments.stored:
        return coach_for(arguments.level, arguments.plies, arguments.evaluator)
    for option in ("level", "plies", "evaluator"):
        if getattr(arguments, option) is not None:
            raise BackgammonError(f"--stored uses no coach, so it cannot go with --{option}")
    return None


def _format(arguments: Namespace) -> str:
    if arguments.text and arguments.format not in (None, "text"):
        raise BackgammonError(f"--text and --format {arguments.format} cannot go together")
    suffix = Path(arguments.output or "").suffix.lower()[1:].replace("txt", "text")
    implied = "text" if arguments.text else suffix if suffix in _FORMATS else "html"
    form: str = arguments.format or implied
    if arguments.format is None:
        check_suffix(arguments.output, form, "review writes HTML, text, JSON, CSV or SGF")
    if form == "sgf" and arguments.player is not None:
        raise BackgammonError("SGF holds one match, not a study: leave out --player")
    return form


def _document(
    verdict: coach.Review | coach.Study, record: Match | Game | None, form: str, language: str
) -> str:
    if form == "json":
        return json.dumps(verdict.to_dict(), indent=1)
    if form == "csv":
        return verdict.to_csv()
    if form == "sgf":
        assert isinstance(verdict, coach.Review)
        assert record is not None
        return verdict.to_sgf(record)
    return verdict.to_text(language=language) if form == "text" else verdict.to_html(language)


def _pointer(verdict: coach.Review | coach.Study, page: Path, language: str) -> str:
    name = printable(str(page))
    pointer = Message("To see the whole report, open {page} in a browser.", page=name)
    if isinstance(verdict, coach.Review) and verdict.mistakes:
        pointer = Message("To see each mistake on the board, open {page} in a browser.", page=name)
    elif isinstance(verdict, coach.Study) and verdict.worst:
        pointer = Message("For the whole report and the quiz, open {page} in a browser.", page=name)
    return f"\n{translate(pointer, language)}"


def _records(name: str, arguments: Namespace) -> list[Match | Game | GameState]:
    def report(problem: object) -> None:
        complain(f"{label_of(name)}: {problem}")

    return load_records(name, arguments.encoding, report, variant=arguments.variant)


def _load(arguments: Namespace) -> Game | Match:
    names = arguments.files
    name, label = names[0], label_of(names[0])
    if len(names) > 1 or is_folder(name):
        what = "several files" if len(names) > 1 else f"the matches in {name}"
        raise BackgammonError(f"to study {what}, name a player with --player NAME")
    record, *more = _records(name, arguments)
    if more:
        raise BackgammonError(
            f"{label} holds {len(more) + 1} matches: study them with --player NAME"
        )
    if isinstance(record, GameState):
        raise BackgammonError(f"{label} holds a position, not a match: use the hint command")
    return record


def _items(arguments: Namespace) -> list[str | Game | Match]:
    """What to study: the names, but for "-" the matches on standard input."""
    names = arguments.files
    piped = _records("-", arguments) if "-" in names else []
    return [*(n for n in names if n != "-"), *(r for r in piped if not isinstance(r, GameState))]
