"""A review and a study as self-contained pages, and the data that their script shows."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from backgammon import draw
from backgammon._base.messages import Message
from backgammon._board import row
from backgammon._board.position import Play
from backgammon._display import dice_page
from backgammon._display.names import shorten
from backgammon._display.phrases import figure, stakes
from backgammon._display.table import Table
from backgammon._display.templates import environment
from backgammon._review import tables
from backgammon._review.decision import Choice, Decision, Mark
from backgammon._review.findings import (
    GRADES,
    Findings,
    GameSummary,
    StudyFindings,
    all_decisions,
    rating_of,
)
from backgammon._review.judging import cube_choices
from backgammon._review.tables import decimal
from backgammon._review.words import (
    MARKS,
    RECENT,
    Words,
    about,
    fence,
    id_of,
    label,
    matches,
    troubles,
    worst,
)
from backgammon._rules.action import CubeAction
from backgammon._rules.player import Player
from backgammon._rules.state import GameState, why_no_cube

if TYPE_CHECKING:
    import jinja2

NOBODY = -1


def of_review(review: Findings, language: str) -> str:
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


def of_study(study: StudyFindings, language: str) -> str:
    rated = [match for match in study.matches if match.decisions]
    dated = [match for match in rated if match.date]
    # A match with no date has no place among those that have one.
    shown = dated if len(dated) > 1 else rated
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
    """"decision", "quiet" for an obvious no-double, or "end" for the end of a game."""
    game: int
    move: int
    event: int
    player: int
    names: Sequence[str]
    score: Sequence[str]
    stakes: str
    turn: int
    board: str
    """The position's row, with a digit of base 36 for each number, 15 being added."""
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
    remarks: Sequence[str] = ()
    chances: Sequence[int] = ()
    """White's, in thousandths: to win the game, and to win the match if that is known."""
    quiz: Sequence[object] = ()
    """The question, where it is from, and for each option: its name, moves, mark and verdict."""


def _steps(review: Findings, words: Words) -> Iterator[Step]:
    decisions: dict[int, list[Decision]] = {game.number: [] for game in review.games}
    for decision in all_decisions(review):
        decisions[decision.game].append(decision)
    for game in review.games:
        yield from (_decision(decision, words) for decision in decisions[game.number])
        if decisions[game.number]:
            yield _end(game, decisions[game.number][-1], words)


def _question(decision: Decision, words: Words, source: str) -> Step:
    equities: dict[Choice, float] = {each.play: each.equity for each in decision.candidates}
    if decision.cube is None:
        # The order must not give the answer away.
        choices = sorted(equities, key=str)
    else:
        equities = cube_choices(decision.cube, decision.state)
        choices = list(equities)
    options = []
    for choice in choices:
        loss = round(equities[decision.best] - equities[choice], 3)
        verdict = Message("Right.")
        if loss > 0:
            verdict = Message(
                "{choice} loses {loss}. The best is {best}.",
                choice=words.choice(choice),
                loss=decimal(loss),
                best=words.choice(decision.best),
            )
        options.append((words.choice(choice), _moves(choice), int(loss <= 0), words.say(verdict)))
    return _decision(decision, words)._replace(quiz=(words.question(decision), source, options))


def _packed(steps: Sequence[Step]) -> dict[str, Any]:
    """The steps with each value written once, which halves the page.

    A list in `values` holds the indexes of its items, which come before it.
    """
    values: dict[object, int] = {}

    def index(value: object) -> int:
        key = tuple(map(index, value)) if isinstance(value, list | tuple) else value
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
        place=words.place(decision),
        player=decision.player.value,
        title=words.made(decision),
        mark=[None, *Mark].index(decision.mark),
        loss=words.say(decimal(-decision.loss)) if round(decision.loss, 3) else "",
        facts=words.facts(decision) if decision.mark else "",
        head=table.head,
        rows=_rows(decision, table, words),
        remarks=[*words.remarks(decision), *filter(None, [table.footnote])],
        chances=[
            round(1000 * (1 - each if decision.player is Player.BLACK else each))
            for each in chances
        ],
    )


def _rows(decision: Decision, table: Table, words: Words) -> list[Sequence[object]]:
    roles = {words.say(tables.BEST): "best", words.say(tables.PLAYED): "played"}
    moves = [_moves(each.play) for each in decision.candidates] or [""] * len(table.rows)
    return [
        (cells, note, roles.get(note, ""), each)
        for (cells, note), each in zip(table.rows, moves, strict=True)
    ]


def _end(game: GameSummary, last: Decision, words: Words) -> Step:
    state = replace(last.state, resignation=None, double_pending=False, beaver_pending=False)
    if isinstance(last.made, Play):
        state = replace(state, position=last.made.after, turn=state.turn.opponent, dice=None)
    place = words.say(Message("Game {game}", game=game.number))
    end = _board(state, words)._replace(game=game.number, event=last.event + 1)
    return end._replace(place=place, title=words.outcome(game))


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
        board="".join(np.base_repr(n + 15, 36) for n in row.unpack(bytes(state.position))),
        pips=state.position_for(Player.WHITE).pips,
        dice=tuple(state.dice or ()),
        cube=() if why_no_cube(state) else (state.cube.value, owner, int(state.double_pending)),
        id=id_of(state),
        title="",
    )


def _moves(choice: Choice) -> str:
    """A letter for each source and target, from "A" for off to "Z" for the bar."""
    moves = choice.moves if isinstance(choice, Play) else ()
    return "".join(chr(ord("A") + point) for move in moves for point in (move.source, move.target))
