"""The arguments of `read` other than the data, and the errors and groups that they give."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validate import Floats, Indices, floats, positive
from . import laws
from .choice import Choice
from .columns import Columns
from .covariance import read_covariance
from .delimited import TextSheet
from .estimates import Estimates, Groups, Scale
from .files import is_file, open_sheet
from .labels import Labels, align, factorize, is_blank, label_array
from .noise import Noise, correlated, covariance
from .sheet import FrameSheet, Source


@dataclass(frozen=True)
class Request:
    """The arguments of `read` that have these names. One that named a column has moved to `columns`."""

    se: Any
    cov: Any
    labels: Any
    df: Any
    by: Any
    new_se: Any
    scale: str | None
    level: float | None
    decimal: str | None
    encoding: str
    choice: Choice
    columns: Columns

    @property
    def has_errors(self) -> bool:
        return self.se is not None or self.cov is not None


@dataclass
class Items:
    """Every entry of the input, of which those at the positions `kept` compete.

    `labellings` are the ways in which another argument may be matched to the entries, the surest first.
    """

    source: Source
    labels: Labels
    kept: Indices
    labellings: tuple[Any, ...]
    groups: Labels | None = None
    new_se: Floats | None = None

    def given_noise(self, request: Request) -> Noise:
        """Return the errors that `se` or `cov` gives the kept items."""
        cov = request.cov
        if cov is None:
            return Noise(self._for_each("se", request.se, positive))
        if is_file(cov):
            with open_sheet(cov, request.encoding) as sheet:
                if isinstance(sheet, TextSheet):
                    names = list(map(str, self.labels.tolist()))
                    cov = read_covariance(sheet, [names[at] for at in self.kept], names, request.decimal)
                    self.source.notes += sheet.notes
                    return correlated(covariance(cov, self.kept.size), None)
                assert isinstance(sheet, FrameSheet)
                cov = sheet.frame
        cov, p = self._aligned("cov", cov)
        noise = correlated(covariance(cov, p).copy(), None)
        return noise if p == self.kept.size else noise.subset(self.kept)

    def estimates(self, x: Floats, noise: Noise, scale: Scale, request: Request) -> Estimates:
        """Return the record of the kept items, whose values and errors are given."""
        df, new_se = request.df, self.new_se
        if request.new_se is not None:
            new_se = self._for_each("new_se", request.new_se, positive)
        if np.ndim(df) or hasattr(df, "keys"):
            if not noise.independent:
                raise ValueError("df must be a single number when the errors are correlated.")
            noise = laws.with_own_df(noise.se, self._for_each("df", df, floats))
        else:
            noise = noise.with_df(df)
        groups = None if self.groups is None else Groups(*factorize(self.groups[self.kept]))
        if groups is not None and any(blank := list(map(is_blank, groups.names.tolist()))):
            position = self.kept[np.argmax(groups.codes == blank.index(True))]
            raise self.source.error_at(position, "an item has no group. Every item needs one for by=.")
        labels = self.labels if self.kept.size == self.labels.size else self.labels[self.kept]
        return Estimates(x, noise, self.kept, labels, tuple(self.source.notes), scale, groups, new_se=new_se)

    def _for_each(self, name: str, value: Any, check: Any) -> Floats:
        """Return an argument that is one number, or one for each entry, for the kept items."""
        value, p = self._aligned(name, value)
        if np.shape(value) not in ((), (p,)):
            hint = " Pass a covariance as cov=." if np.shape(value) == (p, p) else ""
            got = f"got shape {np.shape(value)}.{hint}"
            raise ValueError(f"{name} must be one number or one for each of {p} items, {got}")
        value = np.asarray(value)[self.kept] if np.ndim(value) and p > self.kept.size else value
        return np.broadcast_to(check(name, value).copy(), self.kept.size)

    def _aligned(self, name: str, value: Any) -> tuple[Any, int]:
        """Return `value` for all the entries or, if it lacks some, for the kept ones; and how many."""
        try:
            return align(name, value, *self.labellings), self.labels.size
        except ValueError:
            if self.kept.size == self.labels.size:
                raise
        kept = (
            label_array(each, self.labels.size)[self.kept] for each in self.labellings if each is not None
        )
        return align(name, value, *kept), self.kept.size


def group_labels(by: Any, p: int, *labellings: Any) -> Labels | None:
    """Return each entry's group, if `by` gives any."""
    return None if by is None else label_array(align("by", by, *labellings), p, "by")
