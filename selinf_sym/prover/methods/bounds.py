"""Search for a proof that a real expression is at least zero, or above it, wherever it is defined."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sp

from ...expressions.enclosure import Point, enclose
from ..algebra.basis import in_basis
from ..algebra.field import OutOfReach, cancelled, factored
from ..algebra.zero import vanishes
from ..certificate import NOTHING, Proof, step
from ..conditions.cases import by_cases, free_conditions, on_charts, settled
from ..conditions.domain import Condition, cover, fresh
from ..conditions.intervals import subdivide
from ..conditions.kinks import with_conditions
from ..conditions.regularity import analytic, seldom_zero
from ..conditions.signs import REAL, line_in, nonnegative, positive, real, sign, signs
from ..conditions.slopes import slope_of
from ..conditions.totals import inside, is_single, limit_at, outermost, smooth, with_bound_variables
from ..proof import GAVE_UP, MAX_CONDITIONS, exact_value, without_kinks, worked_out
from ..witness.points import sample
from .equations import merged

MAX_DEPTH = 8
MAX_ATTEMPTS = 250
# The effort of subdivision for each step inside a proof. The claim as a whole gets more.
EFFORT = 1000
_STEPPED = (sp.loggamma, sp.polygamma, sp.gamma)


@lru_cache(maxsize=1024)
def _seen_signs(expr: sp.Expr) -> frozenset[int]:
    """Return the signs at some points. They choose what to try, and prove nothing."""
    balls = (enclose([expr], point, 256) for point in sample(expr, 24))
    return frozenset(1 if ball[0].real > 0 else -1 for ball in balls if ball and not ball[0].real.contains(0))


def _in_real_basis(expr: sp.Expr) -> sp.Expr:
    """Rewrite in few functions, unless that brings in complex numbers."""
    expr = expr.replace(
        lambda f: isinstance(f, sp.tan | sp.cot),
        lambda f: (sp.sin(*f.args) / sp.cos(*f.args)) ** (1 if isinstance(f, sp.tan) else -1),
    )
    waves = {
        f: sp.Function(f"wave{i}", real=True)(*f.free_symbols)
        for i, f in enumerate(outermost(expr, (sp.sin, sp.cos, sp.atan, sp.asin, sp.acos)))
    }
    with suppress(OutOfReach):
        if not (form := in_basis(expr.xreplace(waves))).has(sp.I):
            form = form.xreplace({name: f for f, name in waves.items()})
            expr = expr if form.has(sp.core.function.AppliedUndef) else form
    return expr.replace(sp.erf, lambda z: 1 - sp.erfc(z) if sign(z) != -1 else sp.erfc(-z) - 1)


class SignSearch:
    """One search, which remembers what it has tried."""

    def __init__(self) -> None:
        self.attempts = MAX_ATTEMPTS
        self._known: dict[tuple[sp.Expr, bool], Proof | None] = {}

    def prove(
        self, h: sp.Expr, strict: bool, depth: int = MAX_DEPTH, conditions: int = MAX_CONDITIONS
    ) -> Proof | None:
        """Return a proof of h > 0 if strict, and otherwise of h >= 0."""
        if (h, strict) not in self._known:
            self._known[h, strict] = None
            with suppress(GAVE_UP):
                self._known[h, strict] = self._prove(sp.S(h), strict, depth, conditions)
        return self._known[h, strict]

    def _prove(self, h: sp.Expr, strict: bool, depth: int, conditions: int) -> Proof | None:
        if h is sp.oo or (positive(h) if strict else nonnegative(h)):
            return step("signs", "{} {} 0 by the signs of its parts.", h, ">" if strict else ">=")
        if not strict and vanishes(h):
            return step("algebra", "{} reduces to zero by algebra.", h)
        self.attempts -= 1
        if h is -sp.oo or -1 in _seen_signs(h) or self.attempts < 0 or not (depth and conditions):
            return None
        same = partial(self.prove, strict=strict, depth=depth, conditions=conditions - 1)
        if proof := self._by_kink(h, strict, depth):
            return proof
        plain = settled(with_conditions(with_bound_variables(h)))
        if gaps := free_conditions(plain).values():
            return by_cases(plain, min(gaps, key=sp.default_sort_key), same)
        cut, unknown = without_kinks(plain)
        if unknown is not None:
            return by_cases(cut, unknown, same)
        closed, steps = worked_out(cut, exact_value)
        if closed != h:
            return (proof := same(closed)) and steps + proof
        for attempt in self._attempts(h, strict, depth - 1):
            with suppress(GAVE_UP):
                if proof := attempt():
                    return proof
        return None

    def _attempts(self, h: sp.Expr, strict: bool, depth: int) -> Iterator[Callable[[], Proof | None]]:
        symbols = sorted((x for x in h.free_symbols if x.is_Symbol), key=sp.default_sort_key)
        deeper = partial(self.prove, strict=strict, depth=depth)
        if h.has(*_STEPPED):
            yield from (partial(self._by_steps, h, x, strict, depth) for x in symbols if x.is_positive)
        yield partial(self._by_terms if outermost(h) else self._by_factors, h, strict, depth)
        for x in symbols:
            if x.is_integer and x.is_nonnegative and not h.has(sp.Sum):
                charts = [{x: 1 + fresh(nonnegative=True)}] + [{x: sp.S.Zero}] * (not x.is_positive)
                yield partial(on_charts, h, charts, deeper)
            elif not x.is_integer and (x.is_positive or signs(x) == REAL):
                yield from (partial(self._by_slope, g, x, strict, depth, h) for g in _isolated(h, x))
        yield lambda: by_boxes(h, strict, sp.true, EFFORT)[0]
        yield partial(self._by_logarithms, h, strict, depth)
        for x in symbols:
            # Split where the sides meet, since a claim that is tight there is monotone on either side.
            places = [sp.S.One, *(y for y in symbols if y != x and not y.is_integer)]
            gaps = [x - place for place in places if not x.is_integer and vanishes(h.subs(x, place))]
            yield from (partial(by_cases, h, gap, deeper) for gap in gaps + [x] * (not x.is_positive))

    def _by_kink(self, h: sp.Expr, strict: bool, depth: int) -> Proof | None:
        """a - b |z| is at least zero if a - b z and a + b z are, which needs no sign of z."""
        for kink in outermost(h, (sp.Abs, sp.Max, sp.Min)):
            line = line_in(h, kink)
            if (
                line
                and all(map(real, kink.args))
                and nonnegative(line[1] if isinstance(kink, sp.Min) else -line[1])
            ):
                forms = [kink.args[0], -kink.args[0]] if isinstance(kink, sp.Abs) else kink.args
                return self._all(
                    "cases",
                    f"{{}} is one of {len(forms)} forms, and each will do:",
                    kink,
                    [(line[0] + line[1] * form, strict) for form in forms],
                    depth,
                )
        return None

    def _all(
        self, method: str, text: str, value: object, goals: list[tuple[sp.Expr, bool]], depth: int
    ) -> Proof | None:
        whole = NOTHING
        for goal, strict in goals:
            if (proof := self.prove(goal, strict, depth)) is None:
                return None
            whole += proof
        return step(method, text, value, by=whole)

    def _by_terms(self, h: sp.Expr, strict: bool, depth: int) -> Proof | None:
        """A sum or an integral of what is at least zero is so too."""
        totals = outermost(h)
        if len({(t.func, t.limits[0][1:]) for t in totals}) > 1 or not all(map(is_single, totals)):
            return None
        if not (found := merged(h, totals)):
            return None
        rest, total = found
        _, a, b = total.limits[0]
        if not (a is -sp.oo or b is sp.oo or nonnegative(b - a + int(isinstance(total, sp.Sum)))):
            return None
        goals = [(total.function.xreplace(chart), False) for chart in inside(total)] + [(rest, strict)]
        return self._all(
            "terms", "What is under the sign in {} is at least 0, and so is the rest:", total, goals, depth
        )

    def _by_factors(self, h: sp.Expr, strict: bool, depth: int) -> Proof | None:
        factors = [(f, n) for f, n in factored(_in_real_basis(h)) if f != 1]
        goals, side = [], 1
        for factor, power in factors:
            if power % 2 or (strict and power > 0) or not real(factor):
                if len(seen := _seen_signs(factor)) != 1:
                    return None
                goals.append((min(seen) * factor, strict and power > 0))
                side *= min(seen) ** abs(power)
        hard = [goal for goal in goals if not positive(goal[0])]
        if side < 0 or [goal for goal, _ in hard] == [h]:
            return None
        product = sp.Mul(*(f**n for f, n in factors))
        return self._all("signs", "Each factor of {} has one sign:", product, hard, depth + (len(hard) == 1))

    def _by_logarithms(self, h: sp.Expr, strict: bool, depth: int) -> Proof | None:
        """Compare two positive products by their logarithms."""
        terms = sorted(sp.Add.make_args(h), key=lambda term: sign(term) or 0)
        exponents = [power.exp for power in h.atoms(sp.Pow)]
        if [sign(term) for term in terms] != [-1, 1] or not (
            h.has(sp.gamma, sp.exp) or sp.Tuple(*exponents).free_symbols
        ):
            return None
        # The gamma functions are kept out of the rewriting, whose duplication formula would hide their steps.
        masks = {f: sp.Dummy(positive=True) for f in h.atoms(sp.gamma) if positive(*f.args)}
        gap = sp.expand_mul(in_basis((sp.log(terms[1]) - sp.log(-terms[0])).xreplace(masks)))
        gap = gap.xreplace({sp.log(mask): sp.loggamma(*f.args) for f, mask in masks.items()})
        gap = gap.xreplace({mask: f for f, mask in masks.items()})
        return self._all("signs", "In logarithms the difference is {}:", gap, [(gap, strict)], depth)

    def _by_steps(self, h: sp.Expr, x: sp.Symbol, strict: bool, depth: int) -> Proof | None:
        """What falls at each step from x to x + 1 lies above its limit."""
        change = cancelled(in_basis(h - h.xreplace({x: x + 1})))
        if any(f.has(x) for f in change.atoms(*_STEPPED)) or not analytic(h, {x}):
            return None
        if (end := limit_at(h, x, sp.oo)) is None:
            return None
        text = f"{{}} falls from {x.name} to {x.name} + 1, and its limit is at least 0:"
        return self._all("differences", text, h, [(end, False), (change, strict)], depth)

    def _by_slope(self, g: sp.Expr, x: sp.Symbol, strict: bool, depth: int, h: sp.Expr) -> Proof | None:
        """A smooth function is least at an end, or where its slope turns from falling to rising."""
        if not (smooth(g, g.free_symbols) and smooth(slope := slope_of(g, x), g.free_symbols)):
            return None
        slope = worked_out(slope, exact_value)[0]
        ends = [sp.S.Zero if x.is_positive else -sp.oo, sp.oo]
        scaled = NOTHING if g == h else step("monotonicity", "Divided by a positive factor, it is {}.", g)

        def limits(places: list[sp.Expr]) -> Proof | None:
            whole = NOTHING
            for place in places:
                if (value := limit_at(g, x, place)) is None or not (proof := self.prove(value, False, depth)):
                    return None
                whole += step("monotonicity", "Its limit at {} = {} is {}:", x, place, value, by=proof)
            return whole

        # A function that is analytic and not constant has no flat stretch.
        never_flat = g.free_symbols == {x} and not outermost(slope) and seldom_zero(slope)
        if len(seen := _seen_signs(slope)) == 1:
            side = min(seen)
            if start := limits([ends[side < 0]]):
                text = f"{{}} {'rises' if side > 0 else 'falls'} with {x.name}:"
                if proof := self._all(
                    "monotonicity", text, g, [(side * slope, strict and not never_flat)], depth
                ):
                    return scaled + proof + start
        if outermost(slope) or not (both := limits(ends)):
            return None
        turning = [f for f, n in factored(_in_real_basis(slope)) if n % 2 and not sign(f)]
        if (
            len(turning) == 1
            and (never_flat or not strict)
            and len(seen := _seen_signs(slope_of(turning[0], x))) == 1
        ):
            # The slope must go from positive to negative, if it changes at all.
            side = -min(seen)
            others = cancelled(_in_real_basis(slope) / turning[0])
            text = f"The slope of {{}} has the sign of a function that falls with {x.name}; so see the ends:"
            goals = [(side * others, False), (-side * slope_of(turning[0], x), False)]
            if proof := self._all("monotonicity", text, g, goals, depth):
                return scaled + proof + both
        charts = [chart for f in turning if f.has(x) for chart in cover([Condition(f, "==")])]
        if not (real(g) and all(charts)) or (strict and not never_flat):
            return None
        proof = on_charts(g, charts, partial(self.prove, strict=strict, depth=depth))
        text = "{} is least at an end or where its slope {} changes sign:"
        return proof and scaled + step("critical points", text, g, sp.factor(slope), by=proof) + both


def _isolated(h: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Return positive multiples of h in which one function stands alone, so that a derivative removes it."""
    found = []
    functions = [f for f in h.atoms(sp.Function) if f.has(x) and f.free_symbols <= h.free_symbols]
    functions.sort(key=lambda f: (isinstance(f, sp.exp | sp.sin | sp.cos), sp.default_sort_key(f)))
    for f in functions[:2]:
        line = line_in(h, f)
        if line and line[1].has(x) and (side := sign(line[1])) and not isinstance(f, sp.exp):
            rest, whole = line[0], side * f
            for other in functions:
                if inner := line_in(rest, other):
                    rest, whole = inner[0], whole + other * cancelled(inner[1] / (side * line[1]))
            found.append(whole + cancelled(rest / (side * line[1])))
    return [*found, h]


def by_boxes(
    h: sp.Expr, strict: bool, assumption: sp.Basic, effort: int
) -> tuple[Proof | None, Point | None]:
    """Return a proof by subdivision, or a point at which h seems negative. Effort is boxes times parts."""
    boxes, suspect = subdivide(h, strict, assumption, 1 + effort // len(set(sp.preorder_traversal(h))))
    text = "Interval arithmetic gives {} {} 0 on each of {} boxes that cover the domain."
    return step("subdivision", text, h, ">" if strict else ">=", boxes) if boxes else None, suspect
