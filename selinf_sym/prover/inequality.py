"""Decide an inequality: by signs, monotonicity or subdivision, or by a point at which it fails."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp
from flint import acb
from sympy.core.relational import Relational

from ..expressions.enclosure import Point, enclose
from .algebra.zero import vanishes
from .certificate import Proof, shown
from .conditions.cases import is_undefined, on_charts
from .conditions.signs import nonnegative
from .methods.bounds import SignSearch, by_boxes
from .proof import GAVE_UP
from .verdict import Claim, Finding, Verdict, decided, expression
from .witness.points import longest_number, needs_estimate, rounded, satisfies

# Subdivision gets a short try before the exact methods, and a long one after them.
EFFORTS = 1000, 80_000
_HOLDS = "The claim is not contradicted at {points}."


def _proof(claim: Claim, gap: sp.Expr, strict: bool) -> Proof | None:
    with suppress(GAVE_UP):
        if not is_undefined(gap):
            proof = on_charts(gap, claim.charts, partial(SignSearch().prove, strict=strict))
            return proof if proof and set(proof.methods) != {"cases"} else None
    return None


def _tie(claim: Claim) -> Finding | None:
    """Return a refutation of a strict inequality at a point where the sides are exactly equal."""
    for point in claim.comparison.ties:
        with suppress(GAVE_UP):
            if vanishes((claim.lhs - claim.rhs).subs(point, simultaneous=True)):
                value = "".join(f", about {rounded(ball)}" for ball in enclose([claim.lhs], point, 64) or ())
                where = f"At {shown(point)}, the" if point else "The"
                return Finding("refuted", "algebra", f"{where} sides are equal{value}.", point, sp.S.Zero)
    return None


def findings(lhs: sp.Expr, rhs: sp.Expr, relation: str, relations: list[sp.Basic]) -> Iterator[Finding]:
    """Yield what is known of an inequality after each stage."""
    unsigned = (x for x in sp.Tuple(lhs, rhs, *relations).free_symbols if x.is_Symbol and x.is_real is None)
    reals = {x: sp.Dummy(x.name, **{**x.assumptions0, "real": True}) for x in unsigned}
    lhs, rhs, *relations = (
        part.subs(reals, simultaneous=True) if reals else part for part in (lhs, rhs, *relations)
    )
    names = {new: old for old, new in reals.items()}
    for finding in _findings(Claim(lhs, rhs, relations), 1 if ">" in relation else -1, "=" not in relation):
        yield finding._replace(
            witness=finding.witness and {names.get(x, x): v for x, v in finding.witness.items()}
        )


def _findings(claim: Claim, side: int, strict: bool) -> Iterator[Finding]:
    def refutes(left: acb, right: acb) -> bool:
        return bool(left.imag.is_zero() and right.imag.is_zero() and side * (left - right).real < 0)

    gap, sides = side * (claim.lhs - claim.rhs), sp.Tuple(claim.lhs, claim.rhs)
    claim.comparison.refutes, bits = refutes, 256 + 2 * longest_number(sides)

    def refuted_at(points: Iterator[Point]) -> Finding | None:
        return claim.refutation(points, bits, 40_000) or (_tie(claim) if strict else None)

    if refutation := refuted_at(claim.points(12 if needs_estimate(sides) else 60)):
        yield refutation
        return
    yield claim.finding(None, _HOLDS)
    proof = None
    for effort in EFFORTS:
        with suppress(GAVE_UP):
            if not proof and (effort == EFFORTS[-1] or not nonnegative(gap)):
                proof, suspect = by_boxes(gap, strict, claim.assumption, effort)
                suspects = [suspect] if suspect and satisfies(suspect, claim.allowed) else []
                if refutation := claim.refutation(iter(suspects), bits):
                    yield refutation
                    return
        if not proof and effort == EFFORTS[0]:
            proof = _proof(claim, gap, strict)
            if not proof and (refutation := refuted_at(claim.special_points())):
                yield refutation
                return
    yield claim.finding(proof, _HOLDS)


def check_inequality(claim: Any, *, assume: Any = None, timeout: float | None = 10) -> Verdict:
    """Prove or refute an inequality, wherever its sides are defined and real.

    A proof rests on the signs of factors, on monotonicity with limits at the ends, or on interval arithmetic
    over a subdivision of the domain. A refutation is a point at which the claim fails, found as in
    `check_identity`. A symbol without assumptions is taken to be real.

    Parameters
    ----------
    claim : sympy.Rel
        Such as `exp(x) >= 1 + x`, with <, <=, > or >=.
    assume : relation or list of relations, optional
    timeout : float or None
        As in `check_identity`.

    Returns
    -------
    Verdict
        It equals "proved", "refuted" or "undecided", and is true only when proved.

    Examples
    --------
    >>> from sympy import Symbol, log
    >>> x = Symbol("x", real=True)
    >>> check_inequality(log(1 + x) <= x, assume=x > -1)
    proved
    >>> check_inequality(log(1 + x) < x, assume=x > -1).witness
    {x: 0}
    """
    if claim is sp.true or claim is sp.false:
        note = f"SymPy made the claim {claim} as it was written. To check it, write it with evaluate=False."
        result = decided(findings, sp.S(int(bool(claim))), sp.S.Zero, ">", assume, timeout)
        return replace(result, method="SymPy's evaluation", evidence=note, difference=None)
    if not isinstance(claim, Relational) or isinstance(claim, sp.Eq | sp.Ne):
        raise TypeError(
            f"claim must be one SymPy inequality such as exp(x) >= 1 + x, got {type(claim).__name__}: "
            "check an equation with check_identity, and the two halves of a <= x <= b in turn."
        )
    sides = expression("the left side", claim.lhs), expression("the right side", claim.rhs)
    return decided(findings, *sides, claim.rel_op, assume, timeout)
