"""From a table's columns to estimates and errors, by the one reading that all the columns agree with.

A reading is a scale, linear or logarithmic, and a way to the standard errors. It implies a statistic, limits
and a p-value for each row, which are compared with the table's own. Printed numbers are rounded, so each is
carried as a span: an array of its least, stated and greatest values.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr, stdtridf, stdtrit

from .._validate import Floats

# A reading should agree to the first share, beyond rounding; failing that, to the second. The second forgives
# a likelihood-ratio p-value, or limits at 2 standard errors. A variance, a percentage or a ratio is far out.
SLACKS = (0.01, 0.1)
# How far the estimate may be from the middle of its limits, in half-widths, as a multiple of the slack.
# Profile likelihood limits are lopsided, which matters little unless the errors come from them.
OFF_CENTRE = {True: 1.5, False: 5.0}
# Programs print smaller p-values as 0, or as 2.2e-16.
LEAST_P = 1e-15
# P-values that need fewer degrees of freedom than this are taken for t, even if the normal law is close.
CLEARLY_T = 100
USUAL_DF = (*range(2, 31), 35, 40, 50, 60, 80, 100, 150, 200, 500)
# Rows are compared this many at a time, and the digits of a column are counted on this many.
BLOCK, DIGIT_SAMPLE = 2**16, 200


@dataclass(frozen=True, eq=False)
class Reading:
    """`errors` is the role that gives them, or "delta" for the standard error of a ratio itself."""

    ratio: bool
    errors: str
    level: float
    df: Any = np.inf


@dataclass(frozen=True)
class Disagreement:
    """At `item`, the column of `role` is not the value that the reading has `implied`."""

    role: str
    item: int
    implied: float


def agreed(
    values: dict[str, Floats], readings: list[Reading], infer_df: bool
) -> list[Reading] | Disagreement:
    """Return the readings that agree best with every row, in their order, or the first one's disagreement.

    With `infer_df`, a reading may take the degrees of freedom that the p-values show. Without, the table may
    have used the normal law or those degrees of freedom for its own tests.
    """
    with np.errstate(all="ignore"):
        for slack in SLACKS:
            found = []
            for reading in readings:
                fits = (
                    it for it in _with_each_df(values, reading, slack) if not _disagreement(values, it, slack)
                )
                if fit := next(fits, None):
                    found.append(fit if infer_df else reading)
            if found:
                return found
        fault = _disagreement(values, readings[0], SLACKS[-1])
    assert fault is not None
    return fault


def estimates_and_errors(values: dict[str, Floats], reading: Reading) -> tuple[Floats, Floats]:
    """Return the values on the scale of the analysis, and their standard errors."""
    with np.errstate(all="ignore"):
        x, se = _errors({role: column[None] for role, column in values.items()}, reading)
    return x[0], se[0]


def _errors(spans: dict[str, Floats], reading: Reading) -> tuple[Floats, Floats]:
    x = _analysed(spans["estimate"], reading)
    match reading.errors:
        case "se":
            return x, spans["se"]
        case "delta":
            return x, spans["se"] / np.maximum(spans["estimate"], 0)[::-1]
        case "variance":
            return x, np.sqrt(np.maximum(spans["variance"], 0))
        case "sd":
            return x, spans["sd"] / np.sqrt(spans["n"][len(x) // 2])
        case "lower":
            return x, _half_width(spans, reading) / _quantile(reading)
    return x, _size(x) / _size(spans["statistic"])[::-1]


def _with_each_df(values: dict[str, Floats], reading: Reading, slack: float) -> Iterator[Reading]:
    """Yield a reading with the degrees of freedom that the table may have used, the likeliest first."""
    given = np.isfinite(reading.df).any()
    if given:
        yield reading
    if given and reading.errors == "lower":  # the errors depend on the degrees of freedom
        return
    normal = replace(reading, df=np.inf)
    if (p := _p_values({role: column[None] for role, column in values.items()})) is None:
        yield normal
        return
    # The smallest p-values tell t from the normal law best.
    rows = np.argsort(np.where(p[0] > LEAST_P, p[0], np.inf))[:DIGIT_SAMPLE]
    sample = {role: column[rows] for role, column in values.items()}
    fewest, most = _df_range(sample, reading) if reading.errors != "lower" else (0, np.inf)
    whole = np.ceil(fewest * (1 - 1e-6))
    student = [replace(reading, df=whole if whole <= most * (1 + 1e-6) else round(fewest, 2))] * (
        1.5 < fewest < 1e6
    )
    yield from [*student, normal] if most < CLEARLY_T else [normal, *student]
    if slack == SLACKS[0] and not reading.ratio and "lower" in values:  # limits narrow the choice further
        tries = (replace(reading, df=float(df)) for df in USUAL_DF)
        yield from (it for it in tries if not _disagreement(sample, it, slack))


def _df_range(values: dict[str, Floats], reading: Reading) -> tuple[float, float]:
    """Return the fewest and the most degrees of freedom that the p-values allow."""
    spans = {role: _span(column) for role, column in values.items()}
    x, se = _errors(spans, reading)
    z, p = _size(spans["statistic"]) if "statistic" in spans else _size(x) / se[::-1], _p_values(spans)
    assert p is not None
    telling = (p[2] > LEAST_P) & (p[2] < 1) & (z[0] > 0)
    most, _, fewest = stdtridf(np.maximum(p[:, telling], LEAST_P) / 2, -z[:, telling])
    return float(np.nanmax(fewest, initial=0)), float(
        np.nanmin(most[p[0, telling] > LEAST_P], initial=np.inf)
    )


def _disagreement(values: dict[str, Floats], reading: Reading, slack: float) -> Disagreement | None:
    for start in range(0, values["estimate"].size, BLOCK):
        rows = slice(start, start + BLOCK)
        spans = {role: _span(column[rows]) for role, column in values.items()}
        block = replace(reading, df=reading.df[rows]) if np.ndim(reading.df) else reading
        for role, wrong, implied in _comparisons(spans, block, slack):
            if wrong.any():
                return Disagreement(role, start + int(wrong.argmax()), float(implied[wrong.argmax()]))
    return None


def _comparisons(
    spans: dict[str, Floats], reading: Reading, slack: float
) -> Iterator[tuple[str, Any, Floats]]:
    """Yield a role, a mask of the rows at which it is wrong, and its implied values. NaN is never wrong."""
    x, se = _errors(spans, reading)
    z = _size(x) / np.maximum(se, 0)[::-1]

    def apart(a: Floats, b: Floats, floor: float = 0) -> Any:
        return (a[0] > b[2] * (1 + slack) + floor) | (b[0] > a[2] * (1 + slack) + floor)

    if "statistic" in spans:
        statistic = spans["statistic"]
        opposed = (statistic[0] * x[2] < 0) & (statistic[2] * x[0] < 0) & (statistic[1] * x[1] < 0)
        wrong = opposed if reading.errors == "statistic" else apart(z, _size(statistic), slack)
        yield "statistic", wrong, x[1] / se[1]
        z = np.where(np.isnan(statistic), z, _size(statistic))
    if "lower" in spans and "upper" in spans:
        reach = se * _quantile(reading)
        middle = (_analysed(spans["lower"], reading) + _analysed(spans["upper"], reading)) / 2
        off = _size(middle - x[::-1])[0] > OFF_CENTRE[reading.errors == "lower"] * slack * reach[2]
        implied = x[1] - reach[1]
        yield (
            "lower",
            off | apart(_half_width(spans, reading), reach),
            np.exp(implied) if reading.ratio else implied,
        )
    if (p := _p_values(spans)) is not None:
        ends = np.array([np.maximum(z[0] - slack, 0) / (1 + slack), z[1], z[2] * (1 + slack) + slack])
        most, implied, least = 2 * (ndtr(-ends) if np.isinf(reading.df).all() else stdtr(reading.df, -ends))
        wrong = (p[0] > most + LEAST_P) | (p[2] < least - LEAST_P)
        yield ("p", wrong, implied) if "p" in spans else ("log_p", wrong, -np.log10(implied))


def _p_values(spans: dict[str, Floats]) -> Floats | None:
    return 10 ** -_size(spans["log_p"])[::-1] if "log_p" in spans and "p" not in spans else spans.get("p")


def _analysed(span: Floats, reading: Reading) -> Floats:
    return np.log(np.maximum(span, 0)) if reading.ratio else span


def _half_width(spans: dict[str, Floats], reading: Reading) -> Floats:
    return (_analysed(spans["upper"], reading) - _analysed(spans["lower"], reading)[::-1]) / 2


def _quantile(reading: Reading) -> Any:
    distinct, place = np.unique(reading.df, return_inverse=True)
    return stdtrit(distinct, (1 + reading.level) / 2)[place]


def _size(span: Floats) -> Floats:
    """Return the span of the absolute value."""
    if len(span) == 1:
        return np.abs(span)
    return np.array([np.maximum(np.maximum(span[0], -span[2]), 0), np.abs(span[1]), np.abs(span).max(axis=0)])


def _span(column: Floats) -> Floats:
    """Return what a column may have been before rounding to decimal places or to significant digits."""
    sample = column[np.isfinite(column) & (column != 0)][:DIGIT_SAMPLE].tolist()
    spelled = [Decimal(repr(value).removesuffix(".0")).as_tuple() for value in sample]
    last = min((int(each.exponent) for each in spelled), default=0)
    digits = max((len(each.digits) for each in spelled), default=1)
    half = 10.0 ** np.maximum(last, np.floor(np.log10(np.abs(column))) + 1 - digits) / 2
    return np.array([column - half, column, column + half])
