"""Search for a proof that an expression is zero wherever it is defined."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import partial
from typing import Any

import sympy as sp

from ..expressions.enclosure import enclose
from ..expressions.vocabulary import outer_range
from .algebra.basis import in_basis
from .algebra.field import cancelled
from .algebra.zero import vanishes
from .certificate import NOTHING, Proof, Prove, step
from .conditions.asymptotics import U, limit
from .conditions.cases import by_cases, free_conditions, on_charts, settled
from .conditions.derivatives import differentiated
from .conditions.domain import fresh
from .conditions.kinks import with_conditions
from .conditions.regularity import analytic, continuous_symbols
from .conditions.signs import positive
from .conditions.totals import (
    UNEVALUATED,
    closure,
    has_plain_range,
    inside,
    is_single,
    outermost,
    smooth,
    with_bound_variables,
)
from .methods.claims import by_simplify, claimed_value
from .methods.equations import by_derivative, by_differential_equation, by_induction, by_recurrence
from .methods.integrals import in_pieces, integral_value
from .methods.sums import product_value, sum_value

# Each condition makes three cases.
MAX_CONDITIONS = 8
# The search is bounded by counts and not by the clock, so its outcome is the same on every machine.
MAX_DEPTH = 3
MAX_ATTEMPTS = 150
# SymPy raises errors of many kinds on a case that it does not cover. A method that meets one has failed.
GAVE_UP = Exception
Value = tuple[sp.Expr, Proof] | None


class Reach(IntEnum):
    """The methods that a search may use. Each includes those before it."""

    ALGEBRA = 0
    CALCULUS = 1
    SYMPY = 2


def _limit_value(expr: sp.Limit) -> Value:
    f, x, target, direction = expr.args
    sides = [{"+": 1, "-": -1}[side] for side in direction.name]
    points = [sp.sign(target) * U] if target.is_infinite else [target + side / U for side in sides]
    values: list[Any] = [limit(f.subs(x, point)) for point in points]
    if any(value is None or value.is_infinite for value in values) or not vanishes(values[0] - values[-1]):
        return None
    return values[0], step("leading terms", "{} = {}, by the leading terms.", expr, values[0])


def exact_value(part: sp.Expr) -> Value:
    """Return the value of one integral, sum, product or limit with no other inside, by exact methods."""
    if isinstance(part, sp.Limit):
        return _limit_value(part)
    if isinstance(part, sp.Product) and len(part.limits) == 1:
        return product_value(part)
    if not is_single(part):
        return None
    return integral_value(part) if isinstance(part, sp.Integral) else sum_value(part)


def worked_out(expr: sp.Expr, value_of: Callable[[sp.Expr], Value]) -> tuple[sp.Expr, Proof]:
    """Replace each integral, sum, product and limit that has a value, innermost first."""
    whole, values = NOTHING, {}
    for part in outermost(expr, UNEVALUATED):
        body, *rest = part.args if isinstance(part, sp.Limit) else outer_range(part)
        inner, proof = worked_out(body, value_of)
        values[part] = rebuilt = part if inner == body else part.func(inner, *rest)
        whole += proof
        if rebuilt.func == part.func and not inner.has(*UNEVALUATED):
            with suppress(GAVE_UP):
                if found := value_of(rebuilt):
                    values[part], whole = found[0], whole + found[1]
    return expr.xreplace(values), whole


def without_kinks(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr | None]:
    """Cut the innermost integrals at their kinks, and name a sign that must be known to go on, if any."""
    for _ in range(64):
        for integral in sorted(expr.atoms(sp.Integral), key=sp.default_sort_key):
            inner = sp.Integral(integral.function, integral.limits[0])
            if is_single(inner):
                pieces, unknown = in_pieces(inner)
                if pieces != inner:
                    outer = sp.Integral(pieces, *integral.limits[1:]) if integral.limits[1:] else pieces
                    expr = with_bound_variables(expr.xreplace({integral: outer}))
                    break
                if unknown is not None and unknown.free_symbols <= expr.free_symbols:
                    return expr, unknown
        else:
            break
    return expr, None


def _over_a_ray(h: sp.Expr, prove: Prove) -> Proof | None:
    """Give each double integral an outer variable that is just positive, so that signs can be read off."""
    forms = {}
    for total in outermost(h, (sp.Integral,)):
        body, (t, *ends) = outer_range(total)
        outer = sp.Integral(sp.Dummy(), total.limits[-1])
        if body.has(sp.Integral) and len(ends) == 2 and has_plain_range(outer) and ends != [0, sp.oo]:
            place = inside(outer)[0][t]
            (u,) = place.free_symbols - sp.Tuple(*ends).free_symbols
            if u.is_positive:
                stretch = cancelled(place.diff(u)) * (-1 if ends[0].is_infinite else 1)
                forms[total] = sp.Integral(body.subs(t, place) * stretch, (u, 0, sp.oo))
    proof = prove(form := h.xreplace(forms)) if forms else None
    return proof and step("algebra", "With a new outer variable, the difference is {}.", form) + proof


def _by_logarithms(expr: sp.Expr) -> Proof | None:
    """A number whose exponential is 1 is a multiple of 2 pi i, and so is zero if it is small."""
    form = sp.expand_mul(cancelled(in_basis(expr)))
    if not form.has(sp.log):
        return None
    common = math.lcm(*(term.as_coeff_Mul(rational=True)[0].q for term in sp.Add.make_args(form)))
    for factor in (common * sp.I, common) if common <= 1000 else ():
        if vanishes(sp.exp(sp.expand_mul(factor * form), evaluate=False) - 1):
            balls = enclose([factor * expr], {}, 128)
            if balls and abs(balls[0]) < 1:
                text = "For the difference d, exp({}) = 1 by algebra, and |{}| < 1 by enclosure."
                return step("logarithms", text, *[factor * sp.Symbol("d")] * 2)
    return None


def _with_entire_bessel(h: sp.Expr, prove: Prove) -> Proof | None:
    """Take the power z^v out of I_v(z) or J_v(z), so that a differential equation can start at z = 0."""
    for f in sorted(h.atoms(sp.besseli, sp.besselj), key=sp.default_sort_key):
        order, z = f.args
        if z.is_Symbol and not order.is_integer and positive(order + 1, z):
            series = sp.hyper([], [order + 1], z**2 / 4 * (1 if isinstance(f, sp.besseli) else -1))
            whole = h.xreplace({f: z**order * series / (2**order * sp.gamma(order + 1))})
            for scale in 1, z**order:
                terms = (sp.expand_power_base(term / scale) for term in sp.Add.make_args(whole))
                form = sp.Add(*(sp.powsimp(sp.powdenest(term), combine="exp") for term in terms))
                if smooth(form.xreplace({z: closure(z)}), {closure(z)}) and (proof := prove(form)):
                    return (
                        step("algebra", "With the series of {}, it is enough that {} is zero.", f, form)
                        + proof
                    )
    return None


def by_sign_of_symbol(expr: sp.Expr, prove: Prove) -> Iterator[Proof | None]:
    """Take apart the signs of each symbol that has more than one."""
    for x in sorted(expr.free_symbols, key=sp.default_sort_key):
        if x.is_Symbol and x.is_real and not x.is_positive:
            yield by_cases(expr, x, prove)


class Search:
    """One search, which remembers what it has tried."""

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self.attempts = MAX_ATTEMPTS
        self._known: dict[tuple[sp.Expr, int], Proof | None] = {}

    def __call__(self, expr: sp.Expr) -> Proof | None:
        """Return the least deeply nested proof that is found."""
        depths = range(1, MAX_DEPTH + 1) if self.reach else [0]
        return next(filter(None, (self.prove(expr, depth) for depth in depths)), None)

    def prove(self, expr: sp.Expr, depth: int, conditions: int = MAX_CONDITIONS) -> Proof | None:
        """Return a proof that nests at most `depth` arguments from calculus."""
        if (expr, depth) not in self._known:
            self._known[expr, depth] = None
            with suppress(GAVE_UP):
                self._known[expr, depth] = self._prove(sp.S(expr), depth, conditions)
        return self._known[expr, depth]

    def _prove(self, expr: sp.Expr, depth: int, conditions: int) -> Proof | None:
        if vanishes(expr):
            return (
                step("algebra", "{} reduces to zero by algebra.", expr)
                if expr != 0
                else step("algebra", "The sides are the same.")
            )
        same_depth = partial(self.prove, depth=depth, conditions=conditions - 1)
        plain = settled(with_conditions(with_bound_variables(differentiated(expr, [{}]))))
        if not conditions:
            return None
        if gaps := free_conditions(plain).values():
            return by_cases(plain, min(gaps, key=sp.default_sort_key), same_depth)
        if plain != expr and vanishes(plain):
            return step("algebra", "{} reduces to zero by algebra.", plain)
        if not self.reach:
            return None
        cut, unknown = without_kinks(plain)
        if unknown is not None:
            return by_cases(cut, unknown, same_depth)
        change = NOTHING if cut == plain else step("cases", "Cut at the kinks, the difference is {}.", cut)
        for attempt in self._attempts(cut, depth, same_depth):
            with suppress(GAVE_UP):
                if proof := attempt():
                    return change + proof
        return None

    def _attempts(self, h: sp.Expr, depth: int, same_depth: Prove) -> Iterator[Callable[[], Proof | None]]:
        def with_values(value_of: Callable[[sp.Expr], Value]) -> Proof | None:
            closed, steps = worked_out(h, value_of)
            if closed == h and value_of is claimed_value:
                for part in outermost(h, (sp.Derivative,)):
                    if found := claimed_value(part):
                        closed, steps = closed.xreplace({part: found[0]}), steps + found[1]
            proof = same_depth(closed) if closed != h else None
            return proof and steps + proof

        deeper = partial(self.prove, depth=depth - 1)
        symbols = sorted((x for x in h.free_symbols if x.is_Symbol), key=sp.default_sort_key)
        limits = {x for total in outermost(h) for x in sp.Tuple(*total.limits[-1][1:]).free_symbols}
        yield partial(with_values, exact_value)
        if not symbols and not h.has(*UNEVALUATED):
            yield partial(_by_logarithms, h)
        if h.has(sp.Sum):
            yield from (
                partial(by_induction, h, x, partial(self.prove, depth=0)) for x in symbols if x in limits
            )
        if h.has(sp.Integral):
            yield partial(_over_a_ray, h, same_depth)
            yield partial(_with_entire_bessel, h, same_depth)
        if self.reach == Reach.SYMPY:
            yield partial(with_values, claimed_value)
            yield partial(by_simplify, h)
        if not depth:
            return
        counts = sorted(
            (x for x in symbols if x.is_integer and x.is_nonnegative), key=lambda x: x not in limits
        )
        reals = sorted(
            (x for x in continuous_symbols(h) if x.is_real and not x.is_nonpositive),
            key=lambda x: x not in limits,
        )
        methods = [(by_recurrence, x) for x in counts if x in limits] + [(by_derivative, x) for x in reals]
        methods += [(by_recurrence, x) for x in counts if x not in limits] + [
            (by_differential_equation, x) for x in reals
        ]
        for method, x in methods:
            self.attempts -= 1
            if self.attempts >= 0:
                yield partial(method, h, x, deeper)
        if self.attempts >= 0:
            yield partial(self._widened, h, limits, same_depth)
            if not smooth(h, h.free_symbols) or h.has(sp.Integral):
                yield lambda: next(filter(None, by_sign_of_symbol(h, deeper)), None)

    def _widened(self, h: sp.Expr, limits: set[sp.Symbol], prove: Prove) -> Proof | None:
        """Prove a stronger claim, or one that implies the claim, in symbols that calculus can use."""
        if negative := [x for x in continuous_symbols(h) if x.is_negative]:
            return on_charts(h, [{x: -fresh(positive=True) for x in negative}], prove)
        planes = [x for x in continuous_symbols(h) if x.is_real is None]
        if planes and not h.has(sp.core.function.AppliedUndef) and (analytic(h) or smooth(h)):
            proof = on_charts(h, [{x: fresh(real=True) for x in planes}], prove)
            return proof and step(
                "analytic continuation", "The difference is analytic, so real values decide:", by=proof
            )
        counts = [x for x in h.free_symbols - limits if x.is_integer and x.is_nonnegative]
        if counts and h.has(sp.Sum) and limits:
            facts = [{"positive": True} if x.is_positive else {"nonnegative": True} for x in counts]
            return on_charts(h, [{x: fresh(**own) for x, own in zip(counts, facts, strict=True)}], prove)
        return None
