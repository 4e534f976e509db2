"""Exact Gauss rules for any weight whose moments have a closed form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import comb
from typing import Any, NamedTuple

import sympy as sp
from flint import acb_poly
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from .._contexts import flint_precision
from .._kinds import Request
from .._validate import integer
from ..errors import PrecisionError
from ..expressions.constants import ascending, enclose_constant, sign
from ..expressions.enclosure import enclose
from ..prover.algebra.zero import vanishes
from .gauss import ExactRule
from .moments import closed_form, exactly, summed
from .weights import Weight, checked_limits, checked_moments, checked_weight

# The most nodes, for rational moments and for those with constants such as pi, whose formulas grow quickly.
MAX_NODES = 31
MAX_IRRATIONAL_NODES = 8
# The most products of constants in one coefficient. Five nodes in six constants have 462, and take 6 seconds.
MAX_MONOMIALS = 500
MAX_POWER = 1000
CHECK_BITS = 1024
INSTEAD = "use .polynomial, .variable and .weight_function, or the numeric gauss_rule for digits."

x = sp.Symbol("x")


@dataclass(frozen=True, repr=False, kw_only=True)
class WeightRule(ExactRule):
    """An `ExactRule` of any kind. A Kronrod rule has the rule on every second node as `gauss`."""

    request: Request
    factors: tuple[sp.Expr, ...]
    residues: sp.Expr
    gauss: "WeightRule | None" = None

    @property
    def degree(self) -> sp.Expr:
        """The degree through which the rule is sure to be exact."""
        return sp.Integer(self.request.degree)

    def is_exact(self, degree: int) -> bool:
        """Prove or disprove that the rule integrates every polynomial of this degree exactly.

        The weights are the residues of Q/P, whose series in 1/x has the rule's moments as coefficients. So
        the rule is exact as far as P times the series of the true moments agrees with Q.
        """
        degree, size = integer("degree", degree), self.request.size
        p = sp.Poly(self.polynomial, x).all_coeffs()
        q = sp.Poly(self.residues, x).all_coeffs()
        # No rule with positive weights is exact for P^2.
        for j in range(min(degree, 2 * size) + 1):
            product = sp.Add(*(c * self.moment(j - i) for i, c in enumerate(p[: j + 1])))
            error = product - (q[j] if j < size else 0)
            # The sign of an error that neither vanishes nor can be told from 0 raises.
            if not vanishes(error) and sign(error):
                return False
        return True

    @cached_property
    def _solution(self) -> tuple[list[sp.Expr], list[sp.Expr]]:
        try:
            if all(c.is_Rational for p in (self.polynomial, self.residues) for c in sp.Poly(p, x).coeffs()):
                return super()._solution
            roots = ascending(root for factor in self.factors for root in _radicals(factor))
        except OverflowError:  # SymPy 1.14, on the square root of an integer past 1e308
            raise ValueError(f"the nodes are too long to write as radicals: {INSTEAD}") from None
        return roots, [self.share.xreplace({x: root}) for root in roots]


def _radicals(factor: sp.Expr) -> list[sp.Expr]:
    """Return the roots of a polynomial that is at most quadratic in x or in x^2, apart from a factor x."""
    coefficients = sp.Poly(factor, x).all_coeffs()
    if len(coefficients) < 4:
        lead, first, *last = coefficients
        middle = sp.factor_terms(-first / lead / (len(coefficients) - 1))
        return [
            middle + side * sp.sqrt(sp.factor(middle**2 - c / lead)) for c in last for side in (-1, 1)
        ] or [middle]
    if len(coefficients) < 7 and not any(coefficients[1::2]):
        squares = _radicals(sp.Poly(coefficients[::2], x).as_expr())
        return [side * sp.sqrt(square) for square in squares for side in (-1, 1)] + [sp.S.Zero] * (
            1 - len(coefficients) % 2
        )
    raise ValueError(f"the nodes have no closed form in real radicals: {INSTEAD}")


def gauss_rule(
    n: int,
    weight: sp.Expr | str | None = None,
    limits: Any = None,
    *,
    moments: Any = None,
    kind: str = "gauss",
    end: str | None = None,
) -> ExactRule:
    """Return the exact rule for a weight or its moments, with its exactness proved.

    The arguments are those of the numeric `gauss_rule`. A weight must be a sum of terms of the gamma and beta
    families, since a closed form from SymPy's `integrate` proves nothing. There may be 31 nodes if the ratios
    of the moments are rational, and otherwise 8, or fewer if they hold many different constants.

    Examples
    --------
    >>> gauss_rule(2, "exp(-x)", (0, sp.oo))
    Gauss rule, n = 2
      polynomial: x**2 - 4*x + 2
      node 2 - sqrt(2), weight (sqrt(2) + 2)/4
      node sqrt(2) + 2, weight (2 - sqrt(2))/4
    >>> gauss_rule(1, "exp(-x**2/2)", (0, sp.oo)).nodes
    (sqrt(2)/sqrt(pi),)
    """
    request = Request.checked(n, kind, end, MAX_NODES // 2 if kind == "kronrod" else MAX_NODES)
    if (weight is None) == (moments is None):
        raise TypeError("give either a weight with its limits, or moments.")
    constants = _Constants()
    if weight is None:
        ends = (-sp.oo, sp.oo) if limits is None else checked_limits(limits)[1:]
        source = partial(_given_moments, moments, constants)
    else:
        checked = checked_weight(weight, limits, MAX_POWER)
        source, ends = partial(_closed_moments, checked, constants), checked.limits
    values = source(request.degree + 1)
    if sign(mass := constants.restored(values[0])) <= 0:
        raise ValueError(f"moment 0 is the mass of the weight and must be positive, got {mass}.")
    ratios = _Ratios(source, constants, [sp.cancel(value / values[0]) for value in values])
    count = len(sp.Tuple(*ratios.known).free_symbols)
    if count and (request.size > MAX_IRRATIONAL_NODES or comb(count + request.size, count) > MAX_MONOMIALS):
        raise ValueError(
            f"with {count} irrational constants in its moments, a rule of {request.size} nodes is past "
            "the limit of size: lower n, or use the numeric gauss_rule with digits."
        )
    if kind == "kronrod":
        gauss, factor = _rule(mass, ratios, ends, Request(request.n, "gauss", None), [])
        return replace(_rule(mass, ratios, ends, request, [factor])[0], gauss=gauss)
    fixed = request.fixed(*(end if end.is_finite else None for end in ends))
    return _rule(mass, ratios, ends, request, [x - constants.named(node) for node in fixed.values()])[0]


class _Constants:
    """Symbols that stand for irrational constants, which keeps the algebra to rational functions."""

    def __init__(self) -> None:
        self.symbols: dict[sp.Expr, sp.Symbol] = {}

    def named(self, expr: sp.Expr) -> sp.Expr:
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            return expr.func(*map(self.named, expr.args))
        return expr if expr.is_Rational else self.symbols.setdefault(expr, sp.Dummy())

    def restored(self, expr: sp.Expr) -> sp.Expr:
        return expr.xreplace({symbol: constant for constant, symbol in self.symbols.items()})


class _Ratios(NamedTuple):
    """The moments over the mass. `source` gives any number of moments. Both use the constants' symbols."""

    source: Callable[[int], Sequence[sp.Expr]]
    constants: _Constants
    known: list[sp.Expr]

    def at(self, j: int) -> sp.Expr:
        if j < len(self.known):
            return self.constants.restored(self.known[j])
        values = self.source(j + 1)
        return self.constants.restored(sp.cancel(values[j] / values[0]))


def _given_moments(moments: Any, constants: _Constants, count: int) -> list[sp.Expr]:
    return list(map(constants.named, checked_moments(moments, count)))


def _closed_moments(weight: Weight, constants: _Constants, count: int) -> list[sp.Expr]:
    terms = []
    for piece in weight.pieces:
        if (found := closed_form(piece, count)) is None:
            raise ValueError("no closed form of this weight's moments is proved: give them as moments=.")
        terms += found
    return list(summed(terms, weight.even, count, sp.S.Zero, lambda *at: constants.named(exactly(*at))))


def _rule(
    mass: sp.Expr, ratios: _Ratios, ends: tuple[sp.Expr, sp.Expr], request: Request, fixed: list[sp.Expr]
) -> tuple[WeightRule, sp.Expr]:
    """Return the rule and the factor that, with the fixed ones, is orthogonal to as many powers as can be."""
    moments, restored = ratios.known, ratios.constants.restored
    given = sp.Poly(sp.Mul(*fixed), x).all_coeffs()[::-1]
    count = request.size - len(given) + 1
    free = _orthogonal([sp.Add(*(c * moments[i + j] for i, c in enumerate(given))) for j in range(2 * count)])
    coefficients = sp.Poly(sp.Mul(*fixed) * free, x).all_coeffs()
    # The polynomial part of P times the series of the moments.
    top = [sp.Add(*(coefficients[i] * moments[j - i] for i in range(j + 1))) for j in range(request.size)]
    polynomial, residues = (sp.Poly([restored(sp.cancel(c)) for c in row], x) for row in (coefficients, top))
    _check_roots(polynomial, residues, ends, request)
    side = sign(polynomial.LC())
    rule = WeightRule(
        title=f"{request.kind.title()} rule, n = {request.n}",
        variable=x,
        polynomial=(side * polynomial).as_expr(),
        size=sp.Integer(request.size),
        mass=mass,
        share=residues.as_expr() / polynomial.diff().as_expr(),
        moment=ratios.at,
        centre=None if any(coefficients[1::2]) or request.size < 2 else sp.S.Zero,
        parameter=sp.S.Zero,
        request=request,
        factors=tuple(restored(factor) for factor in (*fixed, free) if factor.has(x)),
        residues=(side * residues).as_expr(),
    )
    if not rule.is_exact(request.degree):
        raise PrecisionError("the rule that was found is not exact.")
    return rule, free


def _orthogonal(moments: list[sp.Expr]) -> sp.Expr:
    """Return the polynomial of degree n that is orthogonal to lower ones, from 2n moments."""
    if not (n := len(moments) // 2):
        return sp.S.One
    rows = [moments[i : i + n + 1] for i in range(n)]
    system = DomainMatrix.from_list_sympy(n, n + 1, rows, field=True).clear_denoms(convert=True)[1]
    try:
        lower, lead = system[:, :n].solve_den(-system[:, n:])
    except DMNonInvertibleMatrixError:
        raise ValueError(f"the moments belong to no positive weight on {n} or more points.") from None
    return sp.Poly([system.domain.to_sympy(lead), *lower.to_Matrix()[::-1]], x).primitive()[1].as_expr()


def _check_roots(
    polynomial: sp.Poly, numerator: sp.Poly, ends: tuple[sp.Expr, sp.Expr], request: Request
) -> None:
    """Raise ValueError unless the nodes are real and inside the limits, and the weights positive."""
    with flint_precision(CHECK_BITS):
        p, top = (
            acb_poly(enclose(part.all_coeffs()[::-1], {}, CHECK_BITS)) for part in (polynomial, numerator)
        )
        lower, upper = (enclose_constant(end, CHECK_BITS) if end.is_finite else float(end) for end in ends)
        try:
            roots = p.roots(tol=2.0 ** -(CHECK_BITS // 4), maxprec=CHECK_BITS)
        except ValueError:
            roots = []
        good = [
            root.imag.contains(0) and (top(root) / p.derivative()(root)).real > 0
            for root in roots
            if not (root.real < lower or root.real > upper)
        ]
    if sum(good) < request.size:
        raise ValueError(
            f"these moments have no {request.kind.title()} rule for n = {request.n} with positive weights "
            "and with real nodes inside the limits."
        )
