"""Describes bots and values by texts and digests that are the same in every run."""

import array
import contextlib
import copyreg
import ctypes
import dataclasses
import enum
import hashlib
import io
import os
import pickle
import random
import re
from collections.abc import Callable, Iterable, Mapping, MutableSequence, Set, ValuesView
from numbers import Number
from pathlib import PurePath
from typing import Any

import numpy as np

from backgammon._base.errors import repr_of
from backgammon._engine.network import weights
from backgammon._engine.network.network import Network, evaluate
from backgammon._rules.dice_sources import RandomDice
from backgammon._rules.fair_dice import FairDice
from backgammon.bots._bot import Bot
from backgammon.bots._reach import PLAIN, Reach

# A repr may hold an object's address, which differs from run to run.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
# In the directory of a ZIP archive, the byte that names the system that wrote an entry.
_ZIP_SYSTEM = re.compile(rb"(?<=PK\x01\x02.)[\0\3]", re.DOTALL)
_WINDOWS, _UNIX = b"\0", b"\3"
ITEMS_NOTED = 10_000
_COLLECTIONS, _DEEPEST = (Mapping, Set, MutableSequence, tuple, ValuesView), 50
# A subclass may hold more than its numbers, such as a mask.
ARRAYS = np.ndarray, np.memmap
# The methods that give the weights of a model, in PyTorch and in Keras.
_WEIGHTS = "state_dict", "get_weights"
# Without a seed, their state differs in every run.
_GENERATORS = random.Random, np.random.Generator, np.random.RandomState, RandomDice, FairDice


def label(bot: Bot) -> str:
    """The bot's repr, and a digest of a user's network, which may have been trained further."""
    return _label(bot, _digest_of_weights)


def labels_of_format_1(bot: Bot) -> set[str]:
    """Release 2.0 took the digest of a network's whole file, which differs between systems."""

    def written_on(system: bytes) -> str:
        return _label(bot, lambda file: digest(_ZIP_SYSTEM.sub(system, file)))

    return {_label(bot, digest), written_on(_WINDOWS), written_on(_UNIX)}


def _label(bot: Bot, digest_of_file: Callable[[bytes], str]) -> str:
    text = _ADDRESS.sub("", repr_of(bot))
    if spec := vars(bot).get("_made_from"):  # Set by the command line.
        text += f" from {spec}"
    for part in getattr(bot, "evaluator", None), *vars(bot).values():
        if isinstance(part, Network) and part is not evaluate:
            return f"{text} with the network {digest_of_file(part._content)}"  # noqa: SLF001
    return text


class Texts:
    """Describes values by texts that are the same in every run."""

    def __init__(self, reach: Reach) -> None:
        self._is_users = reach.is_users
        # Their slots describe these, and leave out what the code does not read.
        self._listed = {id(part) for _, part in reach.parts if reach.has_attributes_listed(part)}
        # Each value is kept with its text, so that no other gets its id.
        self._seen: dict[int, tuple[object, str]] = {}

    def of(self, value: Any, depth: int = 0) -> str:
        if type(value) in ARRAYS and not value.dtype.hasobject:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
            return f"{value.shape} {value.dtype} {digest(content)}"
        if isinstance(value, bytes | bytearray | memoryview | array.array):
            return digest(bytes(value))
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
            self._seen[id(value)] = value, digest(str(texts).encode())
        return self._seen[id(value)][1]

    def _contents(self, value: Any) -> Iterable[object]:
        # `Reach` lists only the first items of a container, and only of the built-in kinds.
        if isinstance(value, _COLLECTIONS):
            return value.items() if isinstance(value, Mapping) else value
        kind = type(value)
        # A method of such a name may have another purpose, and not every object can be pickled.
        with contextlib.suppress(Exception):
            if kind in ARRAYS:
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


def _digest_of_weights(file: bytes) -> str:
    """Of the arrays alone, as the archive around them differs between systems and Pythons."""
    arrays = sorted(weights.loads(file).items())
    return digest(b"".join(f"{name}{a.shape}".encode() + a.tobytes() for name, a in arrays))


def digest_of(texts: object) -> str:
    return digest(ascii(texts).encode())


def digest(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
