"""The parts of the report that come from the audit of printed formulas, which loads SymPy."""

from dataclasses import dataclass

from ...render import Table


@dataclass(frozen=True)
class Errata:
    """Every entry of the audit as a table, and the errata page as a fragment of HTML."""

    table: Table
    html: str


def angular_table(number: str, seed: int) -> Table:
    """Return Table 3.11, with a row for each printed one."""
    from ..verification import verify

    report = verify(f"table-{number}")
    names = ("id", "verdict", "printed", "derived", "evidence")
    return Table(
        {name: [getattr(entry, name) for entry in report] for name in names},
        f"Table {number}: polynomials, nodes and weights of the angular rules",
        ["These entries are exact, so they are checked by algebra and are not counted among the cells."],
    )


def errata(number: str, seed: int) -> Errata:
    """Return the errata. Their simulations have seeds of their own."""
    from ..verification import verify

    report = verify()
    return Errata(report.to_table(), report.to_html())
