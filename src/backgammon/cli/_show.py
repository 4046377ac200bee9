"""``show``: a position as text or as a picture."""

from argparse import Namespace

from backgammon import draw
from backgammon._base.errors import BackgammonError, FormatError
from backgammon._rules.player import Player
from backgammon.cli._arguments import Parser, add_position, explain
from backgammon.cli._console import OK
from backgammon.cli._pictures import add_picture, look, wants_picture, write_picture
from backgammon.cli._positions import read_state
from backgammon.formats import gnubg, xgid


def define(parser: Parser) -> None:
    explain(
        parser,
        "Draw a position with its dice, cube and score, and give its IDs.",
        "show 4HPwATDgc/ABMA:cAkAAAAAAAAA",
        'show start 3-1 --play "8/5 6/5" --svg opening.svg',
        "show start --png start.png --size 1200 --clockwise --no-pips",
    )
    add_position(parser)
    parser.add_argument("--play", metavar="NOTATION", help="a play of the roll, to draw as arrows")
    parser.add_argument(
        "--second-play", metavar="NOTATION", help="another play, to draw in another colour"
    )
    parser.add_argument(
        "--viewer", choices=("white", "black"), help="who sits at the bottom (default: the mover)"
    )
    add_picture(parser, "the board")


def run(arguments: Namespace) -> int:
    is_drawn = wants_picture(arguments)
    state = read_state(arguments)
    if arguments.play is not None and state.dice is None:
        raise BackgammonError(
            "--play needs dice, and this position has none: add a roll, such as 3-1"
        )
    if arguments.play is None and arguments.second_play is not None:
        raise BackgammonError("--second-play goes with --play")
    viewer = arguments.viewer and Player[arguments.viewer.upper()]
    if is_drawn:
        write_picture(arguments, draw.svg(state, arguments.play, viewer, **look(arguments)))
        return OK
    print(draw.text(state, arguments.play, viewer), end="\n\n")
    for kind in (gnubg, xgid):
        try:
            print(kind.dumps(state))
        except FormatError as error:
            print(f"({error})")
    return OK
