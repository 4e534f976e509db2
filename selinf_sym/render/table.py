"""A table of text and numbers, and its writers."""

import csv
import io
import json
import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from .arrays import c_arrays, fortran_arrays
from .cells import Formatted, Formula, Number, is_text, spell
from .escape import escape_html, escape_markdown, escape_spreadsheet, escape_terminal
from .files import PathLike, write_text
from .latex import DOCUMENT, latex_table

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("text", "csv", "json", "latex", "html", "markdown", "c", "fortran")
# A longer table displays its two ends, as in pandas.
DISPLAY_ROWS = 60
NOTE_WIDTH = 100
# One very long cell would otherwise pad every other row to its width.
MAX_PADDED = 120
MAX_PLACES = 30


class Table:
    """Named columns of equal length, with a title and notes.

    Each `to_*` method returns a string and, given a path, also writes it there atomically. CSV and JSON hold
    the rows alone, with every digit. The other formats are for reading.

    Parameters
    ----------
    columns : mapping from name to sequence or array
        A cell is an int, a float, a `Number`, a `Formula`, None (blank), or text, which is always escaped.
    title : str
    notes : iterable of str or Formula
        Paragraphs below the table.
    formats : mapping from name to format specification
        How a column's floats are shown for reading; ".6g" unless given.

    Examples
    --------
    >>> table = Table({"arm": ["=A", "B"], "lift": [-0.25, 1 / 3]}, formats={"lift": ".2f"})
    >>> table
    arm   lift
    ---  -----
    =A   -0.25
    B     0.33
    >>> print(table.to_csv(), end="")
    arm,lift
    '=A,-0.25
    B,0.3333333333333333
    """

    def __init__(
        self,
        columns: Mapping[str, Any],
        title: str = "",
        notes: Iterable[str | Formula] = (),
        formats: Mapping[str, str] | None = None,
    ) -> None:
        self.columns = {name: _python_cells(column) for name, column in columns.items()}
        self.title = title
        self.notes = tuple(notes)
        self.formats = dict(formats or {})
        lengths = {name: len(column) for name, column in self.columns.items()}
        if len(set(lengths.values())) != 1:
            raise ValueError(f"a table needs columns of one length, got {lengths}.")

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return str(self._abridged())

    def _repr_html_(self) -> str:
        return self._abridged().to_html()

    def with_digits(self, digits: int | None) -> "Table":
        """Return the table with its floats shown to `digits` decimal places, or as it is for None."""
        if digits is None:
            return self
        if digits not in range(MAX_PLACES + 1):
            raise ValueError(f"digits must be a whole number from 0 to {MAX_PLACES}, got {digits!r}.")

        def respecify(spec: str) -> str:
            # Percentages and powers of ten stay what they are, and "z" drops the sign of -0.00.
            return f"z.{int(digits)}{spec[-1] if spec.endswith(('%', 'e')) else 'f'}"

        notes = (
            Formatted(it.source, respecify(it.spec)) if isinstance(it, Formatted) else it for it in self.notes
        )
        return Table(
            self.columns,
            self.title,
            notes,
            dict(zip(self.columns, map(respecify, self._specs()), strict=True)),
        )

    def render(self, format: str, path: PathLike | None = None) -> str:
        """Return the table as text, csv, json, latex, html, markdown, c or fortran."""
        if format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}; got {format!r}.")
        return getattr(self, f"to_{format}")(path)

    def to_text(self, path: PathLike | None = None) -> str:
        """Return aligned columns for a terminal."""
        # rich's own tables take a hundred times as long, and wrap or cut numbers to fit the screen.
        padded = []
        for column, right in zip(self._spelled(escape_terminal), self._right(), strict=True):
            widths = _widths(column)
            width, pad = min(max(widths), MAX_PADDED), str.rjust if right else str.ljust
            cells = [pad(cell, width + len(cell) - used) for cell, used in zip(column, widths, strict=True)]
            cells.insert(1, "-" * width)
            padded.append(cells)
        grid = "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))
        notes = "\n".join(
            textwrap.fill(
                escape_terminal(str(note)), NOTE_WIDTH, break_on_hyphens=False, break_long_words=False
            )
            for note in self.notes
        )
        return _deliver("\n\n".join(filter(None, [escape_terminal(self.title), grid, notes])), path)

    def to_csv(self, path: PathLike | None = None) -> str:
        """Return comma-separated rows. Text that a spreadsheet would run gets a leading apostrophe."""
        columns = [
            spell([name], "", escape_spreadsheet) + spell(column, "", escape_spreadsheet)
            for name, column in self._complete().items()
        ]
        # Some spreadsheets start a new cell at a semicolon, unless it is in quotes.
        quoting: Any = (
            csv.QUOTE_ALL if any(";" in "".join(column) for column in columns) else csv.QUOTE_MINIMAL
        )
        text = io.StringIO()
        csv.writer(text, lineterminator="\n", quoting=quoting).writerows(zip(*columns, strict=True))
        return _deliver(text.getvalue().removesuffix("\n"), path)

    def to_json(self, path: PathLike | None = None) -> str:
        """Return a list of one object per row.

        A `Number` is a string, because parsers round to float64. So are "inf" and "-inf"; NaN is null.
        """
        template = ", ".join(json.dumps(name).replace("%", "%%") + ": %s" for name in self.columns)
        cells = (map(_json_cell, column) for column in self._complete().values())
        rows = ",\n".join(map(f"  {{{template}}}".__mod__, zip(*cells, strict=True)))
        return _deliver(f"[\n{rows}\n]", path)

    def to_latex(
        self,
        path: PathLike | None = None,
        *,
        caption: str | None = None,
        label: str | None = None,
        digits: int | None = None,
        standalone: bool = False,
    ) -> str:
        """Return LaTeX with booktabs rules, to input into a document or, if `standalone`, a whole document.

        A `caption`, which is plain text, or a `label` makes it a numbered table. `digits` is the number of
        decimal places of the floats.
        """
        shown = self.with_digits(digits)
        text = latex_table(
            self.columns, shown._specs(), self._right(), self.title, shown.notes, caption, label
        )
        return _deliver((DOCUMENT % text if standalone else text).rstrip("\n"), path)

    def to_html(self, path: PathLike | None = None) -> str:
        """Return an HTML fragment."""
        columns = []
        for (name, *cells), right in zip(self._spelled(escape_html), self._right(), strict=True):
            style = f'style="text-align:{"right" if right else "left"}"'
            columns.append([f"<th {style}>{name}</th>", *(f"<td {style}>{cell}</td>" for cell in cells)])
        header, *rows = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
        lines = [
            # These classes stop a notebook from typesetting the text between two dollar signs.
            '<div class="tex2jax_ignore mathjax_ignore"><table>',
            *([f"<caption>{escape_html(self.title)}</caption>"] if self.title else []),
            f"<thead>{header}</thead><tbody>",
            *rows,
            "</tbody></table>",
            *(f"<p>{escape_html(str(note))}</p>" for note in self.notes),
            "</div>",
        ]
        return _deliver("\n".join(lines), path)

    def to_markdown(self, path: PathLike | None = None) -> str:
        """Return a Markdown table, with formulas between dollar signs."""
        columns = self._spelled(escape_markdown)
        for spelled, cells, right in zip(columns, self.columns.values(), self._right(), strict=True):
            for row, cell in enumerate(cells, 1):
                if isinstance(cell, Formula):
                    spelled[row] = "$" + cell.latex.replace("|", r"\vert ") + "$"
            spelled.insert(1, "---:" if right else "---")
        grid = "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
        title = [f"**{escape_markdown(self.title)}**"] if self.title else []
        notes = [escape_markdown(str(note)) for note in self.notes]
        return _deliver("\n\n".join([*title, grid, *notes]), path)

    def to_c(self, path: PathLike | None = None, *, name: str = "table") -> str:
        """Return a C header with one constant array for each column, named `name`_column."""
        return _deliver(c_arrays(self._complete(), self.title, self.notes, name), path)

    def to_fortran(self, path: PathLike | None = None, *, name: str = "table") -> str:
        """Return the Fortran module `name`, with one array for each column."""
        return _deliver(fortran_arrays(self._complete(), self.title, self.notes, name), path)

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame. A column of `Number` holds floats up to 15 digits, and Decimals beyond."""
        import pandas as pd

        return pd.DataFrame({name: _frame_column(column) for name, column in self._complete().items()})

    def _complete(self) -> dict[str, list[Any]]:
        """Return the columns with each formula written out in full."""
        return {
            name: [Formula(cell.text, "") if isinstance(cell, Formula) else cell for cell in column]
            if Formula in map(type, column)
            else column
            for name, column in self.columns.items()
        }

    def _specs(self) -> list[str]:
        return [self.formats.get(name, ".6g") for name in self.columns]

    def _right(self) -> list[bool]:
        """Tell for each column whether it holds numbers, which align to the right."""
        firsts = (next((cell for cell in cells if cell is not None), "") for cells in self.columns.values())
        return [not (is_text(cell) or isinstance(cell, Formula | bool)) for cell in firsts]

    def _spelled(self, escape: Callable[[str], str]) -> list[list[str]]:
        """Return each column as strings for reading, with its name first."""
        return [
            [escape(name), *spell(column, spec, escape)]
            for (name, column), spec in zip(self.columns.items(), self._specs(), strict=True)
        ]

    def _abridged(self) -> "Table":
        if len(self) <= DISPLAY_ROWS:
            return self
        end = DISPLAY_ROWS // 4
        columns = {name: [*cells[:end], "...", *cells[-end:]] for name, cells in self.columns.items()}
        return Table(columns, self.title, [f"{len(self)} rows in all.", *self.notes], self.formats)


class Displayed(ABC):
    """A result that prints, and shows in a notebook, as its table. A dataclass needs ``repr=False``."""

    @abstractmethod
    def to_table(self) -> Table:
        """Return the result as a table."""

    def to_latex(self, path: PathLike | None = None, **options: Any) -> str:
        """Return the table as LaTeX. The options are `caption`, `label`, `digits` and `standalone`."""
        return self.to_table().to_latex(path, **options)

    def __str__(self) -> str:
        return str(self.to_table())

    def __repr__(self) -> str:
        return repr(self.to_table())

    def _repr_html_(self) -> str:
        return self.to_table()._repr_html_()


def _python_cells(column: Any) -> list[Any]:
    """Return a column as a list, with NumPy's scalars made Python's."""
    cells = column.tolist() if hasattr(column, "tolist") else list(column)
    if any(kind.__module__ == "numpy" for kind in set(map(type, cells))):
        return [cell.item() if hasattr(cell, "item") else cell for cell in cells]
    return cells


def _deliver(text: str, path: PathLike | None) -> str:
    text += "\n"
    if path is not None:
        write_text(path, text)
    return text


def _widths(texts: list[str]) -> list[int]:
    """Return the number of a terminal's columns that each text fills."""
    if "".join(texts).isascii():
        return list(map(len, texts))
    from rich.cells import cell_len

    return list(map(cell_len, texts))


def _json_cell(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell) if math.isfinite(cell) else "null" if math.isnan(cell) else f'"{cell}"'
    if type(cell) is int:
        return str(cell)
    if type(cell) is Number:
        return f'"{cell}"'
    return json.dumps(cell if cell is None or isinstance(cell, bool) else str(cell))


def _frame_column(cells: list[Any]) -> list[Any]:
    numbers = (Decimal(cell) for cell in cells if isinstance(cell, Number))
    # Float64 keeps any 15 digits within its normal range.
    fits = all(len(number.as_tuple().digits) <= 15 and abs(number.adjusted()) < 308 for number in numbers)
    convert = float if fits else Decimal
    return [
        convert(cell) if isinstance(cell, Number) else cell.text if isinstance(cell, Formula) else cell
        for cell in cells
    ]
