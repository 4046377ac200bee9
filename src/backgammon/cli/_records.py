"""Reading the files of matches and positions that a command is given."""

import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from backgammon import formats
from backgammon._base.errors import BackgammonError, quote
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.cli._console import complain
from backgammon.cli._files import naming
from backgammon.formats.mat import Problem


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="the file's encoding, such as cp1251 or shift_jis (default: detected)",
    )


def load_records(
    name: str | Path,
    encoding: str | None,
    on_problem: Callable[[Problem], object] | None = None,
    on_warning: Callable[[str], object] = complain,
    *,
    variant: Variant | None = None,
) -> list[Match | Game | GameState]:
    """All that a file holds; "-" is standard input. Each warning and refusal names the file."""
    label = label_of(name)
    with naming(label), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        source = getattr(sys.stdin, "buffer", sys.stdin) if name == "-" else name
        if source is None:
            raise BackgammonError("it is closed")
        records = formats.load_all(source, on_problem, encoding, variant=variant)
    for warning in caught:
        on_warning(f"{label}: {warning.message}")
    return records


def label_of(name: str | Path) -> str:
    """What to call a file in a message."""
    return "standard input" if name == "-" else str(name)


def _encoding(name: str) -> str:
    try:
        b" ".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"there is no encoding {quote(name)}") from None
    return name
