"""Time limits with a simple delay, and the clocks that enforce them."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

from backgammon._base.checks import as_duration, as_seconds, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError
from backgammon._base.messages import Message
from backgammon._rules.player import COLOURS, Player

Timer = Callable[[], float]

# A step forward of this share of a jump back counts as its whole correction, since the timer may
# also have drifted.
_NEARLY = 0.9
_LONG_STEP = 30.0  # seconds between two readings


@dataclass(frozen=True, slots=True)
class Clock:
    """The time limits of a match. A player who uses up the reserve loses it.

    >>> bg.Clock(reserve=600, delay=12)
    Clock(reserve=600.0, delay=12.0)
    """

    reserve: float
    """Each player's seconds for the whole match; in a money session, for each game."""
    delay: float = 12.0
    """The free seconds at the start of each turn. Those not used are lost."""

    def __post_init__(self) -> None:
        for name in ("reserve", "delay"):
            object.__setattr__(self, name, as_duration(getattr(self, name), name))
        if not (self.reserve or self.delay):
            raise BackgammonError("a clock needs a reserve or a delay")


class TimedTurn(NamedTuple):
    """A period in which one player's clock runs, or in which both are stopped."""

    player: Player | None
    began: float
    """The timer's reading when it began."""
    reserves: tuple[float, float]
    """White's and Black's seconds when it began."""


class Timekeeper:
    """The two clocks of a match. Reading them changes nothing, unless the timer has jumped."""

    def __init__(self, clock: Clock, timer: Timer) -> None:
        check_type("clock", clock, Clock)
        if not callable(timer):
            raise TypeError(f"timer must be a function like time.time, not {type(timer).__name__}")
        self.clock, self._timer = clock, timer
        self.turn = self.previous = TimedTurn(None, 0.0, (clock.reserve, clock.reserve))
        # How far the timer has jumped back; and, if it jumped only while this turn's clock ran, its
        # reading before that.
        self.behind = 0.0
        self.jumped_from: float | None = None
        self.is_paused = False
        # While the turn is interrupted, by a pause or an offer to resign: the timer's reading then.
        self.stopped_at: float | None = None
        self.reading = -math.inf

    def resume(self) -> None:
        """Go on from the turns that a save holds, and from its last reading if it has one."""
        if self.reading == -math.inf:
            self.reading = self.turn.began if self.stopped_at is None else self.stopped_at

    def now(self) -> float:
        """Read the timer. A jump back, and its later correction, both count as no time."""
        reading = as_seconds(self._timer(), "the timer's reading")
        step = reading - self.reading
        is_running = self.turn.player is not None and self.stopped_at is None
        if step < 0:
            # If the step back undoes a loss on time, it corrects an earlier jump forward, and is
            # not skipped.
            if reading < self.turn.began or not self.is_used_up(self.turn, self.reading):
                is_this_turn = is_running and (self.jumped_from is not None or not self.behind)
                self.jumped_from = self.reading if is_this_turn else None
                self.behind -= step
                self._skip(step)
            elif self.stopped_at is not None:
                self.stopped_at = max(self.turn.began, self.stopped_at + step)
        elif self.behind and self._may_be_correction(step, reading):
            # Real time passed between the two readings around the jump back, so the jump was longer
            # than `behind`. That time is charged only if this turn's clock ran in it. Otherwise, up
            # to twice `behind` is skipped.
            is_same_turn = self.jumped_from is not None
            self._skip(min(step, self.behind if is_same_turn else 2 * self.behind))
            # While the clocks stand still, a long step is as likely a wait, so the correction may
            # be still to come.
            if is_running:
                self.behind = self.behind - step if step < _NEARLY * self.behind else 0.0
                self.jumped_from = self.jumped_from if self.behind else None
        self.reading = reading
        return reading

    def delay_left(self, now: float) -> float:
        return max(0.0, self.clock.delay - self._elapsed(self.turn, now))

    def reserves(self, now: float) -> tuple[float, float]:
        """White's and Black's seconds."""
        player, _, left = self.turn
        if player is None:
            return left
        overtime = max(0.0, self._elapsed(self.turn, now) - self.clock.delay)
        return _with(left, player, left[player] - overtime)

    def is_used_up(self, turn: TimedTurn, now: float) -> bool:
        """Whether this turn, if it has gone on until now, has no delay and no reserve left."""
        if turn.player is None:
            return False
        return self._elapsed(turn, now) - self.clock.delay >= turn.reserves[turn.player]

    def out_of_time(self, now: float) -> Player | None:
        """The player whose delay and reserve are both used up."""
        return self.turn.player if self.is_used_up(self.turn, now) else None

    def refusal(self, now: float) -> IllegalActionError | None:
        """Why no player may act: a time is up, or the match is paused."""
        if (late := self.out_of_time(now)) is not None:
            why = Message("{name} has run out of time", name=COLOURS[late])
            return IllegalActionError(why, code="out_of_time")
        if self.is_paused:
            return IllegalActionError(Message("the match is paused"), code="paused")
        return None

    def hand_to(self, player: Player | None, now: float, *, is_interrupted: bool = False) -> None:
        """Give this player the turn with a fresh delay, unless they have it already."""
        if not (is_interrupted or self.is_paused) and self.stopped_at is not None:
            self._skip(now - self.stopped_at)
            self.stopped_at = None
        elif (is_interrupted or self.is_paused) and self.stopped_at is None:
            self.stopped_at = now
        if player is not self.turn.player:
            turn = TimedTurn(player, self._moment(now), self.reserves(now))
            self.previous, self.turn, self.jumped_from = self.turn, turn, None
        elif player is None:
            # A save keeps this reading, by which a later jump back is noticed.
            self.turn = self.turn._replace(began=self._moment(now))

    def set(self, player: Player, seconds: float, now: float) -> None:
        """Set this player's reserve. The reserve that an undo would restore changes by as much."""
        (running, began, left), before = self.turn, self.previous.reserves
        if player is running:
            began = max(began, self._moment(now) - self.clock.delay)
        self.turn = TimedTurn(running, began, _with(left, player, seconds))
        before = _with(before, player, seconds + before[player] - left[player])
        self.previous = self.previous._replace(reserves=before)

    def refill(self) -> None:
        self.turn = self.turn._replace(reserves=(self.clock.reserve, self.clock.reserve))

    def undo(self) -> None:
        """Go on with the previous turn as if it had never ended, so that an undo buys no time."""
        self.turn = self.previous

    def __deepcopy__(self, memo: object) -> Self:
        # A copy of a match shares the timer. All else here is immutable.
        return copy.copy(self)

    def _may_be_correction(self, step: float, reading: float) -> bool:
        """Whether this step forward may correct the jump back, or a part of it.

        While the timer is behind, a long step that would use up the reserve counts as a correction.
        """
        is_large = step >= self.behind / 4 or self.is_used_up(self.turn, reading)
        return step >= _NEARLY * self.behind or (step > _LONG_STEP and is_large)

    def _moment(self, now: float) -> float:
        return now if self.stopped_at is None else self.stopped_at

    def _elapsed(self, turn: TimedTurn, now: float) -> float:
        return 0.0 if turn.player is None else self._moment(now) - turn.began

    def _skip(self, seconds: float) -> None:
        """Count these seconds of the timer as no time."""
        self.turn = self.turn._replace(began=self.turn.began + seconds)
        self.previous = self.previous._replace(began=self.previous.began + seconds)
        if self.stopped_at is not None:
            self.stopped_at += seconds


def _with(reserves: tuple[float, float], player: Player, seconds: float) -> tuple[float, float]:
    seconds = max(0.0, seconds)
    return (seconds, reserves[1]) if player is Player.WHITE else (reserves[0], seconds)
