"""``duel``: finds two bots by name and hands them to the arena."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from backgammon import bots, coach
from backgammon._base.defaults import default_games
from backgammon._base.errors import BackgammonError
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.cli._arguments import Parser, add_variant, at_least, explain
from backgammon.cli._bots import BOT, load_named
from backgammon.cli._console import OK, complain
from backgammon.cli._files import add_force, label_of, load_records
from backgammon.cli._outputs import going_on
from backgammon.cli._pool import add_jobs, pool


def define(parser: Parser) -> None:
    explain(
        parser,
        "Play two bots against each other, each set of dice twice with the seats swapped. The "
        "figures are the first bot's. Modules are also looked for in the current directory.",
        "duel coach:0 random --games 200",
        "duel new=5.npz:0 old=4.npz:0 --until 0 0.02 --luck",
        "duel mybot:Mine coach:0 --variant tavla --length 5 --jobs 4",
        "duel 'ubgi:./engine --fast' club --no-cube --move-seconds 5",
    )
    parser.add_argument("bot", metavar="BOT", help=BOT)
    parser.add_argument("opponent", metavar="OPPONENT", help="another, or the same")
    add_settings(parser)
    parser.add_argument(
        "--until",
        type=float,
        nargs=2,
        metavar=("LOWER", "UPPER"),
        help="stop once a sequential test decides between these two leads; --games is then a"
        " limit (default: 1000000)",
    )
    parser.add_argument(
        "--starts",
        metavar="FILE",
        help="play on from each position in this file, with its cube, its score and any rules"
        " that it states; by default --games is then two for each",
    )
    parser.add_argument(
        "--save",
        metavar="FILE",
        help="write the games to a .mat or .sgf file, and then to FILE.part2 and so on. Each is"
        " written once all earlier ones have ended, so add --store to lose none to kill -9",
    )
    add_force(parser)


def add_settings(parser: Parser) -> None:
    """What a duel and a league share."""
    parser.add_argument(
        "--games",
        type=at_least(2),
        metavar="N",
        help="an even number of games for two bots, or of matches with --length (default: 1000)",
    )
    parser.add_argument(
        "--length", type=at_least(0), metavar="N", help="play matches to N points, not for money"
    )
    add_variant(parser)
    parser.add_argument("--no-cube", action="store_true", help="play without the doubling cube")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for the dice (default: 0)"
    )
    parser.add_argument(
        "--luck",
        action="store_true",
        help="take out the luck of the dice, as the coach measures it, for a narrower margin",
    )
    parser.add_argument(
        "--move-seconds",
        type=float,
        metavar="SECONDS",
        help="the time for a decision; a bot that hangs, crashes or plays illegally then forfeits",
    )
    parser.add_argument(
        "--store",
        metavar="FOLDER",
        help="where to keep each game's result, so that the same command goes on where it stopped",
    )
    add_jobs(parser)


@contextlib.contextmanager
def settings(arguments: Namespace) -> Iterator[dict[str, Any]]:
    """The arguments that `add_settings` stands for. If the games stop, prints what had ended."""
    variant = Variant.from_name(arguments.variant)
    try:
        with pool(arguments.jobs) as executor:
            yield {
                "match_length": arguments.length or None,
                "variant": replace(variant, cube=False) if arguments.no_cube else variant,
                "seed": arguments.seed,
                "luck": coach.evaluate if arguments.luck else None,
                "move_seconds": arguments.move_seconds,
                "store": arguments.store,
                "executor": executor,
            } | ({"games": arguments.games} if arguments.games else {})
    except BaseException as error:
        partial = vars(error).get("partial")
        if isinstance(error, KeyboardInterrupt):
            so_far = "These are the figures so far." if partial else "There are no figures yet."
            complain(f"stopped early. {so_far}")
            if partial:
                print(partial, flush=True)
        elif partial:
            complain(f"stopped early. The games that had ended:\n{partial}")
        for note in getattr(error, "__notes__", ()):
            if note.startswith("The figures"):
                complain(note)
        raise


def run(arguments: Namespace) -> int:
    named = load_named([arguments.bot, arguments.opponent], has_store=bool(arguments.store))
    with settings(arguments) as options:
        if arguments.starts is not None:
            options["starts"] = _starts(arguments.starts, options.pop("variant"), arguments.length)
        until = arguments.until and bots.SPRT(*arguments.until)
        default = default_games(has_test=bool(until), starts=len(options.get("starts", ())))
        options |= {"names": [*named], "until": until, "save": arguments.save}
        try:
            with going_on(arguments, arguments.games or default):
                result = bots.duel(*named.values(), **options)
        except BackgammonError as error:
            if error.code != "bad_start":
                raise
            raise BackgammonError(f"{label_of(arguments.starts)}: {error}") from error
    print(result)
    return OK


def _starts(name: str, variant: Variant, length: int | None) -> list[GameState]:
    states = []
    for record in load_records(name, None, variant=variant):
        if not isinstance(record, GameState):
            raise BackgammonError(f"{name} holds a game or a match, and --starts needs positions")
        # A Position ID has only the checkers.
        is_bare = record == GameState(record.position, record.turn, variant=record.variant)
        states.append(replace(record, match_length=length) if is_bare and length else record)
    if states and (rules := states[0].variant) != variant:
        complain(f"{label_of(name)}: the duel has the rules of the first position, {rules!r}")
    return states
