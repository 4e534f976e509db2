"""Bounds on the coverage over all means, and the radii that solve them."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from .. import _validate
from .._validate import Floats
from .cubature import Cubature, first_crossing
from .law import LengthLaw, checked_radii, covered_at, solve_radius, tolerance
from .methods import KNOWN_VARIANCE_DF, METHODS, TopK, valid_methods

BOUND_ERROR = 1e-9
# The error asked of the numerical method, which leaves the rest of BOUND_ERROR to the bounds on rounding.
BOUND_ATOL = 1e-12
# The time grows about as the cube of the digits, and is some tens of seconds here.
MAX_DIGITS = 100
# With digits: the range of a radius that is not 0, and the least alpha and 1 - alpha.
DIGITS_RADII, DIGITS_TAIL = (1e-100, 1e100), 1e-100
# With digits the cubature takes about 30 microseconds for each distinct point, at each of its radii.
MAX_BALL_POINTS = 10**6


@_validate.public
def coverage_bound(
    p: int,
    k: int,
    h: Any,
    method: str = "proved",
    select: str = "largest",
    df: float | list[int] | None = None,
    m: int | None = None,
    *,
    digits: int | None = None,
) -> Any:
    """Return the coverage that a method gives to the ball of radius h around the k selected of p.

    The observations are independent and normal with unit variance. For the methods `proved`, `matching`,
    `any_selection` and `cube` the result is a lower bound at every mean vector. It is good to 1e-9.

    Parameters
    ----------
    p, k, method, select, df, m, digits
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
    if digits is not None:
        return _bound_to_digits(TopK.checked(p, k, None), h, method, select, df, m, digits)
    contest, radii = TopK.checked(p, k, df), checked_radii(h)
    methods = _resolve(contest, method, select, m)
    with np.errstate(all="ignore"):
        if m is not None:
            bound = covered_at(
                contest.studentised(Cubature(contest.p, contest.k, m), limit=0),
                radii,
                BOUND_ATOL,
                BOUND_ERROR,
            )
        else:
            bounds = [
                [covered_at(law, radii, BOUND_ATOL, BOUND_ERROR) for law in contest.laws(name)]
                for name in methods
            ]
            bound = np.min(bounds, axis=1).max(axis=0).clip(0, 1)
    return bound if radii.ndim else float(bound)


@_validate.public
def radius(
    p: int,
    k: int,
    alpha: Any = 0.05,
    method: str = "proved",
    select: str = "largest",
    df: Any = None,
    m: int | None = None,
    *,
    digits: int | None = None,
) -> Any:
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
    digits : int, optional
        Return mpmath numbers with this many correct digits, up to 100, for any method but `tied` and
        `attained`. `alpha` and `df` are then taken exactly, and may be fractions or decimal strings: the
        float 0.05 differs from "0.05" in the 17th digit.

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
    if digits is not None:
        return _radius_to_digits(TopK.checked(p, k, None), alpha, method, select, df, m, digits)
    contest, levels = TopK.checked(p, k, df), _validate.probability("alpha", alpha)
    methods = _resolve(contest, method, select, m)
    with np.errstate(all="ignore"):
        if not levels.size:
            h = np.empty(0)
        elif m is not None:
            rule = Cubature(contest.p, contest.k, m)
            h = first_crossing(contest.studentised(rule, limit=0), levels.ravel(), rule.farthest)
        else:
            h, _ = _extreme([law for name in methods for law in contest.laws(name)], levels.ravel(), method)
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
    contest = TopK.checked(p, k, df)
    level = np.array([_validate.scalar("alpha", _validate.probability("alpha", alpha))])
    methods = contest.proofs(valid_methods(select, equal_se))
    if len(methods) == 1:
        return methods[0]
    with np.errstate(all="ignore"):
        _, which = _extreme((next(contest.laws(name)) for name in methods), level, "proved")
    return methods[which[0]]


def _resolve(contest: TopK, method: str, select: str, m: int | None) -> tuple[str, ...]:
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
    return contest.proofs(valid) if method == "proved" else (method,)


def _extreme(laws: Iterable[LengthLaw], alpha: Floats, method: str) -> tuple[Floats, _validate.Indices]:
    """Return the least of the laws' radii for `proved`, otherwise the greatest, and which law gives it."""
    first, *others = laws
    h, which = solve_radius(first, alpha), np.zeros(alpha.size, np.intp)
    for index, law in enumerate(others, 1):
        missed = law.tails(h, tolerance(alpha)).missed
        rows = missed < alpha if method == "proved" else missed > alpha
        if rows.any():
            h[rows], which[rows] = solve_radius(law, alpha[rows]), index
    return h, which


def _digits_laws(
    contest: TopK, method: str, select: str, df: int | str | None, m: int | None
) -> tuple[list[LengthLaw], Fraction | None]:
    """Check what a call with digits shares, and return the laws at a known variance and the exact df."""
    methods = _resolve(contest, method, select, m)
    if method in ("tied", "attained"):
        raise ValueError(f"the method {method!r} takes no digits: use float64, which is good to 1e-9.")
    exact_df = None if df is None or (isinstance(df, float) and df == np.inf) else _validate.exact("df", df)
    if exact_df is not None and not 1 <= exact_df <= KNOWN_VARIANCE_DF:
        raise ValueError(f"with digits, df must be from 1 to {KNOWN_VARIANCE_DF:g}, or None; got {df}.")
    if m is None:
        return [law for name in methods for law in contest.laws(name)], exact_df
    rule = Cubature(contest.p, contest.k, m)
    points = rule.radii.size * rule.least.size * (1 if exact_df is None else 200)
    if points > MAX_BALL_POINTS:
        raise ValueError(
            f"with digits, the cubature needs {points} points, past the limit of {MAX_BALL_POINTS}: lower m."
        )
    return [rule], exact_df


def _bound_to_digits(
    contest: TopK, h: Any, method: str, select: str, df: Any, m: int | None, digits: int
) -> Any:
    from .digits import coverage_to_digits

    digits, radii = _validate.integer("digits", digits, 1, MAX_DIGITS), _validate.exact_array("h", h)
    low, high = DIGITS_RADII
    allowed = np.asarray((radii == 0) | ((radii >= low) & (radii <= high)))
    _validate.require("h", np.array(h, object), allowed, f"0 or from {low:g} to {high:g} with digits")
    with np.errstate(all="ignore"):
        bounds = coverage_to_digits(*_digits_laws(contest, method, select, df, m), list(radii.flat), digits)
    return np.array(bounds, object).reshape(radii.shape)[()]


def _radius_to_digits(
    contest: TopK, alpha: Any, method: str, select: str, df: int | str | None, m: int | None, digits: int
) -> Any:
    from .digits import radius_to_digits

    digits, levels = _validate.integer("digits", digits, 1, MAX_DIGITS), _validate.exact_array("alpha", alpha)
    allowed = np.asarray((levels >= DIGITS_TAIL) & (1 - levels >= DIGITS_TAIL))
    _validate.require(
        "alpha", np.array(alpha, object), allowed, f"at least {DIGITS_TAIL:g} from both 0 and 1"
    )
    with np.errstate(all="ignore"):
        laws, exact_df = _digits_laws(contest, method, select, df, m)
        # A true distribution has one root, so any seed will do. The cubature's must be its first crossing.
        near = levels.astype(float).clip(*((1e-10, 0.9) if m is None else (0, 1)))
        seeds = radius(contest.p, contest.k, near.ravel(), method, select, exact_df, m)
        roots = radius_to_digits(laws, exact_df, list(levels.flat), seeds, digits) if levels.size else []
    return np.array(roots, object).reshape(levels.shape)[()]
