"""The finished games of duels and leagues, in SQLite."""

import contextlib
import functools
import json
import os
import secrets
import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from backgammon._base.errors import BackgammonError, FormatError, quote, warn
from backgammon._base.work import uninterrupted
from backgammon.bots import _fixed_decisions, _identity, _old_games, _texts
from backgammon.bots._arena import Arena, Contest, on_executor
from backgammon.bots._bot import Bot
from backgammon.bots._memory import template
from backgammon.bots._settings import Settings
from backgammon.formats import json as saves

FILE_NAME = "league.sqlite"
_FORMAT = "2"
# A league's pairs and a duel's have different dice, so each kind has a table.
_GAMES, _DUELS = "games", "duels"
_NOTES = "settings", "bots", "behaviour"
_OTHER_ANSWERS = "was different: it gave other answers to the same decisions"
_CHANCES = "chances of luck"
_PAGE = 500
_WAITING_SECONDS = 60
# A game is written as it ends, unless writing has so far taken more than these seconds plus a tenth
# of the run's time.
_WRITING_SECONDS = 0.5


class _Proposal(NamedTuple):
    """What a run would add to the store's notes."""

    settings: Settings
    chances: list[Any]
    bots: Mapping[str, Bot]
    seen: dict[str, dict[str, Any]]


class Store:
    """Made by `opened`. A game has one key, so two runs at once cannot count it twice."""

    def __init__(self, database: sqlite3.Connection, place: str, *, for_duel: bool) -> None:
        self._database, self._place = database, place
        database.create_function("was_played", 1, _old_games.was_played)
        database.create_function("is_old", 1, _old_games.is_old)
        self.is_only_read = False
        """Set by `agree` if the league lacks games that cannot be played beside the stored ones."""
        self._table = _DUELS if for_duel else _GAMES
        self._proposed: _Proposal
        self._agreed: dict[str, dict[str, str]] = {}
        self._unwritten: list[tuple[str, str, int, str]] = []
        self._next_write = time.monotonic() - 10 * _WRITING_SECONDS

    def agree(
        self,
        settings: Settings,
        bots: Mapping[str, Bot],
        executor: Executor | None,
        league_games: int = 0,
    ) -> Settings:
        """Refuses if the stored games had other settings or bots. Only `begin` changes the store.

        Returns the settings. If their seed was drawn at random, the store's seed replaces it.
        `league_games` is how many games each pair of a league plays.
        """
        chances = _fixed_decisions.luck_chances(settings)
        with self._transaction():
            self._set_up()
            settings = self._agree_on_settings(settings, chances)
            known = self._read("behaviour")
            with_games = [name for name in bots if self._has_games(name)]
            is_empty = not self._database.execute(f"SELECT 1 FROM {self._table} LIMIT 1").fetchall()
            # A duel's games are all new, and would tie the name to a bot that may have changed.
            wanted = league_games or sys.maxsize
            with self._reading_games():
                old_games, has_new, has_gaps = _old_games.to_replay(self._database, [*bots], wanted)
                with_old_games = [name for name in with_games if self._has_old_games(name)]
            self._database.rollback()

        def observe(*asked: Bot) -> list[dict[str, Any]]:
            work = functools.partial(_identity.observe, settings)
            sent: Any = asked if executor is None else map(template, asked)
            # A copy looks fresh even if its original has played.
            fresh = [*map(_identity.fresh, asked)]
            notes = [*on_executor(work, sent, executor=executor, total=0, unit="", progress=False)]
            for note, variables in zip(notes, fresh, strict=True):
                for variable in variables & note["items"].keys():
                    note["parts"] |= note["items"][variable]
            return notes

        seen = dict(zip(bots, observe(*bots.values()), strict=True))
        for name in known.keys() & seen.keys():
            # A bot that makes a few decisions at random may look changed, so ask it again.
            for _ in range(3):
                if self._change(known[name], seen[name]) == _OTHER_ANSWERS:
                    (seen[name],) = observe(bots[name])
        able = {name for name in bots if "error" not in seen[name]}
        old_games = {pair: results for pair, results in old_games.items() if able.issuperset(pair)}
        if (has_new or has_gaps) and (
            change := _old_games.change(old_games, settings, bots, executor, with_old_games)
        ):
            if has_new:
                raise self._refusal(*change)
            self.is_only_read = True
            warn(
                f"{self._place} holds games in which {change[0]}, so no game is added. The games in"
                " which a program could not start are left out",
                UserWarning,
            )
        self._proposed = _Proposal(settings, chances, bots, seen)
        if is_empty:
            # There is nothing to look at, and two runs that start together must get one seed.
            self.begin()
        else:
            with self._transaction():
                self._take_notes(reads_only_old=not has_new)
                self._database.rollback()
        for name in with_games:
            notes = [seen[name], *([json.loads(known[name])] if name in known else [])]
            if name in able and not all(note["answers"] for note in notes):
                warn(
                    f"{self._place} holds games of {quote(name)}, but cannot compare how that bot"
                    " played then and now, as it could not be copied. If it has changed, give it"
                    " another name",
                    UserWarning,
                )
        return self._proposed.settings

    def begin(self) -> None:
        """Before a game is played: records the settings and the bots, if all of them can play."""
        if self._agreed:
            return
        for seen in self._proposed.seen.values():
            if "error" in seen:
                raise seen["error"]
        with self._transaction():
            self._take_notes()
            self._agreed = {table: self._read(table) for table in _NOTES}
            for table in _NOTES[1:]:
                notes = self._agreed[table]
                self._agreed[table] = {name: notes[name] for name in self._proposed.bots}

    def _take_notes(self, *, reads_only_old: bool = False) -> None:
        settings, chances, bots, seen = self._proposed
        self._set_up()
        settings = self._agree_on_settings(settings, chances)
        self._proposed = self._proposed._replace(settings=settings)
        for name, bot in bots.items():
            self._agree_on_bot(name, bot, seen[name], reads_only_old)

    def contests(self, arena: Arena, games: int) -> Iterator[Contest]:
        """The stored contests in order. If the arena records games, only those with a record."""
        query = f"""SELECT number, result FROM {self._table} WHERE first = ? AND second = ?
            AND number > ? AND number < ? AND was_played(result) ORDER BY number LIMIT {_PAGE}"""
        number = -1
        # A page at a time, as no other run can write while a query is open.
        while rows := self._database.execute(query, [*arena.players, number, games]).fetchall():
            for number, result in rows:  # noqa: B007
                with self._reading_games():
                    fields = json.loads(result)
                    fields.pop("record", None)  # Format 1 has this key, and it is always empty.
                    texts = fields.pop("records", [])
                    if texts or not arena.record:
                        records = [*map(saves.loads, texts)] if arena.record else []
                        yield Contest(**fields, records=records)

    def add(self, arena: Arena, contest: Contest) -> None:
        fields = vars(contest) | {"records": [*map(saves.dumps, contest.records)]}
        self._unwritten.append((*arena.players, contest.number, json.dumps(fields)))
        if (started := time.monotonic()) >= self._next_write:
            self.write()
            earliest = max(self._next_write, started - 10 * _WRITING_SECONDS)
            self._next_write = earliest + 10 * (time.monotonic() - started)

    def write(self) -> None:
        if not self._unwritten:
            return
        with self._transaction():
            if not all(rows.items() <= self._read(t).items() for t, rows in self._agreed.items()):
                self._unwritten.clear()
                raise BackgammonError(
                    f"another run has taken {self._place} for other settings or bots",
                    code="store_mismatch",
                )
            insert = f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?, ?)"
            self._database.executemany(insert, self._unwritten)
        self._unwritten.clear()

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        # A transaction that read first, and only then asked to write, could not wait for another.
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            yield

    @contextlib.contextmanager
    def _reading_games(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise FormatError(f"{self._place} holds a damaged game: {error}") from None

    def _set_up(self) -> None:
        execute = self._database.execute
        for table in _NOTES:
            execute(
                f"CREATE TABLE IF NOT EXISTS {table} (name TEXT PRIMARY KEY, value TEXT NOT NULL)"
            )
        for table in _GAMES, _DUELS:
            execute(f"""CREATE TABLE IF NOT EXISTS {table} (first TEXT, second TEXT, number INTEGER,
                result TEXT NOT NULL, PRIMARY KEY (first, second, number))""")
        version = self._read("settings").get("format", _FORMAT)
        if version == "1":
            execute("DELETE FROM settings WHERE name = 'games'")
            self._note("settings", "starts", "None")
        elif version != _FORMAT:
            raise FormatError(f"{self._place} is from a later release: its format is {version}")
        self._note("settings", "format", _FORMAT)

    def _agree_on_settings(self, settings: Settings, chances: list[Any]) -> Settings:
        kept = self._read("settings")
        if settings.is_seed_drawn and "seed" in kept:
            settings = replace(settings, seed=int(kept["seed"]))
        for name, given in settings.described().items():
            if kept.get(name, given) != given and self._has_games():
                raise self._refusal(f"{name} is {kept[name]}, not {given}", "the same")
            self._note("settings", name, given)
        with self._reading_games():
            old = json.loads(kept.get(_CHANCES, "[]"))
            is_other = _fixed_decisions.chances_differ(old, chances)
        if is_other and self._has_games():
            raise self._refusal("the evaluator of luck gave other chances", "the same")
        if chances and (is_other or not old):
            self._note("settings", _CHANCES, json.dumps(chances))
        return settings

    def _agree_on_bot(self, name: str, bot: Bot, seen: dict[str, Any], only_old: bool) -> None:
        label = _texts.label(bot)
        old_label, known = self._read("bots").get(name, label), self._read("behaviour").get(name)
        change = f"is {old_label[:200]}, not {label[:200]}" * (old_label != label)
        if change and old_label in _texts.labels_of_format_1(bot):
            change = ""
        if known and not (found := self._change(known, seen)):
            return
        # The note of a bot's behaviour says nothing about the games of release 2.0.
        is_binding = known and not only_old and self._has_games(name, counts_old=False)
        if is_binding and not (change and "its repr" in found):
            change = found
        if change and self._has_games(name):
            raise self._refusal(f"the bot {quote(name)} {change}", "another name")
        self._note("bots", name, label)
        self._note("behaviour", name, json.dumps({key: seen[key] for key in ("parts", "answers")}))

    def _change(self, known: str, seen: dict[str, Any]) -> str:
        """How the bot differs from the stored one, or "" if it does not."""
        try:
            old = json.loads(known)
            parts = sorted(old["parts"].items())
            if changed := [part for part, was in parts if seen["parts"].get(part, was) != was]:
                return f"was different: {changed[0]} has changed"
            return _OTHER_ANSWERS * _fixed_decisions.answers_differ(old["answers"], seen["answers"])
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise FormatError(f"{self._place} holds a damaged note of a bot: {error}") from None

    def _refusal(self, fact: str, remedy: str) -> BackgammonError:
        return BackgammonError(
            f"{self._place} holds games in which {fact}. Use {remedy}, or another store",
            code="store_mismatch",
        )

    def _has_games(self, name: str | None = None, *, counts_old: bool = True) -> bool:
        query = """SELECT 1 FROM {} WHERE (:name IS NULL OR :name IN (first, second))
            AND was_played(result) AND (:old OR NOT is_old(result)) LIMIT 1"""
        values = {"name": name, "old": counts_old}
        found = (self._database.execute(query.format(t), values) for t in (_GAMES, _DUELS))
        return any(rows.fetchall() for rows in found)

    def _has_old_games(self, name: str) -> bool:
        query = f"""SELECT 1 FROM {_GAMES} WHERE ? IN (first, second)
            AND was_played(result) AND is_old(result) LIMIT 1"""
        return bool(self._database.execute(query, [name]).fetchall())

    def _read(self, table: str) -> dict[str, str]:
        return dict(self._database.execute(f"SELECT name, value FROM {table}"))

    def _note(self, table: str, name: str, value: str) -> None:
        self._database.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", [name, value])


@contextlib.contextmanager
def opened(folder: str | os.PathLike[str] | None, *, for_duel: bool) -> Iterator[Store | None]:
    """The store in this folder, which is made if need be."""
    if folder is None:
        yield None
        return
    if not os.fspath(folder):
        raise BackgammonError('the name of the store is empty; "." is the current folder')
    if os.path.isfile(folder):
        raise BackgammonError(f"a store is a folder, and {os.fspath(folder)} is a file")
    Path(folder).mkdir(parents=True, exist_ok=True)
    place = os.path.abspath(Path(folder, FILE_NAME))
    try:
        _end_write_ahead_log(place)
        with contextlib.closing(sqlite3.connect(place, timeout=_WAITING_SECONDS)) as database:
            store = Store(database, place, for_duel=for_duel)
            try:
                yield store
            finally:
                with uninterrupted():
                    store.write()
    except sqlite3.Error as error:
        raise FormatError(f"{place} cannot be used as a store: {error}") from error


def _end_write_ahead_log(place: str) -> None:
    """Turns off the write-ahead log, which stores of format 1 have.

    A network drive has no shared memory, so there the log can be read only under an exclusive lock.
    """
    deadline = time.monotonic() + _WAITING_SECONDS
    while True:
        # No timeout: two runs that both waited for the lock would deadlock.
        try:
            with contextlib.closing(sqlite3.connect(place, timeout=0)) as database:
                database.executescript("PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=DELETE")
                return
        except sqlite3.OperationalError as error:
            if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                raise
        time.sleep(secrets.randbelow(50) / 1000)
