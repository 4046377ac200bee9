"""Figures and tables, the same for a page and for a terminal."""

from collections.abc import Callable, Mapping, Sequence

from backgammon._base.messages import Message, translate
from backgammon._board.position import Play
from backgammon._display.names import shorten
from backgammon._display.phrases import decimal
from backgammon._display.table import Row, Table
from backgammon._review.decision import Choice, ResignAction
from backgammon._review.facts import ERRORS
from backgammon._review.findings import GRADES, PlayerSummary, Study, Tally, has_rating
from backgammon._rules.action import CubeAction
from backgammon._rules.advice import CubeAdvice, RankedPlay

_ACTIONS = {
    CubeAction.NO_DOUBLE: Message("no double"),
    CubeAction.DOUBLE: Message("double"),
    CubeAction.TAKE: Message("take"),
    CubeAction.DROP: Message("drop"),
    CubeAction.BEAVER: Message("beaver"),
    CubeAction.RACCOON: Message("raccoon"),
    ResignAction.RESIGN: Message("resign"),
    ResignAction.PLAY_ON: Message("play on"),
    ResignAction.ACCEPT: Message("accept"),
    ResignAction.REJECT: Message("reject"),
}
BEST, PLAYED = Message("best"), Message("played")
NOTHING = "-"

_CUBE_ROWS = {
    CubeAction.NO_DOUBLE: Message("No double"),
    CubeAction.TAKE: Message("Double, take"),
    CubeAction.DROP: Message("Double, drop"),
    CubeAction.BEAVER: Message("Double, beaver"),
}
_GRADES = {str(grade): grade for _, grade in GRADES}
_PLANS = {
    "opening": Message("opening"),
    "purerace": Message("race, no contact"),
    "racing": Message("running for home"),
    "attacking": Message("attacking"),
    "priming": Message("priming"),
    "anchoring": Message("holding an anchor"),
}


def percent(share: float, *, signed: bool = False) -> Message:
    sign = ("-" if round(share, 3) < 0 else "+") if signed else ""
    return Message("{sign}{number}%", sign=sign, number=decimal(abs(100 * share), 1))


def plays(ranked: Sequence[RankedPlay], played: object = None, *, language: str = "en") -> Table:
    """Plays, best first, with the player's chances after each."""
    best = ranked[0]
    rows, footnote = [], ""
    for each in ranked:
        win, gammon, _, lose_gammon, _ = each.probabilities
        cells = (
            name_of(each.play),
            decimal(each.equity, signed=True),
            "" if each is best else decimal(best.equity - each.equity),
            *map(percent, (win, gammon, lose_gammon)),
        )
        remark = note(each.play, best.play, played)
        if (each.plies < best.plies or each.level != best.level) and not remark:
            remark = Message("rough")
            footnote = Message("A rough figure comes from a shorter search than the best play had.")
        rows.append(Row(cells, remark))
    head = (
        Message("Play"),
        Message("Equity"),
        Message("Loss"),
        Message("Win"),
        Message("Win G"),
        Message("Lose G"),
    )
    return translated(Table(head, rows, footnote), language)


def cube(
    advice: CubeAdvice,
    doubler: str,
    played: object = None,
    equities: Mapping[CubeAction, float] | None = None,
    *,
    language: str = "en",
) -> Table:
    """The doubler's equity after each way that a cube decision can go: by default, the advice's."""
    best = advice.answer if advice.should_double else CubeAction.NO_DOUBLE
    rows = [
        Row((_CUBE_ROWS[action], decimal(equity, signed=True)), note(action, best, played))
        for action, equity in (equities or advice.equities).items()
        if action is not CubeAction.BEAVER or action in (advice.answer, played)
    ]
    head = (Message("Cube"), Message("Equity for {name}", name=doubler))
    return translated(Table(head, rows), language)


def choices(
    equities: Mapping[Choice, float], name: str, best: Choice, played: object, language: str
) -> Table:
    """The answers to a double or the choices about a resignation, for the player of this name."""
    rows = [
        Row((name_of(choice), decimal(equity, signed=True)), note(choice, best, played))
        for choice, equity in equities.items()
    ]
    head = (Message("Choice"), Message("Equity for {name}", name=name))
    return translated(Table(head, rows), language)


def cube_verdict(advice: CubeAdvice, doubler: str, *, language: str = "en") -> str:
    """What both players should do, and on a second line the chances that it rests on."""
    answer = name_of(advice.answer)
    if advice.should_double:
        verdict = Message("Double; the answer to a double is to {answer}.", answer=answer)
    elif advice.cube_is_dead:
        verdict = Message(
            "No double, because the cube is dead; the answer to a double is to {answer}.",
            answer=answer,
        )
    elif advice.no_double > advice.double_drop:
        verdict = Message(
            "Too good to double; the answer to a double is to {answer}.", answer=answer
        )
    else:
        verdict = Message("No double; the answer to a double is to {answer}.", answer=answer)
    win, gammon, _, lose_gammon, _ = map(percent, advice.probabilities)
    chances = Message(
        "{name} wins {win} of games, wins a gammon in {gammon} and loses one in {lose_gammon}.",
        name=doubler,
        win=win,
        gammon=gammon,
        lose_gammon=lose_gammon,
    )
    return f"{translate(verdict, language)}\n{translate(chances, language)}"


def grade(player: PlayerSummary) -> str:
    return _GRADES[player.grade] if player.grade else NOTHING


def totals(players: Sequence[PlayerSummary], names: Sequence[str], language: str) -> Table:
    """A column for each player. A row that says nothing of any of them is left out."""
    forms: dict[str, Callable[[PlayerSummary], str]] = {
        Message("PR"): rating,
        Message("Grade"): grade,
        Message("PR of plays"): lambda p: rating(p.rated_plays),
        Message("PR of the cube"): lambda p: rating(p.rated_cube),
        Message("Rated plays"): lambda p: str(p.rated_plays.decisions),
        Message("Rated cube decisions"): lambda p: str(p.rated_cube.decisions or NOTHING),
        Message("Error rate"): lambda p: decimal(p.error_rate, 1) if p.decisions else NOTHING,
        Message("Doubtful"): lambda p: str(p.doubtful),
        Message("Bad"): lambda p: str(p.bad),
        Message("Very bad"): lambda p: str(p.very_bad),
        Message("Lost by plays"): lambda p: _loss(p.play_loss, p.rated_plays.decisions),
        Message("Lost by the cube"): lambda p: _loss(p.cube_loss, p.rated_cube.decisions),
        Message("Lost by resignations"): lambda p: _loss(p.resignation_loss),
        Message("Luck"): lambda p: decimal(p.luck, signed=True) if p.luck else NOTHING,
        Message("Match chances lost"): lambda p: _chance(p.match_loss, signed=False),
        Message("Luck in match chances"): lambda p: _chance(p.match_luck or None, signed=True),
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


def by_plan(study: Study, language: str) -> Table:
    rows = []
    for plan, tally in study.by_plan.items():
        figure = rating(tally) if has_rating(study) else NOTHING
        rows.append(Row((_PLANS[plan], str(tally.decisions), decimal(tally.loss), figure)))
    head = (Message("Position"), Message("Decisions"), Message("Loss"), Message("PR"))
    return translated(Table(head, rows), language)


def rating(of: Tally | PlayerSummary) -> str:
    return decimal(of.rating, 1) if has_rating(of) else NOTHING


def name_of(choice: Choice) -> str:
    """A blocked roll is not called "pass" here, because for the cube that word means a drop."""
    if isinstance(choice, Play):
        return Message("no play") if choice.is_pass else str(choice)
    return _ACTIONS[choice]


def note(choice: object, best: object, played: object) -> str:
    return PLAYED if choice == played else BEST if choice == best else ""


def translated(table: Table, language: str) -> Table:
    """A table of messages as plain text."""

    def said(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(translate(cell, language) for cell in cells)

    rows = [Row(said(row.cells), translate(row.note, language)) for row in table.rows]
    return Table(said(table.head), rows, translate(table.footnote, language))


def _loss(loss: float, rated: int = 0) -> str:
    return decimal(loss) if rated or round(loss, 3) else NOTHING


def _chance(chance: float | None, *, signed: bool) -> str:
    return NOTHING if chance is None else percent(chance, signed=signed)


def _loss_and_mistakes(tally: Tally) -> str:
    if not tally.decisions:
        return NOTHING
    return Message("{loss} ({n})", loss=decimal(tally.loss), n=tally.mistakes)
