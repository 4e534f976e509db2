"""How estimators that were made for independent errors are applied to correlated ones."""

from collections.abc import Callable

import numpy as np

from ..._validate import Floats, Indices
from ...model.dependence import Independent, Noise, SharedControl
from ...selection import Picks
from ..problem import Problem


def fit_arms(
    fit: Callable[[Floats, Floats, Indices], Floats], x: Floats, picks: Picks, problem: Problem
) -> Floats:
    """Fit the arms and then subtract. The fit moves with its data, so the control may be put at zero."""
    noise = problem.noise
    if not isinstance(noise, SharedControl):
        return fit(x, noise.se, picks.index)
    last, arms = ((0, 0), (0, 1)), np.append(noise.own, noise.shared[0])
    means = fit(np.pad(x, last), arms, np.pad(picks.index, last, constant_values=problem.p))
    return means[:, :-1] - means[:, -1:]


def marginal_errors(noise: Noise) -> Noise:
    """Return the errors without their correlations."""
    return noise if noise.independent else Independent(noise.se, df=noise.df, law=noise.law)


def note(what: str, problem: Problem, arms: bool = False) -> str:
    """Return the note that estimates are `what`. `arms` says that they allow for a control."""
    noise = problem.noise
    if noise.independent:
        return f"Estimates are {what}."
    if arms and isinstance(noise, SharedControl):
        return f"Estimates are {what}; the arms are fitted before the control is subtracted."
    return f"Estimates are {what}; they use the marginal standard errors and ignore the correlations."
