"""A duel: many games between two bots, each set of dice twice."""

import collections
import contextlib
import hashlib
import itertools
import math
import secrets
from array import array
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

from backgammon._base.checks import as_integer, check_type
from backgammon._base.errors import BackgammonError, quote
from backgammon._base.progress import progress_bar
from backgammon._base.statistics import mean_and_margin, share_and_margin
from backgammon._base.work import run_chunks
from backgammon._board.win import Win
from backgammon._engine.evaluator import Evaluator, check_evaluator
from backgammon._rules.dice_sources import RandomDice
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.variant import BACKGAMMON, Variant, check_can_end
from backgammon.bots._bot import Bot, check_bot, closing, own_copy
from backgammon.bots._luck import luck_of_game
from backgammon.bots._runner import Script, Seat, games_at_once, make, run

MAX_GAMES = 1_000_000_000
_LARGEST_CHUNK = 200
_NAMES = ("first bot", "second bot")


@dataclass(frozen=True, kw_only=True)
class DuelResult:
    """The figures of a :func:`duel`, all from the first bot's side. ``print`` gives a report.

    >>> from backgammon import bots
    >>> result = bots.duel(bots.RandomBot(), bots.RandomBot(), games=20)
    >>> result.points_per_game == sum(result.points) / result.games
    True
    """

    names: tuple[str, str]
    """The ``repr`` of each bot."""
    seed: int
    """The seed that repeats the duel."""
    games: int
    """How many games were played, in all matches together if it was a duel of matches."""
    points_per_game: float
    """The mean of :attr:`points`, less :attr:`luck` if that was measured."""
    margin: float
    """Half the width of the 95% confidence interval of :attr:`points_per_game`."""
    win_rate: float
    """The share of games won."""
    gammon_rate: float
    """The share of games won by a gammon or a backgammon."""
    backgammon_rate: float
    """The share of games won by a backgammon."""
    gammon_loss_rate: float
    """The share of games lost by a gammon or a backgammon."""
    backgammon_loss_rate: float
    """The share of games lost by a backgammon."""
    matches: int
    """How many matches were played; 0 in a duel of single games."""
    match_win_rate: float | None
    """The share of matches won, or None. With ``luck=``, the luck is taken out of this too."""
    match_margin: float | None
    """Half the width of the 95% confidence interval of :attr:`match_win_rate`, or None."""
    points: tuple[int, ...] = field(repr=False)
    """The points of each game in order, cube included, and negative for a loss."""
    luck: float | None
    """The points per game that the dice gave the first bot, or None without ``luck=``."""
    records: tuple[Game | Match, ...] = field(repr=False, compare=False)
    """With ``record=True``, each game in order, or each match if it was a duel of matches."""

    def __str__(self) -> str:
        played = f"{self.games:,} games" + (f" in {self.matches:,} matches" if self.matches else "")
        lines = [f"{self.names[0]} against {self.names[1]}: {played}, seed {self.seed}"]
        note = "" if self.luck is None else ", luck taken out"
        if self.matches:
            share = f"{self.match_win_rate:6.1%} +/- {self.match_margin:.1%}"
            lines += [f"matches won      {share}{note}"]
        points = f"{self.points_per_game:+.3f} +/- {self.margin:.3f}"
        lines += [f"points per game  {points} (95% margin){note}"]
        if self.luck is not None:
            lines += [f"luck per game    {self.luck:+.3f}"]
        lines += [
            _rates("won", self.win_rate, self.gammon_rate, self.backgammon_rate),
            _rates("lost", 1 - self.win_rate, self.gammon_loss_rate, self.backgammon_loss_rate),
        ]
        return "\n".join(lines)


def _rates(verb: str, games: float, gammons: float, backgammons: float) -> str:
    return f"games {verb:<11}{games:6.1%}, gammons {gammons:5.1%}, backgammons {backgammons:5.1%}"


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
    with (
        closing(bot, opponent),
        contextlib.closing(_contests(arena, games, executor, progress)) as contests,
    ):
        return _summarise(arena, contests)


@dataclass
class _Contest:
    """One game, or one match, from the first bot's side."""

    points: list[int] = field(default_factory=list)
    wins: list[int] = field(default_factory=list)
    """Each game's `Win`, negative for a loss."""
    won_match: bool = False
    luck: float = 0.0
    """In points."""
    match_luck: float = 0.0
    """In chances of winning the match."""
    record: Game | Match | None = None


def _contests(
    arena: "_Arena", count: int, executor: Executor | None, progress: bool | None
) -> Generator[_Contest, None, None]:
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
    size = max(size, min(count // 8 + 1, games_at_once(*arena.bots)))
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


@dataclass(frozen=True)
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

    def play(self, numbers: range) -> Iterator[_Contest]:
        return run(map(self._contest, numbers), games_at_once(*self.bots))

    def play_with_copies(self, numbers: range) -> list[_Contest]:
        arena = replace(self, bots=own_copy(self.bots), luck=own_copy(self.luck))
        with closing(*arena.bots):
            return list(arena.play(numbers))

    def _contest(self, number: int) -> Script[_Contest]:
        contest, side = _Contest(), Player(number % 2)
        names = _NAMES if side is Player.WHITE else _NAMES[::-1]
        match = Match(self.match_length, variant=self.variant, players=names)
        for index in itertools.count():
            # Each game of a match has its own dice, so the two matches of a pair still share
            # them after one of their games has run longer.
            game = match.new_game(dice=RandomDice(self._derive(16, "dice", number // 2, index)))
            seats, state = self._seats(number, index, side), game.state
            while (player := state.to_act) is not None:
                seat = seats[player]
                if seat.question(state):
                    make(game, (yield seat, state))
                else:
                    game.roll()
                state = game.state
            self._score(contest, game, side)
            if self.match_length is None or match.is_over:
                break
        contest.won_match = match.winner is side
        if self.record:
            contest.record = game if self.match_length is None else match
        return contest

    def _score(self, contest: _Contest, game: Game, side: Player) -> None:
        result = game.result
        assert result is not None
        assert result.win is not None
        sign = 1 if result.winner is side else -1
        contest.points.append(sign * result.points)
        contest.wins.append(sign * result.win)
        if self.luck is not None:
            doublers = [p for p in Player if self.bots[p is not side].ever_doubles]
            points, chances = luck_of_game(self.luck, game, side, doublers)
            contest.luck += points
            contest.match_luck += chances

    def _seats(self, number: int, index: int, side: Player) -> tuple[Seat, Seat]:
        where = f"game {number + 1}"
        if self.match_length is not None:
            where = f"game {index + 1} of match {number + 1}"
        first, second = (
            Seat(bot, f"the {role} bot, in {where}", self._derive(4, role, number, index))
            for bot, role in zip(self.bots, ("first", "second"), strict=True)
        )
        return (first, second) if side is Player.WHITE else (second, first)

    def _derive(self, size: int, purpose: str, number: int, index: int) -> int:
        """A seed of `size` bytes, one-way so that a bot's seed does not lead to the dice."""
        text = f"{purpose}:{self.seed:x}:{number}:{index}"
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:size])


def _summarise(arena: _Arena, contests: Iterator[_Contest]) -> DuelResult:
    """The contests come in pairs, which share their dice."""
    of_matches, with_luck = arena.match_length is not None, arena.luck is not None
    points, sizes, totals, matches_won = array("i"), array("i"), array("d"), array("d")
    wins: collections.Counter[int] = collections.Counter()
    records: list[Game | Match] = []
    for pair in zip(contests, contests, strict=True):
        for contest in pair:
            points.extend(contest.points)
            wins.update(contest.wins)
            if contest.record is not None:
                records.append(contest.record)
        sizes.append(sum(len(contest.points) for contest in pair))
        totals.append(sum(sum(contest.points) - contest.luck for contest in pair))
        matches_won.append(sum(contest.won_match - contest.match_luck for contest in pair))

    def rate(sign: int, least: Win) -> float:
        return sum(count for win, count in wins.items() if sign * win >= least) / len(points)

    points_per_game, margin = mean_and_margin(totals, sizes)
    match_win_rate = match_margin = None
    if of_matches and with_luck:
        match_win_rate, match_margin = mean_and_margin(matches_won, 2)
        match_margin = min(match_margin, 1.0)
    elif of_matches:
        match_win_rate, match_margin = share_and_margin(matches_won)
    return DuelResult(
        names=(repr(arena.bots[0]), repr(arena.bots[1])),
        seed=arena.seed,
        games=len(points),
        points_per_game=points_per_game,
        margin=margin,
        win_rate=rate(+1, Win.SINGLE),
        gammon_rate=rate(+1, Win.GAMMON),
        backgammon_rate=rate(+1, Win.BACKGAMMON),
        gammon_loss_rate=rate(-1, Win.GAMMON),
        backgammon_loss_rate=rate(-1, Win.BACKGAMMON),
        matches=2 * len(totals) if of_matches else 0,
        match_win_rate=match_win_rate,
        match_margin=match_margin,
        points=tuple(points),
        luck=sum(points) / len(points) - points_per_game if with_luck else None,
        records=tuple(records),
    )
