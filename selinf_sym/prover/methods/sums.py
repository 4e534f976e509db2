"""Work out a sum by telescoping or as a hypergeometric series, and a product by induction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from ...expressions.binders import line_in, outer_scope, substitute
from ...expressions.table import defined
from ..algebra.basis import in_basis
from ..algebra.families import MAX_STEPS
from ..algebra.field import cancelled, factored
from ..algebra.zero import vanishes
from ..conditions.asymptotics import U, limit
from ..conditions.domain import Chart
from ..conditions.regularity import analytic
from ..conditions.signs import nonnegative, positive
from ..conditions.totals import converges, inside
from ..ledger import Line, Rewrite, require
from .families import Binomial, ZeroPower
from .telescoping import telescope
from .variables import Steps, first_valid

_J = sp.Dummy("j", integer=True, nonnegative=True)


def in_gammas(total: sp.Sum) -> sp.Sum:
    """Write the binomial coefficients that have a positive top throughout the range as gamma functions."""
    charts = inside(total)

    def is_plain(part: sp.Expr) -> bool:
        return isinstance(part, sp.binomial) and all(positive(part.args[0].xreplace(c) + 1) for c in charts)

    return sp.Sum(total.function.replace(is_plain, defined), *total.limits)


def _near(term: sp.Expr, k: sp.Symbol, point: sp.Expr, chart: Chart) -> sp.Expr | None:
    """Return a term's value at k = point, where poles and zeros of its gamma functions may cancel."""
    e = sp.Dummy("e", real=True)

    def moved(part: sp.Expr) -> sp.Expr:
        if isinstance(part, sp.gamma):
            z = sp.expand(part.args[0].xreplace({k: point + e}))
            pole = (
                z.xreplace({e: sp.S.Zero}).as_coeff_Add()[0] if z.xreplace({e: sp.S.Zero}).is_integer else 1
            )
            lift = int(1 - pole) if -MAX_STEPS < pole < 1 else 0
            return sp.gamma(z + lift) / sp.rf(z, lift)
        if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
            return part.func(*map(moved, part.args))
        return point + e if part == k else part.xreplace({k: point})

    form = sp.Mul(*(factor**power for factor, power in factored(moved(term))))
    return form.xreplace({e: sp.S.Zero}) if analytic(form, (), {**chart, e: sp.S.Zero}) else None


def between_ends(terms: Sequence[sp.Expr], total: sp.Sum, chart: Chart) -> sp.Expr | None:
    """Return G(last + 1) - G(first), for the G with these terms, if both exist throughout the chart.

    G(k + 1) - G(k) equals the summand as a meromorphic function of k, so G needs no value in between.
    """
    k, first, last = total.limits[0]
    values = [_near(-term, k, first, chart) for term in terms]
    if last is sp.oo:
        whole = sp.Add(*terms)
        values.append(
            limit(whole.xreplace({k: U}))
            if analytic(whole, (), {**chart, k: first + _J + MAX_STEPS})
            else None
        )
    else:
        values += [_near(term, k, last + 1, chart) for term in terms]
    return None if any(value is None or value.has(sp.oo, -sp.oo) for value in values) else sp.Add(*values)


def _series(term: sp.Expr) -> sp.Expr | None:
    """Return the sum from j = 0 of a term whose ratio to the last has only linear factors in j."""
    z, upper = sp.S.One, [sp.S.One]
    lower: list[sp.Expr] = []
    for factor, power in factored(in_basis(term.xreplace({_J: _J + 1})) / in_basis(term)):
        if not factor.has(_J):
            z *= factor**power
        elif line := line_in(factor, _J):
            z *= line[1] ** power
            (upper if power > 0 else lower).extend([cancelled(line[0] / line[1])] * abs(power))
        else:
            return None
    if late := [b for b in lower if b.is_Integer and -MAX_STEPS < b <= 0]:  # the first terms are zero
        rest = _series(term.xreplace({_J: _J + 1 - min(late)}))
        return (
            None
            if rest is None
            else rest + sum(term.xreplace({_J: sp.Integer(j)}) for j in range(1 - min(late)))
        )
    series = sp.hyper(upper, lower, cancelled(z))
    value = term.xreplace({_J: sp.S.Zero}) * (series if series.ap or series.bq else sp.exp(series.argument))
    return (
        value
        if all(analytic(sp.gamma(b)) for b in lower) and analytic(z) and not value.has(sp.nan, sp.zoo)
        else None
    )


def _hypergeometric(total: sp.Sum) -> sp.Expr | None:
    k, first, _ = total.limits[0]
    factors = sp.Mul.make_args(total.function.xreplace({k: first + _J}))
    polynomial = sp.Mul(*(f for f in factors if f.is_polynomial(_J)))
    value = sp.S.Zero
    for term in sp.Add.make_args(
        sp.expand_mul(sp.Mul(*(f for f in factors if not f.is_polynomial(_J))), deep=False)
    ):
        # Newton's form of the polynomial: its i-th difference at 0 goes with the binomial coefficient (j, i).
        differences = sp.expand(polynomial)
        for i in range(sp.Poly(polynomial, _J).degree() + 1):
            if (c := differences.xreplace({_J: sp.S.Zero})) != 0:
                shifted = term.xreplace({_J: _J + i}) * sp.rf(_J + 1, i) / sp.factorial(i)
                if not converges(sp.Sum(shifted, (_J, 0, sp.oo))) or (part := _series(shifted)) is None:
                    return None
                value += c * part
            differences = sp.expand(differences.xreplace({_J: _J + 1}) - differences)
    return value


def _zeta(total: sp.Sum) -> sp.Expr | None:
    """Return the value of a convergent series of C (k + a)^-s."""
    k, first, _ = total.limits[0]
    constant, power = sp.powsimp(total.function).as_independent(k, as_Add=False)
    base, exponent = power.as_base_exp()
    if exponent.has(k) or not (line := line_in(base, k)) or not positive(line[1], first + line[0] / line[1]):
        return None
    return constant * line[1] ** exponent * sp.zeta(-exponent, first + line[0] / line[1])


def _convergent(series: sp.Expr) -> sp.Sum:
    require(isinstance(series, sp.Sum) and converges(plain := in_gammas(series)))
    return plain


@dataclass(frozen=True)
class Telescoped(Rewrite):
    """Each term is G(k + 1) - G(k), for the G with these `terms`."""

    terms: tuple[sp.Expr, ...]

    def value(self) -> tuple[sp.Expr, Line]:
        series, g, (k,) = _convergent(self.part), sp.Add(*self.terms), self.part.variables
        require(vanishes(g.xreplace({k: k + 1}) - g - series.function))
        require((value := between_ends(self.terms, series, {})) is not None)
        text = "{} = {}, since each term is G({} + 1) - G({}) for G = {}."
        return value, Line("telescoping", text, self.part, value, k, k, g)


@dataclass(frozen=True)
class Series(Rewrite):
    """A convergent series is the one that defines Hurwitz's zeta or a hypergeometric function."""

    def value(self) -> tuple[sp.Expr, Line]:
        require((series := _convergent(self.part)).limits[0][2] is sp.oo)
        if (value := _zeta(series)) is not None:
            return value, Line("definition", "{} defines Hurwitz's zeta: {}.", self.part, value)
        require((value := _hypergeometric(series)) is not None)
        text = "{} = {}, since it converges and successive terms have the same ratios."
        return value, Line("hypergeometric series", text, self.part, value)


@dataclass(frozen=True)
class Factors(Rewrite):
    """The first j factors of a product give `partial`, by induction."""

    partial: sp.Expr

    def value(self) -> tuple[sp.Expr, Line]:
        (f, (k,), (first, last)), guess = outer_scope(self.part), self.partial
        require(isinstance(self.part, sp.Product) and first.is_integer and _J not in self.part.free_symbols)
        require(last is sp.oo or (last.is_integer and nonnegative(last - first + 1)))
        require(analytic(guess) and analytic(factor := substitute(f, {k: first + _J})))
        require(vanishes(substitute(guess, {_J: 0}) - 1))
        require(vanishes(substitute(guess, {_J: _J + 1}) - guess * factor))
        value = limit(guess.xreplace({_J: U})) if last is sp.oo else guess.xreplace({_J: last - first + 1})
        require(value is not None and not value.is_infinite)
        text = "{} = {}, since by induction its first j factors give {}."
        return value, Line("induction", text, self.part, value, guess)


def _candidates(series: sp.Sum) -> Iterator[Steps]:
    yield (ZeroPower(series),)
    yield (Binomial(series),)
    if found := telescope((_convergent(series).function,), *series.variables, discrete=True):
        yield (Telescoped(series, tuple(term / found.coefficients[0] for term in found.terms)),)
    yield (Series(series),)


@lru_cache(maxsize=512)
def sum_steps(series: sp.Sum) -> Steps:
    """Return rewrites that give a single sum its value, or none."""
    return first_valid(_candidates(series))


def product_steps(product: sp.Product) -> Steps:
    """Return the same for a product, whose partial products SymPy guesses."""

    def guesses() -> Iterator[Steps]:
        f, (k,), (first, _) = outer_scope(product)
        guess = sp.product(substitute(f, {k: first + k}), (k, 0, _J - 1))
        yield (
            Factors(product, guess.replace(lambda z: isinstance(z, sp.rf) and positive(z.args[0]), defined)),
        )

    return first_valid(guesses())
