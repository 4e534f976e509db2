"""The search for a proof: which methods are tried, in what order and how deep. Nothing here is trusted.

A method is a function that proposes certificates for a goal. To add one, write its file and list it here.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import sympy as sp

from .claim import GAVE_UP, simplified
from .ledger import Certificate, Goal, Ledger, rewritten
from .methods import bounds, cases, constants, equations, monotonicity, plain, sympy_answers, values, widening

# The search is bounded by counts and not by the clock, so its outcome is the same on every machine.
MAX_CASES = 8
MAX_LEVELS, MAX_SIGN_LEVELS = 3, 8
MAX_ATTEMPTS, MAX_SIGN_ATTEMPTS = 100, 600


class Reach(IntEnum):
    """The methods that a search may use. Each includes those before it."""

    ALGEBRA = 0
    CALCULUS = 1
    SYMPY = 2


class Method(NamedTuple):
    """A way to find certificates, and what it spends of the nesting that is allowed.

    If it is `final` and proposes anything, no later method is tried.
    """

    propose: Callable[[Goal], Iterable[Certificate]]
    reach: Reach = Reach.CALCULUS
    levels: int = 0
    cases: int = 1
    final: bool = False


_FIRST = [
    Method(plain.by_plain_form, Reach.ALGEBRA, cases=0, final=True),
    Method(cases.by_conditions, Reach.ALGEBRA, final=True),
    Method(cases.by_cutting, cases=0, final=True),
    Method(cases.by_place_of_kinks, final=True),
]
IDENTITIES = [
    Method(plain.by_algebra, Reach.ALGEBRA, cases=0),
    *_FIRST,
    Method(values.by_values),
    Method(constants.by_logarithms),
    Method(equations.by_induction),
    Method(values.over_a_ray),
    Method(widening.with_entire_bessel),
    Method(sympy_answers.by_closed_forms, Reach.SYMPY),
    Method(sympy_answers.by_simplify, Reach.SYMPY),
    Method(partial(equations.by_recurrence, in_limits=True), levels=1),
    Method(constants.by_derivative, levels=1),
    Method(partial(equations.by_recurrence, in_limits=False), levels=1),
    Method(equations.by_differential_equation, levels=1),
    Method(widening.by_wider_claim),
    Method(cases.by_sign_of_symbol, levels=1),
]
INEQUALITIES = [
    Method(bounds.by_signs, cases=0),
    Method(plain.by_algebra, cases=0),
    Method(bounds.if_hopeless, cases=0, final=True),
    Method(partial(plain.by_plain_form, kinks=False), cases=0, final=True),
    Method(bounds.by_either_form),
    *_FIRST,
    Method(values.by_values, final=True),
    Method(monotonicity.by_steps, levels=1),
    Method(bounds.by_terms_or_factors),
    Method(monotonicity.by_slope, levels=1),
    Method(bounds.by_subdivision),
    Method(bounds.by_logarithms, levels=1),
    Method(cases.where_sides_meet, levels=1),
]
ASSUMED = [Method(cases.by_assumption, Reach.ALGEBRA, cases=0)]


class _Search:
    """One search, which remembers what it has tried."""

    def __init__(self, ledger: Ledger, reach: Reach, attempts: int) -> None:
        self.ledger, self.reach, self.attempts = ledger, reach, attempts
        self._tried: set[tuple[Goal, int]] = set()

    def attempt(
        self, goal: Goal, levels: int, splits: int = MAX_CASES, methods: Sequence[Method] = ()
    ) -> bool:
        """Try to enter a goal in the ledger, and return whether it is there."""
        if not methods and (
            self.ledger.proof_of(goal) or (key := (goal, levels * (goal.relation == "="))) in self._tried
        ):
            return bool(self.ledger.proof_of(goal))
        if not methods:
            self._tried.add(key)
            methods = (
                ASSUMED if goal.where is not sp.true else IDENTITIES if goal.relation == "=" else INEQUALITIES
            )
        for method in methods:
            if method.reach > self.reach or method.levels > levels or method.cases > splits:
                continue
            self.attempts -= method.levels
            if method.levels and self.attempts < 0:
                return False
            left = MAX_CASES if method.levels else splits - method.cases
            below, proposed = partial(self.attempt, levels=levels - method.levels, splits=left), False
            with suppress(GAVE_UP):
                for certificate in method.propose(goal):
                    proposed = True
                    with suppress(GAVE_UP):
                        self.ledger.submit(goal, certificate, below)
                        return True
            if proposed and method.final:
                break
        return False


def find_proof(goal: Goal, ledger: Ledger) -> None:
    """Try to enter a goal in the ledger, by the plainest methods and the least nesting first."""
    if goal.relation != "=":
        search = _Search(ledger, Reach.CALCULUS, MAX_SIGN_ATTEMPTS)
        quick, long = (Method(partial(bounds.by_subdivision, effort=effort)) for effort in bounds.EFFORTS)
        for methods in [Method(bounds.by_signs), quick], [], [long]:
            if search.attempt(goal, MAX_SIGN_LEVELS, methods=methods):
                return
        return
    for reach in Reach:
        search = _Search(ledger, reach, MAX_ATTEMPTS)
        if any(search.attempt(goal, levels) for levels in (range(1, MAX_LEVELS + 1) if reach else [0])):
            return


def closed_form(expr: sp.Expr) -> sp.Expr:
    """Work out exactly those derivatives, integrals, sums and limits of an expression that allow it."""
    expr = simplified(expr)
    with suppress(GAVE_UP):
        for _ in range(MAX_CASES):
            expr = plain.plain_form(expr)
            if not (steps := cases.cuts_at_kinks(expr)[0] or values.exact_values(expr)):
                break
            expr = rewritten(expr, steps)[0]
    return expr
