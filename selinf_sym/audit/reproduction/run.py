"""Choosing the tables and figures, computing them and writing them out."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..._validate import integer
from ...render import Table, atomic_write, check_folder, check_writable, progress_bar, write_text
from . import balls, estimation, formulas, sets
from .chart import Chart
from .comparison import Recomputed, summarise
from .page import Part, page_html

PAGE = "index.html"
DOTS_PER_INCH = 130

# Each takes the number in its name, and the seed.
_MAKERS: dict[str, Callable[[str, int], Part]] = {
    "table-2.1": estimation.error_table,
    **{f"figure-{number}": estimation.error_figure for number in estimation.FIGURES},
    "figure-3.1": balls.winner_figure,
    "figure-3.2": balls.naive_figure,
    "figure-3.3": balls.radius_figure,
    **{f"figure-{number}": balls.cubature_figure for number in balls.CUBATURES},
    **{f"table-3.{number}": balls.ball_table for number in range(1, 11)},
    "table-3.11": formulas.angular_table,
    "table-4.1": sets.norm_table,
    **{f"table-4.{number}": sets.recentred_table for number in (2, 3)},
    **{f"table-4.{number}": sets.empirical_bayes_table for number in (4, 5, 6)},
    "errata": formulas.errata,
}
NAMES = tuple(_MAKERS)


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    """What `reproduce` returns. It prints as its summary.

    Attributes
    ----------
    tables : dict from name to Table
        Each has `.to_frame()`. Those that add to a printed table have names such as "table-3.2-radii".
    figures : dict from name to Chart
        Each has `.plot()` and `.to_table()`.
    summary : Table
        How many printed cells of each table agree with ours.
    files : tuple of Path
        What was written.
    page : Path or None
        The HTML page among them.
    """

    tables: dict[str, Table]
    figures: dict[str, Chart]
    summary: Table
    files: tuple[Path, ...]
    page: Path | None

    def __repr__(self) -> str:
        lines = [str(self.summary)] if len(self.summary) else []
        if others := [
            name for name in ("table-3.11", *self.figures, "errata") if name in self.tables | self.figures
        ]:
            lines.append(f"{'Also recomputed' if lines else 'Recomputed'}: {', '.join(others)}.")
        return "\n".join(lines)


def reproduce(
    *names: str, output: str | PathLike[str] | None = None, progress: bool | None = None, seed: int = 0
) -> Reproduction:
    """Recompute the tables and figures of Bolotskikh (2016), and compare them with what was printed.

    Coverage is exact wherever the set is centred at the observations, and the rest is simulated. A printed
    cell agrees if it is within three of its own standard errors of ours.

    Parameters
    ----------
    *names : str
        Any of `NAMES`, such as "table-3.2", "figure-3.4" or "errata". All by default.
    output : path, optional
        A folder for a CSV file of each, a PNG file of each figure, and the page index.html.
    progress : bool, optional
        Whether to show a bar on standard error; by default, if that is a terminal.
    seed : int

    Returns
    -------
    Reproduction

    Examples
    --------
    >>> table = reproduce("table-3.1").tables["table-3.1"]
    >>> len(table), set(table.columns["verdict"])
    (20, {'agrees'})
    """
    seed = integer("seed", seed)
    for name in names:
        if not isinstance(name, str) or name not in NAMES:
            raise ValueError(f"nothing is named {name!r}: choose from {', '.join(NAMES)}.")
    wanted = [name for name in NAMES if name in names or not names]
    folder = None if output is None else Path(output)
    if folder is not None:
        _check_output(folder, wanted)

    parts: dict[str, Part] = {}
    with progress_bar("Reproducing", len(wanted), progress) as advance:
        for name in wanted:
            parts[name] = _MAKERS[name](name.partition("-")[2], seed)
            advance()

    summary = summarise({name: part for name, part in parts.items() if isinstance(part, Recomputed)})
    figures = {name: part for name, part in parts.items() if isinstance(part, Chart)}
    tables: dict[str, Table] = {}
    for name, part in parts.items():
        if isinstance(part, Recomputed):
            tables |= {name: part.table} | {f"{name}-{key}": extra for key, extra in part.extras.items()}
        elif isinstance(part, Table):
            tables[name] = part
        elif isinstance(part, formulas.Errata):
            tables[name] = part.table
    if folder is None:
        return Reproduction(tables, figures, summary, (), None)
    files = _write(folder, tables | {name: chart.to_table() for name, chart in figures.items()}, figures)
    write_text(folder / PAGE, page_html(parts, summary, seed))
    return Reproduction(tables, figures, summary, (*files, folder / PAGE), folder / PAGE)


def _check_output(folder: Path, wanted: list[str]) -> None:
    """Raise an OSError if the folder, or a file that an earlier run left in it, cannot be written."""
    check_folder(folder)
    for path in folder.glob("*"):
        if path.name == PAGE or (
            path.suffix in (".csv", ".png") and "-".join(path.stem.split("-")[:2]) in wanted
        ):
            check_writable(path)


def _write(folder: Path, tables: dict[str, Table], figures: dict[str, Chart]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for name, table in tables.items():
        files.append(folder / f"{name}.csv")
        table.to_csv(files[-1])
    for name, chart in figures.items():
        files.append(folder / f"{name}.png")
        with atomic_write(files[-1]) as file:
            chart.plot().savefig(file, format="png", dpi=DOTS_PER_INCH)
    return files
