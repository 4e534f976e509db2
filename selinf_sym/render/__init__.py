"""Output for people and programs: tables in every format, escaping, safe files and progress bars."""

from .cells import Formatted, Formula, Number
from .escape import escape_html, escape_latex, escape_plot, escape_spreadsheet, escape_terminal
from .files import atomic_write, check_folder, check_writable, write_text
from .progress import progress_bar
from .table import FORMATS, Displayed, Table

__all__ = [
    "FORMATS",
    "Displayed",
    "Formatted",
    "Formula",
    "Number",
    "Table",
    "atomic_write",
    "check_folder",
    "check_writable",
    "escape_html",
    "escape_latex",
    "escape_plot",
    "escape_spreadsheet",
    "escape_terminal",
    "progress_bar",
    "write_text",
]
