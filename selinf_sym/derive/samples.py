"""Arrays of data as arguments of a checked function: how they are written, and what they may hold."""

from collections.abc import Sequence

import numpy as np
import sympy as sp

from .._validate import require
from ..expressions.assumptions import call_tests
from ..expressions.binders import mapped
from ..expressions.table import Datum
from ..precision.arguments import convert
from ..precision.conditions import breaks
from ..precision.data import Table


def with_data(expr: sp.Basic, arrays: Sequence[sp.IndexedBase]) -> sp.Basic:
    """Write each entry of an array as a `Datum`, and each `Idx` as an integer."""

    def entry(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, sp.Indexed):
            return node
        if node.base not in arrays:
            raise ValueError(f"the expression depends on the array {node.base}, which args does not list.")
        return Datum(arrays.index(node.base), *node.indices)

    counters = {i: sp.Dummy(i.name, integer=True) for i in expr.atoms(sp.Idx)} if arrays else {}
    return mapped(expr.xreplace(counters), entry)


def table_of(array: sp.IndexedBase, given: object) -> Table:
    """Return the data, if they are float64 numbers as they stand and meet the array's assumptions."""
    values, error, _ = convert(array.name, given)
    if values.dtype.kind == "c" or (error is not None and np.any(error)):
        raise ValueError(f"{array.name} must hold real numbers that float64 holds exactly: pass floats.")
    require(array.name, values, np.isfinite(values), "finite")
    for test in call_tests(array.label):
        require(array.name, values, np.logical_not(breaks(test, values)), test)
    return Table(array.name, values)
