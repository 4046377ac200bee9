"""Judges decisions by the analysis that is stored in the record's file, with no search."""

from collections.abc import Iterable, Sequence

from backgammon._analysis import rating, stored
from backgammon._base.errors import BackgammonError
from backgammon._board.position import Play
from backgammon._review.decision import Decision, Thresholds, is_forced
from backgammon._review.judging import CANDIDATES, Analysis, Unjudged, of_cube, verdict
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice, RankedPlay
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.notes import Note
from backgammon._rules.state import GameState

UNKNOWN = "unknown"
_NO_NOTE = Note(0, 0)


def program_of(record: Match | Game) -> str:
    return stored.program_of(record.notes) or UNKNOWN


def judge(
    record: Match | Game, thresholds: Thresholds, asked: Iterable[Unjudged]
) -> list[Decision]:
    """Judges the decisions. At least one must have analysis, and those without it lose nothing."""
    notes = {(n.game, n.index): n for n in record.notes.decisions if _has_figures(n)}
    judged = []
    for question in asked:
        note = notes.get((question.game, question.event), _NO_NOTE)
        state, made, found = question.state, question.made, None
        if isinstance(made, Play):
            found = _play(note.candidates, state, made)
        elif isinstance(made, CubeAction):
            found = _cube(note.cube, state, made)
        found = found or Analysis({made: 0.0}, win_chance=None, level="")
        judged.append(verdict(question, found, note.luck or 0.0, thresholds))
    if not any(decision.is_analysed for decision in judged):
        raise BackgammonError(
            "the match has no stored analysis; the coach can review it",
            code="no_analysis",
        )
    return judged


def _has_figures(note: Note) -> bool:
    return bool(note.candidates or note.cube or note.luck)


def _play(candidates: Sequence[RankedPlay], state: GameState, made: Play) -> Analysis | None:
    played = next((each for each in candidates if each.play == made), None)
    if played is None:
        return None
    equities = stored.play_equities(candidates)
    has_choice = len(equities) > 1 or not is_forced(state)
    # If the file lists only the best play, the others may be worse. So the decision is rated unless
    # it was forced.
    is_rated = rating.play_counts([c.equity for c in candidates]) if candidates[1:] else has_choice
    shown = [each for i, each in enumerate(candidates) if i < CANDIDATES or each is played]
    if is_rated and candidates[1:] and not rating.play_counts([each.equity for each in shown]):
        shown.append(min(candidates, key=lambda each: each.equity))
    best = candidates[0].equity
    return Analysis(
        dict(equities.items()),
        played.probabilities.win,
        played.level,
        counts=has_choice,
        is_rated=is_rated,
        candidates=tuple(shown),
        also_best=tuple(
            each.play for each in candidates[CANDIDATES:] if each.equity >= best > played.equity
        ),
    )


def _cube(advice: CubeAdvice | None, state: GameState, made: CubeAction) -> Analysis | None:
    fits = advice and advice.is_beaver == state.beaver_pending
    return of_cube(advice, state, made) if advice and fits else None
