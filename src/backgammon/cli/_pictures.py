"""``--svg`` and ``--png``, for the commands that draw."""

import re
from argparse import Namespace
from typing import Any

from backgammon._base.errors import BackgammonError
from backgammon._base.files import write_atomically
from backgammon._display.png import to_png
from backgammon.cli._arguments import Parser, at_least
from backgammon.cli._files import add_force, write_output


def add_picture(parser: Parser, subject: str, *, of_board: bool = True) -> None:
    """The options that ask for a picture of the `subject`, and say how it looks."""
    options = parser.add_argument_group(f"a picture of {subject}, in place of the text")
    kinds = options.add_mutually_exclusive_group()
    kinds.add_argument(
        "--svg", nargs="?", const="-", metavar="FILE", help="as SVG; printed if no file is named"
    )
    kinds.add_argument("--png", metavar="FILE", help="as PNG; this needs the png extra")
    options.add_argument("--size", type=at_least(1), metavar="N", help="the width in pixels")
    if of_board:
        options.add_argument(
            "--clockwise", action="store_const", const=True, help="put the home boards on the left"
        )
        options.add_argument(
            "--no-pips", dest="pips", action="store_const", const=False, help="hide the pip counts"
        )
    add_force(parser)


def wants_picture(arguments: Namespace) -> bool:
    """Whether a picture is asked for. This checks its options, before the work."""
    target = arguments.svg if arguments.png is None else arguments.png
    if target is None and (given := look(arguments)):
        option = next(iter(given)).replace("pips", "no-pips").replace("_", "-")
        raise BackgammonError(f"--{option} goes with --svg or --png")
    if re.fullmatch("[1-6][-,:xX]?[1-6]", target or ""):
        kind = "svg" if arguments.png is None else "png"
        raise BackgammonError(f"{target} is a roll, not a file's name: put it before --{kind}")
    return target is not None


def look(arguments: Namespace) -> dict[str, Any]:
    """The options that were given, as keyword arguments of ``draw.svg``."""
    names = ("size", "clockwise", "pips", "second_play")
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def write_picture(arguments: Namespace, picture: str) -> None:
    if arguments.png is None:
        write_output(arguments.svg, picture)
        return
    try:
        content = to_png(picture)
    except ModuleNotFoundError as error:
        raise BackgammonError(str(error)) from error
    write_atomically("/dev/stdout" if arguments.png == "-" else arguments.png, content)
