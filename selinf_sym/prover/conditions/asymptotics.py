"""The leading terms of an expression as a positive symbol u grows, with what they imply for limits.

A scale is exp(sum of coefficient * u^p * log(u)^l). Scales are compared only by signs that hold for all
values of the other symbols, so each estimate is uniform near any such value. Numbers are the DLMF's.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.special.bessel import BesselBase
from sympy.functions.special.polynomials import OrthogonalPolynomial

from ...expressions.binders import OPERATIONS
from ...expressions.table import defined
from ..algebra.basis import in_basis
from ..algebra.field import OutOfReach, cancelled
from ..algebra.zero import vanishes
from .regularity import analytic
from .signs import nonnegative, nonzero, off_cut, positive, real, sign
from .slopes import slope_of

# The pairs (p, l), largest first, with their coefficients. The pair (0, 0) stands for log(log(u)).
Scale = tuple[tuple[tuple[sp.Expr, int], sp.Expr], ...]
_LOG, _LOG_LOG = (sp.S.Zero, 1), (sp.S.Zero, 0)
MAX_ORDER, MAX_ZEROS = 8, 32
MAX_TERMS = 60
# small(u, label) is some quantity that tends to zero.
small = sp.Function("small")


class Term(NamedTuple):
    """(c + o(1)) times a scale. With None for c, the term is at most a constant times the scale."""

    c: sp.Expr | None
    scale: Scale = ()


def _tidy(expr: sp.Expr) -> sp.Expr:
    return expr if expr.is_Atom else cancelled(expr)


def _combined(*scales: tuple[sp.Expr | int, Scale]) -> Scale:
    total: dict[tuple[sp.Expr, int], sp.Expr] = {}
    for factor, scale in scales:
        for key, coefficient in scale:
            total[key] = total.get(key, sp.S.Zero) + factor * coefficient
    pairs = ((key, _tidy(total[key])) for key in sorted(total, reverse=True))
    return tuple(pair for pair in pairs if pair[1] != 0)


def _falls(scale: Scale) -> bool:
    """Return whether a scale tends to zero."""
    for _, coefficient in scale:
        rate = coefficient if real(coefficient) else sp.re(coefficient)
        if not nonnegative(-rate):
            return False
        if positive(-rate):
            return True
    return False


def _is_real(scale: Scale) -> bool:
    return all(real(coefficient) for _, coefficient in scale)


def _logarithm(scale: Scale, u: sp.Symbol) -> sp.Expr:
    parts = (
        c * (sp.log(sp.log(u)) if key == _LOG_LOG else u ** key[0] * sp.log(u) ** key[1]) for key, c in scale
    )
    return sp.Add(*parts)


def _collected(terms: list[Term]) -> list[Term]:
    """Add the terms of equal scale, and drop those that another one outgrows."""
    totals: dict[Scale, sp.Expr | None] = {}
    for c, scale in terms:
        earlier = totals.get(scale, sp.S.Zero)
        totals[scale] = None if c is None or earlier is None else earlier + c
    if len(totals) > MAX_TERMS:
        raise OutOfReach
    return [
        Term(c if c is None or not c.is_Add or not vanishes(c) else sp.S.Zero, scale)
        for scale, c in totals.items()
        if not any(other != scale and _falls(_combined((1, scale), (-1, other))) for other in totals)
    ]


def _product(left: list[Term], right: list[Term]) -> list[Term]:
    def times(a: sp.Expr | None, b: sp.Expr | None) -> sp.Expr | None:
        return sp.S.Zero if 0 in (a, b) else None if a is None or b is None else a * b

    return _collected(
        [Term(times(a.c, b.c), _combined((1, a.scale), (1, b.scale))) for a in left for b in right]
    )


def _finite_limit(terms: list[Term]) -> sp.Expr | None:
    lasting = [term for term in terms if not _falls(term.scale)]
    if any(term.scale or term.c is None for term in lasting):
        return None
    return sp.Add(*(term.c for term in lasting))


def _infinite_sign(terms: list[Term]) -> int:
    """Return 1 or -1 if the terms tend to that infinity, and otherwise 0."""
    growing = [term for term in terms if term.scale and not _falls(term.scale)]
    sides = {
        sign(c) if c is not None and _is_real(s) and _falls(_combined((-1, s))) else 0 for c, s in growing
    }
    return (sides.pop() or 0) if len(sides) == 1 else 0


def _taylor(expr: sp.Expr, u: sp.Symbol) -> list[Term] | None:
    """Return the leading term of a quotient of functions that are analytic in 1/u."""
    w = sp.Dummy(positive=True)
    orders = []
    inverted = expr.xreplace({u: 1 / w}).replace(
        lambda e: e.is_Add and e.is_rational_function(w) and e.has(w), cancelled
    )
    for part in inverted.as_numer_denom():
        if part.has(small) or not analytic(part, {w}, {w: sp.S.Zero}):
            return None
        order = 0
        if part.is_polynomial(w):
            polynomial = sp.Poly(part, w)
            nonzero_terms = (term for term in polynomial.terms()[::-1] if not vanishes(term[1]))
            (order,), value = next(nonzero_terms, ((MAX_ZEROS + polynomial.total_degree(),), sp.S.Zero))
        else:
            while vanishes(value := part.xreplace({w: sp.S.Zero})) and order < MAX_ZEROS:
                order += 1
                part = slope_of(part, w) / order
        orders.append((value, order))
    (top, zeros), (bottom, poles) = orders
    return [Term(top / bottom, _combined((poles - zeros, ((_LOG, sp.S.One),))))] if nonzero(bottom) else None


def _sum(expr: sp.Add, u: sp.Symbol) -> list[Term]:
    terms: list[Term] = []
    for part in expr.args:
        terms = _collected(terms + _terms(part, u))
    if all(term.c != 0 for term in terms):
        return terms
    # The leading terms cancel. Gather the analytic factors of like terms, and take their Taylor series.
    groups: dict[sp.Expr, sp.Expr] = {}
    for part in sp.Add.make_args(sp.expand_mul(expr)):
        factors = _whole_power_apart(part, u)
        singular = sp.Mul(*(f for f in factors if f.has(u) and _taylor(f, u) is None))
        groups[singular] = groups.get(singular, sp.S.Zero) + sp.Mul(*factors) / singular
    found = []
    for singular, regular in groups.items():
        if regular != 0:
            if (leading := _taylor(regular, u)) is None:
                return terms
            found += _product(leading, _terms(singular, u))
    return _collected(found)


def _whole_power_apart(term: sp.Expr, u: sp.Symbol) -> list[sp.Expr]:
    """Return the factors of a term, with its powers of u gathered into a whole one and one other."""
    pairs = [(factor, *factor.as_base_exp()) for factor in sp.Mul.make_args(term)]
    total = sp.Add(*(exponent for _, base, exponent in pairs if base == u))
    whole = sp.floor(total.as_coeff_Add()[0])
    return [*(factor for factor, base, _ in pairs if base != u), u**whole, u ** (total - whole)]


def _exponential(exponent: sp.Expr, u: sp.Symbol) -> list[Term]:
    """Take the unbounded terms off an exponent one at a time, until a limit is left."""
    scale: Scale = ()
    rest = exponent
    with suppress(OutOfReach):
        for _ in range(MAX_ORDER):
            terms = _terms(rest, u)
            if (value := _finite_limit(terms)) is not None:
                return [Term(sp.exp(value), scale)]
            growing = [term for term in terms if term.scale and not _falls(term.scale)]
            if not growing:
                return [Term(None, scale)]
            c, powers = growing[0].c, dict(growing[0].scale)
            p, logs = powers.pop(_LOG, sp.S.Zero), powers.pop(_LOG_LOG, sp.S.Zero)
            if powers or c is None or c == 0 or not (p.is_Rational and logs in (0, 1)):
                break
            scale = _combined((1, scale), (c, (((p, int(logs)), sp.S.One),)))
            rest = sp.expand_mul(rest - c * u**p * sp.log(u) ** logs)
    if real(exponent) and _infinite_sign(_terms(exponent / u, u)) < 0:
        return [Term(sp.S.Zero, (((sp.S.One, 0), sp.S.NegativeOne),))]
    if nonnegative(-exponent) or real(exponent / sp.I):
        return [Term(None)]
    raise OutOfReach


def _power(base: sp.Expr, exponent: sp.Expr, u: sp.Symbol) -> list[Term]:
    terms = _terms(base, u)
    if exponent.is_Integer and 0 < exponent <= MAX_ORDER:
        return reduce(_product, [terms] * int(exponent))
    if len(terms) == 1 and (c := terms[0].c) is not None:
        scale = terms[0].scale
        if nonzero(c) if exponent.is_integer else off_cut(c) and _is_real(scale):
            return [Term(c**exponent, _combined((exponent, scale)))]
    if nonnegative(exponent):
        falls = positive(exponent)
        return [Term(c if c == 0 and falls else None, _combined((exponent, s))) for c, s in terms]
    if nonnegative(-exponent) and base.is_Add and all(map(nonnegative, base.args)):
        # A sum of nonnegative terms is at least any one of them.
        for part in filter(positive, base.args):
            return [Term(None, term.scale) for term in _power(part, exponent, u)]
    raise OutOfReach


# Each gives an expression whose ratio to the function tends to 1 with its last argument, or None.
_AT_INFINITY: dict[type, Callable[..., sp.Expr | None]] = {
    sp.erfc: lambda z: sp.exp(-(z**2)) / (z * sp.sqrt(sp.pi)),
    sp.erfi: lambda z: sp.exp(z**2) / (z * sp.sqrt(sp.pi)),
    sp.gamma: lambda z: sp.sqrt(2 * sp.pi) * sp.exp((z - sp.S.Half) * sp.log(z) - z),
    sp.uppergamma: lambda a, z: z ** (a - 1) * sp.exp(-z),
    sp.expint: lambda a, z: sp.exp(-z) / z,
    sp.besseli: lambda order, z: sp.exp(z) / sp.sqrt(2 * sp.pi * z),
    sp.besselk: lambda order, z: sp.exp(-z) * sp.sqrt(sp.pi / (2 * z)),
    sp.polygamma: lambda n, z: (
        (-1) ** (n + 1) * sp.gamma(n) / z**n if n.is_integer and n.is_positive else None
    ),
    sp.LambertW: sp.log,
    sp.Si: lambda z: sp.pi / 2,
}
_AT_ZERO: dict[type, Callable[..., sp.Expr | None]] = {
    sp.gamma: lambda z: 1 / z,
    sp.lowergamma: lambda a, z: z**a / a if positive(a) else None,
    sp.uppergamma: lambda a, z: sp.gamma(a) if positive(a) else None,
    sp.expint: lambda a, z: -sp.log(z) if a == 1 else 1 / (a - 1) if positive(a - 1) else None,
    sp.besselj: lambda v, z: (z / 2) ** v / sp.gamma(v + 1) if positive(v + 1) else None,
    sp.besseli: lambda v, z: (z / 2) ** v / sp.gamma(v + 1) if positive(v + 1) else None,
    sp.besselk: lambda v, z: (
        -sp.log(z) if v == 0 else sp.gamma(v) * (2 / z) ** v / 2 if positive(v) else None
    ),
    sp.bessely: lambda v, z: (
        2 * sp.log(z) / sp.pi if v == 0 else -sp.gamma(v) * (2 / z) ** v / sp.pi if positive(v) else None
    ),
    sp.betainc: lambda a, b, low, z: z**a / a if low == 0 and positive(a) else None,
    sp.polygamma: lambda n, z: (
        (-1) ** (n + 1) * sp.factorial(n) / z ** (n + 1) if n.is_Integer and n >= 0 else None
    ),
}
_AT_ONE: dict[type, Callable[..., sp.Expr | None]] = {
    sp.elliptic_k: lambda m: -sp.log(1 - m) / 2,
    sp.elliptic_e: lambda m, phase=None: sp.S.One if phase is None else None,
    sp.betainc: lambda a, b, low, z: sp.beta(a, b) if low == 0 and positive(a, b) else None,
}
_BOUNDED_ON_REALS = (sp.sin, sp.cos, sp.erf, sp.erfc, sp.atan, sp.tanh, sp.Si, sp.sinc)
_CONTINUOUS = (sp.asin, sp.acos, sp.Abs)


def _function(expr: sp.Expr, u: sp.Symbol) -> list[Term]:
    if (found := _taylor(expr, u)) is not None:
        return found
    *orders, z = expr.args
    if isinstance(expr, sp.hyper) or not any(order.has(u) for order in orders):
        terms = _terms(z, u)
    else:
        raise OutOfReach
    value, table = _finite_limit(terms), None
    if value is None:
        table = _AT_INFINITY if _infinite_sign(terms) > 0 else None
    elif value == 0 and positive(z):
        table = _AT_ZERO
    elif cancelled(value - 1) == 0 and positive(1 - z):
        table = _AT_ONE
    if table and expr.func in table and (like := table[expr.func](*expr.args)) is not None:
        return _terms(like, u)
    if value is not None and not any(order.has(u) for order in orders):
        x = sp.Dummy()
        function = expr.func(*orders, x)
        if analytic(function, {x}, {x: value}):
            if (limit := function.xreplace({x: value})) == 0 and nonzero(
                slope := slope_of(function, x).xreplace({x: value})
            ):
                return _terms(slope * (z - value), u)
            return [Term(limit)]
        if isinstance(expr, _CONTINUOUS) and real(z):
            return [Term(function.xreplace({x: value}))]
    if isinstance(expr, OrthogonalPolynomial) and orders[0].is_integer and nonnegative(orders[0]):
        return [Term(None, term.scale) for term in _power(1 + z**2, orders[0] / 2, u)]
    if real(z) and not any(order.has(u) for order in orders):
        if isinstance(expr, _BOUNDED_ON_REALS):
            return [Term(None)]
        if isinstance(expr, sp.besselj | sp.bessely) and _infinite_sign(terms) > 0:
            return [Term(None, term.scale) for term in _power(z, -sp.S.Half, u)]
        if isinstance(expr, sp.besselj | sp.besseli) and (orders[0].is_integer or nonnegative(orders[0])):
            bound = sp.S.One if isinstance(expr, sp.besselj) else sp.exp(z) + sp.exp(-z)
            return [Term(None, term.scale) for term in _terms(bound, u)]
    raise OutOfReach


def _log(z: sp.Expr, u: sp.Symbol) -> list[Term]:
    terms = _terms(z, u)
    if len(terms) != 1 or (c := terms[0].c) is None or not (off_cut(c) and _is_real(terms[0].scale)):
        raise OutOfReach
    if scale := terms[0].scale:
        if z == u or z == sp.log(u):
            return (
                [Term(sp.S.One, ((_LOG_LOG, sp.S.One),))]
                if z == u
                else [Term(sp.S.Zero, ((_LOG_LOG, sp.S.One),))]
            )
        return _terms(_logarithm(scale, u), u)
    return _terms(z - 1, u) if cancelled(c - 1) == 0 else [Term(sp.log(c))]


@lru_cache(maxsize=8192)
def _terms(expr: sp.Expr, u: sp.Symbol) -> list[Term]:
    if not expr.has(u):
        if expr.has(sp.nan, sp.zoo):
            raise OutOfReach
        return [] if expr == 0 else [Term(expr)]
    if expr == u:
        return [Term(sp.S.One, ((_LOG, sp.S.One),))]
    if expr.func == small:
        return [Term(sp.S.Zero)]
    if expr.is_Add:
        return _sum(expr, u)
    if expr.is_Mul:
        return reduce(_product, (_terms(factor, u) for factor in expr.args))
    if isinstance(expr, sp.exp):
        return _exponential(_recentred(expr.args[0], u), u)
    if expr.is_Pow:
        if not expr.exp.has(u):
            return _power(expr.base, expr.exp, u)
        if expr.base.has(u) or nonzero(expr.base):
            return _exponential(_recentred(expr.exp * sp.log(expr.base), u), u)
        if real(expr.base) and nonnegative(expr.exp):
            return [Term(None, term.scale) for term in _exponential(expr.exp * sp.log(1 + expr.base**2), u)]
    elif isinstance(expr, sp.log):
        return _log(expr.args[0], u)
    elif expr.is_Function and not isinstance(expr, sp.Piecewise):
        return _function(expr, u)
    raise OutOfReach


def _recentre(expr: sp.Expr, u: sp.Symbol) -> sp.Expr:
    """Write one function as its known leading part and a rest, so that leading parts can cancel exactly."""
    if isinstance(expr, sp.factorial | sp.beta | sp.binomial | sp.rf | sp.ff):
        return _recentred(defined(expr), u)
    if isinstance(expr, sp.log) and isinstance(inner := expr.args[0], sp.gamma) and positive(*inner.args):
        expr = sp.loggamma(*inner.args)
    if isinstance(expr, sp.betainc_regularized):
        return sp.betainc(*expr.args) / sp.beta(*expr.args[:2])
    if isinstance(expr, sp.harmonic) and len(expr.args) == 1:
        return _recentred(sp.polygamma(0, expr.args[0] + 1) + sp.EulerGamma, u)
    if isinstance(expr, sp.tan | sp.cot | sp.sec | sp.csc):
        z = expr.args[0]
        top = {sp.tan: sp.sin(z), sp.cot: sp.cos(z)}.get(expr.func, 1)
        return top / (sp.cos(z) if isinstance(expr, sp.tan | sp.sec) else sp.sin(z))
    if isinstance(expr, sp.asinh | sp.acosh | sp.atanh):
        return _recentred(expr.rewrite(sp.log, deep=False), u)
    z = expr.base if expr.is_Pow else expr.args[-1]
    if not isinstance(z, sp.Expr) or (expr.is_Pow and (z == u or expr.exp.is_Integer or expr.exp.has(u))):
        return expr
    terms = _terms(z, u)
    if expr.is_Pow or isinstance(expr, sp.log):
        return _leading_power_apart(expr, z, terms, u)
    return _at_infinity(expr, z, side, u) if (side := _infinite_sign(terms)) else expr


def _leading_power_apart(expr: sp.Expr, z: sp.Expr, terms: list[Term], u: sp.Symbol) -> sp.Expr:
    """Take c u^power out of the argument z of a power or a logarithm."""
    (c, scale), *others = terms or [Term(None)]
    if others or c is None or not positive(c) or [key for key, _ in scale] != [_LOG] or not _is_real(scale):
        return expr
    power = scale[0][1]
    rest = sp.expand_mul(z / (c * u**power))
    if expr.is_Pow:
        return c**expr.exp * u ** (power * expr.exp) * rest**expr.exp
    return sp.log(c) + power * sp.log(u) + sp.log(rest)


def _at_infinity(expr: sp.Expr, z: sp.Expr, side: int, u: sp.Symbol) -> sp.Expr:
    """Write a function whose argument z runs to `side` times infinity by its limit or leading terms."""
    if isinstance(expr, HyperbolicFunction):
        return expr.rewrite(sp.exp, deep=False)
    tail = sp.erfc(side * z, evaluate=False)
    forms = {
        sp.erf: side * (1 - tail),
        sp.erfc: 1 - side + side * tail,
        sp.atan: side * sp.pi / 2 - sp.atan(1 / z),
    }
    if expr.func in forms:
        return forms[expr.func]
    if side > 0 and isinstance(expr, sp.loggamma):  # 5.11.1
        return (z - sp.S.Half) * _recentred(sp.log(z), u) - z + sp.log(2 * sp.pi) / 2 + small(u, z)
    if side > 0 and not (order := expr.args[0]).has(u):
        if isinstance(expr, sp.lowergamma):
            return sp.gamma(order) - sp.uppergamma(order, z, evaluate=False)
        if isinstance(expr, sp.polygamma) and order == 0:  # 5.11.2
            return _recentred(sp.log(z), u) - (sp.S.Half + small(u, z)) / z
    return expr


@lru_cache(maxsize=4096)
def _recentred(expr: sp.Expr, u: sp.Symbol) -> sp.Expr:
    if expr.is_Atom or not expr.has(u) or expr.func == small or not isinstance(expr, sp.Expr):
        return expr
    if isinstance(expr, (*OPERATIONS, sp.Piecewise)):
        raise OutOfReach
    arguments = tuple(_recentred(argument, u) for argument in expr.args)
    expr = expr if arguments == expr.args else expr.func(*arguments)
    if (expr.is_Function or expr.is_Pow) and expr.has(u) and not isinstance(expr, sp.exp):
        with suppress(OutOfReach):
            return _recentre(expr, u)
    return expr


# The one symbol that grows, so that results can be kept.
U = sp.Dummy("u", positive=True)


def limit(expr: sp.Expr) -> sp.Expr | None:
    """Return the limit as U grows, which may be oo or -oo, or None if it is not found."""
    with suppress(OutOfReach):
        form = _recentred(sp.S(expr), U)
        # A limit needs no Taylor series of what is left when leading terms cancel.
        terms = _collected([term for part in sp.Add.make_args(form) for term in _terms(part, U)])
        terms = _terms(form, U) if _finite_limit(terms) is None else terms
        if (value := _finite_limit(terms)) is not None:
            return value
        if side := _infinite_sign(terms):
            return side * sp.oo
    with suppress(OutOfReach):  # recurrences may lead to Bessel functions whose orders have a known sign
        if expr.has(BesselBase) and (plain := in_basis(expr)) != expr:
            return _finite_limit(_terms(_recentred(plain, U), U))
    return None


def decays(expr: sp.Expr) -> bool:
    """Return whether an expression falls fast enough as U grows to have a finite integral or sum."""
    with suppress(OutOfReach):
        scales = [term.scale for term in _terms(_recentred(sp.S(expr) * U, U), U)]
        return all(_falls(tuple(pair for pair in scale if pair[0] != _LOG_LOG)) for scale in scales)
    return False
