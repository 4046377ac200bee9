"""The coach: checks what it is asked, and hands the question to the search."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from backgammon._analysis.stakes import Stakes
from backgammon._analysis.values import Rollout, Value
from backgammon._base.checks import as_integer, as_seconds, at_least, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, quote
from backgammon._board.arrays import BoardsLike, valid_rows
from backgammon._board.dice import Dice
from backgammon._board.position import Play
from backgammon._engine.evaluator import (
    Evaluator,
    check_checkers,
    check_evaluator,
    check_rows,
    engine_for,
    name_of,
)
from backgammon._engine.network import network
from backgammon._engine.search.analyst import Analyst
from backgammon._engine.search.decisions import Decider
from backgammon._engine.search.labels import Labels, label
from backgammon._engine.search.limits import MOST_PLIES, MOST_TURNS, Limits, Trial
from backgammon._engine.search.search import build_tables
from backgammon._review import judging
from backgammon._review.decision import Thresholds
from backgammon._review.findings import Review
from backgammon._review.review import review
from backgammon._review.shown import RankedPlays, RollEquities
from backgammon._rules.action import Action, CubeAction, Phase
from backgammon._rules.advice import CubeAdvice, RankedPlay
from backgammon._rules.game import Game, as_state, make
from backgammon._rules.match import Match
from backgammon._rules.refusals import offer_to_answer, why_no_double
from backgammon._rules.state import GameState, as_play, offers_made
from backgammon._rules.variant import Variant
from backgammon.bots import Bot
from backgammon.bots._runner import Pool, make_in
from backgammon.bots._traits import Keeps, Traits
from backgammon.coach import _levels as levels

_MOST_GAMES = 10_000_000


class Coach(Bot):
    """Judges plays, cube decisions and whole matches. It is also a bot.

    With ``plies=0`` it evaluates the position after each play. Each further ply, up to 3, looks one
    roll further ahead and averages over all rolls. `evaluator` replaces the bundled network with
    your own.

    >>> from backgammon import coach
    >>> state = bg.GameState(bg.Position.start(), dice=(6, 1))
    >>> print(coach.Coach(plies=2).choose(state))
    13/7 8/7
    """

    keeps: Keeps = "nothing"

    def __init__(self, plies: int = 2, *, evaluator: Evaluator | None = None) -> None:
        evaluator = network.evaluate if evaluator is None else check_evaluator(evaluator)
        self._analyst = Analyst(evaluator, Limits(_as_plies(plies)))
        self._level: str | None = None
        self._error = 0.0
        self._seed = 0
        # A search already passes large batches to the evaluator, so it needs no other games.
        self.games_at_once = 1 if self.plies else 2048

    @classmethod
    def at_level(
        cls,
        level: str,
        *,
        seed: int = 0,
        evaluator: Evaluator | None = None,
        seconds: float | None = None,
    ) -> Self:
        """A coach that plays at one of the :data:`LEVELS`, from "beginner" to "champion".

        Levels below "master" make errors on purpose when they play, and the same `seed` gives the
        same errors. Their advice and reviews use a 0-ply search, with no such errors.

        :param seconds: the time limit for one decision. To keep to it, the champion rolls out fewer
            games, so its answers depend on the computer's speed. A ply of the search that has begun
            is always finished.

        >>> from backgammon import coach
        >>> coach.Coach.at_level("club")
        Coach.at_level('club')
        """
        check_type("level", level, str)
        if level not in levels.BY_NAME:
            names = ", ".join(levels.LEVELS)
            raise BackgammonError(f"there is no level {quote(level)}: use {names}")
        limits, error = levels.BY_NAME[level]
        if seconds is not None:
            if (seconds := as_seconds(seconds, "seconds")) <= 0:
                raise BackgammonError(f"seconds must be more than 0, not {seconds:g}")
            limits = replace(limits, seconds=seconds)
        coach = cls(limits.plies, evaluator=evaluator)
        coach._analyst = replace(coach._analyst, limits=limits)
        coach._level, coach._error = level, error
        if error and Traits(coach).keeps == "nothing":
            coach.keeps = "seed"
        coach.reset(seed)
        return coach

    @property
    def plies(self) -> int:
        """How many rolls the search looks ahead."""
        return self._analyst.plies

    @property
    def evaluator(self) -> Evaluator:
        """The evaluator that the search uses."""
        return self._analyst.evaluator

    def rank(self, state: GameState | Game) -> tuple[RankedPlay, ...]:
        """Every play of the dice on the table, best first.

        >>> from backgammon import coach
        >>> ranked = coach.Coach().rank(bg.GameState(bg.Position.start(), dice=(4, 2)))
        >>> str(ranked[0].play), len(ranked)
        ('8/4 6/4', 18)
        """
        return RankedPlays(self._analyst.rank(self._check(state)))

    def cube(self, state: GameState | Game) -> CubeAdvice:
        """Whether the player on roll should double, and the other take.

        A pending beaver or raccoon is judged as a double by the player who made it. Otherwise,
        where the player on roll may not double, this raises `IllegalActionError`.

        >>> from backgammon import coach
        >>> coach.Coach().cube(bg.GameState(bg.Position.start())).should_double
        False
        """
        return self._analyst.advise(self._check_cube(state))

    def value(self, state: GameState | Game) -> Value:
        """The equity and probabilities of the player whose turn it is, before the roll.

        It works with or without a cube. Dice on the table, and a pending double, are ignored.

        >>> from backgammon import coach
        >>> value = coach.Coach().value(bg.GameState(bg.Position.start(), variant=bg.TAVLA))
        >>> round(value.equity, 1), round(value.probabilities.win, 1)
        (0.1, 0.5)
        """
        return self._analyst.value(self._check(state))

    def roll_equities(self, state: GameState | Game) -> dict[Dice, float]:
        """The equity after the best play of each of the 21 rolls, for the player on turn.

        Dice on the table, and a pending double, are ignored. A pending beaver counts as taken.

        >>> from backgammon import coach
        >>> equities = coach.Coach(0).roll_equities(bg.GameState(bg.Position.start()))
        >>> print(len(equities), max(equities, key=equities.get).is_double)
        21 True
        """
        return RollEquities(self._analyst.roll_equities(self._check(state)))

    def evaluate(
        self,
        boards: BoardsLike,
        *,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> NDArray[np.float32]:
        """The `Probabilities` of many rows at this coach's depth, as ``float32[N, 5]``.

        They are for the side about to roll, in a game for money without the cube. This method is
        an evaluator itself. It makes no rollouts, even at the level "champion".

        >>> from backgammon import coach
        >>> coach.Coach(1).evaluate([bg.Position.start()] * 3).shape
        (3, 5)
        """
        first = boards[0] if isinstance(boards, list | tuple) and boards else boards
        if isinstance(first, GameState | Game):
            kind = type(first).__name__
            raise TypeError(f"evaluate takes a list of positions: give the .position of a {kind}")
        rows = valid_rows(boards)
        check_rows(self.evaluator, rows)
        return self._analyst.chances(rows, executor, progress)

    def rollout(
        self,
        state: GameState | Game,
        play: Play | CubeAction | str | None = None,
        *,
        games: int = 1000,
        seed: int = 0,
        executor: Executor | None = None,
        progress: bool | None = None,
        plies: int = 0,
        cubeful: bool = True,
        truncate: int | None = None,
    ) -> Rollout:
        """Play on from a state many times, with variance reduction.

        The luck of each roll is estimated, and subtracted from the game's result.

        :param play: with dice on the table, the play to start with. Before the roll it may be
            ``CubeAction.NO_DOUBLE``, or ``CubeAction.TAKE`` for a double that is taken.
        :param seed: the same seed gives the same dice, whatever the play and the `executor`.
        :param progress: whether to show a progress bar; by default, in a terminal or a notebook.
        :param plies: how deeply both sides search in these games.
        :param cubeful: false plays without the cube, whatever the rules.
        :param truncate: stop each game after this many turns, and value its position by a search.

        >>> from backgammon import coach
        >>> state = bg.GameState(bg.Position.start(), dice=(3, 1))
        >>> result = coach.Coach().rollout(state, "8/5 6/5", games=36, truncate=7)
        >>> result.equity - result.margin > 0
        True
        """
        state = self._check(state)
        check_type("cubeful", cubeful, bool)
        games, seed = as_integer(games, "games"), as_integer(seed, "a seed")
        if not 2 <= games <= _MOST_GAMES:
            raise BackgammonError(
                f"a rollout has from 2 games, which a margin of error needs, to"
                f" {_MOST_GAMES:,}; not {quote(games)}"
            )
        if seed < 0:
            raise BackgammonError(f"a seed cannot be negative: {quote(seed)}")
        turns = MOST_TURNS if truncate is None else at_least(1, truncate, "truncate")
        return self._analyst.roll_out(
            state,
            self._first_action(state, play),
            Trial((_as_plies(plies),), min(turns, MOST_TURNS), seed),
            games=games,
            cubeful=cubeful,
            executor=executor,
            progress=progress,
        )

    def label(
        self,
        states: Iterable[GameState | Game],
        *,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> Labels:
        """Labels for training, as arrays: every play at the full depth, and the cube decisions.

        >>> from backgammon import coach
        >>> before = bg.GameState(bg.Position.start())
        >>> labels = coach.Coach(1).label([before, before.after((3, 1))])
        >>> labels.offsets.tolist(), labels.probabilities.shape, labels.cube.shape
        ([0, 0, 16], (16, 5), (2, 3))
        """
        if isinstance(states, GameState | Game):
            raise TypeError("label takes a list of states: for one state, write label([state])")
        given = [as_state(state, "each of the states") for state in states]
        for state in given:
            check_checkers(self.evaluator, state.position)
        return label(self._analyst, given, executor, progress)

    def review(
        self,
        record: Match | Game,
        *,
        thresholds: Thresholds = Thresholds(),  # noqa: B008
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> Review:
        """Judge every play and cube decision of a match or a game, finished or not.

        By default the progress bar shows in a terminal or a notebook.

        >>> from backgammon import coach
        >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
        >>> dice = game.roll()
        >>> play = game.play("8/5 6/5")
        >>> coach.Coach().review(game).mistakes
        ()
        """
        check_type("thresholds", thresholds, Thresholds)
        return review(
            analyst_for(self, record),
            record,
            thresholds=thresholds,
            executor=executor,
            progress=progress,
        )

    # These call through the class, because a subclass's `*_many` methods may call them.
    def choose(self, state: GameState | Game) -> Play:
        """The best play, or at a weak level one that is not far behind."""
        return Coach.choose_many(self, [state])[0]

    def doubles(self, state: GameState | Game) -> bool:
        """Whether a double is allowed and right."""
        return Coach.doubles_many(self, [state])[0]

    def takes(self, state: GameState | Game) -> bool:
        """Whether a take is right."""
        return self._opinions([state])[0].should_take

    def choose_many(self, states: Sequence[GameState | Game]) -> list[Play]:
        """:meth:`choose` for each state. The evaluator gets the plays of all in one call."""
        given = [self._check(state) for state in states]
        picks = Decider(self._analyst, self._error).plays(given, [self._seed] * len(given))
        return [state.legal_plays()[pick] for state, pick in zip(given, picks, strict=True)]

    def doubles_many(self, states: Sequence[GameState | Game]) -> list[bool]:
        """:meth:`doubles` for each state."""
        states = [as_state(state) for state in states]
        opinions = iter(self._opinions([state for state in states if state.can_double]))
        return [state.can_double and next(opinions).should_double for state in states]

    def takes_many(self, states: Sequence[GameState | Game]) -> list[bool]:
        """:meth:`takes` for each state."""
        return [advice.should_take for advice in self._opinions(states)]

    def act(self, game: Game) -> Action:
        """As for any bot, but the coach may also drop a beaver, or raccoon it.

        Like any bot, it never beavers or resigns. To beaver for it, call `Game.beaver` when
        ``cube(game).should_beaver`` is true.
        """
        check_type("game", game, Game)
        if game.phase is Phase.ROLL and game.state.beaver_pending:
            answer = self._opinions([game.state])[0].answer
            if answer is not CubeAction.TAKE:
                make(game, answer)
                return Action(answer.value)
        return super().act(game)

    def check_rules(self, variant: Variant) -> None:
        """Refuses a game that the network does not know, and builds the bear-off tables."""
        check_type("variant", variant, Variant)
        check_checkers(self.evaluator, variant.start)
        engine_for(self.evaluator)
        if not self._error:
            build_tables(Stakes.of(GameState(variant.start, variant=variant)))

    def reset(self, seed: int) -> None:
        """Sets the seed that decides a weak level's errors."""
        self._seed = as_integer(seed, "a seed") % 2**128

    def accepts(self, state: GameState | Game) -> bool:
        """Whether to accept the offer to resign. True unless playing on is clearly worth more.

        >>> from backgammon import coach
        >>> game = bg.Game(first=bg.Player.WHITE)
        >>> game.resign()
        >>> coach.Coach().accepts(game.state)
        True
        """
        state = self._check(state)
        offer_to_answer(state)
        return judging.should_accept(self._analyst, state)

    def __repr__(self) -> str:
        own = "" if self.evaluator is network.evaluate else f", evaluator={name_of(self.evaluator)}"
        if (seconds := self._analyst.limits.seconds) < math.inf:
            own += f", seconds={seconds:g}"
        if self._level is not None:
            return f"{type(self).__name__}.at_level({self._level!r}{own})"
        return f"{type(self).__name__}(plies={self.plies}{own})"

    def _act_in(self, pool: Pool, indexes: list[int], seats: Sequence[Any]) -> list[int]:
        decider, ever_doubles = Decider(self._analyst, self._error), self.ever_doubles
        rolled, asked, unasked = {}, {}, []
        for index in indexes:
            state = pool.state(index, pool.opening)
            check_checkers(self.evaluator, state.position)
            if state.dice:
                rolled[index] = state
            elif state.double_pending or (ever_doubles and not state.cube_is_dead):
                asked[index] = state
            else:
                unasked.append(index)
        states = list(rolled.values())
        picks = decider.plays(states, [seats[index].seed for index in rolled])
        for index, state, pick in zip(rolled, states, picks, strict=True):
            make_in(pool, index, state.legal_plays()[pick])
        opinions = decider.opinions(list(asked.values()), [seats[index].seed for index in asked])
        for (index, state), advice in zip(asked.items(), opinions, strict=True):
            if state.double_pending:
                make_in(pool, index, Action.TAKE if advice.should_take else Action.DROP)
            else:
                make_in(pool, index, Action.DOUBLE if advice.should_double else Action.ROLL)
        return unasked

    def _opinions(self, states: Sequence[GameState | Game]) -> list[CubeAdvice]:
        given = [self._check_cube(state) for state in states]
        return Decider(self._analyst, self._error).opinions(given, [self._seed] * len(given))

    def _first_action(
        self, state: GameState, play: Play | CubeAction | str | None
    ) -> Play | CubeAction | None:
        if isinstance(play, CubeAction) and offers_made(state) < 2:
            if play not in (CubeAction.NO_DOUBLE, CubeAction.TAKE):
                raise BackgammonError(
                    f"a rollout starts with CubeAction.NO_DOUBLE or CubeAction.TAKE, not {play!r}"
                )
            self._check_cube(state)
            return play
        if isinstance(play, str) and play in ("no double", "take") and offers_made(state) < 2:
            name = play.upper().replace(" ", "_")
            raise IllegalActionError(f"{quote(play)} is not a play: pass CubeAction.{name}")
        if state.double_pending:
            raise IllegalActionError("cannot roll out: the double must be answered first")
        if isinstance(play, CubeAction):
            raise IllegalActionError("cannot roll out: the beaver must be answered first")
        if play is not None:
            return as_play(play, replace(state, resignation=None))
        if state.dice is not None:
            raise IllegalActionError(f"name the play of {state.dice} that is to be rolled out")
        return None

    def _check(self, given: GameState | Game) -> GameState:
        state = as_state(given)
        if state.is_over:
            raise IllegalActionError("there is nothing to decide: the game is over")
        check_checkers(self.evaluator, state.position)
        return state

    def _check_cube(self, given: GameState | Game) -> GameState:
        state = self._check(given)
        if not offers_made(state) and (why := why_no_double(state)):
            raise IllegalActionError(f"there is no cube decision: {why}")
        return state


def _as_plies(plies: int) -> int:
    if not 0 <= (depth := as_integer(plies, "plies")) <= MOST_PLIES:
        raise BackgammonError(f"plies is from 0 to {MOST_PLIES}, not {quote(depth)}")
    return depth


def analyst_for(coach: Coach, record: Match | Game) -> Analyst:
    """The coach's analyst, once it is known that the coach can review this record."""
    if not isinstance(record, Match | Game):
        raise TypeError(f"a review is of a Match or a Game, not {type(record).__name__}")
    for game in judging.games_of(record):
        check_checkers(coach.evaluator, game.position)
    return coach._analyst  # noqa: SLF001
