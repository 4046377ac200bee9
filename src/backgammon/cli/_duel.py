"""``duel``: finds two bots by name and hands them to the arena."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from backgammon import bots, coach
from backgammon._base.errors import BackgammonError
from backgammon._rules.variant import Variant
from backgammon.cli._arguments import Parser, add_variant, at_least, explain
from backgammon.cli._bots import BOT, files_of, load_named, needs_its_word
from backgammon.cli._console import OK, complain
from backgammon.cli._files import add_force, check_output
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
    parser.add_argument("--save", metavar="FILE", help="write all the games to one .mat file")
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
    add_jobs(parser)


@contextlib.contextmanager
def settings(arguments: Namespace) -> Iterator[dict[str, Any]]:
    """The arguments that `add_settings` stands for. After a bot's fault, prints what had ended."""
    variant = Variant.from_name(arguments.variant)
    try:
        with pool(arguments.jobs) as executor:
            yield {
                "match_length": arguments.length or None,
                "variant": replace(variant, cube=False) if arguments.no_cube else variant,
                "seed": arguments.seed,
                "luck": coach.evaluate if arguments.luck else None,
                "move_seconds": arguments.move_seconds,
                "executor": executor,
            } | ({"games": arguments.games} if arguments.games else {})
    except bots.BotError as error:
        if error.partial is not None:
            complain(f"stopped early. The games that had ended:\n{error.partial}")
        raise


def run(arguments: Namespace) -> int:
    if (save := arguments.save) is not None and not save.lower().endswith(".mat"):
        raise BackgammonError(f"a duel is saved as a .mat file, not as {save}")
    words = arguments.bot, arguments.opponent
    check_output(save, *files_of(*words), force=arguments.force)
    named = load_named(words)
    uses_words = save or arguments.move_seconds or any(map(needs_its_word, words, named.values()))
    with settings(arguments) as options:
        try:
            result = bots.duel(
                *named.values(),
                names=list(named) if uses_words else None,
                until=arguments.until and bots.SPRT(*arguments.until),
                record=save is not None,
                **options,
            )
        except bots.BotError as error:
            if save is not None and error.partial is not None:
                error.partial.save(save)
            raise
    print(result)
    if save is not None:
        result.save(save)
    return OK
