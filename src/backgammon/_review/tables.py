"""Ranked plays and cube advice as tables."""

from collections.abc import Sequence

from backgammon._analysis.advice import CubeAction, CubeAdvice, RankedPlay
from backgammon._base.messages import Message, translate
from backgammon._board.position import Play
from backgammon._display.table import Row, Table
from backgammon._review.figures import decimal, percent

CUBE_ACTIONS = {
    CubeAction.NO_DOUBLE: Message("no double"),
    CubeAction.DOUBLE: Message("double"),
    CubeAction.TAKE: Message("take"),
    CubeAction.DROP: Message("drop"),
    CubeAction.BEAVER: Message("beaver"),
}
BEST, PLAYED = Message("best"), Message("played")

_CUBE_ROWS = {
    CubeAction.NO_DOUBLE: Message("No double"),
    CubeAction.TAKE: Message("Double, take"),
    CubeAction.DROP: Message("Double, drop"),
    CubeAction.BEAVER: Message("Double, beaver"),
}


def plays(ranked: Sequence[RankedPlay], played: object = None, *, language: str = "en") -> Table:
    """Plays, best first, with the player's chances after each."""
    best = ranked[0]
    rows, footnote = [], ""
    for each in ranked:
        win, gammon, _, lose_gammon, _ = each.probabilities
        cells = (
            notation(each.play),
            decimal(each.equity, signed=True),
            "" if each is best else decimal(best.equity - each.equity),
            *map(percent, (win, gammon, lose_gammon)),
        )
        remark = note(each.play, best.play, played)
        if each.plies < best.plies and not remark:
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


def cube(advice: CubeAdvice, doubler: str, played: object = None, *, language: str = "en") -> Table:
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
    rows = [
        Row((_CUBE_ROWS[action], decimal(equity, signed=True)), note(action, best, played))
        for action, equity in equities.items()
    ]
    head = (Message("Cube"), Message("Equity for {name}", name=doubler))
    return translated(Table(head, rows), language)


def cube_verdict(advice: CubeAdvice, doubler: str, *, language: str = "en") -> str:
    """What both players should do, and on a second line the chances that it rests on."""
    answer = CUBE_ACTIONS[_right_answer(advice)]
    if advice.should_double:
        verdict = Message("Double; the answer to a double is to {answer}.", answer=answer)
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


def notation(play: Play) -> str:
    """A blocked roll is not called "pass" here, which beside the cube would mean a drop."""
    return Message("no play") if play.is_pass else str(play)


def note(choice: object, best: object, played: object) -> str:
    return PLAYED if choice == played else BEST if choice == best else ""


def translated(table: Table, language: str) -> Table:
    """A table of messages as plain text."""

    def said(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(translate(cell, language) for cell in cells)

    rows = [Row(said(row.cells), translate(row.note, language)) for row in table.rows]
    return Table(said(table.head), rows, translate(table.footnote, language))


def _right_answer(advice: CubeAdvice) -> CubeAction:
    if advice.should_beaver:
        return CubeAction.BEAVER
    return CubeAction.TAKE if advice.should_take else CubeAction.DROP
