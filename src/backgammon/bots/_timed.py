"""``move_seconds``: a bot in a process of its own, which can be ended if it hangs."""

import contextlib
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError
from typing import Any

from backgammon import features
from backgammon._base.copies import Template
from backgammon._base.errors import repr_of, warn
from backgammon._base.processes import Countdown, Worker
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.bots._bot import Bot, closing
from backgammon.bots._runner import CANNOT_PLAY, BotError, Move, Seat
from backgammon.bots._traits import Traits

_SET_UP_SECONDS = 300
_CLOSING_SECONDS = 5
# The extra seconds, beyond the time limit, that a process may spend in all on decisions that may
# have to load something.
_WARM_UP_SECONDS = 20
# The most that a method gets of them after it hung or crashed on its first decision. A method that
# always hangs costs this much in every game.
_SHORT_WARM_UP_SECONDS = 3

# In the bot's process.
_traits: Traits
_seat: Seat


class BotProcess:
    """A bot's process. It starts when needed, and again after the bot has hung or crashed."""

    def __init__(self, bot: Bot, seconds: float) -> None:
        self.traits, self.seconds = Traits(bot), seconds
        self._worker: Worker | None = None
        self._warm_up = 0.0
        # The methods that have made a decision in this process.
        self._warm: set[str | None] = set()
        # The methods that lost a process on their first decision, and have made none since.
        self._failed_first: set[str | None] = set()

    def call(self, countdown: Countdown, function: Callable[..., Any], *arguments: object) -> Any:
        """Raises `TimeoutError` or `BrokenExecutor` once the process is gone."""
        if not (self._worker and self._worker.is_usable):
            self._warm_up = _WARM_UP_SECONDS
            bot, self._worker, self._warm = self.traits.bot, Worker(), set()
            try:
                self._worker.call(Countdown(_SET_UP_SECONDS), _load, Template(bot))
            except Exception as error:
                self._worker.stop()
                raise BotError(
                    f"move_seconds needs a copy of {repr_of(bot)} in a process of its own, but"
                    f" that failed with {type(error).__name__}: {error}",
                    code=CANNOT_PLAY,
                ) from error
        return self._worker.call(countdown, function, *arguments)

    def decide(self, method: str | None, state: GameState) -> Move:
        # Bots load a network at their first decision, and tables at any time near a game's end.
        is_late = features.is_race(state.position) or any(
            bytes(state.position)[-2:]
        )  # checkers off
        may_load = method not in self._warm or is_late
        spare = self._warm_up if may_load else 0
        if method in self._failed_first:
            spare = min(spare, _SHORT_WARM_UP_SECONDS)
        try:
            move: Move = self.call(countdown := Countdown(self.seconds + spare), _ask, state)
        except (TimeoutError, BrokenExecutor):
            if method not in self._warm:
                self._failed_first.add(method)
            raise
        self._warm_up -= max(spare - max(countdown.left, 0), 0)
        if method not in self._warm and (method != "choose" or len(state.legal_plays()) > 1):
            self._warm.add(method)
            self._failed_first.discard(method)
        return move

    def close(self) -> None:
        if self._worker and self._worker.is_usable:
            try:
                with contextlib.suppress(TimeoutError, BrokenExecutor, CancelledError):
                    self._worker.call(Countdown(self.seconds + _CLOSING_SECONDS), _close)
            except BotError as error:
                warn(str(error), UserWarning)
            finally:
                self._worker.stop()


class TimedSeat(Seat):
    """Stands for a seat in the bot's own process."""

    def __init__(self, process: BotProcess, role: str, seed: int) -> None:
        super().__init__(process.traits, role, seed)
        self._process = process

    def set_up(self, rules: Variant | None = None) -> None:
        try:
            self._process.call(Countdown(_SET_UP_SECONDS), _sit_down, self.role, self.seed, rules)
        except TimeoutError:
            raise self.error(
                f"was not ready in {_SET_UP_SECONDS} seconds", None, CANNOT_PLAY
            ) from None
        except BrokenExecutor:
            raise self.error("crashed its process before the game", None, CANNOT_PLAY) from None

    def ask(self, state: GameState) -> Move:
        try:
            return self._process.decide(self.question(state), state)
        except TimeoutError:
            fault = f"did not answer in {self._process.seconds:g} s"
        except BrokenExecutor:
            fault = "crashed its process"
        raise self.error(fault, state)


def _load(bot: Template[Bot]) -> None:
    global _traits
    _traits = Traits(bot.copy())


def _sit_down(role: str, seed: int, rules: Variant) -> None:
    global _seat
    _seat = Seat(_traits, role, seed)
    _seat.set_up(rules)


def _ask(state: GameState) -> Move:
    return _seat.ask(state)


def _close() -> None:
    closing(_traits.bot).close()
