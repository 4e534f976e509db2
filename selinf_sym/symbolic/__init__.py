"""Exact objects, SymPy in and SymPy out, and a checker for the steps of a derivation."""

from .harmonic import harmonic_even, harmonic_marginal, harmonic_odd
from .identity import Identity, check_identity

__all__ = ["Identity", "check_identity", "harmonic_even", "harmonic_marginal", "harmonic_odd"]
