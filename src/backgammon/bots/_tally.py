"""The figures of a duel, and how they are added up."""

import collections
import math
import os
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._base.errors import BackgammonError, repr_of
from backgammon._base.statistics import mean_and_margin, share_and_margin
from backgammon._base.work import uninterrupted
from backgammon._board.win import Win
from backgammon._display import notebook
from backgammon._display.names import printable
from backgammon._display.table import Row, Table
from backgammon._rules.game import Game, record_of
from backgammon._rules.match import Match
from backgammon.bots._arena import Arena, Contest
from backgammon.bots._saving import Saver
from backgammon.bots._sprt import SPRT, Evidence
from backgammon.bots._store import Store

_FEW_PAIRS = 10


@dataclass(frozen=True, kw_only=True)
class Forfeit:
    """A game or match that a bot lost because it hung, crashed, raised or played illegally.

    >>> from backgammon import bots
    >>> class Broken(bots.Bot):
    ...     def choose(self, state):
    ...         return "24/1"
    >>> players = Broken(), bots.RandomBot()
    >>> result = bots.duel(*players, games=2, names=("new", "old"), move_seconds=5)
    >>> [(forfeit.name, forfeit.number) for forfeit in result.forfeits]
    [('new', 1), ('new', 2)]
    """

    name: str
    """The bot's name."""
    number: int
    """Which game or match of the duel it was, from 1."""
    reason: str
    """What the bot did, with the state and the seed."""


@dataclass(frozen=True, kw_only=True)
class DuelResult:
    """The figures of a :func:`duel`, all from the first bot's side. ``print`` gives a report.

    A notebook shows them as tables.

    >>> from backgammon import bots
    >>> result = bots.duel(bots.RandomBot(), bots.RandomBot(), games=20)
    >>> result.points_per_game == sum(result.points) / result.games
    True
    """

    names: tuple[str, str]
    """The names given, or else the ``repr`` of each bot."""
    seed: int
    """The seed that repeats the duel."""
    games: int
    """How many games were played, in all matches together if it was a duel of matches."""
    points_per_game: float
    """The mean of :attr:`points`, minus :attr:`luck` if that was measured."""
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
    """The share of matches won, or None. With ``luck=``, the luck is subtracted from this too."""
    match_margin: float | None
    """Half the width of the 95% confidence interval of :attr:`match_win_rate`, or None."""
    points: tuple[int, ...] = field(repr=False)
    """The points of each game in order, cube included, and negative for a loss."""
    pairs: tuple[float, ...] = field(repr=False)
    """Each pair's points per game, or its share of the matches won, minus any measured luck."""
    until: SPRT | None
    """The test that could stop the duel."""
    verdict: bool | None
    """True if the lead is above the test's `lower`, and False if it is below the test's `upper`.

    None if the games ran out first, or if the test found that the lead lies between the two.
    """
    forfeits: tuple[Forfeit, ...] = field(repr=False)
    """With ``move_seconds=``, each game or match that a bot lost by a fault."""
    luck: float | None
    """The first bot's estimated luck, in points per game, or None without ``luck=``."""
    records: tuple[Game | Match, ...] = field(repr=False, compare=False)
    """With ``record=True``, each game in order, or each match if it played whole matches."""
    stored: int = field(default=0, compare=False)
    """How many of the games came from the store, and were not played in this run."""
    files: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """With ``save=``, the files that hold the games."""
    _conclusion: str = field(default="", repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write :attr:`records` as the ``save=`` of :func:`duel` does.

        >>> from backgammon import bots, formats
        >>> players = bots.RandomBot(), bots.RandomBot()
        >>> bots.duel(*players, games=4, names=("new", "old"), record=True).save("duel.mat")
        >>> session = formats.load("duel.mat")
        >>> session.players, len(session.games)
        (('new', 'old'), 4)
        """
        if not self.records:
            raise BackgammonError("the games were not kept: play the duel with record=True")
        saver = Saver(path)
        saver.check(record_of(game).start for game in self.records if isinstance(game, Game))
        for record in self.records:
            saver.add(record)

    def __str__(self) -> str:
        lines = [self._title()]
        note = "" if self.luck is None else ", luck taken out"
        if self.matches:
            margin = f"+/- {self.match_margin:.1%}"
            margin = margin if self.match_margin != math.inf else "(too few matches for a margin)"
            lines += [f"matches won      {self.match_win_rate:6.1%} {margin}{note}"]
        margin = f"+/- {self.margin:.3f} (95% margin)"
        margin = margin if self.margin < math.inf else "(too few games for a margin)"
        lines += [f"points per game  {self.points_per_game:+.3f} {margin}{note}"]
        if self.luck is not None:
            lines += [f"luck per game    {self.luck:+.3f}"]
        for name, games, gammons, backgammons in self._rates():
            lines += [f"{name:<17}{games:>6}, gammons {gammons:>5}, backgammons {backgammons:>5}"]
        lines += [f"{name:<17}{text}" for name, text in self._remarks()]
        return "\n".join([*lines, *forfeit_lines(self.forfeits)])

    def _repr_html_(self) -> str:
        margin = f"\u00b1{self.margin:.3f}" if self.margin < math.inf else "too few games"
        rows = [Row(("points per game", f"{self.points_per_game:+.3f}", margin))]
        if self.matches:
            margin = f"\u00b1{self.match_margin:.1%}"
            margin = margin if self.match_margin != math.inf else "too few matches"
            rows.insert(0, Row(("matches won", f"{self.match_win_rate:.1%}", margin)))
        luck = "" if self.luck is None else f"Luck is taken out: {self.luck:+.3f} points per game."
        return notebook.html(
            self._title(),
            Table(("", "result", "95% margin"), rows, luck),
            Table(("", "all", "gammons", "backgammons"), [*map(Row, self._rates())]),
            *(f"{name}: {text}" for name, text in self._remarks()),
            *forfeit_lines(self.forfeits),
        )

    def _title(self) -> str:
        first, second = map(printable, self.names)
        played = counted(self.games, "game", "games")
        played += f" in {counted(self.matches, 'match', 'matches')}" * bool(self.matches)
        return f"{first} against {second}: {played}, seed {self.seed}"

    def _rates(self) -> list[tuple[str, ...]]:
        rates = {
            "games won": (self.win_rate, self.gammon_rate, self.backgammon_rate),
            "games lost": (1 - self.win_rate, self.gammon_loss_rate, self.backgammon_loss_rate),
        }
        return [(name, *(f"{rate:.1%}" for rate in three)) for name, three in rates.items()]

    def _remarks(self) -> Iterator[tuple[str, str]]:
        if self.until is not None:
            yield "verdict", printable(self._conclusion)
        if self.stored:
            yield "from the store", f"{self.stored:,} of the games"
        if self.files:
            more = f" and {len(self.files) - 1:,} more, up to {self.files[-1]}"
            yield "saved in", printable(self.files[0] + more * (len(self.files) > 1))


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def forfeit_lines(forfeits: Sequence[Forfeit]) -> list[str]:
    lines = []
    for name, count in collections.Counter(forfeit.name for forfeit in forfeits).items():
        reason = next(each.reason for each in forfeits if each.name == name).partition("\n")[0]
        lines += [printable(f"{name} forfeited {count:,}. The first: {reason}")]
    return lines


def _estimate(totals: NDArray[Any], counts: NDArray[Any]) -> tuple[float, float]:
    """The mean and its margin. A few pairs may all end alike by chance, which gives no margin."""
    mean, margin = mean_and_margin(totals, counts)
    return mean, math.inf if len(totals) < _FEW_PAIRS and margin < 1e-9 else margin


class DuelTally:
    """Adds up an arena's contests in the order of their numbers, in whatever order they end.

    Short games end first, so the figures of all that have ended so far would be biased.
    """

    def __init__(
        self,
        arena: Arena,
        until: SPRT | None = None,
        saver: Saver | None = None,
        *,
        keeps_records: bool = False,
    ) -> None:
        self.arena, self.until = arena, until
        self._saver, self._keeps_records = saver, keeps_records
        self._names = arena.names or (repr_of(arena.bots[0]), repr_of(arena.bots[1]))
        self._of_matches = arena.settings.match_length is not None
        has_cube = arena.settings.variant.cube
        self._evidence = None
        if until:
            self._evidence = Evidence(until, of_matches=self._of_matches, has_cube=has_cube)
        self.early: dict[int, tuple[Contest, bool]] = {}
        """The contests that wait for an earlier one, and whether each came from the store."""
        self.count = self._stored = 0
        # For each game, and for each contest.
        self._points, self._wins = array("i"), array("b")
        self._games, self._totals, self._won = array("i"), array("d"), array("d")
        self._records: list[Game | Match] = []
        self._forfeits: list[Forfeit] = []

    @property
    def has_ended(self) -> bool:
        """Whether the test needs no more games."""
        return self._evidence is not None and self._evidence.has_ended

    def add(self, contest: Contest, store: Store | None = None, *, is_stored: bool = False) -> None:
        """Gives a contest to the store, the file and the figures. Ctrl-C waits for all three."""
        with uninterrupted():
            if store:
                store.add(self.arena, contest)
            self.early[contest.number] = contest, is_stored
            while self.count in self.early and not self.has_ended:
                self._count(*self.early.pop(self.count))
            if self._saver:
                self._saver.replace_older(0 if self.has_ended else None)

    def add_stored(self, contests: Iterable[Contest]) -> None:
        """An older file of saved games stays until the new one has as many as the store gives."""
        records = 0
        for contest in contests:
            records += len(contest.records)
            self.add(contest, is_stored=True)
            if self.has_ended:
                return
        if self._saver:
            self._saver.replace_older(records)

    def add_with_gaps(self, stored: Iterable[Contest]) -> None:
        """For a duel that gets no other contests. Any whose pair is not whole comes last."""
        contests = {contest.number: contest for contest in stored}
        for number in sorted(contests, key=lambda number: (number ^ 1 not in contests, number)):
            self._count(contests[number], is_stored=True)

    def save_the_rest(self) -> list[int]:
        """After a stop: saves the contests that still wait, and gives their games' points."""
        waiting = [contest for _, (contest, _) in sorted(self.early.items())]
        for contest in waiting:
            self._save(contest)
        if self._saver:
            self._saver.replace_older()
        return [points for contest in waiting for points in contest.points]

    def _save(self, contest: Contest) -> None:
        if self._saver:
            for record in contest.records:
                self._saver.add(record)

    def _count(self, contest: Contest, is_stored: bool) -> None:
        self._save(contest)
        self._points.extend(contest.points)
        self._wins.extend(contest.wins)
        self._games.append(len(contest.points))
        self._totals.append(sum(contest.points) - contest.luck)
        self._won.append(contest.won_match - contest.match_luck)
        self.count += 1
        self._stored += is_stored * len(contest.points)
        if self._keeps_records:
            self._records += contest.records
        if contest.fault:
            loser = self._names[contest.wins[-1] > 0]
            self._forfeits += [Forfeit(name=loser, number=contest.number + 1, reason=contest.fault)]
        if self._evidence and self.count % 2 == 0:
            scores, even = (self._won, 0.5) if self._of_matches else (self._totals, 0)
            self._evidence.add(sum(scores[-2:]) / 2 - even)

    def result(self) -> DuelResult:
        count, settings, evidence = self.count, self.arena.settings, self._evidence

        def by_pair(column: ArrayLike) -> NDArray[Any]:
            # The two contests of a pair share their dice. The last pair may have only one.
            return np.add.reduceat(np.asarray(column), np.arange(0, count, 2))

        games, totals = by_pair(self._games), by_pair(self._totals)
        points, wins = self._points, np.array(self._wins)
        points_per_game, margin = _estimate(totals, games)
        match_win_rate = match_margin = None
        scores = by_pair(self._won) if self._of_matches else totals
        if self._of_matches and settings.luck is not None:
            match_win_rate, match_margin = _estimate(scores, by_pair([1] * count))
        elif self._of_matches:
            match_win_rate, match_margin = share_and_margin(scores.tolist(), by_pair([1] * count))
        if match_margin is not None and match_margin >= 1:
            match_margin = math.inf  # Such an interval would hold every share.
        return DuelResult(
            names=self._names,
            seed=settings.seed,
            games=len(points),
            points_per_game=points_per_game,
            margin=margin,
            win_rate=float(np.mean(wins >= Win.SINGLE)),
            gammon_rate=float(np.mean(wins >= Win.GAMMON)),
            backgammon_rate=float(np.mean(wins >= Win.BACKGAMMON)),
            gammon_loss_rate=float(np.mean(-wins >= Win.GAMMON)),
            backgammon_loss_rate=float(np.mean(-wins >= Win.BACKGAMMON)),
            matches=count if self._of_matches else 0,
            match_win_rate=match_win_rate,
            match_margin=match_margin,
            points=tuple(points),
            luck=None if settings.luck is None else sum(points) / len(points) - points_per_game,
            records=tuple(self._records),
            pairs=tuple(float(score) / 2 for score in scores[: count // 2]),
            until=self.until,
            verdict=evidence.verdict if evidence else None,
            forfeits=tuple(self._forfeits),
            stored=self._stored,
            files=self._saver.files if self._saver else (),
            _conclusion=evidence.conclusion(self._names[0]) if evidence else "",
        )
