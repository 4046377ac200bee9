"""``play``: a match in the terminal, from its options to its last game."""

import contextlib
import os
import shlex
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from backgammon._dice import Dice
from backgammon._errors import BackgammonError, InvalidPositionError
from backgammon._game import Game
from backgammon._match import Match
from backgammon._player import DEFAULT_NAMES
from backgammon._state import GameState, describe
from backgammon._variant import Variant
from backgammon.bots import Bot
from backgammon.cli._arguments import DEFAULT_LENGTH, DEFAULT_PLIES
from backgammon.cli._console import OK, ask
from backgammon.cli._duel import load_bot
from backgammon.cli._saves import SavedMatch
from backgammon.cli._turns import Turns
from backgammon.draw._names import printable
from backgammon.draw._words import counted, short_names, standing

_BOT_NAMES = {"coach": "Coach", "gnubg": "gnubg", "random": "Random"}


def play(arguments: Namespace) -> int:
    if sys.stdin is not None and sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (It gives input() arrow keys and a history.)
    with contextlib.ExitStack() as stack:
        saved, bot = (_begin if arguments.resume is None else _resume)(arguments, stack)
        stack.callback(_say_where, saved)
        print('Type a play such as "13/8 6/5", or "help".')
        try:
            _play_match(saved, bot)
        except EOFError:
            print()
        except KeyboardInterrupt:
            print()
            raise
    return OK


def _begin(arguments: Namespace, stack: contextlib.ExitStack) -> tuple[SavedMatch, Bot | None]:
    against = arguments.against or "coach"
    plies = DEFAULT_PLIES if arguments.plies is None else arguments.plies
    length = DEFAULT_LENGTH if arguments.length is None else arguments.length
    names = arguments.names or (DEFAULT_NAMES[0], _BOT_NAMES.get(against, DEFAULT_NAMES[1]))
    variant = Variant.from_name(arguments.variant or "backgammon")
    match = Match(length or None, variant=variant, players=map(printable, names))
    bot = _opponent(against, plies, variant, stack)
    return SavedMatch.begin(match, arguments.save, against, plies), bot


def _resume(arguments: Namespace, stack: contextlib.ExitStack) -> tuple[SavedMatch, Bot | None]:
    for option in ("variant", "length", "names"):
        if getattr(arguments, option) is not None:
            raise BackgammonError(f"--{option} is for a new match; a saved one keeps its own")
    saved = SavedMatch.resume(arguments.resume)
    saved.against = arguments.against or saved.against
    saved.plies = saved.plies if arguments.plies is None else arguments.plies
    bot = _opponent(saved.against, saved.plies, saved.match.variant, stack)
    saved.write_secret()
    return saved, bot


def _opponent(name: str, plies: int, variant: Variant, stack: contextlib.ExitStack) -> Bot | None:
    if name == "human":
        return None
    bot = load_bot(name if name == "random" else f"{name}:{plies}")
    stack.callback(bot._release)
    # One that is not installed, or does not know the variant, says so before any file is made.
    try:
        bot.choose(GameState(variant.start, dice=Dice(3, 1), variant=variant))
    except InvalidPositionError:
        raise BackgammonError(
            f"{name} cannot play {describe(variant)}: choose another opponent with --against"
        ) from None
    return bot


def _play_match(saved: SavedMatch, bot: Bot | None) -> None:
    match = saved.match
    while not match.is_over:
        if match.game is None or match.game.to_act is None:
            saved.new_game()
        game = match.game
        assert game is not None
        print(f"\nGame {len(match.games)}. {standing(match)}")
        if game.commitment is not None:
            print(f"Commitment: {game.commitment}")
        turns = Turns(game, bot, saved.plies)
        while not game.is_over:
            turns.step()
            saved.save()
        _announce(game, match)
        if saved.against == "coach" and _agrees("Review this game?"):
            _review(game, saved)
        if match.length is None and not _agrees("Another game?"):
            return


def _announce(game: Game, match: Match) -> None:
    assert game.result is not None
    winner = short_names(match.players)[game.result.winner]
    print(f"\n{winner} wins {counted(game.result.points, 'point')}: {game.result.explanation}.")
    if game.revealed_seed is not None:
        print(f"Seed: {game.revealed_seed.hex()}\nDice: {game.verify()}.")
    print(f"Score: {standing(match)}")


def _review(game: Game, saved: SavedMatch) -> None:
    from backgammon.cli._advice import publish
    from backgammon.coach import Coach

    page = saved.path.with_name(f"{saved.path.stem}-game-{len(saved.match.games)}.html")
    publish(Coach(saved.plies).review(game), page)


def _agrees(question: str) -> bool:
    while True:
        answer = ask(f"{question} [Y/n] ").lower()
        if answer in ("q", "quit", "exit"):
            raise EOFError
        if answer in ("", "y", "yes", "n", "no"):
            return not answer.startswith("n")


def _say_where(saved: SavedMatch) -> None:
    if not saved.written:
        return
    command = "verify" if saved.match.is_over else "play --resume"
    purpose = "check its dice" if saved.match.is_over else "go on"
    print(f"The match is saved. To {purpose}: backgammon {command} {_as_argument(saved.path)}")


def _as_argument(path: Path) -> str:
    name = printable(str(path))
    name = f".{os.sep}{name}" if name.startswith("-") else name
    return subprocess.list2cmdline([name]) if os.name == "nt" else shlex.quote(name)
