"""Independent errors, and their differences from a control or from their mean. None needs a matrix."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._validate import Floats, Indices
from ..grouping import group_means, group_sums, padded_members
from .noise import Noise


class Independent(Noise):
    """No two errors are related."""

    kind = "independent"
    given = "independent and normal with the standard errors given"
    independent = True

    def slopes(self, index: Indices) -> Floats:
        return 1.0 * (np.arange(self.se.shape[-1]) == np.asarray(index)[..., None])

    def design_effects(self) -> Floats:
        return np.ones(self.se.shape)

    def against(self, controls: Indices, kept: Indices) -> Noise:
        own, shared, law = self.se[kept], self.se[controls], self.law and self.law.against(controls, kept)
        codes = np.unique(controls, return_inverse=True)[1]
        return SharedControl(np.hypot(own, shared), own, codes, shared, df=self.df, law=law).simplified()

    def centred(self, codes: Indices) -> Noise:
        unit, sizes = self.se.max(), np.bincount(codes)[codes]
        variances = (self.se / unit) ** 2
        parts = (group_means(variances, codes) / 2 - variances) / sizes
        whole, law = variances + 2 * parts, self.law and self.law.centred(codes)
        return Centred(unit * np.sqrt(whole), self.se, codes, parts / whole, df=self.df, law=law).simplified()


@dataclass(frozen=True, eq=False)
class Shifted(Noise):
    """Independent errors of the sizes `own`, with one more error subtracted from all that share a code.

    Two items of a group then have the covariance a_j + a_l, where a is `parts` times the item's variance.
    With `codes` None, each row is one group.
    """

    own: Floats
    codes: Indices | None

    @property
    @abstractmethod
    def parts(self) -> Floats:
        """Each item's a over its variance."""

    def simplified(self) -> Noise:
        """Return the same errors in the simplest form that holds them."""
        if self.neighbourhood == 1:
            return Independent(self.se, df=self.df, law=self.law)
        return self if self.codes is None or self.codes.any() else replace(self, codes=None)

    def subset(self, kept: Indices) -> Noise:
        arrays = {name: it.ravel()[kept] for name, it in vars(self).items() if name in self._arrays}
        codes = None
        if self.codes is not None and kept.ndim == 1:
            codes = np.unique(self.codes[kept], return_inverse=True)[1]
        return replace(
            self, **arrays, codes=codes, law=self.law and self.law.subset(kept.ravel())
        ).simplified()

    @property
    def _arrays(self) -> set[str]:
        return self.__dataclass_fields__.keys() - {"df", "law", "codes", "kind", "given", "independent"}

    @cached_property
    def neighbourhood(self) -> int:
        return self.se.shape[-1] if self.codes is None else int(np.bincount(self.codes).max())

    def slopes(self, index: Indices) -> Floats:
        slopes = self._slopes(np.asarray(index), self.parts[..., None, :], self.se[..., None, :])
        slopes = slopes.reshape(*np.shape(index), -1)
        if self.codes is not None:
            slopes *= self.codes == self.codes[index][..., None]
        np.put_along_axis(slopes, np.asarray(index)[..., None], 1, -1)
        return slopes

    def neighbours(self, index: Indices) -> tuple[Indices, Floats]:
        if self.codes is None:
            return super().neighbours(index)
        members, filled = padded_members(self.codes, self.codes[index])
        slopes = self._slopes(index, self.parts[members], self.se[members])
        return members, np.where(members == index[..., None], 1, slopes) * filled

    def _slopes(self, index: Indices, parts: Floats, se: Floats) -> Floats:
        """Return the slopes, on the lines of the items at `index`, of others with these parts and errors."""
        own_part, own_se = (each.ravel()[self._flat(index)][..., None] for each in (self.parts, self.se))
        return own_part + parts * (se / own_se) ** 2

    def design_effects(self) -> Floats:
        def others(values: Floats) -> Floats:
            whole = values.sum(-1, keepdims=True) if self.codes is None else group_sums(values, self.codes)
            return whole - values

        se = self.se / self.se.max()
        sizes = np.abs(self.parts) * se
        return 1 + sizes * others(1 / se) + others(sizes) / se

    def against(self, controls: Indices, kept: Indices) -> Noise:
        return self.unshifted().against(controls, kept)

    def centred(self, codes: Indices) -> Noise:
        return self.unshifted().centred(codes)

    def unshifted(self) -> Noise:
        return Independent(self.own, df=self.df, law=self.law)

    def own_errors(self) -> Floats:
        return self.own


@dataclass(frozen=True, eq=False)
class SharedControl(Shifted):
    """Differences from a control, whose standard error is `shared` for each item."""

    shared: Floats

    kind = "control"
    given = Independent.given

    @property
    def parts(self) -> Floats:
        return (self.shared / self.se) ** 2 / 2


@dataclass(frozen=True, eq=False)
class Centred(Shifted):
    """Differences from the mean of the items."""

    shares: Floats

    kind = "mean"
    given = Independent.given

    @property
    def parts(self) -> Floats:
        return self.shares
