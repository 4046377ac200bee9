"""Imports users' modules, and refuses a name that two bots would each mean their own module by.

Python keeps one module for each name. So the rule is: no top-level name that gets imported may be
found in the folders of two bots.
"""

import collections
import contextlib
import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder, all_suffixes
from pathlib import Path
from types import ModuleType

from backgammon._base.errors import BackgammonError
from backgammon.bots import Bot
from backgammon.bots._reach import Reach

# For each module that was given, the folders that were put on `sys.path` while its bot was made.
_FOLDERS: dict[tuple[str, str], set[str]] = {}
_ITEMS_SEARCHED = 100


@contextlib.contextmanager
def importing(source: str) -> Iterator[ModuleType]:
    """Imports a module or a file. The block makes the bot, which may import more."""
    is_file = source.endswith(".py")
    folder, name = os.path.split(source.removesuffix(".py")) if is_file else ("", source)
    if is_file and not os.path.isfile(source):
        raise FileNotFoundError(f"there is no file {source}")
    if is_file and "." in name:
        raise ImportError(f"Python cannot import {name}, as its name has a dot: rename the file")
    folder, source = os.path.realpath(folder), os.path.realpath(source)
    # An installed command, unlike "python -m", does not look in the current directory.
    sys.path.insert(0, folder)
    own, before = _FOLDERS.setdefault((folder, name), {folder}), collections.Counter(sys.path)
    if _Guard not in sys.meta_path:
        sys.meta_path.insert(0, _Guard)
    _check_loaded()
    module = importlib.import_module(name)
    if is_file and not os.path.samefile(source, module.__file__ or folder):
        raise ImportError(f"the name {name} is taken by {module!r}: rename the file")
    yield module
    own.update(collections.Counter(sys.path) - before)
    _check_loaded()


def check_later_imports(loaded: Iterable[Bot]) -> None:
    """Checks the import statements inside functions now, since a worker has no `_Guard`."""
    if len(_searched()) < 2:
        return
    sys.meta_path.remove(_Guard)  # `imported_code` would skip a module that it refuses.
    try:
        for bot in loaded:
            for name, _ in Reach(bot, _ITEMS_SEARCHED).imported_code():
                _check(name)
    except ImportError as error:
        raise BackgammonError(str(error)) from None
    finally:
        sys.meta_path.insert(0, _Guard)


class _Guard:
    """Checks each module that is imported for the first time, however that is done."""

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        _check(name)


def _check_loaded() -> None:
    for name in sorted({*sys.modules} - {"__main__", *sys.stdlib_module_names}):
        _check(name)


def _check(name: str) -> None:
    if "." in name or len(searched := _searched()) < 2:
        return
    places = sorted({*filter(None, (_place(name, folders) for folders in searched))})
    if len(places) > 1:
        raise ImportError(
            f"{places[0]} and {places[1]} both have a module {name}. Rename one, or run a bot"
            " apart, as 'ubgi:backgammon engine BOT'"
        )


def _searched() -> set[tuple[str, ...]]:
    """The folders of each bot, in the order in which Python searches them."""
    return {tuple(filter(own.__contains__, sys.path)) for own in _FOLDERS.values()} - {()}


def _place(name: str, folders: tuple[str, ...]) -> str | None:
    """The folder from which a bot would get this module if it ran alone."""
    if not (spec := PathFinder.find_spec(name, folders)):
        return None
    for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
        # Any folder can be imported, also one that holds only data, or that another bot is in.
        is_home = any(Path(folder).is_relative_to(place) for folder, _ in _FOLDERS)
        has_code = (any(place.rglob(f"*{suffix}")) for suffix in all_suffixes())
        if spec.origin or (not is_home and any(has_code)):
            return os.path.realpath(place.parent)
    return None
