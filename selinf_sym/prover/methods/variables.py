"""Other variables for an integral: a monotone change, and the folds of a line or of a turn."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from ...expressions.binders import outer_scope, substitute, total
from ..algebra.basis import in_basis, range_facts
from ..algebra.field import cancelled
from ..algebra.zero import vanishes
from ..claim import GAVE_UP
from ..conditions.regularity import analytic
from ..conditions.signs import nonnegative, positive, real, sign
from ..conditions.slopes import slope_of
from ..conditions.totals import at_the_ends, converges, has_plain_range
from ..ledger import Line, Rewrite, require, rewritten

Steps = tuple[Rewrite, ...]

MAX_QUARTERS = 8
V = sp.Dummy("v", positive=True)
_ANY_V = sp.Dummy("v", real=True)


def first_valid(candidates: Iterable[Steps]) -> Steps:
    """Return the first list of rewrites that passes its checks, or an empty one."""
    with suppress(GAVE_UP):
        for steps in filter(None, candidates):
            with suppress(GAVE_UP):
                rewritten(steps[0].part, steps)
                return steps
    return ()


@dataclass(frozen=True)
class NewVariable(Rewrite):
    """The old variable is `old`, a monotone function of v between `ends`. If `tidy`, use few functions."""

    v: sp.Symbol
    old: sp.Expr
    ends: tuple[sp.Expr, sp.Expr]
    tidy: bool = False

    def value(self) -> tuple[sp.Expr, Line]:
        (f, (t,), ends), v = outer_scope(self.part), self.v
        frame, slope = total(sp.Integral, v, (v, *self.ends)), cancelled(slope_of(self.old, v))
        require(
            isinstance(self.part, sp.Integral) and v not in self.part.free_symbols and has_plain_range(frame)
        )
        require(
            range_facts(frame, outer_scope(frame), 0).keys() >= {"real", *["positive"] * bool(v.is_positive)}
        )
        require(v.assumptions0 in (V.assumptions0, _ANY_V.assumptions0))
        # A straight line may run anywhere in the plane.
        require(not slope.has(v) or (analytic(self.old, {v}) and real(self.old) and sign(slope)))
        images = at_the_ends(self.old, frame)
        sides = [side for side in (1, -1) if images and all(map(_is_same, images[::side], ends))]
        require(sides)
        body = sides[0] * substitute(f, {t: self.old}) * slope
        value = total(sp.Integral, in_basis(body) if self.tidy else body, (v, *self.ends))
        return value, Line("algebra", "With {} = {}, the integral is {}.", t, self.old, value)


def _is_same(a: sp.Expr, b: sp.Expr) -> bool:
    return a == b or (not (a.is_infinite or b.is_infinite) and vanishes(a - b))


@dataclass(frozen=True)
class Folded(Rewrite):
    """Fold the whole line at 0."""

    def value(self) -> tuple[sp.Expr, Line]:
        f, (t,), ends = outer_scope(self.part)
        require(isinstance(self.part, sp.Integral) and ends == [-sp.oo, sp.oo] and converges(self.part))
        require(V not in self.part.free_symbols)
        value = total(sp.Integral, substitute(f, {t: V}) + substitute(f, {t: -V}), (V, 0, sp.oo))
        return value, Line("algebra", "With v for |{}|, the integral is {}.", t, value)


@dataclass(frozen=True)
class Quarters(Rewrite):
    """Fold a function of sin(t) and cos(t) onto a quarter turn, with |cot(t)| or |sin(t)| for t."""

    function: type

    def value(self) -> tuple[sp.Expr, Line]:
        f, (t,), (a, b) = outer_scope(self.part)
        require(
            isinstance(self.part, sp.Integral) and converges(self.part) and V not in self.part.free_symbols
        )
        first, last = 2 * a / sp.pi, 2 * b / sp.pi
        if not (first.is_Integer and last.is_Integer and 0 < last - first <= MAX_QUARTERS):
            require((a == 0 or positive(a)) and positive(b - a) and nonnegative(1 - last))
            first, last = 0, 1
        else:
            a, b = sp.S.Zero, sp.pi / 2
        if self.function is sp.cot:
            sine, ends = 1 / sp.sqrt(1 + V**2), (sp.cot(b), sp.oo if a == 0 else sp.cot(a))
            cosine, slope = V * sine, sine**2
        else:
            sine, cosine, ends = V, sp.sqrt(1 - V**2), (sp.sin(a), sp.sin(b))
            slope = 1 / cosine
        parts = []
        for quarter in range(first, last):
            s, c = sine * (-1) ** (quarter // 2 % 2), cosine * (-1) ** ((quarter + 1) // 2 % 2)
            ratios = {sp.sin: s, sp.cos: c, sp.tan: s / c, sp.cot: c / s, sp.sec: 1 / c, sp.csc: 1 / s}
            parts.append(sp.expand_trig(f).xreplace({kind(t): value for kind, value in ratios.items()}))
        require(t != V and not any(part.has(t) for part in parts))
        value = total(sp.Integral, sp.Add(*parts) * slope, (V, *ends))
        return value, Line("algebra", "With v for |{}|, the integral is {}.", self.function(t), value)


def _changes(integral: sp.Integral) -> Iterator[Rewrite]:
    f, (t,), (a, b) = outer_scope(integral)
    if not has_plain_range(integral):
        yield NewVariable(integral, V, a + (b - a) * V, (sp.S.Zero, sp.S.One))
        return
    moving = [part for part in f.atoms(sp.Function) if part.has(t)]
    if any(isinstance(part, TrigonometricFunction) for part in moving):
        yield from (Quarters(integral, function) for function in (sp.cot, sp.sin))
    if any(isinstance(part, sp.exp | HyperbolicFunction) for part in moving):
        for change in first_valid(
            [(NewVariable(integral, V, sp.log(V), (sp.exp(a), sp.exp(b)), tidy=True),)]
        ):
            body = rewritten(integral, [change])[0].function
            yield from [change] * bool(body.is_polynomial(sp.log(V)) or not body.has(sp.log(V)))
    insides = [e.args[0] for e in f.atoms(sp.exp)]
    insides += [p.base for p in f.atoms(sp.Pow) if p.base.is_Add and not p.exp.is_integer]
    powers = {p.exp for inner in insides for p in in_basis(inner).atoms(sp.Pow) if p.base == t}
    powers -= {-c for c in powers if positive(c)}
    if t.is_positive and len(powers) == 1 and (side := sign(c := powers.pop())):
        low, high = (end**c if end != 0 or side > 0 else sp.oo for end in (a, b)[::side])
        yield NewVariable(integral, V, V ** (1 / c), (low, high))
    if t.is_positive and any(power.has(sp.log(t)) for power in f.atoms(sp.exp)):
        low, high = (-sp.oo if end == 0 else sp.log(end) for end in (a, b))
        yield NewVariable(integral, _ANY_V, sp.exp(_ANY_V), (low, high))
    if a.is_infinite and b.is_infinite:
        yield Folded(integral)
    elif (a, b) not in ((0, sp.oo), (0, 1)):
        old = b - V if a.is_infinite else a + V if b.is_infinite else a + (b - a) * V
        yield NewVariable(
            integral, V, old, (sp.S.Zero, sp.oo if a.is_infinite or b.is_infinite else sp.S.One)
        )


@lru_cache(maxsize=512)
def _variants(integral: sp.Integral) -> list[tuple[sp.Integral, Steps]]:
    found: list[tuple[sp.Integral, Steps]] = []
    with suppress(GAVE_UP):
        for change in _changes(integral):
            found += [(rewritten(integral, [change])[0], (change,))] if first_valid([(change,)]) else []
    return found


def variants(integral: sp.Integral) -> Iterator[tuple[sp.Integral, Steps]]:
    """Yield an integral, and equal ones in other variables, each with the step that leads to it."""
    f, (t,), (a, b) = outer_scope(integral)
    # In terms of exp(i t), a root of a trigonometric function has no plain sign.
    roots = [power.base for power in f.atoms(sp.Pow) if not power.exp.is_integer]
    if not any(wave.has(t) for root in roots for wave in root.atoms(TrigonometricFunction)):
        yield integral, ()
    if a is not sp.oo and b is not -sp.oo:
        yield from _variants(integral)
