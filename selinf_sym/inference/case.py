"""A question put in the terms of the table of guarantees. This never looks at which items were selected."""

from typing import NamedTuple

from ..model.dependence import Noise

# From this many degrees of freedom, a method for known variances keeps its coverage with t quantiles.
MANY_DF = 100


class Case(NamedTuple):
    """The kinds of law, dependence and rule, what is asked for, and whether the data are nearly normal."""

    law: str
    dependence: str
    rule: str = "untraced"
    target: str = "means"
    average: bool = False
    large: bool = False


def law_kind(noise: Noise) -> str:
    return noise.law.kind if noise.law else "normal" if noise.df is None else "common variance"


def needed_df(p: int) -> int:
    """Return the degrees of freedom from which a variance common to p items counts as known."""
    # A low estimate of a common factor makes many hits at once: at df = 100, 2000 items cover only 93.4%.
    return max(MANY_DF, min(p // 5, 10 * MANY_DF))


def nearly_normal(noise: Noise, p: int) -> bool:
    """Return whether a method that relies on the shape of the normal density keeps its coverage."""
    return noise.law.nearly_normal if noise.law else noise.df is None or noise.df >= needed_df(p)
