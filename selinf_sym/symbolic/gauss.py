"""A Gauss rule in exact arithmetic, given by its node polynomial and the moments of its measure."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from .._validate import integer
from ..prover.algebra.field import Field
from .roots import at_roots

# A rule with more nodes displays its weight function, not its weights.
MAX_DISPLAYED = 6
# Python neither writes nor reads an integer of more than 4300 digits.
MAX_WRITTEN = 10**4000


def printable(expr: sp.Expr) -> sp.Expr:
    """Replace each integer that is too long to write by a symbol whose name is a formula for it."""

    def spelled(whole: int) -> str:
        if whole < MAX_WRITTEN:
            return str(whole)
        powers = {prime: count for prime in sp.primerange(1000) if (count := sp.multiplicity(prime, whole))}
        if powers:
            rest = whole // math.prod(prime**count for prime, count in powers.items())
            return "*".join(
                [*(f"{prime}**{count}" for prime, count in powers.items()), *[spelled(rest)] * (rest > 1)]
            )
        half = int(math.log10(whole)) // 2
        high, low = divmod(whole, 10**half)
        return f"({spelled(high)}*10**{half} + {spelled(low)})"

    def named(whole: int) -> sp.Expr:
        return sp.S(whole) if whole < MAX_WRITTEN else sp.Symbol(f"({spelled(whole)})")

    long = (number for number in expr.atoms(sp.Rational) if max(abs(number.p), number.q) >= MAX_WRITTEN)
    return expr.xreplace(
        {number: sp.sign(number) * named(abs(number.p)) / named(number.q) for number in long}
    )


@dataclass(frozen=True, repr=False)
class ExactRule:
    """A quadrature rule whose nodes and weights are SymPy expressions. It unpacks as `nodes, weights`.

    Attributes
    ----------
    variable : sympy.Symbol
    polynomial : sympy.Expr
        The polynomial in `variable` whose roots give the nodes.
    size : sympy.Expr
        The number of nodes.
    mass : sympy.Expr
        The integral of 1, which is the sum of the weights.
    """

    title: str
    variable: sp.Symbol
    polynomial: sp.Expr
    size: sp.Expr
    mass: sp.Expr
    # The weight over the mass at a root, and the integral of variable^d over the mass.
    share: sp.Expr
    moment: Callable[[int], sp.Expr]
    # The point about which the rule is symmetric, if there is one.
    centre: sp.Rational | None
    # k or nu, which is not negative whatever its assumptions say.
    parameter: sp.Expr

    @property
    def degree(self) -> sp.Expr:
        """The highest degree in `variable` through which the rule is exact."""
        return 2 * self.size - 1

    @cached_property
    def weight_function(self) -> sp.Expr:
        """The weight as a function of `variable`, which is valid at the roots of `polynomial`."""
        return self.mass * self.share

    @cached_property
    def _solution(self) -> tuple[list[sp.Expr], list[sp.Expr]]:
        """The roots of the polynomial, and the share of the mass at each."""
        parameters = self.polynomial.free_symbols - {self.variable}
        if parameters and not (self.size.is_Integer and self.size <= (2 if self.centre is None else 4)):
            raise ValueError(
                f"the nodes have no closed form in {', '.join(sorted(map(str, parameters)))}: use "
                ".polynomial, "
                ".variable and .weight_function, or give the parameters as numbers."
            )
        positive = sp.Dummy(positive=True)
        there, back = (
            ({self.parameter: positive}, {positive: self.parameter}) if self.parameter.is_Symbol else ({}, {})
        )
        roots, shares = at_roots(
            self.polynomial.xreplace(there), self.share.xreplace(there), self.variable, self.centre
        )
        return [root.xreplace(back) for root in roots], [share.xreplace(back) for share in shares]

    def _scaled(self, total: sp.Expr) -> tuple[sp.Expr, ...]:
        """Return each node's share of `total`, with radicals over one denominator."""
        return tuple(
            total * share if share.has(sp.CRootOf, sp.Symbol) else sp.factor_terms(total * share, clear=True)
            for share in self._solution[1]
        )

    @property
    def roots(self) -> tuple[sp.Expr, ...]:
        """The roots of `polynomial`, ascending: radicals where they are tidy, otherwise `CRootOf`."""
        return tuple(self._solution[0])

    @property
    def nodes(self) -> tuple[sp.Expr, ...]:
        """The nodes, ascending."""
        return self.roots

    @cached_property
    def weights(self) -> tuple[sp.Expr, ...]:
        """The weights, in the order of the nodes."""
        return self._scaled(self.mass)

    def __iter__(self) -> Iterator[tuple[sp.Expr, ...]]:
        return iter((self.nodes, self.weights))

    def is_exact(self, degree: int) -> bool:
        """Prove or disprove that the rule integrates every polynomial in `variable` of this degree exactly.

        No root is computed, and a symbolic parameter stands for all its values. The sum of w_j/(x - x_j) is a
        rational function Q/P with the residues w_j, and its series in 1/x has the rule's moments as
        coefficients. So the rule is exact as far as Q/P agrees with the series of the true moments.
        """
        degree = integer("degree", degree)
        if not self.size.is_Integer:
            raise ValueError(
                f"a proof needs a definite number of nodes, got {self.size}: give m as an integer."
            )
        n, x = int(self.size), self.variable
        # A rule that fails at degree 2n fails beyond it.
        last = max(min(degree, 2 * n), n - 1)
        series = sp.Add(*(self.moment(d) * x ** (last - d) for d in range(last + 1)))
        field = Field([self.polynomial, self.share, series])
        (t, _), (p, _), (moments, scale), (top, bottom) = map(
            field.ratio, (x, self.polynomial, series, self.share)
        )

        q, remainder = divmod(p * moments, t ** (last + 1))
        slope = p.derivative(t.degrees().index(1))
        # The residues Q/P' are the weights if P divides this, apart from a factor free of x.
        unmatched = (top * slope * scale - q * bottom) % (p / p.gcd(slope))
        return bool((remainder // t**n).is_zero() and unmatched.is_zero() and (p.gcd(slope) // t).is_zero())

    def _rows(self) -> list[tuple[sp.Expr, sp.Expr]]:
        """Return the nodes and weights, if they are short enough to read."""
        try:
            rows = (
                list(zip(*self, strict=True)) if self.size.is_Integer and self.size <= MAX_DISPLAYED else []
            )
        except ValueError:
            return []
        return [] if sp.Tuple(*rows).has(sp.CRootOf) else [(printable(x), printable(w)) for x, w in rows]

    def __repr__(self) -> str:
        lines = [f"node {node}, weight {weight}" for node, weight in self._rows()]
        lines = lines or [f"weight function: {printable(self.weight_function)}"]
        return "\n  ".join([self.title, f"polynomial: {self.polynomial}", *lines])

    def _repr_latex_(self) -> str:
        rows = [rf"{sp.latex(node)} & {sp.latex(weight)}" for node, weight in self._rows()]
        if rows:
            body = (
                r"\begin{array}{c|c} \text{node} & \text{weight} \\ \hline "
                + r" \\ ".join(rows)
                + r"\end{array}"
            )
        else:
            body = rf"\text{{weight}} = {sp.latex(printable(self.weight_function))}"
        lines = rf"{sp.latex(self.polynomial)} = 0 \\[1ex] {body}"
        return rf"$\displaystyle \begin{{gathered}} {lines} \end{{gathered}}$"
