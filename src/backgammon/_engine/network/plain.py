"""A user's own layers: checking them, and laying them out for the compiled network."""

from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from backgammon._base.errors import FormatError, quote
from backgammon._engine.network.compiled import LIMITS
from backgammon._engine.network.own_inputs import OwnInputs
from backgammon._engine.network.weights import BLOCK, INPUTS, Weights, aligned, blocks, layers_of

# Both are in the order of their numbers in shapes.pxd.
Activation: TypeAlias = Literal["relu", "sigmoid", "tanh"]
Outputs: TypeAlias = Literal["five", "win", "points", "six"]

_WIDTHS = {"five": 5, "win": 1, "points": 1, "six": 6}
_OUR_INPUTS = 196, INPUTS
_FOLDING = '. TD-Gammon\'s 198 can be folded into the 196: see "Your own network" in the manual'


class Plain(NamedTuple):
    """As `PlainEngine` takes it."""

    inputs: int
    own_inputs: OwnInputs | None
    hidden: list[NDArray[np.float32]]
    output: NDArray[np.float32]
    activation: int
    outputs: int

    @property
    def knows_only_wins(self) -> bool:
        return self.outputs == get_args(Outputs).index("win")


def entries(
    layers: Any, activation: str, outputs: str, own_inputs: OwnInputs | None
) -> dict[str, NDArray[Any]]:
    """What the network's file holds. Each of the `layers` is a pair of weights and a bias."""
    matrices = [_as_matrix(index, layer) for index, layer in enumerate(layers)]
    _check(matrices, activation, outputs, own_inputs)
    found = {f"plain_{n}": matrix.astype(np.float32) for n, matrix in enumerate(matrices)}
    if own_inputs:
        found["own_inputs"] = own_inputs.sample(len(matrices[0]) - 1)
    if own_inputs or (activation, outputs) != ("relu", "five"):
        found |= {"activation": np.array(activation), "outputs": np.array(outputs)}
    return found


def pack(weights: Weights, own_inputs: OwnInputs | None) -> Plain:
    """The network of a file's entries, or an error that names the fault."""
    layers = layers_of(weights, "plain")
    activation, outputs = (
        str(weights.get("activation", "relu")),
        str(weights.get("outputs", "five")),
    )
    _check(layers, activation, outputs, own_inputs)
    inputs = len(layers[0]) - 1
    if own_inputs:
        saved, sample = weights["own_inputs"], own_inputs.sample(inputs)
        is_like = saved.shape == sample.shape and saved.dtype == sample.dtype
        if not (is_like and np.allclose(saved, sample, atol=1e-4)):
            raise FormatError("the function gives other inputs than the network was saved with")

    # Units with no weights fill each hidden layer up to whole blocks, and the last up to six.
    for index, layer in enumerate(layers[:-1]):
        spare = -layer.shape[1] % BLOCK
        layers[index] = np.pad(layers[index], ((0, 0), (0, spare)))
        layers[index + 1] = np.insert(layers[index + 1], np.full(spare, -1), 0, axis=0)
    *hidden, last = layers
    by_output = np.zeros((7, max(len(last) + 6, 8) // 8 * 8), np.float32)
    by_output[: last.shape[1], : len(last) - 1] = last[:-1].T
    by_output[-1, : last.shape[1]] = last[-1]
    return Plain(
        inputs,
        own_inputs,
        [aligned(blocks(matrix)) for matrix in hidden],
        aligned(by_output),
        get_args(Activation).index(activation),
        get_args(Outputs).index(outputs),
    )


def _check(
    layers: list[NDArray[Any]], activation: str, outputs: str, own_inputs: OwnInputs | None
) -> None:
    for name, given, kind in ("activation", activation, Activation), ("outputs", outputs, Outputs):
        if not isinstance(given, str) or given not in get_args(kind):
            names = ", ".join(map(repr, get_args(kind)))
            raise FormatError(f"{name} is one of {names}, not {quote(given)}")
    if not 1 <= len(layers) <= LIMITS["layers"] + 1:
        raise FormatError(f"a network has 1 to {LIMITS['layers'] + 1} layers, not {len(layers)}")
    # No unit can be larger than this, as none of our inputs is larger than 32.
    largest, width = 32.0, 0
    for index, layer in enumerate(layers):
        if layer.ndim != 2 or not np.isfinite(layer).all():
            raise FormatError(f"layer {index} must be a matrix of finite numbers")
        inputs = len(layer) - 1
        if index and inputs != width:
            raise FormatError(
                f"layer {index} has {inputs} inputs, not {width}; weights have the shape"
                " [inputs, outputs]"
            )
        if not (index or own_inputs or inputs in _OUR_INPUTS):
            raise FormatError(
                f"layer 0 has {inputs} inputs, not 196 or 256. Weights have the shape"
                " [inputs, outputs], and other inputs need a function, as inputs="
                + _FOLDING
                * (inputs == 198)
            )
        width = layer.shape[1]
        for count, what in (inputs, "inputs"), (width, "units"):
            if not 1 <= count <= LIMITS["units"]:
                raise FormatError(f"layer {index} has {count} {what}, not 1 to {LIMITS['units']:,}")
        largest = max(largest * np.abs(layer, dtype=float).sum(axis=0).max(), 1)
        if largest > 1e38:
            raise FormatError(f"layer {index} has weights so large that its sums may overflow")
    if width != _WIDTHS[outputs]:
        fitting = [f"outputs={name!r}" for name, count in _WIDTHS.items() if count == width]
        raise FormatError(
            f"the last layer has {width} outputs, not the {_WIDTHS[outputs]} of outputs={outputs!r}"
            + f"; pass {' or '.join(fitting)}" * bool(fitting)
        )


def _as_matrix(index: int, layer: Any) -> NDArray[np.float64]:
    try:
        matrix, bias = layer
        matrix, bias = (
            np.asarray(part).astype(float, casting="same_kind")
            for part in (matrix, 0 if bias is None else bias)
        )
    except (TypeError, ValueError) as error:
        raise FormatError(f"layer {index} is not a pair of arrays of numbers: {error}") from None
    if matrix.ndim == 1 and bias.size == 1:  # A single unit.
        matrix = matrix[:, np.newaxis]
    if matrix.ndim != 2 or bias.shape not in ((), matrix.shape[1:]):
        raise FormatError(
            f"layer {index} has weights of shape {matrix.shape} and a bias of shape {bias.shape},"
            " not [inputs, outputs] and [outputs]"
            + "; PyTorch's weights need `.T`"
            * (matrix.ndim == 2 and bias.shape == matrix.shape[:1])
        )
    return np.vstack([matrix, np.broadcast_to(bias, matrix.shape[1])])
