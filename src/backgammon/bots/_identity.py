"""Tells whether a bot or an evaluator is still the one whose games a store holds."""

import array
import collections
import contextlib
import copyreg
import ctypes
import dataclasses
import enum
import functools
import hashlib
import io
import itertools
import math
import os
import pickle
import random
import re
import sys
from collections.abc import Callable, Iterable, Mapping, MutableSequence, Sequence, Set, ValuesView
from dataclasses import replace
from numbers import Number
from pathlib import PurePath
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from backgammon import features
from backgammon._base.copies import Template
from backgammon._base.errors import repr_of
from backgammon._board.position import Play
from backgammon._engine.evaluator import probabilities_from
from backgammon._engine.network import weights
from backgammon._engine.network.network import Network, evaluate
from backgammon._rules.dice_sources import RandomDice
from backgammon._rules.fair_dice import FairDice
from backgammon._rules.state import GameState
from backgammon.bots._arena import seating
from backgammon.bots._bot import Bot
from backgammon.bots._memory import fresh_variables, stand_in
from backgammon.bots._named_files import NamedFiles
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
# If answering changes more numbers of an array, it is taken for a buffer. Its other numbers may be
# left over from `numpy.empty`.
_MOST_COUNTERS = 8
_COLLECTIONS, _DEEPEST = (Mapping, Set, MutableSequence, tuple, ValuesView), 50
# A subclass may hold more than its numbers, such as a mask.
_ARRAYS = np.ndarray, np.memmap
# The methods that give the weights of a model, in PyTorch and in Keras.
_WEIGHTS = "state_dict", "get_weights"
# Without a seed, their state differs in every run.
_GENERATORS = random.Random, np.random.Generator, np.random.RandomState, RandomDice, FairDice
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
    text = _ADDRESS.sub("", repr_of(bot))
    if spec := vars(bot).get("_made_from"):  # Set by the command line.
        text += f" from {spec}"
    for part in getattr(bot, "evaluator", None), *vars(bot).values():
        if isinstance(part, Network) and part is not evaluate:
            return f"{text} with the network {digest(part._content)}"  # noqa: SLF001
    return text


def observe(settings: Settings, given: Bot | Template[Bot]) -> dict[str, Any]:
    """The "answers" and "parts" of a copy of the bot, without any part that answering changes.

    For each such part that is fresh, "items" has the items which answering left as they were.

    If the bot cannot play, it has no answers, and "error" says why. It has none either if it cannot
    be copied and asking might change it.
    """
    seen: dict[str, Any] = {"answers": [], "items": {}}
    with stand_in(given, is_sent=settings.move_seconds is not None) as bot:
        if bot is None:
            assert isinstance(given, Bot)
            return seen | {"parts": _parts(given)}
        before, files = _parts(bot), NamedFiles(Reach(bot, _ITEMS_NOTED))
        items = _items(bot, fresh(bot))
        try:
            seen["answers"] = _answers(settings, bot)
        except BotError as error:
            if error.code != CANNOT_PLAY:
                raise
            seen["error"] = error
        else:
            new = {name: digest for name, digest in _parts(bot).items() if name not in before}
            if imported := {name: new[name] for name in new if name.endswith(_IMPORTED)}:
                # Answering has loaded a module. Answering again shows which values stay the same.
                before |= imported
                _answers(settings, bot)
    parts = dict(before.items() & _parts(bot).items())
    for place, after in _items(bot, {place.variable for place in items} - parts.keys()).items():
        same = after.items() & items.get(place, {}).items()
        if not (place.is_array and len(after) - len(same) > _MOST_COUNTERS):
            seen["items"].setdefault(place.variable, {}).update(
                (f"an item of {place.variable} ({_digest_of((place.path, key))})", text)
                for key, text in same
            )
    return seen | {"parts": parts | files.digests()}


def fresh(bot: Bot) -> set[str]:
    """The variables of the bot that still hold only what it was made with."""
    return fresh_variables(Reach(bot, _ITEMS_NOTED))


class _Place(NamedTuple):
    """A container in a variable. The path is made of the keys that lead to it."""

    variable: str
    path: tuple[str, ...]
    is_array: bool


def _items(bot: Bot, variables: Set[str]) -> dict[_Place, dict[str, str]]:
    """For each container in these variables, the texts of its first keys and values."""
    reach, found, seen = Reach(bot, _ITEMS_NOTED), {}, set()
    text_of, room = _Texts(reach).of, dict.fromkeys(variables, _ITEMS_NOTED)
    # The first part with a label is the variable's own value.
    values = {label: part for label, part in reversed(reach.parts) if label in variables}
    waiting = [(label, tuple[str, ...](), part) for label, part in values.items()]
    for variable, path, value in waiting:  # The list grows.
        if (variable, id(value)) in seen:
            continue
        seen.add((variable, id(value)))
        if type(value) in _ARRAYS and not value.dtype.hasobject:
            numbers = enumerate(value.flat[: room[variable]].tolist())
            texts = found[_Place(variable, path, True)] = {str(i): str(n) for i, n in numbers}
        else:
            texts = found[_Place(variable, path, False)] = {}
            for key, item in itertools.islice(_pairs(value), room[variable]):
                texts[text_of(key)] = _digest_of(text_of(item))
                if isinstance(item, (Mapping, MutableSequence, np.ndarray)):
                    waiting.append((variable, (*path, text_of(key)), item))
        room[variable] -= len(texts)
    return found


def _pairs(value: object) -> Iterable[tuple[object, object]]:
    if isinstance(value, Mapping):
        return () if value is os.environ else value.items()
    # The attributes of the user's objects are variables of their own.
    return enumerate(value) if isinstance(value, MutableSequence | tuple) else ()


def _parts(bot: Bot) -> dict[str, str]:
    """Digests of the user's code, and of each variable that it reads."""
    reach, found = Reach(bot, _ITEMS_NOTED), collections.defaultdict(list)
    text_of = _Texts(reach).of
    found["its repr"] = [text_of(bot)]
    for (_, name), variable, value in reach.slots(reach.keys):
        found[variable].append(f"{text_of(name)}: {text_of(value)}")
    for variable, part in reach.parts:
        if isinstance(part, FunctionType | type):
            found[variable].append(text_of(part))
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
        text_of = _Texts(wider).of
        for (_, name), variable, value in wider.slots(wider.keys.keys() - reach.keys.keys()):
            found[variable + _IMPORTED].append(f"{text_of(name)}: {text_of(value)}")
    return {name: _digest(repr(sorted({*texts})).encode()) for name, texts in found.items()}


class _Texts:
    """Describes values by texts that are the same in every run."""

    def __init__(self, reach: Reach) -> None:
        self._is_users = reach.is_users
        # Their slots describe these, and leave out what the code does not read.
        self._listed = {id(part) for _, part in reach.parts if reach.has_attributes_listed(part)}
        # Each value is kept with its text, so that no other gets its id.
        self._seen: dict[int, tuple[object, str]] = {}

    def of(self, value: Any, depth: int = 0) -> str:
        if type(value) in _ARRAYS and not value.dtype.hasobject:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
            return f"{value.shape} {value.dtype} {_digest(content)}"
        if isinstance(value, bytes | bytearray | memoryview | array.array):
            return _digest(bytes(value))
        if isinstance(value, Network) and value is not evaluate:
            return _digest_of_weights(value._content)  # noqa: SLF001
        if isinstance(value, PurePath):
            return value.as_posix()
        if isinstance(value, enum.Enum):
            return f"{value.name} {self.of(value.value, depth + 1)}"
        if isinstance(value, (*PLAIN, Number)):
            return str(value)
        if value is os.environ or isinstance(value, _GENERATORS) or depth >= _DEEPEST:
            return ""
        if id(value) not in self._seen:
            self._seen[id(value)] = value, ""  # It may hold itself.
            texts = [self.of(item, depth + 1) for item in self._contents(value)]
            if isinstance(value, Bot) and not dataclasses.is_dataclass(value):
                texts.append(label(value))
            texts = sorted(texts) if isinstance(value, Set) else texts
            self._seen[id(value)] = value, _digest(str(texts).encode())
        return self._seen[id(value)][1]

    def _contents(self, value: Any) -> Iterable[object]:
        # `Reach` lists only the first items of a container, and only of the built-in kinds.
        if isinstance(value, _COLLECTIONS):
            return value.items() if isinstance(value, Mapping) else value
        kind = type(value)
        # A method of such a name may have another purpose, and not every object can be pickled.
        with contextlib.suppress(Exception):
            if kind in _ARRAYS:
                return [value.tolist()]
            if isinstance(value, np.ndarray):
                # A masked array adds its fill value to its state when that is first read.
                return [getattr(value, "fill_value", None), *self._state(value)]
            # The pickle of a tensor holds its address, and that of a compiled function a random id.
            if hasattr(kind, "__array__"):
                # `tolist` also reads a tensor that is on a GPU, or is being trained.
                numbers = np.asarray(value.tolist() if hasattr(kind, "tolist") else value)
                labels = value.axes if hasattr(kind, "axes") else ()  # As in pandas.
                return [numbers, *labels]
            for name in _WEIGHTS:
                if hasattr(kind, name):
                    return [getattr(value, name)()]
            if callable(value) and isinstance(called := getattr(value, "__qualname__", 0), str):
                return [called]
            # A ctypes class may be the user's, but its data is in no slot.
            if id(value) not in self._listed or isinstance(value, ctypes.Array | ctypes.Structure):
                return self._state(value)
        return []

    def _state(self, value: Any) -> list[object]:
        """What a pickle would hold. Its bytes will not do, as the order of a set varies.

        Raises for an object that holds a lock, a file or the like, as that belongs to one run.
        """
        _Trial(self._is_users).dump(value)
        reduce = copyreg.dispatch_table.get(type(value))
        state: Any = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(state, str):
            return [state]
        return [*state[:3], *(list(items or ()) for items in state[3:5])]


class _Trial(pickle.Pickler):
    """Leaves out the user's code, which one process may find by its name and another not."""

    def __init__(self, is_users: Callable[[object], bool]) -> None:
        super().__init__(io.BytesIO())
        self._is_users = is_users

    def persistent_id(self, part: object) -> bool | None:
        # The class of a ctypes array is made on demand, so no process finds it by its name.
        return self._is_users(part) or isinstance(part, type(ctypes.Array)) or None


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
    return len(features.blots(play.after.flip())), _digest(chance + bytes(play.after))


def _digest_of_weights(file: bytes) -> str:
    """Of the arrays alone, as the archive around them differs between systems and Pythons."""
    arrays = sorted(weights.loads(file).items())
    return _digest(b"".join(f"{name}{a.shape}".encode() + a.tobytes() for name, a in arrays))


def _digest_of(texts: object) -> str:
    return _digest(ascii(texts).encode())


def _digest(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
