"""Show that h = 0 because it obeys a linear differential equation or recurrence, and starts at zero.

With an integral or a sum in h, the equation comes from creative telescoping.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from ..algebra.basis import in_basis, range_facts
from ..algebra.contiguous import align_sums
from ..algebra.field import OutOfReach, cancelled, factored
from ..algebra.zero import vanishes
from ..certificate import NOTHING, Proof, Prove, step
from ..conditions.cases import is_undefined
from ..conditions.regularity import continuous_symbols, seldom_zero
from ..conditions.signs import line_in, nonnegative, nonzero, positive
from ..conditions.slopes import slope_of
from ..conditions.totals import Total, closure, is_single, limit_at, outermost, smooth
from .integrals import across, substitutions
from .sums import between_ends, in_gammas
from .telescoping import Certificate, dependence, telescope

MAX_ORDER = 3
# A recurrence may fail for this many first values, which are then proved one by one.
MAX_EXCEPTIONS = 3
MAX_STARTING_ORDER = 6


class Split(NamedTuple):
    """The expression as rest + part, where an equation is sought for the part."""

    rest: sp.Expr
    part: sp.Expr
    change: Proof = NOTHING


def merged(expr: sp.Expr, totals: list[Total]) -> tuple[sp.Expr, Total] | None:
    """Write an expression that is linear in some totals over one range as a rest plus one total."""
    variable, *ends = totals[0].limits[0]
    index = sp.Dummy(variable.name, dummy_index=999, **range_facts(totals[0]))
    body = sp.S.Zero
    for total in totals:
        if not (line := line_in(expr, total)) or line[1].has(sp.Integral, sp.Sum):
            return None
        expr, body = line[0], body + line[1] * total.function.xreplace({total.variables[0]: index})
    return expr, totals[0].func(body, (index, *ends))


def _splits(h: sp.Expr, x: sp.Symbol) -> Iterator[Split]:
    totals = [total for total in outermost(h) if x in total.free_symbols]
    for first in {(total.func, total.limits[0][1:]): total for total in totals[::-1]}.values():
        alike = [
            total
            for total in totals
            if (total.func, total.limits[0][1:]) == (first.func, first.limits[0][1:])
        ]
        if all(map(is_single, alike)) and (found := merged(h, alike)):
            rest, total = found
            k, a, b = total.limits[0]
            if isinstance(total, sp.Integral):
                yield from (
                    Split(rest, *other) for other in substitutions(total) if not other[0].limits[0].has(x)
                )
            else:
                j = sp.Dummy(k.name, dummy_index=998, integer=True, nonnegative=True)
                total = sp.Sum(total.function.xreplace({k: a + j}), (j, 0, b - a)) if a.has(x) else total
                yield Split(rest, in_gammas(total))
    if not totals:
        terms = sp.Add.make_args(h)
        special = [
            f
            for f in h.atoms(sp.Function)
            if f.has(x) and not isinstance(f, sp.exp | sp.gamma | sp.factorial)
        ]
        for function in sorted(
            special, key=lambda f: ("elementary" in type(f).__module__, sp.default_sort_key(f))
        )[:2]:
            part = sp.Add(*(term for term in terms if term.has(function)))
            yield Split(h - part, part)


def _equation(part: sp.Expr, x: sp.Symbol) -> tuple[Certificate, list[sp.Expr]] | None:
    """Return the certificate of lowest order, and the derivatives or shifts in x that it combines."""
    images = [part.function if isinstance(part, Total) else part]
    for _ in range(MAX_ORDER):
        images.append(images[-1].xreplace({x: x + 1}) if x.is_integer else slope_of(images[-1], x))
        if isinstance(part, Total):
            found = telescope(tuple(images), *part.variables, isinstance(part, sp.Sum))
        else:
            found = dependence(tuple(images), x)
        if found:
            return found, images[: len(found.coefficients)]
    return None


def _boundary(found: Certificate, part: sp.Expr, chart: dict) -> sp.Expr | None:
    if isinstance(part, sp.Sum):
        return between_ends(found.terms, part, chart)
    if isinstance(part, sp.Integral):
        return across(sp.Add(*found.terms).xreplace(chart), part.xreplace(chart))
    return sp.S.Zero


def _stated(method: str, split: Split, found: Certificate, images: list[sp.Expr], right: sp.Expr) -> Proof:
    left = sp.Add(*(sp.factor(c) * image for c, image in zip(found.coefficients, images, strict=True)))
    right = sp.S.Zero if vanishes(right) else right
    proof = split.change + step(method, "y = {} obeys {} = {}.", split.part, left, right)
    if isinstance(split.part, Total):
        t = split.part.variables[0]
        change = "G({0} + 1) - G({0})" if isinstance(split.part, sp.Sum) else "dG/d{0}"
        text = f"With what is under the sign for y, the left side is {change}, for the certificate G = {{1}}."
        proof += step(method, text, t, sp.Add(*found.terms))
    return proof


def _all_zero(method: str, values: dict[str, sp.Expr], prove: Prove) -> Proof | None:
    whole = NOTHING
    for name, value in values.items():
        if (proof := prove(value)) is None:
            return None
        whole += step(method, "{} is zero:", name, by=proof)
    return whole


def _starts(h: sp.Expr, x: sp.Symbol) -> Iterator[tuple[str, sp.Expr]]:
    """Yield the values and limits of a smooth expression at the plainest places."""
    for place in map(sp.S, (0, 1, sp.oo) if x.is_nonnegative else (0, -sp.oo, sp.oo)):
        is_limit = place.is_infinite or (place == 0 and x.is_positive)
        value = limit_at(h, x, place) if is_limit else h.subs(x, place)
        if value is not None and smooth(value):
            yield f"Its {'limit' if is_limit else 'value'} at {x.name} = {place}", value


def _functions(expr: sp.Expr, x: sp.Symbol) -> int:
    return sum(f.has(x) and not isinstance(f, sp.exp) for f in cancelled(in_basis(expr)).atoms(sp.Function))


def by_derivative(h: sp.Expr, x: sp.Symbol, prove: Prove) -> Proof | None:
    """Show that h, or h over its plainest term, is constant in x, and that the constant is zero."""
    plainest = min(
        sp.Add.make_args(h), key=lambda term: (not term.has(x), sp.count_ops(term), sp.default_sort_key(term))
    )
    has_totals = bool(outermost(h))
    scalable = not has_totals and plainest.has(x) and nonzero(plainest)
    for g in [h, sp.Add(*(term / plainest for term in sp.Add.make_args(h)))] if scalable else [h]:
        if not (smooth(g, {x}) and smooth(slope := slope_of(g, x), {x})):
            continue
        if not (has_totals or vanishes(slope) or _functions(slope, x) < _functions(g, x)):
            continue
        starts = sorted(_starts(g, x), key=lambda start: not vanishes(start[1]))
        if starts and (flat := prove(slope)):
            for name, value in starts:
                if start := _all_zero("derivative", {name: value}, prove):
                    text = "{} is smooth in {}, and its derivative is zero:"
                    return step("derivative", text, "The difference" if g is h else g, x, by=flat) + start
    return None


def _free_orders(
    coefficients: list[sp.Expr], x: sp.Symbol, start: int, is_analytic: bool
) -> tuple[list[int], int] | None:
    """Return the derivatives at a point that an equation leaves free, and how many must exist there.

    They are the whole roots of the indicial polynomial. Without analyticity, the point must be ordinary or
    regular singular, and no solution may fall faster than the derivatives can tell.
    """
    y, rho = sp.Dummy(), sp.Dummy()
    if not all(c.is_polynomial(x) for c in coefficients):
        return None
    lowest = {
        i: sp.Poly(c.xreplace({x: start + y}), y).terms()[-1] for i, c in enumerate(coefficients) if c != 0
    }
    excess = min(power - i for i, ((power,), _) in lowest.items())
    leading = {i: c for i, ((power,), c) in lowest.items() if power - i == excess}
    needed = len(coefficients) - 1
    if not seldom_zero(leading[max(leading)]) or not (is_analytic or needed in leading):
        return None
    free = []
    for factor, _ in factored(sp.Add(*(c * sp.ff(rho, i) for i, c in leading.items()))):
        line = line_in(factor, rho)
        if not factor.has(rho) or (line and positive(line[0] / line[1])):
            continue
        if line and (root := -line[0] / line[1]).is_Rational:
            free += [int(root)] * root.is_Integer
            needed = max(needed, int(sp.ceiling(root)))
        elif not (is_analytic and set(continuous_symbols(factor)) == factor.free_symbols):
            return None
    return (sorted(free), needed) if needed <= MAX_STARTING_ORDER else None


def _initial_values(h: sp.Expr, x: sp.Symbol, coefficients: list[sp.Expr]) -> Iterator[dict[str, sp.Expr]]:
    """Yield sets of values whose vanishing makes zero the only solution."""
    is_analytic = not h.has(sp.Integral, sp.Sum, AppliedUndef)
    singular = [factor for factor, _ in factored(coefficients[-1]) if not nonzero(factor)]
    for start in 0, 1:
        if not is_analytic and not all(f == x - start or (not f.has(x) and seldom_zero(f)) for f in singular):
            continue
        if orders := _free_orders(coefficients, x, start, is_analytic):
            (free, needed), closed = orders, closure(x) if start == 0 else x
            extended = h.xreplace({x: closed})
            inner = (slope_of(total, closed, i + 1) for total in outermost(extended) for i in range(needed))
            if smooth(extended, {closed}) and all(smooth(slope, {closed}) for slope in inner):
                slopes = {i: slope_of(h, x, i) for i in free}
                values = {i: f.subs(x, start) for i, f in slopes.items()}
                values |= {
                    i: limit_at(slopes[i], x, sp.S.Zero)
                    for i in free
                    if not start and is_undefined(values[i])
                }
                if all(value is not None and smooth(value) for value in values.values()):
                    yield {
                        f"At {x.name} = {start}, derivative {i} of the difference": values[i] for i in free
                    }


def by_differential_equation(h: sp.Expr, x: sp.Symbol, prove: Prove) -> Proof | None:
    """Show that both sides obey one linear differential equation in x, with the same initial values."""
    method = "differential equation"
    for split in _splits(h, x):
        rest, part, _ = split
        if not (smooth(rest, {x}) and smooth(part, {x}) and (equation := _equation(part, x))):
            continue
        found, images = equation
        orders = range(len(images))
        if not all(smooth(slope_of(rest, x, i), {x}) and smooth(slope_of(part, x, i), {x}) for i in orders):
            continue
        if (right := _boundary(found, part, {})) is None:
            continue
        starts = list(_initial_values(rest + part, x, found.coefficients))
        goal = right + sp.Add(*(c * slope_of(rest, x, i) for i, c in enumerate(found.coefficients)))
        if starts and smooth(goal) and (same := prove(goal)):
            for values in starts:
                if start := _all_zero(method, values, prove):
                    slopes = [sp.Symbol("y" + "'" * i) for i in orders]
                    stated = _stated(method, split, found, slopes, right)
                    return (
                        stated + step(method, "So does {}, as a function of {}:", -rest, x, by=same) + start
                    )
    return None


def _later_terms(part: sp.Expr, n: sp.Symbol, i: int) -> sp.Expr | None:
    """Return the terms that a sum gains when n rises by i."""
    if not isinstance(part, sp.Sum) or (last := part.limits[0][2]) is sp.oo:
        return sp.S.Zero
    if not ((gain := slope_of(last, n)).is_Integer and 0 <= gain <= MAX_ORDER):
        return None
    term = part.function.xreplace({n: n + i})
    return sp.Add(*(term.xreplace({part.variables[0]: last + j + 1}) for j in range(gain * i)))


def by_recurrence(h: sp.Expr, n: sp.Symbol, prove: Prove) -> Proof | None:
    """Show that both sides obey one linear recurrence in n, with the same first values."""
    least, m = int(bool(n.is_positive)), sp.Dummy("m", dummy_index=997, integer=True, nonnegative=True)
    m = sp.Dummy("m", integer=True, nonnegative=True) if h.has(m) else m
    for split in _splits(h, n):
        rest, part, _ = split
        late = {n: m + least + MAX_EXCEPTIONS}
        if not smooth(part.xreplace(late)) or not (equation := _equation(part, n)):
            continue
        found, images = equation
        for first in range(least, least + MAX_EXCEPTIONS + 1):
            chart = {n: m + first}
            if not (
                seldom_zero(found.coefficients[-1].xreplace(chart))
                and smooth(rest.xreplace(chart))
                and smooth(part.xreplace(chart))
            ):
                continue
            gained = [_later_terms(part, n, i) for i in range(len(images))]
            if None in gained or (right := _boundary(found, part, chart)) is None:
                continue
            right = right.xreplace({m: n - first}) + sp.Add(
                *(c * g for c, g in zip(found.coefficients, gained, strict=True))
            )
            goal = right + sp.Add(*(c * rest.xreplace({n: n + i}) for i, c in enumerate(found.coefficients)))
            if not smooth(goal.xreplace(chart)):
                continue
            values = {
                f"At {n.name} = {i}, the difference": h.subs(n, i)
                for i in range(least, first + len(images) - 1)
            }
            values = {
                name: v
                for i, (name, v) in enumerate(values.items(), least)
                if i >= first or not is_undefined(v)
            }
            if (same := prove(goal.xreplace(chart))) and (start := _all_zero("recurrence", values, prove)):
                shifts = [sp.Function("y")(n + i) for i in range(len(images))]
                stated = _stated("recurrence", split, found, shifts, right)
                return (
                    stated
                    + step("recurrence", "So does {}, from {} = {} on:", -rest, n, first, by=same)
                    + start
                )
            break
    return None


def by_induction(h: sp.Expr, n: sp.Symbol, prove: Prove) -> Proof | None:
    """Show that rest + c Sum(f(j), (j, first, last)) = 0 by its last term, where f is free of n."""
    with suppress(OutOfReach):
        h = align_sums(h)
        totals = outermost(h)
        if not totals or len({(type(total), *(limit[1:] for limit in total.limits)) for total in totals}) > 1:
            return None
        if not (
            all(map(is_single, totals)) and isinstance(totals[0], sp.Sum) and (found := merged(h, totals))
        ):
            return None
        rest, total = found
        j, first, last = total.limits[0]
        count, m = last - first + 1, sp.Dummy("m", integer=True, nonnegative=True)
        if first.has(n) or not (
            (slope := slope_of(count, n)).is_Rational and slope != 0 and nonnegative(count)
        ):
            return None
        least = count.subs(n, 1 if n.is_integer and n.is_positive else 0)
        if not (n.is_nonnegative and slope > 0 and least.is_Integer and 0 <= least <= 400):
            least = 0
        counted = {n: sp.expand(n + (least + m - count) / slope)}
        summand = total.function.subs(counted)
        scale = sp.Mul(*(f**power for f, power in factored(in_basis(summand)))).as_independent(
            j, as_Add=False
        )[0]
        term, closed = summand / scale, -rest.subs(counted) / scale
        if not nonzero(scale) or cancelled(in_basis(term)).has(m) or not smooth(closed):
            return None
        values = {
            f"With {least} terms, the difference": closed.subs(m, 0)
            - sum(term.subs({m: 0, j: first + i}) for i in range(least)),
            "Its change from one more term": closed.subs(m, m + 1) - closed - term.subs(j, first + least + m),
        }
        if proof := _all_zero("induction", values, prove):
            return step("induction", "By induction on the number of terms of {}.", total) + proof
    return None
