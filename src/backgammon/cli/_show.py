"""``show``: a position as text or as SVG."""

from argparse import Namespace

from backgammon import draw
from backgammon._base.errors import BackgammonError, FormatError
from backgammon._rules.player import Player
from backgammon.cli._arguments import Parser, add_position, add_svg, explain
from backgammon.cli._console import OK
from backgammon.cli._files import check_output, write_output
from backgammon.cli._positions import read_state, sources_of
from backgammon.formats import gnubg, xgid


def define(parser: Parser) -> None:
    explain(
        parser,
        "Draw a position with its dice, cube and score, and give its IDs.",
        "show 4HPwATDgc/ABMA:cAkAAAAAAAAA",
        'show start 3-1 --play "8/5 6/5" --svg opening.svg',
    )
    add_position(parser)
    parser.add_argument("--play", metavar="NOTATION", help="a play of the roll, to draw as arrows")
    parser.add_argument(
        "--viewer", choices=("white", "black"), help="who sits at the bottom (default: the mover)"
    )
    add_svg(parser, "draw the board as SVG instead")


def run(arguments: Namespace) -> int:
    check_output(arguments.svg, *sources_of(arguments), force=arguments.force)
    state = read_state(arguments)
    if arguments.play is not None and state.dice is None:
        raise BackgammonError("--play needs dice, and this ID holds none: add a roll, such as 3-1")
    viewer = arguments.viewer and Player[arguments.viewer.upper()]
    if arguments.svg is not None:
        write_output(arguments.svg, draw.svg(state, arguments.play, viewer))
        return OK
    print(draw.text(state, arguments.play, viewer), end="\n\n")
    for kind in (gnubg, xgid):
        try:
            print(kind.dumps(state))
        except FormatError as error:
            print(f"({error})")
    return OK
