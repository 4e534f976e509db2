"""The real roots of a node polynomial, and the values of a rational function at them, in tidy exact forms."""

import sympy as sp

# Enough to order the roots of different factors: nodes within the limits are more than 1e-12 apart.
ORDER_DIGITS = 30
# Up to this degree a weight is reduced to a polynomial in its root. At degree 51 that form can cancel by more
# than the 100 digits that `evalf` allows, so a high degree keeps the quotient.
MAX_REDUCED = 16


def _roots(polynomial: sp.Poly) -> list[sp.Expr]:
    """Return the roots in ascending order: radicals from factors up to degree 2, otherwise `CRootOf`."""
    degree = polynomial.degree()
    if degree > 2 and len(factors := polynomial.factor_list()[1]) > 1:
        found = [root for factor, _ in factors for root in _roots(factor)]
        return sorted(found, key=lambda root: root.evalf(ORDER_DIGITS))
    if degree > 2:
        return [sp.CRootOf(polynomial, index) for index in range(degree)]
    _, *lower = polynomial.monic().all_coeffs()
    if degree < 2:
        return [sp.factor(-c) for c in lower]
    middle, half_gap = sp.factor(-lower[0] / 2), sp.sqrt(sp.factor(lower[0] ** 2 / 4 - lower[1]))
    return [middle - half_gap, middle + half_gap]


def _at(polynomial: sp.Poly, points: list[sp.Expr]) -> list[sp.Expr]:
    terms = [(power, c if c.is_Rational else sp.factor(c)) for (power,), c in polynomial.terms()]
    return [sp.Add(*(c * point**power for power, c in terms)) for point in points]


def _expansion_point(modulus: sp.Poly) -> sp.Rational:
    """Return 0 unless the roots cluster away from it, and then a short fraction near their mean."""
    _, first, second, *_ = modulus.monic().all_coeffs()
    mean, mean_square = -first / modulus.degree(), (first**2 - 2 * second) / modulus.degree()
    # mean^2 / mean_square is 2/3 for roots that fill [0, 1], and 1 for a tight cluster. At 0.72, a polynomial
    # in powers of the root already loses 0.8 digits a degree to cancellation.
    return sp.S.Zero if mean**2 / mean_square < 0.72 else mean.limit_denominator(10)


def _irreducible(top: sp.Poly, bottom: sp.Poly, modulus: sp.Poly, roots: list[sp.Expr]) -> list[sp.Expr]:
    """Return top/bottom at the roots of one factor."""
    if modulus.degree() > MAX_REDUCED:
        near = _expansion_point(modulus)
        content, factors = bottom.factor_list()
        gaps = [root - near for root in roots]
        below = [[value**-count for value in _at(factor.shift(near), gaps)] for factor, count in factors]
        return [sp.Mul(1 / content, *parts) for parts in zip(_at(top, roots), *below, strict=True)]
    reduced = (top * (bottom % modulus).invert(modulus)) % modulus
    if modulus.degree() != 2:
        return _at(reduced, roots)
    slope, middle = reduced.nth(1), (roots[0] + roots[1]) / 2
    return [sp.factor(reduced.nth(0) + slope * middle) + sp.factor(slope) * (root - middle) for root in roots]


def _values(top: sp.Poly, bottom: sp.Poly, modulus: sp.Poly, roots: list[sp.Expr]) -> list[sp.Expr]:
    """Return top/bottom at the roots of `modulus`."""
    if modulus.degree() <= 2 or len(factors := modulus.factor_list()[1]) == 1:
        return _irreducible(top, bottom, modulus, roots)
    values: dict[sp.Expr, sp.Expr] = {}
    for factor, _ in factors:
        own = _roots(factor)
        values |= zip(own, _irreducible(top, bottom, factor, own), strict=True)
    return [values[root] for root in roots]


def at_roots(
    polynomial: sp.Expr, function: sp.Expr, x: sp.Symbol, centre: sp.Rational | None
) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """Return a polynomial's roots, all real and simple, ascending, and a rational function's values there.

    If both are symmetric about `centre`, the degree is halved. Parameters must be positive symbols.
    """
    (modulus, top, bottom), _ = sp.parallel_poly_from_expr(
        [polynomial, *sp.fraction(function)], x, field=True
    )
    if centre is None:
        roots = _roots(modulus)
        return roots, _values(top, bottom, modulus, roots)

    def in_square(p: sp.Poly) -> sp.Poly:
        return sp.Poly(p.shift(centre).all_coeffs()[::2], x, domain=p.domain)

    middle = [centre] * (modulus.degree() % 2)
    modulus = in_square(modulus)
    squares = _roots(modulus)
    values = _values(in_square(top), in_square(bottom), modulus, squares) if squares else []
    gaps = [sp.sqrt(square) for square in squares]
    roots = [centre - gap for gap in reversed(gaps)] + middle + [centre + gap for gap in gaps]
    return roots, values[::-1] + [function.subs(x, root) for root in middle] + values
