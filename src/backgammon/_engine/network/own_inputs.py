"""A user's compiled function that gives a network its inputs."""

import contextlib
import ctypes
import functools
import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backgammon._base.errors import BackgammonError, FormatError, quote
from backgammon._engine.evaluation import Engine, Function
from backgammon._engine.network.compiled import LIMITS
from backgammon._engine.network.weights import sample_rows

SIGNATURE = "void(CPointer(int8), CPointer(float32))"
_ARGUMENTS = ctypes.POINTER(ctypes.c_int8), ctypes.POINTER(ctypes.c_float)


class OwnInputs:
    """A numba ``cfunc`` or a `ctypes` function, which is kept alive while its address is in use."""

    def __init__(self, function: Any) -> None:
        self._function, self._call = function, getattr(function, "ctypes", function)
        if tuple(getattr(self._call, "argtypes", None) or ()) != _ARGUMENTS:
            raise TypeError(
                f'inputs must be a compiled function, such as a numba cfunc("{SIGNATURE}"), or a'
                f" ctypes function with those argtypes; not {quote(function)}"
            )
        self.address: int = ctypes.cast(self._call, ctypes.c_void_p).value or 0

    def sample(self, count: int) -> NDArray[np.float32]:
        """Its first `count` inputs in some fixed positions. It must write no others."""
        rows = sample_rows()
        # Far more room than a network can use, so that a function with too many inputs is refused
        # and does not write past the end.
        inputs = np.zeros((len(rows), 64 * LIMITS["units"]), np.float32)
        with _UNRAISABLE.raised():
            for row, out in zip(rows, inputs, strict=True):
                self._call(row.ctypes.data_as(_ARGUMENTS[0]), out.ctypes.data_as(_ARGUMENTS[1]))
        if not inputs.any():
            raise FormatError("the function for the inputs leaves them all 0")
        if (written := np.flatnonzero(inputs.any(axis=0))[-1] + 1) > count:
            raise FormatError(f"the function writes {written} inputs, but layer 0 has {count}")
        if not np.isfinite(inputs).all():
            raise FormatError("the function for the inputs gives NaN or infinity")
        return inputs[:, :count].copy()

    @functools.cached_property
    def _source(self) -> Any:
        # A cfunc does not pickle, but numba's ordinary functions do.
        return importlib.import_module("numba").njit(self._function.__wrapped__)

    def __reduce__(self) -> tuple[Callable[[Any], "OwnInputs"], tuple[Any]]:
        if not hasattr(self._function, "__wrapped__"):
            raise TypeError("a network whose inputs are a ctypes function cannot be pickled")
        return _compiled_again, (self._source,)


def raising(engine: Engine) -> Engine:
    """The same engine, which fails if the function for its inputs raises an exception."""

    def evaluate(rows: NDArray[np.int8]) -> NDArray[np.float32]:
        with _UNRAISABLE.raised():
            return engine.evaluate_rows(rows)[:, :5]

    return Function(evaluate)


class _Unraisable:
    """Catches the exceptions of C functions, which have no way to raise them.

    numba, ctypes and Cython pass such an exception to `sys.unraisablehook`, and then return as
    usual. So that hook is replaced while any thread is inside `raised`.
    """

    def __init__(self) -> None:
        self._lock, self._usual_hook = threading.Lock(), sys.unraisablehook
        # For each thread that is inside `raised`, a list for each of its nested calls.
        self._errors: dict[int, list[list[BaseException]]] = {}

    @contextlib.contextmanager
    def raised(self) -> Iterator[None]:
        thread, errors = threading.get_ident(), list[BaseException]()
        with self._lock:
            if sys.unraisablehook != self._hook:
                self._usual_hook, sys.unraisablehook = sys.unraisablehook, self._hook
            self._errors.setdefault(thread, []).append(errors)
        try:
            yield
        finally:
            with self._lock:
                self._errors[thread].pop()
                if not self._errors[thread]:
                    del self._errors[thread]
                if not self._errors and sys.unraisablehook == self._hook:
                    sys.unraisablehook = self._usual_hook
            for error in errors:
                if not isinstance(error, Exception):  # Such as KeyboardInterrupt.
                    raise error
                raise BackgammonError(f"the function for the inputs raised {error!r}") from error

    def _hook(self, unraisable: "sys.UnraisableHookArgs") -> None:
        calls = self._errors.get(threading.get_ident())
        if not calls or unraisable.exc_value is None:
            self._usual_hook(unraisable)
        elif not calls[-1]:
            calls[-1].append(unraisable.exc_value)


_UNRAISABLE = _Unraisable()


@functools.lru_cache(4)
def _compiled_again(source: Any) -> OwnInputs:
    return OwnInputs(importlib.import_module("numba").cfunc(SIGNATURE)(source.py_func))
