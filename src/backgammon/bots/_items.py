"""The items of the containers in which a bot keeps both settings and things that play changes."""

import itertools
import os
from collections.abc import Iterable, Mapping, MutableSequence, Set
from typing import NamedTuple

import numpy as np

from backgammon.bots._bot import Bot
from backgammon.bots._reach import Reach
from backgammon.bots._texts import ARRAYS, ITEMS_NOTED, Texts, digest_of

# If answering changes more numbers of an array, it is taken for a buffer. Its other numbers may be
# left over from `numpy.empty`.
_MOST_COUNTERS = 8


class _Place(NamedTuple):
    """A container in a variable. The path is made of the keys that lead to it."""

    variable: str
    path: tuple[str, ...]
    is_array: bool


def items_in(bot: Bot, variables: Set[str]) -> dict[_Place, dict[str, str]]:
    """For each container in these variables, the texts of its first keys and values."""
    reach, found, seen = Reach(bot, ITEMS_NOTED), {}, set()
    text_of, room = Texts(reach).of, dict.fromkeys(variables, ITEMS_NOTED)
    # The first part with a label is the variable's own value.
    values = {label: part for label, part in reversed(reach.parts) if label in variables}
    waiting = [(label, tuple[str, ...](), part) for label, part in values.items()]
    for variable, path, value in waiting:  # The list grows.
        if (variable, id(value)) in seen:
            continue
        seen.add((variable, id(value)))
        if type(value) in ARRAYS and not value.dtype.hasobject:
            numbers = enumerate(value.flat[: room[variable]].tolist())
            texts = found[_Place(variable, path, True)] = {str(i): str(n) for i, n in numbers}
        else:
            texts = found[_Place(variable, path, False)] = {}
            for key, item in itertools.islice(_pairs(value), room[variable]):
                texts[text_of(key)] = digest_of(text_of(item))
                if isinstance(item, (Mapping, MutableSequence, np.ndarray)):
                    waiting.append((variable, (*path, text_of(key)), item))
        room[variable] -= len(texts)
    return found


def unchanged_items(
    bot: Bot, before: dict[_Place, dict[str, str]], variables: Set[str]
) -> dict[str, dict[str, str]]:
    """For each of these variables, the items that are still as `items_in` found them before."""
    found: dict[str, dict[str, str]] = {}
    for place, after in items_in(bot, variables).items():
        same = after.items() & before.get(place, {}).items()
        if not (place.is_array and len(after) - len(same) > _MOST_COUNTERS):
            found.setdefault(place.variable, {}).update(
                (f"an item of {place.variable} ({digest_of((place.path, key))})", text)
                for key, text in same
            )
    return found


def _pairs(value: object) -> Iterable[tuple[object, object]]:
    if isinstance(value, Mapping):
        return () if value is os.environ else value.items()
    # The attributes of the user's objects are variables of their own.
    return enumerate(value) if isinstance(value, MutableSequence | tuple) else ()
