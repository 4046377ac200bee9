"""``engine``: serves a bot over UBGI, or as GNU Backgammon's external player."""

import contextlib
import io
import random
import socket
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

from backgammon import __version__, bots, coach
from backgammon._base.errors import BackgammonError, quote, repr_of
from backgammon._base.processes import divert
from backgammon._board.dice import Dice
from backgammon._board.position import Play, Position
from backgammon._display.names import printable
from backgammon._rules.action import Action
from backgammon._rules.cube import Cube
from backgammon._rules.game import Game
from backgammon._rules.state import GameState
from backgammon._rules.variant import PRESETS, Variant, without_cube
from backgammon.cli._arguments import Parser, add_variant, at_least, explain
from backgammon.cli._bots import BOT, load_named
from backgammon.cli._console import OK, complain
from backgammon.formats import fibs, gnubg, xgid

_CANNOT_PLAY = "cannot_play"
_LONGEST_LINE = 4000
_LOOPBACK = "127.0.0.1"
_RANGES = {"engine.ply": range(1, 5), "engine.seed": range(2**32)}
_RULES = "cube", "backgammons", "crawford", "winner_starts"
# Of a board line, counted from 0.
_SCORES, _WAS_DOUBLED = slice(4, 6), 40


def define(parser: Parser) -> None:
    explain(
        parser,
        "Answer another program's questions with a bot's decisions: over UBGI on the standard "
        "streams, or as GNU Backgammon's external player on the loopback address.",
        "engine",
        "engine mine.npz:1",
        "engine mybot:Mine --protocol gnubg --port 4321",
    )
    parser.add_argument("bot", nargs="?", default="coach", metavar="BOT", help=BOT)
    parser.add_argument("--protocol", choices=("ubgi", "gnubg"), default="ubgi")
    parser.add_argument(
        "--port", type=at_least(0), metavar="N", help="for gnubg (default: any that is free)"
    )
    parser.add_argument(
        "--jacoby", action="store_true", help="for gnubg, whose lines do not say: the Jacoby rule"
    )
    add_variant(parser)


def run(arguments: Namespace) -> int:
    if arguments.protocol != "gnubg" and (arguments.port is not None or arguments.jacoby):
        raise BackgammonError("--port and --jacoby are for --protocol gnubg")
    if (port := arguments.port or 0) > 65535:
        raise BackgammonError(f"a port is at most 65535, not {port}")
    output = _private_output()
    with contextlib.redirect_stdout(sys.stderr):
        ((name, bot),) = load_named([arguments.bot]).items()
        with bot:
            _reset(bot, 0)
            if arguments.protocol == "gnubg":
                rules = replace(PRESETS[arguments.variant], jacoby=arguments.jacoby)
                _listen(bot, rules, port, output)
            elif sys.stdin is not None:
                session = Ubgi(bot, name, arguments.variant)
                for line in _lines(sys.stdin.buffer):
                    if line.split() == ["quit"]:
                        break
                    for answer in session.answer(line):
                        print(answer, file=output, flush=True)
    return OK


def _private_output() -> IO[str]:
    """Standard output, for the protocol alone. Whatever else writes there goes to standard error.

    That lasts until the process ends, since C code may keep its text in a buffer until then.
    """
    with contextlib.suppress(OSError):
        if sys.stdout.fileno() == 1:
            return io.TextIOWrapper(io.FileIO(divert(1, 2), "w", closefd=False), "utf-8", "replace")
    return sys.stdout


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """Each line. One that is too long is read to its end, and replaced by one invalid word."""
    while line := stream.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(_LONGEST_LINE)
            line = b"(a-line-that-is-too-long)"
        yield line.decode("utf-8-sig", "replace")


def _reset(bot: bots.Bot, seed: int, games_before: int = 0) -> None:
    """The first game gets the seed itself, and each later one a new seed that follows from it."""
    if games_before:
        seed = random.Random(f"{seed}:{games_before}").getrandbits(32)
    _get_ready(bot, "reset", seed)


def _get_ready(bot: bots.Bot, method: str, argument: object) -> None:
    try:
        getattr(bot, method)(argument)
    except Exception as error:
        raise bots.BotError(
            f"{repr_of(bot)} raised {error!r} in {method}()", code=_CANNOT_PLAY
        ) from error


def _decide(bot: bots.Bot, state: GameState) -> str:
    """A play with one move for each die and no marks, or an action such as "roll" or "take"."""
    game = Game.from_state(state)
    if (action := bot.act(game)) is not Action.PLAY:
        return str(action.value)
    play: Play = game.history[-1].play  # type: ignore[attr-defined]
    return " ".join(str(move._replace(hit=False)) for move in play.moves)


def _rule_keys(variant: str) -> dict[str, str]:
    rules = {f"game.{rule}": str(getattr(PRESETS[variant], rule)).lower() for rule in _RULES}
    return {"game.variant": variant, **rules}


class _Refusal(Exception):
    """An error code of UBGI, and the cause."""


class Ubgi:
    """One controller's session."""

    def __init__(self, bot: bots.Bot, name: str, variant: str = "backgammon") -> None:
        self._bot, self._name = bot, name
        self._values = {**_rule_keys(variant), "engine.seed": "0", "engine.takes": "true"}
        self._games = 0
        if type(bot) is coach.Coach:
            self._values["engine.ply"] = str(bot.plies + 1)
        self._defaults = self._values.copy()
        self._state: GameState | None = None
        self._knows_cube = False
        self._accepted: Variant | None = None
        self._failed_reset: bots.BotError | None = None

    def answer(self, line: str) -> list[str]:
        words = line.split()
        try:
            return self._obey(words)
        except _Refusal as refusal:
            cause = " ".join(refusal.args)
        except bots.BotError as error:
            cause = f"{'unsupported' if error.code == _CANNOT_PLAY else 'bad_state'} {error}"
        except BackgammonError as error:
            cause = f"bad_value {error}"
        # The controller may have moved on, so a later `go` must not get an answer for what was.
        if words[0] == "dice":
            self._state = self._state and replace(self._state, dice=None)
        elif words[0] not in ("go", "get", "set"):
            self._state = None
        return [f"error {printable(cause)}"]

    def _obey(self, words: list[str]) -> list[str]:
        match words:
            case []:
                pass
            case ["ubgi"]:
                name = f"id name backgammon {__version__} {printable(self._name)}"
                return [name, "id author backgammon-tavla", "proto 0.2", *self._keys(), "ubgiok"]
            case ["isready"]:
                return ["readyok"]
            case ["keys"]:
                return self._keys()
            case ["get" | "set", key, *_] if key not in self._values:
                raise _Refusal("unsupported", f"there is no key {quote(key)}")
            case ["get", key]:
                return [f"value {key} {self._values[key]}"]
            case ["set", key, value]:
                self._set(key, value)
            case ["newgame"]:
                self._new_game()
            case ["position", "gnubgid" | "xgid" as kind, text]:
                rules = self._rules()
                if kind == "gnubgid" and ":" not in text:
                    board = Position.from_id(text, rules.start.checkers[0])
                    self._state = GameState(board, variant=rules)
                else:
                    self._state = (xgid if kind == "xgid" else gnubg).loads(text, variant=rules)
                self._knows_cube = ":" in text
            case ["position", kind, _]:
                raise _Refusal("unsupported", f"a position is a gnubgid or an xgid: {quote(kind)}")
            case ["dice", first, second]:
                if not {first, second} <= {*"123456"}:
                    raise _Refusal("bad_value", "each die is from 1 to 6")
                if (state := self._position()).double_pending:
                    raise _Refusal("bad_state", "a double is waiting for its answer")
                self._state = replace(state, dice=Dice(int(first), int(second)))
            case ["go"] | ["go", "chequer"]:
                return [f"bestmove {self._move()}"]
            case ["go", "cube"]:
                return [f"bestcube {self._cube()}"]
            case ["go", "turn"]:
                return [f"bestturn cube={self._cube()} move={self._move()}"]
            case ["go", "take"]:
                if not ((state := self._position()).double_pending or state.can_double):
                    raise _Refusal("bad_state", "there is no double to answer")
                return [f"besttake {self._ask(replace(state, double_pending=True))}"]
            case _:
                raise _Refusal("bad_command", quote(" ".join(words)))
        return []

    def _rules(self) -> Variant:
        chosen: Any = {rule: self._values[f"game.{rule}"] == "true" for rule in _RULES}
        return replace(PRESETS[self._values["game.variant"]], **chosen)

    def _new_game(self) -> None:
        # The bot may load now. A refusal counts only once a position has brought all the rules.
        with contextlib.suppress(bots.BotError):
            self._check(self._rules())
        try:
            _reset(self._bot, int(self._values["engine.seed"]), self._games)
        except bots.BotError as error:
            self._failed_reset = error  # A controller may ignore the answer to `newgame`.
            raise
        self._state, self._games, self._failed_reset = None, self._games + 1, None

    def _check(self, rules: Variant) -> None:
        if rules != self._accepted:
            _get_ready(self._bot, "check_rules", rules)
            self._accepted = rules

    def _ask(self, state: GameState) -> str:
        if self._failed_reset:
            raise self._failed_reset
        has_cube = self._knows_cube and state.match_length != 1
        self._check(state.variant if has_cube else without_cube(state.variant))
        return _decide(self._bot, state)

    def _keys(self) -> list[str]:
        kinds = {key: f"int {values[0]}..{values[-1]}" for key, values in _RANGES.items()}
        kinds |= {"game.variant": f"enum {'|'.join(PRESETS)}"}
        return [
            f"key {key} {kinds.get(key, 'bool')} {value}" for key, value in self._defaults.items()
        ]

    def _set(self, key: str, value: str) -> None:
        if key in _RANGES:
            is_allowed = value.isdecimal() and len(value) <= 10 and int(value) in _RANGES[key]
        elif key == "game.variant":
            is_allowed = value in PRESETS
        else:
            is_allowed = value == "true" or (value == "false" and key != "engine.takes")
        if not is_allowed:
            raise _Refusal("bad_value", f"{key} cannot be {quote(value)}")
        if key == "engine.ply" and int(value) != int(self._values[key]):
            assert isinstance(self._bot, coach.Coach)
            self._bot = coach.Coach(int(value) - 1, evaluator=self._bot.evaluator)
        self._values[key] = str(int(value)) if key in _RANGES else value
        if key.startswith("game."):
            self._state = None  # It has the old rules.
        if key == "game.variant":
            self._values |= _rule_keys(value)
        elif key == "engine.seed":
            self._games = 0

    def _position(self) -> GameState:
        if self._state is None:
            raise _Refusal("bad_state", "missing position")
        if self._state.is_over or self._state.resignation is not None:
            raise _Refusal("bad_state", "the game is over, or resigned")
        return self._state

    def _move(self) -> str:
        if (state := self._position()).dice is None:
            raise _Refusal("bad_state", "missing dice")
        if not self._knows_cube:
            # A controller that sends only boards plays without the cube.
            state = replace(state, variant=without_cube(state.variant))
        return self._ask(state) or "pass"

    def _cube(self) -> str:
        if (state := replace(self._position(), dice=None)).double_pending:
            raise _Refusal("bad_state", "a double is waiting for its answer")
        return "double" if self._ask(state) == "double" else "nodouble"


def _listen(bot: bots.Bot, variant: Variant, port: int, output: IO[str]) -> None:
    """Serves one connection after another, until it is interrupted."""
    with socket.create_server((_LOOPBACK, port)) as server:
        address = f"{_LOOPBACK}:{server.getsockname()[1]}"
        print(f"In GNU Backgammon, type: set player 0 external {address}", file=output, flush=True)
        games, score = 0, None
        while True:
            connection, _ = server.accept()
            with (
                contextlib.suppress(ConnectionError),
                connection,
                connection.makefile("rb") as file,
            ):
                for line in _lines(file):
                    # The program ends each line with a zero byte.
                    if not (board := line.strip("\0\r\n ")):
                        continue
                    # It never says that a game begins, but the score changes.
                    if score != (score := sorted(board.split(":")[_SCORES])):
                        _reset(bot, 0, games)
                        games += 1
                    connection.sendall(f"{answer_gnubg(bot, variant, board)}\n".encode())


def answer_gnubg(bot: bots.Bot, variant: Variant, line: str) -> str:
    """The answer to one of GNU Backgammon's board lines."""
    try:
        state = fibs.loads(line, variant=variant)
        if state.double_pending and (beavered := _beavered(line, variant)):
            if _decide(bot, beavered) == "drop":
                return "drop"
            complain("the bot takes a beaver. If GNU Backgammon now waits, type: play")
            return "take"
        if not state.double_pending:
            # It writes the two scores of a roll or a play in the other order than FIBS.
            state = replace(state, score=state.score[::-1])
        return _decide(bot, state)
    except BackgammonError as error:
        complain(error)
        return f"Error: {printable(str(error))[:200]}"


def _beavered(line: str, variant: Variant) -> GameState | None:
    """The state, if the line's double is a beaver of the bot's own double.

    The bot is then still on roll, and its opponent already owns the cube, at the value of a take.
    """
    fields = line.split(":")
    fields[_WAS_DOUBLED] = "0"
    state = fibs.loads(":".join(fields), variant=variant)
    if state.match_length or state.cube.owner is not state.turn.opponent:
        return None
    cube, rules = Cube(2 * state.cube.value, state.cube.owner), replace(variant, beavers=True)
    return replace(state, cube=cube, variant=rules, beaver_pending=True)
