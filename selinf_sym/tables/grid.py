"""The values that a table's parameters run through."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from typing import Any

from .._validate import exact, integer

# At 8 ms for a radius, this many take over a minute.
MAX_CASES = 10_000
_RANGE = re.compile(r"(.*?[^.])\.\.([^.].*)")


def _expand(name: str, given: Any) -> Iterator[Any]:
    if not isinstance(given, str):
        single = not isinstance(given, Iterable) or getattr(given, "ndim", None) == 0
        yield from [given] if single else given
        return
    for part in map(str.strip, given.split(",")):
        if ends := _RANGE.fullmatch(part):
            first, last = (whole(name, end.strip()) for end in ends.groups())
            if first > last:
                raise ValueError(f"the range {part} of {name} is empty: write {last}..{first}.")
            yield from range(first, last + 1)
        else:
            yield part


def whole(name: str, value: Any, least: int = 0) -> int:
    """Return an integer that may be given as a string, such as "12" or "1e6"."""
    if isinstance(value, str):
        try:
            text, value = value, exact(name, value)
        except ValueError:
            raise ValueError(
                f"{name} must be an integer, a list such as 2,5 or a range such as 1..3; got {value!r}."
            ) from None
        if value.denominator != 1 or abs(value) >= 10**18:
            raise ValueError(f"{name} must be an integer of at most 18 digits, got {text}.")
    return integer(name, value, least)


def values(name: str, given: Any) -> list[Any]:
    """Return the values in one value, an iterable, or a string such as "0..3,8"."""
    listed = list(islice(_expand(name, given), MAX_CASES + 1))
    if not listed:
        raise ValueError(f"{name} has no values.")
    if len(listed) > MAX_CASES:
        raise ValueError(f"{name} is past the limit of {MAX_CASES} values.")
    return listed


def cases(parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return every combination of the parameters' values, the last parameter changing fastest.

    >>> cases({"m": "0..1", "k": [2]})
    [{'m': 0, 'k': 2}, {'m': 1, 'k': 2}]
    """
    axes = {name: values(name, given) for name, given in parameters.items()}
    if math.prod(map(len, axes.values())) > MAX_CASES:
        names = " and ".join(name for name, axis in axes.items() if len(axis) > 1)
        raise ValueError(f"the values of {names} are past the limit of {MAX_CASES} cases in one table.")
    return [dict(zip(axes, case, strict=True)) for case in product(*axes.values())]
