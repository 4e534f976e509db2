"""The laws of `sympy.stats` that have a meaning: their point masses, densities and parameters.

SymPy's density is used only for the families listed here, each of which the tests hold against SciPy. Some
others have a wrong range there.
"""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy.stats.crv import ContinuousDistribution
from sympy.stats.rv import RandomSymbol

from .binders import line_in, substitute
from .definitions import at_most, below

# A finite law with more values than this stays a sum.
MAX_LISTED = 32


class Atom(NamedTuple):
    value: sp.Expr
    mass: sp.Expr


class Spread(NamedTuple):
    """A density in t between two ends or, if t is an integer, the mass at each t."""

    t: sp.Symbol
    density: sp.Expr
    low: sp.Expr
    high: sp.Expr


class Law(NamedTuple):
    """The parts of a law, and the conditions on its parameters. Both may hold other random variables."""

    parts: list[Atom | Spread]
    conditions: list[sp.Rel]


def _positive(*parameters: sp.Expr) -> list[sp.Rel]:
    return [below(0, z) for z in parameters]


def _scaled(_: sp.Expr, *parameters: sp.Expr) -> list[sp.Rel]:
    return _positive(*parameters)


def _chance(*shares: sp.Expr) -> list[sp.Rel]:
    return [test for p in shares for test in (at_most(0, p), at_most(p, 1))]


def _counts(*sizes: sp.Expr) -> list[sp.Rel]:
    return [
        sp.Eq(n, sp.floor(abs(n)), evaluate=False) for n in sizes if not (n.is_integer and n.is_nonnegative)
    ]


_ALL_POSITIVE = """Beta BetaPrime Chi ChiSquared Exponential FDistribution Gamma GammaInverse GaussianInverse
    Gompertz LogLogistic Lomax Maxwell Nakagami Pareto Poisson Rayleigh StudentT Weibull WignerSemicircle"""
_SHIFTED = "Cauchy ExGaussian ExponentialPower Laplace Levy Logistic LogitNormal LogNormal Normal"

# The conditions on the parameters of each family.
FAMILIES: dict[str, Callable[..., list[sp.Rel]]] = {
    **dict.fromkeys(_ALL_POSITIVE.split(), _positive),
    **dict.fromkeys(_SHIFTED.split(), _scaled),
    "Gumbel": lambda scale, *_: _positive(scale),
    "Uniform": lambda a, b: [below(a, b)],
    "Triangular": lambda a, b, c: [below(a, c), below(c, b)],
    "Geometric": lambda p: [below(0, p), at_most(p, 1)],
    "NegativeBinomial": lambda r, p: _positive(r, p, 1 - p),
    "Binomial": lambda n, p, *_: _counts(n) + _chance(p),
    "BetaBinomial": lambda n, a, b: _counts(n) + _positive(a, b),
    "Hypergeometric": lambda size, good, n: [*_counts(size, good, n), at_most(good, size), at_most(n, size)],
    "Die": lambda n: _counts(n) + _positive(n),
    "Bernoulli": lambda p, *_: _chance(p),
    "Finite": lambda masses: [*_chance(*masses.values()), sp.Eq(sum(masses.values()), 1, evaluate=False)],
    **{name: lambda *_: [] for name in ("Continuous", "Discrete", "DiscreteUniform", "Rademacher")},
}
_ATOMS: dict[str, Callable[..., list[tuple[sp.Expr, sp.Expr]]]] = {
    "Bernoulli": lambda p, success, failure: [(success, p), (failure, 1 - p)],
    "Finite": lambda masses: sorted(masses.items(), key=sp.default_sort_key),
    "DiscreteUniform": lambda *values: [(value, sp.Rational(1, len(values))) for value in values],
    "Rademacher": lambda: [(sp.S.NegativeOne, sp.S.Half), (sp.S.One, sp.S.Half)],
}
# The density and the range, where SymPy's would repeat the range as a condition.
_SPREADS: dict[str, Callable[..., tuple[sp.Expr, ...]]] = {
    "Uniform": lambda t, a, b: (1 / (b - a), a, b),
    "Die": lambda t, n: (1 / n, sp.S.One, n),
    "Binomial": lambda t, n, p, *_: (sp.binomial(n, t) * p**t * (1 - p) ** (n - t), sp.S.Zero, n),
}
_FINITE = {"BetaBinomial": 0, "Hypergeometric": 2}


def family(variable: RandomSymbol) -> tuple[str, sp.Basic | None]:
    """Return the name of a variable's family, and its distribution if it has one of its own."""
    distribution = variable.pspace.args[1] if len(variable.pspace.args) == 2 else None
    if type(distribution).__name__ == "CompoundDistribution":
        distribution = distribution.args[0]  # type: ignore[union-attr]
    name = type(distribution).__name__.removesuffix("Handmade")
    return (name.removesuffix("Distribution"), distribution) if name.endswith("Distribution") else ("", None)


def law_of(variable: RandomSymbol) -> Law:
    """Return the law of a variable given those in its parameters, or raise ValueError."""
    name, distribution = family(variable)
    if distribution is None or name not in FAMILIES:
        way_out = (
            "give its density to ContinuousRV or DiscreteRV" if name else "put a condition in the Expectation"
        )
        raise ValueError(f"the law {name or 'given'} of {variable} has no meaning here: {way_out}.")
    parameters = distribution.args
    conditions = FAMILIES[name](*parameters)
    if name in _ATOMS:
        return Law([Atom(*pair) for pair in _ATOMS[name](*parameters)], conditions)
    if name == "Binomial" and parameters[2:] != (1, 0):
        raise ValueError(
            f"{variable} must count its successes: write other values as a function of the count."
        )
    continuous = isinstance(distribution, ContinuousDistribution)
    facts = {"real" if continuous else "integer": True}
    t = sp.Dummy(**facts)
    if name in _SPREADS:
        density, low, high = _SPREADS[name](t, *parameters)
    elif name in _FINITE:
        density, low, high = distribution.pmf(t), sp.S.Zero, parameters[_FINITE[name]]
    else:
        density, (low, high) = distribution.pdf(t), _ends(variable, distribution)
    # SymPy wraps a density of the user's in the condition that t is in its range.
    if name in ("Continuous", "Discrete") and isinstance(density, sp.Piecewise) and len(density.args) == 2:
        wrapped = density.args[0].cond == distribution.set.as_relational(t)
        density = density.args[0].expr if wrapped else density
    if low.is_nonnegative and not density.has(sp.DiracDelta):
        facts["positive" if continuous else "nonnegative"] = True
    # One variable always gets one symbol, so that two readings of a formula are equal.
    own = sp.Dummy(variable.name.lower(), dummy_index=abs(hash(variable)), **facts)
    return Law(with_atoms(Spread(own, substitute(density, {t: own}), low, high)), conditions)


def _ends(variable: RandomSymbol, distribution: sp.Basic) -> tuple[sp.Expr, sp.Expr]:
    values = distribution.set
    whole = values in (sp.S.Integers, sp.S.Naturals, sp.S.Naturals0) or (
        type(values) is sp.Range and values.step == 1
    )
    if not (isinstance(values, sp.Interval) if isinstance(distribution, ContinuousDistribution) else whole):
        raise ValueError(f"the values of {variable} must be one interval or run of integers, got {values}.")
    return values.inf, values.sup


def with_atoms(spread: Spread) -> list[Atom | Spread]:
    """List a few whole values, and take the point masses out of a density. One at an end counts in full."""
    t, density, low, high = spread
    if t.is_integer and low.is_Integer and high.is_Integer and high - low < MAX_LISTED:
        return [Atom(sp.S(k), substitute(density, {t: k})) for k in range(low, high + 1)]
    if not density.has(sp.DiracDelta):
        return [spread]
    atoms: list[Atom | Spread] = []
    for delta in sorted(density.atoms(sp.DiracDelta), key=sp.default_sort_key):
        terms, line = line_in(density, delta), line_in(delta.args[0], t)
        if not (terms and line and line[1].is_nonzero) or terms[1].has(sp.DiracDelta) or any(delta.args[1:]):
            raise ValueError(
                f"a point mass must be a term c*DiracDelta(a*x + b) of the density, got {delta}."
            )
        density, point = terms[0], -line[0] / line[1]
        if not ((point - low).is_extended_nonnegative and (high - point).is_extended_nonnegative):
            raise ValueError(f"the point mass at {point} is not shown to lie between {low} and {high}.")
        atoms.append(Atom(point, substitute(terms[1], {t: point}) / abs(line[1])))
    return atoms + [Spread(t, density, low, high)] * (density != 0)
