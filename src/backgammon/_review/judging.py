"""Judges one decision: what each choice was worth, what was lost, and the kind of error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from backgammon._analysis import rating
from backgammon._analysis.advice import TIE, CubeAction, CubeAdvice, RankedPlay
from backgammon._analysis.match_equity import TABLE_SIZE
from backgammon._analysis.stakes import Stakes
from backgammon._base.work import stop_if_abandoned
from backgammon._board.position import Play
from backgammon._engine.search.analyst import Analyst
from backgammon._review.decision import Choice, Decision, ResignAction, Thresholds
from backgammon._review.kinds import kind_of_error
from backgammon._review.questions import Question
from backgammon._rules.player import Player
from backgammon._rules.state import GameState

CANDIDATES = 5
# Not doubling counts towards the error rate where a double would lose no more than this.
CLOSE_CUBE = 0.16
# A resignation is worth accepting unless playing on gains more than this.
CLOSE_RESIGNATION = 0.03


@dataclass(frozen=True)
class _Analysis:
    """The fields of a decision that are found in another way for each kind of choice."""

    equities: dict[Choice, float]
    win_chance: float
    counts: bool = False
    is_rated: bool = False
    candidates: tuple[RankedPlay, ...] = ()
    cube: CubeAdvice | None = None
    luck: float = 0.0
    play_on: float | None = None


def judge(
    analyst: Analyst, thresholds: Thresholds, questions: Sequence[Question]
) -> list[Decision]:
    return [_judge(analyst, thresholds, question) for question in questions]


def _judge(analyst: Analyst, thresholds: Thresholds, question: Question) -> Decision:
    stop_if_abandoned()
    state, made = question.state, question.made
    if isinstance(made, Play):
        found = _play(analyst, state, made, could_be_double=question.could_be_double)
    elif isinstance(made, CubeAction):
        found = _cube(analyst, state, made)
    else:
        found = _resignation(analyst, state, made)

    best = max(found.equities, key=found.equities.__getitem__)
    loss = found.equities[best] - found.equities[made]
    if loss <= TIE:
        best, loss = made, 0.0
    match_chance = match_loss = match_luck = None
    if state.match_length is not None and state.match_length - min(state.score) <= TABLE_SIZE:
        stakes = _stakes(state, question.player)
        match_chance = stakes.match_chance(found.equities[made])
        per_equity = stakes.match_chance(1) - stakes.match_chance(0)
        match_loss, match_luck = loss * per_equity, found.luck * per_equity
    return Decision(
        game=question.game,
        move=question.move,
        event=question.event,
        player=question.player,
        state=state,
        made=made,
        best=best,
        loss=loss,
        mark=thresholds.mark(loss),
        error=kind_of_error(made, best, found.cube),
        counts=found.counts,
        is_rated=found.is_rated,
        candidates=found.candidates,
        cube=found.cube,
        play_on=found.play_on,
        luck=found.luck,
        win_chance=found.win_chance,
        match_chance=match_chance,
        match_loss=match_loss,
        match_luck=match_luck,
    )


def _play(analyst: Analyst, state: GameState, made: Play, *, could_be_double: bool) -> _Analysis:
    candidates = analyst.rank(state, also=made, most=CANDIDATES)
    is_rated = rating.play_counts([each.equity for each in candidates])
    if not is_rated and len(state.legal_plays()) > len(candidates):
        is_rated = rating.play_counts([each.equity for each in analyst.rank(state)])
    return _Analysis(
        equities={each.play: each.equity for each in candidates},
        win_chance=next(each.probabilities.win for each in candidates if each.play == made),
        counts=len(candidates) > 1,
        is_rated=is_rated,
        candidates=tuple(candidates),
        luck=analyst.luck(state, could_be_double=could_be_double),
    )


def _cube(analyst: Analyst, state: GameState, made: CubeAction) -> _Analysis:
    advice = analyst.advise(state)
    equities = cube_equities(advice, state)
    win_chance = advice.probabilities.win
    if state.double_pending:
        win_chance = 0.0 if made is CubeAction.DROP else 1 - win_chance
    counts = is_rated = True
    if made is CubeAction.NO_DOUBLE:
        counts = equities[CubeAction.DOUBLE] > equities[made] - CLOSE_CUBE
        is_rated = rating.no_double_counts(advice.no_double, advice.double_take)
    return _Analysis(equities, win_chance, counts, is_rated, cube=advice)


def cube_equities(advice: CubeAdvice, state: GameState) -> dict[Choice, float]:
    """What each choice is worth to the player who must act."""
    answers: dict[Choice, float] = {
        CubeAction.TAKE: -advice.double_take,
        CubeAction.DROP: -advice.double_drop,
    }
    if state.variant.beavers:
        answers[CubeAction.BEAVER] = -2 * advice.double_take
    if state.double_pending:
        return answers
    return {CubeAction.NO_DOUBLE: advice.no_double, CubeAction.DOUBLE: -max(answers.values())}


def _resignation(analyst: Analyst, state: GameState, made: ResignAction) -> _Analysis:
    assert state.resignation is not None
    equity, win = _playing_on(analyst, replace(state, resignation=None))
    if state.resignation.player is not state.turn:
        equity, win = -equity, 1 - win
    offered = resigned_equity(state)
    if made is ResignAction.RESIGN:
        # An offer of too little loses nothing and gains nothing, as it should be rejected.
        return _Analysis(
            {ResignAction.PLAY_ON: equity, made: min(offered, equity)}, win, play_on=equity
        )
    return _Analysis(
        {ResignAction.ACCEPT: -offered, ResignAction.REJECT: -equity},
        1.0 if made is ResignAction.ACCEPT else 1 - win,
        play_on=-equity,
    )


def should_accept(analyst: Analyst, state: GameState) -> bool:
    """Whether the resignation on offer is worth about as much as playing on."""
    equities = _resignation(analyst, state, ResignAction.ACCEPT).equities
    return equities[ResignAction.ACCEPT] >= equities[ResignAction.REJECT] - CLOSE_RESIGNATION


def resigned_equity(state: GameState) -> float:
    """The equity of the player who offers to resign, if the offer is accepted."""
    assert state.resignation is not None
    stakes = _stakes(state, state.resignation.player)
    return float(stakes.normalised(stakes.payoffs[2 + state.resignation.win]))


def _playing_on(analyst: Analyst, state: GameState) -> tuple[float, float]:
    """The equity and the chance to win of the player whose turn it is, with best play."""
    if state.dice is not None:
        best = analyst.rank(state, most=1)[0]
        return best.equity, best.probabilities.win
    if state.double_pending:
        advice = analyst.advise(state)
        return -max(cube_equities(advice, state).values()), advice.probabilities.win
    value = analyst.value(state)
    return value.equity, value.probabilities.win


def _stakes(state: GameState, player: Player) -> Stakes:
    stakes = Stakes.of(state)
    return stakes if player is state.turn else stakes.turned
