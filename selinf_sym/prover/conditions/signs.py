"""Read the sign of an expression from its form: its factors, and the ranges of the functions in it."""

from contextlib import suppress
from functools import lru_cache, reduce
from itertools import product

import sympy as sp
from flint import fmpq, fmpq_poly

from ...expressions.binders import line_in
from ...expressions.enclosure import enclose
from ...expressions.reading import is_larger
from ..algebra.field import OutOfReach, cancelled, factored

# The signs that an expression may have. None stands for a value that may not even be real.
Signs = frozenset[int] | None
POSITIVE, NEGATIVE, ZERO, REAL = frozenset({1}), frozenset({-1}), frozenset({0}), frozenset({-1, 0, 1})
# Larger sums are not factored.
MAX_OPERATIONS = 1500

_KEEP_SIGN = (sp.erf, sp.erfi, sp.atan, sp.sinh, sp.tanh, sp.asinh, sp.Si, sp.sign)
_POSITIVE_ON_REALS = (sp.exp, sp.erfc, sp.cosh, sp.sech)
_POSITIVE_ON_POSITIVES = (sp.gamma, sp.beta, sp.lowergamma, sp.LambertW, sp.airyai, sp.airybi)
_POSITIVE_FOR_ANY_ORDER = (sp.besselk, sp.uppergamma, sp.expint)
# Open ranges on the real line.
_RANGES = {sp.erf: (-1, 1), sp.tanh: (-1, 1), sp.erfc: (0, 2), sp.atan: (-sp.pi / 2, sp.pi / 2)}


def sign(expr: sp.Expr) -> int | None:
    """Return 1, -1 or 0 if that is the sign wherever the expression is defined."""
    found = signs(expr)
    return next(iter(found)) if found and len(found) == 1 else None


def positive(*exprs: sp.Expr) -> bool:
    return all(signs(expr) == POSITIVE for expr in exprs)


def nonnegative(expr: sp.Expr) -> bool:
    return -1 not in (signs(expr) or REAL)


def real(expr: sp.Expr) -> bool:
    return signs(expr) is not None


def nonzero(expr: sp.Expr) -> bool:
    if expr.is_Mul:
        return all(map(nonzero, expr.args))
    if expr.is_Pow:
        return nonzero(expr.base)
    if expr.is_number and (balls := enclose([expr], {}, 128)):
        return not balls[0].contains(0)
    if isinstance(expr, sp.exp | sp.gamma) or 0 not in (signs(expr) or REAL):
        return True
    return expr.has(sp.I) and any(sign(part) for part in _parts(expr))


def off_cut(z: sp.Expr) -> bool:
    """Return whether z keeps off the negative real axis and 0, where powers and logarithms jump."""
    if positive(z):
        return True
    parts = _parts(z) if z.has(sp.I) else ()
    return bool(parts and (positive(parts[0]) or sign(parts[1])))


def _parts(z: sp.Expr) -> tuple[sp.Expr, ...]:
    """Return the real and the imaginary part, if z is written as their sum."""
    rest, imaginary = sp.expand_mul(z).as_independent(sp.I, as_Add=True)
    parts = rest, sp.expand_mul(imaginary / sp.I)
    return parts if all(map(real, parts)) else ()


def _times(a: Signs, b: Signs) -> Signs:
    return a and b and frozenset(i * j for i, j in product(a, b))


def _plus(a: Signs, b: Signs) -> Signs:
    if not (a and b):
        return None
    return REAL if -1 in (_times(a, b) or REAL) else frozenset(i or j for i, j in product(a, b))


@lru_cache(maxsize=16384)
def signs(expr: sp.Expr) -> Signs:
    """Return the signs that an expression may take where it is defined, or None if it may not be real."""
    expr = sp.S(expr)
    if expr.is_Atom:
        facts = {1: expr.is_positive, -1: expr.is_negative, 0: expr.is_zero}
        return frozenset(s for s, fact in facts.items() if fact is not False) if expr.is_real else None
    balls = None if expr.free_symbols else enclose([expr], {}, 112 if expr.has(sp.Integral, sp.Sum) else 256)
    if balls and balls[0].imag.is_zero() and not balls[0].contains(0):
        return POSITIVE if balls[0].real > 0 else NEGATIVE
    if expr.is_Mul:
        return reduce(_times, map(signs, expr.args))
    if expr.is_Pow:
        return _power(expr.base, expr.exp)
    if expr.is_Add:
        found = reduce(_plus, map(signs, expr.args))
        return found if found and found != REAL else _sum(expr, found is not None) or found
    return _function(expr)


def _power(base: sp.Expr, exponent: sp.Expr) -> Signs:
    found = signs(base)
    if not (found and real(exponent)):
        return None
    if not positive(exponent):  # then 0 gives 1, or is a pole
        found = found - ZERO if sign(exponent) == -1 else found | POSITIVE
    if -1 not in found or exponent.is_odd:
        return found or None
    if exponent.is_even:
        return frozenset(map(abs, found))
    return found | POSITIVE if exponent.is_integer else None


def _function(expr: sp.Expr) -> Signs:
    if not (expr.is_Function and all(isinstance(argument, sp.Expr) for argument in expr.args)):
        return REAL if isinstance(expr, sp.Integral | sp.Sum) and _is_real_total(expr) else None
    z = expr.args[-1]
    if isinstance(expr, sp.Abs):
        return POSITIVE if nonzero(z) else POSITIVE | ZERO
    if all(map(real, expr.args)):
        if isinstance(expr, _KEEP_SIGN):
            return signs(z)
        if isinstance(expr, _POSITIVE_ON_REALS):
            return POSITIVE
        if isinstance(expr, sp.log):
            return signs(z - 1) if nonnegative(z) else None
        if isinstance(expr, _POSITIVE_ON_POSITIVES) and positive(*expr.args):
            return POSITIVE
        if isinstance(expr, _POSITIVE_FOR_ANY_ORDER) and positive(z):
            return POSITIVE
        if isinstance(expr, sp.besseli) and positive(expr.order + 1, z):
            return POSITIVE
        if isinstance(expr, sp.factorial) and positive(z + 1):
            return POSITIVE
        if isinstance(expr, sp.binomial) and positive(z + 1, expr.args[0] + 1, expr.args[0] - z + 1):
            return POSITIVE
        if isinstance(expr, sp.sin | sp.cos):
            return _wave(z if isinstance(expr, sp.sin) else z + sp.pi / 2)
        if isinstance(expr, sp.tan | sp.cot):
            return _times(_wave(z), _wave(z + sp.pi / 2))
        if isinstance(expr, sp.asin | sp.atanh | sp.acos) and positive(1 - z**2):
            return POSITIVE if isinstance(expr, sp.acos) else signs(z)
        if isinstance(expr, sp.polygamma) and expr.args[0].is_Integer and positive(z):
            return REAL if expr.args[0] <= 0 else POSITIVE if expr.args[0] % 2 else NEGATIVE
        if isinstance(expr, sp.elliptic_k | sp.elliptic_e) and len(expr.args) == 1 and positive(1 - z):
            return POSITIVE
    if expr.is_positive or expr.is_nonnegative:
        return POSITIVE if expr.is_positive else POSITIVE | ZERO
    return REAL if expr.is_real else None


def _is_real_total(total: sp.Integral | sp.Sum) -> bool:
    ends = [end for limit in total.limits for end in limit[1:]]
    return real(total.function) and all(end.is_infinite or real(end) for end in ends)


def _wave(angle: sp.Expr) -> Signs:
    """Return the signs of the sine, by finding the half turn that holds the angle."""
    sample = angle.xreplace(dict.fromkeys(angle.free_symbols, sp.S.One))
    turn = sp.floor((sample / sp.pi).evalf())
    if turn.is_Integer and positive(angle - turn * sp.pi, (turn + 1) * sp.pi - angle):
        return NEGATIVE if turn % 2 else POSITIVE
    return REAL


def _sum(expr: sp.Add, is_real: bool) -> Signs:
    """Return the signs of a sum whose terms do not agree, if they are fewer than all."""
    if is_larger(expr, MAX_OPERATIONS):
        return None
    with suppress(OutOfReach):
        factors = [(f, n) for f, n in factored(expr) if f != 1]
        if any(f == 0 for f, _ in factors):
            return ZERO
        found: Signs = POSITIVE
        for factor, count in factors:
            own = _irreducible(factor) if factor.is_Add else signs(factor)
            own = own and (own - ZERO if count < 0 else own)
            found = _times(found, own if count % 2 else own and frozenset(map(abs, own)))
        if found != REAL and (found or not is_real):
            return found
    return _by_ranges(expr) if is_real else None


def _irreducible(expr: sp.Add) -> Signs:
    found = reduce(_plus, map(signs, expr.args))
    if found != REAL:
        return found
    return _by_roots(expr) or _by_product(expr) or _by_ranges(expr) or _by_squares(expr) or REAL


def _by_roots(expr: sp.Expr) -> Signs:
    """Show that an irreducible polynomial in one symbol has no root where the symbol ranges."""
    x, *others = expr.free_symbols or [None]
    if others or x is None or not x.is_Symbol or not expr.is_polynomial(x):
        return None
    coefficients = sp.Poly(expr, x).all_coeffs()[::-1]
    if not all(c.is_Rational for c in coefficients):
        return None
    roots = fmpq_poly([fmpq(c.p, c.q) for c in coefficients]).complex_roots()
    side = 1 if x.is_nonnegative else -1 if x.is_nonpositive else 0
    least = int(bool(x.is_integer and x.is_nonzero))
    if any(root.imag.is_zero() and not side * root.real < least * abs(side) for root, _ in roots):
        return None
    return signs(expr.xreplace({x: sp.Integer(side)}))


def _by_product(expr: sp.Add) -> Signs:
    """A sum of logarithms has the sign of the product of their arguments, less 1."""
    pairs = [term.as_coeff_Mul() for term in expr.args]
    if not all(
        n.is_Integer and abs(n) < 10 and isinstance(f, sp.log) and positive(*f.args) for n, f in pairs
    ):
        return None
    found = signs(cancelled(sp.Mul(*(f.args[0] ** n for n, f in pairs)) - 1))
    return None if found == REAL else found


def _by_ranges(expr: sp.Expr) -> Signs:
    """A sum that is linear in a bounded function lies between its values at the two bounds."""
    for square in expr.atoms(sp.Pow):
        if isinstance(square.base, sp.sin | sp.cos) and square.exp == 2 and real(square.base):
            line = line_in(expr, square)
            if line and (side := sign(line[0])) and side == sign(line[0] + line[1]):
                return frozenset({side})
    for part in sorted(expr.atoms(*_RANGES, sp.sin, sp.cos, sp.exp), key=sp.default_sort_key)[:4]:
        if not real(part.args[0]) or not (line := line_in(expr, part)):
            continue
        (a, b), side = line, sign(part.args[0])
        if isinstance(part, sp.exp):
            if not side:
                continue
            ends = [signs(a + b), signs(b if side > 0 else a)]
        else:
            low, high = _RANGES.get(part.func, (-1, 1))
            if side and part.func in _RANGES:  # monotone, so one side of its value at 0
                low, high = part.func(0), part.func(side * sp.oo)
            ends = [signs(a + b * low), signs(a + b * high)]
        total = _plus(*ends)
        if total and total != REAL:
            reached = isinstance(part, sp.sin | sp.cos) and any(0 in (end or REAL) for end in ends)
            return total | ZERO if reached else total
    return None


def _by_squares(expr: sp.Expr) -> Signs:
    """Compare a with b sqrt(c) by their squares, or take the discriminant of a quadratic."""
    radicals = [power for power in expr.atoms(sp.Pow) if power.base.free_symbols and not power.exp.is_integer]
    for base in sorted({power.base for power in radicals}, key=sp.default_sort_key)[::-1][:3]:
        own, root = [power for power in radicals if power.base == base], sp.Dummy(positive=True)
        if not (positive(base) and all(power.exp.is_Rational and power.exp.q == 2 for power in own)):
            continue
        if base.is_Symbol:
            return signs(expr.xreplace({base: root**2}))
        if line := line_in(expr.xreplace({p: base ** (p.exp - sp.S.Half) * root for p in own}), root):
            a, b = line
            if (larger := signs(cancelled(a**2 - b**2 * base))) and larger != REAL:
                leader = signs(b if -1 in larger else a)
                return leader and leader | (larger & ZERO)
    for x in sorted(expr.free_symbols, key=sp.default_sort_key):
        if x.is_Symbol and x.is_real and expr.is_polynomial(x) and sp.degree(expr, x) == 2:
            a, b, c = sp.Poly(expr, x).all_coeffs()
            if (side := sign(a)) and nonnegative(room := sp.expand(4 * a * c - b**2)):
                return frozenset({side}) | (ZERO & (signs(room) or REAL))
    return None
