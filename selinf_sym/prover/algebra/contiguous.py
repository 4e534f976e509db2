"""Relate hypergeometric functions, and sums, whose parameters differ by integers. Numbers are the DLMF's."""

from collections import defaultdict
from collections.abc import Callable
from math import prod

import sympy as sp

from ...expressions.binders import substitute
from ...expressions.derivatives import differentiate
from ..conditions.signs import nonzero, positive
from .basis import HALF, finite, in_basis
from .families import MAX_SHIFT, offset
from .field import OutOfReach, cancelled

_POLYNOMIALS = (sp.jacobi, sp.gegenbauer, sp.legendre)
HYPERGEOMETRIC = (sp.hyper, *_POLYNOMIALS)
# 19.5.1, 19.5.2, 8.17.7 and 18.5.12. None stands for another use of the same name.
_SERIES: dict[type, Callable[..., sp.Expr | None]] = {
    sp.elliptic_k: lambda m: sp.pi / 2 * sp.hyper([HALF, HALF], [1], m),
    sp.elliptic_e: lambda m, *more: None if more else sp.pi / 2 * sp.hyper([-HALF, HALF], [1], m),
    sp.betainc: lambda a, b, low, x: x**a / a * sp.hyper([a, 1 - b], [a + 1], x) if low == 0 else None,
    sp.betainc_regularized: lambda a, b, low, x: (
        x**a / a * sp.hyper([a, 1 - b], [a + 1], x) / sp.beta(a, b) if low == 0 else None
    ),
    sp.laguerre: lambda n, x: sp.hyper([-n], [1], x),
    sp.assoc_laguerre: lambda n, a, x: (
        sp.binomial(n + a, n) * sp.hyper([-n], [a + 1], x) if positive(a + 1) else None
    ),
}


def _theta(expr: sp.Expr, z: sp.Symbol) -> sp.Expr:
    return z * differentiate(expr, z).value


def _is_count(n: sp.Expr) -> bool:
    return bool(n.is_Integer and 0 <= n <= MAX_SHIFT)


def _is_pole(b: sp.Expr) -> bool:
    return bool(b.is_integer and b.is_nonpositive)


def _is_regular(f: sp.hyper) -> bool:
    """Return whether the series converges somewhere, and its argument is not the singular point."""
    return len(f.ap) <= len(f.bq) or (len(f.ap) == len(f.bq) + 1 and f.argument != 1)


def _series(f: sp.Expr) -> sp.Expr:
    """Write an orthogonal polynomial as a hypergeometric function; 18.5.7 and 18.5.9."""
    n, *shape, x = f.args
    if isinstance(f, sp.gegenbauer):
        first, total, lower = 2 * shape[0], 2 * shape[0], shape[0] + HALF
    else:
        alpha, beta = shape or (sp.S.Zero, sp.S.Zero)
        first, total, lower = alpha + 1, alpha + beta + 1, alpha + 1
    if _is_pole(first) or _is_pole(lower):
        return f
    return (
        sp.gamma(first + n)
        / (sp.gamma(first) * sp.gamma(n + 1))
        * sp.hyper([-n, n + total], [lower], (1 - x) / 2)
    )


def _standard(function: sp.hyper) -> sp.Expr:
    """Return a closed form, or else one chosen function among those related by Kummer, Euler and Pfaff."""
    function = in_basis(function)
    if not isinstance(function, sp.hyper) or any(map(_is_pole, function.bq)):
        return function
    ap, bq, z = list(function.ap), list(function.bq), function.argument
    if lengths := [-a for a in ap if _is_count(-a)]:
        terms = [sp.S.One]
        for j in range(min(lengths)):
            terms.append(terms[-1] * z * prod(a + j for a in ap) / prod(b + j for b in [*bq, 1]))
        return sp.Add(*terms)
    if z == 1 and (len(ap), len(bq)) == (2, 1) and positive(excess := bq[0] - sum(ap)):  # 15.4.20
        return sp.gamma(bq[0]) * sp.gamma(excess) / sp.gamma(bq[0] - ap[0]) / sp.gamma(bq[0] - ap[1])
    if z == 0 or not _is_regular(function):
        return sp.S.One if z == 0 else function
    match ap, bq:
        case [], []:
            return sp.exp(z)
        case [a], []:
            return (1 - z) ** -a
        case [], [b]:  # 10.39.9 and 10.16.9, which are even in the root
            kind, square = (sp.besselj, -z) if z.could_extract_minus_sign() else (sp.besseli, z)
            root = sp.powdenest(sp.sqrt(square), force=True)
            root = root if root**2 == square else sp.sqrt(square)
            return sp.gamma(b) * root ** (1 - b) * kind(b - 1, 2 * root)
        case [a], [b] if _is_count(a) and not (b - 1).is_zero:  # 8.5.1, raised by 13.3.17
            x = sp.Dummy()
            value = (b - 1) * x ** (1 - b) * sp.exp(x) * sp.lowergamma(b - 1, x)
            for j in range(1, a):
                value = sp.expand_mul(value + _theta(value, x) / j)
            return value.xreplace({x: z})
        case [a], [b] if not a.is_Integer and ((b - a).is_Integer or z.could_extract_minus_sign()):
            return sp.exp(z) * _standard(sp.hyper([b - a], [b], -z))  # 13.2.39
        case [1, b], [c] if _is_count(b) and c == b + 1:  # the remainder of the logarithm's series; 15.4.1
            return -b * (sp.log(1 - z) + sum(z**j / j for j in range(1, b))) / z**b
        case ([1, b], [2]) | ([b, 1], [2]) if nonzero(b - 1):  # the binomial series without its first term
            return ((1 - z) ** (1 - b) - 1) / ((b - 1) * z)
        case [a, b], [c] if positive(-z):
            return (1 - z) ** -a * _standard(sp.hyper([a, c - b], [c], cancelled(z / (z - 1))))  # 15.8.1
        case [a, b], [c] if _family([c - a, c - b]) < _family([a, b]):
            return (1 - z) ** (c - a - b) * _standard(sp.hyper([c - a, c - b], [c], z))
    return function


def _family(parameters: list[sp.Expr]) -> list[tuple]:
    return sorted(sp.default_sort_key(offset(parameter)[0]) for parameter in parameters)


def _ordered(parameters: sp.Tuple) -> list[sp.Expr]:
    return sorted(parameters, key=lambda a: (sp.default_sort_key(offset(a)[0]), offset(a)[1]))


def _through_one(family: list[sp.hyper]) -> dict[sp.Expr, sp.Expr]:
    """Express contiguous functions through one of them and its derivatives.

    With T = z d/dz, (T + a)/a raises an upper parameter and (T + b - 1)/(b - 1) lowers a lower one (16.3.2,
    16.3.4). The differential equation 16.8.3 then removes the high powers of T.
    """
    uppers, lowers = [_ordered(f.ap) for f in family], [_ordered(f.bq) for f in family]
    ap = [min(column, key=lambda a: offset(a)[1]) for column in zip(*uppers, strict=True)]
    bq = [max(column, key=lambda b: offset(b)[1]) for column in zip(*lowers, strict=True)]
    z, t = sp.Dummy("z"), sp.Dummy("T")
    equation = sp.Poly(t * prod(t + b - 1 for b in bq) - z * prod(t + a for a in ap), t).all_coeffs()[::-1]
    order = len(equation) - 1
    derivatives = [sp.hyper(ap, bq, z)]
    for _ in range(order - 1):
        derivatives.append(_theta(derivatives[-1], z))

    forms = {}
    for function, upper, lower in zip(family, uppers, lowers, strict=True):
        steps = [a + j for a, end in zip(ap, upper, strict=True) for j in range(end - a)]
        steps += [b - j - 1 for b, end in zip(bq, lower, strict=True) for j in range(b - end)]
        row = [sp.S.One] + [sp.S.Zero] * (order - 1)
        for step in steps:
            row = [
                cancelled(c + (_theta(c, z) + below - row[-1] * e / equation[-1]) / step)
                for c, below, e in zip(row, [0, *row], equation, strict=False)
            ]
        combination = sp.Add(*(c * derivative for c, derivative in zip(row, derivatives, strict=True)))
        forms[function] = finite(combination.xreplace({z: function.argument}))
    return forms


def relate_hypergeometric(expr: sp.Expr) -> sp.Expr:
    """Return `expr` with as few distinct hypergeometric functions as the standard relations allow."""
    expr = expr.replace(lambda f: isinstance(f, _POLYNOMIALS), lambda f: finite(_series(f)))
    expr = expr.replace(lambda f: f.func in _SERIES, lambda f: _SERIES[f.func](*f.args) or f)
    expr = expr.xreplace({f: finite(_standard(f)) for f in expr.atoms(sp.hyper)})
    families = defaultdict(list)
    for f in sorted(expr.atoms(sp.hyper), key=sp.default_sort_key):
        if _is_regular(f):
            families[tuple(_family(f.ap)), tuple(_family(f.bq)), f.argument].append(f)
    for family in families.values():
        if len(family) > 1:
            expr = expr.xreplace(_through_one(family))
    return expr


def align_sums(expr: sp.Expr) -> sp.Expr:
    """Split off the terms by which the ranges of sums differ, and write out the sums of a known length."""
    sums = [s for s in expr.atoms(sp.Sum) if len(s.limits) == 1]
    ranges = defaultdict(list)
    for total in sums:
        _, first, last = total.limits[0]
        (start, begin), (stop, end) = (offset(sp.expand(e)) if e.is_finite else (e, 0) for e in (first, last))
        ranges[start, stop].append((total, begin, end))
    forms = {}
    for (start, stop), members in ranges.items():
        first, last = max(begin for _, begin, _ in members), min(end for _, _, end in members)
        for total, begin, end in members:
            j = total.variables[0]
            if start == stop and start.is_finite:
                if end < begin - 1:
                    raise OutOfReach
                core, extra = sp.S.Zero, [start + i for i in range(begin, end + 1)]
            else:
                core = sp.Sum(total.function, (j, start + first, stop + last))
                extra = [start + i for i in range(begin, first)] + [stop + i + 1 for i in range(last, end)]
            forms[total] = core + finite(sp.Add(*(substitute(total.function, {j: i}) for i in extra)))
    return expr.xreplace(forms)
