"""The arithmetics on FLINT's balls, in which every result holds the true value."""

from .arrays import BALLS, evaluate, to_ball

__all__ = ["BALLS", "evaluate", "to_ball"]
