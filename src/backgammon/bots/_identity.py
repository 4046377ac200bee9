"""Tells whether a bot or an evaluator is still the one whose games a store holds."""

import array
import collections
import contextlib
import dataclasses
import enum
import functools
import hashlib
import math
import os
import re
import sys
from collections.abc import Callable, Mapping, MutableSequence, Sequence, Set, ValuesView
from dataclasses import replace
from numbers import Number
from pathlib import PurePath
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from backgammon import features
from backgammon._base.copies import Template
from backgammon._board.position import Play
from backgammon._engine.evaluator import probabilities_from
from backgammon._engine.network import weights
from backgammon._engine.network.network import Network, evaluate
from backgammon._rules.state import GameState
from backgammon.bots._arena import seating
from backgammon.bots._bot import Bot
from backgammon.bots._memory import own_copy
from backgammon.bots._reach import PLAIN, Reach, instructions
from backgammon.bots._runner import CANNOT_PLAY, BotError
from backgammon.bots._settings import Settings

Answers: TypeAlias = list[list[str]]

# A repr may hold an object's address, which differs from run to run.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
# In the directory of a ZIP archive, the byte that names the system that wrote an entry.
_ZIP_SYSTEM = re.compile(rb"(?<=PK\x01\x02.)[\0\3]", re.DOTALL)
_WINDOWS, _UNIX = b"\0", b"\3"
_ITEMS_NOTED = 10_000
_COLLECTIONS, _DEEPEST = (Mapping, Set, MutableSequence, tuple, ValuesView), 50
# The methods that give the weights of a model, in PyTorch and in Keras.
_WEIGHTS = "state_dict", "get_weights"
_IMPORTED = " in an imported module"
# A prime, so that a bot that counts its turns does not answer both rounds alike by chance.
_PLAYS = 41
# Another machine may round an evaluator's chances differently.
_SAME_CHANCE = 0.001


def label(bot: Bot) -> str:
    """The bot's repr, and a digest of a user's network, which may have been trained further."""
    return _label(bot, _digest_of_weights)


def labels_of_format_1(bot: Bot) -> set[str]:
    """Release 2.0 took the digest of a network's whole file, which differs between systems."""

    def written_on(system: bytes) -> str:
        return _label(bot, lambda file: _digest(_ZIP_SYSTEM.sub(system, file)))

    return {_label(bot, _digest), written_on(_WINDOWS), written_on(_UNIX)}


def _label(bot: Bot, digest: Callable[[bytes], str]) -> str:
    text = _ADDRESS.sub("", repr(bot))
    if spec := vars(bot).get("_made_from"):  # Set by the command line.
        text += f" from {spec}"
    for part in getattr(bot, "evaluator", None), *vars(bot).values():
        if isinstance(part, Network) and part is not evaluate:
            return f"{text} with the network {digest(part._content)}"  # noqa: SLF001
    return text


def observe(settings: Settings, given: Bot | Template[Bot]) -> dict[str, Any]:
    """The "answers" and "parts" of a copy of the bot, without any part that answering changes.

    If the bot cannot play, it has no answers, and "error" says why.
    """
    bot: Any = given
    with contextlib.suppress(BotError):  # If it cannot be copied, the original answers.
        if isinstance(given, Template) or not settings.move_seconds:
            bot = own_copy(given)
    before = _parts(bot)
    try:
        rounds = _answers(settings, bot)
    except BotError as error:
        if error.code != CANNOT_PLAY:
            raise
        return {"parts": dict(before.items() & _parts(bot).items()), "answers": [], "error": error}
    after = _parts(bot)
    if imported := {name for name in after.keys() - before.keys() if name.endswith(_IMPORTED)}:
        # Answering has loaded a module. Answering again shows which of its values stay the same.
        before |= {name: after[name] for name in imported}
        _answers(settings, bot)
        after = _parts(bot)
    return {"parts": dict(before.items() & after.items()), "answers": rounds}


def _parts(bot: Bot) -> dict[str, str]:
    """Digests of the user's code, and of each variable that it reads."""
    reach, found = Reach(bot, _ITEMS_NOTED), collections.defaultdict(list)
    text_of = functools.partial(_text, {})
    found["its repr"] = [text_of(bot)]
    for (_, name), variable, value in reach.slots(reach.keys):
        found[variable].append(f"{text_of(name)}: {text_of(value)}")
    for _, part in reach.parts:
        if isinstance(part, FunctionType) and reach.is_users(part):
            # Bytecode differs between Python versions, so the name includes the version.
            name = f"the code of {part.__code__.co_qualname} ({sys.implementation.cache_tag})"
            steps = [(step.opname, step.argval) for step in instructions(part.__code__)]
            found[name].append(text_of(tuple(steps)))
    for name, text in reach.imported_code():
        found[f"the source of {name} ({sys.implementation.cache_tag})"] = [text]
    if modules := reach.loaded_modules():
        # These have labels of their own, as another run may not have loaded the modules.
        wider = Reach(bot, _ITEMS_NOTED, modules)
        for (_, name), variable, value in wider.slots(wider.keys.keys() - reach.keys.keys()):
            found[variable + _IMPORTED].append(f"{text_of(name)}: {text_of(value)}")
    return {name: _digest(repr(sorted({*texts})).encode()) for name, texts in found.items()}


def _text(seen: dict[int, tuple[object, str]], value: object, depth: int = 0) -> str:
    """A text for the value, the same in every run. Most objects are described by their slots.

    `seen` has each container so far, with its text, by its id.
    """
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return _digest(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
    if isinstance(value, bytes | bytearray | memoryview | array.array):
        return _digest(bytes(value))
    if isinstance(value, range | slice):
        return str([_text(seen, each, depth + 1) for each in (value.start, value.stop, value.step)])
    # `Reach` lists only the first items of a container, and only of the built-in kinds.
    if isinstance(value, _COLLECTIONS) and value is not os.environ and depth < _DEEPEST:
        if id(value) not in seen:
            seen[id(value)] = value, ""  # It may hold itself.
            items = value.items() if isinstance(value, Mapping) else value
            texts = [_text(seen, item, depth + 1) for item in items]
            texts = sorted(texts) if isinstance(value, Set) else texts
            seen[id(value)] = value, _digest(str(texts).encode())
        return seen[id(value)][1]
    if isinstance(value, Bot) and not dataclasses.is_dataclass(value):
        return label(value) + _numbers(seen, value, depth)
    if isinstance(value, Network) and value is not evaluate:
        return _digest_of_weights(value._content)  # noqa: SLF001
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, enum.Enum):
        return f"{value.name} {_text(seen, value.value, depth + 1)}"
    return str(value) if isinstance(value, (*PLAIN, Number)) else _numbers(seen, value, depth)


def _numbers(seen: dict[int, tuple[object, str]], value: Any, depth: int) -> str:
    """A text for a tensor or a model of another library, and "" for any other object."""
    kind = type(value)
    with contextlib.suppress(Exception):  # A method of that name may have another purpose.
        if hasattr(kind, "__array__"):
            # `tolist` also reads a tensor that is on a GPU, or is being trained.
            is_listed = hasattr(kind, "tolist") and not isinstance(value, np.ndarray)
            numbers = np.asarray(value.tolist() if is_listed else value)
            return _text(seen, [*numbers.flat] if numbers.dtype.hasobject else numbers, depth + 1)
        for name in _WEIGHTS:
            if hasattr(kind, name):
                return _text(seen, getattr(value, name)(), depth + 1)
    return ""


def _answers(settings: Settings, bot: Bot) -> Answers:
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

    if not new:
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
    return len(features.blots(play.after.flip())), _digest(chance + bytes(play.after))


def _digest_of_weights(file: bytes) -> str:
    """Of the arrays alone, as the archive around them differs between systems and Pythons."""
    arrays = sorted(weights.loads(file).items())
    return _digest(b"".join(f"{name}{a.shape}".encode() + a.tobytes() for name, a in arrays))


def _digest(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
