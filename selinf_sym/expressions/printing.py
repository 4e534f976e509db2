"""LaTeX for probability notation. SymPy's own leaves the conditions out."""

import sympy as sp
from sympy.printing.latex import LatexPrinter


class Printer(LatexPrinter):
    def _given(self, name: str, node: sp.Basic, count: int = 1, brackets: str = "()") -> str:
        parts = ", ".join(map(self._print, node.args[:count])), *map(self._print, node.args[count:])
        inside = r" \,\middle|\, ".join(parts)
        return rf"\operatorname{{{name}}}\left{brackets[0]}{inside}\right{brackets[1]}"

    def _print_Expectation(self, node: sp.Basic) -> str:
        return self._given("E", node, brackets="[]")

    def _print_Probability(self, node: sp.Basic) -> str:
        return self._given("P", node)

    def _print_Variance(self, node: sp.Basic) -> str:
        return self._given("Var", node)

    def _print_Covariance(self, node: sp.Basic) -> str:
        return self._given("Cov", node, 2)


def latex(expr: sp.Basic) -> str:
    return str(Printer().doprint(expr))
