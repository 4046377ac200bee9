"""The one place where bots are asked: by `Bot.act`, duels, the benchmark and the environments.

A caller with many games writes a *script* for each. That is a generator, which yields a seat and a
state whenever a bot must decide, and is sent the move. `run` keeps many scripts going, and asks a
bot about all the scripts that wait for it in one call.
"""

import copy
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

from backgammon._base.errors import (
    BackgammonError,
    FormatError,
    InvalidPositionError,
    place_of,
    quote,
    repr_of,
)
from backgammon._base.work import stop_if_abandoned
from backgammon._board.position import Play
from backgammon._rules.action import Action
from backgammon._rules.cube import MAX_CUBE
from backgammon._rules.game import Game
from backgammon._rules.state import GameState
from backgammon._rules.state_core import advance
from backgammon._rules.variant import Variant, describe
from backgammon.batch._episodes import DOUBLE, DROP, NO_DOUBLE, TAKE
from backgammon.batch._pool import Pool as Pool
from backgammon.bots._traits import Traits
from backgammon.formats import gnubg

Outcome = TypeVar("Outcome")
Move: TypeAlias = Play | Action
Script: TypeAlias = Generator[tuple["Seat", GameState], Move, Outcome]

CANNOT_PLAY = "cannot_play"
"""The code of a bot that refuses the rules or cannot get ready, which is never a forfeit."""

_ROLL = Action.ROLL  # An enum's members are slow to look up.
_NUMBERS = {Action.ROLL: NO_DOUBLE, Action.DOUBLE: DOUBLE, Action.TAKE: TAKE, Action.DROP: DROP}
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
    """The state that the bot was given, or None if it was given none, or many in one call."""
    seed: int | None
    """The seed that the bot's ``reset`` was given for that game, or None."""
    partial: Any = None
    """From a duel or a league: its result so far, or None if no game had ended."""

    def __init__(
        self,
        message: str,
        *,
        bot: str | None = None,
        state: GameState | None = None,
        seed: int | None = None,
        code: str | None = None,
    ) -> None:
        super().__init__(message, code=code)
        self.bot = bot
        self.state = state
        self.seed = seed


# Tracebacks and pickles then give the name that users import.
BotError.__module__ = "backgammon.bots"


def raised_in(where: str, error: BaseException) -> str:
    """For a message: what a bot raised in this method."""
    place = "" if isinstance(error, BotError) else place_of(error)
    return f"raised {type(error).__name__} in {where}: {error}{place}"


class Seat:
    """A bot in one game. The `role` says which bot and which game, for a message."""

    def __init__(self, traits: Traits, role: str, seed: int | None = None) -> None:
        self.traits, self.role, self.seed = traits, role, seed
        self.bot = traits.bot

    def set_up(self, rules: Variant | None = None) -> None:
        """Begins a game: the bot may refuse the `rules`, and is reset with the seed."""
        method = "check_rules"
        try:
            if rules is not None:
                self.bot.check_rules(rules)
            method = "reset"
            if self.traits.keeps == "seed":
                self.bot = copy.copy(self.bot)
            self.traits.call(self.bot, method, self.seed)
        except (Exception, SystemExit) as error:
            raise self.raised(error, f"{method}()", None, CANNOT_PLAY) from error

    def question(self, state: GameState) -> str | None:
        """The bot's method that decides what happens next, or None where it can only roll."""
        if state.resignation is not None:
            return "accepts"
        if state.dice is not None:
            return "choose"
        if state.double_pending:
            return "takes"
        may_double = self.traits.ever_doubles and state.can_double and state.cube.value < MAX_CUBE
        return "doubles" if may_double and not state.cube_is_dead else None

    def ask(self, state: GameState) -> Move:
        """The bot's move in this game alone."""
        if (method := self.question(state)) is None:
            return _ROLL
        many = self.traits.many.get(method)
        try:
            if many:
                (answer,) = self.traits.call(self.bot, many, [state])
            else:
                answer = self.traits.call(self.bot, method, state)
        except (Exception, SystemExit) as error:
            raise self.raised(error, f"{many or method}()", state) from error
        return self.checked(state, method, answer)

    def checked(self, state: GameState, method: str, answer: Any) -> Move:
        """The legal move that this answer stands for."""
        try:
            if method == "choose":
                if type(answer) is Play and advance(state, answer) is not None:
                    return answer
                return Game.from_state(state).play(answer)  # It reads notation, or says why not.
            # Only a bool will do. Otherwise a forgotten `return` would drop every double, and the
            # text "drop" would take it.
            if answer not in (False, True):
                raise TypeError("expected True or False")
            return _NO_AND_YES[method][bool(answer)]
        except (ValueError, TypeError) as error:
            called = self.traits.many.get(method, method)
            fault = f"played illegally: {called}() returned {quote(answer)}: {error}"
            raise self.error(fault, state) from error

    def raised(
        self, error: BaseException, where: str, state: GameState | None, code: str | None = None
    ) -> BotError:
        """The report of an exception in the bot."""
        # A network refuses a game with fewer checkers wherever it is first asked.
        has_fewer = state is not None and state.position.checkers != (15, 15)
        is_unable = isinstance(error, InvalidPositionError) and has_fewer
        if is_unable or (isinstance(error, BotError) and error.code == CANNOT_PLAY):
            return self.error(f"cannot play: {error}", state, CANNOT_PLAY)
        code = CANNOT_PLAY if isinstance(error, ImportError) else code
        return self.error(raised_in(where, error), state, code)

    def error(self, fault: str, state: GameState | None, code: str | None = None) -> BotError:
        message = f"{repr_of(self.bot)}, {self.role}, {fault}"
        if state is not None:
            message += f"\nThe state was {_name(state)}"
        if self.seed is not None and code != CANNOT_PLAY:
            message += f"\nIts seed was {self.seed}"
        return BotError(message, bot=repr_of(self.bot), state=state, seed=self.seed, code=code)


def games_at_once(*bots: Traits) -> int:
    """How many games these bots should play side by side."""
    if any(bot.keeps == "game" for bot in bots):
        return 1
    return max(bot.games_at_once for bot in bots)


def make_in(pool: Pool, index: int, move: Move) -> None:
    """Applies a bot's answer to an episode."""
    if isinstance(move, Play):
        pool.play(index, move)
    else:
        pool.act(index, _NUMBERS[move])


def run(scripts: Iterable[Script[Outcome]], at_once: int) -> Iterator[Outcome]:
    """Yields the scripts' outcomes as they end.

    No script starts while it is more than `at_once` places after the oldest unfinished one.

    A bot's fault ends them all, so no bot is asked again.
    """
    coming, started = iter(scripts), 0
    under_way: dict[Script[Outcome], int] = {}
    waiting: dict[tuple[Traits, str], list[tuple[Script[Outcome], Seat, GameState]]] = {}
    answered: Iterable[tuple[Script[Outcome], Any]]
    while True:
        oldest = next(iter(under_way.values()), started)
        if new := list(itertools.islice(coming, oldest + at_once - started)):
            under_way.update(zip(new, itertools.count(started)))
            started += len(new)
            answered = zip(new, itertools.repeat(None))
        elif waiting:
            # The longest queue first, so that the others grow meanwhile.
            key = max(waiting, key=lambda key: len(waiting[key]))
            asked, seats, states = zip(*waiting.pop(key), strict=True)
            answered = zip(asked, _ask_together(seats, states, key[1]), strict=True)
        else:
            return
        for script, move in answered:
            try:
                while True:
                    stop_if_abandoned()
                    seat, state = script.send(move)
                    may_wait = at_once > 1 and seat.traits.games_at_once > 1
                    if may_wait and (method := seat.question(state)) in seat.traits.many:
                        break
                    move = seat.ask(state)
                waiting.setdefault((seat.traits, method), []).append((script, seat, state))
            except StopIteration as end:
                del under_way[script]
                yield end.value


def _ask_together(
    seats: Sequence[Seat], states: Sequence[GameState], method: str
) -> Iterable[Move]:
    first = seats[0]
    if len(seats) == 1:
        return [first.ask(states[0])]
    many = first.traits.many[method]
    group = Seat(first.traits, f"{first.role} and {len(seats) - 1} more")
    try:
        answers = list(getattr(first.bot, many)(list(states)))
    except (Exception, SystemExit) as error:
        fault = group.raised(error, f"{many}()", None)
        fault.add_note("With games_at_once = 1, the error names one state.")
        raise fault from error
    if len(answers) != len(seats):
        raise group.error(f"gave {len(answers)} answers for {len(seats)} states in {many}()", None)
    return map(Seat.checked, seats, states, itertools.repeat(method), answers)


def _name(state: GameState) -> str:
    try:
        return f"{gnubg.dumps(state)} ({describe(state.variant)})"
    except FormatError:
        return repr(state)
