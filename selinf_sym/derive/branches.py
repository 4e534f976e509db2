"""Prove that a formula equals its definition on every path that a kernel can take through it."""

from collections.abc import Iterable
from contextlib import suppress

import sympy as sp

from .. import prover
from ..expressions.binders import OPERATIONS, TOTALS, Substitution, mapped, rebuilt, substitute
from ..expressions.table import spelled_out
from ..precision.primitives import midpoint
from .finding import closed_form
from .notation import listed

_BINDERS = (*TOTALS, sp.Limit, Substitution)

Conditions = tuple[sp.Basic, ...]


class StepFailed(Exception):
    """A step of a derivation is false, or could not be proved."""


def is_switch(node: sp.Basic) -> bool:
    """Tell a Piecewise whose conditions are judged on rounded values, so that its forms must be equal."""
    return isinstance(node, sp.Piecewise) and any(case.cond.has(midpoint) for case in node.args)


def cases(node: sp.Piecewise) -> list[tuple[sp.Expr, Conditions]]:
    """Return each form of a Piecewise, with the conditions under which it is the one taken."""
    found = []
    earlier: list[sp.Basic] = []
    for form, test in node.args:
        found.append((form, tuple(part for both in (*earlier, test) for part in sp.And.make_args(both))))
        earlier.append(sp.Not(test).to_nnf(simplify=False) if test != sp.true else sp.false)
    return [(form, tuple(test for test in tests if test != sp.true)) for form, tests in found]


class Proofs:
    """What one page has proved. Later steps use the closed forms of its integrals, sums and limits."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._proved: set[tuple[sp.Basic, Conditions]] = set()
        self._closed_forms: list[tuple[sp.Expr, sp.Expr, Conditions]] = []

    def equality(self, what: str, sides: Iterable[sp.Expr], assume: Conditions) -> None:
        """Prove two sides equal, in each branch of either, or raise StepFailed."""
        both = sp.Tuple(*sides)
        if (node := _branching(both)) is not None:
            for form, tests in cases(node):
                taken = (*assume, *map(spelled_out, tests))
                branch = self._at_point(_chosen(both, node, form), taken)
                with suppress(prover.EmptyDomain):
                    self.equality(f"{what}, where {sp.And(*tests)},", branch, taken)
            return
        lhs, rhs = (self._one_form(what, side, assume) for side in both)
        self._identity(what, lhs, rhs, assume)

    def inequality(self, what: str, lhs: sp.Expr, relation: str, rhs: sp.Expr, assume: Conditions) -> None:
        """Prove an inequality, or raise StepFailed."""
        sides = (self._closed(self._one_form(what, side, assume), assume) for side in (lhs, rhs))
        claim = sp.Rel(*sides, relation, evaluate=False)
        if (claim, assume) not in self._proved:
            if (verdict := prover.check_inequality(claim, assume=assume, timeout=self.timeout)) != "proved":
                raise _failure(what, verdict, claim)
            self._proved.add((claim, assume))

    def found(self, what: str, expr: sp.Expr, assume: Conditions) -> sp.Expr:
        """Return a closed form that is proved, or raise StepFailed."""
        try:
            form = closed_form(self._closed(spelled_out(expr), assume), assume=assume, timeout=self.timeout)
        except ValueError as error:
            raise StepFailed(f"{what} failed: {error}") from None
        self._closed_forms.append((spelled_out(expr), form, assume))
        return form

    def _at_point(self, sides: sp.Tuple, tests: Conditions) -> Iterable[sp.Expr]:
        """Take limits from above if a branch is one point, such as x = 0, and a side is 0/0 there."""
        for test in tests:
            if not isinstance(test, sp.Eq | sp.Le | sp.Ge):
                continue
            symbol, point = test.lhs.args[0] if isinstance(test.lhs, sp.Abs) else test.lhs, test.rhs
            if not symbol.is_Symbol or point.has(symbol):
                continue
            plain, step = spelled_out(sides), sp.Dummy("h", positive=True)
            if substitute(plain, {symbol: point}).has(sp.nan, sp.zoo):
                with suppress(StepFailed, prover.EmptyDomain):
                    self._identity("the branch is one point", symbol, point, tests)
                    return [sp.Limit(substitute(side, {symbol: point + step}), step, 0) for side in plain]
        return sides

    def _one_form(self, what: str, expr: sp.Expr, assume: Conditions) -> sp.Expr:
        """Prove the forms of each switch equal, and return the expression with the shortest of them."""

        def shortest(node: sp.Piecewise) -> sp.Expr:
            forms = [spelled_out(case.expr) for case in node.args]
            best = min(forms, key=sp.count_ops)
            for place, form in ((place, form) for place, form in enumerate(forms, 1) if form is not best):
                equal = f"forms {place} and {forms.index(best) + 1} of a switch are equal"
                self._identity(f"{what} needs that {equal}, which", form, best, assume)
            return best

        return spelled_out(mapped(expr, lambda node: shortest(node) if is_switch(node) else node))

    def _identity(self, what: str, lhs: sp.Expr, rhs: sp.Expr, assume: Conditions) -> None:
        if (sp.Tuple(lhs, rhs), assume) in self._proved:
            return
        sides = [self._closed(side, assume) for side in (lhs, rhs)]
        verdict = prover.check_identity(*sides, assume=assume, timeout=self.timeout)
        if verdict != "proved":
            raise _failure(what, verdict, sp.Tuple(*sides))
        self._proved.add((sp.Tuple(lhs, rhs), assume))
        for whole, closed in (lhs, rhs), (rhs, lhs):
            if whole.has(*_BINDERS) and not closed.has(*_BINDERS):
                self._closed_forms.append((whole, closed, assume))

    def _closed(self, expr: sp.Basic, assume: Conditions) -> sp.Basic:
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
        return rebuilt(expr, lambda part: self._closed(part, assume))


def _failure(what: str, verdict: prover.Verdict, claim: sp.Basic) -> StepFailed:
    """Return the error for a claim that was not proved, with the likeliest way out."""
    unstated = {x for x in claim.free_symbols if x.is_real is None}
    if verdict == "refuted":
        advice = "If that point is outside the range you mean, say so in the symbols or in assume=."
        if any(x.q > 2**40 and x.q & (x.q - 1) == 0 for x in claim.atoms(sp.Rational)):
            advice = "A float stands for its binary value: write sympy.Rational(1, 10) or sympy.sqrt(2)."
        elif not verdict.witness:
            advice = ""
        return StepFailed(f"{what} is {verdict!r}. {advice}".strip())
    if unstated:
        advice = f"Without assumptions {listed(unstated)} may be complex: try real=True or positive=True."
    else:
        advice = "State in assume= where it holds, or prove it in smaller steps with check."
    if verdict.method == "timeout":
        advice += " The time ran out: Derivation(timeout=) allows more."
    return StepFailed(f"{what} is undecided. {' '.join(verdict.evidence.split())} {advice}")


def _is_opaque(node: sp.Basic) -> bool:
    """Tell a part with no branch to choose. An integral or a derivative reads its contents elsewhere too."""
    return isinstance(node, OPERATIONS) or not node.has(sp.Piecewise)


def _branching(expr: sp.Basic) -> sp.Piecewise | None:
    """Return the outermost Piecewise that is not a switch."""
    if _is_opaque(expr):
        return None
    if isinstance(expr, sp.Piecewise) and not is_switch(expr):
        return expr
    return next((node for node in map(_branching, expr.args) if node is not None), None)


def _chosen(expr: sp.Basic, node: sp.Piecewise, form: sp.Expr) -> sp.Basic:
    """Replace a Piecewise by one of its forms."""
    if expr == node:
        return form
    return expr if _is_opaque(expr) else rebuilt(expr, lambda part: _chosen(part, node, form))
