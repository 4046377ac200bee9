"""A review of a match or a game, as plain frozen data."""

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from backgammon._analysis.rating import rating
from backgammon._base.messages import Message
from backgammon._review.decision import Decision, Thresholds
from backgammon._rules.scoring import Result
from backgammon._rules.variant import Variant

# The bands of eXtreme Gammon: each grade is for the ratings below its limit.
GRADES = (
    (2.5, Message("world champion")),
    (5.0, Message("world class")),
    (7.5, Message("expert")),
    (12.5, Message("advanced")),
    (17.5, Message("intermediate")),
    (22.5, Message("casual")),
    (30.0, Message("beginner")),
    (math.inf, Message("distracted")),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class GameSummary:
    """One game of a review.

    >>> from backgammon import coach
    >>> (summary,) = coach.Coach().review(bg.Game()).games
    >>> summary.number, summary.score, summary.result
    (1, (0, 0), None)
    """

    number: int
    """From 1."""
    score: tuple[int, int]
    """White's and Black's points before the game."""
    is_crawford: bool
    """Whether it was the Crawford game."""
    result: Result | None
    """How it ended, or None if it has not."""
    commitment: str | None
    """The commitment, if the dice were fair dice."""
    seed: bytes | None
    """Their seed, once the game has revealed it."""
    dice: tuple[int, ...] = field(repr=False)
    """Every die in the order thrown, the roll-off included."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    """The totals of one kind of decision.

    >>> from backgammon import coach
    >>> coach.Tally(decisions=50, mistakes=2, loss=0.25).rating
    2.5
    """

    decisions: int = 0
    """How many there were."""
    mistakes: int = 0
    """How many of them have a mark."""
    loss: float = 0.0
    """The equity that they lost."""

    @property
    def rating(self) -> float:
        """The performance rating of these decisions alone."""
        return rating(self.loss, self.decisions)


@dataclass(frozen=True, slots=True, kw_only=True)
class PlayerSummary:
    """One player's totals.

    >>> from backgammon import coach
    >>> white, black = coach.Coach().review(bg.Game()).totals
    >>> white.name, white.decisions, white.error_rate
    ('White', 0, 0.0)
    """

    name: str
    """The player's name."""
    decisions: int
    """How many decisions count towards the error rate: unforced plays and real cube decisions."""
    play_loss: float
    """The equity lost by plays."""
    cube_loss: float
    """The equity lost by cube decisions."""
    loss: float
    """The two together."""
    error_rate: float
    """The loss per decision, in thousandths of equity."""
    luck: float
    """The luck of all the player's rolls, in equity."""
    doubtful: int
    """How many decisions are marked doubtful."""
    bad: int
    """How many are marked bad."""
    very_bad: int
    """How many are marked very bad."""
    rated_plays: Tally = Tally()
    """The plays that count towards the performance rating."""
    rated_cube: Tally = Tally()
    """The cube decisions that count towards it."""
    resignation_loss: float = 0.0
    """The equity lost by resignations and their answers. It is no part of `loss` or `rating`."""
    match_loss: float | None = None
    """All that was lost, as a chance to win the match. None where there is no such chance."""
    match_luck: float | None = None
    """The luck, as a chance to win the match. None where there is no such chance."""
    by_error: Mapping[str, Tally] = field(default_factory=dict, repr=False, hash=False)
    """The decisions that lost equity, by their kind of `error`. The largest loss is first."""

    @property
    def rating(self) -> float:
        """The performance rating (PR): 500 times the loss per rated decision. Lower is better."""
        plays, cube = self.rated_plays, self.rated_cube
        return rating(plays.loss + cube.loss, plays.decisions + cube.decisions)

    @property
    def play_rating(self) -> float:
        """The performance rating of the plays alone."""
        return self.rated_plays.rating

    @property
    def cube_rating(self) -> float:
        """The performance rating of the cube decisions alone."""
        return self.rated_cube.rating

    @property
    def grade(self) -> str | None:
        """The rating as a word, such as "expert". None if no decision is rated."""
        if not self.rated_plays.decisions + self.rated_cube.decisions:
            return None
        return next(str(grade) for limit, grade in GRADES if self.rating < limit)


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """The data of a review. `Review` adds the reports, which need only this."""

    players: tuple[str, str]
    """White's and Black's names."""
    variant: Variant = field(repr=False)
    """The rules."""
    match_length: int | None
    """The points that win the match, or None for money."""
    plies: int
    """How deep the coach searched."""
    thresholds: Thresholds
    """The losses that earned marks."""
    games: tuple[GameSummary, ...] = field(repr=False)
    """The games, in order."""
    decisions: tuple[Decision, ...] = field(repr=False)
    """Every play and cube decision, in order."""
    totals: tuple[PlayerSummary, PlayerSummary]
    """White's and Black's totals."""
    resignations: tuple[Decision, ...] = field(default=(), repr=False)
    """Every resignation and its answer, in order."""
    score: tuple[int, int] = field(default=(0, 0), repr=False)
    """White's and Black's points at the end."""
    date: datetime.date | None = field(default=None, repr=False)
    """The day of play, if the match's file says."""

    @property
    def mistakes(self) -> tuple[Decision, ...]:
        """The decisions that have a mark, in order, resignations included."""
        return tuple(decision for decision in all_decisions(self) if decision.mark)


def all_decisions(review: Findings) -> list[Decision]:
    """The plays, cube decisions and resignations together, in order."""
    return sorted((*review.decisions, *review.resignations), key=lambda d: (d.game, d.event))
