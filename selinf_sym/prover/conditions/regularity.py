"""Show that an expression has no pole, kink or branch point where its symbols range."""

from collections.abc import Callable, Collection

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.functions.special.polynomials import OrthogonalPolynomial

from ...expressions.enclosure import enclose
from ..algebra.field import OutOfReach, factored
from .domain import Chart
from .signs import nonnegative, nonzero, off_cut, positive, real, sign

_ENTIRE = (
    *(sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.sinc, sp.erf, sp.erfc, sp.erfi, sp.erf2, sp.Si, sp.Shi),
    *(sp.airyai, sp.airybi, sp.airyaiprime, sp.airybiprime, sp.fresnels, sp.fresnelc),
)
_DIVIDE_BY = {sp.tan: sp.cos, sp.sec: sp.cos, sp.cot: sp.sin, sp.csc: sp.sin}
_DIVIDE_BY |= {sp.tanh: sp.cosh, sp.sech: sp.cosh, sp.coth: sp.sinh, sp.csch: sp.sinh}
# The arguments of the gamma functions that a function has above the line.
_GAMMAS: dict[type, Callable[..., list[sp.Expr]]] = {
    sp.gamma: lambda z: [z],
    sp.factorial: lambda n: [n + 1],
    sp.catalan: lambda n: [2 * n + 1],
    sp.factorial2: lambda n: [n / 2 + 1],
    sp.beta: lambda a, b: [a, b],
    sp.binomial: lambda n, k: [] if k.is_integer else [n + 1],
    sp.rf: lambda x, n: [] if n.is_integer and nonnegative(n) else [x + n],
    sp.ff: lambda x, n: [] if n.is_integer and nonnegative(n) else [x + 1],
    sp.polygamma: lambda n, z: [z],
    sp.harmonic: lambda n, order=1: [n + 1],
}
# What must be positive for a function to be analytic.
_POSITIVE: dict[type, Callable[..., list[sp.Expr]]] = {
    **dict.fromkeys((sp.atan, sp.asinh), lambda z: [1 + z**2]),
    **dict.fromkeys((sp.asin, sp.acos, sp.atanh, sp.erfinv), lambda z: [1 - z**2]),
    **dict.fromkeys((sp.loggamma, sp.Ci, sp.Chi, sp.acot), lambda z: [z]),
    **dict.fromkeys((sp.besselj, sp.besseli), lambda order, z: [] if order.is_integer else [z]),
    **dict.fromkeys((sp.bessely, sp.besselk, sp.uppergamma, sp.expint), lambda order, z: [z]),
    **dict.fromkeys((sp.elliptic_k, sp.elliptic_e, sp.elliptic_f), lambda *arguments: [1 - arguments[-1]]),
    **dict.fromkeys(
        (sp.betainc, sp.betainc_regularized),
        lambda a, b, *ends: [a, b, *(x * (1 - x) for x in ends if x not in (0, 1))],
    ),
    sp.acosh: lambda z: [z - 1],
    sp.Ei: lambda z: [z**2],
    sp.lowergamma: lambda a, z: [a, z],
    sp.LambertW: lambda z, branch=0: [z + 1 / sp.E] if branch == 0 else [sp.S.Zero],
    sp.polylog: lambda s, z: [1 - z],
    sp.zeta: lambda s, a=sp.S.One: [s - 1, a],
}


def continuous_symbols(expr: sp.Basic) -> list[sp.Symbol]:
    """Return the symbols that range over an interval or the plane."""
    symbols = (x for x in expr.free_symbols if x.is_Symbol and not (x.is_rational or x.is_algebraic))
    return sorted(symbols, key=sp.default_sort_key)


def seldom_zero(expr: sp.Expr) -> bool:
    """Return whether an analytic expression vanishes on no open set, whatever its integer symbols are."""
    if nonzero(expr):
        return True
    try:
        return all(nonzero(f) or _seldom_zero(f) for f, power in factored(expr) if power > 0)
    except OutOfReach:
        return False


def _seldom_zero(factor: sp.Expr) -> bool:
    symbols = continuous_symbols(factor)
    if symbols and factor.is_polynomial(*symbols):
        return any(map(nonzero, sp.Poly(factor, *symbols).coeffs()))
    point = {
        x: sp.Rational(-1 if x.is_nonpositive else 1, 3) / (i + sp.Rational(5, 7))
        for i, x in enumerate(symbols)
    }
    balls = enclose([factor], point, 128)
    return bool(balls and not balls[0].contains(0))


def analytic(expr: sp.Expr, along: Collection[sp.Symbol] = (), chart: Chart | None = None) -> bool:
    """Return whether an expression is analytic at every point of the chart, but for poles that do not matter.

    Those are poles that do not move with the symbols `along`, and that lie on a thin set of the other
    continuous symbols. What is proved off such a set holds on it too, by continuity, wherever it is defined.
    An undefined function counts as analytic.
    """

    def at(part: sp.Expr) -> sp.Expr:
        return part.xreplace(chart) if chart else part

    def divides(part: sp.Expr) -> bool:
        return nonzero(at(part)) or (not part.has(*along) and seldom_zero(at(part)))

    def no_pole(z: sp.Expr) -> bool:
        if positive(at(z)) or (not continuous_symbols(z) and at(z).is_integer is False):
            return True
        slopes = (at(z).diff(x) for x in continuous_symbols(at(z)))
        return not z.has(*along) and any(map(nonzero, slopes))

    def visit(part: sp.Basic) -> bool:
        if part.is_Atom or part.is_number:
            return not part.has(sp.nan, sp.zoo, sp.oo, -sp.oo)
        if part.is_Pow:
            return power(*part.args)
        if isinstance(part, sp.Derivative | sp.Subs):
            return isinstance(part.expr, AppliedUndef | sp.Derivative) and visit(part.expr)
        if not all(map(visit, part.args)):
            return False
        if part.is_Add or part.is_Mul or isinstance(part, (*_ENTIRE, sp.Tuple, AppliedUndef)):
            return True
        if isinstance(part, OrthogonalPolynomial) and not isinstance(part, sp.assoc_legendre):
            return bool(part.args[0].is_integer) and nonnegative(at(part.args[0]))
        if isinstance(part, sp.hyper):
            excess = len(part.ap) - len(part.bq)
            inside = excess < 1 or (excess == 1 and positive(at(1 - part.argument)))
            return inside and all(map(no_pole, part.bq))
        if isinstance(part, sp.log):
            return branch(part.args[0])
        if part.func in _DIVIDE_BY:
            return divides(_DIVIDE_BY[part.func](*part.args))
        if part.func in _GAMMAS:
            return all(map(no_pole, _GAMMAS[part.func](*part.args)))
        return part.func in _POSITIVE and positive(*map(at, _POSITIVE[part.func](*part.args)))

    def branch(z: sp.Expr) -> bool:
        return off_cut(at(z)) or sign(at(z)) == -1

    def power(base: sp.Expr, exponent: sp.Expr) -> bool:
        if isinstance(base, sp.gamma | sp.factorial) and exponent.is_Integer and exponent < 0:
            return visit(base.args[0])
        if not (visit(base) and visit(exponent)):
            return False
        if exponent.is_integer:
            return nonnegative(at(exponent)) or divides(base)
        return branch(base) or (not base.has(*along) and real(base) and base.is_nonnegative and divides(base))

    return visit(sp.S(expr))
