"""One player over many matches, of which none is kept in memory."""

import dataclasses
import functools
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor
from typing import NamedTuple

from backgammon import formats
from backgammon._analysis.rating import SCALE
from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.statistics import mean_and_margin
from backgammon._base.work import run_chunks
from backgammon._engine.search.analyst import Analyst
from backgammon._review.decision import Decision, ResignAction, Thresholds
from backgammon._review.findings import Tally, all_decisions
from backgammon._review.judging import judge
from backgammon._review.kinds import plan_of
from backgammon._review.questions import Question, questions
from backgammon._review.review import Review
from backgammon._review.reviewer import in_chunks
from backgammon._review.sources import (
    KINDS,
    Item,
    PathLike,
    Reader,
    Record,
    with_folders_opened,
)
from backgammon._review.study import Study
from backgammon._review.study_findings import StudiedMatch
from backgammon._review.totals import Totals, largest_first, plus
from backgammon._rules.player import Player
from backgammon.coach._coach import Coach, analyst_for

QUIZ = 20
_NAMES_OFFERED = 10


def study(
    reviews: Iterable[Item] | PathLike,
    player: str,
    *,
    coach: Coach | None = None,
    thresholds: Thresholds = Thresholds(),  # noqa: B008
    executor: Executor | None = None,
    progress: bool | None = None,
    on_problem: Callable[[str], object] | None = None,
    encoding: str | None = None,
) -> Study:
    """Follow the player of this name, in any case of letters, over many matches.

    `reviews` is a folder, or holds reviews, matches, games and paths. They are taken one at a time,
    so it may be a generator. Whatever is not yet a review is judged by `coach`, on `executor`.
    Marks follow `thresholds`, also in a review that had others.
    A file that cannot be read is skipped. `on_problem` gets a line for it, and for each oddity.

    >>> from backgammon import coach
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("8/5 6/5")
    >>> study = coach.study([coach.Coach().review(game), "missing.mat"], player="white")
    >>> study.rating, study.skipped
    (0.0, ('missing.mat: No such file or directory',))
    """
    check_type("player", player, str)
    check_type("thresholds", thresholds, Thresholds)
    coach = Coach() if coach is None else coach
    check_type("coach", coach, Coach)
    items = [reviews] if isinstance(reviews, KINDS) else reviews
    if isinstance(items, Sized):
        items = list(with_folders_opened(items))
    reader = Reader(on_problem or (lambda line: None), encoding)
    student = _Student(player, coach, thresholds, reader)
    done = run_chunks(
        functools.partial(_judge, thresholds),
        (chunk for item in with_folders_opened(items) for chunk in student.read(item)),
        executor=executor,
        total=len(items) if isinstance(items, Sized) else 0,
        unit="match",
        size=lambda chunk: not chunk.questions,
        progress=progress,
    )
    for match, decisions in done:
        student.add(match, decisions)
    return student.findings()


class _Chunk(NamedTuple):
    """Some decisions of a match. One with none marks the end of an item, for the progress bar."""

    match: int
    analyst: Analyst | None
    questions: list[Question]


def _judge(thresholds: Thresholds, chunk: _Chunk) -> tuple[int, list[Decision]]:
    return chunk.match, judge(chunk.analyst, thresholds, chunk.questions) if chunk.analyst else []


class _Student:
    """The running totals."""

    def __init__(self, name: str, coach: Coach, thresholds: Thresholds, reader: Reader) -> None:
        self._name, self._coach, self._thresholds, self._reader = name, coach, thresholds, reader
        self._absent = 0
        self._totals = Totals()
        self._matches: list[StudiedMatch] = []
        self._by_plan: defaultdict[str, Tally] = defaultdict(Tally)
        self._worst: list[tuple[int, Decision]] = []
        self._others: Counter[str] = Counter()
        self._plies: set[int] = set()

    def read(self, item: Item) -> Iterator[_Chunk]:
        """Take in a review, or give the work that a match needs."""
        for source, record in self._reader.read(item):
            try:
                yield from self._begin(record, source)
            except BackgammonError as error:
                self._reader.skip(source, error)
        yield _Chunk(0, None, [])

    def add(self, match: int, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            self._totals.add(decision)
            if decision.is_rated:
                plan = plan_of(decision)
                self._by_plan[plan] = plus(self._by_plan[plan], decision)
                self._matches[match] = plus(self._matches[match], decision)
            is_new = all(decision.state != other.state for _, other in self._worst)
            if decision.mark and not isinstance(decision.made, ResignAction) and is_new:
                ranked = sorted([*self._worst, (match, decision)], key=lambda each: -each[1].loss)
                self._worst = ranked[:QUIZ]

    def findings(self) -> Study:
        if not self._matches:
            raise BackgammonError(self._why_empty())
        first, rated = self._matches[0], [match for match in self._matches if match.decisions]
        margin = math.inf
        if rated:
            _, margin = mean_and_margin([m.loss for m in rated], [m.decisions for m in rated])
        totals = self._totals.summary(first.players[first.side])
        # Chances to win different matches do not add up to anything.
        totals = dataclasses.replace(totals, match_loss=None, match_luck=None)
        return Study(
            **{field.name: getattr(totals, field.name) for field in dataclasses.fields(totals)},
            margin=SCALE * margin,
            matches=tuple(sorted(self._matches, key=lambda match: str(match.date or ""))),
            by_plan=largest_first(self._by_plan),
            worst=tuple((self._matches[match], decision) for match, decision in self._worst),
            skipped=tuple(self._reader.skipped),
            absent=self._absent,
            plies=min(self._plies),
            thresholds=self._thresholds,
        )

    def _begin(self, record: Record, source: str) -> Iterator[_Chunk]:
        side = _side_of(self._name, record.players)
        if side is None:
            self._absent += 1
            if not self._matches:
                self._others.update(record.players)
            return
        number = len(self._matches)
        date = record.date if isinstance(record, Review) else formats.notes.of(record).date
        match = StudiedMatch(source=source, date=date, players=record.players, side=side)
        if isinstance(record, Review):
            self._matches.append(match)
            self._plies.add(record.plies)
            own = (decision for decision in all_decisions(record) if decision.player is side)
            self.add(
                number, (dataclasses.replace(d, mark=self._thresholds.mark(d.loss)) for d in own)
            )
        else:
            analyst = analyst_for(self._coach, record)
            self._matches.append(match)
            self._plies.add(analyst.plies)
            asked = [question for question in questions(record) if question.player is side]
            yield from (_Chunk(number, analyst, chunk) for chunk in in_chunks(asked))

    def _why_empty(self) -> str:
        if self._others:
            names = ", ".join(quote(name) for name, _ in self._others.most_common(_NAMES_OFFERED))
            return f"{quote(self._name)} plays in no match that could be judged; others: {names}"
        return ": ".join(["there is no match to study", *self._reader.skipped[:1]])


def _side_of(name: str, players: tuple[str, str]) -> Player | None:
    """The side with just this name, or else with this name in another case."""
    for spelling in (str, _folded):
        for side in Player:
            if spelling(players[side]) == spelling(name):
                return side
    return None


def _folded(name: str) -> str:
    # In Turkish the capital of i is İ, and that of ı is I.
    folded = unicodedata.normalize("NFKD", name.strip()).casefold()
    return folded.replace("i\u0307", "i").replace("ı", "i")
