"""The line through a picked item: its value varies, and all that is independent of it stays fixed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._validate import Floats, Indices, Mask
from ..model.dependence import Noise
from .picks import Picks

# Entries of the arrays that one block of correlated items works on.
BLOCK = 2**18
NEAR = 1e-6
# No candidate mean is more than 14 standard errors away, so an end beyond this has no effect in float64.
REACH = 36.0


class Steps(NamedTuple):
    """How many items a rule picks as one item moves along its line, or 0 where it drops that item.

    `ends` ascends along its last axis, and `sizes` has one more entry there: the size below the first end,
    between each end and the next, and above the last.
    """

    ends: Floats
    sizes: np.ndarray

    def merged(self) -> "Steps":
        """Return rows of steps without the ends that change nothing. Short rows get ends at infinity."""
        ends, sizes = self
        last = np.ones(ends.shape, bool)
        last[:, :-1] = ends[:, 1:] > ends[:, :-1]
        first = np.take_along_axis(sizes, np.count_nonzero(ends == -np.inf, axis=1)[:, None], 1)
        ends, sizes = _only(last & np.isfinite(ends), ends, first, sizes)
        return _only(sizes[:, 1:] != sizes[:, :-1], ends, first, sizes)


def _only(wanted: Mask, ends: Floats, first: np.ndarray, sizes: np.ndarray) -> Steps:
    count = np.count_nonzero(wanted, axis=1)[:, None]
    filled = np.arange(count.max(initial=0)) < count
    kept = Steps(np.full(filled.shape, np.inf), np.repeat(first, filled.shape[1] + 1, axis=1))
    kept.ends[filled], kept.sizes[:, 1:][filled] = ends[wanted], sizes[:, 1:][wanted]
    return Steps(
        kept.ends, np.take_along_axis(kept.sizes, np.minimum(np.arange(filled.shape[1] + 1), count), 1)
    )


def tally(start: np.ndarray, offsets: list[Floats], changes: list[np.ndarray]) -> Steps:
    """Return a count that begins as the sum of `start`, and changes at these places."""
    offset, change = np.concatenate(offsets, axis=-1), np.concatenate(changes, axis=-1)
    order = np.argsort(offset, axis=-1)
    change = np.concatenate([start.sum(-1, keepdims=True), np.take_along_axis(change, order, -1)], axis=-1)
    return Steps(np.take_along_axis(offset, order, -1), change.cumsum(-1))


@dataclass(frozen=True, eq=False)
class Line:
    """The lines through some of the picked items. When one's value is w, the data are x + slopes (w - y).

    Attributes
    ----------
    x, noise
        The data, of shape (draws, p), and their errors.
    y, se, count
        The items' values and standard errors, of shape (draws, k, 1), and how many items were picked in all,
        of shape (draws, 1, 1).
    slopes
        Of shape (draws, k, p). With independent errors they are 0, but for the item's own 1.
    swept
        Whether the rule must follow other items as they move.
    """

    x: Floats
    noise: Noise
    all_picks: Picks
    columns: slice
    swept: bool

    @cached_property
    def picks(self) -> Picks:
        return self.all_picks[:, self.columns]

    @cached_property
    def y(self) -> Floats:
        return self.picks.take(self.x)[..., None]

    @cached_property
    def se(self) -> Floats:
        return self.picks.take(self.noise.se)[..., None]

    @property
    def count(self) -> Indices:
        return self.all_picks.count[..., None]

    @property
    def counts(self) -> Indices:
        """`count`, with an entry for each kept item."""
        return np.broadcast_to(self.all_picks.count, self.picks.index.shape)[self.picks.kept]

    @cached_property
    def slopes(self) -> Floats:
        return self.noise.slopes(self.picks.index)

    @cached_property
    def neighbours(self) -> tuple[Indices, Floats]:
        """Positions that include all the items which move with each pick, and their slopes."""
        return self.noise.neighbours(self.picks.index)

    def near(self, values: np.ndarray) -> np.ndarray:
        """Return the entries for the `neighbours`, from values of shape (draws, p)."""
        return values[np.arange(len(values))[:, None, None], self.neighbours[0]]

    def crossings(self, cutoffs: Floats) -> Floats:
        """Return the offsets from y at which the `neighbours` reach cutoffs, which may have one more axis."""
        values, slopes = self.near(self.x), self.neighbours[1]
        if cutoffs.ndim > slopes.ndim:
            values, slopes = values[..., None], slopes[..., None]
        with np.errstate(all="ignore"):
            return np.where(slopes == 0, np.inf, (cutoffs - values) / slopes)

    def count_positive(self, *factors: tuple[Floats, Floats]) -> Steps:
        """Count the items for which a product of one or two factors, gap + rate (w - y), is positive."""
        signs = [np.where(rate == 0, np.sign(gap), -np.sign(rate)) for gap, rate in factors]
        start = np.prod(signs, axis=0).astype(np.int32)
        with np.errstate(all="ignore"):
            roots = [np.where(rate == 0, np.inf, -gap / rate) for gap, rate in factors]
        if len(roots) == 2:
            roots = [np.minimum(*roots), np.maximum(*roots)]
        return self.sweep(start > 0, roots, [-start, start][: len(roots)])

    def sweep(self, start: np.ndarray, offsets: list[Floats], changes: list[np.ndarray]) -> Steps:
        """Return a count that begins as the sum of `start`, and changes at these offsets from y."""
        ends, counts = tally(start, offsets, changes)
        return Steps(self.y + ends, counts)

    def standardised(self, steps: tuple[ArrayLike, ArrayLike]) -> Steps:
        """Return a rule's steps with a row for each kept item, in standard errors from its value."""
        ends, sizes = (np.atleast_1d(part) for part in steps)
        shape, kept = self.picks.index.shape, self.picks.kept
        if sizes.shape[-1] != ends.shape[-1] + 1 or not (ends[..., 1:] >= ends[..., :-1]).all():
            raise ValueError("a selection's ends must ascend, and it must give one more size than ends.")
        with np.errstate(over="ignore"):
            ends = ((ends - self.y) / self.se)[kept]
        sizes = np.broadcast_to(sizes, (*shape, sizes.shape[-1]))[kept]
        # A piece must reach the item's own value, but for rounding. With correlation, a tie can leave none.
        slack = NEAR * (1 + np.abs(self.y / self.se)[kept])
        first, last = (np.count_nonzero(ends < side * slack, axis=1)[:, None] for side in (-1, 1))
        place = np.arange(sizes.shape[1])
        reached = ((sizes >= self.counts[:, None]) & (first <= place) & (place <= last)).any(axis=1)
        if self.noise.independent and not reached.all():
            raise ValueError(
                "a selection's along disagrees with its keeps: at a picked value, the size must be "
                "the number picked, line.count."
            )
        return Steps(ends, sizes)


def lines(x: Floats, picks: Picks, noise: Noise, visits: int) -> Iterator[Line]:
    """Yield the lines through all the picks, in blocks of bounded size if the rule `visits` many for each."""
    k = picks.index.shape[1]
    step = max(1, BLOCK // (len(x) * visits)) if visits > 1 else k
    for first in range(0, k, step):
        yield Line(x, noise, picks, slice(first, first + step), visits > 1)
