"""Conditions on one real argument, as text such as "> 2" or "integer"."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from .arithmetic import Number

# What breaks each kind of condition. NaN breaks none, and is refused later as not finite.
_BREAKS: dict[str, Callable[..., Any]] = {
    ">": operator.le,
    ">=": operator.lt,
    "<": operator.ge,
    "<=": operator.gt,
    "!=": operator.eq,
    "real": lambda x: False,
    "integer": lambda x: x % 1 > 0,
    "even": lambda x: x % 2 > 0,
    "odd": lambda x: abs(x % 2 - 1) > 0,
}


@cache
def _parsed(condition: str) -> tuple[Callable[..., Any], list[float]]:
    kind, *limit = condition.split()
    return _BREAKS[kind], list(map(float, limit))


def breaks(condition: str, x: Number) -> Number:
    """Return where a number or an array breaks the condition."""
    test, limit = _parsed(condition)
    return test(x, *limit)
