"""Exact arithmetic on expressions as rational functions of their irreducible parts.

Whatever is not a sum, a product or a power becomes an indeterminate. Powers of one base share indeterminates,
and radicals, roots of unity and `CRootOf` keep their defining equations. A relation that is not known here
can hide a zero but never invent one.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

Polynomial = Any  # flint.fmpq_mpoly
Ratio = tuple[Polynomial, Polynomial]

# FLINT aborts the process when memory runs out, so sizes are checked first.
MAX_DEGREE = 5000
MAX_FACTORED_DEGREE = 400
MAX_TERMS = 500_000
MAX_PRODUCTS = 10**8
# The equations that tie n roots of a polynomial together have about 2^n terms.
MAX_CONJUGATES = 12


class OutOfReach(ArithmeticError):
    """An expression is infinite, undefined or too large to expand."""


def _factors(power: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """Return a power as (base, exponent) pairs, with a rational base split into primes and a sign."""
    base, exponent = power.as_base_exp()
    if not base.is_Rational or base == 0:
        return [(base, exponent)]
    return [
        (sp.E, sp.I * sp.pi * exponent) if prime == -1 else (sp.Integer(prime), count * exponent)
        for prime, count in sp.factorrat(base, limit=2**15).items()
    ]


def _is_power(expr: sp.Expr) -> bool:
    return bool(expr is sp.E or isinstance(expr, sp.exp) or (expr.is_Pow and not expr.exp.is_Integer))


def _split(exponents: list[sp.Expr]) -> list[dict[sp.Expr, sp.Rational]]:
    """Write each exponent as a rational combination of terms that all of them share."""
    if all(exponent.is_Rational for exponent in exponents):
        return [{sp.S.One: exponent} for exponent in exponents]
    field = Field(exponents)
    ratios = [field.ratio(exponent) for exponent in exponents]
    common = reduce(lambda a, b: a * b / a.gcd(b), (bottom for _, bottom in ratios))
    combinations = []
    for top, bottom in ratios:
        whole, rest = divmod(top * (common / bottom), common)
        over = field.expression(common)
        combinations.append(dict(field.terms(whole)) | {term / over: c for term, c in field.terms(rest)})
    return combinations


class Field:
    """The rational functions that hold some given expressions."""

    def __init__(self, expressions: Iterable[sp.Expr]) -> None:
        self._seen: set[sp.Expr] = set()
        self._opaque: set[sp.Expr] = set()
        self._exponents: dict[sp.Expr, set[sp.Expr]] = defaultdict(set)
        for expr in expressions:
            self._collect(expr)

        # base^(c term) is a whole power of the indeterminate base^(term/order).
        self._parts: dict[tuple[sp.Expr, sp.Expr], dict[sp.Expr, sp.Rational]] = {}
        self._orders: dict[tuple[sp.Expr, sp.Expr], int] = {}
        for base, exponents in self._exponents.items():
            for exponent, parts in zip(exponents, _split(list(exponents)), strict=True):
                self._parts[base, exponent] = parts
                for term, c in parts.items():
                    self._orders[base, term] = math.lcm(self._orders.get((base, term), 1), c.q)
        if (sp.E, sp.I * sp.pi) in self._orders:  # so that i is a power of the same root of unity
            self._orders[sp.E, sp.I * sp.pi] = math.lcm(self._orders[sp.E, sp.I * sp.pi], 2)

        values = {expr: expr for expr in self._opaque}
        values |= {(base, term): base ** (term / order) for (base, term), order in self._orders.items()}
        keys = sorted(values, key=lambda key: sp.default_sort_key(values[key]))
        self._context = fmpq_mpoly_ctx.get(("x", max(len(keys), 1)), "lex")
        self._values = [values[key] for key in keys]
        self._generators = dict(zip(keys, self._context.gens(), strict=False))
        self.one = self._context.constant(1)
        self._ratios: dict[sp.Expr, Ratio] = {}
        self._relations = self._find_relations()

    def _collect(self, expr: sp.Expr) -> None:
        if expr.is_Rational or expr in self._seen:
            return
        self._seen.add(expr)
        if expr.is_Number or expr is sp.zoo or not isinstance(expr, sp.Expr):
            raise OutOfReach
        if _is_power(expr):
            for base, exponent in _factors(expr):
                self._exponents[base].add(exponent)
                if base is not sp.E:
                    self._collect(base)
        elif expr.is_Add or expr.is_Mul or expr.is_Pow:
            for argument in expr.args:
                self._collect(argument)
        else:
            self._opaque.add(expr)

    def _find_relations(self) -> list[tuple[Polynomial, int, Ratio]]:
        """Return equations t^n = ratio, each before those of the indeterminates in its ratio."""
        relations = []

        def monic(t: Polynomial, degree: int, polynomial: Polynomial) -> None:
            relations.append((t, degree, (t**degree - polynomial, self.one)))

        def at(t: Polynomial, polynomial: sp.Poly) -> Polynomial:
            return reduce(lambda total, c: total * t + fmpq(c.p, c.q), polynomial.monic().all_coeffs(), 0)

        unity = self._generators.get((sp.E, sp.I * sp.pi))
        if sp.I in self._generators and unity is None:
            monic(self._generators[sp.I], 2, self._generators[sp.I] ** 2 + 1)
        conjugates = defaultdict(list)
        for root in self._values:
            if isinstance(root, sp.CRootOf):
                conjugates[root.poly].append(self._generators[root])
        for polynomial, roots in conjugates.items():
            equation, degree = at(roots[0], polynomial), polynomial.degree()
            monic(roots[0], degree, equation)
            for previous, t in pairwise(roots):
                if polynomial.degree() > MAX_CONJUGATES:
                    equation = at(t, polynomial)
                else:  # Cauchy's modules: a divided difference at two distinct roots vanishes too
                    moved = equation.compose(*(t if g == previous else g for g in self._context.gens()))
                    equation, degree = (moved - equation) / (t - previous), degree - 1
                monic(t, degree, equation)
        for base, term in sorted(self._orders, key=lambda key: sum(1 for _ in sp.preorder_traversal(key[0]))):
            t, order = self._generators[base, term], self._orders[base, term]
            if order > MAX_DEGREE and (base is not sp.E or term.has(sp.pi)):
                raise OutOfReach
            if base is not sp.E:
                if term == 1:
                    relations.append((t, order, self._convert(base)))
            elif t is unity:
                cyclotomic = sp.cyclotomic_poly(2 * order, polys=True)
                monic(t, cyclotomic.degree(), at(t, cyclotomic))
            elif (term / (sp.I * sp.pi)).is_integer:
                monic(t, 2 * order, t ** (2 * order) - 1)
        return relations[::-1]

    def _convert(self, expr: sp.Expr) -> Ratio:
        if expr.is_Rational:
            return self._context.constant(fmpq(expr.p, expr.q)), self.one
        if expr in self._ratios:
            return self._ratios[expr]
        if _is_power(expr):
            powers = (
                _power((self._generators[base, term], self.one), int(c * self._orders[base, term]))
                for base, exponent in _factors(expr)
                for term, c in self._parts[base, exponent].items()
            )
            ratio = reduce(_multiply, powers, (self.one, self.one))
        elif expr.is_Pow:
            ratio = _power(self._convert(expr.base), int(expr.exp))
        elif expr.is_Add or expr.is_Mul:
            ratio = reduce(_add if expr.is_Add else _multiply, map(self._convert, expr.args))
        elif expr is sp.I and (unity := (sp.E, sp.I * sp.pi)) in self._orders:
            ratio = self._generators[unity] ** (self._orders[unity] // 2), self.one
        else:
            ratio = self._generators[expr], self.one
        self._ratios[expr] = ratio
        return ratio

    def _reduce(self, top: Polynomial) -> Ratio:
        bottom = self.one
        for t, degree, (numerator, denominator) in self._relations:
            while True:
                high, low = divmod(top, t**degree)
                if high.is_zero():
                    break
                top, bottom = _times(high, numerator) + _times(low, denominator), bottom * denominator
        return top, bottom

    def ratio(self, expr: sp.Expr) -> Ratio:
        """Return the numerator and the denominator of one of the expressions, in lowest terms."""
        top, bottom = self._convert(expr)
        for t, degree, (numerator, _) in self._relations:
            # Clear a radical from the denominator, so that 1/sqrt(x) and sqrt(x)/x get one form.
            spare = t ** (-bottom.term_content().degrees()[t.degrees().index(1)] % degree)
            if not numerator.is_zero():
                top, bottom = top * spare, bottom * spare
        return _multiply(self._reduce(top), _power(self._reduce(bottom), -1))

    def terms(self, polynomial: Polynomial) -> list[tuple[sp.Expr, sp.Rational]]:
        """Return the monomials of a polynomial as expressions, each with its coefficient."""
        return [
            (
                sp.Mul(*(value ** int(n) for value, n in zip(self._values, powers, strict=False) if n)),
                sp.Rational(int(c.p), int(c.q)),
            )
            for powers, c in polynomial.terms()
        ]

    def expression(self, polynomial: Polynomial) -> sp.Expr:
        """Return a polynomial as an expression."""
        return sp.Add(*(c * monomial for monomial, c in self.terms(polynomial)))

    def quotient(self, top: Polynomial, bottom: Polynomial) -> sp.Expr:
        """Return a ratio of polynomials as an expression in lowest terms."""
        top, bottom = _lowest(top, bottom)
        return self.expression(top) / self.expression(bottom)

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        """Return a polynomial with its radicals' equations used, unless they bring a denominator."""
        top, bottom = self._reduce(polynomial)
        return top if bottom.is_one() else polynomial

    def numerators(self, expressions: list[sp.Expr]) -> list[Polynomial]:
        """Return the numerators of some of the expressions over their least common denominator."""
        ratios = [self.ratio(expr) for expr in expressions]
        common = reduce(lambda a, b: _times(a, b / a.gcd(b)), (bottom for _, bottom in ratios))
        return [_times(top, common / bottom) for top, bottom in ratios]

    def degree(self, polynomial: Polynomial, t: sp.Symbol) -> int:
        """Return the degree in a symbol that is one of the expressions."""
        return int(polynomial.degrees()[self._values.index(t)])

    def coefficients(
        self, polynomial: Polynomial, t: sp.Symbol, itself: bool = True
    ) -> dict[tuple[int, ...], Polynomial]:
        """Gather the terms by their powers of the functions of t, and of t itself unless told not to."""
        gathered = [value.has(t) and (itself or value != t) for value in self._values]
        groups: dict[tuple[int, ...], dict] = defaultdict(dict)
        for powers, c in polynomial.terms():
            key = tuple(int(n) * chosen for n, chosen in zip(powers, gathered, strict=True))
            groups[key][tuple(n - m for n, m in zip(powers, key, strict=True))] = c
        return {key: self._context.from_dict(terms) for key, terms in groups.items()}

    def monomials(self, polynomial: Polynomial, t: sp.Symbol) -> set[sp.Expr]:
        """Return the products of functions of t that occur in a polynomial."""
        return {
            sp.Mul(*(value**n for value, n in zip(self._values, key, strict=True) if value != t))
            for key in self.coefficients(polynomial, t)
        }

    def vanishes(self, expr: sp.Expr) -> bool:
        """Return whether one of the expressions is shown to be zero."""
        top = self.ratio(expr)[0]
        for t, degree, _ in self._relations:
            # Nested roots: a + b t = 0 if a^2 = b^2 t^2 and a/b has the sign of -t.
            b, a = divmod(top, t)
            if degree == 2 and not b.is_zero() and self._reduce(_times(top, a - b * t))[0].is_zero():
                sign = self.expression(a) / self.expression(b)
                if sign.is_nonpositive and self.expression(t).is_nonnegative:
                    return True
        return bool(top.is_zero())


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > MAX_PRODUCTS or (
        len(a) * len(b) > MAX_TERMS
        and math.prod(int(m + n + 1) for m, n in zip(a.degrees(), b.degrees(), strict=True)) > 100 * MAX_TERMS
    ):
        raise OutOfReach
    product = a * b
    if len(product) > MAX_TERMS or max(product.degrees()) > MAX_DEGREE:
        raise OutOfReach
    return product


def _lowest(top: Polynomial, bottom: Polynomial) -> Ratio:
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common


def _add(a: Ratio, b: Ratio) -> Ratio:
    if a[1] == b[1]:
        return a[0] + b[0], a[1]
    left, right = _lowest(a[1], b[1])
    return _lowest(_times(a[0], right) + _times(b[0], left), _times(a[1], right))


def _multiply(a: Ratio, b: Ratio) -> Ratio:
    return _lowest(_times(a[0], b[0]), _times(a[1], b[1]))


def _power(ratio: Ratio, n: int) -> Ratio:
    top, bottom = ratio if n >= 0 else ratio[::-1]
    if bottom.is_zero() or abs(n) > MAX_DEGREE:
        raise OutOfReach
    if abs(n) <= 1:
        return top ** abs(n), bottom ** abs(n)
    half_top, half_bottom = _power((top, bottom), abs(n) // 2)
    odd = n % 2
    return _times(_times(half_top, half_top), top**odd), _times(_times(half_bottom, half_bottom), bottom**odd)


def cancelled(expr: sp.Expr) -> sp.Expr:
    """Return an expression as one expanded numerator over one expanded denominator."""
    if expr.is_Atom:
        return expr
    field = Field([expr])
    top, bottom = field.ratio(expr)
    if top.is_zero():
        return sp.S.Zero
    lead = top.leading_coefficient()
    return sp.Mul(
        sp.Rational(int(lead.p), int(lead.q)), field.expression(top / lead), 1 / field.expression(bottom)
    )


def divided(expr: sp.Expr) -> sp.Expr:
    """Return a ratio as a polynomial plus a remainder, so that adding a number changes only the former."""
    field = Field([expr])
    top, bottom = field.ratio(expr)
    whole, rest = divmod(top, bottom)
    return field.expression(whole) + cancelled(field.quotient(rest, bottom))


def factored(expr: sp.Expr) -> list[tuple[sp.Expr, int]]:
    """Return the irreducible factors of an expression with their multiplicities, negative below the line.

    A polynomial of very high degree is left whole.
    """
    field = Field([expr])
    factors = []
    for polynomial, side in zip(field.ratio(expr), (1, -1), strict=True):
        is_huge = polynomial.total_degree() > MAX_FACTORED_DEGREE and len(polynomial) > 1
        content, irreducible = (fmpq(1), [(polynomial, 1)]) if is_huge else polynomial.factor()
        factors.append((sp.Rational(int(content.p), int(content.q)), side))
        factors += [(field.expression(factor), side * int(count)) for factor, count in irreducible]
    return factors
