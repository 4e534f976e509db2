"""Decide whether two expressions are equal: by exact reasoning, or by a point at which they are not."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy as sp

from .algebra.zero import vanishes
from .certificate import Proof
from .conditions.cases import is_undefined, on_charts
from .proof import GAVE_UP, Reach, Search
from .verdict import Claim, Finding, Verdict, decided, expression
from .witness.points import longest_number, needs_estimate

_AGREE = "The sides agree at {points}, to {digits} digits or more."
# A point at which the balls are too wide to compare this many digits is no evidence.
LEAST_DIGITS = 6


def _proof(claim: Claim, reach: Reach) -> Proof | None:
    search, difference = Search(reach), claim.lhs - claim.rhs
    if claim.lhs == claim.rhs:
        return search(sp.S.Zero)
    with suppress(GAVE_UP):
        if is_undefined(difference):
            return None
        if vanishes(difference):
            return search(difference)
        if (proof := on_charts(difference, claim.charts, search)) and set(proof.methods) != {"cases"}:
            return proof
        if claim.assumption is not sp.true and not reach:
            # A relation that no chart has solved may still settle a branch.
            return search(sp.Piecewise((difference, claim.assumption), (0, True)))
    return None


def findings(lhs: sp.Expr, rhs: sp.Expr, _: str, relations: list[sp.Basic]) -> Iterator[Finding]:
    """Yield what is known of an identity after each stage. Proofs and searches for a witness take turns."""
    claim = Claim(lhs, rhs, relations)
    sides = sp.Tuple(claim.lhs, claim.rhs)
    # For each stage: points, bits and evaluations of integrands. A proof by algebra gets the first stage too.
    if needs_estimate(sides):
        brief, searches = (
            [(2, 128, 4000)],
            {Reach.ALGEBRA: [(9, 128, 40_000)], Reach.CALCULUS: [(40, 128, 120_000)]},
        )
    else:
        # Enough bits to see the smallest number written, and then some.
        brief, searches = (
            [(3, 128, 0)],
            {Reach.ALGEBRA: [(100, 128, 0), (4, 2048 + 2 * longest_number(sides), 0)]},
        )
    for reach in Reach:
        proof = _proof(claim, reach)
        yield claim.finding(proof, _AGREE, LEAST_DIGITS)
        for count, bits, evaluations in (brief if not reach else []) if proof else searches.get(reach, []):
            if found := claim.refutation(claim.points(count), bits, evaluations):
                yield found
                return
            yield claim.finding(proof, _AGREE, LEAST_DIGITS)
        if proof:
            return
        if reach == max(searches) and (
            found := claim.refutation(claim.special_points(), 256 + 2 * longest_number(sides), 40_000)
        ):
            yield found
            return


def check_identity(lhs: Any, rhs: Any, *, assume: Any = None, timeout: float | None = 10) -> Verdict:
    """Prove or refute that two expressions are equal wherever both are defined.

    Symbols range over what their assumptions allow, which is the complex plane if they have none, and
    functions take their principal branches. A float stands for its exact binary value.

    A proof is exact reasoning: algebra, cases, antiderivatives, telescoping, or a differential equation or
    recurrence that both sides obey. Failing those, a closed form from SymPy counts if numerical values bear
    it out across the assumptions, and `.method` then says so. A refutation is a point at which the sides as
    written differ, by ball arithmetic or, where that has no enclosure, by two independent evaluations.

    Parameters
    ----------
    lhs, rhs : sympy.Expr or number
    assume : relation or list of relations, optional
        Such as `x < 1`. They may be joined with `&`, `|` and `~`.
    timeout : float or None
        Seconds after which the answer is "undecided". The work runs in a child process, whose start, on the
        first call, is not counted.

    Returns
    -------
    Verdict
        It equals "proved", "refuted" or "undecided", and is true only when proved. `.method` names the
        argument, and `.evidence` gives it.

    Raises
    ------
    EmptyDomain
        A ValueError, if the assumptions are seen to hold nowhere.

    Examples
    --------
    >>> from sympy import Symbol, sqrt
    >>> x = Symbol("x", real=True)
    >>> check_identity(sqrt(x**2 + 2 * x + 1), x + 1)
    refuted: lhs - rhs is about 4.00000 at x = -3
    >>> check_identity(sqrt(x**2 + 2 * x + 1), x + 1, assume=x > -1)
    proved
    """
    return decided(findings, expression("lhs", lhs), expression("rhs", rhs), "==", assume, timeout)
