"""Any program that speaks UBGI 0.2, as a bot."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.processes import as_seconds
from backgammon._board.position import Play
from backgammon._rules.game import Game, as_state
from backgammon._rules.state import GameState
from backgammon._rules.variant import BACKGAMMON, NACKGAMMON, PRESETS, Variant, is_tavla
from backgammon.bots._bot import Bot, plays_to_choose_from
from backgammon.bots._program import Program
from backgammon.bots._runner import CANNOT_PLAY, BotError
from backgammon.formats import xgid

_INTEGER = r"[+-]?[0-9]{1,100}"
_CUBE_KEY = "engine.takes"
_VARIANT_KEY = "game.variant"
_RULE_KEYS = {rule: f"game.{rule}" for rule in ("cube", "backgammons", "crawford", "winner_starts")}


class UbgiBot(Bot):
    """Plays through an outside program that speaks the Universal Backgammon Interface (UBGI) 0.2.

    The program starts when first needed. It ends at :meth:`close`, at the end of a ``with`` block
    or a :func:`duel`, and when the bot or Python goes away. Each copy of the bot has its own.

    UBGI has no command for answering a double. An engine without :ref:`the extension <ubgi-cube>`
    never doubles and always takes, and a duel with the cube refuses it. A :func:`benchmark` rates
    only its plays.

    :param command: the program and its arguments. No shell reads them.
    :param options: values for the engine's keys, such as ``{"engine.ply": 2}``. If the engine
        declares its keys, any other key is refused, and so is a value outside a key's range.
    :param timeout: the seconds to wait for one answer.
    :raises BotError: when asked, if the program is missing, dies, hangs or breaks the protocol.

    >>> import sys
    >>> from backgammon import bots
    >>> with bots.UbgiBot([sys.executable, "-m", "backgammon", "engine", "coach:0"]) as engine:
    ...     print(engine.choose(bg.GameState(bg.Position.start(), dice=(3, 1))))
    8/5 6/5
    """

    # Where the program starts. The command line sets it, as another bot may change the folder.
    _folder: str | None = None

    def __init__(
        self,
        command: Sequence[str | os.PathLike[str]],
        *,
        options: Mapping[str, object] | None = None,
        timeout: float = 60.0,
    ) -> None:
        if isinstance(command, str | bytes | os.PathLike) or not command:
            raise TypeError(f"command is a list of a program and its arguments: {quote(command)}")
        self._command = [os.fspath(word) for word in command]
        self._options = {
            key: str(value).lower() if isinstance(value, bool) else str(value)
            for key, value in (options or {}).items()
        }
        for key, value in self._options.items():
            if key.split() != [key] or not (value and value.isprintable()):
                raise BackgammonError(
                    f"an option is one word and one line, not {quote(key)} and {quote(value)}"
                )
        self._timeout = as_seconds(timeout, "timeout")
        self._engine: _Engine | None = None

    def check_rules(self, variant: Variant) -> None:
        """Sends the engine the rules, or refuses those that it has no key for."""
        check_type("variant", variant, Variant)
        engine = self._running()
        engine.set_rules(GameState(variant.start, variant=variant))
        if variant.cube and not engine.has_cube:
            raise BotError(
                f"{engine.name} cannot answer a double, as it has no key {_CUBE_KEY}. Play without"
                " the cube: variant=dataclasses.replace(bg.BACKGAMMON, cube=False), or --no-cube",
                code=CANNOT_PLAY,
            )

    def reset(self, seed: int) -> None:
        """Starts a new game, with this seed if the engine has the key ``engine.seed``."""
        engine = self._running()
        if (kind := engine.keys.get("engine.seed")) and "engine.seed" not in self._options:
            low, _, high = "".join(kind[1:2]).partition("..")
            if not (low.isdecimal() and high.isdecimal() and int(low) <= int(high)):
                low, high = "0", str(2**31 - 1)  # What any integer type can hold.
            engine.set("engine.seed", str(int(low) + seed % (int(high) - int(low) + 1)))
        engine.new_game()

    def choose(self, state: GameState | Game) -> Play:
        """The engine's ``bestmove``. It is not asked about a forced play."""
        state = as_state(state)
        plays = plays_to_choose_from(state)
        if len(plays) == 1:
            return plays[0]
        engine, dice = self._running(), plays[0].dice
        with engine.exchange():
            notation = engine.ask(state, "bestmove", f"dice {dice.high} {dice.low}", "go chequer")
            try:
                return state.position.parse_play(notation, dice)
            except BackgammonError as error:
                raise engine.error(f"played illegally ({error})") from error

    def doubles(self, state: GameState | Game) -> bool:
        """The engine's ``bestcube``. False where a double is not allowed."""
        state = as_state(state)
        engine = self._running()
        return engine.has_cube and state.can_double and engine.says(state, "cube", "double")

    def takes(self, state: GameState | Game) -> bool:
        """The engine's ``besttake``."""
        state = as_state(state)
        engine = self._running()
        return not engine.has_cube or engine.says(state, "take", "take")

    def close(self) -> None:
        """Ends the program. It starts again if the bot is used again."""
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.quit("quit")

    def _lacks_cube(self) -> bool:
        """Whether nobody decides about the cube: neither the engine nor a subclass."""
        methods = (getattr(method, "__func__", None) for method in (self.doubles, self.takes))
        return [*methods] == [UbgiBot.doubles, UbgiBot.takes] and not self._running().has_cube

    def _running(self) -> "_Engine":
        if self._engine is None or not self._engine.is_usable:
            self._engine = _Engine(self._command, self._options, self._timeout, self._folder)
        return self._engine

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_engine": None}

    def __repr__(self) -> str:
        options = f", options={self._options}" if self._options else ""
        return f"{type(self).__name__}({self._command}{options})"


class _Engine(Program):
    """The program, after the handshake."""

    def __init__(
        self, command: list[str], options: dict[str, str], timeout: float, folder: str | None
    ) -> None:
        super().__init__(f"the engine {quote(' '.join(command), 200)}", command, timeout, folder)
        self.keys: dict[str, list[str]] = {}
        """The words that follow each key's name: its type, its range and its default."""
        self._options = options
        self._rules: object = None
        with self.exchange(is_set_up=True):
            self.send("ubgi")
            for line in self.lines():
                match line.split():
                    case ["ubgiok" | "readyok"]:
                        break
                    case ["id", "name", *name]:
                        self.name = f"the engine {quote(' '.join(name))}"
                    case ["key", key, *kind]:
                        self.keys[key] = kind
            for key, value in options.items():
                if error := self._error_after(f"set {key} {value}"):
                    raise BotError(f"{self.name} rejected {key}={value}: {quote(error, 200)}")
                if fault := self._ruled_out(key, value):  # An engine may ignore it without a word.
                    raise BotError(f"{self.name} cannot take {key}={value}: {fault}")
            self._error_after()
        self.has_cube = _CUBE_KEY in self.keys

    def _ruled_out(self, key: str, value: str) -> str:
        """Why the engine's declarations do not allow this setting, or "" if they may."""
        if self.keys and key not in self.keys:
            return f"its keys are {quote(', '.join(self.keys), 500)}"
        is_allowed = True
        match self.keys.get(key):
            case ["int", *_] if not re.fullmatch(_INTEGER, value):
                is_allowed = False
            case ["int", span, *_] if ends := re.fullmatch(rf"({_INTEGER})\.\.({_INTEGER})", span):
                is_allowed = int(ends[1]) <= int(value) <= int(ends[2])
            case ["enum", choices, *_]:
                is_allowed = value in choices.split("|")
        return "" if is_allowed else f"it declares {quote(' '.join(self.keys[key]), 200)}"

    def set(self, key: str, value: str) -> bool:
        """Whether the engine has this key, and takes the value."""
        return key in self.keys and not self._error_after(f"set {key} {value}")

    def new_game(self) -> None:
        """Waits until it is ready. An engine that keeps nothing may refuse the command."""
        self._error_after("newgame")

    def _error_after(self, *commands: str) -> str:
        """Sends the commands and waits until the engine is ready. Returns any errors it gave."""
        with self.exchange(is_set_up=True):
            self.send(*commands, "isready")
            answer = itertools.takewhile(lambda line: line != "readyok", self.lines())
            return "; ".join(line for line in answer if line.split()[0] == "error")

    def set_rules(self, state: GameState) -> None:
        """Sends the rules that no position holds, apart from those in the user's options."""
        rules = state.variant
        asked = rules, state.position.checkers, rules.cube and (state.match_length or 0) > 1
        if asked == self._rules:
            return
        self._rules = None
        name = self._options.get(_VARIANT_KEY) or self._set_game(rules, state.position.checkers)
        game = PRESETS.get(name, BACKGAMMON)
        # The position's form says whether there is a cube, and Crawford is a rule of matches.
        matters = {"backgammons": True, "crawford": asked[2]}
        for rule, key in _RULE_KEYS.items():
            value = getattr(rules, rule)
            is_sent = key in self._options or self.set(key, str(value).lower())
            if not is_sent and matters.get(rule) and value != getattr(game, rule):
                raise BotError(
                    f"{self.name} cannot be told {rule}={value}: it has no key {key}",
                    code=CANNOT_PLAY,
                )
        self._rules = asked

    def _set_game(self, rules: Variant, checkers: tuple[int, int]) -> str:
        """Names the nearest game that the engine takes."""
        listed = "".join(self.keys.get(_VARIANT_KEY, [])[1:2]).split("|")
        games = {
            "hypergammon": checkers == (3, 3),
            "tavla": checkers == (15, 15) and is_tavla(rules),
            "nackgammon": rules.start == NACKGAMMON.start,
        }
        for name, fits in games.items():
            if fits and name in listed and self.set(_VARIANT_KEY, name):
                return name
        if checkers != (15, 15):
            game = "hypergammon" if games["hypergammon"] else "a game with fewer than 15 checkers"
            raise BotError(
                f"{self.name} does not take {game} for its key {_VARIANT_KEY}", code=CANNOT_PLAY
            )
        self.set(_VARIANT_KEY, "backgammon")
        return "backgammon"

    def ask(self, state: GameState, answer: str, *commands: str) -> str:
        """What follows the word `answer`."""
        self.set_rules(state)
        if self.has_cube and (state.variant.cube or state.match_length):
            self.send(f"position xgid {xgid.dumps(state)}", *commands)
        else:
            self.send(f"position gnubgid {state.position.id}", *commands)
        try:
            return self.expect(answer)
        except BotError as error:
            error.state = state
            raise

    def says(self, state: GameState, question: str, yes: str) -> bool:
        no = "nodouble" if question == "cube" else "drop"
        with self.exchange():
            if (answer := self.ask(state, f"best{question}", f"go {question}")) not in (yes, no):
                raise self.error(f"answered neither {yes} nor {no}")
        return answer == yes

    def expect(self, expected: str) -> str:
        """What follows this word. Lines that are no answer and no error are passed over."""
        lines = (line.split() for line in self.lines())
        word, *rest = next(
            words for words in lines if words[0] in (expected, "error") or words[0][:4] == "best"
        )
        if [word, *rest[:1]] == ["error", "unsupported"]:
            raise BotError(f"{self.name} says {quote(' '.join(rest[1:]), 500)}", code=CANNOT_PLAY)
        if word != expected:
            raise self.error(f"did not answer with {expected}")
        return " ".join(rest)
