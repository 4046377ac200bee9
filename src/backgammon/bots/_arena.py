"""Plays the numbered games or matches of two bots, here or on an executor."""

import contextlib
import functools
import hashlib
import itertools
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from backgammon._base.errors import BackgammonError, InvalidPositionError, quote
from backgammon._base.processes import run_checks
from backgammon._base.progress import progress_bar
from backgammon._base.work import run_chunks, stop_if_abandoned
from backgammon._board.win import Win
from backgammon._engine.evaluator import Evaluator, check_checkers
from backgammon._rules.dice_sources import RandomDice
from backgammon._rules.game import Game, make, record_of
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon.bots._bot import Bot, closing
from backgammon.bots._luck import luck_of_game
from backgammon.bots._memory import Seated, own_copy, template
from backgammon.bots._runner import CANNOT_PLAY, BotError, Script, Seat, games_at_once, run
from backgammon.bots._settings import Settings
from backgammon.bots._timed import BotProcess, TimedSeat
from backgammon.bots._traits import Traits

Seating: TypeAlias = Callable[[str, int], Seat]

_LARGEST_CHUNK = 200
_BATCHES_OF_A_LONG_DUEL = 16
# Each chunk starts a process for each bot.
_TIMED_CHUNK = 32
_ROLES = ("first", "second")


class DeadWorkerError(BotError, BrokenProcessPool):
    """A worker process died, most likely because of a bot."""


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
    records: list[Game | Match] = field(default_factory=list)


@dataclass(frozen=True)
class Arena:
    """Plays the contests of two bots. Any worker can play any contest, from its number alone.

    Contests 0 and 1 share their dice, as do 2 and 3, and so on. The first bot is White in the even
    ones.
    """

    bots: tuple[Bot, Bot]
    settings: Settings
    names: tuple[str, str] | None = None
    record: bool = False

    @property
    def players(self) -> tuple[str, str]:
        """The bots' names in the games' records, and in a store."""
        return self.names or ("first bot", "second bot")

    def play(self, chunks: Iterable[Iterable[int]]) -> Generator[Contest, None, None]:
        """The contests with these numbers, as they end."""
        with seating(self.bots, self.settings.move_seconds) as seatings:
            at_once = 1 if self.settings.move_seconds else self._games_at_once
            for chunk in chunks:
                yield from run((self._contest(number, seatings) for number in chunk), at_once)

    def chunks(self, numbers: Iterator[int], count: int) -> Iterator[list[int]]:
        """Splits the contests into chunks for an executor.

        A chunk is small enough to spread a short duel of slow bots over the workers, and large
        enough to be worth sending. Chunks start small and grow by a quarter each. So whenever the
        duel is stopped, few finished games are still waiting for earlier ones.
        """
        liked, start = _TIMED_CHUNK if self.settings.move_seconds else self._games_at_once, 0
        while start < count:
            ahead = min(count, 2 * start + 64)
            size = max(min(math.isqrt(ahead) // 3 + 1, _LARGEST_CHUNK), min(ahead // 8 + 1, liked))
            yield list(itertools.islice(numbers, size))
            start += size

    def is_long(self, count: int) -> bool:
        """Whether the user may well stop so long a duel. It then starts in small batches."""
        return count > _BATCHES_OF_A_LONG_DUEL * self._games_at_once

    @property
    def _games_at_once(self) -> int:
        return games_at_once(*map(Traits, self.bots))

    def _contest(self, number: int, seatings: Sequence[Seating]) -> Script[Contest]:
        contest, side, settings = Contest(number), Player(number % 2), self.settings
        players = self.players[side], self.players[side.opponent]
        if starts := settings.starts:
            start = starts[number // 2 % len(starts)]
            standing: dict[str, Any] = {"score": start.score, "is_crawford": start.is_crawford}
            match = Match(start.match_length, variant=start.variant, players=players, **standing)
        else:
            match = Match(settings.match_length, variant=settings.variant, players=players)
        purpose = "dice"
        for index in itertools.count():
            # Each game of a match has its own dice, so the two matches of a pair still share
            # them after one of their games has run longer.
            dice = RandomDice(self._derive(16, purpose, number // 2, index))
            if is_given := starts and not index:
                game = Game.from_state(start, dice, players=players)
            else:
                game = match.new_game(dice)
            seats = {side: self._seat(seatings, 0, number, index)}
            seats[side.opponent] = self._seat(seatings, 1, number, index)
            contest.fault = yield from self._game(game, seats)
            result = game.result
            assert result is not None
            if is_given:  # A match cannot begin with such a game, but it can count its result.
                match.new_game().adjudicate(result.winner, result.points)
            sign = 1 if result.winner is side else -1
            contest.points.append(sign * result.points)
            contest.wins.append(sign * (result.win or Win.SINGLE))
            if settings.luck is not None:
                doublers = [player for player in Player if seats[player].traits.ever_doubles]
                _add_luck(contest, settings.luck, game, side, doublers)
            contest.records.append(game)
            if match.length is None or match.is_over:
                break
            if match.variant.winner_starts:
                # Rolls go by turn. Without the starter's seat in the seed, a bot that starts this
                # game in both matches would get the same rolls twice.
                purpose = f"dice after a win of seat {result.winner.value}"
        run_checks()
        contest.won_match = match.winner is side
        if not self.record:
            contest.records = []
        elif match.length and not starts:
            contest.records = [match]
        return contest

    def _game(self, game: Game, seats: dict[Player, Seat]) -> Script[str]:
        """Plays to the end, and returns why the loser forfeited, if so."""
        state, is_timed = game.state, self.settings.move_seconds is not None
        while (player := state.to_act) is not None:
            seat = seats[player]
            try:
                if seat.question(state):
                    # A timed seat is asked directly, so that its fault is raised here and becomes a
                    # forfeit.
                    make(game, seat.ask(state) if is_timed else (yield seat, state))
                else:
                    game.roll()
            except BotError as error:
                if error.code == CANNOT_PLAY:
                    raise
                record_of(game).push("forfeit", player)
                return str(error)
            state = game.state
        return ""

    def _seat(self, seatings: Sequence[Seating], which: int, number: int, index: int) -> Seat:
        who = quote(self.names[which]) if self.names else f"the {_ROLES[which]} bot"
        role = f"{who}, in game {number + 1}"
        if self.settings.match_length is not None:
            role = f"{who}, in game {index + 1} of match {number + 1}"
        seat = seatings[which](role, self._derive(4, _ROLES[which], number, index))
        seat.set_up(self.settings.rules)
        return seat

    def _derive(self, size: int, purpose: str, number: int, index: int) -> int:
        """A seed of `size` bytes. It is a hash, so a bot cannot work out the dice from its seed."""
        text = f"{purpose}:{self.settings.seed:x}:{number}:{index}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:size])


@contextlib.contextmanager
def seating(bots: Sequence[Bot], move_seconds: float | None) -> Iterator[list[Seating]]:
    """Gives each bot's seat for a role and a seed, and closes any copies that it made.

    With a time limit, each plays in a process of its own.
    """
    with contextlib.ExitStack() as stack:
        if move_seconds is None:
            seated = [stack.enter_context(Seated(bot)) for bot in bots]
            copies = (s.bot for s, bot in zip(seated, bots, strict=True) if s.bot is not bot)
            stack.enter_context(closing(*copies))
            yield [functools.partial(Seat, each) for each in seated]
        else:
            own = [
                stack.enter_context(contextlib.closing(BotProcess(b, move_seconds))) for b in bots
            ]
            yield [functools.partial(TimedSeat, process) for process in own]


def _add_luck(
    contest: Contest, evaluator: Evaluator, game: Game, side: Player, doublers: list[Player]
) -> None:
    stop_if_abandoned()
    try:
        check_checkers(evaluator, game.position)
    except InvalidPositionError:
        raise BotError(
            "the network that measures the luck knows only games with 15 checkers a side: play"
            " without it, or give luck= your own evaluator"
        ) from None
    try:
        points, chances = luck_of_game(evaluator, game, side, doublers)
    except Exception as error:
        # Raised as a `BotError`, so that the games before it are kept.
        fault = f"the evaluator of luck= failed with {type(error).__name__}: {error}"
        raise BotError(fault) from error
    contest.luck += points
    contest.match_luck += chances


def play(
    work: Sequence[tuple[Arena, Iterator[int], int]],
    executor: Executor | None,
    progress: bool | None,
    *,
    may_stop: bool,
    in_order: bool,
) -> Generator[tuple[int, Contest], None, None]:
    """Yields each contest with the index of its arena in `work`.

    Each item of `work` is an arena, the numbers of the contests to play, and how many they are.
    """
    total = sum(count for *_, count in work)
    unit = " matches" if work[0][0].settings.match_length else " games"
    if executor is None:
        with progress_bar(total, unit, progress) as advance:
            for place, (arena, numbers, count) in enumerate(work):
                grows = may_stop or arena.is_long(count)
                contests = arena.play(arena.chunks(numbers, count) if grows else [numbers])
                with contextlib.closing(contests):
                    for contest in contests:
                        yield place, contest
                        advance(1)
        return
    originals = [each for arena, *_ in work for each in (*arena.bots, arena.settings.luck)]
    templates = {
        id(each): template(each) for each in {id(each): each for each in originals}.values()
    }
    chunks = on_executor(
        _play_with_copies,
        (
            (place, _exchanged(arena, lambda each: templates[id(each)]), chunk)
            for place, (arena, numbers, count) in enumerate(work)
            for chunk in arena.chunks(numbers, count)
        ),
        executor=executor,
        total=total,
        unit=unit,
        size=lambda chunk: len(chunk[2]),
        progress=progress,
        in_order=in_order,
    )
    try:
        with contextlib.closing(chunks):
            yield from itertools.chain.from_iterable(chunks)
    except BotError as error:
        yield from error.partial or ()
        raise


def on_executor(*arguments: Any, **options: Any) -> Generator[Any, None, None]:
    """`run_chunks`, for work with bots. It says what the executor's own errors mean."""
    try:
        yield from run_chunks(*arguments, **options)
    except BackgammonError:
        raise
    except Exception as error:
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise DeadWorkerError(
                "a worker process died. If a bot crashed it, move_seconds names the bot and lets"
                f" the rest go on. The executor says: {error}"
            ) from error
        # For a lambda, Python 3.13 says only "Can't get local object".
        if "pickle" in str(error) or "local object" in str(error):
            fault = f"the executor cannot send a bot or an evaluator to its workers: {error}"
            raise BotError(fault, code=CANNOT_PLAY) from error
        raise


def _exchanged(arena: Arena, exchange: Callable[[Any], Any]) -> Arena:
    """The arena with `exchange` applied to its bots and evaluator, to make templates or copies."""
    settings = replace(arena.settings, luck=exchange(arena.settings.luck))
    return replace(arena, bots=tuple(map(exchange, arena.bots)), settings=settings)


def _play_with_copies(chunk: tuple[int, Arena, list[int]]) -> list[tuple[int, Contest]]:
    place, arena, numbers = chunk
    ended: list[tuple[int, Contest]] = []
    try:
        arena = _exchanged(arena, own_copy)
        with closing(*arena.bots, is_timed=arena.settings.move_seconds is not None):
            for contest in arena.play([numbers]):
                ended.append((place, contest))
    except BotError as error:
        error.partial = ended
        raise
    return ended
