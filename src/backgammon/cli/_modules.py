"""Imports users' modules, and refuses a name that two bots would each mean their own module by.

Python keeps one module for each name. So the rule is: no loaded top-level module may be found in
the folders of two bots. Each process tests that on `sys.modules` before it reports any result, so
it does not matter how or when a module was imported.
"""

import collections
import contextlib
import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from backgammon._base.errors import BackgammonError
from backgammon._base.processes import CHECKS, run_checks

_LEVELS_SEARCHED = 3


class _Bot(NamedTuple):
    """Where a bot finds its modules."""

    home: str
    """The folder of its file, or the current folder if it was given as a module."""
    folders: set[str]
    """Its home, and what was put on `sys.path` while it was imported and made."""


class _Check:
    """A call checks the modules that this process has loaded. Worker processes get a copy."""

    def __init__(self) -> None:
        self.added_by_module: dict[tuple[str, str], set[str]] = {}
        """What each module put on `sys.path`. It runs only once, even if it makes several bots."""
        self._installed = _real(sys.path)
        self._bots: list[_Bot] = []
        self._below: dict[str, dict[str, list[str]]] = {}
        """`_names_below` for each home."""
        self._last_passed: object = None

    def add(self, bot: _Bot) -> None:
        self._bots.append(bot)
        if len(self._bots) > 1:
            self._below |= {home: _names_below(home) for home in self._homes - {*self._below}}

    def __call__(self) -> None:
        modules, entries = [*sys.modules], [*dict.fromkeys(sys.path)]
        situation = os.getpid(), len(self._bots), modules, entries
        if len(self._bots) < 2 or situation == self._last_passed:
            return
        path = _real(entries)
        for name in sorted({*modules} - {"__main__", *sys.stdlib_module_names}):
            if "." in name:
                continue
            places = sorted({*self._on_path(name, path), *self._off_path(name, path)} - {""})
            if len(places) > 1:
                raise BackgammonError(
                    f"{places[0]} and {places[1]} both have a module {name}. Rename one, or run a"
                    " bot apart, as 'ubgi:backgammon engine BOT'"
                )
        self._last_passed = situation

    @property
    def _homes(self) -> set[str]:
        return {bot.home for bot in self._bots}

    def _on_path(self, name: str, path: list[str]) -> set[str]:
        """The folders on `sys.path` from which the bots would get this module if each ran alone."""
        places, homes_with_it = set(), set()
        for bot in self._bots:
            if place := self._find(name, [each for each in path if each in bot.folders]):
                places.add(place)
                homes_with_it.add(bot.home)
        # A folder that was added during play may be any bot's.
        added = {*path}.difference(self._installed, *(bot.folders for bot in self._bots))
        places |= {self._find(name, [each]) for each in added} - {""}
        # A bot that has no such module of its own would get the installed one.
        if places and homes_with_it != self._homes:
            places.add(self._find(name, self._installed))
        return places

    def _off_path(self, name: str, path: list[str]) -> set[str]:
        """Where the module came from, and its namesakes in the folders below the bots' homes.

        A bot may have had such a folder on `sys.path` only while it imported.
        """
        namesakes = {home: names[name] for home, names in self._below.items() if name in names}
        if not namesakes:
            return set()
        loaded = self._place(getattr(sys.modules.get(name), "__spec__", None))
        is_library = loaded in self._installed and loaded not in self._homes
        if is_library or loaded not in _real([*path, *sys.path_importer_cache]):
            return set()
        places = {loaded}
        for home, folders in namesakes.items():
            # A bot that keeps the module's folder on `sys.path` means that one, and no other.
            if not (loaded in path and Path(loaded).is_relative_to(home)):
                places.update(self._find(name, [each]) for each in folders)
        return places

    def _find(self, name: str, folders: list[str]) -> str:
        return self._place(PathFinder.find_spec(name, folders))

    def _place(self, spec: ModuleSpec | None) -> str:
        """The folder that holds a module, or an empty text."""
        if spec is None:
            return ""
        for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            # Any folder can be imported, also one that holds only data, or that another bot is in.
            is_home = any(Path(home).is_relative_to(place) for home in self._homes)
            has_code = (any(place.rglob(f"*{suffix}")) for suffix in all_suffixes())
            if spec.origin or (not is_home and any(has_code)):
                return os.path.realpath(place.parent)
        return ""


def _real(folders: Iterable[object]) -> list[str]:
    return [os.path.realpath(each) for each in folders if isinstance(each, str)]


def _names_below(home: str) -> dict[str, list[str]]:
    """For each name of a module or folder, the folders at or below `home` that have it.

    Leaves out what is inside packages, hidden folders and virtual environments.
    """
    names = collections.defaultdict(list)
    for folder, folders, files in os.walk(home):
        level = len(Path(folder).relative_to(home).parts)
        if level and {"__init__.py", "pyvenv.cfg", "conda-meta"} & {*files, *folders}:
            folders.clear()
            continue
        modules = (each.partition(".")[0] for each in files if each.endswith((*all_suffixes(),)))
        for name in {*folders, *modules}:
            names[name].append(folder)
        folders[:] = [each for each in folders if each[0] != "." and level < _LEVELS_SEARCHED]
    return names


@contextlib.contextmanager
def kept_apart() -> Iterator[None]:
    """Checks the modules of the bots that are loaded in this block."""
    CHECKS.append(_Check())
    try:
        yield
    except BackgammonError:
        run_checks()  # A bot may have failed because it got the other's module.
        raise
    finally:
        CHECKS.pop()


@contextlib.contextmanager
def importing(source: str) -> Iterator[ModuleType]:
    """Imports a module or a file. The block makes the bot, which may import more."""
    is_file = source.endswith(".py")
    home, name = os.path.split(source.removesuffix(".py")) if is_file else ("", source)
    if is_file and not os.path.isfile(source):
        raise FileNotFoundError(f"there is no file {source}")
    if is_file and "." in name:
        raise ImportError(f"Python cannot import {name}, as its name has a dot: rename the file")
    home, source = os.path.realpath(home), os.path.realpath(source)
    check = next((each for each in CHECKS if isinstance(each, _Check)), None) or _Check()
    # An installed command, unlike "python -m", does not look in the current directory.
    sys.path.insert(0, home)
    before = collections.Counter(sys.path)
    by_module = check.added_by_module.setdefault((home, name), set())

    def added() -> list[str]:
        return _real(collections.Counter(sys.path) - before)

    try:
        module = importlib.import_module(name)
        by_module.update(added())
        if is_file and not os.path.samefile(source, module.__file__ or home):
            raise ImportError(f"the name {name} is taken by {module!r}: rename the file")
        yield module
    finally:
        check.add(_Bot(home, {home, *by_module, *added()}))
