"""One chunk of a simulation: draw, select, apply the procedure, and score it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, finite, public, require
from ..inference.contests import Contest, solve
from ..inference.targets import Outcome
from ..model import Estimates
from .moments import Moments
from .scores import score, score_total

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

    `se` is that of every item, a control included, and `root` a square root of their correlation, if any.
    `data` are the items that compete, for one draw of the means.
    """

    theta: Floats | RandomMeans
    se: Floats
    root: Floats | None
    data: Estimates
    contests: list[Contest]
    alpha: float
    total: bool
    draws: int
    seed: int

    @property
    def rows(self) -> int:
        shared = max(-(-self.draws // FEWEST_CHUNKS), FEWEST_ROWS)
        return max(min(CHUNK_VALUES // self.se.size, shared), 1)

    @property
    def chunks(self) -> int:
        return -(-self.draws // self.rows)

    @public
    def __call__(self, chunk: int) -> dict[str, Moments]:
        scores = self.score(chunk, min(self.rows, self.draws - chunk * self.rows))
        return {name: Moments.of(np.atleast_2d(values)) for name, values in scores.items()}

    def score(self, chunk: int, rows: int) -> dict[str, Floats]:
        """Return each measure for `rows` draws: of shape (rows,), or (k, rows) if it is by rank."""
        # A stream for each chunk makes the draws independent of who computes them.
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(chunk,)))
        theta = self.theta
        if callable(theta):
            theta = draw_means(theta, rng, rows, self.se.size)
            check_means(theta, self.se)
        arms = rng.standard_normal((rows, self.se.size))
        if self.root is not None:
            arms = arms @ self.root.T
        second, reported = self._second(rng, arms, theta)
        arms *= self.se
        arms += theta
        solved, _ = solve(self.data, self.contests, arms, second)
        means = self.data.competing(np.atleast_2d(reported))
        truths = [each.batch.picks.take(each.contest.take(means)) for each in solved]
        with np.errstate(all="ignore"):
            scores = score(solved, truths)
        return scores | score_total(self.data, solved, truths, self.alpha) if self.total else scores

    def _second(
        self, rng: np.random.Generator, errors: Floats, theta: Floats
    ) -> tuple[Floats | None, Floats]:
        """Return a second measurement of the arms, given the first errors, and the means to report."""
        target = self.contests[0].procedure.problem.target
        if target is None:
            return None, theta
        arms, fresh = target.second.arms, rng.standard_normal(errors.shape)
        if not isinstance(target, Outcome):
            return theta + arms.se * fresh, theta
        assert target.corr is not None
        return arms.x + arms.se * (target.corr * errors + np.sqrt(1 - target.corr**2) * fresh), arms.x


def draw_means(theta: RandomMeans, rng: np.random.Generator, rows: int, p: int | None = None) -> Floats:
    """Return `theta(rng, rows)`, which must have that many rows and, if p is given, p columns."""
    means = finite("theta(rng, draws)", theta(rng, rows))
    if means.ndim != 2 or means.shape != (rows, p or means.shape[1]):
        raise ValueError(f"theta(rng, {rows}) must return shape ({rows}, {p or 'p'}), got {means.shape}.")
    return means


def check_means(theta: Floats, se: Floats) -> None:
    """Refuse means so large that their errors would be rounded away."""
    require("theta", theta, np.abs(theta) <= MAX_MEAN * se, f"within {MAX_MEAN:g} standard errors of 0")
