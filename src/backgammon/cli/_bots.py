"""Finds a bot, an evaluator or the coach by what is given on the command line."""

import ast
import functools
import inspect
import os
import re
import shlex
from collections.abc import Sequence

from backgammon import bots, coach
from backgammon._base.errors import BackgammonError, place_of, quote
from backgammon._base.processes import run_checks
from backgammon.bots._gnubg import maybe_missing
from backgammon.cli import _modules
from backgammon.cli._arguments import DEFAULT_PLIES, Parser
from backgammon.cli._files import naming
from backgammon.cli._folder import at_home

BOT = (
    "random, pubeval, a level such as club, coach[:PLIES], gnubg[:PLIES], ubgi:COMMAND,"
    " module:Class or file.py:Class, which may have (arguments); or a network's .npz file or"
    " module:evaluator, each with [:PLIES]. NAME= before it gives it a name"
)
_SIMPLE: dict[str, type[bots.Bot]] = {"random": bots.RandomBot, "pubeval": bots.PubevalBot}
_NAMED = re.compile(r"([^:=(/\\]+)=(.+)", re.DOTALL)
_USERS = re.compile(r"(.+?):([^\W\d]\w*)(\(.*\))?", re.DOTALL)


def load_named(words: Sequence[str], *, has_store: bool = False) -> dict[str, bots.Bot]:
    """The bots of words such as ``club`` or ``new=mine.npz``. No two get one name.

    Each is loaded from the command's folder. If one changes the folder, the games are played there,
    where it may look for its files.
    """
    found: dict[str, bots.Bot] = {}
    home, moved_to = at_home(os.curdir), None
    for place, word in enumerate(words, 1):
        is_file = os.path.isfile(word) or os.path.isfile(word.rpartition(":")[0])
        named = None if is_file else _NAMED.fullmatch(word)
        name, spec = named.groups() if named else (word, word)
        if name in found and named:
            raise BackgammonError(f"two bots have the name {quote(name)}")
        found[f"{name} ({place})" if name in found else name] = load_bot(spec, has_store=has_store)
        if not os.path.samefile(home, os.curdir):
            moved_to = os.getcwd()
            os.chdir(home)
    if moved_to:
        os.chdir(moved_to)
    return found


def load_bot(spec: str, *, has_store: bool = False) -> bots.Bot:
    """One of the kinds that `BOT` lists."""
    kind, _, setting = spec.partition(":")
    if spec in _SIMPLE:
        return _SIMPLE[spec]()
    if kind in (*_SIMPLE, *coach.LEVELS) and _is_plies(setting) and not os.path.isfile(kind):
        raise BackgammonError(f"{kind} takes no number of plies: give {kind}, or coach:{setting}")
    if kind == "ubgi":
        try:
            engine = bots.UbgiBot(_command(setting, is_posix=os.name == "posix"))
        except (ValueError, TypeError):
            raise BackgammonError(f"{quote(spec)} needs a whole command after ubgi:") from None
        vars(engine)["_folder"] = at_home(os.curdir)
        return engine
    if kind == "gnubg" and (not setting or _is_plies(setting)):
        return (maybe_missing if has_store else bots.GnubgBot)(int(setting or 2))
    source, _, strength = spec.rpartition(":")
    if spec in coach.LEVELS:
        source = "coach"
    elif not (_is_plies(strength) or (strength in coach.LEVELS and not _is_module(source))):
        is_evaluator = source.endswith(".npz") or _USERS.fullmatch(source)
        if is_evaluator and strength.isalnum() and not os.path.isfile(spec):
            raise BackgammonError(
                f"{quote(strength)} is not a number of plies or a level: {', '.join(coach.LEVELS)}"
            )
        source, strength = spec, "2"
    found = None if source == "coach" else _load(source)
    if isinstance(found, bots.Bot):
        if source != spec:
            raise BackgammonError(f"{source} is a bot, and only an evaluator takes :{strength}")
        bot = found
    elif _is_plies(strength):
        bot = coach.Coach(int(strength), evaluator=found)
    else:
        bot = coach.Coach.at_level(strength, evaluator=found)
    if not (found is None or is_network_file(source)):
        vars(bot)["_made_from"] = source  # For a league's store, as a repr may show no arguments.
    return bot


def _command(text: str, *, is_posix: bool) -> list[str]:
    """The words of a command. On Windows a backslash is no escape, and `shlex` keeps the quotes."""
    words = shlex.split(text, posix=is_posix)
    return words if is_posix else [re.sub(r"""^(["'])(.*)\1$""", r"\2", word) for word in words]


def is_network_file(spec: str) -> bool:
    """Whether loading this runs nobody's code."""
    return spec.endswith(".npz") or os.path.isfile(spec)


def _is_plies(word: str) -> bool:
    return word.isdecimal() and len(word) < 3


def _is_module(source: str) -> bool:
    """As in ``mybots:club``, where the second word is no level."""
    is_file = is_network_file(source) and not source.endswith(".py")
    return not (source == "coach" or is_file or _USERS.fullmatch(source))


def _load(spec: str) -> bots.Bot | bots.Evaluator:
    if spec.endswith(".py") and os.path.isfile(spec):
        raise BackgammonError(f"say which class or function to use, as in {spec}:Name")
    if is_network_file(spec):
        with naming(spec):
            return coach.Network.load(spec)
    if parts := _USERS.fullmatch(spec):
        return _users(spec, *parts.groups())
    raise BackgammonError(
        f"{quote(spec)} is not a bot, an evaluator or a file: give random, pubeval, coach, gnubg, a"
        f" level of the coach ({', '.join(coach.LEVELS)}), a network's file, or module:name for"
        " your own"
    )


def _users(spec: str, module: str, name: str, arguments: str | None) -> bots.Bot | bots.Evaluator:
    values, keywords = _literals(arguments or "()")
    try:
        with _modules.importing(module) as imported:
            found = getattr(imported, name)
            if arguments or _is_factory(found):
                found = found(*values, **keywords)
    except Exception as error:
        where = place_of(error)
        if module in ("coach", "gnubg"):
            where += f"; the built-in {module} takes a number of plies, as in {module}:1"
        if module.endswith(".py") and "no known parent package" in str(error):
            stem = os.path.basename(module).removesuffix(".py")
            where += f"; give it as a module of its package, as in package.{stem}:{name}"
        raise BackgammonError(
            f"cannot load {spec}: {type(error).__name__}: {error}{where}"
        ) from error
    run_checks()
    if not (isinstance(found, bots.Bot) or callable(found)):
        raise BackgammonError(f"{spec} is not a subclass of backgammon.bots.Bot, nor an evaluator")
    if _is_policy(found):
        raise BackgammonError(
            f"{spec} needs two arguments, but an evaluator gets only the rows. If it is a policy,"
            f" write mine = bots.PolicyBot({name}) in the module, and give {module}:mine as the bot"
        )
    loaded: bots.Bot | bots.Evaluator = found
    return loaded


def _is_factory(found: object) -> bool:
    """A class, or a function that needs no rows."""
    if not (inspect.isfunction(found) or isinstance(found, functools.partial)):
        return isinstance(found, type)
    return all(
        each.default is not each.empty for each in inspect.signature(found).parameters.values()
    )


def _is_policy(found: object) -> bool:
    """A function that needs two arguments. A decorator may fill in one, so its wrapper counts."""
    if not inspect.isfunction(found):
        return False
    parameters = inspect.signature(found, follow_wrapped=False).parameters.values()
    named = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    return sum(each.default is each.empty for each in named) == 2


def _literals(arguments: str) -> tuple[list[object], dict[str, object]]:
    try:
        match ast.parse(f"call{arguments}", mode="eval").body:
            case ast.Call(ast.Name(), values, keywords) if all(each.arg for each in keywords):
                named = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
                return [*map(ast.literal_eval, values)], named
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise BackgammonError(
        f"the arguments {quote(arguments)} must be plain Python values, with text in quotes, as in"
        """ 'mybot:Mine("5.pt", plies=1)'"""
    )


def add_level(parser: Parser) -> None:
    """Adds `level`, `plies` and `evaluator`, which are None where they are left out."""
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--level",
        choices=coach.LEVELS,
        metavar="LEVEL",
        help=f"the coach's strength: {', '.join(coach.LEVELS)} (default: master)",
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


def coach_for(level: str | None, plies: int | None, spec: str | None) -> coach.Coach:
    """The coach of the options that `add_level` adds."""
    if spec and not is_network_file(spec) and (".npz:" in spec or not _USERS.fullmatch(spec)):
        raise BackgammonError(
            f"--evaluator takes a network's file or module:function, not {quote(spec)}. Give the"
            " strength with --plies or --level"
        )
    evaluator = None if spec is None else _load(spec)
    if isinstance(evaluator, bots.Bot):
        raise BackgammonError(f"{spec} is a bot, not an evaluator")
    if level is not None:
        return coach.Coach.at_level(level, evaluator=evaluator)
    return coach.Coach(DEFAULT_PLIES if plies is None else plies, evaluator=evaluator)
