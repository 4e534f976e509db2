"""Stable forms of a formula: equal expressions that do not cancel or overflow where it does."""

from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any

import numpy as np

from ..arithmetic import Formula
from ..float64.floats import misses, run_bounded
from ..float64.raw import HUGE, TINY
from .probes import Place, probes
from .rewriter import NoForm, Rewriter, terms_of
from .source import form_source
from .terms import Sum

MAX_FORMS = 8
# In products of terms, of a few microseconds each: the least and most for one probe, and for all.
LEAST_WORK = 50
PROBE_WORK = 3000
TOTAL_WORK = 15_000
# A complex constant, a loop, or a sign that the formula's author has chosen its forms already.
_LEFT_ALONE = {"i", "hyper", "sum", "integral", "midpoint", "approximation", "series", "datum"}


def derive_forms(
    formula: Formula, names: Sequence[str], rtol: float, atol: float
) -> Iterator[tuple[Formula, str]]:
    """Yield forms and their source, each of which serves a probe that the formula and the earlier ones fail.

    FLINT must be held at a few times the precision of float64 while this runs.
    """
    if _operations(formula.__code__) & _LEFT_ALONE:
        return
    points, work, found = probes(len(names)), TOTAL_WORK, 0
    points = _failing(formula, points, rtol, atol)
    tried = set()
    while points and work > 0 and found < MAX_FORMS:
        ar = Rewriter(allowed := min(work, PROBE_WORK))
        name = f"form{found + 1}"
        try:
            source = form_source(name, names, *_rewritten(ar, formula, names, points[0]))
        except (NoForm, RecursionError):
            source = None
        work -= max(allowed - ar.work, LEAST_WORK)
        if source is not None and (body := source.partition("\n")[2]) not in tried:
            tried.add(body)
            namespace: dict[str, Any] = {}
            exec(compile(source, "<stable form>", "exec"), namespace)
            left = _failing(namespace[name], points, rtol, atol)
            if not left or left[0] is not points[0]:
                points, found = left, found + 1
                yield namespace[name], source
                continue
        del points[0]


def _failing(formula: Formula, points: list[list[Place]], rtol: float, atol: float) -> list[list[Place]]:
    args = [np.array([place.value for place in column]) for column in zip(*points, strict=True)]
    with np.errstate(all="ignore"):
        missed = misses(run_bounded(formula, args, [None] * len(args)), rtol, atol)
    return (
        [] if missed is None else [points[row] for row in np.broadcast_to(missed, len(points)).nonzero()[0]]
    )


def _rewritten(
    ar: Rewriter, formula: Formula, names: Sequence[str], point: list[Place]
) -> tuple[list[Sum], list[Sum]]:
    """Return the outputs and the guards."""
    args: list[Any] = []
    for name, (value, centre, other) in zip(names, point, strict=True):
        args.append(ar.symbol(name, value, centre if other is None else args[other] * centre))
    results = formula(ar, *args)
    outputs = [ar.settled(terms_of(x)) for x in (results if type(results) is tuple else (results,))]
    if not all(TINY < abs(ar.value(x)) < HUGE for x in outputs if x):
        raise NoForm
    return outputs, ar.needed_guards(outputs)


def _operations(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_operations(x) for x in code.co_consts if type(x) is CodeType))
