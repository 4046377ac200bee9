"""Rates a bot on decisions whose answers are known."""

import collections
import functools
import heapq
import json
import os
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from backgammon._analysis import rating
from backgammon._base.statistics import mean_and_margin
from backgammon._base.work import run_chunks
from backgammon._board.position import Play
from backgammon._engine.network import network
from backgammon._engine.search.analyst import Analyst
from backgammon._engine.search.limits import Limits
from backgammon._rules.action import Action
from backgammon.bots import _decisions
from backgammon.bots._bot import Bot, check_bot, closing, own_copy
from backgammon.bots._decisions import Question
from backgammon.bots._runner import Move, Script, Seat, games_at_once, run
from backgammon.formats import xgid

# Both are written by training/label_decisions.py.
DECISIONS = Path(__file__).with_name("decisions.jsonl.xz")
LEVELS = Path(__file__).with_name("levels.json")

_LINES_PER_CHUNK = 32
_KEPT_MISTAKES = 10
_SHOWN_MISTAKES = 5


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A decision of a :func:`benchmark` in which the bot lost equity.

    >>> from backgammon import bots
    >>> bots.benchmark(bots.RandomBot()).mistakes[0].loss > 1
    True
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
    estimated: int
    """How many of its plays the file did not list, so that the bundled network valued them."""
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
        if self.estimated:
            lines += [f"plays that the file does not list, valued by the coach: {self.estimated:,}"]
        if self.levels:
            lines += ["the coach's levels (it labelled these decisions, so they flatter it)"]
            lines += _rows(self.levels)
        if self.mistakes:
            lines += ["worst decisions, by equity lost", *map(str, self.mistakes[:_SHOWN_MISTAKES])]
        return "\n".join(lines)


def _rows(ratings: dict[str, float]) -> list[str]:
    return [f"  {name:<10}{figure:8.2f}" for name, figure in ratings.items()]


def benchmark(
    bot: Bot,
    *,
    decisions: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> BenchmarkResult:
    """Rates a bot by the equity that it loses on plays and cube decisions with known answers.

    :param decisions: a file of labelled decisions, compressed or not. The default is the bundled
        set, which is model-labelled by the coach and so flatters it.
    :param executor: where copies of a slow bot answer. The ratings are the same as without it.
    :param progress: whether to show a progress bar; by default, in a terminal or a notebook.
    :raises BotError: if the bot raises or plays illegally.
    :raises FormatError: if the file has a bad line; the message gives its number.

    >>> from backgammon import bots
    >>> result = bots.benchmark(bots.RandomBot())
    >>> result.rating > 50
    True
    """
    check_bot(bot)
    lines = bundled_decisions() if decisions is None else _decisions.read(decisions)
    step = max(_LINES_PER_CHUNK, min(games_at_once(bot), len(lines) // 8))
    with closing(bot):
        chunks = run_chunks(
            functools.partial(_answer_all if executor is None else _answer_with_copy, bot),
            (lines[first : first + step] for first in range(0, len(lines), step)),
            executor=executor,
            total=sum(map(len, lines)),
            unit=" decisions",
            size=lambda chunk: sum(map(len, chunk)),
            progress=progress,
        )
        answers = [answer for chunk in chunks for answer in chunk]
    return _summarise(
        repr(bot),
        list(zip((question for line in lines for question in line), answers, strict=True)),
        levels=json.loads(LEVELS.read_bytes()) if decisions is None else {},
    )


@functools.cache
def bundled_decisions() -> list[list[Question]]:
    """Kept, because reading takes longer than a quick bot does, and training rates a bot often."""
    return _decisions.read(DECISIONS)


class _Answer(NamedTuple):
    made: str
    loss: float
    is_estimated: bool
    seconds: float


def _answer_with_copy(bot: Bot, lines: list[list[Question]]) -> list[_Answer]:
    with closing(twin := own_copy(bot)):
        return _answer_all(twin, lines)


def _answer_all(bot: Bot, lines: list[list[Question]]) -> list[_Answer]:
    def script(question: Question) -> Script[Move]:
        seat = Seat(bot, f"on line {question.line} of the decisions", question.line)
        return (yield seat, question.state)

    questions = [question for line in lines for question in line]
    started = time.perf_counter()
    moves = list(run(map(script, questions), games_at_once(bot)))
    seconds = (time.perf_counter() - started) / len(moves)
    return [_judge(*pair, seconds) for pair in zip(questions, moves, strict=True)]


def _judge(question: Question, move: Move, seconds: float) -> _Answer:
    if isinstance(move, Action):
        made = "no double" if move is Action.ROLL else move.value
        return _Answer(made, question.losses[made], False, seconds)
    listed = question.losses.get(move.after.id)
    loss = _estimate(question, move) if listed is None else listed
    return _Answer(str(move) if loss else "", loss, listed is None, seconds)


def _estimate(question: Question, play: Play) -> float:
    """The loss of a play that is not listed. Lists hold the better plays, so it is no smaller."""
    losses = question.losses
    ranked = Analyst(network.evaluate, Limits(0)).rank(question.state)
    equities = {each.play.after.id: each.equity for each in ranked}
    best = min(losses, key=losses.__getitem__)
    return max(losses[best] + equities[best] - equities[play.after.id], *losses.values())


def _summarise(
    name: str, answered: Sequence[tuple[Question, _Answer]], *, levels: dict[str, float]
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
        estimated=sum(answer.is_estimated for _, answer in answered),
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


def _mistake(question: Question, answer: _Answer) -> Mistake:
    state = question.state
    best = min(question.losses, key=question.losses.__getitem__)
    if state.dice is not None:
        best = next(str(play) for play in state.legal_plays() if play.after.id == best)
    return Mistake(xgid=xgid.dumps(state), made=answer.made, best=best, loss=answer.loss)
