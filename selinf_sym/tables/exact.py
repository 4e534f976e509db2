"""Exact rules as cells: each a complete SymPy expression for programs, and a short form for readers."""

import re
from typing import Any

import sympy as sp

from ..render import Formula
from ..symbolic.gauss import printable

# LaTeX cannot break a fraction or a radical across lines, so a longer term is written flat.
MAX_TYPESET = 36
# A complete value repeats a root's polynomial for each of its powers, so one rule can run to gigabytes.
MAX_CHARACTERS = 10**8


def symbol(name: str) -> sp.Symbol:
    """Return the symbol for a parameter that is left open."""
    return sp.Symbol(name, positive=True)


def _latex(expression: sp.Expr, text: str) -> str:
    spelled = any(symbol.name.startswith("(") for symbol in expression.free_symbols)
    if not spelled and all(len(sp.sstr(term)) <= MAX_TYPESET for term in sp.Add.make_args(expression)):
        return sp.latex(expression)
    flat = re.sub(r"\*\*(\w+|\([^()]*\))", r"^{\1}", text).replace("**", r"\uparrow ").replace("*", r"\cdot ")
    flat = re.sub(r"t_(\d+)_(\d+)", r"t_{\1,\2}", flat)
    flat = re.sub(r"\b(pi|nu|cos|sin)\b", r"\\\1 ", flat).replace("gamma", r"\Gamma ")
    return flat.replace("sqrt", r"\surd ").replace("/", r"/\allowbreak ")


class ExactWriter:
    """Writes the exact rules of one table, and names the polynomials whose roots have no closed form."""

    def __init__(self) -> None:
        self._polynomials: dict[sp.PurePoly, tuple[int, str]] = {}
        self._cells: dict[sp.Expr, Formula] = {}
        self._characters = 0

    def columns(self, values: dict[str, Any]) -> dict[str, list[Formula]]:
        """Return the cells for the columns of a rule."""
        return {name: self._column(column) for name, column in values.items()}

    def _column(self, values: Any) -> list[Formula]:
        cells = []
        for value in values:
            cells.append(self.cell(sp.S(value)))
            self._characters += len(cells[-1].text)
            if self._characters > MAX_CHARACTERS:
                raise ValueError(
                    f"the exact values are past the limit of {MAX_CHARACTERS} characters: ask for fewer or "
                    "smaller rules, or for digits."
                )
        return cells

    def notes(self) -> list[Formula]:
        """Return the definitions of the roots that the short forms use."""
        if not self._polynomials:
            return []
        lead = Formula(
            "t_a_b is the b-th smallest real root of P_a.",
            r"t_{a,b}\mbox{ is the $b$-th smallest real root of }P_a.",
        )
        return [lead] + [
            Formula(
                f"P_{number} = {text}", f"P_{{{number}}} = {_latex(polynomial.as_expr(sp.Symbol('x')), text)}"
            )
            for polynomial, (number, text) in self._polynomials.items()
        ]

    def cell(self, value: sp.Expr) -> Formula:
        """Return the cell for one value."""
        if value not in self._cells:
            names, roots = {}, {}
            for root in sorted(value.atoms(sp.CRootOf), key=lambda root: (root.poly.degree(), root.index)):
                if root.poly not in self._polynomials:
                    text = sp.sstr(root.poly.as_expr(sp.Symbol("x")))
                    self._polynomials[root.poly] = len(self._polynomials) + 1, text
                number, text = self._polynomials[root.poly]
                names[root] = sp.Symbol(f"t_{number}_{root.index + 1}")
                roots[names[root].name] = f"CRootOf({text}, {root.index})"
            short = printable(value.xreplace(names))
            brief = sp.sstr(short)
            latex = re.sub(r"t_\{(\d+) (\d+)\}", r"t_{\1,\2}", _latex(short, brief))
            self._cells[value] = Formula(
                re.sub(r"t_\d+_\d+", lambda name: roots[name[0]], brief), latex, brief
            )
        return self._cells[value]
