"""Many cubeless games at once."""

from __future__ import annotations

import threading
from typing import SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._base.checks import at_least, check_type
from backgammon._base.errors import BackgammonError, IllegalActionError, InvalidPositionError, quote
from backgammon._base.threads import helpers
from backgammon._board.arrays import BoardsLike, Rows, copied, integers, parts, valid_rows
from backgammon._rules.player import Player
from backgammon._rules.state import opening_state
from backgammon._rules.variant import BACKGAMMON, Variant
from backgammon.batch._plays import legal_plays
from backgammon.batch._values import outcomes
from backgammon.batch._whole_plays import GamePool, first_deadlock

_Number = TypeVar("_Number", bound=np.generic)

MAX_GAMES = 10**12

_GAMES_PER_CHUNK = 512


def count_of_games(n: SupportsIndex) -> int:
    """`n` as a number of games that an array can have."""
    count = at_least(0, n, "n")
    if count > MAX_GAMES:
        raise BackgammonError(f"n must be at most {MAX_GAMES:,}, not {quote(count)}")
    return count


def _starts(variant: Variant, boards: BoardsLike | None = None) -> Rows:
    """Checked rows, from each of which a game can be played to its end."""
    check_type("variant", variant, Variant)
    starts = valid_rows(variant.start if boards is None else boards, or_one=True)
    if (points := outcomes(starts, variant=variant)).any():
        index, why = int((points != 0).argmax()), "the game is already over"
    else:
        index, why = first_deadlock(starts), "neither side can ever move"
    if index >= 0:
        where = "the variant's start" if boards is None else f"row {index} of boards"
        raise InvalidPositionError(f"{where}: {why}")
    return starts


def streams_of(seed: np.random.SeedSequence, start: int, stop: int) -> NDArray[np.uint64]:
    """The state of each game's random generator. Game ``i`` gets the same for any count."""
    source = np.random.PCG64(seed)
    source.advance(start)
    streams = np.empty(stop - start, np.uint64)
    for part in parts(len(streams)):
        streams[part] = source.random_raw(part.stop - part.start)
    return streams


def _started(
    variant: Variant, starts: Rows, streams: NDArray[np.uint64], is_usual: bool
) -> GamePool:
    """Cubeless games. Who starts does not matter, so a roll-off is held only for its dice."""
    first = None if is_usual and variant.roll_off_is_first_roll else Player.WHITE
    pool = GamePool(opening_state(variant, first), len(streams), starts)
    pool.restart(streams)
    return pool


def frozen(array: NDArray[_Number]) -> NDArray[_Number]:
    """A read-only view. Its user cannot change the shape of `array` through it."""
    array.flags.writeable = False
    return array.view()


def random_games(
    n: SupportsIndex,
    seed: SupportsIndex = 0,
    *,
    variant: Variant = BACKGAMMON,
    threads: SupportsIndex = 1,
) -> NDArray[np.int8]:
    """Plays `n` cubeless games with uniformly random plays, and returns the starter's points.

    The result depends on `seed` and not on `threads`.

    >>> from backgammon import batch
    >>> sorted(set(batch.random_games(1000, variant=bg.TAVLA).tolist()))
    [-2, -1, 1, 2]
    """
    starts = _starts(variant)
    sequence = np.random.SeedSequence(at_least(0, seed, "seed"))
    points = np.empty(count_of_games(n), np.int8)
    firsts = iter(range(0, len(points), _GAMES_PER_CHUNK))
    stopped = threading.Event()

    def work() -> None:
        for first in firsts:
            chunk = points[first : first + _GAMES_PER_CHUNK]
            streams = streams_of(sequence, first, first + len(chunk))
            _started(variant, starts, streams, is_usual=True).play_randomly(chunk)
            if stopped.is_set():
                return

    most_threads = 1 + len(points) // _GAMES_PER_CHUNK
    with helpers(work, stopped.set, min(at_least(1, threads, "threads"), most_threads)):
        work()
    return points


class Games:
    """`n` cubeless games that move in step, for self-play. A game that ends starts again.

    The dice depend on `seed` and not on `threads`. Arrays from `boards`, `dice` and `legal_plays`
    are read-only, and no later call changes them.

    >>> from backgammon import batch
    >>> games = batch.Games(1000, seed=0)
    >>> after, offsets = games.legal_plays()
    >>> hits = after[:, bg.BAR]  # the opponent's checkers on the bar
    >>> points = games.step(batch.argmax(hits, offsets))
    >>> games.boards.shape, bool(points.any())
    ((1000, 28), False)

    :param boards: where the games start and restart, instead of the variant's start: ``[n, 28]``
        rows, or one board for every game. The first roll may then be a double.
    """

    def __init__(
        self,
        n: SupportsIndex,
        seed: SupportsIndex = 0,
        *,
        variant: Variant = BACKGAMMON,
        threads: SupportsIndex = 1,
        boards: BoardsLike | None = None,
    ) -> None:
        count, starts = count_of_games(n), _starts(variant, boards)
        if len(starts) not in (1, count):
            raise BackgammonError(f"there are {count} games but {len(starts)} boards")
        self._threads = at_least(1, threads, "threads")
        streams = streams_of(np.random.SeedSequence(at_least(0, seed, "seed")), 0, count)
        self._pool = _started(variant, starts, streams, is_usual=boards is None)
        self._boards, self._dice = self._pool.boards_and_dice()
        self._plays: tuple[Rows, NDArray[np.int64]] | None = None

    @property
    def boards(self) -> Rows:
        """Each game's position, as its side to move sees it: ``int8[n, 28]``."""
        return frozen(self._boards)

    @property
    def dice(self) -> Rows:
        """Each game's roll, higher die first: ``int8[n, 2]``."""
        return frozen(self._dice)

    def legal_plays(self) -> tuple[Rows, NDArray[np.int64]]:
        """``(after, offsets)`` for the present boards and dice, as :func:`legal_plays` gives."""
        if self._plays is None:
            self._plays = legal_plays(self._boards, self._dice, self._threads)
        after, offsets = self._plays
        return frozen(after), frozen(offsets)

    def step(self, indexes: ArrayLike) -> NDArray[np.int8]:
        """Makes one play in each game, given as an index into `after`, and rolls the next dice.

        Returns the points won by the side that has just played: 0 while a game goes on.
        """
        after, offsets = self.legal_plays()
        given = integers(indexes, "indexes", (), BackgammonError)
        if len(given) != len(self):
            raise BackgammonError(f"there are {len(self)} games but {len(given)} indexes")
        game, points, now = self._pool.after_plays(after, offsets, copied(given, np.int64))
        if game >= 0:
            raise IllegalActionError(
                f"row {game} of indexes is {given[game]}, but that game's plays are "
                f"{offsets[game]} to {offsets[game + 1] - 1} of `after`"
            )
        (self._pool, self._boards, self._dice), self._plays = now, None
        return points

    def __len__(self) -> int:
        return self._pool.size

    def __repr__(self) -> str:
        return f"<batch.Games: {len(self)} games>"
