"""The emitter's view of a whole formula: its identifiers, and what each part depends on."""

import keyword
import re
from collections import Counter
from collections.abc import Iterable, Mapping

import sympy as sp

from ...expressions.binders import Substitution, opened, outer_scope, total, upwards, with_own_variables
from ...expressions.derivatives import carried_out, checked_on_call
from ...expressions.table import lowered
from ...precision.primitives import approximation


def _one_step_down(node: sp.Basic) -> sp.Basic:
    if isinstance(node, sp.Derivative | Substitution):
        return carried_out(with_own_variables(node), checked_on_call)
    if isinstance(node, sp.Product):
        body, (k,), ends = outer_scope(node)
        if not body.is_positive:
            raise ValueError(
                "checked evaluation takes a Product only of factors that are known to be positive."
            )
        return sp.exp(total(sp.Sum, sp.log(body), (k, *ends)), evaluate=False)
    if isinstance(node, sp.Sum) and node.limits[-1][1] is -sp.oo and node.limits[-1][2] is not -sp.oo:
        return upwards(node)
    return lowered(node)


class Program:
    """What all scopes of one function share: its named steps, its identifiers and what depends on what."""

    def __init__(self, name: str, steps: Mapping[sp.Symbol, sp.Expr]) -> None:
        self.steps = steps
        self._taken = {name, "ar", "l", "I", "O", "Number", "Arithmetic", "None"}
        self._counts: Counter[str] = Counter()
        self._identifiers: dict[sp.Symbol, str] = {}
        self._free: dict[sp.Basic, frozenset[sp.Symbol]] = {}
        self._lowered: dict[sp.Basic, sp.Basic] = {}

    def fresh(self, stem: str) -> str:
        while True:
            self._counts[stem] += 1
            if (name := f"{stem}{self._counts[stem]}") not in self._taken:
                self._taken.add(name)
                return name

    def identifier(self, symbol: sp.Symbol) -> str:
        if symbol not in self._identifiers:
            name = re.sub(r"[^A-Za-z0-9]+", "_", symbol.name).strip("_")
            name = name if name[:1].isalpha() else f"x{name}"
            if name in self._taken or keyword.iskeyword(name):
                name = self.fresh(f"{name}_")
            self._taken.add(name)
            self._identifiers[symbol] = name
        return self._identifiers[symbol]

    def lower(self, node: sp.Basic) -> sp.Basic:
        """Return the node, or an equal one whose head the run time knows."""
        if isinstance(node, approximation):
            return node
        if node not in self._lowered:
            form = _one_step_down(node)
            self._lowered[node] = node if form is node else self.lower(form)
        return self._lowered[node]

    def free(self, node: sp.Basic) -> frozenset[sp.Symbol]:
        """Return the free symbols. SymPy's own walk takes exponential time on shared subexpressions."""
        if node not in self._free:
            scope = opened(node)
            inner = self.free(scope.body) - set(scope.variables) if scope else [node] * node.is_Symbol
            self._free[node] = frozenset(inner).union(*map(self.free, scope.outside if scope else node.args))
        return self._free[node]

    def inputs(self, nodes: Iterable[sp.Basic], known: set[sp.Symbol]) -> set[sp.Symbol]:
        """Return the symbols that the nodes need, looking through the steps that are not `known`."""
        needed, seen = set(), set()
        pending = [symbol for node in nodes for symbol in self.free(node)]
        while pending:
            if (symbol := pending.pop()) not in seen:
                seen.add(symbol)
                if symbol in self.steps and symbol not in known:
                    pending.extend(self.free(self.steps[symbol]))
                else:
                    needed.add(symbol)
        return needed
