"""Studies, and reviews of stored analysis: checks what is asked, and hands it to the review."""

import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor

from backgammon._base.checks import check_type
from backgammon._base.errors import BackgammonError
from backgammon._review.decision import Thresholds
from backgammon._review.findings import Review, Study
from backgammon._review.review import from_stored
from backgammon._review.study import Item, StudyBuilder
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.variant import Variant
from backgammon.coach._coach import Coach, analyst_for


def stored_review(
    match: Match | Game,
    *,
    thresholds: Thresholds = Thresholds(),  # noqa: B008
) -> Review:
    """A review made from the analysis that is stored in the match's file, with no search.

    The match comes from `formats.load`, of a file that a program such as eXtreme Gammon has
    analysed. A decision with no analysis is not rated, and `Review.unanalysed` counts those.
    A match with none at all is refused, with the code ``"no_analysis"``.

    >>> from backgammon import coach, formats
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("6/3 6/5")
    >>> analysed = formats.sgf.loads(coach.Coach().review(game).to_sgf(game))
    >>> review = coach.stored_review(analysed)
    >>> str(review.mistakes[0].best), review.analysed_by, review.unanalysed
    ('8/5 6/5', 'backgammon for Python', 0)
    """
    if not isinstance(match, Match | Game):
        raise TypeError(f"a review is of a Match or a Game, not {type(match).__name__}")
    check_type("thresholds", thresholds, Thresholds)
    return from_stored(match, thresholds)


def study(
    reviews: Iterable[Item] | str | os.PathLike[str],
    player: str,
    *,
    coach: Coach | None = None,
    stored: bool = False,
    thresholds: Thresholds = Thresholds(),  # noqa: B008
    executor: Executor | None = None,
    progress: bool | None = None,
    on_problem: Callable[[str], object] | None = None,
    encoding: str | None = None,
    variant: Variant | None = None,
) -> Study:
    """Follow one player over many matches. The name is matched in upper or lower case.

    `reviews` is a folder, a ZIP archive, or an iterable of reviews, matches, games and paths. Items
    are taken one at a time, so it may be a generator. An item that is not yet a review is judged by
    `coach`, on `executor`. With `stored` it is judged as in `stored_review` instead, and a match
    with no analysis of the player is skipped.
    Marks follow `thresholds`, even in a review that was made with other thresholds.
    A file that cannot be read is skipped, and so is a copy or a part of another match.
    `on_problem` gets a line of text for each skipped item and each oddity. `encoding` and `variant`
    are as in `formats.load`.

    >>> from backgammon import coach
    >>> game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    >>> dice = game.roll()
    >>> play = game.play("8/5 6/5")
    >>> study = coach.study([coach.Coach().review(game), "missing.mat"], player="white")
    >>> study.rating, study.skipped
    (0.0, ('missing.mat: No such file or directory',))
    """
    check_type("player", player, str)
    check_type("thresholds", thresholds, Thresholds)
    check_type("stored", stored, bool)
    if stored and coach is not None:
        raise BackgammonError("stored=True uses the analysis in the files, so it takes no coach")
    if variant is not None:
        check_type("variant", variant, Variant)
    analysts = None
    if not stored:
        coach = Coach() if coach is None else coach
        check_type("coach", coach, Coach)
        analysts = functools.partial(analyst_for, coach)
    builder = StudyBuilder(player, analysts, thresholds, on_problem, encoding, variant)
    return builder.study(reviews, executor, progress)
