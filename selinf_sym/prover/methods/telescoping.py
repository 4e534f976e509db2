"""Creative telescoping: find c_i, free of t, and G such that the sum of c_i F_i is the derivative of G in t.

For a sum it is the difference G(t + 1) - G(t). G is sought as a combination of the functions in the F_i, with
polynomials of unknown coefficients, which leaves a linear system. The answer is a guess, for a certificate.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from ...expressions.binders import line_in
from ..algebra.basis import in_basis
from ..algebra.contiguous import relate_hypergeometric
from ..algebra.field import Field, OutOfReach, Polynomial, cancelled, factored
from ..conditions.signs import positive, sign
from ..conditions.slopes import slope_of

MAX_UNKNOWNS = 120
MAX_SHAPES = 12
# The number of terms that one entry of the linear system may reach.
MAX_ENTRY = 1500
Row = dict[int, Polynomial]


class Relation(NamedTuple):
    """The coefficients c_i, and the terms of G."""

    coefficients: tuple[sp.Expr, ...]
    terms: tuple[sp.Expr, ...]


def _shapes(expr: sp.Expr, t: sp.Symbol) -> tuple[set[sp.Expr], dict[sp.Expr, int], int]:
    """Return the products of functions of t in an expression, its denominator's factors, and its degree."""
    field = Field([expr, t])
    top, bottom = field.ratio(expr)
    poles, below, degree = {}, sp.S.One, -field.degree(bottom, t)
    for polynomial, power in bottom.factor()[1]:
        if (factor := field.expression(polynomial)).has(t):
            if len(polynomial) == 1 and factor != t:
                below *= factor ** int(power)
            else:
                poles[factor] = int(power)
    shapes = {shape / below for shape in field.monomials(top, t)}
    return shapes, poles, degree + field.degree(top, t)


def _antiderivatives(shape: sp.Expr, poles: dict[sp.Expr, int], t: sp.Symbol) -> Iterator[sp.Expr]:
    """Yield the functions that integration may bring in: erf, and expint, log and atan at the poles."""
    exponent = sp.Add(*(f.args[0] for f in sp.Mul.make_args(shape) if isinstance(f, sp.exp)))
    others = sp.Mul(*(f for f in sp.Mul.make_args(shape) if not isinstance(f, sp.exp)))
    if exponent.is_polynomial(t) and sp.degree(exponent, t) == 2:
        a, b, _ = map(cancelled, sp.Poly(exponent, t).all_coeffs())
        if positive(-a):
            yield from {others * sp.erf(sp.sqrt(-a) * (t + b / (2 * a))), others} - {sp.S.One}
    elif (line := line_in(exponent, t)) and positive(-line[1]):
        for pole in poles:
            if (own := line_in(pole, t)) and positive(z := -line[1] * pole / own[1]):
                yield others * sp.expint(1, z)
    elif exponent == 0 and not any(f.is_Pow for f in sp.Mul.make_args(others)):
        for pole in poles:
            yield others * sp.log(pole * (sign(pole) or 1))
            if pole.is_polynomial(t) and sp.degree(pole, t) == 2:
                a, b, c = sp.Poly(pole, t).all_coeffs()
                if positive(room := cancelled(4 * a * c - b**2)):
                    yield others * sp.atan((2 * a * t + b) / sp.sqrt(room))


def _gaps_filled(poles: dict[sp.Expr, int], t: sp.Symbol) -> dict[sp.Expr, int]:
    """Add the factors that lie between two which are whole shifts of each other."""
    filled = dict(poles)
    for first, power in poles.items():
        for distance in range(2, 7):
            if sp.expand(first.xreplace({t: t + distance})) in poles:
                for step in range(1, distance):
                    filled.setdefault(sp.expand(first.xreplace({t: t + step})), power)
    return filled


def _ansatz(forms: Sequence[sp.Expr], t: sp.Symbol, discrete: bool) -> list[tuple[sp.Expr, int]]:
    """Return the functions that G combines, each with the degree of its polynomial."""
    shapes: set[sp.Expr] = set()
    poles: dict[sp.Expr, int] = defaultdict(int)
    degree = 0
    for form in forms:
        own, below, excess = _shapes(form, t)
        shapes, degree = shapes | own, max(degree, excess)
        for factor, power in below.items():
            poles[factor] = max(poles[factor], power)
    if len(shapes) > MAX_SHAPES:
        raise OutOfReach
    met, new = dict(poles), set(shapes)
    for _ in range(3):
        steps = [_shapes(in_basis(_step(shape, t, discrete)), t) for shape in new]
        new = {shape for own, _, _ in steps for shape in own} - shapes
        met |= {factor: 1 for _, below, _ in steps for factor in below}
        if len(shapes | new) > MAX_SHAPES:
            break
        shapes |= new
    ordered = sorted(shapes, key=sp.default_sort_key)
    if discrete:
        linear = [(sp.Poly(f, t).monic().as_expr(), n) for f, n in poles.items() if f.is_polynomial(t)]
        extra = [
            sp.polygamma(i, f) for f, n in linear if sp.degree(f, t) == 1 for i in range(n) if 1 in shapes
        ]
        poles = _gaps_filled(poles, t)
    else:
        extra = [function for shape in ordered for function in _antiderivatives(shape, met, t)]
    denominator = sp.Mul(*(factor**power for factor, power in poles.items()))
    degree += sum(power * _shapes(factor, t)[2] for factor, power in poles.items()) + 2
    found = [(shape / denominator, degree) for shape in ordered]
    # A denominator in functions of t needs those functions above it too.
    for factor, power in poles.items():
        found += [
            (shape / denominator * factor**i, 1)
            for shape in ordered
            for i in range(1, power + 1)
            if not factor.is_polynomial(t)
        ]
    return found + [(function, 0) for function in extra]


def _step(expr: sp.Expr, t: sp.Symbol, discrete: bool) -> sp.Expr:
    return expr.xreplace({t: t + 1}) if discrete else slope_of(expr, t)


def _content(entries: list[Polynomial]) -> Polynomial:
    """Return the greatest common divisor, with its rational factor."""
    if not entries:
        return 1
    common = reduce(lambda a, b: a if a.is_constant() else a.gcd(b), sorted(entries, key=len))
    return (
        common
        / common.leading_coefficient()
        * reduce(fmpq.gcd, (c for entry in entries for c in entry.coeffs()))
    )


def _eliminate(rows: list[Row], wanted: range, field: Field) -> dict[int, Polynomial] | None:
    """Return a null vector whose last nonzero entry is as early in `wanted` as can be."""

    def primitive(row: Row) -> Row:
        row = {j: reduced for j, entry in row.items() if not (reduced := field.reduced(entry)).is_zero()}
        if any(len(entry) > MAX_ENTRY for entry in row.values()):
            raise OutOfReach
        common = _content(list(row.values()))
        return {j: entry / common for j, entry in row.items()}

    rows = [row for row in map(primitive, rows) if row]
    pivots: list[tuple[int, Row]] = []
    for column in range(wanted.stop):
        if not (candidates := [row for row in rows if column in row]):
            if column not in wanted:
                continue
            solution = {column: field.one}
            for j, pivot in pivots[::-1]:
                total = sum(
                    (entry * solution[i] for i, entry in pivot.items() if i in solution), 0 * field.one
                )
                if not total.is_zero():
                    solution = primitive({i: x * pivot[j] for i, x in solution.items()} | {j: -total})
            return solution
        pivot = min(candidates, key=lambda row: (len(row[column]), sum(map(len, row.values()))))
        pivots.append((column, pivot))
        rows = [row for row in rows if column not in row]
        for row in candidates:
            if row is not pivot:
                common = row[column].gcd(pivot[column])
                a, b = pivot[column] / common, row[column] / common
                combined = {j: a * row.get(j, 0) - b * pivot.get(j, 0) for j in row.keys() | pivot.keys()}
                rows += filter(None, [primitive(combined)])
    return None


def _solve(images: Sequence[sp.Expr], t: sp.Symbol, discrete: bool, plain: bool) -> Relation | None:
    together = sp.Tuple(*images)
    forms = [
        in_basis(form) for form in (relate_hypergeometric(together) if together.has(sp.hyper) else together)
    ]
    ansatz = [] if plain else _ansatz(forms, t, discrete)
    if sum(degree + 1 for _, degree in ansatz) > MAX_UNKNOWNS:
        raise OutOfReach
    pairs = [(in_basis(h), in_basis(_step(h, t, discrete))) for h, _ in ansatz]
    everything = [*forms, *(form for pair in pairs for form in pair)]
    field = Field([*everything, t])
    numerators = field.numerators(everything)
    columns, unknowns = [], []
    for (h, degree), own, stepped in zip(
        ansatz, numerators[len(forms) :: 2], numerators[len(forms) + 1 :: 2], strict=True
    ):
        x = field.ratio(t)[0]
        for j in range(degree + 1):
            slope = x**j * stepped + j * x ** max(j - 1, 0) * own
            columns.append((x + 1) ** j * stepped - x**j * own if discrete else slope)
            unknowns.append((h, j))
    columns += [-numerator for numerator in numerators[: len(forms)]]

    rows: dict[tuple[int, ...], Row] = defaultdict(dict)
    for j, column in enumerate(columns):
        for monomial, coefficient in field.coefficients(field.reduced(column), t, not plain).items():
            rows[monomial][j] = coefficient
    solution = _eliminate(list(rows.values()), range(len(unknowns), len(columns)), field)
    if solution is None:
        return None
    # The c_i get no common factor, which could only add zeros to the leading one.
    common = _content([entry for j, entry in solution.items() if j >= len(unknowns)])
    values = {j: field.quotient(entry, common) for j, entry in solution.items()}
    polynomials: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for j, (h, power) in enumerate(unknowns):
        polynomials[h] += values.get(j, 0) * t**power
    terms = tuple(sp.Mul(*(f**n for f, n in factored(p))) * h for h, p in polynomials.items() if p != 0)
    return Relation(tuple(values.get(j, sp.S.Zero) for j in range(len(unknowns), max(solution) + 1)), terms)


@lru_cache(maxsize=1024)
def telescope(
    images: tuple[sp.Expr, ...], t: sp.Symbol, discrete: bool = False, plain: bool = False
) -> Relation | None:
    """Return a relation among the fewest F_i. If `plain`, G is 0 and the c_i are polynomials in t."""
    with suppress(OutOfReach):
        return _solve(images, t, discrete, plain)
    return None
