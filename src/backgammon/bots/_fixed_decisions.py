"""The fixed decisions and boards by which a store compares bots, and evaluators of luck."""

import functools
import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from backgammon import features
from backgammon._board.position import Play
from backgammon._engine.evaluator import probabilities_from
from backgammon._rules.state import GameState
from backgammon.bots._arena import seating
from backgammon.bots._bot import Bot
from backgammon.bots._runner import CANNOT_PLAY, BotError
from backgammon.bots._settings import Settings
from backgammon.bots._texts import digest

Answers: TypeAlias = list[list[str]]

# A prime, so that a bot that counts its turns does not answer both rounds alike by chance.
_PLAYS = 41
# Another machine may round an evaluator's chances differently.
_SAME_CHANCE = 0.001


def answers(settings: Settings, bot: Bot) -> Answers:
    """What the bot does in some fixed decisions, in each of two rounds.

    After a fault, that fault stands for the rest of the round's answers. These are not real games,
    so it is not reported.
    """
    states, rounds = _decisions(settings), []
    with seating([bot], settings.move_seconds) as (seat_for,):
        for _ in range(2):
            seat, moves = seat_for("before the games", 0), []
            seat.set_up(settings.rules)
            try:
                for state in states:
                    move = seat.ask(state)
                    moves.append(move.after.id if isinstance(move, Play) else move.value)
            except BotError as error:
                if error.code == CANNOT_PLAY:
                    raise
                moves += ["fault"] * (len(states) - len(moves))
            rounds.append(moves)
    return rounds


def answers_differ(old: Answers, new: Answers) -> bool:
    """Whether the answers differ by more than the bot's own two rounds do."""

    def count(one: Sequence[str], other: Sequence[str]) -> int:
        return sum(a != b for a, b in zip(one, other, strict=False))

    if not (old and new):
        return False
    within, between = count(*old) + count(*new), sum(map(count, old, new))
    return between > (within and within + 3 * math.sqrt(within + between))


def luck_chances(settings: Settings) -> list[Any]:
    """What the evaluator of luck gives for some fixed boards, in each of two rounds."""
    if settings.luck is None:
        return []
    boards = np.array([state.position for state in _decisions(settings)[:_PLAYS]])
    try:
        return [probabilities_from(settings.luck, boards.copy()).tolist() for _ in range(2)]
    except Exception:
        return []  # The first game reports the failure.


def chances_differ(old: list[Any], new: list[Any]) -> bool:
    """Whether the chances differ by far more than the evaluator's own two rounds do."""
    if not (old and new):
        return False
    within = max(np.abs(np.subtract(*rounds)).max() for rounds in (old, new))
    return bool(np.abs(np.subtract(old, new)).max() > _SAME_CHANCE + 3 * within)


def _decisions(settings: Settings) -> list[GameState]:
    """Plays from all stages of four games, and some cube decisions. Stores rely on this list."""
    rules, length, played = settings.rules, settings.match_length, []
    for game in range(4):
        score = (game % length, game // 2 % length) if length else (0, 0)
        state = GameState(rules.start, score=score, match_length=length, variant=rules)
        for turn in range(200):
            chance = hashlib.sha256(f"{game}:{turn}".encode()).digest()
            state = state.after((chance[0] % 6 + 1, chance[1] % 6 + 1))
            if len(plays := state.legal_plays()) > 1:
                played.append(state)
            state = state.after(min(plays, key=functools.partial(_carelessness, chance)))
            if state.is_over:
                break
    count = min(len(played), _PLAYS)
    plays_asked = [played[(index + 1) * len(played) // count - 1] for index in range(count)]
    before = [replace(state, dice=None) for state in plays_asked]
    doubles = [state for state in before if state.can_double and not state.cube_is_dead]
    takes = [replace(state, double_pending=True) for state in doubles[1::2]]
    return [*plays_asked, *doubles[::2], *takes]


def _carelessness(chance: bytes, play: Play) -> tuple[int, str]:
    return len(features.blots(play.after.flip())), digest(chance + bytes(play.after))
