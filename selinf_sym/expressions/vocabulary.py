"""Which SymPy functions the run time knows, and how the others are expressed through those."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.codegen import cfunctions

from ..precision import primitives
from ..precision.float64.elementary import ELEMENTARY
from .numbers import LongExponent

_SAME_NAME = "re im conjugate floor erf erfc erfi expint gamma loggamma lowergamma uppergamma binomial"
_SPECIAL = """Abs Ei Si Ci Shi Chi li LambertW beta polygamma erfinv erfcinv fresnels fresnelc zeta polylog
    besselj bessely besseli besselk airyai airybi airyaiprime airybiprime
    elliptic_k elliptic_f elliptic_e elliptic_pi"""
_PRIMITIVES = "log1p expm1 erfcx ndtr log_ndtr gamma_p gamma_q beta_p beta_q lowerbeta ive midpoint"

# SymPy's class -> the method of an arithmetic.
METHODS: dict[Any, str] = {
    **{getattr(sp, name): name for name in ELEMENTARY.keys() - {"sqrt", "log1p", "expm1"}},
    **{getattr(sp, name): name.lower() for name in f"{_SAME_NAME} {_SPECIAL}".split()},
    **{getattr(primitives, name): name for name in _PRIMITIVES.split()},
    cfunctions.log1p: "log1p",
    cfunctions.expm1: "expm1",
    sp.RisingFactorial: "rf",
}

CONSTANTS = {sp.pi: "ar.pi", sp.I: "ar.i", sp.E: "ar.exp(1)", sp.EulerGamma: "ar.euler"}


def _cases(*cases: tuple[Any, Any]) -> sp.Expr:
    return sp.Piecewise(*cases, evaluate=False)


def _is(a: Any, b: Any) -> Any:
    return sp.Eq(a, b, evaluate=False)


def _below(a: Any, b: Any) -> Any:
    return sp.Lt(a, b, evaluate=False)


def _atan2(y: Any, x: Any) -> sp.Expr:
    return _cases(
        (sp.atan(y / x) if x != 0 else 0, _below(0, x)),
        (sp.pi / 2 - sp.atan(x / y) if y != 0 else 0, _below(0, y)),
        (-sp.pi / 2 - sp.atan(x / y) if y != 0 else 0, _below(y, 0)),
        (sp.pi, _below(x, 0)),
    )


def _double_factorial(n: Any) -> sp.Expr:
    even = 2 ** (n / 2) * sp.gamma(n / 2 + 1)
    half = sp.floor(n / 2, evaluate=False)
    return _cases((even, _is(2 * half, n)), (even * sp.sqrt(2 / sp.pi), _is(2 * half + 1, n)))


def _spherical(bessel: Any) -> Callable[[Any, Any], sp.Expr]:
    return lambda n, x: sp.sqrt(sp.pi / 2) / sp.sqrt(x) * bessel(n + sp.S.Half, x)


def _incomplete_beta(a: Any, b: Any, low: Any, high: Any) -> sp.Expr:
    return primitives.lowerbeta(a, b, high) - (0 if low == 0 else primitives.lowerbeta(a, b, low))


def _beta_share(a: Any, b: Any, low: Any, high: Any) -> sp.Expr:
    if high == 1:
        return primitives.beta_q(a, b, low)
    return primitives.beta_p(a, b, high) - (0 if low == 0 else primitives.beta_p(a, b, low))


def _harmonic(n: Any, order: Any = sp.S.One) -> sp.Expr:
    first = sp.polygamma(0, n + 1, evaluate=False) + sp.EulerGamma
    if order == 1:
        return _cases((0, _is(n, 0)), (first, True))
    higher = sp.zeta(order, evaluate=False) - sp.zeta(order, n + 1, evaluate=False)
    return _cases((0, _is(n, 0)), (first, _is(order, 1)), (higher, True))


def _hermite(n: Any, x: Any) -> sp.Expr:
    """DLMF 13.6.16 and 13.6.17 for a whole degree, and Hermite's function for any other."""
    m = sp.floor(n / 2, evaluate=False)
    scale = (-1) ** m * sp.RisingFactorial(m + 1, n - m, evaluate=False)
    even = sp.hyper([-n / 2], [sp.S.Half], x**2) / sp.gamma((1 - n) / 2)
    odd = 2 * x * sp.hyper([(1 - n) / 2], [3 * sp.S.Half], x**2) / sp.gamma(-n / 2)
    return _cases(
        (scale * sp.hyper([-m], [sp.S.Half], x**2), _is(2 * m, n) & _below(-1, n)),
        (scale * 2 * x * sp.hyper([-m], [3 * sp.S.Half], x**2), _is(2 * m + 1, n) & _below(0, n)),
        (2**n * sp.sqrt(sp.pi) * (even - odd), True),
    )


def _chebyshev(n: Any, x: Any, second_kind: bool) -> sp.Expr:
    """The series of a high degree cancels through hundreds of digits, and the angle does not."""
    angle = sp.acos(x)
    if second_kind:
        series, by_angle = (
            (n + 1) * _jacobi_series(n, sp.S.Half, sp.S.Half, x),
            sp.sin((n + 1) * angle) / sp.sin(angle),
        )
    else:
        series, by_angle = _jacobi_series(n, -sp.S.Half, -sp.S.Half, x), sp.cos(n * angle)
    return _cases((by_angle, _below(8, sp.re(n)) & sp.Ne(x**2, 1, evaluate=False)), (series, True))


def _jacobi_series(n: Any, a: Any, b: Any, x: Any) -> sp.Expr:
    """Return the Jacobi polynomial over its value at 1 (DLMF 18.5.7)."""
    return sp.hyper([-n, n + a + b + 1], [a + 1], (1 - x) / 2)


def _binomial(n: Any, k: Any) -> sp.Expr:
    return sp.binomial(n, k, evaluate=False)


# SymPy's class -> an equal expression of the same arguments.
REWRITES: dict[Any, Callable[..., sp.Expr]] = {
    sp.UnevaluatedExpr: lambda x: x,
    LongExponent: lambda x: x,
    sp.cot: lambda x: 1 / sp.tan(x),
    sp.sec: lambda x: 1 / sp.cos(x),
    sp.csc: lambda x: 1 / sp.sin(x),
    sp.coth: lambda x: 1 / sp.tanh(x),
    sp.sech: lambda x: 1 / sp.cosh(x),
    sp.csch: lambda x: 1 / sp.sinh(x),
    sp.acot: lambda x: _cases((sp.pi / 2, _is(x, 0)), (sp.atan(1 / x), True)),
    sp.asec: lambda x: sp.acos(1 / x),
    sp.acsc: lambda x: sp.asin(1 / x),
    sp.acoth: lambda x: sp.atanh(1 / x),
    sp.asech: lambda x: sp.acosh(1 / x),
    sp.acsch: lambda x: sp.asinh(1 / x),
    sp.atan2: _atan2,
    sp.arg: lambda x: _atan2(sp.im(x, evaluate=False), sp.re(x, evaluate=False)),
    sp.sinc: lambda x: _cases((1, _is(x, 0)), (sp.sin(x) / x, True)),
    sp.sign: lambda x: _cases((0, _is(x, 0)), (x / sp.Abs(x, evaluate=False), True)),
    sp.Heaviside: lambda x, middle: _cases((0, _below(x, 0)), (1, _below(0, x)), (middle, True)),
    sp.ceiling: lambda x: -sp.floor(-x, evaluate=False),
    sp.frac: lambda x: x - sp.floor(x, evaluate=False),
    sp.Mod: lambda x, y: x - y * sp.floor(x / y, evaluate=False),
    sp.factorial: lambda n: sp.gamma(n + 1, evaluate=False),
    sp.factorial2: _double_factorial,
    sp.FallingFactorial: lambda x, n: sp.RisingFactorial(x - n + 1, n, evaluate=False),
    sp.erf2: lambda x, y: sp.erf(y) - sp.erf(x),
    sp.betainc: _incomplete_beta,
    sp.betainc_regularized: _beta_share,
    sp.harmonic: _harmonic,
    sp.jacobi: lambda n, a, b, x: _binomial(n + a, n) * _jacobi_series(n, a, b, x),
    sp.legendre: lambda n, x: _jacobi_series(n, 0, 0, x),
    sp.gegenbauer: lambda n, a, x: (
        _binomial(n + 2 * a - 1, n) * _jacobi_series(n, a - sp.S.Half, a - sp.S.Half, x)
    ),
    sp.chebyshevt: lambda n, x: _chebyshev(n, x, second_kind=False),
    sp.chebyshevu: lambda n, x: _chebyshev(n, x, second_kind=True),
    sp.laguerre: lambda n, x: sp.hyper([-n], [1], x),
    sp.assoc_laguerre: lambda n, a, x: _binomial(n + a, n) * sp.hyper([-n], [a + 1], x),
    sp.hermite: _hermite,
    sp.hermite_prob: lambda n, x: _hermite(n, x / sp.sqrt(2)) / 2 ** (n / 2),
    sp.Li: lambda x: sp.li(x) - sp.li(2),
    sp.hankel1: lambda n, x: sp.besselj(n, x) + sp.I * sp.bessely(n, x),
    sp.hankel2: lambda n, x: sp.besselj(n, x) - sp.I * sp.bessely(n, x),
    sp.jn: _spherical(sp.besselj),
    sp.yn: _spherical(sp.bessely),
    type(sp.GoldenRatio): lambda: (1 + sp.sqrt(5)) / 2,
    type(sp.Catalan): lambda: (sp.polygamma(1, sp.S(1) / 4, evaluate=False) - sp.pi**2) / 8,
    sp.ITE: lambda test, yes, no: (test & yes) | (~test & no),
}


def outer_range(total: Any) -> tuple[Any, Any]:
    """Return the body and the limits of the outermost of nested integrals, sums or products."""
    *inner, limits = total.limits
    return total.func(total.function, *inner) if inner else total.function, limits
