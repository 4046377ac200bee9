"""Reads a file of labelled decisions: one JSON object on each line."""

import bz2
import dataclasses
import functools
import gzip
import io
import json
import lzma
import os
import zlib
from typing import Any

from backgammon._analysis import rating
from backgammon._analysis.plans import game_plan
from backgammon._base.errors import BackgammonError, FormatError, quote
from backgammon._base.files import read_bounded
from backgammon._rules.action import CubeAction
from backgammon._rules.state import GameState, Phase
from backgammon._rules.variant import BACKGAMMON, without_cube
from backgammon.formats import xgid

MAX_BYTES = 100_000_000
_MAX_EQUITY = 1000
_WHAT = "a file of decisions"
_CUBELESS = without_cube(BACKGAMMON)
_PACKERS = {b"\xfd7": lzma, b"\x1f\x8b": gzip, b"BZ": bz2}


@dataclasses.dataclass(frozen=True)
class Question:
    """One decision for a bot: a play, whether to double, or whether to take."""

    line: int
    state: GameState
    plan: str
    losses: dict[str, float]
    """The equity lost by each answer. The key of a play is the Position ID of its result."""

    @functools.cached_property
    def row(self) -> dict[str, Any]:
        """What a benchmark's table says of it, whatever the bot."""
        state, best = self.state, min(self.losses, key=self.losses.__getitem__)
        kind = "take" if state.double_pending else "double"
        if state.dice is not None:
            kind = "play"
            best = next(str(play) for play in state.legal_plays() if play.after.id == best)
        place = {"line": self.line, "xgid": xgid.dumps(state), "plan": self.plan}
        return {**place, "kind": kind, "best": best}


def read(path: str | os.PathLike[str], cubeless: bool) -> list[list[Question]]:
    """The questions of each line that has any. A bad line is a `FormatError` that names it."""
    lines = []
    name = os.fspath(path)
    for number, line in enumerate(io.StringIO(_text(path), newline=None), 1):
        try:
            if not line.isspace() and (questions := _questions(number, _record(line), cubeless)):
                lines.append(questions)
        except BackgammonError as error:
            raise FormatError(f"{name}, line {number}: {error}") from None
    if not lines:
        raise FormatError(f"{name} holds no {'plays' if cubeless else 'decisions'} that count")
    return lines


def _text(path: str | os.PathLike[str]) -> str:
    content = read_bounded(path, MAX_BYTES, _WHAT)
    assert isinstance(content, bytes)
    if packer := _PACKERS.get(content[:2]):
        try:
            content = read_bounded(packer.open(io.BytesIO(content)), MAX_BYTES, _WHAT)
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise FormatError(f"{os.fspath(path)} cannot be unpacked: {error}") from None
        assert isinstance(content, bytes)
    return content.decode(json.detect_encoding(content), "replace").rstrip()


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"not JSON: {getattr(error, 'msg', error)}") from None
    if not isinstance(record, dict) or not isinstance(record.get("xgid"), str):
        raise FormatError('each line must be a JSON object with an "xgid"')
    return record


def _questions(number: int, record: dict[str, Any], cubeless: bool) -> list[Question]:
    state = dataclasses.replace(xgid.loads(record["xgid"]), double_pending=False)
    plan = record.get("plan") or game_plan(state.position)
    if not isinstance(plan, str) or not plan.isprintable():
        raise FormatError(f'"plan" must be a name, not {quote(plan)}')
    if record.get("plays") is not None:
        losses = _play_losses(state, record["plays"], cubeless)
        if cubeless:
            if len(losses) == len(state.legal_plays()) and not rating.play_counts(losses.values()):
                return []
            state = GameState(state.position, state.turn, dice=state.dice, variant=_CUBELESS)
        return [Question(number, state, plan, losses)]

    no_double, take, drop = _cube_equities(state, record)
    equities = {CubeAction.NO_DOUBLE: no_double, CubeAction.TAKE: take, CubeAction.DROP: drop}
    is_double = min(take, drop) > no_double
    counts = record.get("counts", [rating.no_double_counts(no_double, take, drop), is_double])
    if counts not in ([True, True], [True, False], [False, True], [False, False]):
        raise FormatError(f'"counts" must be a list of two booleans, not {quote(counts)}')
    doubled = dataclasses.replace(state, double_pending=True)
    return [
        Question(number, each, plan, _cube_losses(each, equities))
        for each, counted in zip((state, doubled), counts, strict=True)
        if counted and not cubeless
    ]


def _cube_losses(state: GameState, equities: dict[CubeAction, float]) -> dict[str, float]:
    choices = rating.cube_choices(equities, is_answer=state.double_pending)
    return {choice.value: rating.loss(choices, choice) for choice in choices}


def _play_losses(state: GameState, plays: object, cubeless: bool) -> dict[str, float]:
    if state.phase is not Phase.PLAY:
        raise FormatError('"plays" needs an XGID with dice to play')
    if not isinstance(plays, dict) or not plays:
        raise FormatError('"plays" must give the losses for at least one Position ID')
    legal = {play.after.id for play in state.legal_plays()}
    losses = {}
    for position_id, pair in plays.items():
        if position_id not in legal:
            raise FormatError(f"no play of {state.dice} leads to {quote(position_id)}")
        losses[position_id] = _equities(pair, 2, position_id)[cubeless]
        if losses[position_id] < 0:
            raise FormatError(f"the loss of {position_id} cannot be negative")
    return losses


def _cube_equities(state: GameState, record: dict[str, Any]) -> list[float]:
    if record.get("cube") is not None:
        equities = _equities(record["cube"], 3, '"cube"')
        if round(equities[2], 3) != 1:
            raise FormatError(f'"cube" must be scaled so that a drop is 1, not {equities[2]}')
    elif "no_double" in record:
        pair = [record["no_double"], record.get("double_take")]
        equities = [*_equities(pair, 2, '"no_double" and "double_take"'), 1.0]
    else:
        raise FormatError('each line needs "plays" or "cube"')
    if not state.can_double:
        raise FormatError("a cube decision needs an XGID in which the player on roll may double")
    return equities


def _equities(value: object, count: int, what: str) -> list[float]:
    if (
        isinstance(value, list)
        and len(value) == count
        and all(type(each) in (int, float) and abs(each) <= _MAX_EQUITY for each in value)
    ):
        return value
    raise FormatError(f"expected {count} equities for {what}, not {quote(value)}")
