"""The files that a bot names, such as an engine's program or weights that are loaded late."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import PurePath
from types import FunctionType

from backgammon.bots._gnubg import GnubgBot, find_program
from backgammon.bots._reach import Reach, instructions
from backgammon.bots._runner import BotError
from backgammon.bots._ubgi import UbgiBot

# The pieces of words such as "--weights=5.bin", "5.npz:0" and "mine.py:Mine('5.pt')". A piece may
# begin with a Windows drive.
_PIECE = re.compile(r"""(?:\b[A-Za-z]:\\)?[^=:,()'"]+""")
# As in "python -m mine" and "backgammon engine mine:Mine".
_MODULE = re.compile(r"(?<= -m )[\w.]+|(?<= )[\w.]+(?=:[^\W\d])")


class NamedFiles:
    """Made before a bot is asked, so that it can tell which files the bot itself writes."""

    def __init__(self, reach: Reach) -> None:
        stamps = ((name, path, _stamp(path)) for name, path in {*_names(reach)})
        self._files = sorted((n, os.path.abspath(path), s) for n, path, s in stamps if s)

    def digests(self) -> dict[str, str]:
        """Leaves out any file that has been written since, such as a log."""
        found = dict[str, str]()
        for name, path, stamp in self._files:
            if _stamp(path) == stamp:
                with contextlib.suppress(OSError), open(path, "rb") as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
                    # Two engines inside one bot may each mean their own file by one name.
                    found[name] = found.get(name, "") + digest
        return {f"the file {name}": digest for name, digest in found.items()}


def _stamp(path: str) -> tuple[int, int] | None:
    """None unless it is a file with a size. Those in ``/proc`` have none, and keep changing."""
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path) and (status := os.stat(path)).st_size:
            return status.st_size, status.st_mtime_ns
    return None


def _names(reach: Reach) -> Iterator[tuple[str, str]]:
    """Each text that may name a file, and the path that it would stand for."""
    # The bot's own source is compared as code, in which a comment does not count.
    values = [slot.value for slot in reach.slots(reach.keys) if slot.label != "__file__"]
    for _, part in reach.parts:
        if isinstance(part, UbgiBot):
            yield from _of_engine(part)
        elif isinstance(part, GnubgBot):
            with contextlib.suppress(BotError):
                yield "gnubg", find_program(part._program)  # noqa: SLF001
        elif isinstance(part, FunctionType) and reach.is_users(part):
            # What `__init__` has loaded is compared as data.
            steps = () if part.__name__ == "__init__" else instructions(part.__code__)
            values += [step.argval for step in steps if "CONST" in step.opname]
    for value in values:
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(each, str | PurePath):
                yield str(each), str(each)


def _of_engine(bot: UbgiBot) -> Iterator[tuple[str, str]]:
    (program, *words), folder = bot._command, bot._folder or ""  # noqa: SLF001
    place = os.path.join(folder, program) if os.path.dirname(program) else program
    yield program, shutil.which(place) or place
    modules = _MODULE.findall(" ".join(["", *words]))
    words += bot._options.values()  # noqa: SLF001
    pieces = [piece for word in words for piece in _PIECE.findall(word)]
    names = [*words, *pieces, *(each for piece in pieces for each in piece.split())]
    for name in *names, *(f"{module.replace('.', '/')}.py" for module in modules):
        yield name, os.path.join(folder, name)
