"""Plays the numbered games or matches of two bots, here or on an executor."""

import contextlib
import functools
import hashlib
import itertools
import math
import secrets
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from typing import Self

from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.progress import progress_bar
from backgammon._base.work import run_chunks, stop_if_abandoned
from backgammon._board.win import Win
from backgammon._engine.evaluator import Evaluator, check_checkers, check_evaluator
from backgammon._rules.dice_sources import RandomDice
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.variant import Variant, check_can_end
from backgammon.bots._bot import Bot, closing, own_copy
from backgammon.bots._luck import luck_of_game
from backgammon.bots._program import as_seconds
from backgammon.bots._runner import (
    BotError,
    RulesRefusedError,
    Script,
    Seat,
    games_at_once,
    make,
    run,
)
from backgammon.bots._timed import Cell, TimedSeat

MAX_GAMES = 1_000_000_000
_LARGEST_CHUNK = 200
# Each chunk starts a process for each bot.
_TIMED_CHUNK = 32
_ROLES = ("first", "second")


class DeadWorkerError(BotError, BrokenProcessPool):
    """A worker died, most likely of a bot."""


@dataclass(frozen=True)
class Settings:
    """All but the bots that decides a game."""

    variant: Variant
    match_length: int | None
    seed: int
    luck: Evaluator | None
    move_seconds: float | None

    @classmethod
    def checked(
        cls,
        variant: Variant,
        match_length: int | None,
        seed: int | None,
        luck: Evaluator | None,
        move_seconds: float | None,
    ) -> Self:
        """Refuses bad ones here, not on a worker."""
        match = Match(match_length, variant=variant)
        check_can_end(variant.start)
        return cls(
            variant,
            match.length,
            secrets.randbits(128) if seed is None else as_integer(seed, "a seed"),
            None if luck is None else check_evaluator(luck),
            None if move_seconds is None else as_seconds(move_seconds, "move_seconds"),
        )


def as_games(games: int) -> int:
    games = as_integer(games, "games")
    if games < 2 or games % 2:
        raise BackgammonError(
            f"games must be an even number, at least 2, as each set of dice is played twice; "
            f"got {quote(games)}"
        )
    if games > MAX_GAMES:
        raise BackgammonError(f"games must be at most {MAX_GAMES:,}, not {quote(games)}")
    return games


def check_names(names: Sequence[str]) -> None:
    for name in names:
        check_type("a bot's name", name, str)
        if not name.strip() or names.count(name) > 1:
            raise BackgammonError(f"each bot needs a name of its own, and {quote(name)} is none")


@dataclass
class Contest:
    """One game, or one match, from the first bot's side."""

    number: int
    points: list[int] = field(default_factory=list)
    wins: list[int] = field(default_factory=list)
    """Each game's `Win`, negative for a loss."""
    won_match: bool = False
    luck: float = 0.0
    """In points."""
    match_luck: float = 0.0
    """In chances of winning the match."""
    fault: str = ""
    """Why the loser forfeited."""
    record: Game | Match | None = None


@dataclass(frozen=True)
class Arena:
    """A contest follows from these fields and its number, so any worker can play any of them.

    Contests 0 and 1 share their dice, as do 2 and 3, and so on. The first bot is White in the even
    ones.
    """

    bots: tuple[Bot, Bot]
    settings: Settings
    names: tuple[str, str] | None = None
    record: bool = False

    def play(
        self, numbers: Sequence[int], may_stop: bool = False
    ) -> Generator[Contest, None, None]:
        if (seconds := self.settings.move_seconds) is None:
            # Few games are under way at first, if the duel may stop at any of them.
            for chunk in self.chunks(numbers, may_stop) if may_stop else [numbers]:
                yield from run(map(self._contest, chunk), games_at_once(*self.bots))
            return
        with contextlib.ExitStack() as stack:
            cells = [stack.enter_context(contextlib.closing(Cell(b, seconds))) for b in self.bots]
            yield from run((self._contest(number, cells) for number in numbers), 1)

    def chunks(self, numbers: Sequence[int], may_stop: bool) -> Iterator[Sequence[int]]:
        """Small enough to spread a short duel of slow bots, large enough to pay for the trip."""
        liked = _TIMED_CHUNK if self.settings.move_seconds else games_at_once(*self.bots)
        start = 0
        while start < len(numbers):
            count = min(len(numbers), 2 * start + 64) if may_stop else len(numbers)
            size = max(min(math.isqrt(count) // 3 + 1, _LARGEST_CHUNK), min(count // 8 + 1, liked))
            yield numbers[start : start + size]
            start += size

    def _contest(self, number: int, cells: Sequence[Cell] = ()) -> Script[Contest]:
        contest, side, settings = Contest(number), Player(number % 2), self.settings
        names = self.names or [f"{role} bot" for role in _ROLES]
        players = names[side], names[side.opponent]
        match = Match(settings.match_length, variant=settings.variant, players=players)
        for index in itertools.count():
            # Each game of a match has its own dice, so the two matches of a pair still share
            # them after one of their games has run longer.
            game = match.new_game(dice=RandomDice(self._derive(16, "dice", number // 2, index)))
            seats, state, player = {}, game.state, side
            try:
                for player in side, side.opponent:
                    seats[player] = self._seat(player is not side, number, index, cells)
                while (due := state.to_act) is not None:
                    seat = seats[player := due]
                    if seat.question(state):
                        # A timed seat is asked here, so that its fault arrives here.
                        make(game, seat.ask(state) if cells else (yield seat, state))
                    else:
                        game.roll()
                    state = game.state
            except BotError as error:
                if not cells or isinstance(error, RulesRefusedError):
                    raise
                match.forfeit(player)
                contest.fault = str(error)
            self._score(contest, game, side)
            if settings.match_length is None or match.is_over:
                break
        contest.won_match = match.winner is side
        if self.record:
            contest.record = game if settings.match_length is None else match
        return contest

    def _score(self, contest: Contest, game: Game, side: Player) -> None:
        result = game.result
        assert result is not None
        sign = 1 if result.winner is side else -1
        contest.points.append(sign * result.points)
        contest.wins.append(sign * (result.win or Win.SINGLE))
        if self.settings.luck is not None:
            doublers = [p for p in Player if self.bots[p is not side].ever_doubles]
            stop_if_abandoned()
            check_checkers(self.settings.luck, game.position)
            try:
                points, chances = luck_of_game(self.settings.luck, game, side, doublers)
            except Exception as error:
                # As a bot's error, it keeps the games before it.
                fault = f"the evaluator of luck= failed with {type(error).__name__}: {error}"
                raise BotError(fault) from error
            contest.luck += points
            contest.match_luck += chances

    def _seat(self, which: int, number: int, index: int, cells: Sequence[Cell]) -> Seat:
        who = quote(self.names[which]) if self.names else f"the {_ROLES[which]} bot"
        role, rules = f"{who}, in game {number + 1}", self._rules
        if self.settings.match_length is not None:
            role = f"{who}, in game {index + 1} of match {number + 1}"
        seed = self._derive(4, _ROLES[which], number, index)
        if cells:
            return TimedSeat(cells[which], role, seed, rules)
        return Seat(self.bots[which], role, seed, rules)

    @functools.cached_property
    def _rules(self) -> Variant:
        variant = self.settings.variant
        return replace(variant, cube=False) if self.settings.match_length == 1 else variant

    def _derive(self, size: int, purpose: str, number: int, index: int) -> int:
        """A seed of `size` bytes, one-way so that a bot's seed does not lead to the dice."""
        text = f"{purpose}:{self.settings.seed:x}:{number}:{index}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:size])


def play(
    work: Sequence[tuple[Arena, Sequence[int]]],
    executor: Executor | None,
    progress: bool | None,
    *,
    may_stop: bool = False,
    in_order: bool = True,
) -> Generator[tuple[int, Contest], None, None]:
    """The contests with these numbers in each arena, each after its arena's place in `work`."""
    total = sum(len(numbers) for _, numbers in work)
    unit = " matches" if any(arena.settings.match_length for arena, _ in work) else " games"
    if executor is None:
        with progress_bar(total, unit, progress) as advance:
            for place, (arena, numbers) in enumerate(work):
                contests = arena.play(numbers, may_stop)
                with closing(*arena.bots), contextlib.closing(contests):
                    for contest in contests:
                        advance(1)
                        yield place, contest
        return
    chunks = run_chunks(
        _play_with_copies,
        (
            (place, arena, chunk)
            for place, (arena, numbers) in enumerate(work)
            for chunk in arena.chunks(numbers, may_stop)
        ),
        executor=executor,
        total=total,
        unit=unit,
        size=lambda chunk: len(chunk[2]),
        progress=progress,
        in_order=in_order,
    )
    try:
        with closing(*(bot for arena, _ in work for bot in arena.bots)), contextlib.closing(chunks):
            yield from itertools.chain.from_iterable(chunks)
    except BotError as error:
        yield from error.partial or ()
        raise
    except Exception as error:
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise DeadWorkerError(
                "a worker process died. If a bot crashed it, move_seconds names the bot and lets"
                f" the rest go on. The executor says: {error}"
            ) from error
        raise


def _play_with_copies(chunk: tuple[int, Arena, Sequence[int]]) -> list[tuple[int, Contest]]:
    place, arena, numbers = chunk
    settings = replace(arena.settings, luck=own_copy(arena.settings.luck))
    arena = replace(arena, bots=own_copy(arena.bots), settings=settings)
    ended: list[tuple[int, Contest]] = []
    try:
        with closing(*arena.bots):
            for contest in arena.play(numbers):
                ended.append((place, contest))
    except BotError as error:
        error.partial = ended
        raise
    return ended
