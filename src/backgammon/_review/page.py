"""A review and a study as self-contained pages, and the data that their script shows."""

import functools
import json
import string
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from backgammon import draw
from backgammon._base.messages import Message
from backgammon._board import row
from backgammon._board.draft import Draft
from backgammon._board.moves import Leg
from backgammon._board.position import Play, Position
from backgammon._display import dice_page, notebook
from backgammon._display.names import shorten
from backgammon._display.phrases import decimal, figure, stakes
from backgammon._display.table import Table
from backgammon._display.templates import environment
from backgammon._review import tables
from backgammon._review.decision import Choice, Decision, Mark
from backgammon._review.findings import (
    GRADES,
    GameSummary,
    Review,
    Study,
    all_decisions,
    has_rating,
    rating_of,
)
from backgammon._review.judging import chances_after, cube_choices
from backgammon._review.words import (
    MARKS,
    RECENT,
    Words,
    about,
    fence,
    id_of,
    illegal_legs,
    labeller,
    matches,
    troubles,
    worst,
)
from backgammon._rules.action import CubeAction
from backgammon._rules.events import PositionSet
from backgammon._rules.player import DEFAULT_NAMES, Player
from backgammon._rules.state import GameState, why_no_cube

if TYPE_CHECKING:
    import jinja2

NOBODY = -1
_BASE_36 = string.digits + string.ascii_uppercase


def of_review(review: Review, language: str) -> str:
    words = Words(review.players, language, fenced=True)
    return _render(
        "review.html",
        language,
        list(_steps(review, words)),
        review=review,
        words=words,
        worst=worst(review),
        has_cube=review.variant.cube,
    )


def of_study(study: Study, language: str) -> str:
    rated = [match for match in study.matches if has_rating(match)]
    dated = [match for match in rated if match.date]
    # Matches with no date cannot be placed in a graph of dated ones.
    shown = dated if len(dated) > 1 else rated
    label = labeller(study.matches)
    return _render(
        "study.html",
        language,
        [_question(d, Words(m.players, language, fenced=True), label(m)) for m, d in study.worst],
        study=study,
        name=fence(shorten(study.name, 40)),
        about=about(study, language),
        troubles=troubles(study, language),
        matches=matches(study.matches, language),
        shown=shown,
        undated=len(rated) - len(shown),
        trend=[rating_of(shown[max(i + 1 - RECENT, 0) : i + 1]) for i in range(len(shown))],
        label=label,
        has_cube=any(match.variant.cube for match in study.matches),
    )


def of_decision(decision: Decision) -> str:
    """For a notebook: the board with what was played, and the table of choices."""
    words, made = Words(DEFAULT_NAMES, "en"), decision.made
    place, name = words.place(decision.game, decision.move), words.names[decision.player]
    play = made if isinstance(made, Play) else None
    best = decision.best if isinstance(decision.best, Play) and decision.loss else None
    return notebook.html(
        words.line(decision) if decision.mark else f"{place}, {name}, {words.made(decision)}",
        draw.svg(decision.state, play, decision.player, second_play=best),
        words.table(decision) if decision.is_analysed else "",
        words.facts(decision) if decision.mark else "",
        "\n".join(words.remarks(decision)),
    )


def _render(template: str, language: str, steps: Sequence["Step"], **values: object) -> str:
    page = _environment(language).get_template(template)
    return page.render(values, steps=steps and _packed(steps))


@functools.cache
def _environment(language: str) -> "jinja2.Environment":
    names = {"GRADES": GRADES, "MARKS": MARKS, "RECENT": RECENT, "decimal": decimal}
    modules = {"checker": dice_page, "draw": draw, "tables": tables}
    return environment(language, "backgammon._review.pages", **names, **modules)


class Step(NamedTuple):
    """The script reads these fields by name. All text is translated."""

    kind: str
    """"decision", "quiet" for an obvious no-double, "set" for a board that no legal play gave, or
    "end" for the end of a game."""
    game: int
    move: int
    event: int
    player: int
    names: Sequence[str]
    score: Sequence[str]
    stakes: str
    turn: int
    board: str
    """The position's row: each number plus 15, as one digit of base 36."""
    pips: Sequence[int]
    dice: Sequence[int]
    cube: Sequence[int]
    """Its value, its owner, and whether it is on offer. Empty where the game has no cube."""
    id: str
    title: str
    place: str = ""
    mark: int = 0
    loss: str = ""
    facts: str = ""
    head: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    """For each choice: its cells, its note, "best" or "played", and its moves."""
    moves: str = ""
    """Those of a play that has no choices: an illegal one, or one with no stored analysis."""
    remarks: Sequence[str] = ()
    chances: Sequence[int] = ()
    """White's, in thousandths: to win the game, and to win the match if that is known."""
    quiz: Sequence[object] = ()
    """The question, its source, and its options.

    Each option has a name, the board after its play, whether it is right, and a verdict. A question
    about a play also has a draft as JSON, and the verdict on any play that is not listed.
    """


def _steps(review: Review, words: Words) -> Iterator[Step]:
    steps: dict[int, list[Step]] = {game.number: [] for game in review.games}
    for decision in all_decisions(review):
        steps[decision.game].append(_decision(decision, words))
    for game in review.games:
        own = [*steps[game.number], *_boards_set(review, game, words)]
        if own or words.ending(review, game):
            yield from sorted(own, key=lambda step: step.event)
            yield _end(review, game, max((step.event + 1 for step in own), default=0), words)


def _question(decision: Decision, words: Words, source: str) -> Step:
    state, best = decision.state, words.choice(decision.best)
    equities: dict[Choice, float] = {each.play: each.equity for each in decision.candidates}
    if decision.cube is None:
        equities |= dict.fromkeys(decision.also_best, equities[decision.best])
    else:
        equities = cube_choices(decision.cube, state)
    options = []
    for choice, equity in equities.items():
        name, loss = words.choice(choice), round(equities[decision.best] - equity, 3)
        verdict = Message("Right.")
        if loss > 0:
            verdict = Message(
                "{choice} loses {loss}. The best is {best}.",
                choice=name,
                loss=decimal(loss),
                best=best,
            )
        after = _digits(choice.after.flip()) if isinstance(choice, Play) else ""
        options.append((name, after, int(loss <= 0), words.say(verdict)))
    quiz: list[object] = [words.question(decision), source, options]
    if state.dice is not None:
        other = Message("not among the best plays. The best is {best}.", best=best)
        quiz += [json.dumps(Draft(state.position, state.dice).view()), words.say(other)]
    return _decision(decision, words)._replace(quiz=quiz)


def _packed(steps: Sequence[Step]) -> dict[str, Any]:
    """The steps with each value written once, which halves the page.

    A list in `values` holds the indexes of its items, which come before it.
    """
    values: dict[object, int] = {}

    def index(value: object) -> int:
        key = tuple(map(index, value)) if isinstance(value, (list, tuple)) else value
        return values.setdefault(key, len(values))

    root = index(steps)
    return {"fields": Step._fields, "values": list(values), "root": root}


def _decision(decision: Decision, words: Words) -> Step:
    table = words.table(decision)
    is_quiet = decision.made is CubeAction.NO_DOUBLE and not (decision.is_rated or decision.mark)
    chances = [each for each in (decision.win_chance, decision.match_chance) if each is not None]
    return _board(decision.state, words)._replace(
        kind="quiet" if is_quiet else "decision",
        game=decision.game,
        move=decision.move,
        event=decision.event,
        place=words.place(decision.game, decision.move),
        player=decision.player.value,
        title=words.made(decision),
        mark=[None, *Mark].index(decision.mark),
        loss=words.say(decimal(-decision.loss)) if round(decision.loss, 3) else "",
        facts=words.facts(decision) if decision.mark else "",
        head=table.head,
        rows=_rows(decision, table, words),
        moves="" if decision.is_analysed else _moves(decision.made),
        remarks=[*words.remarks(decision), *filter(None, [table.footnote])],
        chances=[
            round(1000 * (1 - each if decision.player is Player.BLACK else each))
            for each in chances
        ],
    )


def _rows(decision: Decision, table: Table, words: Words) -> list[Sequence[object]]:
    roles = {words.say(tables.BEST): "best", words.say(tables.PLAYED): "played"}
    moves = [_moves(each.play) for each in decision.candidates]
    return [
        (cells, note, roles.get(note, ""), each)
        for (cells, note), each in zip(table.rows, moves or [""] * len(table.rows), strict=True)
    ]


def _boards_set(review: Review, game: GameSummary, words: Words) -> Iterator[Step]:
    for ruling in game.rulings:
        if isinstance(ruling.made, PositionSet):
            yield _board(ruling.state, words)._replace(
                kind="set",
                game=game.number,
                move=ruling.move,
                event=ruling.event,
                place=words.place(game.number, ruling.move),
                player=ruling.made.player.value,
                title=words.board_change(ruling),
                facts=words.ruling(review, game, ruling),
                moves=_letters(illegal_legs(ruling)),
            )


def _end(review: Review, game: GameSummary, event: int, words: Words) -> Step:
    return _board(game.state, words)._replace(
        game=game.number,
        event=event,
        place=words.say(Message("Game {game}", game=game.number)),
        title=words.outcome(game),
        facts=words.ending(review, game),
        chances=[round(1000 * each) for each in chances_after(game.state)],
    )


def _board(state: GameState, words: Words) -> Step:
    owner = NOBODY if state.cube.owner is None else state.cube.owner.value
    has_score = state.match_length is not None or any(state.score)
    return Step(
        kind="end",
        game=0,
        move=0,
        event=0,
        player=NOBODY,
        names=words.names,
        score=[figure(points) for points in state.score] if has_score else (),
        stakes=words.say(stakes(state.variant, state.match_length, state.is_crawford)),
        turn=state.turn.value,
        board=_digits(state.position),
        pips=state.position_for(Player.WHITE).pips,
        dice=tuple(state.dice or ()),
        cube=() if why_no_cube(state) else (state.cube.value, owner, int(state.double_pending)),
        id=id_of(state),
        title="",
    )


def _digits(position: Position) -> str:
    return "".join([_BASE_36[n + 15] for n in row.unpack(bytes(position))])


def _moves(choice: Choice) -> str:
    return _letters(move[:2] for move in choice.moves) if isinstance(choice, Play) else ""


def _letters(legs: Iterable[Leg]) -> str:
    """A letter for each source and target, from "A" for off to "Z" for the bar."""
    return "".join(chr(ord("A") + point) for leg in legs for point in leg)
