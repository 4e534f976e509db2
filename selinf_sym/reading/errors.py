"""A table's estimates and the law of their errors, however its columns give them."""

from contextlib import suppress

import numpy as np

from .._validate import Floats
from ..model import Scale
from ..model.dependence import Noise
from ..model.labels import Mask, quote_all
from ..model.laws.counts import from_counts
from ..model.laws.means import with_own_df
from .agreement import (
    CLEARLY_T,
    LEAST_P,
    Reading,
    agreed,
    disagreement,
    estimates_and_errors,
    rounding_span,
    shown_df,
)
from .cells import Cells
from .headings import MAYBE_RATIOS, MEAN, RATIOS, T_TEST, UNIT, column_key, stated_level
from .options import ReadOptions

# Below this size, a log ratio's standard error is within 5% of the ratio's own, so either reading will do.
NEAR_ONE = 0.05
# In a long table, this share of the statistics may have been rounded to zero.
MAX_ROUNDED = 0.02
# Standard errors printed to two digits are within 5% of the covariance's.
ROUNDING = 0.05
# Values beyond this factor of 1 are not taken for ratios merely because narrow limits fit either scale.
USUAL_RATIO = 10
# With fewer degrees of freedom, 95% limits are over 4% wider than normal ones.
SMALL_DF = 30

Measured = tuple[Floats, Noise, Scale]


def read_counts(cells: Cells, values: dict[str, Floats]) -> Measured:
    """Return conversion rates, from the visitors and conversions or from a share of successes and its n."""
    size = "visitors" if "visitors" in values else "n"
    visitors = values[size]
    cells.require(size, (visitors >= 1) & (visitors % 1 == 0), "a whole number above 0")
    if (conversions := values.get("conversions")) is None:
        conversions, possible = _successes(cells, values["estimate"], visitors)
        cells.require("estimate", possible, f"a whole number of successes out of {cells.title(size)}")
        cells.sheet.note(f"{cells.title('estimate')} is read as a rate of successes in {cells.title(size)}.")
    possible = (conversions >= 0) & (conversions <= visitors) & (conversions % 1 == 0)
    cells.require("conversions", possible, "a whole number from 0 to the number of visitors")
    return *from_counts(conversions, visitors), Scale("rate")


def _successes(cells: Cells, shares: Floats, trials: Floats) -> tuple[Floats, Mask]:
    """Return the counts nearest to these shares or percentages, and whether each rounds to its share."""
    percent = cells.unit == "%" or "%" in cells.heading("estimate") or shares.max() > 1
    least, stated, most = rounding_span(shares) / (100 if percent else 1) * trials
    counts = np.round(stated)
    return counts, (np.maximum(least - 1e-6, 0) <= counts) & (counts <= np.minimum(most + 1e-6, trials))


@np.errstate(all="ignore")
def are_rates(cells: Cells, values: dict[str, Floats], named: bool) -> bool:
    """Tell whether the estimates and errors are just those of counts, which say more.

    The counts are in the same table, unless other columns were `named`, or follow from a mean of 0s and 1s.
    """
    x, n = values["estimate"], values.get("visitors", values.get("n"))
    if n is None or values.keys().isdisjoint(("se", "sd")):
        return False
    se = values["se"] if "se" in values else values["sd"] / np.sqrt(n)
    if "conversions" in values:
        rate = values["conversions"] / n
        own = np.sqrt(rate * (1 - rate) / n)
        same = (np.isclose(se / it, own, 0.1, 0) & (np.abs(x / it - rate) <= own / 2) for it in (1, 100))
        return not named and any(map(np.all, same))
    # Percentages stay as they are, since the results are in the table's unit.
    fits = [np.isclose(se**2 * divisor, x * (1 - x), 2 * ROUNDING, 0).all() for divisor in (n, n - 1)]
    return any(fits) and not cells.unit and bool((_successes(cells, x, n)[1] & (n % 1 == 0)).all())


def scale_of(cells: Cells, ratio: bool) -> Scale:
    """Return the scale, named by the estimate's heading, and note its unit."""
    if cells.unit:
        cells.sheet.note(f"the results are in {cells.unit}, like the table.")
    name = cells.heading("estimate") + (f" ({cells.unit})" if cells.unit else "")
    return Scale(_ratio_name(cells) or "ratio", True) if ratio else Scale(name)


def _ratio_name(cells: Cells) -> str | None:
    """Return the kind of ratio that the estimate's heading names, if any."""
    bare = column_key(UNIT.sub("", cells.heading("estimate")))
    return RATIOS.get(cells.key("estimate"), RATIOS.get(bare))


def with_given_errors(cells: Cells, values: dict[str, Floats], errors: str, options: ReadOptions) -> Measured:
    """Return the estimates with `se` or `cov`. The table's own `errors`, if any, must agree with `cov`."""
    noise, x, ratio = options.noise(cells), values["estimate"], _ratio_name(cells) is not None
    if errors and options.cov is not None:
        x, own, scale = read_errors(cells, values, errors, options)
        if root := {"se": "the root of its variance", "variance": "its variance"}.get(errors):
            cells.require(errors, np.isclose(own.se, noise.se, ROUNDING, 0), f"{root} in the covariance")
        return x, noise.with_df(np.min(getattr(own.law, "df", np.inf))), scale
    if errors and not options.scale:  # those that are replaced can still show that the estimates are ratios
        notes = list(cells.sheet.notes)
        with suppress(ValueError):
            ratio |= read_errors(cells, values, errors, options)[2].ratio
        cells.sheet.notes = notes
    if ratio and options.scale is None:
        raise _may_be_ratio(cells)
    if ratio := options.scale == "ratio":
        cells.require("estimate", x > 0, "positive in a ratio")
    return np.log(x) if ratio else x, noise, scale_of(cells, ratio)


def _may_be_ratio(cells: Cells, why: str = "") -> ValueError:
    advice = "Pass scale='ratio' if the errors are those of its logarithm, or scale='linear' if it is none."
    return cells.sheet.error(f"{cells.title('estimate')} may be a ratio{why}. {advice}")


@np.errstate(all="ignore")
def read_errors(cells: Cells, values: dict[str, Floats], errors: str, options: ReadOptions) -> Measured:
    """Return the estimates, with errors from the role `errors`."""
    if errors in ("se", "variance", "sd"):
        cells.require(errors, values[errors] > 0, "positive")
    elif errors == "lower":
        cells.require("lower", values["lower"] < values["upper"], "below the upper limit")
    own_df = _own_df(cells, values, errors)
    known = own_df if options.df is None or np.ndim(options.df) else options.df
    compared = {role: it for role, it in values.items() if role not in ("df", "visitors", "conversions")}
    says_t = any(T_TEST.fullmatch(cells.key(role)) for role in ("statistic", "p") if role in values)
    readings = []
    for ratio in _scales(cells, values, errors, options.scale):
        ways = [errors]
        if errors == "se" and ratio and "log" not in cells.key("se") and "ln" not in cells.key("se"):
            ways.append("delta")
        elif errors == "lower" and np.isfinite(values.get("statistic", np.nan)).all():
            ways.append("statistic")
        for it in (Reading(ratio, way, _level(cells, options.level)) for way in ways):
            stated = known is not None and (it.errors == "lower" or options.df is None)
            readings.append(it._replace(df=known if stated else shown_df(compared, it, says_t)))
    if not (found := agreed(compared, readings)):
        raise _disagrees(cells, errors, *disagreement(compared, readings[0]))
    # A statistic gives the error more exactly than limits on degrees of freedom that were only inferred.
    exact = (it for it in found if it.errors == "statistic" and it.ratio == found[0].ratio)
    reading = next(exact, found[0]) if known is None and np.isfinite(found[0].df) else found[0]
    (x,), (se,) = estimates_and_errors({role: it[None] for role, it in values.items()}, reading)
    if options.scale is None:
        _check_scale(cells, values, found, x)
    # On a linear scale broom's heading serves both z and t, which too few digits cannot tell apart.
    unsaid = known is None and np.isinf(reading.df) and "statistic" in map(cells.key, cells.positions)
    if unsaid and not reading.ratio and (df := shown_df(compared, reading, True)) < SMALL_DF:
        raise cells.sheet.error(f"the p-values fit z, but also t on {df:g}. Give df=, which is inf for z.")
    if reading.errors == "statistic":
        se = _fill_rounded(cells, se)
    _describe(cells, reading, options.df is None and own_df is None)
    return x, with_own_df(se, reading.df if own_df is None else own_df), scale_of(cells, reading.ratio)


def _check_scale(cells: Cells, values: dict[str, Floats], found: list[Reading], x: Floats) -> None:
    """Raise if the first of the readings that fit, which gives the values `x`, may be the wrong one."""
    ways = {it.errors for it in found if it.ratio}
    # Without a test that tells anything, every table of positive estimates could be one of ratios.
    tested = any((values[role] > LEAST_P).any() for role in ("statistic", "p", "lower") if role in values)
    if found[0].ratio:
        if ways >= {"se", "delta"} and np.abs(x).max() > NEAR_ONE:
            doubt = f"and {cells.title('se')} may be the error of its logarithm or its own"
            raise _may_be_ratio(cells, f", {doubt}, which limits or a p-value would tell")
    elif _ratio_name(cells):
        raise _may_be_ratio(cells, ", but the other columns fit a linear scale better")
    elif ways & {"se", "lower"} and tested and abs(np.log(np.median(x))) < np.log(USUAL_RATIO):
        raise _may_be_ratio(cells, ": it fits the other columns both as it stands and as a ratio")


def _own_df(cells: Cells, values: dict[str, Floats], errors: str) -> Floats | None:
    """Return each row's degrees of freedom, if the table gives them or the size of a sample."""
    of_means = MEAN.search(cells.heading("estimate")) or (errors == "se" and cells.key("se") == "sem")
    # SPSS has a column of ones, for its chi-square tests.
    if "df" in values and (values["df"] > 1).any():
        cells.require("df", values["df"] >= 1, "at least 1")
        return values["df"]
    if "n" in values and (errors == "sd" or of_means):
        cells.require("n", (values["n"] >= 2) & (values["n"] % 1 == 0), "a whole number above 1")
        return values["n"] - 1
    # An error that is estimated from n observations has at most n - 1, if no p-value tells how many.
    if errors == "se" and "n" in values and values.keys().isdisjoint(("p", "log_p")):
        n = values["n"]
        if ((n >= 2) & (n % 1 == 0)).all() and n.min() <= CLEARLY_T:
            cells.sheet.note(
                f"the limits use t on {cells.title('n')} - 1 degrees of freedom, unless df= is given."
            )
            return n - 1
    return None


def _level(cells: Cells, level: float | None) -> float:
    """Return the level of the table's limits."""
    headings = [cells.heading(role) for role in ("lower", "upper") if role in cells.positions]
    stated = stated_level(*headings) if len(headings) == 2 else None
    if stated is None or stated == level or (level and np.isnan(stated)):
        return level or 0.95
    if level or np.isnan(stated):
        problem = "and level= name different levels" if level else "name no clear level: give level="
        raise cells.sheet.error(f"the headings {quote_all(headings)} {problem}.", cells.sheet.header.row)
    return stated


def _scales(cells: Cells, values: dict[str, Floats], errors: str, scale: str | None) -> list[bool]:
    """Return whether the estimates are ratios, or both answers if only the other columns can tell."""
    positive = ("estimate", "lower") if errors == "lower" else ("estimate",)
    if scale == "ratio" or (scale is None and _ratio_name(cells)):
        for role in positive:
            cells.require(role, values[role] > 0, "positive in a ratio (scale='linear' says that it is none)")
        if errors in ("sd", "variance") and scale is None:
            raise _may_be_ratio(cells)
        return [True] if scale else [True, False]
    possible = scale is None and cells.key("estimate") in MAYBE_RATIOS and errors != "sd"
    return [False, True] if possible and all((values[role] > 0).all() for role in positive) else [False]


def _fill_rounded(cells: Cells, se: Floats) -> Floats:
    """Give the largest error to the few rows whose estimate or statistic is too close to zero to tell one."""
    usable = np.isfinite(se) & (se > 0)
    if 1 - usable.mean() > MAX_ROUNDED:
        cells.require("statistic", usable, "other than 0, as must the estimate, to give a standard error")
    if count := np.sum(~usable):
        cells.sheet.note(f"{count} rows are rounded to no effect, and get the largest standard error.")
    return np.where(usable, se, se[usable].max())


def _describe(cells: Cells, reading: Reading, inferred_df: bool) -> None:
    if reading.ratio:
        evidence = "" if _ratio_name(cells) else ", as the other columns or scale= say,"
        cells.sheet.note(f"{cells.title('estimate')} is a ratio{evidence} and is analysed on the log scale.")
    how = {
        "delta": "{se} divided by the ratio",
        "variance": "the square roots of {variance}",
        "sd": "{sd} divided by the square root of {n}",
        "lower": f"from {{lower}} and {{upper}}, taken as {100 * reading.level:g}% limits",
        "statistic": "the estimates divided by {statistic}",
    }.get(reading.errors)
    if how is not None:
        headings = {role: cells.title(role) for role in cells.positions}
        cells.sheet.note(f"the standard errors are {how.format(**headings)}.")
    if inferred_df and np.isfinite(reading.df):
        cells.sheet.note(f"the p-values fit t on {reading.df:g} degrees of freedom, so the limits use that.")
    elif inferred_df and reading.errors == "se" and cells.key("se") == "sem":
        cells.sheet.note("without a column n of sample sizes, the standard errors are taken as known.")


def _disagrees(cells: Cells, errors: str, role: str, item: int, implied: float) -> ValueError:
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
