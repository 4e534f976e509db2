"""The one place that issues a verdict.

A claim is proved if the whole search for a witness has run on it as it was given, has found nothing against
it, and the ledger then holds its goal. It is refuted by what that search finds. Anything else is undecided.
"""

from collections.abc import Iterator

import sympy as sp

from ..expressions.reading import without_meaning
from . import worker
from .claim import GAVE_UP, Claim, EmptyDomain
from .ledger import Ledger
from .search import closed_form, find_proof
from .verdict import Finding, Verdict
from .witness.search import WitnessSearch


def findings(claim: Claim) -> Iterator[Finding]:
    """Yield what is known after each stage, so that a time limit loses little. Only the last can decide."""
    if name := without_meaning(claim.whole, undefined=True):
        yield Finding(evidence=f"The claim holds {name}, which has no meaning here: write it in other terms.")
        return
    search = WitnessSearch(claim, closed_form)
    try:
        for _ in search.stages():
            yield Finding(evidence=search.summary())
        objection = search.doubt or claim.exception() or search.vacuity()
    except EmptyDomain:
        raise
    except GAVE_UP as error:
        objection = f"The search for a witness was cut short by {type(error).__name__}."
    if found := search.refutation:
        yield Finding("refuted", found.method, found.evidence, found.witness, found.difference)
        return
    if objection:
        yield Finding(evidence=f"{search.summary()}\n{objection}")
        return
    find_proof(claim.goal, ledger := Ledger())
    if (proof := ledger.proof_of(claim.goal)) and proof.method:
        yield Finding("proved", proof.method, f"{proof}\n{search.agreement()}")


def _work(lhs: sp.Expr, rhs: sp.Expr, relation: str, assumption: sp.Basic) -> Iterator[Finding]:
    return findings(Claim(lhs, rhs, relation, assumption))


def decide(lhs: sp.Expr, rhs: sp.Expr, relation: str, assumption: sp.Basic, timeout: float | None) -> Verdict:
    """Judge a claim in a child process."""
    last = Finding()
    try:
        for finding in worker.run(_work, (lhs, rhs, relation, assumption), timeout):
            last = finding
    except worker.Stopped as reason:
        last = Finding(method="timeout" if reason.late else "none", evidence=f"{reason} {last.evidence}")
    return Verdict(lhs=lhs, rhs=rhs, relation=relation, **last._asdict())
