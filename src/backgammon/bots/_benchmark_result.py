"""What a benchmark found."""

import collections
import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from backgammon._analysis import rating
from backgammon._base.statistics import mean_and_margin
from backgammon.bots._decisions import Question
from backgammon.formats import xgid

_KEPT_MISTAKES = 10
_SHOWN_MISTAKES = 5


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A decision of a :func:`benchmark` in which the bot lost equity.

    >>> from backgammon import bots
    >>> mistake = bots.Mistake(xgid="XGID=...", made="drop", best="take", loss=0.25)
    >>> print(mistake)
    0.250  drop, not take
           XGID=...
    """

    xgid: str
    """The state that the bot was given."""
    made: str
    """The bot's play in notation, or "double", "no double", "take" or "drop"."""
    best: str
    """The best answer, written in the same way."""
    loss: float
    """The equity lost, where winning or losing the present cube is +1 or -1."""

    def __str__(self) -> str:
        return f"{self.loss:.3f}  {self.made}, not {self.best}\n       {self.xgid}"


@dataclass(frozen=True, kw_only=True)
class BenchmarkResult:
    """The figures of a :func:`benchmark`. ``print`` gives a report.

    Each rating is a performance rating (PR): 500 times the equity lost per decision. Lower is
    better.

    >>> from backgammon import bots
    >>> result = bots.benchmark(bots.RandomBot())
    >>> result.worst[0].startswith("XGID=")
    True
    """

    name: str
    """The ``repr`` of the bot."""
    decisions: int
    """How many decisions the bot made."""
    rating: float
    """The rating over all decisions."""
    margin: float
    """Half the width of the 95% confidence interval of :attr:`rating`."""
    play_rating: float | None
    """The rating over the plays alone, or None if there were none."""
    cube_rating: float | None
    """The rating over the cube decisions alone, or None if there were none."""
    by_plan: dict[str, float]
    """The rating for each game plan, such as ``"priming"``."""
    mistakes: tuple[Mistake, ...] = field(repr=False)
    """The ten decisions that lost most, worst first."""
    seconds_per_decision: float = field(compare=False)
    """The mean time that the bot took to answer."""
    levels: dict[str, float]
    """The rating of each of the coach's levels on the bundled decisions; empty for other files."""

    @property
    def worst(self) -> tuple[str, ...]:
        """The XGIDs of :attr:`mistakes`."""
        return tuple(mistake.xgid for mistake in self.mistakes)

    def __str__(self) -> str:
        parts = {"plays": self.play_rating, "cube": self.cube_rating}
        lines = [
            f"{self.name}: {self.decisions:,} decisions, "
            f"{1000 * self.seconds_per_decision:,.3f} ms each",
            f"rating (PR) {self.rating:8.2f} +/- {self.margin:.2f} (95% margin; lower is better)",
            *_rows({name: figure for name, figure in parts.items() if figure is not None}),
            "by game plan",
            *_rows(self.by_plan),
        ]
        if self.levels:
            lines += ["the coach's levels (it labelled these decisions, so they flatter it)"]
            lines += _rows(self.levels)
        if self.mistakes:
            lines += ["worst decisions, by equity lost", *map(str, self.mistakes[:_SHOWN_MISTAKES])]
        return "\n".join(lines)


def _rows(ratings: dict[str, float]) -> list[str]:
    return [f"  {name:<10}{figure:8.2f}" for name, figure in ratings.items()]


class Answer(NamedTuple):
    made: str
    loss: float
    seconds: float


def summarise(
    name: str, answered: Sequence[tuple[Question, Answer]], *, levels: dict[str, float]
) -> BenchmarkResult:
    by_line, by_plan = collections.defaultdict(list), collections.defaultdict(list)
    plays: list[float] = []
    cubes: list[float] = []
    for question, answer in answered:
        by_line[question.line].append(answer.loss)
        by_plan[question.plan].append(answer.loss)
        (cubes if question.state.dice is None else plays).append(answer.loss)
    # A double and its answer share a position, so they are not independent.
    mean, margin = mean_and_margin([*map(sum, by_line.values())], [*map(len, by_line.values())])
    worst = heapq.nlargest(_KEPT_MISTAKES, answered, key=lambda pair: pair[1].loss)
    return BenchmarkResult(
        name=name,
        decisions=len(answered),
        rating=rating.SCALE * mean,
        margin=rating.SCALE * margin,
        play_rating=_rating(plays) if plays else None,
        cube_rating=_rating(cubes) if cubes else None,
        by_plan={plan: _rating(losses) for plan, losses in sorted(by_plan.items())},
        mistakes=tuple(_mistake(question, answer) for question, answer in worst if answer.loss),
        seconds_per_decision=sum(answer.seconds for _, answer in answered) / len(answered),
        levels=levels,
    )


def _rating(losses: list[float]) -> float:
    return rating.rating(sum(losses), len(losses))


def _mistake(question: Question, answer: Answer) -> Mistake:
    state = question.state
    best = min(question.losses, key=question.losses.__getitem__)
    if state.dice is not None:
        best = next(str(play) for play in state.legal_plays() if play.after.id == best)
    return Mistake(xgid=xgid.dumps(state), made=answer.made, best=best, loss=answer.loss)
