"""The rules that pick the items to report: ranks, thresholds and discoveries."""

from .line import Line, Steps, lines
from .options import read_selection
from .picks import Picks, listing
from .ranks import TIES_SHOWN, rank_items
from .rule import Edges, Selection
from .threshold import Beyond

__all__ = [
    "TIES_SHOWN",
    "Beyond",
    "Edges",
    "Line",
    "Picks",
    "Selection",
    "Steps",
    "lines",
    "listing",
    "rank_items",
    "read_selection",
]
