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

from backgammon._base.errors import BackgammonError
from backgammon._base.processes import CHECKS, run_checks

_LEVELS_SEARCHED = 3


class _Folders:
    """Where each bot finds its modules. A call checks the modules that this process has loaded."""

    def __init__(self) -> None:
        self.installed = _real(sys.path)
        self.bots: list[tuple[str, set[str]]] = []
        """Each bot's home folder, and what was put on `sys.path` while the bot was made."""
        self.at_import: dict[tuple[str, str], set[str]] = {}
        """What each module put there. It runs only once, even if it makes several bots."""
        self.below: dict[str, dict[str, list[str]]] = {}
        """For each home and each name, the folders in that home that have such an entry."""
        self._checked: object = None

    def __call__(self) -> None:
        now = os.getpid(), len(self.bots), [*sys.modules], [*dict.fromkeys(sys.path)]
        if len(self.bots) < 2 or now == self._checked:
            return
        path = _real(now[3])
        searches = [(home, [*filter(own.__contains__, path)]) for home, own in self.bots]
        # A folder that was added during play may be any bot's.
        known = {*self.installed, *(each for _, own in self.bots for each in own)}
        searches += [("", [each]) for each in path if each not in known]
        for name in sorted({*now[2]} - {"__main__", *sys.stdlib_module_names}):
            if "." not in name and len(places := sorted(self._places(name, searches, path))) > 1:
                raise BackgammonError(
                    f"{places[0]} and {places[1]} both have a module {name}. Rename one, or run a"
                    " bot apart, as 'ubgi:backgammon engine BOT'"
                )
        self._checked = now

    def _places(
        self, name: str, searches: list[tuple[str, list[str]]], path: list[str]
    ) -> set[str]:
        """The folders from which the bots might get this module if each ran alone."""
        found = [(home, place) for home, each in searches if (place := self._find(name, each))]
        places = {place for _, place in found}
        if places and {home for home, _ in self.bots} - {home for home, _ in found}:
            places.add(self._find(name, self.installed))
        if any(name in names for names in self.below.values()):
            # A bot may have had one of its folders on `sys.path` only while it imported.
            loaded = self._place(getattr(sys.modules.get(name), "__spec__", None))
            is_users = loaded in self.below or loaded not in self.installed
            if is_users and loaded in _real([*path, *sys.path_importer_cache]):
                places.add(loaded)
                for home, names in self.below.items():
                    if loaded not in path or not Path(loaded).is_relative_to(home):
                        places.update(self._find(name, [each]) for each in names.get(name, ()))
        return places - {""}

    def _find(self, name: str, folders: list[str]) -> str:
        return self._place(PathFinder.find_spec(name, folders))

    def _place(self, spec: ModuleSpec | None) -> str:
        """The folder that holds a module, or an empty text."""
        if spec is None:
            return ""
        for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            # Any folder can be imported, also one that holds only data, or that another bot is in.
            is_home = any(Path(home).is_relative_to(place) for home, _ in self.bots)
            has_code = (any(place.rglob(f"*{suffix}")) for suffix in all_suffixes())
            if spec.origin or (not is_home and any(has_code)):
                return os.path.realpath(place.parent)
        return ""


def _real(folders: Iterable[object]) -> list[str]:
    return [os.path.realpath(each) for each in folders if isinstance(each, str)]


def _names_below(home: str) -> dict[str, list[str]]:
    """Leaves out what is inside packages, hidden folders and virtual environments."""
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
    CHECKS.append(_Folders())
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
    folders = next((each for each in CHECKS if isinstance(each, _Folders)), None) or _Folders()
    # An installed command, unlike "python -m", does not look in the current directory.
    sys.path.insert(0, home)
    before, own = collections.Counter(sys.path), folders.at_import.setdefault((home, name), {home})
    try:
        module = importlib.import_module(name)
        own.update(_real(collections.Counter(sys.path) - before))
        if is_file and not os.path.samefile(source, module.__file__ or home):
            raise ImportError(f"the name {name} is taken by {module!r}: rename the file")
        yield module
    finally:
        folders.bots.append((home, own.union(_real(collections.Counter(sys.path) - before))))
        if len(folders.bots) > 1:
            homes = {home for home, _ in folders.bots} - {*folders.below}
            folders.below |= {home: _names_below(home) for home in homes}
