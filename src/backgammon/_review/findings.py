"""What a review and a study find, as plain frozen data, and how decisions add up to it.

The modules that write reports import this one, so its methods import them only when called.
"""

import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from backgammon._analysis.rating import rating, weight
from backgammon._base.errors import as_language
from backgammon._base.messages import Message
from backgammon._board.position import Play
from backgammon._display import notebook
from backgammon._review.decision import (
    Decision,
    Mark,
    ResignAction,
    Ruling,
    Thresholds,
    lacks_analysis,
)
from backgammon._rules.action import CubeAction
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.player import Player
from backgammon._rules.scoring import Result
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant

# The bands of eXtreme Gammon: each grade is for the ratings shown as below its limit.
GRADES = (
    (2.5, Message("world champion")),
    (5.0, Message("world class")),
    (7.5, Message("expert")),
    (12.5, Message("advanced")),
    (17.5, Message("intermediate")),
    (22.5, Message("casual")),
    (30.0, Message("beginner")),
    (math.inf, Message("distracted")),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class GameSummary:
    """One game of a review.

    >>> from backgammon import coach
    >>> (summary,) = coach.Coach().review(bg.Game()).games
    >>> summary.number, summary.score, summary.result
    (1, (0, 0), None)
    """

    number: int
    """From 1."""
    score: tuple[int, int]
    """White's and Black's points before the game."""
    is_crawford: bool
    """Whether it was the Crawford game."""
    result: Result | None
    """How it ended, or None if it has not."""
    commitment: str | None
    """The commitment, if the dice were fair dice."""
    seed: bytes | None
    """Their seed, once the game has revealed it."""
    player_seeds: tuple[str | None, str | None]
    """What White and Black added to that seed."""
    dice: tuple[int, ...] = field(repr=False)
    """Every die in the order thrown, the roll-off included."""
    start: str = field(repr=False)
    """How it began, as `start` in a game's view. It shows which player had each roll."""
    state: GameState = field(repr=False)
    """Where it ended, or where it stands."""
    rulings: tuple[Ruling, ...] = field(default=(), repr=False)
    """For each board or result that was set: its `move`, `event` and `state`, as in a decision,
    and the event itself as `made`. An illegal play in a file is one of them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    """The totals of one kind of decision.

    >>> from backgammon import coach
    >>> coach.Tally(decisions=50, mistakes=2, loss=0.25).rating
    2.5
    """

    decisions: int = 0
    """How many there were."""
    mistakes: int = 0
    """How many of them have a mark."""
    loss: float = 0.0
    """The equity that they lost."""
    weight: float = field(default=1.0, repr=False)
    """What the rating multiplies the loss by: 1.5 in a 1-point match, 0.952 in Nackgammon."""

    @property
    def rating(self) -> float:
        """The performance rating of these decisions alone."""
        return rating_of([self])


@dataclass(frozen=True, slots=True, kw_only=True)
class PlayerSummary:
    """One player's totals.

    >>> from backgammon import coach
    >>> white, black = coach.Coach().review(bg.Game()).totals
    >>> white.name, white.decisions, white.error_rate
    ('White', 0, 0.0)
    """

    name: str
    """The player's name."""
    decisions: int
    """How many decisions count towards the error rate: unforced plays and real cube decisions."""
    play_loss: float
    """The equity lost by plays."""
    cube_loss: float
    """The equity lost by cube decisions."""
    loss: float
    """The two together."""
    error_rate: float
    """The loss per decision, in thousandths of equity."""
    luck: float
    """The luck of all the player's rolls, in equity."""
    doubtful: int
    """How many decisions are marked doubtful."""
    bad: int
    """How many are marked bad."""
    very_bad: int
    """How many are marked very bad."""
    rated_plays: Tally
    """The plays that count towards the performance rating."""
    rated_cube: Tally
    """The cube decisions that count towards it."""
    resignation_loss: float
    """The equity lost by resignations and their answers. It is no part of `loss` or `rating`."""
    match_loss: float | None
    """The total loss in match winning chances. None where they are unknown, as for money.

    A study has the sum over its matches, or None if any of them has None.
    """
    match_luck: float | None
    """The total luck in match winning chances. None where `match_loss` is None."""
    by_error: Mapping[str, Tally] = field(repr=False, hash=False)
    """The decisions that lost equity, by their kind of `error`. The largest loss is first."""

    @property
    def rating(self) -> float:
        """The performance rating (PR): 500 times the loss per rated decision. Lower is better."""
        return rating_of([self.rated_plays, self.rated_cube])

    @property
    def play_rating(self) -> float:
        """The performance rating of the plays alone."""
        return self.rated_plays.rating

    @property
    def cube_rating(self) -> float:
        """The performance rating of the cube decisions alone."""
        return self.rated_cube.rating

    @property
    def grade(self) -> str | None:
        """The rating as a word, such as "expert". None if no play is rated."""
        if not has_rating(self):
            return None
        return next(str(grade) for limit, grade in GRADES if round(self.rating, 1) < limit)


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """The analysis of a match or a game, made by the coach or taken from the match's file.

    >>> from backgammon import coach
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("6/3 6/5")
    >>> review = coach.Coach().review(game)
    >>> len(review.mistakes), review.totals[bg.Player.WHITE].very_bad
    (1, 1)
    >>> review.to_dict()["decisions"][0]["best"]
    '8/5 6/5'
    """

    players: tuple[str, str]
    """White's and Black's names."""
    variant: Variant = field(repr=False)
    """The rules."""
    match_length: int | None
    """The points that win the match, or None for money."""
    plies: int
    """The depth of the coach's first search; 0 for stored analysis. See also `Decision.level`."""
    thresholds: Thresholds
    """The losses that earned marks."""
    games: tuple[GameSummary, ...] = field(repr=False)
    """The games, in order."""
    decisions: tuple[Decision, ...] = field(repr=False)
    """Every play and cube decision, in order."""
    totals: tuple[PlayerSummary, PlayerSummary]
    """White's and Black's totals."""
    resignations: tuple[Decision, ...] = field(repr=False)
    """Every resignation and its answer, in order."""
    score: tuple[int, int] = field(repr=False)
    """White's and Black's points at the end."""
    date: datetime.date | None = field(repr=False)
    """The day of play, if the match's file says."""
    plays_only: bool = field(repr=False)
    """Whether the cube was not rated, because nobody doubles and the file names no cube."""
    oddities: tuple[tuple[int, str], ...] = field(default=(), repr=False)
    """For each oddity of the file: its game's number (0 for the header), and its text."""
    cut_short: tuple[int, ...] = field(default=(), repr=False)
    """The numbers of the games whose file has more moves, which could not be replayed."""
    analysed_by: str | None = None
    """The program whose stored analysis this is, or "unknown". None for the coach's own."""

    @property
    def mistakes(self) -> tuple[Decision, ...]:
        """The decisions that have a mark, in order, resignations included."""
        return tuple(decision for decision in all_decisions(self) if decision.mark)

    @property
    def unanalysed(self) -> int:
        """How many plays and cube decisions have no stored analysis. Forced plays do not count."""
        return sum(map(lacks_analysis, self.decisions))

    def _repr_html_(self) -> str:
        return notebook.framed(self.to_html(), "Review")

    def to_html(self, language: str = "en") -> str:
        """One self-contained page that steps through the match, in "en" or "tr"."""
        from backgammon._review import page

        return page.of_review(self, as_language(language))

    def to_text(self, *, summary: bool = False, language: str = "en") -> str:
        """The totals and each mistake, for a terminal. A `summary` lists only the worst few."""
        from backgammon._review import text

        return text.of_review(self, as_language(language), summary=summary)

    def to_dict(self) -> dict[str, Any]:
        """The review as plain data, ready for ``json.dumps``."""
        from backgammon._review import export

        return export.of_review(self)

    def to_csv(self) -> str:
        """CSV with a row for each decision. Names are escaped, so that none runs as a formula."""
        from backgammon._review import export

        return export.as_csv(self)

    def to_sgf(self, record: Match | Game) -> str:
        """The reviewed `record` as SGF for GNU Backgammon, with this review's marks and plays.

        Analysis that SGF cannot hold is left out, and a warning names those decisions.
        """
        from backgammon._review import export

        return export.as_sgf(self, record)


@dataclass(frozen=True, slots=True, kw_only=True)
class StudiedMatch(Tally):
    """One match of a study, with the totals of the player's rated decisions in it.

    >>> from backgammon import coach
    >>> (match,) = coach.study([bg.Match(5, players=("north", "south"))], player="south").matches
    >>> match.side, match.opponent, match.decisions
    (Player.BLACK, 'north', 0)
    """

    source: str
    """Its file, or else its number among the matches given, such as "#3"."""
    date: datetime.date | None
    """The day of play, if its file says."""
    players: tuple[str, str]
    """White's and Black's names."""
    side: Player
    """The side of the player who is studied."""
    variant: Variant = field(repr=False)
    """The rules."""
    analysed_by: str | None = None
    """As `Review.analysed_by`."""
    number: int | None = None
    """Its place in its file, from 1, if the file holds several. Otherwise None."""
    _rated_plays: int = field(default=0, repr=False)

    @property
    def opponent(self) -> str:
        """The other player's name."""
        return self.players[self.side.opponent]


@dataclass(frozen=True, slots=True, kw_only=True)
class Study(PlayerSummary):
    """One player over many matches. It has the totals of a `PlayerSummary`, such as `rating`.

    >>> from backgammon import coach
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("6/3 6/5")
    >>> study = coach.study([game], player="White")
    >>> study.very_bad, study.to_dict()["worst"][0]["best"]
    (1, '8/5 6/5')
    """

    margin: float
    """Half the width of the rating's 95% interval. It is infinite for a single match, and
    where there is no `grade`."""
    matches: tuple[StudiedMatch, ...] = field(repr=False)
    """The matches by date, and otherwise in the order given. Those with no date come last."""
    by_plan: Mapping[str, Tally] = field(repr=False, hash=False)
    """The rated decisions by the player's game plan, such as "priming". Largest loss first."""
    worst: tuple[tuple[StudiedMatch, Decision], ...] = field(repr=False)
    """The 20 worst play and cube mistakes at most, worst first. No position comes twice."""
    skipped: tuple[str, ...] = field(repr=False)
    """For each file or match that was skipped: its name, and why."""
    oddities: tuple[str, ...] = field(repr=False)
    """For each oddity of a match that was studied: its file, and what is odd.

    Every file whose encoding was guessed is listed too, since a wrong guess can hide the name.
    """
    absent: int
    """How many matches were left out because the player is not in them."""
    plies: int
    """The depth of the coach's first search, the lowest of any review; 0 for stored analysis."""
    thresholds: Thresholds
    """The losses that earned marks."""
    unanalysed: int = 0
    """How many of the player's decisions have no stored analysis, as in a review."""

    def _repr_html_(self) -> str:
        return notebook.framed(self.to_html(), "Study")

    def to_html(self, language: str = "en") -> str:
        """One self-contained page, with the worst positions as a quiz, in "en" or "tr"."""
        from backgammon._review import page

        return page.of_study(self, as_language(language))

    def to_text(self, *, summary: bool = False, language: str = "en") -> str:
        """The totals, each match, the skipped files and oddities, the quiz, and its answers.

        A `summary` has only the totals and the last ten matches.
        """
        from backgammon._review import text

        return text.of_study(self, as_language(language), summary=summary)

    def to_dict(self) -> dict[str, Any]:
        """The study as plain data, ready for ``json.dumps``."""
        from backgammon._review import export

        return export.of_study(self)

    def to_csv(self) -> str:
        """CSV with a row for each match. Names are escaped, so that none runs as a formula."""
        from backgammon._review import export

        return export.study_as_csv(self)


def all_decisions(review: Review) -> list[Decision]:
    """The plays, cube decisions and resignations together, in order."""
    return sorted((*review.decisions, *review.resignations), key=lambda d: (d.game, d.event))


class Totals:
    """Adds up one player's decisions, without keeping them."""

    def __init__(self, decisions: Iterable[Decision] = (), *, is_for_money: bool = False) -> None:
        self.counted = 0
        self.luck = 0.0
        self.marks: Counter[Mark | None] = Counter()
        self.loss: defaultdict[type, float] = defaultdict(float)
        self.rated: defaultdict[type, Tally] = defaultdict(Tally)
        self.by_error: defaultdict[str, Tally] = defaultdict(Tally)
        self.match_loss = self.match_luck = 0.0
        self.has_match_chances = not is_for_money
        for decision in decisions:
            self.add(decision)

    def add(self, decision: Decision) -> None:
        kind = type(decision.made)
        self.counted += decision.counts
        self.luck += decision.luck
        self.marks[decision.mark] += 1
        self.loss[kind] += decision.loss
        if decision.is_rated:
            self.rated[kind] = plus(self.rated[kind], decision)
        if decision.error:
            self.by_error[decision.error] = plus(self.by_error[decision.error], decision)
        self.has_match_chances &= decision.match_loss is not None
        self.match_loss += decision.match_loss or 0.0
        self.match_luck += decision.match_luck or 0.0

    def include(self, other: "Totals") -> None:
        self.counted += other.counted
        self.luck += other.luck
        self.marks += other.marks
        for kind, loss in other.loss.items():
            self.loss[kind] += loss
        add_tallies(self.rated, other.rated)
        add_tallies(self.by_error, other.by_error)
        self.has_match_chances &= other.has_match_chances
        self.match_loss += other.match_loss
        self.match_luck += other.match_luck

    def summary(self, name: str) -> PlayerSummary:
        loss = self.loss[Play] + self.loss[CubeAction]
        return PlayerSummary(
            name=name,
            decisions=self.counted,
            play_loss=self.loss[Play],
            cube_loss=self.loss[CubeAction],
            loss=loss,
            error_rate=1000 * loss / max(self.counted, 1),
            luck=self.luck,
            doubtful=self.marks[Mark.DOUBTFUL],
            bad=self.marks[Mark.BAD],
            very_bad=self.marks[Mark.VERY_BAD],
            rated_plays=self.rated[Play],
            rated_cube=self.rated[CubeAction],
            resignation_loss=self.loss[ResignAction],
            match_loss=self.match_loss if self.has_match_chances else None,
            match_luck=self.match_luck if self.has_match_chances else None,
            by_error=largest_first(self.by_error),
        )


_Tally = TypeVar("_Tally", bound=Tally)
_Kind = TypeVar("_Kind")


def plus(tally: _Tally, decision: Decision) -> _Tally:
    one = Tally(
        decisions=1,
        mistakes=int(bool(decision.mark)),
        loss=decision.loss,
        weight=weight(decision.state),
    )
    return _sum(tally, one)


def add_tallies(totals: defaultdict[_Kind, Tally], more: Mapping[_Kind, Tally]) -> None:
    for kind, tally in more.items():
        totals[kind] = _sum(totals[kind], tally)


def _sum(tally: _Tally, more: Tally) -> _Tally:
    loss = tally.loss + more.loss
    weighted = tally.loss * tally.weight + more.loss * more.weight
    return replace(
        tally,
        decisions=tally.decisions + more.decisions,
        mistakes=tally.mistakes + more.mistakes,
        loss=loss,
        weight=weighted / loss if loss else more.weight,
    )


def has_rating(of: Tally | PlayerSummary) -> bool:
    """Whether reports show its PR. The cube alone gives none to a player, or to a match."""
    if isinstance(of, PlayerSummary):
        return of.rated_plays.decisions > 0
    return (of._rated_plays if isinstance(of, StudiedMatch) else of.decisions) > 0  # noqa: SLF001


def rating_of(tallies: Sequence[Tally]) -> float:
    return rating(sum(t.loss * t.weight for t in tallies), sum(t.decisions for t in tallies))


def largest_first(tallies: Mapping[str, Tally]) -> dict[str, Tally]:
    return dict(sorted(tallies.items(), key=lambda item: -item[1].loss))
