"""What is left of a function after the first terms of its series, to full relative accuracy.

A difference such as x - sin x is such a remainder, and the stable forms are written with them.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import comb, factorial
from typing import NamedTuple

import numpy as np

from ..arithmetic import Arithmetic, Number
from .raw import UNIT, Raw
from .tracked import MAX_ROUNDINGS, Tracked, plus, whole_power

# The sum is cut where a term is this share of the first.
NEGLIGIBLE = UNIT / 8


class Series(NamedTuple):
    """`function(ar, x)` is the sum over j of `coefficient(j) * x**(first + step * j)`, for |x| <= `reach`.

    Within the reach each term is at most half the one before, so a remainder is under twice its first term.
    With `asymptotic` the series diverges, x must be positive, and a remainder is under its first term.
    """

    function: Callable[[Arithmetic, Number], Number]
    coefficient: Callable[[int], Fraction]
    first: int
    step: int
    reach: float
    asymptotic: bool = False


@cache
def _bernoulli(n: int) -> Fraction:
    return Fraction(-sum(comb(n + 1, k) * _bernoulli(k) for k in range(n)), n + 1) if n else Fraction(1)


def _odd(name: str, sign: int, size: Callable[[int], Fraction], reach: float) -> Series:
    return Series(lambda ar, x: getattr(ar, name)(x), lambda j: sign**j * size(j), 1, 2, reach)


def _arcsine(j: int) -> Fraction:
    return Fraction(comb(2 * j, j), 4**j * (2 * j + 1))


SERIES = {
    "expm1": Series(lambda ar, x: ar.expm1(x), lambda j: Fraction(1, factorial(j + 1)), 1, 1, 0.75),
    "log1p": Series(lambda ar, x: ar.log1p(x), lambda j: Fraction((-1) ** j, j + 1), 1, 1, 0.25),
    "sin": _odd("sin", -1, lambda j: Fraction(1, factorial(2 * j + 1)), 1.25),
    "sinh": _odd("sinh", 1, lambda j: Fraction(1, factorial(2 * j + 1)), 1.25),
    "atan": _odd("atan", -1, lambda j: Fraction(1, 2 * j + 1), 0.4),
    "atanh": _odd("atanh", 1, lambda j: Fraction(1, 2 * j + 1), 0.4),
    "asin": _odd("asin", 1, _arcsine, 0.4),
    "asinh": _odd("asinh", -1, _arcsine, 0.4),
    "erf": Series(
        lambda ar, x: ar.erf(x) * ar.sqrt(ar.pi) / 2,
        lambda j: Fraction((-1) ** j, factorial(j) * (2 * j + 1)),
        *(1, 2, 0.75),
    ),
    # These three are in the reciprocal of a large argument (DLMF 7.12.1, 5.11.1, 5.11.2).
    "erfcx": Series(
        lambda ar, x: ar.erfcx(1 / x) * ar.sqrt(ar.pi),
        lambda j: Fraction((-1) ** j * factorial(2 * j), 4**j * factorial(j)),
        *(1, 2, 1 / 7.5, True),
    ),
    "loggamma": Series(
        lambda ar, x: (
            ar.loggamma(1 / x) + (1 / x - ar.ratio(1, 2)) * ar.log(x) + 1 / x - ar.log(2 * ar.pi) / 2
        ),
        lambda j: _bernoulli(2 * j + 2) / ((2 * j + 2) * (2 * j + 1)),
        *(1, 2, 1 / 8, True),
    ),
    "digamma": Series(
        lambda ar, x: ar.digamma(1 / x) + ar.log(x) + x / 2,
        lambda j: -_bernoulli(2 * j + 2) / (2 * j + 2),
        *(2, 2, 1 / 8, True),
    ),
}


class _Polynomial(NamedTuple):
    """A remainder over its first term, in z = x**step, for |x| <= `reach`.

    It errs by `roundings` units, and by `sensitivity` times the relative error of z.
    """

    coefficients: list[float]
    reach: float
    roundings: float
    sensitivity: float


@cache
def _polynomial(name: str, terms: int) -> _Polynomial:
    series = SERIES[name]
    ratios = [float(series.coefficient(terms + j) / series.coefficient(terms)) for j in range(40)]
    reach = series.reach
    while True:
        # The true x may be a little past the reach.
        sizes = abs(np.array(ratios)) * (1.001 * reach) ** (series.step * np.arange(len(ratios)))
        count = int(np.argmax(sizes < NEGLIGIBLE))
        if count and (least := 1 - sizes[1:count].sum()) > 0.4:
            break
        reach *= 0.9
    degrees = np.arange(count)
    # In Horner's rule the coefficient of z^j is rounded once and meets 2j + 1 operations.
    roundings = ((2 * degrees + 2) @ sizes[:count] + 2 * NEGLIGIBLE / UNIT) / least
    return _Polynomial(ratios[:count], reach, roundings, degrees @ sizes[:count] / least)


def tracked_remainder(name: str, terms: int, x: Tracked) -> Tracked:
    """Sum the remainder's own series. Past its reach there is no bound."""
    series, polynomial, ar = SERIES[name], _polynomial(name, terms), x.ar
    z = whole_power(x, series.step)
    # An underflow here loses nothing beside the leading 1.
    with np.errstate(all="ignore"):
        total = polynomial.coefficients[-1] * z.value
        for coefficient in polynomial.coefficients[-2:0:-1]:
            total += coefficient
            total *= z.value
        total += 1
        size = x.size() if x.error is None else x.size() + 2 * x.error
        within = (size <= polynomial.reach) & (x.roundings < MAX_ROUNDINGS)
        if series.asymptotic:
            within &= x.value > (0 if x.error is None else 2 * x.error)
        # The slope in z is at most sensitivity / reach**step times the least value.
        error = (
            None if z.error is None else z.error * (polynomial.sensitivity / polynomial.reach**series.step)
        )
        if not Raw.all(within):
            total, error = Raw.where(within, total, 1), plus(error, Raw.where(within, 0, np.nan))
    factor = Tracked(ar, total, polynomial.roundings + polynomial.sensitivity * z.roundings, error, 1, True)
    leading = ar.ratio(*series.coefficient(terms).as_integer_ratio())
    return leading * factor * whole_power(x, series.first + series.step * terms)
