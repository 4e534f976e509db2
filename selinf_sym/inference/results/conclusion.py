"""The result of `infer` in plain sentences."""

from typing import NamedTuple, Protocol

import numpy as np

from ..._validate import Floats
from ...model import Labels, Scale
from ...selection import listing
from .total import Total


class Words(NamedTuple):
    """What the sentences need beside the numbers.

    `picked` says how the items were chosen, and `measure` what the rows report if that is something else.
    `base` names what they are compared with, and is None where no comparison means anything. It is another
    item, or their mean, if they are `compared`.
    """

    picked: str
    measure: str
    base: str | None
    level: str
    corrected: bool
    compared: bool
    selected_as_percent: bool


class Rows(Protocol):
    @property
    def label(self) -> Labels: ...
    @property
    def group(self) -> Labels | None: ...
    @property
    def observed(self) -> Floats: ...
    @property
    def estimate(self) -> Floats: ...
    @property
    def lower(self) -> Floats: ...
    @property
    def upper(self) -> Floats: ...
    @property
    def scale(self) -> Scale: ...
    @property
    def average(self) -> Total | None: ...


class Conclusion(NamedTuple):
    """The sentences, which take the format of their numbers as a number does."""

    rows: Rows
    words: Words

    def __format__(self, spec: str) -> str:
        return _conclude(self.rows, self.words, spec)


def _conclude(rows: Rows, words: Words, spec: str) -> str:
    """Return who was picked, how large they are, and what that shows. `spec` formats a number."""
    count = rows.label.size
    if not count:
        return f"No item was selected. None has {words.picked}."
    names = [f"item {it}" if isinstance(it, int) else str(it) for it in rows.label.tolist()]
    if rows.group is not None:
        names = [f"{a} in {b}" for a, b in zip(names, rows.group, strict=True)]
    who = (
        f"{names[0]} has" if count == 1 else f"{listing(names)} have" if count <= 3 else f"{count} items have"
    )
    who = who.replace("item", "Item", 1) if count <= 3 and isinstance(rows.label.item(0), int) else who
    sentences = [f"{who} {words.picked}.", _size(rows, words, spec)]
    if words.base is not None and words.corrected:
        sentences.append(_verdict(rows, np.asarray(names, object), words.base))
    return " ".join(filter(None, sentences))


def _spoken(values: tuple[float, ...], rows: Rows, compared: bool, spec: str) -> tuple[str, str, str, str]:
    """Return an estimate, its limits and the observed value as people say them: "+1.2 points", "0.3"."""
    scale = rows.scale
    estimate, lower, upper, observed = (format(value, spec).replace("inf%", "infinity") for value in values)
    signed = scale.lift or (compared and not scale.ratio)
    if signed:
        estimate, observed = (f"+{it}" if it[0] != "-" else it for it in (estimate, observed))
    if scale.rate and compared and not scale.ratio:
        estimate, observed = (f"{it.rstrip('%')} points" for it in (estimate, observed))
        lower, upper = lower.rstrip("%"), upper.rstrip("%")
    return estimate, lower, upper, observed


def _size(rows: Rows, words: Words, spec: str) -> str:
    scale, one, compared = rows.scale, rows.label.size == 1, words.compared
    if (whole := None if one else rows.average) is None and not one:
        return ""
    values = (
        (whole.estimate, whole.lower, whole.upper, whole.observed)
        if whole
        else (rows.estimate[0], rows.lower[0], rows.upper[0], rows.observed[0])
    )
    estimate, lower, upper, observed = _spoken(values, rows, compared, spec)
    what = "lift" if scale.lift else "ratio" if compared and scale.ratio else "difference" if compared else ""
    what = f"{what} in {words.measure}" if what and words.measure else what or words.measure or scale.name
    mean = "geometric mean" if scale.ratio and not scale.lift else "average"
    subject = (
        f"its {what}" if one else f"their {mean} {what}{whole.signed + ',' if whole and whole.signed else ''}"
    )
    opening = (
        "Allowing for the luck of being picked" if words.corrected else "With no guarantee after selection"
    )
    return (
        f"{opening}, {subject} is about {estimate} ({lower} to {upper}) at {words.level} confidence, "
        f"where {observed} was observed."
    )


def _verdict(rows: Rows, names: Labels, base: str) -> str:
    null = rows.scale.report(0.0)
    sides = {"above": names[rows.lower > null], "below": names[rows.upper < null]}
    shown = [(side, found) for side, found in sides.items() if found.size]
    if names.size == 1:
        return f"So it is {shown[0][0]} {base}." if shown else f"So it may be no different from {base}."
    if not shown:
        return f"None is shown by itself to differ from {base}."

    def some(found: Labels) -> str:
        who = (
            ("both" if found.size == 2 else "all")
            if found.size == names.size
            else listing(found)
            if found.size <= 3
            else f"{found.size} of them"
        )
        return f"{who} {'is' if found.size == 1 else 'are'}"

    return f"By their own intervals, {' and '.join(f'{some(found)} {side} {base}' for side, found in shown)}."
