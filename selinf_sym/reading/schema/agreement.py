"""From a table's columns to estimates and errors, by the one reading that all the columns agree with.

A reading is a scale, linear or logarithmic, and a way to the standard errors. It implies a statistic, limits
and a p-value for each row, which are compared with the table's own. Printed numbers are rounded, so each is
carried as a span: an array of its least, stated and greatest values.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtridf, stdtrit

from ..._validate import Floats, Indices, Mask, Reals

# A reading should agree to the first share, beyond rounding; failing that, to the second. The second forgives
# a likelihood-ratio p-value, or limits at 2 standard errors. A variance, a percentage or a ratio is far out.
SLACKS = (0.01, 0.1)
# How far the estimate may be from the middle of its limits, in half-widths, as a multiple of the slack.
# Profile likelihood limits are lopsided, which matters little unless the errors come from them.
OFF_CENTRE = {True: 1.5, False: 5.0}
# Programs print smaller p-values as 0, or as 2.2e-16.
LEAST_P = 1e-15
# With this many degrees of freedom or more, a table that also fits the normal law is taken as normal.
CLEARLY_T = 100
USUAL_DF = (*range(2, CLEARLY_T), 100, 120, 150, 200, 300, 500)
# The slack within which columns agree but for their rounding.
EXACT = 1e-6
# A test moves an estimate or its error if it differs from their ratio by more than this share.
COARSE = 1e-3
# Rows are compared this many at a time, and digits and degrees of freedom are found on this many.
BLOCK, SAMPLE = 2**16, 200


class Reading(NamedTuple):
    """`errors` is one of the schema's ways to them."""

    ratio: bool
    errors: str
    level: float
    df: Reals = np.inf

    @property
    def needs_df(self) -> bool:
        """Whether the standard errors depend on the degrees of freedom."""
        return self.errors in ("limits", "margin")

    def at(self, rows: slice) -> "Reading":
        return self._replace(df=self.df[rows]) if isinstance(self.df, np.ndarray) else self


def agreed(values: dict[str, Floats], readings: list[Reading]) -> list[Reading]:
    """Return the readings that agree best with every row, in their order."""

    def fits(it: Reading, slack: float) -> bool:
        # A table may take normal limits and p-values for its own tests, unless the errors come from those.
        normal = it._replace(df=np.inf) if np.isfinite(it.df).any() and not it.needs_df else None
        return not disagreement(values, it, slack) or bool(normal and fits(normal, slack))

    return next(filter(None, ([it for it in readings if fits(it, slack)] for slack in SLACKS)), [])


def estimates_and_errors(spans: dict[str, Floats], reading: Reading) -> tuple[Floats, Floats]:
    """Return the values on the scale of the analysis, and their standard errors."""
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
        case "sample_variance":
            return x, np.sqrt(np.maximum(spans["sample_variance"], 0) / spans["n"][len(x) // 2])
        case "limits":
            return x, _limits(spans, reading)[0] / _quantile(reading)
        case "margin":
            return x, spans["margin"] / _quantile(reading)
    return x, _size(x) / _statistic(spans)[::-1]


def sharpened(values: dict[str, Floats], reading: Reading, x: Floats, se: Floats) -> int:
    """Move `x` and `se`, within their rounding, to where more precise tests put them. Return how many moved.

    The error moves first, so that an estimate stays as it was printed wherever it can.
    """
    moved = 0
    for rows in _blocks(values):
        spans = _spans(values, rows)
        estimates, errors = estimates_and_errors(spans, reading.at(rows))
        sizes = _size(estimates)
        least, stated, most = sizes / np.maximum(errors, 0)[::-1]
        z = stated
        for low, _, high in _tests(spans, reading.at(rows)):
            z = np.where((low <= most) & (least <= high), z.clip(low, high), z)
        changed = np.flatnonzero((np.abs(z / stated - 1) > COARSE) & (stated > 0) & (z > 0))
        se[rows][changed] = (sizes[1] / z).clip(errors[0], errors[2])[changed]
        bound = changed[(se[rows] != sizes[1] / z)[changed]]
        x[rows][bound] = np.copysign(z * se[rows], x[rows])[bound]
        moved += changed.size
    return moved


def is_coarse(values: dict[str, Floats], reading: Reading) -> bool:
    """Tell whether rounding has cost the estimates or errors digits that a test might restore."""
    if reading.errors not in ("se", "delta", "limits") or values.keys().isdisjoint(
        ("statistic", "p", "log_p")
    ):
        return False
    x, se = estimates_and_errors(_spans(values, slice(SAMPLE)), reading.at(slice(SAMPLE)))
    return bool(np.median((x[2] - x[0] + se[2] - se[0]) / se[1]) > 4 * COARSE)


def _tests(spans: dict[str, Floats], reading: Reading) -> Iterator[Floats]:
    """Yield the spans of |z| that the p-values and the statistics give."""
    # Degrees of freedom that were inferred from the p-values are the fewest possible, and bias their z.
    if (p := spans.get("p")) is not None and ("statistic" not in spans or np.isinf(reading.df).all()):
        floor = (p[1] < 1e-300) | ((p[1] > LEAST_P / 100) & (p[1] < LEAST_P))
        tails = np.clip([np.where(floor, LEAST_P, p[2]), p[1], np.where(floor, 0, p[0])], 0, 1) / 2
        yield np.abs(ndtri(tails) if np.isinf(reading.df).all() else stdtrit(reading.df, tails))
    if "statistic" in spans:
        yield _statistic(spans)


def _statistic(spans: dict[str, Floats]) -> Floats:
    """Return the span of |z| from a statistic, or from F or chi-square, which is its square."""
    return _size(spans["statistic"]) if "statistic" in spans else np.sqrt(np.maximum(spans["f"], 0))


def shown_df(values: dict[str, Floats], reading: Reading, says_t: bool) -> float:
    """Return the fewest degrees of freedom that a table's p-values allow, or inf if it may well be normal.

    `says_t` tells whether its headings name t, so that fitting the normal law as well is not enough.
    """
    if values.keys().isdisjoint(("p", "log_p")):
        return np.inf
    # The smallest p-values tell t from the normal law best.
    p = 10 ** -np.abs(values["log_p"]) if "log_p" in values else values["p"]
    rows = np.argpartition(np.where(p > LEAST_P, p, np.inf), min(SAMPLE, p.size) - 1)[:SAMPLE]
    spans = {role: span[..., None] for role, span in _spans(values, rows).items()}

    def fitting(spans: dict[str, Floats], slack: float, *df: float) -> list[float]:
        comparisons = _comparisons(spans, reading._replace(df=np.array(df)), slack)
        return np.compress(sum(wrong.any(axis=0) for _, wrong, _ in comparisons) == 0, df).tolist()

    # Limits narrow the choice, unless they are of another kind or level.
    tests = {role: span for role, span in spans.items() if role != "lower" or reading.needs_df}
    for attempt in (spans, EXACT), (tests, SLACKS[0] if reading.needs_df else EXACT):
        normal = fitting(*attempt, np.inf)
        student = fitting(*attempt, *USUAL_DF) if says_t or not normal else []
        if student or normal:
            return student[0] if student and (student[0] < CLEARLY_T or not normal) else np.inf
    return np.inf if reading.needs_df else _least_df(spans, reading)


def _least_df(spans: dict[str, Floats], reading: Reading) -> float:
    """Return degrees of freedom that are no whole number, as in limma, or the least if they differ by row."""
    x, se = estimates_and_errors(spans, reading)
    z, p = _size(spans["statistic"]) if "statistic" in spans else _size(x) / se[::-1], spans["p"]
    most, _, fewest = stdtridf(p / 2, -z)[:, (p[0] > LEAST_P) & (p[2] < 1) & (z[0] > 0)]
    least = round(float(np.nanmin(most, initial=np.inf)), 2)
    # Under any t, no p-value is below the normal law's, as those of a likelihood ratio may be.
    return least if 1.5 < least < CLEARLY_T and (fewest < 1e6).all() else np.inf


def disagreement(
    values: dict[str, Floats], reading: Reading, slack: float = SLACKS[-1]
) -> tuple[str, int, float] | None:
    """Return the role, the row and the implied value of the first cell that a reading contradicts, if any."""
    for rows in _blocks(values):
        for role, wrong, implied in _comparisons(_spans(values, rows), reading.at(rows), slack):
            if wrong.any():
                return role, rows.start + int(wrong.argmax()), implied[wrong.argmax()]
    return None


def _blocks(values: dict[str, Floats]) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, values["estimate"].size, BLOCK))


def _comparisons(
    spans: dict[str, Floats], reading: Reading, slack: float
) -> Iterator[tuple[str, Mask, Floats]]:
    """Yield a role, a mask of the rows at which it is wrong, and its implied values. NaN is never wrong."""
    x, se = estimates_and_errors(spans, reading)
    z = _size(x) / np.maximum(se, 0)[::-1]

    def apart(a: Floats, b: Floats, floor: float = 0) -> Mask:
        return (a[0] > b[2] * (1 + slack) + floor) | (b[0] > a[2] * (1 + slack) + floor)

    if "statistic" in spans:
        statistic = spans["statistic"]
        opposed = (statistic[0] * x[2] < 0) & (statistic[2] * x[0] < 0) & (statistic[1] * x[1] < 0)
        wrong = opposed if reading.errors == "statistic" else apart(z, _size(statistic), slack)
        yield "statistic", wrong, x[1] / se[1]
        z = np.where(np.isnan(statistic), z, _size(statistic))
    if "lower" in spans and "upper" in spans:
        reach, (half_width, middle) = se * _quantile(reading), _limits(spans, reading)
        off = _size(middle - x[::-1])[0] > OFF_CENTRE[reading.needs_df] * slack * reach[2]
        implied = np.exp(x[1] - reach[1]) if reading.ratio else x[1] - reach[1]
        yield "lower", off | apart(half_width, reach), implied
    if (p := spans.get("p")) is not None:
        ends = np.array([np.maximum(z[0] - slack, 0) / (1 + slack), z[1], z[2] * (1 + slack) + slack])
        most, implied, least = 2 * (ndtr(-ends) if np.isinf(reading.df).all() else stdtr(reading.df, -ends))
        # A p-value far below that floor was computed, and tells the degrees of freedom well.
        blur = np.where((slack == EXACT) & (p[1] > 1e-300) & (p[1] < LEAST_P / 100), 0, LEAST_P)
        wrong = (p[0] > most + blur) | (p[2] < least - blur)
        yield ("log_p", wrong, -np.log10(implied)) if "log_p" in spans else ("p", wrong, implied)


def _analysed(span: Floats, reading: Reading) -> Floats:
    return np.log(np.maximum(span, 0)) if reading.ratio else span


def _limits(spans: dict[str, Floats], reading: Reading) -> tuple[Floats, Floats]:
    """Return their half-width and their middle."""
    lower, upper = _analysed(spans["lower"], reading), _analysed(spans["upper"], reading)
    return (upper - lower[::-1]) / 2, (upper + lower) / 2


def _quantile(reading: Reading) -> Floats:
    distinct, place = np.unique(reading.df, return_inverse=True)
    return stdtrit(distinct, (1 + reading.level) / 2)[place]


def _size(span: Floats) -> Floats:
    """Return the span of the absolute value."""
    if len(span) == 1:
        return np.abs(span)
    return np.array([np.maximum(np.maximum(span[0], -span[2]), 0), np.abs(span[1]), np.abs(span).max(axis=0)])


def rounding_span(column: Floats) -> Floats:
    """Return what a column may have been before rounding to decimal places or to significant digits."""
    sample = column[np.isfinite(column) & (column != 0)][:SAMPLE].tolist()
    spelled = [Decimal(repr(value).removesuffix(".0")).as_tuple() for value in sample]
    last = min((int(each.exponent) for each in spelled), default=0)
    digits = max((len(each.digits) for each in spelled), default=1)
    with np.errstate(divide="ignore"):
        half = 10.0 ** np.maximum(last, np.floor(np.log10(np.abs(column))) + 1 - digits) / 2
    return np.array([column - half, column, column + half])


def _spans(values: dict[str, Floats], rows: slice | Indices) -> dict[str, Floats]:
    spans = {role: rounding_span(column[rows]) for role, column in values.items()}
    return spans | {"p": 10 ** -_size(spans["log_p"])[::-1]} if "log_p" in spans else spans
