"""``move_seconds``: a bot in a process of its own, which can be ended if it hangs."""

import contextlib
import multiprocessing
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, wait
from typing import Any

from backgammon._base.errors import BackgammonError
from backgammon._base.work import stop_if_abandoned
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.bots._bot import Bot, closing
from backgammon.bots._program import tether
from backgammon.bots._runner import BotError, Move, Seat

_LOADING_SECONDS = 300
# Beyond a move's time, for a bot to start or end a program of its own.
_GRACE_SECONDS = 5
_STARTING = threading.Lock()

# In the bot's process.
_bot: Bot
_seat: Seat


class Cell:
    """The process of one bot. It starts when needed, and again after the bot has ended it."""

    def __init__(self, bot: Bot, seconds: float) -> None:
        self.bot, self.seconds = bot, seconds
        self._pool: Any = None
        self._ending = contextlib.ExitStack()

    def call(self, seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
        """Raises `TimeoutError` or `BrokenExecutor` once the process is gone."""
        stop_if_abandoned()
        if self._pool is None:
            self._start()
        try:
            future, deadline = self._pool.submit(function, *arguments), time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0 and wait([future], min(left, 0.1))[1]:
                stop_if_abandoned()
            return future.result(0)
        except BotError:
            raise
        except BaseException:
            self._ending.close()
            raise

    def close(self) -> None:
        with self._ending, contextlib.suppress(TimeoutError, BrokenExecutor, CancelledError):
            if self._pool is not None:
                self.call(self.seconds + _GRACE_SECONDS, _close)

    def _start(self) -> None:
        # Here, because it is slow to import.
        import loky  # type: ignore[import-untyped]

        self._pool = pool = loky.ProcessPoolExecutor(1)
        self._ending.callback(setattr, self, "_pool", None)
        self._ending.callback(pool.shutdown, kill_workers=True)
        # Dask's workers are daemons, which may have no children lest those outlive them.
        with _STARTING:
            here = multiprocessing.current_process()
            was_daemon, here.daemon = here.daemon, False
            try:
                pool.submit(int)
            finally:
                here.daemon = was_daemon
        try:
            self._ending.callback(tether(self.call(_LOADING_SECONDS, _new_group)))
            self.call(_LOADING_SECONDS, _load, self.bot)
        except Exception as error:
            # The cause is a worker's traceback as text, in which notes may follow the error.
            text = str(error.__cause__ or error)
            cause = [text, *re.findall(r"^[\w.]+: .*", text, re.MULTILINE)][-1]
            raise BackgammonError(
                f"move_seconds needs a copy of {self.bot!r} in a process of its own, but that"
                f" failed: {cause or type(error).__name__}"
            ) from error


class TimedSeat(Seat):
    """Stands for a seat in the bot's own process."""

    def __init__(self, cell: Cell, role: str, seed: int, rules: Variant) -> None:
        super().__init__(cell.bot, role)
        self._cell, self.seed = cell, seed
        self._call(cell.seconds + _GRACE_SECONDS, None, _sit_down, role, seed, rules)

    def ask(self, state: GameState) -> Move:
        move: Move = self._call(self._cell.seconds, state, _ask, state)
        return move

    def _call(self, seconds: float, state: GameState | None, *call: Any) -> Any:
        try:
            return self._cell.call(seconds, *call)
        except TimeoutError:
            raise self.error(f"did not answer in {seconds:g} seconds", state) from None
        except BrokenExecutor:
            raise self.error("crashed its process", state) from None


def _new_group() -> int:
    """So that whatever the bot starts can be ended with it."""
    if sys.platform != "win32":
        os.setsid()
    return os.getpid()


def _load(bot: Bot) -> None:
    global _bot
    _bot = bot


def _sit_down(role: str, seed: int, rules: Variant) -> None:
    global _seat
    _seat = Seat(_bot, role, seed, rules)


def _ask(state: GameState) -> Move:
    return _seat.ask(state)


def _close() -> None:
    closing(_bot).close()
    # The process is killed next.
    sys.stdout.flush()
