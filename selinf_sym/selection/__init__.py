"""The rules that pick the items to report: ranks, thresholds and discoveries."""

from .line import Line, Steps, lines
from .options import read_selection
from .picks import Picks, listing
from .ranks import TIES_SHOWN, rank_items
from .regression import Lasso, Regression, Stepwise
from .rule import Edges, Selection
from .threshold import Beyond

__all__ = [
    "TIES_SHOWN",
    "Beyond",
    "Edges",
    "Lasso",
    "Line",
    "Picks",
    "Regression",
    "Selection",
    "Steps",
    "Stepwise",
    "lines",
    "listing",
    "rank_items",
    "read_selection",
]
