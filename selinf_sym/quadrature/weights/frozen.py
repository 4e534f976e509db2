"""SciPy's frozen laws: as exact laws where the family is known, and otherwise as many weighted points."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from sympy import stats

from ..._validate import Floats
from ...errors import PrecisionError
from ...expressions.binders import substitute
from ...expressions.laws import Atom, Law, Spread, law_of
from ...symbolic.weights import number

Frozen: TypeAlias = Any
MAX_VALUES = 50_000

# SciPy's name of a family, and the variable that has its standard form at the same shapes.
FAMILIES: dict[str, Callable[..., sp.Expr]] = {
    "norm": lambda: stats.Normal("x", 0, 1),
    "uniform": lambda: stats.Uniform("x", 0, 1),
    "expon": lambda: stats.Exponential("x", 1),
    "laplace": lambda: stats.Laplace("x", 0, 1),
    "cauchy": lambda: stats.Cauchy("x", 0, 1),
    "gamma": lambda a: stats.Gamma("x", a, 1),
    "invgamma": lambda a: stats.GammaInverse("x", a, 1),
    "beta": lambda a, b: stats.Beta("x", a, b),
    "chi2": lambda df: stats.Gamma("x", df / 2, 2),
    "t": lambda df: stats.StudentT("x", df),
    "lognorm": lambda s: stats.LogNormal("x", 0, s),
    "weibull_min": lambda c: stats.Weibull("x", 1, c),
    "pareto": lambda b: stats.Pareto("x", 1, b),
    "bernoulli": lambda p: stats.Bernoulli("x", p),
    "binom": lambda n, p: stats.Binomial("x", n, p),
    "poisson": lambda mu: stats.Poisson("x", mu),
    "geom": lambda p: stats.Geometric("x", p),
}


def is_frozen(law: object) -> bool:
    return hasattr(law, "dist") and hasattr(law, "kwds")


def exact_law(frozen: Frozen) -> Law | None:
    """Return the law, if it is of one of the known families."""
    import scipy.stats

    if np.ndim(low := frozen.support()[0]) or np.isnan(low):
        raise ValueError("the law must have one valid number for each parameter.")
    name = frozen.dist.name
    if name not in FAMILIES or type(frozen.dist) is not type(getattr(scipy.stats, name)):
        return None
    shapes = (frozen.dist.shapes or "").replace(",", " ").split()
    given = (
        {"loc": 0, "scale": 1} | dict(zip([*shapes, "loc", "scale"], frozen.args, strict=False)) | frozen.kwds
    )
    values = {key: number(key, np.asarray(value).item()) for key, value in given.items()}
    parts, conditions = law_of(FAMILIES[name](*(values[shape] for shape in shapes)))
    return Law([_moved(part, values["loc"], values["scale"]) for part in parts], conditions)


def _moved(part: Atom | Spread, loc: sp.Expr, scale: sp.Expr) -> Atom | Spread:
    if isinstance(part, Atom):
        return Atom(loc + scale * part.value, part.mass)
    if part.t.is_integer and not loc.is_integer:
        raise ValueError(f"the loc of a law on the integers must be an integer, got {float(loc)}.")
    t = sp.Dummy(real=True, integer=part.t.is_integer)
    density = substitute(part.density, {part.t: (t - loc) / scale}) / scale
    return Spread(t, density, loc + scale * part.low, loc + scale * part.high)


@np.errstate(all="ignore")
def weighted_points(frozen: Frozen, fine: bool) -> tuple[Floats, Floats]:
    """Return points and their masses. The `fine` ones are denser, and reach further into the tails."""
    (low, high), middle = frozen.support(), frozen.median()
    if hasattr(frozen.dist, "pmf"):
        reach = MAX_VALUES * (1.0 if fine else 0.5)
        listed = getattr(frozen.dist, "xk", None)
        points = np.arange(max(low, middle - reach), min(high, middle + reach) + 1.0)
        points = points if listed is None else listed - listed[0] + low
        return points, frozen.pmf(points)
    # Double-exponential steps lead from the median to each end.
    step, reach = (1 / 128, 4.5) if fine else (1 / 64, 4.0)
    s = np.arange(-reach, reach + step, step)
    out = np.exp(np.pi / 2 * np.sinh(s))
    width, sides = frozen.ppf(0.75) - frozen.ppf(0.25), []
    for end in (low, high):
        slope = np.pi / 2 * np.cosh(s) * out * step
        if np.isfinite(end):
            sides.append((end + (middle - end) / (1 + out), abs(middle - end) * slope / (1 + out) ** 2))
        else:
            sides.append((middle + np.sign(end) * width * out, width * slope))
    points, lengths = map(np.concatenate, zip(*sides, strict=True))
    masses = np.nan_to_num(frozen.pdf(points), nan=0, posinf=0) * lengths
    if not abs(masses.sum() - 1) < 1e-11:
        raise PrecisionError("the density is too rough to integrate from its values: give it as a formula.")
    return points, masses
