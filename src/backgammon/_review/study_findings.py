"""One player over many matches, as plain frozen data."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field

from backgammon._review.decision import Decision, Thresholds
from backgammon._review.findings import PlayerSummary, Tally
from backgammon._rules.player import Player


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

    @property
    def opponent(self) -> str:
        """The other player's name."""
        return self.players[self.side.opponent]


@dataclass(frozen=True, slots=True, kw_only=True)
class StudyFindings(PlayerSummary):
    """The data of a study. `Study` adds the reports, which need only this."""

    margin: float
    """Half the width of the rating's 95% interval. It is infinite for a single match."""
    matches: tuple[StudiedMatch, ...] = field(repr=False)
    """By date, and otherwise as they were given. Those with no date come first."""
    by_plan: Mapping[str, Tally] = field(repr=False, hash=False)
    """The rated decisions by the player's game plan, such as "priming". Largest loss first."""
    worst: tuple[tuple[StudiedMatch, Decision], ...] = field(repr=False)
    """Up to 20 mistakes in plays and with the cube, worst first, each in another position."""
    skipped: tuple[str, ...] = field(repr=False)
    """For each file or match that was skipped: its name, and why."""
    absent: int
    """How many matches were left out because the player is not in them."""
    plies: int
    """How deep the coach searched; the least, if the reviews differ."""
    thresholds: Thresholds
    """The losses that earned marks."""
