"""One chunk of a simulation: draw, select, apply the procedure, and score it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices, finite, require
from ..inference.problem import Problem
from ..inference.selection import rank_items
from .moments import Moments
from .procedures import Procedures

# These three fix the random streams, so changing one changes every seeded result. A chunk holds at most 2 MB.
# A small study is cut finer, for the workers and the progress bar, while a chunk outweighs its fixed cost.
CHUNK_VALUES = 2**18
FEWEST_CHUNKS = 16
FEWEST_ROWS = 500
# Beyond this many standard errors, adding an error to a mean would keep under four of its digits.
MAX_MEAN = 1e12
RandomMeans = Callable[[np.random.Generator, int], Any]


@dataclass(frozen=True, eq=False)
class Experiment:
    """Call it with the number of a chunk. It can be pickled if the user's functions can.

    `log_price` is the log of b in the loss (4.1).
    """

    theta: Floats | RandomMeans
    problem: Problem
    procedures: Procedures
    log_price: float
    draws: int
    seed: int

    @property
    def rows(self) -> int:
        shared = max(-(-self.draws // FEWEST_CHUNKS), FEWEST_ROWS)
        return max(min(CHUNK_VALUES // self.problem.p, shared), 1)

    @property
    def chunks(self) -> int:
        return -(-self.draws // self.rows)

    def __call__(self, chunk: int) -> dict[str, Moments]:
        scores = self.score(chunk, min(self.rows, self.draws - chunk * self.rows))
        return {name: Moments.of(np.atleast_2d(values)) for name, values in scores.items()}

    def score(self, chunk: int, rows: int) -> dict[str, Floats]:
        """Return each measure for `rows` draws: of shape (rows,), or (k, rows) if it is by rank."""
        # A stream for each chunk makes the draws independent of who computes them.
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(chunk,)))
        se = self.problem.noise.se
        theta = self.theta
        if callable(theta):
            theta = draw_means(theta, rng, rows, se.size)
            check_means(theta, se)
        x = rng.standard_normal((rows, se.size))
        x *= se
        x += theta
        index = rank_items(x, self.problem.ranks, self.problem.select)
        truth = theta[index] if theta.ndim == 1 else np.take_along_axis(theta, index, -1)

        scores: dict[str, Floats] = {}
        estimate = None
        if self.procedures.region is not None:
            sets = self.procedures.region(x, index)
            estimate = sets.center
            scores = self._score_set(sets.contains(truth), 2 * sets.semi_axes, sets.log_volume(), index)
        elif self.procedures.interval is not None:
            limits = self.procedures.interval(x, index)
            estimate = limits.estimate
            scores = self._score_intervals(limits.lower, limits.upper, truth, index)
        if self.procedures.estimator is not None:
            estimate = self.procedures.estimator(x, index).estimate
        if estimate is not None:
            with np.errstate(all="ignore"):
                scores |= _by_rank("bias", estimate - truth) | _by_rank("mse", (estimate - truth) ** 2)
            scores["undefined"] = np.maximum(scores.get("undefined", 0.0), np.isnan(estimate).any(-1))
        return scores

    def _score_intervals(
        self, lower: Floats, upper: Floats, truth: Floats, index: Indices
    ) -> dict[str, Floats]:
        covers = (lower <= truth) & (truth <= upper)
        with np.errstate(all="ignore"):
            lengths = np.maximum(upper - lower, 0)
            log_volume = np.log(lengths).sum(-1)
        scores = self._score_set(covers.all(-1), lengths, log_volume, index)
        return scores | {"size": scores["length"], "coverage_by_rank": covers.T.astype(float, order="C")}

    def _score_set(
        self, covers: Any, lengths: Floats, log_volume: Floats, index: Indices
    ) -> dict[str, Floats]:
        log_unit = np.log(self.problem.noise.se[index]).sum(-1)
        with np.errstate(all="ignore"):
            return {
                "coverage": covers.astype(float),
                "size": np.exp(log_volume),
                "loss": np.exp(self.log_price + log_volume - log_unit) - covers,
                "undefined": np.isnan(lengths).any(-1).astype(float),
                **_by_rank("length", lengths),
            }


def draw_means(theta: RandomMeans, rng: np.random.Generator, rows: int, p: int | None = None) -> Floats:
    """Return `theta(rng, rows)`, which must have that many rows and, if p is given, p columns."""
    means = finite("theta(rng, draws)", theta(rng, rows))
    if means.ndim != 2 or means.shape != (rows, p or means.shape[1]):
        raise ValueError(f"theta(rng, {rows}) must return shape ({rows}, {p or 'p'}), got {means.shape}.")
    return means


def check_means(theta: Floats, se: Floats) -> None:
    """Refuse means so large that their errors would be rounded away."""
    require("theta", theta, np.abs(theta) <= MAX_MEAN * se, f"within {MAX_MEAN:g} standard errors of 0")


def _by_rank(name: str, values: Floats) -> dict[str, Floats]:
    by_rank = np.ascontiguousarray(values.T)
    return {name: by_rank.mean(0), f"{name}_by_rank": by_rank}
