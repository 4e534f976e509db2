"""One validated record of the competing items, whatever form they came in."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._validate import Floats, Indices, public, require
from ..render import Displayed, Table
from .dependence import ROUNDING, Correlated, Noise, Unknown
from .grouping import group_means
from .labels import Labels, quote
from .laws.ratios import logarithms
from .laws.reference import with_reference
from .scale import Scale
from .shares import Shares

# Within these bounds no difference of estimates overflows, nor its square in standard errors.
MAX_MAGNITUDE = 1e200
MAX_STANDARDISED = 1e100
# If all values are this many standard errors to one side of 0, as scores are, a test against 0 says nothing.
FAR_FROM_ZERO = 5


@dataclass(frozen=True, eq=False)
class Groups:
    """Separate contests: item i belongs to `names[codes[i]]`. Names are in order of first appearance."""

    names: Labels
    codes: Indices


class Reference(NamedTuple):
    """The arm that a fit's coefficients are differences from. Its `position` follows the parameters'."""

    label: str
    position: int


class Covariates(NamedTuple):
    """What else is known of the items: a matrix with a row for each, and the names of its columns."""

    values: Floats
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Baseline:
    """What was subtracted from the `arms` numbered `kept`: each one's control, or else its group's mean."""

    arms: "Estimates"
    kept: Indices
    controls: Indices | None

    @property
    def name(self) -> str:
        return "the mean of all items" if self.controls is None else str(self.arms.labels[self.controls[0]])

    def subtract(self, values: Floats) -> Floats:
        """Return the differences that compete, from a value for each arm along the last axis."""
        if self.controls is None:
            return (values - group_means(values, self.arms.codes))[..., self.kept]
        return values[..., self.kept] - values[..., self.controls]


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Displayed):
    """The items that compete: their values, their labels and the law of their errors.

    Get one from `read` or from a constructor such as `from_counts`, and pass it to `infer`, `rank`, `shrink`
    or `confidence_set`.

    Attributes
    ----------
    x, se
        The values and their standard errors, on the log scale if `scale.ratio`.
    noise
        The dependence and the law of the errors.
    index, labels
        Each item's position in the input, and its label, which is that position if there are no others.
    notes
        Sentences on how the input was read, and on what was left out or subtracted.
    groups
        The separate contests, if there are several.
    baseline
        The control or the mean that was subtracted, if any, with the arms as they were before.
    new_se, covariates
        Each item's standard error in a new study, and what else is known of it, if these were given.
    reference
        A fit's reference arm, which is not among the items but joins them when they are compared.
    information
        For a least-squares fit, Z'Z/sigma^2. Z is the items' columns with all the others partialled out,
        and sigma^2 is the full model's residual variance.
    shares
        For raw observations or scores, each one's share in the errors, for `cross_covariance`.
    """

    x: Floats
    noise: Noise
    index: Indices
    labels: Labels
    notes: tuple[str, ...] = ()
    scale: Scale = Scale()  # noqa: RUF009
    groups: Groups | None = None
    baseline: Baseline | None = None
    new_se: Floats | None = None
    covariates: Covariates | None = None
    reference: Reference | None = None
    information: Floats | None = None
    shares: Shares | None = None

    def __post_init__(self) -> None:
        x, se = self.x, self.noise.se
        require("x", x, np.abs(x) <= MAX_MAGNITUDE, f"at most {MAX_MAGNITUDE:g} in size")
        usable = (se >= 1 / MAX_MAGNITUDE) & (se <= MAX_MAGNITUDE)
        require("se", se, usable, f"between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}")
        limit = f"at most {MAX_STANDARDISED:g} times the least standard error"
        for name, values in ("x", x), ("se", se):
            require(name, values, np.abs(values) <= MAX_STANDARDISED * float(se.min()), limit)

    # These take tables and match labels as `read` does, so each hands over to `reading` when it is called.

    @staticmethod
    @public
    def from_counts(successes: object, trials: object, labels: object = None) -> "Estimates":
        """Return the rates of binomial counts. Dicts and Series bring their labels and are matched by them.

        >>> Estimates.from_counts({"A": 50, "B": 80}, 1000).x
        array([0.05, 0.08])
        """
        from ..reading import constructors

        return constructors.from_counts(successes, trials, labels)

    @staticmethod
    @public
    def from_samples(values: object, groups: object) -> "Estimates":
        """Return each group's mean, from one value and one group's label for each observation.

        >>> means = Estimates.from_samples([1, 2, 3, 5, 7, 9], list("aaabbb"))
        >>> means.labels.tolist(), means.x.tolist()
        (['a', 'b'], [2.0, 7.0])
        """
        from ..reading import constructors

        return constructors.from_samples(values, groups)

    @staticmethod
    @public
    def from_scores(scores: object, labels: object = None, *, cluster: object = None) -> "Estimates":
        """Return mean scores and their covariance, from one row per question and one column per item.

        `scores` is a matrix, a dict of columns or a table. A table is read as by `read(layout="scores")`.
        A few scores may be missing. `cluster` holds a label for each row, or names a column: rows that share
        one, such as the questions on a passage or the samples of a question, need not be independent.

        >>> Estimates.from_scores({"a": [1.0, 3.0, 2.0, 2.0], "b": [2.0, 5.0, 2.0, 3.0]}).x
        array([2., 3.])
        """
        from ..reading import constructors

        return constructors.from_scores(scores, labels, cluster)

    @staticmethod
    @public
    def from_votes(first: object, second: object, outcome: object, *, cluster: object = None) -> "Estimates":
        """Return Bradley-Terry strengths as Elo points, from the two items and the outcome of each vote.

        `outcome` is 1 if `first` won, 0 if `second` did, and 0.5 for a tie. Votes that share a label in
        `cluster`, such as their prompt, need not be independent. A lead of 400 points means odds of 10 to 1.

        >>> Estimates.from_votes(["a"] * 11, ["b"] * 11, [1] * 10 + [0]).x.round(6)
        array([1200.,  800.])
        """
        from ..reading import constructors

        return constructors.from_votes(first, second, outcome, cluster)

    @staticmethod
    @public
    def from_search(search: object, X: object, y: object, *, groups: object = None) -> "Estimates":
        """Return the settings of a fitted scikit-learn search, by each example's out-of-fold score.

        `X`, `y` and `groups` are those that it was fitted on. Every setting is fitted again on every split.
        """
        from ..reading import constructors

        return constructors.from_search(search, X, y, groups)

    def __len__(self) -> int:
        return self.x.size

    @property
    def se(self) -> Floats:
        return self.noise.se

    @property
    def codes(self) -> Indices:
        """The number of each item's group, which is 0 for all if there is one contest."""
        return np.zeros(self.x.size, np.intp) if self.groups is None else self.groups.codes

    @property
    def arms(self) -> "Estimates":
        """The items before any control or mean was subtracted."""
        return self if self.baseline is None else self.baseline.arms

    def competing(self, arms: Floats) -> Floats:
        """Return the values that compete, from a value for each of `arms` along the last axis."""
        return arms if self.baseline is None else self.baseline.subtract(arms)

    @property
    def independent_groups(self) -> bool:
        """Whether no two items of different groups have correlated errors."""
        if self.groups is None or not isinstance(self.noise, Correlated):
            return self.groups is None or not isinstance(self.noise, Unknown)
        apart = self.groups.codes != self.groups.codes[:, None]
        return bool(np.abs(self.noise.correlation()).max(initial=0, where=apart) <= ROUNDING)

    def to_table(self) -> Table:
        """Return the values as they were read, with the notes."""
        columns = {} if self.groups is None else {"group": self.groups.names[self.groups.codes]}
        columns |= {"label": self.labels, "estimate": self.scale.report(self.x)}
        columns["se of log" if self.scale.ratio else "se"] = self.se
        return Table(columns, f"{len(self)} items: {self.quantity}", self.notes)

    @property
    def base(self) -> str | None:
        """The name of what the values are compared with, if anything."""
        return self.baseline.name if self.baseline else self.reference.label if self.reference else None

    @property
    def has_null(self) -> bool:
        """Whether 0 stands for no effect. It does not for a rate or a score, or if all are far from it."""
        if self.base is not None or self.scale.ratio:
            return True
        z = self.x / self.se
        far = z.size > 1 and (z.min() > FAR_FROM_ZERO or z.max() < -FAR_FROM_ZERO)
        return not (far or self.scale.arbitrary_zero)

    @property
    def quantity(self) -> str:
        """What is reported, in words for an axis, such as "conversion rate, difference from A"."""
        base = self.base
        relation = (
            "lift over" if self.scale.lift else "relative to" if self.scale.ratio else "difference from"
        )
        return self.scale.name if base is None else f"{self.scale.name}, {relation} {base}"

    def subset(self, kept: Indices, x: Floats | None = None, noise: Noise | None = None) -> "Estimates":
        """Return the items at these positions, with their own values and errors or these."""
        groups, baseline, covariates = self.groups, self.baseline, self.covariates
        if groups is not None:
            used, codes = np.unique(groups.codes[kept], return_inverse=True)
            groups = Groups(groups.names[used], codes)
        if baseline is not None:
            controls = None if baseline.controls is None else baseline.controls[kept]
            baseline = Baseline(baseline.arms, baseline.kept[kept], controls)
        return Estimates(
            self.x[kept] if x is None else x,
            noise or self.noise.subset(kept),
            self.index[kept],
            self.labels[kept],
            self.notes,
            self.scale,
            groups,
            baseline,
            None if self.new_se is None else self.new_se[kept],
            covariates and Covariates(covariates.values[kept], covariates.names),
            shares=self.shares if x is None else None,
        )

    def with_reference(self) -> "Estimates":
        """Return all of a fit's arms, its reference included, with their mean subtracted."""
        if self.reference is None or self.groups is not None:
            return self
        if self.new_se is not None and np.ptp(self.new_se):
            raise ValueError("new_se must be one number here, since the fit's reference arm competes too.")
        label, position = self.reference
        x = np.append(self.x, 0)
        return Estimates(
            x - x.mean(),
            with_reference(self.noise).centred(np.zeros(x.size, np.intp)),
            np.append(self.index, position),
            np.append(self.labels.astype(object), label),
            (f"The fit's reference arm competes too, as {label!r}.", *self.notes),
            self.scale,
            new_se=None if self.new_se is None else np.append(self.new_se, self.new_se[0]),
        )

    def logarithms(self) -> "Estimates":
        """Return the same items on the log scale, where a difference is a ratio."""
        if self.scale.ratio:
            return self
        if self.reference is not None:
            raise ValueError(
                "a fit's coefficients are differences from its reference arm, and have no ratios. "
                "Fit without an "
                "intercept or, if the link is a logarithm, read the fit with scale='ratio'."
            )
        if self.new_se is not None:
            raise ValueError("new_se= is in the data's own units, so it does not go with ratios of them.")
        zeros = self.x <= 0
        if zeros.any() and not (self.noise.law and self.noise.law.counts):
            label, value = quote(self.labels[zeros.argmax()]), self.x[zeros.argmax()]
            raise ValueError(
                f"a ratio needs positive means, and that of {label} is {value:g}. Compare differences."
            )
        notes = ["An arm with no successes is shown with half of one, so that it has a ratio."] * bool(
            zeros.any()
        )
        x, noise = logarithms(self.x, self.noise)
        return replace(
            self, x=x, noise=noise, notes=(*self.notes, *notes), scale=replace(self.scale, ratio=True)
        )

    def relative(self) -> "Estimates":
        """Return differences from a control as lifts over it."""
        if self.baseline is None and self.scale.ratio:  # ratios are relative to something already
            return replace(self, scale=replace(self.scale, lift=True))
        if self.baseline is None or self.baseline.controls is None:
            raise ValueError("relative= gives lifts over a control: name it with control=.")
        data = self.arms.logarithms().compared_as(self)
        return replace(data, scale=replace(data.scale, lift=True))

    def against(self, controls: Indices) -> "Estimates":
        """Return the differences from each group's control, given their positions group by group."""
        kept = np.delete(np.arange(self.x.size), controls)
        self._require_rivals("no item is left to compete, once any control or intercept is set aside.")
        own = controls[self.codes[kept]]
        return self._less(Baseline(self, kept, own), self.noise.against(own, kept))

    def compared_as(self, other: "Estimates") -> "Estimates":
        """Return the same differences of these arms as `other` has of its own."""
        if other.baseline is None:
            return self
        if other.baseline.controls is None:
            return self.versus_mean()
        return self.against(other.baseline.controls[np.unique(other.codes, return_index=True)[1]])

    def versus_mean(self) -> "Estimates":
        """Return the differences from the mean of each group."""
        self._require_rivals("a difference from the mean of all items needs 2 or more items, got 1.")
        return self._less(Baseline(self, np.arange(self.x.size), None), self.noise.centred(self.codes))

    def _require_rivals(self, message: str) -> None:
        if (sizes := np.bincount(self.codes)).min() < 2:
            where = (
                "" if self.groups is None else f"in the group {quote(self.groups.names[sizes.argmin()])}: "
            )
            raise ValueError(where + message)

    def _less(self, baseline: Baseline, noise: Noise) -> "Estimates":
        base = baseline.name if baseline.controls is None else f"the control, {baseline.name}"
        note = f"Values are {'relative to' if self.scale.ratio else 'differences from'} {base}."
        data = self.subset(baseline.kept, baseline.subtract(self.x), noise)
        return replace(data, notes=(*self.notes, note), baseline=baseline)
