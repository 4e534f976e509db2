"""Guessing the scale of a table's estimates and the law of their errors, from how its numbers agree."""

from contextlib import suppress

import numpy as np

from ..._validate import Floats
from ...model.labels import quote_all
from ..given import Given
from ..vocabulary import column_key, is_a, ratio_name, stated_level
from .agreement import CLEARLY_T, LEAST_P, Reading, agreed, shown_df
from .cells import Cells
from .estimates import ROUNDING, own_df, says_t, successes
from .schema import WAYS, Schema

# Below this size, a log ratio's standard error is within 5% of the ratio's own, so either reading will do.
NEAR_ONE = 0.05
# Values beyond this factor of 1 are not taken for ratios merely because narrow limits fit either scale.
USUAL_RATIO = 10
# With fewer degrees of freedom, 95% limits are over 4% wider than normal ones.
SMALL_DF = 30
# Readings are compared on about this many rows. The loader checks the one that is chosen on all.
TRIED_ROWS = 5000


@np.errstate(all="ignore")
def guess_errors(cells: Cells, schema: Schema, given: Given, way: str, level: float | None) -> Schema:
    """Fill in the errors, scale, level and degrees of freedom. `way` and `level` are the headings'."""
    values = cells.numbers(())
    if not (schema.errors or given.has_errors or given.closed):
        way = _restated_counts(cells, values, way) or way
    if way in ("counts", "shares"):
        others = {f"{role}_column": () for role in values.keys() - {"new_se", *WAYS[way]}}
        return schema.filled(errors=way, scale="linear").corrected(**others)
    for role in () if given.closed else _idle_sizes(cells, values, way, given):
        del values[role]
        schema = schema.corrected(**{f"{role}_column": ()})
    if way == "given" or given.se is not None:
        return _with_given_errors(cells, values, schema.filled(errors=way), way)
    readings = _readings(cells, values, schema, way, _level(cells, schema.level, level, way))
    reading = _best(cells, values, schema, readings)
    inferred = np.ndim(reading.df) == 0 and np.isfinite(reading.df) and schema.df is None and given.df is None
    if inferred and schema.own_df is None:
        cells.sheet.note(f"the p-values fit t on {reading.df:g} degrees of freedom, so the limits use that.")
        schema = schema.filled(**{"own_df" if given.cov is None else "df": reading.df})
    level = reading.level if "lower" in values or way == "margin" else None
    return schema.filled(errors=reading.errors, scale="ratio" if reading.ratio else "linear", level=level)


def _restated_counts(cells: Cells, values: dict[str, Floats], way: str) -> str | None:
    """Return the way to counts, which say more, if the estimates and errors are just theirs."""
    if way not in ("se", "sd") or (n := values.get("visitors", values.get("n"))) is None:
        return None
    x, se = values["estimate"], values["se"] if way == "se" else values["sd"] / np.sqrt(n)
    if values.keys() >= set(WAYS["counts"]):
        rate = values["conversions"] / n
        own = np.sqrt(rate * (1 - rate) / n)
        same = (np.isclose(se / it, own, 0.1, 0) & (np.abs(x / it - rate) <= own / 2) for it in (1, 100))
        return "counts" if any(map(np.all, same)) else None
    # Percentages stay as they are, since the results are in the table's unit.
    fits = any(np.isclose(se**2 * divisor, x * (1 - x), 2 * ROUNDING, 0).all() for divisor in (n, n - 1))
    whole = fits and "n" in values and not cells.unit and (successes(cells, x, n)[1] & (n % 1 == 0)).all()
    return "shares" if whole else None


def _idle_sizes(cells: Cells, values: dict[str, Floats], way: str, given: Given) -> set[str]:
    """Return the columns of sizes that tell no degrees of freedom."""
    # SPSS has a column of ones, for its chi-square tests.
    has_df = "df" in values and (values["df"] > 1).any()
    idle = {"visitors", "conversions", "n" if has_df else "df"} - set(WAYS[way])
    n, own = values.get("n", np.zeros(1)), given.se is None or not np.isscalar(given.se)
    of_means = is_a("mean", cells.heading("estimate")) or (
        way == "se" and column_key(cells.heading("se")) == "sem"
    )
    # An error that is estimated from n observations has at most n - 1, if no p-value tells how many.
    small = way == "se" and values.keys().isdisjoint(("p", "log_p")) and n.min() <= CLEARLY_T
    small = small and not (has_df or of_means) and ((n >= 2) & (n % 1 == 0)).all()
    if small and own:
        cells.sheet.note(
            f"the limits use t on {cells.title('n')} - 1 degrees of freedom, unless df= is given."
        )
    tells = own and (of_means or small or "n" in WAYS[way])
    return (idle if tells else idle | {"n"}) & values.keys()


def _with_given_errors(cells: Cells, values: dict[str, Floats], schema: Schema, way: str) -> Schema:
    """Fill in the scale. Errors that are replaced can still show that the estimates are ratios."""
    ratio = ratio_name(cells.heading("estimate")) is not None
    if way != "given" and schema.scale is None and values.keys() >= set(WAYS[way]):
        with suppress(ValueError):
            ratio |= _best(cells, values, schema, _readings(cells, values, schema, way, 0.95)).ratio
    if ratio and schema.scale is None:
        raise _may_be_ratio(cells)
    return schema.filled(scale="linear")


def _level(cells: Cells, given: float | None, usual: float | None, way: str) -> float:
    """Return the level of the table's limits or margins. `usual` is that of the tool that wrote it."""
    roles = ("margin",) if way == "margin" else ("lower", "upper")
    headings = [cells.heading(role) for role in roles if role in cells.positions]
    stated = stated_level(*headings) if len(headings) == len(roles) else None
    if stated is None and way == "margin" and not (given or usual):
        problem = (
            "name no level. Give level=: it is 0.9 for the American Community Survey, and 0.95 for most polls"
        )
    elif stated is None or stated == given or (given and np.isnan(stated)):
        return given or usual or 0.95
    elif given or np.isnan(stated):
        problem = "and level= name different levels" if given else "name no clear level: give level="
    else:
        return stated
    raise cells.sheet.error(f"the headings {quote_all(headings)} {problem}.", cells.sheet.header.row)


def _readings(
    cells: Cells, values: dict[str, Floats], schema: Schema, way: str, level: float
) -> list[Reading]:
    """Return the ways in which the table may be read, the likeliest first."""
    readings, own = [], own_df(cells, values)
    stated = schema.own_df if schema.df is None else schema.df
    for ratio in _scales(cells, values, way, schema.scale):
        ways = [way]
        if (
            way == "se"
            and ratio
            and not any(word in column_key(cells.heading("se")) for word in ("log", "ln"))
        ):
            ways.append("delta")
        elif way == "limits" and np.isfinite(values.get("statistic", np.nan)).all():
            ways.append("statistic")
        for it in (Reading(ratio, each, level) for each in ways[: 1 if schema.errors else None]):
            known = stated if it.needs_df and stated is not None else own
            readings.append(it._replace(df=shown_df(values, it, says_t(cells)) if known is None else known))
    return readings


def _scales(cells: Cells, values: dict[str, Floats], way: str, scale: str | None) -> list[bool]:
    """Return whether the estimates are ratios, or both answers if only the other columns can tell."""
    positive = all((values[role] > 0).all() for role in ("estimate", "lower") if role in WAYS[way])
    if scale is not None:
        return [scale == "ratio"]
    if not ratio_name(cells.heading("estimate")):
        possible = positive and is_a("maybe_ratio", cells.heading("estimate")) and way not in ("sd", "margin")
        return [False, True] if possible else [False]
    if way in ("sd", "variance", "sample_variance", "margin"):
        raise _may_be_ratio(cells)
    return [True, False] if positive else [True]


def _best(cells: Cells, values: dict[str, Floats], schema: Schema, readings: list[Reading]) -> Reading:
    """Return the reading that the columns agree with, or else the likeliest. Raise if in doubt."""
    rows = slice(None, None, 1 + cells.kept.size // TRIED_ROWS)
    tried = [it.at(rows) for it in readings]
    kinds = [it[:2] for it in agreed({role: column[rows] for role, column in values.items()}, tried)]
    if not (found := [it for it in readings if it[:2] in kinds]):
        return readings[0]
    if schema.scale is None:
        _check_scale(cells, values, found)
    best = found[0]
    if schema.df is not None or schema.own_df is not None or np.ndim(best.df):
        return best
    # On a linear scale broom's heading serves both z and t, which too few digits cannot tell apart.
    unsaid = (
        np.isinf(best.df) and "statistic" in map(column_key, map(cells.heading, values)) and not best.ratio
    )
    if unsaid and (df := shown_df(values, best, True)) < SMALL_DF:
        raise cells.sheet.error(
            f"the p-values fit z, but also t on {df:g}. Give df=inf for z, or own_df= for t."
        )
    # A statistic gives the error more exactly than limits on degrees of freedom that were only inferred.
    exact = (it for it in found if it.errors == "statistic" and it.ratio == best.ratio)
    return next(exact, best) if np.isfinite(best.df) else best


def _check_scale(cells: Cells, values: dict[str, Floats], found: list[Reading]) -> None:
    """Raise if the first of the readings that fit may be the wrong one."""
    ways, logs = {it.errors for it in found if it.ratio}, np.log(values["estimate"])
    # Without a test that tells anything, every table of positive estimates could be one of ratios.
    tested = any((values[role] > LEAST_P).any() for role in ("statistic", "p", "lower") if role in values)
    if found[0].ratio:
        if ways >= {"se", "delta"} and np.abs(logs).max() > NEAR_ONE and np.isfinite(logs).all():
            doubt = f"and {cells.title('se')} may be the error of its logarithm or its own"
            raise _may_be_ratio(cells, f", {doubt}, which limits or a p-value would tell")
    elif ratio_name(cells.heading("estimate")):
        raise _may_be_ratio(cells, ", but the other columns fit a linear scale better")
    elif ways & {"se", "limits"} and tested and abs(np.median(logs)) < np.log(USUAL_RATIO):
        raise _may_be_ratio(cells, ": it fits the other columns both as it stands and as a ratio")
    elif ways:
        cells.sheet.note(
            f"{cells.title('estimate')} is read on a linear scale. For ratios, pass scale='ratio'."
        )


def _may_be_ratio(cells: Cells, why: str = "") -> ValueError:
    advice = "Pass scale='ratio' if the errors are those of its logarithm, or scale='linear' if it is none."
    return cells.sheet.error(f"{cells.title('estimate')} may be a ratio{why}. {advice}")
