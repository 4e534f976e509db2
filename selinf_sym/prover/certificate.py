"""A proof as a reader gets it: the names of its methods, and its steps in words and formulas."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy as sp
from sympy.printing.str import StrPrinter

# A formula of more parts than this is not written out.
MAX_SHOWN = 2000
# These are named only if no other method took part.
_ROUTINE = ("cases", "signs", "algebra")


class _Printer(StrPrinter):
    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return symbol.name


def shown(value: Any) -> str:
    """Return a formula in SymPy's syntax, or a substitution as a list of equations."""
    if isinstance(value, Mapping):
        return ", ".join(f"{shown(x)} = {shown(value[x])}" for x in sorted(value, key=sp.default_sort_key))
    if isinstance(value, sp.Basic) and (parts := sum(1 for _ in sp.preorder_traversal(value))) > MAX_SHOWN:
        return f"[a formula of {parts} parts]"
    # To put terms in order, SymPy would evaluate their integrals and sums.
    is_slow = isinstance(value, sp.Basic) and value.has(sp.Integral, sp.Sum, sp.Product)
    return _Printer({"order": "none"} if is_slow else {}).doprint(value)


class Proof(NamedTuple):
    """The methods used, and the lines of the argument. Those of a subproof are indented."""

    methods: tuple[str, ...]
    lines: tuple[str, ...]

    @property
    def method(self) -> str:
        """The methods that decided, outermost first."""
        named = [name for name in dict.fromkeys(self.methods) if name not in _ROUTINE]
        return ", ".join(named) or next(name for name in _ROUTINE if name in self.methods)

    def __add__(self, other: Any) -> "Proof":
        return Proof(self.methods + other.methods, self.lines + other.lines)


Prove = Callable[[sp.Expr], Proof | None]
NOTHING = Proof((), ())


def step(method: str, text: str, *values: Any, by: Proof = NOTHING) -> Proof:
    """Return one line, with the values written in at its braces, and below it the proof that it needs."""
    line = text.format(*map(shown, values))
    return Proof((method, *by.methods), (line, *(f"  {below}" for below in by.lines)))
