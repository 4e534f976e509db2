"""Turn relations such as 0 < x < 1 into substitutions, such as x = u/(1 + u) for a new positive symbol u.

Each substitution is a chart. Together the charts reach every point that satisfies the relations, and may
reach more, since a relation that cannot be solved is left out. So what holds on all of them holds there.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, to_dnf

from ...expressions.binders import line_in, substitute
from ..algebra.field import OutOfReach, factored
from .signs import nonnegative, positive, real, sign, signs

Chart = dict[sp.Symbol, sp.Expr]
# An integer with at most this many values takes each in turn.
MAX_LISTED = 40
MAX_RELATIONS = 12
_SERIAL = count(1)


class Condition(NamedTuple):
    """The statement gap > 0, gap >= 0 or gap == 0."""

    gap: sp.Expr
    relation: str = ">"


def fresh(**facts: bool) -> sp.Symbol:
    """Return a new symbol whose name tells it from the others in a proof."""
    return sp.Dummy(f"u{next(_SERIAL)}", **facts)


def restart_names() -> None:
    """Number the new symbols from 1 again, so that a proof does not depend on those before it."""
    global _SERIAL
    _SERIAL = count(1)


def _conditions(relation: Boolean) -> list[Condition]:
    if isinstance(relation, sp.Eq):
        return [Condition(relation.lhs - relation.rhs, "==")]
    if not isinstance(relation, Relational) or isinstance(relation, sp.Ne):
        return []
    gap = relation.gts - relation.lts
    return [] if gap.has(sp.oo, -sp.oo) else [Condition(gap, ">=" if "=" in relation.rel_op else ">")]


def _is_order(relation: Boolean) -> bool:
    return isinstance(relation, Relational) and not isinstance(relation, sp.Eq | sp.Ne)


def charts(assumption: Boolean) -> list[Chart]:
    """Return charts that cover an assumption's points. If it holds nowhere, there are none."""
    if assumption is sp.false:
        return []
    if len(assumption.atoms(Relational)) > MAX_RELATIONS:
        return [{}]
    assumption = assumption.replace(
        lambda r: isinstance(r, sp.Ne) and r.lhs.is_real and r.rhs.is_real,
        lambda r: (r.lhs < r.rhs) | (r.lhs > r.rhs),
    )
    found = []
    for clause in sp.Or.make_args(to_dnf(assumption.to_nnf(simplify=False))):
        relations = sorted(sp.And.make_args(clause), key=sp.default_sort_key)
        ordered = {side for r in relations if _is_order(r) for side in r.args if side.is_Symbol}
        reals = {
            x: sp.Dummy(x.name, **{**x.assumptions0, "real": True}) for x in ordered if x.is_real is None
        }
        found += _after(reals, [c for r in relations for c in _conditions(r)])
    return sorted(found, key=lambda chart: (-len(sp.Tuple(*chart.values()).free_symbols), str(chart)))


def _after(step: Chart, conditions: Iterable[Condition]) -> list[Chart]:
    """Make one substitution, and then those that the remaining conditions ask for."""
    rest = cover([Condition(substitute(c.gap, step), c.relation) for c in conditions])
    new = sp.Tuple(*step.values()).free_symbols - {x for c in conditions for x in c.gap.free_symbols}
    return [
        {x: value for x, value in chart.items() if x not in new or not x.is_Dummy}
        | {x: substitute(value, chart) for x, value in step.items()}
        for chart in rest
    ]


def _own_bounds(x: sp.Symbol) -> list[Condition]:
    if not (x.is_nonnegative or x.is_nonpositive):
        return []
    return [Condition(x if x.is_nonnegative else -x, ">" if x.is_nonzero else ">=")]


def _is_settled(condition: Condition) -> bool | None:
    gap, relation = condition
    if gap.has(sp.nan, sp.zoo):
        return True
    possible, wanted = signs(gap), {">": {1}, ">=": {0, 1}, "==": {0}}[relation]
    if possible and (possible <= wanted or not possible & wanted):
        return possible <= wanted
    return None


def _linear(gap: sp.Expr, x: sp.Expr) -> tuple[int, sp.Expr] | None:
    """Return the sign of the slope and the root, if `gap` is linear in x with a slope of one sign."""
    line = line_in(gap, x)
    return (side, -line[0] / line[1]) if line and (side := sign(line[1])) else None


def _simpler(condition: Condition) -> list[list[Condition]] | None:
    """Return alternatives, one of which holds wherever the condition does, each nearer to linear."""
    gap, relation = condition
    if relation == ">=":
        return None if gap.is_integer else [[Condition(gap)], [Condition(gap, "==")]]
    for kink in sorted(gap.atoms(sp.Abs), key=sp.default_sort_key):
        if real(inner := kink.args[0]):
            return [
                [Condition(side * inner, kind), Condition(gap.xreplace({kink: side * inner}), relation)]
                for side, kind in ((1, ">="), (-1, ">"))
            ]
    if len(gap.free_symbols) == 1 and _linear(gap, *gap.free_symbols):
        return None
    factors = factored(gap)
    side = -1 if sum(power for f, power in factors if sign(f) == -1) % 2 else 1
    unknown = [(f, power) for f, power in factors if not sign(f)]
    if relation == "==" and (len(unknown) > 1 or gap.as_numer_denom()[1].free_symbols):
        return [[Condition(f, "==")] for f, power in unknown if power > 0]
    if len(unknown) != 1 or unknown[0][1] != 1:
        if not unknown or not all(real(f) for f, _ in unknown):
            return None
        (first, power), *others = unknown
        rest = side * sp.Mul(*(f**n for f, n in others))
        if relation == "==":
            return [[Condition(first, "==")]]
        return [[Condition(s * first), Condition(s ** abs(power) * rest)] for s in (1, -1)]
    core = side * unknown[0][0]
    if core != gap and any(_linear(core, x) and not _linear(gap, x) for x in core.free_symbols):
        return [[Condition(core, relation)]]
    return None if any(_linear(core, x) for x in core.free_symbols) else _inverted(core, relation)


def _inverted(gap: sp.Expr, relation: str) -> list[list[Condition]] | None:
    """Solve for the argument of an increasing function, or between the roots of a polynomial."""
    for part in sorted(gap.atoms(sp.exp, sp.log, sp.Pow), key=sp.default_sort_key):
        inner = part.args[0]
        if inner.free_symbols and (line := _linear(gap, part)) and not line[1].has(*inner.free_symbols):
            side, level = line
            if isinstance(part, sp.log) and positive(inner) and real(level):
                return [[Condition(side * (inner - sp.exp(level)), relation)]]
            if isinstance(part, sp.exp) and real(inner) and positive(level):
                return [[Condition(side * (inner - sp.log(level)), relation)]]
            if part.is_Pow and nonnegative(inner) and positive(part.exp, level):
                return [[Condition(side * (inner - level ** (1 / part.exp)), relation)]]
    x, *others = gap.free_symbols
    if others or not x.is_real or not gap.is_polynomial(x):
        return None
    polynomial = sp.Poly(gap, x)
    if not polynomial.domain.is_ZZ and not polynomial.domain.is_QQ:
        return None
    roots = polynomial.real_roots()  # simple, since the polynomial is irreducible
    if relation == "==":
        return [[Condition(x - root, "==")] for root in roots]
    return [
        [Condition(x - root) for root in roots[:i][-1:]] + [Condition(root - x) for root in roots[i : i + 1]]
        for i in range(len(roots) + 1)
        if polynomial.LC() * (-1) ** (len(roots) - i) > 0
    ]


def cover(conditions: list[Condition]) -> list[Chart]:
    """Return charts that reach every point at which all the conditions hold."""
    settled = {condition: _is_settled(condition) for condition in conditions}
    if False in settled.values():
        return []
    conditions = [c for c, known in settled.items() if known is None and c.gap.free_symbols]
    for condition in conditions:
        with suppress(OutOfReach):
            if (alternatives := _simpler(condition)) is not None:
                others = [c for c in conditions if c != condition]
                return [chart for alternative in alternatives for chart in cover(others + alternative)]
    symbols = sorted({x for c in conditions for x in c.gap.free_symbols}, key=sp.default_sort_key)
    symbols = [x for x in symbols if x.is_Symbol]
    for condition in conditions:
        for x in sorted(symbols, key=lambda x: bool(x.is_integer)) if condition.relation == "==" else ():
            if line := _linear(condition.gap, x):
                if x.is_integer and line[1].is_integer is False:
                    return []
                return _after({x: line[1]}, [c for c in conditions if c != condition] + _own_bounds(x))
    conditions = [c for c in conditions if c.relation != "=="]
    options = [option for x in symbols if (option := _bounds(x, conditions))]
    if not options:
        return cover(conditions[:-1]) if conditions else [{}]
    # A symbol that is bounded on one side only, and by few bounds, gives the plainest chart.
    x, lower, upper = min(
        options, key=lambda o: (bool(o[0].is_integer), bool(o[1] and o[2]), len(o[1] + o[2]))
    )
    found = _between(x, lower, upper, [c for c in conditions if not c.gap.has(x)])
    if not x.is_integer and any(bound.relation == ">=" for bound in _own_bounds(x)):
        found += _after({x: sp.S.Zero}, conditions)
    return found


def _bounds(x: sp.Symbol, conditions: list[Condition]) -> tuple[sp.Symbol, list, list] | None:
    """Return x with its lower and its upper bounds, which are strict unless x is an integer."""
    found: dict[int, list[sp.Expr]] = {1: [], -1: []}
    if not any(c.gap.has(x) for c in conditions):
        return None
    for gap, relation in conditions + _own_bounds(x):
        if gap.has(x):
            if not (line := _linear(gap, x)):
                return None
            side, root = line
            if x.is_integer:
                if not (root.is_integer or root.is_Rational):
                    return None
                root = side * (sp.floor(side * root) + 1 if relation == ">" else sp.ceiling(side * root))
            found[side].append(root)
    return x, found[1], found[-1]


def _between(x: sp.Symbol, lower: list[sp.Expr], upper: list[sp.Expr], rest: list[Condition]) -> list[Chart]:
    def tightest(bounds: list[sp.Expr], side: int) -> sp.Expr | None:
        best = next(iter(bounds), None)
        for bound in bounds[1:]:
            best = bound if sign(side * (bound - best)) == 1 else best
        return best

    low, high = tightest(lower, 1), tightest(upper, -1)
    # Every lower bound lies below every upper one.
    rest = rest + [Condition(b - a, ">=" if x.is_integer else ">") for a in lower for b in upper]
    if x.is_integer:
        if low is not None and high is not None and (high - low).is_Integer and high - low < MAX_LISTED:
            return [chart for i in range(high - low + 1) for chart in _after({x: low + i}, rest)]
        step = fresh(integer=True, nonnegative=True)
        return _after({x: high - step if low is None else low + step}, rest)
    u = fresh(positive=True)
    return _after(
        {x: high - u if low is None else low + u if high is None else (low + high * u) / (1 + u)}, rest
    )
