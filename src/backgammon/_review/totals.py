"""Adds up one player's decisions, without keeping them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from backgammon._analysis.advice import CubeAction
from backgammon._board.position import Play
from backgammon._review.decision import Decision, Mark, ResignAction
from backgammon._review.findings import PlayerSummary, Tally

_Tally = TypeVar("_Tally", bound=Tally)


class Totals:
    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self._counted = 0
        self._luck = 0.0
        self._marks: Counter[Mark | None] = Counter()
        self._loss: defaultdict[type, float] = defaultdict(float)
        self._rated: defaultdict[type, Tally] = defaultdict(Tally)
        self._by_error: defaultdict[str, Tally] = defaultdict(Tally)
        self._match_loss = self._match_luck = 0.0
        self._has_match_chances: set[bool] = set()
        for decision in decisions:
            self.add(decision)

    def add(self, decision: Decision) -> None:
        kind = type(decision.made)
        self._counted += decision.counts
        self._luck += decision.luck
        self._marks[decision.mark] += 1
        self._loss[kind] += decision.loss
        if decision.is_rated:
            self._rated[kind] = plus(self._rated[kind], decision)
        if decision.error:
            self._by_error[decision.error] = plus(self._by_error[decision.error], decision)
        self._has_match_chances.add(decision.match_chance is not None)
        self._match_loss += decision.match_loss or 0.0
        self._match_luck += decision.match_luck or 0.0

    def summary(self, name: str) -> PlayerSummary:
        loss = self._loss[Play] + self._loss[CubeAction]
        is_in_a_match = self._has_match_chances == {True}
        return PlayerSummary(
            name=name,
            decisions=self._counted,
            play_loss=self._loss[Play],
            cube_loss=self._loss[CubeAction],
            loss=loss,
            error_rate=1000 * loss / max(self._counted, 1),
            luck=self._luck,
            doubtful=self._marks[Mark.DOUBTFUL],
            bad=self._marks[Mark.BAD],
            very_bad=self._marks[Mark.VERY_BAD],
            rated_plays=self._rated[Play],
            rated_cube=self._rated[CubeAction],
            resignation_loss=self._loss[ResignAction],
            match_loss=self._match_loss if is_in_a_match else None,
            match_luck=self._match_luck if is_in_a_match else None,
            by_error=largest_first(self._by_error),
        )


def plus(tally: _Tally, decision: Decision) -> _Tally:
    return replace(
        tally,
        decisions=tally.decisions + 1,
        mistakes=tally.mistakes + bool(decision.mark),
        loss=tally.loss + decision.loss,
    )


def largest_first(tallies: Mapping[str, Tally]) -> dict[str, Tally]:
    return dict(sorted(tallies.items(), key=lambda item: -item[1].loss))
