"""Finds what a bot's own code can read: attributes, class attributes, globals and closures."""

import argparse
import contextlib
import dataclasses
import dis
import functools
import gc
import importlib.util
import itertools
import sys
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, MutableSequence
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from backgammon._base.copies import referent
from backgammon._engine.search.analyst import Analyst
from backgammon.bots._bot import Bot
from backgammon.bots._sources import Import, modules_of, sources

PLAIN = int, float, complex, str, bytes, np.generic, type(None)
_CONTAINERS = dict, list, tuple, set, frozenset, deque, bytearray, np.ndarray
_DATA = (*PLAIN, *_CONTAINERS, MutableSequence)
_WRAPPERS = MethodType, BuiltinMethodType, functools.partial, property, staticmethod, classmethod
_HOLDERS = (
    functools.cached_property,
    functools.partialmethod,
    functools.singledispatchmethod,
    np.vectorize,
)
_RECORDS = Bot, Analyst, SimpleNamespace, argparse.Namespace
# What Python and the library read for a bot. The first four lead to its evaluator or its policy.
_ALWAYS_READ = {"_analyst", "evaluator", "_evaluator", "_policy"}
_ALWAYS_READ |= {name for name in vars(Bot) if name[0] != "_"}
# Special methods that decide no play. What they read, such as a log, is not the bot's memory.
_NOT_FOR_PLAY = {"__repr__", "__str__", "__del__", "__enter__", "__exit__"}
_NOT_FOR_PLAY |= {"__copy__", "__deepcopy__", "__getstate__", "__reduce__", "__reduce_ex__"}
_NOT_FOR_PLAY |= {"__annotate__", "__annotate_func__"}
_MOST_NUMBERS = 100_000

Key: TypeAlias = tuple[int, object]


class Slot(NamedTuple):
    """A variable, or an item of a container in one."""

    key: Key
    """The id of what holds it, and its name or index there."""
    label: str
    """The variable, such as ``self.inner.notes``."""
    value: Any


class Reach:
    """The values that a bot's code can reach.

    It takes the first `limit` items of each container, and at most ten times as many in all.
    `modules` are further places to start from.
    """

    def __init__(self, bot: Bot, limit: int, modules: Collection[ModuleType] = ()) -> None:
        self._bot, self._limit, self._modules = bot, limit, modules
        self._used, self._read = {*_ALWAYS_READ}, {*_ALWAYS_READ}
        # Repeat until no new name is found: a function that is found late may name attributes of
        # objects that were visited earlier.
        known = 0
        while known != (known := len(self._used) + len(self._read)):
            self._explore()

    def slots(self, keys: Collection[Key]) -> list[Slot]:
        """What the slots with these keys hold now, if they are still there."""
        parts = (self.parts[index] for index in sorted({self.keys[key] for key in keys}))
        return [slot for part in parts for slot in self._slots_of(*part) if slot.key in keys]

    def is_users(self, part: object) -> bool:
        """Whether this is a function, class or module of the user's, and not of a library."""
        if isinstance(part, FunctionType):
            name = part.__globals__.get("__name__")
        elif isinstance(part, type | ModuleType):
            name = part.__module__ if isinstance(part, type) else part.__name__
        else:
            return False
        return _is_users(str(name), self._bot.__module__)

    def has_attributes_listed(self, part: object) -> bool:
        """Whether the slots include those attributes of the part that the code reads."""
        return isinstance(part, (FunctionType, *_RECORDS)) or self.is_users(type(part))

    def imported_code(self) -> Iterator[tuple[str, str]]:
        """The name and the code of each module of the user's that a function imports."""
        return sources(self._imports(), lambda name: _is_users(name, self._bot.__module__))

    def loaded_modules(self) -> list[ModuleType]:
        """Those of the modules that functions import which Python has already run."""
        names = {name for statement in self._imports() for name in modules_of(statement)}
        return [*filter(self.is_users, (sys.modules[n] for n in sorted(names & {*sys.modules})))]

    def _imports(self) -> list[Import]:
        return [
            Import(part.__globals__.get("__package__") or "", "." * level + module, names)
            for _, part in self.parts
            if isinstance(part, FunctionType) and self.is_users(part)
            for level, names, module in _names(part.__code__).imports
        ]

    def _explore(self) -> None:
        self.parts: list[tuple[str, Any]] = [("self", self._bot)]
        """The objects that were reached, as pairs of a label and the object."""
        self.parts += [(module.__name__, module) for module in self._modules]
        self.keys: dict[Key, int] = {}
        """For each slot that holds no code, the index of a part that has it."""
        seen = {(id(self._bot), "")}
        for index, (label, part) in enumerate(self.parts):  # The list grows.
            if isinstance(part, FunctionType) and self.is_users(part):
                self._used |= _names(part.__code__).used
                self._read |= _names(part.__code__).read
            for key, its_label, value in self._slots_of(label, part):
                if not isinstance(value, FunctionType | type | ModuleType):
                    self.keys[key] = index
                mark = id(value), its_label if isinstance(value, _CONTAINERS) else ""
                if not (isinstance(value, PLAIN) or mark in seen):
                    seen.add(mark)
                    self.parts.append((its_label, value))
            if len(self.keys) > 10 * self._limit:
                return

    def _slots_of(self, label: str, part: Any) -> Iterator[Slot]:
        for index, value in _items(part, self._limit):
            yield Slot((id(part), index), label, referent(value))
        for holder, prefix, variables in self._namespaces(label, part):
            hooks = _hooks(holder, self._bot.__module__) if isinstance(holder, type) else ()
            for name in sorted(self._used.intersection(variables).union(hooks)):
                # Data that is only written to, such as a log or a counter, cannot change a play.
                value = referent(variables.get(name))
                if name in self._read or not isinstance(value, _DATA):
                    yield Slot((id(holder), name), prefix + name, value)

    def _namespaces(self, label: str, part: Any) -> Iterator[tuple[object, str, Any]]:
        """For each: what holds the variables, how their labels begin, and their values by name."""
        if isinstance(part, FunctionType) and self.is_users(part):
            known, code = part.__globals__, part.__code__
            yield known, "", {name: known.get(name) for name in _names(code).of_globals}
            for name, cell in zip(code.co_freevars, part.__closure__ or (), strict=True):
                with contextlib.suppress(ValueError):  # The cell is empty.
                    yield cell, "", {name: cell.cell_contents}
        if isinstance(part, ModuleType):
            if self.is_users(part):
                yield vars(part), "", vars(part)
        elif self.has_attributes_listed(part):
            state = object.__getstate__(part)  # With `__slots__`, it is a pair.
            for attributes in state if isinstance(state, tuple) else [state]:
                yield part, f"{label}.", attributes or {}
        for kind in filter(self.is_users, (part if isinstance(part, type) else type(part)).__mro__):
            yield kind, f"{kind.__name__}.", vars(kind)


@functools.lru_cache(4096)
def _hooks(kind: type, module_of_bot: str) -> set[str]:
    """The methods of a user's class that run without being named.

    Python calls the special methods, and a library those that override its own, such as `forward`.
    """
    libraries = [
        base
        for base in kind.__mro__
        if not (_is_users(str(base.__module__), module_of_bot) or issubclass(base, Bot))
    ]
    names = {
        name
        for name, value in vars(kind).items()
        if callable(value)
        and (name.endswith("__") or any(name in vars(base) for base in libraries))
    }
    # A dataclass compares all its fields, even those that the user's code only writes to.
    return names - _NOT_FOR_PLAY - ({"__eq__"} if dataclasses.is_dataclass(kind) else set())


@functools.cache
def _is_users(module: str, module_of_bot: str) -> bool:
    if (package := module.partition(".")[0]) in ("backgammon", *sys.stdlib_module_names):
        return False
    if package in ("", "__main__", module_of_bot.partition(".")[0]):
        return True
    return not any(map(_is_installed, _places(package)))


def _places(package: str) -> list[Path]:
    """The folders of a top-level package, or the file of a top-level module."""
    if package in sys.modules:
        file, folders = (getattr(sys.modules[package], n, None) for n in ("__file__", "__path__"))
    elif spec := importlib.util.find_spec(package):
        file, folders = spec.origin, spec.submodule_search_locations
    else:
        return []
    places = [Path(str(place)) for place in ([file] if file else folders or ())]
    return [place.parent if place.name.startswith("__init__.") else place for place in places]


def _is_installed(place: Path) -> bool:
    return "-packages" in str(place) or place.name in _installed_in(place.parent)


@functools.cache
def _installed_in(folder: Path) -> set[str]:
    """The files and folders that an installer put here, as ``pip install --target`` does."""
    names = set[str]()
    for record in folder.glob("*.dist-info/RECORD"):
        with contextlib.suppress(OSError):
            lines = record.read_text("utf-8", "replace").splitlines()
            names.update(line.partition(",")[0].partition("/")[0] for line in lines)
    return names


def _items(part: Any, limit: int) -> list[tuple[object, object]]:
    if isinstance(part, np.ndarray):
        if part.dtype == object:
            return [*enumerate(np.asarray(part).flat[:limit])]
        numbers = np.asarray(part).flat[:: part.size // _MOST_NUMBERS + 1]
        return [] if part.dtype.hasobject else [("numbers", numbers.tobytes())]
    if isinstance(part, dict):
        factory = [(("factory",), part.default_factory)] if isinstance(part, defaultdict) else []
        return [*itertools.islice(part.items(), limit), *factory]
    if isinstance(part, set | frozenset):
        return [("items", frozenset(part) if len(part) <= limit else len(part))]
    if isinstance(part, _CONTAINERS):
        return [("length", len(part)), *enumerate([*itertools.islice(part, limit)])]
    if isinstance(part, _WRAPPERS):
        return [*enumerate(gc.get_referents(part))]
    if isinstance(part, _HOLDERS):
        names = "func", "args", "keywords", "pyfunc", "dispatcher"
        return [(name, getattr(part, name)) for name in names if hasattr(part, name)]
    if isinstance(part, FunctionType) and hasattr(part, "registry"):  # From `singledispatch`.
        return [*enumerate(part.registry.values())]
    if callable(part) and "__wrapped__" in getattr(part, "__dict__", ()):
        return [("wrapped", part.__wrapped__)]
    if isinstance(part, FunctionType):
        return [*enumerate(part.__defaults__ or ()), *(part.__kwdefaults__ or {}).items()]
    return []


class _Names(NamedTuple):
    used: set[str]
    read: set[str]
    of_globals: set[str]
    imports: list[tuple[int, tuple[str, ...], str]]
    """For each import statement: its leading dots, the names that it takes, and its module."""


@functools.lru_cache(4096)
def _names(code: CodeType) -> _Names:
    """The names that the code uses, and those that it reads.

    A name that only begins ``calls += 1``, ``log.append(x)`` or the like does not count as read.
    """
    steps, names = [*instructions(code)], _Names(set(), set(), set(), [])
    writes = {
        _start(step)
        for step, following in itertools.pairwise(steps)
        if step.opname.startswith("STORE_")
        or (step.opname, following.opname) == ("CALL", "POP_TOP")
        or step.argval == "append"
    }
    # With `getattr`, any text may be a name.
    ignored = ("FAST",) if "getattr" in code.co_names else ("FAST", "CONST")
    for step in steps:
        is_name = isinstance(step.argval, str) and not any(k in step.opname for k in ignored)
        if is_name and step.opname.startswith(("LOAD_", "IMPORT_FROM")):
            names.used.add(step.argval)
            if step.opname == "IMPORT_FROM" or _start(step) not in writes:
                names.read.add(step.argval)
            if step.opname == "LOAD_GLOBAL":
                names.of_globals.add(step.argval)
    whole = [step for step in steps if step.opname != "EXTENDED_ARG"]
    for level, taken, step in zip(whole, whole[1:], whole[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            names.imports.append((level.argval, taken.argval or (), step.argval))
    return names


def _start(step: dis.Instruction) -> object:
    return step.positions and (step.positions.lineno, step.positions.col_offset)


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """The instructions of a function, and of the functions and lambdas inside it."""
    for step in dis.get_instructions(code):
        yield from instructions(step.argval) if isinstance(step.argval, CodeType) else [step]
