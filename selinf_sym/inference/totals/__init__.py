"""The total of the selected means, in one contest or over many."""

from .total import Totals, add, totals

__all__ = ["Totals", "add", "totals"]
