"""What a file's note says about the decision that was made."""

import math
from typing import NamedTuple

from backgammon._analysis import rating, stored
from backgammon._board.position import Play
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice, RankedPlay, with_raccoon
from backgammon._rules.events import Played
from backgammon._rules.notes import Note
from backgammon._rules.record import Record
from backgammon._rules.state import GameState

_CUBE_ACTIONS = {action.value: action for action in CubeAction}


class Analysis(NamedTuple):
    """The columns that come from notes. The defaults are for a decision without one."""

    best: str = ""
    equity: float = math.nan
    loss: float = math.nan
    rated_loss: float = math.nan
    win_chance: float = math.nan
    level: str = ""
    luck: float = math.nan
    comment: str = ""


def analysis_of(note: Note, action: str, record: Record) -> Analysis:
    found = Analysis()
    if note.candidates and isinstance(event := record.event_at(note.index), Played):
        found = _of_play(note.candidates, event.play)
    elif note.cube and action in _CUBE_ACTIONS:
        found = _of_cube(note.cube, record.state_at(note.index), _CUBE_ACTIONS[action])
    return found._replace(
        rated_loss=found.rated_loss * rating.weight(record.start),
        luck=math.nan if note.luck is None else note.luck,
        comment=note.comment,
    )


def _of_play(candidates: tuple[RankedPlay, ...], play: Play) -> Analysis:
    best, equities = candidates[0], stored.play_equities(candidates)
    made = next((each for each in candidates if each.play == play), None)
    if made is None:
        return Analysis(str(best.play), level=best.level)
    loss = rating.loss(equities, play)
    rated_loss = loss if rating.play_counts([each.equity for each in candidates]) else math.nan
    win_chance = made.probabilities.win
    return Analysis(str(best.play), made.equity, loss, rated_loss, win_chance, made.level)


def _of_cube(advice: CubeAdvice, state: GameState, made: CubeAction) -> Analysis:
    is_answer = made not in (CubeAction.NO_DOUBLE, CubeAction.DOUBLE)
    outcomes = with_raccoon(advice, state.variant, state.cube.value)
    equities = rating.cube_choices(outcomes, is_answer=is_answer)
    if made not in equities:
        return Analysis()
    loss = rating.loss(equities, made)
    best = max(equities, key=equities.__getitem__) if loss else made
    is_rated = made is not CubeAction.NO_DOUBLE or rating.no_double_counts(
        advice.no_double, advice.double_take
    )
    win_chance = 1 - advice.probabilities.win if is_answer else advice.probabilities.win
    rated_loss = loss if is_rated else math.nan
    return Analysis(best.value, equities[made], loss, rated_loss, win_chance, advice.level)
