"""How the items' errors depend on each other: one class for each form."""

from .correlated import MAX_CORRELATED, Correlated, correlated, covariance, covariance_of, square_root
from .independent import Centred, Independent, SharedControl, Shifted
from .noise import ROUNDING, Noise, degrees_of_freedom
from .unknown import Unknown

__all__ = [
    "MAX_CORRELATED",
    "ROUNDING",
    "Centred",
    "Correlated",
    "Independent",
    "Noise",
    "SharedControl",
    "Shifted",
    "Unknown",
    "correlated",
    "covariance",
    "covariance_of",
    "degrees_of_freedom",
    "square_root",
]
