"""Intervals for ranks, and who could be best."""

from .call import rank
from .result import Ranking

__all__ = ["Ranking", "rank"]
