"""Reading a file of bounded size, and writing a file whole or not at all."""

import contextlib
import errno
import os
import re
import secrets
import stat
import sys
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

from backgammon._base.errors import FormatError, quote

Source: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
Target: TypeAlias = str | os.PathLike[str] | IO[str]

_USUAL_SIZE = 100_000
# Several lines, or the start of JSON or SGF.
_TEXT = re.compile(r'[\r\n].|\A\s*(?:\{\s*"|\(;)')


def check_size(content: str | bytes, limit: int, what: str) -> None:
    """Refuse content past the limit; `what` is a noun with its article, such as "a save"."""
    if len(content) > limit:
        raise FormatError(f"too large for {what}: the limit is {limit:,} bytes")


def check_encoding(name: str) -> None:
    """Refuse a name that is not that of a text encoding."""
    try:
        b" ".decode(name, "ignore")
    except (LookupError, ValueError):
        raise FormatError(f"there is no encoding {quote(name)}") from None


def check_not_text(path: object) -> None:
    """Refuse a file's text in place of its path. It may hold a secret, so it is not repeated."""
    name = os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""
    if _TEXT.search(name) and not os.path.lexists(name):
        why = "This looks like a file's text, not its path. loads() takes text."
        raise FileNotFoundError(errno.ENOENT, why)


def read_bounded(source: Source, limit: int, what: str) -> str | bytes:
    """The content of a path (as bytes) or of an open file, reading no further than the limit."""
    content: str | bytes
    if isinstance(source, str | os.PathLike):
        check_not_text(source)
        with open(source, "rb") as file:
            # A read allocates the whole size that is asked for, which is slow for a small file.
            content = file.read(min(limit + 1, _USUAL_SIZE))
            if len(content) == _USUAL_SIZE:
                content += file.read(limit + 1 - _USUAL_SIZE)
    elif hasattr(source, "read"):
        try:
            content = source.read(limit + 1)
        except UnicodeError as error:
            raise FormatError(f"{error}; pass the path, and the encoding is recognised") from None
    else:
        raise TypeError(f"expected a path or an open file, not {type(source).__name__}")
    check_size(content, limit, what)
    return content


def write_atomically(target: Target | IO[bytes], text: str | bytes) -> None:
    """Write to an open file; or to a path, in UTF-8, leaving the old content if that fails."""
    if not isinstance(target, str | os.PathLike):
        if not hasattr(target, "write"):
            raise TypeError(f"expected a path or an open file, not {type(target).__name__}")
        file = cast("IO[Any]", target)
        try:
            file.write(text)
        except TypeError:
            if isinstance(text, bytes):
                raise
            file.write(text.encode())  # The file is binary.
        return
    path, content = os.fsdecode(target), text.encode() if isinstance(text, str) else text
    try:
        _write(path, content)
    except OSError as error:
        if error.errno is None:
            raise
        # The error may name a scratch file, or nothing.
        raise OSError(error.errno, error.strerror, path) from None


def parts_of(path: Path) -> list[Path]:
    """The continuation files of a long ``duel.mat``: ``duel.part2.mat`` and so on."""
    name = re.compile(rf"{re.escape(path.stem)}\.part\d+{re.escape(path.suffix)}")
    return [each for each in path.parent.glob("*.part*") if name.fullmatch(each.name)]


def _write(path: str, content: bytes) -> None:
    if path == "/dev/stdout":
        # Opening this path again would overwrite what has been printed to a redirected output.
        sys.stdout.flush()
        with open(1, "wb", closefd=False) as stream:
            stream.write(content)
        return
    try:
        old = os.stat(path)
    except FileNotFoundError:
        # `realpath` shortens "missing/../name" to "name", also in a link's target.
        is_misled = os.path.islink(path) and os.path.exists(os.path.realpath(path))
        if is_misled or not os.path.isdir(os.path.dirname(path) or os.curdir):
            raise
        old = None
    else:
        # This also refuses a read-only file, which a rename would replace.
        with open(path, "ab") as stream:
            if not os.path.isfile(path) or path.startswith(("/dev/stderr", "/dev/fd/")):
                stream.write(content)
                return
    _replace(os.path.realpath(path), content, old)


def _replace(path: str, content: bytes, old: os.stat_result | None) -> None:
    """Write a scratch file beside the path, and rename it. A new file follows the umask."""
    scratch = os.path.join(os.path.dirname(path), f".{secrets.token_hex(8)}.tmp")
    mode = 0o600 if old else 0o666
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old:
                # Only root may change a file's owner, but any member of its group may keep the
                # group.
                with contextlib.suppress(OSError, AttributeError):
                    os.chown(scratch, -1, old.st_gid)
                    os.chown(scratch, old.st_uid, -1)
                os.chmod(scratch, stat.S_IMODE(old.st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(scratch)
