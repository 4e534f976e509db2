"""The one way to take a derivative, with the conditions under which the result is right."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from .binders import (
    TOTALS,
    Substitution,
    closed,
    line_in,
    mapped,
    outer_scope,
    outermost,
    piecewise,
    replaced,
    substitute,
    total,
)
from .table import ROWS, NoDerivative, nearby

# With more kinks than this, none is tested for a smooth join.
MAX_JOINS = 12
MAX_ORDER = 64
_CONTINUOUS = (sp.Abs, sp.Max, sp.Min)


class NotDifferentiable(ValueError):
    """No rule gives this derivative. The message says why."""


class Kink(NamedTuple):
    """Where `gap` is 0, the rules hold if the branches `join`. At a `corner` there is no derivative.

    If a branch holds at that one point, the rules give its slope, which is `short` of the true one.
    """

    gap: sp.Expr
    join: sp.Basic = sp.false
    corner: sp.Basic = sp.false
    short: sp.Expr = sp.S.Zero


@dataclass(frozen=True)
class Slope:
    """The derivative of `expr` in x.

    `value` comes from the rules, branch by branch and under every sign. It is right off the `kinks`, if near
    the point the derivative of what is under each of the `totals` has an integrable bound.
    """

    expr: sp.Expr
    x: sp.Symbol

    @cached_property
    def _branched(self) -> sp.Expr:
        return _branched(self.expr, self.x)

    @cached_property
    def value(self) -> sp.Expr:
        return _by_rules(self._branched, self.x)

    @property
    def may_jump(self) -> bool:
        """Whether the expression may be worse than kinked."""
        return any(gap.has(self.x) for gap in _jumps(self.expr, self.x))

    @cached_property
    def totals(self) -> list[sp.Expr]:
        """The integrals and infinite sums with x under the sign. NotDifferentiable tells of a jump there."""
        for integral in self.expr.atoms(sp.Integral):
            for gap in _jumps(integral.function, self.x):
                if gap.has(self.x) and gap.has(*integral.variables):
                    raise NotDifferentiable(
                        "a derivative cannot go under an integral whose integrand may jump at a point that "
                        "moves: split the integral there, or write a kink with Max, Min or Abs"
                    )
        moving = (
            part for part in outermost(self.expr, TOTALS) if self.x in outer_scope(part).body.free_symbols
        )
        return [part for part in moving if part.has(sp.Integral) or sp.Tuple(*part.limits).has(sp.oo, -sp.oo)]

    @cached_property
    def kinks(self) -> list[Kink]:
        """The places where a branch ends, but for those that depend on a bound variable."""
        gaps = _gaps(self._branched, self.x)
        free = [gap for gap in gaps if gap.free_symbols <= self.expr.free_symbols]
        found = [self._kink(gap, free) if len(gaps) <= MAX_JOINS else Kink(gap) for gap in free]
        for integral in outermost(self._branched, (sp.Integral,)):
            # Leibniz's rule needs the integrand to be continuous at an end that moves.
            _, (t,), ends = outer_scope(integral)
            edges = (substitute(gap, {t: end}) for end in ends if end.has(self.x) for gap in self._edges(t))
            found += [Kink(gap) for gap in edges if gap.free_symbols <= self.expr.free_symbols]
        return [kink for kink in found if kink.join is not sp.true or kink.short != 0]

    def _edges(self, t: sp.Symbol) -> list[sp.Expr]:
        return [gap for gap in _jumps(self.expr, t) if gap.has(t)]

    def _kink(self, gap: sp.Expr, gaps: list[sp.Expr]) -> Kink:
        """The expression is always one of three forms, so it has their derivative if they share one."""
        x, tests = self.x, {test: _multiple(test, gap) for test in self._branched.atoms(sp.Rel)}
        if not (tests := {test: side for test, side in tests.items() if side}):
            return Kink(gap)
        above, below, on = (
            replaced(self._branched, {test: test.func(side * ratio, 0) for test, ratio in tests.items()})
            for side in (1, -1, 0)
        )
        steps = [above - on, below - on, _by_rules(above - below, x), _by_rules(above - on, x)]
        is_point = False
        if (line := line_in(gap, x)) and line[1].is_Rational:
            is_point = len(gaps) == 1
            on, *steps = (substitute(part, {x: -line[0] / line[1]}) for part in (on, *steps))
            gaps = [substitute(other, {x: -line[0] / line[1]}) for other in gaps if other != gap]
        if on is sp.nan or sp.Tuple(*steps).has(sp.nan, sp.zoo, NoDerivative):
            return Kink(gap, corner=sp.S(on is sp.nan))
        alone = sp.And(*(_differs(other) for other in gaps if other != gap))
        # Elsewhere a side might be 0/0 at the kink, and have a limit that joins.
        plain = all(step.is_polynomial(x) and not step.has(*TOTALS, sp.Piecewise) for step in steps)
        crosses = _differs(_by_rules(gap, x)) if plain and gap.is_polynomial(x) else sp.false
        corner = crosses & sp.Or(*map(_differs, steps[:3]))
        short = steps.pop() if is_point else sp.S.Zero
        return Kink(gap, ~sp.Or(*map(_differs, steps)) & alone, corner & alone, short)

    def guarded(self, corners: bool = False) -> sp.Expr:
        """Return the value, with `NoDerivative` at kinks where it may be wrong, or NaN at `corners`."""
        unknown = NoDerivative(hash(self.expr), *sorted(self.expr.free_symbols, key=sp.default_sort_key))
        guards = (
            piecewise((0, _differs(gap)), (short, join), (sp.nan, corner & corners), (unknown, True))
            for gap, join, corner, short in self.kinks
        )
        return sp.Add(self.value, *guards, *self._guards_of_terms())

    def _guards_of_terms(self) -> Iterator[sp.Expr]:
        for series in outermost(self._branched, (sp.Sum, sp.Product)):
            scope = outer_scope(series)
            term = Slope(scope.body, self.x)
            if (guards := term.guarded() - term.value) != 0:
                if not series.free_symbols <= self.expr.free_symbols:
                    raise NotDifferentiable("a sum with a kink cannot be differentiated under an integral")
                yield total(sp.Sum, guards, (*scope.variables, *scope.outside))


def differentiate(expr: sp.Expr, x: sp.Symbol) -> Slope:
    """Return a derivative with its side conditions. The expression must hold no `Derivative` in x.

    >>> x = sp.Symbol("x", real=True)
    >>> slope = differentiate(abs(x), x)
    >>> slope.value, slope.kinks
    (Piecewise((1, 0 <= x), (-1, True)), [Kink(gap=x, join=False, corner=True, short=0)])
    """
    return Slope(sp.S(expr), x)


def _differs(gap: sp.Expr) -> sp.Basic:
    gap = gap if gap.has(sp.Piecewise, *TOTALS) else sp.expand_mul(gap)
    return sp.S(gap != 0) if gap.is_Rational else sp.Ne(gap, 0, evaluate=False)


def _is_real(z: sp.Expr) -> bool:
    """Tell an argument that is real wherever a comparison of it has a value."""
    return not z.has(sp.I) and all(x.is_real for x in z.free_symbols)


@lru_cache(maxsize=4096)
def _branched(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Write out the kinks in x as branches, and the functions whose definitions have any."""

    def unfolded(node: sp.Basic) -> sp.Basic:
        if not ((row := ROWS.get(type(node))) and node.has(x)):
            return node
        if row.branches and all(map(_is_real, node.args)):
            return row.branches(*node.args)
        if row.definition and not (row.derivative or row.operation):
            form = _branched(row.definition(*node.args), x)
            return form if _gaps(form, x) else node
        return node

    return mapped(expr, unfolded)


def _normal(gap: sp.Expr) -> sp.Expr:
    gap = gap.primitive()[1] if gap.is_Add else gap.as_coeff_Mul()[1]
    return -gap if gap.could_extract_minus_sign() else gap


def _multiple(test: sp.Rel, gap: sp.Expr) -> int:
    """Return the sign of the number that takes a gap to the difference of a condition's sides, or else 0."""
    own = test.lhs - test.rhs
    return 0 if _normal(own) != gap else -1 if own.could_extract_minus_sign() else 1


def _gaps(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Return the functions of x at whose zeros a condition changes or a function jumps."""
    gaps = [test.lhs - test.rhs for test in expr.atoms(sp.Rel)]
    for call in expr.atoms(sp.Function):
        gaps += ROWS[type(call)].jumps(*call.args) if type(call) in ROWS else []
    gaps += [call.args[0] for call in expr.atoms(sp.Abs) if x.is_real]
    moving = {_normal(gap) for gap in gaps if x in gap.free_symbols and not gap.has(sp.oo, -sp.oo)}
    return sorted(moving, key=sp.default_sort_key)


def _jumps(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Return the gaps that are not known to be mere kinks, and the complex arguments that may cross a cut."""
    masked = mapped(
        expr, lambda node: sp.Function("kink")(*node.args) if isinstance(node, _CONTINUOUS) else node
    )
    cuts = [power.base for power in masked.atoms(sp.Pow) if not power.exp.is_integer]
    for call in masked.atoms(sp.Function):
        cuts += row.cuts(*call.args) if (row := ROWS.get(type(call))) and row.cuts else []
    return _gaps(_branched(masked, x), x) + [cut for cut in cuts if cut.has(sp.I)]


@lru_cache(maxsize=16384)
def _by_rules(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    if expr is sp.nan or isinstance(expr, NoDerivative):
        return expr
    if expr == x or not expr.has(x, NoDerivative, sp.nan) or isinstance(expr, sp.CRootOf):
        return sp.S(int(expr == x))
    parts = expr.args
    if expr.is_Add:
        return sp.Add(*(_by_rules(part, x) for part in parts))
    if expr.is_Mul:
        return sp.Add(*(sp.Mul(*parts[:i], _by_rules(z, x), *parts[i + 1 :]) for i, z in enumerate(parts)))
    if expr.is_Pow:
        inner, outer = (_by_rules(part, x) for part in parts)
        if outer == 0:
            return expr.exp * expr.base ** (expr.exp - 1) * inner
        return expr * (outer * sp.log(expr.base) + (inner and expr.exp * inner / expr.base))
    if isinstance(expr, sp.Piecewise):
        return piecewise(*((_by_rules(form, x), test) for form, test in parts))
    return _of_total(expr, x) if isinstance(expr, TOTALS) else _of_call(expr, x)


def _of_total(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    body, (t,), ends = scope = outer_scope(expr)
    inner, moves = _by_rules(body, x), [_by_rules(end, x) for end in ends]
    if not isinstance(expr, sp.Integral) and any(move != 0 for move in moves):
        raise NotDifferentiable(
            f"{x} is in a limit of a {type(expr).__name__}, which has no derivative in it"
        )
    if isinstance(expr, sp.Product):
        return expr * total(sp.Sum, inner / body, (t, *ends))
    edges = zip((-1, 1), ends, moves, strict=True)
    under = closed(expr, scope._replace(body=inner)) if inner != 0 else sp.S.Zero
    return under + sp.Add(
        *(side * move * substitute(body, {t: end}) for side, end, move in edges if move != 0)
    )


def _of_call(call: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Apply the chain rule."""
    row, z = ROWS.get(type(call)), call.args[-1]
    if not (row or isinstance(call, AppliedUndef)):
        raise NotDifferentiable(f"no derivative of {type(call).__name__} is known")
    if isinstance(call, sp.re | sp.im | sp.conjugate | sp.Abs):
        if not x.is_real:
            raise NotDifferentiable(
                f"{call.func} has no complex derivative; declaring the symbols real may help"
            )
        inner = _by_rules(z, x)
        return sp.re(sp.conjugate(z) * inner) / call if isinstance(call, sp.Abs) else call.func(inner)
    if row and row.definition and not row.derivative:
        return _by_rules(row.definition(*call.args), x)
    given = row.derivative(*call.args) if row and row.derivative else ()
    known = [*[None] * len(call.args), *(given if isinstance(given, tuple) else [given])][-len(call.args) :]
    value = sp.S.Zero
    for place, (argument, slope) in enumerate(zip(call.args, known, strict=True)):
        if argument.has(x, NoDerivative):
            if row and slope is None:
                raise NotDifferentiable(f"no derivative of {call.func} in argument {place + 1} is known")
            value += (slope if row else _partial(call.func, place)(*call.args)) * _by_rules(argument, x)
    return value


@cache
def _partial(kind: type, place: int) -> type:
    """Return a partial derivative of an undefined function as another, whatever the order of the steps."""
    name, _, places = kind.__name__.partition("'")
    order = "".join(sorted([*places, chr(ord("1") + place)]))
    real = {"real": True} if getattr(kind, "is_real", None) is True else {}
    return sp.Function(f"{name}'{order}", **real)


def carried_out(expr: sp.Basic, resolve: Callable[[Slope], sp.Expr], lenient: bool = False) -> sp.Basic:
    """Work out the derivatives of an expression that is `with_own_variables`.

    `resolve` deals with the side conditions, and returns the value or raises NotDifferentiable. If `lenient`,
    such a derivative stays as it is.
    """

    def worked(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, Substitution):
            return node
        with suppress(*[NotDifferentiable] * lenient):
            slope, variables, point = node.args
            value = slope.expr
            for x, count in slope.variable_count:
                if not (count.is_Integer and 0 <= count <= MAX_ORDER):
                    raise NotDifferentiable(f"the order of a derivative must be a number up to {MAX_ORDER}")
                for _ in range(count):
                    value = resolve(differentiate(value, x))
            return substitute(value, dict(zip(variables, point, strict=True)))
        return node

    return mapped(expr, worked)


def checked_on_call(slope: Slope) -> sp.Expr:
    """Return a derivative whose evaluation in balls establishes its side conditions, or fails.

    An integrand or term that is enclosed for all x nearby, over its whole range, has the needed bound.
    """
    x = slope.x

    def widened(node: sp.Basic) -> sp.Basic:
        if not isinstance(node, TOTALS):
            return node
        scope = outer_scope(node)
        if not (isinstance(node, sp.Integral) or sp.Tuple(*scope.outside).has(sp.oo, -sp.oo)):
            return node
        return closed(node, scope._replace(body=substitute(scope.body, {x: nearby(x)})))

    return mapped(slope.guarded(), widened) if slope.totals else slope.guarded()
