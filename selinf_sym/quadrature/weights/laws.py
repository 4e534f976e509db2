"""Measures of probability: a sample, and a law with point masses, a density or both."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq
from numpy.typing import ArrayLike, NDArray
from sympy.stats import Expectation
from sympy.stats.rv import RandomSymbol

from ..._validate import finite, require
from ...derive.finding import closed_form
from ...errors import PrecisionError
from ...expressions.binders import substitute
from ...expressions.constants import enclose_constant
from ...expressions.enclosure import POINTS, function_of, holds
from ...expressions.laws import Atom, Law, Spread, law_of, with_atoms
from ...expressions.reading import as_meant
from ...precision import Arithmetic, Number
from ...precision.balls.integrals import enclose_series
from ...precision.branches import MAX_TERMS
from ...symbolic.weights import checked_limits, checked_weight
from .moments import ByMoments, GivenMoments, WeightMoments

MAX_SAMPLES = 10**6
# Exact moments, which serve only to prove that 0 is a node, are formed for this many points at most.
MAX_EXACT_POINTS = 2000
_to_balls = np.frompyfunc(arb, 1, 1)
_to_fractions = np.frompyfunc(lambda x: fmpq(*float(x).as_integer_ratio()), 1, 1)


def _power_sums(points: NDArray[np.object_], masses: NDArray[np.object_], count: int) -> list[Number]:
    sums = []
    for _ in range(count):
        sums.append(masses.sum())
        masses = masses * points
    return sums


def _require_points(points: int, count: int) -> None:
    if 2 * points < count:
        raise ValueError(
            f"this rule needs a law on at least {(count + 1) // 2} points, and there are {points}: lower n."
        )


class SampleMoments(ByMoments):
    """The law of a sample, whose values and weights are taken as exact."""

    def __init__(self, samples: ArrayLike, weights: ArrayLike | None, count: int) -> None:
        points = finite("samples", samples)
        masses = np.ones(points.shape) if weights is None else finite("weights", weights)
        if points.ndim != 1 or masses.shape != points.shape:
            raise ValueError(
                f"samples must be one row, and weights as long: got {points.shape} and {masses.shape}."
            )
        if points.size > MAX_SAMPLES:
            raise ValueError(f"{points.size} samples are past the limit of {MAX_SAMPLES}.")
        require("weights", masses, masses >= 0, "at least 0")
        self._points, self._masses = points[masses > 0], masses[masses > 0]
        values, counts = np.unique(self._points, return_counts=True)
        if weights is None:
            self._points, self._masses = values, counts.astype(float)
        _require_points(values.size, count)
        self.limits = sp.Rational(values[0]), sp.Rational(values[-1])

    def _moments(self, number: np.ufunc, count: int) -> list[Number]:
        sums = _power_sums(number(self._points), number(self._masses), count)
        return [total / sums[0] for total in sums]

    def balls(self, count: int) -> list[arb]:
        return self._moments(_to_balls, count)

    def exact(self, count: int) -> list[sp.Expr] | None:
        if self._points.size > MAX_EXACT_POINTS:
            return None
        return [sp.Rational(int(m.p), int(m.q)) for m in self._moments(_to_fractions, count)]


def _series(spread: Spread, count: int) -> list[arb]:
    """Return the moments of masses on the integers from `spread.low` on."""
    mass, first = function_of(spread.density, spread.t), int(spread.low)
    known = cache(lambda k: mass(POINTS, arb(k + first)))

    def moment(power: int) -> arb:
        def term(ar: Arithmetic, k: Number) -> Number:
            share = known(int(k.unique_fmpz())) if ar is POINTS else mass(ar, k + first)
            return share * (k + first) ** power if power else share

        if spread.high.is_finite:
            return sum(term(POINTS, arb(k)) for k in range(int(spread.high) - first + 1))
        return enclose_series(POINTS, term, MAX_TERMS)

    if spread.high.is_finite and spread.high - first > MAX_TERMS:
        raise ValueError(f"a law on {spread.high - first + 1} values is past the limit of {MAX_TERMS}.")
    moments = [moment(power).real for power in reversed(range(count))]
    if not all(ball.rel_accuracy_bits() > 64 or ball.rad() < arb(2) ** -64 for ball in moments):
        raise PrecisionError(
            f"moment {count - 1} of this law may be infinite: no bound on its tail was found."
        )
    return moments[::-1]


def _checked_parts(law: Law) -> list[Atom | Spread]:
    """Return the parts with exact numbers, or raise ValueError if they are no law of numbers."""
    parts = [type(part)(*as_meant(sp.Tuple(*part))) for part in law.parts]
    tests = as_meant(sp.Tuple(*law.conditions))
    others = (sp.Tuple(*part).free_symbols - {getattr(part, "t", None)} for part in parts)
    if names := ", ".join(sorted(map(str, tests.free_symbols.union(*others)))):
        raise ValueError(f"the law depends on {names}: substitute numbers.")
    for test in [*tests, *(part.mass >= 0 for part in parts if isinstance(part, Atom))]:
        if not holds(test, {}):
            raise ValueError(f"this is no law: its parameters and masses must satisfy {test}.")
    return parts


class LawMoments(ByMoments):
    """The sum of a law's point masses, densities and masses on the integers."""

    def __init__(self, law: Law, count: int) -> None:
        parts = _checked_parts(law)
        self._atoms = [part for part in parts if isinstance(part, Atom) and part.mass != 0]
        spreads = [part for part in parts if isinstance(part, Spread)]
        self._counted = [part for part in spreads if part.t.is_integer]
        if any(part.low.is_infinite for part in self._counted):
            raise ValueError("a law on the integers must have a least value: or else give its moments.")
        self._densities = [
            WeightMoments(checked_weight(density, (t, low, high)), count)
            for t, density, low, high in spreads
            if not t.is_integer
        ]
        if not self._densities and all(part.high.is_finite for part in spreads):
            _require_points(len(self._atoms) + sum(part.high - part.low + 1 for part in spreads), count)
        values = [*(atom.value for atom in self._atoms), *(end for part in spreads for end in part[2:])]
        lower, upper = (end if end.is_finite else None for end in (min(values), max(values)))
        self.limits = lower, upper
        self.even = len(parts) == len(self._densities) == 1 and self._densities[0].even

    def balls(self, count: int) -> Sequence[arb]:
        rows = [density.balls(count) for density in self._densities]
        rows += [_series(spread, count) for spread in self._counted]
        if self._atoms:
            atoms = np.array([[enclose_constant(z, ctx.prec) for z in atom] for atom in self._atoms], object)
            rows.append(_power_sums(atoms[:, 0], atoms[:, 1], count))
        self.status = max([self.status, *(density.status for density in self._densities)])
        return [sum(column) for column in zip(*rows, strict=True)]

    def exact(self, count: int) -> list[sp.Expr] | None:
        if any(part.high - part.low > MAX_EXACT_POINTS for part in self._counted):
            return None
        atoms = self._atoms + [
            Atom(sp.S(k), substitute(density, {t: k}))
            for t, density, low, high in self._counted
            for k in range(low, high + 1)
        ]
        rows = [density.exact(count) for density in self._densities]
        if any(row is None for row in rows):
            return None
        rows.append([sum(mass * value**j for value, mass in atoms) for j in range(count)])
        return [sp.Add(*column) for column in zip(*rows, strict=True)]


def measure_of(weight: object, limits: object, count: int) -> ByMoments:
    """Return the measure of a weight function, or of a random variable or a function of some."""
    if isinstance(weight, sp.Expr) and weight.has(RandomSymbol):
        if limits is not None:
            raise TypeError("a random variable has its own limits: leave these out.")
        if isinstance(weight, RandomSymbol) and not sp.Tuple(*chain(*law_of(weight).parts)).has(RandomSymbol):
            return LawMoments(law_of(weight), count)
        return GivenMoments(lambda j: closed_form(Expectation(weight**j)) if j else 1, None, count)
    if isinstance(weight, sp.Expr) and weight.has(sp.DiracDelta) and len(weight.free_symbols) == 1:
        (x,), t = weight.free_symbols, sp.Dummy(real=True)
        spread = Spread(t, substitute(weight, {x: t}), *checked_limits(limits)[1:])
        return LawMoments(Law(with_atoms(spread), []), count)
    return WeightMoments(checked_weight(weight, limits), count)
