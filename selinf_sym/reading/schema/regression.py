"""A raw table as the least-squares fit of one column on the others, with an intercept."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from ..._validate import Floats
from ...model import Estimates
from ..files.sheet import Sheet
from ..fits import Fit
from ..given import Given
from ..values import from_fit
from .cells import Cells
from .rows import matching_rows
from .schema import Schema


@dataclass
class OLS:
    """The parts of statsmodels' model of this name that its adapter reads."""

    exog: Floats
    wexog: Floats
    data: SimpleNamespace
    whiten = None


def load_regression(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return the coefficients, as from a classical fit in which every column but the intercept competes."""
    names = [*schema.columns["response"], *schema.columns["predictor"]]
    positions = dict(zip(names, sheet.positions("predictor", names), strict=True))
    cells = Cells(sheet, positions, sheet.rows, "the value of")
    cells.kept, cells.decimal = np.flatnonzero(matching_rows(sheet, schema)), schema.decimal or "point"
    table = np.transpose(list(cells.numbers(names, gaps=True).values()))
    if gaps := (lacking := np.isnan(table).any(axis=1)).sum():
        sheet.note(f"{gaps} of the {len(table)} rows lack a value, and are left out.")
    if len(table) - gaps <= len(names):
        raise sheet.error(f"{len(names) - 1} predictors need {len(names) + 1} complete rows, or more.")
    fit = Fit(_least_squares(table[~lacking, 0], table[~lacking, 1:], names[1:]))
    wanted = (
        [name for name in names[1:] if name not in schema.exclude] if given.items is None else given.items
    )
    data = from_fit(fit, schema, replace(given, items=wanted))
    scale = replace(data.scale, name=f"coefficient for {names[0]}")
    return replace(data, notes=(*sheet.notes, *data.notes), scale=scale)


def _least_squares(y: Floats, predictors: Floats, names: list[str]) -> SimpleNamespace:
    design = np.c_[np.ones(y.size), predictors]
    units = np.linalg.norm(design, axis=0).clip(1e-300)
    inverse = np.linalg.pinv(design / units, 1e-12) / units[:, None]
    residuals, df = y - design @ (inverse @ y), y.size - round(np.einsum("ij,ji", inverse, design))
    bread, scale = inverse @ inverse.T, residuals @ residuals / df
    return SimpleNamespace(
        model=OLS(design, design, SimpleNamespace(param_names=["(Intercept)", *names], const_idx=0)),
        params=inverse @ y,
        wresid=residuals,
        df_resid=df,
        scale=scale,
        normalized_cov_params=bread,
        cov_params=lambda: bread * scale,
        cov_type="nonrobust",
    )
