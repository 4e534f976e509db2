"""Decide whether two expressions are equal."""

from dataclasses import dataclass
from typing import Any

import sympy as sp


@dataclass(frozen=True, eq=False)
class Identity:
    """The outcome of `check_identity`. It equals its verdict and is true only when proved."""

    verdict: str
    witness: dict[sp.Symbol, sp.Expr] | None = None

    def __eq__(self, other: object) -> bool:
        return self.verdict == (other.verdict if isinstance(other, Identity) else other)

    def __hash__(self) -> int:
        return hash(self.verdict)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return self.verdict


def check_identity(lhs: Any, rhs: Any) -> Identity:
    """Return `proved`, `refuted` with a witness, or `undecided`."""
    difference = (sp.sympify(lhs, strict=True) - sp.sympify(rhs, strict=True)).doit()
    for step in (sp.together, sp.expand_func, sp.expand, sp.cancel, lambda e: e.rewrite(sp.erf), sp.simplify):
        difference = step(difference)
        if difference == 0:
            return Identity("proved")
    return Identity("refuted", {}) if difference.is_Rational else Identity("undecided")
