"""One judged decision, as plain frozen data."""

import numbers
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from backgammon._base.enums import Named
from backgammon._base.errors import BackgammonError, quote
from backgammon._board.position import Play
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice, RankedPlay
from backgammon._rules.events import Adjudicated, PositionSet
from backgammon._rules.player import Player
from backgammon._rules.state import GameState


class Mark(Named):
    """How bad a mistake is.

    >>> from backgammon import coach
    >>> str(coach.Mark.VERY_BAD)
    'very bad'
    """

    DOUBTFUL = "doubtful"
    BAD = "bad"
    VERY_BAD = "very bad"

    def __str__(self) -> str:
        return self.value


class ResignAction(Named):
    """What a player can do about a resignation.

    >>> from backgammon import coach
    >>> str(coach.ResignAction.PLAY_ON)
    'play on'
    """

    RESIGN = "resign"
    PLAY_ON = "play on"
    ACCEPT = "accept"
    REJECT = "reject"

    def __str__(self) -> str:
        return self.value


Choice: TypeAlias = Play | CubeAction | ResignAction


class Ruling(NamedTuple):
    """A board or a result that was set, and not reached by play. It is shown, but not judged."""

    move: int
    event: int
    state: GameState
    made: PositionSet | Adjudicated


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The least loss of equity that earns each mark.

    >>> from backgammon import coach
    >>> coach.Thresholds().mark(0.1), coach.Thresholds(0.12, 0.2, 0.4).mark(0.1)
    (Mark.BAD, None)
    """

    doubtful: float = 0.04
    bad: float = 0.08
    very_bad: float = 0.16

    def __post_init__(self) -> None:
        losses = (self.doubtful, self.bad, self.very_bad)
        if not all(isinstance(loss, numbers.Real) for loss in losses):
            raise TypeError(f"thresholds are numbers, not {quote(losses)}")
        if not 0 < self.doubtful <= self.bad <= self.very_bad:
            raise BackgammonError(
                f"thresholds must be 0 < doubtful <= bad <= very_bad, not {quote(losses)}"
            )

    def mark(self, loss: float) -> Mark | None:
        """The mark for this loss, or None if it is too small for one."""
        if loss >= self.very_bad:
            return Mark.VERY_BAD
        if loss >= self.bad:
            return Mark.BAD
        return Mark.DOUBTFUL if loss >= self.doubtful else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """One play, cube decision or resignation. Equities and chances are those of `player`.

    >>> from backgammon import coach
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("6/3 6/5")
    >>> (decision,) = coach.Coach().review(game).decisions
    >>> str(decision.made), str(decision.best), decision.mark
    ('6/5 6/3', '8/5 6/5', Mark.VERY_BAD)
    """

    game: int
    """The game's number, from 1."""
    move: int
    """The number of the turn in its game, from 1, counting both players' turns."""
    event: int
    """Its index in the game's history. For a decision not to double, the index of the roll."""
    player: Player
    """Who decided."""
    state: GameState = field(repr=False)
    """What the player faced. For a resignation it includes the offer."""
    made: Choice
    """What the player did."""
    best: Choice
    """What the analysis prefers; the same as `made` where nothing is lost."""
    loss: float
    """The equity given up; never negative."""
    mark: Mark | None
    """How bad that is, or None if it is no mistake."""
    error: str | None
    """The kind of error, such as "missed double", or None where nothing is lost."""
    level: str
    """The level that judged it, such as "2-ply", "exact", or "champion" for a checked mistake.

    It is empty where a file's stored analysis has nothing on the decision.
    """
    is_rated: bool
    """Whether it counts towards the performance rating."""
    counts: bool
    """Whether it counts towards the error rate. Forced plays and obvious no-doubles do not."""
    candidates: tuple[RankedPlay, ...] = field(repr=False)
    """For a play, the best few, best first, and always the one made. If those all tie, the
    worst is there too, unless it also ties. Empty for any other decision."""
    cube: CubeAdvice | None = field(repr=False)
    """For a cube decision, its equities, which are the doubler's. Otherwise None."""
    answer: CubeAction | None
    """For a double, what the other player did about it. Otherwise None."""
    play_on: float | None
    """For a resignation or its answer, the player's equity if the game goes on. Otherwise None."""
    luck: float
    """For a play, how much better the roll was than the average roll, in equity. Otherwise 0."""
    win_chance: float | None
    """The chance to win the game, after the decision. None unless it `is_analysed`."""
    match_chance: float | None
    """The chance to win the match afterwards. None if `win_chance` or `match_loss` is None."""
    match_loss: float | None
    """The loss in match winning chances. None for money, or with over 64 points to go."""
    match_luck: float | None
    """The luck in match winning chances. None where `match_loss` is None."""
    also_best: tuple[Play, ...] = field(default=(), repr=False)
    """If the play loses equity: the plays that tie with the best but are not in `candidates`."""

    @property
    def is_analysed(self) -> bool:
        """False where a file's stored analysis has nothing on it. It is then not rated."""
        return bool(self.level)

    def _repr_html_(self) -> str:
        from backgammon._review import page

        return page.of_decision(self)


def is_forced(state: GameState) -> bool:
    return state.dice is not None and len(state.legal_plays()) == 1


def lacks_analysis(decision: Decision) -> bool:
    """Whether the player had a choice of plays or of cube actions, and it cannot be rated."""
    return not (decision.is_analysed or decision.state.resignation or is_forced(decision.state))
