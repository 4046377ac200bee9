"""Players' totals as tables, for a match and for a study."""

from collections.abc import Callable, Mapping, Sequence

from backgammon._base.messages import Message
from backgammon._display.names import shorten
from backgammon._display.table import Row, Table
from backgammon._review.decision import Decision
from backgammon._review.figures import decimal, percent
from backgammon._review.findings import GRADES, Findings, PlayerSummary, Tally
from backgammon._review.kinds import ERRORS
from backgammon._review.tables import translated

NOTHING = "-"
WORST = 5

_GRADES = {str(grade): grade for _, grade in GRADES}
_PLANS = {
    "opening": Message("opening"),
    "purerace": Message("race, no contact"),
    "racing": Message("running for home"),
    "attacking": Message("attacking"),
    "priming": Message("priming"),
    "anchoring": Message("holding an anchor"),
}


def rating(player: PlayerSummary) -> str:
    return decimal(player.rating, 1) if player.grade else NOTHING


def grade(player: PlayerSummary) -> str:
    return _GRADES[player.grade] if player.grade else NOTHING


def worst(review: Findings) -> list[Decision]:
    return sorted(review.mistakes, key=lambda mistake: -mistake.loss)[:WORST]


def totals(players: Sequence[PlayerSummary], names: Sequence[str], language: str) -> Table:
    """A column for each player. A row that says nothing of any of them is left out."""
    forms: dict[str, Callable[[PlayerSummary], str]] = {
        Message("PR"): rating,
        Message("Grade"): grade,
        Message("PR of plays"): lambda p: rating_of(p.rated_plays),
        Message("PR of the cube"): lambda p: rating_of(p.rated_cube),
        Message("Rated plays"): lambda p: str(p.rated_plays.decisions),
        Message("Rated cube decisions"): lambda p: str(p.rated_cube.decisions or NOTHING),
        Message("Error rate"): lambda p: decimal(p.error_rate, 1),
        Message("Doubtful"): lambda p: str(p.doubtful),
        Message("Bad"): lambda p: str(p.bad),
        Message("Very bad"): lambda p: str(p.very_bad),
        Message("Lost by plays"): lambda p: decimal(p.play_loss),
        Message("Lost by the cube"): lambda p: _loss(p.cube_loss),
        Message("Lost by resignations"): lambda p: _loss(p.resignation_loss),
        Message("Luck"): lambda p: decimal(p.luck, signed=True),
        Message("Match chances lost"): lambda p: _chance(p.match_loss, signed=False),
        Message("Luck in match chances"): lambda p: _chance(p.match_luck, signed=True),
    }
    rows = [Row((label, *map(form, players))) for label, form in forms.items()]
    rows = [row for row in rows if set(row.cells[1:]) != {NOTHING}]
    return translated(Table(("", *(shorten(name, 24) for name in names)), rows), language)


def errors(players: Sequence[PlayerSummary], names: Sequence[str], language: str) -> Table:
    """For each kind of error that earned a mark: each player's loss, and mistakes in brackets."""
    rows = []
    for kind, label in ERRORS.items():
        tallies = [player.by_error.get(kind, Tally()) for player in players]
        if any(tally.mistakes for tally in tallies):
            rows.append(Row((label, *map(_loss_and_mistakes, tallies))))
    head = (Message("Loss (mistakes)"), *(shorten(name, 24) for name in names))
    return translated(Table(head, rows), language)


def by_error(player: PlayerSummary, language: str) -> Table:
    whole = sum(tally.loss for tally in player.by_error.values())
    rows = [
        Row((ERRORS[kind], str(tally.mistakes), decimal(tally.loss), percent(tally.loss / whole)))
        for kind, tally in player.by_error.items()
    ]
    head = (Message("Error"), Message("Mistakes"), Message("Loss"), Message("Share"))
    return translated(Table(head, rows), language)


def by_plan(tallies: Mapping[str, Tally], language: str) -> Table:
    rows = [
        Row((_PLANS[plan], str(tally.decisions), decimal(tally.loss), rating_of(tally)))
        for plan, tally in tallies.items()
    ]
    head = (Message("Position"), Message("Decisions"), Message("Loss"), Message("PR"))
    return translated(Table(head, rows), language)


def rating_of(tally: Tally) -> str:
    return decimal(tally.rating, 1) if tally.decisions else NOTHING


def _loss(loss: float) -> str:
    return decimal(loss) if round(loss, 3) else NOTHING


def _chance(chance: float | None, *, signed: bool) -> str:
    return NOTHING if chance is None else percent(chance, signed=signed)


def _loss_and_mistakes(tally: Tally) -> str:
    if not tally.decisions:
        return NOTHING
    return Message("{loss} ({n})", loss=decimal(tally.loss), n=tally.mistakes)
