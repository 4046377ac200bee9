"""``--level``, ``--plies`` and ``--evaluator``, for the commands that ask the coach."""

from argparse import Namespace

from backgammon.cli._arguments import DEFAULT_PLIES, Parser
from backgammon.cli._bots import load_evaluator
from backgammon.coach import LEVELS, Coach


def add_level(parser: Parser) -> None:
    """Adds `level`, `plies` and `evaluator`, which are None where they are left out."""
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--level",
        choices=LEVELS,
        metavar="LEVEL",
        help=f"the coach's strength: {', '.join(LEVELS)} (default: master)",
    )
    either.add_argument(
        "--plies",
        type=int,
        choices=range(4),
        help=f"or how many rolls it looks ahead (default: {DEFAULT_PLIES})",
    )
    parser.add_argument(
        "--evaluator",
        metavar="SPEC",
        help="a network's file, or your module:function, for the coach to use in place of its own",
    )


def coach_for(arguments: Namespace) -> Coach:
    evaluator = None if arguments.evaluator is None else load_evaluator(arguments.evaluator)
    if arguments.level is not None:
        return Coach.at_level(arguments.level, evaluator=evaluator)
    return Coach(DEFAULT_PLIES if arguments.plies is None else arguments.plies, evaluator=evaluator)
