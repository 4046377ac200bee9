"""A review, with the reports that can be made of it."""

from dataclasses import dataclass
from typing import Any

from backgammon._base.errors import as_language
from backgammon._review import export, page, text
from backgammon._review.findings import Findings
from backgammon._rules.game import Game
from backgammon._rules.match import Match


@dataclass(frozen=True, slots=True, kw_only=True)
class Review(Findings):
    """The coach's verdict on a match or a game.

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

    def to_html(self, language: str = "en") -> str:
        """One self-contained page that steps through the match, in "en" or "tr"."""
        return page.html(self, as_language(language))

    def to_text(self, *, summary: bool = False, language: str = "en") -> str:
        """The totals and each mistake, for a terminal. A `summary` lists only the worst few."""
        return (text.summary if summary else text.whole)(self, as_language(language))

    def to_dict(self) -> dict[str, Any]:
        """The review as plain data, ready for ``json.dumps``."""
        return export.as_dict(self)

    def to_csv(self) -> str:
        """A row for each decision. No name in it can become a spreadsheet's formula."""
        return export.as_csv(self)

    def to_sgf(self, record: Match | Game) -> str:
        """The `record` that was reviewed, with these marks and candidates, for GNU Backgammon."""
        return export.as_sgf(self, record)
