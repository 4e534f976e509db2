"""Run each transcription through its check."""

import difflib
import re
from collections.abc import Mapping

from .checks import CHECKS
from .checks.tools import Agreement, Unreadable
from .entry import Entry
from .printed import Printed, load
from .verdicts import Report


def _select(ids: tuple[str, ...], sources: Mapping[str, Printed]) -> list[Printed]:
    chosen: set[str] = set()
    for wanted in ids:
        if not isinstance(wanted, str):
            raise TypeError(f'each id must be a string such as "3.50", got {wanted!r}.')
        # "3.5" must not select 3.56, nor "table-3.1" Table 3.11.
        stem = re.escape(wanted.strip().lower().replace(" ", "-"))
        found = [name for name in sources if re.fullmatch(rf"{stem}((?<=\d)[a-z]|[-.].*)?", name)]
        if not found:
            near = difflib.get_close_matches(wanted, sources) or ["3.56", "table-3.11", "theorem-5"]
            raise ValueError(f"no entry has the id {wanted!r}: try {', '.join(near)}, or give none for all.")
        chosen.update(found)
    return [item for name, item in sources.items() if name in chosen or not ids]


def _run(item: Printed) -> Agreement:
    try:
        return CHECKS[item.check](item)
    except Unreadable as reason:
        return Agreement(False, "", f"It cannot be evaluated: {reason}.")


def _judge(item: Printed) -> Entry:
    if not item.check:
        verdict, derived, evidence = "unchecked", "", "The proof was not examined."
    else:
        agrees, derived, evidence = _run(item)
        verdict = {True: "holds", False: "erratum", None: "unchecked"}[agrees]
        if not agrees and item.restored:
            agrees, derived, second = _run(item.repaired())
            verdict = "scan" if agrees else verdict
            evidence += f" With the scan restored: {second}"
    return Entry(item.id, item.about, verdict, str(item), derived, evidence, item.verdict, item.damage)


def verify(*ids: str) -> Report:
    """Check the printed formulas and statements of Bolotskikh (2016) and Koenker (2022).

    Each verdict is computed from a transcription: by exact algebra where it can be, and otherwise by
    quadrature or a seeded simulation. The admissibility proofs are not checked.

    Parameters
    ----------
    *ids : str
        Such as "3.56", "3.56b", "table-3.11" or "theorem-5". A number selects all its lines, and none
        selects everything.

    Returns
    -------
    Report
        A sequence of entries. `.ok` tells whether every verdict is the recorded one.

    Examples
    --------
    >>> [(entry.id, entry.verdict) for entry in verify("3.56")]
    [('3.56a', 'holds'), ('3.56b', 'erratum')]
    """
    return Report(tuple(map(_judge, _select(ids, load()))))
