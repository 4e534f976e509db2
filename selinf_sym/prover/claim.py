"""A claim as it was given, and the goal that a proof of it has to establish."""

from contextlib import suppress
from functools import cached_property

import sympy as sp

from ..expressions.binders import mapped, substitute, with_own_variables
from ..expressions.table import spelled_out
from .algebra.basis import range_facts
from .conditions.domain import Chart, charts, restart_names
from .conditions.exceptions import exceptional
from .ledger import Goal

# SymPy raises errors of many kinds on a case that it does not cover. A method that meets one has failed.
GAVE_UP = Exception


class EmptyDomain(ValueError):
    """No value of the symbols satisfies the assumptions."""


def simplified(expr: sp.Basic) -> sp.Basic:
    """Return an expression as SymPy would have simplified it while it was typed, without shorthands."""
    return mapped(spelled_out(expr), lambda node: node, always=True)


class Claim:
    """That `lhs relation rhs` wherever the `assumption` holds. In an inequality every symbol is real."""

    def __init__(self, lhs: sp.Expr, rhs: sp.Expr, relation: str, assumption: sp.Basic) -> None:
        restart_names()
        self.lhs, self.rhs, self.relation, self.assumption = lhs, rhs, relation, assumption
        self.whole = sp.Tuple(lhs, rhs, assumption)
        self.symbols = sorted(self.whole.free_symbols, key=sp.default_sort_key)
        plain = [x for x in self.symbols if x.is_real is None and relation != "=="]
        # The symbols of the goal that stand for plain ones.
        self.reals = {x: sp.Dummy(x.name, **{**x.assumptions0, "real": True}) for x in plain}

    @cached_property
    def goal(self) -> Goal:
        lhs, rhs, where = simplified(substitute(self.whole, self.reals))
        relation = {"==": "=", "<": ">", "<=": ">="}.get(self.relation, self.relation)
        # SymPy would take oo - oo for undefined.
        gap = sp.S.Zero if lhs == rhs else rhs - lhs if "<" in self.relation else lhs - rhs
        return Goal(with_own_variables(gap, range_facts), relation, where)

    @cached_property
    def charts(self) -> list[Chart]:
        """Substitutions that together reach the whole domain of the goal."""
        found: list[Chart] = [{}]
        with suppress(GAVE_UP):
            found = charts(self.goal.where)
        if not found:
            raise EmptyDomain(f"no value of the symbols satisfies assume={self.assumption}.")
        return found

    def exception(self) -> str | None:
        """Return a sentence if a function may be at parameters where the rules for it fail."""
        sides = spelled_out(substitute(sp.Tuple(self.lhs, self.rhs), self.reals))
        return exceptional(sides, self.charts)
