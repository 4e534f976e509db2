"""Recurrences that reduce a family of functions to one or two of its members. Numbers are the NIST DLMF's.

Each rule gives a function in terms of others that are nearer to those members, or None if it is one of them.
"""

from collections.abc import Callable

import sympy as sp

from ...expressions.derivatives import differentiate
from ..conditions.signs import nonnegative, positive
from .field import OutOfReach, cancelled, divided

# A recurrence is followed for at most this many steps, or fewer where each step is a rule of its own.
MAX_SHIFT, MAX_STEPS = 400, 40
Reduction = Callable[..., sp.Expr | None]


def offset(expr: sp.Expr, most: int = MAX_SHIFT) -> tuple[sp.Expr, int]:
    """Split off the integer that leaves a constant term in [0, 1)."""
    if any(power.exp.is_negative and power.free_symbols for power in expr.atoms(sp.Pow)):
        expr = divided(expr)
    constant = expr.as_coeff_Add(rational=True)[0]
    steps = constant.p // constant.q
    if abs(steps) > most:
        raise OutOfReach
    return expr - steps, steps


def _steps(parameter: sp.Expr, least: int = 0) -> int:
    """Return how far a parameter is from its family's first. For whole numbers that is `least`."""
    base, steps = offset(parameter, MAX_STEPS)
    return steps - least if base == 0 else steps


def _by_degree(kind: type, coefficients: Callable[..., tuple[sp.Expr, sp.Expr]]) -> Reduction:
    """Return the rule for P(n + 1) = A P(n) - C P(n - 1), given A and C as in 18.9.1."""

    def rule(n: sp.Expr, *rest: sp.Expr) -> sp.Expr | None:
        if n.is_number or 0 <= (steps := _steps(n)) <= 1:
            return None
        a, c = coefficients(n - 1 if steps > 0 else n + 1, *rest)
        if steps > 0:
            return a * kind(n - 1, *rest) - c * kind(n - 2, *rest)
        return (a * kind(n + 1, *rest) - kind(n + 2, *rest)) / c

    return rule


def _jacobi_coefficients(n: sp.Expr, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    s = 2 * n + a + b
    below = 2 * (n + 1) * (n + a + b + 1) * s
    return (s + 1) * (s * (s + 2) * x + a**2 - b**2) / below, 2 * (n + a) * (n + b) * (s + 2) / below


def _laguerre(n: sp.Expr, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    """18.9.13 and 18.9.14."""
    f = sp.assoc_laguerre
    if (steps := _steps(a)) > 0:
        return ((n + a) * f(n, a - 1, x) - (n + 1) * f(n + 1, a - 1, x)) / x
    if steps < 0:
        return f(n, a + 1, x) - f(n - 1, a + 1, x)
    return _by_degree(f, lambda n, a, x: ((2 * n + a + 1 - x) / (n + 1), (n + a) / (n + 1)))(n, a, x)


def _gegenbauer(n: sp.Expr, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    """18.9.7 and 18.9.8."""
    f = sp.gegenbauer
    if (steps := _steps(a, 1)) > 0:
        lower = (n + 2 * a - 2) * f(n, a - 1, x) - (n + 1) * x * f(n + 1, a - 1, x)
        return lower / (2 * (a - 1) * (1 - x**2))
    if steps < 0:
        return a * (f(n, a + 1, x) - f(n - 2, a + 1, x)) / (n + a)
    return _by_degree(f, lambda n, a, x: (2 * (n + a) * x / (n + 1), (n + 2 * a - 1) / (n + 1)))(n, a, x)


def _jacobi(n: sp.Expr, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    """18.9.5 and 18.9.6, and their mirror images."""
    f, s = sp.jacobi, 2 * n + a + b + 1
    for steps, own, other, side, (i, j) in (_steps(a), a, b, -1, (1, 0)), (_steps(b), b, a, 1, (0, 1)):
        if steps > 0:
            lower = (n + own) * f(n, a - i, b - j, x) + side * (n + 1) * f(n + 1, a - i, b - j, x)
            return 2 * lower / (s * (1 + side * x))
        if steps < 0:
            return ((s - n) * f(n, a + i, b + j, x) + side * (n + other) * f(n - 1, a + i, b + j, x)) / s
    return _by_degree(f, _jacobi_coefficients)(n, a, b, x)


def _incomplete_beta(a: sp.Expr, b: sp.Expr, low: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    """8.17.4, 8.17.20 and 8.17.21."""
    f, term = sp.betainc, x**a * (1 - x) ** b
    if low != 0:
        return f(a, b, 0, x) - f(a, b, 0, low) if positive(a) else None
    if x in (0, 1):
        return x * sp.beta(a, b) if positive(a, b) else None
    if positive(a, b, x, 1 - x) and sp.default_sort_key(rest := cancelled(1 - x)) < sp.default_sort_key(x):
        return sp.beta(a, b) - f(b, a, 0, rest)
    if a == b and x == sp.S.Half and positive(a):
        return sp.beta(a, a) / 2
    if a == b == sp.S.Half and positive(x, 1 - x):
        return 2 * sp.atan(sp.sqrt(x / (1 - x)))
    if 1 in (a, b):
        return x**a / a if b == 1 else (1 - (1 - x) ** b) / b
    if steps := _steps(a, 1):
        if steps > 0:
            return ((a - 1) * f(a - 1, b, 0, x) - term / x) / (a + b - 1) if a + b != 1 else None
        return ((a + b) * f(a + 1, b, 0, x) + term) / a
    if (steps := _steps(b, 1)) > 0:
        return ((b - 1) * f(a, b - 1, 0, x) + term / (1 - x)) / (a + b - 1) if a + b != 1 else None
    return ((a + b) * f(a, b + 1, 0, x) - term) / b if steps and not b.is_Integer else None


def _polygamma(n: sp.Expr, z: sp.Expr) -> sp.Expr | None:
    """5.15.5, 5.15.6 and 5.15.7."""
    if n.is_integer and not n.is_Integer and positive(n):
        return (-1) ** (n + 1) * sp.gamma(n + 1) * sp.zeta(n + 1, z)  # 25.11.12
    base, steps = offset(z)
    if not (n.is_Integer and n >= 0) or base == 0:
        return None
    if steps:
        passed = sp.Add(*((base + j) ** (-n - 1) for j in range(min(steps, 0), max(steps, 0))))
        return sp.polygamma(n, base) + sp.sign(steps) * (-1) ** n * sp.factorial(n) * passed
    constant, variable = z.as_coeff_Add(rational=True)
    if constant > sp.S.Half if variable == 0 else variable.could_extract_minus_sign():
        if not any(symbol.is_integer for symbol in z.free_symbols):
            slope = sp.cot(sp.pi * (x := sp.Dummy()))
            for _ in range(n):
                slope = differentiate(slope, x).value
            return (-1) ** n * sp.polygamma(n, 1 - z) - sp.pi * slope.xreplace({x: z})
    elif constant >= sp.S.Half and variable != 0:
        whole = 2 ** (n + 1) * sp.polygamma(n, 2 * z - 1) - (2 * sp.log(2) if n == 0 else 0)
        return whole - sp.polygamma(n, z - sp.S.Half)
    return None


def _zeta(s: sp.Expr, a: sp.Expr | None = None) -> sp.Expr | None:
    """25.4.1, 25.11.11, 25.11.12 and 25.11.3."""
    if a is None or a == 1:
        if s.is_number or not positive(-s):
            return None if a is None else sp.zeta(s)
        return 2 * (2 * sp.pi) ** (s - 1) * sp.sin(sp.pi * s / 2) * sp.gamma(1 - s) * sp.zeta(1 - s)
    if s.is_Integer and s > 1 and not (2 * a).is_Integer:
        return (-1) ** s * sp.polygamma(s - 1, a) / sp.gamma(s)
    if not positive(a):
        return None
    if a == sp.S.Half:
        return (2**s - 1) * sp.zeta(s)
    return sp.zeta(s, a - 1) - (a - 1) ** -s if _steps(a) > 0 and positive(a - 1) else None


def _harmonic(n: sp.Expr, order: sp.Expr = sp.S.One) -> sp.Expr | None:
    if order == 1:
        return sp.polygamma(0, n + 1) + sp.EulerGamma
    return sp.zeta(order) - sp.zeta(order, n + 1) if positive(order - 1, n + 1) else None


def _lambert(z: sp.Expr, branch: sp.Expr = sp.S.Zero) -> sp.Expr | None:
    """Undo w exp(w), on the branch's own side of w = -1."""
    candidates = [power.args[0] for power in z.atoms(sp.exp)] + list(z.atoms(sp.log))
    candidates += [-w for w in candidates]
    candidates += [cancelled(z / sp.exp(w)) for w in candidates]
    for w in sorted(candidates, key=sp.default_sort_key) if branch in (0, -1) else ():
        if nonnegative((w + 1) * (1 + 2 * branch)) and cancelled(w * sp.exp(w) - z) == 0:
            return w
    return None


RECURRENCES: dict[type, Reduction] = {
    sp.hermite: _by_degree(sp.hermite, lambda n, x: (2 * x, 2 * n)),
    sp.hermite_prob: lambda n, x: sp.hermite(n, x / sp.sqrt(2)) / 2 ** (n / 2),
    sp.legendre: _by_degree(sp.legendre, lambda n, x: ((2 * n + 1) * x / (n + 1), n / (n + 1))),
    sp.chebyshevu: _by_degree(sp.chebyshevu, lambda n, x: (2 * x, 1)),
    sp.chebyshevt: lambda n, x: (1 - 2 * x**2) * sp.chebyshevu(n, x) + x * sp.chebyshevu(n + 1, x),
    sp.laguerre: lambda n, x: _laguerre(n, sp.S.Zero, x),
    sp.assoc_laguerre: _laguerre,
    sp.gegenbauer: _gegenbauer,
    sp.jacobi: _jacobi,
    sp.betainc: _incomplete_beta,
    sp.betainc_regularized: lambda a, b, low, x: sp.betainc(a, b, low, x) / sp.beta(a, b),
    sp.polygamma: _polygamma,
    sp.zeta: _zeta,
    sp.harmonic: _harmonic,
    sp.LambertW: _lambert,
}


def by_multiplication(expr: sp.Expr) -> sp.Expr:
    """Where a gamma or polygamma function occurs at z + j/q for all j < q, replace the last (5.5.6)."""
    functions = expr.atoms(sp.gamma, sp.polygamma)
    for last in sorted(functions, key=sp.default_sort_key):
        *order, top = last.args
        q = top.as_coeff_Add(rational=True)[0].q
        z = top - sp.Rational(q - 1, q)
        if (
            2 < q <= MAX_STEPS
            and set(others := [last.func(*order, z + sp.Rational(j, q)) for j in range(q - 1)]) <= functions
        ):
            if not order:
                whole = (2 * sp.pi) ** sp.Rational(q - 1, 2) * q ** (sp.S.Half - q * z) * sp.gamma(q * z)
                expr = expr.xreplace({last: whole / sp.Mul(*others)})
            elif order[0].is_Integer and order[0] >= 0:
                whole = q ** (order[0] + 1) * last.func(*order, q * z) - (
                    q * sp.log(q) if order[0] == 0 else 0
                )
                expr = expr.xreplace({last: whole - sp.Add(*others)})
    return expr
