"""The functions that judge a transcription. Each takes a `Printed` item and returns a `Agreement`."""

from . import coverage, estimators, harmonic, horseshoe, rules, sets
from .tools import CHECKS

__all__ = ["CHECKS", "coverage", "estimators", "harmonic", "horseshoe", "rules", "sets"]
