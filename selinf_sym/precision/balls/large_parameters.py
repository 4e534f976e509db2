"""Functions on balls at large parameters, where FLINT's own are slow or lose digits.

At 128 bits its Gamma(a, a) has no digit at a = 5e6. After a change of variable, a tail of the gamma or beta
function is the integral of a log-concave function, whose cost is the same for any a.
"""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from flint import acb, arb, ctx

from ..._contexts import flint_precision
from .budget import afford
from .panels import ONE, Path, Unsettled, enclose_moments

# Past these the integral, at 1 to 3 ms, is quicker or more accurate than FLINT's own function.
LARGE_GAMMA = 5000
LARGE_BETA = 500
# While a (1 - x) is below this, the upper tail of the beta function is a short series, and subtracting that
# from 1 loses fewer than 64 bits.
FEW_TERMS = 40
# A series with a parameter past LARGE_SERIES is summed here, at a microsecond a term, if it is this short.
LARGE_SERIES = 30
SERIES_TERMS = 200_000
# Past this FLINT's 2F1 can run for minutes.
MAX_PARAMETER = 2e7
# Bits lost in the integrand's exponent, which is a large parameter times a small difference.
GUARD_BITS = 32


def _excess(v: acb | arb, wide: bool) -> acb | arb:
    """Return exp(v) - 1 - v. On a wide ball the difference would be far wider than the function's range."""
    if not wide or not (size := v.abs_upper()) < 1:
        return v.expm1() - v
    rest = arb(0, size * size / 16)
    return v * v * (0.5 + v / 6 + acb(rest, rest))


def _log_concave_tail(slope: arb, curvature: arb, bend: Callable[[Any, bool], Any]) -> arb:
    """Return the integral over u > 0 of exp(-slope u - bend(u)). `bend` is convex, and flat and 0 at 0."""
    width = (1 / (abs(slope) + curvature.sqrt())).mid()
    bits = ctx.prec - GUARD_BITS

    def drop(v: acb | arb, wide: bool) -> acb | arb:
        return slope * width * v + bend(width * v, wide)

    for end in (2**power for power in range(3, 40)):
        if (last := drop(arb(end), False)) > 0.7 * bits:
            break
    else:
        return arb.nan()
    try:
        (body,) = enclose_moments([Path(lambda v: (ONE, (-drop(v, type(v) is acb)).exp()), end)], 1, bits)
    except Unsettled:
        return arb.nan()
    # By convexity the exponent goes on falling at least as fast as it has on average.
    return width * (body.real + arb(0, (-last).exp() * end / last))


def _are_positive(*numbers: Any) -> bool:
    return all(type(x) is arb and x > 0 for x in numbers)


def _largest_ratio(upper: list[arb], lower: list[arb], z: arb, j: int) -> arb:
    """Bound the ratios of terms from the j-th on: (a + j)/(b + j) moves monotonically to 1."""
    for a, b in zip_longest(upper, [arb(1), *lower]):
        z = z / (b + j) if a is None else z * ((a + j) / (b + j)).max(1)
    return z


def hypergeometric(upper: list[acb | arb], lower: list[acb | arb], z: acb | arb) -> acb | arb:
    """Return pFq. FLINT takes half a second to find no digit of 1F1(1; 500.5; 125), a positive series."""
    if not (
        len(upper) <= len(lower) + 1
        and _are_positive(*upper, *lower, z)
        and any(x > LARGE_SERIES for x in (*upper, *lower))
        and _largest_ratio(upper, lower, z, SERIES_TERMS // 2) < 1 - 2 * ctx.prec / SERIES_TERMS
    ):
        feasible = len(upper) < 2 or all(abs(x) < MAX_PARAMETER for x in (*upper, *lower))
        return z.hypgeom(upper, lower) if feasible else arb.nan()
    total, term, j = arb(0), arb(1), 0
    while not ((ratio := _largest_ratio(upper, lower, z, j)) < 1 and term.mid() * 2**ctx.prec < total.mid()):
        afford()
        for _ in range(32 + j // 8):
            total += term
            for a in upper:
                term *= a + j
            for b in lower:
                term /= b + j
            j += 1
            term = term * z / j
    return total + arb(0, term / (1 - ratio))


def incomplete_gamma(a: acb | arb, x: acb | arb, upper: bool, regularised: bool) -> acb | arb:
    """Return the integral of t^(a - 1) exp(-t) above or below x, over Gamma(a) if `regularised`."""
    if not _are_positive(a, x):
        if not upper and a.contains_integer() and not a.real > 0:
            return arb.nan()
        return (x.gamma_upper if upper else x.gamma_lower)(a, regularized=int(regularised))
    above = x.mid() > a.mid()
    if above != upper and (a > 1 or above):
        # The other tail is the smaller, and the one that FLINT gets right.
        share = 1 - incomplete_gamma(a, x, above, True)
        return share if regularised else share * a.gamma()
    if upper and not a > LARGE_GAMMA:
        return x.gamma_upper(a, regularized=int(regularised))
    sign = 1 if upper else -1
    with flint_precision(ctx.prec + GUARD_BITS):
        if a > LARGE_GAMMA:
            # With t = x exp(sign u).
            tail = _log_concave_tail(sign * (x - a), x, lambda u, wide: x * _excess(sign * u, wide))
        else:
            tail = hypergeometric([arb(1)], [a + 1], x) / a  # DLMF 8.5.1
        return tail * (a * x.log() - x - (a.lgamma() if regularised else 0)).exp()


def _any_beta(a: acb | arb, b: acb | arb, x: acb | arb, regularised: bool) -> acb | arb:
    feasible = x.is_zero() or x == 1 or (abs(a) < MAX_PARAMETER and abs(b) < MAX_PARAMETER)
    return x.beta_lower(a, b, regularized=int(regularised)) if feasible else arb.nan()


def beta_share(a: acb | arb, b: acb | arb, p: acb | arb, q: acb | arb) -> acb | arb:
    """Return the regularised incomplete beta function I_p(a, b). q is 1 - p, and either may be tiny."""
    if not _are_positive(a, b, p, q):
        return _any_beta(a, b, p, regularised=True)
    if (b * p).mid() > (a * q).mid() and a + b > 2:
        return 1 - _lower_beta_tail(b, a, q, p)
    return _lower_beta_tail(a, b, p, q)


def _lower_beta_tail(a: arb, b: arb, p: arb, q: arb) -> arb:
    if not (a > LARGE_BETA or (a > 100 and q < 0.5)):
        return p.beta_lower(a, b, regularized=1)
    if not b > LARGE_BETA and a * q < FEW_TERMS:
        return 1 - q.beta_lower(b, a, regularized=1)
    n = a + b

    def bend(u: acb | arb, wide: bool) -> acb | arb:
        inner = 1 + q * _excess(p * u, wide) + p * _excess(-q * u, wide)
        return n * (inner.log(analytic=True) if wide else inner.log())

    with flint_precision(ctx.prec + GUARD_BITS):
        # With logit t = logit p - u.
        tail = _log_concave_tail(a * q - b * p, n * p * q, bend)
        return tail * (a * p.log() + b * q.log() + n.lgamma() - a.lgamma() - b.lgamma()).exp()


def lower_beta(a: arb, b: arb, x: arb) -> arb:
    """Return the integral of t^(a - 1) (1 - t)^(b - 1) from 0 to x."""
    if not _are_positive(a, b, x, 1 - x):
        return _any_beta(a, b, x, regularised=False)
    return beta_share(a, b, x, 1 - x) * (a.lgamma() + b.lgamma() - (a + b).lgamma()).exp()
