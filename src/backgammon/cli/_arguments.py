"""Arguments and help that several commands share."""

import argparse
import textwrap
from collections.abc import Callable
from dataclasses import replace

from backgammon._base.errors import quote
from backgammon._rules.variant import PRESETS, TOURNAMENT, Variant
from backgammon.cli._files import add_encoding

OPPONENTS = ("coach", "human", "gnubg", "random")
DEFAULT_LENGTH = 5
DEFAULT_PLIES = 2

_ID = (
    'a Position ID, PositionID:MatchID, an XGID, an OGID, a FIBS board line, or "start";'
    ' or a file that holds one position ("-" is standard input)'
)

# GNU Backgammon exports these two without a word about their rules.
_FILE_VARIANTS = PRESETS | {
    "cubeless": replace(TOURNAMENT, cube=False),
    "jacoby": replace(TOURNAMENT, jacoby=True),
}

Parser = argparse.ArgumentParser


def explain(parser: Parser, description: str, *examples: str) -> None:
    parser.description = textwrap.fill(description, 79)
    parser.epilog = "\n  backgammon ".join(["examples:", *examples])


def add_position(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help=_ID)
    parser.add_argument("rest", nargs="*", default=[], metavar="ROLL", help="such as 3-1 or 31")
    add_variant(parser)
    add_encoding(parser)


def add_variant(parser: Parser, default: str | None = "backgammon") -> None:
    parser.add_argument(
        "--variant",
        choices=list(PRESETS),
        default=default,
        metavar="NAME",
        help=f"the rules: {', '.join(PRESETS)} (default: backgammon)",
    )


def add_file_variant(parser: Parser) -> None:
    """``--variant`` for a command that reads matches. Its value is a `Variant` or None."""
    parser.add_argument(
        "--variant",
        type=_file_variant,
        metavar="NAME",
        help=f"the rules, where the file does not give them: {', '.join(_FILE_VARIANTS)}",
    )


def _file_variant(name: str) -> Variant:
    if name.lower() not in _FILE_VARIANTS:
        choices = ", ".join(_FILE_VARIANTS)
        raise argparse.ArgumentTypeError(f"there is no variant {quote(name)}: use {choices}")
    return _FILE_VARIANTS[name.lower()]


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if text.isdecimal() and len(text) >= 10:
            raise argparse.ArgumentTypeError(f"{quote(text)} has more than 9 digits")
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(
                f"{quote(text)} is not a whole number of {least} or more"
            )
        return int(text)

    return number
