"""What every rule of selection provides."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, Indices, Mask
from ..model import Estimates
from ..model.dependence import Noise
from .line import Line, Steps
from .picks import Picks, by_label

SIDES = {1: "largest", -1: "smallest", 0: "absolute"}
# The values at which each item's coefficient in the total changes, and by how much as its value rises.
Edges = list[tuple[Floats, int]]


class Selection(ABC):
    """A rule that picks any number of items, none included. Pass one as `select=` to `infer` or `simulate`.

    A subclass must define `keeps`, and then gets intervals that are valid for any rule. If it also defines
    `along`, it gets the shorter adaptive and conditional ones.

    Attributes
    ----------
    direction : {1, -1, 0}
        Whether the rule favours large values, small ones, or both. It orders the rows, and with 0 the total
        counts each mean with the sign of its observed value.
    by_z : bool
        Whether it judges each value in its own standard errors.
    ranks : array or None
        For a rule that picks fixed ranks of `score`, those ranks, ascending from 1.
    simple : bool
        Whether, with independent errors, the number picked stays the same while a picked item moves and
        stays picked. Benjamini and Yekutieli's intervals need that.
    hits_suffice : bool
        Whether the picked items and the number of the rest are all that `keeps` and `along` need.
    stacks : bool
        Whether it allows `noise.se` a row for each draw, which lets `by` treat many groups at once.
    additive : bool
        Whether the items that it picks have a total. Coefficients in different units have none.
    notes : tuple of str
        What a reader of the result should know of the rule.

    Examples
    --------
    >>> from selinf_sym.model.dependence import Independent
    >>> class Positive(Selection):
    ...     def keeps(self, x, noise):
    ...         return x > 0
    >>> Positive().pick(np.array([[1.0, -2.0, 3.0]]), Independent(np.ones(3))).index
    array([[2, 0]])
    """

    direction: int = 1
    by_z: bool = False
    ranks: Indices | None = None
    simple: bool = False
    hits_suffice: bool = False
    stacks: bool = False
    additive: bool = True
    notes: tuple[str, ...] = ()
    # The variance that an item near its edge adds to the corrected total, in its own variances.
    wander: float = 0.3

    @abstractmethod
    def keeps(self, x: Floats, noise: Noise) -> Mask:
        """Return which items are picked, for x of shape (draws, p)."""

    def along(self, line: Line) -> tuple[ArrayLike, ArrayLike]:
        """Return `(ends, sizes)`: where on each picked item's line the rule changes, and how many it picks.

        The size is 0 where the item itself is dropped. The last axis of `ends` ascends and is in the units of
        x, that of `sizes` is one longer, and the axes before them broadcast to (draws, k).
        """
        raise NotImplementedError

    def describe(self, among: str) -> str:
        """Return words for the picks, such as "the 3 largest of 50" when `among` is "50"."""
        return f"the items picked by {type(self).__name__}, out of {among}"

    def credit(self, name: str, among: str) -> str:
        """Return what the picks have, such as "the highest rate of 50" when the values' `name` is "rate"."""
        return f"what {type(self).__name__} asks for, out of {among}"

    def objection(self, noise: Noise) -> str | None:
        """Return why the rule does not apply to these errors, or None if it does."""
        return None

    def score(self, x: Floats, noise: Noise) -> Floats:
        """Return the values by which items are ranked, the best highest."""
        return self.oriented(x / noise.se if self.by_z else x)

    def edges(self, x: Floats, noise: Noise) -> Edges | None:
        """Return the values at which each item's status changes with the others held fixed, if known."""
        return None

    def bound(self, data: Estimates) -> "Selection":
        """Return the rule with whatever else it needs to know of these items."""
        return self

    def enclosing(self, p: int) -> "Selection":
        """Return the rule to use for `along`: this one, or a simpler one that picks these items and more."""
        return self

    def kind(self, noise: Noise) -> str:
        """Return the name of this rule in the table of guarantees."""
        if self.traced and not self.noisy(noise):
            return "traced"
        return "noisy threshold" if self.simple else "untraced"

    def swept(self, noise: Noise) -> bool:
        """Return whether `along` must follow other items as they move with each pick."""
        return not noise.independent

    def visits(self, noise: Noise) -> int:
        """Return about how many numbers `along` works on for each pick."""
        return noise.neighbourhood if self.swept(noise) else 1

    def pick(self, x: Floats, noise: Noise) -> Picks:
        """Return the picks of each draw. Ties fall in no particular order."""
        mask = np.asarray(self.keeps(x, noise))
        if mask.dtype != bool or mask.shape != x.shape:
            raise ValueError(
                f"keeps must return True or False for each item, with the shape of x, {x.shape}; "
                f"got {mask.dtype} of shape {mask.shape}."
            )
        return Picks.from_mask(mask, self.score(x, noise))

    def break_ties(self, index: Indices, score: Floats, data: Estimates) -> tuple[Indices, list[str]]:
        """Return one data set's picks with ties broken by label, and words for each tie that matters."""
        tied = (score[index[1:]] == score[index[:-1]]).any()
        return by_label(index, score, data) if tied else index, []

    def replaced_by_z(self, x: Floats, noise: Noise, picks: Picks) -> int:
        """Return how many of the picks a rule that ranks by size would lose if it ranked by z."""
        return 0

    def oriented(self, values: Floats) -> Floats:
        """Return the values with the favoured direction upwards."""
        return values if self.direction > 0 else -values if self.direction else np.abs(values)

    def noisy(self, noise: Noise) -> bool:
        """Return whether the picks may turn on the errors of standard errors that are each estimated."""
        return self.z_of_estimates(noise)

    def z_of_estimates(self, noise: Noise) -> bool:
        """Return whether the score divides by standard errors that are each estimated.

        Among large values, the greatest z is then that of the standard error which came out lowest.
        """
        return self.by_z and not noise.normal

    def unit(self, noise: Noise) -> Floats:
        """Return each item's unit of `score`."""
        return noise.se if self.by_z else np.broadcast_to(1.0, noise.se.shape)

    @property
    def side(self) -> str:
        """The direction, as `select` names it."""
        return SIDES[self.direction]

    @property
    def traced(self) -> bool:
        """Whether the rule defines `along`."""
        return type(self).along is not Selection.along

    @property
    def top(self) -> int | None:
        """The k of a rule that picks the k highest scores, or else None."""
        return self.ranks.size if self.ranks is not None and self.ranks[-1] == self.ranks.size else None

    def standard_steps(self, line: Line) -> Steps:
        """Return `along` with a row for each kept item, in standard errors from its value."""
        ends, sizes = line.standardised(self.along(line))
        even = line.noise.as_if_normal(ends, line.picks.index, line.picks.kept, bool(self.span))
        if even is ends:
            return Steps(ends, sizes)
        # Where an item would be picked again past a gap, a nearer end would shorten its interval.
        above = np.logical_or.accumulate((sizes[:, :-1] == 0) & (ends > 0), axis=1)
        below = np.logical_or.accumulate(((sizes[:, 1:] == 0) & (ends < 0))[:, ::-1], axis=1)[:, ::-1]
        return Steps(np.where((above | below) & (np.abs(even) < np.abs(ends)), ends, even), sizes)

    @property
    def span(self) -> tuple[int, int] | None:
        """The first and the last rank of a rule that picks by rank in one direction, or else None."""
        return (
            (int(self.ranks[0]), int(self.ranks[-1])) if self.ranks is not None and self.direction else None
        )
