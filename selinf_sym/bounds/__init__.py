"""Coverage of the ball around the k selected observations, and radii that guarantee it."""

from .exact import coverage
from .methods import GUARANTEED, METHODS, valid_methods
from .radii import coverage_bound, proved_method, radius

__all__ = ["GUARANTEED", "METHODS", "coverage", "coverage_bound", "proved_method", "radius", "valid_methods"]
