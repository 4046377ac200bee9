"""The coach's figures as tables of words, the same for a page and for a terminal."""

from collections.abc import Sequence
from typing import NamedTuple

from backgammon.coach._results import CubeAdvice, RankedPlay
from backgammon.coach._review import CubeAction, Review
from backgammon.draw._names import shorten, width
from backgammon.draw._words import short_names


class Row(NamedTuple):
    cells: tuple[str, ...]
    note: str = ""
    """Which choice this is: "best", "played", or neither."""


class Table(NamedTuple):
    head: tuple[str, ...]
    rows: list[Row]
    footnote: str = ""

    def __str__(self) -> str:
        rows = [Row(self.head), *self.rows]
        sizes = [max(map(width, column)) for column in zip(*(r.cells for r in rows), strict=True)]
        lines = []
        for (first, *figures), note in rows:
            cells = [first + " " * (sizes[0] - width(first))]
            cells += [" " * (n - width(c)) + c for c, n in zip(figures, sizes[1:], strict=True)]
            lines.append("  ".join([*cells, note]).rstrip())
        return "\n".join([*lines, self.footnote]).rstrip()


def totals(review: Review) -> Table:
    """Both players' totals."""
    forms = {
        "Error rate": "{0.error_rate:.1f}",
        "Decisions": "{0.decisions}",
        "Doubtful": "{0.doubtful}",
        "Bad": "{0.bad}",
        "Very bad": "{0.very_bad}",
        "Lost by plays": "{0.play_loss:.3f}",
        "Lost by the cube": "{0.cube_loss:.3f}",
        "Luck": "{0.luck:+z.3f}",
    }
    if not review.variant.cube:
        del forms["Lost by the cube"]
    rows = [Row((label, *map(form.format, review.totals))) for label, form in forms.items()]
    return Table(("", *(shorten(name, 24) for name in short_names(review.players))), rows)


def plays(ranked: Sequence[RankedPlay], played: object = None) -> Table:
    """Plays, best first, with the player's chances after each."""
    best = ranked[0]
    rows = []
    for each in ranked:
        win, gammon, _, lose_gammon, _ = each.probabilities
        cells = (
            str(each.play),
            f"{'~' if each.plies < best.plies else ''}{each.equity:+z.3f}",
            "" if each is best else f"{best.equity - each.equity:z.3f}",
            *(f"{chance:.1%}" for chance in (win, gammon, lose_gammon)),
        )
        rows.append(Row(cells, _note(each.play, best.play, played)))
    is_mixed = any(each.plies < best.plies for each in ranked)
    footnote = "~ searched less deeply than the best" if is_mixed else ""
    return Table(("Play", "Equity", "Loss", "Win", "Win G", "Lose G"), rows, footnote)


def cube(advice: CubeAdvice, doubler: str, played: object = None) -> Table:
    """The doubler's equity after each way that a cube decision can go."""
    answer = _right_answer(advice)
    equities = {
        CubeAction.NO_DOUBLE: advice.no_double,
        CubeAction.TAKE: advice.double_take,
        CubeAction.DROP: advice.double_drop,
    }
    if CubeAction.BEAVER in (answer, played):
        equities[CubeAction.BEAVER] = 2 * advice.double_take
    is_answer = played in (CubeAction.TAKE, CubeAction.DROP, CubeAction.BEAVER)
    best = answer if advice.should_double or is_answer else CubeAction.NO_DOUBLE
    played = answer if played is CubeAction.DOUBLE else played
    rows = []
    for action, equity in equities.items():
        label = "No double" if action is CubeAction.NO_DOUBLE else f"Double, {action}"
        rows.append(Row((label, f"{equity:+z.3f}"), _note(action, best, played)))
    return Table(("Cube", f"Equity for {doubler}"), rows)


def cube_verdict(advice: CubeAdvice, doubler: str) -> str:
    """What both players should do, and the chances that it rests on."""
    action = "Double" if advice.should_double else "No double"
    if not advice.should_double and advice.no_double > advice.double_drop:
        action = "Too good to double"
    win, gammon, _, lose_gammon, _ = advice.probabilities
    return (
        f"{action}; the answer to a double is to {_right_answer(advice)}.\n"
        f"{doubler} wins {win:.1%} of games, "
        f"wins a gammon in {gammon:.1%} and loses one in {lose_gammon:.1%}."
    )


def _right_answer(advice: CubeAdvice) -> CubeAction:
    if advice.should_beaver:
        return CubeAction.BEAVER
    return CubeAction.TAKE if advice.should_take else CubeAction.DROP


def _note(choice: object, best: object, played: object) -> str:
    return "played" if choice == played else "best" if choice == best else ""
