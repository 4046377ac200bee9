"""Which files a command may write. Every command's output is checked here, before its work."""

import contextlib
import hashlib
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from backgammon._base.errors import BackgammonError
from backgammon._base.files import parts_of
from backgammon.cli._files import check_output
from backgammon.cli._folder import anchored
from backgammon.cli._modules import kept_apart

# The arguments of all commands, by their names in the parser.
_OUTPUTS = "output", "target", "svg", "png", "html", "save"
_INPUTS = "file", "files", "first", "starts"
_BOTS = "bot", "opponent", "bots", "evaluator"
# `review` sees to its own "files", because a study shows their paths.
_PATHS = *_OUTPUTS, "file", "first", "starts", "store", "resume", "decisions"

# The suffixes that promise a format. A text file may hold any of ours.
_FORMATS = {"html", "htm", "json", "csv", "mat", "sgf", "xg", "xgp", "bgf", "ogxm", "zip"}
_FORMATS |= {"svg", "png", "jpg", "jpeg", "gif", "webp", "pdf", "doc", "docx", "xls", "xlsx"}
_FITTING = {"html": ("html", "htm"), "svg": ("svg", "html", "htm")}

_STORE_FILE = "league.sqlite"
# Beside a store: for each file of games, a digest of it and its duel, and the duel's `--games`.
_SAVED = f"{_STORE_FILE}.saved"
# The store itself refuses a change of any other argument that decides the games.
_DUEL = "bot", "opponent", "until"


def check_outputs(arguments: Namespace) -> None:
    """Applies `check_output` to each file that the command will write."""
    # `play` has no --force, as it writes only to new files.
    targets = _targets(arguments) if "force" in arguments else []
    store, sources = vars(arguments).get("store"), _sources(arguments)
    if store is not None:
        sources.append(os.path.join(store, _STORE_FILE))
        for target in targets:
            _check_apart(target, store)
    for target in targets:
        check_output(target, *sources, force=arguments.force or _may_go_on(arguments))
    for kind in ("svg", "png", "html"):
        check_suffix(vars(arguments).get(kind), kind, f"--{kind} writes {kind.upper()}")


def check_suffix(name: str | None, kind: str, reason: str) -> None:
    """Refuses a file's name that ends like another format than `kind`."""
    suffix = Path(name or "").suffix.lower()[1:]
    if suffix in _FORMATS and suffix not in _FITTING.get(kind, [kind]):
        raise BackgammonError(f"{reason}, so its file cannot be a .{suffix}")


@contextlib.contextmanager
def keeping_paths(arguments: Namespace) -> Iterator[None]:
    """If a command may load a user's ``module:name``, anchors its paths and checks its modules."""
    has_code = any(re.search(r":[^\W\d]", word) for word in _words(arguments, *_BOTS))
    if not has_code:
        yield
        return
    with anchored(arguments, _PATHS), kept_apart():
        yield


@contextlib.contextmanager
def going_on(arguments: Namespace, games: int) -> Iterator[None]:
    """Lets a duel with a store replace only files that it wrote itself, for at most `games`.

    It writes them again, beginning with the games in the store.
    """
    if not _may_go_on(arguments):
        yield
        return
    store = arguments.store
    note, before = Path(store, _SAVED), _digests(arguments)
    has_note = note.is_file() and Path(store, _STORE_FILE).is_file()
    saved = re.findall(r"(\w+):(\d+)", note.read_text("ascii", "ignore")) if has_note else []
    continued = {digest for digest, n in saved if int(n) <= games}
    for target in _targets(arguments):
        force = arguments.force or before.get(target) in continued
        remark = ". The new file then has all of this duel's games, also any that were stored"
        check_output(target, force=force, remark=remark)
    try:
        yield
        before = {}  # The duel wrote every file, even one that came out as it was.
    finally:
        if written := {*_digests(arguments).values()} - {*before.values()}:
            with note.open("a", encoding="ascii") as file:
                print(*(f"{digest}:{games}" for digest in written), file=file)


def _may_go_on(arguments: Namespace) -> bool:
    """Whether this is a duel for which `going_on` decides if a file may be replaced."""
    return bool(vars(arguments).get("store") and vars(arguments).get("save"))


def _words(arguments: Namespace, *names: str) -> list[str]:
    values = filter(None, map(vars(arguments).get, names))
    return [word for value in values for word in ([value] if isinstance(value, str) else value)]


def _targets(arguments: Namespace) -> list[str]:
    parts = [str(part) for save in _words(arguments, "save") for part in parts_of(Path(save))]
    return _words(arguments, *_OUTPUTS) + parts


def _sources(arguments: Namespace) -> list[str]:
    # The shell may have split the name of a position's file at its spaces.
    words = _words(arguments, "id", "rest")
    positions = [" ".join(words[: count + 1]) for count in range(len(words))]
    return [*_words(arguments, *_INPUTS), *positions, *_files_of(_words(arguments, *_BOTS))]


def _files_of(bots: list[str]) -> list[str]:
    """The files that these bots or evaluators name: networks, modules, programs and arguments."""
    names = set()
    for spec in [*bots, *(word.partition("=")[2] for word in bots)]:
        names |= {spec, *re.split(r"""[\s"'(),=:]""", spec), *re.split("[\"']", spec)}
        for colon in re.finditer(":", spec):
            module = (start := spec[: colon.start()]).replace(".", os.sep)
            names |= {start, f"{module}.py", os.path.join(module, "__init__.py")}
    return list(filter(os.path.isfile, names))


def _check_apart(target: str, store: str) -> None:
    """The target is no part of the store, which may not exist yet."""
    names = store, os.path.join(store, _STORE_FILE), target
    folder, file, path = (os.path.realpath(name).lower() for name in names)
    if f"{folder}{os.sep}".startswith(f"{path}{os.sep}") or path.startswith(file):
        raise BackgammonError(f"{target} is the file being read, the store: choose another name")


def _digests(arguments: Namespace) -> dict[str, str]:
    duel = ascii([getattr(arguments, name) for name in _DUEL]).encode()
    files = filter(os.path.isfile, _targets(arguments))
    return {name: hashlib.sha256(duel + Path(name).read_bytes()).hexdigest() for name in files}
