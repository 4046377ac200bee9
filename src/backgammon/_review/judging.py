"""Finds each decision of a record, and judges it: what each choice was worth, and what was lost."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from backgammon import events
from backgammon._analysis import rating
from backgammon._analysis.stakes import Stakes, has_match_chances
from backgammon._base.work import stop_if_abandoned
from backgammon._board.position import Play
from backgammon._engine.search.analyst import Analyst
from backgammon._review.decision import Choice, Decision, ResignAction, Ruling, Thresholds
from backgammon._review.facts import kind_of_error
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice, RankedPlay, with_raccoon
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.state import GameState, offers_made
from backgammon._rules.variant import Variant, without_cube

CANDIDATES = 5
# A smaller loss is shown as 0.000.
_NO_LOSS = 0.0005
_DECISIONS_PER_CHUNK = 16
# The cube counts as unused only after this many chances to double have gone by.
_UNUSED_CUBE = 10
# Not doubling counts towards the error rate where a double would lose no more than this.
_CLOSE_CUBE = 0.16
# A resignation is worth accepting unless playing on gains more than this.
_CLOSE_RESIGNATION = 0.03

_ANSWERS: dict[type[events.Event], CubeAction] = {
    events.Took: CubeAction.TAKE,
    events.Dropped: CubeAction.DROP,
    events.Beavered: CubeAction.BEAVER,
    events.Raccooned: CubeAction.RACCOON,
}
_OFFERS: dict[type[events.Event], ResignAction] = {
    events.Resigned: ResignAction.RESIGN,
    events.Accepted: ResignAction.ACCEPT,
    events.Rejected: ResignAction.REJECT,
}


@dataclass(frozen=True)
class Unjudged:
    """A decision yet to be judged. It holds no dice seed, so it can be sent to a worker."""

    game: int
    move: int
    event: int
    player: Player
    state: GameState
    made: Choice
    answer: CubeAction | None
    could_be_double: bool


@dataclass(frozen=True)
class Analysis:
    """The fields of a decision that are worked out differently for each kind of choice."""

    equities: dict[Choice, float]
    win_chance: float | None
    level: str
    counts: bool = False
    is_rated: bool = False
    candidates: tuple[RankedPlay, ...] = ()
    also_best: tuple[Play, ...] = ()
    cube: CubeAdvice | None = None
    play_on: float | None = None


def games_of(record: Match | Game) -> tuple[Game, ...]:
    return record.games if isinstance(record, Match) else (record,)


def length_of(record: Match | Game) -> int | None:
    return record.length if isinstance(record, Match) else record.state.match_length


def rules_of(record: Match | Game) -> Variant:
    """The record's rules, without the cube if it is only assumed and no finished game used it."""
    states = (state for game in games_of(record) if game.is_over for state, _ in game.replay())
    if record.notes.cube_is_assumed and sum(map(_may_double, states)) >= _UNUSED_CUBE:
        return replace(without_cube(record.variant), crawford=False)
    return record.variant


def questions(record: Match | Game) -> list[Unjudged]:
    """Each choice that a player is known to have made."""
    games, rules = games_of(record), rules_of(record)
    # A file does not show the roll-off. If any game opens with a roll such as 3-3, the starter
    # cannot have played the roll-off's dice.
    plays_roll_off = rules.roll_off_is_first_roll and not any(map(_opens_with_double, games))
    asked: list[Unjudged] = []
    for number, game in enumerate(games, 1):
        has_roll_off = number == 1 or not rules.winner_starts
        asked += _questions(number, game, rules, plays_roll_off=plays_roll_off and has_roll_off)
    return asked


def rulings(game: Game, rules: Variant) -> tuple[Ruling, ...]:
    """Each result that was ruled, and each board that was set, except to start the game."""
    return tuple(
        Ruling(move, index, state, event)
        for move, index, state, event in _numbered(game, rules)
        if isinstance(event, events.Adjudicated | events.PositionSet)
        if isinstance(event, events.Adjudicated) or state.dice or not state.is_opening
    )


def under(rules: Variant, state: GameState) -> GameState:
    """A state of the record, under the `rules` that `rules_of` gives for that record."""
    return state if rules == state.variant else replace(state, variant=rules, is_crawford=False)


def _numbered(game: Game, rules: Variant) -> Iterator[tuple[int, int, GameState, events.Event]]:
    """For each event: its turn's number, its index, the state before it, and the event."""
    move = 1
    for index, (state, event) in enumerate(game.replay()):
        yield move, index, under(rules, state), event
        if state.dice is not None and isinstance(event, events.Played | events.PositionSet):
            move += 1


def _may_double(state: GameState) -> bool:
    return state.can_double and Stakes.of(state).cube_is_live


def _opens_with_double(game: Game) -> bool:
    rolls = (event.dice for event in game.history if isinstance(event, events.Rolled))
    return next((dice.is_double for dice in rolls), False)


def _questions(
    number: int, game: Game, rules: Variant, *, plays_roll_off: bool
) -> Iterator[Unjudged]:
    could_be_double, history = True, game.history
    for move, index, state, event in _numbered(game, rules):
        made: Choice | None = _OFFERS.get(type(event)) or _ANSWERS.get(type(event))
        answer = None
        if isinstance(event, events.Rolled):
            is_first = state.is_opening and state.position == rules.start
            could_be_double = bool(event.thrown) and not (is_first and plays_roll_off)
            if _may_double(state):
                made = CubeAction.NO_DOUBLE
            elif state.beaver_pending:
                made = CubeAction.TAKE
        elif isinstance(event, events.Played):
            made = event.play
        elif isinstance(event, events.Doubled):
            made = CubeAction.DOUBLE
            answer = next((_ANSWERS[type(e)] for e in history[index:] if type(e) in _ANSWERS), None)
        elif isinstance(event, events.Resigned):
            if not event.is_recorded:
                return  # The file just stops, and the reader has ended the game this way.
            state = replace(state, resignation=event)
        if made is not None:
            yield Unjudged(number, move, index, event.player, state, made, answer, could_be_double)


def in_chunks(asked: list[Unjudged]) -> list[list[Unjudged]]:
    """A double and its answer stay in one chunk, where they share an analysis."""
    chunks: list[list[Unjudged]] = []
    for question in asked:
        is_full = chunks and len(chunks[-1]) >= _DECISIONS_PER_CHUNK
        if not chunks or (is_full and not question.state.double_pending):
            chunks.append([])
        chunks[-1].append(question)
    return chunks


def judge(analyst: Analyst, thresholds: Thresholds, asked: Sequence[Unjudged]) -> list[Decision]:
    """Judges each decision. A stronger analyst, if there is one, checks those that get a mark."""
    checker = analyst.checker()
    advise = functools.cache(analyst.advise)
    advise_again = functools.cache(checker.advise) if checker else advise
    judged = []
    for question in asked:
        stop_if_abandoned()
        state, made = question.state, question.made
        found, luck = _analyse(analyst, advise, state, made), 0.0
        if checker and thresholds.mark(_largest_loss(question, found)):
            found = _analyse(checker, advise_again, state, made)
        if isinstance(made, Play):
            luck = analyst.luck(state, could_be_double=question.could_be_double)
        judged.append(verdict(question, found, luck, thresholds))
    return judged


def _largest_loss(question: Unjudged, found: Analysis) -> float:
    """The decision's loss. For a double or its answer, the larger loss of the two.

    So both are checked, or neither. They are about one position, and GNU Backgammon keeps only one
    analysis for them.
    """
    state, loss = question.state, rating.loss(found.equities, question.made)
    if found.cube and question.answer:
        answers = cube_choices(found.cube, replace(state, double_pending=True))
        return max(loss, rating.loss(answers, question.answer))
    if found.cube and offers_made(state) == 1:
        choices = cube_choices(found.cube, _before_double(state))
        return max(loss, rating.loss(choices, CubeAction.DOUBLE))
    return loss


def _before_double(state: GameState) -> GameState:
    return replace(state, double_pending=False) if offers_made(state) == 1 else state


def verdict(question: Unjudged, found: Analysis, luck: float, thresholds: Thresholds) -> Decision:
    state, made = question.state, question.made
    loss = rating.loss(found.equities, made)
    best = max(found.equities, key=found.equities.__getitem__) if loss else made
    match_chance = match_loss = match_luck = None
    if has_match_chances(state):
        stakes = _stakes(state, question.player)
        if found.win_chance is not None:
            match_chance = stakes.match_chance(found.equities[made])
        per_equity = stakes.match_chance(1) - stakes.match_chance(0)
        match_loss, match_luck = loss * per_equity, luck * per_equity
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
        level=found.level,
        is_rated=found.is_rated,
        counts=found.counts,
        candidates=found.candidates,
        also_best=found.also_best,
        cube=found.cube,
        answer=question.answer,
        play_on=found.play_on,
        luck=luck,
        win_chance=found.win_chance,
        match_chance=match_chance,
        match_loss=match_loss,
        match_luck=match_luck,
    )


def chances_after(state: GameState) -> list[float]:
    """White's chances in a finished game: to win it, and to win the match if that is known."""
    if state.result is None:
        return []
    winner = state.result.winner
    chances = [1.0]
    if has_match_chances(state):
        chances.append((_stakes(state, winner).winning(state.result.points) + 1) / 2)
    return chances if winner is Player.WHITE else [1 - chance for chance in chances]


def _analyse(
    analyst: Analyst, advise: Callable[[GameState], CubeAdvice], state: GameState, made: Choice
) -> Analysis:
    if isinstance(made, Play):
        return _play(analyst, state, made)
    if isinstance(made, CubeAction):
        return of_cube(advise(_before_double(state)), state, made)
    return _resignation(analyst, state, made)


def _play(analyst: Analyst, state: GameState, made: Play) -> Analysis:
    candidates = tuple(analyst.rank(state, also=made, most=CANDIDATES))
    is_rated = rating.play_counts([each.equity for each in candidates])
    worst: list[RankedPlay] = []
    if not is_rated and len(state.legal_plays()) > len(candidates):
        # If only a play further down differs, it is kept, so that a stored review rates this too.
        last = min(analyst.rank(state), key=lambda each: each.equity)
        is_rated = rating.play_counts([candidates[0].equity, last.equity])
        worst = [last] if is_rated and all(each.play != last.play for each in candidates) else []
    played = next(each for each in candidates if each.play == made)
    least = candidates[0].equity - _NO_LOSS
    rest: list[RankedPlay] = []
    if len(candidates) > CANDIDATES and candidates[-2].equity >= least > played.equity:
        rest = analyst.rank(state, also=made)[CANDIDATES:]
    return Analysis(
        {each.play: each.equity for each in candidates},
        played.probabilities.win,
        played.level,
        counts=len(candidates) > 1,
        is_rated=is_rated,
        candidates=(*candidates, *worst),
        also_best=tuple(each.play for each in rest if each.equity >= least),
    )


def of_cube(advice: CubeAdvice, state: GameState, made: CubeAction) -> Analysis:
    equities = cube_choices(advice, state)
    win_chance = advice.probabilities.win
    if offers_made(state):
        win_chance = 0.0 if made is CubeAction.DROP else 1 - win_chance
    counts = is_rated = True
    if made is CubeAction.NO_DOUBLE:
        counts = equities[CubeAction.DOUBLE] > equities[made] - _CLOSE_CUBE
        is_rated = rating.no_double_counts(advice.no_double, advice.double_take)
    return Analysis(equities, win_chance, advice.level, counts, is_rated, cube=advice)


def cube_choices(advice: CubeAdvice, state: GameState) -> dict[Choice, float]:
    """The advice as the player who must act sees it."""
    equities = with_raccoon(advice, state.variant, state.cube.value)
    return dict(rating.cube_choices(equities, is_answer=bool(offers_made(state))).items())


def _resignation(analyst: Analyst, state: GameState, made: ResignAction) -> Analysis:
    assert state.resignation is not None
    equity, win, level = _playing_on(analyst, replace(state, resignation=None))
    player = state.resignation.player
    if (player if made is ResignAction.RESIGN else player.opponent) is not state.turn:
        equity, win = -equity, 1 - win
    equities = resignation_choices(state, made, equity)
    if made is ResignAction.RESIGN:
        # Offering too few points neither loses nor gains, since the opponent should reject it.
        equities[made] = min(equities.values())
    win = 1.0 if made is ResignAction.ACCEPT else win
    return Analysis(equities, win, level, play_on=equity)


def resignation_choices(state: GameState, made: Choice, play_on: float) -> dict[Choice, float]:
    """What an offer and playing on are worth to the player who `made` it, or answered it."""
    assert state.resignation is not None
    stakes = _stakes(state, state.resignation.player)
    offered = float(stakes.normalised(stakes.payoffs[2 + state.resignation.win]))
    if made is ResignAction.RESIGN:
        return {ResignAction.PLAY_ON: play_on, ResignAction.RESIGN: offered}
    return {ResignAction.ACCEPT: -offered, ResignAction.REJECT: play_on}


def should_accept(analyst: Analyst, state: GameState) -> bool:
    """Whether the resignation on offer is worth about as much as playing on."""
    equities = _resignation(analyst, state, ResignAction.ACCEPT).equities
    return equities[ResignAction.ACCEPT] >= equities[ResignAction.REJECT] - _CLOSE_RESIGNATION


def _playing_on(analyst: Analyst, state: GameState) -> tuple[float, float, str]:
    """The equity and the chance to win of the player whose turn it is, and their level."""
    if state.dice is not None:
        best = analyst.rank(state, most=1)[0]
        return best.equity, best.probabilities.win, best.level
    if state.double_pending:
        advice = analyst.advise(state)
        return advice.equities[advice.answer], advice.probabilities.win, advice.level
    if state.beaver_pending:
        advice = analyst.advise(state)
        # The advice is the other player's, and in units of half the cube that the state shows.
        return -advice.equities[advice.answer] / 2, 1 - advice.probabilities.win, advice.level
    value = analyst.value(state)
    return value.equity, value.probabilities.win, analyst.level_of_value(state)


def _stakes(state: GameState, player: Player) -> Stakes:
    stakes = Stakes.of(state)
    return stakes if player is state.turn else stakes.turned
