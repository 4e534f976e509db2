"""Exact objects, SymPy in and SymPy out, and a checker for the steps of a derivation."""

from .identity import Identity, check_identity

__all__ = ["Identity", "check_identity"]
