"""Gauss-Jacobi rules.

Written by derivations/jacobi.py. Do not edit.
"""

from selinf_sym.precision.stored import Arithmetic, DerivedKernel, Number, require_format

require_format(1)


def _coefficient_ratio(ar: Arithmetic, j: Number, n: Number, a: Number, b: Number, epsilon: Number) -> Number:
    """The coefficient of u^(j+1) over that of u^j."""
    w = j + n - 1
    return (j - n) * (a + epsilon * (w + b)) / (j + 1) / (j + b)


def __coefficient_ratio(ar: Arithmetic, j: Number, n: Number, a: Number, b: Number, epsilon: Number) -> Number:
    """1 where the proof holds."""
    (t1,) = ar.piecewise(
        (j, n),
        (lambda j, n: ar.less(j, n), lambda j, n: (1,)),
        (None, lambda j, n: (0,)),
    )
    return t1


coefficient_ratio = DerivedKernel(_coefficient_ratio, rtol=1e-13, domain=["j integer", "j >= 0", "n integer", "n > 0", "a > 0", "b > 0", "epsilon > 0"], assume=('j < n', __coefficient_ratio))


def _mean(ar: Arithmetic, a: Number, b: Number) -> Number:
    """The means of u and v, which are zeta_1 at either end."""
    t1 = a + b
    return b / t1, a / t1


mean = DerivedKernel(_mean, rtol=1e-13, domain=["a > 0", "b > 0"])


def _recurrence(ar: Arithmetic, k: Number, a: Number, b: Number) -> Number:
    """zeta_2k and zeta_(2k+1) for k >= 1, in powers of u and then in powers of v."""
    s = a + b
    w = k - 1
    t = s + 2 * w
    c = t + 1
    d = k / c / t
    f = (w + s) / c / (t + 2)
    return d * (w + a), f * (b + k), d * (w + b), f * (a + k)


recurrence = DerivedKernel(_recurrence, rtol=1e-13, domain=["k integer", "k > 0", "a > 0", "b > 0"])


def _slope(ar: Arithmetic, n: Number, a: Number, b: Number, v: Number, p: Number, q: Number) -> Number:
    """The derivative of p_n from p_n and q_n."""
    c = a + b + n - 1
    d = c + n
    return (c * p - d * q) / v


slope = DerivedKernel(_slope, rtol=1e-13, domain=["n integer", "n > 0", "a > 0", "b > 0", "v > 0", "p real", "q real"])


def _end_factor(ar: Arithmetic, k: Number, a: Number, b: Number, epsilon: Number) -> Number:
    """Factor k = 1, 2, ... of the weight of 0 in a Radau rule."""
    w = k - 1
    return k * (a + w * epsilon) / (a + epsilon * (w + b)) / (b + k)


end_factor = DerivedKernel(_end_factor, rtol=1e-13, domain=["k integer", "k > 0", "a > 0", "b > 0", "epsilon > 0"])


def _inner_share(ar: Arithmetic, a: Number, b: Number, epsilon: Number, u: Number) -> Number:
    """The weight of u in a Radau rule, over its weight in the Gauss rule for b + 1."""
    return b / u / (a + b * epsilon)


inner_share = DerivedKernel(_inner_share, rtol=1e-13, domain=["a > 0", "b > 0", "epsilon > 0", "u > 0"])


def _taylor(ar: Arithmetic, k: Number, n: Number, a: Number, b: Number, epsilon: Number, u: Number, v: Number, c_0: Number, c_1: Number) -> Number:
    """The Taylor coefficient k + 2 of the polynomial at u, from coefficients k and k + 1."""
    t1 = k + 2
    r = (a + k * epsilon) / t1
    f = (k + b) / t1
    w = k + n - 1
    s = (a + epsilon * (w + b)) * (n - k) / (k + 1) / t1
    return (c_1 * (r * u - f * v) - c_0 * s) / u / v


taylor = DerivedKernel(_taylor, rtol=1e-13, domain=["k integer", "k >= 0", "n integer", "n > 0", "a > 0", "b > 0", "epsilon > 0", "u > 0", "v > 0", "c_0 real", "c_1 real"])


def _growth(ar: Arithmetic, n: Number, a: Number, b: Number, epsilon: Number, u: Number, v: Number) -> Number:
    """A rate G that bounds the growth of the Taylor coefficients at u."""
    w = n - 1
    h = n * (a + epsilon * (w + b)) / 2
    z = u * v
    return ar.sqrt(h) / ar.sqrt(z) + (ar.abs(a * u - b * v) / 2 + 1) / z


growth = DerivedKernel(_growth, rtol=1e-13, domain=["n integer", "n > 0", "a > 0", "b > 0", "epsilon > 0", "u > 0", "v > 0"])


def _weight(ar: Arithmetic, u: Number, v: Number, d: Number) -> Number:
    """A node's weight, up to a factor common to all."""
    return 1 / d**2 / u / v


weight = DerivedKernel(_weight, rtol=1e-13, domain=["u > 0", "v > 0", "d real"])


def _stepped_weight(ar: Arithmetic, a: Number, b: Number, u: Number, v: Number, d: Number, delta: Number) -> Number:
    """The weight of the node at u - delta, to first order in delta."""
    r = 2 * a - 1
    f = 2 * b - 1
    return 1 / d**2 / (u * v - delta * (r * u - f * v))


stepped_weight = DerivedKernel(_stepped_weight, rtol=1e-13, domain=["a > 0", "b > 0", "u > 0", "v > 0", "d real", "delta real"])


def _mass(ar: Arithmetic, a: Number, b: Number) -> Number:
    """The integral of (1-x)^(a-1) (1+x)^(b-1) over [-1, 1]."""
    return ar.power(2, a + b - 1) * ar.gamma(a) * ar.gamma(b) / ar.gamma(a + b)


mass = DerivedKernel(_mass, rtol=1e-13, domain=["a > 0", "b > 0"])


def _laguerre_mass(ar: Arithmetic, b: Number) -> Number:
    """The mass of Laguerre's weight, and at b = 1/2 of Hermite's."""
    return ar.gamma(b)


laguerre_mass = DerivedKernel(_laguerre_mass, rtol=1e-13, domain=["b > 0"])


def _radius(ar: Arithmetic, u: Number, h: Number) -> Number:
    """The node r_j of the radial rule, from the node u for a = 1 and b = k/2."""
    return h * ar.sqrt(u)


radius = DerivedKernel(_radius, rtol=1e-13, domain=["u > 0", "h > 0"])


def _radial_mass(ar: Arithmetic, k: Number, s: Number) -> Number:
    """The sum of the radial weights for h^2 = s, and at s = 2 the sum of the c_j."""
    return ar.power(s, k / 2) / k


radial_mass = DerivedKernel(_radial_mass, rtol=1e-13, domain=["k integer", "k > 0", "s > 0"])
