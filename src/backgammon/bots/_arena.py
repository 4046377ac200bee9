"""The arena: many games between two bots, each set of dice twice."""

import contextlib
import dataclasses
import hashlib
import itertools
import math
import secrets
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor

from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.progress import progress_bar
from backgammon._base.work import run_chunks
from backgammon._engine.evaluator import Evaluator, check_evaluator
from backgammon._rules.dice_sources import RandomDice
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.variant import BACKGAMMON, Variant, check_can_end
from backgammon.bots._bot import Bot
from backgammon.bots._duel_result import Contest, DuelResult, summarise
from backgammon.bots._luck import luck_of_game
from backgammon.bots._referee import Seat, check_bot, copy_for_worker, overrides, play_out, release
from backgammon.bots._side_by_side import (
    GAMES_AT_ONCE,
    Script,
    can_play_together,
    for_one_contest,
    play_alone,
    play_together,
)

MAX_GAMES = 1_000_000_000
_LARGEST_CHUNK = 200
_NAMES = ("first bot", "second bot")


def duel(
    bot: Bot,
    opponent: Bot,
    *,
    games: int = 1000,
    match_length: int | None = None,
    variant: Variant = BACKGAMMON,
    seed: int | None = 0,
    executor: Executor | None = None,
    progress: bool | None = None,
    luck: Evaluator | None = None,
    record: bool = False,
) -> DuelResult:
    """Plays two bots against each other, each set of dice twice with the seats swapped.

    :param games: how many games to play, or how many matches if ``match_length`` is given. An even
        number, as they come in pairs.
    :param match_length: the points that win a match; None for single games for money.
    :param seed: decides the dice and the seeds that the bots are given. None draws one that cannot
        be guessed, and reports it in the result.
    :param executor: a thread pool, a process pool or Dask's ``client.get_executor()``. Copies of
        the bots play there, and the result is the same as without it.
    :param progress: whether to show a progress bar; by default, in a terminal or a notebook.
    :param luck: an evaluator, such as ``coach.evaluate``. It measures the luck of each roll, and
        that is taken out of the result. The margin is then far narrower, and there is no bias.
    :param record: whether to keep every game, in the result's ``records``.
    :raises BotError: if a bot raises or plays illegally.

    >>> from backgammon import bots
    >>> result = bots.duel(bots.RandomBot(), bots.RandomBot(), games=100)
    >>> result.games, 0 < result.margin < 1
    (100, True)
    """
    for player in bot, opponent:
        check_bot(player)
    games = as_integer(games, "games")
    if games < 2 or games % 2:
        raise BackgammonError(
            f"games must be an even number, at least 2, as each set of dice is played twice; "
            f"got {quote(games)}"
        )
    if games > MAX_GAMES:
        raise BackgammonError(f"games must be at most {MAX_GAMES:,}, not {quote(games)}")
    check_type("record", record, bool)
    if luck is not None:
        check_evaluator(luck)
    seed = secrets.randbits(128) if seed is None else as_integer(seed, "a seed")
    # Refuses a bad length or variant here, not on a worker.
    Match(match_length, variant=variant)
    check_can_end(variant.start)

    arena = _Arena((bot, opponent), variant, match_length, seed, luck, record)
    try:
        with contextlib.closing(_contests(arena, games, executor, progress)) as contests:
            return summarise(
                contests,
                names=(repr(bot), repr(opponent)),
                seed=seed,
                of_matches=match_length is not None,
                with_luck=luck is not None,
            )
    finally:
        release(bot, opponent)


def _contests(
    arena: "_Arena", count: int, executor: Executor | None, progress: bool | None
) -> Generator[Contest, None, None]:
    numbers = range(count)
    unit = " games" if arena.match_length is None else " matches"
    if executor is None:
        with progress_bar(count, unit, progress) as advance:
            for contest in arena.play(numbers):
                advance(1)
                yield contest
        return
    # Small enough to spread a short duel of slow bots, large enough to pay for sending the bots.
    size = min(math.isqrt(count) // 3 + 1, _LARGEST_CHUNK)
    if can_play_together(arena.bots):
        size = min(count // 8 + 1, GAMES_AT_ONCE)
    chunks = run_chunks(
        arena.play_with_copies,
        (numbers[start : start + size] for start in numbers[::size]),
        executor=executor,
        total=count,
        unit=unit,
        size=len,
        progress=progress,
    )
    with contextlib.closing(chunks):
        yield from itertools.chain.from_iterable(chunks)


@dataclasses.dataclass(frozen=True)
class _Arena:
    """A contest follows from these fields and its number, so any worker can play any of them.

    Contests 0 and 1 share their dice, as do 2 and 3, and so on. The first bot is White in the even
    ones.
    """

    bots: tuple[Bot, Bot]
    variant: Variant
    match_length: int | None
    seed: int
    luck: Evaluator | None
    record: bool

    def play(self, numbers: range) -> Iterator[Contest]:
        if can_play_together(self.bots):
            return play_together(
                self._contest(number, for_one_contest(self.bots)) for number in numbers
            )
        return (play_alone(self._contest(number, self.bots)) for number in numbers)

    def play_with_copies(self, numbers: range) -> list[Contest]:
        bots = copy_for_worker(self.bots)
        try:
            arena = dataclasses.replace(self, bots=bots, luck=copy_for_worker(self.luck))
            return list(arena.play(numbers))
        finally:
            release(*bots)

    def _contest(self, number: int, bots: Sequence[Bot]) -> Script[Contest]:
        contest, side = Contest(), Player(number % 2)
        names = _NAMES if side is Player.WHITE else _NAMES[::-1]
        match = Match(self.match_length, variant=self.variant, players=names)
        for index in itertools.count():
            # Each game of a match has its own dice, so the two matches of a pair still share
            # them after one of their games has run longer.
            game = match.new_game(dice=RandomDice(self._derive(16, "dice", number // 2, index)))
            yield from play_out(game, self._seats(bots, number, index, side))
            self._score(contest, game, side)
            if self.match_length is None or match.is_over:
                break
        contest.won_match = match.winner is side
        if self.record:
            contest.record = game if self.match_length is None else match
        return contest

    def _score(self, contest: Contest, game: Game, side: Player) -> None:
        result = game.result
        assert result is not None
        assert result.win is not None
        sign = 1 if result.winner is side else -1
        contest.points.append(sign * result.points)
        contest.wins.append(sign * result.win)
        if self.luck is not None:
            doublers = [p for p in Player if overrides(self.bots[p is not side], Bot.doubles)]
            points, chances = luck_of_game(self.luck, game, side, doublers)
            contest.luck += points
            contest.match_luck += chances

    def _seats(
        self, bots: Sequence[Bot], number: int, index: int, side: Player
    ) -> tuple[Seat, Seat]:
        where = f"game {number + 1}"
        if self.match_length is not None:
            where = f"game {index + 1} of match {number + 1}"
        first, second = (
            Seat(bot, f"the {role} bot, in {where}", self._derive(4, role, number, index))
            for bot, role in zip(bots, ("first", "second"), strict=True)
        )
        return (first, second) if side is Player.WHITE else (second, first)

    def _derive(self, size: int, purpose: str, number: int, index: int) -> int:
        """A seed of `size` bytes, one-way so that a bot's seed does not lead to the dice."""
        text = f"{purpose}:{self.seed:x}:{number}:{index}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:size])
