"""Reading a file of bounded size, and writing a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
import sys
from typing import IO, TypeAlias

from backgammon._base.errors import FormatError

Source: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
Target: TypeAlias = str | os.PathLike[str] | IO[str]

_MAX_LINKS = 40
# The folder is locked, the file is someone else's or mounted by itself, or owners cannot be set.
_CANNOT_REPLACE = {
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EXDEV),
    *(errno.EINVAL, errno.ENOTSUP, errno.ENOSYS),
}


def check_size(content: str | bytes, limit: int, what: str) -> None:
    """Refuse content past the limit; `what` is a noun with its article, such as "a save"."""
    if len(content) > limit:
        raise FormatError(f"too large for {what}: the limit is {limit:,} bytes")


def read_bounded(source: Source, limit: int, what: str) -> str | bytes:
    """The content of a path (as bytes) or of an open file, reading no further than the limit."""
    content: str | bytes
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            content = file.read(limit + 1)
    elif hasattr(source, "read"):
        try:
            content = source.read(limit + 1)
        except UnicodeError as error:
            raise FormatError(f"{error}; pass the path, and the encoding is recognised") from None
    else:
        raise TypeError(f"expected a path or an open file, not {type(source).__name__}")
    check_size(content, limit, what)
    return content


def write_atomically(target: Target, text: str) -> None:
    """Write UTF-8 where ``open(target, "w")`` would, but leave the old content if that fails.

    An open text file is simply written to.
    """
    if not isinstance(target, str | os.PathLike):
        if not hasattr(target, "write"):
            raise TypeError(f"expected a path or an open file, not {type(target).__name__}")
        target.write(text)
        return
    try:
        _write(follow_links(os.fsdecode(target)), text.encode())
    except OSError as error:
        if error.errno is None:
            raise
        # The error may name a scratch file, or nothing.
        raise OSError(error.errno, error.strerror, os.fspath(target)) from None


def follow_links(path: str) -> str:
    """Where symbolic links lead, even to a file that is not there yet."""
    for _ in range(_MAX_LINKS):
        if not os.path.islink(path) or _is_descriptor(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return path


def _is_descriptor(path: str) -> bool:
    """Whether the path names a file that this process has open, as ``/dev/stdout`` does."""
    folder, name = os.path.split(path)
    is_number = name.isdecimal() and os.path.lexists(path)
    return is_number and os.path.realpath(folder) == os.path.realpath("/dev/fd")


def _write(path: str, content: bytes) -> None:
    if _is_descriptor(path):
        # Opening it afresh would start at the top of a log that the shell appends to.
        if sys.stdout is not None and not sys.stdout.closed:
            sys.stdout.flush()
        with open(int(os.path.basename(path)), "wb", closefd=False) as stream:
            stream.write(content)
        return
    try:
        # The system refuses here whatever it would refuse `open`, and nothing is cut off yet.
        with open(path, "wb", opener=_open_existing) as file:
            old = os.fstat(file.fileno())
            if not stat.S_ISREG(old.st_mode):
                file.write(content)
                return
    except FileNotFoundError:
        _replace(path, content, None)
        return
    try:
        if old.st_nlink == 1:
            _replace(path, content, old)
            return
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE:
            raise
    _overwrite(path, content, old.st_size)


def _open_existing(path: str, flags: int) -> int:
    return os.open(path, flags & ~(os.O_CREAT | os.O_TRUNC))


def _replace(path: str, content: bytes, old: os.stat_result | None) -> None:
    """Write a scratch file with the old one's owner and permissions, and rename it."""
    scratch = os.path.join(os.path.dirname(path), f".{secrets.token_hex(8)}.tmp")
    mode = 0o666 if old is None else 0o600
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old is not None:
                if sys.platform != "win32":
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                shutil.copystat(path, scratch)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(scratch)


def _overwrite(path: str, content: bytes, old_size: int) -> None:
    """Write into the file itself, and put its old content back if that fails."""
    old = b""
    with contextlib.suppress(PermissionError), open(path, "rb") as file:
        old = file.read(len(content))
    try:
        _write_at_start(path, content, len(content))
    except BaseException:
        with contextlib.suppress(OSError):
            os.truncate(path, old_size)
            _write_at_start(path, old, old_size)
        raise


def _write_at_start(path: str, content: bytes, size: int) -> None:
    with open(path, "wb", opener=_open_existing) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        file.truncate(size)
