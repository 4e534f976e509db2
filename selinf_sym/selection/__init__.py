"""The rules that pick the items to report: ranks, thresholds and discoveries."""

from .line import Line, Steps, lines
from .options import read_selection
from .picks import Picks, listing
from .rule import Selection

__all__ = ["Line", "Picks", "Selection", "Steps", "lines", "listing", "read_selection"]
