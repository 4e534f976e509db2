"""Work out a definite integral from a checked antiderivative and its limits at the ends."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile

import sympy as sp
from sympy.core.relational import Relational
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from ..algebra.basis import in_basis
from ..algebra.field import OutOfReach, cancelled, factored
from ..algebra.zero import vanishes
from ..certificate import NOTHING, Proof, shown, step
from ..conditions.asymptotics import limit
from ..conditions.kinks import cuts, switches, with_conditions
from ..conditions.regularity import analytic, seldom_zero
from ..conditions.signs import line_in, nonnegative, positive, real, sign, signs
from ..conditions.slopes import log_slope, slope_of
from ..conditions.totals import approaches, converges, has_plain_range, inside, is_smooth_inside
from .definitions import by_definition
from .telescoping import telescope

MAX_TERMS = 30
MAX_QUARTERS = 8
_V = sp.Dummy("v", positive=True)


def in_pieces(integral: sp.Integral) -> tuple[sp.Expr, sp.Expr | None]:
    """Remove one kink or inner singularity from an integral, or else name a sign that must be known first."""
    t, a, b = integral.limits[0]
    f, (chart,) = with_conditions(integral.function), inside(integral)
    gaps = [gap for gap in switches(f) if gap.has(t)]
    if not has_plain_range(integral) or (not gaps and is_smooth_inside(f, integral)):
        return integral, None
    decided = {}
    for condition in f.atoms(Relational):
        gap = (condition.lhs - condition.rhs).xreplace(chart)
        possible = signs(gap) or frozenset({-1, 0, 1})
        if condition.has(t) and analytic(gap) and seldom_zero(gap):  # single points do not count
            possible -= {0}
        if len(outcomes := {condition.func(side, 0) for side in possible}) == 1:
            decided[condition] = outcomes.pop()
    if decided:
        return sp.Integral(f.xreplace(decided), (t, a, b)), None
    unknown = [factor for gap in gaps for factor, _ in factored(gap) if not factor.has(t)]
    for root in cuts(f, t):
        rooms = [sp.sign(room) if room.is_infinite else room for room in (root - a, b - root)]
        if sign(rooms[0]) and sign(rooms[0]) == sign(rooms[1]):
            return sp.Integral(f, (t, a, root)) + sp.Integral(f, (t, root, b)), None
        unknown += rooms
    return integral, next(
        (gap for gap in unknown if gap.free_symbols and real(gap) and sign(gap) is None), None
    )


def _by_quarters(f: sp.Expr, t: sp.Symbol, a: sp.Expr, b: sp.Expr) -> Iterator[tuple[sp.Integral, str]]:
    """Fold a function of sin(t) and cos(t) onto a quarter turn, with cot or sin for the variable."""
    first, last = 2 * a / sp.pi, 2 * b / sp.pi
    cotangents, sines = (0, sp.oo), (0, 1)
    if not (first.is_Integer and last.is_Integer and 0 < last - first <= MAX_QUARTERS):
        if not ((a == 0 or positive(a)) and positive(b - a) and nonnegative(1 - last)):
            return
        first, last = 0, 1
        cotangents, sines = (sp.cot(b), sp.oo if a == 0 else sp.cot(a)), (sp.sin(a), sp.sin(b))
    f = sp.expand_trig(f)
    for name, sine, cosine, slope, ends in (
        ("|cot({})|", 1 / sp.sqrt(1 + _V**2), _V / sp.sqrt(1 + _V**2), 1 / (1 + _V**2), cotangents),
        ("|sin({})|", _V, sp.sqrt(1 - _V**2), 1 / sp.sqrt(1 - _V**2), sines),
    ):
        parts = []
        for quarter in range(first, last):
            s, c = sine * (-1) ** (quarter // 2 % 2), cosine * (-1) ** ((quarter + 1) // 2 % 2)
            ratios = {sp.sin: s, sp.cos: c, sp.tan: s / c, sp.cot: c / s, sp.sec: 1 / c, sp.csc: 1 / s}
            parts.append(f.xreplace({kind(t): value for kind, value in ratios.items()}))
        if not any(part.has(t) for part in parts):
            yield sp.Integral(sp.Add(*parts) * slope, (_V, *ends)), name


def substitutions(integral: sp.Integral) -> Iterator[tuple[sp.Integral, Proof]]:
    """Yield an integral, and equal ones in other variables, each with the step that leads to it."""
    f, (t, a, b) = integral.function, integral.limits[0]
    # In terms of exp(i t), a root of a trigonometric function has no plain sign.
    roots = [power.base for power in f.atoms(sp.Pow) if not power.exp.is_integer]
    if not any(wave.has(t) for root in roots for wave in root.atoms(TrigonometricFunction)):
        yield integral, NOTHING
    if not has_plain_range(integral) or a is sp.oo or b is -sp.oo or f.has(sp.Derivative):
        return
    found: list[tuple[sp.Integral, str]] = []
    moving = [part for part in f.atoms(sp.Function) if part.has(t)]
    if any(isinstance(part, TrigonometricFunction) for part in moving) and converges(integral):
        found += _by_quarters(f, t, a, b)
    if any(isinstance(part, sp.exp | HyperbolicFunction) for part in moving):
        with suppress(OutOfReach):
            body = in_basis(f.xreplace({t: sp.log(_V)}) / _V)
            if body.is_polynomial(sp.log(_V)) or not body.has(sp.log(_V)):
                found.append((sp.Integral(body, (_V, sp.exp(a), sp.exp(b))), "exp({})"))
    insides = [e.args[0] for e in f.atoms(sp.exp)]
    insides += [p.base for p in f.atoms(sp.Pow) if p.base.is_Add and not p.exp.is_integer]
    powers = {p.exp for inner in insides for p in in_basis(inner).atoms(sp.Pow) if p.base == t}
    powers -= {-c for c in powers if positive(c)}
    if t.is_positive and len(powers) == 1 and (side := sign(c := powers.pop())):
        ends = [end**c if end != 0 or side > 0 else sp.oo for end in (a, b)[::side]]
        body = f.xreplace({t: _V ** (1 / c)}) * _V ** (1 / c - 1) / (side * c)
        found.append((sp.Integral(body, (_V, *ends)), f"{{}}**({shown(c)})"))
    if t.is_positive and any(power.has(sp.log(t)) for power in f.atoms(sp.exp)):
        v, ends = sp.Dummy("v", real=True), [-sp.oo if end == 0 else sp.log(end) for end in (a, b)]
        found.append((sp.Integral(f.xreplace({t: sp.exp(v)}) * sp.exp(v), (v, *ends)), "log({})"))
    if a.is_infinite and b.is_infinite:
        folded = sp.Integral(f.xreplace({t: _V}) + f.xreplace({t: -_V}), (_V, 0, sp.oo))
        found += [(folded, "|{}|")] * converges(integral)
    elif a.is_infinite or b.is_infinite:
        if a != 0:
            shifted = f.xreplace({t: b - _V if a.is_infinite else a + _V})
            found.append((sp.Integral(shifted, (_V, 0, sp.oo)), "the distance of {} from the finite end"))
    elif (a, b) != (0, 1):
        scaled = f.xreplace({t: a + (b - a) * _V}) * (b - a)
        found.append((sp.Integral(scaled, (_V, 0, 1)), "the share of the range below {}"))
    for other, name in found:
        yield other, step("algebra", f"With v for {name}, the integral is {{}}.", t, other)


def across(antiderivative: sp.Expr, integral: sp.Integral) -> sp.Expr | None:
    """Return the change of a function over the range, if it is analytic inside and has limits at the ends."""
    t, *ends = integral.limits[0]
    if not is_smooth_inside(antiderivative, integral):
        return None
    values = []
    for end, point in zip(ends, approaches(integral), strict=True):
        plain = not end.is_infinite and analytic(antiderivative, {t}, {t: end})
        value = antiderivative.xreplace({t: end}) if plain else limit(antiderivative.xreplace({t: point}))
        if value is None or value.has(sp.oo, -sp.oo, sp.nan, sp.zoo):
            return None
        values.append(value)
    return values[1] - values[0]


def _euler(term: sp.Expr, t: sp.Symbol) -> sp.Expr | None:
    """Return an antiderivative of C t^a exp(-b t^c) or C t^a (1 + b t^c)^e, known by its log slope."""
    slope = log_slope(term, t)
    exponents = {power.exp for power in slope.atoms(sp.Pow) if power.base == t and not power.exp.is_Rational}
    exponents = exponents or {power.exp for power in slope.atoms(sp.Pow) if power.base == t} or {sp.S.One}
    y = sp.Dummy(positive=True)
    for c in [side * e for e in sorted(exponents, key=sp.default_sort_key)[:2] for side in (1, -1)]:
        top, bottom = sp.fraction(cancelled(in_basis(slope.xreplace({t: y ** (1 / c)}))))
        above, below = line_in(top, y), line_in(bottom, y)
        if not (above and below and sign(c)) or below[0] == 0:
            continue
        power, b = cancelled(above[0] / below[0]), cancelled(below[1] / below[0])
        shape, rate = cancelled((power + 1) / c), cancelled((power * b - above[1] / below[0]) / c)
        if b == 0 and positive(rate):
            model, z = sp.exp(-rate * t**c), rate * t**c
            whole = (sp.lowergamma(shape, z) if positive(shape) else -sp.uppergamma(shape, z)) / rate**shape
        elif (side := sign(b)) and positive(shape):
            e = cancelled(-rate / b)
            model, z = (1 + b * t**c) ** e, side * b * t**c
            arguments = (e + 1, 0, z) if side < 0 else (-e - shape, 0, z / (1 + z))
            whole = sp.betainc(shape, *arguments) / (side * b) ** shape
        else:
            continue
        if not (constant := cancelled(in_basis(term / (t**power * model)))).has(t):
            return constant * whole / c
    return None


def _antiderivatives(f: sp.Expr, t: sp.Symbol) -> Iterator[sp.Expr]:
    eulerian, eligible = [], t.is_positive and not f.has(sp.Derivative)
    with suppress(OutOfReach):
        factors = (sp.expand(g) if g.is_polynomial(t) else g for g in sp.Mul.make_args(f))
        terms = sp.Add.make_args(sp.expand_mul(sp.Mul(*factors), deep=False))
        parts = list(takewhile(bool, (_euler(term, t) for term in terms[:MAX_TERMS] if eligible)))
        if len(parts) == len(terms) and vanishes(slope_of(sp.Add(*parts), t) - f):
            eulerian = [sp.Add(*parts)]
    # With plain numbers for parameters, the incomplete beta function may hide an elementary one.
    hidden = any(sp.Tuple(*b.args[:2]).free_symbols == set() for g in eulerian for b in g.atoms(sp.betainc))
    yield from [] if hidden else eulerian
    if found := telescope((f,), t):
        yield sp.Add(*found.terms) / found.coefficients[0]
    yield from eulerian if hidden else []


def _by_antiderivative(integral: sp.Integral) -> tuple[sp.Expr, Proof] | None:
    for variant, change in substitutions(integral):
        f, (t, _, _) = variant.function, variant.limits[0]
        if has_plain_range(variant) and is_smooth_inside(f, variant):
            for antiderivative in _antiderivatives(f, t):
                value = across(antiderivative, variant)
                # At a pole of the antiderivative in another symbol, the value follows by continuity.
                if value is not None and (
                    is_smooth_inside(antiderivative, variant, variant.free_symbols) or converges(variant)
                ):
                    text = "{} = {}, since the integrand is the derivative of {}."
                    return value, change + step("antiderivative", text, variant, value, antiderivative)
    return None


def _by_exponent(integral: sp.Integral) -> tuple[sp.Expr, Proof] | None:
    """A factor log(g)^m is the m-th derivative of g^e at e = 0."""
    (t, *ends), e = integral.limits[0], sp.Dummy("e", nonnegative=True)
    value, whole = sp.S.Zero, NOTHING
    for term in sp.Add.make_args(sp.expand_mul(sp.expand_log(integral.function))):
        logs = [
            f.as_base_exp()
            for f in sp.Mul.make_args(term)
            if f.has(t) and isinstance(f.as_base_exp()[0], sp.log)
        ]
        logarithm, order = logs[0] if logs else (sp.S.Zero, sp.S.Zero)
        if not (order.is_Integer and 0 <= order <= 4):
            return None
        # The exponent is e, or if a large one would spoil convergence, a function of it below 1/4.
        for exponent in e, e / (4 + 4 * e):
            family = sp.Integral(term / logarithm**order * sp.exp(exponent * logarithm), (t, *ends))
            raised = (sp.Integral(family.function * logarithm**i, (t, *ends)) for i in range(order + 1))
            if all(converges(part, frozenset({e})) for part in raised):
                break
        else:
            return None
        if not (found := integral_value(family)) or not analytic(found[0], {e}):
            return None
        back = e if exponent == e else 4 * e / (1 - 4 * e)
        value += slope_of(found[0].xreplace({e: back}), e, order).xreplace({e: sp.S.Zero})
        whole += found[1]
    if value.has(sp.Derivative, sp.Subs, sp.meijerg):
        return None
    return value, whole + step(
        "antiderivative", "Derivatives in the exponent, at 0, give {} = {}.", integral, value
    )


def _by_parts(integral: sp.Integral) -> tuple[sp.Expr, Proof] | None:
    """Integrate a function of error functions alone by parts, which brings in their densities."""
    f, (t, *ends) = integral.function, integral.limits[0]
    if f.xreplace({g: sp.Dummy() for g in f.atoms(sp.erf, sp.erfc)}).has(t) or not has_plain_range(integral):
        return None
    rest = sp.Integral(t * slope_of(f, t), (t, *ends))
    if (outer := across(t * f, integral)) is None or not (found := integral_value(rest)):
        return None
    return outer - found[0], step("antiderivative", "By parts, {} = {}.", integral, outer - rest) + found[1]


@lru_cache(maxsize=512)
def integral_value(integral: sp.Integral) -> tuple[sp.Expr, Proof] | None:
    """Return the value of a single integral, with its proof."""
    with suppress(OutOfReach):
        if found := _by_antiderivative(integral) or _by_parts(integral):
            return found
        for variant, change in substitutions(integral):
            factors = (
                f
                for term in sp.Add.make_args(sp.expand_mul(variant.function))
                for f in sp.Mul.make_args(term)
            )
            has_log = any(
                f.has(*variant.variables) and isinstance(f.as_base_exp()[0], sp.log) for f in factors
            )
            if found := (has_log and _by_exponent(variant)) or by_definition(variant):
                return found[0], change + found[1]
    return None
