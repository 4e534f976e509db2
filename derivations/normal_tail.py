"""The tail of the standard normal distribution, in forms that keep their digits for every real u.

Other derivations build their kernels from `hazard`, `excess` and `tail_variance`. A kernel that uses several
of them at one argument does their common work once.
"""

import sympy as sp

from selinf_sym.derive.derivation import Derivation
from selinf_sym.derive.notation import define
from selinf_sym.precision.primitives import approximation, erfcx, ndtr, switch

# Below FAR, hazard - u loses at most FAR^2 units. From there on, DEPTH terms give the fraction to TRUNCATION.
FAR = 5
DEPTH = 32
TRUNCATION = sp.Rational(1, 2**54)

Forms = tuple[sp.Expr, sp.Expr, sp.Expr]


def density(u: sp.Expr) -> sp.Expr:
    """Return the standard normal density."""
    return sp.exp(-(u**2) / 2) / sp.sqrt(2 * sp.pi)


# The same density, which a page shows by its letter.
phi = define("varphi", [_u := sp.Symbol("u")], density(_u))


def normal(value: sp.Expr, mean: sp.Expr, scale: sp.Expr) -> sp.Expr:
    """Return the density of N(mean, scale^2)."""
    return phi((value - mean) / scale) / scale


def _scaled_hazard(u: sp.Expr) -> sp.Expr:
    return sp.sqrt(2 / sp.pi) / erfcx(u / sp.sqrt(2))


def _from_hazard(u: sp.Expr, rate: sp.Expr) -> Forms:
    return rate, rate - u, 1 - rate * (rate - u)


def _fraction(u: sp.Expr, depth: int) -> sp.Expr:
    """Return 2/(u + 3/(u + ... depth/u))."""
    tail = sp.S.Zero
    for level in range(depth, 1, -1):
        tail = level / (u + tail)
    return tail


def _truncated(u: sp.Expr) -> sp.Expr:
    """Return J_2/J_1, as an approximation for u >= FAR."""
    return approximation(_fraction(u, DEPTH), 2 * TRUNCATION / u, 1 / (_scaled_hazard(u) - u) - u)


def _from_fraction(u: sp.Expr, rest: sp.Expr) -> Forms:
    beyond = 1 / (u + rest)
    return u + beyond, beyond, beyond * (rest - beyond)


def _everywhere(u: sp.Expr, which: int) -> sp.Expr:
    # erfcx overflows far to the left.
    left, middle = _from_hazard(u, density(u) / ndtr(-u)), _from_hazard(u, _scaled_hazard(u))
    right = _from_fraction(u, _truncated(u))
    return switch((left[which], u < 0), (middle[which], u < FAR), (right[which], True))


def hazard(u: sp.Expr) -> sp.Expr:
    """Return phi(u)/Q(u) = E(Z | Z > u), the reciprocal of Mills's ratio."""
    return _everywhere(u, 0)


def excess(u: sp.Expr) -> sp.Expr:
    """Return E(Z - u | Z > u)."""
    return _everywhere(u, 1)


def tail_variance(u: sp.Expr) -> sp.Expr:
    """Return Var(Z | Z > u)."""
    return _everywhere(u, 2)


def derive() -> Derivation:
    page = Derivation("The tail of the normal distribution")
    u = sp.Symbol("u", real=True)
    n, z = sp.symbols("n z", positive=True)
    tail = ndtr(-u)
    rate = page.define("The hazard is the density over the tail.", "h", u, phi(u) / tail)(u)
    _, beyond, variance = forms = _from_hazard(u, rate)

    page.say(
        r"Let $J_n(u) = \int_u^\infty (z-u)^n \varphi(z)\,dz$, so that $J_0 = \Phi(-u)$ and "
        r"$J_n' = -n J_{n-1}$."
    )
    page.check(
        r"The excess $E(Z - u \mid Z > u) = J_1/J_0$ is the hazard less $u$.",
        sp.Derivative(beyond * tail, u),
        -tail,
    )
    page.check(
        r"The variance beyond $u$ is $J_2/J_0 - (J_1/J_0)^2 = 1 - h (h - u)$.",
        sp.Derivative((variance + beyond**2) * tail, u),
        -2 * beyond * tail,
    )
    page.check("The scaled error function gives the hazard without underflow.", rate, _scaled_hazard(u))

    page.check(
        r"Integrating this derivative gives $J_{n+1} = n J_{n-1} - u J_n$, so that "
        r"$J_n/J_{n-1} = n/(u + J_{n+1}/J_n)$: a continued fraction with no subtraction.",
        sp.Derivative(z**n * phi(z + u), z),
        (n * z ** (n - 1) - u * z**n - z ** (n + 1)) * phi(z + u),
    )
    rho = sp.Symbol("rho", real=True)
    for name, plain, stable in zip(
        ("hazard", "excess", "variance"), forms, _from_fraction(u, rho), strict=True
    ):
        page.check(rf"The {name} in terms of $\rho = J_2/J_1$.", plain, stable, where={rho: 1 / beyond - u})
    return page
