"""The printed cells of the dissertation's numerical tables, errors included."""

import csv
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from ..._validate import Floats


@dataclass(frozen=True)
class Cell:
    """One printed number. `h` and `value` keep their printed digits, and an empty `value` is a dash.

    `theta` is a list of blocks: "v" is one mean, "v*n" is n copies and "a:d:n" is n means from a in steps
    of d. "norm=r" stands for a vector of which only the norm was printed.
    """

    p: int
    k: int
    m: int | None
    theta: str
    method: str
    h: str
    value: str

    def means(self) -> Floats:
        """Return the vector of means.

        >>> Cell(5, 1, None, "0*2 1:2:3", "naive", "", "").means()
        array([0., 0., 1., 3., 5.])
        """
        if self.theta.startswith("norm="):
            return ramp(self.p, float(self.theta.removeprefix("norm=")))
        return np.concatenate([start + step * np.arange(n) for start, step, n in self._blocks()])

    def describe_means(self) -> str:
        """Return the means in words that a spreadsheet leaves alone.

        >>> Cell(12, 1, None, "0*2 1:2:10", "naive", "", "").describe_means()
        '(2 of 0, 1, 3, ..., 19)'
        """
        if self.theta.startswith("norm="):
            return self.theta.replace("=", " ")
        blocks = [
            f"{a:g}, {a + d:g}, ..., {a + d * (n - 1):g}" if d else f"{n} of {a:g}" if n > 1 else f"{a:g}"
            for a, d, n in self._blocks()
        ]
        return f"({', '.join(blocks)})"

    def _blocks(self) -> list[tuple[float, float, int]]:
        blocks = []
        for block in self.theta.split():
            start, step, n = (*block.replace("*", ":0:").split(":"), "0", "1")[:3]
            blocks.append((float(start), float(step), int(n)))
        return blocks


def ramp(p: int, norm: float) -> Floats:
    """Return the vector of that norm which is proportional to (1, ..., p)."""
    steps = np.arange(1.0, p + 1)
    return norm * steps / np.linalg.norm(steps)


def printed_cells(table: str) -> list[Cell]:
    """Return the cells of the table with a number such as "3.2"."""
    rows = csv.DictReader(files(__package__).joinpath("printed.csv").read_text("utf-8").splitlines())
    return [
        Cell(
            int(row["p"]),
            int(row["k"]),
            int(row["m"]) if row["m"] else None,
            *(row[name] for name in ("theta", "method", "h", "value")),
        )
        for row in rows
        if row["table"] == table
    ]
