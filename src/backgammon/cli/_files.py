"""The files that commands read and write."""

import contextlib
import itertools
import os
import re
import shlex
import subprocess
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from pathlib import Path

from backgammon import formats
from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import check_encoding, write_atomically
from backgammon._display.names import printable
from backgammon._rules.fair_dice import FairDice
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState
from backgammon._rules.variant import Variant
from backgammon.cli._console import complain
from backgammon.cli._folder import at_home
from backgammon.formats._folders import File, files_in, load_file, on_disk
from backgammon.formats.mat import Problem

SECRET = ".secret"
"""The end of the name of the file that holds the seed of a game played in the terminal."""
# How our own pictures, pages and figures begin. A CSV table is not here, as people edit those.
_REPORT = re.compile(
    rb'<svg xmlns=[^>]* style="max-width:100%;block-size:auto" role="img"'
    rb"|\x89PNG.{33}tEXtSoftware\0backgammon for Python"
    rb"|<!DOCTYPE html>.*?content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline';"
    rb'|\{\n "players": .*?\n "plies": \d+,\n "analysed_by": '
    rb'|\{\n "name": .*?\n "play_loss": [^\n]*\n "cube_loss": ',
    re.DOTALL,
)


def load_save(path: str | Path, dice: FairDice | None = None) -> Game | Match:
    """A JSON save, or an error that names the file."""
    with naming(path):
        record: Game | Match = formats.json.load(path, dice=dice)
    return record


@contextlib.contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put a file's name before the message of a refusal."""
    try:
        yield
    except BackgammonError as error:
        raise FormatError(f"{path}: {error}") from error


def write_output(target: str | Path, document: str) -> None:
    """Write a picture or a page to a file, or for "-" to standard output."""
    document = document.rstrip("\n") + "\n"
    if target == "-":
        # Character references mean the same in any encoding of the terminal or the pipe.
        print(document.encode("ascii", "xmlcharrefreplace").decode(), end="")
    else:
        write_atomically(target, document)


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="let the output replace a file of your own"
    )


def check_output(target: str | None, *sources: str, force: bool = False, remark: str = "") -> None:
    """The rule for every command that writes, to be applied before the work.

    The target is never one of the sources: files, folders of matches, or "-" for standard input.
    Without `force` it replaces only a report that a command made; `remark` ends that refusal.
    And it must be writable.
    """
    if target is None or target in ("-", "/dev/stdout"):
        return
    path = Path(target)
    if path.is_file():
        if any(_is_read(path, source) for source in sources):
            raise BackgammonError(
                f"{target} is the file being read: choose another name to write to"
            )
        if not force and not _is_replaceable(path):
            raise BackgammonError(
                f"{target} exists: choose another name to write to, or replace it with"
                f" --force{remark}"
            )
    if path.is_dir():
        raise BackgammonError(f"{target} is a folder: name a file")
    if path.exists() and not os.access(path, os.W_OK):
        raise BackgammonError(f"{target} is read-only: choose another name to write to")
    # The new file is written beside the old one. A device or a pipe needs no folder.
    folder = os.path.dirname(os.path.realpath(target))
    if (path.is_file() or not path.exists()) and not (
        os.path.isdir(folder) and os.access(folder, os.W_OK)
    ):
        raise BackgammonError(f"{target}: its folder is missing or cannot be written to")


def _is_read(path: Path, source: str) -> bool:
    if os.path.isdir(source):
        files = set(map(on_disk, files_in(Path(source))[0]))
        return any(map(path.samefile, filter(os.path.exists, files)))
    try:
        read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
    except (OSError, ValueError, AttributeError):
        return False  # It is an ID, or there is no such file or stream.
    return os.path.samestat(path.stat(), read)


def _is_replaceable(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1_000)
    return not start or bool(_REPORT.match(start))


def numbered(path: Path) -> Iterator[Path]:
    """``match.json``, ``match-2.json`` and so on."""
    yield (path := Path(at_home(path)))
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def create(path: Path, mode: int = 0o666) -> bool:
    """Make an empty file, unless the name is taken. Two programs cannot both get one name."""
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode))
    except FileExistsError:
        return False
    return True


def write_new(path: Path, text: str) -> Path:
    """Write under the first free name like `path`, and say which."""
    path = next(filter(create, numbered(path)))
    try:
        write_atomically(path, text)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="the encoding of files that are not Unicode, such as cp1250 (default: cp1254)",
    )


def load_records(
    name: str | File,
    encoding: str | None,
    on_problem: Callable[[Problem], object] | None = None,
    on_warning: Callable[[str], object] = complain,
    *,
    variant: Variant | None = None,
) -> list[Match | Game | GameState]:
    """All that a file holds; "-" is standard input. Each warning and refusal names the file."""
    label = label_of(name)
    with naming(label):
        source = getattr(sys.stdin, "buffer", sys.stdin) if name == "-" else name
        if source is None:
            raise BackgammonError("it is closed")
        return load_file(
            source, on_problem, lambda line: on_warning(f"{label}: {line}"), encoding, variant
        )


def say_above_bar(text: str, write: Callable[[str], object] = complain) -> None:
    """Report on a file without tearing the progress bar."""
    from tqdm import tqdm  # Commands without a bar start faster without it.

    with tqdm.external_write_mode(sys.stdout):
        write(text)


def label_of(name: str | File) -> str:
    """What to call a file in a message."""
    return "standard input" if name == "-" else str(name)


def for_shell(text: str) -> str:
    """The text as one argument of a command that the user may copy."""
    text = printable(text)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)


def _encoding(name: str) -> str:
    try:
        check_encoding(name)
    except FormatError as error:
        raise ArgumentTypeError(str(error)) from None
    return name
