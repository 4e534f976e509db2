"""The results of a checked call as its tiers fill them in, and their explanation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Indices


@dataclass(frozen=True)
class Explanation:
    """How each element of a checked call was obtained.

    Attributes
    ----------
    value
        What the call returns.
    error_bound
        A bound on the absolute error of `value`.
    fell_back
        True where the formula as written missed the tolerance in float64.
    float_bound
        The bound that it reached, infinite where it gave none.
    bits
        The working precision that met the tolerance.
    served_by
        "formula" or a stable form such as "form1", in float64; "FLINT"; or "mpmath" if some step needed it.
    """

    value: Any
    error_bound: Any
    fell_back: Any
    float_bound: Any
    bits: Any
    served_by: Any

    def __repr__(self) -> str:
        shown = ("value", "error_bound", "served_by", "float_bound", "bits")
        rows = (
            f"{name:<12}{np.array2string(np.asarray(getattr(self, name)), prefix=' ' * 12)}" for name in shown
        )
        names, counts = np.unique(np.asarray(self.served_by)[np.asarray(self.fell_back)], return_counts=True)
        shares = ", ".join(f"{count} to {name}" for name, count in zip(names, counts, strict=True))
        count = (
            f"{counts.sum()} of {np.size(self.fell_back)} elements fell back{': ' if shares else ''}{shares}"
        )
        return "\n".join([count, *rows])


class Results:
    """The flat values of each output and, to explain a call, how each element was obtained."""

    def __init__(self, size: int, explain: bool) -> None:
        self.size, self.explain = size, explain
        self.values: dict[int, Any] = {}
        self.errors: dict[int, Any] = {}
        self.float_bounds: dict[int, Any] = {}
        if explain:
            self.bits, self.served_by = np.zeros(size, int), np.zeros(size, "U7")

    def _store(self, columns: dict[int, Any], place: int, rows: Any, part: Any) -> None:
        if place not in columns:
            columns[place] = np.empty(self.size, part.dtype)
        elif part.dtype.kind == "c":
            columns[place] = columns[place].astype(complex, copy=False)
        columns[place][rows] = part

    def put(self, place: int, rows: Any, values: Any, errors: Any, bits: int, served_by: str) -> None:
        self._store(self.values, place, rows, values)
        if self.explain:
            self._store(self.errors, place, rows, errors)
            self.bits[rows], self.served_by[rows] = bits, served_by
            if served_by == "formula":
                self._store(self.float_bounds, place, rows, errors)

    def repeat(self, rows: Indices, sources: Indices) -> None:
        """Give rows the results of others, which have the same arguments."""
        for column in (*self.values.values(), *self.errors.values()):
            column[rows] = column[sources]
        if self.explain:
            self.bits[rows], self.served_by[rows] = self.bits[sources], self.served_by[sources]
