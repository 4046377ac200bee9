"""Rates a bot on decisions whose answers are known."""

import collections
import functools
import heapq
import itertools
import json
import math
import os
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from backgammon._analysis import rating
from backgammon._base.checks import check_type
from backgammon._base.copies import Template
from backgammon._base.errors import repr_of
from backgammon._base.statistics import mean_and_margin
from backgammon._display.names import printable
from backgammon._engine.network import network
from backgammon._engine.search.analyst import Analyst
from backgammon._engine.search.limits import Limits
from backgammon._rules.action import Action
from backgammon.bots import _decisions
from backgammon.bots._arena import on_executor
from backgammon.bots._bot import Bot, check_bot, closing
from backgammon.bots._decisions import Question
from backgammon.bots._memory import Closer, Seated, own_copy, template
from backgammon.bots._runner import CANNOT_PLAY, BotError, Move, Script, Seat, run
from backgammon.bots._tally import counted
from backgammon.bots._traits import Traits
from backgammon.bots._ubgi import UbgiBot

# Both are written by training/label_decisions.py.
DECISIONS = Path(__file__).with_name("decisions.jsonl.xz")
LEVELS = Path(__file__).with_name("levels.json")

_LINES_PER_CHUNK = 32
_KEPT_MISTAKES = 10
_SHOWN_MISTAKES = 5

# Some rows of the table, and the seconds that the bot took for them.
_Answered: TypeAlias = tuple[list[dict[str, Any]], float]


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
    """The name given, or else the ``repr`` of the bot."""
    decisions: int
    """How many decisions the bot made."""
    estimated: int
    """How many of its plays were not in the file, and were valued by the bundled network."""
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
    counts: dict[str, int]
    """How many decisions each game plan has."""
    margins: dict[str, float]
    """The 95% margin of each game plan's rating."""
    table: tuple[dict[str, Any], ...] = field(repr=False, compare=False)
    """A row for each decision, for ``pandas.DataFrame``: its ``line``, ``xgid``, ``plan`` and
    ``kind`` ("play", "double" or "take"), the answer ``made``, the ``best``, the ``loss``, and
    whether that is ``estimated``."""
    mistakes: tuple[Mistake, ...] = field(repr=False)
    """The ten decisions that lost most, worst first."""
    seconds_per_decision: float = field(compare=False)
    """The mean time that the bot took to answer."""
    levels: dict[str, float]
    """The rating of each of the coach's levels on the bundled decisions. It is empty for other
    files, and for an engine that cannot answer the cube decisions."""
    cubeless: bool = False
    """Whether only the plays were rated, as in games for money without the cube."""

    @property
    def worst(self) -> tuple[str, ...]:
        """The XGIDs of :attr:`mistakes`."""
        return tuple(mistake.xgid for mistake in self.mistakes)

    def __str__(self) -> str:
        parts = {} if self.cubeless else {"plays": self.play_rating, "cube": self.cube_rating}
        asked = counted(self.decisions, "decision", "decisions")
        if self.cubeless:
            asked = f"{counted(self.decisions, 'play', 'plays')} without the cube"
        margin = f"+/- {self.margin:.2f} (95% margin"
        margin = margin if self.margin < math.inf else "(too few positions for a margin"
        lines = [
            f"{printable(self.name)}: {asked}, {1000 * self.seconds_per_decision:,.3f} ms each",
            f"rating (PR) {self.rating:8.2f} {margin}; lower is better)",
            *_rows({name: figure for name, figure in parts.items() if figure is not None}),
            "by game plan",
        ]
        for row, plan in zip(_rows(self.by_plan), self.by_plan, strict=True):
            margin = f"+/- {self.margins[plan]:.2f}" if self.margins[plan] < math.inf else ""
            count, noun = counted(self.counts[plan], "decision", "decisions").split()
            lines += [f"{row} {margin:<10}{count:>6} {noun}"]
        if self.estimated:
            lines += [f"plays that the file does not list, valued by the coach: {self.estimated:,}"]
        if self.levels:
            lines += ["the coach's levels (too good, because the coach supplied the answers)"]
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
    cubeless: bool = False,
    executor: Executor | None = None,
    progress: bool | None = None,
    name: str | None = None,
) -> BenchmarkResult:
    """Rates a bot by the equity that it loses on plays and cube decisions with known answers.

    :param decisions: a file of labelled decisions, compressed or not. The default is the bundled
        set. It is model-labelled by the coach, so the coach's own rating on it is too good.
    :param cubeless: whether to ask only for the plays, each as in a game for money with gammons and
        without the cube. That suits a bot which knows no cube and no score.
    :param executor: runs copies of a slow bot in parallel. The ratings are the same as without it,
        unless the bot :ref:`remembers earlier games <memory-between-games>`.
    :param progress: whether to show a progress bar; by default, in a terminal or a notebook.
    :param name: what to call the bot in the result.
    :raises BotError: if the bot raises or plays illegally.
    :raises FormatError: if the file has a bad line; the message gives its number.

    >>> from backgammon import bots
    >>> result = bots.benchmark(bots.RandomBot())
    >>> result.rating > 50
    True
    """
    check_bot(bot)
    check_type("cubeless", cubeless, bool)
    if name is not None:
        check_type("name", name, str)
    lines = (
        bundled_decisions(cubeless) if decisions is None else _decisions.read(decisions, cubeless)
    )
    step = max(_LINES_PER_CHUNK, min(Traits(bot).games_at_once, len(lines) // 8))
    with Seated(bot) as seated, Closer([seated.bot]) as closer:
        if not cubeless and isinstance(seated.bot, UbgiBot) and seated.bot._lacks_cube():  # noqa: SLF001
            lines = _only_plays(lines)
        work = functools.partial(_answer_all, seated)
        chunks = on_executor(
            work if executor is None else functools.partial(_answer_with_copy, template(bot)),
            (lines[first : first + step] for first in range(0, len(lines), step)),
            executor=executor,
            total=sum(map(len, lines)),
            unit=" decisions",
            size=lambda chunk: sum(map(len, chunk)),
            progress=progress,
        )
        answered = list(chunks)
        if executor is not None:
            closer.note_that_copies_played(seated.bot)
    table = tuple(row for rows, _ in answered for row in rows)
    groups = collections.defaultdict(list)
    for row in sorted(table, key=lambda row: row["plan"]):
        groups[row["plan"]].append(row)
    figures = {plan: _rating_and_margin(rows) for plan, rows in groups.items()}
    plays = [row for row in table if row["kind"] == "play"]
    cubes = [row for row in table if row["kind"] != "play"]
    overall, margin = _rating_and_margin(table)
    worst = heapq.nlargest(_KEPT_MISTAKES, table, key=lambda row: row["loss"])
    levels = json.loads(LEVELS.read_bytes())["cubeless" if cubeless else "cubeful"]
    return BenchmarkResult(
        name=repr_of(bot) if name is None else name,
        decisions=len(table),
        estimated=sum(row["estimated"] for row in table),
        rating=overall,
        margin=margin,
        play_rating=_rating_and_margin(plays)[0] if plays else None,
        cube_rating=_rating_and_margin(cubes)[0] if cubes else None,
        by_plan={plan: figure for plan, (figure, _) in figures.items()},
        counts={plan: len(rows) for plan, rows in groups.items()},
        margins={plan: margin for plan, (_, margin) in figures.items()},
        table=table,
        mistakes=tuple(
            Mistake(xgid=row["xgid"], made=row["made"], best=row["best"], loss=row["loss"])
            for row in worst
            if row["loss"]
        ),
        seconds_per_decision=sum(seconds for _, seconds in answered) / len(table),
        levels=levels if decisions is None and (cubeless or cubes) else {},
        cubeless=cubeless,
    )


@functools.cache
def bundled_decisions(cubeless: bool) -> list[list[Question]]:
    """Cached: reading takes longer than rating a quick bot, and training does that often."""
    return _decisions.read(DECISIONS, cubeless)


def _only_plays(lines: list[list[Question]]) -> list[list[Question]]:
    if plays := [line for line in lines if line and line[0].state.dice is not None]:
        return plays
    raise BotError("the file has no plays, and the engine cannot decide a cube", code=CANNOT_PLAY)


def _answer_with_copy(bot: Template[Bot], lines: list[list[Question]]) -> _Answered:
    with Seated(own_copy(bot)) as seated, closing(seated.bot):
        return _answer_all(seated, lines)


def _answer_all(traits: Traits, lines: list[list[Question]]) -> _Answered:
    def script(place: int, question: Question) -> Script[tuple[int, Move]]:
        seat = Seat(traits, f"on line {question.line} of the decisions", question.line)
        seat.set_up()
        return place, (yield seat, question.state)

    questions = [question for line in lines for question in line]
    started = time.perf_counter()
    moves = dict(run(itertools.starmap(script, enumerate(questions)), traits.games_at_once))
    seconds = time.perf_counter() - started
    return [_judge(question, moves[place]) for place, question in enumerate(questions)], seconds


def _judge(question: Question, move: Move) -> dict[str, Any]:
    if isinstance(move, Action):
        made = key = "no double" if move is Action.ROLL else move.value
    else:
        made, key = str(move), move.after.id
    listed = question.losses.get(key)
    loss = _estimate(question, key) if listed is None else listed
    return {**question.row, "made": made, "loss": loss, "estimated": listed is None}


def _estimate(question: Question, after: str) -> float:
    """The loss of a play that is not listed: at least that of the worst play that is listed."""
    losses = question.losses
    ranked = Analyst(network.evaluate, Limits(0)).rank(question.state)
    equities = {each.play.after.id: each.equity for each in ranked}
    best = min(losses, key=losses.__getitem__)
    return max(losses[best] + equities[best] - equities[after], *losses.values())


def _rating_and_margin(rows: Sequence[dict[str, Any]]) -> tuple[float, float]:
    # A double and its answer share a position, so they are not independent.
    by_line = collections.defaultdict(list)
    for row in rows:
        by_line[row["line"]].append(row["loss"])
    mean, margin = mean_and_margin([*map(sum, by_line.values())], [*map(len, by_line.values())])
    return rating.SCALE * mean, rating.SCALE * margin
