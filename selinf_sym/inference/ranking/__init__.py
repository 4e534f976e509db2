"""Intervals for ranks, and who could be best."""

from .call import rank
from .grouped import Rankings
from .result import Ranking

__all__ = ["Ranking", "Rankings", "rank"]
