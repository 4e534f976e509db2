"""The marginal of the harmonic prior, E |theta|^(2-p) for theta ~ N(x, I_p), as a function of r = |x|.

It is r^(2-p) P(p/2 - 1, r^2/2), with P the regularised lower incomplete gamma function. The recurrence
P(a + 1, s) = P(a, s) - s^a e^-s / Gamma(a + 1) (DLMF 8.8.5) leads there from P(0, s) = 1 if p is even, and
from P(1/2, s) = erf(sqrt s) if p is odd.
"""

from typing import Any

import sympy as sp

from .parameters import above, whole

# Past this, the coefficients come close to the 4300 digits that Python will print.
MAX_P = 2000


def _finite_form(p: int | sp.Expr, r: sp.Expr, odd: bool) -> sp.Expr:
    p, r = whole("p", p, 3, MAX_P), above("r", r, 0)
    if p.is_odd is (not odd):
        raise ValueError(f"p must be {'odd' if odd else 'even'}, got {p}: harmonic_marginal takes either.")
    start, value = (sp.S.Half, sp.erf(r / sp.sqrt(2))) if odd else (sp.S.Zero, sp.S.One)

    def step(a: sp.Expr) -> sp.Expr:
        return r ** (2 * a) / (2**a * sp.gamma(a + 1))

    count = p / 2 - 1 - start
    if count.is_Integer:
        # The odd form's terms share the factor sqrt(2/pi).
        shared = step(start) / r ** (2 * start)
        total = sp.Add(*(step(start + j) / shared for j in range(count)))
    else:
        shared, j = 1, sp.Dummy("j", integer=True, nonnegative=True)
        total = sp.Sum(step(start + j), (j, 0, count - 1))
    return r ** (2 - p) * (value - shared * sp.exp(-(r**2) / 2) * total)


def harmonic_even(p: int | sp.Expr, r: sp.Expr) -> sp.Expr:
    """Return the marginal for an even p >= 4, the denominator of (2.32). A symbolic p gives a `Sum`.

    Examples
    --------
    >>> harmonic_even(4, sp.Symbol("r"))
    (1 - exp(-r**2/2))/r**2
    """
    return _finite_form(p, r, odd=False)


def harmonic_odd(p: sp.Expr, r: sp.Expr) -> sp.Expr:
    """Return the marginal for an odd p >= 3, the right side of (2.33). A symbolic p gives a `Sum`.

    Examples
    --------
    >>> harmonic_odd(3, sp.Symbol("r"))
    erf(sqrt(2)*r/2)/r
    """
    return _finite_form(p, r, odd=True)


def harmonic_marginal(p: float | sp.Expr, r: Any) -> sp.Expr:
    """Return E |theta|^(2-p) for theta ~ N(x, I_p) and |x| = r, exactly.

    The finite forms cancel when r is small beside sqrt(p). For numbers, use `harmonic_log_marginal`.

    Parameters
    ----------
    p : int or sympy.Expr
        The dimension, from 3 to 2000 or symbolic.
    r : number or sympy.Expr
        The norm, at least 0.

    Returns
    -------
    sympy.Expr
        The finite even or odd form for an integer p, and the incomplete gamma form for a symbolic one.

    Examples
    --------
    >>> p, r = sp.symbols("p r", positive=True)
    >>> harmonic_marginal(6, r)
    (-(r**2/2 + 1)*exp(-r**2/2) + 1)/r**4
    >>> harmonic_marginal(p, r)
    r**(2 - p)*lowergamma(p/2 - 1, r**2/2)/gamma(p/2 - 1)
    >>> harmonic_marginal(4, 0)
    1/2
    """
    p, r = whole("p", p, 3, MAX_P), above("r", r, 0, or_equal=True)
    a = p / 2 - 1
    if r.is_zero:
        return 2**-a / sp.gamma(a + 1)
    if p.is_Integer:
        return _finite_form(p, r, odd=p.is_odd)
    return r ** (2 - p) * sp.lowergamma(a, r**2 / 2) / sp.gamma(a)
