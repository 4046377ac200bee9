"""Deep copies in which the parts still refer to each other.

After `copy.deepcopy`, a lambda that uses ``self``, a bound method such as ``self.notes.append``, a
cache around either and a weak reference still refer to the original. A view of an array, or a
tensor that was made from it, no longer shares that array's memory.

A copy is refused if two parts share memory in the original and would not in the copy.
"""

import array
import contextlib
import copy
import ctypes
import functools
import io
import pickle
import sys
from collections.abc import Iterable, Iterator
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Generic, TypeVar
from weakref import ProxyTypes, WeakMethod, proxy, ref

import cloudpickle  # type: ignore[import-untyped]
import numpy as np

from backgammon._base.errors import repr_of

Original = TypeVar("Original")

_PLAIN = int, float, str, bytes, tuple, type(None)
_NEVER_COPIED = type, FunctionType, BuiltinMethodType, CodeType, property, ref
_BUFFERS = np.ndarray, bytearray, array.array, ctypes.Array
_NO_MEMORY = np.empty(0)
_CACHE: Any = type(functools.cache(int))


class Template(Generic[Original]):
    """Makes copies of an object, also after it has been sent to another process.

    Classes and functions are kept by reference, so the sender's pickler decides how to send them.
    """

    def __init__(self, original: Original) -> None:
        packer = _Packer(original, {})
        # A function or a weak reference may have come before the object that it refers to.
        while any(map(packer.refers_to_copied, packer.outside)):
            packer = _Packer(original, packer.copied)
        self._content, self._outside, self._name = packer.content, packer.outside, repr_of(original)
        self._tensors = [*_tensors_in_arrays(self._outside)]

    def copy(self) -> Original:
        unpacker = _Unpacker(io.BytesIO(self._content))
        unpacker.outside = outside = copy.deepcopy(self._outside)
        for tensor, base, (shape, dtype, offset, strides) in self._tensors:
            view = np.ndarray(shape, dtype, outside[base], offset, strides)
            outside[tensor].data = sys.modules["torch"].from_numpy(view)
        twin: Original = unpacker.load()
        for one, other in unpacker.load():
            if not np.may_share_memory(_memory(one), _memory(other)):
                raise pickle.PicklingError(
                    f"two of its parts, of the types {type(one).__name__} and"
                    f" {type(other).__name__}, share memory and would not in a copy. Keep only one"
                    " of them, and make the other where it is used"
                )
        return twin

    def __repr__(self) -> str:
        return self._name


def captured(part: object) -> Iterator[object]:
    """The objects that a function or a method carries with it."""
    if type(part) is _CACHE:
        yield from captured(vars(part)["__wrapped__"])
    elif isinstance(part, MethodType):
        yield part.__self__
    elif isinstance(part, FunctionType):
        values = [*(part.__defaults__ or ()), *(part.__kwdefaults__ or {}).values()]
        for cell in part.__closure__ or ():
            with contextlib.suppress(ValueError):  # The cell is empty.
                values.append(cell.cell_contents)
        yield from (value.__self__ if type(value) is MethodType else value for value in values)


def referent(part: Any) -> Any:
    """What a weak reference or a weak proxy refers to. Any other object is returned as it is."""
    if type(part) in ProxyTypes:
        try:
            return part.__repr__.__self__
        except ReferenceError:
            return None
    return part() if type(part) in (ref, WeakMethod) else part


class _Packer(pickle.Pickler):
    dispatch_table = cloudpickle.Pickler.dispatch_table  # For modules and standard streams.

    def __init__(self, original: object, copied: dict[int, object]) -> None:
        super().__init__(file := io.BytesIO())
        self.outside: list[Any] = []
        """The objects that are kept out of the pickle. `copy.deepcopy` copies them instead."""
        self.copied = copied
        self._parts: dict[int, object] = {}
        self.dump(original)
        self.dump([*_sharing_memory(self._parts.values())])
        self.content = file.getvalue()

    def persistent_id(self, part: Any) -> int | None:
        if isinstance(part, _PLAIN):
            return None
        if type(part) in ProxyTypes:
            is_outside = True
        elif isinstance(part, np.ndarray):
            is_outside = not part.dtype.hasobject and _base_of(part) is None
        else:
            is_outside = isinstance(part, _NEVER_COPIED) or hasattr(type(part), "__deepcopy__")
        if not isinstance(part, (*_NEVER_COPIED, ModuleType)):
            self.copied[id(part)] = self._parts[id(part)] = part
        if not is_outside or self.refers_to_copied(part):
            return None
        self.outside.append(part)
        return len(self.outside) - 1

    def reducer_override(self, part: Any) -> Any:
        if (target := referent(part)) is not part:
            return proxy if type(part) in ProxyTypes else type(part), (target,)
        if type(part) is _CACHE:
            return _cached, (part.__wrapped__, part.cache_parameters())
        if isinstance(part, FunctionType):
            cells = tuple(CellType() for _ in part.__closure__ or ())
            bare = FunctionType(part.__code__, part.__globals__, part.__name__, None, cells)
            state = {name: getattr(part, name) for name in ("__defaults__", "__kwdefaults__")}
            return _function, (bare, part.__closure__), (vars(part), state)
        if isinstance(part, CellType):
            with contextlib.suppress(ValueError):  # The cell is empty.
                return _cell, (), (None, {"cell_contents": part.cell_contents})
            return _cell, ()
        if isinstance(part, MethodType) and not isinstance(part.__self__, type):
            return _method, (part.__func__, part.__self__)
        if (base := _base_of(part)) is not None:
            offset = part.ctypes.data - _memory(base).ctypes.data
            return _view, (base, part.flags.writeable, part.shape, part.dtype, offset, part.strides)
        return NotImplemented

    def refers_to_copied(self, part: Any) -> bool:
        """Whether this function or weak reference must be made anew for the copy.

        Any other function, such as an evaluator or a callback, is shared.
        """
        if (target := referent(part)) is not part:
            return id(target.__self__ if type(target) is MethodType else target) in self.copied
        if type(part) is _CACHE:
            inner = part.__wrapped__
            return not isinstance(inner, _NEVER_COPIED) or self.refers_to_copied(inner)
        if isinstance(part, BuiltinMethodType):
            return id(part.__self__) in self.copied
        if not isinstance(part, FunctionType) or "<" not in (name := part.__code__.co_qualname):
            return False
        return any("__init__.<" in name or id(value) in self.copied for value in captured(part))


class _Unpacker(pickle.Unpickler):
    outside: list[Any]

    def persistent_load(self, index: int) -> object:
        return self.outside[index]


def _memory(part: Any) -> Any:
    """An array in the memory of a buffer or a PyTorch tensor. It is empty for any other object."""
    if isinstance(part, np.ndarray):
        return part
    with contextlib.suppress(TypeError, ValueError, BufferError, RuntimeError):
        is_tensor = isinstance(part, getattr(sys.modules.get("torch"), "Tensor", ()))
        return part.detach().numpy() if is_tensor else np.frombuffer(part, np.uint8)
    return _NO_MEMORY


def _base_of(view: Any) -> Any:
    """The buffer that a plain array is a view of, if either can be written to. Otherwise None."""
    if type(view) not in (np.ndarray, np.memmap) or view.dtype.hasobject:
        return None
    base, link = None, view.base
    while link is not None:
        if isinstance(link, _BUFFERS) and (memory := _memory(link)).flags.forc:
            (start, end), (first, last) = _bounds(view), _bounds(memory)
            if first <= start < end <= last and (view.flags.writeable or memory.flags.writeable):
                base = link
        link = link.obj if isinstance(link, memoryview) else getattr(link, "base", None)
    return base if view.size else None


def _bounds(memory: Any) -> tuple[int, int]:
    """The address of an array's first byte, and the address after its last."""
    steps = [(size - 1) * step for size, step in zip(memory.shape, memory.strides, strict=True)]
    start = memory.ctypes.data + sum(step for step in steps if step < 0)
    return start, start + sum(map(abs, steps)) + memory.itemsize


def _sharing_memory(parts: Iterable[object]) -> Iterator[tuple[object, object]]:
    """Pairs of parts that overlap in memory, where at least one can be written to."""
    spans = [(*_bounds(memory), part) for part in parts if (memory := _memory(part)).size]
    reached, earlier = 0, None
    for start, end, part in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start < reached and any(_memory(each).flags.writeable for each in (earlier, part)):
            yield earlier, part
        if end > reached:
            reached, earlier = end, part


def _tensors_in_arrays(parts: list[Any]) -> Iterator[tuple[int, int, tuple[Any, ...]]]:
    """For each PyTorch tensor in the memory of an array: the index of each, and its place there."""
    tensor_type = getattr(sys.modules.get("torch"), "Tensor", ())
    arrays = {i: a for i, a in enumerate(parts) if type(a) is np.ndarray and a.flags.forc}
    for index, tensor in enumerate(parts if arrays else ()):
        if isinstance(tensor, tensor_type):
            view = _memory(tensor)
            for its_index, base in arrays.items():
                offset = view.ctypes.data - base.ctypes.data
                if np.may_share_memory(view, base) and 0 <= offset <= base.nbytes - view.nbytes:
                    yield index, its_index, (view.shape, view.dtype, offset, view.strides)


def _view(base: object, is_writable: bool, shape: Any, dtype: Any, *place: Any) -> object:
    view = np.ndarray(shape, dtype, _memory(base), *place)
    view.flags.writeable &= is_writable
    return view


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _function(bare: FunctionType, cells: tuple[CellType, ...] | None) -> FunctionType:
    return FunctionType(bare.__code__, bare.__globals__, bare.__name__, None, cells)


def _cell() -> CellType:
    return CellType()


def _method(function: Any, owner: object) -> MethodType:
    return MethodType(function, owner)
