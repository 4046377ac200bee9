"""``league``: a duel for every pair of several bots."""

from argparse import Namespace

from backgammon import bots
from backgammon.cli._arguments import Parser, explain
from backgammon.cli._bots import BOT, load_named
from backgammon.cli._console import OK
from backgammon.cli._duel import add_settings, settings
from backgammon.cli._files import add_force, write_output


def define(parser: Parser) -> None:
    explain(
        parser,
        "Play a duel between every two of these bots, and rate them all. With --store, the same "
        "command goes on where it was stopped, and a new bot plays only its own games.",
        "league random beginner club --games 200",
        "league 1.npz:0 2.npz:0 3.npz:0 club --store results --html league.html --jobs 4",
    )
    parser.add_argument("bots", nargs="+", metavar="BOT", help=BOT)
    add_settings(parser)
    parser.add_argument("--html", metavar="PAGE", help="also write a page, with a plot")
    add_force(parser)


def run(arguments: Namespace) -> int:
    named = load_named(arguments.bots, has_store=bool(arguments.store))
    with settings(arguments) as options:
        result = bots.league(named, **options)
    if arguments.html != "-":
        print(result)
    if arguments.html is not None:
        write_output(arguments.html, result.to_html())
    return OK
