"""``play``: a match in the terminal, from its options to its last game."""

import contextlib
import datetime
import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from backgammon._base.errors import BackgammonError, InvalidPositionError, quote
from backgammon._base.messages import LANGUAGES, Message, translate
from backgammon._board.dice import Dice
from backgammon._display.names import printable
from backgammon._display.phrases import short_names, standing
from backgammon._rules.fair_dice import verdict
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.narration import status
from backgammon._rules.player import DEFAULT_NAMES, spoken_names
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant, describe, is_for_money
from backgammon.bots import Bot
from backgammon.cli._arguments import (
    DEFAULT_LENGTH,
    OPPONENTS,
    Parser,
    add_variant,
    at_least,
    explain,
)
from backgammon.cli._bots import add_level, coach_for, is_network_file, load_bot
from backgammon.cli._console import OK, ask
from backgammon.cli._files import for_shell
from backgammon.cli._outputs import check_suffix
from backgammon.cli._play.commands import words_of
from backgammon.cli._play.saves import PlayOptions, SavedMatch
from backgammon.cli._play.turns import Turns
from backgammon.cli._review import publish
from backgammon.coach import Coach

_BOT_NAMES = {"coach": Message("Coach"), "gnubg": "gnubg", "random": Message("Random")}


def define(parser: Parser) -> None:
    explain(
        parser,
        "Play a match against the coach or a friend. The dice are fair: each game opens with a "
        "commitment and ends with its seed. The match is saved after every action, so you can stop "
        'at any time. Type "help" while you play.',
        "play",
        "play --level casual --jacoby --beavers",
        "play --variant tavla --against human --names north south --language tr",
        "play --resume match.json",
    )
    parser.add_argument(
        "--against",
        choices=OPPONENTS,
        help="who plays Black (default: coach; with --resume, as before, or human if not known)",
    )
    add_variant(parser, default=None)
    parser.add_argument(
        "--length",
        type=at_least(0),
        metavar="N",
        help=f"points to win; 0 is a money session (default: {DEFAULT_LENGTH})",
    )
    parser.add_argument(
        "--jacoby",
        action="store_const",
        const=True,
        help="play for money, with gammons only after a double",
    )
    parser.add_argument(
        "--beavers", action="store_const", const=True, help="play for money, with beavers"
    )
    parser.add_argument(
        "--raccoons", action="store_const", const=True, help="the same, with raccoons too"
    )
    parser.add_argument(
        "--automatic-doubles",
        type=int,
        metavar="N",
        help="play for money; each game has a roll-off, and up to N ties double the cube",
    )
    parser.add_argument(
        "--cube-limit", type=int, metavar="N", help="the most that the cube may show"
    )
    parser.add_argument("--language", choices=LANGUAGES, help="English or Turkish (default: en)")
    parser.add_argument("--names", nargs=2, metavar=("WHITE", "BLACK"), help="the players' names")
    add_level(parser)
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--save", metavar="FILE", help="a new file to save in (default: match.json)")
    files.add_argument("--resume", metavar="FILE", help="go on with a saved match")


def run(arguments: Namespace) -> int:
    if sys.stdin is not None and sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (It gives input() arrow keys and a history.)
    with contextlib.ExitStack() as stack:
        saved, bot = (_begin if arguments.resume is None else _resume)(arguments, stack)
        stack.push(lambda _, error, __: _say_where(saved, error))
        saved.say(Message('Type a play such as "13/8 6/5", or "help".'))
        try:
            _play_match(saved, bot)
        except EOFError:
            print()
        except KeyboardInterrupt:
            print()
            raise
    return OK


def _begin(arguments: Namespace, stack: contextlib.ExitStack) -> tuple[SavedMatch, Bot | None]:
    check_suffix(arguments.save, "json", "--save writes JSON (convert makes other formats from it)")
    settings = _settings(arguments, PlayOptions())
    variant = Variant.from_name(arguments.variant or "backgammon")
    if arguments.cube_limit and not variant.cube:
        raise BackgammonError(f"--cube-limit needs a cube, and {arguments.variant} has none")
    variant = replace(
        variant,
        jacoby=bool(arguments.jacoby),
        beavers=bool(arguments.beavers or arguments.raccoons),
        raccoons=bool(arguments.raccoons),
        automatic_doubles=arguments.automatic_doubles or 0,
        cube_limit=arguments.cube_limit,
        winner_starts=variant.winner_starts and not arguments.automatic_doubles,
    )
    length = 0 if is_for_money(variant) else DEFAULT_LENGTH
    length = length if arguments.length is None else arguments.length
    black = translate(_BOT_NAMES.get(settings.against, ""), settings.language) or DEFAULT_NAMES[1]
    names = arguments.names or (DEFAULT_NAMES[0], black)
    match = Match(length or None, variant=variant, players=map(printable, names))
    match.notes = replace(match.notes, date=datetime.date.today())
    white, black = spoken_names(name.strip() for name in match.players)
    if white == black:
        raise BackgammonError(f"both players have the name {quote(white)}: change one in --names")
    bot = _opponent(settings, variant, stack)
    return SavedMatch.begin(match, arguments.save, settings), bot


def _resume(arguments: Namespace, stack: contextlib.ExitStack) -> tuple[SavedMatch, Bot | None]:
    rules = "jacoby", "beavers", "raccoons", "automatic-doubles", "cube-limit"
    for option in ("variant", "length", "names", *rules):
        if getattr(arguments, option.replace("-", "_")) is not None:
            raise BackgammonError(f"--{option} is for a new match; a saved one keeps its own")
    saved = SavedMatch.resume(arguments.resume)
    saved.settings = _settings(arguments, saved.settings)
    spec = saved.settings.evaluator
    # The files may come from somebody else, so an evaluator named only there is never imported.
    if spec and not (arguments.evaluator or is_network_file(spec)):
        raise BackgammonError(
            f"this match is against your own code: to run it, add --evaluator {_as_argument(spec)}"
        )
    bot = _opponent(saved.settings, saved.match.variant, stack)
    saved.write_secret()
    black, against = short_names(saved.match.players)[1], saved.settings.against
    if bot is None:
        saved.say(Message("A person plays for {name}. To change that, use --against.", name=black))
    else:
        saved.say(Message("The computer ({bot}) plays for {name}.", bot=against, name=black))
    return saved, bot


def _settings(arguments: Namespace, before: PlayOptions) -> PlayOptions:
    """The settings, changed by the options that are given."""
    option = "--level" if arguments.level else "--evaluator" if arguments.evaluator else None
    wants_coach = before.against == "human" and (option or arguments.plies is not None)
    against = arguments.against or ("coach" if wants_coach else before.against)
    if option and against != "coach":
        raise BackgammonError(f"{option} is for the coach, not for {against}: give --against coach")
    if (evaluator := arguments.evaluator) and os.path.isfile(evaluator):
        evaluator = os.path.abspath(evaluator)  # The match may go on from another folder.
    return PlayOptions(
        against,
        before.plies if arguments.plies is None else arguments.plies,
        (arguments.level or before.level) if arguments.plies is None else None,
        arguments.language or before.language,
        evaluator or (None if arguments.against else before.evaluator),
    )


def _opponent(settings: PlayOptions, variant: Variant, stack: contextlib.ExitStack) -> Bot | None:
    name = settings.against
    if name == "human":
        return None
    if name == "coach":
        bot: Bot = coach_for(settings.level, settings.plies, settings.evaluator or None)
    else:
        bot = load_bot(name if name == "random" else f"{name}:{settings.plies}")
    stack.enter_context(bot)
    # Try the bot now: if it is not installed or cannot play the variant, no file has been made yet.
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
        print()
        saved.say(Message("Game {number}. {score}", number=len(match.games), score=standing(match)))
        if game.commitment is not None:
            saved.say(Message("Commitment: {commitment}", commitment=game.commitment))
        for name, seed in zip(short_names(game.players), game.player_seeds, strict=True):
            if seed is not None:
                saved.say(Message("Added for {name}: {seed}", name=name, seed=printable(seed)))
        turns = Turns(game, bot, saved.settings.language)
        while not game.is_over:
            turns.step()
            saved.save()
        _announce(game, saved)
        # The review uses the bundled network, whichever evaluator played.
        can_review = saved.settings.against == "coach" and game.position.checkers == (15, 15)
        if can_review and _agrees(Message("Review this game? [Y/n] "), saved):
            _review(game, saved)
        if match.length is None and not _agrees(Message("Another game? [Y/n] "), saved):
            return


def _announce(game: Game, saved: SavedMatch) -> None:
    print()
    saved.say(status(record_of(game), short_names(game.players)))
    if game.revealed_seed is not None:
        saved.say(Message("Seed: {seed}", seed=game.revealed_seed.hex()))
        saved.say(Message("Dice: {verdict}.", verdict=verdict(game.verify())))
    saved.say(Message("Score: {score}", score=standing(saved.match)))


def _review(game: Game, saved: SavedMatch) -> None:
    number, review = len(saved.match.games), Coach().review(game)
    # The review of a single game calls it game 1.
    review = replace(
        review,
        games=(replace(review.games[0], number=number),),
        decisions=tuple(replace(each, game=number) for each in review.decisions),
        resignations=tuple(replace(each, game=number) for each in review.resignations),
    )
    page = saved.path.with_name(f"{saved.path.stem}-game-{number}.html")
    publish(review, page, saved.settings.language)


def _agrees(question: str, saved: SavedMatch) -> bool:
    while True:
        match words_of(ask(translate(question, saved.settings.language))):
            case ["q" | "quit" | "exit"]:
                raise EOFError
            case [] | ["y" | "yes"]:
                return True
            case ["n" | "no"]:
                return False


def _say_where(saved: SavedMatch, error: BaseException | None) -> None:
    if isinstance(error, OSError):  # The last action may not have reached the disk.
        return
    if not saved.written:
        return
    saved.restore_secret()
    if not saved.match.is_over:
        message = Message("The match is saved. To go on: backgammon play --resume {file}")
    elif any(game.commitment for game in saved.match.games):
        message = Message("The match is saved. To check its dice: backgammon verify {file}")
    else:
        message = Message("The match is saved in {file}.")
    words, spec = _as_argument(saved.path), saved.settings.evaluator
    if spec and not (saved.match.is_over or is_network_file(spec)):
        words += f" --evaluator {_as_argument(spec)}"
    saved.say(message.filled(file=words))


def _as_argument(path: Path | str) -> str:
    name = str(path)
    return for_shell(f".{os.sep}{name}" if name.startswith("-") else name)
