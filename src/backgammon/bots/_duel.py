"""A duel: many games between two bots, each set of dice twice."""

import collections
import contextlib
import os
from array import array
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path

from backgammon import events
from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError
from backgammon._base.files import write_atomically
from backgammon._base.statistics import mean_and_margin, share_and_margin
from backgammon._board.win import Win
from backgammon._display.names import printable
from backgammon._engine.evaluator import Evaluator
from backgammon._rules.action import Action
from backgammon._rules.dice_sources import ScriptedDice
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player, as_names
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.bots._arena import Arena, Contest, Settings, as_games, check_names, play
from backgammon.bots._bot import Bot, check_bot
from backgammon.bots._runner import BotError, make
from backgammon.bots._sprt import SPRT, Evidence
from backgammon.formats import mat

_GAMES, _GAMES_OF_A_TEST = 1000, 1_000_000
_ACTIONS: dict[type, Action] = {
    events.Rolled: Action.ROLL,
    events.Doubled: Action.DOUBLE,
    events.Took: Action.TAKE,
    events.Dropped: Action.DROP,
}


@dataclass(frozen=True, kw_only=True)
class Forfeit:
    """A game or match that a bot lost because it hung, crashed, raised or played illegally.

    >>> from backgammon import bots
    >>> players = bots.UbgiBot(["no-such-engine"]), bots.RandomBot()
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
    pairs: tuple[float, ...] = field(repr=False)
    """Each pair's points per game, or its share of the matches won; less the luck, if measured."""
    until: SPRT | None
    """The test that could stop the duel."""
    verdict: bool | None
    """True if the test found its upper lead, False if its lower one; None if it did not decide."""
    forfeits: tuple[Forfeit, ...] = field(repr=False)
    """With ``move_seconds=``, each game or match that a bot lost by a fault."""
    luck: float | None
    """The points per game that the dice gave the first bot, or None without ``luck=``."""
    records: tuple[Game | Match, ...] = field(repr=False, compare=False)
    """With ``record=True``, each game in order, or each match if it was a duel of matches."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write :attr:`records` as one ``.mat`` file: a money session, or match after match.

        >>> from backgammon import bots, formats
        >>> players = bots.RandomBot(), bots.RandomBot()
        >>> bots.duel(*players, games=4, names=("new", "old"), record=True).save("duel.mat")
        >>> session = formats.load("duel.mat")
        >>> session.players, len(session.games)
        (('new', 'old'), 4)
        """
        if not self.records:
            raise BackgammonError("the games were not kept: play the duel with record=True")
        if Path(path).suffix.lower() != ".mat":
            raise BackgammonError(f"a duel is saved as a .mat file, not as {os.fspath(path)}")
        games = [record for record in self.records if isinstance(record, Game)]
        matches = [_session(games)] if games else self.records
        write_atomically(path, "\n".join(map(mat.dumps, matches)))

    def __str__(self) -> str:
        first, second = map(printable, self.names)
        played = f"{self.games:,} games" + (f" in {self.matches:,} matches" if self.matches else "")
        lines = [f"{first} against {second}: {played}, seed {self.seed}"]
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
        if self.until is not None:
            lower, upper = self.until.lower, self.until.upper
            verdicts = {
                True: f"{first} is better: a lead of {upper:g} fits, and {lower:g} does not",
                False: f"{first} is not better: a lead of {lower:g} fits, and {upper:g} does not",
                None: f"undecided between a lead of {lower:g} and {upper:g}",
            }
            lines += [f"verdict          {verdicts[self.verdict]}"]
        return "\n".join([*lines, *forfeit_lines(self.forfeits)])


def forfeit_lines(forfeits: Sequence[Forfeit]) -> list[str]:
    lines = []
    for name, count in collections.Counter(forfeit.name for forfeit in forfeits).items():
        reason = next(each.reason for each in forfeits if each.name == name).partition("\n")[0]
        lines += [printable(f"{name} forfeited {count:,}. The first: {reason}")]
    return lines


def _session(games: Sequence[Game]) -> Match:
    """The same games, with the first bot as White in all."""
    rules = replace(games[0].variant, winner_starts=False)  # Each game had its own roll-off.
    session = Match(variant=rules, players=games[0].players)
    for number, game in enumerate(games):
        sides, dice = [*Player], list(game.dice_thrown)
        if number % 2:
            sides.reverse()
            for start in range(0, len(dice), 2):
                dice[start], dice[start + 1] = dice[start + 1], dice[start]
        twin = session.new_game(ScriptedDice(dice))
        for event in game.history:
            if isinstance(event, events.Forfeited):
                session.forfeit(sides[event.player])
            elif isinstance(event, events.Played):
                twin.play(event.play)
            elif action := _ACTIONS.get(type(event)):
                make(twin, action)
    return session


def _rates(verb: str, games: float, gammons: float, backgammons: float) -> str:
    return f"games {verb:<11}{games:6.1%}, gammons {gammons:5.1%}, backgammons {backgammons:5.1%}"


def duel(
    bot: Bot,
    opponent: Bot,
    *,
    games: int | None = None,
    match_length: int | None = None,
    variant: Variant = BACKGAMMON,
    seed: int | None = 0,
    executor: Executor | None = None,
    progress: bool | None = None,
    luck: Evaluator | None = None,
    record: bool = False,
    names: Sequence[str] | None = None,
    until: SPRT | None = None,
    move_seconds: float | None = None,
) -> DuelResult:
    """Plays two bots against each other, each set of dice twice with the seats swapped.

    :param games: how many games to play, or how many matches if ``match_length`` is given. An even
        number, as they come in pairs. By default 1,000, or with ``until`` at most 1,000,000.
    :param match_length: the points that win a match; None for single games for money.
    :param seed: decides the dice and the seeds that the bots are given. None draws one that cannot
        be guessed, and reports it in the result.
    :param executor: a thread pool, a process pool or Dask's ``client.get_executor()``. Copies of
        the bots play there, and the result is the same as without it.
    :param progress: whether to show a progress bar; by default, in a terminal or a notebook.
    :param luck: an evaluator, such as ``coach.evaluate``. It measures the luck of each roll, and
        that is taken out of the result. The margin is then far narrower, and there is no bias.
    :param record: whether to keep every game, in the result's ``records``.
    :param names: what to call the two bots, in the result and in the recorded games.
    :param until: a test that stops the duel as soon as it has a verdict.
    :param move_seconds: the time for each decision. Each bot then plays in a process of its own,
        and forfeits the game or match if it hangs, crashes, raises or plays illegally.
    :raises BotError: without ``move_seconds``, if a bot raises or plays illegally; also if
        ``luck`` fails. Its ``partial`` is the result so far.

    >>> from backgammon import bots
    >>> result = bots.duel(bots.RandomBot(), bots.RandomBot(), games=100)
    >>> result.games, 0 < result.margin < 1
    (100, True)
    """
    for player in bot, opponent:
        check_bot(player)
    check_type("record", record, bool)
    settings = Settings.checked(variant, match_length, seed, luck, move_seconds)
    if until is not None:
        check_type("until", until, SPRT)
        if match_length and max(-until.lower, until.upper) >= 0.5:
            raise BackgammonError(
                "in matches a lead is the share won less 0.5, so it lies between -0.5 and 0.5:"
                " SPRT(0, 0.02) sets 50% against 52%"
            )
    games = as_games((_GAMES_OF_A_TEST if until else _GAMES) if games is None else games)
    if names is not None:
        check_names(names := as_names(names))

    arena = Arena((bot, opponent), settings, names, record)
    tally = Tally(arena, until)
    contests = play([(arena, range(games))], executor, progress, may_stop=until is not None)
    try:
        with contextlib.closing(contests):
            for _, contest in contests:
                tally.add(contest)
                if tally.verdict is not None:
                    break
    except BotError as error:
        error.partial = tally.result() if tally.points else None
        raise
    return tally.result()


class Tally:
    """Adds up an arena's contests, which come in order."""

    def __init__(self, arena: Arena, until: SPRT | None = None) -> None:
        self._settings, self._until = arena.settings, until
        self._names = arena.names or (repr(arena.bots[0]), repr(arena.bots[1]))
        self._of_matches = arena.settings.match_length is not None
        has_cube = arena.settings.variant.cube
        self._evidence = until and Evidence(until, of_matches=self._of_matches, has_cube=has_cube)
        self.verdict: bool | None = None
        self.points = array("i")
        # For each pair, whose two contests share their dice. After a fault, one may be missing.
        self._contests, self._games = array("b"), array("i")
        self._totals, self._won = array("d"), array("d")
        self._pair = -1
        self._wins: collections.Counter[int] = collections.Counter()
        self._records: list[Game | Match] = []
        self._forfeits: list[Forfeit] = []

    def add(self, contest: Contest) -> None:
        if contest.number // 2 != self._pair:
            self._pair = contest.number // 2
            for column in self._contests, self._games, self._totals, self._won:
                column.append(0)
        self._contests[-1] += 1
        self._games[-1] += len(contest.points)
        self._totals[-1] += sum(contest.points) - contest.luck
        self._won[-1] += contest.won_match - contest.match_luck
        self.points.extend(contest.points)
        self._wins.update(contest.wins)
        if contest.record is not None:
            self._records.append(contest.record)
        if contest.fault:
            loser = self._names[contest.wins[-1] > 0]
            self._forfeits += [Forfeit(name=loser, number=contest.number + 1, reason=contest.fault)]
        if self._evidence and self._contests[-1] == 2:
            lead = self._won[-1] / 2 - 0.5 if self._of_matches else self._totals[-1] / 2
            self.verdict = self._evidence.verdict_after(lead)

    def result(self) -> DuelResult:
        points, with_luck = self.points, self._settings.luck is not None

        def rate(sign: int, least: Win) -> float:
            return sum(n for win, n in self._wins.items() if sign * win >= least) / len(points)

        points_per_game, margin = mean_and_margin(self._totals, self._games)
        match_win_rate = match_margin = None
        if self._of_matches and with_luck:
            match_win_rate, match_margin = mean_and_margin(self._won, self._contests)
            match_margin = min(match_margin, 1.0)
        elif self._of_matches:
            match_win_rate, match_margin = share_and_margin(self._won, self._contests)
        scores = zip(self._won if self._of_matches else self._totals, self._contests, strict=True)
        return DuelResult(
            names=self._names,
            seed=self._settings.seed,
            games=len(points),
            points_per_game=points_per_game,
            margin=margin,
            win_rate=rate(+1, Win.SINGLE),
            gammon_rate=rate(+1, Win.GAMMON),
            backgammon_rate=rate(+1, Win.BACKGAMMON),
            gammon_loss_rate=rate(-1, Win.GAMMON),
            backgammon_loss_rate=rate(-1, Win.BACKGAMMON),
            matches=sum(self._contests) if self._of_matches else 0,
            match_win_rate=match_win_rate,
            match_margin=match_margin,
            points=tuple(points),
            luck=sum(points) / len(points) - points_per_game if with_luck else None,
            records=tuple(self._records),
            pairs=tuple(score / 2 for score, count in scores if count == 2),
            until=self._until,
            verdict=self.verdict,
            forfeits=tuple(self._forfeits),
        )
