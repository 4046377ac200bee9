"""The files in a ZIP archive, which are read in memory and never unpacked to disk."""

import contextlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from backgammon._base.errors import FormatError

MAX_MEMBERS = 100_000
MAX_UNPACKED = 2_000_000_000

_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # The second is an empty archive's.
# For other methods, `zipfile` does not limit how much one read unpacks.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Archive:
    """It is open only while it is read, since a folder may hold thousands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._opened: zipfile.ZipFile | None = None

    def members(self) -> list["Member"]:
        """Its files."""
        with self.opened() as archive:
            entries = archive.infolist()
        if len(entries) > MAX_MEMBERS:
            raise FormatError(f"too many files for an archive: the limit is {MAX_MEMBERS:,}")
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED:
            raise FormatError(
                f"too large for an archive: the limit is {MAX_UNPACKED:,} bytes when unpacked"
            )
        return [Member(self, entry) for entry in entries if not entry.filename.endswith("/")]

    @contextlib.contextmanager
    def opened(self) -> Iterator[zipfile.ZipFile]:
        """The archive, which stays open until `close`."""
        try:
            self._opened = self._opened or zipfile.ZipFile(self.path)
            yield self._opened
        except _DAMAGE as error:
            raise FormatError(f"the ZIP archive is damaged: {error}") from error

    def close(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None


class Member(NamedTuple):
    """A file in an archive. As text, it is a path such as ``club.zip/2024/final.mat``."""

    archive: Archive
    entry: zipfile.ZipInfo
    is_last: bool = False
    """Whether the archive is closed once this file has been read."""

    @property
    def name(self) -> PurePosixPath:
        return PurePosixPath(self.entry.filename)

    def read(self, size: int) -> bytes:
        """Its first bytes, up to this many."""
        try:
            if self.entry.flag_bits & _ENCRYPTED:
                raise FormatError("it is protected by a password: unpack the archive first")
            if self.entry.compress_type not in _METHODS:
                raise FormatError("it is not compressed with Deflate: unpack the archive first")
            with self.archive.opened() as archive, archive.open(self.entry) as file:
                return file.read(size)
        finally:
            if self.is_last:
                self.archive.close()

    def __str__(self) -> str:
        return f"{self.archive.path}{os.sep}{self.entry.filename}"


def is_archive(path: str | os.PathLike[str]) -> bool:
    """Whether a file begins like a ZIP archive. A pipe is not read, as that would use it up."""
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(4) in _STARTS
    return False
