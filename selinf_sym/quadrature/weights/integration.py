"""The moments of a weight that has no closed form: enclosed where that can be done, and else estimated.

FLINT's integrator would evaluate the weight afresh for each of hundreds of moments, and knows neither
infinite ranges nor singular ends. Here one set of points serves all the moments.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, repeat
from operator import mul
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import acb, arb, arb_mat, ctx

from ...symbolic.weights import Piece, diverges
from ..enclosures import to_array
from .paths import Path

# The precision of bounds, beyond the bits that a narrow panel needs.
BOUND_BITS = 64
# Halvings of a panel, or doublings of a tail, that may pass without a finite bound.
MAX_DEPTH = 100
MAX_PANELS = 3000
# Points at up to 1000 bits that one pass may take, in about 20 seconds.
MAX_WORK = 1_500_000
# The half-axes of the Bernstein ellipse of parameter 4.
ELLIPSE = 2.125, 1.875
# Points that are summed at once.
BATCH = 500
# A trapezoid sum whose step has fallen this far without FIRST_BITS of agreement is not going to converge.
COARSE_STEP = 2.0**-7
FIRST_BITS = 40


class _Panel(NamedTuple):
    """A range of t, on which a rule of m points errs in moment j by at most `bound` `reach`^j / 16^m.

    A tail has no `stop` and no points. `mass` and `place` are rough values of its integral and of x.
    """

    path: Path
    start: Any
    stop: Any
    depth: int
    bound: Any
    reach: Any
    mass: Any
    place: Any


def _panel(path: Path, start: Any, stop: Any, depth: int, degree: int) -> _Panel:
    with ctx.workprec(BOUND_BITS + MAX_DEPTH):
        if stop is None:
            return _Panel(path, start, stop, depth, *path.tail(start, degree), arb(0), arb(1))
        centre, radius = (start + stop) / 2, (stop - start) / 2
        box = acb(centre + radius * arb(0, ELLIPSE[0]), radius * arb(0, ELLIPSE[1]))
        # Trefethen (2013), Theorem 19.3. The factor also covers m = 0, where the panel is left out.
        bound, reach = 5 * radius * path.value(box, True).abs_upper(), path.point(box, True).abs_upper()
        place, value = path.at(centre)
        mass = (radius * value).abs_lower() if value.is_finite() else arb(0)
        return _Panel(path, start, stop, depth, bound, reach, mass, place.abs_lower())


def _halves(panel: _Panel, degree: int) -> Iterator[_Panel]:
    path, start, stop, depth, *_ = panel
    middle = 2 * start if stop is None else (start + stop) / 2
    depth = depth + 1 if stop is not None or not panel.bound.is_finite() else 0
    if depth > MAX_DEPTH + (3 * degree if stop is None else 0):
        raise _unsettled()
    yield _panel(path, start, middle, 0 if stop is None else depth, degree)
    yield _panel(path, middle, stop, depth, degree)


def _log2(value: Any) -> float:
    """Return the logarithm of a size, between limits that stand for 0 and for no bound."""
    if not value.is_finite():
        return 1e18
    return max(min(float(abs(value).mid().log()) / math.log(2), 1e18), -1e18) if value.mid() != 0 else -1e18


def _work(points: int) -> float:
    return points * max(1, ctx.prec / 1000) ** 2


def _plan(paths: Sequence[Path], count: int) -> list[tuple[_Panel, int]]:
    """Return panels and their numbers of points, so that each moment gets about the current precision."""
    bits, degree = ctx.prec, count - 1
    # Few sizes of rule are used, since each has to be computed.
    unit = bits // 24 + 2
    most, powers = 8 * unit, np.unique(np.linspace(0, degree, 9).round())
    fresh = [_panel(path, arb(0), arb(path.cut or 1), 0, degree) for path in paths]
    fresh += [_panel(path, arb(1), None, 0, degree) for path in paths if not (path.bounded or path.cut)]
    panels, logs = np.empty(0, object), np.empty((0, 5))
    while len(panels) + len(fresh) < MAX_PANELS:
        panels = np.concatenate((panels, to_array(fresh)))
        logs = np.vstack([logs, *([*map(_log2, panel[4:]), panel.stop is None] for panel in fresh)])
        bound, reach, mass, place, is_tail = logs.T
        scale = (mass[:, None] + np.outer(place, powers)).max(axis=0)
        needed = ((bound[:, None] + np.outer(reach, powers) - scale).max(axis=1) + bits) / 4
        wide = needed > np.where(is_tail, 0, most)
        if not wide.any():
            points = unit * np.ceil(needed.clip(0) / unit).astype(int)
            if _work(points.sum()) > MAX_WORK:
                break
            return list(zip(panels, points.tolist(), strict=True))
        # The worst go first: they may hide a peak, beside which the others are negligible.
        wide &= needed >= needed[wide].max() / 2
        fresh = [half for panel in panels[wide] for half in _halves(panel, degree)]
        panels, logs = panels[~wide], logs[~wide]
    raise _unsettled()


def _power_sums(points: Sequence[Any], weights: Sequence[Any], count: int) -> Any:
    """Return the sums of weight point^j for j < count, as a product of matrices of low and of high powers."""
    side = math.isqrt(count - 1) + 1
    total = arb_mat(side, side)
    for start in range(0, len(points), BATCH):
        x, w = (to_array(values[start : start + BATCH]) for values in (points, weights))
        *low, stride = accumulate(repeat(x, side), mul, initial=to_array(repeat(arb(1), len(x))))
        high = accumulate(repeat(stride, side - 1), mul, initial=w)
        total += arb_mat([*map(list, high)]) * arb_mat([*map(list, low)]).transpose()
    return to_array(total.entries()[:count])


def _enclosed(paths: Sequence[Path], count: int) -> Any:
    """Return balls around the moments, by Gauss-Legendre rules on panels, with a bound on each error."""

    @cache
    def legendre(size: int) -> list[tuple[Any, Any]]:
        half = [arb.legendre_p_root(size, i, weight=True) for i in range((size + 1) // 2)]
        return half + [(-node, weight) for node, weight in half[: size // 2]]

    plan, moments = _plan(paths, count), to_array(repeat(arb(0), count))
    for (path, start, stop, *_), size in plan:
        if size:
            centre, radius = (start + stop) / 2, (stop - start) / 2
            points, values = zip(
                *(path.at(centre + radius * node) for node, _ in legendre(size)), strict=True
            )
            weights = [value * weight for value, (_, weight) in zip(values, legendre(size), strict=True)]
            moments += _power_sums(points, weights, count) * radius
    with ctx.workprec(BOUND_BITS):
        errors = _power_sums(
            [p.reach for p, _ in plan], [p.bound / arb(16) ** size for p, size in plan], count
        )
    if not all(moment.is_finite() for moment in moments):
        raise _unsettled()
    return moments + errors * arb(0, 1)


def _sample(path: Path, tau: float) -> tuple[Any, Any]:
    """Return x and the integrand in tau, where t tends to its ends double-exponentially if x does not."""
    s = arb(tau)
    if path.bounded:
        t = 1 / (1 + (-3 * s.sinh()).exp())
        slope = 3 * s.cosh() * t * (1 - t)
    else:
        t = (s - (-s).exp()).exp()
        t, slope = t + path.cut, t * (1 + (-s).exp())
    # A removable singularity at the end cancels as many bits as the distance has zeros.
    bits = ctx.prec
    for factor in 1, 3, 9, 27:
        with ctx.workprec(factor * bits + BOUND_BITS):
            x, value = path.at(t.mid())
        if value.rel_accuracy_bits() >= bits:
            break
    return x, value * slope


def _span(path: Path, count: int) -> tuple[float, float]:
    """Return the range of tau outside which the integrands of all the moments are negligible."""
    bits, peaks, ends = ctx.prec, np.full(count, -1e18), []
    for direction in -0.25, 0.25:
        quiet, recent = 0, []
        for step in range(16 * bits):
            x, value = _sample(path, direction * step)
            if not value.is_finite():
                raise _unsettled()
            sizes = _log2(value) + np.arange(count) * max(_log2(x), -1e12)
            recent.append(sizes)
            growing = sizes > 1e17
            if step == 4 * MAX_DEPTH:
                # An integrand that neither falls nor bends down on the way to t = e^100 is taken to diverge.
                first, second, third = np.reshape(recent[-3 * MAX_DEPTH :], (3, -1, count)).max(axis=1)
                growing |= (third > -1e17) & (third - second >= np.maximum(second - first, 0) - 1)
            if growing.any():
                raise diverges(int(growing.argmax()))
            peaks = np.maximum(peaks, sizes)
            quiet = quiet + 1 if (sizes < peaks - bits).all() else 0
            if quiet == 2:
                ends.append(direction * step)
                break
        else:
            raise _unsettled()
    return ends[0], ends[1]


def _estimated(path: Path, count: int) -> Any:
    """Return trapezoid sums in tau, each widened by its distance from the sum with twice the step."""
    first, last = _span(path, count)
    bits, step, taus = ctx.prec, 0.25, np.arange(first, last + 0.125, 0.25)
    sums = sizes = before = to_array(repeat(arb(0), count))
    while _work(taus.size) < MAX_WORK / 8:
        points, values = zip(*(_sample(path, tau) for tau in taus.tolist()), strict=True)
        sums = sums + _power_sums(points, values, count)
        with ctx.workprec(BOUND_BITS):
            sizes = sizes + _power_sums([*map(abs, points)], [*map(abs, values)], count)
        gaps = abs(sums * step - before)
        agreed = -max(map(_log2, gaps / (sizes * step)))
        if agreed > bits - 32:
            return sums * step + gaps * arb(0, 1)
        if step <= COARSE_STEP and agreed < FIRST_BITS * (COARSE_STEP / step) ** 0.5:
            break
        before, taus, step = sums * step, np.arange(first + step / 2, last, step), step / 2
    raise _unsettled()


def _unsettled() -> ValueError:
    return ValueError(
        "the moments of this weight could not be computed within the limit of work: it may "
        "have a pole or a kink inside the limits, a slowly falling tail, or a function that FLINT lacks. "
        "Write kinks as a Piecewise, lower n or digits, or give moments=."
    )


def integrals(pieces: Sequence[Piece], count: int, origin: sp.Expr) -> tuple[Any, str]:
    """Return the sums of the pieces' moments about `origin`, to about the current precision, and a status.

    All that has a bound is enclosed. An estimate could miss a narrow peak, so it never replaces an enclosure
    that is only costly.
    """
    with ctx.workprec(BOUND_BITS + MAX_DEPTH):
        paths = [Path(piece, end, origin, count - 1) for piece in pieces for end in piece[1:]]
    estimates = [_estimated(path, count) for path in paths if path.cut is not None]
    bounded = [path for path in paths if path.cut != 0]
    return sum(
        estimates, _enclosed(bounded, count) if bounded else 0
    ), "converged" if estimates else "certified"
