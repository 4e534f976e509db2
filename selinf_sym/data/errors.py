"""A table's estimates and the law of their errors, however its columns give them."""

from itertools import product
from typing import Any

import numpy as np

from .._validate import Floats
from . import laws
from .agreement import Disagreement, Reading, agreed, estimates_and_errors
from .cells import Cells
from .estimates import Scale
from .headings import MAYBE_RATIOS, RATIOS, UNIT, column_key, stated_level
from .labels import quote, quote_all
from .noise import Noise

# Below this size, a log ratio's standard error is within 5% of the ratio's own, so either reading will do.
NEAR_ONE = 0.05
# In a long table, this share of the statistics may have been rounded to zero.
MAX_ROUNDED = 0.02


def read_counts(cells: Cells, values: dict[str, Floats]) -> tuple[Floats, Noise, Scale]:
    """Return conversion rates."""
    visitors, conversions = values["visitors"], values["conversions"]
    cells.require("visitors", (visitors >= 1) & (visitors % 1 == 0), "a whole number above 0")
    possible = (conversions >= 0) & (conversions <= visitors) & (conversions % 1 == 0)
    cells.require("conversions", possible, "a whole number from 0 to the number of visitors")
    return *laws.from_counts(conversions, visitors), Scale("rate")


def are_rates(values: dict[str, Floats]) -> bool:
    """Tell whether the estimates and errors are just those of counts in the same table, which say more."""
    if not values.keys() >= {"visitors", "conversions", "se"}:
        return False
    with np.errstate(all="ignore"):
        rate = values["conversions"] / values["visitors"]
        se = np.sqrt(rate * (1 - rate) / values["visitors"])
    return bool(np.allclose(values["se"], se, 0.1, 0) and (np.abs(values["estimate"] - rate) <= se / 2).all())


def scale_of(cells: Cells, ratio: bool) -> Scale:
    """Return the scale, named by the estimate's heading."""
    name = cells.heading("estimate") + (f" ({cells.unit})" if cells.unit else "")
    return Scale(ratio_name(cells) or "ratio", True) if ratio else Scale(name)


def ratio_name(cells: Cells) -> str | None:
    """Return the kind of ratio that the estimate's heading names, if any."""
    return RATIOS.get(cells.key("estimate")) or RATIOS.get(
        column_key(UNIT.sub("", cells.heading("estimate")))
    )


def read_errors(
    cells: Cells, values: dict[str, Floats], errors: str, scale: str | None, level: float | None, df: Any
) -> tuple[Floats, Noise, Scale]:
    """Return the estimates, with errors from the role `errors`. The other arguments are those of `read`."""
    if errors in ("se", "variance", "sd"):
        cells.require(errors, values[errors] > 0, "positive")
    elif errors == "lower":
        cells.require("lower", values["lower"] < values["upper"], "below the upper limit")
    own_df = _own_df(cells, values, errors)
    known = own_df if df is None or np.ndim(df) else df
    readings = [
        Reading(ratio, way, _level(cells, level), np.inf if known is None else known)
        for ratio, way in product(_scales(cells, values, errors, scale), _ways(cells, values, errors))
        if ratio or way != "delta"
    ]
    compared = {
        role: column for role, column in values.items() if role not in ("df", "visitors", "conversions")
    }
    found = agreed(compared, readings, infer_df=known is None)
    if isinstance(found, Disagreement):
        raise _disagrees(cells, found, errors)
    reading = found[0]
    if known is None and np.isfinite(reading.df):  # a statistic then gives the error more exactly than limits
        reading = next(
            (it for it in found if it.errors == "statistic" and it.ratio == reading.ratio), reading
        )
    x, se = estimates_and_errors(values, reading)
    if scale is None and (doubt := _doubt(cells, values, found, x)):
        raise cells.sheet.error(f"{quote(cells.heading('estimate'))} {doubt}")
    if reading.errors == "statistic":
        se = _fill_rounded(cells, se)
    _describe(cells, reading, df is None and own_df is None)
    law = reading.df if own_df is None else own_df
    return x, laws.with_own_df(se, law), scale_of(cells, reading.ratio)


def _doubt(cells: Cells, values: dict[str, Floats], found: list[Reading], x: Floats) -> str | None:
    """Return why the first of the readings that fit, which gives the values `x`, may be the wrong one."""
    ways = {it.errors for it in found if it.ratio}
    if found[0].ratio:
        if ways >= {"se", "delta"} and np.abs(x).max() > NEAR_ONE:
            return (
                f"is a ratio, and {quote(cells.heading('se'))} may be the error of its logarithm or its own. "
                "Pass scale='ratio' for the first; for the second, give limits or a p-value as well. If it "
                "is no ratio, pass scale='linear'."
            )
    elif ratio_name(cells):
        return (
            "names a ratio, but the other columns fit a linear scale better. Pass scale='linear' or 'ratio'."
        )
    # Without a test that tells anything, every table of positive estimates could be one of ratios.
    elif "se" in ways and any((values[role] > 0.01).any() for role in ("statistic", "p") if role in values):
        return "fits the other columns both as it stands and as a ratio. Pass scale='linear' or 'ratio'."
    return None


def _own_df(cells: Cells, values: dict[str, Floats], errors: str) -> Floats | None:
    """Return each row's degrees of freedom, if the table gives them or the size of a mean's sample."""
    of_means = cells.key("estimate") in ("mean", "average", "avg") or (
        errors == "se" and cells.key("se") == "sem"
    )
    # SPSS has a column of ones, for its chi-square tests.
    if "df" in values and (values["df"] > 1).any():
        cells.require("df", values["df"] >= 1, "at least 1")
        return values["df"]
    if "n" in values and (errors == "sd" or of_means):
        cells.require("n", (values["n"] >= 2) & (values["n"] % 1 == 0), "a whole number above 1")
        return values["n"] - 1
    return None


def _level(cells: Cells, level: float | None) -> float:
    """Return the level of the table's limits."""
    headings = [cells.heading(role) for role in ("lower", "upper") if role in cells.positions]
    stated = stated_level(*headings) if len(headings) == 2 else None
    if stated is None or stated == level or (level and np.isnan(stated)):
        return level or 0.95
    if level or np.isnan(stated):
        problem = "and level= name different levels" if level else "name no clear level: give level="
        raise cells.sheet.error(f"the headings {quote_all(headings)} {problem}.", cells.sheet.header_row)
    return stated


def _scales(cells: Cells, values: dict[str, Floats], errors: str, scale: str | None) -> list[bool]:
    """Return whether the estimates are ratios, or both answers if only the other columns can tell."""
    positive = ("estimate", "lower") if errors == "lower" else ("estimate",)
    if scale == "ratio" or (scale is None and ratio_name(cells)):
        for role in positive:
            cells.require(role, values[role] > 0, "positive in a ratio (scale='linear' says that it is none)")
        if errors in ("sd", "variance") and scale is None:
            raise cells.sheet.error(
                f"{quote(cells.heading('estimate'))} may be a ratio. Pass scale='ratio' if "
                f"{quote(cells.heading(errors))} is that of its logarithm, or else scale='linear'."
            )
        return [True] if scale else [True, False]
    possible = scale is None and cells.key("estimate") in MAYBE_RATIOS and errors != "sd"
    return [False, True] if possible and all((values[role] > 0).all() for role in positive) else [False]


def _ways(cells: Cells, values: dict[str, Floats], errors: str) -> list[str]:
    if errors == "se" and "log" not in cells.key("se") and "ln" not in cells.key("se"):
        return ["se", "delta"]
    if errors == "lower" and "statistic" in values and np.isfinite(values["statistic"]).all():
        return ["lower", "statistic"]
    return [errors]


def _fill_rounded(cells: Cells, se: Floats) -> Floats:
    """Give the largest error to the few rows whose estimate or statistic is too close to zero to tell one."""
    usable = np.isfinite(se) & (se > 0)
    if 1 - usable.mean() > MAX_ROUNDED:
        cells.require("statistic", usable, "other than 0, as must the estimate, to give a standard error")
    if not usable.all():
        cells.sheet.note(
            f"{np.sum(~usable)} rows are rounded to no effect, and get the largest standard error."
        )
    return np.where(usable, se, se[usable].max())


def _describe(cells: Cells, reading: Reading, inferred_df: bool) -> None:
    if reading.ratio:
        evidence = "" if ratio_name(cells) else ", as the other columns or scale= say,"
        cells.sheet.note(
            f"{quote(cells.heading('estimate'))} is a ratio{evidence} and is analysed on the log scale."
        )
    how = {
        "delta": "{se} divided by the ratio",
        "variance": "the square roots of {variance}",
        "sd": "{sd} divided by the square root of {n}",
        "lower": f"from {{lower}} and {{upper}}, taken as {100 * reading.level:g}% limits",
        "statistic": "the estimates divided by {statistic}",
    }.get(reading.errors)
    if how is not None:
        headings = {role: quote(cells.heading(role)) for role in cells.positions}
        cells.sheet.note(f"the standard errors are {how.format(**headings)}.")
    if inferred_df and np.isinf(reading.df) and reading.errors == "se" and cells.key("se") == "sem":
        cells.sheet.note("without a column n of sample sizes, the standard errors are taken as known.")
    if inferred_df and np.isfinite(reading.df):
        cells.sheet.note(
            f"the p-values are those of t on {reading.df:g} degrees of freedom, so the limits are too."
        )


def _disagrees(cells: Cells, found: Disagreement, errors: str) -> ValueError:
    cell, heading = quote(str(cells.column(found.role)[found.item]).strip()), quote(cells.heading(found.role))
    if found.role != errors:
        used = " and ".join(quote(cells.heading(role)) for role in ("estimate", errors))
        limits = " For other limits, give level= or df=." if found.role == "lower" else ""
        problem = (
            f"but {used} give {found.implied:.3g}. Check that those two hold what they are read as.{limits} "
            f"If {heading} is something else, pass ignore_columns={heading}."
        )
    elif errors == "lower":
        problem = (
            "and the estimate is far from the middle of its limits, so they give no standard error. "
            "For a ratio pass scale='ratio'; for a rate give the counts."
        )
    else:
        problem = "but the estimate has the other sign, so this is not the estimate divided by its error."
    return cells.error(found.role, f"is {cell}, {problem}", found.item)
