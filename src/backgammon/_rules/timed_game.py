"""A game under a clock. It is a subclass, so that other games pay nothing for clocks."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from backgammon._base.errors import IllegalActionError
from backgammon._base.messages import Message
from backgammon._rules import refusals
from backgammon._rules.action import Action, Phase
from backgammon._rules.clock import Timekeeper
from backgammon._rules.dice_sources import DiceSource
from backgammon._rules.game import Game
from backgammon._rules.player import COLOURS, Player
from backgammon._rules.state import GameState
from backgammon._rules.view import ClocksView, clocks_view

Method = TypeVar("Method", bound=Callable[..., Any])


def _timed(method: Method, *, is_ruling: bool = False) -> Method:
    """The method, refused to players while they may not act, and followed by the clocks."""

    @functools.wraps(method)
    def timed(self: "TimedGame", *arguments: Any, **options: Any) -> Any:
        keeper = self._keeper
        now = keeper.now()
        may_go_on = self.to_act is not None or method is Game.undo
        if may_go_on and not is_ruling and (refusal := _refusal(keeper, now)):
            raise refusal
        outcome = method(self, *arguments, **options)
        if method is Game.undo:
            keeper.undo()
        follow(keeper, self, now)
        return outcome

    return cast("Method", timed)


def _refusal(keeper: Timekeeper, now: float) -> IllegalActionError | None:
    if (late := keeper.out_of_time(now)) is not None:
        why = Message("{name} has run out of time", name=COLOURS[late])
        return IllegalActionError(why, code="out_of_time")
    if keeper.is_paused:
        return IllegalActionError(Message("the match is paused"), code="paused")
    return None


def on_the_clock(game: Game | None) -> Player | None:
    """Whose turn the clocks measure. An offer to resign only interrupts it."""
    if game is None or game.to_act is None or game.state.is_opening:
        return None
    return game.turn.opponent if game.state.double_pending else game.turn


def follow(keeper: Timekeeper, game: Game | None, now: float) -> None:
    """Work the clocks as the latest game calls for.

    While an offer to resign is open, neither runs. If the offerer's did, the opponent could use it
    up by not answering. If the opponent's did, offers could use that up, and win the match.
    """
    is_offered = game is not None and game.phase is Phase.RESIGNATION
    keeper.hand_to(on_the_clock(game), now, is_interrupted=is_offered)


class TimedGame(Game):
    """A game whose actions work the clocks of its match."""

    def __init__(
        self,
        state: GameState,
        dice: DiceSource | None,
        players: tuple[str, str],
        keeper: Timekeeper,
        now: float,
    ) -> None:
        self._keeper = keeper
        self._set_up(state, players, dice)
        if state.match_length is None:
            keeper.refill()
        follow(keeper, self, now)

    roll_off = _timed(Game.roll_off)
    roll = _timed(Game.roll)
    play = _timed(Game.play)
    undo = _timed(Game.undo)
    double = _timed(Game.double)
    take = _timed(Game.take)
    drop = _timed(Game.drop)
    beaver = _timed(Game.beaver)
    raccoon = _timed(Game.raccoon)
    resign = _timed(Game.resign)
    accept = _timed(Game.accept)
    reject = _timed(Game.reject)
    adjudicate = _timed(Game.adjudicate, is_ruling=True)
    set_position = _timed(Game.set_position, is_ruling=True)

    def actions(self, player: Player | None) -> tuple[Action, ...]:
        actions = super().actions(player)
        return () if _refusal(self._keeper, self._keeper.now()) else actions

    def _check_undo(self, by: Player | None) -> None:
        super()._check_undo(by)
        if self._keeper.is_used_up(self._keeper.previous, self._keeper.now()):
            why = Message("the time since the play would use up the reserve")
            raise refusals.cannot("undo", "no_time_to_undo", why)

    def _clocks(self) -> ClocksView:
        return clocks_view(self._keeper)
