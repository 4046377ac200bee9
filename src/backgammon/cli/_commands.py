"""Runs one command, and turns each way that it can end into an exit status.

Each command is a module with ``define(parser)`` and ``run(arguments)``.
"""

import argparse
import importlib
import re
import sys
from collections.abc import Sequence

from backgammon import __version__
from backgammon._base.errors import BackgammonError
from backgammon._base.work import Terminated, interrupts
from backgammon.cli import _console
from backgammon.cli._arguments import Parser, explain
from backgammon.cli._outputs import check_outputs, keeping_paths

COMMANDS = {
    "moves": "list the legal plays of a position and a roll",
    "show": "draw a position, as text or as a picture",
    "hint": "rank the plays, or judge the cube",
    "play": "play in the terminal, with fair dice",
    "review": "find a match's mistakes, and show the better plays",
    "check": "read match files, and report results and oddities",
    "convert": "write a match or a position in another format",
    "verify": "check a game's dice against its commitment",
    "bench": "give a bot its performance rating",
    "duel": "measure one bot against another",
    "league": "play every pair of several bots, and rate them",
    "engine": "serve a bot to another program, over UBGI or to GNU Backgammon",
}

# Without its prefix an XGID nearly always starts with "-", and would be taken for an option.
_BARE_XGID = re.compile(r"-[-A-Za-z]{20,30}:")
# argparse may take -5e-2 for an option, but not after a space, which `float` skips.
_NEGATIVE_NUMBER = re.compile(r"-[\d.]+[eE][-+]?\d+")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The parsed arguments, whose `run` is the command's function; or argparse's SystemExit."""
    parser = Parser(prog="backgammon", formatter_class=argparse.RawDescriptionHelpFormatter)
    explain(
        parser,
        "Backgammon and tavla: rules, boards, fair dice and a coach.",
        "moves 4HPwATDgc/ABMA 3-1",
        "play --variant tavla",
        "review match.mat",
        "moves --help",
    )
    parser.add_argument("--version", action="version", version=f"backgammon {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        # An abbreviation that works today could clash with tomorrow's option.
        commands.add_parser(
            name, help=summary, allow_abbrev=False, formatter_class=parser.formatter_class
        )
    words = [f"XGID={word}" if _BARE_XGID.match(word) else word for word in argv]
    words = [f" {word}" if _NEGATIVE_NUMBER.fullmatch(word) else word for word in words]
    if not words:
        parser.print_help(sys.stderr)
        parser.exit(2)
    if words[0] not in COMMANDS:
        parser.parse_args(words[:1])  # Prints the help, the version or an error, and exits.
    # Only the chosen command is imported, so that each starts quickly.
    module = importlib.import_module(f"backgammon.cli._{words[0]}")
    command = commands.choices[words[0]]
    module.define(command)
    command.set_defaults(run=module.run)
    return command.parse_intermixed_args(words[1:])


def main(argv: Sequence[str] | None = None) -> int:
    with _console.prepared(), interrupts():
        try:
            status = _run(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()
            return status
        except Terminated as stop:
            return stop.status
        except KeyboardInterrupt:
            print(file=sys.stderr)
            return _console.INTERRUPTED
        except BrokenPipeError:
            return _console.PIPE_CLOSED
        except (BackgammonError, OSError, Warning) as error:
            _console.complain(error)
            return _console.REFUSED


def _run(argv: Sequence[str]) -> int:
    try:
        arguments = parse(argv)
    except SystemExit as stop:
        return _console.REFUSED if stop.code else _console.OK
    check_outputs(arguments)
    with keeping_paths(arguments):
        status: int = arguments.run(arguments)
    return status
