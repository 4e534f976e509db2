"""One validated record of the competing items, whatever form they came in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._validate import Floats, Indices, finite, positive, public, require
from ..render import Displayed, Table
from . import laws
from .choice import Items
from .columns import Columns, score_columns
from .labels import (
    Labels,
    align,
    as_pandas,
    factorize,
    is_blank,
    is_table,
    label_array,
    labelled,
    labels_of,
    listed,
    quote_all,
)
from .noise import ROUNDING, Noise
from .sheet import FrameSheet, Source

# Within these bounds no difference of estimates overflows, nor its square in standard errors.
MAX_MAGNITUDE = 1e200
MAX_STANDARDISED = 1e100


@dataclass(frozen=True)
class Scale:
    """What the values measure, such as "odds ratio". A `ratio` is analysed as its logarithm."""

    name: str = "estimate"
    ratio: bool = False

    def report(self, values: Any) -> Any:
        """Return analysed values or limits as the user knows them."""
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(values) if self.ratio else values

    def analyse(self, name: str, value: Any) -> Any:
        """Return the user's argument `name`, such as a threshold, on the scale of the analysis."""
        return np.log(positive(f"{name}, a ratio,", value)) if self.ratio else value


@dataclass(frozen=True, eq=False)
class Groups:
    """Separate contests: item i belongs to `names[codes[i]]`. Names are in order of first appearance.

    `controls` holds the position of each group's control, if there is one.
    """

    names: Labels
    codes: Indices
    controls: Indices | None = None


class Reference(NamedTuple):
    """The arm that a fit's coefficients are differences from. Its `position` follows the parameters'."""

    label: str
    position: int


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Displayed):
    """The items that compete: their values, their labels and the law of their errors.

    Get one from `read`, `from_counts`, `from_samples` or `from_scores`, and pass it to `infer`,
    `confidence_set` or `rank`.

    Attributes
    ----------
    x, se
        The values and their standard errors, on the log scale if `scale.ratio`.
    noise
        The law of the errors.
    index, labels
        Each item's position in the input, and its label, which is that position if there are no others.
    notes
        Sentences on how the input was read, and on what was left out or subtracted.
    groups
        The separate contests, if there are several. Nothing is then subtracted until `contests` splits them.
    control, versus_mean
        The name of the arm that the values are compared with, or whether it is the mean of all.
    new_se
        Each item's standard error in a new study, if any was given.
    reference
        A fit's reference arm, which is not among the items but joins them when they are compared.
    """

    x: Floats
    noise: Noise
    index: Indices
    labels: Labels
    notes: tuple[str, ...] = ()
    scale: Scale = Scale()
    groups: Groups | None = None
    control: str | None = None
    versus_mean: bool = False
    new_se: Floats | None = None
    reference: Reference | None = None

    def __post_init__(self) -> None:
        x, se = self.x, self.noise.se
        require("x", x, np.abs(x) <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g} in size")
        usable = (se >= 1 / MAX_MAGNITUDE) & (se <= MAX_MAGNITUDE)
        require("se", se, usable, f"between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}")
        limit = f"at most {MAX_STANDARDISED:g} times the least standard error"
        for name, values in ("x", x), ("se", se):
            require(name, values, np.abs(values) <= MAX_STANDARDISED * float(se.min()), limit)

    @classmethod
    @public
    def from_counts(cls, successes: Any, trials: Any, labels: Any = None) -> "Estimates":
        """Return the rates of binomial counts. Dicts and Series bring their labels and are matched by them.

        >>> Estimates.from_counts({"A": 50, "B": 80}, 1000).x
        array([0.05, 0.08])
        """
        values, own = labelled(successes)
        if own is not None and (arms := labelled(trials)[1]) is not None and len(arms) > len(own):
            # value_counts() leaves out an arm with no successes.
            known = set(map(str, own))
            missing = quote_all([arm for arm in listed(arms) if str(arm) not in known])
            raise ValueError(
                f"trials has arms that successes lacks: {missing}. Give them 0, or leave them out."
            )
        trials = finite("trials", align("trials", trials, labels if own is None else own))
        x, noise = laws.from_counts(finite("successes", values).copy(), trials.copy())
        items = Items(Source(), labels_of(x.size, own, labels))
        items.check_summaries({"estimate": x, "se": noise.se})
        return cls(x, noise, items.kept, items.labels, scale=Scale("rate"))

    @classmethod
    @public
    def from_samples(cls, values: Any, groups: Any) -> "Estimates":
        """Return each group's mean, from one value and one group's label for each observation.

        >>> means = Estimates.from_samples([1, 2, 3, 5, 7, 9], list("aaabbb"))
        >>> means.labels.tolist(), means.x.tolist()
        (['a', 'b'], [2.0, 7.0])
        """
        observations = finite("values", values)
        if observations.ndim != 1:
            raise ValueError(f"values must hold one number per observation, got shape {observations.shape}.")
        groups = align("groups", groups, labelled(values)[1])
        names, codes = factorize(label_array(groups, observations.size, "groups"))
        if any(map(is_blank, names.tolist())):
            raise ValueError("groups has a missing entry: every observation needs a group.")
        x, noise = laws.from_samples(observations, codes, names)
        return cls(x, noise, np.arange(x.size), names, scale=Scale("mean"))

    @classmethod
    @public
    def from_scores(cls, scores: Any, labels: Any = None) -> "Estimates":
        """Return mean scores and their covariance, from one row per question and one column per item.

        `scores` is a matrix, a dict of columns or a table. A table is read as by `read(layout="scores")`.

        >>> Estimates.from_scores({"a": [1.0, 3.0, 2.0, 2.0], "b": [2.0, 5.0, 2.0, 3.0]}).x
        array([2., 3.])
        """
        own, source = None, Source()
        if is_table(scores):
            source = FrameSheet(as_pandas(scores))
            columns = score_columns(source, Columns({}))
            own = [source.header.cells[at] for at in columns]
            scores = np.transpose([source.column(at) for at in columns])
        elif isinstance(scores, Mapping):
            own, scores = list(scores), finite("scores", list(scores.values())).T
        matrix = finite("scores", scores)
        if matrix.ndim != 2:
            raise ValueError(f"scores must be a matrix of questions by items, got shape {matrix.shape}.")
        names = labels_of(matrix.shape[1], own, labels)
        x, noise = laws.from_scores(matrix.copy(), names)
        return cls(x, noise, np.arange(x.size), names, tuple(source.notes), Scale("mean score"))

    def __len__(self) -> int:
        return self.x.size

    @property
    def se(self) -> Floats:
        return self.noise.se

    @property
    def independent_groups(self) -> bool:
        """Whether no two items of different groups have correlated errors."""
        if self.groups is None or self.noise.cov is None:
            return True
        apart = self.groups.codes != self.groups.codes[:, None]
        return bool(np.abs(self.noise.correlation()).max(initial=0, where=apart) <= ROUNDING)

    def to_table(self) -> Table:
        """Return the values as they were read, with the notes."""
        columns = {} if self.groups is None else {"group": self.groups.names[self.groups.codes]}
        columns |= {"label": self.labels, "estimate": self.scale.report(self.x)}
        columns["se of log" if self.scale.ratio else "se"] = self.se
        return Table(columns, f"{len(self)} items: {self.quantity}", self.notes)

    @property
    def quantity(self) -> str:
        """What is reported, in words for an axis, such as "conversion rate, difference from A"."""
        base = "the mean of all items" if self.versus_mean else self.control
        base = self.reference.label if self.reference and not base else base
        relation = "relative to" if self.scale.ratio else "difference from"
        return self.scale.name if base is None else f"{self.scale.name}, {relation} {base}"

    def subset(self, kept: Indices, x: Floats | None = None, noise: Noise | None = None) -> "Estimates":
        """Return the items at these positions as one contest, with their own values and errors or these."""
        x, noise = self.x[kept] if x is None else x, noise or self.noise.subset(kept)
        new_se = None if self.new_se is None else self.new_se[kept]
        return Estimates(x, noise, self.index[kept], self.labels[kept], self.notes, self.scale, new_se=new_se)

    def with_reference(self) -> "Estimates":
        """Return all of a fit's arms, its reference included, with their mean subtracted."""
        if self.reference is None or self.groups is not None:
            return self
        if self.new_se is not None and np.ptp(self.new_se):
            raise ValueError("new_se must be one number here, since the fit's reference arm competes too.")
        label, position = self.reference
        x, new_se = (
            np.append(self.x, 0),
            None if self.new_se is None else np.append(self.new_se, self.new_se[0]),
        )
        return Estimates(
            x - x.mean(),
            laws.with_reference(self.noise).versus_mean(),
            np.append(self.index, position),
            np.append(self.labels.astype(object), label),
            (f"The fit's reference arm competes too, as {label!r}.", *self.notes),
            self.scale,
            new_se=new_se,
        )

    def differences(self, control: int | None = None, versus_mean: bool = False) -> "Estimates":
        """Return the differences from the item at position `control`, or from the mean, if either."""
        if control is None and not versus_mean:
            return self
        if self.groups is not None:  # `contests` subtracts each group's own
            return replace(self, versus_mean=True)
        if control is None:
            data = replace(self, x=self.x - self.x.mean(), noise=self.noise.versus_mean(), versus_mean=True)
            name, base = self.control, "the mean of all items"
        else:
            if not (kept := np.delete(np.arange(self.x.size), control)).size:
                raise ValueError("no item is left to compete, once any control or intercept is set aside.")
            data = self.subset(kept, self.x[kept] - self.x[control], self.noise.against(control, kept))
            name, base = str(self.labels[control]), f"the control, {self.labels[control]}"
        note = f"Values are {'relative to' if self.scale.ratio else 'differences from'} {base}."
        return replace(data, notes=(*self.notes, note), control=name)

    def contests(self) -> Iterator["Estimates"]:
        """Yield each group's contest, with its control or its mean subtracted."""
        assert self.groups is not None
        codes, controls = self.groups.codes, self.groups.controls
        members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        for group, kept in enumerate(members):
            control = None if controls is None else int(kept.searchsorted(controls[group]))
            yield self.subset(kept).differences(control, self.versus_mean)
