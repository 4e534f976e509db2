"""Loading a table with a row for each item, just as a complete schema says."""

from dataclasses import replace

import numpy as np

from ..._validate import Floats, Mask
from ...model import Estimates, Scale
from ...model.dependence import Noise
from ...model.laws.counts import from_counts
from ...model.laws.means import with_own_df
from ..files.sheet import Sheet
from ..given import Given, assemble, named_covariates
from ..vocabulary import column_key, is_a, ratio_name
from . import agreement
from .agreement import Reading
from .cells import Cells
from .rows import keep_items, labelled_rows
from .schema import WAYS, Schema

# In a long table, this share of the statistics may have been rounded to zero.
MAX_ROUNDED = 0.02
# Standard errors printed to two digits are within 5% of the covariance's.
ROUNDING = 0.05
SOURCES = {
    "delta": "{se} divided by the ratio",
    "variance": "the square roots of {variance}",
    "sd": "{sd} divided by the square root of {n}",
    "sample_variance": "the square roots of {sample_variance} divided by {n}",
    "limits": "from {lower} and {upper}, taken as {level:g}% limits",
    "margin": "from {margin}, taken as {level:g}% margins of error",
    "statistic": "the estimates divided by {statistic}",
    "f": "the estimates divided by the square root of {f}",
}

Measured = tuple[Floats, Noise, Scale]


@np.errstate(all="ignore")
def load_estimates(sheet: Sheet, schema: Schema, given: Given) -> Estimates:
    """Return the estimates with their errors, or the counts."""
    cells, way = labelled_rows(sheet, schema, given), schema.errors or "given"
    keep_items(cells, schema, given, way)
    cells.check_labels()
    required = WAYS[way][: 1 if given.se is not None else None]
    values = cells.numbers(required)
    cells.check_items({role: values[role] for role in required[:2]})
    measured = (
        _counts(cells, values) if way in ("counts", "shares") else _measured(cells, values, schema, given)
    )
    return assemble(cells, schema, _with_descriptions(cells, schema, given), *measured)


def _with_descriptions(cells: Cells, schema: Schema, given: Given) -> Given:
    """Return the arguments, with the columns of covariates and of a new study's errors among them."""

    def entries(role: str, name: str) -> Floats:
        cells.positions[role], everyone = cells.sheet.positions(role, [name])[0], np.ones(cells.labels.size)
        everyone[cells.kept] = values = cells.values(role)
        wanted = "a positive number" if role == "new_se" else "a finite number"
        cells.require(role, np.isfinite(values) & ((values > 0) | (role != "new_se")), wanted)
        return everyone

    covariates = {name: entries("covariate", name) for name in schema.columns.get("covariate", ())}
    new_se = next((entries("new_se", name) for name in schema.columns.get("new_se", ())), given.new_se)
    return replace(given, new_se=new_se, covariates=named_covariates(given.covariates) | covariates)


def _counts(cells: Cells, values: dict[str, Floats]) -> Measured:
    """Return rates, from the visitors and conversions or from a share of successes and its n."""
    size = "visitors" if "conversions" in values else "n"
    trials, conversions = values[size], values.get("conversions")
    cells.require(size, (trials >= 1) & (trials % 1 == 0), "a whole number above 0")
    if conversions is not None:
        possible = (conversions >= 0) & (conversions <= trials) & (conversions % 1 == 0)
        cells.require("conversions", possible, f"a whole number from 0 to {cells.title(size)}")
        return *from_counts(conversions, trials), Scale(
            f"rate of {cells.heading('conversions')}", rate=True, arbitrary_zero=True
        )
    conversions, possible = successes(cells, values["estimate"], trials)
    cells.require("estimate", possible, f"a whole number of successes out of {cells.title(size)}")
    cells.sheet.note(f"{cells.title('estimate')} is read as a rate of successes in {cells.title(size)}.")
    return *from_counts(conversions, trials), Scale(
        cells.heading("estimate").replace("(%)", "").strip(), rate=True, arbitrary_zero=True
    )


def successes(cells: Cells, shares: Floats, trials: Floats) -> tuple[Floats, Mask]:
    """Return the counts nearest to these shares or percentages, and whether each rounds to its share."""
    percent = cells.unit == "%" or "%" in cells.heading("estimate") or shares.max() > 1
    least, stated, most = agreement.rounding_span(shares) / (100 if percent else 1) * trials
    counts = np.round(stated)
    return counts, (np.maximum(least - 1e-6, 0) <= counts) & (counts <= np.minimum(most + 1e-6, trials))


def _measured(cells: Cells, values: dict[str, Floats], schema: Schema, given: Given) -> Measured:
    """Return the estimates with the table's errors, or with `se`, or with a `cov` that agrees with those."""
    way, ratio, df = schema.errors or "given", schema.scale == "ratio", own_df(cells, values)
    if ratio:
        cells.sheet.note(f"{cells.title('estimate')} is a ratio and is analysed on the log scale.")
        for role in filter(WAYS[way].__contains__, ("estimate", "lower")):
            cells.require(role, values[role] > 0, "positive in a ratio (scale='linear' says that it is none)")
    if way == "given" or given.se is not None:
        x, se = np.log(values["estimate"]) if ratio else values["estimate"], None
        if "se" in values:
            cells.sheet.note(f"se= replaces the column {cells.title('se')}.")
    else:
        stated = next((it for it in (schema.df, schema.own_df, df) if it is not None), np.inf)
        x, se = _from_columns(cells, values, Reading(ratio, way, schema.level or 0.95, stated))
    own, scale = np.inf if df is None else df, scale_of(cells, ratio)
    if given.cov is None:
        return x, with_own_df(given.noise(cells).se if se is None else se, own), scale
    noise = given.noise(cells, schema.decimal if schema.decimal == "comma" else None)
    if se is not None and (root := {"se": "the root of its variance", "variance": "its variance"}.get(way)):
        cells.require(way, np.isclose(se, noise.se, ROUNDING, 0), f"{root} in the covariance")
    return x, noise.with_df(np.min(own)), scale


def _from_columns(cells: Cells, values: dict[str, Floats], reading: Reading) -> tuple[Floats, Floats]:
    """Return the values and their standard errors, once every row agrees with the reading."""
    role = WAYS[reading.errors][1]
    if role == "lower":
        cells.require(role, values["lower"] < values["upper"], "below the upper limit")
    elif role not in ("statistic", "f"):
        cells.require(role, values[role] > 0, "positive")

    def as_tested() -> Reading:
        """The table's own tests may have other degrees of freedom than those that the user gave."""
        told = reading.needs_df or "df" in values
        return reading if told else reading._replace(df=agreement.shown_df(values, reading, says_t(cells)))

    if not (agreement.agreed(values, [reading]) or agreement.agreed(values, [as_tested()])):
        raise _disagrees(cells, values, reading)
    (x,), (se,) = np.array(
        agreement.estimates_and_errors({role: it[None] for role, it in values.items()}, reading)
    )
    if reading.errors in SOURCES:
        source = SOURCES[reading.errors].format(
            level=100 * reading.level, **{it: cells.title(it) for it in values}
        )
        cells.sheet.note(f"the standard errors are {source}.")
    elif column_key(cells.heading("se")) == "sem" and np.isinf(reading.df).all():
        cells.sheet.note("without a column n of sample sizes, the standard errors are taken as known.")
    if agreement.is_coarse(values, reading) and (moved := agreement.sharpened(values, as_tested(), x, se)):
        cells.sheet.note(
            f"the tests are more precise than the errors, and correct the rounding of {moved} rows."
        )
    return x, _fill_rounded(cells, role, se) if role in ("statistic", "f") else se


def own_df(cells: Cells, values: dict[str, Floats]) -> Floats | None:
    """Return each row's degrees of freedom, if the table gives them or the size of a sample."""
    if "df" in values:
        cells.require("df", values["df"] >= 1, "at least 1")
        return values["df"]
    if "n" in values:
        cells.require("n", (values["n"] >= 2) & (values["n"] % 1 == 0), "a whole number above 1")
        return values["n"] - 1
    return None


def says_t(cells: Cells) -> bool:
    """Tell whether the heading of a statistic or a p-value names Student's t, or its square."""
    return any(
        is_a("t_test", cells.heading(role)) for role in ("statistic", "f", "p") if role in cells.positions
    )


def scale_of(cells: Cells, ratio: bool = False) -> Scale:
    """Return the scale, named by the estimate's heading, and note its unit."""
    if cells.unit:
        cells.sheet.note(f"the results are in {cells.unit}, like the table.")
    name = cells.heading("estimate") + (f" ({cells.unit})" if cells.unit else "")
    return (
        Scale(ratio_name(cells.heading("estimate")) or "ratio", True)
        if ratio
        else Scale(name, arbitrary_zero=is_a("level", name) and not is_a("change", name))
    )


def _fill_rounded(cells: Cells, role: str, se: Floats) -> Floats:
    """Give the largest error to the few rows whose estimate or statistic is too close to zero to tell one."""
    usable = np.isfinite(se) & (se > 0)
    if 1 - usable.mean() > MAX_ROUNDED:
        cells.require(role, usable, "other than 0, as must the estimate, to give a standard error")
    if count := np.sum(~usable):
        cells.sheet.note(f"{count} rows are rounded to no effect, and get the largest standard error.")
    return np.where(usable, se, se[usable].max())


def _disagrees(cells: Cells, values: dict[str, Floats], reading: Reading) -> ValueError:
    errors = WAYS[reading.errors][1]
    role, item, implied = agreement.disagreement(values, reading) or (errors, 0, 0)
    if role != errors:
        used, title = " and ".join(map(cells.title, ("estimate", errors))), cells.title(role)
        limits = " For other limits, give level= or df=." if role == "lower" else ""
        problem = f"but {used} give {implied:.3g}. Check that those two hold what they are read as, and are "
        problem += f"not shrunken.{limits} If {title} is something else, pass ignore_columns={title}."
    elif errors == "lower":
        problem = "and the estimate is far from the middle of its limits, so they give no standard error. "
        problem += "For a ratio pass scale='ratio'; for a rate give the counts."
    else:
        problem = "but the estimate has the other sign, so this is not the estimate divided by its error."
    return cells.bad_cell(role, item, f", {problem}")
