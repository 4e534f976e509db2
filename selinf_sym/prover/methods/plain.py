"""The steps that need no search: algebra, the plain form of a goal, and a list of rewrites."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from ...expressions.binders import Substitution, mapped, replaced, substitute, with_own_variables
from ...expressions.derivatives import carried_out
from ...expressions.table import with_conditions
from ..algebra.basis import range_facts
from ..algebra.zero import vanishes
from ..conditions.signs import nonzero, real, signs
from ..conditions.slopes import slope_of
from ..conditions.totals import justified
from ..ledger import Argument, Certificate, Goal, Line, Rewrite, require, rewritten


class Equivalence(Certificate):
    """A step that serves an identity and an inequality alike."""

    relations = ("=", ">", ">=")


class Algebra(Certificate):
    relations = ("=", ">=")

    def check(self, goal: Goal) -> Argument:
        require(vanishes(goal.expr))
        yield Line(
            "algebra",
            "{} reduces to zero by algebra." if goal.expr != 0 else "The sides are the same.",
            goal.expr,
        )


def by_algebra(goal: Goal) -> Iterator[Certificate]:
    yield Algebra()


def free_conditions(expr: sp.Expr) -> dict[sp.Rel, sp.Expr]:
    """Return the conditions that hold no bound variable, each with the difference of its sides."""
    tests = expr.atoms(sp.Rel)
    free = expr.free_symbols if tests else set()
    return {c: sp.expand_mul(c.lhs - c.rhs) for c in tests if c.free_symbols <= free}


def settled(expr: sp.Expr) -> sp.Expr:
    """Return an expression without the conditions that the signs of their sides decide."""
    decided = {}
    for condition, gap in free_conditions(expr).items():
        if len(outcomes := {condition.func(side, 0) for side in signs(gap) or ()}) == 1:
            decided[condition] = outcomes.pop()
    return settled(replaced(expr, decided)) if decided else expr


def _along_a_symbol(node: sp.Basic) -> sp.Basic:
    """Take a derivative at x = v(u) as one in u over v', so that the range of u tells what is near."""
    if not (isinstance(node, Substitution) and len(node.args[1]) == 1 and node.has(sp.Integral, sp.Sum)):
        return node
    slope, (x,), (v,) = node.args
    for u in sorted(v.free_symbols - slope.free_symbols - {v}, key=sp.default_sort_key):
        if (
            u.is_positive
            and not u.is_rational
            and slope.derivative_count.is_Integer
            and nonzero(slope_of(v, u))
        ):
            form = substitute(slope.expr, {x: v})
            for _ in range(slope.derivative_count):
                form = sp.Derivative(form, u) / slope_of(v, u)
            return form
    return node


@lru_cache(maxsize=1024)
def differentiated(expr: sp.Expr) -> sp.Expr:
    """Carry out the derivatives whose side conditions can be shown."""
    expr = carried_out(with_own_variables(expr, range_facts), justified, lenient=True)
    if expr.has(Substitution) and (moved := mapped(expr, _along_a_symbol)) is not expr:
        return differentiated(moved)
    return with_own_variables(expr, range_facts)


@lru_cache(maxsize=1024)
def plain_form(expr: sp.Expr) -> sp.Expr:
    """Do that, and write the kinks as conditions."""
    return settled(with_conditions(differentiated(expr), real))


@dataclass(frozen=True)
class Plain(Equivalence):
    kinks: bool

    def check(self, goal: Goal) -> Argument:
        yield Goal((plain_form if self.kinks else differentiated)(goal.expr), goal.relation)


def by_plain_form(goal: Goal, kinks: bool = True) -> Iterator[Certificate]:
    if (plain_form if kinks else differentiated)(goal.expr) != goal.expr:
        yield Plain(kinks)


@dataclass(frozen=True)
class Rewritten(Equivalence):
    rewrites: tuple[Rewrite, ...]

    def check(self, goal: Goal) -> Argument:
        expr, lines = rewritten(goal.expr, self.rewrites)
        yield from lines
        yield Goal(expr, goal.relation)
