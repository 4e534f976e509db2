"""The checks of identities and inequalities."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy as sp

from selinf_sym.prover import identity, inequality, worker
from selinf_sym.symbolic import check_identity

from .harness import Timing
from .identities import FALSE, TRUE, TRUE_INEQUALITIES, x, y

IDENTITIES = (
    *("family: beta recurrence", "function: reciprocal arctangents", "sum: binomial variance"),
    *("integral: gamma", "integral: mean of Phi", "integral: Craig", "integral: Hermite norm"),
)


def _here(search: Any, lhs: Any, rhs: Any, relation: str, *assume: Any) -> Any:
    """Run a search in this process, whose caches the harness can clear."""
    return list(search(sp.S(lhs), sp.S(rhs), relation, list(assume)))[-1]


def _in_a_new_child(lhs: Any, rhs: Any) -> Any:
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
    for name, (lhs, rhs, *assume) in entries.items():
        yield Timing("check_identity", name, partial(_here, identity.findings, lhs, rhs, "==", *assume))
    for name in "Mills below", "logistic for probit":
        (claim,) = TRUE_INEQUALITIES[name]
        yield Timing("check_inequality", name, partial(_here, inequality.findings, *claim.args, claim.rel_op))
