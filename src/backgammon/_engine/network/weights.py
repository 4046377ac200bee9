"""The weights file: reading it, writing it, and laying its layers out for the compiled network."""

import functools
import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from backgammon._base.errors import FormatError, quote
from backgammon._board.position import Position
from backgammon._engine.network.compiled import LIMITS, encode

Weights: TypeAlias = Mapping[str, NDArray[Any]]
"""Matrices named like `contact_0` or `race_sieve_1`, each with its bias as the last row.

A `sieve` is a pruning network.
"""

VERSION = 3
MAX_BYTES = 64 * 2**20
STAGES = ("contact", "race", "backgame")
INPUTS = 256
BOARD_INPUTS = 200
OUTPUTS = LIMITS["outputs"]
BLOCK = 64
# The scales of layers.h, and that of the pruning network.
INPUT_SCALE, WEIGHT_SCALE, PRUNER_SCALE = 1024, 4096, 512
MAX_WEIGHT = 7.99


class Stage(NamedTuple):
    """One stage's layers, as `StagedEngine` takes them."""

    hidden: list[NDArray[np.int16]]
    output: NDArray[np.int16]
    pruner: NDArray[np.int16] | None


def inputs_of(rows: NDArray[np.int8]) -> NDArray[np.float32]:
    """The network's inputs for valid rows."""
    return encode(rows) * np.float32(1 / INPUT_SCALE)


def sample_rows() -> NDArray[np.int8]:
    """Some fixed positions of all kinds, in which to compare a network's inputs."""
    rows = []
    for number in range(48):
        # Each side stacks its checkers on points of its own, as a hash dictates.
        draws = hashlib.shake_128(bytes([number])).digest(60)
        points = sorted(range(1, 25), key=lambda point: draws[point] + number % 4 * 40 * point)
        sides: list[dict[int, int]] = [{25: number % 3}, {}]
        for index, draw in enumerate(draws[30 : 56 - number % 7]):
            side, point = index % 2, points[draw % 7 if index % 2 == 0 else 23 - draw % 7]
            point = 25 - point if side else point
            sides[side][point] = sides[side].get(point, 0) + 1
        rows.append(Position.from_points(sides[0], sides[1]))
    return np.array(rows)


@functools.cache
def inputs_digest() -> str:
    """A digest of the inputs of some fixed positions, so that any change to the inputs shows."""
    return hashlib.sha256(encode(sample_rows()).tobytes()).hexdigest()[:16]


def layers_of(weights: Weights, name: str) -> list[NDArray[np.float32]]:
    """The matrices `name_0`, `name_1` and so on."""
    layers: list[NDArray[np.float32]] = []
    while (key := f"{name}_{len(layers)}") in weights:
        if weights[key].dtype.kind != "f":
            raise FormatError(f"the layer {key} must be floats")
        layers.append(weights[key].astype(np.float32))
    return layers


def stages_of(weights: Weights) -> tuple[str, ...]:
    """Without a network for backgames, the contact network judges them."""
    return STAGES if "backgame_0" in weights else STAGES[:2]


def dumps(weights: Weights) -> bytes:
    """The file's content. Entries other than layers are kept as they are."""
    # The lowest version that can hold it, so that a network's digest stays the same in a new
    # release.
    version = VERSION if "activation" in weights else 2
    arrays = {**weights, "version": np.array(version, np.int64)}
    arrays["inputs"] = np.array(inputs_digest())
    if "plain_0" not in weights:
        arrays = {name: a.astype(np.float16) if a.ndim == 2 else a for name, a in arrays.items()}
        for stage in stages_of(weights):
            arrays[f"{stage}_widths"] = np.array([m.shape[1] for m in layers_of(weights, stage)])
        pack(arrays)
    file = io.BytesIO()
    np.savez(file, **arrays)  # type: ignore[arg-type]
    return file.getvalue()


def loads(content: bytes) -> dict[str, NDArray[Any]]:
    """The arrays of a file of this version or an earlier one, for these inputs."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        arrays = {name: np.asarray(a) for name, a in np.load(io.BytesIO(content)).items()}
    except (ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as why:
        raise FormatError(f"not a weights file, or a damaged one: {why}") from None
    if "version" not in arrays:
        raise FormatError(
            "these arrays are not a network's file: build the network with Network.from_layers,"
            " and write it with its save method"
        )
    for name, known in (("version", [1, 2, VERSION]), ("inputs", [inputs_digest()])):
        if (found := arrays[name].tolist() if name in arrays else None) not in known:
            raise FormatError(
                f"the weights do not fit this library: their {name!r} is {quote(found)},"
                f" not {known[-1]!r}"
            )
    return arrays


def pack(weights: Weights) -> list[Stage]:
    """Each stage's layers in whole numbers, or an error that says which does not fit."""
    stages = []
    for stage in stages_of(weights):
        widths = np.ravel(weights.get(f"{stage}_widths", [])).tolist()
        *hidden, output = _checked(weights, stage, INPUTS, _checked_widths(stage, widths))
        biases = np.resize(output[-1], len(output) - 1)
        by_output = _whole(WEIGHT_SCALE * np.vstack([output[:-1].T, biases]))
        pruner = None
        if f"{stage}_sieve_0" in weights:
            widths = [LIMITS["pruner"], 1]
            pruner = _pruner(*_checked(weights, f"{stage}_sieve", BOARD_INPUTS, widths))
        stages.append(Stage([_in_blocks(layer) for layer in hidden], by_output, pruner))
    return stages


def _checked_widths(stage: str, widths: list[Any]) -> list[int]:
    allowed = range(BLOCK, LIMITS["units"] + 1, BLOCK)
    if not (
        2 <= len(widths) <= LIMITS["layers"] + 1
        and all(width in allowed for width in widths[:-1])
        and widths[-1] == OUTPUTS
    ):
        raise FormatError(
            f"{stage}_widths is {quote(widths)}, but a network has 1 to {LIMITS['layers']} hidden"
            f" layers, each a multiple of {BLOCK} up to {LIMITS['units']:,}, and {OUTPUTS} outputs"
        )
    return [int(width) for width in widths]


def _checked(weights: Weights, name: str, inputs: int, widths: list[int]) -> list[NDArray[Any]]:
    for index, width in enumerate(widths):
        key, shape = f"{name}_{index}", (inputs + 1, width)
        if key not in weights or weights[key].shape != shape or weights[key].dtype.kind != "f":
            raise FormatError(f"the layer {key} must be floats of the shape {shape}")
        if not (np.abs(weights[key]) < 8).all():
            raise FormatError(f"the layer {key} has a weight that is not between -8 and 8")
        inputs = width
    return layers_of(weights, name)[: len(widths)]


def _in_blocks(layer: NDArray[np.float32]) -> NDArray[np.int16]:
    scaled = layer * WEIGHT_SCALE
    scaled[-1] += WEIGHT_SCALE / INPUT_SCALE / 2  # The sums are then rounded, not cut off.
    return _whole(blocks(scaled))


def blocks(layer: NDArray[np.float32]) -> NDArray[np.float32]:
    """The layer's columns, a block at a time."""
    return layer.reshape(len(layer), -1, BLOCK).swapaxes(0, 1)


def _pruner(hidden: NDArray[np.float32], output: NDArray[np.float32]) -> NDArray[np.int16]:
    """Works out the pruning network's first layer for every count in every cell."""
    rows = np.zeros((26, 31, 28), np.int8)
    for cell in range(26):
        rows[cell, :, cell] = np.arange(-15, 16)
    table = inputs_of(rows.reshape(-1, 28))[:, :BOARD_INPUTS] @ hidden[:-1]
    return _whole(PRUNER_SCALE * np.vstack([table, hidden[-1], output[:-1, 0]]))


def _whole(values: NDArray[np.float32]) -> NDArray[np.int16]:
    return aligned(np.clip(np.rint(values), -32767, 32767).astype(np.int16))


def aligned(values: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a cache line, so that no load straddles two."""
    memory = np.empty(values.size + 32, values.dtype)
    start = -memory.ctypes.data % 64 // values.itemsize
    copy = memory[start : start + values.size].reshape(values.shape)
    copy[...] = values
    return copy
