"""Bradley-Terry strengths from votes between pairs of items, in Elo points."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..._validate import Floats, Indices, Reals
from ..dependence import MAX_CORRELATED, Noise, correlated
from ..grouping import group_means
from ..labels import Labels, quote, quote_all
from .law import Law
from .samples import is_nearly_normal, skewed_quantile
from .sandwich import BEND

# A lead of 400 points means odds of 10 to 1, and the average item has 1000.
ELO, AVERAGE = 400 / np.log(10), 1000
MAX_STEPS = 200


def from_votes(
    first: Indices,
    second: Indices,
    won: Floats,
    labels: Labels,
    cluster: Indices | None = None,
    noun: str = "",
) -> tuple[Floats, Noise]:
    """Return the ratings and their sandwich errors. `won` is the first item's share of each vote."""
    if (p := labels.size) > MAX_CORRELATED:
        raise ValueError(f"{p} items with a full covariance are past the limit of {MAX_CORRELATED}.")
    wins = np.zeros((p, p))
    np.add.at(wins, (np.r_[first, second], np.r_[second, first]), np.r_[won, 1 - won])
    _check_connected(wins, labels)
    strength, inverse = _strengths(wins)
    chance = expit(strength[first] - strength[second])
    # Each vote counts for both of its items. A cell is an item in a cluster.
    units = np.arange(won.size) if cluster is None else cluster
    cells, cell = np.unique(np.r_[units * p + first, units * p + second], return_inverse=True)
    (unit, item), variance = np.divmod(cells, p), np.tile(chance * (1 - chance), 2)
    information = np.bincount(item, weights := np.bincount(cell, variance))
    leverage = weights / information[item]
    for at in item[leverage > 1 - 1e-9][:1]:
        raise ValueError(
            f"all the votes on {quote(labels[at])} are one, or in one cluster, so it shows no error. Leave "
            f"them out, as exclude={quote(labels[at])} does for a table."
        )
    from scipy.sparse import csr_array

    scores = csr_array(
        (np.bincount(cell, np.r_[won - chance, chance - won]) / np.sqrt(1 - leverage), (unit, item))
    )
    cov = ELO**2 * inverse @ (scores.T @ scores).toarray() @ inverse
    if cov.diagonal().min() < 1e-12:
        raise ValueError("these votes do not vary, so they show no error.")
    odds = leverage**2 / (1 - leverage)
    df = 1 / (np.bincount(item, leverage**2 - odds**2) + np.bincount(item, odds) ** 2)
    lopsided = np.bincount(
        np.r_[first, second], variance * np.tile(1 - 2 * chance, 2) * np.repeat([1, -1], won.size)
    )
    words = f"the {noun or ('votes' if cluster is None else 'clusters')} are an independent sample"
    law = Votes((cov + cov.T) / 2, np.maximum(df, 1), BEND * np.abs(lopsided) / information**1.5, words)
    return AVERAGE + ELO * strength, replace(correlated(law.cov, None), law=law)


def _check_connected(wins: Floats, labels: Labels) -> None:
    """Refuse votes under which some strengths have no finite estimate (Ford, 1957)."""
    from scipy.sparse.csgraph import connected_components

    count, part = connected_components(wins > 0, connection="weak")
    problem = "never met the other items, even by way of others, so the votes cannot rank them together"
    if count == 1:
        count, part = connected_components(wins > 0, connection="strong")
    if count == 1:
        return
    across = wins * (part != part[:, None])
    beat, lost = (np.bincount(part, across.sum(axis=axis)) > 0 for axis in (1, 0))
    worst = np.argmin(np.where(beat & lost, np.inf, np.bincount(part)))
    if beat[worst] or lost[worst]:
        problem = (
            f"never {'lost to' if beat[worst] else 'beat'} or tied with the others, so no finite rating fits"
        )
    names = labels[part == worst].tolist()
    raise ValueError(
        f"{quote_all(names, 6)} {problem}. Leave those votes out, as exclude={names[:50]} does for a table."
    )


def _strengths(wins: Floats) -> tuple[Floats, Floats]:
    """Return the log strengths, which add up to 0, by Newton's method, and their inverse information."""
    p, games, strength = len(wins), wins + wins.T, np.zeros(len(wins))
    for _ in range(MAX_STEPS):
        chance = expit(strength[:, None] - strength)
        weights = games * chance * chance.T
        # Adding a constant makes the Laplacian regular, and changes no step that adds up to 0.
        information = np.diag(weights.sum(axis=1)) - weights + 1
        step = np.linalg.solve(information, (wins - games * chance).sum(axis=1))
        strength += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            return strength, np.linalg.inv(information) - 1 / p**2
    raise ValueError(f"the ratings did not settle in {MAX_STEPS} steps: the votes are too lopsided.")


@dataclass(frozen=True, eq=False)
class Votes(Law):
    """Ratings with the covariance `cov`, each on its own `df`, with a `bend` if it mostly wins or loses."""

    cov: Floats
    df: Floats
    bend: Floats
    sample: str

    kind = "votes"
    description = "ratings from votes"

    @property
    def assumption(self) -> str:
        return self.sample

    @property
    def nearly_normal(self) -> bool:
        return is_nearly_normal(self.df, self.bend)

    @property
    def correlation_df(self) -> float:
        return float(self.df.min())

    def reach(self, index: Indices, z: Reals, side: int) -> Floats:
        return np.sqrt(self.cov[index, index]) * skewed_quantile(self.df[index], z, self.bend[index])

    def difference_reach(self, first: Indices, second: Indices, z: Reals, side: int) -> Floats:
        variance = self.cov[first, first] + self.cov[second, second] - 2 * self.cov[first, second]
        df, bend = (
            np.minimum(self.df[first], self.df[second]),
            np.maximum(self.bend[first], self.bend[second]),
        )
        return np.sqrt(np.maximum(variance, 0)) * skewed_quantile(df, z, bend)

    def subset(self, kept: Indices) -> Law:
        return replace(self, cov=self.cov[np.ix_(kept, kept)], df=self.df[kept], bend=self.bend[kept])

    def centred(self, codes: Indices) -> Law:
        rows = self.cov - group_means(self.cov, codes)
        return replace(self, cov=rows.T - group_means(rows.T, codes))
