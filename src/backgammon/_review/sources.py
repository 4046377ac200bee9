"""What a study is given, turned into matches and reviews one at a time."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from backgammon import formats
from backgammon._base.errors import BackgammonError
from backgammon._base.file_kinds import files_in
from backgammon._board.position import Play
from backgammon._review.questions import games_of
from backgammon._review.review import Review
from backgammon._rules.events import Played
from backgammon._rules.game import Game
from backgammon._rules.match import Match
from backgammon._rules.state import GameState

Record: TypeAlias = Review | Match | Game
PathLike: TypeAlias = str | os.PathLike[str]
Item: TypeAlias = Record | PathLike
KINDS = (Review, Match, Game, str, os.PathLike)


def with_folders_opened(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        if not isinstance(item, KINDS):
            raise TypeError(f"a study is of reviews, matches or paths, not {type(item).__name__}")
        if isinstance(item, str | os.PathLike) and os.path.isdir(item):
            yield from files_in(Path(item))
        else:
            yield item


class Reader:
    """Reads items in turn, and keeps a line for each that had to be skipped."""

    def __init__(self, report: Callable[[str], object], encoding: str | None) -> None:
        self.skipped: list[str] = []
        self._report, self._encoding = report, encoding
        self._count = 0
        self._last_path = ""
        self._last_plays: list[Play] = []

    def read(self, item: Item) -> list[tuple[str, Record]]:
        """What the item holds, with a name for where it is from."""
        self._count += 1
        if isinstance(item, Record):
            return [(f"#{self._count}", item)]
        path = os.fspath(item)
        try:
            return [(path, record) for record in self._load(path)]
        except (BackgammonError, OSError) as error:
            self.skip(path, error)
            return []

    def skip(self, source: str, error: Exception) -> None:
        self.skipped.append(f"{source}: {getattr(error, 'strerror', None) or error}")
        self._report(self.skipped[-1])

    def _load(self, path: str) -> list[Match | Game]:
        # Oddities and a guessed encoding are warnings, which do not say what file they are about.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            records = formats.load_all(path, encoding=self._encoding)
        for warning in caught:
            self._report(f"{path}: {warning.message}")
        if any(isinstance(record, GameState) for record in records):
            raise BackgammonError("it holds a position, not a match")
        games = (game for record in records for game in games_of(record))
        plays = [each.play for game in games for each in game.history if isinstance(each, Played)]
        # Players often keep a match as final.mat and, analysed, as final.xg beside it.
        stem, last_stem = (os.path.splitext(each)[0] for each in (path, self._last_path))
        if path != self._last_path and stem == last_stem and plays == self._last_plays:
            raise BackgammonError(f"it holds the same match as {self._last_path}")
        self._last_path, self._last_plays = path, plays
        return records
