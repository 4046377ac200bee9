"""Makes the review of a match or a game."""

import functools
from concurrent.futures import Executor

from backgammon._base.work import run_chunks
from backgammon._engine.search.analyst import Analyst
from backgammon._review import stored
from backgammon._review.decision import Decision, ResignAction, Thresholds
from backgammon._review.findings import GameSummary, Review, Totals
from backgammon._review.judging import (
    games_of,
    in_chunks,
    judge,
    length_of,
    questions,
    rules_of,
    rulings,
    under,
)
from backgammon._rules import view
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.variant import Variant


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
    return _review(record, judged, thresholds, plies=analyst.plies)


def from_stored(record: Match | Game, thresholds: Thresholds) -> Review:
    judged = stored.judge(record, thresholds, questions(record))
    return _review(record, judged, thresholds, analysed_by=stored.program_of(record))


def _review(
    record: Match | Game,
    judged: list[Decision],
    thresholds: Thresholds,
    plies: int = 0,
    analysed_by: str | None = None,
) -> Review:
    rules, length = rules_of(record), length_of(record)
    white, black = (
        Totals([d for d in judged if d.player is side], is_for_money=not length).summary(name)
        for side, name in zip(Player, record.players, strict=True)
    )
    return Review(
        players=record.players,
        variant=rules,
        match_length=length,
        plies=plies,
        analysed_by=analysed_by,
        thresholds=thresholds,
        games=tuple(
            _summary(number, game, rules) for number, game in enumerate(games_of(record), 1)
        ),
        decisions=tuple(d for d in judged if not isinstance(d.made, ResignAction)),
        resignations=tuple(d for d in judged if isinstance(d.made, ResignAction)),
        totals=(white, black),
        score=_score(record),
        date=record.notes.date,
        plays_only=rules != record.variant,
        oddities=record.notes.oddities,
        cut_short=record.notes.cut_short,
    )


def _score(record: Match | Game) -> tuple[int, int]:
    if isinstance(record, Match):
        return record.score
    score = list(record.state.score)
    if record.result is not None:
        score[record.result.winner] += record.result.points
    return score[0], score[1]


def _summary(number: int, game: Game, rules: Variant) -> GameSummary:
    return GameSummary(
        number=number,
        score=game.state.score,
        is_crawford=game.state.is_crawford and rules.cube,
        result=game.result,
        commitment=game.commitment,
        player_seeds=game.player_seeds,
        seed=game.revealed_seed,
        dice=game.dice_thrown,
        start=view.start(record_of(game)),
        state=under(rules, game.state),
        rulings=rulings(game, rules),
    )
