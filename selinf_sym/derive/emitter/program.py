"""The emitter's view of a whole formula: its identifiers, and what each part depends on."""

import keyword
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from ...expressions.vocabulary import REWRITES, outer_range
from ..derivatives import differentiate
from ..notation import written_out

_UNEVALUATED = (sp.Derivative, sp.Subs, sp.Determinant, sp.Trace, MatrixElement)


class Program:
    """What all scopes of one function share: its named steps, its identifiers and what depends on what."""

    def __init__(self, name: str, steps: Mapping[sp.Symbol, sp.Expr]) -> None:
        self.steps = steps
        self._taken = {name, "ar", "l", "I", "O", "Number", "Arithmetic", "None"}
        self._counts: Counter[str] = Counter()
        self._identifiers: dict[sp.Symbol, str] = {}
        self._free: dict[Any, frozenset[Any]] = {}
        self._lowered: dict[Any, Any] = {}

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

    def lower(self, node: Any) -> Any:
        """Return the node, or an equal one whose head the run time knows."""
        if node not in self._lowered:
            # Floats become exact before SymPy computes with them, since it would round.
            if type(node) in REWRITES:
                self._lowered[node] = self.lower(sp.S(REWRITES[type(node)](*map(written_out, node.args))))
            elif isinstance(node, _UNEVALUATED) and (done := _carried_out(written_out(node))) != node:
                self._lowered[node] = self.lower(done)
            else:
                self._lowered[node] = sp.Rational(node) if node.is_Float else node
        return self._lowered[node]

    def free(self, node: Any) -> frozenset[Any]:
        """Return the free symbols. SymPy's own walk takes exponential time on shared subexpressions."""
        if node not in self._free:
            if isinstance(node, sp.Sum):
                term, (index, first, last) = outer_range(node)
                self._free[node] = (self.free(term) - {index}) | self.free(first) | self.free(last)
            elif isinstance(node, sp.Product | sp.Integral | sp.CRootOf | sp.Subs):
                self._free[node] = frozenset(node.free_symbols)
            else:
                own = [node] if node.is_Symbol else []
                self._free[node] = frozenset(own).union(*map(self.free, node.args))
        return self._free[node]

    def inputs(self, nodes: Iterable[Any], known: set[Any]) -> set[Any]:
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


def _carried_out(node: Any) -> Any:
    """Differentiate, substitute or multiply out matrices. Sums and integrals are left to the run time."""
    if not isinstance(node, _UNEVALUATED):
        return node
    if isinstance(node, MatrixElement):
        return node.parent.doit().as_explicit()[node.i, node.j]
    if not isinstance(node, sp.Derivative | sp.Subs):
        return node.func(node.arg.doit().as_explicit()).doit()
    inner = node.expr.replace(lambda part: isinstance(part, _UNEVALUATED), _carried_out)
    if isinstance(node, sp.Derivative):
        return differentiate(inner, node.variable_count)
    if inner.has(sp.Derivative):
        return node
    # The variable of a sum or an integral would capture a symbol of the same name in a value.
    inner = inner.replace(lambda part: isinstance(part, sp.Sum | sp.Integral), lambda part: part.as_dummy())
    return inner.subs(zip(node.variables, node.point, strict=True), simultaneous=True)
