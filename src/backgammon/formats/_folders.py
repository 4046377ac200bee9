"""Which files hold games or positions, so that a folder can be read."""

import contextlib
import io
import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import TypeAlias

from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import Source
from backgammon._base.messages import Message
from backgammon._rules.variant import Variant
from backgammon.formats._any import Loaded, load_all
from backgammon.formats._kinds import (
    COMPRESSED,
    HEAD,
    MAX_SIZE,
    READABLE,
    SNOWIE,
    UNREADABLE,
    WEB_PAGE,
    identify,
    lists_positions,
)
from backgammon.formats._problem import OnProblem
from backgammon.formats._zip import Archive, Member, is_archive

File: TypeAlias = Path | Member
"""A file. `str` gives its name for a message, and `source_of` gives what `load` takes."""

_SUFFIXES = (".mat", ".sgf", ".xg", ".xgp", ".bgf", ".ogxm", ".sgg", ".tmg", ".gam", ".zip")
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".7z", ".rar")
_GAMES, _POSITIONS = "games", "positions"
_IDS_HEAD = 20_000  # The search for IDs is slow, and a folder may hold many long texts.


class Unreadable(str):
    """A message about a file that was taken for a match file, but could not be read."""

    __slots__ = ()


def as_many(given: object) -> Iterable[object]:
    """A collection as it is, and anything else as a list of one. An open file is no collection."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | io.IOBase):
        return given
    return [given]


def is_folder(path: str | os.PathLike[str]) -> bool:
    """Whether it is a folder or a ZIP archive, which is accepted wherever a folder is."""
    return os.path.isdir(path) or is_archive(path)


def files_in(path: Path, *, with_positions: bool = False) -> tuple[list[File], list[File]]:
    """The files below a folder that hold games, and those left out; or else the path itself.

    `with_positions` adds texts of positions, such as lists of IDs.
    An archive that is damaged or past a limit counts as one file, which `source_of` refuses.
    """
    if not is_folder(path):
        return [path], []
    wanted = (_GAMES, _POSITIONS) if with_positions else (_GAMES,)
    found, left_out = (_in_folder if path.is_dir() else _in_archive)(path, wanted)
    if not found:
        raise BackgammonError(f"{path} holds no .mat files or other matches")
    return found, left_out


def why_left_out(file: File) -> Message:
    """Why `files_in` has left this out."""
    if isinstance(file, Path) and not os.path.exists(file):
        return Message("it cannot be opened")
    if not (isinstance(file, Path) and file.is_dir()):
        # To open a pipe or a device could block.
        held = _held(file) if isinstance(file, Member) or file.is_file() else None
        if (original := _backed_up(file)) and held in (_GAMES, _POSITIONS):
            return Message("it is named as a backup of {first}", first=original)
        if held == _POSITIONS:
            return Message("it holds a position, not a match")
        if held == COMPRESSED:
            return Message("it is a compressed archive (unpack it first)")
        if held == WEB_PAGE:
            return Message("it is a web page")
        return Message("it is not a match file")
    if file.is_symlink():
        return Message("it is a link to a folder")
    return Message("it cannot be opened")


def load_file(
    file: File | Source,
    on_problem: OnProblem,
    on_warning: Callable[[str], object],
    encoding: str | None,
    variant: Variant | None,
) -> list[Loaded]:
    """As `load_all`, but each warning goes to the caller, who can add the file's name."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        loaded = load_all(source_of(file), on_problem, encoding, variant=variant)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        on_warning(message)
    return loaded


def source_of(file: File | Source) -> Source:
    """What `load` takes to read the file. It raises as `load` does."""
    if isinstance(file, Member):
        return io.BytesIO(file.read(MAX_SIZE + 1))
    if isinstance(file, str | os.PathLike) and is_archive(file):
        with contextlib.closing(Archive(Path(file))) as archive:
            archive.members()  # It says what is wrong with an archive that `files_in` passed on.
    return file


def on_disk(file: File) -> Path:
    """The file itself, or its archive."""
    return file.archive.path if isinstance(file, Member) else file


def _held(file: File, *, seeks_ids: bool = True) -> str | None:
    """`_GAMES` if its name or content shows games; else `_POSITIONS` or its kind."""
    stem, suffix = os.path.splitext(str(file).lower())
    if (_suffix(stem) if suffix in _COMPRESSED_SUFFIXES else suffix) in _SUFFIXES:
        return _GAMES
    try:
        if isinstance(file, Member):
            head = file.read(HEAD)
        else:
            with file.open("rb") as opened:
                head = opened.read(HEAD)
    except (OSError, FormatError):
        return _GAMES  # So that it is reported, and not passed over.
    kind, text, _ = identify(head)
    if kind in (*READABLE, *UNREADABLE):
        return _GAMES
    has_ids = seeks_ids and kind is None and lists_positions(text[:_IDS_HEAD])
    return _POSITIONS if has_ids or kind == SNOWIE else kind


def _is_wanted(file: File, wanted: tuple[str, ...]) -> bool:
    return _held(file, seeks_ids=_POSITIONS in wanted) in wanted


def _in_folder(path: Path, wanted: tuple[str, ...]) -> tuple[list[File], list[File]]:
    found: list[File] = []
    left_out: list[File] = []
    for entry in sorted(path.rglob("*"), key=_natural_order):
        if _is_mac_metadata(entry):
            continue
        name = entry.relative_to(path)
        # Office documents are ZIP archives too, so here the name decides.
        if _suffix(entry) == ".zip" and is_archive(entry):
            inside, others = _in_archive(entry, wanted)
            found += inside
            left_out += others if inside else [entry]
        elif entry.is_file() and _is_wanted(entry, wanted):
            found.append(entry)
        elif _suffix(entry) in _SUFFIXES and not (os.path.exists(entry) or _is_hidden(name)):
            found.append(entry)  # A broken link is reported as a match that cannot be read.
        elif entry.is_dir() and os.access(entry, os.R_OK | os.X_OK) and not entry.is_symlink():
            continue
        elif not _is_hidden(name):
            left_out.append(entry)
    return _without_backups(found, left_out), left_out


def _in_archive(path: Path, wanted: tuple[str, ...]) -> tuple[list[File], list[File]]:
    found: list[File] = []
    left_out: list[File] = []
    with contextlib.closing(Archive(path)) as archive:
        try:
            members = archive.members()
        except (OSError, FormatError):
            return [path], []
        for member in sorted(members, key=lambda member: _natural_order(member.name)):
            if _is_mac_metadata(member.name):
                continue
            if _is_wanted(member, wanted):
                found.append(member)
            elif not _is_hidden(member.name):
                left_out.append(member)
    found = _without_backups(found, left_out)
    for files in found, left_out:
        if files and isinstance(last := files[-1], Member):
            files[-1] = last._replace(is_last=True)
    return found, left_out


def _natural_order(path: PurePath) -> list[tuple[list[str], str]]:
    """A key that sorts ``match.json``, ``match-2.json`` and ``match-10.json`` in this order."""
    return [
        (re.sub("[0-9]+", lambda number: number[0].zfill(20), part).split("."), part)
        for part in path.parts
    ]


def _without_backups(found: list[File], left_out: list[File]) -> list[File]:
    """An editor's backup goes to `left_out` if its original was found too."""
    names, kept = set(map(str, found)), list[File]()
    for file in found:
        if _backed_up(file) in names:
            left_out.append(file)
        else:
            kept.append(file)
    return kept


def _backed_up(file: File) -> str:
    """``a.mat`` for ``a.mat~`` or ``a.mat.bak``. Empty for other names."""
    name = str(file)
    return name[:-4] if _suffix(name) == ".bak" else name[:-1] if name.endswith("~") else ""


def _suffix(file: File | str) -> str:
    return os.path.splitext(str(file))[1].lower()


def _is_hidden(path: PurePath) -> bool:
    """Hidden files are the system's, or Git's."""
    return any(part.startswith(".") for part in path.parts)


def _is_mac_metadata(path: PurePath) -> bool:
    """In an archive or on another system's disk, macOS writes ``._a.mat`` beside ``a.mat``."""
    return path.name.startswith("._")
