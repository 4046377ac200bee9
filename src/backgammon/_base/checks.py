"""Checks of arguments. Each error names the argument."""

import numbers
import operator
from collections.abc import Mapping
from typing import Any, cast

from backgammon._base.errors import BackgammonError, quote


def whole_number(value: Any) -> int | None:
    """A plain int from any integer type, or else None. A bool is nearly always a mistake."""
    if type(value) is int:
        return value
    # Before numpy 2.3, a numpy bool is accepted as an index. Before 2.0 it is named "bool_".
    if type(value).__name__ in ("bool", "bool_"):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def as_integer(value: object, name: str) -> int:
    """A plain int, or a TypeError."""
    number = whole_number(value)
    if number is None:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    return number


def at_least(least: int, value: object, name: str) -> int:
    """A plain int that is `least` or more."""
    number = as_integer(value, name)
    if number < least:
        raise BackgammonError(f"{name} must be at least {least}, not {quote(number)}")
    return number


def check_type(name: str, value: object, kind: type) -> None:
    """Raise a TypeError that names the argument, if the value has the wrong type."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")


def check_ordered(name: str, value: object) -> None:
    """Refuse a set, which has no order, and a mapping, which would be read as its keys."""
    if type(value) not in (tuple, list) and isinstance(value, (set, frozenset, Mapping)):
        raise TypeError(f"{name} must be a tuple or a list, in order, not a {type(value).__name__}")


def as_seconds(value: object, name: str) -> float:
    """A finite number of seconds."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number of seconds, not {type(value).__name__}")
    if not abs(cast("float", value)) < 1e15:
        raise BackgammonError(f"{name} must be finite and under 1e15 seconds, not {quote(value)}")
    return float(value)


def as_duration(value: object, name: str) -> float:
    """A finite number of seconds, from 0 up."""
    if (seconds := as_seconds(value, name)) < 0:
        raise BackgammonError(f"{name} cannot be negative: {seconds:g}")
    return seconds
