"""``hint`` and ``review``, and what else the command line asks of the coach."""

from argparse import Namespace
from pathlib import Path

from backgammon import draw
from backgammon._errors import BackgammonError, InvalidPositionError
from backgammon._game import Game
from backgammon._match import Match
from backgammon._state import GameState
from backgammon._win import Win
from backgammon.bots._evaluator import cubeless_equity
from backgammon.cli._console import OK, complain
from backgammon.cli._files import check_output, naming, write_new, write_output
from backgammon.cli._positions import read_state
from backgammon.coach import Coach, Review, Thresholds, _report, evaluate
from backgammon.coach import _report_tables as tables
from backgammon.coach._chances import turn_round
from backgammon.draw._names import printable
from backgammon.formats import json, mat
from backgammon.formats._encoding import decode
from backgammon.formats._files import read_bounded


def hint(arguments: Namespace) -> int:
    state = read_state(arguments)
    if state.dice is None and not state.is_over and (why := state._why_no_double()):
        raise BackgammonError(f"add a roll, such as 3-1: there is no cube decision, as {why}")
    advice = advise(state, arguments.plies, arguments.top)
    print(f"{draw.text(state)}\n\n{advice}")
    return OK


def advise(state: GameState, plies: int, top: int = 5) -> str:
    """The best plays if there are dice, and otherwise the cube decision."""
    coach = Coach(plies)
    if state.dice is not None:
        return str(tables.plays(coach.rank(state)[:top]))
    advice, doubler = coach.cube(state), str(state.turn)
    return f"{tables.cube(advice, doubler)}\n{tables.cube_verdict(advice, doubler)}"


def review(arguments: Namespace) -> int:
    thresholds = Thresholds(*arguments.thresholds or ())
    if arguments.output is not None:
        check_output(arguments.output, arguments.file)
    record = _load_record(arguments.file)
    with naming(arguments.file):
        verdict = Coach(arguments.plies).review(record, thresholds=thresholds)
    if arguments.text:
        print(verdict.to_text())
    elif arguments.output is None:
        publish(verdict, Path(f"{Path(arguments.file).stem}.html"))
    else:
        write_output(arguments.output, verdict.to_html())
        if arguments.output != "-":
            print(_report.summary(verdict), _pointer(Path(arguments.output)), sep="\n\n")
    return OK


def publish(verdict: Review, page: Path) -> None:
    """Print the summary, and write the page under the first free name like `page`."""
    print(_report.summary(verdict), end="\n\n")
    print(_pointer(write_new(page, verdict.to_html())))


def is_fair_resignation(state: GameState) -> bool:
    """Whether a computer should accept: playing on would not win noticeably more."""
    offer = state.resignation
    assert offer is not None
    winner = offer.player.opponent
    points = state.score[winner] + offer.win * state.cube.value
    if state.match_length is not None and points >= state.match_length:
        return True
    try:
        chances = evaluate([state.position])
    except InvalidPositionError:
        return True  # The coach cannot judge Hypergammon.
    equity = cubeless_equity(chances if winner is state.turn else turn_round(chances))[0]
    most = Win.BACKGAMMON if state.variant.backgammons else Win.GAMMON
    return bool(offer.win >= min(equity - 0.05, most))


def _pointer(page: Path) -> str:
    return f"To see each mistake on the board, open {printable(str(page))} in a browser."


def _load_record(path: str) -> Game | Match:
    """A save, by its name or by how it begins, or else a transcript."""

    def warn(problem: mat.Problem) -> None:
        complain(f"{path}: {problem}")

    with naming(path):
        content = read_bounded(path, json._SIZE_LIMIT, "a match")
        assert isinstance(content, bytes)
        if path.lower().endswith(".json") or decode(content).lstrip().startswith("{"):
            record: Game | Match = json.loads(content)
            return record
        return mat.loads(content, on_problem=warn)
