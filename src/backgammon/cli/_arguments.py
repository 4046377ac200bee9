"""The commands, their arguments and their help. Each names the function that runs it."""

import argparse
import re
import sys
import textwrap
from collections.abc import Callable, Sequence

from backgammon import __version__
from backgammon._errors import quote
from backgammon._variant import PRESETS

OPPONENTS = ("coach", "human", "gnubg", "random")
DEFAULT_LENGTH = 5
DEFAULT_PLIES = 2

_ID = 'a Position ID, PositionID:MatchID, an XGID, or "start"'
_BOT = "random, coach[:PLIES], gnubg[:PLIES], module:Class or file.py:Class"
_OUTPUT = '; "-" is standard output'
# Without its prefix an XGID nearly always starts with "-", and would be taken for an option.
_BARE_XGID = re.compile(r"-[-A-Za-z]{20,30}:")

Parser = argparse.ArgumentParser


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The parsed arguments, or argparse's SystemExit."""
    parser = Parser(prog="backgammon", formatter_class=argparse.RawDescriptionHelpFormatter)
    _explain(
        parser,
        "Backgammon and tavla: rules, boards, fair dice and a coach.",
        "moves 4HPwATDgc/ABMA 3-1",
        "play --variant tavla",
        "review match.mat",
        "moves --help",
    )
    parser.add_argument("--version", action="version", version=f"backgammon {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary, define in (
        ("moves", "list the legal plays of a position and a roll", _moves),
        ("show", "draw a position, as text or as SVG", _show),
        ("hint", "rank the plays, or judge the cube", _hint),
        ("play", "play in the terminal, with fair dice", _play),
        ("review", "find a match's mistakes, and show the better plays", _review),
        ("check", "read transcripts, and report results and oddities", _check),
        ("verify", "check a game's dice against its commitment", _verify),
        ("duel", "measure one bot against another", _duel),
    ):
        # An abbreviation that works today could clash with tomorrow's option.
        command = commands.add_parser(
            name, help=summary, allow_abbrev=False, formatter_class=parser.formatter_class
        )
        define(command)
    words = [f"XGID={word}" if _BARE_XGID.match(word) else word for word in argv]
    if not words:
        parser.print_help(sys.stderr)
        parser.exit(2)
    if words[0] in commands.choices:
        # Only a command's own parser lets options stand between the other arguments.
        return commands.choices[words[0]].parse_intermixed_args(words[1:])
    return parser.parse_args(words)


def _moves(parser: Parser) -> None:
    _explain(
        parser,
        "List every legal play, one a line. The roll can be left out if the ID holds one.",
        "moves 4HPwATDgc/ABMA 3-1",
        "moves XGID=-b----E-C---eE---c-e----B-:0:0:1:65:0:0:0:0:10 --ids",
        "moves start 6-6 --svg sixes.svg",
    )
    _position(parser, "_positions:moves")
    parser.add_argument("--ids", action="store_true", help="add the Position ID after each play")
    _svg(parser, "draw each play on a board instead")


def _show(parser: Parser) -> None:
    _explain(
        parser,
        "Draw a position with its dice, cube and score, and give its IDs.",
        "show 4HPwATDgc/ABMA:cAkAAAAAAAAA",
        'show start 3-1 --play "8/5 6/5" --svg opening.svg',
    )
    _position(parser, "_positions:show")
    parser.add_argument("--play", metavar="NOTATION", help="a play of the roll, to draw as arrows")
    parser.add_argument(
        "--viewer", choices=("white", "black"), help="who sits at the bottom (default: the mover)"
    )
    _svg(parser, "draw the board as SVG instead")


def _hint(parser: Parser) -> None:
    _explain(
        parser,
        "With a roll, rank its plays. Without one, say whether to double and whether to take.",
        "hint 4HPwATDgc/ABMA 6-5",
        "hint XGID=--BBCBC------------cbbcc--:0:0:1:00:0:0:0:0:10",
    )
    _position(parser, "_advice:hint")
    _plies(parser, DEFAULT_PLIES)
    parser.add_argument(
        "--top", type=_at_least(1), default=5, metavar="N", help="plays to list (default: 5)"
    )


def _play(parser: Parser) -> None:
    _explain(
        parser,
        "Play a match against the coach or a friend. The dice are fair: each game opens with a "
        "commitment and ends with its seed. The match is saved after every action, so you can stop "
        'at any time. Type "help" while you play.',
        "play",
        "play --variant tavla --against human --names north south",
        "play --resume match.json",
    )
    parser.set_defaults(run="_play:play")
    parser.add_argument("--against", choices=OPPONENTS, help="who plays Black (default: coach)")
    _variant(parser, default=None)
    parser.add_argument(
        "--length",
        type=_at_least(0),
        metavar="N",
        help=f"points to win; 0 is a money session (default: {DEFAULT_LENGTH})",
    )
    parser.add_argument("--names", nargs=2, metavar=("WHITE", "BLACK"), help="the players' names")
    _plies(parser, None)
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--save", metavar="FILE", help="a new file to save in (default: match.json)")
    files.add_argument("--resume", metavar="FILE", help="go on with a saved match")


def _review(parser: Parser) -> None:
    _explain(
        parser,
        "Judge every play and cube decision of a match. Print a summary, and write a page that "
        "shows each mistake beside the better play.",
        "review match.mat",
        "review match.json --output lesson.html",
        "review match.mat --text --plies 0",
    )
    parser.set_defaults(run="_advice:review")
    parser.add_argument("file", metavar="FILE", help="a .mat transcript or a JSON save")
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "-o", "--output", metavar="PAGE", help=f"the HTML file (default: a new one here){_OUTPUT}"
    )
    output.add_argument("--text", action="store_true", help="print the mistakes; write no page")
    _plies(parser, DEFAULT_PLIES)
    parser.add_argument(
        "--thresholds",
        nargs=3,
        type=float,
        metavar=("DOUBTFUL", "BAD", "VERY_BAD"),
        help="the losses that earn each mark (default: 0.04 0.08 0.16)",
    )


def _check(parser: Parser) -> None:
    _explain(
        parser,
        "Replay transcripts through the rules, and print each one's result and oddities. The exit "
        "status is 0 if all are clean, 1 if any holds an oddity, and 2 if any cannot be read.",
        "check match.mat",
        "check --quiet archive/",
    )
    parser.set_defaults(run="_check:check")
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a .mat transcript, or a folder to search for them"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out the clean files")


def _verify(parser: Parser) -> None:
    _explain(
        parser,
        "Recompute fair dice from their seed. The exit status is 0 if they are right, 1 if the "
        "seed or a die differs, and 2 if the input is damaged or holds nothing to check.",
        "verify match.json",
        "verify match.json --game 2 --html game2.html",
        "verify 4104d36f8da2c254349f85836793ebe029e0c957063a34c91c2e9203187b5631 "
        '"correct horse" 62 45',
    )
    parser.set_defaults(run="_verify:verify")
    parser.usage = "%(prog)s [-h] (SAVE [--game N] | COMMITMENT SEED DICE...) [--html PAGE]"
    parser.add_argument("first", metavar="SAVE | COMMITMENT", help="a JSON save, or 64 hex digits")
    parser.add_argument("seed", nargs="?", metavar="SEED", help="in hexadecimal or as plain text")
    parser.add_argument(
        "dice",
        nargs="*",
        default=[],
        metavar="DICE",
        help="in the order thrown, the roll-off first",
    )
    parser.add_argument("--game", type=_at_least(1), metavar="N", help="only this game of a save")
    parser.add_argument(
        "--html", metavar="PAGE", help="also write a page that checks the game in a browser"
    )


def _duel(parser: Parser) -> None:
    _explain(
        parser,
        "Play two bots against each other, each set of dice twice with the seats swapped. The "
        "figures are the first bot's. Modules are also looked for in the current directory.",
        "duel coach:0 random --games 200",
        "duel mybot:Mine coach:0 --variant tavla --length 5 --jobs 4",
    )
    parser.set_defaults(run="_duel:duel")
    parser.add_argument("bot", metavar="BOT", help=_BOT)
    parser.add_argument("opponent", metavar="OPPONENT", help="another, or the same")
    parser.add_argument(
        "--games",
        type=_at_least(2),
        default=1000,
        metavar="N",
        help="an even number of games, or of matches with --length (default: 1000)",
    )
    parser.add_argument(
        "--length", type=_at_least(0), metavar="N", help="play matches to N points, not for money"
    )
    _variant(parser)
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for the dice (default: 0)"
    )
    parser.add_argument(
        "--jobs", type=_at_least(1), default=1, metavar="N", help="processes to use (default: 1)"
    )


def _explain(parser: Parser, description: str, *examples: str) -> None:
    parser.description = textwrap.fill(description, 79)
    parser.epilog = "\n  backgammon ".join(["examples:", *examples])


def _position(parser: Parser, run: str) -> None:
    parser.set_defaults(run=run)
    parser.add_argument("id", metavar="ID", help=_ID)
    parser.add_argument("rest", nargs="*", default=[], metavar="ROLL", help="such as 3-1 or 31")
    _variant(parser)


def _variant(parser: Parser, default: str | None = "backgammon") -> None:
    parser.add_argument(
        "--variant",
        choices=list(PRESETS),
        default=default,
        metavar="NAME",
        help=f"the rules: {', '.join(PRESETS)} (default: backgammon)",
    )


def _plies(parser: Parser, default: int | None) -> None:
    parser.add_argument(
        "--plies",
        type=int,
        choices=(0, 1, 2),
        default=default,
        help=f"how many rolls the coach looks ahead (default: {DEFAULT_PLIES})",
    )


def _svg(parser: Parser, purpose: str) -> None:
    parser.add_argument(
        "--svg",
        nargs="?",
        const="-",
        metavar="FILE",
        help=f"{purpose}; printed if no file is named",
    )


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and int(text) >= least):
            raise argparse.ArgumentTypeError(
                f"{quote(text)} is not a whole number from {least} to 999999999"
            )
        return int(text)

    return number
