"""A league: a duel for every pair of bots, and the ratings that fit them best."""

import itertools
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field

import numpy as np

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError
from backgammon._display import notebook
from backgammon._display.names import printable, shorten
from backgammon._display.table import Row, Table
from backgammon._display.templates import environment
from backgammon._engine.evaluator import Evaluator
from backgammon._rules.variant import BACKGAMMON, Variant, describe
from backgammon.bots._arena import Arena
from backgammon.bots._bot import Bot, check_bot
from backgammon.bots._duel import play_duels
from backgammon.bots._memory import closing_at_end
from backgammon.bots._settings import Settings, as_games, check_names
from backgammon.bots._store import opened
from backgammon.bots._tally import DuelResult, DuelTally, Forfeit, forfeit_lines


@dataclass(frozen=True, kw_only=True)
class LeagueResult:
    """The figures of a :func:`league`, best bot first. ``print`` or a notebook shows the table.

    A *lead* is in points per game. In a league of matches, it is the share of matches won minus
    0.5.

    >>> from backgammon import bots, coach
    >>> table = bots.league({"random": bots.RandomBot(), "coach": coach.Coach(0)}, games=4)
    >>> list(table.ratings), table.cross["coach"]["random"] > 0
    (['coach', 'random'], True)
    """

    ratings: dict[str, float]
    """Each bot's lead over the average bot. Two ratings differ by about the lead between them."""
    margins: dict[str, float]
    """Half the width of the 95% confidence interval of each rating."""
    cross: dict[str, dict[str, float]]
    """The lead of one bot over another, as ``cross[one][other]``."""
    duels: dict[tuple[str, str], DuelResult] = field(repr=False)
    """The duel of each pair, by its two names in sorted order."""
    variant: Variant
    """The rules."""
    match_length: int | None
    """The points that win a match, or None for single games."""
    seed: int
    """The seed that repeats the league."""

    @property
    def forfeits(self) -> tuple[Forfeit, ...]:
        """The forfeits of all the duels."""
        return tuple(forfeit for duel in self.duels.values() for forfeit in duel.forfeits)

    @property
    def stored(self) -> int:
        """How many of the games came from the store, and were not played in this run."""
        return sum(duel.stored for duel in self.duels.values())

    def to_html(self) -> str:
        """One self-contained page, with a plot of the ratings and the cross table.

        >>> from backgammon import bots
        >>> table = bots.league({"one": bots.RandomBot(), "two": bots.RandomBot()}, games=4)
        >>> table.to_html().startswith("<!DOCTYPE html>")
        True
        """
        ends = [abs(self.ratings[name]) + margin for name, margin in self.margins.items()]
        reach = max([*filter(np.isfinite, ends), *map(abs, self.ratings.values())]) or 1
        margins = {pair: _lead(duel)[1] for pair, duel in self.duels.items()}
        page = environment("en", "backgammon.bots").get_template("league.html")
        return page.render(
            league=self,
            summary=self._summary(),
            figure=self._figure,
            printable=printable,
            x=lambda lead: f"{50 + 48 * min(max(lead / reach, -1), 1):.2f}%",
            reach=reach,
            margins=margins | {pair[::-1]: margin for pair, margin in margins.items()},
            forfeits=forfeit_lines(self.forfeits),
        )

    def __str__(self) -> str:
        return "\n".join([*self._summary(), str(self._table()), *forfeit_lines(self.forfeits)])

    def _repr_html_(self) -> str:
        return notebook.html(
            " ".join(self._summary()), self._table(), *forfeit_lines(self.forfeits)
        )

    def _table(self) -> Table:
        places = {name: str(place) for place, name in enumerate(self.ratings, 1)}
        rows = [
            Row(
                (
                    f"{place} {shorten(name, 40)}",
                    self._figure(self.ratings[name]),
                    self._figure(self.margins[name], ""),
                    *(
                        self._figure(self.cross[name][other]) if other in self.cross[name] else ""
                        for other in places
                    ),
                )
            )
            for name, place in places.items()
        ]
        return Table(("", "rating", "+/-", *(f"v {place}" for place in places.values())), rows)

    def _figure(self, lead: float, sign: str = "+") -> str:
        if lead == np.inf:  # The margin of too few games.
            return "?"
        return f"{lead:{sign}z.1%}" if self.match_length else f"{lead:{sign}z.3f}"

    def _summary(self) -> list[str]:
        duels = self.duels.values()
        games = sum(duel.games for duel in duels)
        played, unit = f"{games:,} games", "points per game"
        if self.match_length:
            played = f"{sum(duel.matches for duel in duels):,} matches to {self.match_length}"
            unit = "the share of matches won, above 50%"
        luck = ", luck taken out" if any(duel.luck is not None for duel in duels) else ""
        lines = [
            f"{len(self.ratings)} bots, {played} of {describe(self.variant)}, seed {self.seed}.",
            f"Figures are {unit}{luck}, with 95% margins.",
        ]
        if self.stored:
            lines += [f"{self.stored:,} of the {games:,} games came from the store."]
        if np.inf in self.margins.values():
            lines += ["A margin shows as ? where there are too few games for one."]
        return lines


def league(
    bots: Mapping[str, Bot],
    *,
    games: int = 1000,
    match_length: int | None = None,
    variant: Variant = BACKGAMMON,
    seed: int | None = 0,
    luck: Evaluator | None = None,
    move_seconds: float | None = None,
    store: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> LeagueResult:
    """Plays a :func:`duel` between every two of these bots, and rates them all.

    The other arguments are those of a duel.

    :param bots: two or more bots, by name.
    :param games: how many games, or matches, each pair plays.
    :param store: a folder that keeps each game's result as it ends. Stored games are not played
        again, so a league can be stopped and resumed, or extended with a new bot or more ``games``.
    :raises BackgammonError: if the store has games with other settings, or of another bot under
        one of the names.

    >>> from backgammon import bots
    >>> players = {"one": bots.RandomBot(), "two": bots.RandomBot()}
    >>> table = bots.league(players, games=10, store="results")
    >>> later = bots.league({**players, "three": bots.RandomBot()}, games=10, store="results")
    >>> later.cross["one"]["two"] == table.cross["one"]["two"]
    True
    """
    check_type("bots", bots, Mapping)
    if len(bots) < 2:
        raise BackgammonError(f"a league needs at least two bots, not {len(bots)}")
    check_names(list(bots))
    for name, bot in bots.items():
        check_bot(bot, name)
    games = as_games(games)
    settings = Settings.checked(variant, match_length, seed, luck, move_seconds)

    closer = closing_at_end(bots.values(), is_timed=move_seconds is not None)
    with closer, opened(store, for_duel=False) as kept:
        if kept:
            settings = kept.agree(settings, bots, executor, league_games=games)
        tallies = [
            DuelTally(Arena((bots[a], bots[b]), settings.for_pair(a, b), (a, b)))
            for a, b in itertools.combinations(sorted(bots), 2)
        ]
        if kept and kept.is_only_read:
            for tally in tallies:
                tally.add_with_gaps(kept.contests(tally.arena, games))
            return _rated(tallies, settings)
        return play_duels(
            tallies, games, kept, executor, progress, closer, lambda: _rated(tallies, settings)
        )


def _lead(duel: DuelResult) -> tuple[float, float]:
    if duel.match_win_rate is None or duel.match_margin is None:
        return duel.points_per_game, duel.margin
    return duel.match_win_rate - 0.5, duel.match_margin


def _rated(tallies: Sequence[DuelTally], settings: Settings) -> LeagueResult:
    """The ratings whose differences are nearest to the leads, by least squares."""
    duels = {tally.arena.players: tally.result() for tally in tallies if tally.count}
    names = sorted({name for pair in duels for name in pair})
    leads, margins = np.array([_lead(duel) for duel in duels.values()]).T
    weights = np.linalg.pinv([[(name == a) - (name == b) for name in names] for a, b in duels])
    # An infinite margin, of too few games, counts only where it has weight.
    errors = weights * np.where(np.abs(weights) > 1e-9, margins, 0)
    ratings = dict(zip(names, (weights @ leads).tolist(), strict=True))
    spreads = dict(zip(names, np.linalg.norm(errors, axis=1).tolist(), strict=True))
    names.sort(key=lambda name: -ratings[name])
    both = dict(zip(duels, leads.tolist(), strict=True))
    both |= {(b, a): -lead for (a, b), lead in both.items()}
    return LeagueResult(
        ratings={name: ratings[name] for name in names},
        margins={name: spreads[name] for name in names},
        cross={a: {b: both[a, b] for b in names if (a, b) in both} for a in names},
        duels=duels,
        variant=settings.variant,
        match_length=settings.match_length,
        seed=settings.seed,
    )
