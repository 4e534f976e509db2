"""Variables chosen by the lasso or by forward search, as rules on the coefficients of the full model.

With more rows than columns those coefficients are sufficient. Everything here is in z units: the columns have
unit length, `gram` holds their correlations, and `scores` their products with the response over sigma.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from .._validate import Floats, Mask, integer, positive, scalar
from ..errors import PrecisionError
from ..model import Estimates
from ..model.dependence import Noise, covariance_of
from .line import BLOCK, REACH, Line, Steps
from .rule import Selection

# From one knot of a path to the next: the lines still going, the offsets of their knots, and who is then
# chosen.
Knots = Iterator[tuple[np.ndarray, Floats, Mask]]
# A path with more knots than this for each column is going round in a circle.
MAX_KNOTS = 200


@dataclass(frozen=True, eq=False)
class Regression(Selection):
    """A rule on the columns of a fit. `information` is X'X/sigma^2, or else the inverse of the covariance."""

    information: Floats | None = field(default=None, kw_only=True, repr=False)
    direction = 0
    additive = False
    notes = (
        "The rows are coefficients of the full model, and not of a refit on the chosen columns. If the data "
        "set the penalty or the steps, as cross-validation does, use method='projection'.",
    )

    @abstractmethod
    def choose(self, gram: Floats, scores: Floats) -> Mask:
        """Return the columns that are chosen for each row of scores."""

    @abstractmethod
    def knots(self, gram: Floats, scores: Floats, rates: Floats) -> Knots:
        """Follow each row of scores + offset * rates, for offsets from 0 to REACH."""

    def bound(self, data: Estimates) -> Selection:
        if data.groups is not None or data.baseline is not None:
            raise ValueError(
                f"{type(self).__name__} chooses among a fit's columns: leave out by=, control= and "
                f"versus_mean=."
            )
        return replace(
            self, information=self._information(data.noise) if data.information is None else data.information
        )

    def credit(self, name: str, among: str) -> str:
        return f"a place in the {type(self).__name__.lower()} model, out of {among}"

    def score(self, x: Floats, noise: Noise) -> Floats:
        return np.abs(x / noise.se)

    def kind(self, noise: Noise) -> str:
        return "regression"

    def visits(self, noise: Noise) -> int:
        return max(noise.se.size**2, 2)

    def keeps(self, x: Floats, noise: Noise) -> Mask:
        gram, scale = self._standardised(noise)
        blocks = np.array_split(x, min(len(x), 1 + len(x) * gram.size // BLOCK))
        return np.concatenate([self.choose(gram, block * scale @ gram) for block in blocks])

    def along(self, line: Line) -> Steps:
        gram, scale = self._standardised(line.noise)
        shape, own = line.picks.index.shape, np.tile(line.picks.index.ravel(), 2)
        scores = np.repeat(line.x * scale @ gram, shape[1], axis=0)
        rates = (line.slopes * line.se * scale @ gram).reshape(scores.shape)
        offsets: list[Floats] = []
        sizes = [np.broadcast_to(line.count[..., 0], (2, *shape)).ravel()]
        for going, at, chosen in self.knots(gram, np.tile(scores, (2, 1)), np.concatenate([-rates, rates])):
            if len(offsets) > MAX_KNOTS * len(gram):
                raise PrecisionError(
                    "the path of the selection cannot be followed: some columns are too nearly alike."
                )
            offsets.append(np.full(own.size, np.inf))
            sizes.append(sizes[-1].copy())
            offsets[-1][going], sizes[-1][going] = (
                at,
                chosen[np.arange(going.size), own[going]] * chosen.sum(axis=1),
            )
        (down, up), (below, above) = (
            np.transpose(np.reshape(part, (-1, own.size))).reshape(2, *shape, -1) for part in (offsets, sizes)
        )
        ends = np.concatenate([-down[..., ::-1], up], axis=-1)
        return Steps(line.y + line.se * ends, np.concatenate([below[..., :0:-1], above], axis=-1))

    def _standardised(self, noise: Noise) -> tuple[Floats, Floats]:
        """Return `gram`, and the factors that put the coefficients in z units."""
        information = self._information(noise) if self.information is None else self.information
        scale = np.sqrt(information.diagonal())
        return information / scale / scale[:, None], scale

    def _information(self, noise: Noise) -> Floats:
        correlation = covariance_of(noise) / noise.se / noise.se[:, None]
        if np.linalg.cond(correlation) > 1e12:
            raise ValueError(
                f"{type(self).__name__} needs a full model that can be fitted, but this covariance "
                f"is singular."
            )
        return np.linalg.inv(correlation) / noise.se / noise.se[:, None]


@dataclass(frozen=True, eq=False)
class Lasso(Regression):
    """The variables that the lasso keeps at a `penalty` that was fixed beforehand. Pass it as `select=`.

    The penalty is in z units: on uncorrelated columns, a variable is kept if its z exceeds it. With n rows
    and columns standardised to a variance of 1, scikit-learn's `alpha` is penalty * sigma / sqrt(n), where
    sigma is the residual standard deviation of the full model. For a fit that is not least squares, the rule
    acts on the quadratic approximation that the covariance gives.

    >>> from selinf_sym import infer
    >>> infer([0.5, -3.0, 2.5], 1, select=Lasso(2)).index
    array([1, 2])
    """

    penalty: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "penalty", scalar("penalty", positive("penalty", self.penalty)))

    def describe(self, among: str) -> str:
        return (
            f"the full model's coefficients that the lasso keeps at a penalty of {self.penalty:g}, out "
            f"of {among}"
        )

    def choose(self, gram: Floats, scores: Floats) -> Mask:
        return self._solved(gram, scores).signs != 0

    def knots(self, gram: Floats, scores: Floats, rates: Floats) -> Knots:
        distinct, place = np.unique(scores, axis=0, return_inverse=True)
        solved, place = self._solved(gram, distinct), place.ravel()
        return Path(self.penalty, solved.tableau[place], solved.values[place], solved.signs[place]).follow(
            rates, REACH
        )

    def _solved(self, gram: Floats, scores: Floats) -> "Path":
        path = Path(
            self.penalty, np.tile(gram, (len(scores), 1, 1)), np.zeros(scores.shape), np.zeros(scores.shape)
        )
        for count, _ in enumerate(path.follow(scores, 1.0)):
            if count > MAX_KNOTS * len(gram):
                raise PrecisionError("the lasso cannot be solved: some columns are too nearly alike.")
        return path


@dataclass(frozen=True, eq=False)
class Path:
    """Lasso solutions, one in each row, which `follow` moves in place.

    `signs` are those of the coefficients. `values` holds the coefficient of a column that is kept, and else
    its product with the residuals. `tableau` is the Gram matrix, swept on the columns that are kept.
    """

    penalty: float
    tableau: Floats
    values: Floats
    signs: Floats

    def follow(self, rates: Floats, length: float) -> Knots:
        """Move the scores by offset * rates, up to an offset of `length`."""
        going, offsets, tableau = np.arange(len(rates)), np.zeros(len(rates)), self.tableau
        while going.size:
            values, signs, rate = self.values[going], self.signs[going], rates[going]
            slopes = np.where(signs, 0, rate) + (tableau @ (rate * np.abs(signs))[..., None])[..., 0]
            # A coefficient goes towards 0, and a product with the residuals towards the penalty.
            goals = np.where(signs, 0, np.copysign(self.penalty, slopes))
            with np.errstate(all="ignore"):
                waits = np.where(
                    (signs * slopes <= 0) & (slopes != 0), np.maximum((goals - values) / slopes, 0), np.inf
                )
            column, wait = waits.argmin(axis=1), np.minimum(waits.min(axis=1), length - offsets)
            self.values[going] = values + wait[:, None] * slopes
            on = wait < length - offsets
            if not on.all():
                self.tableau[going[~on]], tableau = tableau[~on], tableau[on]
            going, column, offsets, before = (
                going[on],
                column[on],
                (offsets + wait)[on],
                signs[on, column[on]],
            )
            self.signs[going, column] = np.where(before, 0, np.sign(self.values[going, column]))
            self.values[going, column] = self.penalty * before
            _sweep(tableau, column)
            yield going, offsets, self.signs[going] != 0


def _sweep(tableau: Floats, column: np.ndarray) -> None:
    """Exchange one variable of each matrix, in place. Doing so twice restores it."""
    each = np.arange(len(tableau))
    pivot, down = tableau[each, column, column, None], tableau[each, :, column]
    across = tableau[each, column] / pivot
    tableau -= down[:, :, None] * across[:, None]
    tableau[each, :, column], tableau[each, column] = -down / pivot, across
    tableau[each, column, column] = 1 / pivot[:, 0]


@dataclass(frozen=True, eq=False)
class Stepwise(Regression):
    """The variables that forward search adds in so many `steps`, each the one that most improves the fit.

    >>> from selinf_sym import infer
    >>> infer([0.5, -3.0, 2.5], 1, select=Stepwise(1)).index
    array([1])
    """

    steps: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", integer("steps", self.steps, 1))

    def objection(self, noise: Noise) -> str | None:
        p = noise.se.size
        return (
            f"steps must be at most the number of columns, {p}; got {self.steps}." if self.steps > p else None
        )

    def describe(self, among: str) -> str:
        return (
            f"the full model's coefficients that {self.steps} forward step{'s' * (self.steps > 1)} "
            f"choose, out of {among}"
        )

    def choose(self, gram: Floats, scores: Floats) -> Mask:
        return self._search(gram, scores, np.zeros(scores.shape))[0]

    def knots(self, gram: Floats, scores: Floats, rates: Floats) -> Knots:
        going, offsets = np.arange(len(rates)), self._search(gram, scores, rates)[1]
        while (on := offsets < REACH).any():
            going, offsets = going[on], offsets[on]
            past = offsets + 1e-10 * (1 + offsets)
            chosen, lasts = self._search(gram, scores[going] + past[:, None] * rates[going], rates[going])
            yield going, offsets, chosen
            offsets = past + lasts

    def _search(self, gram: Floats, scores: Floats, rates: Floats) -> tuple[Mask, Floats]:
        """Return the columns chosen, and the offset along the rates up to which every step stays the same."""
        each, chosen, lasts = (
            np.arange(len(scores)),
            np.zeros(scores.shape, bool),
            np.full(len(scores), np.inf),
        )
        left, lengths, basis = (
            np.array([scores, rates]),
            np.ones(scores.shape),
            np.zeros((len(scores), self.steps, len(gram))),
        )
        for step in range(self.steps):
            z, slopes = np.where(chosen, 0, left / np.sqrt(np.maximum(lengths, 1e-300)))
            best = np.where(chosen, -1, np.abs(z)).argmax(axis=1)
            lead, slope = np.abs(z[each, best, None]), np.sign(z[each, best, None]) * slopes[each, best, None]
            for side in -1, 1:
                closing = side * slopes - slope
                waits = np.divide(
                    lead - side * z, closing, out=np.full(z.shape, np.inf), where=(closing > 0) & ~chosen
                )
                lasts = np.minimum(lasts, waits.min(axis=1))
            basis[:, step] = (gram[best] - np.einsum("ls,lsp->lp", basis[each, :, best], basis)) / np.sqrt(
                lengths[each, best, None]
            )
            left -= basis[:, step] * np.array([z[each, best, None], slopes[each, best, None]])
            lengths -= basis[:, step] ** 2
            chosen[each, best] = True
        return chosen, lasts
