"""Writes a duel's games one at a time, in files small enough to be read back."""

import contextlib
import itertools
import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from backgammon import events
from backgammon._base.errors import BackgammonError, FormatError
from backgammon._base.files import parts_of, write_atomically
from backgammon._rules.game import Game, record_of, repeat
from backgammon._rules.match import Match
from backgammon._rules.state import GameState, opening_state
from backgammon.formats import mat, sgf

_FIRST_GAME = "\n Game 1\n"


class _Written(NamedTuple):
    """The files so far, and what the last of them holds."""

    files: tuple[str, ...] = ()
    size: int = 0
    games: int = 0
    session: tuple[Match, int] | None = None
    """The file's last money session: its latest game, and how many it has."""
    records: int = 0
    """In all the files."""


class Saver:
    """Writes to one file, and when that is full to ``duel.part2.mat`` and so on.

    The parts of an older file of the same name are replaced.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path, self._is_sgf = Path(path), Path(path).suffix.lower() == ".sgf"
        if not (self._is_sgf or self._path.suffix.lower() == ".mat"):
            raise BackgammonError(f"a duel is saved as a .mat or .sgf file, not as {self._path}")
        # A bot may change the current folder.
        self._folder = self._path.absolute().parent
        self._written = _Written()
        self._scratch: str | None = None
        self._records_needed = math.inf

    @property
    def files(self) -> tuple[str, ...]:
        return () if self._scratch else self._written.files

    @contextlib.contextmanager
    def keeping_older(self) -> Iterator[None]:
        """If there is an older file, writes to a scratch folder until `replace_older` acts."""
        if not self._final(self._path).is_file():
            yield
            return
        beside = self._final(self._path).resolve().parent
        with tempfile.TemporaryDirectory(".tmp", ".", beside) as self._scratch:
            yield

    def replace_older(self, records_needed: int | None = None) -> None:
        """Does nothing until there are enough records. It can be repeated after Ctrl-C."""
        if records_needed is not None:
            self._records_needed = records_needed
        if self._scratch and self._written.records >= max(self._records_needed, 1):
            # The last file first, as a game that fills a gap moves others into the next file.
            for name in reversed(self._written.files):
                write_atomically(self._final(name), self._place(name).read_bytes())
            older = parts_of(self._final(self._path))
            for part in {*older} - {*map(self._final, self._written.files)}:
                part.unlink()
            self._scratch = None

    def _final(self, name: str | Path) -> Path:
        return self._folder / Path(name).name

    def _place(self, name: str | Path) -> Path:
        return Path(self._scratch or self._folder, Path(name).name)

    def check(self, starts: Iterable[GameState]) -> None:
        """Refuses starts whose games the format could not hold."""
        has_cube = (s.can_double or s.double_pending or s.cube.value > 1 for s in starts)
        if not self._is_sgf and any(has_cube):
            raise FormatError(
                "a .mat file cannot begin with a double or a turned cube, and one of the starts has"
                " one or lets a bot double at once: save as .sgf"
            )

    def add(self, record: Game | Match) -> None:
        """If Ctrl-C interrupts this, the next record is written over what it left."""
        games, before = len(record.games) if isinstance(record, Match) else 1, self._written
        content, session = self._text(record, before)
        is_full = before.size + len(content) > mat.MAX_SIZE or before.games + games > mat.MAX_GAMES
        # In SGF, a game that begins with a score would count as part of the match before it.
        is_apart = self._is_sgf and isinstance(record, Game) and any(record.state.score)
        if not before.files:
            before = _Written((os.fspath(self._path),))
            write_atomically(self._place(self._path), content)
            for part in parts_of(self._place(self._path)):
                part.unlink()
        elif is_full or is_apart:
            path = self._path.with_stem(f"{self._path.stem}.part{len(before.files) + 1}")
            before = _Written((*before.files, os.fspath(path)))
            content, session = self._text(record, before)
            write_atomically(self._place(path), content)
        else:
            self._append(before.files[-1], before.size, content)
        size, records = before.size + len(content), self._written.records + 1
        self._written = _Written(before.files, size, before.games + games, session, records)

    def _append(self, name: str, size: int, content: bytes) -> None:
        """If this fails, as on a full disk, the file still ends with a whole record."""
        try:
            with open(self._place(name), "r+b") as file:
                file.seek(size)
                file.write(content)
                file.truncate()
        except OSError as error:
            with contextlib.suppress(OSError):
                os.truncate(self._place(name), size)
            error.filename = name
            raise

    def _text(
        self, record: Game | Match, before: _Written
    ) -> tuple[bytes, tuple[Match, int] | None]:
        """What to add to the file, and the session after that."""
        session, gap = None, "\n" * bool(before.size)
        if self._is_sgf:
            text = sgf.dumps(record)
        elif isinstance(record, Match) or record_of(record).start != opening_state(
            record.variant, None
        ):
            text = gap + mat.dumps(record)
        elif before.session is None:
            session = _after(Match(players=record.players), record), 1
            text = gap + mat.dumps(session[0])
        else:
            session = _after(before.session[0], record), before.session[1] + 1
            text = f"\n Game {session[1]}\n{mat.dumps(session[0]).partition(_FIRST_GAME)[2]}"
        return text.encode(), session


def _after(before: Match, game: Game) -> Match:
    """A session of this game alone, with the score and the seats that `before` ends with."""
    rules = replace(game.variant, winner_starts=False)  # Each game had its own roll-off.
    session = Match(variant=rules, players=before.players, score=before.score)
    twin, is_swapped = session.new_game(), game.players != before.players
    for event in game.history:
        if is_swapped and isinstance(event, events.RolledOff):
            swapped = zip(event.thrown[1::2], event.thrown[::2], strict=True)
            event = replace(event, thrown=tuple(itertools.chain(*swapped)))
        repeat(twin, replace(event, player=event.player.opponent) if is_swapped else event)
    return session
