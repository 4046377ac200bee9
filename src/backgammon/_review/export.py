"""A review and a study as plain data, as CSV and as SGF."""

import csv
import dataclasses
import io
import math
from collections.abc import Iterable, Mapping
from typing import Any

from backgammon._analysis import stored
from backgammon._analysis.stakes import has_match_chances
from backgammon._base.errors import BackgammonError, warn
from backgammon._board.position import Play
from backgammon._display.cells import as_cell
from backgammon._review import facts
from backgammon._review.decision import Decision, ResignAction, is_forced
from backgammon._review.findings import (
    GameSummary,
    PlayerSummary,
    Review,
    StudiedMatch,
    Study,
    Tally,
    all_decisions,
    has_rating,
)
from backgammon._review.judging import questions
from backgammon._review.words import OUR_COACH, PLAYS_ONLY, id_of
from backgammon._rules.advice import CubeAdvice, RankedPlay
from backgammon._rules.events import PositionSet
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.notes import Note
from backgammon.formats import sgf

_DECISION_COLUMNS = (
    "game move player name kind dice made best loss mark error is_rated counts luck win_chance"
    " match_chance match_loss match_luck plan level xgid is_analysed"
)
_MATCH_COLUMNS = "source date opponent rating decisions mistakes loss number"
_MOST_NAMED = 3


def of_review(review: Review) -> dict[str, Any]:
    return {
        "players": list(review.players),
        "date": review.date and review.date.isoformat(),
        "variant": review.variant.name,
        "match_length": review.match_length,
        "score": list(review.score),
        "plies": review.plies,
        "analysed_by": review.analysed_by,
        "unanalysed": review.unanalysed,
        "thresholds": dataclasses.asdict(review.thresholds),
        "totals": [_player(player, has_luck=_has_luck(review)) for player in review.totals],
        "games": [_game(game) for game in review.games],
        "decisions": _decisions(review),
        "oddities": [problem for _, problem in review.oddities],
    } | ({"plays_only": str(PLAYS_ONLY)} if review.plays_only else {})


def of_study(study: Study) -> dict[str, Any]:
    has_luck = study.luck != 0 or not all(match.analysed_by for match in study.matches)
    return _player(study, has_luck=has_luck) | {
        "margin": study.margin if math.isfinite(study.margin) else None,
        "plies": study.plies,
        "thresholds": dataclasses.asdict(study.thresholds),
        "matches": [_match(match) for match in study.matches],
        "by_plan": _tallies(study.by_plan),
        "worst": [_decision(d) | {"source": match.source} for match, d in study.worst],
        "skipped": list(map(str, study.skipped)),
        "oddities": list(map(str, study.oddities)),
        "absent": study.absent,
        "unanalysed": study.unanalysed,
    }


def study_as_csv(study: Study) -> str:
    return _csv(_MATCH_COLUMNS, map(_match, study.matches))


def as_csv(review: Review) -> str:
    rows = (row | {"name": review.players[row["player"]]} for row in _decisions(review))
    return _csv(_DECISION_COLUMNS, rows)


def as_sgf(review: Review, record: Match | Game) -> str:
    """The coach's analysis takes the place of any that the record's file had. Its comments stay."""
    if not isinstance(record, Match | Game):
        raise TypeError(f"SGF needs the reviewed Match or Game, not {type(record).__name__}")
    asked = [(q.game, q.event, q.state, q.made) for q in questions(record)]
    if asked != [(d.game, d.event, d.state, d.made) for d in all_decisions(review)]:
        raise BackgammonError("this is not the match that was reviewed, or it has changed since")
    kept = stored.with_program(record.notes, review.analysed_by or OUR_COACH)
    if review.analysed_by:  # The file has more candidates than a decision keeps.
        theirs = [dataclasses.replace(note, mark=None) for note in kept.decisions]
        ours = [Note(d.game, d.event, mark=d.mark.value) for d in review.decisions if d.mark]
    else:
        theirs = [Note(n.game, n.index, n.comment) for n in kept.decisions if n.comment]
        ours = [_note(decision) for decision in review.decisions]
    text = sgf.dumps(record, dataclasses.replace(kept, decisions=(*theirs, *ours)))
    if lost := list(filter(_is_left_out, all_decisions(review))):
        warn(_left_out(lost), UserWarning)
    return text


def _is_left_out(decision: Decision) -> bool:
    """SGF has no marks for resignations. In a match, it stores the cube as match chances."""
    if isinstance(decision.made, ResignAction):
        return bool(decision.mark)
    state = decision.state
    return bool(decision.cube and state.match_length) and not has_match_chances(state)


def _left_out(lost: list[Decision]) -> str:
    named = [f"game {d.game}, move {d.move} ({d.made})" for d in lost[:_MOST_NAMED]]
    more = f"; and {len(lost) - _MOST_NAMED:,} more" if lost[_MOST_NAMED:] else ""
    return f"analysis that SGF cannot hold is left out: {'; '.join(named)}{more}"


def _note(decision: Decision) -> Note:
    return Note(
        decision.game,
        decision.event,
        candidates=decision.candidates,
        cube=decision.cube,
        mark=decision.mark and decision.mark.value,
        luck=None if decision.cube else decision.luck,
    )


def _csv(columns: str, rows: Iterable[Mapping[str, Any]]) -> str:
    file = io.StringIO()
    writer = csv.DictWriter(file, columns.split(), extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return file.getvalue()


def _player(player: PlayerSummary, *, has_luck: bool) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(PlayerSummary)]
    return {name: getattr(player, name) for name in names} | {
        "luck": player.luck if has_luck else None,
        "match_luck": player.match_luck if has_luck else None,
        "rating": _rating(player),
        "grade": player.grade,
        "play_rating": _rating(player.rated_plays),
        "cube_rating": _rating(player.rated_cube),
        "rated_plays": _tally(player.rated_plays),
        "rated_cube": _tally(player.rated_cube),
        "by_error": _tallies(player.by_error),
    }


def _rating(of: Tally | PlayerSummary) -> float | None:
    return of.rating if has_rating(of) else None


def _tally(tally: Tally) -> dict[str, Any]:
    return {"decisions": tally.decisions, "mistakes": tally.mistakes, "loss": tally.loss}


def _tallies(tallies: Mapping[str, Tally]) -> dict[str, Any]:
    return {kind: _tally(tally) for kind, tally in tallies.items()}


def _has_luck(review: Review) -> bool:
    # A program may have stored its analysis without the luck.
    return not review.analysed_by or any(decision.luck for decision in review.decisions)


def _decisions(review: Review) -> list[dict[str, Any]]:
    has_luck = _has_luck(review)
    return [_decision(decision, has_luck=has_luck) for decision in all_decisions(review)]


def _decision(decision: Decision, *, has_luck: bool = True) -> dict[str, Any]:
    made, best, state, cube = decision.made, decision.best, decision.state, decision.cube
    kind = "resignation" if isinstance(made, ResignAction) else "cube"
    kind = "play" if isinstance(made, Play) else kind
    is_known = decision.is_analysed or (kind == "play" and is_forced(state))
    has_luck = has_luck and (decision.is_analysed or decision.luck != 0)
    differences = []
    if decision.mark and isinstance(made, Play) and isinstance(best, Play):
        differences = facts.differences(made, best)
    return {
        "game": decision.game,
        "move": decision.move,
        "event": decision.event,
        "player": decision.player.value,
        "kind": kind,
        "xgid": id_of(state),
        "plan": facts.plan_of(decision),
        "dice": state.dice and list(state.dice),
        "made": str(made),
        "best": str(best) if is_known else None,
        "loss": decision.loss if is_known else None,
        "mark": decision.mark and decision.mark.value,
        "error": decision.error,
        "level": decision.level,
        "is_analysed": decision.is_analysed,
        "facts": " ".join(differences) or None,
        "is_rated": decision.is_rated,
        "counts": decision.counts,
        "luck": decision.luck if has_luck else None,
        "win_chance": decision.win_chance,
        "match_chance": decision.match_chance,
        "match_loss": decision.match_loss if is_known else None,
        "match_luck": decision.match_luck if has_luck else None,
        "candidates": [_candidate(each) for each in decision.candidates],
        "cube": cube and _cube(cube),
        "answer": decision.answer and str(decision.answer),
        "offer": state.resignation and state.resignation.win.value,
        "play_on": decision.play_on,
    }


def _cube(advice: CubeAdvice) -> dict[str, Any]:
    names = "no_double double_take double_drop should_double should_take should_beaver"
    fields = {name: getattr(advice, name) for name in names.split()}
    return fields | {"probabilities": advice.probabilities._asdict()}


def _candidate(ranked: RankedPlay) -> dict[str, Any]:
    return {
        "play": str(ranked.play),
        "equity": ranked.equity,
        "probabilities": ranked.probabilities._asdict(),
        "plies": ranked.plies,
        "level": ranked.level,
    }


def _match(match: StudiedMatch) -> dict[str, Any]:
    return _tally(match) | {
        "source": match.source,
        "number": match.number,
        "date": match.date and match.date.isoformat(),
        "opponent": match.opponent,
        "analysed_by": match.analysed_by,
        "rating": _rating(match),
    }


def _game(game: GameSummary) -> dict[str, Any]:
    result = game.result
    return {
        "number": game.number,
        "score": list(game.score),
        "is_crawford": game.is_crawford,
        "result": result
        and {"winner": result.winner.value, "points": result.points, "ending": result.ending.value},
        "commitment": game.commitment,
        "seed": game.seed and game.seed.hex(),
        "player_seeds": list(game.player_seeds),
        "dice": list(game.dice),
        "start": game.start,
        "rulings": [
            {"move": each.move, "event": each.event, "xgid": id_of(each.state)}
            | {"kind": "board" if isinstance(each.made, PositionSet) else "result"}
            for each in game.rulings
        ],
    }


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_cell(value)
    if isinstance(value, list):
        # Dice: a spreadsheet would take "3-1" for a date.
        return "".join(map(str, value))
    return f"{value:z.4f}" if isinstance(value, float) else value
