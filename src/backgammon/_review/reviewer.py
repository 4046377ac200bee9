"""Judges every decision of a record, here or on an executor."""

import functools
from concurrent.futures import Executor

from backgammon._base.work import run_chunks
from backgammon._engine.search.analyst import Analyst
from backgammon._review.decision import ResignAction, Thresholds
from backgammon._review.findings import GameSummary
from backgammon._review.judging import judge
from backgammon._review.questions import Question, games_of, questions
from backgammon._review.review import Review
from backgammon._review.totals import Totals
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon.formats import notes

DECISIONS_PER_CHUNK = 16


def review(
    analyst: Analyst,
    record: Match | Game,
    *,
    thresholds: Thresholds,
    executor: Executor | None,
    progress: bool | None,
) -> Review:
    asked = questions(record)
    done = run_chunks(
        functools.partial(judge, analyst, thresholds),
        in_chunks(asked),
        executor=executor,
        total=len(asked),
        unit="decision",
        size=len,
        progress=progress,
    )
    judged = [decision for chunk in done for decision in chunk]
    white, black = (
        Totals(d for d in judged if d.player is player).summary(record.players[player])
        for player in Player
    )
    return Review(
        players=record.players,
        variant=record.variant,
        match_length=record.length if isinstance(record, Match) else record.state.match_length,
        plies=analyst.plies,
        thresholds=thresholds,
        games=tuple(_summary(number, game) for number, game in enumerate(games_of(record), 1)),
        decisions=tuple(d for d in judged if not isinstance(d.made, ResignAction)),
        resignations=tuple(d for d in judged if isinstance(d.made, ResignAction)),
        totals=(white, black),
        score=_score(record),
        date=notes.of(record).date,
    )


def in_chunks(asked: list[Question]) -> list[list[Question]]:
    step = DECISIONS_PER_CHUNK
    return [asked[first : first + step] for first in range(0, len(asked), step)]


def _score(record: Match | Game) -> tuple[int, int]:
    if isinstance(record, Match):
        return record.score
    score = list(record.state.score)
    if record.result is not None:
        score[record.result.winner] += record.result.points
    return score[0], score[1]


def _summary(number: int, game: Game) -> GameSummary:
    return GameSummary(
        number=number,
        score=game.state.score,
        is_crawford=game.state.is_crawford,
        result=game.result,
        commitment=game.commitment,
        seed=game.revealed_seed,
        dice=game.dice_thrown,
    )
