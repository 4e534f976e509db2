"""The checks of identities and inequalities."""

from collections.abc import Iterator
from functools import partial

import sympy as sp

from selinf_sym.prover import Verdict, gate, worker
from selinf_sym.prover.claim import Claim
from selinf_sym.symbolic import check_identity

from .bogus_proofs import Parts, parts
from .harness import Timing
from .identities import FALSE, TRUE, TRUE_INEQUALITIES, x, y

IDENTITIES = (
    *("family: beta recurrence", "function: reciprocal arctangents", "sum: binomial variance"),
    *("integral: gamma", "integral: mean of Phi", "integral: Craig", "integral: Hermite norm"),
)


def _here(given: Parts) -> str:
    """Judge a claim in this process, whose caches the harness can clear."""
    return list(gate.findings(Claim(*given)))[-1].verdict


def _in_a_new_child(lhs: sp.Expr, rhs: sp.Expr) -> Verdict:
    worker.end_idle()
    return check_identity(lhs, rhs)


def timings() -> Iterator[Timing]:
    small = 1 / (x - 1) - 1 / (x + 1), 2 / (x**2 - 1)
    yield Timing("check_identity", "rational, first call", partial(_in_a_new_child, *small))
    yield Timing("check_identity", "rational, later calls", partial(check_identity, *small))
    entries = {name: TRUE[name] for name in IDENTITIES} | {
        "500 terms": ((x + y + 1) ** 30, sp.expand((x + y + 1) ** 30)),
        "a false integral": FALSE["integral: mean of Phi"],
    }
    for name, entry in entries.items():
        yield Timing("check_identity", name, partial(_here, parts(entry)))
    for name in "Mills below", "logistic for probit":
        yield Timing("check_inequality", name, partial(_here, parts(TRUE_INEQUALITIES[name])))
