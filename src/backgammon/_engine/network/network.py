"""A network from a weights file, and the one that comes with the package."""

import functools
import os
import threading
from collections.abc import Callable
from importlib import resources
from typing import final

import numpy as np
from numpy.typing import NDArray

from backgammon._base.checks import check_type
from backgammon._base.errors import InvalidPositionError
from backgammon._base.files import read_bounded
from backgammon._board.arrays import BoardsLike, valid_rows
from backgammon._board.position import Position
from backgammon._engine.evaluator import Evaluator, probabilities_from
from backgammon._engine.network import weights
from backgammon._engine.network.bearoff import Bearoff
from backgammon._engine.network.engine import Engine, NetworkEngine

CHECKERS = 15
# Ctrl-C is seen between two calls of the engine, which take a few hundredths of a second each.
_ROWS_PER_CALL = 16384

bearoff = functools.cache(Bearoff)


@final
class Network:
    """An evaluator that the coach runs in compiled code. Call it like :func:`evaluate`.

    Threads can share one, and it pickles.
    """

    def __init__(self, content: bytes, /) -> None:
        if not isinstance(content, bytes):
            raise TypeError("a Network takes a file's bytes; Network.load(path) reads a file")
        self._content = content
        self._stages = weights.pack(weights.loads(content))
        self._local = threading.local()

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Network":
        """The network in a weights file, such as ``training/train.py`` writes.

        :raises FormatError: if the file is damaged, or is for another version, shape or inputs.

        >>> import io
        >>> from backgammon import coach
        >>> coach.Network.load(io.BytesIO(b"not weights"))
        Traceback (most recent call last):
        backgammon.FormatError: not a weights file, or a damaged one: ...
        """
        return _from_bytes(read_bounded(path, weights.MAX_BYTES, "a weights file"))

    def __call__(self, boards: BoardsLike) -> NDArray[np.float32]:
        rows = valid_rows(boards)
        # No side of a valid row has more than 15, so the sum tells whether both have them all.
        short = np.abs(rows).sum(axis=1, dtype=np.int8) != 2 * CHECKERS
        if short.any():
            index = int(short.argmax())
            check_checkers(Position(rows[index]).checkers, f"row {index} of boards")
        chances = np.empty((len(rows), 5), np.float32)
        for first in range(0, len(rows), _ROWS_PER_CALL):
            part = slice(first, first + _ROWS_PER_CALL)
            chances[part] = self._engine().evaluate_rows(rows[part])[:, :5]
        return chances

    def _engine(self) -> Engine:
        """This thread's own, whose cache lasts from one question to the next."""
        if not hasattr(self._local, "engine"):
            self._local.engine = NetworkEngine(self._stages, bearoff())
        engine: Engine = self._local.engine
        return engine

    def __reduce__(self) -> tuple[Callable[[bytes], "Network"], tuple[bytes]]:
        return _from_bytes, (self._content,)

    def __repr__(self) -> str:
        widths = (len(layer) * weights.BLOCK for layer in self._stages[0].hidden)
        return f"<Network {'-'.join(map(str, widths))}>"


# A worker gets the network again with each chunk of work, and keeps its cache this way.
@functools.lru_cache(2)
def _from_bytes(content: bytes) -> Network:
    return Network(content)


@functools.cache
def bundled() -> Network:
    return Network((resources.files("backgammon._engine.network") / "weights.npz").read_bytes())


def network_of(evaluator: Evaluator) -> Network | None:
    """The network that an evaluator is, if it is one."""
    if evaluator is evaluate:
        return bundled()
    return evaluator if isinstance(evaluator, Network) else None


def engine_for(evaluator: Evaluator) -> Engine:
    """An engine for this thread."""
    if network := network_of(evaluator):
        return network._engine()  # noqa: SLF001
    return Engine(functools.partial(probabilities_from, evaluator))


def check_checkers(checkers: tuple[int, int], where: str = "this position") -> None:
    if checkers != (CHECKERS, CHECKERS):
        raise InvalidPositionError(
            f"the network knows only {CHECKERS} checkers a side and cannot evaluate "
            f"{where}, with {checkers[0]} against {checkers[1]}; for Hypergammon and the like, "
            "give the Coach your own evaluator"
        )


def evaluate(boards: BoardsLike) -> NDArray[np.float32]:
    """The bundled evaluator: ``float32[N, 5]`` for ``[N, 28]`` rows of 15 checkers a side.

    The columns are those of :class:`Probabilities`, for the side about to roll.

    >>> from backgammon import coach
    >>> coach.evaluate([bg.Position.from_points({6: 1}, {1: 1})]).tolist()
    [[0.75, 0.0, 0.0, 0.0, 0.0]]
    """
    return bundled()(boards)


def rolls_to_bear_off(position: Position) -> float:
    """How many rolls the mover needs on average to bear off, from the bear-off database.

    All the mover's checkers must be home. The opponent's are ignored.

    >>> from backgammon import coach
    >>> round(coach.rolls_to_bear_off(bg.Position.from_points({6: 2}, {1: 1})), 6)
    2.109611
    """
    check_type("position", position, Position)
    row = np.asarray(position)
    if (row[7:26] > 0).any():
        raise InvalidPositionError("the bear-off database needs all the mover's checkers home")
    chances = bearoff().rolls(row)
    return float(chances @ np.arange(len(chances)))
