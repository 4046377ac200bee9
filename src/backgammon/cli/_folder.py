"""Keeps a command's files in the folder where it began, though users' code may call `os.chdir`."""

import contextlib
import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

# Empty while no user's code can run, so that messages show each path as it was typed.
_HOME = ContextVar("home", default="")


def at_home(path: str | os.PathLike[str]) -> str:
    """The path as it was meant when the command began."""
    name = os.fspath(path)
    return name if name in ("", "-", "/dev/stdout") else os.path.join(_HOME.get(), name)


@contextlib.contextmanager
def anchored(arguments: Namespace, names: Iterable[str]) -> Iterator[None]:
    """Makes the paths in these arguments absolute, and returns to this folder afterwards."""
    token = _HOME.set(os.getcwd())
    try:
        for name in names:
            if value := vars(arguments).get(name):
                paths = at_home(value) if isinstance(value, str) else [*map(at_home, value)]
                setattr(arguments, name, paths)
        with contextlib.chdir(os.curdir):
            yield
    finally:
        _HOME.reset(token)
