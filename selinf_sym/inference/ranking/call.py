"""From estimates to intervals for their true ranks."""

from functools import partial
from typing import Any

import numpy as np

from ..._validate import Indices, choice, integer, probability, public, scalar
from ...model import Estimates
from ...model.dependence import Correlated, Noise
from ...model.grouping import members_of
from ...model.labels import sort_keys
from ...reading import competing
from .. import guarantees, validity
from ..case import Case, law_kind
from ..contests import naming
from .grouped import Rankings
from .pairs import Pairs
from .result import Ranking, read_places
from .stepdown import Comparisons, MarginalComparisons

MIN_ALPHA, MAX_ALPHA = 1e-12, 0.5
# Time and memory grow as p^2. See docs/reference/ranks.md for the measurements.
MAX_INDEPENDENT, MAX_CORRELATED = 10_000, 2000


@public
def rank(
    x: Any,
    se: Any = None,
    *,
    cov: Any = None,
    alpha: float = 0.05,
    cover: str = "all",
    select: str = "largest",
    top: int | None = None,
    labels: Any = None,
    items: Any = None,
    by: object = None,
    df: Any = None,
    own_df: float | None = None,
    seed: int = 0,
) -> Ranking | Rankings:
    """Return an interval for each item's true rank, who could be best, and a p-value for the winner.

    An item's interval runs from 1 plus the number of items that are significantly better, to p less the
    number that are significantly worse. The pairs are tested by step-down (Mogstad, Romano, Shaikh and
    Wilhelm). A simulated constant is taken on its safe side and is good to 0.01, or PrecisionError is
    raised. Results do not depend on the order of the items or on their unit.

    Parameters
    ----------
    x, se, cov, labels, items, df, own_df
        As for `infer`: estimates with their errors, an `Estimates`, or anything that `read` takes. Up to
        10,000 items if the errors are independent, and 2000 with a covariance or a common `df`.
    alpha : float
        One minus the confidence level, from 1e-12 to 0.5.
    cover : {"all", "each"}
        Whether the intervals cover all together, or each alone. The second are shorter, and are for an item
        that was chosen before the data were seen.
    select : {"largest", "smallest"}
        What ranks first.
    top : int, optional
        Add to the table who could be among this many best, and who surely is.
    by : str or array_like, optional
        A column or an array of groups, each ranked by itself. The result has `.group`, and `.groups` for each
        alone.
    seed : int
        Seeds the simulated constants.

    Returns
    -------
    Ranking
        Arrays in rank order, with `.guarantee`, `.to_frame()` and `.plot()`. It prints as a table.

    Examples
    --------
    >>> result = rank({"a": 10.0, "b": 9.0, "c": 2.0}, 1.0)
    >>> result.lower, result.upper, result.label[result.could_be_best].tolist()
    (array([1, 1, 3]), array([2, 2, 3]), ['a', 'b'])
    >>> round(result.winner_p, 4)  # erfc(1/2)
    0.4795
    """
    alpha = scalar("alpha", probability("alpha", alpha))
    if not MIN_ALPHA <= alpha <= MAX_ALPHA:
        raise ValueError(f"alpha must be between {MIN_ALPHA} and {MAX_ALPHA} for ranks, got {alpha}.")
    choice("cover", cover, ("all", "each"))
    choice("select", select, ("largest", "smallest"))
    seed = integer("seed", seed)
    data = competing(x, se, cov=cov, labels=labels, items=items, by=by, df=df, own_df=own_df, ranked=True)
    ranking = partial(
        _ranking, whole=data.noise.unshifted(), alpha=alpha, cover=cover, select=select, top=top, seed=seed
    )
    if data.groups is None:
        return ranking(data)
    found = {}
    for name, members in zip(data.groups.names.tolist(), members_of(data.codes), strict=True):
        with naming(data, members[0]):
            found[name] = ranking(data.subset(members))
    return Rankings(found, tuple(dict.fromkeys(note for each in found.values() for note in each.notes)))


def _ranking(
    data: Estimates, whole: Noise, alpha: float, cover: str, select: str, top: int | None, seed: int
) -> Ranking:
    """Return the ranking of one contest, with a guarantee that is true of any among the errors `whole`."""
    sign = 1 if select == "largest" else -1
    top = None if top is None else read_places("top", top, data.x.size)
    order = _rank_order(data, sign)
    values = data.x[order]
    noise = data.noise.unshifted().subset(order)
    row = validity.best_row("step-down", Case(law_kind(whole), whole.kind, target="ranks"))
    if row is None:
        raise ValueError(
            f"rank has no guarantee for {law_kind(noise)}. Give df=inf to treat the errors as normal."
        )
    tests = MarginalComparisons if noise.kind == "unknown" else Comparisons
    comparisons = tests(Pairs(values, noise, sign), alpha, seed)
    better, worse = comparisons.together if cover == "all" else comparisons.separately()
    comparisons.release()
    return Ranking(
        rank=np.searchsorted(-sign * values, -sign * values) + 1,
        index=data.index[order],
        label=data.labels[order],
        observed=data.scale.report(values),
        se=data.noise.se[order],
        lower=1 + better,
        upper=values.size - worse,
        winner_p=comparisons.pairs.winner_p(0),
        alpha=alpha,
        cover=cover,
        select=select,
        top=top,
        _comparisons=comparisons,
        row=row,
        scale=data.scale,
        _assumed=guarantees.assumptions(whole),
        _data_notes=data.notes,
    )


def _rank_order(data: Estimates, sign: int) -> Indices:
    """Return the positions from best to worst. Tied items go by label."""
    p, noise = data.x.size, data.noise
    if p > (
        limit := MAX_INDEPENDENT if not isinstance(noise, Correlated) and noise.df is None else MAX_CORRELATED
    ):
        kind = "" if limit == MAX_INDEPENDENT else " with a covariance or a common df"
        raise ValueError(f"{p} items{kind} are past the limit of {limit} for ranks.")
    return np.lexsort((sort_keys(data.labels), -sign * data.x))
