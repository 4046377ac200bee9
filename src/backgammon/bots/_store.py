"""A league's finished games, in SQLite."""

import contextlib
import dataclasses
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from backgammon._base.errors import BackgammonError, FormatError, quote
from backgammon.bots._arena import Contest

FILE_NAME = "league.sqlite"
# With a write-ahead log, a commit costs no wait for the disk, and survives the end of the process.
_SET_UP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS bots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS games (
    first TEXT, second TEXT, number INTEGER, result TEXT NOT NULL,
    PRIMARY KEY (first, second, number)
);
"""


class Store:
    """Made by `opened`. A game has one key, so two runs at once cannot count it twice."""

    def __init__(self, database: sqlite3.Connection, place: str) -> None:
        self._database, self._place = database, place
        database.executescript(_SET_UP)

    def setting(self, name: str) -> str | None:
        row = self._database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return None if row is None else str(row[0])

    def agree(self, settings: Mapping[str, str], bots: Mapping[str, str]) -> None:
        """Notes what is new, or changes nothing if anything differs from what was noted."""
        with self._database as database:
            for table, values in ("settings", settings), ("bots", bots):
                database.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", values.items())
                for name, kept in database.execute(f"SELECT name, value FROM {table}").fetchall():
                    if (given := values.get(name, kept)) != kept:
                        what = name if table == "settings" else f"the bot {quote(name)}"
                        remedy = "" if table == "settings" else " or another name"
                        raise BackgammonError(
                            f"{self._place} holds a league in which {what} is {kept}, not {given}:"
                            f" use the same, or another store{remedy}"
                        )

    def numbers(self, names: tuple[str, str]) -> set[int]:
        query = "SELECT number FROM games WHERE first = ? AND second = ?"
        return {number for (number,) in self._database.execute(query, names)}

    def contests(self, names: tuple[str, str]) -> Iterator[Contest]:
        query = "SELECT result FROM games WHERE first = ? AND second = ? ORDER BY number"
        for (result,) in self._database.execute(query, names):
            try:
                yield Contest(**json.loads(result))
            except (ValueError, TypeError) as error:
                raise FormatError(f"{self._place} holds a damaged game: {error}") from None

    def add(self, names: tuple[str, str], contest: Contest) -> None:
        row = *names, contest.number, json.dumps(dataclasses.asdict(contest))
        with self._database as database:
            database.execute("INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?)", row)


@contextlib.contextmanager
def opened(folder: str | os.PathLike[str] | None) -> Iterator[Store]:
    """The store in this folder, which is made if need be; or one in memory."""
    place = ":memory:"
    if folder is not None:
        if os.path.isfile(folder):
            raise BackgammonError(f"a store is a folder, and {os.fspath(folder)} is a file")
        Path(folder).mkdir(parents=True, exist_ok=True)
        place = os.path.abspath(Path(folder, FILE_NAME))
    try:
        with contextlib.closing(sqlite3.connect(place, timeout=60)) as database:
            yield Store(database, place)
    except sqlite3.Error as error:
        raise FormatError(f"{place} cannot be used as a league's store: {error}") from error
