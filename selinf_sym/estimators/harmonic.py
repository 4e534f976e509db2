"""The posterior mean under the harmonic prior |theta|^(2-p)."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .._contexts import flint_precision
from .._validate import MAX_DIGITS, MAX_ITEMS, Floats, exact_array, finite, integer, public, require
from ..kernels import harmonic
from ..precision import Kernel
from ._inputs import observations

# The factor magnifies the error of |x|^2 by up to sqrt(p)/2, so longer rows are summed exactly.
PAIRWISE_UP_TO = 10_000
# From this squared norm on, the factor rounds to 1.
UNSHRUNK = 1e30
# Up to this p, one value takes a third of the time in ball arithmetic that it takes with NumPy's scalars.
SCALAR_UP_TO, SCALAR_BITS = 200, 80


def _at_norm(kernel: Kernel, p: Any, norm: Any, digits: int | None) -> Any:
    """Check the arguments of a kernel of p and the norm, and evaluate it."""
    if (
        digits is None
        and type(p) is int
        and 3 <= p <= SCALAR_UP_TO
        and isinstance(norm, float | int)
        and 0 < norm < UNSHRUNK
    ):
        from ..precision.balls import evaluate

        with flint_precision(SCALAR_BITS):
            ball = evaluate(kernel, p, norm)
            if ball.rel_accuracy_bits() >= 50 and abs(ball) > 1e-300:
                return np.float64(ball)
    if np.ndim(p):
        p = finite("p", p)
        require("p", p, (p % 1 == 0) & (p >= 3) & (p <= MAX_ITEMS), f"an integer from 3 to {MAX_ITEMS}")
    else:
        p = integer("p", p, 3, MAX_ITEMS)
    norm = finite("norm", norm) if digits is None else exact_array("norm", norm)
    require("norm", norm, np.asarray(norm >= 0), "at least 0")
    return kernel(p, norm, digits=digits)


@public
def harmonic_factor(p: Any, norm: Any, *, digits: int | None = None) -> Any:
    """Return the factor by which the harmonic prior shrinks p observations of the given norm.

    With a = p/2 - 1, s = norm^2/2 and P the regularised incomplete gamma function, it is
    1 - (a/s) P(a + 1, s)/P(a, s). It rises from 2/p at zero towards 1, and is good to 1e-12, relatively.

    Parameters
    ----------
    p : int or array_like
        The number of observations, from 3 to 1e7.
    norm : array_like
        Their Euclidean norm, in standard errors.
    digits : int, optional
        Return mpmath numbers with this many correct digits. `norm` is then taken exactly.

    Examples
    --------
    >>> harmonic_factor(4, [0, 100])
    array([0.5   , 0.9998])
    """
    return _at_norm(harmonic.factor, p, norm, digits)


@public
def harmonic_log_marginal(p: Any, norm: Any, *, digits: int | None = None) -> Any:
    """Return log E|theta|^(2-p) for theta ~ N(x, I_p): the logarithm of the denominator of (2.32) and (2.33).

    The arguments and the accuracy are those of `harmonic_factor`.

    Examples
    --------
    >>> print(f"{np.exp(harmonic_log_marginal(4, 0)):.12f}")
    0.500000000000
    """
    return _at_norm(harmonic.log_marginal, p, norm, digits)


@public
def harmonic_estimate(x: Any, se: Any = 1.0, *, digits: int | None = None) -> Any:
    """Return the posterior mean of every item under the harmonic prior on theta/se.

    It is `x` times the `harmonic_factor` of its row, whichever items are then selected.

    Parameters
    ----------
    x : array_like
        At least three observations along the last axis.
    se : array_like
        Their standard errors.
    digits : int, optional
        Return mpmath numbers with this many correct digits. `x` and `se` are then taken exactly.

    Returns
    -------
    ndarray
        The estimates, in the shape of `x`, good to 1e-12, relatively.

    Examples
    --------
    >>> harmonic_estimate([100, 0, 0, 0])
    array([99.98,  0.  ,  0.  ,  0.  ])
    """
    if digits is not None:
        digits = integer("digits", digits, 1, MAX_DIGITS - 1)
        return _estimate_to_digits(exact_array("x", x), exact_array("se", se), digits)
    values, errors = observations(x, se, 3, "the harmonic estimator")
    with np.errstate(over="ignore", under="ignore"):
        square = np.minimum(_row_sums(np.minimum(np.square(values / errors), UNSHRUNK)), UNSHRUNK)
        return harmonic.factor_from_square(values.shape[-1], square)[..., None] * values


def _row_sums(terms: Floats) -> Floats:
    if terms.shape[-1] <= PAIRWISE_UP_TO:
        # NumPy sums pairwise only along contiguous memory.
        return np.ascontiguousarray(terms).sum(axis=-1)
    rows = terms.reshape(-1, terms.shape[-1])
    return np.array([math.fsum(row.data) for row in rows]).reshape(terms.shape[:-1])


def _estimate_to_digits(x: np.ndarray, se: np.ndarray, digits: int) -> np.ndarray:
    import mpmath

    observations(np.sign(x), np.sign(se), 3, "the harmonic estimator")
    factor = harmonic.factor_from_square(x.shape[-1], ((x / se) ** 2).sum(axis=-1), digits=digits + 1)

    def times(f: Any, value: Fraction) -> Any:
        return mpmath.fdiv(mpmath.fmul(f, value.numerator, exact=True), value.denominator, dps=digits + 5)

    return np.frompyfunc(times, 2, 1)(np.array(factor, dtype=object)[..., None], x)
