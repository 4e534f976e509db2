"""Bounds on the coverage over all means, and the radii that solve them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .. import _validate
from .._validate import Floats
from .cubature import Cubature, first_crossing
from .law import Law, checked_radii, covered_at, solve_radius, tolerance
from .methods import METHODS, Problem, valid_methods

BOUND_ATOL = 1e-12


@_validate.public
def coverage_bound(
    p: int,
    k: int,
    h: ArrayLike,
    method: str = "proved",
    select: str = "largest",
    df: float | None = None,
    m: int | None = None,
) -> float | Floats:
    """Return the coverage that a method gives to the ball of radius h around the k selected of p.

    The observations are independent and normal with unit variance. For the methods `proved`, `matching`,
    `any_selection` and `cube` the result is a lower bound at every mean vector. It is good to 1e-9.

    Parameters
    ----------
    p, k, method, select, df, m
        As for `radius`.
    h : float or array
        The radius, in standard errors.

    Returns
    -------
    float or array
        In the shape of `h`. The `cubature` can exceed 1.

    Examples
    --------
    With two out of three selected, the bound is the chi-squared probability 1 - exp(-h^2/2):

    >>> round(coverage_bound(3, 2, 2.0), 9)
    0.864664717
    """
    problem, radii = Problem.checked(p, k, df), checked_radii(h)
    methods = _resolve(problem, method, select, m)
    with np.errstate(all="ignore"):
        if m is not None:
            bound = covered_at(
                problem.studentised(Cubature(problem.p, problem.k, m), limit=0), radii, BOUND_ATOL
            )
        else:
            bounds = [[covered_at(law, radii, BOUND_ATOL) for law in problem.laws(name)] for name in methods]
            bound = np.min(bounds, axis=1).max(axis=0).clip(0, 1)
    return bound if radii.ndim else float(bound)


@_validate.public
def radius(
    p: int,
    k: int,
    alpha: ArrayLike = 0.05,
    method: str = "proved",
    select: str = "largest",
    df: float | None = None,
    m: int | None = None,
) -> float | Floats:
    """Return the radius of a ball around the k selected of p that misses their means with probability alpha.

    The observations are independent and normal, and the radius is in standard errors. It is the inverse of
    `coverage_bound`, good to 1e-9 (relative, where it exceeds 1) for alpha from 1e-10 to 0.9. Outside that
    range it is as good or raises PrecisionError.

    Parameters
    ----------
    p : int
        The number of observations, up to 1e9.
    k : int
        How many are selected, up to 1e4.
    alpha : float or array
        The probability of a miss.
    method : str
        `proved` is the smallest radius that is proved for every mean vector: see `proved_method`. `matching`,
        `any_selection` and `cube` are single proofs. The others guarantee nothing: `tied` is exact at equal
        means, `attained` is the most that any number of means far ahead of the tied rest needs, `cubature` is
        the dissertation's approximation to `tied`, and `naive` ignores the selection.
    select : {"largest", "smallest", "absolute"}
        How the k are chosen. See `valid_methods`.
    df : float, optional
        The degrees of freedom of an estimate of the common variance that is independent of the observations.
    m : int, optional
        The order of the `cubature`, which needs it.

    Returns
    -------
    float or array
        In the shape of `alpha`.

    Examples
    --------
    >>> round(radius(50, 5), 9)
    5.036443572
    >>> round(radius(3, 2, alpha=np.exp(-2)), 9)
    2.0
    """
    problem, levels = Problem.checked(p, k, df), _validate.probability("alpha", alpha)
    methods = _resolve(problem, method, select, m)
    with np.errstate(all="ignore"):
        if not levels.size:
            h = np.empty(0)
        elif m is not None:
            rule = Cubature(problem.p, problem.k, m)
            h = first_crossing(problem.studentised(rule, limit=0), levels.ravel(), rule.farthest)
        else:
            h, _ = _extreme([law for name in methods for law in problem.laws(name)], levels.ravel(), method)
    return h.reshape(levels.shape) if levels.ndim else float(h[0])


@_validate.public
def proved_method(
    p: int,
    k: int,
    alpha: float = 0.05,
    select: str = "largest",
    df: float | None = None,
    equal_se: bool = True,
) -> str:
    """Return the method that gives the `proved` radius.

    It is `naive` when k = p. With selection by signed value and equal standard errors it is `naive` for
    k = p - 1, `cube` for k = 1, and otherwise `matching`, or `cube` where a large alpha makes that smaller.
    In all other cases it is `any_selection`.

    >>> proved_method(50, 5), proved_method(50, 5, equal_se=False), proved_method(3, 2)
    ('matching', 'any_selection', 'naive')
    """
    problem = Problem.checked(p, k, df)
    level = np.array([_validate.scalar("alpha", _validate.probability("alpha", alpha))])
    methods = problem.proofs(valid_methods(select, equal_se))
    if len(methods) == 1:
        return methods[0]
    with np.errstate(all="ignore"):
        _, which = _extreme((next(problem.laws(name)) for name in methods), level, "proved")
    return methods[which[0]]


def _resolve(problem: Problem, method: str, select: str, m: int | None) -> tuple[str, ...]:
    """Check a method and its options, and return the methods of which it takes the best."""
    valid = valid_methods(select)
    if _validate.choice("method", method, METHODS) not in valid:
        raise ValueError(
            f"the method {method!r} needs selection by signed value, got select={select!r}: "
            "use 'proved' or 'any_selection'."
        )
    if method == "cubature" and m is None:
        raise ValueError("the method 'cubature' needs its order m: the dissertation uses m=8 and m=10.")
    if method != "cubature" and m is not None:
        raise ValueError(f"m = {m} is the order of the method 'cubature': leave it out for {method!r}.")
    return problem.proofs(valid) if method == "proved" else (method,)


def _extreme(laws: Iterable[Law], alpha: Floats, method: str) -> tuple[Floats, _validate.Indices]:
    """Return the least of the laws' radii for `proved`, otherwise the greatest, and which law gives it."""
    first, *others = laws
    h, which = solve_radius(first, alpha), np.zeros(alpha.size, np.intp)
    for index, law in enumerate(others, 1):
        missed = law.tails(h, tolerance(alpha)).missed
        rows = missed < alpha if method == "proved" else missed > alpha
        if rows.any():
            h[rows], which[rows] = solve_radius(law, alpha[rows]), index
    return h, which
