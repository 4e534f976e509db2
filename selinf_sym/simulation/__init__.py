"""Seeded Monte Carlo of the coverage, size and error of any procedure after selection."""

from .result import ByRank, Estimate, Simulation
from .run import simulate

__all__ = ["ByRank", "Estimate", "Simulation", "simulate"]
