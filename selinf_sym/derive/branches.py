"""Prove that a formula equals its definition on every path that a kernel can take through it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import sympy as sp

from .. import symbolic
from ..precision.primitives import midpoint, spell_out
from .notation import listed, rebuilt, substitute

_BINDERS = (sp.Integral, sp.Sum, sp.Product, sp.Limit, sp.Subs)

Conditions = tuple[Any, ...]


class StepFailed(Exception):
    """A step of a derivation is false, or could not be proved."""


def is_switch(node: Any) -> bool:
    """Tell a Piecewise whose conditions are judged on rounded values, so that its forms must be equal."""
    return isinstance(node, sp.Piecewise) and any(case.cond.has(midpoint) for case in node.args)


def cases(node: sp.Piecewise) -> list[tuple[sp.Expr, Conditions]]:
    """Return each form of a Piecewise, with the conditions under which it is the one taken."""
    found = []
    earlier: list[Any] = []
    for form, test in node.args:
        found.append((form, tuple(part for both in (*earlier, test) for part in sp.And.make_args(both))))
        earlier.append(sp.Not(test).to_nnf(simplify=False) if test != sp.true else sp.false)
    return [(form, tuple(test for test in tests if test != sp.true)) for form, tests in found]


class Proofs:
    """What one page has proved. Later steps use the closed forms of its integrals, sums and limits."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._proved: set[Any] = set()
        self._closed_forms: list[tuple[sp.Expr, sp.Expr, Conditions]] = []

    def equality(self, what: str, sides: Iterable[sp.Expr], assume: Conditions) -> None:
        """Prove two sides equal, in each branch of either, or raise StepFailed."""
        both = sp.Tuple(*sides)
        if (node := _branching(both)) is not None:
            for form, tests in cases(node):
                taken = (*assume, *map(spell_out, tests))
                branch = self._at_point(_chosen(both, node, form), taken)
                with suppress(symbolic.EmptyDomain):
                    self.equality(f"{what}, where {sp.And(*tests)},", branch, taken)
            return
        lhs, rhs = (self._one_form(what, side, assume) for side in both)
        self._identity(what, lhs, rhs, assume)

    def inequality(self, what: str, claim: Any, assume: Conditions) -> None:
        """Prove an inequality, or raise StepFailed."""
        for part in sp.And.make_args(claim):
            if part.is_Relational:
                sides = (self._closed(self._one_form(what, side, assume), assume) for side in part.args)
                part = part.func(*sides, evaluate=False)
            if (part, assume) in self._proved:
                continue
            if (verdict := symbolic.check_inequality(part, **self._options(assume))) != "proved":
                raise _failure(what, verdict, part)
            self._proved.add((part, assume))

    def _at_point(self, sides: Any, tests: Conditions) -> Any:
        """Take limits from above if a branch is one point, such as x = 0, and a side is 0/0 there."""
        for test in tests:
            if not isinstance(test, sp.Eq | sp.Le | sp.Ge):
                continue
            symbol, point = test.lhs.args[0] if isinstance(test.lhs, sp.Abs) else test.lhs, test.rhs
            if not symbol.is_Symbol or point.has(symbol):
                continue
            plain, step = spell_out(sides), sp.Dummy("h", positive=True)
            if substitute(plain, {symbol: point}).has(sp.nan, sp.zoo):
                with suppress(StepFailed, symbolic.EmptyDomain):
                    self._identity("the branch is one point", symbol, point, tests)
                    return [sp.Limit(substitute(side, {symbol: point + step}), step, 0) for side in plain]
        return sides

    def _one_form(self, what: str, expr: sp.Expr, assume: Conditions) -> sp.Expr:
        """Prove the forms of each switch equal, and return the expression with the shortest of them."""

        def shortest(node: sp.Piecewise) -> sp.Expr:
            forms = [spell_out(case.expr) for case in node.args]
            best = min(forms, key=sp.count_ops)
            for place, form in enumerate(forms, 1):
                equal = f"forms {place} and {forms.index(best) + 1} of a switch are equal"
                self._identity(f"{what} needs that {equal}, which", form, best, assume)
            return best

        known: dict[Any, Any] = {}

        def visit(node: Any) -> Any:
            if node not in known:
                parts = [visit(part) for part in node.args] if node.has(midpoint) else node.args
                if is_switch(node):
                    known[node] = shortest(sp.Piecewise(*parts, evaluate=False))
                else:
                    known[node] = node if tuple(parts) == node.args else node.func(*parts)
            return known[node]

        return spell_out(visit(expr))

    def _identity(self, what: str, lhs: sp.Expr, rhs: sp.Expr, assume: Conditions) -> None:
        if lhs == rhs or (lhs, rhs, assume) in self._proved:
            return
        sides = [self._closed(side, assume) for side in (lhs, rhs)]
        verdict = symbolic.check_identity(*sides, **self._options(assume))
        if verdict != "proved":
            raise _failure(what, verdict, sp.Tuple(*sides))
        self._proved.add((lhs, rhs, assume))
        for whole, closed in (lhs, rhs), (rhs, lhs):
            if whole.has(*_BINDERS) and not closed.has(*_BINDERS):
                self._closed_forms.append((whole, closed, assume))

    def _closed(self, expr: Any, assume: Conditions) -> Any:
        """Put in the closed forms that were proved under no more than these conditions."""
        if not expr.has(*_BINDERS):
            return expr
        for whole, closed, needs in self._closed_forms:
            if whole == expr and set(needs) <= set(assume):
                return closed
        # Under an integral sign a symbol may leave the range in which a closed form was proved.
        if isinstance(expr, _BINDERS):
            return expr
        if isinstance(expr, sp.Derivative):
            # Only what holds in an open set may be differentiated.
            assume = tuple(test for test in assume if isinstance(test, sp.Lt | sp.Gt | sp.Ne))
        return expr.func(*(self._closed(part, assume) for part in expr.args))

    def _options(self, assume: Conditions) -> dict[str, Any]:
        return {"assume": list(assume), "timeout": self.timeout}


def _failure(what: str, verdict: Any, claim: Any) -> StepFailed:
    """Return the error for a claim that was not proved, with the likeliest way out."""
    unstated = {x for x in claim.free_symbols if x.is_real is None}
    if verdict == "refuted":
        advice = "If that point is outside the range you mean, say so in the symbols or in assume=."
        if any(x.q > 2**40 and x.q & (x.q - 1) == 0 for x in claim.atoms(sp.Rational)):
            advice = "A float stands for its binary value: write sympy.Rational(1, 10) or sympy.sqrt(2)."
        elif not verdict.witness:
            advice = ""
        return StepFailed(f"{what} is {verdict!r}. {advice}".strip())
    if any(type(node).__module__.startswith("sympy.stats") for node in sp.preorder_traversal(claim)):
        advice = "Write an expectation or a probability as an integral, with .rewrite(sympy.Integral)."
    elif unstated:
        advice = f"Without assumptions {listed(unstated)} may be complex: try real=True or positive=True."
    else:
        advice = "State in assume= where it holds, or prove it in smaller steps with check."
    if verdict.method == "timeout":
        advice += " The time ran out: Derivation(timeout=) allows more."
    return StepFailed(f"{what} is undecided. {' '.join(verdict.evidence.split())} {advice}")


def _is_opaque(node: Any) -> bool:
    """Tell a part with no branch to choose. An integral or a derivative reads its contents elsewhere too."""
    return isinstance(node, (*_BINDERS, sp.Derivative)) or not node.has(sp.Piecewise)


def _branching(expr: Any) -> sp.Piecewise | None:
    """Return the outermost Piecewise that is not a switch."""
    if _is_opaque(expr):
        return None
    if isinstance(expr, sp.Piecewise) and not is_switch(expr):
        return expr
    return next((node for node in map(_branching, expr.args) if node is not None), None)


def _chosen(expr: Any, node: sp.Piecewise, form: sp.Expr) -> Any:
    """Replace a Piecewise by one of its forms."""
    if expr == node:
        return form
    return expr if _is_opaque(expr) else rebuilt(expr, [_chosen(part, node, form) for part in expr.args])
