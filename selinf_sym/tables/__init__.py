"""Tables of quadrature rules and radii, in which every printed digit is right."""

from .build import KINDS, table

__all__ = ["KINDS", "table"]
