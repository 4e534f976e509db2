"""The coefficients of a statsmodels fit, which of them compete, and their errors. Imports no statsmodels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._validate import Floats, Indices, Mask, finite
from ..model import Reference
from ..model.dependence import (
    MAX_CORRELATED,
    Noise,
    correlated,
    covariance,
    covariance_of,
    degrees_of_freedom,
    square_root,
)
from ..model.labels import listed
from ..model.laws.samples import is_binary
from ..model.laws.sandwich import FewEvents, ModelDesign, Sandwich, clustered_design, residual_skewness
from .models import (
    curvature,
    has_curved_link,
    has_known_scale,
    is_classical,
    least_squares,
    likelihood_problem,
    mixed_df,
    poisson_problem,
    robust_problem,
)

NAMES_SHOWN = 20
# A coefficient is out of the data's reach if more than this share of its square is.
UNREACHABLE = 1e-10
# The share of a coefficient's variance that may come from clusters which leave no residual.
UNSEEN = 0.01
LARGE_SAMPLE_NOTE = "The coverage is approximate, since this fit's errors are normal only in large samples."
SKEWED_NOTE = "The residuals are skewed, so the fit's normal model is not relied on."
ROBUST_NOTE = "The fit's standard errors are replaced by Bell and McCaffrey's, which allow for small samples."


def is_fit(source: Any) -> bool:
    """Return whether `source` looks like a fitted model."""
    return hasattr(source, "params") and hasattr(source, "cov_params")


def read_fit(result: Any) -> "Fit":
    """Return the parameters of a fitted model. Those of several equations are labelled "outcome: name"."""
    if hasattr(result, "trimmed") or getattr(result, "regularized", False):
        raise ValueError(
            "this fit is regularized, so its coefficients are already shrunken or selected and cannot be "
            "corrected. Give a fit of all the items without a penalty."
        )
    data = getattr(getattr(result, "model", None), "data", None)
    values = finite("the fit's parameters", result.params)
    names = result.params.index if hasattr(result.params, "iloc") else getattr(data, "param_names", None)
    labels = list(range(len(values)) if names is None or len(names) != len(values) else names)
    if values.ndim == 1:
        return Fit(result, values, labels, getattr(data, "const_idx", None))
    # The first outcome of a multinomial fit is the reference, and has no equation.
    outcomes = [*range(values.shape[1]), *getattr(result.model, "_ynames_map", {}).values()]
    labels = [f"{outcome}: {label}" for outcome in outcomes[-values.shape[1] :] for label in labels]
    return Fit(result, values.ravel("F"), labels, None)


@dataclass(frozen=True, eq=False)
class Fit:
    """All the parameters of a fit. `intercept` is the position of its constant column, if it has one."""

    result: Any
    values: Floats
    labels: list[Any]
    intercept: int | None

    def items(self, items: Any, exclude: Collection[Any] = ()) -> Any:
        """Return `items` with each term of the formula replaced by the labels of its coefficients.

        None stays None if all the coefficients but the intercept and `exclude` may compete, and is refused
        otherwise.
        """
        if items is None:
            return self._default_items(exclude)
        if isinstance(items, Mapping) or hasattr(items, "iloc") or not isinstance(items, Iterable):
            return items
        labels: list[Any] = []
        for item in listed(items):
            labels += [item] if (term := self._term(item)) is None else self._arms(term)
        return labels

    def reference(self, items: Any, kept: Indices) -> Reference | None:
        """Return the arm that the coefficients `kept` are differences from, unless `items` lists them."""
        spans = {term: range(self.values.size)[span] for term, span in self._terms.items()}
        term = next((term for term, span in spans.items() if set(kept).issubset(span)), None)
        if items is not None and not (term and list(map(self._term, listed(items))) == [term]):
            return None
        if self._columns is None or not _exclusive(columns := self._columns[:, kept]):
            return None
        if term is not None and (levels := self._levels(term)):
            unseen = [level for level in levels if f"{term}[T.{level}]" not in self.labels]
            return Reference(f"{term}[{unseen[0]}]", self.values.size) if len(unseen) == 1 else None
        # Effects within strata, as in site:treated, have no one reference.
        plain = self.intercept is not None and not any(":" in name for name in spans)
        return Reference("reference", self.values.size) if plain and not columns.any(axis=1).all() else None

    @property
    def slopes(self) -> Mask:
        """A mask of the parameters that belong to a column other than the intercept."""
        width = self.values.size if self._columns is None else self._columns.shape[1]
        return (np.arange(self.values.size) < width) & (np.arange(self.values.size) != self.intercept)

    def information(self, kept: Indices) -> Floats | None:
        """Return Z'Z/sigma^2 for least squares, where Z is these columns with the others partialled out."""
        if type(getattr(self.result, "model", None)).__name__ not in ("OLS", "WLS", "GLS"):
            return None
        inverse = np.asarray(self.result.normalized_cov_params)[np.ix_(kept, kept)] * self.result.scale
        units = np.outer(*[np.sqrt(inverse.diagonal())] * 2)
        return np.linalg.pinv(inverse / units, hermitian=True) / units

    @property
    def references(self) -> list[str]:
        """The labels that a reference arm of this fit could have."""
        named = [f"{term}[{level}]" for term in self._terms for level in self._levels(term)]
        return [label for label in (*named, "reference") if label not in self.labels]

    def noise(self, kept: Indices) -> tuple[Noise, tuple[str, ...]]:
        """Return the errors of the parameters numbered `kept`, and notes on how they were found."""
        if kept.size > MAX_CORRELATED:
            raise ValueError(f"{kept.size} coefficients are past the limit of {MAX_CORRELATED}.")
        if getattr(self.result, "df_resid", 1) < 1 and not has_known_scale(self.result):
            raise ValueError("this fit has no degrees of freedom left, so its errors cannot be estimated.")
        if (sandwich := robust_problem(self.result)) is not None:
            return self._robust_noise(kept, *sandwich), (ROBUST_NOTE,)
        classical = is_classical(self.result)
        if classical and self._columns is not None and residual_skewness(least_squares(self.result)[1]):
            # The classical errors stay if the samples are large enough, or too small for robust ones.
            with suppress(ValueError):
                noise = self._robust_noise(kept, *least_squares(self.result), None)
                if noise.law and not noise.law.nearly_normal:
                    return noise, (SKEWED_NOTE, ROBUST_NOTE)
        if self._columns is not None:
            width = self._columns.shape[1]
            # The equations of a multinomial fit share one design.
            columns = kept % width if np.ndim(self.result.params) > 1 else kept
            design: Any = np.linalg.qr(self._columns, mode="r")
            self._decompose(design, kept[columns < width], columns[columns < width])
        cov = np.asarray(self.result.cov_params())[np.ix_(kept, kept)]
        noise = correlated(covariance(cov, kept.size), degrees_of_freedom(self.common_df(kept)))
        if law := self._few_events(kept, noise):
            return replace(noise, df=None, law=law), ()
        return noise, () if classical else (LARGE_SAMPLE_NOTE,)

    @cached_property
    def _columns(self) -> Floats | None:
        columns: Any = getattr(getattr(self.result, "model", None), "exog", None)
        return np.asarray(columns, float) if np.ndim(columns) == 2 else None

    @cached_property
    def _formula(self) -> Any:
        """What patsy or formulaic knows of the formula, or None."""
        data = getattr(getattr(self.result, "model", None), "data", None)
        return getattr(data, "model_spec", None) or getattr(data, "design_info", None)

    @cached_property
    def _terms(self) -> dict[str, slice]:
        """The columns of each term of the formula."""
        formula = self._formula
        spans = getattr(formula, "term_name_slices", None) or getattr(formula, "term_slices", {})
        return {str(term): span for term, span in spans.items()} if np.ndim(self.result.params) == 1 else {}

    def _term(self, name: Any) -> str | None:
        """Return the term that has this name, but for spaces."""
        spelled = "".join(name.split()) if isinstance(name, str) else None
        return next((term for term in self._terms if "".join(term.split()) == spelled), None)

    def _levels(self, term: str) -> Sequence[Any]:
        """Return the levels of a term that is one categorical factor, and otherwise none."""
        for factor, info in getattr(self._formula, "factor_infos", {}).items():
            if factor.name() == term:
                return info.categories or ()
        return getattr(self._formula, "encoder_state", {}).get(term, (None, {}))[1].get("categories", ())

    def _arms(self, term: str) -> list[Any]:
        """Return the labels of a term's coefficients, unless they are contrasts that stand for no one arm."""
        labels = self.labels[span := self._terms[term]]
        factors = all(self._levels(factor) for factor in term.split(":"))
        if (
            factors
            and len(labels) > 1
            and self._columns is not None
            and not _exclusive(self._columns[:, span])
        ):
            raise ValueError(
                f"the coefficients of {term} are contrasts, and not one for each arm. Fit the arms with the "
                "default coding and no intercept, or name coefficients with items=, from "
                f"{labels[:NAMES_SHOWN]}."
            )
        return labels

    def _default_items(self, exclude: Collection[Any]) -> list[Any] | None:
        columns = self._columns
        mixed = hasattr(self.result, "fe_params")
        if columns is None:
            raise ValueError(
                "this fit does not hold its design, so arms cannot be told from covariates: name those that "
                f"compete with items=, from {self.labels[:NAMES_SHOWN]}."
            )
        if columns.shape[1] != self.values.size and not mixed:
            raise ValueError(
                "this fit has parameters other than coefficients, or several equations: name those that "
                f"compete with items=, from {self.labels[:NAMES_SHOWN]}."
            )
        width = range(columns.shape[1])
        rest = [at for at in width if at != self.intercept and self.labels[at] not in exclude]
        terms = [name for name, span in self._terms.items() if not set(width[span]).isdisjoint(rest)]
        if len(terms) != 1 and len(rest) > 1 and not _alike(columns[:, rest], len(terms) or len(rest)):
            known = terms or [self.labels[at] for at in rest]
            example = (
                f', as in items="{next((t for t in terms if t not in self.labels), terms[0])}"'
                if terms
                else ""
            )
            raise ValueError(
                "some of this fit's coefficients may be covariates, which must not compete with the arms: "
                f"name those that compete with items=, from {known[:NAMES_SHOWN]}{example}."
            )
        if len(terms) == 1:
            self._arms(terms[0])
        return [self.labels[at] for at in rest] if mixed else None

    def _decompose(self, design: Floats, kept: Indices, columns: Indices) -> tuple[Floats, Floats]:
        """Return an orthonormal basis of `design`, and the coefficients of `columns` as contrasts in it."""
        scale = np.abs(design).max(axis=0)
        scale[scale == 0] = 1
        basis, values, right = np.linalg.svd(design / scale, full_matrices=False)
        rank = np.count_nonzero(values > values[0] * 1e-12)
        rows = right[:rank, columns].T
        if (lost := 1 - (rows**2).sum(axis=1) > UNREACHABLE).any():
            raise ValueError(
                f"the coefficient {self.labels[kept[lost.argmax()]]!r} cannot be estimated, because the fit "
                "is rank deficient: its column is a combination of others. Drop a column and fit again."
            )
        return basis[:, :rank], rows / values[:rank] / scale[columns, None]

    def _robust_noise(self, kept: Indices, design: Floats, residuals: Floats, cluster: Any) -> Noise:
        if not residuals.any():
            raise ValueError("this fit has no residuals, so its errors cannot be estimated.")
        basis, contrasts = self._decompose(design, kept, kept)
        fitted = clustered_design(basis, residuals, cluster, curvature(self.result, len(basis)))
        law = Sandwich(fitted, contrasts)
        unseen = (contrasts @ fitted.unseen * contrasts).sum(axis=1) / (contrasts**2).sum(axis=1)
        if unseen.max() > UNSEEN:
            unit = "observation" if cluster is None else "cluster"
            raise ValueError(
                f"the coefficient {self.labels[kept[unseen.argmax()]]!r} rests on a single {unit}, so it "
                f"has no robust error. Each arm, the reference included, needs 2 or more {unit}s."
            )
        if law.separated.any():
            raise ValueError(
                f"the coefficient {self.labels[kept[law.separated.argmax()]]!r} rests on an arm with no "
                f"events, "
                "or with nothing else, so its robust error is far too small. Give the counts instead."
            )
        return replace(correlated(covariance(law.cov, kept.size), None), law=law)

    def _few_events(self, kept: Indices, noise: Noise) -> FewEvents | None:
        """Return the law of a likelihood fit whose events are too few for normal errors, or else None."""
        if self._columns is None or kept.max() >= self._columns.shape[1]:
            return None
        plain = getattr(self.result, "cov_type", None) == "nonrobust" and has_curved_link(self.result)
        if plain and (problem := likelihood_problem(self.result)) is not None:
            basis, contrasts = self._decompose(problem[0], kept, kept)
            bends = curvature(self.result, len(basis))
        elif (problem := poisson_problem(self.result)) is not None:
            root = np.sqrt(np.maximum(problem[1], 1e-300))
            basis, contrasts = self._decompose(problem[0] * root[:, None], kept, kept)
            # The Poisson fit gives the shape of each error, and the fit itself their covariance.
            like = correlated(contrasts @ contrasts.T, None)
            contrasts = _root(noise) @ np.linalg.solve(_root(like), contrasts)
            bends = np.median(noise.se / like.se) / root
        else:
            return None
        if FewEvents(ModelDesign(basis, bends), contrasts).nearly_normal:
            return None
        return FewEvents(ModelDesign(basis, bends, noise.df or np.inf), contrasts)

    def common_df(self, kept: Indices) -> Any:
        """Return the degrees of freedom of a fit whose covariance is taken as it stands."""
        result = self.result
        if hasattr(result, "fe_params") and self._columns is not None:
            return mixed_df(result.model, self._columns, kept)
        # A fit that is clustered in two ways counts the fewer clusters.
        df = getattr(result, "df_resid_inference", None)
        # statsmodels gives a GLM z tests even if it has estimated the scale.
        estimated = getattr(result, "cov_type", None) == "nonrobust" and not has_known_scale(result)
        uses_t = estimated or getattr(result, "use_t", False)
        return df or (getattr(result, "df_resid", None) if uses_t else None)


def _alike(columns: Floats, terms: int) -> bool:
    """Return whether columns from that many terms are all measurements, or the arms of one factor."""
    return _exclusive(columns) or (terms == columns.shape[1] and not any(map(is_binary, columns.T)))


def _exclusive(columns: Floats) -> bool:
    """Return whether the columns are dummies of which no row has two."""
    return bool(is_binary(columns) and columns.sum(axis=1).max() <= 1)


def _root(noise: Noise) -> Floats:
    """Return a Cholesky factor of the covariance."""
    return noise.se[:, None] * square_root(covariance_of(noise) / noise.se / noise.se[:, None])
