"""Evaluators that run in compiled code, and the one that comes with the package."""

import functools
import os
import threading
from collections.abc import Callable, Iterable
from importlib import resources

import numpy as np
from numpy.typing import ArrayLike, NDArray

from backgammon._base.checks import check_type
from backgammon._base.errors import FormatError, InvalidPositionError
from backgammon._base.files import read_bounded, write_atomically
from backgammon._board.arrays import BoardsLike, valid_rows
from backgammon._board.position import Position
from backgammon._engine.bearoff import Bearoff
from backgammon._engine.evaluation import Cached, Engine, Exact
from backgammon._engine.network import plain, weights
from backgammon._engine.network.compiled import BUILDS, PlainEngine, StagedEngine, first_short
from backgammon._engine.network.own_inputs import OwnInputs, raising

# Rows in each thread's cache, of 76 bytes each.
_MOST_CACHED = 1 << 16

bearoff = functools.cache(Bearoff)


class Network:
    """An evaluator that the coach runs in compiled code. Call it like :func:`evaluate`.

    Make one with :meth:`from_layers` or :meth:`load`. Threads can share it, and it pickles.
    """

    def __init__(self, content: bytes, own_inputs: OwnInputs | None = None, /) -> None:
        if not isinstance(content, bytes):
            raise TypeError("a Network takes a file's bytes; Network.load(path) reads a file")
        self._content, self._own_inputs, self._local = content, own_inputs, threading.local()
        self._packed  # noqa: B018  (A bad file is refused now.)

    @staticmethod
    def from_layers(
        layers: Iterable[tuple[ArrayLike, ArrayLike | None]],
        activation: plain.Activation = "relu",
        outputs: plain.Outputs = "five",
        inputs: object = None,
    ) -> "Network":
        """A network of your own: a ``(weights, bias)`` for each layer, as ``x @ weights + bias``.

        There may be 6 hidden layers, each of up to 1,024 units. A bias may be one number or
        ``None``, and the weights of a single unit may be a vector.

        :param activation: of the hidden layers: ``"relu"``, ``"sigmoid"`` or ``"tanh"``.
        :param outputs: what the last layer gives, for the side about to roll. ``"five"``: the
            logits of the `Probabilities`. ``"win"``: one logit, of the chance to win.
            ``"points"``: the cubeless equity itself. ``"six"``: the logits of a softmax over a
            single, gammon and backgammon win, and then the same losses.
        :param inputs: by default the 196 of :func:`batch.encode <backgammon.batch.encode>` or the
            256 of :func:`inputs`, whichever fits the first layer. For inputs of your own, pass a
            compiled function ``void(const int8_t *row, float *inputs)``, such as a numba ``cfunc``.
            It gets a row of 28 cells, and an array of zeros to fill.
        :raises FormatError: if the layers do not fit this, or each other.

        >>> from backgammon import coach
        >>> hidden, last = (np.zeros((196, 40)), np.zeros(40)), (np.zeros((40, 1)), np.zeros(1))
        >>> network = coach.Network.from_layers([hidden, last], "sigmoid", "win")
        >>> network, network([bg.Position.start()]).tolist()
        (<Network 196-40-1>, [[0.5, 0.0, 0.0, 0.0, 0.0]])
        """
        own = None if inputs is None else OwnInputs(inputs)
        return Network(weights.dumps(plain.entries(layers, activation, outputs, own)), own)

    @staticmethod
    def load(path: str | os.PathLike[str], *, inputs: object = None) -> "Network":
        """The network in a file that :meth:`save` or ``training/train.py`` wrote.

        :param inputs: the function that was given to :meth:`from_layers`, if any. The file cannot
            hold the function itself, but loading refuses one that computes other inputs.
        :raises FormatError: if the file is damaged, or is for another version, shape or inputs.

        >>> import io
        >>> from backgammon import coach
        >>> coach.Network.load(io.BytesIO(b"not weights"))
        Traceback (most recent call last):
        backgammon.FormatError: not a weights file, or a damaged one: ...
        """
        content = read_bounded(path, weights.MAX_BYTES, "a weights file")
        return _from_bytes(content, None if inputs is None else OwnInputs(inputs))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the network to a file. If that fails, an older file stays as it was.

        >>> from backgammon import coach
        >>> coach.Network.from_layers([(np.zeros((256, 5)), np.zeros(5))]).save("mine.npz")
        >>> coach.Network.load("mine.npz")
        <Network 256-5>
        """
        write_atomically(path, self._content)

    def __call__(self, boards: BoardsLike) -> NDArray[np.float32]:
        rows = valid_rows(boards)
        self._check_checkers(rows, "row {} of boards")
        return self._engines()[0].evaluate_rows(rows)[:, :5].copy()

    @functools.cached_property
    def _packed(self) -> list[weights.Stage] | plain.Plain:
        arrays = weights.loads(self._content)
        if "own_inputs" in arrays and not self._own_inputs:
            raise FormatError(
                "this network has inputs of its own: pass their function to Network.load as"
                " inputs=. For a command, do that in a module, and give module:name"
            )
        if self._own_inputs and "own_inputs" not in arrays:
            raise FormatError("this network has the library's inputs: load it without inputs=")
        return plain.pack(arrays, self._own_inputs) if "plain_0" in arrays else weights.pack(arrays)

    def _engines(self) -> tuple[Engine, Engine]:
        """This thread's engines: one for direct calls, and one with a lasting cache to search."""
        if not hasattr(self._local, "engines"):
            if isinstance(self._packed, plain.Plain):
                called: Engine = PlainEngine(self._packed)
                called = raising(called) if self._own_inputs else called
                exact = Exact(called, bearoff(), self._packed.knows_only_wins)
            else:
                called = exact = Exact(StagedEngine(self._packed, BUILDS[-1]), bearoff())
            self._local.engines = called, Cached(exact, _MOST_CACHED)
        engines: tuple[Engine, Engine] = self._local.engines
        return engines

    def _check_checkers(self, rows: NDArray[np.int8], where: str) -> None:
        if not isinstance(self._packed, plain.Plain) and (index := first_short(rows)) >= 0:
            mine, theirs = Position(rows[index]).checkers
            raise InvalidPositionError(
                f"the network knows only 15 checkers a side and cannot evaluate"
                f" {where.format(index)}, with {mine} against {theirs}; for Hypergammon and the"
                " like, give the Coach your own evaluator"
            )

    def __reduce__(self) -> str | tuple[Callable[..., "Network"], tuple[object, ...]]:
        return _from_bytes, (self._content, self._own_inputs)

    def __deepcopy__(self, memo: object) -> "Network":
        return self

    def __repr__(self) -> str:
        arrays = weights.loads(self._content)
        layers = weights.layers_of(arrays, "plain") or weights.layers_of(arrays, "contact")
        widths = [len(layers[0]) - 1, *(layer.shape[1] for layer in layers)]
        return f"<Network {'-'.join(map(str, widths))}>"


# A worker gets the network again with each chunk of work, and keeps its cache this way.
@functools.lru_cache(4)
def _from_bytes(content: bytes, own_inputs: OwnInputs | None) -> Network:
    return Network(content, own_inputs)


class _Bundled(Network):
    """The bundled evaluator: ``float32[N, 5]`` for ``[N, 28]`` rows of 15 checkers a side.

    The columns are those of :class:`Probabilities`, for the side about to roll.

    >>> from backgammon import coach
    >>> coach.evaluate([bg.Position.from_points({6: 1}, {1: 1})]).tolist()
    [[0.75, 0.0, 0.0, 0.0, 0.0]]
    """

    __name__ = "evaluate"

    def __init__(self) -> None:
        self._own_inputs, self._local = None, threading.local()

    @functools.cached_property
    def _content(self) -> bytes:  # type: ignore[override]
        return (resources.files("backgammon._engine.network") / "weights.npz").read_bytes()

    def __reduce__(self) -> str:
        return "evaluate"


evaluate: Network = _Bundled()


def inputs(boards: BoardsLike) -> NDArray[np.float32]:
    """The bundled network's inputs, ``float32[N, 256]``, for a network of your own.

    The first 200 are the board. The rest are features, such as shots, primes and the race.

    >>> from backgammon import coach
    >>> coach.inputs([bg.Position.start()]).shape
    (1, 256)
    """
    return weights.inputs_of(valid_rows(boards))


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
