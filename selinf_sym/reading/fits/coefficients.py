"""A fit's parameters, which of them compete, and the reference arm that they are differences from."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..._validate import Floats, Indices, Mask, finite
from ...model import Reference
from ...model.labels import is_series, listed
from ...model.laws.samples import is_binary
from ..vocabulary import WORDS
from .adapters import ADAPTERS

if TYPE_CHECKING:
    from .adapters import Results

NAMES_SHOWN = 20
# A covariate counts as centred if its mean is within this share of its standard deviation.
CENTRED = 0.05


def is_fit(source: object) -> bool:
    """Return whether `source` is a statsmodels fit. Raise for any other model, with the way in."""
    package, name = type(source).__module__.partition(".")[0], type(source).__name__
    if package in WORDS["packages"]:
        raise ValueError(f"a {package} {name} is not read as it is. Give {WORDS['packages'][package]}.")
    if hasattr(source, "cv_results_"):
        raise ValueError("a search needs its data: give ss.Estimates.from_search(search, X, y).")
    if hasattr(source, "trimmed") or getattr(source, "regularized", False) is True:
        raise ValueError(
            "this fit is regularized, so its coefficients are already shrunken or selected and cannot be "
            "corrected. Give a fit of all the items without a penalty."
        )
    fitted = hasattr(source, "params") and hasattr(source, "cov_params")
    if not fitted and (package == "statsmodels" or callable(getattr(source, "fit", None))):
        raise ValueError(
            f"{name} is not a fit with a covariance. Give the result of .fit() without a penalty, a table of "
            "coefficients with their errors, or the coefficients with cov=."
        )
    return fitted


class Fit:
    """All the parameters of a fit. The first `width` are coefficients of its `design`, if it is understood.

    Those of several equations are labelled "outcome: name". `intercept` is the constant column's position.
    """

    def __init__(self, result: "Results") -> None:
        self.result, model = result, getattr(result, "model", None)
        self.name, data = type(model or result).__name__, getattr(model, "data", None)
        values = finite("the fit's parameters", result.params)
        names = result.params.index if is_series(result.params) else getattr(data, "param_names", None)
        self.labels = list(range(len(values)) if names is None or len(names) != len(values) else names)
        self.values, self.equations = values.ravel("F"), values.size // len(values)
        columns = np.asarray(getattr(model, "exog", None))
        known = columns.ndim == 2 and (self.name in ADAPTERS or columns.shape[1] == values.size)
        self.design: Floats | None = columns.astype(float, copy=False) if known else None
        self.width = self.values.size if self.design is None else columns.shape[1] * self.equations
        self.intercept = (
            getattr(data, "const_idx", None) if values.ndim == 1 and (known or not columns.ndim) else None
        )
        self._formula = getattr(data, "model_spec", None) or getattr(data, "design_info", None)
        if values.ndim > 1:  # the first outcome is the reference, and has no equation
            outcomes = [*range(self.equations), *getattr(model, "_ynames_map", {}).values()]
            self.labels = [f"{it}: {label}" for it in outcomes[-self.equations :] for label in self.labels]

    def df(self, kept: Indices) -> float | None:
        """Return the degrees of freedom of a covariance that is taken as it stands."""
        result, clustered = self.result, getattr(self.result, "df_resid_inference", None)
        if self.name in ADAPTERS and getattr(result, "cov_type", "nonrobust") in ("nonrobust", "fixed scale"):
            return ADAPTERS[self.name].df(result, kept)
        return clustered or (getattr(result, "df_resid", None) if getattr(result, "use_t", False) else None)

    @property
    def slopes(self) -> Mask:
        """A mask of the coefficients other than the intercept."""
        positions = np.arange(self.values.size)
        return (positions < self.width) & (positions != self.intercept)

    def information(self, kept: Indices) -> Floats | None:
        """Return Z'Z/sigma^2 for least squares, where Z is these columns with the others partialled out."""
        if self.name not in ("OLS", "WLS", "GLS") or self.design is None:
            return None
        inverse = np.asarray(self.result.normalized_cov_params)[np.ix_(kept, kept)] * self.result.scale
        units = np.outer(*[np.sqrt(inverse.diagonal())] * 2)
        return np.linalg.pinv(inverse / units, hermitian=True) / units

    def items(self, items: object, exclude: Collection[Hashable]) -> object:
        """Return `items` with each term of the formula replaced by the labels of its coefficients."""
        if items is None:
            return self._of_one_kind(exclude)
        if isinstance(items, Mapping) or is_series(items) or not isinstance(items, Iterable):
            return items
        terms = ((item, self._term(item)) for item in listed(items))
        return [label for item, term in terms for label in ([item] if term is None else self._arms(term))]

    def reference(self, items: object, kept: Indices) -> Reference | None:
        """Return the arm that the coefficients `kept` are differences from, unless `items` lists them."""
        term = next((term for term, span in self._terms.items() if set(kept).issubset(span)), None)
        if items is not None and not (term and list(map(self._term, listed(items))) == [term]):
            return None
        if term is not None and (levels := self._levels(term)):
            unseen = [f"{term}[{it}]" for it in levels if f"{term}[T.{it}]" not in self.labels]
            return Reference(unseen[0], self.values.size) if len(unseen) == 1 else None
        # Effects within strata, as in site:treated, have no one reference.
        if self.design is None or kept.max() >= self.design.shape[1] or any(":" in it for it in self._terms):
            return None
        columns = self.design[:, kept]
        level = self.intercept is not None or self.name in ("PHReg", "OrderedModel")
        dummies = level and _exclusive(columns) and not columns.any(axis=1).all()
        dropped = _paired(columns) and columns.sum(axis=1).any()
        return Reference("reference", self.values.size) if dummies or dropped else None

    @property
    def references(self) -> list[str]:
        """The labels that a reference arm of this fit could have."""
        named = [f"{term}[{level}]" for term in self._terms for level in self._levels(term)]
        return [label for label in (*named, "reference") if label not in self.labels]

    @cached_property
    def _terms(self) -> dict[str, list[int]]:
        """The positions of each term's coefficients, found by the names that the formula gives them."""
        spans = getattr(self._formula, "term_name_slices", None) or getattr(self._formula, "term_slices", {})
        place = {label: at for at, label in enumerate(self.labels)}
        names = {str(term): getattr(self._formula, "column_names", ())[span] for term, span in spans.items()}
        return {term: [place[name] for name in it] for term, it in names.items() if place.keys() >= set(it)}

    def _term(self, name: object) -> str | None:
        """Return the term that has this name, but for spaces."""
        spelled = "".join(name.split()) if isinstance(name, str) else None
        return next((term for term in self._terms if "".join(term.split()) == spelled), None)

    def _levels(self, term: str) -> Sequence[Hashable]:
        """Return the levels of a term that is one categorical factor, and otherwise none."""
        for factor, info in getattr(self._formula, "factor_infos", {}).items():
            if factor.name() == term:
                return info.categories or ()
        return getattr(self._formula, "encoder_state", {}).get(term, (None, {}))[1].get("categories", ())

    def _arms(self, term: str) -> list[Hashable]:
        """Return the labels of a term's coefficients, unless they do not stand for its arms as a whole."""
        labels, factors = [self.labels[at] for at in self._terms[term]], set(term.split(":"))
        if self.design is None:
            return labels
        by_name = f"or name coefficients with items=, from {labels[:NAMES_SHOWN]}."
        if (
            all(map(self._levels, factors))
            and len(labels) > 1
            and not _exclusive(self.design[:, self._terms[term]])
        ):
            raise ValueError(
                f"the coefficients of {term} are contrasts, and not one for each arm. Fit the arms with the "
                f"default coding and no intercept, {by_name}"
            )
        for higher in (it for it in self._terms if factors < set(it.split(":"))):
            other = ":".join(it for it in higher.split(":") if it not in factors)
            columns = self.design[:, self._terms.get(other) or self._terms[higher]]
            columns = columns if other in self._terms else columns.sum(axis=1)
            if np.any(np.abs(columns.mean(axis=0)) > CENTRED * columns.std(axis=0)):
                raise ValueError(
                    f"beside {higher}, the coefficients of {term} hold only where {other} is 0 or at its "
                    f"first level. Fit again without that term, or with center({other}), {by_name}"
                )
        return labels

    def _of_one_kind(self, exclude: Collection[Hashable]) -> list[Hashable]:
        """Return the coefficients but the intercept and `exclude`, unless some may be covariates."""
        rest = [at for at in np.flatnonzero(self.slopes).tolist() if self.labels[at] not in exclude]
        terms = [name for name, span in self._terms.items() if not set(span).isdisjoint(rest)]
        if self.design is None:
            problem = "this fit does not hold its design, so arms cannot be told from covariates"
        elif self.equations > 1:
            problem = "this fit has several equations"
        elif len(terms) != 1 and len(rest) > 1 and not _alike(self.design[:, rest], len(terms) or len(rest)):
            problem = (
                "some of this fit's coefficients may be covariates, which must not compete with the arms"
            )
        else:
            for term in terms:
                self._arms(term)
            return [self.labels[at] for at in rest]
        example = f', as in items="{min(terms, key=self.labels.__contains__)}"' if terms else ""
        known = terms or self.labels
        raise ValueError(
            f"{problem}: name those that compete with items=, from {known[:NAMES_SHOWN]}{example}."
        )


def _alike(columns: Floats, terms: int) -> bool:
    """Return whether columns from that many terms are all measurements, or arms, or players."""
    measurements = terms == columns.shape[1] and not any(map(is_binary, columns.T))
    return measurements or _exclusive(columns) or _paired(columns)


def _exclusive(columns: Floats) -> bool:
    """Return whether the columns are dummies of which no row has two."""
    return bool(is_binary(columns) and columns.sum(axis=1).max() <= 1)


def _paired(columns: Floats) -> bool:
    """Return whether each row adds at most one column and subtracts at most one, as a match of two does."""
    signs = columns / np.abs(columns).max()
    return bool(signs.min() < 0 and _exclusive(signs.clip(0)) and _exclusive((-signs).clip(0)))
