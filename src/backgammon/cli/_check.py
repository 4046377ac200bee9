"""``check``: each match's result and oddities."""

from argparse import Namespace
from collections import Counter, defaultdict
from pathlib import Path

from tqdm import tqdm

from backgammon._base.errors import FormatError
from backgammon._display.names import printable
from backgammon._display.phrases import counted, stakes, standing
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon.cli._arguments import Parser, add_file_variant, explain
from backgammon.cli._console import FOUND_FAULT, OK, REFUSED, complain
from backgammon.cli._files import add_encoding, label_of, load_records, say_above_bar
from backgammon.formats._folders import File, files_in, why_left_out
from backgammon.formats.mat import Problem


def define(parser: Parser) -> None:
    explain(
        parser,
        "Replay matches through the rules, and print each one's result and oddities. The exit "
        "status is 0 if all are clean, 1 if any holds an oddity, and 2 if any cannot be read.",
        "check match.mat final.xg",
        "check --quiet archive/",
    )
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help='a match file; a folder or a ZIP archive to search for them; "-" for standard input',
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out the clean files")
    add_file_variant(parser)
    add_encoding(parser)


def run(arguments: Namespace) -> int:
    names: list[str | File] = []
    others = 0
    for name in arguments.files:
        found, left_out = ([name], []) if name == "-" else files_in(Path(name), with_positions=True)
        names += found
        others += len(left_out)
        for path in left_out:
            complain(f"{path}: left out, as {why_left_out(path)}")
    statuses: Counter[int] = Counter()
    for name in tqdm(names, unit=" files", leave=False, disable=None if len(names) > 1 else True):
        status, report = _examine(name, arguments)
        statuses[status] += 1
        if status != OK or not arguments.quiet:
            say_above_bar(report, complain if status == REFUSED else print)
    if (total := len(names) + others) > 1:
        print(
            f"{total} files: {statuses[OK]} clean, {statuses[FOUND_FAULT]} with oddities, "
            f"{statuses[REFUSED]} unreadable{f', {others} left out' if others else ''}"
        )
    return max(statuses)


def _examine(name: str | File, arguments: Namespace) -> tuple[int, str]:
    label = printable(label_of(name))
    problems: defaultdict[int, list[Problem]] = defaultdict(list)
    try:
        records = load_records(
            name,
            arguments.encoding,
            lambda found: problems[found.match].append(found),
            say_above_bar,
            variant=arguments.variant,
        )
    except FormatError as error:
        return REFUSED, printable(str(error))
    except OSError as error:
        return REFUSED, f"{label}: {error.strerror}"
    lines, status = [], OK
    for number, record in enumerate(records, 1):
        # A save keeps the oddities of the file from which it was made.
        kept = Counter(text for _, text in record.notes.oddities)
        found = list((Counter(map(str, problems[number])) | kept).elements())
        status = FOUND_FAULT if found else status
        verdict = counted(len(found), "oddity", "oddities") if found else "clean"
        noun = "position" if isinstance(record, GameState) else "match"
        which = f", {noun} {number}" if len(records) > 1 else ""
        lines.append(f"{label}{which}: {_summary(record)}; {verdict}")
        lines += [f"  {printable(problem)}" for problem in found]
    return status, "\n".join(lines)


def _summary(record: Match | Game | GameState) -> str:
    if isinstance(record, Match):
        return f"{standing(record, otherwise='unfinished ')}; {counted(len(record.games), 'game')}"
    if isinstance(record, Game):
        return f"one game ({record.result or 'unfinished'})"
    return f"a position ({stakes(record.variant, record.match_length, record.is_crawford)})"
