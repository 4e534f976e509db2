"""Rewrite functions in terms of a few, so that an identity between them becomes plain algebra.

Every rule holds on the branch cuts too, or asks the assumptions first. Numbers are those of the NIST DLMF.
"""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from ...expressions.binders import Facts, Scope, Substitution, line_in, outer_scope, plain_facts, substitute
from ...expressions.definitions import bernoulli
from ...expressions.derivatives import differentiate
from ...expressions.numbers import LongExponent
from ...expressions.reading import is_larger
from ...expressions.table import defined
from ..conditions.signs import nonnegative, nonzero, positive, real
from .families import MAX_STEPS, RECURRENCES, offset
from .field import OutOfReach, cancelled, factored

# Most rules repeat their argument, and so double the size at each nesting. A larger argument is left alone.
MAX_COPIED = 200
HALF = sp.S.Half
_Z = sp.Dummy()
Rule = Callable[..., sp.Expr]


def finite(expr: sp.Expr) -> sp.Expr:
    """Return a rule's result unless it met a pole, which a later division would turn into a false zero."""
    if expr.has(sp.zoo, sp.nan):
        raise OutOfReach
    return expr


def _positive_factors(expr: sp.Expr) -> tuple[list[tuple[sp.Expr, sp.Expr]], sp.Expr]:
    """Write expr as real powers of nonnegative bases, which a logarithm may split off, and a rest."""
    found, rest = [], sp.S.One
    for factor, count in factored(expr):
        base, exponent = factor.as_base_exp()
        if nonnegative(base) and real(exponent):
            found.append((base, exponent * count))
        elif nonnegative(-factor):
            found.append((-factor, count))
            rest *= sp.S.NegativeOne**count
        elif real(factor) and count % 2 == 0:
            found.append((factor**2, count // 2))
        else:
            rest *= factor**count
    # A root stays whole, since SymPy multiplies out its powers.
    is_root = rest.is_Pow and rest.exp.is_Rational and abs(rest.exp) < 1
    return [(base, count) for base, count in found if base != 1], rest if is_root else cancelled(rest)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if exponent.is_Integer or base.is_Symbol:
        return base**exponent
    if exponent.is_integer:
        return sp.Mul(*(factor ** (count * exponent) for factor, count in factored(base)))
    found, rest = _positive_factors(base)
    return sp.Mul(*(factor ** (count * exponent) for factor, count in found)) * rest**exponent


def _log(z: sp.Expr) -> sp.Expr:
    found, rest = _positive_factors(z)
    total = sp.log(rest)
    for base, count in found:
        primes = sp.factorrat(base, limit=2**15) if base.is_Rational else {base: 1}
        total += count * sp.Add(*(n * sp.log(prime) for prime, n in primes.items()))
        if isinstance(base, sp.LambertW) and len(base.args) == 1:
            total += count * (_log(base.args[0]) - base - sp.log(base))
    return total


def _exp(z: sp.Expr) -> sp.Expr:
    """Turn exp(a log b) into b^a, and exp(W(z)) into z/W(z), which are their definitions."""
    product = sp.S.One
    for logarithm in sorted(z.atoms(sp.log), key=sp.default_sort_key):
        if line := line_in(sp.expand_mul(z), logarithm):
            slope = cancelled(line[1])
            product *= logarithm.args[0] ** slope
            z = cancelled(z - slope * logarithm)
    for w in sorted(z.atoms(sp.LambertW), key=sp.default_sort_key):
        line = line_in(z, w)
        if line and line[1].is_Rational and (line[1].is_Integer or positive(w)):
            product, z = product * (w.args[0] / w) ** line[1], cancelled(line[0])
    return product * sp.exp(z)


def _gamma(z: sp.Expr) -> sp.Expr:
    base, steps = offset(z)
    constant, variable = base.as_coeff_Add(rational=True)
    if base == 0:
        return sp.gamma(z)
    if steps:
        return sp.rf(base, steps) * _gamma(base)
    if constant > HALF if variable == 0 else variable.could_extract_minus_sign():
        if not any(symbol.is_integer for symbol in z.free_symbols):
            return sp.pi / in_basis(sp.sin(sp.pi * z)) / _gamma(cancelled(1 - z))  # 5.5.3
    elif constant >= HALF and variable != 0:
        return 2 ** (2 - 2 * z) * sp.sqrt(sp.pi) * _gamma(cancelled(2 * z - 1)) / _gamma(z - HALF)  # 5.5.5
    return sp.gamma(base)


def _lowergamma(a: sp.Expr, z: sp.Expr) -> sp.Expr:
    base, steps = offset(a)
    value, term = sp.lowergamma(base, z), in_basis(z**base * sp.exp(-z))
    for j in range(steps):
        value = (base + j) * value - z**j * term  # 8.8.1
    for j in range(-1, steps - 1, -1):
        value = (value + z**j * term) / (base + j)
    return value if base != 0 else sp.lowergamma(a, z)


def _bessel(kind: sp.FunctionClass, ahead: int, behind: int, half: Callable[[sp.Expr], sp.Expr]) -> Rule:
    """Return the rule of a function with ahead C(v+1) + behind C(v-1) = (2 v/z) C(v); 10.6.1 and 10.29.1.

    C(1/2) is sqrt(2/pi) half(z)/sqrt(z), and C(3/2) follows from its derivative; 10.6.2 and 10.29.2.
    """

    def rule(order: sp.Expr, z: sp.Expr) -> sp.Expr:
        base, steps = offset(order)
        low, high = kind(base, z), kind(base + 1, z)
        if base == HALF:
            slope = substitute(differentiate(half(_Z), _Z).value, {_Z: z})
            scale = sp.sqrt(2 / sp.pi) / sp.sqrt(z)
            low, high = in_basis(scale * half(z)), in_basis(ahead * scale * (half(z) / z - slope))
        for j in range(1, steps + 1):
            low, high = high, cancelled(ahead * (2 * (base + j) / z * high - behind * low))
        for j in range(0, steps, -1):
            low, high = cancelled(behind * (2 * (base + j) / z * low - ahead * high)), low
        return low

    return rule


_WITHOUT_CUTS = (sp.Add, sp.Mul, sp.exp, sp.erf, sp.gamma, sp.Si, sp.airyai, sp.airybi)


def _conjugate(z: sp.Expr) -> sp.Expr:
    """Conjugate only through functions without a cut. SymPy's own goes through `lowergamma`, for one."""
    if z.is_Atom or z.is_real or isinstance(z, sp.conjugate):
        return sp.conjugate(z)
    whole = (z.is_Pow and z.exp.is_integer) or (
        isinstance(z, sp.polygamma) and z.args[0].is_nonnegative and z.args[0].is_integer
    )
    if whole or isinstance(z, _WITHOUT_CUTS) or (isinstance(z, sp.zeta) and len(z.args) == 1):
        return z.func(*map(_conjugate, z.args))
    return z.base ** _conjugate(z.exp) if z.is_Pow and z.base.is_positive else sp.conjugate(z, evaluate=False)


def _exponential_integral(a: sp.Expr, z: sp.Expr) -> sp.Expr | None:
    if a.is_Integer and 1 < a <= MAX_STEPS:
        return (sp.exp(-z) - z * sp.expint(a - 1, z)) / (a - 1)  # 8.19.12
    return None if a.is_Number else z ** (a - 1) * sp.uppergamma(1 - a, z)


def _modulus(z: sp.Expr) -> sp.Expr:
    if nonnegative(z) or nonnegative(-z):
        return z if nonnegative(z) else -z
    if z.is_Mul and not real(z):
        return sp.Mul(*map(_modulus, z.args))
    if z.is_Pow and z.exp.is_Integer and not real(z):
        return _modulus(z.base) ** z.exp
    if isinstance(z, sp.exp):
        return _exp(cancelled((z.exp + _conjugate(z.exp)) / 2))
    return _power(cancelled(z * _conjugate(z)), HALF)


def _is_seldom_zero(z: sp.Expr) -> bool:
    """Return whether z is not 0, or is a rational function whose zeros continuity fills in."""
    smooth = z.free_symbols and z.is_rational_function() and not any(x.is_rational for x in z.free_symbols)
    return bool(z.is_nonzero or (smooth and cancelled(z) != 0))


def _continuous(top: sp.Expr, first: sp.Expr, count: sp.Expr) -> bool:
    """Return whether a ratio of gamma functions gives a product's value even where `top` is at a pole."""
    apart = first.free_symbols.isdisjoint(count.free_symbols) and not top.is_nonpositive
    # A polynomial is continuous in a symbol that moves the top off its poles.
    lines = (line_in(top, x) for x in first.free_symbols - count.free_symbols if not x.is_rational)
    apart = apart or bool(count.is_integer and any(line and nonzero(line[1]) for line in lines))
    return bool(positive(top) or top.is_integer is False or (apart and count.is_nonnegative))


# Each gives a function in terms of others, which are rewritten in turn, or None where it does not apply.
# A function with no rule here or in RECURRENCES is replaced by its definition, if that has no branches.
_DEFINITIONS: dict[type, Callable[..., sp.Expr | None]] = {
    LongExponent: lambda _: None,
    sp.expint: _exponential_integral,
    sp.sinc: lambda z: sp.sin(z) / z if _is_seldom_zero(z) else None,
    sp.sign: lambda z: z / sp.Abs(z, evaluate=False) if isinstance(z, sp.exp) else None,
    sp.arg: lambda z: (sp.log(z) - sp.log(sp.Abs(z, evaluate=False))) / sp.I,
    sp.bernoulli: lambda n, x=sp.S.One: bernoulli(n, x).doit() if positive(n) and nonnegative(x) else None,
    sp.Ei: lambda z: -sp.expint(1, -z) if positive(-z) else None,
    sp.acot: lambda z: sp.atan(1 / z) if z.is_nonzero else None,
    sp.uppergamma: lambda a, z: (
        None if a.is_integer and a.is_nonpositive else sp.gamma(a) - sp.lowergamma(a, z)
    ),
    sp.factorial2: lambda n: (
        None if n.is_odd is None else 2 ** (n / 2) * sp.gamma(n / 2 + 1) * sp.sqrt(2 / sp.pi) ** int(n.is_odd)
    ),
    sp.rf: lambda x, n: defined(sp.rf(x, n, evaluate=False)) if _continuous(x, x, n) else None,
    sp.ff: lambda x, n: sp.gamma(x + 1) / sp.gamma(x + 1 - n) if _continuous(x + 1, x, n) else None,
    sp.binomial: lambda n, k: (
        defined(sp.binomial(n, k, evaluate=False)) if _continuous(n + 1, n, k) else None
    ),
    sp.polylog: lambda s, z: -sp.log(1 - z) if s == 1 else None,
    sp.besselk: lambda v, z: sp.besselk(-v, z) if v.as_coeff_Add()[1].could_extract_minus_sign() else None,
    sp.loggamma: lambda z: sp.log(sp.gamma(z)) if positive(z) else None,
}
_RULES: dict[type, Callable[..., sp.Expr]] = {
    sp.exp: _exp,
    sp.log: _log,
    sp.gamma: _gamma,
    sp.lowergamma: _lowergamma,
    sp.besselj: _bessel(sp.besselj, 1, 1, sp.sin),
    sp.bessely: _bessel(sp.bessely, 1, 1, lambda z: -sp.cos(z)),
    sp.besseli: _bessel(sp.besseli, -1, 1, sp.sinh),
    sp.besselk: _bessel(sp.besselk, 1, -1, lambda z: sp.pi / 2 * sp.exp(-z)),
    sp.conjugate: _conjugate,
    sp.re: lambda z: (z + _conjugate(z)) / 2,
    sp.im: lambda z: (z - _conjugate(z)) / (2 * sp.I),
    sp.Abs: _modulus,
}
_LOGARITHMS = (sp.asin, sp.acos, sp.atan, sp.asinh, sp.acosh, sp.atanh)


def range_facts(operation: sp.Expr, scope: Scope, place: int) -> Facts:
    """Return the assumptions that a bound variable meets over its range, however it was declared."""
    facts, ends = plain_facts(operation, scope, place), scope.outside
    if isinstance(operation, Substitution):
        ends = ends[place : place + 1]
        shown = {"positive": positive(*ends), "nonnegative": ends[0].is_Symbol and ends[0].is_nonnegative}
    elif isinstance(operation, sp.Limit):
        shown = {
            "positive": ends[0] is sp.oo
            or positive(*ends)
            or (ends[0] == 0 and operation.args[3].name == "+")
        }
    elif isinstance(operation, sp.Integral):
        shown = {"positive": all(end is sp.oo or nonnegative(end) for end in ends)}
    else:
        # A sum that runs downwards is minus the sum from last + 1 to first - 1.
        shown = {"nonnegative": nonnegative(ends[0]) and (ends[1] is sp.oo or nonnegative(ends[1] + 1))}
    shown["real"] = all(end.is_extended_real or real(end) for end in ends)
    return facts | {fact: True for fact, known in shown.items() if known}


def _by_linearity(expr: sp.Integral | sp.Sum) -> sp.Expr:
    """Split an integral or a sum into constants times those of monomials.

    A part may diverge alone. It then stands for any linear extension, and cancels if the whole does.
    """
    body, (variable,), ends = scope = outer_scope(expr)
    if isinstance(expr, sp.Integral) and ends[0] == ends[1]:
        return sp.S.Zero
    # Equal integrals get one name for their variable: the first that is free.
    taken = {dummy.dummy_index for dummy in expr.atoms(sp.Dummy) - {variable}}
    bound = sp.Dummy("t", dummy_index=min(set(range(len(taken) + 1)) - taken), **range_facts(expr, scope, 0))
    top, bottom = sp.fraction(cancelled(in_basis(substitute(body, {variable: bound}))), exact=True)
    scale, bottom = sp.Mul(*(f**n for f, n in factored(bottom))).as_independent(bound, as_Add=False)
    limits = (bound, *(cancelled(in_basis(end)) if end.is_finite else end for end in ends))
    parts = (
        term.as_independent(bound, as_Add=False) for term in sp.Add.make_args(sp.expand_mul(top, deep=False))
    )
    return sp.Add(*(constant * expr.func(part / bottom, limits) for constant, part in parts)) / scale


@lru_cache(maxsize=4096)
def in_basis(expr: sp.Expr) -> sp.Expr:
    """Return an equal expression in few functions, each with its arguments in a standard form."""
    if expr.is_Add or expr.is_Mul:
        return expr.func(*map(in_basis, expr.args))
    if expr.is_Pow:
        return _power(in_basis(expr.base), cancelled(in_basis(expr.exp)))
    if isinstance(expr, sp.Integral | sp.Sum):
        return _by_linearity(expr)
    if isinstance(expr, sp.hyper):
        ap, bq = ([cancelled(in_basis(a)) for a in group] for group in (expr.ap, expr.bq))
        return sp.hyper(ap, bq, cancelled(in_basis(expr.argument)))
    if expr.is_NumberSymbol and (form := defined(expr)) is not expr:
        return in_basis(form)
    if not expr.is_Function or not all(isinstance(argument, sp.Expr) for argument in expr.args):
        return expr
    return finite(_function(expr))


def _function(expr: sp.Expr) -> sp.Expr:
    arguments = [cancelled(in_basis(argument)) for argument in expr.args]
    if is_larger(sp.Tuple(*arguments), MAX_COPIED) and expr.func not in (sp.exp, sp.log, sp.erfc):
        return expr.func(*arguments, evaluate=False)
    if isinstance(expr, TrigonometricFunction | HyperbolicFunction):
        return in_basis(expr.rewrite(sp.exp, deep=False))
    if isinstance(expr, _LOGARITHMS):
        return in_basis(expr.rewrite(sp.log, deep=False))
    if expr.func in _DEFINITIONS and (form := _DEFINITIONS[expr.func](*expr.args)) is not None:
        return in_basis(form)
    if expr.func in RECURRENCES and (reduced := RECURRENCES[expr.func](*arguments)) is not None:
        return cancelled(in_basis(finite(reduced)))
    has_rule = expr.func in _DEFINITIONS or expr.func in RECURRENCES
    if not has_rule and (form := defined(expr)) is not expr and not form.has(sp.Piecewise):
        return in_basis(form)
    return _RULES.get(expr.func, expr.func)(*arguments)
