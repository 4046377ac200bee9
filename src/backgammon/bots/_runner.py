"""The one place where bots are asked: by `Bot.act`, duels, the benchmark and the environments.

Those with many games write a *script* for each: a generator that yields a seat and a state
whenever a bot must decide, and is sent the move. `run` keeps many scripts going, and asks a bot
about all those that wait for it in one call.
"""

import collections
import copy
import itertools
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, Generic, Literal, Protocol, TypeAlias, TypeVar

from backgammon._base.errors import BackgammonError, FormatError, quote
from backgammon._base.work import stop_if_abandoned
from backgammon._board.position import Play
from backgammon._rules.action import Action
from backgammon._rules.cube import MAX_CUBE
from backgammon._rules.game import Game
from backgammon._rules.state import GameState
from backgammon._rules.state_core import advance
from backgammon._rules.variant import Variant
from backgammon.formats import gnubg

Outcome = TypeVar("Outcome")
Keeps: TypeAlias = Literal["nothing", "seed", "game"]
Move: TypeAlias = Play | Action
Script: TypeAlias = Generator[tuple["Seat", GameState], Move, Outcome]

_ROLL = Action.ROLL  # An enum's members are slow to look up.
_MANY = {"choose": "choose_many", "doubles": "doubles_many", "takes": "takes_many"}
_NO_AND_YES = {
    "doubles": (Action.ROLL, Action.DOUBLE),
    "takes": (Action.DROP, Action.TAKE),
    "accepts": (Action.REJECT, Action.ACCEPT),
}


class BotError(BackgammonError):
    """A bot raised or gave an illegal answer, or the program behind it is missing, died or hangs.

    >>> from backgammon import bots
    >>> class Broken(bots.Bot):
    ...     def choose(self, state):
    ...         return state.legal_plays()[9999]
    >>> try:
    ...     bots.duel(Broken(), bots.RandomBot(), games=2)
    ... except bots.BotError as error:
    ...     error.bot, error.state.dice is not None
    ('Broken()', True)
    """

    bot: str | None
    """The ``repr`` of the bot, or None if it was called directly."""
    state: GameState | None
    """The state that the bot was given, or None if it was given none."""
    seed: int | None
    """The seed that the bot's ``reset`` was given for that game, or None."""
    partial: Any = None
    """From a duel or a league: its result for the games before this one, or None if none ended."""

    def __init__(
        self,
        message: str,
        *,
        bot: str | None = None,
        state: GameState | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(message)
        self.bot = bot
        self.state = state
        self.seed = seed


# Tracebacks and pickles then give the name that users import.
BotError.__module__ = "backgammon.bots"


class RulesRefusedError(BotError):
    """The fault of whoever chose the rules, so it is never a forfeit."""


class Asked(Protocol):
    """What is used here of a `Bot`, whose own module imports this one."""

    @property
    def keeps(self) -> Keeps: ...
    @property
    def games_at_once(self) -> int: ...
    @property
    def ever_doubles(self) -> bool: ...
    def check_rules(self, variant: Variant) -> None: ...
    def reset(self, seed: int) -> None: ...
    def accepts(self, state: GameState) -> bool: ...


class Seat:
    """A bot in one game. The `role` says which bot and which game, for a message."""

    def __init__(
        self, bot: Asked, role: str, seed: int | None = None, rules: Variant | None = None
    ) -> None:
        """With a `seed` the game is new: the bot may refuse the `rules`, and is reset."""
        self.bot, self.role, self.seed = bot, role, seed
        self.ever_doubles = bot.ever_doubles
        # Whether its decisions wait for those of other games.
        self.waits = bot.keeps == "nothing" and bot.games_at_once > 1
        if seed is None:
            return
        try:
            if rules is not None:
                bot.check_rules(rules)
        except BotError as error:
            if isinstance(error, RulesRefusedError):
                raise
            raise self.error(f"could not start: {error}", None) from error
        except Exception as error:
            raise RulesRefusedError(f"{bot!r} refuses the rules: {error}", bot=repr(bot)) from error
        try:
            self.bot = copy.copy(bot) if bot.keeps == "seed" else bot
            self.bot.reset(seed)
        except (Exception, SystemExit) as error:
            raise self.error(f"raised {type(error).__name__} in reset(): {error}", None) from error

    def question(self, state: GameState) -> str | None:
        """The bot's method that decides what happens next, or None where it can only roll."""
        if state.resignation is not None:
            return "accepts"
        if state.dice is not None:
            return "choose"
        if state.double_pending:
            return "takes"
        may_double = self.ever_doubles and state.can_double and state.cube.value < MAX_CUBE
        return "doubles" if may_double and not state.cube_is_dead else None

    def ask(self, state: GameState) -> Move:
        """The bot's move in this game alone."""
        if (method := self.question(state)) is None:
            return _ROLL
        try:
            if method == "accepts":
                answer = self.bot.accepts(state)
            else:
                (answer,) = getattr(self.bot, _MANY[method])([state])
        except (Exception, SystemExit) as error:
            fault = f"raised {type(error).__name__} in {method}(): {error}"
            raise self.error(fault, state) from error
        return self.checked(state, method, answer)

    def checked(self, state: GameState, method: str, answer: Any) -> Move:
        """The legal move that this answer stands for."""
        try:
            if method == "choose":
                if type(answer) is Play and advance(state, answer) is not None:
                    return answer
                return Game.from_state(state).play(answer)  # It reads notation, or says why not.
            # By truth alone, a forgotten `return` would drop every double, and "drop" would take.
            if answer not in (False, True):
                raise TypeError("expected True or False")
            return _NO_AND_YES[method][bool(answer)]
        except (ValueError, TypeError) as error:
            fault = f"played illegally: {method}() returned {quote(answer)}: {error}"
            raise self.error(fault, state) from error

    def error(self, fault: str, state: GameState | None) -> BotError:
        message = f"{self.bot!r}, {self.role}, {fault}"
        if state is not None:
            message += f"\nThe state was {_name(state)}"
        if self.seed is not None:
            message += f"\nIts seed was {self.seed}"
        return BotError(message, bot=repr(self.bot), state=state, seed=self.seed)


def games_at_once(*bots: Asked) -> int:
    """How many games these bots should play side by side."""
    if any(bot.keeps == "game" for bot in bots):
        return 1
    return max((bot.games_at_once for bot in bots if bot.keeps == "nothing"), default=1)


def make(game: Game, move: Move) -> None:
    if isinstance(move, Play):
        game.play(move)
    elif move is _ROLL:
        game.roll()
    else:
        getattr(game, move.value)()


def run(scripts: Iterable[Script[Outcome]], at_once: int) -> Iterator[Outcome]:
    """The scripts' outcomes, in order. A new script starts whenever the oldest has ended.

    A bot's fault is raised in its script's place, so the outcomes before it are never lost.
    """
    if at_once == 1:
        return map(_run_alone, scripts)
    return _run_together(map(_Running, scripts), at_once)


def _run_alone(script: Script[Outcome]) -> Outcome:
    try:
        seat, state = next(script)
        while True:
            stop_if_abandoned()
            seat, state = script.send(seat.ask(state))
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome


def _run_together(coming: Iterator["_Running[Outcome]"], at_once: int) -> Iterator[Outcome]:
    started: collections.deque[_Running[Outcome]] = collections.deque()
    waiting: dict[tuple[int, str], list[_Running[Outcome]]] = {}

    def go_on(running: _Running[Outcome], move: Move | BotError | None) -> None:
        if method := running.go_on(move):
            waiting.setdefault((id(running.seat.bot), method), []).append(running)

    while True:
        for running in itertools.islice(coming, at_once - len(started)):
            started.append(running)
            go_on(running, None)
        if not started:
            return
        if started[0].fault:
            raise started[0].fault
        if started[0].has_ended:
            yield started.popleft().outcome
            continue
        # The longest queue first, so that the others grow meanwhile.
        key = max(waiting, key=lambda key: len(waiting[key]))
        queue = waiting.pop(key)
        for running, move in zip(queue, _ask_together(queue, key[1]), strict=True):
            go_on(running, move)


class _Running(Generic[Outcome]):
    """A script that waits for the move of `seat` in `state`, or has ended with an `outcome`."""

    seat: Seat
    state: GameState
    outcome: Outcome
    fault: BotError | None = None

    def __init__(self, script: Script[Outcome]) -> None:
        self._script, self.has_ended = script, False

    def go_on(self, move: Move | BotError | None) -> str | None:
        """Runs until the script must wait, and returns the question; None once it has ended."""
        try:
            if isinstance(move, BotError):
                raise move
            seat, state = next(self._script) if move is None else self._script.send(move)
            while not (seat.waits and (method := seat.question(state))):
                stop_if_abandoned()
                seat, state = self._script.send(seat.ask(state))
        except StopIteration as end:
            self.outcome, self.has_ended = end.value, True
            return None
        except BotError as fault:
            self.fault = fault
            return None
        self.seat, self.state = seat, state
        return method


def _ask_together(queue: Sequence[_Running[Any]], method: str) -> list[Move | BotError]:
    stop_if_abandoned()
    seat = queue[0].seat
    if len(queue) == 1:
        return [_or_fault(seat.ask, queue[0].state)]
    try:
        answers = list(getattr(seat.bot, _MANY[method])([each.state for each in queue]))
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__} in {method}_many()"
    else:
        if len(answers) != len(queue):
            fault = f"gave {len(answers)} answers for {len(queue)} states in {method}_many()"
            raise seat.error(fault, None)
        pairs = zip(queue, answers, strict=True)
        return [_or_fault(each.seat.checked, each.state, method, answer) for each, answer in pairs]
    # Asked about one game at a time, it either fails again and the error names that game's state,
    # or it has an evaluator that cannot take so many rows.
    moves = [_or_fault(each.seat.ask, each.state) for each in queue]
    if not any(isinstance(move, BotError) for move in moves):
        message = f"{seat.bot!r} raised {cause}, so it was asked about one game at a time"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    return moves


def _or_fault(ask: Callable[..., Move], *arguments: object) -> Move | BotError:
    try:
        return ask(*arguments)
    except BotError as fault:
        return fault


def _name(state: GameState) -> str:
    try:
        return f"{gnubg.dumps(state)} ({state.variant.name})"
    except FormatError:
        return repr(state)
